//! The Terraform, Terragrunt and var files of one folder.

use std::path::{Path, PathBuf};

use super::file_role::{FileRole, tofu_counterpart};
use super::repository::{Repository, Unreachable};
use super::sources::{DirEntry, EntryKind};

#[derive(Clone, Debug)]
pub(crate) struct Folder {
    pub(crate) path: PathBuf,
    files: Vec<FolderFile>,
    /// The roles of its files, each once. A folder may hold thousands of var files.
    roles: Vec<FileRole>,
}

#[derive(Clone, Debug)]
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
        Self::of(path.to_owned(), entries.iter().filter_map(file).collect())
    }

    fn of(path: PathBuf, files: Vec<FolderFile>) -> Self {
        let mut roles = Vec::new();
        for file in &files {
            if !roles.contains(&file.role) {
                roles.push(file.role);
            }
        }
        Self { path, files, roles }
    }

    /// This folder as it is seen at `path`, through a symlink to it or to a folder above it.
    pub(crate) fn seen_at(self, path: &Path) -> Self {
        let file = |file: FolderFile| FolderFile {
            role: file.role,
            path: path.join(file.path.file_name().unwrap_or_default()),
            link: file.link.or(Some(Ok(file.path))),
        };
        Self::of(path.to_owned(), self.files.into_iter().map(file).collect())
    }

    /// Keeps only the files that `keep` accepts.
    pub(crate) fn retain(&mut self, keep: impl Fn(&FolderFile) -> bool) {
        self.files.retain(keep);
        self.roles
            .retain(|&role| self.files.iter().any(|file| file.role == role));
    }

    /// Its files, in name order.
    pub(crate) fn files(&self) -> &[FolderFile] {
        &self.files
    }

    pub(crate) fn with_role(&self, role: FileRole) -> impl Iterator<Item = &FolderFile> {
        let files = if self.has(role) { self.files() } else { &[] };
        files.iter().filter(move |file| file.role == role)
    }

    /// The files that Terraform reads as the folder's module or stack.
    pub(crate) fn terraform_files(&self) -> impl Iterator<Item = &FolderFile> {
        let roles = [
            FileRole::Configuration,
            FileRole::Components,
            FileRole::Deployments,
        ];
        roles.into_iter().flat_map(|role| self.with_role(role))
    }

    pub(crate) fn has(&self, role: FileRole) -> bool {
        self.roles.contains(&role)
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
    /// Whether it is a symlink, or lies behind one.
    pub(crate) fn is_link(&self) -> bool {
        self.link.is_some()
    }

    /// The path to read: the file's own, or its target if it is a symlink.
    pub(crate) fn target(&self) -> Result<&Path, Unreachable> {
        match &self.link {
            None => Ok(&self.path),
            Some(link) => link.as_deref().map_err(|why| *why),
        }
    }
}
