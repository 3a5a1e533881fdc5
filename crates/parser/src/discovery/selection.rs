//! The runs that the options select, and the roots that may be linked to them.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use akslint_model::sort::StableSort;
use regex::Regex;
use rustc_hash::FxHashSet;

use super::examples;
use super::explicit_environments::{self, roots_loading};
use super::project::Project;
use super::roots::Roots;
use super::runs::{RunSpec, Runs};
use super::var_files::VarFiles;
use crate::error::Error;
use crate::fs::{FileRole, Folder, FolderFile};
use crate::options::PathsMode;
use crate::parallel;

/// Matches text that may refer to a network or cluster which another root creates: a data source, a
/// remote state, or a literal id or name.
const LOOKUP: &str = r#"(?x-u)
      data\.(azurerm_(subnet|virtual_network|kubernetes_cluster)|azapi_resource)
    | terraform_remote_state
    | /(subnets|virtual[Nn]etworks/|managed[Cc]lusters/(?u:[^aA]))
    | virtual_network_name"?\s*[=:]\s*("|var\.|local\.|each\.)"#;

/// Matches a call that may read a data file, such as `file(`, `fileset(` or `templatefile(`.
const FILE_READ: &str = r"(?-u)file\w*\s*\(";

/// The roots that the paths select, each list in path order.
pub(crate) struct SelectedRoots<'p> {
    pub(crate) roots: Vec<&'p Path>,
    /// If a data file such as `config.yaml` was named, the other roots that call `file()`. Only
    /// evaluating them tells whether they read it.
    pub(crate) possible_readers: Vec<&'p Path>,
}

/// The runs of the [`SelectedRoots`].
pub(crate) struct SelectedRuns {
    pub(crate) runs: Vec<RunSpec>,
    pub(crate) possible_readers: Vec<RunSpec>,
}

/// Finds the roots and runs that use given paths.
#[derive(Clone, Copy)]
pub(crate) struct Selector<'p> {
    pub(crate) project: &'p Project<'p>,
    pub(crate) roots: &'p Roots<'p>,
    pub(crate) var_files: &'p VarFiles<'p>,
    pub(crate) runs: &'p Runs<'p>,
}

impl Selector<'_> {
    /// The roots that use a file which was named, or which lies in a folder that was.
    pub(crate) fn selected_roots(&self) -> SelectedRoots<'_> {
        let Project {
            named,
            repository,
            units,
            ..
        } = self.project;
        let files = self.named_files();
        // Parse them in parallel now. They are all needed later, one at a time.
        parallel::for_each(&files, |(_, file)| {
            if let (Ok(target), false) = (file.target(), file.role == FileRole::VarFileTemplate) {
                repository.parsed(target).ok();
            }
        });
        let mut roots = self.roots_with(&files);
        roots.extend(self.roots_of_deleted_files());
        roots.extend(roots_loading(self.project, |file| named.covers(file)));
        let used_by_units = units.used().filter(|path| named.covers(path));
        roots.extend(used_by_units.flat_map(|path| units.using(path)));
        roots.stable_sort();
        roots.dedup();

        let mut possible_readers = Vec::new();
        let is_data = |file: &PathBuf| FileRole::of_path(file) != Some(FileRole::Configuration);
        if named.files.iter().any(is_data) {
            possible_readers = self.roots_reading_files();
            possible_readers.retain(|reader| roots.binary_search(reader).is_err());
        }
        SelectedRoots {
            roots,
            possible_readers,
        }
    }

    /// The runs of `selected`, after `--var`, `--var-file` and `--environment` are applied. A flag
    /// that applies to none of them is a usage error.
    pub(crate) fn selected_runs(
        &self,
        selected: &SelectedRoots<'_>,
    ) -> Result<SelectedRuns, Error> {
        let SelectedRoots {
            roots,
            possible_readers,
        } = selected;
        let mode = self.project.options.paths_mode;
        if mode != PathsMode::AtBase {
            explicit_environments::validate(self.project, roots)?;
        }
        if mode == PathsMode::Named {
            self.require_terraform()?;
        }
        let runs = self.narrowed_runs(&[&roots[..], possible_readers].concat())?;
        let is_selected = |run: &RunSpec| roots.binary_search(&run.root.as_path()).is_ok();
        let (runs, possible_readers) = runs.into_iter().partition(is_selected);
        Ok(SelectedRuns {
            runs,
            possible_readers,
        })
    }

    /// Returns an error if a named folder holds nothing to check.
    fn require_terraform(&self) -> Result<(), Error> {
        let Project {
            named,
            repository,
            units,
            tree,
            ..
        } = self.project;
        for folder in &named.folders {
            let mut files = tree.below(folder).iter().flat_map(Folder::files);
            if files.all(|file| file.role == FileRole::VarFileTemplate)
                && !units.used().any(|path| path.starts_with(folder))
            {
                let path = repository.display_path(folder);
                return Err(Error::NoTerraform { path });
            }
        }
        Ok(())
    }

    /// The runs of `roots`, after `--var`, `--var-file` and `--environment` are applied.
    ///
    /// A git hook passes the same flags whichever files changed, so `--environment prod` must not
    /// fail because the changed root has no `prod`. For a hook, a flag only has to apply to some
    /// root of the repository.
    fn narrowed_runs(&self, roots: &[&Path]) -> Result<Vec<RunSpec>, Error> {
        let options = self.project.options;
        let has_flags = options.environment.is_some() || !options.overrides.is_empty();
        let is_hook = options.paths_mode == PathsMode::Changed && has_flags && !roots.is_empty();
        let every_root = is_hook.then(|| self.all_roots());
        let candidates = every_root.as_deref().unwrap_or(roots);
        self.runs.apply_flags(candidates)?;
        let runs = parallel::map(candidates, |root| self.runs.of(root).to_vec());
        let mut runs: Vec<_> = runs.flatten().collect();
        self.keep_environment(&mut runs)?;
        let wanted: FxHashSet<_> = roots.iter().copied().collect();
        runs.retain(|run| wanted.contains(&*run.root) && !self.project.is_never_applied(&run.root));
        Ok(runs)
    }

    /// The roots that may have used a deleted file: those that use its folder, and the units below
    /// that folder, which may have found it with `find_in_parent_folders`.
    fn roots_of_deleted_files(&self) -> impl Iterator<Item = &Path> {
        let deleted = self.project.named.deleted.iter();
        let loaded = deleted.filter(|file| FileRole::of_path(file).is_some());
        let folders = loaded.filter_map(|file| self.project.tree.folder(file.parent()?));
        let roots = self
            .roots
            .using(folders)
            .into_iter()
            .map(|root| &*root.path);

        let is_shared = |file: &&PathBuf| {
            FileRole::of_path(file).is_some_and(FileRole::is_var_file)
                || file.extension().is_some_and(|extension| extension == "hcl")
        };
        let shared = self.project.named.deleted.iter().filter(is_shared);
        let parents: FxHashSet<_> = shared.filter_map(|file| file.parent()).collect();
        let is_below = move |unit: &&Path| unit.ancestors().any(|parent| parents.contains(parent));
        let folders = self
            .project
            .named
            .deleted
            .iter()
            .filter_map(|file| file.parent());
        let copies = folders.flat_map(|folder| self.project.units.using(folder));
        roots
            .chain(copies)
            .chain(self.project.units.folders().filter(is_below))
    }

    /// The files that were named or lie in a folder that was, and the symlinks to them.
    pub(crate) fn named_files(&self) -> Vec<(&Folder, &FolderFile)> {
        let is_named = |(_, file): &(_, &FolderFile)| {
            self.project.named.covers(&file.path)
                || file
                    .target()
                    .is_ok_and(|target| target != file.path && self.project.named.covers(target))
        };
        self.project.tree.files().filter(is_named).collect()
    }

    /// The roots that use the file at `path`.
    pub(crate) fn roots_with_file(&self, path: &Path) -> Vec<&Path> {
        let mut roots = self.roots_with(self.project.tree.file(path).as_slice());
        roots.extend(self.project.units.using(path));
        roots
    }

    /// The roots that an edit of the file at `path` may affect, in path order. It leaves out the
    /// readers of a data file if every root is selected, since evaluation has shown who they are.
    pub(crate) fn roots_affected_by(&self, path: &Path) -> Vec<&Path> {
        let mut roots = self.roots_with_file(path);
        roots.extend(roots_loading(self.project, |file| file == path));
        if FileRole::of_path(path).is_none() && roots.is_empty() && !self.is_wholly_selected() {
            roots = self.roots_reading_files();
        }
        roots.stable_sort();
        roots.dedup();
        roots
    }

    fn roots_reading_files(&self) -> Vec<&Path> {
        static PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(FILE_READ).ok());
        self.roots_matching(PATTERN.as_ref())
    }

    /// The roots that use any of `files`, in path order.
    fn roots_with<'p>(&'p self, files: &[(&'p Folder, &'p FolderFile)]) -> Vec<&'p Path> {
        let claims = parallel::map(files, |&(folder, file)| match file.role {
            role if role.is_terraform() || role == FileRole::Unit => (Some(folder), &[][..]),
            // The units that a stack generates list its file among those that they use.
            FileRole::UnitStack => (None, &[][..]),
            FileRole::AutoVarFile(_) if self.project.takes_variables(folder) => {
                (Some(folder), &[][..])
            }
            _ => (
                None,
                self.var_files.claimants(folder, file).unwrap_or_default(),
            ),
        });
        let (mut folders, claimants): (Vec<_>, Vec<_>) = claims.unzip();
        folders.dedup_by_key(|folder| folder.map(std::ptr::from_ref));
        let users = self.roots.using(folders.into_iter().flatten());
        let users = users.into_iter().map(|root| &root.path);
        let mut roots: Vec<_> = users
            .chain(claimants.into_iter().flatten())
            .map(|root| &**root)
            .chain(
                files
                    .iter()
                    .filter_map(|(folder, file)| self.root_with_example(folder, file)),
            )
            .collect();
        roots.stable_sort();
        roots.dedup();
        roots
    }

    /// The root that is checked with `file`, if that is an example var file.
    fn root_with_example<'p>(&self, folder: &'p Folder, file: &FolderFile) -> Option<&'p Path> {
        let root = examples::root_of(self.var_files, folder, file)?;
        self.project
            .tree
            .folder(root)
            .filter(|root| self.roots.is_root(root))?;
        let is_used = |run: &RunSpec| run.variant.example.as_ref() == Some(&file.path);
        self.runs.of(root).iter().any(is_used).then_some(root)
    }

    /// The roots that use a file whose text matches; every root if there is no pattern.
    fn roots_matching(&self, pattern: Option<&Regex>) -> Vec<&Path> {
        let matches = |(_, file): &(_, &FolderFile)| {
            // A file that is too large to read may hold anything.
            let text = self.project.text(file);
            text.zip(pattern)
                .is_none_or(|(text, pattern)| pattern.is_match(text))
        };
        let files: Vec<_> = self.project.tree.files().collect();
        let found = parallel::map(&files, |file| matches(file).then_some(*file));
        self.roots_with(&found.flatten().collect::<Vec<_>>())
    }

    /// Every root, in path order.
    pub(crate) fn all_roots(&self) -> Vec<&Path> {
        self.with_units(self.roots_matching(None))
    }

    /// The roots that may use a resource which another root creates.
    pub(crate) fn roots_with_lookups(&self) -> Vec<&Path> {
        static PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(LOOKUP).ok());
        // A unit's inputs may come from any file, so its own text proves nothing.
        self.with_units(self.roots_matching(PATTERN.as_ref()))
    }

    fn with_units<'p>(&'p self, mut roots: Vec<&'p Path>) -> Vec<&'p Path> {
        roots.extend(self.project.units.folders());
        roots.stable_sort();
        roots.dedup();
        roots
    }

    /// Whether every folder lies in one that was named.
    pub(crate) fn is_wholly_selected(&self) -> bool {
        self.project
            .tree
            .folders()
            .iter()
            .all(|folder| self.project.named.covers(&folder.path))
    }

    /// Drops the runs that `--environment` does not select.
    fn keep_environment(&self, runs: &mut Vec<RunSpec>) -> Result<(), Error> {
        let Some(name) = &self.project.options.environment else {
            return Ok(());
        };
        if self.project.options.paths_mode != PathsMode::AtBase
            && !runs.is_empty()
            && !runs.iter().any(|run| run.is_called(name))
        {
            let mut known: Vec<_> = runs
                .iter()
                .filter_map(|run| run.environment.as_deref())
                .collect();
            known.stable_sort();
            known.dedup();
            let known = match known.as_slice() {
                [] => "the selected roots have none".to_owned(),
                _ => format!("there are {}", known.join(", ")),
            };
            return Err(Error::usage(format!(
                "no environment is called `{name}`; {known}"
            )));
        }
        runs.retain(|run| run.is_called(name));
        Ok(())
    }
}
