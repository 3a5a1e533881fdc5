//! The explicit environments: the `[[environments]]` of `akslint.toml`. No environments are
//! discovered for a root that has one.

use std::path::Path;

use akslint_eval::{Inputs, Value};
use akslint_model::environment::short_name;
use akslint_model::sort::StableSort;
use akslint_model::{ConfigSnippet, Help, paths};

use super::project::Project;
use super::runs::RunSpec;
use crate::error::Error;
use crate::options::{Environment, VarSource};

/// The roots with an explicit environment that loads a file for which `is_wanted` holds.
pub(super) fn roots_loading<'p>(
    project: &'p Project<'_>,
    is_wanted: impl Fn(&Path) -> bool,
) -> Vec<&'p Path> {
    let mut roots: Vec<_> = (project.options.environments.iter())
        .filter(|environment| environment.var_files.iter().any(|file| is_wanted(file)))
        .filter_map(|environment| Some(project.tree.folder(&environment.root)?.path.as_path()))
        .collect();
    roots.stable_sort();
    roots.dedup();
    roots
}

/// A run for each explicit environment of `root`. The environment's variables override `base`, and
/// are overridden by `flags`.
pub(super) fn runs(
    project: &Project<'_>,
    root: &Path,
    base: &[VarSource],
    flags: &[VarSource],
) -> Vec<RunSpec> {
    let run = |environment: &Environment| {
        let files = environment.var_files.iter().cloned().map(VarSource::File);
        let variables = Inputs::Object(Value::object(environment.variables.clone()));
        let own: Vec<_> = files.chain([VarSource::Values(variables)]).collect();
        RunSpec {
            root: root.to_owned(),
            environment: Some(environment.name.clone()),
            workspace: (project.options.workspace.clone()).or(environment.workspace.clone()),
            var_sources: [base, &own, flags].concat(),
            ..RunSpec::default()
        }
    };
    project.options.environments_of(root).map(run).collect()
}

/// The help for a `run` that depends on `terraform.workspace`: how to check other workspaces.
pub(crate) fn workspace_help(project: &Project<'_>, run: &RunSpec) -> Help {
    let config = &project.options.descriptions;
    let advice = |action| {
        format!(
            "Check each workspace with --workspace NAME, or {action} in {}:",
            config.file
        )
    };
    if project.options.has_explicit_environments(&run.root) {
        return Help::new(advice("add to each environment"), ConfigSnippet::Workspace);
    }
    let name = run.original().environment.as_deref();
    let is_own = |file: &&Path| Some(&*project.repository.display_path(file)) == name;
    let relative = |path| paths::relative(&config.folder, path);
    let snippet = ConfigSnippet::Environment {
        name: name.map(|name| short_name(name).to_owned()),
        root: relative(&run.root),
        var_file: run.var_files().find(is_own).map(relative),
    };
    Help::new(advice("list each"), snippet)
}

/// Returns an error for an environment whose root holds no Terraform, or that sets a variable which
/// its root does not declare. To avoid parsing other roots, variables are checked only for the
/// `selected` ones, which must be sorted.
pub(super) fn validate(project: &Project<'_>, selected: &[&Path]) -> Result<(), Error> {
    for environment in &project.options.environments {
        let root = environment.root.as_path();
        let path = || project.repository.display_path(root);
        let folder = project.tree.folder(root);
        if !(folder.unwrap_or_else(|| &project.modules.load(root).folder)).has_configuration() {
            let why = match project.stack(root) {
                Some(_) => "is a Terraform Stack, whose environments are its deployments",
                None => "holds no Terraform; set `root` to a root",
            };
            let message = format!("`{}` {why}", path());
            return Err(Error::invalid(&environment.location, message));
        }
        if selected.binary_search(&root).is_err() {
            continue;
        }
        let module = project.root_module(root);
        let mut variables = environment.variables.iter();
        let undeclared = variables.find(|(name, _)| module.variable(name).is_none());
        if let Some((name, value)) = undeclared.filter(|_| module.is_complete()) {
            let message = format!("the root `{}` declares no variable `{name}`", path());
            let place = value.location().unwrap_or(&environment.location);
            return Err(Error::invalid(place, message));
        }
    }
    Ok(())
}
