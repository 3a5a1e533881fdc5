//! The file tree of a commit, plus the untracked files of the work tree that evaluation needs.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use crate::fs::sources::git::{Blobs, Git, GitError};
use crate::fs::sources::{DirEntry, EntryKind, Sources};

/// The git arguments that list ignored files, and the downloads of Terraform and Terragrunt even if
/// they are not ignored.
const IGNORED: [&str; 10] = [
    "ls-files",
    "-z",
    "--others",
    "--ignored",
    "--directory",
    "--exclude-standard",
    "--exclude=.terraform",
    "--exclude=.terraform.lock.hcl",
    "--exclude=.terragrunt-cache",
    "--exclude=.terragrunt-stack",
];

#[derive(Debug)]
pub(super) struct CommitTree {
    nodes: FxHashMap<PathBuf, TreeNode>,
}

#[derive(Debug)]
pub(super) enum TreeNode {
    Folder(Vec<DirEntry>),
    File(Blob),
    Link(Blob),
    /// Git has no history of it, so it is read from the work tree, with everything below it.
    Untracked,
}

#[derive(Debug)]
pub(super) struct Blob {
    pub(super) id: Box<str>,
    pub(super) store: Arc<Mutex<Blobs>>,
}

impl CommitTree {
    /// `named` are paths to add if they are untracked, even if git does not ignore them.
    pub(super) fn new(
        disk: &dyn Sources,
        git: Git<'_>,
        commit: &str,
        named: &[PathBuf],
    ) -> Result<Self, GitError> {
        let nodes = FxHashMap::from_iter([(git.0.to_owned(), TreeNode::Folder(Vec::new()))]);
        let mut tree = Self { nodes };
        tree.add_repository(disk, git, commit)?;
        let named = named
            .iter()
            .filter_map(|path| path.strip_prefix(git.0).ok());
        let named: Vec<_> = named
            .map(Path::as_os_str)
            .filter(|path| !path.is_empty())
            .collect();
        if !named.is_empty() {
            let listing = ["ls-files", "-z", "--others", "--"].map(OsStr::new);
            tree.add_untracked(disk, git, &git.output([&listing[..], &named].concat())?);
        }
        Ok(tree)
    }

    pub(super) fn get(&self, path: &Path) -> Option<&TreeNode> {
        self.nodes.get(path)
    }

    /// The commit's files and symlinks, in any order.
    pub(super) fn files(&self) -> impl Iterator<Item = &Path> {
        let nodes = self.nodes.iter();
        let files = nodes.filter(|(_, node)| matches!(node, TreeNode::File(_) | TreeNode::Link(_)));
        files.map(|(path, _)| path.as_path())
    }

    fn add_repository(
        &mut self,
        disk: &dyn Sources,
        git: Git<'_>,
        commit: &str,
    ) -> Result<(), GitError> {
        let listing = git.output(["ls-tree", "-r", "-z", "--full-tree", commit])?;
        let store = Arc::new(Mutex::new(git.blobs()?));
        for (mode, id, path) in listing.split(|&byte| byte == 0).filter_map(fields) {
            let Some(path) = git.path(path) else { continue };
            let blob = || Blob {
                id: id.into(),
                store: Arc::clone(&store),
            };
            match mode {
                "120000" => self.add(&path, EntryKind::Link, TreeNode::Link(blob())),
                "160000" => {
                    self.add(&path, EntryKind::Folder, TreeNode::Folder(Vec::new()));
                    // A submodule that lacks the commit stays empty, so its findings count as new.
                    if disk.resolve(&path.join(".git")).is_ok() {
                        self.add_repository(disk, Git(&path), id).ok();
                    }
                }
                _ => self.add(&path, EntryKind::File, TreeNode::File(blob())),
            }
        }
        self.add_untracked(disk, git, b".git");
        self.add_untracked(disk, git, &git.output(IGNORED)?);
        Ok(())
    }

    fn add_untracked(&mut self, disk: &dyn Sources, git: Git<'_>, listing: &[u8]) {
        let paths = listing.split(|&byte| byte == 0);
        for path in paths.filter_map(|path| git.path(path)) {
            match disk.resolve(&path) {
                Ok((target, kind)) if target == path => self.add(&path, kind, TreeNode::Untracked),
                _ => self.add(&path, EntryKind::Link, TreeNode::Untracked),
            }
        }
    }

    /// Adds `node` and the folders above it, unless something is in its place.
    fn add(&mut self, path: &Path, kind: EntryKind, node: TreeNode) {
        if self.nodes.contains_key(path) {
            return;
        }
        let mut missing = vec![(path, kind, node)];
        let above = path.ancestors().skip(1);
        let above = above.take_while(|folder| !self.nodes.contains_key(*folder));
        missing
            .extend(above.map(|folder| (folder, EntryKind::Folder, TreeNode::Folder(Vec::new()))));
        for (path, kind, node) in missing.into_iter().rev() {
            let parent = path.parent().and_then(|parent| self.nodes.get_mut(parent));
            let (Some(TreeNode::Folder(entries)), Some(name)) = (parent, path.file_name()) else {
                return;
            };
            let name = name.to_owned();
            entries.push(DirEntry { name, kind });
            self.nodes.insert(path.to_owned(), node);
        }
    }
}

/// The mode, object id and path in a line of `git ls-tree`.
fn fields(line: &[u8]) -> Option<(&str, &str, &[u8])> {
    let tab = memchr::memchr(b'\t', line)?;
    let (mode, rest) = str::from_utf8(&line[..tab]).ok()?.split_once(' ')?;
    let (_, id) = rest.split_once(' ')?;
    Some((mode, id, &line[tab + 1..]))
}
