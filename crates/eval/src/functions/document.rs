//! Text that is being decoded, and the file that it may have come from.

use std::ops::Range;
use std::sync::Arc;

use akslint_model::{Location, SourceFile};

use crate::Value;

/// How deeply a document may nest.
pub(super) const MAX_NESTING: usize = 512;

#[derive(Clone, Copy)]
pub(super) struct Document<'a> {
    pub(super) text: &'a str,
    pub(super) file: Option<&'a Arc<SourceFile>>,
}

impl<'a> Document<'a> {
    /// The text of `string`, with its file if it is just what `file` read.
    pub(super) fn of(string: &'a Value) -> Self {
        let text = string.as_str().unwrap_or_default();
        let file = string.location().map(Location::file);
        Self {
            text,
            file: file.filter(|file| file.text() == text),
        }
    }

    /// `value`, which the bytes `range` spell.
    pub(super) fn locate(self, value: Value, range: Range<usize>) -> Value {
        match self.file {
            Some(file) => value.written_at(Location::new(file, range)),
            None => value,
        }
    }
}
