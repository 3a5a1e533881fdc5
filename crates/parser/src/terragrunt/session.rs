//! One reading of one unit: the files that it touches, and the other configurations that it reads.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use akslint_eval::syntax::File;
use akslint_eval::{
    ConstantsOnly, Eval, EvalHost, Evaluator, FileRead, Limit, Memo, Module, ModuleCall, Value,
};
use akslint_model::{Location, Unknown};
use rustc_hash::FxHashMap;

use super::config::Config;
use crate::fs::{EntryKind, Repository, Unreachable};
use crate::options::{Options, PathsMode};

/// The names of a unit's file. Terragrunt takes the first that exists.
pub(super) const UNIT_FILES: [&str; 2] = ["terragrunt.hcl.json", "terragrunt.hcl"];

/// Gives the outputs of the unit in a folder to the `dependency` block at a location.
pub(crate) type Outputs<'o> = &'o dyn Fn(&Path, &Location) -> Value;

pub(super) struct Session<'s, 'w> {
    pub(super) evaluator: &'s Evaluator<'w>,
    pub(super) repository: &'s Repository<'s>,
    pub(super) options: &'s Options,
    pub(super) log: &'s Log<'s>,
    pub(super) shared: &'s SharedReads,
    pub(super) folder: &'s Path,
    pub(super) outputs: Outputs<'s>,
    pub(super) reads: OwnReads,
}

/// What `read_terragrunt_config` gives, with the files behind it, where that is the same for every
/// unit. A thousand units may read one large `env.hcl`.
#[derive(Default)]
pub(super) struct SharedReads(Mutex<FxHashMap<PathBuf, (Value, Vec<UsedFile>)>>);

/// What `read_terragrunt_config` gives where that depends on the unit that asks.
#[derive(Default)]
pub(super) struct OwnReads {
    results: Memo<Value>,
    /// Goes up whenever a result may differ between units.
    particulars: Cell<usize>,
}

/// The files that a unit has used so far.
pub(super) struct Log<'l> {
    repository: &'l Repository<'l>,
    files: RefCell<Vec<UsedFile>>,
}

/// A file that a unit uses, with its symlinks followed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct UsedFile {
    pub(super) path: PathBuf,
    pub(super) usage: Usage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Usage {
    Included,
    Parsed,
    Data,
}

impl<'s> Session<'s, '_> {
    /// The syntax tree of the file at `path`, or else an unknown at `location` that says why not.
    pub(super) fn parsed(
        &self,
        path: &Path,
        usage: Usage,
        location: &Location,
    ) -> Result<&'s File, Value> {
        let because = |why: &dyn std::fmt::Display| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            Value::unknown(format!("{name} {why}"), location.clone())
        };
        let target = self.file(path).map_err(|why| because(&why))?;
        self.log.note(target, usage);
        let file = self.repository.parsed(target);
        Ok(file.map_err(|_| because(&"cannot be read"))?)
    }

    /// Where `path` leads. A change that deletes what was there concerns this unit too.
    pub(super) fn target(&self, path: &Path) -> Result<(&'s Path, EntryKind), Unreachable> {
        let target = self.repository.target(path);
        if target == Err(Unreachable::Missing) && self.options.paths_mode == PathsMode::Changed {
            self.log.note(path, Usage::Data);
        }
        target
    }

    /// Where the file at `path` leads.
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
        files.find(|it| self.file(it).is_ok()).unwrap_or(path)
    }

    /// The configuration at `path` as an object, for the call at `location`.
    pub(super) fn read(&self, path: &Path, location: &Location) -> Eval {
        if let Some((value, files)) = self.shared.lock().get(path) {
            self.evaluator.spend(files.len() * Limit::FILE_ACCESS)?;
            self.log.files.borrow_mut().extend_from_slice(files);
            return Ok(value.clone());
        }
        let (particulars, logged) = (self.reads.particulars.get(), self.log.files.borrow().len());
        let mut is_fresh = false;
        let value = self.reads.results.get(&path.to_string_lossy(), || {
            let config = Config::new(self, path, location);
            is_fresh = config.own.file.is_ok();
            config.own().object(location)
        })?;
        let is_common = is_fresh && particulars == self.reads.particulars.get();
        match value {
            Some(value) if is_common && self.evaluator.exceeded_limit().is_none() => {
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
        let particulars = &self.reads.particulars;
        particulars.set(particulars.get() + 1);
    }

    /// `value`, with the outputs of a unit spelled out as an object.
    pub(super) fn opened(&self, value: Value) -> Value {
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

impl<'l> Log<'l> {
    pub(super) fn new(repository: &'l Repository<'l>) -> Self {
        let files = RefCell::default();
        Self { repository, files }
    }

    pub(super) fn note(&self, target: &Path, usage: Usage) {
        let path = target.to_owned();
        self.files.borrow_mut().push(UsedFile { path, usage });
    }

    /// The files that were used after the first `count`, each way once.
    pub(super) fn since(&self, count: usize) -> Vec<UsedFile> {
        let mut files = self.files.borrow()[count..].to_vec();
        files.sort_unstable();
        files.dedup();
        files
    }
}

impl EvalHost for Log<'_> {
    fn module(&self, call: &ModuleCall<'_>) -> Result<&Module, Unknown> {
        ConstantsOnly.module(call)
    }

    fn read_file(&self, path: &Path) -> FileRead {
        if let Ok((target, _)) = self.repository.target(path) {
            self.note(target, Usage::Data);
        }
        self.repository.data(path)
    }

    fn list_files(&self, folder: &Path) -> Option<Vec<String>> {
        self.repository.files_below(folder)
    }
}
