//! `data "terraform_remote_state"`: the outputs of the root whose backend has the same settings.

mod address;
mod backend_files;
mod writers;

use std::sync::Arc;

use akslint_eval::{Evaluator, InstanceId, Kind, Marks, Members, Value};
use akslint_model::{Help, Unknown};

use address::{BackendSetting, StateAddress};
pub(crate) use writers::StateIndex;

use super::choice::{DEFAULT_WORKSPACE, RunHints};
use super::roots::UpstreamRoots;
use crate::discovery::RunSpec;

pub(crate) const TYPE: &str = "terraform_remote_state";

const ARGUMENTS: [&str; 4] = ["backend", "config", "defaults", "workspace"];

/// The attribute `name` of `instance`, if that is a remote state.
pub(crate) fn provider_attribute<'w>(
    upstream: &'w UpstreamRoots<'_>,
    states: Option<&StateIndex<'_>>,
    evaluator: &Evaluator<'w>,
    instance: InstanceId,
    name: &str,
) -> Option<Value> {
    let declaration = evaluator.instance(instance).declaration()?;
    if declaration.keyword() != "data" || declaration.label() != TYPE || ARGUMENTS.contains(&name) {
        return None;
    }
    if name != "outputs" {
        // Before Terraform 0.12 each output was an attribute of the data source itself.
        let root = evaluator.member(instance, "outputs").as_instance()?;
        return Some(evaluator.member(root, name));
    }
    let argument = |name| {
        let value = evaluator.argument(instance, name)?.value;
        (!value.is_null()).then(|| legacy_block_to_object(evaluator, value))
    };
    let [backend, config, defaults, workspace] = ARGUMENTS.map(argument);
    let reader = upstream.run_of(evaluator.instance(instance).root_id())?;
    let (header, address) = (declaration.header(), evaluator.instance(instance).address());
    let state = StateArguments {
        backend,
        config,
        workspace,
    };
    let unknown_outputs =
        |cause| akslint_eval::Unknown::named(format!("{address}.outputs"), cause).into();
    let outputs = match state.writer(upstream, states, &reader) {
        Ok(run) => upstream.outputs(evaluator, &reader, run, &header),
        Err(Unmatched::Unknown(cause)) => unknown_outputs(cause),
        Err(Unmatched::Because(why)) => {
            let cause = Unknown::new(
                format!("{why} the state that `{address}` reads"),
                header.clone(),
            );
            unknown_outputs(cause.with_help(Help::CHECK_A_PLAN).into())
        }
    };
    let outputs = match defaults {
        Some(defaults) => evaluator.call_function("merge", &[defaults, outputs], &header),
        None => outputs,
    };
    Some(outputs.marked(state.marks()))
}

/// The arguments that say which state is read.
struct StateArguments {
    backend: Option<Value>,
    config: Option<Value>,
    workspace: Option<Value>,
}

enum Unmatched {
    /// A setting that would decide it is unknown.
    Unknown(Arc<Unknown>),
    /// The start of a reason, such as "no root is known to write". It is followed by "the state
    /// that …".
    Because(String),
}

impl StateArguments {
    /// The run that writes it, as seen from `reader`.
    fn writer(
        &self,
        upstream: &UpstreamRoots<'_>,
        states: Option<&StateIndex<'_>>,
        reader: &RunSpec,
    ) -> Result<RunSpec, Unmatched> {
        let unmatched = |why: &str| match self.arguments().find_map(first_unknown) {
            Some(cause) => Unmatched::Unknown(cause),
            None => Unmatched::Because(why.to_owned()),
        };
        let nobody = || unmatched("no root is known to write");
        let states = states.ok_or_else(nobody)?;
        let backend = self
            .backend
            .as_ref()
            .and_then(Value::as_str)
            .ok_or_else(nobody)?;
        let workspace = self.workspace.as_ref();
        let workspace = workspace
            .map_or(Some(DEFAULT_WORKSPACE), Value::as_str)
            .ok_or_else(nobody)?;
        let given = |name: &str| {
            self.config
                .as_ref()
                .map_or(BackendSetting::Unset, |config| setting(config, name))
        };
        let address = StateAddress::new(backend, &reader.root, &given).ok_or_else(nobody)?;

        let candidates = address.candidate_names(workspace).into_iter();
        let mut candidates = candidates.map(|(name, workspace)| {
            let mut writers = states.writers(&name, &address);
            writers.retain(|writer| writer.root != reader.root);
            (writers, workspace)
        });
        let (writers, workspace) = candidates
            .find(|(writers, _)| !writers.is_empty())
            .ok_or_else(nobody)?;
        let root = &writers[0].root;
        if writers.iter().any(|other| other.root != *root) {
            return Err(unmatched("more than one root may write"));
        }
        let is_writer = |index: &usize| {
            let mut runs = writers.iter().map(|writer| writer.runs.as_ref());
            runs.any(|runs| runs.is_none_or(|runs| runs.contains(index)))
        };
        let runs = upstream.runs_of(root).into_iter().enumerate();
        let runs = runs
            .filter(|(index, _)| is_writer(index))
            .map(|(_, run)| run)
            .collect();
        let hints = RunHints {
            reader,
            workspace: Some(&workspace),
            key: &address.name.key,
        };
        hints.choose(upstream.project, runs).ok_or_else(|| {
            let root = upstream.project.repository.display_path(root);
            Unmatched::Because(format!(
                "it is not known which environment of {root} writes"
            ))
        })
    }

    fn arguments(&self) -> impl Iterator<Item = &Value> {
        [&self.backend, &self.workspace, &self.config]
            .into_iter()
            .flatten()
    }

    /// The marks to add to the outputs. `SENSITIVE` is dropped: an access key in `config` does not
    /// make them secret.
    fn marks(&self) -> Marks {
        let marks = self
            .arguments()
            .fold(Marks::NONE, |marks, argument| marks | argument.deep_marks());
        Value::null()
            .marked(marks)
            .unmarked(Marks::SENSITIVE)
            .marks()
    }
}

/// The setting `name` of a backend's `config`, or of the `workspaces` in it.
fn setting(config: &Value, name: &str) -> BackendSetting {
    let Some(members) = config.as_mapping() else {
        return BackendSetting::Unknown;
    };
    let workspaces = members
        .get("workspaces")
        .filter(|_| matches!(name, "name" | "prefix"));
    if let Some(workspaces) = workspaces {
        let only = workspaces.as_sequence().and_then(<[_]>::first);
        return setting(only.unwrap_or(workspaces), name);
    }
    match members.get(name).map(Value::kind) {
        Some(Kind::String(text)) if !text.is_empty() => BackendSetting::Text(text.to_string()),
        None | Some(Kind::String(_) | Kind::Null(_)) => BackendSetting::Unset,
        Some(_) => BackendSetting::Unknown,
    }
}

/// `value`, with the `config { … }` block of Terraform 0.11 turned into an object.
fn legacy_block_to_object(evaluator: &Evaluator<'_>, value: Value) -> Value {
    let Some(block) = value
        .as_sequence()
        .and_then(|blocks| blocks.first()?.as_instance())
    else {
        return value;
    };
    let member = |name: &str| Some((name.into(), evaluator.argument(block, name)?.value));
    Value::object(
        address::setting_names()
            .filter_map(member)
            .collect::<Members>(),
    )
}

/// The cause of `value` if it is unknown, or of its first unknown member that helps to name a
/// state.
fn first_unknown(value: &Value) -> Option<Arc<Unknown>> {
    let Some(members) = value.as_mapping() else {
        return Some(Arc::clone(&value.as_unknown()?.cause));
    };
    let names = address::setting_names().chain(["workspaces"]);
    names
        .filter_map(|name| members.get(name))
        .find_map(first_unknown)
}
