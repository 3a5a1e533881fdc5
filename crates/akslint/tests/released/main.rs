//! Programs and files that were written against a release, and must keep working as they are.
//!
//! Each release has a folder, which is never edited; this file is all that may change. It shields
//! those folders from rustfmt and from lints, and gives them the paths that they need. To cover a
//! later release, add a folder.

#![cfg(test)]

#[rustfmt::skip]
#[allow(warnings, missing_docs, unused, deprecated, clippy::all, clippy::pedantic, clippy::restriction)]
mod v0_1_0;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

/// Each release's folder, with the digest of its files.
const FROZEN: [(&str, &str); 1] = [("v0_1_0", "/luS77pZ1P7nAn2MdlALNu4fEseEx3nSGD7x9ijjOYs=")];

/// Each file below `folder`, which starts from this file's own, by relative path and in name order.
fn files_in(folder: &str) -> impl Iterator<Item = (PathBuf, String)> {
    let here = Path::new(env!("CARGO_MANIFEST_DIR")).join("crates/akslint/tests/released");
    let folder = here.join(folder);
    let entries = walkdir::WalkDir::new(&folder).sort_by_file_name();
    let paths = entries.into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.is_file()).map(move |path| {
        // Git may check files out with CRLF on Windows.
        let text = fs::read_to_string(&path).unwrap().replace('\r', "");
        (path.strip_prefix(&folder).unwrap().to_owned(), text)
    })
}

/// A copy of `folder` outside any repository.
fn scratch_copy(folder: &str) -> TempDir {
    let copy = TempDir::new().unwrap();
    for (path, text) in files_in(folder) {
        let path = copy.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    copy
}

/// The binary, cut off from the variables of whoever runs the tests.
fn akslint() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_akslint"));
    let path = std::env::var_os("PATH").unwrap_or_default();
    command.env_clear().env("PATH", path);
    command
}

/// A rename across the repository would otherwise change the client along with the API.
#[test]
fn no_release_has_been_edited() {
    for (folder, expected) in FROZEN {
        let mut hasher = Sha256::new();
        files_in(folder).for_each(|(_, text)| hasher.update(text));
        assert_eq!(
            BASE64_STANDARD.encode(hasher.finalize()),
            expected,
            "{folder} has changed: restore it, and make akslint work with it as it was"
        );
    }
}
