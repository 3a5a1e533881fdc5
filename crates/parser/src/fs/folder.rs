//! The Terraform, Terragrunt and var files of one folder.

use std::path::{Path, PathBuf};

use super::file_role::{FileRole, tofu_counterpart};
use super::repository::{Repository, Unreachable};
use super::sources::{DirEntry, EntryKind};

#[derive(Debug)]
pub(crate) struct Folder {
    pub(crate) path: PathBuf,
    /// In name order.
    pub(crate) files: Vec<FolderFile>,
}

#[derive(Debug)]
pub(crate) struct FolderFile {
    pub(crate) role: FileRole,
    /// Its path in the folder, even if it is a symlink.
    pub(crate) path: PathBuf,
    /// Its resolved target, if it is a symlink.
    link: Option<Result<PathBuf, Unreachable>>,
}

impl Folder {
    pub(crate) fn new(repository: &Repository<'_>, path: &Path, entries: &[DirEntry]) -> Self {
        let has = |name: String| {
            entries
                .binary_search_by(|entry| (*entry.name).cmp(name.as_ref()))
                .is_ok()
        };
        let file = |entry: &DirEntry| {
            let role = FileRole::of(&entry.name)?;
            if entry.kind == EntryKind::Folder || tofu_counterpart(&entry.name).is_some_and(has) {
                return None;
            }
            let path = path.join(&entry.name);
            let link = match (entry.kind == EntryKind::Link).then(|| repository.target(&path)) {
                Some(Ok((_, EntryKind::Folder))) => return None,
                link => link.map(|target| target.map(|(target, _)| target.to_owned())),
            };
            Some(FolderFile { role, path, link })
        };
        Self {
            path: path.to_owned(),
            files: entries.iter().filter_map(file).collect(),
        }
    }

    pub(crate) fn with_role(&self, role: FileRole) -> impl Iterator<Item = &FolderFile> {
        self.files.iter().filter(move |file| file.role == role)
    }

    pub(crate) fn has(&self, role: FileRole) -> bool {
        self.with_role(role).next().is_some()
    }

    /// Whether Terraform or Terragrunt could run here.
    pub(crate) fn has_configuration(&self) -> bool {
        self.has(FileRole::Configuration) || self.has(FileRole::Unit)
    }

    /// The var files that Terraform loads automatically, in the order that it loads them.
    pub(crate) fn auto_var_files(&self) -> impl Iterator<Item = &FolderFile> {
        self.with_role(FileRole::AutoVarFile(0))
            .chain(self.with_role(FileRole::AutoVarFile(1)))
    }
}

impl FolderFile {
    /// The path to read: the file's own, or its target if it is a symlink.
    pub(crate) fn target(&self) -> Result<&Path, Unreachable> {
        match &self.link {
            None => Ok(&self.path),
            Some(link) => link.as_deref().map_err(|why| *why),
        }
    }
}
