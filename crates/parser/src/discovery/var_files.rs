//! Which var files are environments of which roots.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use akslint_eval::syntax::File;
use akslint_eval::{ConstantsOnly, Evaluator};
use akslint_model::paths;
use rustc_hash::FxHashMap;

use super::explicit_environments::roots_loading;
use super::project::Project;
use super::roots::Roots;
use super::var_file_kinds::{is_backend_config, is_template};
use crate::cache::Cache;
use crate::fs::{FileRole, Folder, FolderFile, below};

/// A var file's *territory* is the nearest root at or above it, else the top of the repository.
/// Only roots within it can claim the file, so one root's environments are found without the rest.
pub(crate) struct VarFiles<'p> {
    project: &'p Project<'p>,
    roots: &'p Roots<'p>,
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

impl<'p> VarFiles<'p> {
    pub(crate) fn new(project: &'p Project<'p>, roots: &'p Roots<'p>) -> Self {
        Self {
            project,
            roots,
            territories: OnceLock::new(),
            by_name: OnceLock::new(),
            claimed: Cache::default(),
            claims: Cache::default(),
        }
    }

    /// The var files that are environments of `root`, in path order.
    pub(crate) fn environments_of(&self, root: &Path) -> Vec<&Path> {
        let territories = self.territories.get_or_init(|| self.index_territories());
        let claimed = root.ancestors().filter_map(|territory| {
            let folders = territories.get(territory)?;
            let claimed = self.claimed.get(territory, || self.claims_in(folders));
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
        let claims = self.claims.get(&file.path, || {
            if matches!(file.role, FileRole::AutoVarFile(_)) && self.project.takes_variables(folder)
            {
                return Ok(Vec::new());
            }
            let mut roots = roots_loading(self.project, |it| file.target() == Ok(it));
            // A file that one unit loads is no environment of any.
            let is_loaded = file
                .target()
                .is_ok_and(|it| self.project.units.using(it).next().is_some());
            let takes_it = |root: &&Path| {
                !(self.project.options.has_explicit_environments(root)
                    || is_loaded && self.project.units.get(root).is_some())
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
        let module = self.project.root_module(root);
        let mut settings = self.project.var_file(file)?.body.attributes.iter();
        let is_near = !self.project.options.has_explicit_environments(root)
            && settings.any(|it| module.variable(&it.name).is_some())
            && self
                .project
                .module_folders(root)
                .any(|it| self.project.relevance.holds_aks(it));
        is_near.then_some(root)
    }

    fn index_territories(&self) -> FxHashMap<PathBuf, Vec<usize>> {
        let mut territories = FxHashMap::<_, Vec<_>>::default();
        for (index, folder) in self.project.tree.folders().iter().enumerate() {
            if folder.files.iter().any(|file| file.role.is_var_file()) {
                let territory = self.territory_of(&folder.path).to_owned();
                territories.entry(territory).or_default().push(index);
            }
        }
        territories
    }

    fn territory_of<'a>(&self, folder: &'a Path) -> &'a Path {
        let is_territory =
            |path: &&Path| {
                self.project.repository.tops().iter().any(|top| top == path)
                    || self.project.tree.folder(path).is_some_and(|it| {
                        self.project.takes_variables(it) && self.roots.is_root(it)
                    })
            };
        folder.ancestors().find(is_territory).unwrap_or(folder)
    }

    fn claims_in(&self, folders: &[usize]) -> FxHashMap<PathBuf, Vec<PathBuf>> {
        let mut claimed = FxHashMap::<_, Vec<_>>::default();
        for folder in folders
            .iter()
            .map(|&index| &self.project.tree.folders()[index])
        {
            for file in folder.files.iter().filter(|file| file.role.is_var_file()) {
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
        if file.role == FileRole::VarFileTemplate
            || is_template(&file.path, &file.path.with_file_name(""))
        {
            return Err(Unclaimed::Template);
        }
        if self.project.takes_variables(folder) && territory != folder.path {
            return Err(Unclaimed::BesideModule);
        }
        let unless_template = |why| {
            if is_template(&file.path, territory) {
                return Unclaimed::Template;
            }
            why
        };
        let target = file.target().map_err(|_| Unclaimed::Unread)?;
        let values = self.project.repository.parsed(target);
        let values = values.map_err(|_| unless_template(Unclaimed::Unread))?;
        if values.body.attributes.is_empty() {
            return Err(Unclaimed::Empty);
        }
        if is_backend_config(values) {
            return Err(Unclaimed::Backend);
        }
        let nearest = |sorted: &[&Folder]| self.nearest_fits(sorted, &file.path, territory, values);
        let own: Vec<_> = self.project.tree.folder(territory).into_iter().collect();
        let mut found = if self.project.takes_variables(folder) {
            nearest(&own)
        } else {
            let mut found = nearest(&self.named_in(&way_there, territory));
            if found.is_empty() {
                found = nearest(&own);
            }
            if found.is_empty() {
                found = nearest(
                    &self
                        .project
                        .tree
                        .below(territory)
                        .iter()
                        .collect::<Vec<_>>(),
                );
            }
            found
        };
        // Beside a root that has its values, a folder with some code is another root in the making.
        let is_peer = |root: &PathBuf| {
            let has_values = self
                .project
                .tree
                .folder(root)
                .is_some_and(|it| it.auto_var_files().next().is_some());
            folder.has(FileRole::Configuration)
                && root.parent() == folder.path.parent()
                && *root != folder.path
                && has_values
        };
        found.retain(|root| !is_peer(root));
        if found.is_empty() {
            return Err(unless_template(Unclaimed::Unfit));
        }
        Ok(found
            .iter()
            .filter_map(|it| self.project.tree.folder(it))
            .collect())
    }

    /// The folders in `territory` that have the name of a step of `way`, in path order.
    fn named_in(&self, way: &str, territory: &Path) -> Vec<&Folder> {
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name = FxHashMap::<_, Vec<_>>::default();
            for (index, folder) in self.project.tree.folders().iter().enumerate() {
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
        let path = |index: &usize| self.project.tree.folders()[*index].path.as_path();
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
            .map(|index| &self.project.tree.folders()[index])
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
                .filter(|root| self.roots.is_root(root) && !is_template(file, &root.path))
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
        let module = self.project.root_module(&root.path);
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
