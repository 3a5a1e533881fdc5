//! The `akslint.toml` of the `--base` revision.
//!
//! Each side has its own environments, subnets and clusters, since those say what is deployed. The
//! choices of rules, limits and paths are today's.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use akslint_model::SourceFile;
use akslint_parser::{BaseConfig, Options, Sources, top_level_of};

use super::document::Document;
use super::search::ConfigSearch;
use super::{Config, ConfigChoice, descriptions, environments};
use crate::Error;

/// Today's configuration, and how it was chosen.
pub(crate) struct Current<'c> {
    pub(crate) config: &'c Config,
    pub(crate) choice: &'c ConfigChoice,
}

impl BaseConfig for Current<'_> {
    fn named_file(&self) -> Option<&Path> {
        let is_named = matches!(self.choice, ConfigChoice::Named(_));
        self.config.file.as_deref().filter(|_| is_named)
    }

    fn apply(&self, revision: &dyn Sources, options: &mut Options) -> Option<Arc<SourceFile>> {
        let mut own = options.clone();
        own.environments.clear();
        own.descriptions.subnets.clear();
        own.descriptions.clusters.clear();
        let file = self.file_at(revision, options);
        // If the base's file is invalid, this change may be the one that mends it, so keep today's.
        let source = file
            .map(|file| read(revision, &file, &mut own))
            .transpose()
            .ok()?;
        *options = own;
        source
    }
}

impl Current<'_> {
    /// Today's file, or else the one that was nearest to the checked paths.
    fn file_at(&self, revision: &dyn Sources, options: &Options) -> Option<PathBuf> {
        let same = self
            .config
            .file
            .clone()
            .filter(|file| revision.resolve(file).is_ok());
        match self.choice {
            ConfigChoice::Nearest => {
                same.or_else(|| ConfigSearch::new(revision, &options.paths).of_paths())
            }
            _ => same,
        }
    }
}

fn read(
    revision: &dyn Sources,
    file: &Path,
    options: &mut Options,
) -> Result<Arc<SourceFile>, Error> {
    let folder = file.parent().unwrap_or(file);
    let document = Document::read(revision, file, Some(top_level_of(revision, folder)))?;
    let (keys, tree) = document.parse()?;
    options.environments = environments::read(&document, &keys.environments, &tree)?;
    folder.clone_into(&mut options.descriptions.folder);
    descriptions::read(&document, &keys, &mut options.descriptions)?;
    Ok(Arc::clone(&document.source))
}
