//! Evaluates one run, and hands the resources that matter to their dialects.

use std::cell::Cell;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use akslint_eval::{
    Argument, EvalHost, Evaluator, FileRead, InstanceId, Marks, Members, Module, ModuleCall, Value,
};
use akslint_model::{Gap, Resource, RunId, Unknown};

use crate::discovery::{Project, RunSpec};
use crate::draft::Draft;
use crate::lifecycle::{Moves, azurerm_release};
use crate::plan::Join;
use crate::producers::Producers;
use crate::reader::Reader;
use crate::terragrunt::Unit;
use crate::{Error, dialects, remote, remote_state, unseen};

/// What a run gives.
#[derive(Default)]
pub(crate) struct Outcome {
    pub(crate) draft: Draft,
    /// Whether it read a data file that the options name.
    pub(crate) reads_target: bool,
}

pub(crate) type Job<'j> = (RunId, &'j RunSpec);

/// Evaluates each of `jobs` that `is_wanted` when its turn comes, and hands its outcome to `settle`.
///
/// They share an evaluator, and so the roots whose outputs they read. Its limits are those of one
/// run, so a job that passes one with the work of others on the count starts afresh.
pub(crate) fn evaluate(
    project: &Project<'_>,
    jobs: &[Job<'_>],
    is_wanted: impl Fn(RunId) -> bool,
    mut settle: impl FnMut(RunId, Result<Outcome, Error>),
) {
    let mut jobs = jobs.iter().peekable();
    while jobs.peek().is_some() {
        let workspace = RunHost::new(project, None);
        let evaluator = Rc::new(Evaluator::new(&workspace));
        let mut is_fresh = true;
        while let Some(&&(run, spec)) = jobs.peek().filter(|_| evaluator.exhausted().is_none()) {
            if !is_wanted(run) {
                return;
            }
            let outcome = evaluate_one(&workspace, &evaluator, spec, run);
            if std::mem::take(&mut is_fresh) || outcome.is_ok() || evaluator.exhausted().is_none() {
                settle(run, outcome);
                jobs.next();
            }
        }
    }
}

/// Evaluates `spec` with a `plan` laid over it.
pub(crate) fn evaluate_with(
    project: &Project<'_>,
    (run, spec): Job<'_>,
    plan: &Join<'_>,
) -> Result<Draft, Error> {
    let workspace = RunHost::new(project, Some(plan));
    let evaluator = Rc::new(Evaluator::new(&workspace));
    Ok(evaluate_one(&workspace, &evaluator, spec, run)?.draft)
}

/// The values of the root's variables.
pub(crate) fn variables(project: &Project<'_>, spec: &RunSpec) -> Members {
    let workspace = RunHost::new(project, None);
    let evaluator = Evaluator::new(&workspace);
    let root = workspace.producers.add_root(&evaluator, spec.clone());
    let declared = project.root_module(&spec.root).variables().iter();
    let values = declared.map(|it| (it.key().into(), evaluator.input(root, it.key())));
    values.collect()
}

fn evaluate_one<'w>(
    workspace: &'w RunHost<'w, '_>,
    evaluator: &Rc<Evaluator<'w>>,
    spec: &RunSpec,
    run: RunId,
) -> Result<Outcome, Error> {
    let (project, producers) = (workspace.project, &workspace.producers);
    if workspace.plan.is_none() && !project.matters(&spec.root) {
        return Ok(Outcome::default());
    }
    project.effort.check()?;
    let effort_before = evaluator.effort();
    let unit = project.units.get(&spec.root);
    let root = producers.add_root(evaluator, spec.clone());
    let mut reader = Reader::new(Rc::clone(evaluator), run);
    reader.enter(producers, root, unit.and_then(Unit::call).cloned());
    reader.azurerm = azurerm_release(project, &spec.root);
    reader.is_compared = project.options.has_base || project.options.plan.is_some();
    let mut walk = Walk {
        project,
        spec,
        reader: &reader,
        run,
        found: Vec::new(),
        moves: Moves::default(),
        draft: Draft::default(),
        has_optional_aks: false,
    };
    if let Some(unit) = unit {
        walk.enter(unit);
    }
    if let Some(plan) = workspace.plan {
        plan.start(root);
    }
    walk.visit(root);
    let mut draft = match workspace.plan {
        Some(plan) => plan.read(&reader, &walk.found),
        None => walk.read(),
    };
    let exhausted = unit.and_then(|it| it.exhausted.as_ref());
    if let Some((limit, place)) = exhausted.or(evaluator.exhausted()) {
        return Err(Error::limit(place, format!("this passes {limit}")));
    }
    project.effort.add(evaluator.effort() - effort_before);
    draft.key = spec.key();
    draft.reads = producers.read_by(&draft.key);
    let reads_target = workspace.reads_target.take();
    Ok(Outcome {
        draft,
        reads_target,
    })
}

/// Goes down the module calls that may lead to something that a dialect reads.
struct Walk<'a, 'w> {
    project: &'a Project<'a>,
    spec: &'a RunSpec,
    reader: &'a Reader<'w>,
    run: RunId,
    found: Vec<InstanceId>,
    moves: Moves,
    draft: Draft,
    /// Whether a cluster or pool is declared that this workspace may not make.
    has_optional_aks: bool,
}

impl Walk<'_, '_> {
    /// Takes note of what `unit` leaves open before its module is reached.
    fn enter(&mut self, unit: &Unit) {
        if let Some(cause) = unit.hidden_aks(&self.project.modules) {
            self.add_gap("terraform.source", cause);
        }
        if let Some(location) = &unit.assumed {
            self.reader.rests_on(Marks::ENVIRONMENT, location);
        }
    }

    /// Adds a gap that no resource or module call stands for.
    fn add_gap(&mut self, address: &str, cause: Arc<Unknown>) {
        let mut resource = Resource::new(self.run, address);
        resource.location = cause.location.clone();
        self.draft.gaps.push(Gap::new(resource, cause));
    }

    fn visit(&mut self, id: InstanceId) {
        let (evaluator, modules) = (&self.reader.evaluator, &self.project.modules);
        self.moves.visit(evaluator.instance(id));
        let module = match evaluator.instance(id).module() {
            Some(Ok(module)) => module,
            Some(Err(cause)) => {
                return self
                    .draft
                    .gaps
                    .extend(unseen::module(self.reader, id, cause));
            }
            None => return,
        };
        self.draft.gaps.extend(
            unseen::repeated(self.reader, id, module).chain(unseen::doubtful(
                self.reader,
                modules,
                id,
            )),
        );
        for declaration in modules.relevant(module) {
            let expansion = evaluator.expand(id, declaration);
            let marks = expansion.value.marks();
            if marks.has(Marks::WORKSPACE) || marks.has(Marks::ENVIRONMENT) {
                let header = Some(declaration.header()).filter(|it| !remote::is_remote(it));
                let header = header.unwrap_or_else(|| self.reader.resource(id).location);
                self.reader.rests_on(marks, &header);
                self.has_optional_aks |= modules.may_hold_aks(module, declaration);
            }
            for &instance in &expansion.instances {
                match declaration.keyword() {
                    "module" => self.visit(instance),
                    _ => self.found.push(instance),
                }
            }
        }
    }

    fn read(mut self) -> Draft {
        dialects::read(self.reader, &self.found, &mut self.draft);
        let resources = self
            .found
            .iter()
            .map(|&id| self.reader.evaluator.instance(id).address());
        self.draft.moves = self.moves.resolve(self.run, resources);
        let concerns_aks = self.draft.has_aks() || self.has_optional_aks;
        let assumptions = [
            (
                self.reader.workspace_use(),
                "terraform.workspace",
                "this depends on `terraform.workspace`, and only `default` was checked",
                &*self.project.ask_for_workspace(self.spec),
            ),
            (
                self.reader.environment_use(),
                "get_env",
                "this depends on an environment variable, and only the default of `get_env` was checked",
                "Check each other value by setting the input with --var NAME=VALUE.",
            ),
        ];
        for (location, address, reason, help) in assumptions {
            if let Some(location) = location.filter(|_| concerns_aks) {
                let cause = Unknown::new(reason, location.clone()).with_help(help);
                self.add_gap(address, cause.into());
            }
        }
        self.draft
    }
}

struct RunHost<'p, 'j> {
    project: &'p Project<'p>,
    producers: Producers<'p>,
    plan: Option<&'p Join<'j>>,
    reads_target: Cell<bool>,
}

impl<'p, 'j> RunHost<'p, 'j> {
    fn new(project: &'p Project<'p>, plan: Option<&'p Join<'j>>) -> Self {
        Self {
            project,
            producers: Producers::new(project),
            plan,
            reads_target: Cell::new(false),
        }
    }
}

impl EvalHost for RunHost<'_, '_> {
    fn module(&self, call: &ModuleCall<'_>) -> Result<&Module, Unknown> {
        self.project.modules.resolve(call)
    }

    fn read_file(&self, path: &Path) -> FileRead {
        let (targets, found) = (self.project.targets, self.project.repository.target(path));
        if targets.cover(path) || found.is_ok_and(|(file, _)| targets.cover(file)) {
            self.reads_target.set(true);
        }
        self.project.repository.data(path)
    }

    fn list_files(&self, folder: &Path) -> Option<Vec<String>> {
        if self.project.targets.name_file_below(folder) {
            self.reads_target.set(true);
        }
        self.project.repository.files_below(folder)
    }

    fn provide<'w>(
        &'w self,
        evaluator: &Evaluator<'w>,
        instance: InstanceId,
        name: &str,
        configured: Option<&Value>,
    ) -> Option<Value> {
        let remote = remote_state::provide(&self.producers, evaluator, instance, name);
        let planned = || self.plan?.provide(evaluator, instance, name, configured);
        (remote.clone().filter(|it| it.as_unknown().is_none()))
            .or_else(planned)
            .or(remote)
            .or_else(|| dialects::provide(evaluator, instance, name, configured))
    }

    fn amend<'w>(
        &'w self,
        evaluator: &Evaluator<'w>,
        instance: InstanceId,
        name: &str,
        written: Option<Argument>,
    ) -> Option<Argument> {
        match self.plan {
            Some(plan) => plan.amend(evaluator, instance, name, written),
            None => written,
        }
    }
}
