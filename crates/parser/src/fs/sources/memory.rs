//! In-memory files.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use akslint_model::paths;

use super::{DirEntry, EntryKind, Sources};

/// A file tree in memory, rooted at `/`.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    files: BTreeMap<PathBuf, Vec<u8>>,
}

impl Memory {
    /// Adds or replaces the file at `path`.
    pub fn insert(&mut self, path: &Path, contents: Vec<u8>) {
        let path = paths::resolve(self.directory(), path);
        self.files.insert(path, contents);
    }

    /// The paths below `folder`, relative to it.
    fn below<'m>(&'m self, folder: &'m Path) -> impl Iterator<Item = &'m Path> {
        let from_folder = self.files.range(folder.to_owned()..);
        from_folder.map_while(move |(path, _)| path.strip_prefix(folder).ok())
    }
}

impl Sources for Memory {
    fn directory(&self) -> &Path {
        Path::new("/")
    }

    fn entries(&self, folder: &Path) -> io::Result<Vec<DirEntry>> {
        let entry = |path: &Path| {
            let mut names = path.iter();
            let name = names.next()?.to_owned();
            let kind = names.next().map_or(EntryKind::File, |_| EntryKind::Folder);
            Some(DirEntry { name, kind })
        };
        let mut entries: Vec<_> = self.below(folder).filter_map(entry).collect();
        entries.dedup_by(|one, other| one.name == other.name);
        Ok(entries)
    }

    fn read(&self, file: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let contents = self.files.get(file).ok_or(io::ErrorKind::NotFound)?;
        if contents.len() as u64 > limit {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        Ok(contents.clone())
    }

    fn resolve(&self, path: &Path) -> io::Result<(PathBuf, EntryKind)> {
        let path = paths::resolve(self.directory(), path);
        if self.files.contains_key(&path) {
            Ok((path, EntryKind::File))
        } else if self.below(&path).next().is_some() {
            Ok((path, EntryKind::Folder))
        } else {
            Err(io::ErrorKind::NotFound.into())
        }
    }
}
