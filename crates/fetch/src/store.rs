//! Writes the cache.
//!
//! A pack is made in a work folder and then renamed into place, so a reader sees all of it or none.
//! A lock on each pack makes a second fetch wait, and then find the work done. The system frees the
//! lock of a fetch that is killed, and the next one clears away its work folder.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use akslint_parser::{Disk, Label, Pack};

use crate::error::Error;

/// In the folder of the packs, the one for locks and unfinished work.
const WORK: &str = "work";

/// The right to write one pack.
pub(crate) struct Entry<'c> {
    cache: &'c Path,
    key: String,
    /// An empty folder, which is deleted with the entry.
    pub(crate) scratch: PathBuf,
    _lock: File,
}

/// The label of the pack `key`, if `cache` has all of it.
pub(crate) fn label(cache: &Path, key: &str) -> Option<Label> {
    let disk = Disk::new(cache).ok()?;
    let label = Pack::read(&disk, cache, key)?.label;
    let is_whole = |other: &String| Pack::read(&disk, cache, other).is_some();
    label.same_as.iter().all(is_whole).then_some(label)
}

impl<'c> Entry<'c> {
    /// Waits until no other fetch is writing the pack `key`.
    pub(crate) fn lock(cache: &'c Path, key: String) -> Result<Self, Error> {
        let lock = || -> io::Result<_> {
            let work = Pack::folder(cache).join(WORK);
            fs::create_dir_all(&work)?;
            // Some CI services can cache only folders of the work tree.
            let ignores = Pack::folder(cache).join(".gitignore");
            if !ignores.exists() {
                fs::write(ignores, "*\n")?;
            }
            let lock = File::create(work.join(format!("{key}.lock")))?;
            lock.lock()?;
            fs::remove_dir_all(work.join(&key)).ok();
            // The git of a fetch that was killed may still be writing to its own folder.
            let scratch = work.join(&key).join(std::process::id().to_string());
            fs::create_dir_all(&scratch)?;
            Ok((scratch, lock))
        };
        let (scratch, lock) = lock().map_err(|cause| Error::Unwritable(cache.into(), cause))?;
        Ok(Self {
            cache,
            key,
            scratch,
            _lock: lock,
        })
    }

    pub(crate) fn write(&self, pack: &Pack) -> Result<(), Error> {
        let write = || {
            let draft = self.scratch.join("pack");
            let mut file = File::create(&draft)?;
            pack.write(&mut file)?;
            file.sync_all()?;
            fs::rename(draft, Pack::path(self.cache, &self.key))
        };
        write().map_err(|cause| Error::Unwritable(self.cache.into(), cause))
    }
}

impl Drop for Entry<'_> {
    fn drop(&mut self) {
        self.scratch.parent().map(fs::remove_dir_all);
    }
}
