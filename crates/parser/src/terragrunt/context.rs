//! The state of evaluating one unit: the files that it uses, and the results of
//! `read_terragrunt_config`.

use std::cell::{Cell, RefCell};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use akslint_eval::syntax::File;
use akslint_eval::{
    ConstantsOnly, Eval, EvalHost, Evaluator, FileRead, Limit, Memo, Module, ModuleCall, Value,
};
use akslint_model::sort::distinct;
use akslint_model::{Location, Unknown};
use rustc_hash::FxHashMap;

use super::config::Config;
use super::stacks::Stacks;
use crate::fs::{EntryKind, Repository, Unreachable};
use crate::options::{Options, PathsMode};

/// The names of a unit's file. Terragrunt takes the first that exists.
pub(super) const UNIT_FILES: [&str; 2] = ["terragrunt.hcl.json", "terragrunt.hcl"];

pub(crate) const STACK_FILE: &str = "terragrunt.stack.hcl";

/// The file in which a stack writes the `values` of a unit or a nested stack.
pub(super) const VALUES_FILE: &str = "terragrunt.values.hcl";

/// Returns the outputs of the unit in a folder, for the `dependency` block at a location.
pub(crate) type Outputs<'o> = &'o dyn Fn(&Path, &Location) -> Value;

/// Everything that the expressions of one unit can reach.
pub(super) struct UnitContext<'s, 'w> {
    pub(super) evaluator: &'s Evaluator<'w>,
    pub(super) repository: &'s Repository<'s>,
    pub(super) options: &'s Options,
    pub(super) log: &'s FileLog<'s>,
    pub(super) shared: &'s SharedReads,
    pub(super) stacks: &'s Stacks<'s>,
    /// The folder of the unit, or of the stack.
    pub(super) folder: &'s Path,
    pub(super) outputs: Outputs<'s>,
    pub(super) reads: UnitReads,
}

/// Caches the results of `read_terragrunt_config` that are the same for every unit, each with the
/// files that it used. A thousand units may read one large `env.hcl`.
#[derive(Default)]
pub(super) struct SharedReads(Mutex<FxHashMap<PathBuf, (Value, Vec<UsedFile>)>>);

/// Caches the results of `read_terragrunt_config` for one unit.
#[derive(Default)]
pub(super) struct UnitReads {
    results: Memo<Value>,
    /// Counts the calls of [`UnitContext::depends_on_unit`]. A result during which it did not change
    /// can go into [`SharedReads`].
    unit_dependencies: Cell<usize>,
}

/// The files that a unit has used so far.
pub(super) struct FileLog<'l> {
    repository: &'l Repository<'l>,
    files: RefCell<Vec<UsedFile>>,
    /// Values in [`SharedReads`] go on to the evaluators of runs, which may compare them.
    pub(super) compares_unknowns: bool,
}

/// A file that a unit uses, with its symlinks followed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct UsedFile {
    pub(super) path: PathBuf,
    pub(super) usage: FileUse,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum FileUse {
    /// By an `include` block.
    Included,
    /// By `read_terragrunt_config`, or as a var file.
    Parsed,
    /// By a function such as `file`.
    Data,
}

impl<'s> UnitContext<'s, '_> {
    /// The syntax tree of the file at `path`, or else an unknown at `location` that says why not.
    pub(super) fn parsed(
        &self,
        path: &Path,
        usage: FileUse,
        location: &Location,
    ) -> Result<&'s File, Value> {
        let because = |why: &dyn std::fmt::Display| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            Value::unknown(format!("{name} {why}"), location.clone())
        };
        let target = self.file(path).map_err(|why| because(&why))?;
        self.log.record(target, usage);
        let file = self.repository.parsed(target);
        Ok(file.map_err(|_| because(&"cannot be read"))?)
    }

    /// Resolves `path`. For a git hook a missing path is logged too, so that the commit which
    /// deletes a file selects the units that looked for it.
    pub(super) fn target(&self, path: &Path) -> Result<(&'s Path, EntryKind), Unreachable> {
        if let Some((_, stack_file)) = self.stacks.values_file(path) {
            return Ok((stack_file, EntryKind::File));
        }
        let target = self.repository.target(path);
        if target == Err(Unreachable::Missing) && self.options.paths_mode == PathsMode::Changed {
            self.log.record(path, FileUse::Data);
        }
        target
    }

    /// As [`Self::target`], but a folder counts as missing.
    pub(super) fn file(&self, path: &Path) -> Result<&'s Path, Unreachable> {
        match self.target(path)? {
            (_, EntryKind::Folder) => Err(Unreachable::Missing),
            (target, _) => Ok(target),
        }
    }

    /// The unit's file if `path` is a folder that has one; otherwise `path`.
    pub(super) fn configuration_at(&self, path: PathBuf) -> PathBuf {
        if self.file(&path).is_ok() {
            return path;
        }
        let mut files = UNIT_FILES.iter().map(|name| path.join(name));
        files.find(|file| self.file(file).is_ok()).unwrap_or(path)
    }

    /// The configuration at `path` as an object, for the call at `location`.
    pub(super) fn read(&self, path: &Path, location: &Location) -> Eval {
        if let Some((values, _)) = self.stacks.values_file(path) {
            self.log
                .extend(self.stacks.files_of(path.parent().unwrap_or(path)));
            return Ok(values.clone());
        }
        if let Some((value, files)) = self.shared.lock().get(path) {
            self.evaluator.spend(files.len() * Limit::FILE_ACCESS)?;
            self.log.extend(files);
            return Ok(value.clone());
        }
        let (unit_dependencies, logged) = (
            self.reads.unit_dependencies.get(),
            self.log.files.borrow().len(),
        );
        let mut is_fresh = false;
        let value = self.reads.results.get(&path.to_string_lossy(), || {
            let config = Config::new(self, path, location);
            is_fresh = config.own.file.is_ok();
            match path.file_name().and_then(OsStr::to_str) {
                Some(VALUES_FILE) => Ok(config.own().values_object()),
                Some(STACK_FILE) => config.own().stack_object(location),
                _ => config.own().object(location),
            }
        })?;
        let is_shareable = is_fresh && unit_dependencies == self.reads.unit_dependencies.get();
        match value {
            Some(value) if is_shareable && self.evaluator.exceeded_limit().is_none() => {
                let result = (value, self.log.since(logged));
                let mut shared = self.shared.lock();
                Ok(shared.entry(path.to_owned()).or_insert(result).0.clone())
            }
            value => {
                self.depends_on_unit();
                Ok(value.unwrap_or_else(|| {
                    Value::unknown("this configuration reads itself", location.clone())
                }))
            }
        }
    }

    /// Notes that what is being evaluated may differ between units.
    pub(super) fn depends_on_unit(&self) {
        let unit_dependencies = &self.reads.unit_dependencies;
        unit_dependencies.set(unit_dependencies.get() + 1);
    }

    /// If `value` is a dependency's `outputs`, which is a lazy module instance, evaluates it into
    /// an object. Any other value is returned as it is.
    pub(super) fn expand_outputs(&self, value: Value) -> Value {
        let Some(instance) = value.as_instance() else {
            return value;
        };
        let header = self.evaluator.instance(instance).header();
        self.evaluator.call_function("merge", &[value], &header)
    }
}

impl SharedReads {
    fn lock(&self) -> MutexGuard<'_, FxHashMap<PathBuf, (Value, Vec<UsedFile>)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<'l> FileLog<'l> {
    pub(super) fn new(repository: &'l Repository<'l>) -> Self {
        Self {
            repository,
            files: RefCell::default(),
            compares_unknowns: false,
        }
    }

    pub(super) fn record(&self, target: &Path, usage: FileUse) {
        let path = target.to_owned();
        self.files.borrow_mut().push(UsedFile { path, usage });
    }

    pub(super) fn extend(&self, files: &[UsedFile]) {
        self.files.borrow_mut().extend_from_slice(files);
    }

    /// The files that were logged after the first `count`, sorted and deduplicated.
    pub(super) fn since(&self, count: usize) -> Vec<UsedFile> {
        distinct(self.files.borrow()[count..].to_vec())
    }
}

impl EvalHost for FileLog<'_> {
    fn compares_unknowns(&self) -> bool {
        self.compares_unknowns
    }

    fn module(&self, call: &ModuleCall<'_>) -> Result<&Module, Unknown> {
        ConstantsOnly.module(call)
    }

    fn read_file(&self, path: &Path) -> FileRead {
        if let Ok((target, _)) = self.repository.target(path) {
            self.record(target, FileUse::Data);
        }
        self.repository.data(path)
    }

    fn list_files(&self, folder: &Path) -> Option<Vec<String>> {
        self.repository.files_below(folder)
    }
}
