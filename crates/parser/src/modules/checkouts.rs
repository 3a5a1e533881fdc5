//! Folders that hold a remote module: those that the user names, and the repository itself.

use std::path::{Path, PathBuf};

use akslint_model::paths::{self, words};

use super::is_local;
use super::remote_source::RemoteSource;
use crate::error::Error;
use crate::fs::{EntryKind, Repository, Sources};
use crate::options::Checkout;

/// The checkouts that the user named.
#[derive(Clone, Debug, Default)]
pub(crate) struct Checkouts(Vec<(RemoteSource, PathBuf)>);

impl Checkouts {
    pub(crate) fn resolve(sources: &dyn Sources, named: &[Checkout]) -> Result<Self, Error> {
        let resolve = |checkout: &Checkout| {
            let refuse = |message: String| match &checkout.location {
                Some(location) => Error::invalid(location, message),
                None => Error::usage(message),
            };
            if is_local(&checkout.source) {
                let source = &checkout.source;
                return Err(refuse(format!("`{source}` is a path, not a remote source")));
            }
            let address = RemoteSource::parse(&checkout.source);
            let why = match sources.resolve(&sources.directory().join(&checkout.path)) {
                Ok((folder, EntryKind::Folder)) => return Ok((address, folder)),
                Ok(_) => "it is not a folder".to_owned(),
                Err(cause) => cause.to_string(),
            };
            let path = paths::with_slashes(&checkout.path);
            Err(refuse(format!(
                "cannot read {path}, the checkout of `{address}`: {why}"
            )))
        };
        named
            .iter()
            .map(resolve)
            .collect::<Result<_, _>>()
            .map(Self)
    }

    pub(crate) fn folders(&self) -> Vec<PathBuf> {
        self.0.iter().map(|(_, folder)| folder.clone()).collect()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The folder of the module at `address`, if a checkout covers it. If several do, the one that
    /// is for the deepest sub-directory wins.
    pub(super) fn find(&self, address: &RemoteSource) -> Option<PathBuf> {
        let same = self
            .0
            .iter()
            .filter(|(source, _)| source.package == address.package);
        let below = same.filter_map(|(named, folder)| {
            Some((folder, address.folder.strip_prefix(&named.folder).ok()?))
        });
        let (folder, rest) = below.min_by_key(|(_, rest)| rest.components().count())?;
        Some(paths::resolve(folder, rest))
    }
}

/// The addresses by which a module source may name the checked repository itself.
pub(super) struct RepositoryIdentity {
    remotes: Vec<RemoteSource>,
    folder_words: Vec<String>,
}

impl RepositoryIdentity {
    pub(super) fn of(repository: &Repository<'_>, top: &Path) -> Self {
        let config = repository.git_config(top);
        let mut in_remote = false;
        let remotes = config.lines().map(str::trim).filter_map(|line| {
            if line.starts_with('[') {
                in_remote = line.starts_with("[remote ");
            }
            let (key, url) = line.split_once('=')?;
            (in_remote && key.trim() == "url").then(|| RemoteSource::parse(url))
        });
        let name = top.file_name().unwrap_or_default().to_string_lossy();
        Self {
            remotes: remotes.collect(),
            folder_words: words(&name).collect(),
        }
    }

    /// Whether it is a clone of `package`. With no remote, its folder must have the very same name.
    pub(super) fn is_clone_of(&self, package: &str) -> bool {
        let address = RemoteSource::parse(&format!("git::https://{package}"));
        match &*self.remotes {
            [] => words(address.name()).eq(self.folder_words.iter().map(String::as_str)),
            _ => self.holds(&address),
        }
    }

    /// Whether `address` is in this repository, going by the remotes in git's `config`. A copy with
    /// no remote, such as an unpacked archive, is matched by its folder's name.
    pub(super) fn holds(&self, address: &RemoteSource) -> bool {
        if !self.remotes.is_empty() {
            return self
                .remotes
                .iter()
                .any(|remote| remote.package == address.package);
        }
        // A one-word name, such as `modules`, would match too many repositories.
        let name: Vec<_> = words(address.name()).collect();
        name.len() > 1
            && self
                .folder_words
                .windows(name.len())
                .any(|window| window == name)
    }
}
