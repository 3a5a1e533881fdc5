//! Environments that the configuration spells out. They replace those of their root that
//! discovery would find.

use std::path::{Path, PathBuf};

use akslint_eval::{Inputs, Members, Value};
use akslint_model::{Location, paths};

use super::{Layer, Project, RunSpec, short_name};
use crate::toml_text::quoted;
use crate::{Descriptions, Error};

/// One way to run a root. Its paths are absolute, with their symlinks followed.
#[derive(Clone, Debug)]
pub struct Environment {
    /// What reports and `--environment` call it.
    pub name: String,
    /// The root's folder.
    pub root: PathBuf,
    /// Loaded after the files that Terraform loads by itself, weakest first.
    pub var_files: Vec<PathBuf>,
    /// Variables that override those files.
    pub variables: Members,
    /// `terraform.workspace`.
    pub workspace: Option<String>,
    /// Where its root is named.
    pub location: Location,
}

impl Project<'_> {
    fn spelled_for<'a>(&'a self, root: &'a Path) -> impl Iterator<Item = &'a Environment> {
        let environments = self.options.environments.iter();
        environments.filter(move |it| it.root.as_os_str() == root.as_os_str())
    }

    pub(super) fn is_spelled_out(&self, root: &Path) -> bool {
        self.spelled_for(root).next().is_some()
    }

    /// The roots with an environment that loads a file for which `is_wanted` holds.
    pub(super) fn roots_loading(&self, is_wanted: impl Fn(&Path) -> bool) -> Vec<&Path> {
        let environments = self.options.environments.iter();
        let loading = environments.filter(|it| it.var_files.iter().any(|file| is_wanted(file)));
        let mut roots: Vec<_> = loading
            .filter_map(|it| Some(self.folder(&it.root)?.path.as_path()))
            .collect();
        roots.sort_unstable();
        roots.dedup();
        roots
    }

    /// A run for each environment of `root`, with its variables between `base` and `overrides`.
    pub(super) fn spelled_runs(
        &self,
        root: &Path,
        base: &[Layer],
        overrides: &[Layer],
    ) -> Vec<RunSpec> {
        let run = |environment: &Environment| {
            let files = environment.var_files.iter().cloned().map(Layer::File);
            let variables =
                Layer::Given(Inputs::Object(Value::object(environment.variables.clone())));
            let own: Vec<_> = files.chain([variables]).collect();
            RunSpec {
                root: root.to_owned(),
                environment: Some(environment.name.clone()),
                workspace: (self.options.workspace.clone()).or(environment.workspace.clone()),
                layers: [base, &own, overrides].concat(),
            }
        };
        self.spelled_for(root).map(run).collect()
    }

    /// How to have `run` checked in other workspaces than the default.
    pub(crate) fn ask_for_workspace(&self, run: &RunSpec) -> String {
        let Descriptions { folder, file, .. } = &self.options.descriptions;
        let lead = "Check each workspace with --workspace NAME, or";
        if self.is_spelled_out(&run.root) {
            return format!(
                "{lead} add to each environment in {file}:\nworkspace = \"<WORKSPACE>\""
            );
        }
        let from_file = |path| quoted(&paths::relative(folder, path));
        let name = run.environment.as_deref();
        let own = run
            .var_files()
            .find(|it| Some(&*self.repository.shown(it)) == name);
        let var_files = own.map(|it| format!("\nvar-files = [{}]", from_file(it)));
        format!(
            "{lead} list each in {file}:\n[[environments]]\nname = {}\nroot = {}{}\nworkspace = \"<WORKSPACE>\"",
            quoted(name.map_or("<WORKSPACE>", short_name)),
            from_file(&run.root),
            var_files.unwrap_or_default(),
        )
    }

    /// Refuses an environment that Terraform could not run. `selected` is in path order.
    pub(super) fn vet_environments(&self, selected: &[&Path]) -> Result<(), Error> {
        for environment in &self.options.environments {
            let root = environment.root.as_path();
            let shown = || self.repository.shown(root);
            let folder = self.folder(root);
            if !(folder.unwrap_or_else(|| &self.modules.load(root).folder)).has_configuration() {
                let message = format!("`{}` holds no Terraform; set `root` to a root", shown());
                return Err(Error::invalid(&environment.location, message));
            }
            if selected.binary_search(&root).is_err() {
                continue;
            }
            let module = self.root_module(root);
            let mut variables = environment.variables.iter();
            let undeclared = variables.find(|(name, _)| module.variable(name).is_none());
            if let Some((name, value)) = undeclared.filter(|_| module.is_complete()) {
                let message = format!("the root `{}` declares no variable `{name}`", shown());
                let place = value.location().unwrap_or(&environment.location);
                return Err(Error::invalid(place, message));
            }
        }
        Ok(())
    }
}
