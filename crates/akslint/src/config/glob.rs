//! A path in `akslint.toml` that has wildcards, such as `env/*.tfvars`.

use akslint_model::sort::StableSort;
use akslint_parser::EntryKind;
use globset::GlobBuilder;

use super::document::Document;
use super::values::Located;
use crate::Error;

/// A file that a glob matches.
pub(super) struct Match {
    /// From the folder of the `akslint.toml`.
    pub(super) path: String,
    /// The name that the last wildcard matched, without `.tfvars`. It is `prod` both for
    /// `env/*.tfvars` and for `env/*/aks.tfvars`.
    pub(super) stem: String,
}

pub(super) fn is_glob(path: &str) -> bool {
    path.contains(['*', '?'])
}

/// The files that `glob` matches, in path order. It is an error if there are none. As in a shell, a
/// wildcard matches within one name, and never a hidden one.
pub(super) fn files(document: &Document<'_>, glob: &Located<String>) -> Result<Vec<Match>, Error> {
    if glob.contains("**") {
        return Err(document.error(glob, "`**` is not supported; write `*/` for each level"));
    }
    let steps: Vec<_> = glob.split(['/', '\\']).collect();
    let (fixed, steps) = steps.split_at(steps.iter().take_while(|step| !is_glob(step)).count());
    let path = fixed.iter().flat_map(|step| [step, "/"]).collect();
    let mut found = vec![Match {
        path,
        stem: String::new(),
    }];
    for (index, step) in steps.iter().enumerate() {
        let pattern = GlobBuilder::new(step).case_insensitive(true).build();
        let pattern = pattern.map_err(|cause| document.error(glob, cause.to_string()))?;
        let (matcher, is_last) = (pattern.compile_matcher(), index + 1 == steps.len());
        for parent in std::mem::take(&mut found) {
            let (folder, _) = document.resolve(&parent.path, glob)?;
            let entries = document.sources.entries(&folder).map_err(|cause| {
                document.error(glob, format!("`{}` cannot be listed: {cause}", parent.path))
            })?;
            // A symlink to a folder is not followed, since it may lead in a circle.
            for entry in entries
                .iter()
                .filter(|it| (it.kind == EntryKind::Folder) != is_last)
            {
                let name = entry.name.to_string_lossy();
                if matcher.is_match(&*name) && (!name.starts_with('.') || step.starts_with('.')) {
                    let stem = if is_glob(step) {
                        name.split(".tfvars").next().unwrap_or_default()
                    } else {
                        &parent.stem
                    };
                    found.push(Match {
                        path: format!("{}{name}{}", parent.path, if is_last { "" } else { "/" }),
                        stem: stem.to_owned(),
                    });
                }
            }
        }
    }
    if found.is_empty() {
        let message = format!(
            "`{}` matches no file; paths start from this file's folder",
            **glob
        );
        return Err(document.error(glob, message));
    }
    found.stable_sort_by(|one, other| one.path.cmp(&other.path));
    Ok(found)
}
