//! The work tree as it would be with a commit checked out.

mod tree;

use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{OnceLock, PoisonError};

use super::git::{Git, GitError, path_from};
use super::{DirEntry, EntryKind, Sources, Tracked};
use tree::{Blob, CommitTree, TreeNode};

/// The most symlinks that are followed for one path, as on Linux.
const MAX_LINKS: usize = 40;
const MAX_LINK_BYTES: u64 = 4096;

/// A commit's files, at the paths that they have in the work tree. Git-ignored files, such as
/// `.terraform`, and files outside the repository are read from the disk.
pub(crate) struct Revision<'d> {
    disk: &'d dyn Sources,
    top: &'d Path,
    tree: CommitTree,
    missing_file: OnceLock<PathBuf>,
}

impl<'d> Revision<'d> {
    /// `named` are paths that the options name. If untracked, they are read from the disk even if
    /// git does not ignore them.
    pub(crate) fn open(
        disk: &'d dyn Sources,
        git: Git<'d>,
        commit: &str,
        named: &[PathBuf],
    ) -> Result<Self, GitError> {
        Ok(Self {
            disk,
            top: git.0,
            tree: CommitTree::new(disk, git, commit, named)?,
            missing_file: OnceLock::new(),
        })
    }

    /// The commit's files and symlinks, in any order.
    pub(crate) fn files(&self) -> impl Iterator<Item = &Path> {
        self.tree.files()
    }

    /// Whether the commit has a file or a symlink at `path`.
    pub(crate) fn is_tracked(&self, path: &Path) -> bool {
        matches!(
            self.tree.get(path),
            Some(TreeNode::File(_) | TreeNode::Link(_))
        )
    }

    /// The first file that could not be read because the clone lacks its blob, as a partial clone
    /// may.
    pub(crate) fn missing_file(&self) -> Option<&Path> {
        self.missing_file.get().map(PathBuf::as_path)
    }

    /// The node at `path`. Only the last component of `path` may be a symlink.
    fn node(&self, path: &Path) -> io::Result<&TreeNode> {
        match path
            .ancestors()
            .find_map(|ancestor| Some((ancestor, self.tree.get(ancestor)?)))
        {
            Some((found, node)) if found == path => Ok(node),
            Some((_, TreeNode::Untracked)) | None => Ok(&TreeNode::Untracked),
            Some(_) => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn contents(&self, path: &Path, blob: &Blob, limit: u64) -> io::Result<Vec<u8>> {
        let mut store = blob.store.lock().unwrap_or_else(PoisonError::into_inner);
        store.read(&blob.id, limit).inspect_err(|cause| {
            if cause.kind() != io::ErrorKind::FileTooLarge {
                self.missing_file.get_or_init(|| path.to_owned());
            }
        })
    }

    /// Resolves `path` from the folder `start`. `links` counts the symlinks followed so far.
    fn follow(
        &self,
        start: &Path,
        path: &Path,
        links: &mut usize,
    ) -> io::Result<(PathBuf, EntryKind)> {
        let (mut here, mut kind) = (start.to_owned(), EntryKind::Folder);
        for step in path.components() {
            if kind != EntryKind::Folder {
                return Err(io::ErrorKind::NotADirectory.into());
            }
            match step {
                Component::CurDir => {}
                Component::ParentDir => drop(here.pop()),
                Component::Prefix(_) | Component::RootDir => here.push(step),
                Component::Normal(name) => {
                    let next = here.join(name);
                    (here, kind) = match self.node(&next)? {
                        TreeNode::Folder(_) => (next, EntryKind::Folder),
                        TreeNode::File(_) => (next, EntryKind::File),
                        TreeNode::Untracked => self.disk.resolve(&next)?,
                        TreeNode::Link(_) if *links == MAX_LINKS => {
                            return Err(io::Error::other("symlinks form a loop"));
                        }
                        TreeNode::Link(blob) => {
                            *links += 1;
                            let target = self.contents(&next, blob, MAX_LINK_BYTES)?;
                            self.follow(&here, &path_from(&target), links)?
                        }
                    };
                }
            }
        }
        Ok((here, kind))
    }
}

impl Sources for Revision<'_> {
    fn directory(&self) -> &Path {
        self.disk.directory()
    }

    fn entries(&self, folder: &Path) -> io::Result<Vec<DirEntry>> {
        let (folder, _) = self.resolve(folder)?;
        match self.node(&folder)? {
            TreeNode::Folder(entries) => Ok(entries.clone()),
            TreeNode::Untracked => self.disk.entries(&folder),
            _ => Err(io::ErrorKind::NotADirectory.into()),
        }
    }

    fn read(&self, file: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let (file, _) = self.resolve(file)?;
        match self.node(&file)? {
            TreeNode::File(blob) => self.contents(&file, blob, limit),
            TreeNode::Untracked => self.disk.read(&file, limit),
            _ => Err(io::ErrorKind::IsADirectory.into()),
        }
    }

    fn resolve(&self, path: &Path) -> io::Result<(PathBuf, EntryKind)> {
        self.follow(
            self.top,
            path.strip_prefix(self.top).unwrap_or(path),
            &mut 0,
        )
    }

    fn tracked(&self, top: &Path, visit: &mut dyn FnMut(&Path, Tracked)) {
        self.files()
            .filter(|file| file.starts_with(top))
            .for_each(|file| visit(file, Tracked::File));
    }
}
