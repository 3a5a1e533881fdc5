//! Writes all of the fixed files, or none.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use akslint_model::Fix;
use akslint_parser::Sources;

use super::overlay::encoded;
use crate::Error;

/// A file's new contents, written beside it. That shows that there is room and permission for them.
struct Staged<'f> {
    name: &'f str,
    target: PathBuf,
    /// Removed on drop, unless it has been renamed to `target`.
    copy: PathBuf,
    old: Vec<u8>,
    new: Vec<u8>,
}

pub(crate) fn write(sources: &dyn Sources, fix: &Fix) -> Result<(), Error> {
    let mut staged = Vec::new();
    for [old, new] in &fix.files {
        let (target, bytes) = encoded(sources, old, new)?;
        staged.push(
            Staged::new(old.path(), target, bytes)
                .map_err(|cause| Error::unwritable(old.path(), cause))?,
        );
    }
    for (index, file) in staged.iter().enumerate() {
        if let Err(cause) = file.commit() {
            for written in &staged[..=index] {
                overwrite(&written.target, &written.old).ok();
            }
            return Err(Error::unwritable(file.name, cause));
        }
    }
    Ok(())
}

impl<'f> Staged<'f> {
    fn new(name: &'f str, target: PathBuf, new: Vec<u8>) -> io::Result<Self> {
        let permissions = OpenOptions::new()
            .write(true)
            .open(&target)?
            .metadata()?
            .permissions();
        if permissions.readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        // Terraform skips a file whose name starts with a dot.
        let own = target.file_name().unwrap_or_default().to_string_lossy();
        let copy = target.with_file_name(format!(".{own}.{}.akslint", std::process::id()));
        let (old, mut file) = (fs::read(&target)?, File::create_new(&copy)?);
        let staged = Self {
            name,
            target,
            copy,
            old,
            new,
        };
        file.set_permissions(permissions)?;
        file.write_all(&staged.new)?;
        file.sync_all()?;
        Ok(staged)
    }

    /// Renames the copy over the file, which cannot leave half of it. If that would part the file
    /// from its hard links or its owner, it is overwritten instead.
    fn commit(&self) -> io::Result<()> {
        if is_like_a_copy(&fs::metadata(&self.target)?, &fs::metadata(&self.copy)?) {
            fs::rename(&self.copy, &self.target)
        } else {
            overwrite(&self.target, &self.new)
        }
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        fs::remove_file(&self.copy).ok();
    }
}

/// It truncates last, so that putting the old contents back needs no new room.
fn overwrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = OpenOptions::new().write(true).open(path)?;
    file.write_all(bytes)?;
    file.set_len(bytes.len() as u64)
}

#[cfg(unix)]
fn is_like_a_copy(file: &Metadata, copy: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;

    file.nlink() == 1 && (file.uid(), file.gid()) == (copy.uid(), copy.gid())
}

/// The standard library cannot see hard links or access lists there.
#[cfg(not(unix))]
fn is_like_a_copy(_: &Metadata, _: &Metadata) -> bool {
    false
}
