//! Modules that are written for others to call, and that nothing in the repository calls.
//!
//! Such a module is a root, and is checked with its defaults. But nobody expects its required
//! variables to have values, so one undecided check says all there is to say.

use std::path::Path;

use akslint_eval::Declaration;
use akslint_model::Unknown;
use akslint_model::text::listed;

use super::naming::is_module_library;
use super::project::Project;
use super::roots::backend_blocks;
use super::runs::RunSpec;
use super::var_files::VarFiles;

/// How many variables the undecided check names.
const MAX_NAMES: usize = 4;

/// Whether the root of `run`, its only run, shows that it is such a module. It has no values, no
/// backend and no `provider` block. And it lies among the `modules`, or it requires providers and
/// has outputs.
pub(super) fn is_library(project: &Project<'_>, run: &RunSpec) -> bool {
    if run.var_files().next().is_some() || project.units.get(&run.root).is_some() {
        return false;
    }
    let files = || run.module(project).files().iter();
    let blocks = |kind| files().flat_map(move |file| file.body.blocks_of(kind));
    let has_interface = || {
        blocks("terraform").any(|block| block.body.blocks_of("required_providers").next().is_some())
            && blocks("output").next().is_some()
    };
    blocks("provider").next().is_none()
        && files().all(|file| backend_blocks(file).next().is_none())
        && (is_module_library(project.within_repository(&run.root), Path::new(""))
            || has_interface())
}

/// The one undecided check of the library module of `run`, if its figures need a caller's values.
pub(super) fn cause(
    project: &Project<'_>,
    var_files: &VarFiles<'_>,
    run: &RunSpec,
) -> Option<Unknown> {
    let missing: Vec<_> = run.missing_variables(project).collect();
    let all: Vec<_> = missing.iter().copied().map(Declaration::key).collect();
    var_files.matters(&run.root, &all).then_some(())?;
    let needed = missing
        .into_iter()
        .filter(|it| var_files.matters(&run.root, &[it.key()]));
    let needed: Vec<_> = needed.take(MAX_NAMES + 1).collect();
    let mut names: Vec<_> = needed.iter().map(|it| format!("`{}`", it.key())).collect();
    if let Some(last) = names.get_mut(MAX_NAMES) {
        "others".clone_into(last);
    }
    let verb = if names.len() == 1 { "has" } else { "have" };
    let reason = format!(
        "nothing calls this module, so {} {verb} no value",
        listed(names, "and")
    );
    let help = "Call it from a root or give it a var file, or else exclude it in akslint.toml.";
    Some(Unknown::new(reason, needed.first()?.header()).with_help(help))
}
