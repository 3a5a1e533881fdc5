//! Finds the roots and environments of a repository, and those that the options select.

mod bundles;
mod environments;
mod excludes;
mod roots;
mod runs;
mod selection;
mod spelled;
mod targets;
mod walk;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use akslint_model::Release;
use rustc_hash::FxHashMap;

pub(crate) use environments::{Unclaimed, is_backend};
pub use excludes::Excludes;
pub(crate) use runs::{Layer, RunKey, RunSpec, is_called, short_name};
pub use spelled::Environment;
pub(crate) use targets::Targets;
pub use targets::top_of;

use crate::cache::Cache;
use crate::effort::Effort;
use crate::folder::{Folder, FolderFile};
use crate::modules::Modules;
use crate::remote_state::States;
use crate::repository::Repository;
use crate::terragrunt::Units;
use crate::{Error, Options};
use environments::Environments;
use roots::Mentions;

/// A repository's folders, and how they use each other. Beyond the walk, work is done on demand.
pub(crate) struct Project<'p> {
    pub(crate) repository: &'p Repository<'p>,
    pub(crate) modules: Modules<'p>,
    pub(crate) options: &'p Options,
    pub(crate) targets: &'p Targets,
    pub(crate) units: Units<'p>,
    pub(crate) states: States,
    pub(crate) effort: Effort,
    /// The release of azurerm that each root uses.
    pub(crate) releases: Cache<Release>,
    /// The `--var-file` and `--var` flags of each root that takes any, once roots are selected.
    overrides: OnceLock<FxHashMap<PathBuf, Vec<Layer>>>,
    /// The folders with Terraform or var files, in path order.
    folders: Vec<Folder>,
    mentions: Mentions,
    environments: Environments,
}

impl<'p> Project<'p> {
    pub(crate) fn discover(
        repository: &'p Repository<'p>,
        options: &'p Options,
        targets: &'p Targets,
    ) -> Result<Self, Error> {
        let folders = walk::folders(repository, options, targets)?;
        let modules = Modules::new(repository);
        Ok(Self {
            mentions: Mentions::scan(repository, &modules, &folders),
            environments: Environments::default(),
            units: Units::discover(repository, options, &modules, &folders),
            states: States::default(),
            effort: Effort::default(),
            releases: Cache::default(),
            overrides: OnceLock::new(),
            repository,
            modules,
            options,
            targets,
            folders,
        })
    }

    pub(crate) fn all_folders(&self) -> &[Folder] {
        &self.folders
    }

    /// `top` and the folders below it.
    pub(crate) fn folders_below(&self, top: &Path) -> &[Folder] {
        below(&self.folders, top, |folder| &folder.path)
    }

    pub(crate) fn folder(&self, path: &Path) -> Option<&Folder> {
        let index = self
            .folders
            .binary_search_by(|it| it.path.as_path().cmp(path));
        index.ok().map(|index| &self.folders[index])
    }

    fn file(&self, path: &Path) -> Option<(&Folder, &FolderFile)> {
        let folder = self.folder(path.parent()?)?;
        let index = folder
            .files
            .binary_search_by(|it| it.path.file_name().cmp(&path.file_name()));
        Some((folder, &folder.files[index.ok()?]))
    }
}

/// The items at or below `top`, out of `sorted`, which is in path order.
fn below<'a, T>(sorted: &'a [T], top: &Path, path: impl Fn(&T) -> &Path) -> &'a [T] {
    let rest = &sorted[sorted.partition_point(|item| path(item) < top)..];
    &rest[..rest.partition_point(|item| path(item).starts_with(top))]
}
