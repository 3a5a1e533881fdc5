//! A [`Location`] as text.

use akslint_model::{FileKind, Location};

use crate::text::escape::inline_owned;

/// Whether `location` is in a file with lines that a reader can open, unlike a flag or a plan.
pub(crate) fn has_lines(location: &Location) -> bool {
    matches!(
        location.file().kind(),
        FileKind::Configuration | FileKind::Values
    )
}

/// `main.tf:7:3`, or a bare name such as `--var nodes` if it has no lines. It is escaped.
pub(crate) fn display_location(location: &Location) -> String {
    inline_owned(&location.to_string())
}
