//! Extracts one module at one version from a stub's file, which is HCL with two special comments:
//!
//! - `#[>= 9, < 11]` at the end of a line limits that line, and any block that it opens, to those
//!   versions.
//! - `#//modules/subnet` starts the text of that sub-directory, and `#//` that of the module
//!   itself. Several such lines in a row share the text that follows.

use std::path::Path;

use akslint_model::sort::StableSort;

use crate::version::{Constraint, Version};

/// The start of each version range: `first`, and each later version at which the text changes.
pub(super) fn starts(file: &str, first: Version) -> Vec<Version> {
    let ranges = file.lines().filter_map(|line| split(line).1);
    let bounds = ranges.flat_map(|constraint| [constraint.range.start, constraint.range.end]);
    let mut starts: Vec<_> = bounds
        .filter(|bound| (first..Version::HIGHEST).contains(bound))
        .chain([first])
        .collect();
    starts.stable_sort();
    starts.dedup();
    starts
}

/// The HCL of the sub-directory `folder`, if `version` has that.
pub(super) fn text(file: &str, version: Version, folder: &Path) -> Option<String> {
    let (mut text, mut is_wanted, mut follows_heading) = (String::new(), false, false);
    let mut lines = file.lines();
    while let Some(line) = lines.next() {
        let (code, versions) = split(line);
        let applies = versions.is_none_or(|constraint| constraint.allows(version));
        let heading = code.strip_prefix("#//");
        if let Some(heading) = heading {
            is_wanted = follows_heading && is_wanted || applies && Path::new(heading) == folder;
        } else if is_wanted && applies {
            text.extend([code, "\n"]);
        } else if is_wanted && code.ends_with(['{', '[', '(']) {
            lines.find(|inner| !inner.is_empty() && indent(inner) <= indent(code));
        }
        follows_heading = heading.is_some();
    }
    Some(text).filter(|text| !text.is_empty())
}

fn split(line: &str) -> (&str, Option<Constraint>) {
    match line
        .strip_suffix(']')
        .and_then(|rest| rest.split_once("#["))
    {
        Some((code, versions)) => (code.trim_end(), Constraint::parse(versions)),
        None => (line, None),
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str =
        "#//\n#//old #[< 2]\na = 1 #[< 3]\nb { #[>= 3]\n  c = 1\n\n}\n#//sub\nd = 1\n";

    fn version(text: &str) -> Version {
        Version::parse(text).unwrap()
    }

    #[test]
    fn each_bound_starts_a_version_range() {
        assert_eq!(starts(FILE, version("1")), ["1", "2", "3"].map(version));
    }

    #[test]
    fn lines_and_blocks_are_kept_to_their_versions_and_folders() {
        let cut = |at, folder| text(FILE, version(at), Path::new(folder));
        assert_eq!(cut("2", "").unwrap(), "a = 1\n");
        assert_eq!(cut("3", "").unwrap(), "b {\n  c = 1\n\n}\n");
        assert_eq!(cut("3", "sub").unwrap(), "d = 1\n");
        assert_eq!(cut("1", "old").unwrap(), "a = 1\n");
        assert_eq!(cut("2", "old"), None);
    }
}
