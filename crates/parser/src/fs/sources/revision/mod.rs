//! The work tree as it would be with a commit checked out.

mod tree;

use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{OnceLock, PoisonError};

use super::git::{Git, GitError, path_from};
use super::{Entry, EntryKind, Sources};
use tree::{Blob, Node, Tree};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;
const MAX_LINK_BYTES: u64 = 4096;

/// A commit's files, at the paths that they have in the work tree. What git ignores, and whatever
/// lies outside the repository, is read from the disk.
pub(crate) struct Revision<'d> {
    disk: &'d dyn Sources,
    top: &'d Path,
    tree: Tree,
    lost: OnceLock<PathBuf>,
}

impl<'d> Revision<'d> {
    /// `named` are inputs to read from the disk if they are untracked, whether ignored or not.
    pub(crate) fn open(
        disk: &'d dyn Sources,
        git: Git<'d>,
        commit: &str,
        named: &[PathBuf],
    ) -> Result<Self, GitError> {
        Ok(Self {
            disk,
            top: git.0,
            tree: Tree::new(disk, git, commit, named)?,
            lost: OnceLock::new(),
        })
    }

    /// The commit's files and symlinks, in any order.
    pub(crate) fn files(&self) -> impl Iterator<Item = &Path> {
        self.tree.files()
    }

    /// A file that was asked for, and that the commit lists but git does not have.
    pub(crate) fn lost(&self) -> Option<&Path> {
        self.lost.get().map(PathBuf::as_path)
    }

    /// What is at `path`, which has no symlink before its last step.
    fn node(&self, path: &Path) -> io::Result<&Node> {
        match path
            .ancestors()
            .find_map(|it| Some((it, self.tree.get(it)?)))
        {
            Some((found, node)) if found == path => Ok(node),
            Some((_, Node::Untracked)) | None => Ok(&Node::Untracked),
            Some(_) => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn contents(&self, path: &Path, blob: &Blob, limit: u64) -> io::Result<Vec<u8>> {
        let mut store = blob.store.lock().unwrap_or_else(PoisonError::into_inner);
        store.read(&blob.id, limit).inspect_err(|cause| {
            if cause.kind() != io::ErrorKind::FileTooLarge {
                self.lost.get_or_init(|| path.to_owned());
            }
        })
    }

    /// Where `path` leads from the folder `start`, with `links` symlinks followed so far.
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
                        Node::Folder(_) => (next, EntryKind::Folder),
                        Node::File(_) => (next, EntryKind::File),
                        Node::Untracked => self.disk.resolve(&next)?,
                        Node::Link(_) if *links == MAX_LINKS => {
                            return Err(io::Error::other("symlinks form a loop"));
                        }
                        Node::Link(blob) => {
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

    fn entries(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        let (folder, _) = self.resolve(folder)?;
        match self.node(&folder)? {
            Node::Folder(entries) => Ok(entries.clone()),
            Node::Untracked => self.disk.entries(&folder),
            _ => Err(io::ErrorKind::NotADirectory.into()),
        }
    }

    fn read(&self, file: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let (file, _) = self.resolve(file)?;
        match self.node(&file)? {
            Node::File(blob) => self.contents(&file, blob, limit),
            Node::Untracked => self.disk.read(&file, limit),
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

    fn tracked(&self, top: &Path, visit: &mut dyn FnMut(&Path)) {
        self.files()
            .filter(|it| it.starts_with(top))
            .for_each(visit);
    }
}
