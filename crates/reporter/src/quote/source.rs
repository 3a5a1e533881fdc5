//! Excerpts of several files as one miette source.
//!
//! miette allows a diagnostic one source, but asks it for the name and position of each span. So the
//! rows are laid end to end, and `read_span` gives each span the name and line of its own file.

use miette::{LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use super::row::Row;
use crate::text::escape::{defuse_commands, inline};

/// The quoted rows of one finding.
#[derive(Clone, Debug, Default)]
pub(crate) struct Excerpts {
    text: String,
    /// The file of each excerpt.
    names: Vec<String>,
    rows: Vec<PlacedRow>,
}

#[derive(Clone, Debug)]
struct PlacedRow {
    excerpt: usize,
    /// Where the row starts in [`Excerpts::text`].
    offset: usize,
    row: Row,
}

impl PlacedRow {
    /// The offset of the newline after the row.
    fn end(&self) -> usize {
        self.offset + self.row.text.len()
    }
}

impl Excerpts {
    /// Adds consecutive `rows` of the file at `path`.
    pub(super) fn push(&mut self, path: &str, rows: Vec<Row>) {
        for mut row in rows {
            let (excerpt, offset) = (self.names.len(), self.text.len());
            // miette drops a label that has no character to stand on, as at the end of a file.
            if row
                .labels
                .iter()
                .any(|label| label.range.start == row.text.len())
            {
                row.text.push(' ');
            }
            self.text.extend([&row.text, "\n"]);
            self.rows.push(PlacedRow {
                excerpt,
                offset,
                row,
            });
        }
        self.names.push(defuse_commands(&inline(path)));
    }

    /// The labels, in the order of their offsets.
    pub(crate) fn labels(&self) -> impl Iterator<Item = LabeledSpan> {
        self.rows.iter().flat_map(|placed| {
            placed.row.labels.iter().map(|label| {
                let text = (!label.text.is_empty()).then(|| label.text.clone());
                let span = (placed.offset + label.range.start, label.range.len());
                if label.primary {
                    LabeledSpan::new_primary_with_span(text, span)
                } else {
                    LabeledSpan::new_with_span(text, span)
                }
            })
        })
    }

    fn row_at(&self, offset: usize) -> Result<usize, MietteError> {
        let index = self.rows.partition_point(|row| row.end() < offset);
        let found = (index < self.rows.len()).then_some(index);
        found.ok_or(MietteError::OutOfBounds)
    }
}

impl SourceCode for Excerpts {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        lines_before: usize,
        lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let mut first = self.row_at(span.offset())?;
        let mut last = self.row_at(span.offset().saturating_add(span.len()))?;
        let excerpt = self.rows[first].excerpt;
        if self.rows[last].excerpt != excerpt {
            // miette merges two excerpts if it can read a span that covers both.
            return Err(MietteError::OutOfBounds);
        }
        // An excerpt already has exactly the context lines that are safe to show, so a request for
        // any number of them gets all.
        if lines_before > 0 {
            first = self.rows.partition_point(|row| row.excerpt < excerpt);
        }
        if lines_after > 0 {
            last = self.rows.partition_point(|row| row.excerpt <= excerpt) - 1;
        }

        let PlacedRow { offset, row, .. } = &self.rows[first];
        let mut labels = row.labels.iter();
        let label = labels.find(|label| offset + label.range.start == span.offset());
        // After a final newline, miette's narrator would repeat the labels of later excerpts.
        let bytes = *offset..self.rows[last].end();
        Ok(Box::new(MietteSpanContents::new_named(
            self.names[excerpt].clone(),
            &self.text.as_bytes()[bytes.clone()],
            bytes.into(),
            row.line - 1,
            label.map_or(0, |label| label.column - 1),
            last - first + 1,
        )))
    }
}
