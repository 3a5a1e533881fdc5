//! `--output FORMAT=FILE`

use std::collections::HashSet;
use std::fs;
use std::path::{self, PathBuf};
use std::str::FromStr;

use akslint::{Format, UnknownFormat};
use same_file::Handle;

use crate::failure::Failure;

/// A file to write the report to.
#[derive(Clone)]
pub(crate) struct Output {
    pub(crate) format: Format,
    pub(crate) file: PathBuf,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum BadOutput {
    #[error("write it as FORMAT=FILE, such as sarif=akslint.sarif")]
    Malformed,
    #[error("--format chooses what goes to stdout")]
    Stdout,
    #[error(transparent)]
    Format(#[from] UnknownFormat),
}

impl FromStr for Output {
    type Err = BadOutput;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('=') {
            None | Some((_, "")) => Err(BadOutput::Malformed),
            Some((_, "-")) => Err(BadOutput::Stdout),
            Some((format, file)) => Ok(Self {
                format: format.parse()?,
                file: file.into(),
            }),
        }
    }
}

impl Output {
    /// Fails if two outputs name the same file.
    pub(crate) fn all_distinct(outputs: &[Self]) -> Result<(), Failure> {
        let mut seen = HashSet::new();
        let mut files = outputs.iter().map(|output| &output.file);
        match files.find(|file| path::absolute(file).is_ok_and(|absolute| !seen.insert(absolute))) {
            Some(file) => Err(Failure::SameOutput(file.clone())),
            None => Ok(()),
        }
    }

    /// Fails if one of `outputs` is the file that standard input comes from.
    pub(crate) fn none_is_stdin(outputs: &[Self]) -> Result<(), Failure> {
        let stdin = Handle::stdin().ok();
        let files = outputs.iter().map(|output| &output.file);
        let mut regular = files.filter(|file| stdin.is_some() && file.is_file());
        match regular.find(|file| Handle::from_path(file).ok() == stdin) {
            Some(file) => Err(Failure::OutputIsStdin(file.clone())),
            None => Ok(()),
        }
    }

    pub(crate) fn write(&self, text: &str) -> Result<(), Failure> {
        fs::write(&self.file, text)
            .map_err(|cause| Failure::Unwritable(self.file.display().to_string(), cause))
    }
}
