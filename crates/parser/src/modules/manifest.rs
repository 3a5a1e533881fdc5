//! `.terraform/modules/modules.json`, which lists the modules that `terraform init` has downloaded.

use std::path::{Path, PathBuf};

use akslint_model::{Location, SyntaxError, paths};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::remote_source::RemoteSource;
use crate::fs::{FileError, MANIFEST, Repository};
use crate::version::{Constraint, Version};

/// The downloads of one root, by the module path of their calls, such as `platform.aks`.
#[derive(Default)]
pub(super) struct Manifest(FxHashMap<String, Download>);

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct ManifestJson {
    modules: Option<Vec<Download>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Download {
    key: String,
    #[serde(default)]
    source: String,
    version: Option<String>,
    dir: String,
}

impl Manifest {
    /// The manifest of `root`, which is empty if there is none.
    pub(super) fn read(repository: &Repository<'_>, root: &Path) -> Result<Self, SyntaxError> {
        let path = repository.data_dir.of(root).join(MANIFEST);
        let broken = |why: &dyn std::fmt::Display, location| {
            let message = format!("the list of downloaded modules cannot be read: {why}");
            let mut error = SyntaxError::new(repository.display_path(root), message, location);
            error.discovered = true;
            error
        };
        let whole_file = || Location::opaque(repository.display_path(&path));
        let Some(file) = repository.data_file(root, MANIFEST) else {
            return Ok(Self::default());
        };
        let text = file.map_err(|error| match error {
            FileError::Syntax(error) => broken(&error.message, whole_file()),
            FileError::Failed(error) => broken(error, whole_file()),
        })?;
        // Terraform takes an empty file for an empty list.
        if text.text().is_empty() {
            return Ok(Self::default());
        }
        // A source may hold a token, so neither the file nor serde's message is quoted.
        let document: ManifestJson = serde_json::from_str(text.text()).map_err(|error| {
            let (line, column) = (error.line(), error.column());
            let why = format!("it is malformed at line {line}, column {column}");
            broken(
                &format!("{why}; delete it and run `terraform init`"),
                whole_file(),
            )
        })?;
        let downloads = document.modules.into_iter().flatten();
        Ok(Self(
            downloads
                .map(|download| (download.key.clone(), download))
                .collect(),
        ))
    }

    pub(super) fn get(&self, key: &str) -> Option<&Download> {
        self.0.get(key)
    }
}

impl Download {
    /// Whether the download still matches the call's `address` and version `constraint`. If not,
    /// Terraform asks for another `init`.
    pub(super) fn matches(&self, address: &RemoteSource, constraint: Option<&str>) -> bool {
        let allows = |constraint| {
            let version = Version::parse(self.version.as_deref()?)?;
            Some(Constraint::parse(constraint)?.allows(version))
        };
        RemoteSource::parse(&self.source) == *address
            && constraint.is_none_or(|constraint| allows(constraint) == Some(true))
    }

    pub(super) fn folder(&self, root: &Path) -> PathBuf {
        paths::resolve(root, self.dir.replace('\\', "/"))
    }
}
