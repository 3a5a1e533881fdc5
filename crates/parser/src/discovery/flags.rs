//! Which roots each `--var` and `--var-file` applies to.

use std::path::Path;

use akslint_eval::{ConstantsOnly, Evaluator};

use super::project::Project;
use crate::error::Error;
use crate::options::{Override, PathsMode, VarSource, Variable};

/// For each of `roots`, the flags whose variables it declares. A flag that applies to no root is an
/// error.
pub(super) fn for_roots(
    project: &Project<'_>,
    roots: &[&Path],
) -> Result<Vec<Vec<VarSource>>, Error> {
    let mut flags = vec![Vec::new(); roots.len()];
    for flag in &project.options.overrides {
        let (source, indexes) = match flag {
            Override::Variable(variable) => (
                VarSource::Text(variable.clone()),
                roots_for_variable(project, variable, roots),
            ),
            Override::File(path) => {
                let path = &project.named.var_files[path];
                (
                    VarSource::File(path.clone()),
                    roots_for_var_file(project, path, roots),
                )
            }
        };
        let indexes = match indexes {
            Err(_) if project.options.paths_mode == PathsMode::AtBase => Vec::new(),
            indexes => indexes?,
        };
        for index in indexes {
            flags[index].push(source.clone());
        }
    }
    Ok(flags)
}

/// The indexes of the `roots` that declare the variable of `flag`, or that may declare it in a file
/// which does not parse.
fn roots_for_variable(
    project: &Project<'_>,
    flag: &Variable,
    roots: &[&Path],
) -> Result<Vec<usize>, Error> {
    let name = &flag.name;
    let mut indexes = Vec::new();
    for (index, root) in roots.iter().enumerate() {
        let module = project.root_module(root);
        let variable = module
            .variable(name)
            .or_else(|| project.stack(root)?.variable(name));
        let type_error = variable.and_then(|variable| {
            Evaluator::new(&ConstantsOnly).var_flag_error(variable, &flag.text)
        });
        if let (Some(variable), Some(why)) = (variable, type_error) {
            let place = variable.header();
            return Err(Error::usage(format!(
                "--var {name} does not suit the variable at {place}: {why}"
            )));
        }
        if variable.is_some() || !module.is_complete() {
            indexes.push(index);
        }
    }
    if indexes.is_empty() && !roots.is_empty() {
        return Err(Error::usage(format!(
            "--var {name}: no selected root declares that variable"
        )));
    }
    Ok(indexes)
}

/// The indexes of the `roots` that declare more than half of the variables in the var file at
/// `path`. If there are none, those that declare at least one.
fn roots_for_var_file(
    project: &Project<'_>,
    path: &Path,
    roots: &[&Path],
) -> Result<Vec<usize>, Error> {
    let all_roots = || (0..roots.len()).collect();
    let attributes = match project.var_file(path) {
        Some(file) if !file.body.attributes.is_empty() && !roots.is_empty() => {
            &file.body.attributes
        }
        _ => return Ok(all_roots()),
    };
    let declaring = |minimum: usize| -> Vec<_> {
        let declares_enough = |&index: &usize| {
            let module = project.root_module(roots[index]);
            let declared = attributes
                .iter()
                .filter(|attribute| module.variable(&attribute.name).is_some());
            declared.count() >= minimum || !module.is_complete()
        };
        (0..roots.len()).filter(declares_enough).collect()
    };
    let indexes = [attributes.len() / 2 + 1, 1]
        .into_iter()
        .map(declaring)
        .find(|indexes| !indexes.is_empty());
    indexes.ok_or_else(|| {
        let file = project.repository.display_path(path);
        Error::usage(format!(
            "--var-file {file}: no selected root declares any of its variables"
        ))
    })
}
