//! Walks the module calls of one run, and collects the resources that `providers` can read.

use std::mem::take;
use std::sync::Arc;

use akslint_azure::UnlinkedResources;
use akslint_eval::{InstanceId, Marks, Value};
use akslint_model::{Gap, Help, Resource, RunId, Unknown};

use crate::discovery::{Project, RunSpec, workspace_help};
use crate::modules::is_remote;
use crate::providers::lifecycle::DirectiveReader;
use crate::providers::{self, Reader, unread, unresolved_modules};
use crate::terragrunt::Unit;

pub(super) struct ModuleWalk<'a, 'w> {
    project: &'a Project<'a>,
    reader: &'a Reader<'w>,
    run: RunId,
    /// The instances of the resources that are read.
    pub(super) found: Vec<InstanceId>,
    /// The calls of unfetched modules that seem to create a cluster, a pool or a network.
    pub(super) unfetched: Vec<Gap>,
    directives: DirectiveReader,
    resources: UnlinkedResources,
    /// Whether the `count` of a cluster or pool depends on an assumption, such as the workspace.
    /// Another workspace may then have a cluster although this run has none.
    has_optional_aks: bool,
}

impl<'a, 'w> ModuleWalk<'a, 'w> {
    pub(super) fn new(project: &'a Project<'a>, reader: &'a Reader<'w>, run: RunId) -> Self {
        Self {
            project,
            reader,
            run,
            found: Vec::new(),
            unfetched: Vec::new(),
            directives: DirectiveReader::default(),
            resources: UnlinkedResources::default(),
            has_optional_aks: false,
        }
    }

    /// Records the gaps and assumptions in the `terraform.source` and the var files of `unit`.
    pub(super) fn enter(&mut self, unit: &Unit, inputs: impl FnOnce() -> Option<Value>) {
        if let Some(cause) = unit.unread_source(self.project.modules) {
            let mut resource = Resource::new(self.run, "terraform.source");
            resource.location = cause.location.clone();
            let block = unread::with_inputs(self.reader, resource, inputs(), &cause.into());
            self.resources.unread.extend(block);
        }
        if let Some(cause) = unit.unreadable_aks(&self.project.relevance) {
            self.add_gap("terraform.source", cause);
        }
        if let Some(cause) = unit.unfetched_source(self.project.modules) {
            self.unfetched.push(self.gap("terraform.source", cause));
        }
        if let Some(location) = &unit.assumed {
            self.reader.assumptions.record(Marks::ENVIRONMENT, location);
        }
    }

    /// Collects the resources of the module instance `id`, and of the modules that it calls.
    pub(super) fn visit(&mut self, id: InstanceId) {
        let (reader, relevance) = (self.reader, &self.project.relevance);
        let (instance, gaps) = (reader.evaluator.instance(id), &mut self.resources.gaps);
        self.directives.visit(reader, self.project.options, id);
        let module = match instance.module() {
            Some(Ok(module)) => module,
            Some(Err(cause)) => {
                gaps.extend(unresolved_modules::unreadable(reader, relevance, id, cause));
                (self.unfetched).extend(unresolved_modules::unfetched(reader, id, cause));
                return self
                    .resources
                    .unread
                    .extend(unread::module(reader, id, cause));
            }
            None => return,
        };
        gaps.extend(unresolved_modules::duplicates(reader, id, module));
        gaps.extend(unresolved_modules::inexact(reader, relevance, id));
        for block in relevance.relevant_blocks(module) {
            let expansion = reader.evaluator.expand(id, block);
            let marks = expansion.value.marks();
            if marks.has(Marks::WORKSPACE | Marks::ENVIRONMENT | Marks::TRACED) {
                let header = Some(block.header()).filter(|header| !is_remote(header));
                let header = header.unwrap_or_else(|| reader.resource(id).location);
                // `count = var.create_vault ? 1 : 0` on a remote module changes no figure.
                if !marks.has(Marks::TRACED) || relevance.may_hold_figures(module, block) {
                    reader.assumptions.record(marks, &header);
                }
                self.has_optional_aks |= relevance.may_hold_aks(module, block);
            }
            for &instance in &expansion.instances {
                if block.is_call() {
                    self.visit(instance);
                } else {
                    self.found.push(instance);
                }
            }
        }
    }

    /// Reads the resources that were found in the run of `spec`.
    pub(super) fn read(mut self, spec: &RunSpec) -> UnlinkedResources {
        let assumptions = &self.reader.assumptions;
        providers::read(self.reader, &self.found, &mut self.resources);
        self.resources.directives = take(&mut self.directives).finish(self.reader, &self.found);
        if !self.resources.has_aks() && !self.has_optional_aks {
            return self.resources;
        }
        if let Some(location) = assumptions.workspace.get() {
            let rest = if spec.variant.has_listed_workspaces {
                "and the workspaces that the code lists were"
            } else {
                "was"
            };
            let reason = format!(
                "this depends on `terraform.workspace`, and only `{}` {rest} checked",
                spec.workspace(self.project).name()
            );
            let help = workspace_help(self.project, spec);
            let cause = Unknown::new(reason, location.clone()).with_typed_help(help);
            self.add_gap("terraform.workspace", cause.into());
        }
        if let Some(location) = assumptions.environment_variable.get() {
            let reason = "this depends on an environment variable, and only the default of `get_env` was checked";
            let help =
                Help::from("Check each other value by setting the input with --var NAME=VALUE.");
            let cause = Unknown::new(reason, location.clone()).with_typed_help(help);
            self.add_gap("get_env", cause.into());
        }
        self.resources
    }

    fn add_gap(&mut self, name: &str, cause: Arc<Unknown>) {
        self.resources.gaps.push(self.gap(name, cause));
    }

    /// A gap that belongs to no resource or module call. Reports show `name` as its address.
    fn gap(&self, name: &str, cause: Arc<Unknown>) -> Gap {
        let mut resource = Resource::new(self.run, name);
        resource.location = cause.location.clone();
        Gap::new(resource, cause)
    }
}
