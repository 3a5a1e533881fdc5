//! `akslint.toml`: `search` finds it, `document` reads it into the types of `format`, and the
//! other files check one part each and turn it into options, settings or quotas.

mod descriptions;
mod document;
mod environments;
mod format;
mod quotas;
#[cfg(test)]
mod schema;
mod search;
mod tuning;
mod values;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use akslint_model::{Inventory, Quota, paths};
use akslint_parser::{Checkout, Excludes, Options, Sources, top_of};
use akslint_rules::Settings;

use crate::Error;
use document::Document;
use search::Search;

const FILE_NAME: &str = "akslint.toml";

/// Which configuration a check uses.
#[derive(Clone, Debug, Default)]
pub(crate) enum Choice {
    /// The nearest one at or above the checked roots.
    #[default]
    Nearest,
    Named(PathBuf),
    None,
}

/// The options and settings of a check, before a configuration is applied.
pub(crate) struct Request<'r> {
    pub(crate) sources: &'r dyn Sources,
    pub(crate) choice: &'r Choice,
    pub(crate) options: &'r Options,
    pub(crate) settings: Settings,
}

/// The options and settings of a check, with its configuration applied.
pub(crate) struct Config {
    pub(crate) options: Options,
    pub(crate) settings: Settings,
    pub(crate) quotas: Vec<Quota>,
    file: Option<PathBuf>,
}

impl Request<'_> {
    /// Reads the Terraform under its configuration.
    ///
    /// Which roots the paths select is known only once they are read. So they are read under the
    /// configuration of the paths, and again if the roots turn out to have another.
    pub(crate) fn parse(&self) -> Result<(Config, Inventory), Error> {
        let parse = |options: &Options| akslint_parser::parse(self.sources, options);
        let mut search = Search::new(self.sources, &self.options.paths);
        let mut config = self.load(self.of_paths(&mut search)?, &search)?;
        let parsed = parse(&config.options);
        let other = match &parsed {
            Ok(inventory) => self.of_roots(&mut search, &config, inventory)?,
            // The environment may be one that only the roots' own configuration spells out.
            Err(Error::Usage { .. }) if config.options.environment.take().is_some() => {
                let inventory = parse(&config.options).unwrap_or_default();
                self.of_roots(&mut search, &config, &inventory)?
            }
            Err(_) => None,
        };
        let Some(config) = other else {
            return Ok((config, parsed?));
        };
        let inventory = parse(&config.options)?;
        // Without the first one's excludes, more roots may have come to light.
        search.of_roots(&inventory, config.file.as_deref())?;
        Ok((config, inventory))
    }

    /// The configuration that [`Self::parse`] reads `inventory` under.
    pub(crate) fn config_of(&self, inventory: &Inventory) -> Result<Config, Error> {
        let mut search = Search::new(self.sources, &self.options.paths);
        let config = self.load(self.of_paths(&mut search)?, &search)?;
        Ok(self
            .of_roots(&mut search, &config, inventory)?
            .unwrap_or(config))
    }

    fn of_paths(&self, search: &mut Search<'_>) -> Result<Option<PathBuf>, Error> {
        match self.choice {
            Choice::Nearest => Ok(search.of_paths()),
            Choice::Named(path) => search.named(path).map(Some),
            Choice::None => Ok(None),
        }
    }

    /// The configuration of the roots in `inventory`, if it is not the one that was `used`.
    fn of_roots(
        &self,
        search: &mut Search<'_>,
        used: &Config,
        inventory: &Inventory,
    ) -> Result<Option<Config>, Error> {
        if !matches!(self.choice, Choice::Nearest) {
            return Ok(None);
        }
        let own = search.of_roots(inventory, used.file.as_deref())?;
        (own != used.file)
            .then(|| self.load(own, search))
            .transpose()
    }

    fn load(&self, file: Option<PathBuf>, search: &Search<'_>) -> Result<Config, Error> {
        let directory = self.sources.directory();
        let place = file.clone().unwrap_or_else(|| search.proposed());
        let folder = place.parent().unwrap_or(&place);
        let mut options = self.options.clone();
        directory.clone_into(&mut options.descriptions.directory);
        folder.clone_into(&mut options.descriptions.folder);
        options.descriptions.file = paths::relative(directory, &place);
        let is_named = matches!(self.choice, Choice::Named(_));
        for path in &mut options.paths {
            // A hook passes the files that changed, and a configuration bears on all its roots.
            if is_named && paths::resolve(directory, &path) == place {
                *path = ".".into();
            } else if path.ends_with(FILE_NAME)
                && (self.options.paths_are_changes
                    || self.sources.resolve(&directory.join(&path)).is_ok())
            {
                *path = Path::new(".").join(path.with_file_name(""));
            }
        }
        let config = Config {
            options,
            settings: self.settings.clone(),
            quotas: Vec::new(),
            file,
        };
        if config.file.is_none() {
            return Ok(config);
        }
        let is_trusted = is_named && search.lies_apart(&place);
        let bound = (!is_trusted).then(|| top_of(self.sources, folder));
        config.apply(&Document::read(self.sources, &place, bound)?)
    }
}

impl Config {
    fn apply(mut self, document: &Document<'_>) -> Result<Self, Error> {
        let (file, tree) = document.parse()?;
        self.settings = tuning::read(document, &file, self.settings)?;
        self.quotas = quotas::read(document, &file)?;
        if self.names_quota_file(document.sources.directory()) {
            self.options.paths.push(document.folder.to_owned());
        }
        self.options.environments = environments::read(document, &file.environments, &tree)?;
        descriptions::read(document, &file, &mut self.options.descriptions)?;
        if !file.exclude.is_empty() {
            let patterns = file
                .exclude
                .iter()
                .map(|it| (it.as_str(), document.place(it)));
            self.options.excludes = Some(Excludes::new(document.folder, patterns)?);
        }
        for (source, path) in &file.modules {
            self.options.checkouts.push(Checkout {
                source: source.clone(),
                path: document.folder_at(path)?,
                location: Some(document.place(path)),
            });
        }
        Ok(self)
    }

    /// A file of quotas bears on the same roots as the configuration that names it.
    fn names_quota_file(&self, directory: &Path) -> bool {
        let files = self.quotas.iter().map(|quota| quota.location.path());
        let files: HashSet<_> = files.map(|it| paths::resolve(directory, it)).collect();
        let mut named = self.options.paths.iter();
        named.any(|path| files.contains(&paths::resolve(directory, path)))
    }

    /// The configuration, as reports name it.
    pub(crate) fn shown(&self) -> Option<String> {
        (self.file.as_ref()).map(|_| self.options.descriptions.file.clone())
    }
}
