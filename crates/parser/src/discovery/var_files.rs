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

/// Matches var files with roots. A root *claims* a var file if that is one of its environments.
///
/// A var file's *scope* is the nearest root at or above it, or else the repository's top level.
/// Only roots in that scope can claim the file, so one root's environments are found without
/// parsing the whole repository.
pub(crate) struct VarFiles<'p> {
    project: &'p Project<'p>,
    roots: &'p Roots<'p>,
    /// For each scope, the indexes of its folders that hold var files.
    scopes: OnceLock<FxHashMap<PathBuf, Vec<usize>>>,
    /// The indexes of the folders with configuration, by their lowercase name.
    by_name: OnceLock<FxHashMap<OsString, Vec<usize>>>,
    /// For each scope, the var files that each root claims.
    claimed: Cache<FxHashMap<PathBuf, Vec<PathBuf>>>,
    /// For each var file, the roots that claim it.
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
    Unreadable,
    #[error("it sets no variable")]
    Empty,
    #[error("it lies beside a module that others call")]
    BesideModule,
    #[error("no root declares most of its variables with types that fit")]
    NoMatchingRoot,
    #[error("the environments of its root are spelled out, and none loads it")]
    NotListed,
}

impl<'p> VarFiles<'p> {
    pub(crate) fn new(project: &'p Project<'p>, roots: &'p Roots<'p>) -> Self {
        Self {
            project,
            roots,
            scopes: OnceLock::new(),
            by_name: OnceLock::new(),
            claimed: Cache::default(),
            claims: Cache::default(),
        }
    }

    /// The var files that are environments of `root`, in path order.
    pub(crate) fn environments_of(&self, root: &Path) -> Vec<&Path> {
        let scopes = self.scopes.get_or_init(|| self.index_scopes());
        let claimed = root.ancestors().filter_map(|scope| {
            let folders = scopes.get(scope)?;
            let claimed = self.claimed.get(scope, || self.claims_in(folders));
            claimed.get(root)
        });
        let mut files: Vec<_> = claimed.flatten().map(PathBuf::as_path).collect();
        files.sort_unstable();
        files
    }

    /// The roots that have `file`, which is in `folder`, as an environment. The list is empty for a
    /// file that is loaded automatically, such as `terraform.tfvars`.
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
            let mut roots = roots_loading(self.project, |loaded| file.target() == Ok(loaded));
            // A file that some unit already loads is not also an environment of a unit.
            let is_loaded = file
                .target()
                .is_ok_and(|target| self.project.units.using(target).next().is_some());
            let may_claim = |root: &&Path| {
                !(self.project.options.has_explicit_environments(root)
                    || is_loaded && self.project.units.get(root).is_some())
            };
            match self.find_claimants(folder, file) {
                Err(why) if roots.is_empty() && !is_loaded => return Err(why),
                found => {
                    let found = found.into_iter().flatten().map(|root| &*root.path);
                    roots.extend(found.filter(may_claim));
                }
            }
            if roots.is_empty() && !is_loaded {
                return Err(Unclaimed::NotListed);
            }
            Ok(roots.into_iter().map(Path::to_owned).collect())
        });
        claims.as_deref().map_err(|why| *why)
    }

    /// The root that the unclaimed `file` was probably meant for: the one at or above it, if that
    /// has a cluster or a pool and declares at least one of the file's variables.
    pub(crate) fn near_miss<'a>(&self, file: &'a Path) -> Option<&'a Path> {
        let root = self.scope_of(file.parent()?);
        let module = self.project.root_module(root);
        let mut attributes = self.project.var_file(file)?.body.attributes.iter();
        let is_near = !self.project.options.has_explicit_environments(root)
            && attributes.any(|attribute| module.variable(&attribute.name).is_some())
            && self
                .project
                .module_folders(root)
                .any(|folder| self.project.relevance.holds_aks(folder));
        is_near.then_some(root)
    }

    fn index_scopes(&self) -> FxHashMap<PathBuf, Vec<usize>> {
        let mut scopes = FxHashMap::<_, Vec<_>>::default();
        for (index, folder) in self.project.tree.folders().iter().enumerate() {
            if folder.files.iter().any(|file| file.role.is_var_file()) {
                let scope = self.scope_of(&folder.path).to_owned();
                scopes.entry(scope).or_default().push(index);
            }
        }
        scopes
    }

    fn scope_of<'a>(&self, folder: &'a Path) -> &'a Path {
        let is_scope = |path: &&Path| {
            self.project
                .repository
                .top_levels()
                .iter()
                .any(|top| top == path)
                || self.project.tree.folder(path).is_some_and(|folder| {
                    self.project.takes_variables(folder) && self.roots.is_root(folder)
                })
        };
        folder.ancestors().find(is_scope).unwrap_or(folder)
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
        let scope = self.scope_of(&folder.path);
        let relative_path = paths::relative(scope, &file.path);
        if file.role == FileRole::VarFileTemplate
            || is_template(&file.path, &file.path.with_file_name(""))
        {
            return Err(Unclaimed::Template);
        }
        if self.project.takes_variables(folder) && scope != folder.path {
            return Err(Unclaimed::BesideModule);
        }
        let unless_template = |why| {
            if is_template(&file.path, scope) {
                return Unclaimed::Template;
            }
            why
        };
        let target = file.target().map_err(|_| Unclaimed::Unreadable)?;
        let values = self.project.repository.parsed(target);
        let values = values.map_err(|_| unless_template(Unclaimed::Unreadable))?;
        if values.body.attributes.is_empty() {
            return Err(Unclaimed::Empty);
        }
        if is_backend_config(values) {
            return Err(Unclaimed::Backend);
        }
        let nearest = |sorted: &[&Folder]| self.nearest_matches(sorted, &file.path, scope, values);
        let own: Vec<_> = self.project.tree.folder(scope).into_iter().collect();
        // Try the roots that the path names, then the scope's own root, then all in the scope.
        let mut found = if self.project.takes_variables(folder) {
            nearest(&own)
        } else {
            let mut found = nearest(&self.named_in(&relative_path, scope));
            if found.is_empty() {
                found = nearest(&own);
            }
            if found.is_empty() {
                found = nearest(&self.project.tree.below(scope).iter().collect::<Vec<_>>());
            }
            found
        };
        // If `dev/` is a root with a `terraform.tfvars`, then a sibling `prod/` with `.tf` files is
        // probably an unfinished root. The var files in `prod/` are not environments of `dev/`.
        let is_peer = |root: &PathBuf| {
            let has_values = self
                .project
                .tree
                .folder(root)
                .is_some_and(|root| root.auto_var_files().next().is_some());
            folder.has(FileRole::Configuration)
                && root.parent() == folder.path.parent()
                && *root != folder.path
                && has_values
        };
        found.retain(|root| !is_peer(root));
        if found.is_empty() {
            return Err(unless_template(Unclaimed::NoMatchingRoot));
        }
        Ok(found
            .iter()
            .filter_map(|root| self.project.tree.folder(root))
            .collect())
    }

    /// The folders in `scope` that are named like a component of `relative_path`, in path order.
    /// For `vars/aks/prod.tfvars`, those are the folders called `vars`, `aks` or `prod`.
    fn named_in(&self, relative_path: &str, scope: &Path) -> Vec<&Folder> {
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
        let names = relative_path
            .split('/')
            .filter_map(|component| component.split('.').find(|stem| !stem.is_empty()));
        let same_name =
            names.filter_map(|name| by_name.get(&OsString::from(name.to_ascii_lowercase())));
        let path = |index: &usize| self.project.tree.folders()[*index].path.as_path();
        let within = same_name.flat_map(|indexes| {
            let rest = &indexes[indexes.partition_point(|index| path(index) < scope)..];
            rest.iter()
                .take_while(|index| path(index).starts_with(scope))
        });
        let mut indexes: Vec<_> = within.copied().collect();
        indexes.sort_unstable();
        indexes.dedup();
        indexes
            .into_iter()
            .map(|index| &self.project.tree.folders()[index])
            .collect()
    }

    /// The roots among `sorted` that [accept](Self::declared_count) `values`, the contents of
    /// `file`, and that lie nearest to `file`.
    fn nearest_matches(
        &self,
        sorted: &[&Folder],
        file: &Path,
        scope: &Path,
        values: &File,
    ) -> Vec<PathBuf> {
        let levels = file
            .ancestors()
            .skip(1)
            .take_while(|level| level.starts_with(scope));
        for level in levels {
            let candidates: Vec<_> = below(sorted, level, |folder| &folder.path)
                .iter()
                .filter(|root| self.roots.is_root(root) && !is_template(file, &root.path))
                .filter_map(|root| {
                    let declared = self.declared_count(root, values)?;
                    Some((root.path.iter().count(), declared, root))
                })
                .collect();
            let Some(min_depth) = candidates.iter().map(|&(depth, ..)| depth).min() else {
                continue;
            };
            // A deeper root claims the file too if it declares more of its variables.
            let shallowest = candidates.iter().filter(|&&(depth, ..)| depth == min_depth);
            let most_declared = shallowest.map(|&(_, declared, _)| declared).max();
            let winners = candidates.iter().filter(|&&(depth, declared, _)| {
                depth == min_depth || Some(declared) > most_declared
            });
            return winners.map(|(.., root)| root.path.clone()).collect();
        }
        Vec::new()
    }

    /// How many of the variables in `values` the root declares. `None` unless that is more than
    /// half, and each of those values suits its variable's type.
    fn declared_count(&self, root: &Folder, values: &File) -> Option<usize> {
        let module = self.project.root_module(&root.path);
        let attributes = &values.body.attributes;
        let declared = || {
            attributes
                .iter()
                .filter_map(|attribute| Some((module.variable(&attribute.name)?, attribute)))
        };
        let count = declared().count();
        let evaluator = Evaluator::new(&ConstantsOnly);
        let fits = count * 2 > attributes.len()
            && declared()
                .all(|(variable, attribute)| evaluator.accepts(variable, values, attribute));
        fits.then_some(count)
    }
}
