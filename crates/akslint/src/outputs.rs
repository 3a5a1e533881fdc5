//! Keeps a report from being written over an input.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{fs, io};

use akslint_model::paths;
use akslint_parser::{DirEntry, EntryKind, Sources, is_terraform_file};

use crate::{Error, config};

/// Sources that remember which files were read.
pub(crate) struct Recorded<'s> {
    sources: &'s dyn Sources,
    files: Mutex<Vec<PathBuf>>,
}

impl<'s> Recorded<'s> {
    pub(crate) fn new(sources: &'s dyn Sources) -> Self {
        let files = Mutex::default();
        Self { sources, files }
    }

    /// Fails if one of `outputs` is a file that was read, or has a name that makes it an input of
    /// some check, such as `main.tf` or `akslint.toml`.
    pub(crate) fn refuse_inputs(&self, outputs: &[PathBuf]) -> Result<(), Error> {
        let directory = self.sources.directory();
        let read = self.files.lock();
        let read = read.unwrap_or_else(PoisonError::into_inner);
        let has_input_name = |path: &&PathBuf| {
            let name = path.file_name().unwrap_or_default();
            is_terraform_file(name) || name.eq_ignore_ascii_case(config::FILE_NAME)
        };
        for output in outputs {
            let named = directory.join(output);
            let target = self.sources.resolve(&named).map(|(target, _)| target);
            let spellings: Vec<_> = target.into_iter().chain([named.clone()]).collect();
            let input = spellings.iter().find(has_input_name);
            if let Some(input) = input.or_else(|| same_file_among(&named, &read)) {
                return Err(Error::usage(format!(
                    "--output {}: {} is an input; write the report to another file",
                    output.display(),
                    paths::relative(directory, input),
                )));
            }
        }
        Ok(())
    }

    fn record(&self, file: &Path) {
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        files.push(file.to_owned());
    }
}

/// The first of `files`, by name, that is `file` under any name, a hard link included.
fn same_file_among<'f>(file: &Path, files: &'f [PathBuf]) -> Option<&'f PathBuf> {
    // To compare files is to open them, and opening a named pipe would block.
    let size = |path: &Path| Some(fs::metadata(path).ok().filter(fs::Metadata::is_file)?.len());
    let own_size = size(file)?;
    let alike = files.iter().filter(|other| size(other) == Some(own_size));
    alike
        .filter(|other| same_file::is_same_file(file, other).unwrap_or(false))
        .min()
}

impl Sources for Recorded<'_> {
    fn directory(&self) -> &Path {
        self.sources.directory()
    }

    fn entries(&self, folder: &Path) -> io::Result<Vec<DirEntry>> {
        self.sources.entries(folder)
    }

    fn read(&self, file: &Path, limit: u64) -> io::Result<Vec<u8>> {
        self.record(file);
        self.sources.read(file, limit)
    }

    fn open(&self, file: &Path, limit: u64) -> io::Result<Box<dyn io::Read>> {
        self.record(file);
        self.sources.open(file, limit)
    }

    fn resolve(&self, path: &Path) -> io::Result<(PathBuf, EntryKind)> {
        self.sources.resolve(path)
    }
}
