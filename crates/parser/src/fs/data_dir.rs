//! Terraform's data directory: `.terraform` in each root, or the folder that `TF_DATA_DIR` names.

use std::path::{Component, Path, PathBuf};

use akslint_model::paths;

use super::sources::Sources;

const DEFAULT: &str = ".terraform";

/// In a unit's folder, where Terragrunt copies its source to.
pub(crate) const TERRAGRUNT_CACHE: &str = ".terragrunt-cache";

/// In the data directory, the folder of the downloaded modules.
pub(crate) const MODULES: &str = "modules";

/// In the data directory, the list of the downloaded modules.
pub(crate) const MANIFEST: &str = "modules/modules.json";

/// In the data directory, the name that `terraform workspace select` has chosen.
pub(crate) const SELECTED_WORKSPACE: &str = "environment";

#[derive(Clone)]
pub(crate) struct DataDir {
    /// Absolute, or relative to each root.
    path: PathBuf,
    /// `path` without the `..` or `/` that it starts with.
    names: PathBuf,
}

impl DataDir {
    pub(crate) fn new(sources: &dyn Sources, given: Option<&Path>) -> Self {
        let given = given.filter(|path| !path.as_os_str().is_empty());
        let path = given.unwrap_or(DEFAULT.as_ref());
        let resolved = path
            .is_absolute()
            .then(|| sources.resolve(path).ok())
            .flatten();
        let path = resolved.map_or_else(|| path.to_owned(), |(path, _)| path);
        let whole = paths::resolve(Path::new(""), &path);
        let names = whole
            .components()
            .filter(|step| matches!(step, Component::Normal(_)));
        Self {
            names: names.collect(),
            path,
        }
    }

    /// The data directory of `root`.
    pub(crate) fn of(&self, root: &Path) -> PathBuf {
        paths::resolve(root, &self.path)
    }

    /// The folder of downloads that all roots share, if the path is absolute. The user has named
    /// it, so it may be read even outside the repository.
    pub(super) fn shared_downloads(&self) -> Option<PathBuf> {
        self.path.is_absolute().then(|| self.path.join(MODULES))
    }

    /// Whether `folder` holds the downloads of some root. A data directory may have any name, such
    /// as `data`, so it takes a manifest to tell it from a folder of the user's.
    pub(super) fn is_downloads(&self, sources: &dyn Sources, folder: &Path) -> bool {
        // A hook of Terragrunt runs inside the copy, and then has no other files to point at.
        if folder.ends_with(TERRAGRUNT_CACHE) {
            return !sources.directory().starts_with(folder);
        }
        let Some(parent) = folder.parent().filter(|_| folder.ends_with(MODULES)) else {
            return false;
        };
        parent.ends_with(DEFAULT)
            || !self.names.as_os_str().is_empty()
                && parent.ends_with(&self.names)
                && sources.resolve(&parent.join(MANIFEST)).is_ok()
    }
}
