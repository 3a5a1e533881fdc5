//! The roots of one evaluator: the run at hand, and the other runs whose outputs it reads.
//!
//! A producer is evaluated on demand and kept, so every run that the evaluator takes shares it.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use akslint_eval::{Evaluator, Inputs, InstanceId, Root, Value};
use akslint_model::Location;
use elsa::FrozenVec;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::discovery::{Layer, Project, RunKey, RunSpec, short_name};
use crate::file_names::{Role, words};
use crate::remote::stand_ins;
use crate::remote_state::DEFAULT_WORKSPACE;
use crate::terragrunt::unknown;

pub(crate) struct Producers<'p> {
    pub(crate) project: &'p Project<'p>,
    /// Keeps alive what the evaluator's roots borrow.
    specs: FrozenVec<Arc<RunSpec>>,
    runs: RefCell<FxHashMap<InstanceId, Arc<RunSpec>>>,
    /// The producers; `None` for one that is pending.
    roots: RefCell<FxHashMap<RunKey, Option<InstanceId>>>,
    /// The units whose inputs are being evaluated, each for the one before it.
    pending: RefCell<Vec<RunKey>>,
    circular: RefCell<FxHashSet<RunKey>>,
    /// For each run, those whose outputs it has asked for.
    reads: RefCell<FxHashMap<RunKey, Vec<RunKey>>>,
}

impl<'p> Producers<'p> {
    pub(crate) fn new(project: &'p Project<'p>) -> Self {
        Self {
            project,
            specs: FrozenVec::new(),
            runs: RefCell::default(),
            roots: RefCell::default(),
            pending: RefCell::default(),
            circular: RefCell::default(),
            reads: RefCell::default(),
        }
    }

    /// Adds the root module of `spec` to `evaluator`.
    pub(crate) fn add_root<'w>(&'w self, evaluator: &Evaluator<'w>, spec: RunSpec) -> InstanceId {
        let (project, shared) = (self.project, Arc::new(spec));
        let spec = self.specs.push_get(Arc::clone(&shared));
        let (module, unit) = (
            project.root_module(&spec.root),
            project.units.get(&spec.root),
        );
        let outputs = |folder: &Path, at: &Location| self.dependency(evaluator, spec, folder, at);
        let inputs = unit.map(|unit| project.units.inputs(unit, evaluator, &outputs));
        let inputs = inputs.into_iter().flat_map(|it| it.into_layers(module));
        let is_real = !stand_ins::is_stand_in(module.directory());
        let directory = if is_real {
            module.directory()
        } else {
            &spec.root
        };
        let id = evaluator.add_root(Root {
            module,
            directory,
            overlay: Some(&*spec.root).filter(|&it| it != directory),
            workspace: spec.workspace.as_deref(),
            inputs: inputs
                .chain(spec.layers.iter().map(|it| inputs_of(project, it)))
                .collect(),
        });
        self.runs.borrow_mut().insert(id, shared);
        id
    }

    /// The run that the root module instance `root` stands for.
    pub(crate) fn run_of(&self, root: InstanceId) -> Option<Arc<RunSpec>> {
        self.runs.borrow().get(&root).cloned()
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
        let unit = project.units.get(&run.root);
        if let Some(Err(cause)) = unit.map(|it| it.source_module(&project.modules)) {
            return akslint_eval::Unknown::new(cause).into();
        }
        let known = self.roots.borrow().get(&key).copied();
        let root = known.unwrap_or_else(|| Some(self.add_producer(evaluator, run)));
        if root.is_none() {
            let pending = self.pending.borrow();
            let cycle = pending.iter().skip_while(|it| **it != key);
            self.circular.borrow_mut().extend(cycle.cloned());
        }
        match root.filter(|_| !self.circular.borrow().contains(&key)) {
            Some(root) => root.into(),
            None => unknown("this leads into a cycle of dependencies", location),
        }
    }

    fn add_producer<'w>(&'w self, evaluator: &Evaluator<'w>, run: RunSpec) -> InstanceId {
        let key = run.key();
        self.roots.borrow_mut().insert(key.clone(), None);
        self.pending.borrow_mut().push(key.clone());
        let root = self.add_root(evaluator, run);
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
        let shown = || project.repository.shown(folder);
        if project.units.get(folder).is_none() {
            return unknown(
                format!("{} holds no unit that is checked", shown()),
                location,
            );
        }
        let wanted = Wanted {
            reader,
            workspace: None,
            key: "",
        };
        match wanted.among(project, project.current_runs_of(folder)) {
            Some(run) => self.outputs(evaluator, reader, run, location),
            None => unknown(
                format!(
                    "it is not known which environment of {} this reads",
                    shown()
                ),
                location,
            ),
        }
    }
}

/// What tells which of a root's runs another run reads.
pub(crate) struct Wanted<'a> {
    pub(crate) reader: &'a RunSpec,
    /// The workspace of the state, where the reader chooses it.
    pub(crate) workspace: Option<&'a str>,
    /// The name of the state.
    pub(crate) key: &'a str,
}

impl Wanted<'_> {
    /// The one of `runs` that is meant, going by the strongest hint that tells them apart.
    pub(crate) fn among(&self, project: &Project<'_>, mut runs: Vec<RunSpec>) -> Option<RunSpec> {
        let name = |run: &RunSpec| Some(short_name(run.environment.as_deref()?).to_lowercase());
        let key: Vec<_> = words(self.key).collect();
        let hints: [&dyn Fn(&RunSpec) -> bool; 4] = [
            &|run| Some(workspace_of(run)) == self.workspace,
            &|run| name(run).is_some_and(|it| Some(it) == self.workspace.map(str::to_lowercase)),
            &|run| name(run).is_some_and(|it| words(&it).all(|word| key.contains(&word))),
            &|run| name(run) == name(self.reader),
        ];
        for hint in hints {
            if runs.iter().any(hint) {
                runs.retain(hint);
            }
        }
        let [mut run] = <[RunSpec; 1]>::try_from(runs).ok()?;
        if let Some(workspace) = self.workspace.filter(|&it| it != workspace_of(&run))
            && uses_workspace(project, &run.root)
        {
            run.environment = Some(match run.environment {
                Some(environment) => format!("{environment} in workspace {workspace}"),
                None => format!("workspace {workspace}"),
            });
            run.workspace = Some(workspace.to_owned());
        }
        Some(run)
    }
}

fn workspace_of(run: &RunSpec) -> &str {
    run.workspace.as_deref().unwrap_or(DEFAULT_WORKSPACE)
}

/// Whether the workspace may make a difference to `root`, going by its text.
fn uses_workspace(project: &Project<'_>, root: &Path) -> bool {
    let modules = project.modules.closure(project.module_folders(root));
    let files = modules.flat_map(|it| it.folder.with_role(Role::Configuration));
    let mut texts = files.filter_map(|it| project.repository.text(it.target().ok()?).ok());
    texts.any(|it| it.text().contains(".workspace"))
}

fn inputs_of<'w>(project: &'w Project<'_>, layer: &'w Layer) -> Inputs<'w> {
    match layer {
        Layer::Text(variable) => Inputs::Text(&variable.name, &variable.text),
        Layer::Given(inputs) => inputs.clone(),
        Layer::File(path) => project.var_file(path).map_or_else(
            || {
                let file = project.repository.shown(path);
                Inputs::Object(unknown(
                    format!("{file} cannot be read"),
                    &Location::opaque(file),
                ))
            },
            Inputs::File,
        ),
    }
}
