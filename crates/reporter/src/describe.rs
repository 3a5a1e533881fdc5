//! Phrases about a finding that several formats share.

use std::borrow::Cow;

use akslint_model::{FileKind, Finding, Location};

use crate::text::escape::inline;
use crate::text::words::{plural, short_list};

/// Whether `location` is in a file with lines that a reader can open.
pub(crate) fn has_lines(location: &Location) -> bool {
    matches!(
        location.file().kind(),
        FileKind::Configuration | FileKind::Values
    )
}

/// `file:line:column`, or the bare name of what has no lines.
pub(crate) fn place(location: &Location) -> String {
    inline(&location.to_string()).into_owned()
}

/// The resource, root and environments of `finding`, each name passed through `style`.
///
/// It is empty if there is nothing to say. `root` is the finding's, from the reader's directory.
pub(crate) fn scope(finding: &Finding, root: &str, style: fn(&str) -> String) -> String {
    let mut parts = Vec::new();
    if !finding.resource.is_empty() {
        parts.push(style(&finding.resource));
    }
    if !matches!(root, "" | ".") {
        parts.push(format!("root {}", style(root)));
    }
    if !finding.environments.is_empty() {
        let names: Vec<_> = finding.environments.iter().map(|e| style(e)).collect();
        let noun = plural(names.len(), "environment");
        parts.push(format!("{noun} {}", short_list(&names)));
    }
    parts.join(", ")
}

/// The style of [`scope`] for plain text.
pub(crate) fn plain(name: &str) -> String {
    inline(name).into_owned()
}

/// The message of `finding` and then its scope in brackets, on one line.
pub(crate) fn headline(finding: &Finding, root: &str) -> String {
    match scope(finding, root, plain) {
        scope if scope.is_empty() => plain(&finding.message),
        scope => format!("{} (in {scope})", inline(&finding.message)),
    }
}

/// Each assumed default and remedy of `finding`.
pub(crate) fn advice(finding: &Finding) -> impl Iterator<Item = Cow<'_, str>> {
    let lines = finding.help.lines();
    lines.filter(|line| !line.trim().is_empty()).map(inline)
}
