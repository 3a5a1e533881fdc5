//! Text that is being decoded, and the file that it may have come from.

use std::ops::Range;
use std::sync::Arc;

use akslint_model::{Location, SourceFile};

use crate::Value;

/// How deeply a document may nest.
pub(super) const MAX_NESTING: usize = 512;

/// The argument of `jsondecode`, `yamldecode` or `csvdecode`.
#[derive(Clone, Copy)]
pub(super) struct Document<'a> {
    pub(super) text: &'a str,
    pub(super) file: Option<&'a Arc<SourceFile>>,
}

impl<'a> Document<'a> {
    /// The text of `string`. `file` is set if that is the whole text of a file, as in
    /// `yamldecode(file("pools.yaml"))`, so that decoded values can point into it.
    pub(super) fn of(string: &'a Value) -> Self {
        let text = string.as_str().unwrap_or_default();
        let file = string.location().map(Location::file);
        Self {
            text,
            file: file.filter(|file| file.text() == text),
        }
    }

    /// Locates `value` at the byte `range` of the document's file, if it has one.
    pub(super) fn locate(self, value: Value, range: Range<usize>) -> Value {
        match self.file {
            Some(file) => value.written_at(Location::new(file, range)),
            None => value,
        }
    }
}
