//! The files that git tracks, read from its index so that a plain check starts no program.
//!
//! `gitformat-index(5)` describes the format.

use std::path::Path;

use super::git::path_from;
use super::git_folder::git_folder;
use super::{Sources, Tracked};

const MAX_INDEX_BYTES: u64 = 256 << 20;
/// The times, owner, mode and size that open an entry.
const STAT_BYTES: usize = 40;
/// The lengths of a SHA-1 and a SHA-256 object id. The index does not say which it uses.
const ID_BYTES: [usize; 2] = [20, 32];
const EXTENDED: u16 = 0x4000;
const SKIP_WORKTREE: u16 = 0x4000;
/// The bits of an entry's flags that hold the length of its path. A longer path sets them all.
const PATH_LENGTH: u16 = 0x0fff;

/// Calls `visit` with each tracked path of the work tree at `top`. It does nothing if the index
/// cannot be read.
pub(super) fn tracked(
    sources: &(impl Sources + ?Sized),
    top: &Path,
    visit: &mut dyn FnMut(&Path, Tracked),
) {
    let folder = git_folder(sources, top);
    let read = |name: &str| {
        sources
            .read(&folder.join(name), MAX_INDEX_BYTES)
            .unwrap_or_default()
    };
    let mut visit = |path: &[u8], is_skipped| {
        let state = match (is_skipped, path.ends_with(b"/")) {
            (_, true) => Tracked::SparseFolder,
            (true, _) => Tracked::SparseFile,
            _ => Tracked::File,
        };
        visit(&top.join(path_from(path)), state);
    };
    let own = read("index");
    let Some(own) = Index::parse(&own) else {
        return;
    };
    let Some(split) = own.split() else {
        own.for_each(&mut visit);
        return;
    };
    // The first entries of a split index replace some of the shared ones, and have no path.
    let mut replacements = Vec::new();
    own.for_each(|path, is_skipped| match path {
        [] => replacements.push(is_skipped),
        path => visit(path, is_skipped),
    });
    let (shared, mut replacements) = (read(&split.file), replacements.into_iter());
    let (mut deleted, mut replaced) = (split.deleted, split.replaced);
    if let Some(shared) = Index::parse(&shared) {
        shared.for_each(|path, is_skipped| {
            let replacement = replaced.next_bit().then(|| replacements.next()).flatten();
            if !deleted.next_bit() {
                visit(path, replacement.unwrap_or(is_skipped));
            }
        });
    }
}

/// An index of version 2, 3 or 4 whose entries are well formed.
#[derive(Clone, Copy)]
struct Index<'b> {
    bytes: &'b [u8],
    id_bytes: usize,
    /// The bytes after the entries.
    extensions: &'b [u8],
}

/// The `link` extension of `core.splitIndex`: most entries are in a second, shared index.
struct Split<'b> {
    file: String,
    /// Which of the shared entries no longer count.
    deleted: Bitmap<'b>,
    /// Which of the shared entries have new flags.
    replaced: Bitmap<'b>,
}

impl<'b> Index<'b> {
    fn parse(bytes: &'b [u8]) -> Option<Self> {
        ID_BYTES.into_iter().find_map(|id_bytes| {
            let mut index = Self {
                bytes,
                id_bytes,
                extensions: &[],
            };
            index.extensions = index.for_each(|_, _| ())?;
            // With the wrong length of id, the extensions do not end at the checksum.
            index.extension(None).map(|_| index)
        })
    }

    /// Calls `visit` with each entry's path, and whether a sparse checkout leaves it out. Returns
    /// the bytes after the entries, or `None` if one is malformed.
    fn for_each(self, mut visit: impl FnMut(&[u8], bool)) -> Option<&'b [u8]> {
        let mut rest = self.bytes.strip_prefix(b"DIRC")?;
        let version = u32::from_be_bytes(take(&mut rest)?);
        let mut path = Vec::new();
        for _ in 0..u32::from_be_bytes(take(&mut rest)?) {
            let entry = rest;
            rest = rest.get(STAT_BYTES + self.id_bytes..)?;
            let flags = u16::from_be_bytes(take(&mut rest)?);
            let is_skipped =
                flags & EXTENDED != 0 && u16::from_be_bytes(take(&mut rest)?) & SKIP_WORKTREE != 0;
            // Version 4 gives each path as a change to the one before, and has no padding.
            let kept = match version {
                4 => path.len().checked_sub(varint(&mut rest)?)?,
                _ => 0,
            };
            path.truncate(kept);
            path.extend(rest.split_off(..memchr::memchr(0, rest)?)?);
            let read = entry.len() - rest.len() + 1;
            let padded = read.next_multiple_of(if version == 4 { 1 } else { 8 });
            rest = entry.get(padded..)?;
            if path.len().min(PATH_LENGTH.into()) != usize::from(flags & PATH_LENGTH) {
                return None;
            }
            visit(&path, is_skipped);
        }
        Some(rest)
    }

    /// The contents of the extension with `signature`. With none, the checksum after them all.
    fn extension(self, signature: Option<[u8; 4]>) -> Option<&'b [u8]> {
        let mut rest = self.extensions;
        while rest.len() > self.id_bytes {
            let (own, length) = (take(&mut rest)?, u32::from_be_bytes(take(&mut rest)?));
            let contents = rest.split_off(..usize::try_from(length).ok()?)?;
            if Some(own) == signature {
                return Some(contents);
            }
        }
        (signature.is_none() && rest.len() == self.id_bytes).then_some(rest)
    }

    fn split(self) -> Option<Split<'b>> {
        let mut rest = self.extension(Some(*b"link"))?;
        let id = rest
            .split_off(..self.id_bytes)?
            .iter()
            .map(|byte| format!("{byte:02x}"));
        Some(Split {
            file: format!("sharedindex.{}", id.collect::<String>()),
            deleted: Bitmap::take(&mut rest).unwrap_or_default(),
            replaced: Bitmap::take(&mut rest).unwrap_or_default(),
        })
    }
}

/// Reads an EWAH bitmap bit by bit. It is a series of 64-bit words, in which each header word
/// stands for a run of equal bits, and says how many literal words follow it.
#[derive(Default)]
struct Bitmap<'b> {
    words: &'b [u8],
    /// The bit that the current run repeats, and how often it still does.
    run: (bool, u64),
    literal_words: u64,
    /// The bits that are left of the current literal word, lowest first, and how many they are.
    literal: (u64, u32),
}

impl<'b> Bitmap<'b> {
    fn take(bytes: &mut &'b [u8]) -> Option<Self> {
        let (_bits, words) = (take::<4>(bytes)?, u32::from_be_bytes(take(bytes)?));
        let words = bytes.split_off(..usize::try_from(words).ok()?.checked_mul(8)?)?;
        let _last_header = take::<4>(bytes)?;
        Some(Self {
            words,
            ..Self::default()
        })
    }

    /// The next bit. Past the end, every bit is unset.
    fn next_bit(&mut self) -> bool {
        loop {
            if let (bit, left @ 1..) = self.run {
                self.run.1 = left - 1;
                return bit;
            }
            if let (bits, left @ 1..) = self.literal {
                self.literal = (bits >> 1, left - 1);
                return bits & 1 == 1;
            }
            let Some(word) = take(&mut self.words).map(u64::from_be_bytes) else {
                return false;
            };
            if let Some(left) = self.literal_words.checked_sub(1) {
                (self.literal, self.literal_words) = ((word, 64), left);
            } else {
                self.run = (word & 1 == 1, (word >> 1 & u64::from(u32::MAX)) * 64);
                self.literal_words = word >> 33;
            }
        }
    }
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

/// Reads git's offset varint: seven bits a byte, with one added before each shift.
fn varint(bytes: &mut &[u8]) -> Option<usize> {
    let mut number = 0_usize;
    loop {
        let [byte] = take(bytes)?;
        number |= usize::from(byte & 0x7f);
        if byte & 0x80 == 0 {
            return Some(number);
        }
        number = number.checked_add(1)?.checked_mul(0x80)?;
    }
}
