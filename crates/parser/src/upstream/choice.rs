//! Which environment of an upstream root a run reads.

use std::path::Path;

use akslint_model::environment::short_name;
use akslint_model::paths::words;

use crate::discovery::{Project, RunSpec};
use crate::fs::FileRole;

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
    pub(super) fn choose(&self, project: &Project<'_>, mut runs: Vec<RunSpec>) -> Option<RunSpec> {
        let name = |run: &RunSpec| Some(short_name(run.environment.as_deref()?).to_lowercase());
        let key: Vec<_> = words(self.key).collect();
        let hints: [&dyn Fn(&RunSpec) -> bool; 4] = [
            &|run| Some(workspace_of(run)) == self.workspace,
            &|run| {
                name(run).is_some_and(|name| Some(name) == self.workspace.map(str::to_lowercase))
            },
            &|run| name(run).is_some_and(|name| words(&name).all(|word| key.contains(&word))),
            &|run| name(run) == name(self.reader),
        ];
        for hint in hints {
            if runs.iter().any(hint) {
                runs.retain(hint);
            }
        }
        let [mut run] = <[RunSpec; 1]>::try_from(runs).ok()?;
        if let Some(workspace) = self
            .workspace
            .filter(|&workspace| workspace != run.workspace(project).name())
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

/// Whether the text of `root` or of its modules mentions `terraform.workspace`.
fn uses_workspace(project: &Project<'_>, root: &Path) -> bool {
    let modules = project.modules.closure(project.module_folders(root));
    let files = modules.flat_map(|loaded| loaded.folder.with_role(FileRole::Configuration));
    let mut texts = files.filter_map(|file| project.text(file));
    texts.any(|text| text.contains(".workspace"))
}
