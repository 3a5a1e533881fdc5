//! Where files come from: a disk, memory or a git revision.

mod disk;
mod git;
mod index;
mod memory;
mod revision;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

pub use disk::Disk;
pub(crate) use git::{Git, GitError};
pub use memory::Memory;
pub(crate) use revision::Revision;

/// A tree of files. Every path is absolute.
pub trait Sources: Sync {
    /// The folder that relative paths start from, with no symlink in it.
    fn directory(&self) -> &Path;

    /// What a folder holds, in any order.
    fn entries(&self, folder: &Path) -> io::Result<Vec<Entry>>;

    /// The bytes of a file, or [`io::ErrorKind::FileTooLarge`] if there are more than `limit`.
    fn read(&self, file: &Path, limit: u64) -> io::Result<Vec<u8>>;

    /// Like [`Self::read`], for a file that the user names: it may be large, or a pipe.
    fn open(&self, file: &Path, limit: u64) -> io::Result<Box<dyn io::Read>> {
        Ok(Box::new(io::Cursor::new(self.read(file, limit)?)))
    }

    /// Where `path` leads once its symlinks are followed, and what is there.
    fn resolve(&self, path: &Path) -> io::Result<(PathBuf, EntryKind)>;

    /// Hands `visit` each file that git tracks in the work tree at `top`.
    fn tracked(&self, top: &Path, visit: &mut dyn FnMut(&Path)) {
        index::tracked(self, top, visit);
    }
}

/// Something in a folder.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Its name.
    pub name: OsString,
    /// What it is.
    pub kind: EntryKind,
}

/// What an entry is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    /// Anything that is not a folder or a symlink.
    File,
    /// A folder.
    Folder,
    /// A symlink.
    Link,
}

/// The nearest folder at or above `folder` that holds a `.git`.
pub fn git_top_level<'p>(sources: &dyn Sources, folder: &'p Path) -> Option<&'p Path> {
    let mut folders = folder.ancestors();
    folders.find(|folder| sources.resolve(&folder.join(".git")).is_ok())
}

/// The git top level above `folder`, else the current directory if that is, else `folder` itself.
pub fn top_level_of(sources: &dyn Sources, folder: &Path) -> PathBuf {
    let current = Some(sources.directory()).filter(|current| folder.starts_with(current));
    let top = git_top_level(sources, folder).or(current);
    top.unwrap_or(folder).to_owned()
}
