//! One quoted line: escaped, clipped to the terminal, and labelled.

use std::ops::Range;

use akslint_model::{FileKind, SourceFile};

use super::{Mark, values};
use crate::text::escape::{defuse_commands, inline, truncate, visible};
use crate::text::layout::{columns, head, tail, wrap};

/// The columns of the `╰── ` before a label.
const POINTER: usize = 4;
/// A longer label is wrapped rather than given more of the line.
const LABEL_ROOM: usize = 16;
/// No row needs more bytes than this for each of its columns, so no more are looked at.
const BYTES_PER_COLUMN: usize = 4;

/// A line as it is shown.
#[derive(Clone, Debug)]
pub(super) struct Row {
    /// Its number in the file.
    pub(super) line: usize,
    pub(super) text: String,
    pub(super) labels: Vec<Label>,
}

/// An underline and its words.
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
    /// An unmarked line, unless it may hold a secret, as any line of a var file may.
    pub(super) fn context(file: &SourceFile, line: usize, room: usize) -> Option<Self> {
        let text = file.text()[file.line_range(line)].trim_end();
        let is_header = text.ends_with('{') && !text.contains(['=', ':']);
        let is_harmless = file.kind() == FileKind::Configuration
            && text.len() <= room * BYTES_PER_COLUMN
            && (is_header || !values::may_have_secret(text));
        is_harmless.then(|| Self {
            line,
            text: head(&shown(text), room).into_owned(),
            labels: Vec::new(),
        })
    }

    /// The line of the sorted `marks`: whole if it can be, and otherwise once around each mark.
    pub(super) fn marked(marks: &[Mark<'_>], room: usize) -> Vec<Self> {
        let (file, line) = (marks[0].location.file(), marks[0].location.line());
        let bounds = file.line_range(line);
        let text = file.text()[bounds.clone()].trim_end();
        let within = |offset: usize| (offset - bounds.start).min(text.len());
        let spots: Vec<_> = marks
            .chunk_by(|a, b| a.location.range().start == b.location.range().start)
            .map(|marks| {
                let range = marks[0].location.range();
                (within(range.start)..within(range.end), marks)
            })
            .collect();

        let shares_its_line = |(range, _): &(Range<usize>, _)| {
            let reach = room * BYTES_PER_COLUMN;
            let start = text.ceil_char_boundary(range.start.saturating_sub(reach));
            let end = text.floor_char_boundary(range.end.min(range.start + reach) + reach);
            values::may_have_others(&text[start..end])
        };
        let is_open = file.kind() == FileKind::Configuration && !spots.iter().any(shares_its_line);
        if is_open && let Some(row) = Self::whole(line, text, &spots, room) {
            return vec![row];
        }
        let rows = spots.into_iter().map(|(range, marks)| {
            if is_open {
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
        spots: &[(Range<usize>, &[Mark<'_>])],
        room: usize,
    ) -> Option<Self> {
        if text.len() > room * BYTES_PER_COLUMN {
            return None;
        }
        let (mut row, mut done) = (Self::empty(line), 0);
        for (index, (range, marks)) in spots.iter().enumerate() {
            // Underlines cannot overlap, so an outer one stops where an inner one starts.
            let next = spots.get(index + 1).map_or(text.len(), |(r, _)| r.start);
            let end = range.end.min(next);
            row.text += &shown(&text[done..range.start]);
            if row.underline(&shown(&text[range.start..end]), marks, room) < label_need(marks) {
                return None;
            }
            done = end;
        }
        row.text += &shown(&text[done..]);
        (columns(&row.text) <= room).then_some(row)
    }

    /// As much around the marked text as fits.
    fn window(line: usize, parts: [&str; 3], marks: &[Mark<'_>], room: usize) -> Self {
        let [before, marked, after] = parts;
        let reach = room * BYTES_PER_COLUMN;
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(reach))..];
        let [before, marked, after] =
            [before, &truncate(marked, reach), &truncate(after, reach)].map(shown);

        let marked = head(&marked, room * 2 / 3);
        let taken = columns(&marked);
        let reserved = (taken + 1).max(taken / 2 + POINTER + label_need(marks));
        let mut row = Self::empty(line);
        row.text += &tail(&before, room.saturating_sub(reserved));
        row.underline(&marked, marks, room);
        row.text += &head(&after, room.saturating_sub(columns(&row.text)));
        row
    }

    /// Appends `marked` with the labels of `marks`, and returns the columns left for those.
    fn underline(&mut self, marked: &str, marks: &[Mark<'_>], room: usize) -> usize {
        let pointer = columns(&self.text) + columns(marked) / 2;
        let label_room = room.saturating_sub(pointer + POINTER);
        let mut labels = Vec::new();
        for label in marks.iter().map(|mark| inline(mark.label)) {
            if !label.is_empty() && !labels.contains(&label) {
                labels.push(label);
            }
        }
        let lines: Vec<_> = labels.iter().flat_map(|l| wrap(l, label_room)).collect();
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

/// The fewest columns that the labels of `marks` can do with.
fn label_need(marks: &[Mark<'_>]) -> usize {
    let widths = marks.iter().map(|mark| columns(&inline(mark.label)));
    widths.max().unwrap_or(0).min(LABEL_ROOM)
}

fn shown(text: &str) -> String {
    defuse_commands(&visible(text))
}
