//! `terraform.source`: the module that a unit runs.

use std::path::{Path, PathBuf};

use akslint_eval::{Part, Value};
use akslint_model::{Location, SourceFault, Unknown};

use crate::modules::{Modules, SourceError};

pub(super) struct UnitSource {
    /// The source string, without any unknown parts.
    pub(super) text: String,
    /// The `source` attribute.
    pub(super) location: Location,
    pub(super) kind: Result<SourceKind, Unknown>,
}

pub(super) enum SourceKind {
    Folder(PathBuf),
    Remote,
}

impl UnitSource {
    /// The source `given` at `location`, for the unit in `folder`.
    pub(super) fn new(
        modules: &Modules<'_>,
        folder: &Path,
        given: &Value,
        location: Location,
    ) -> Self {
        let because = |fault: SourceFault| SourceError::from(fault).of_unit(location.clone());
        let kind = match (given.as_str(), given.as_unknown()) {
            (Some(text), _) => {
                let path = text.strip_prefix("file://").unwrap_or(text);
                let path = path.split('?').next().unwrap_or_default();
                match modules.local_folder(folder, path) {
                    Ok(found) => Ok(SourceKind::Folder(found.to_owned())),
                    Err(why) if is_path(path) => Err(because(why.into())),
                    Err(_) => Ok(SourceKind::Remote),
                }
            }
            (None, Some(unknown)) => Err(Unknown::clone(&unknown.cause)),
            (None, None) => Err(because(SourceFault::NotAString)),
        };
        let parts = given
            .as_unknown()
            .into_iter()
            .flat_map(|unknown| unknown.parts());
        let known: Vec<_> = parts.filter_map(Part::as_known).collect();
        Self {
            text: given.as_str().map_or_else(|| known.concat(), str::to_owned),
            location,
            kind,
        }
    }
}

/// Whether `source` is a local path, unlike `git::https://…`, `git@host:…` or `github.com/…`.
fn is_path(source: &str) -> bool {
    let first = source.split(['/', '\\']).next().unwrap_or_default();
    first.starts_with('.') || !first.contains([':', '@', '.']) || Path::new(source).is_absolute()
}
