//! A root or a file that passes a limit is refused by itself, like a file that does not parse.

use std::path::Path;

use akslint_model::{ConfigSnippet, Location, Refused, SyntaxError, paths};

use crate::discovery::Project;

/// A limit that a run has passed.
#[derive(Clone)]
pub(super) struct Refusal {
    /// Such as "this passes the limit of 100000 instances".
    pub(super) message: String,
    pub(super) location: Location,
}

impl Refusal {
    /// The error to report for `root`.
    pub(super) fn into_error(self, project: &Project<'_>, root: &Path) -> SyntaxError {
        let mut error = SyntaxError::new(
            project.repository.display_path(root),
            self.message,
            self.location,
        );
        error.refused = Some(Refused {
            is_root: true,
            exclusion: exclusion(project, root),
        });
        error
    }
}

/// The `exclude` key that leaves out `path`, if that lies below the folder of `akslint.toml`.
pub(super) fn exclusion(project: &Project<'_>, path: &Path) -> Option<Box<ConfigSnippet>> {
    let below = path
        .strip_prefix(&project.options.descriptions.folder)
        .ok()?;
    let below = Some(paths::with_slashes(below)).filter(|below| !below.is_empty())?;
    // Patterns have no escapes, since a backslash counts as a slash. `?` matches any character.
    let pattern = below.replace(['*', '[', ']', '{', '}', '\\'], "?");
    Some(ConfigSnippet::Exclude(format!("/{pattern}")).into())
}
