//! Which roots each `--var` and `--var-file` applies to.

use std::path::Path;

use akslint_eval::{ConstantsOnly, Evaluator};

use super::project::Project;
use crate::error::Error;
use crate::options::{Override, PathsMode, VarSource, Variable};

/// For each of `roots`, the flags whose variables it declares. A flag that suits none is an error.
pub(super) fn for_roots(
    project: &Project<'_>,
    roots: &[&Path],
) -> Result<Vec<Vec<VarSource>>, Error> {
    let mut flags = vec![Vec::new(); roots.len()];
    for given in &project.options.overrides {
        let (source, takers) = match given {
            Override::Variable(variable) => (
                VarSource::Text(variable.clone()),
                variable_takers(project, variable, roots),
            ),
            Override::File(path) => {
                let path = &project.named.var_files[path];
                (
                    VarSource::File(path.clone()),
                    file_takers(project, path, roots),
                )
            }
        };
        let takers = match takers {
            Err(_) if project.options.paths_mode == PathsMode::AtBase => Vec::new(),
            takers => takers?,
        };
        for index in takers {
            flags[index].push(source.clone());
        }
    }
    Ok(flags)
}

/// The positions of the `roots` that declare the variable.
fn variable_takers(
    project: &Project<'_>,
    given: &Variable,
    roots: &[&Path],
) -> Result<Vec<usize>, Error> {
    let name = &given.name;
    let mut takers = Vec::new();
    for (index, root) in roots.iter().enumerate() {
        let module = project.root_module(root);
        let variable = module.variable(name);
        let refusal =
            variable.and_then(|it| Evaluator::new(&ConstantsOnly).var_flag_error(it, &given.text));
        if let (Some(variable), Some(why)) = (variable, refusal) {
            let place = variable.header();
            return Err(Error::usage(format!(
                "--var {name} does not suit the variable at {place}: {why}"
            )));
        }
        if variable.is_some() || !module.is_complete() {
            takers.push(index);
        }
    }
    if takers.is_empty() && !roots.is_empty() {
        return Err(Error::usage(format!(
            "--var {name}: no selected root declares that variable"
        )));
    }
    Ok(takers)
}

/// The roots that declare most of the file's variables, or else any.
fn file_takers(project: &Project<'_>, path: &Path, roots: &[&Path]) -> Result<Vec<usize>, Error> {
    let everyone = || (0..roots.len()).collect();
    let settings = match project.var_file(path) {
        Some(file) if !file.body.attributes.is_empty() && !roots.is_empty() => {
            &file.body.attributes
        }
        _ => return Ok(everyone()),
    };
    let declaring = |least: usize| -> Vec<_> {
        let declares_enough = |&index: &usize| {
            let module = project.root_module(roots[index]);
            let declared = settings
                .iter()
                .filter(|it| module.variable(&it.name).is_some());
            declared.count() >= least || !module.is_complete()
        };
        (0..roots.len()).filter(declares_enough).collect()
    };
    let takers = [settings.len() / 2 + 1, 1]
        .into_iter()
        .map(declaring)
        .find(|it| !it.is_empty());
    takers.ok_or_else(|| {
        let file = project.repository.display_path(path);
        Error::usage(format!(
            "--var-file {file}: no selected root declares any of its variables"
        ))
    })
}
