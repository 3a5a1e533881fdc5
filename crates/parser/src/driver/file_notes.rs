//! Collects the facts that are about files and not resources: syntax errors, ignore comments, and
//! var files that no root uses.

use std::path::Path;

use akslint_model::{
    Gap, Inventory, Location, Resource, RunId, SyntaxError, UnclaimedFile, Unknown,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::context::Context;
use crate::discovery::{Project, RunSpec, Selector, Unclaimed};
use crate::error::Error;
use crate::fs::{FileError, FileRole};
use crate::terragrunt::Unit;

/// Adds the notes on the files of `runs`, and on the named var files, to `inventory`.
pub(super) fn collect(
    context: &Context<'_>,
    runs: &[(RunId, RunSpec)],
    inventory: &mut Inventory,
) -> Result<(), Error> {
    let project = context.project;
    let selected = runs.iter().filter(|(run, _)| inventory[*run].selected);
    let mut notes = FileNotes {
        project,
        selector: &context.selector,
        fully_checked: selected
            .filter(|_| !context.is_narrowed())
            .map(|(run, spec)| (&*spec.root, *run))
            .collect(),
        seen: FxHashSet::default(),
        inventory,
    };
    let mut modules = FxHashSet::default();
    for (run, spec) in runs {
        let folders = project.module_folders(&spec.root);
        let unvisited: Vec<_> = folders.filter(|folder| modules.insert(*folder)).collect();
        let first_visit = unvisited.last().filter(|_| notes.inventory[*run].selected);
        let broken = first_visit.and_then(|_| project.modules.remotes.broken_manifest(&spec.root));
        notes
            .inventory
            .extraction
            .syntax_errors
            .extend(broken.cloned());
        for loaded in project.modules.closure(unvisited) {
            if let Some(error) = &loaded.failure {
                notes.fail(*run, error)?;
            }
            for file in loaded.folder.with_role(FileRole::Configuration) {
                notes.visit(*run, &file.path, file.target().ok())?;
            }
        }
        let unit = project.units.get(&spec.root);
        for file in unit.into_iter().flat_map(Unit::parsed_files) {
            notes.visit(*run, file, Some(file))?;
        }
        for file in spec.var_files() {
            notes.visit(*run, file, project.var_file_target(file))?;
        }
    }
    notes.unclaimed()
}

struct FileNotes<'n> {
    project: &'n Project<'n>,
    selector: &'n Selector<'n>,
    /// The roots that were checked in every environment, each with one of its runs.
    fully_checked: FxHashMap<&'n Path, RunId>,
    seen: FxHashSet<&'n Path>,
    inventory: &'n mut Inventory,
}

impl<'n> FileNotes<'n> {
    /// Records the ignore comments or the error of the file at `path`. `target` is its resolved
    /// path, or `None` if it is a symlink that is broken or leads out of the repository.
    fn visit(&mut self, run: RunId, path: &'n Path, target: Option<&'n Path>) -> Result<(), Error> {
        if !self.seen.insert(target.unwrap_or(path)) {
            return Ok(());
        }
        let Some(target) = target else {
            self.unreachable(run, path);
            return Ok(());
        };
        match self.project.repository.parsed(target) {
            Ok(file) if file.ignores.is_empty() => {}
            Ok(file) => {
                let users = self.selector.roots_with_file(path);
                let fully_checked = users
                    .iter()
                    .all(|root| self.fully_checked.contains_key(root));
                self.inventory
                    .extraction
                    .ignores
                    .extend(file.ignores.iter().cloned().map(|mut comment| {
                        comment.fully_checked = fully_checked && self.project.named.covers(path);
                        comment
                    }));
            }
            Err(FileError::Failed(error)) => self.fail(run, error)?,
            Err(FileError::Syntax(error)) if self.inventory[run].selected => {
                let root = self.inventory[run].root.clone();
                let error = SyntaxError::new(root, &error.message, error.location.clone());
                self.inventory.extraction.syntax_errors.push(error);
            }
            Err(FileError::Syntax(_)) => {}
        }
        Ok(())
    }

    /// Returns `error` if `run` is selected. A run that is read only for its links must not stop
    /// the check.
    fn fail(&self, run: RunId, error: &Error) -> Result<(), Error> {
        if self.inventory[run].selected {
            return Err(error.clone());
        }
        Ok(())
    }

    fn unreachable(&mut self, run: RunId, path: &Path) {
        let display_path = self.project.repository.display_path(path);
        let reason = format!("{display_path} is a symlink to nothing inside the repository");
        self.add_gap(run, Unknown::new(reason, Location::opaque(display_path)));
    }

    /// Adds a gap if the unclaimed var file at `path` nearly matches the root around it. It is then
    /// probably an environment that is out of date.
    fn report_near_miss(&mut self, path: &Path) {
        let root = self.selector.var_files.near_miss(path);
        if let Some(&run) = root.and_then(|root| self.fully_checked.get(root)) {
            let reason =
                "its root declares some of its variables, but not most of them with types that fit";
            let file = Location::opaque(self.project.repository.display_path(path));
            let help = "If it is an environment, correct it or name it with --var-file. If not, exclude it in akslint.toml.";
            self.add_gap(run, Unknown::new(reason, file).with_help(help));
        }
    }

    /// Notes that the file of `cause` was not checked.
    fn add_gap(&mut self, run: RunId, cause: Unknown) {
        let mut resource = Resource::new(run, cause.location.path());
        resource.location = cause.location.clone();
        self.inventory
            .extraction
            .gaps
            .push(Gap::new(resource, cause.into()));
    }

    /// Records each named var file that no run loaded, and why.
    fn unclaimed(mut self) -> Result<(), Error> {
        let repository = self.project.repository;
        for (folder, file) in self.selector.named_files() {
            let target = file.target().unwrap_or(&file.path);
            if !file.role.is_var_file() || self.seen.contains(target) {
                continue;
            }
            let Err(why) = self.selector.var_files.claimants(folder, file) else {
                continue;
            };
            let is_unreadable = why == Unclaimed::Unreadable && file.target().is_ok();
            match is_unreadable.then(|| repository.parsed(target)) {
                Some(Err(FileError::Failed(error))) => return Err(error.clone()),
                Some(Err(FileError::Syntax(error))) => {
                    let folder = repository.display_path(&folder.path);
                    let mut error =
                        SyntaxError::new(folder, &error.message, error.location.clone());
                    error.discovered = true;
                    self.inventory.extraction.syntax_errors.push(error);
                }
                _ => {}
            }
            if why == Unclaimed::NoMatchingRoot {
                self.report_near_miss(&file.path);
            }
            let unclaimed =
                UnclaimedFile::new(repository.display_path(&file.path), why.to_string());
            self.inventory.extraction.unclaimed.push(unclaimed);
        }
        Ok(())
    }
}
