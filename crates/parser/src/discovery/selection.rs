//! The runs that the options select, and the roots that may be linked to them.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;
use rustc_hash::FxHashSet;

use super::{Project, RunSpec};
use crate::Error;
use crate::file_names::Role;
use crate::folder::{Folder, FolderFile};

/// Text by which a folder may use a network or cluster that it does not create.
const LOOKUP: &str = r#"(?x-u)
      data\.(azurerm_(subnet|virtual_network|kubernetes_cluster)|azapi_resource)
    | terraform_remote_state
    | /(subnets|virtual[Nn]etworks/|managed[Cc]lusters/(?u:[^aA]))
    | virtual_network_name"?\s*[=:]\s*("|var\.|local\.|each\.)"#;

/// Text by which a folder may read a data file.
const FILE_READ: &str = r"(?-u)file\w*\s*\(";

/// The runs that the options select.
pub(crate) struct Selection {
    pub(crate) runs: Vec<RunSpec>,
    /// Runs that are selected only if they turn out to read a file that was named.
    pub(crate) possible_readers: Vec<RunSpec>,
}

impl Project<'_> {
    pub(crate) fn select(&self) -> Result<Selection, Error> {
        let named = self.named_files();
        named.par_iter().for_each(|(_, file)| {
            if let (Ok(target), false) = (file.target(), file.role == Role::ValuesTemplate) {
                self.repository.parsed(target).ok();
            }
        });
        let mut roots = self.roots_with(&named);
        roots.extend(self.roots_losing_files());
        roots.extend(self.roots_loading(|file| self.targets.cover(file)));
        let used: Vec<_> = self
            .units
            .used()
            .filter(|it| self.targets.cover(it))
            .collect();
        roots.extend(used.iter().flat_map(|it| self.units.using(it)));
        roots.sort_unstable();
        roots.dedup();
        if !self.options.is_earlier {
            self.vet_environments(&roots)?;
        }
        for folder in &self.targets.folders {
            if !self.options.paths_are_changes
                && !self.options.is_earlier
                && !used.iter().any(|it| it.starts_with(folder))
                && self
                    .folders_below(folder)
                    .iter()
                    .all(|it| it.files.iter().all(|it| it.role == Role::ValuesTemplate))
            {
                let path = self.repository.shown(folder);
                return Err(Error::NoTerraform { path });
            }
        }
        let mut readers = Vec::new();
        let is_data = |file: &PathBuf| role_of(file) != Some(Role::Configuration);
        if self.targets.files.iter().any(is_data) {
            static PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(FILE_READ).ok());
            readers = self.roots_matching(PATTERN.as_ref());
            readers.retain(|reader| roots.binary_search(reader).is_err());
        }
        let runs = self.narrowed_runs(&[roots.as_slice(), &readers].concat())?;
        let is_named = |run: &RunSpec| roots.binary_search(&run.root.as_path()).is_ok();
        let (runs, possible_readers) = runs.into_iter().partition(is_named);
        Ok(Selection {
            runs,
            possible_readers,
        })
    }

    /// The runs of `roots` under `--var`, `--var-file` and `--environment`. A hook passes the same
    /// flags whatever has changed, so they then mean what they do in a check of every root.
    fn narrowed_runs(&self, roots: &[&Path]) -> Result<Vec<RunSpec>, Error> {
        let options = self.options;
        let has_flags = options.environment.is_some() || !options.overrides.is_empty();
        let is_hook = options.paths_are_changes && has_flags && !roots.is_empty();
        let every_root = is_hook.then(|| self.all_roots());
        let candidates = every_root.as_deref().unwrap_or(roots);
        let overrides = self.overrides_for(candidates)?;
        let each = candidates.par_iter().zip(&overrides);
        let mut runs: Vec<_> = each
            .flat_map_iter(|(root, given)| self.runs_of(root, given))
            .collect();
        self.keep_environment(&mut runs)?;
        let wanted: FxHashSet<_> = roots.iter().copied().collect();
        runs.retain(|run| wanted.contains(&*run.root));
        Ok(runs)
    }

    /// The roots that may have used a file which is gone: those of its folder, and the units that
    /// would have found it in a parent folder.
    fn roots_losing_files(&self) -> impl Iterator<Item = &Path> {
        let gone = self.targets.gone.iter();
        let loaded = gone.filter(|file| role_of(file).is_some());
        let folders = loaded.filter_map(|file| self.folder(file.parent()?));
        let roots = self.roots_using(folders).into_iter().map(|it| &*it.path);

        let is_shared = |file: &&PathBuf| {
            role_of(file).is_some_and(Role::holds_values)
                || file.extension().is_some_and(|it| it == "hcl")
        };
        let shared = self.targets.gone.iter().filter(is_shared);
        let parents: FxHashSet<_> = shared.filter_map(|file| file.parent()).collect();
        let is_below = move |unit: &&Path| unit.ancestors().any(|it| parents.contains(it));
        roots.chain(self.units.folders().filter(is_below))
    }

    /// The files that were named or lie in a folder that was, and the symlinks to them.
    pub(crate) fn named_files(&self) -> Vec<(&Folder, &FolderFile)> {
        let is_named = |(_, file): &(_, &FolderFile)| {
            self.targets.cover(&file.path)
                || file
                    .target()
                    .is_ok_and(|it| it != file.path && self.targets.cover(it))
        };
        self.files().filter(is_named).collect()
    }

    fn files(&self) -> impl Iterator<Item = (&Folder, &FolderFile)> {
        let folders = self.folders.iter();
        folders.flat_map(|folder| folder.files.iter().map(move |file| (folder, file)))
    }

    /// The roots that use the file at `path`.
    pub(crate) fn roots_with_file(&self, path: &Path) -> Vec<&Path> {
        let mut roots = self.roots_with(self.file(path).as_slice());
        roots.extend(self.units.using(path));
        roots
    }

    /// The roots that use any of `files`, in path order.
    fn roots_with<'p>(&'p self, files: &[(&'p Folder, &'p FolderFile)]) -> Vec<&'p Path> {
        let claims = files.par_iter().map(|&(folder, file)| match file.role {
            Role::Configuration | Role::Unit => (Some(folder), &[][..]),
            Role::AutoValues(_) if self.takes_variables(folder) => (Some(folder), &[][..]),
            _ => (None, self.claimants(folder, file).unwrap_or_default()),
        });
        let (mut folders, claimants): (Vec<_>, Vec<_>) = claims.unzip();
        folders.dedup_by_key(|folder| folder.map(std::ptr::from_ref));
        let users = self.roots_using(folders.into_iter().flatten());
        let users = users.into_iter().map(|root| &root.path);
        let mut roots: Vec<_> = users
            .chain(claimants.into_iter().flatten())
            .map(|it| &**it)
            .collect();
        roots.sort_unstable();
        roots.dedup();
        roots
    }

    /// The roots that use a file whose text matches; every root if there is no pattern.
    fn roots_matching(&self, pattern: Option<&Regex>) -> Vec<&Path> {
        let matches = |(_, file): &(_, &FolderFile)| {
            let text = file
                .target()
                .ok()
                .and_then(|it| self.repository.text(it).ok());
            text.is_some_and(|it| pattern.is_none_or(|pattern| pattern.is_match(it.text())))
        };
        let files: Vec<_> = self.files().collect();
        self.roots_with(&files.into_par_iter().filter(matches).collect::<Vec<_>>())
    }

    /// Every root, in path order.
    pub(crate) fn all_roots(&self) -> Vec<&Path> {
        self.roots_matching(None)
    }

    /// The roots that may use what another creates.
    pub(crate) fn roots_with_lookups(&self) -> Vec<&Path> {
        static PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(LOOKUP).ok());
        let mut roots = self.roots_matching(PATTERN.as_ref());
        // What a unit is given may be written in any file.
        roots.extend(self.units.folders());
        roots.sort_unstable();
        roots.dedup();
        roots
    }

    /// Whether every folder lies in one that was named.
    pub(crate) fn is_wholly_selected(&self) -> bool {
        self.folders
            .iter()
            .all(|folder| self.targets.cover(&folder.path))
    }

    fn keep_environment(&self, runs: &mut Vec<RunSpec>) -> Result<(), Error> {
        let Some(name) = &self.options.environment else {
            return Ok(());
        };
        if !self.options.is_earlier
            && !runs.is_empty()
            && !runs.iter().any(|run| run.is_called(name))
        {
            let mut known: Vec<_> = runs
                .iter()
                .filter_map(|run| run.environment.as_deref())
                .collect();
            known.sort_unstable();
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

fn role_of(file: &Path) -> Option<Role> {
    file.file_name().and_then(Role::of)
}
