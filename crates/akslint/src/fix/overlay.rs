//! The files as the remedies so far leave them.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use akslint_model::{Edit, SourceFile, paths};
use akslint_parser::{DirEntry, EntryKind, Sources, Tracked};

use crate::Error;

/// Sources in which some files are edited. Nothing is written.
#[derive(Clone)]
pub(super) struct Overlay<'s> {
    sources: &'s dyn Sources,
    /// By resolved path.
    files: BTreeMap<PathBuf, EditedFile>,
}

#[derive(Clone)]
struct EditedFile {
    /// As it is, and as it will be.
    texts: [Arc<SourceFile>; 2],
    bytes: Vec<u8>,
}

impl<'s> Overlay<'s> {
    pub(super) fn new(sources: &'s dyn Sources) -> Self {
        let files = BTreeMap::new();
        Self { sources, files }
    }

    /// These files with `edits` too.
    pub(super) fn with(&self, edits: &[Edit]) -> Result<Self, Error> {
        let mut next = self.clone();
        for (place, text) in Edit::apply_all(edits) {
            let old = place.file();
            let new = SourceFile::new(old.path(), old.kind(), text);
            let (path, bytes) = encoded(self, old, &new)?;
            let first = self.files.get(&path).map_or(old, |file| &file.texts[0]);
            let texts = [Arc::clone(first), new];
            next.files.insert(path, EditedFile { texts, bytes });
        }
        Ok(next)
    }

    /// Each file that differs, as it is and as it will be.
    pub(super) fn changed_files(&self) -> Vec<[Arc<SourceFile>; 2]> {
        let texts = self.files.values().map(|file| file.texts.clone());
        texts
            .filter(|[old, new]| old.text() != new.text())
            .collect()
    }
}

/// The resolved path of the file `old`, and the bytes that `new` has in its encoding. It fails if
/// the file is no longer `old`.
pub(super) fn encoded(
    sources: &dyn Sources,
    old: &SourceFile,
    new: &SourceFile,
) -> Result<(PathBuf, Vec<u8>), Error> {
    let read = || {
        let (path, _) = sources.resolve(&paths::resolve(sources.directory(), old.path()))?;
        // UTF-16 takes at most two bytes for each one of UTF-8, and two for its mark.
        let bytes = sources
            .read(&path, 2 * old.text().len() as u64 + 4)
            .or_else(|error| match error.kind() {
                io::ErrorKind::FileTooLarge => Ok(Vec::new()),
                _ => Err(error),
            })?;
        Ok((path, bytes))
    };
    let (path, bytes) = read().map_err(|cause| Error::unreadable(old.path(), cause))?;
    match akslint_edit::encode(&bytes, old.text(), new.text()) {
        Some(bytes) => Ok((path, bytes)),
        None => Err(Error::unwritable(
            old.path(),
            io::Error::other("it has changed since it was checked"),
        )),
    }
}

impl Sources for Overlay<'_> {
    fn directory(&self) -> &Path {
        self.sources.directory()
    }

    fn entries(&self, folder: &Path) -> io::Result<Vec<DirEntry>> {
        self.sources.entries(folder)
    }

    fn read(&self, file: &Path, limit: u64) -> io::Result<Vec<u8>> {
        match self.edited(file) {
            Some(bytes) => Ok(bytes),
            None => self.sources.read(file, limit),
        }
    }

    fn open(&self, file: &Path, limit: u64) -> io::Result<Box<dyn io::Read>> {
        match self.edited(file) {
            Some(bytes) => Ok(Box::new(io::Cursor::new(bytes))),
            None => self.sources.open(file, limit),
        }
    }

    fn resolve(&self, path: &Path) -> io::Result<(PathBuf, EntryKind)> {
        self.sources.resolve(path)
    }

    fn tracked(&self, top: &Path, visit: &mut dyn FnMut(&Path, Tracked)) {
        self.sources.tracked(top, visit);
    }
}

impl Overlay<'_> {
    fn edited(&self, file: &Path) -> Option<Vec<u8>> {
        if self.files.is_empty() {
            return None;
        }
        let (path, _) = self.sources.resolve(file).ok()?;
        Some(self.files.get(&path)?.bytes.clone())
    }
}
