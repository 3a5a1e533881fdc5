//! Which var files are environments of which roots.
//!
//! Each variable of a file is offered to the roots in this order, and stays with the first that
//! declare it:
//!
//! 1. the roots that link to the file;
//! 2. the roots that its path names: `aks` for `vars/aks/prod.tfvars`;
//! 3. the root that it lies in;
//! 4. the nearest other roots. Here a root with no AKS figure never keeps a variable from one with.
//!
//! A root takes the file as an environment if it declares most of its variables, or if one of its
//! AKS figures depends on a variable that it was offered. If a figure depends on the file and the
//! root cannot take it, the file is [`Skipped`], which gives an undecided check.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use akslint_eval::syntax::File;
use akslint_eval::{ConstantsOnly, Evaluator};
use akslint_model::sort::StableSort;
use rustc_hash::{FxHashMap, FxHashSet};

use super::explicit_environments::roots_loading;
use super::naming::{is_backend_config, is_example, is_module_library, is_template};
use super::probe::FigureProbe;
use super::project::Project;
use super::root_index::RootIndex;
use super::roots::Roots;
use crate::cache::Cache;
use crate::fs::{FileRole, Folder, FolderFile};

/// Matches var files with roots. A root *claims* a var file if that is one of its environments.
///
/// A var file's *scope* is the nearest root at or above it, or else the repository's top level.
/// Only roots in that scope can claim the file, so one root's environments are found without
/// parsing the whole repository.
pub(crate) struct VarFiles<'p> {
    project: &'p Project<'p>,
    roots: &'p Roots<'p>,
    index: RootIndex<'p>,
    pub(super) probe: &'p dyn FigureProbe,
    pub(super) claims: Arc<Claims>,
    /// For each var file, the folders that hold a symlink to it.
    links: FxHashMap<&'p Path, Vec<&'p Folder>>,
    matches: Cache<Result<Match, Unclaimed>>,
}

/// The var files of each scope, as far as they have been asked for.
#[derive(Default)]
pub(super) struct Claims {
    /// For each scope, the indexes of its folders that hold var files.
    scopes: OnceLock<FxHashMap<PathBuf, Vec<usize>>>,
    /// For each scope, the var files that each root claims.
    claimed: Cache<FxHashMap<PathBuf, Vec<PathBuf>>>,
}

/// All that is decided about one var file.
#[derive(PartialEq, Eq)]
pub(crate) struct Assignment {
    pub(crate) claimants: Result<Vec<PathBuf>, Unclaimed>,
    skipped: Option<(PathBuf, SkipReason)>,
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
    #[error("no root declares most of its variables, or one that an AKS figure depends on")]
    NoMatchingRoot,
    #[error("its root has explicit environments, and none loads it")]
    NotListed,
}

/// A var file that an AKS figure of `root` depends on, and that is not checked with it.
pub(crate) struct Skipped<'p> {
    pub(crate) root: &'p Path,
    pub(crate) reason: SkipReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum SkipReason {
    #[error("no environment in akslint.toml loads it")]
    NotListed,
    #[error("it seems to belong to another root")]
    OtherRoot,
    #[error("it lies beside a module that others call")]
    BesideModule,
}

/// How one var file is shared out.
#[derive(Default)]
struct Match {
    /// The roots that have it as an environment.
    claimants: Vec<PathBuf>,
    /// The roots that would, if they had no explicit environments.
    unlisted: Vec<PathBuf>,
    /// Whether something loads it without being told to: a Terragrunt unit, or a root through a
    /// symlink.
    is_loaded: bool,
    /// Its variables that none of the roots of steps 1 to 3 declares.
    unowned: Vec<String>,
}

/// A var file that is being shared out.
struct Offer<'f> {
    path: &'f Path,
    values: &'f File,
    /// The variables that no root has kept so far.
    remaining: Vec<&'f str>,
    /// Whether a root that it has been offered to declares most of its variables.
    has_main_root: bool,
    takers: Vec<&'f Path>,
}

impl<'p> VarFiles<'p> {
    pub(crate) fn new(
        project: &'p Project<'p>,
        roots: &'p Roots<'p>,
        probe: &'p dyn FigureProbe,
    ) -> Self {
        Self {
            project,
            roots,
            index: RootIndex::new(project, roots),
            probe,
            claims: Arc::default(),
            links: index_links(project),
            matches: Cache::default(),
        }
    }

    /// The var files that are environments of `root`, in path order.
    pub(crate) fn environments_of(&self, root: &Path) -> Vec<&Path> {
        let claimed = root.ancestors().filter_map(|scope| {
            let folders = self.scopes().get(scope)?;
            (self.claims.claimed)
                .get(scope, || self.claims_in(folders))
                .get(root)
        });
        let mut files: Vec<_> = claimed.flatten().map(PathBuf::as_path).collect();
        files.stable_sort();
        // Symlinks may lead to one file by several paths.
        let mut seen = FxHashSet::default();
        files.retain(|&file| seen.insert(self.project.var_file_target(file).unwrap_or(file)));
        files
    }

    /// The roots that have `file`, which is in `folder`, as an environment. The list is empty for a
    /// file that is loaded automatically, such as `terraform.tfvars`.
    pub(crate) fn claimants(
        &self,
        folder: &Folder,
        file: &FolderFile,
    ) -> Result<&[PathBuf], Unclaimed> {
        match self.match_of(folder, file)? {
            found if found.is_loaded || !found.claimants.is_empty() => Ok(&found.claimants),
            found if !found.unlisted.is_empty() => Err(Unclaimed::NotListed),
            _ if self.is_beside_module(folder) => Err(Unclaimed::BesideModule),
            _ if is_template(&file.path, self.scope_of(&folder.path)) => Err(Unclaimed::Template),
            _ => Err(Unclaimed::NoMatchingRoot),
        }
    }

    /// The first root that does not claim `file` although one of its figures depends on it.
    pub(crate) fn skipped(&self, folder: &'p Folder, file: &'p FolderFile) -> Option<Skipped<'_>> {
        let (found, values) = (
            self.match_of(folder, file).ok()?,
            self.project.var_file(&file.path)?,
        );
        let all = names(values);
        let skipped = |reason| move |root| Skipped { root, reason };
        let mut unlisted = found.unlisted.iter().map(PathBuf::as_path);
        if let Some(root) = unlisted.find(|root| self.matters(root, &all)) {
            return Some(root).map(skipped(SkipReason::NotListed));
        }
        let is_beside_module = self.is_beside_module(folder);
        if is_beside_module && self.matters(&folder.path, &all) {
            let mut callers = self
                .roots
                .using([folder])
                .into_iter()
                .map(|root| &*root.path);
            let caller = callers.find(|root| !is_template(&file.path, root));
            return caller.map(skipped(SkipReason::BesideModule));
        }
        let unowned: Vec<_> = found.unowned.iter().map(String::as_str).collect();
        let is_eligible = |root: &Path| {
            !is_template(&file.path, root)
                && !is_example(root, &file.path)
                && !is_module_library(root, &file.path)
        };
        let nearest = unowned
            .iter()
            .flat_map(|name| self.index.nearest_declaring(name, &file.path));
        let mut others = nearest.filter(|&root| {
            !found.claimants.iter().any(|claimant| claimant == root) && is_eligible(root)
        });
        let root = others.find(|root| self.matters(root, &unowned));
        root.map(skipped(if is_beside_module {
            SkipReason::BesideModule
        } else {
            SkipReason::OtherRoot
        }))
    }

    /// What becomes of `file`, which is in `folder`.
    pub(crate) fn assignment(&self, folder: &'p Folder, file: &'p FolderFile) -> Assignment {
        let skipped = self.skipped(folder, file);
        Assignment {
            claimants: self.claimants(folder, file).map(<[_]>::to_vec),
            skipped: skipped.map(|it| (it.root.to_owned(), it.reason)),
        }
    }

    /// Whether a root outside the scope of `file` may have a say in its [`Assignment`].
    pub(crate) fn is_unsettled(&self, folder: &Folder, file: &FolderFile) -> bool {
        self.match_of(folder, file).is_ok_and(|found| {
            !found.unowned.is_empty()
                || self.is_beside_module(folder)
                || self.links.contains_key(&*file.path)
        })
    }

    /// The var files whose scope is `scope`, each with its folder.
    pub(crate) fn in_scope(
        &self,
        scope: &Path,
    ) -> impl Iterator<Item = (&'p Folder, &'p FolderFile)> {
        let all = self.project.tree.folders();
        let indexes = self.scopes().get(scope).into_iter().flatten();
        let folders = indexes.map(|&index| &all[index]);
        let files = folders.flat_map(|folder| folder.files().iter().map(move |it| (folder, it)));
        files.filter(|(_, file)| file.role.is_var_file())
    }

    /// The nearest root at or above `folder` that takes variables, or else the top level.
    pub(crate) fn scope_of<'a>(&self, folder: &'a Path) -> &'a Path {
        let is_scope =
            |path: &&Path| self.project.repository.is_top(path) || self.root_at(path).is_some();
        folder.ancestors().find(is_scope).unwrap_or(folder)
    }

    fn root_at(&self, path: &Path) -> Option<&'p Folder> {
        let folder = self.project.tree.folder(path)?;
        (self.project.takes_variables(folder) && self.roots.is_root(folder)).then_some(folder)
    }

    fn is_beside_module(&self, folder: &Folder) -> bool {
        self.project.takes_variables(folder) && !self.roots.is_root(folder)
    }

    fn scopes(&self) -> &FxHashMap<PathBuf, Vec<usize>> {
        self.claims.scopes.get_or_init(|| self.index_scopes())
    }

    fn index_scopes(&self) -> FxHashMap<PathBuf, Vec<usize>> {
        let mut scopes = FxHashMap::<_, Vec<_>>::default();
        for (index, folder) in self.project.tree.folders().iter().enumerate() {
            if folder.files().iter().any(|file| file.role.is_var_file()) {
                scopes
                    .entry(self.scope_of(&folder.path).to_owned())
                    .or_default()
                    .push(index);
            }
        }
        scopes
    }

    fn claims_in(&self, folders: &[usize]) -> FxHashMap<PathBuf, Vec<PathBuf>> {
        let mut claimed = FxHashMap::<_, Vec<_>>::default();
        for folder in folders
            .iter()
            .map(|&index| &self.project.tree.folders()[index])
        {
            for file in folder.files().iter().filter(|file| file.role.is_var_file()) {
                for root in self
                    .match_of(folder, file)
                    .iter()
                    .flat_map(|found| &found.claimants)
                {
                    claimed
                        .entry(root.clone())
                        .or_default()
                        .push(file.path.clone());
                }
            }
        }
        claimed
    }

    fn match_of(&self, folder: &Folder, file: &FolderFile) -> Result<&Match, Unclaimed> {
        let Project { options, units, .. } = self.project;
        let found = self.matches.get(&file.path, || {
            if matches!(file.role, FileRole::AutoVarFile(_)) && self.project.takes_variables(folder)
            {
                return Ok(Match {
                    is_loaded: true,
                    ..Match::default()
                });
            }
            let listed = roots_loading(self.project, |loaded| file.target() == Ok(loaded));
            let is_loaded_by_unit = file
                .target()
                .is_ok_and(|target| units.using(target).next().is_some());
            let mut found = match self.share_out(folder, file) {
                Err(why) if listed.is_empty() && !is_loaded_by_unit => return Err(why),
                found => found.unwrap_or_default(),
            };
            if is_loaded_by_unit || !listed.is_empty() {
                // The user has said where it goes.
                found.unowned.clear();
                found.is_loaded = true;
                found.claimants.retain(|root| {
                    !(options.has_explicit_environments(root)
                        || is_loaded_by_unit && units.get(root).is_some())
                });
            }
            let is_explicit = |root: &mut PathBuf| options.has_explicit_environments(root);
            found.unlisted = found.claimants.extract_if(.., is_explicit).collect();
            found
                .claimants
                .extend(listed.into_iter().map(Path::to_owned));
            Ok(found)
        });
        found.as_ref().map_err(|why| *why)
    }

    /// Takes the steps that the module's comment lists.
    fn share_out(&self, folder: &Folder, file: &FolderFile) -> Result<Match, Unclaimed> {
        let scope = self.scope_of(&folder.path);
        let values = self.values(file, scope)?;
        let mut offer = Offer {
            path: &file.path,
            values,
            remaining: names(values),
            has_main_root: false,
            takers: Vec::new(),
        };
        // The symlink is the environment, not its target.
        let linking = self.linking_roots(&file.path);
        self.offer_to_owners(&mut offer, &linking);
        offer.takers.clear();
        if self.is_beside_module(folder) {
            self.offer_to_owners(&mut offer, &[folder]);
            offer.takers.clear();
        } else {
            if !self.project.takes_variables(folder) {
                self.offer_to_owners(&mut offer, &self.index.named_by(&file.path, scope));
            }
            self.offer_to_owners(&mut offer, self.root_at(scope).as_slice());
        }
        let unowned = offer
            .remaining
            .iter()
            .map(|&name| name.to_owned())
            .collect();
        if !self.is_beside_module(folder) {
            self.offer_to_nearest(&mut offer, folder, scope);
        }
        offer.takers.stable_sort();
        offer.takers.dedup();
        Ok(Match {
            claimants: offer.takers.into_iter().map(Path::to_owned).collect(),
            unlisted: Vec::new(),
            is_loaded: !linking.is_empty(),
            unowned,
        })
    }

    /// The contents of `file`, if it can be an environment at all.
    fn values(&self, file: &FolderFile, scope: &Path) -> Result<&'p File, Unclaimed> {
        if file.role == FileRole::VarFileTemplate
            || is_template(&file.path, &file.path.with_file_name(""))
        {
            return Err(Unclaimed::Template);
        }
        let target = file.target().map_err(|_| Unclaimed::Unreadable)?;
        match self.project.repository.parsed(target) {
            Err(_) if is_template(&file.path, scope) => Err(Unclaimed::Template),
            Err(_) => Err(Unclaimed::Unreadable),
            Ok(values) if values.body.attributes.is_empty() => Err(Unclaimed::Empty),
            Ok(values) if is_backend_config(values) => Err(Unclaimed::Backend),
            Ok(values) => Ok(values),
        }
    }

    /// The roots that hold a symlink to `file`, or to a folder above it.
    fn linking_roots(&self, file: &Path) -> Vec<&'p Folder> {
        let folders = self.links.get(file).into_iter().flatten();
        folders
            .filter_map(|folder| self.root_at(self.scope_of(&folder.path)))
            .collect()
    }

    /// Steps 1 to 3. The variables that any of `roots` declares go no further.
    fn offer_to_owners<'f>(&self, offer: &mut Offer<'f>, roots: &[&'f Folder]) {
        let roots = roots.iter().map(|root| &*root.path);
        let roots: Vec<_> = roots
            .filter(|root| !is_template(offer.path, root))
            .collect();
        let mut has_main_root = offer.has_main_root;
        for &root in &roots {
            let is_main = !offer.has_main_root && self.declares_most(root, offer.values);
            if is_main || self.matters(root, &offer.remaining) {
                offer.takers.push(root);
            }
            has_main_root |= is_main;
        }
        offer.has_main_root = has_main_root;
        offer
            .remaining
            .retain(|name| !roots.iter().any(|root| self.declares(root, name)));
    }

    /// Step 4: goes up from the file's `folder` to its `scope`, and offers the file to the roots
    /// below each level.
    fn offer_to_nearest<'f>(&'f self, offer: &mut Offer<'f>, folder: &Folder, scope: &Path) {
        // `config/db/prod.tfvars` is `db`'s. If it has a stale `node_count`, that must not give
        // errors in other roots.
        if offer.has_main_root {
            return;
        }
        for level in folder
            .path
            .ancestors()
            .take_while(|level| level.starts_with(scope))
        {
            if offer.remaining.is_empty() {
                return;
            }
            let mut roots: Vec<_> = (self.project.tree.below(level).iter())
                .filter(|root| root.has_configuration() && self.roots.is_root(root))
                .filter(|root| may_share(offer.path, folder, root))
                .map(|root| &*root.path)
                .filter(|root| offer.remaining.iter().any(|name| self.declares(root, name)))
                .collect();
            // Two roots may each have a `node_pools`, of different types.
            if roots.iter().any(|root| self.types_fit(root, offer.values)) {
                let fitting: Vec<_> = roots
                    .iter()
                    .copied()
                    .filter(|root| self.types_fit(root, offer.values))
                    .collect();
                let has_better = |root: &Path| {
                    let mut own = offer
                        .remaining
                        .iter()
                        .filter(|name| self.declares(root, name));
                    own.all(|name| {
                        fitting
                            .iter()
                            .any(|other| self.declares(other, name) && self.matters(other, &[name]))
                    })
                };
                roots.retain(|root| fitting.contains(root) || !has_better(root));
            }
            let dependent: Vec<_> = roots
                .iter()
                .copied()
                .filter(|root| self.matters(root, &offer.remaining))
                .collect();
            roots.retain(|root| !offer.has_main_root && self.declares_most(root, offer.values));
            offer.has_main_root |= !roots.is_empty();
            offer.takers.extend(self.shallowest(&roots, offer.values));
            offer
                .takers
                .extend(self.shallowest(&dependent, offer.values));
            offer
                .remaining
                .retain(|name| !dependent.iter().any(|root| self.declares(root, name)));
        }
    }

    /// Those of `roots` that lie least deep, and each deeper one that declares a variable of
    /// `values` which they do not.
    fn shallowest<'r>(&self, roots: &[&'r Path], values: &File) -> Vec<&'r Path> {
        let least = roots.iter().map(|root| root.iter().count()).min();
        let (mut found, deeper): (Vec<_>, Vec<_>) = roots
            .iter()
            .partition(|root| Some(root.iter().count()) == least);
        let mut left = names(values);
        left.retain(|name| !found.iter().any(|root: &&Path| self.declares(root, name)));
        found.extend(
            deeper
                .into_iter()
                .filter(|root: &&Path| left.iter().any(|name| self.declares(root, name))),
        );
        found
    }

    /// Whether an AKS figure of `root` depends on one of `variables`.
    pub(super) fn matters(&self, root: &Path, variables: &[&str]) -> bool {
        let declared = variables
            .iter()
            .copied()
            .filter(|name| self.declares(root, name));
        let declared: Vec<_> = declared.collect();
        !declared.is_empty()
            && self.project.is_relevant(root)
            && self.probe.depends_on(root, &declared)
    }

    fn declares(&self, root: &Path, variable: &str) -> bool {
        self.project.root_module(root).variable(variable).is_some()
    }

    /// Whether `root` declares more than half of the variables in `values`, with types that fit.
    fn declares_most(&self, root: &Path, values: &File) -> bool {
        let (module, attributes) = (self.project.root_module(root), &values.body.attributes);
        let declared = attributes
            .iter()
            .filter(|attribute| module.variable(&attribute.name).is_some());
        declared.count() * 2 > attributes.len() && self.types_fit(root, values)
    }

    fn types_fit(&self, root: &Path, values: &File) -> bool {
        let (module, evaluator) = (
            self.project.root_module(root),
            Evaluator::new(&ConstantsOnly),
        );
        values.body.attributes.iter().all(|attribute| {
            let variable = module.variable(&attribute.name);
            variable.is_none_or(|variable| evaluator.accepts(variable, values, attribute))
        })
    }
}

/// Whether `root` may take `file`, which is in `folder` and so neither in `root` nor named after it.
fn may_share(file: &Path, folder: &Folder, root: &Folder) -> bool {
    // If `dev/` is a root with a `terraform.tfvars`, then a sibling `prod/` with `.tf` files is
    // probably an unfinished root. The var files in `prod/` are not environments of `dev/`.
    let is_sibling = folder.has(FileRole::Configuration)
        && root.path.parent() == folder.path.parent()
        && root.auto_var_files().next().is_some();
    !is_sibling && !is_template(file, &root.path) && !is_example(&root.path, file)
}

/// The variables that `values` sets.
fn names(values: &File) -> Vec<&str> {
    values
        .body
        .attributes
        .iter()
        .map(|attribute| &*attribute.name)
        .collect()
}

fn index_links<'p>(project: &'p Project<'_>) -> FxHashMap<&'p Path, Vec<&'p Folder>> {
    let mut links = FxHashMap::<_, Vec<_>>::default();
    for (folder, file) in project.tree.files() {
        if let (true, Ok(target)) = (file.is_link() && file.role.is_var_file(), file.target()) {
            links.entry(target).or_default().push(folder);
        }
    }
    links
}
