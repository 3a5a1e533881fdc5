//! Writes edited text back in its file's encoding.

const BYTE_ORDER_MARK: char = '\u{feff}';

/// `new` in the encoding in which `bytes` are `old`, with a byte order mark if they have one. It is
/// `None` if `bytes` are not `old` at all.
pub fn encode(bytes: &[u8], old: &str, new: &str) -> Option<Vec<u8>> {
    let encoders: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for mark in [String::new(), BYTE_ORDER_MARK.into()] {
        if let Some(encode) = encoders
            .iter()
            .find(|encode| encode(&format!("{mark}{old}")) == bytes)
        {
            return Some(encode(&format!("{mark}{new}")));
        }
    }
    with_stray_bytes(bytes, old, new)
}

/// Terraform lets bytes that are not UTF-8 pass in a comment, such as an `é` in Latin-1. Each was
/// read as U+FFFD, and is put back.
fn with_stray_bytes(bytes: &[u8], old: &str, new: &str) -> Option<Vec<u8>> {
    let stray = bytes.utf8_chunks().map(|chunk| chunk.invalid());
    let stray: Vec<_> = stray
        .filter(|invalid| !invalid.is_empty())
        .chain([&[][..]])
        .collect();
    let restore = |text: &str| {
        let parts: Vec<_> = text
            .split(char::REPLACEMENT_CHARACTER)
            .map(str::as_bytes)
            .collect();
        let joined = parts
            .iter()
            .zip(&stray)
            .flat_map(|(part, stray)| [*part, *stray].concat());
        (parts.len() == stray.len()).then(|| joined.collect::<Vec<u8>>())
    };
    restore(new).filter(|_| restore(old).as_deref() == Some(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_encoding_is_kept() {
        for (bytes, old, expected) in [
            (&b"1"[..], "1", Some(&b"2"[..])),
            (b"\xef\xbb\xbf1", "1", Some(b"\xef\xbb\xbf2")),
            (b"\xff\xfe1\0", "1", Some(b"\xff\xfe2\0")),
            (b"\x001", "1", Some(b"\x002")),
            (b"1 # \xe9", "1 # \u{fffd}", Some(b"2 # \xe9")),
            (b"3", "1", None),
        ] {
            assert_eq!(
                encode(bytes, old, &old.replace('1', "2")).as_deref(),
                expected
            );
        }
    }
}
