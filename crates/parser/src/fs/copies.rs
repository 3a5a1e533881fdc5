//! Folders that are read as if they had been copied, as a Terragrunt stack copies its units.
//!
//! A copy is a folder of symlinks to the original's entries. So paths such as `../network` start
//! from the copy, while findings point at the files that the user edits.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use elsa::sync::FrozenMap;

use super::sources::DirEntry;

#[derive(Default)]
pub(super) struct Copies {
    by_folder: FrozenMap<PathBuf, Box<FolderCopy>>,
    /// Spares most repositories the search in [`Self::holding`].
    is_used: AtomicBool,
}

pub(super) struct FolderCopy {
    pub(super) folder: PathBuf,
    /// The folders that it is made of. An entry comes from the first that has it.
    pub(super) originals: Vec<PathBuf>,
    pub(super) entries: Vec<DirEntry>,
}

impl Copies {
    /// Adds `copy`, unless there is one in its place.
    pub(super) fn add(&self, copy: FolderCopy) {
        self.by_folder.insert(copy.folder.clone(), copy.into());
        self.is_used.store(true, Ordering::Release);
    }

    /// The innermost copy at or above `path`, and the rest of `path`.
    pub(super) fn holding<'p>(&self, path: &'p Path) -> Option<(&FolderCopy, &'p Path)> {
        self.is_used.load(Ordering::Acquire).then_some(())?;
        let mut folders = path.ancestors();
        let copy = folders.find_map(|folder| self.by_folder.get(folder))?;
        Some((copy, path.strip_prefix(&copy.folder).ok()?))
    }
}
