//! The file system.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{DirEntry, EntryKind, Sources};

/// The file system, seen from one folder.
#[derive(Clone, Debug)]
pub struct Disk {
    directory: PathBuf,
}

impl Disk {
    /// The file system, with relative paths starting from `directory`.
    pub fn new(directory: &Path) -> io::Result<Self> {
        let directory = dunce::canonicalize(directory)?;
        Ok(Self { directory })
    }
}

impl Sources for Disk {
    fn directory(&self) -> &Path {
        &self.directory
    }

    fn entries(&self, folder: &Path) -> io::Result<Vec<DirEntry>> {
        let entries = WalkDir::new(folder).min_depth(1).max_depth(1).into_iter();
        entries
            .map(|entry| {
                // Drop walkdir's wrapper, whose message repeats the folder that the caller names.
                let entry = entry.map_err(|error| {
                    let cause = error.into_io_error();
                    cause.unwrap_or_else(|| io::Error::other("symlinks form a loop"))
                })?;
                Ok(DirEntry {
                    name: entry.file_name().to_owned(),
                    kind: kind_of(entry.file_type()),
                })
            })
            .collect()
    }

    fn read(&self, file: &Path, limit: u64) -> io::Result<Vec<u8>> {
        // Opening a named pipe would block.
        let metadata = fs::metadata(file)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        if metadata.len() > limit {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let mut bytes = Vec::with_capacity(usize::try_from(metadata.len()).unwrap_or(0) + 1);
        fs::File::open(file)?.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn open(&self, file: &Path, limit: u64) -> io::Result<Box<dyn Read>> {
        let file = fs::File::open(file)?;
        if file.metadata()?.len() > limit {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        Ok(Box::new(file))
    }

    fn resolve(&self, path: &Path) -> io::Result<(PathBuf, EntryKind)> {
        let kind = kind_of(fs::metadata(path)?.file_type());
        Ok((dunce::canonicalize(path)?, kind))
    }
}

fn kind_of(file_type: fs::FileType) -> EntryKind {
    if file_type.is_dir() {
        EntryKind::Folder
    } else if file_type.is_symlink() {
        EntryKind::Link
    } else {
        EntryKind::File
    }
}
