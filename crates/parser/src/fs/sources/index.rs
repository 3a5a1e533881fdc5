//! The files that git tracks, read from its index so that a plain check starts no program.

use std::path::{Path, PathBuf};

use super::Sources;
use super::git::path_from;

const MAX_INDEX_BYTES: u64 = 256 << 20;
const MAX_PATH_BYTES: usize = 4096;
/// The times, owner, mode and size that open an entry.
const STAT_BYTES: usize = 40;
/// The lengths of a SHA-1 and a SHA-256 object id. The index does not say which it uses.
const ID_BYTES: [usize; 2] = [20, 32];
const EXTENDED: u16 = 0x4000;
const PATH_LENGTH: u16 = 0x0fff;

/// Calls `visit` with each tracked path of the work tree at `top`. It does nothing if the index
/// cannot be read.
pub(super) fn tracked(sources: &(impl Sources + ?Sized), top: &Path, visit: &mut dyn FnMut(&Path)) {
    let index = git_folder(sources, top).join("index");
    let index = sources.read(&index, MAX_INDEX_BYTES).unwrap_or_default();
    let is_right = |&id_bytes: &usize| entries(&index, id_bytes, |_| ()).is_some();
    if let Some(id_bytes) = ID_BYTES.into_iter().find(is_right) {
        entries(&index, id_bytes, |path| visit(&top.join(path_from(path))));
    }
}

/// In a linked work tree or a submodule, `.git` is a file that names the folder.
fn git_folder(sources: &(impl Sources + ?Sized), top: &Path) -> PathBuf {
    let own = top.join(".git");
    let text = sources
        .read(&own, MAX_PATH_BYTES as u64)
        .unwrap_or_default();
    let named = text.strip_prefix(b"gitdir:");
    named.map_or(own, |folder| top.join(path_from(folder.trim_ascii())))
}

/// Calls `visit` with each path in an index of version 2, 3 or 4. Returns `None` if the index is
/// malformed.
fn entries(index: &[u8], id_bytes: usize, mut visit: impl FnMut(&[u8])) -> Option<()> {
    let mut rest = index.strip_prefix(b"DIRC")?;
    let version = u32::from_be_bytes(take(&mut rest)?);
    let mut path = Vec::new();
    for _ in 0..u32::from_be_bytes(take(&mut rest)?) {
        let entry = rest;
        rest = rest.get(STAT_BYTES + id_bytes..)?;
        let flags = u16::from_be_bytes(take(&mut rest)?);
        if flags & EXTENDED != 0 {
            take::<2>(&mut rest)?;
        }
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
        if path.len() != usize::from(flags & PATH_LENGTH) {
            return None;
        }
        visit(&path);
    }
    Some(())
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
