//! Which var files are environments of which roots.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use akslint_eval::syntax::File;
use akslint_eval::{ConstantsOnly, Evaluator};
use akslint_model::paths;
use rustc_hash::FxHashMap;

use super::{Project, below};
use crate::cache::Cache;
use crate::file_names::{Role, words};
use crate::folder::{Folder, FolderFile};

const TEMPLATE_WORDS: &[&str] = &[
    "example",
    "examples",
    "sample",
    "samples",
    "template",
    "templates",
    "tmpl",
    "tpl",
];

/// The settings of the azurerm backend and the commonest of the others.
const BACKEND_SETTINGS: &[&str] = &[
    "access_key",
    "bucket",
    "client_id",
    "client_secret",
    "container_name",
    "dynamodb_table",
    "encrypt",
    "environment",
    "key",
    "prefix",
    "region",
    "resource_group_name",
    "sas_token",
    "snapshot",
    "storage_account_name",
    "subscription_id",
    "tenant_id",
    "use_azuread_auth",
    "use_cli",
    "use_msi",
    "use_oidc",
];

/// A var file's *territory* is the nearest root at or above it, else the top of the repository.
/// Only roots within it can claim the file, so one root's environments are found without the rest.
#[derive(Default)]
pub(super) struct Environments {
    /// For each territory, the positions of its folders with var files.
    territories: OnceLock<FxHashMap<PathBuf, Vec<usize>>>,
    /// The positions of the folders with configuration, by their lowercase name.
    by_name: OnceLock<FxHashMap<OsString, Vec<usize>>>,
    /// For each territory, the var files that each root claims.
    claimed: Cache<FxHashMap<PathBuf, Vec<PathBuf>>>,
    claims: Cache<Result<Vec<PathBuf>, Unclaimed>>,
}

/// Why a var file is no root's environment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Unclaimed {
    #[error("it is an example or a template")]
    Template,
    #[error("it holds backend settings")]
    Backend,
    #[error("it cannot be read")]
    Unread,
    #[error("it sets no variable")]
    Empty,
    #[error("it lies beside a module that others call")]
    BesideModule,
    #[error("no root declares most of its variables with types that fit")]
    Unfit,
    #[error("the environments of its root are spelled out, and none loads it")]
    LeftOut,
}

impl Project<'_> {
    /// The var files that are environments of `root`, in path order.
    pub(crate) fn environments_of(&self, root: &Path) -> Vec<&Path> {
        let territories = self
            .environments
            .territories
            .get_or_init(|| self.territories());
        let claimed = root.ancestors().filter_map(|territory| {
            let folders = territories.get(territory)?;
            let claimed = self
                .environments
                .claimed
                .get(territory, || self.claims_in(folders));
            claimed.get(root)
        });
        let mut files: Vec<_> = claimed.flatten().map(PathBuf::as_path).collect();
        files.sort_unstable();
        files
    }

    /// The roots that take `file`, of `folder`, as an environment; none if it is loaded anyway.
    pub(crate) fn claimants(
        &self,
        folder: &Folder,
        file: &FolderFile,
    ) -> Result<&[PathBuf], Unclaimed> {
        let claims = self.environments.claims.get(&file.path, || {
            if matches!(file.role, Role::AutoValues(_)) && self.takes_variables(folder) {
                return Ok(Vec::new());
            }
            let mut roots = self.roots_loading(|it| file.target() == Ok(it));
            // A file that one unit loads is no environment of any.
            let is_loaded = file
                .target()
                .is_ok_and(|it| self.units.using(it).next().is_some());
            let takes_it = |root: &&Path| {
                !(self.is_spelled_out(root) || is_loaded && self.units.get(root).is_some())
            };
            match self.find_claimants(folder, file) {
                Err(why) if roots.is_empty() && !is_loaded => return Err(why),
                found => {
                    let found = found.into_iter().flatten().map(|root| &*root.path);
                    roots.extend(found.filter(takes_it));
                }
            }
            if roots.is_empty() && !is_loaded {
                return Err(Unclaimed::LeftOut);
            }
            Ok(roots.into_iter().map(Path::to_owned).collect())
        });
        claims.as_deref().map_err(|why| *why)
    }

    /// The root around `file`, if that has a cluster or a pool and declares any of its variables.
    pub(crate) fn near_miss<'a>(&self, file: &'a Path) -> Option<&'a Path> {
        let root = self.territory_of(file.parent()?);
        let module = self.root_module(root);
        let mut settings = self.var_file(file)?.body.attributes.iter();
        let is_near = !self.is_spelled_out(root)
            && settings.any(|it| module.variable(&it.name).is_some())
            && self
                .module_folders(root)
                .any(|it| self.modules.holds_aks(it));
        is_near.then_some(root)
    }

    fn territories(&self) -> FxHashMap<PathBuf, Vec<usize>> {
        let mut territories = FxHashMap::<_, Vec<_>>::default();
        for (index, folder) in self.folders.iter().enumerate() {
            if folder.files.iter().any(|file| file.role.holds_values()) {
                let territory = self.territory_of(&folder.path).to_owned();
                territories.entry(territory).or_default().push(index);
            }
        }
        territories
    }

    fn territory_of<'a>(&self, folder: &'a Path) -> &'a Path {
        let is_territory = |path: &&Path| {
            self.repository.tops().iter().any(|top| top == path)
                || self
                    .folder(path)
                    .is_some_and(|it| self.takes_variables(it) && self.is_root(it))
        };
        folder.ancestors().find(is_territory).unwrap_or(folder)
    }

    /// A folder with only a backend or a placeholder file has no use for the var files around it.
    /// Going by the text spares parsing every folder that has one.
    pub(super) fn takes_variables(&self, folder: &Folder) -> bool {
        let may_declare = |file: &FolderFile| {
            let text = file
                .target()
                .ok()
                .and_then(|it| self.repository.text(it).ok());
            text.is_none_or(|it| it.text().contains("variable"))
        };
        self.units.get(&folder.path).is_some()
            || folder.with_role(Role::Configuration).any(may_declare)
    }

    fn claims_in(&self, folders: &[usize]) -> FxHashMap<PathBuf, Vec<PathBuf>> {
        let mut claimed = FxHashMap::<_, Vec<_>>::default();
        for folder in folders.iter().map(|&index| &self.folders[index]) {
            for file in folder.files.iter().filter(|file| file.role.holds_values()) {
                for root in self.claimants(folder, file).unwrap_or_default() {
                    claimed
                        .entry(root.clone())
                        .or_default()
                        .push(file.path.clone());
                }
            }
        }
        claimed
    }

    fn find_claimants(
        &self,
        folder: &Folder,
        file: &FolderFile,
    ) -> Result<Vec<&Folder>, Unclaimed> {
        let territory = self.territory_of(&folder.path);
        let way_there = paths::relative(territory, &file.path);
        if file.role == Role::ValuesTemplate
            || is_template(&file.path, &file.path.with_file_name(""))
        {
            return Err(Unclaimed::Template);
        }
        if self.takes_variables(folder) && territory != folder.path {
            return Err(Unclaimed::BesideModule);
        }
        let unless_template = |why| {
            if is_template(&file.path, territory) {
                return Unclaimed::Template;
            }
            why
        };
        let target = file.target().map_err(|_| Unclaimed::Unread)?;
        let values = self.repository.parsed(target);
        let values = values.map_err(|_| unless_template(Unclaimed::Unread))?;
        if values.body.attributes.is_empty() {
            return Err(Unclaimed::Empty);
        }
        if is_backend(values) {
            return Err(Unclaimed::Backend);
        }
        let nearest = |sorted: &[&Folder]| self.nearest_fits(sorted, &file.path, territory, values);
        let own: Vec<_> = self.folder(territory).into_iter().collect();
        let mut found = if self.takes_variables(folder) {
            nearest(&own)
        } else {
            let mut found = nearest(&self.named_in(&way_there, territory));
            if found.is_empty() {
                found = nearest(&own);
            }
            if found.is_empty() {
                found = nearest(&self.folders_below(territory).iter().collect::<Vec<_>>());
            }
            found
        };
        // Beside a root that has its values, a folder with some code is another root in the making.
        let is_peer = |root: &PathBuf| {
            let has_values = self
                .folder(root)
                .is_some_and(|it| it.auto_values().next().is_some());
            folder.has(Role::Configuration)
                && root.parent() == folder.path.parent()
                && *root != folder.path
                && has_values
        };
        found.retain(|root| !is_peer(root));
        if found.is_empty() {
            return Err(unless_template(Unclaimed::Unfit));
        }
        Ok(found.iter().filter_map(|it| self.folder(it)).collect())
    }

    /// The folders in `territory` that have the name of a step of `way`, in path order.
    fn named_in(&self, way: &str, territory: &Path) -> Vec<&Folder> {
        let by_name = self.environments.by_name.get_or_init(|| {
            let mut by_name = FxHashMap::<_, Vec<_>>::default();
            for (index, folder) in self.folders.iter().enumerate() {
                let name = folder
                    .path
                    .file_name()
                    .filter(|_| folder.has_configuration());
                let name = name.unwrap_or_default().to_ascii_lowercase();
                by_name.entry(name).or_default().push(index);
            }
            by_name
        });
        let names = way
            .split('/')
            .filter_map(|step| step.split('.').find(|it| !it.is_empty()));
        let namesakes =
            names.filter_map(|name| by_name.get(&OsString::from(name.to_ascii_lowercase())));
        let path = |index: &usize| self.folders[*index].path.as_path();
        let within = namesakes.flat_map(|all| {
            let rest = &all[all.partition_point(|index| path(index) < territory)..];
            rest.iter()
                .take_while(|index| path(index).starts_with(territory))
        });
        let mut indexes: Vec<_> = within.copied().collect();
        indexes.sort_unstable();
        indexes.dedup();
        indexes
            .into_iter()
            .map(|index| &self.folders[index])
            .collect()
    }

    /// The roots among `sorted` that `values` fits and that lie nearest to `file`.
    fn nearest_fits(
        &self,
        sorted: &[&Folder],
        file: &Path,
        territory: &Path,
        values: &File,
    ) -> Vec<PathBuf> {
        let levels = file
            .ancestors()
            .skip(1)
            .take_while(|level| level.starts_with(territory));
        for level in levels {
            let fits: Vec<_> = below(sorted, level, |folder| &folder.path)
                .iter()
                .filter(|root| self.is_root(root) && !is_template(file, &root.path))
                .filter_map(|root| Some((root.path.iter().count(), self.fit(root, values)?, root)))
                .collect();
            let Some(depth) = fits.iter().map(|fit| fit.0).min() else {
                continue;
            };
            // A root that is deeper down shares the file if it declares more of it.
            let bar = fits
                .iter()
                .filter(|fit| fit.0 == depth)
                .map(|fit| fit.1)
                .max();
            let winners = fits
                .iter()
                .filter(|fit| fit.0 == depth || Some(fit.1) > bar);
            return winners.map(|fit| fit.2.path.clone()).collect();
        }
        Vec::new()
    }

    /// How many of the variables in `values` the root declares, if that is most and all of them fit.
    fn fit(&self, root: &Folder, values: &File) -> Option<usize> {
        let module = self.root_module(&root.path);
        let settings = &values.body.attributes;
        let declared = || {
            settings
                .iter()
                .filter_map(|it| Some((module.variable(&it.name)?, it)))
        };
        let count = declared().count();
        let evaluator = Evaluator::new(&ConstantsOnly);
        let fits = count * 2 > settings.len()
            && declared().all(|(variable, setting)| evaluator.accepts(variable, values, setting));
        fits.then_some(count)
    }
}

/// Whether the way from `root` to `file` calls it an example or a template.
pub(super) fn is_template(file: &Path, root: &Path) -> bool {
    let own_steps = file.iter().skip(paths::shared_depth(file, root));
    own_steps
        .flat_map(|step| words(&step.to_string_lossy()).collect::<Vec<_>>())
        .any(|word| TEMPLATE_WORDS.contains(&word.as_str()))
}

pub(crate) fn is_backend(values: &File) -> bool {
    let sets = |name| values.body.attribute(name).is_some();
    let mut settings = values.body.attributes.iter();
    (sets("key") || sets("container_name") && sets("storage_account_name"))
        && settings.all(|setting| BACKEND_SETTINGS.contains(&&*setting.name))
}
