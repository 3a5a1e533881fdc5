//! From the bytes of a file to its text.

use super::scan::{Layout, Scanner};

/// Why a file's bytes cannot be decoded as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// The file is binary.
    #[error("the file is binary, not text")]
    Binary,
    /// The file is text in another encoding, such as Latin-1.
    #[error("line {line} is not UTF-8; save the file as UTF-8")]
    NotUtf8 {
        /// The first line that Terraform would refuse, counted from 1.
        line: usize,
    },
}

/// Decodes UTF-8 or UTF-16, and drops any byte order mark.
///
/// Like Terraform, it lets bytes that are not UTF-8 pass in comments and in JSON, and NUL in
/// comments and strings. Each bad sequence becomes U+FFFD.
pub fn decode(mut bytes: Vec<u8>) -> Result<String, DecodeError> {
    let has_nul = memchr::memchr(0, &bytes).is_some();
    match bytes.as_slice() {
        [0xff, 0xfe, rest @ ..] => return utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => return utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, ..] => drop(bytes.drain(..3)),
        all if has_nul && looks_like_utf16(all, 1) => return utf16(all, u16::from_le_bytes),
        all if has_nul && looks_like_utf16(all, 0) => return utf16(all, u16::from_be_bytes),
        _ => {}
    }
    let text = String::from_utf8(bytes).or_else(|error| decode_lossy(error.as_bytes()));
    let is_hcl = |text: &String| Scanner::new(text, None).file().is_ok();
    if has_nul && !text.as_ref().is_ok_and(is_hcl) {
        return Err(DecodeError::Binary);
    }
    text
}

/// Whether `bytes` look like UTF-16 with no byte order mark: most pairs are an ASCII byte and a
/// NUL. `high` is the index of the NUL in a pair, which is 1 for little-endian.
fn looks_like_utf16(bytes: &[u8], high: usize) -> bool {
    let (pairs, _) = bytes.as_chunks::<2>();
    let is_ascii = |pair: &&[u8; 2]| pair[high] == 0 && matches!(pair[1 - high], b'\t'..=b'~');
    pairs.iter().filter(is_ascii).count() > pairs.len() / 2
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, DecodeError> {
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    let characters = char::decode_utf16(pairs.iter().copied().map(unit));
    match characters.collect::<Result<String, _>>() {
        Ok(text) if odd_byte.is_empty() && !text.contains('\0') => Ok(text),
        _ => Err(DecodeError::Binary),
    }
}

/// Decodes `bytes` that are not valid UTF-8, provided that the invalid ones are where Terraform
/// allows them: in a comment, or anywhere in JSON.
fn decode_lossy(bytes: &[u8]) -> Result<String, DecodeError> {
    let mut text = String::with_capacity(bytes.len());
    let mut replaced = Vec::new();
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        if !chunk.invalid().is_empty() {
            replaced.push(text.len());
            text.push(char::REPLACEMENT_CHARACTER);
        }
    }
    let is_json = text.trim_start().starts_with('{');
    let mut layout = Layout::default();
    // Ignore invalid bytes after a syntax error, so that the syntax error is the one reported.
    let scanned = Scanner::new(&text, Some(&mut layout)).file();
    let read_to = scanned.map_or_else(|error| error.range.end, |_| text.len());
    let in_comment = |at: &usize| {
        let next = layout
            .comments
            .partition_point(|comment| comment.end <= *at);
        layout
            .comments
            .get(next)
            .is_some_and(|comment| comment.contains(at))
    };
    match replaced.into_iter().find(|at| !in_comment(at)) {
        Some(at) if !is_json && at < read_to => {
            let line = memchr::memchr_iter(b'\n', &text.as_bytes()[..at]).count() + 1;
            Err(DecodeError::NotUtf8 { line })
        }
        _ => Ok(text),
    }
}
