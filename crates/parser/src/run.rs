//! Evaluates one run, and hands the resources that matter to their dialects.

use std::cell::Cell;
use std::path::Path;

use akslint_eval::{
    Evaluator, FileRead, Inputs, InstanceId, Marks, Module, ModuleCall, Root, Value, Workspace,
};
use akslint_model::{Gap, Location, Resource, RunId, Unknown};

use crate::discovery::{Layer, Project, RunSpec};
use crate::draft::Draft;
use crate::reader::Reader;
use crate::{Error, dialects, remote, unseen};

/// What a run gives.
#[derive(Default)]
pub(crate) struct Outcome {
    pub(crate) draft: Draft,
    /// Whether it read a data file that the options name.
    pub(crate) reads_target: bool,
}

pub(crate) fn evaluate(
    project: &Project<'_>,
    spec: &RunSpec,
    run: RunId,
) -> Result<Outcome, Error> {
    let module = project.root_module(&spec.root);
    if !project.modules.matters(module.directory()) {
        return Ok(Outcome::default());
    }
    let workspace = RunWorkspace {
        project,
        reads_target: Cell::new(false),
    };
    let reader = Reader::new(Evaluator::new(&workspace), run);
    let root = reader.evaluator.add_root(root_of(project, spec));
    let mut walk = Walk {
        project,
        reader: &reader,
        run,
        found: Vec::new(),
        draft: Draft::default(),
        has_optional_aks: false,
    };
    walk.visit(root);
    let draft = walk.read();
    if let Some((limit, place)) = reader.evaluator.exhausted() {
        return Err(Error::limit(place, format!("this passes {limit}")));
    }
    let reads_target = workspace.reads_target.get();
    Ok(Outcome {
        draft,
        reads_target,
    })
}

fn root_of<'w>(project: &'w Project<'_>, spec: &'w RunSpec) -> Root<'w> {
    let inputs = |layer: &'w Layer| match layer {
        Layer::Text(variable) => Inputs::Text(&variable.name, &variable.text),
        Layer::Object(object) => Inputs::Object(object.clone()),
        Layer::File(path) => project.var_file(path).map_or_else(
            || {
                let file = project.repository.shown(path);
                let cause = Unknown::new(format!("{file} cannot be read"), Location::opaque(file));
                Inputs::Object(akslint_eval::Unknown::new(cause).into())
            },
            Inputs::File,
        ),
    };
    let module = project.root_module(&spec.root);
    Root {
        module,
        directory: module.directory(),
        overlay: None,
        workspace: spec.workspace.as_deref(),
        inputs: spec.layers.iter().map(inputs).collect(),
    }
}

/// Goes down the module calls that may lead to something that a dialect reads.
struct Walk<'a, 'w> {
    project: &'a Project<'a>,
    reader: &'a Reader<'w>,
    run: RunId,
    found: Vec<InstanceId>,
    draft: Draft,
    /// Whether a cluster or pool is declared that this workspace may not make.
    has_optional_aks: bool,
}

impl Walk<'_, '_> {
    fn visit(&mut self, id: InstanceId) {
        let (evaluator, modules) = (&self.reader.evaluator, &self.project.modules);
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
        let resources = module.resources().iter().filter(|it| dialects::reads(it));
        let calls = module
            .calls()
            .iter()
            .filter(|call| modules.may_matter(module, call));
        for declaration in resources.chain(calls) {
            let expansion = evaluator.expand(id, declaration);
            if expansion.value.marks().has(Marks::WORKSPACE) {
                let header = Some(declaration.header()).filter(|it| !remote::is_remote(it));
                let header = header.unwrap_or_else(|| self.reader.resource(id).location);
                self.reader.depends_on_workspace(&header);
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
        let concerns_aks = self.draft.has_aks() || self.has_optional_aks;
        if let Some(location) = self.reader.workspace_use().filter(|_| concerns_aks) {
            let reason = "this depends on `terraform.workspace`, and only `default` was checked";
            let cause = Unknown::new(reason, location.clone());
            let mut resource = Resource::new(self.run, "terraform.workspace");
            resource.location = location.clone();
            let cause = cause.with_help("Check each other workspace with --workspace NAME.");
            self.draft.gaps.push(Gap::new(resource, cause.into()));
        }
        self.draft
    }
}

struct RunWorkspace<'p> {
    project: &'p Project<'p>,
    reads_target: Cell<bool>,
}

impl Workspace for RunWorkspace<'_> {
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
        dialects::provide(evaluator, instance, name, configured)
    }
}

/// The workspace of constant expressions, which can reach nothing.
pub(crate) struct NoWorkspace;

impl Workspace for NoWorkspace {
    fn module(&self, call: &ModuleCall<'_>) -> Result<&Module, Unknown> {
        Err(Unknown::new(
            "a constant cannot call a module",
            call.location.clone(),
        ))
    }

    fn read_file(&self, _: &Path) -> FileRead {
        FileRead::OutOfReach("a constant cannot read a file".to_owned())
    }

    fn list_files(&self, _: &Path) -> Option<Vec<String>> {
        None
    }
}
