//! Shows the [packs](super::pack) of the cache as folders, beside the user's files.
//!
//! They appear below a folder that exists on no disk. So no path depends on where a machine keeps
//! its cache, and nothing can write to one.

use std::io;
use std::path::{Path, PathBuf};

use super::pack::{Label, Pack};
use super::sources::{DirEntry, EntryKind, Sources, Tracked};
use crate::cache::Cache;

/// In the root of the file system, the folder that has a subfolder for each pack.
const MOUNT: &str = ".akslint-fetched";

/// The packs that have been read, by key.
pub(super) type Packs = Cache<Option<Pack>>;

/// The user's files, and the packages that `akslint fetch` has brought.
pub(crate) struct Fetched<'s> {
    own: &'s dyn Sources,
    cache: Option<PathBuf>,
    mount: PathBuf,
    packs: &'s Packs,
}

impl<'s> Fetched<'s> {
    pub(super) fn new(own: &'s dyn Sources, cache: Option<&Path>, packs: &'s Packs) -> Self {
        let directory = own.directory();
        let root = directory.ancestors().last().unwrap_or(directory);
        Self {
            own,
            cache: cache.map(|cache| directory.join(cache)),
            mount: root.join(MOUNT),
            packs,
        }
    }

    /// The label of the pack `key`, and the folder that shows its module.
    pub(crate) fn open(&self, key: &str) -> Option<(&'s Label, PathBuf)> {
        let label = &self.pack(key)?.label;
        let key = label.same_as.as_deref().unwrap_or(key);
        let folder = self.pack(key)?.label.folder.split('/');
        let top = self.mount.join(key);
        Some((label, top.iter().chain(folder.map(AsRef::as_ref)).collect()))
    }

    /// Whether `path` lies in a package.
    pub(crate) fn holds(&self, path: &Path) -> bool {
        path.starts_with(&self.mount) && path != self.mount
    }

    /// `path` as reports name it, if it lies in a package: `github.com/acme/modules@v1/main.tf`.
    pub(super) fn display_path(&self, path: &Path) -> Option<String> {
        let (_, pack, rest) = self.split(path)?;
        let names = rest.iter().map(|name| name.to_string_lossy());
        let names = std::iter::once((&pack.label.name).into()).chain(names);
        Some(names.collect::<Vec<_>>().join("/"))
    }

    fn pack(&self, key: &str) -> Option<&'s Pack> {
        let cache = self.cache.as_ref()?;
        let read = || Pack::read(self.own, cache, key);
        self.packs.get(key.as_ref(), read).as_ref()
    }

    /// The key of the pack that `path` lies in, that pack, and the rest of `path`.
    fn split<'p>(&self, path: &'p Path) -> Option<(&'p str, &'s Pack, &'p Path)> {
        let mut names = path.strip_prefix(&self.mount).ok()?.iter();
        let key = names.next()?.to_str()?;
        Some((key, self.pack(key)?, names.as_path()))
    }
}

impl Sources for Fetched<'_> {
    fn directory(&self) -> &Path {
        self.own.directory()
    }

    fn entries(&self, folder: &Path) -> io::Result<Vec<DirEntry>> {
        let Some((_, pack, rest)) = self.split(folder) else {
            return self.own.entries(folder);
        };
        let (folder, _) = pack.resolve(rest).ok_or(io::ErrorKind::NotFound)?;
        Ok(pack.entries(&folder))
    }

    fn read(&self, file: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let Some((_, pack, rest)) = self.split(file) else {
            return self.own.read(file, limit);
        };
        let (file, _) = pack.resolve(rest).ok_or(io::ErrorKind::NotFound)?;
        match pack.bytes(&file)? {
            bytes if bytes.len() as u64 > limit => Err(io::ErrorKind::FileTooLarge.into()),
            bytes => Ok(bytes.to_vec()),
        }
    }

    fn resolve(&self, path: &Path) -> io::Result<(PathBuf, EntryKind)> {
        let Some((key, pack, rest)) = self.split(path) else {
            return self.own.resolve(path);
        };
        let (found, kind) = pack.resolve(rest).ok_or(io::ErrorKind::NotFound)?;
        let mut path = self.mount.join(key);
        path.extend(found.split_terminator('/'));
        Ok((path, kind))
    }

    fn tracked(&self, top: &Path, visit: &mut dyn FnMut(&Path, Tracked)) {
        self.own.tracked(top, visit);
    }
}
