//! The runs of a Terraform Stack: one for each `deployment` in its `*.tfdeploy.hcl` files.

use std::cell::Cell;
use std::path::Path;

use akslint_eval::syntax::{Block, File};
use akslint_eval::{
    ConstantsOnly, Eval, EvalHost, Evaluator, ExternalScope, FileRead, Inputs, Kind, Memo, Module,
    ModuleCall, Value,
};
use akslint_model::{Location, Unknown};
use rustc_hash::FxHashSet;

use super::project::Project;
use super::runs::{RunSpec, StackRun};
use crate::fs::FileRole;
use crate::options::VarSource;

/// The runs of the stack in `root`. One with no `deployment` has a run on its defaults. Of the
/// `flags`, only `--var` applies, because a stack loads no var files.
pub(super) fn runs(project: &Project<'_>, root: &Path, flags: &[VarSource]) -> Vec<RunSpec> {
    let (mut files, mut broken) = (Vec::new(), None);
    for file in project
        .modules
        .load(root)
        .folder
        .with_role(FileRole::Deployments)
    {
        match file
            .target()
            .map(|target| project.repository.parsed(target))
        {
            Ok(Ok(parsed)) => files.push(&**parsed),
            _ => broken = broken.or(Some(project.repository.display_path(&file.path))),
        }
    }
    let host = DataFiles {
        project,
        read_named_file: Cell::new(false),
    };
    let scope = DeploymentScope {
        evaluator: &Evaluator::new(&host),
        directory: root,
        files: &files,
        locals: Memo::default(),
    };
    let mut deployments = scope.deployments();
    if let Some(file) = broken {
        let inputs = Value::unknown(format!("{file} cannot be read"), Location::opaque(file));
        deployments.push((None, Some(inputs)));
    } else if scope.blocks("deployment").next().is_none() {
        deployments.push((None, None));
    }
    let variables = || {
        flags
            .iter()
            .filter(|flag| matches!(flag, VarSource::Text(_)))
    };
    let run = |(environment, inputs): (_, Option<Value>)| RunSpec {
        root: root.to_owned(),
        environment,
        workspace: project.options.workspace.clone(),
        var_sources: (inputs.into_iter())
            .map(|inputs| VarSource::Values(Inputs::Object(inputs)))
            .chain(variables().cloned())
            .collect(),
        stack: Some(StackRun {
            reads_named_file: host.read_named_file.get(),
        }),
        ..RunSpec::default()
    };
    deployments.into_iter().map(run).collect()
}

/// Resolves the references in the deployment files of one stack.
struct DeploymentScope<'d, 'w> {
    evaluator: &'d Evaluator<'w>,
    directory: &'d Path,
    files: &'d [&'d File],
    locals: Memo<Value>,
}

impl<'d> DeploymentScope<'d, '_> {
    /// The name and the `inputs` of each deployment that is not marked to be destroyed.
    fn deployments(&self) -> Vec<(Option<String>, Option<Value>)> {
        let mut names = FxHashSet::default();
        let deployments = self.blocks("deployment").filter_map(|(file, block)| {
            let get = |name| {
                let attribute = block.body.attribute(name)?;
                Some(
                    self.evaluator
                        .evaluate_with(self, &file.source, &attribute.value),
                )
            };
            if get("destroy").is_some_and(|flag| matches!(flag.kind(), Kind::Bool(true))) {
                return None;
            }
            // Terraform refuses a name that is used twice, but both are still worth checking.
            let mut name = block.labels.first()?.to_string();
            if !names.insert(name.clone()) {
                name = format!("{name} at {}", block.header.locate(&file.source));
            }
            Some((Some(name), get("inputs")))
        });
        deployments.collect()
    }

    fn blocks(&self, kind: &'d str) -> impl Iterator<Item = (&'d File, &'d Block)> + use<'d> {
        let files = self.files.iter();
        files.flat_map(move |&file| file.body.blocks_of(kind).map(move |block| (file, block)))
    }

    fn local(&self, name: &str, location: &Location) -> Eval {
        let unknown = |why| Value::unknown(format!("`local.{name}` {why}"), location.clone());
        let found = self.locals.get(name, || {
            self.evaluator
                .spend(self.files.iter().map(|file| file.body.blocks.len()).sum())?;
            let mut blocks = self.blocks("locals");
            Ok(
                match blocks.find_map(|(file, block)| Some((file, block.body.attribute(name)?))) {
                    Some((file, local)) => {
                        self.evaluator
                            .evaluate_with(self, &file.source, &local.value)
                    }
                    None => unknown("is declared in no file that could be read"),
                },
            )
        })?;
        Ok(found.unwrap_or_else(|| unknown("depends on itself")))
    }
}

impl ExternalScope for DeploymentScope<'_, '_> {
    fn directory(&self) -> &Path {
        self.directory
    }

    /// All but locals, such as `store`, `identity_token` and `upstream_input`, are unknown.
    fn reference(&self, root: &str, members: &[&str], location: &Location) -> Eval<(Value, usize)> {
        if let ("local", [name, ..]) = (root, members) {
            return Ok((self.local(name, location)?, 1));
        }
        let reference = [&[root], members].concat().join(".");
        let cause = Unknown::new(
            format!("`{reference}` is known only to HCP Terraform"),
            location.clone(),
        );
        let cause = cause.with_help("Set the stack's variable with --var NAME=VALUE.");
        Ok((
            akslint_eval::Unknown::named(reference, cause).into(),
            members.len(),
        ))
    }

    fn call(&self, _: &str, _: &[Value], _: &Location) -> Option<Eval> {
        None
    }
}

/// Reads the files that functions such as `file` name.
struct DataFiles<'p> {
    project: &'p Project<'p>,
    read_named_file: Cell<bool>,
}

impl EvalHost for DataFiles<'_> {
    fn module(&self, call: &ModuleCall<'_>) -> Result<&Module, Unknown> {
        ConstantsOnly.module(call)
    }

    fn read_file(&self, path: &Path) -> FileRead {
        self.read_named_file
            .update(|so_far| so_far || self.project.is_named(path));
        self.project.repository.data(path)
    }

    fn list_files(&self, folder: &Path) -> Option<Vec<String>> {
        self.read_named_file
            .update(|so_far| so_far || self.project.named.has_file_below(folder));
        self.project.repository.files_below(folder)
    }
}
