//! Linked repositories: those that `akslint.toml` names, whose roots are read but not checked.

use std::path::{Path, PathBuf};

use akslint_model::{Fetchable, Location, Unknown};

use super::checkouts::RepositoryIdentity;
use super::package::Package;
use crate::fs::Repository;
use crate::options::LinkedRepository;

/// A linked repository, and where its files are.
pub(crate) struct Link<'o> {
    pub(crate) named: &'o LinkedRepository,
    package: Package,
    /// `None` until it has been fetched.
    pub(crate) folder: Option<PathBuf>,
}

impl<'o> Link<'o> {
    /// Those of `named` that are not being checked themselves, each once. Any other copy of a
    /// repository would count its pools twice.
    pub(crate) fn all(repository: &Repository<'_>, named: &'o [LinkedRepository]) -> Vec<Self> {
        let mut links: Vec<Self> = Vec::new();
        for named in named {
            let Ok(package) = Package::of(&named.source) else {
                continue;
            };
            let is_checked = |top: &PathBuf| {
                RepositoryIdentity::of(repository, top).is_clone_of(&package.address())
            };
            let is_same = |other: &Self| other.package.address() == package.address();
            if !repository.top_levels().iter().any(is_checked) && !links.iter().any(is_same) {
                let fetched = repository.fetched.open(&package.key());
                let folder = fetched.map(|(_, folder)| folder);
                links.push(Self {
                    named,
                    package,
                    folder,
                });
            }
        }
        links
    }

    /// Its entry in `akslint.toml`, if `path` lies in it.
    pub(crate) fn entry_for(&self, path: &Path) -> Option<&'o Location> {
        let is_inside = path.starts_with(self.folder.as_ref()?);
        is_inside.then_some(&self.named.location)
    }

    /// Why its subnets and pools are unknown, if it has not been fetched.
    pub(crate) fn unfetched(&self) -> Option<Unknown> {
        self.folder.is_none().then(|| {
            let reason = format!("the linked repository {} is not fetched", self.package);
            Unknown::new(reason, self.named.location.clone())
                .with_help(format!("{}.", Fetchable::ADVICE))
                .wanting([self.named.source.clone()])
        })
    }
}
