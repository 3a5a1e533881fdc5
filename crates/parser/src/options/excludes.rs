//! The folders and files that the configuration keeps out of discovery.

use std::path::Path;

use akslint_model::Location;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::error::Error;

/// Patterns in the syntax of `.gitignore`.
#[derive(Clone, Debug)]
pub struct Excludes(Gitignore);

impl Excludes {
    /// Compiles `patterns`, each with the place where it is written, relative to `folder`.
    pub fn new<'p>(
        folder: &Path,
        patterns: impl IntoIterator<Item = (&'p str, Location)>,
    ) -> Result<Self, Error> {
        let mut builder = GitignoreBuilder::new(folder);
        builder.allow_unclosed_class(false);
        let mut place = Location::default();
        for (pattern, location) in patterns {
            place = location;
            let pattern = pattern.trim().replace('\\', "/");
            // Such a pattern would silently match nothing.
            if pattern.is_empty() || pattern.split('/').any(|step| step == "..") {
                let message = "a pattern must name something in or below this file's folder";
                return Err(Error::invalid(&place, message));
            }
            let anchored = match pattern.split_once("./") {
                Some((sign @ ("" | "!"), rest)) => format!("{sign}/{rest}"),
                _ => pattern,
            };
            let added = builder.add_line(None, &anchored);
            added.map_err(|cause| Error::invalid(&place, cause.to_string()))?;
        }
        let built = builder.build().map(Self);
        built.map_err(|cause| Error::invalid(&place, cause.to_string()))
    }

    /// Whether `path`, or a folder above it, is excluded.
    pub(crate) fn matches(&self, path: &Path, is_folder: bool) -> bool {
        let below = path.strip_prefix(self.0.path()).ok();
        let below = below.filter(|below| !below.as_os_str().is_empty());
        below.is_some_and(|relative| {
            (self.0.matched_path_or_any_parents(relative, is_folder)).is_ignore()
        })
    }

    /// Whether everything in `folder` is excluded, as by `folder` or `folder/*`.
    pub(crate) fn matches_all_in(&self, folder: &Path) -> bool {
        folder != self.0.path() && self.matches(&folder.join("*"), false)
    }
}
