//! Terragrunt units and stacks. Nothing that they name is ever executed.
//!
//! Every unit is read once during discovery, with the outputs of its dependencies unknown, to learn
//! which module and files it uses. If it has dependencies, its `inputs` are read again when its run
//! is evaluated.

mod arguments;
mod config;
mod context;
mod functions;
mod generated;
mod inputs;
mod presence;
mod references;
mod source;
mod stacks;
mod unit;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use akslint_eval::{Evaluator, Value};
use akslint_model::{Location, paths};
use rustc_hash::{FxHashMap, FxHashSet};

use config::Config;
pub(crate) use context::STACK_FILE;
use context::{FileLog, FileUse, Outputs, SharedReads, UNIT_FILES, UnitContext, UnitReads};
pub(crate) use inputs::UnitInputs;
pub(crate) use stacks::GENERATED_FOLDER;
use stacks::{Generator, Stacks};
pub(crate) use unit::Unit;

use crate::fs::{FileRole, Folder, Repository};
use crate::modules::Modules;
use crate::options::Options;
use crate::parallel;

/// The units of a repository.
pub(crate) struct Units<'u> {
    repository: &'u Repository<'u>,
    options: &'u Options,
    shared: SharedReads,
    stacks: Stacks<'u>,
    by_folder: FxHashMap<PathBuf, Unit>,
    /// For each file, and each folder that is a source, the folders of the units that use it.
    users: FxHashMap<PathBuf, Vec<PathBuf>>,
}

impl<'u> Units<'u> {
    /// Reads the units in `folders`, which are in path order, and adds the folders of those that
    /// stacks generate.
    pub(crate) fn discover(
        repository: &'u Repository<'u>,
        options: &'u Options,
        modules: &Modules<'_>,
        folders: &mut Vec<Folder>,
    ) -> Self {
        let stacks = Generator::new(repository, options).generate(modules, folders);
        stacks.add_units(repository, folders);
        let mut units = Self {
            repository,
            options,
            shared: SharedReads::default(),
            stacks,
            by_folder: FxHashMap::default(),
            users: FxHashMap::default(),
        };
        let found = parallel::map(folders, |folder| {
            Some((folder, units.read(modules, folder)?))
        });
        let found = units.without_catalog(found.flatten().collect());
        for unit in without_fragments(repository, modules, found) {
            let files = unit.files.iter().map(|file| &*file.path);
            let original = units
                .stacks
                .unit(&unit.folder)
                .and_then(|it| it.original.as_deref());
            for used in files.chain(unit.source_folder(modules)).chain(original) {
                let users = units.users.entry(used.to_owned()).or_default();
                users.push(unit.folder.clone());
            }
            units.by_folder.insert(unit.folder.clone(), unit);
        }
        // The var files of a catalog unit belong to its copies.
        for folder in folders
            .iter_mut()
            .filter(|folder| units.is_catalog(&folder.path))
        {
            folder.retain(|file| !file.role.is_var_file());
        }
        units
    }

    /// Whether `folder` is only the source of a stack's `unit` or `stack` block.
    pub(crate) fn is_catalog(&self, folder: &Path) -> bool {
        self.stacks.is_catalog(folder) && self.get(folder).is_none()
    }

    /// Drops each unit that is only the source of a `unit` block. It is more than that if a unit
    /// that stays depends on it, or if it has explicit environments.
    fn without_catalog<'f>(&self, found: Vec<(&'f Folder, Unit)>) -> Vec<(&'f Folder, Unit)> {
        let (catalog, mut kept): (Vec<_>, Vec<_>) = found.into_iter().partition(|(_, unit)| {
            self.stacks.is_catalog(&unit.folder)
                && !self.options.has_explicit_environments(&unit.folder)
        });
        let mut catalog: FxHashMap<_, _> =
            catalog.into_iter().map(|it| (&*it.0.path, it)).collect();
        let mut searched = 0;
        while let Some((_, unit)) = kept.get(searched).filter(|_| !catalog.is_empty()) {
            let needed = unit
                .dependencies
                .iter()
                .filter_map(|folder| catalog.remove(&**folder));
            let needed: Vec<_> = needed.collect();
            kept.extend(needed);
            searched += 1;
        }
        kept
    }

    pub(crate) fn get(&self, folder: &Path) -> Option<&Unit> {
        self.by_folder.get(folder)
    }

    /// The folders from which `roots`, and the units that they depend on, can be read again. For a
    /// unit that a stack generates, that is the folder of the stack's file.
    pub(crate) fn folders_needed_by(&self, roots: &[PathBuf]) -> BTreeSet<PathBuf> {
        let (mut found, mut pending) = (BTreeSet::new(), roots.to_vec());
        while let Some(folder) = pending.pop() {
            if found.insert(folder.clone()) {
                pending.extend(
                    self.get(&folder)
                        .into_iter()
                        .flat_map(|unit| unit.dependencies.clone()),
                );
            }
        }
        let declaring_folder = |folder: PathBuf| {
            let stack = self.get(&folder).and_then(|unit| unit.stack_calls.first());
            stack.map_or(folder, |call| {
                let mut file = paths::resolve(self.repository.directory(), call.path());
                file.pop();
                file
            })
        };
        found.into_iter().map(declaring_folder).collect()
    }

    /// The folders of all units, in any order.
    pub(crate) fn folders(&self) -> impl Iterator<Item = &Path> {
        self.by_folder.keys().map(PathBuf::as_path)
    }

    /// The folders of the units that read the file at `path`, or run the folder there.
    pub(crate) fn using(&self, path: &Path) -> impl Iterator<Item = &Path> + use<'_> {
        self.users
            .get(path)
            .into_iter()
            .flatten()
            .map(PathBuf::as_path)
    }

    /// Every file and folder that a unit uses, in any order.
    pub(crate) fn used(&self) -> impl Iterator<Item = &Path> {
        self.users.keys().map(PathBuf::as_path)
    }

    /// Which folders are units, and which files and folders each uses.
    pub(crate) fn outline(&self) -> BTreeSet<(PathBuf, PathBuf)> {
        let used = self.users.iter();
        let used = used.flat_map(|(path, units)| units.iter().map(move |unit| (unit, path)));
        let pairs = used.chain(self.by_folder.keys().map(|unit| (unit, unit)));
        pairs
            .map(|(unit, path)| (unit.clone(), path.clone()))
            .collect()
    }

    /// The inputs of `unit`, given the `outputs` of its dependencies as values of `evaluator`.
    pub(crate) fn inputs(
        &self,
        unit: &Unit,
        evaluator: &Evaluator<'_>,
        outputs: Outputs<'_>,
    ) -> UnitInputs {
        if !unit.has_dependencies() {
            return unit.inputs.clone();
        }
        let log = FileLog::new(self.repository);
        let context = self.context(&unit.folder, evaluator, &log, outputs);
        let whole = self.repository.whole_file(&unit.file);
        UnitInputs::of_unit(Config::new(&context, &unit.file, &whole).own(), &whole)
    }

    fn read(&self, modules: &Modules<'_>, folder: &Folder) -> Option<Unit> {
        // `terragrunt.hcl.json` is sorted after `terragrunt.hcl`, and wins.
        let file = folder
            .with_role(FileRole::Unit)
            .last()
            .map(|file| file.path.clone());
        let unread = || {
            self.stacks
                .unit(&folder.path)
                .map(|_| folder.path.join(UNIT_FILES[1]))
        };
        let file = file.or_else(unread)?;
        let dependencies = RefCell::new(Vec::new());
        let outputs = |unit: &Path, location: &Location| {
            dependencies.borrow_mut().push(unit.to_owned());
            let reason = "the outputs of a dependency are followed only into `inputs`";
            Value::unknown(reason, location.clone())
        };
        let mut log = FileLog::new(self.repository);
        log.compares_unknowns = self.options.has_base;
        let evaluator = Evaluator::new(&log);
        let context = self.context(&folder.path, &evaluator, &log, &outputs);
        let mut unit = Unit::read(&context, modules, folder, &file);
        unit.dependencies = dependencies.take();
        Some(unit)
    }

    fn context<'s, 'w>(
        &'s self,
        folder: &'s Path,
        evaluator: &'s Evaluator<'w>,
        log: &'s FileLog<'s>,
        outputs: Outputs<'s>,
    ) -> UnitContext<'s, 'w> {
        UnitContext {
            evaluator,
            repository: self.repository,
            options: self.options,
            log,
            shared: &self.shared,
            stacks: &self.stacks,
            folder,
            outputs,
            reads: UnitReads::default(),
        }
    }
}

/// Drops each `terragrunt.hcl` that is not a unit, because it only exists for others to include or
/// read.
fn without_fragments(
    repository: &Repository<'_>,
    modules: &Modules<'_>,
    found: Vec<(&Folder, Unit)>,
) -> Vec<Unit> {
    let own_file = |unit: &Unit| repository.target(&unit.file).ok().map(|(path, _)| path);
    let (mut included, mut read, mut needed) = (
        FxHashSet::default(),
        FxHashSet::default(),
        FxHashSet::default(),
    );
    let mut sources = FxHashSet::default();
    for (_, unit) in &found {
        needed.extend(unit.dependencies.iter().cloned());
        let source = unit
            .source_folder(modules)
            .filter(|&source| source != unit.folder);
        sources.extend(source.map(Path::to_owned));
        for file in unit
            .files
            .iter()
            .filter(|file| Some(&*file.path) != own_file(unit))
        {
            let users = if file.usage == FileUse::Included {
                &mut included
            } else {
                &mut read
            };
            users.insert(file.path.clone());
        }
    }
    let is_unit = |(folder, unit): &(&Folder, Unit)| {
        let runs_something = unit.source.is_some() || folder.has(FileRole::Configuration);
        // `modules/aks/terragrunt.hcl` is copied along with the module, and is not run by itself.
        let is_only_source =
            sources.contains(&unit.folder) && unit.source.is_none() && unit.inputs.is_empty();
        let is_fragment = included.contains(&unit.file)
            || is_only_source
            || (read.contains(&unit.file) && !runs_something);
        needed.contains(&unit.folder) || !is_fragment
    };
    found
        .into_iter()
        .filter(is_unit)
        .map(|(_, unit)| unit)
        .collect()
}
