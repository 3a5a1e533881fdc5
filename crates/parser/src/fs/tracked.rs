//! The Terraform that git tracks, whether or not it is in the work tree.

use std::path::{Path, PathBuf};

use akslint_model::sort::StableSort;
use rustc_hash::FxHashSet;

use super::file_role::FileRole;
use super::sources::{Sources, Tracked};

/// What the index of one repository says of its Terraform files and var files.
#[derive(Default)]
pub(crate) struct TrackedFiles {
    /// The folders at or above them.
    pub(crate) folders: FxHashSet<PathBuf>,
    /// Those that a sparse checkout leaves out, in path order. A folder whose files the index does
    /// not list has no role.
    pub(crate) missing: Vec<(PathBuf, Option<FileRole>)>,
}

impl TrackedFiles {
    pub(super) fn read(sources: &dyn Sources, top: &Path) -> Self {
        let mut tracked = Self::default();
        sources.tracked(top, &mut |path, state| {
            let role = path
                .file_name()
                .and_then(FileRole::of)
                .filter(|_| state != Tracked::SparseFolder);
            if role.is_some() {
                let folders = path.ancestors().skip(1);
                let new: Vec<_> = folders
                    .take_while(|&folder| !tracked.folders.contains(folder))
                    .collect();
                tracked.folders.extend(new.into_iter().map(Path::to_owned));
            }
            let may_be_missing =
                state == Tracked::SparseFolder || state == Tracked::SparseFile && role.is_some();
            if may_be_missing && sources.resolve(path).is_err() {
                tracked.missing.push((path.to_owned(), role));
            }
        });
        tracked
            .missing
            .stable_sort_by(|one, other| one.0.cmp(&other.0));
        tracked
    }
}
