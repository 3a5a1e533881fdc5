//! Runs with an example var file, for required variables that nothing else sets.
//!
//! Many repositories keep `terraform.tfvars` out of git, and commit `terraform.tfvars.example`.

use std::path::Path;

use akslint_eval::{ConstantsOnly, Declaration, Evaluator, Inputs, Value};
use akslint_model::Guess;
use akslint_model::environment::extended;

use super::naming::{is_backend_config, is_template};
use super::probe::MAX_RUNS;
use super::project::Project;
use super::runs::RunSpec;
use super::var_files::VarFiles;
use crate::fs::{Folder, FolderFile};
use crate::options::VarSource;

/// `runs`, which are those of `root`, each completed by the examples that supply what it lacks.
pub(super) fn supply(
    project: &Project<'_>,
    var_files: &VarFiles<'_>,
    root: &Path,
    runs: Vec<RunSpec>,
) -> Vec<RunSpec> {
    let lacks_values = |run: &RunSpec| run.missing_variables(project).next().is_some();
    if !project.is_relevant(root) || !runs.iter().any(lacks_values) {
        return runs;
    }
    let examples = project.tree.below(root).iter().flat_map(|folder| {
        let files = folder.files().iter();
        files.filter(move |file| root_of(var_files, folder, file) == Some(root))
    });
    let files: Vec<_> = examples.map(|file| &*file.path).collect();
    // Several examples are alternatives, and nothing says which goes with which run.
    let limit = if runs.len() == 1 { MAX_RUNS } else { 1 };
    let complete = |run: RunSpec| {
        let variants = files
            .iter()
            .filter_map(|file| with_example(project, var_files, &run, file));
        let variants: Vec<_> = variants.take(limit + 1).collect();
        if (1..=limit).contains(&variants.len()) {
            variants
        } else {
            vec![run]
        }
    };
    runs.into_iter().flat_map(complete).collect()
}

/// The folder of the root that `file` is an example for, if it is an example var file: its own
/// `folder` if that has code, and otherwise the nearest root above.
pub(super) fn root_of<'f>(
    var_files: &VarFiles<'_>,
    folder: &'f Folder,
    file: &FolderFile,
) -> Option<&'f Path> {
    file.role.is_var_file().then_some(())?;
    let root = if folder.has_configuration() {
        &folder.path
    } else {
        var_files.scope_of(&folder.path)
    };
    let is_dist = file
        .path
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("dist"));
    (is_dist || is_template(&file.path, root)).then_some(root)
}

/// `run` with the example at `path`, if that sets a missing variable on which a figure depends.
fn with_example(
    project: &Project<'_>,
    var_files: &VarFiles<'_>,
    run: &RunSpec,
    path: &Path,
) -> Option<RunSpec> {
    let file = project
        .var_file(path)
        .filter(|file| !is_backend_config(file))?;
    let is_supplied = |name: &&str| {
        let descriptions = &project.options.descriptions;
        file.body.attribute(name).is_some()
            && !descriptions.has_reference_to(&format!("var.{name}"))
    };
    let missing = run.missing_variables(project).map(Declaration::key);
    let mut names: Vec<_> = missing.filter(is_supplied).collect();
    var_files.matters(&run.root, &names).then_some(())?;
    // A user with no other values copies the whole example. Beside real values, defaults stand.
    if run.var_files().next().is_none() && project.units.get(&run.root).is_none() {
        let unset = run.unset_variables(project).map(Declaration::key);
        names = unset.filter(is_supplied).collect();
    }
    let values = Evaluator::new(&ConstantsOnly).evaluate_var_file(file);
    let mut values = values.as_mapping()?.clone();
    values.retain(|name, _| names.contains(&&**name));

    let mut variant = run.varied(Some(Guess::Example));
    let name = project.repository.display_path(path);
    variant.environment = Some(extended(run.environment.as_deref(), &name));
    variant.variant.example = Some(path.to_owned());
    (variant.var_sources).push(VarSource::Values(Inputs::Object(Value::object(values))));
    Some(variant)
}
