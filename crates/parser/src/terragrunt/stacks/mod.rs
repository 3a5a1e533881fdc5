//! Terragrunt stacks: the units that `terragrunt stack generate` would write.
//!
//! Nothing is written. Each unit and nested stack is a [copy](Repository::copy) of its source, at
//! the path that Terragrunt would give it. Its `values` and `autoinclude` are kept here, and not in
//! files, so they still point at the stack file.

mod file;
mod generator;
mod origin;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use akslint_eval::{Limit, Text, Value};
use akslint_model::sort::StableSort;
use akslint_model::{Location, Unknown, paths};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::generator::Generator;
use super::config::StackBlock;
use super::context::{UsedFile, VALUES_FILE};
use super::presence::Presence;
use crate::fs::{Folder, Repository};

/// The folder beside a stack file that Terragrunt generates into.
pub(crate) const GENERATED_FOLDER: &str = ".terragrunt-stack";

/// All that the stacks of a repository generate.
#[derive(Default)]
pub(super) struct Stacks<'s> {
    generated: FxHashMap<PathBuf, Generated<'s>>,
    /// For the folder of each stack that was read, the names and folders of its units.
    units: FxHashMap<PathBuf, Vec<(Text, PathBuf)>>,
    /// The folders that are the source of a `unit` or `stack` block.
    catalog: FxHashSet<PathBuf>,
}

/// A unit or a stack, as its stack sets it up.
#[derive(Clone, Default)]
pub(super) struct Generated<'s> {
    /// Whether it is a stack. One that cannot be read is not: it becomes a unit that says so.
    is_stack: bool,
    /// The folder that it is a copy of.
    pub(super) original: Option<PathBuf>,
    /// Its `values`, and the stack file that they stand in for.
    values: Option<(Value, PathBuf)>,
    pub(super) autoinclude: Option<StackBlock<'s>>,
    /// The headers of the blocks that lead to it, outermost first.
    pub(super) calls: Vec<Location>,
    /// The files that those blocks' stacks use.
    pub(super) files: Arc<[UsedFile]>,
    pub(super) presence: Presence,
    /// A `source` or `for_each` on the way to it that depends on the default of `get_env`.
    pub(super) assumed: Option<Location>,
    /// Why its original may differ from the source that Terragrunt fetches.
    pub(super) inexact: Option<Arc<Unknown>>,
    pub(super) unread: Option<Unread>,
    pub(super) exceeded_limit: Option<(Limit, Location)>,
}

/// A source or a stack file that cannot be read.
#[derive(Clone)]
pub(super) struct Unread {
    /// The known parts of the source.
    pub(super) source: String,
    pub(super) cause: Unknown,
    pub(super) may_hold_aks: bool,
}

impl<'s> Stacks<'s> {
    pub(super) fn unit(&self, folder: &Path) -> Option<&Generated<'s>> {
        self.generated.get(folder).filter(|found| !found.is_stack)
    }

    pub(super) fn is_generated(&self, folder: &Path) -> bool {
        self.generated
            .get(folder)
            .is_some_and(|found| !found.calls.is_empty())
    }

    pub(super) fn is_catalog(&self, folder: &Path) -> bool {
        self.catalog.contains(folder) && !self.generated.contains_key(folder)
    }

    /// The names and folders of the units of the stack in `folder`, if there is one.
    pub(super) fn units_of(&self, folder: &Path) -> Option<&[(Text, PathBuf)]> {
        let units = self
            .units
            .get(folder)
            .filter(|_| self.unit(folder).is_none());
        units.map(Vec::as_slice)
    }

    /// For the unit in `folder`, if it cannot be read and may hold AKS: the `values` that are paths
    /// of other units, such as `network_path = "../network"`. It probably depends on those.
    pub(super) fn likely_dependencies(&self, folder: &Path) -> Vec<(&Text, PathBuf)> {
        let unit = self
            .unit(folder)
            .filter(|unit| unit.unread.as_ref().is_some_and(|it| it.may_hold_aks));
        let values = unit.and_then(|unit| unit.values.as_ref()?.0.as_mapping());
        let named = values
            .into_iter()
            .flatten()
            .filter_map(|(name, value)| Some((name, paths::resolve(folder, value.as_str()?))));
        named
            .filter(|(_, other)| other != folder && self.unit(other).is_some())
            .collect()
    }

    /// If a stack would write a values file at `path`: the values, and the stack file.
    pub(super) fn values_file(&self, path: &Path) -> Option<(&Value, &Path)> {
        let folder = path.parent().filter(|_| path.ends_with(VALUES_FILE))?;
        let (values, stack_file) = self.generated.get(folder)?.values.as_ref()?;
        Some((values, stack_file))
    }

    /// The files that decide what is generated in `folder`.
    pub(super) fn files_of(&self, folder: &Path) -> &[UsedFile] {
        self.generated.get(folder).map_or(&[], |found| &found.files)
    }

    /// Puts the generated units among the `folders` that were found, in place of whatever an
    /// earlier `terragrunt stack generate` has left there.
    pub(super) fn add_units(&self, repository: &Repository<'_>, folders: &mut Vec<Folder>) {
        if self.generated.is_empty() {
            return;
        }
        folders.retain(|folder| !self.is_left_over(repository, &folder.path));
        let units = self.generated.iter().filter(|(_, found)| !found.is_stack);
        folders.extend(units.map(|(path, _)| {
            Folder::new(
                repository,
                path,
                repository.listing(path).unwrap_or_default(),
            )
        }));
        folders.stable_sort_by(|one, other| one.path.cmp(&other.path));
    }

    /// Whether the files in `folder` come from an earlier `terragrunt stack generate`.
    fn is_left_over(&self, repository: &Repository<'_>, folder: &Path) -> bool {
        let is_copied = || {
            repository
                .target(folder)
                .is_ok_and(|(target, _)| target != folder)
        };
        let is_output = |path: &Path| {
            let stack = path.parent().filter(|_| path.ends_with(GENERATED_FOLDER));
            stack.is_some_and(|stack| self.units.contains_key(stack))
        };
        self.unit(folder).is_some()
            || self.is_generated(folder)
            || (folder.ancestors())
                .any(|path| is_output(path) || self.is_generated(path) && is_copied())
    }
}
