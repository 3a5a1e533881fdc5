//! The root modules of one evaluator: the run being checked, and the runs whose outputs it reads.
//!
//! An upstream run is evaluated on demand and kept, so all the runs of a batch share it.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use akslint_azure::RunKey;
use akslint_eval::{Evaluator, Inputs, InstanceId, Root, Value};
use akslint_model::Location;
use elsa::FrozenVec;
use rustc_hash::{FxHashMap, FxHashSet};

use super::choice::RunHints;
use crate::discovery::{Project, RunSpec, Runs};
use crate::modules::stubs;
use crate::options::VarSource;
use crate::terragrunt::{Unit, UnitInputs};

pub(crate) struct UpstreamRoots<'p> {
    pub(super) project: &'p Project<'p>,
    /// `None` while discovery is still finding the runs. No upstream run is then found.
    runs: Option<&'p Runs<'p>>,
    /// Owns the specs that the evaluator's roots borrow from.
    specs: FrozenVec<Arc<RunSpec>>,
    by_instance: RefCell<FxHashMap<InstanceId, Arc<RunSpec>>>,
    /// The root module instance of each upstream run; `None` for one that is pending.
    roots: RefCell<FxHashMap<RunKey, Option<InstanceId>>>,
    /// The stack of units whose inputs are being evaluated, to detect cycles.
    pending: RefCell<Vec<RunKey>>,
    circular: RefCell<FxHashSet<RunKey>>,
    /// For each run, those whose outputs it has asked for.
    reads: RefCell<FxHashMap<RunKey, Vec<RunKey>>>,
    /// The roots whose outputs any run has asked for, since they were last taken.
    pub(crate) reached: RefCell<Vec<PathBuf>>,
}

impl<'p> UpstreamRoots<'p> {
    pub(crate) fn new(project: &'p Project<'p>, runs: Option<&'p Runs<'p>>) -> Self {
        Self {
            project,
            runs,
            specs: FrozenVec::new(),
            by_instance: RefCell::default(),
            roots: RefCell::default(),
            pending: RefCell::default(),
            circular: RefCell::default(),
            reads: RefCell::default(),
            reached: RefCell::default(),
        }
    }

    /// Adds the root module of `spec` to `evaluator`.
    pub(crate) fn add_root<'w>(&'w self, evaluator: &Evaluator<'w>, spec: RunSpec) -> InstanceId {
        let (project, shared) = (self.project, Arc::new(spec));
        let spec = self.specs.push_get(Arc::clone(&shared));
        let module = spec.module(project);
        let inputs = self.unit_inputs(evaluator, spec);
        let inputs = inputs
            .into_iter()
            .flat_map(|inputs| inputs.into_inputs(module));
        let is_real = !stubs::is_stub(module.directory());
        let directory = if is_real {
            module.directory()
        } else {
            &spec.root
        };
        let id = evaluator.add_root(Root {
            module,
            directory,
            overlay: Some(&*spec.root).filter(|&root| root != directory),
            workspace: spec.workspace(project),
            uncertain: (project.units.get(&spec.root))
                .and_then(|unit| unit.presence.uncertainty().cloned()),
            inputs: inputs
                .chain(
                    spec.var_sources
                        .iter()
                        .map(|source| inputs_of(project, source)),
                )
                .collect(),
        });
        self.by_instance.borrow_mut().insert(id, shared);
        id
    }

    /// The `inputs` of the run of `spec`, if its root is a Terragrunt unit.
    pub(crate) fn unit_inputs<'w>(
        &'w self,
        evaluator: &Evaluator<'w>,
        spec: &RunSpec,
    ) -> Option<UnitInputs> {
        let outputs = |folder: &Path, at: &Location| self.dependency(evaluator, spec, folder, at);
        let units = &self.project.units;
        Some(units.inputs(units.get(&spec.root)?, evaluator, &outputs))
    }

    /// The run of the root module instance `root`.
    pub(crate) fn run_of(&self, root: InstanceId) -> Option<Arc<RunSpec>> {
        self.by_instance.borrow().get(&root).cloned()
    }

    /// The Terragrunt unit whose root module instance is `root`.
    pub(crate) fn unit_of(&self, root: InstanceId) -> Option<&'p Unit> {
        self.project
            .units
            .get(&self.by_instance.borrow().get(&root)?.root)
    }

    pub(super) fn runs_of(&self, root: &Path) -> Vec<RunSpec> {
        self.runs.map_or(&[][..], |runs| runs.of(root)).to_vec()
    }

    /// The upstream run that has `key`, if its outputs have been read.
    pub(crate) fn spec_of(&self, key: &RunKey) -> Option<Arc<RunSpec>> {
        self.run_of((*self.roots.borrow().get(key)?)?)
    }

    /// The runs whose outputs `run` has asked for.
    pub(crate) fn read_by(&self, run: &RunKey) -> Vec<RunKey> {
        self.reads.borrow().get(run).cloned().unwrap_or_default()
    }

    /// The outputs of `run`, for the block of `reader` at `location`.
    pub(crate) fn outputs<'w>(
        &'w self,
        evaluator: &Evaluator<'w>,
        reader: &RunSpec,
        run: RunSpec,
        location: &Location,
    ) -> Value {
        let (project, key) = (self.project, run.key());
        self.reads
            .borrow_mut()
            .entry(reader.key())
            .or_default()
            .push(key.clone());
        self.reached.borrow_mut().push(run.root.clone());
        let unit = project.units.get(&run.root);
        if let Some(Err(cause)) = unit.map(|unit| unit.source_module(project.modules)) {
            return akslint_eval::Unknown::new(cause).into();
        }
        let known = self.roots.borrow().get(&key).copied();
        let root = known.unwrap_or_else(|| Some(self.add_upstream(evaluator, run)));
        if root.is_none() {
            let pending = self.pending.borrow();
            let cycle = pending.iter().skip_while(|run| **run != key);
            self.circular.borrow_mut().extend(cycle.cloned());
        }
        match root.filter(|_| !self.circular.borrow().contains(&key)) {
            Some(root) => root.into(),
            None => Value::unknown("this leads into a cycle of dependencies", location.clone()),
        }
    }

    fn add_upstream<'w>(&'w self, evaluator: &Evaluator<'w>, run: RunSpec) -> InstanceId {
        let key = run.key();
        self.roots.borrow_mut().insert(key.clone(), None);
        self.pending.borrow_mut().push(key.clone());
        // A guess must not reach the reader's figures, where it would pass for a fact.
        let root = self.add_root(evaluator, run.without_guesses().unwrap_or(run));
        self.pending.borrow_mut().pop();
        self.roots.borrow_mut().insert(key, Some(root));
        root
    }

    /// The outputs of the unit in `folder`, for the `dependency` block of `reader` at `location`.
    fn dependency<'w>(
        &'w self,
        evaluator: &Evaluator<'w>,
        reader: &RunSpec,
        folder: &Path,
        location: &Location,
    ) -> Value {
        let project = self.project;
        let display_path = || project.repository.display_path(folder);
        if project.units.get(folder).is_none() {
            return Value::unknown(
                format!("{} holds no unit that is checked", display_path()),
                location.clone(),
            );
        }
        let hints = RunHints {
            reader,
            workspace: None,
            key: "",
        };
        match hints.choose(project, self.runs_of(folder)) {
            Some(run) => self.outputs(evaluator, reader, run, location),
            None => Value::unknown(
                format!(
                    "it is not known which environment of {} this reads",
                    display_path()
                ),
                location.clone(),
            ),
        }
    }
}

fn inputs_of<'w>(project: &'w Project<'_>, source: &'w VarSource) -> Inputs<'w> {
    match source {
        VarSource::Text(variable) => Inputs::Text(&variable.name, &variable.text),
        VarSource::Values(inputs) => inputs.clone(),
        VarSource::File(path) => project.var_file(path).map_or_else(
            || {
                let file = project.repository.display_path(path);
                Inputs::Object(Value::unknown(
                    format!("{file} cannot be read"),
                    project.repository.whole_file(path),
                ))
            },
            Inputs::File,
        ),
    }
}
