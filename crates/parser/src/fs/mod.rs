//! File access: where files come from, which of them a configuration may read, and their roles.

mod copies;
mod data_dir;
mod fetched;
mod file_role;
mod folder;
mod pack;
mod repository;
mod sources;
mod tracked;

use std::path::Path;

pub(crate) use data_dir::{DataDir, MANIFEST, MODULES, SELECTED_WORKSPACE, TERRAGRUNT_CACHE};
pub use file_role::is_terraform_file;
pub(crate) use file_role::{FileRole, is_json, is_terragrunt_json};
pub(crate) use folder::{Folder, FolderFile};
pub use pack::{Label, Pack};
pub(crate) use repository::{
    EditedFiles, FileCache, FileError, Repository, Targets, Unreachable, parse,
};
pub use sources::{
    DirEntry, Disk, EntryKind, Memory, Sources, Tracked, git_top_level, top_level_of,
};
pub(crate) use sources::{Git, GitError, Revision};

/// The largest file that is read.
const MAX_FILE_MIB: u64 = 16;

/// The items at or below `top`, out of `sorted`, which is in path order.
pub(crate) fn below<'a, T>(sorted: &'a [T], top: &Path, path: impl Fn(&T) -> &Path) -> &'a [T] {
    let rest = &sorted[sorted.partition_point(|item| path(item) < top)..];
    &rest[..rest.partition_point(|item| path(item).starts_with(top))]
}
