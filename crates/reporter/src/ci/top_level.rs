//! Locations as CI services want them: with paths from the git top level.

use akslint_model::{FileKind, Finding, Location};

use crate::describe::location::{display_location, has_lines};
use crate::text::escape::inline_owned;

/// Turns paths from the directory of the check into paths from the git top level.
#[derive(Clone, Debug, Default)]
pub(crate) struct TopLevel {
    /// The directory of the check, from the top level: `infra/prod`.
    directory: String,
}

/// Where in the repository a service can pin a message.
pub(crate) struct Anchor {
    pub(crate) path: String,
    /// `None` for a file as a whole.
    pub(crate) region: Option<Region>,
}

/// The line and column of a first character, and those just past the last one.
#[derive(Clone, Copy)]
pub(crate) struct Region {
    pub(crate) start: (usize, usize),
    pub(crate) end: (usize, usize),
}

impl Anchor {
    pub(crate) fn line(&self) -> usize {
        self.region.map_or(1, |region| region.start.0)
    }
}

impl TopLevel {
    pub(crate) fn new(directory: String) -> Self {
        Self { directory }
    }

    /// `path` from the top level, without `.` and needless `..`.
    pub(crate) fn path(&self, path: &str) -> String {
        if is_absolute(path) {
            return path.to_owned();
        }
        let mut parts = Vec::new();
        for part in self.directory.split('/').chain(path.split('/')) {
            match part {
                "" | "." => {}
                ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
                name => parts.push(name),
            }
        }
        if parts.is_empty() {
            ".".to_owned()
        } else {
            parts.join("/")
        }
    }

    /// Like [`display_location`], but with the path from the top level.
    pub(crate) fn display_location(&self, location: &Location) -> String {
        if !is_file(location) {
            return display_location(location);
        }
        let path = inline_owned(&self.path(location.path()));
        if has_lines(location) {
            format!("{path}:{}:{}", location.line(), location.column())
        } else {
            path
        }
    }

    /// `None` if `location` is not a file of the repository.
    pub(crate) fn anchor(&self, location: &Location) -> Option<Anchor> {
        let path = self.path(location.path());
        (is_file(location) && is_inside(&path)).then(|| Anchor {
            path,
            region: has_lines(location).then(|| Region {
                start: (location.line(), location.column()),
                end: location.end(),
            }),
        })
    }

    /// The anchor of [`Finding::location`]. If that is a flag or lies outside the repository, the
    /// first related location that has an anchor.
    pub(crate) fn finding_anchor(&self, finding: &Finding) -> Option<Anchor> {
        let mut related = finding.related.iter();
        self.anchor(&finding.location)
            .or_else(|| related.find_map(|related| self.anchor(&related.location)))
    }

    /// [`Self::finding_anchor`], or else the folder of the finding's root. GitLab and SARIF refuse
    /// a message without a path.
    pub(crate) fn required_anchor(&self, finding: &Finding) -> Anchor {
        let anchor = self.finding_anchor(finding);
        anchor.unwrap_or_else(|| self.folder_anchor(&finding.root))
    }

    /// The folder `root`, or the top level if `root` lies outside the repository.
    pub(crate) fn folder_anchor(&self, root: &str) -> Anchor {
        let path = Some(self.path(root)).filter(|path| is_inside(path));
        Anchor {
            path: path.unwrap_or_else(|| ".".to_owned()),
            region: None,
        }
    }
}

/// False for flags, and for placeholders such as `<stdin>`.
fn is_file(location: &Location) -> bool {
    let path = location.path();
    let is_placeholder = matches!(path, "" | "-") || (path.starts_with('<') && path.ends_with('>'));
    location.file().kind() != FileKind::Argument && !is_placeholder
}

fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.get(1..3) == Some(":/")
}

fn is_inside(path: &str) -> bool {
    !is_absolute(path) && path.split('/').next() != Some("..")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_start_from_the_top_level() {
        let top_level = TopLevel::new("infra/prod/".to_owned());
        let paths = ["main.tf", ".", "../a/b.tf", "../..", "../../../x", "/tmp/x"];
        assert_eq!(
            paths.map(|path| top_level.path(path)),
            [
                "infra/prod/main.tf",
                "infra/prod",
                "infra/a/b.tf",
                ".",
                "../x",
                "/tmp/x"
            ]
        );
    }

    #[test]
    fn only_files_of_the_repository_are_anchors() {
        let anchor = |path| TopLevel::default().anchor(&Location::opaque(path));
        assert!(anchor("plan.json").is_some());
        for path in [
            "../plan.json",
            "/tmp/plan.json",
            "C:/plan.json",
            "<stdin>",
            "-",
        ] {
            assert!(anchor(path).is_none(), "{path}");
        }
    }
}
