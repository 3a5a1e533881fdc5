//! Which environment of an upstream root a run reads.

use akslint_model::environment::{extended, parts, short_name};
use akslint_model::paths::words;

use crate::discovery::{Input, Project, RunSpec};

pub(super) const DEFAULT_WORKSPACE: &str = "default";

/// The hints from which to tell which of an upstream root's runs the run `reader` reads.
pub(super) struct RunHints<'a> {
    pub(super) reader: &'a RunSpec,
    /// The workspace of the state, where the reader chooses it.
    pub(super) workspace: Option<&'a str>,
    /// The state's `key`, such as `network-prod.tfstate`.
    pub(super) key: &'a str,
}

impl RunHints<'_> {
    /// Picks the one of `runs` that is meant; `None` if the hints leave several. In order, a run is
    /// preferred if it is in the state's workspace, is named like that workspace, is named in the
    /// state's key, or is named like the reader's environment.
    ///
    /// If all that are left are one run with different listed values, that run is read without them.
    pub(super) fn choose(&self, project: &Project<'_>, mut runs: Vec<RunSpec>) -> Option<RunSpec> {
        let name = |run: &RunSpec| Some(short_name(run.environment.as_deref()?).to_lowercase());
        let key: Vec<_> = words(self.key).collect();
        let in_reader = |part: &str| (self.reader).is_called(short_name(part));
        let hints: [&dyn Fn(&RunSpec) -> bool; 6] = [
            &|run| Some(workspace_of(run)) == self.workspace,
            &|run| {
                name(run).is_some_and(|name| Some(name) == self.workspace.map(str::to_lowercase))
            },
            &|run| name(run).is_some_and(|name| words(&name).all(|word| key.contains(&word))),
            &|run| name(run) == name(self.reader),
            &|run| name(run.original()) == name(self.reader.original()),
            &|run| (run.environment.as_deref()).is_some_and(|name| parts(name).all(in_reader)),
        ];
        for hint in hints {
            if runs.iter().any(hint) {
                runs.retain(hint);
            }
        }
        if runs.len() > 1 {
            runs = runs.iter().map(|run| run.original().clone()).collect();
            runs.dedup_by_key(|run| run.key());
        }
        let [mut run] = <[RunSpec; 1]>::try_from(runs).ok()?;
        if let Some(workspace) = self
            .workspace
            .filter(|&workspace| workspace != run.workspace(project).name())
            && project.uses_workspace(&run.root)
        {
            if run.workspace != run.original().workspace {
                run = run.original().clone();
            }
            let label = Input::Workspace.label(workspace);
            run.environment = Some(extended(run.environment.as_deref(), &label));
            run.workspace = Some(workspace.to_owned());
        }
        Some(run)
    }
}

fn workspace_of(run: &RunSpec) -> &str {
    run.workspace.as_deref().unwrap_or(DEFAULT_WORKSPACE)
}
