//! One quoted line: escaped, clipped to the terminal, and labelled.

use std::ops::Range;

use akslint_model::{FileKind, SourceFile};

use super::{Mark, values};
use crate::text::escape::{defuse_commands, escape_hidden, inline, truncate};
use crate::text::layout::{columns, head, tail, wrap};

/// The columns of the `╰── ` before a label.
const POINTER_WIDTH: usize = 4;
/// A longer label is wrapped rather than given more of the line.
const LABEL_ROOM: usize = 16;
/// The most bytes of one character. It bounds how much of a very long line is scanned.
const BYTES_PER_COLUMN: usize = 4;

/// A line as it is shown.
#[derive(Clone, Debug)]
pub(super) struct Row {
    /// Its number in the file.
    pub(super) line: usize,
    pub(super) text: String,
    pub(super) labels: Vec<Label>,
}

/// An underline and its text.
#[derive(Clone, Debug)]
pub(super) struct Label {
    /// The bytes of [`Row::text`].
    pub(super) range: Range<usize>,
    /// The column in the file.
    pub(super) column: usize,
    pub(super) text: String,
    pub(super) primary: bool,
}

impl Row {
    /// A line to show beside a marked one. `None` if it may hold a secret, as any line of a var
    /// file may.
    pub(super) fn context(file: &SourceFile, line: usize, room: usize) -> Option<Self> {
        let text = file.text()[file.line_range(line)].trim_end();
        let is_header = text.ends_with('{') && !text.contains(['=', ':']);
        let is_safe = file.kind() == FileKind::Configuration
            && text.len() <= room * BYTES_PER_COLUMN
            && (is_header || !values::may_have_secret(text));
        is_safe.then(|| Self {
            line,
            text: head(&escape_source(text), room).into_owned(),
            labels: Vec::new(),
        })
    }

    /// The rows for the sorted `marks` of one line. That is the whole line, if it is safe to show
    /// and fits in `room` columns, and otherwise one clipped row for each mark.
    pub(super) fn marked(marks: &[Mark<'_>], room: usize) -> Vec<Self> {
        let (file, line) = (marks[0].location.file(), marks[0].location.line());
        let bounds = file.line_range(line);
        let text = file.text()[bounds.clone()].trim_end();
        let within = |offset: usize| (offset - bounds.start).min(text.len());
        let spans: Vec<_> = marks
            .chunk_by(|one, next| one.location.range().start == next.location.range().start)
            .map(|marks| {
                let range = marks[0].location.range();
                (within(range.start)..within(range.end), marks)
            })
            .collect();

        let has_other_values = |(range, _): &(Range<usize>, _)| {
            let reach = room * BYTES_PER_COLUMN;
            let start = text.ceil_char_boundary(range.start.saturating_sub(reach));
            let end = text.floor_char_boundary(range.end.min(range.start + reach) + reach);
            values::may_have_other_values(&text[start..end])
        };
        let may_show_line =
            file.kind() == FileKind::Configuration && !spans.iter().any(has_other_values);
        if may_show_line && let Some(row) = Self::whole(line, text, &spans, room) {
            return vec![row];
        }
        let rows = spans.into_iter().map(|(range, marks)| {
            if may_show_line {
                let (before, after) = (&text[..range.start], &text[range.end..]);
                Self::window(line, [before, &text[range], after], marks, room)
            } else {
                let (before, value, after) =
                    values::isolate(text, range.start, marks[0].location.text());
                Self::window(line, [&before, value, after], marks, room)
            }
        });
        rows.collect()
    }

    pub(super) fn is_primary(&self) -> bool {
        self.labels.iter().any(|label| label.primary)
    }

    fn empty(line: usize) -> Self {
        Self {
            line,
            text: String::new(),
            labels: Vec::new(),
        }
    }

    /// All of `text`, if it fits with its labels.
    fn whole(
        line: usize,
        text: &str,
        spans: &[(Range<usize>, &[Mark<'_>])],
        room: usize,
    ) -> Option<Self> {
        if text.len() > room * BYTES_PER_COLUMN {
            return None;
        }
        let (mut row, mut done) = (Self::empty(line), 0);
        for (index, (range, marks)) in spans.iter().enumerate() {
            // Underlines cannot overlap, so an outer one stops where an inner one starts.
            let next = spans
                .get(index + 1)
                .map_or(text.len(), |(next, _)| next.start);
            let end = range.end.min(next);
            row.text += &escape_source(&text[done..range.start]);
            if row.underline(&escape_source(&text[range.start..end]), marks, room)
                < min_label_width(marks)
            {
                return None;
            }
            done = end;
        }
        row.text += &escape_source(&text[done..]);
        (columns(&row.text) <= room).then_some(row)
    }

    /// The marked text, with as much of the text before and after it as fits.
    fn window(line: usize, parts: [&str; 3], marks: &[Mark<'_>], room: usize) -> Self {
        let [before, marked, after] = parts;
        let reach = room * BYTES_PER_COLUMN;
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(reach))..];
        let [before, marked, after] =
            [before, &truncate(marked, reach), &truncate(after, reach)].map(escape_source);

        let marked = head(&marked, room * 2 / 3);
        let taken = columns(&marked);
        let reserved = (taken + 1).max(taken / 2 + POINTER_WIDTH + min_label_width(marks));
        let mut row = Self::empty(line);
        row.text += &tail(&before, room.saturating_sub(reserved));
        row.underline(&marked, marks, room);
        row.text += &head(&after, room.saturating_sub(columns(&row.text)));
        row
    }

    /// Appends `marked` with the labels of `marks`, and returns the columns left for the labels.
    fn underline(&mut self, marked: &str, marks: &[Mark<'_>], room: usize) -> usize {
        let pointer = columns(&self.text) + columns(marked) / 2;
        let label_room = room.saturating_sub(pointer + POINTER_WIDTH);
        let mut labels = Vec::new();
        for label in marks.iter().map(|mark| inline(mark.label)) {
            if !label.is_empty() && !labels.contains(&label) {
                labels.push(label);
            }
        }
        let lines: Vec<_> = labels
            .iter()
            .flat_map(|label| wrap(label, label_room))
            .collect();
        let start = self.text.len();
        self.text += marked;
        self.labels.push(Label {
            range: start..self.text.len(),
            column: marks[0].location.column(),
            text: defuse_commands(&lines.join("\n")),
            primary: marks.iter().any(|mark| mark.primary),
        });
        label_room
    }
}

/// The fewest columns that the labels of `marks` need.
fn min_label_width(marks: &[Mark<'_>]) -> usize {
    let widths = marks.iter().map(|mark| columns(&inline(mark.label)));
    widths.max().unwrap_or(0).min(LABEL_ROOM)
}

fn escape_source(text: &str) -> String {
    defuse_commands(&escape_hidden(text))
}
