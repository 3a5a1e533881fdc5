//! Chooses and prepares the source lines that a finding shows.
//!
//! miette never sees a user's file. It gets a few rows, already escaped and clipped. So it cannot
//! panic on a long line, print a control character or a secret, or rescan a large file.

#[cfg(feature = "terminal")]
mod draw;
mod edits;
mod row;
mod source;
mod values;

use akslint_model::sort::StableSort;
use akslint_model::text::counted;
use akslint_model::{FileKind, Finding, Location};

pub(crate) use self::edits::diff;
use self::row::Row;
use self::source::Excerpts;
use crate::describe::finding::is_syntax_error;
use crate::describe::location::{display_location, has_lines};
use crate::text::escape::inline;
use crate::text::layout::head;

/// Further locations of a finding are listed without being quoted.
const MAX_QUOTED: usize = 12;
/// Further locations of a finding are only counted.
const MAX_LISTED: usize = 40;
/// Two locations with at most this many lines between them share an excerpt.
const MAX_GAP: usize = 2;

/// A location to underline, and its label. The `primary` one is [`Finding::location`].
#[derive(Clone, Copy)]
struct Mark<'a> {
    location: &'a Location,
    label: &'a str,
    primary: bool,
}

/// The locations of one finding.
#[derive(Clone, Debug, Default)]
pub(crate) struct Quotation {
    /// Those that are quoted, the primary one first.
    pub(crate) source: Excerpts,
    /// The others, each as `main.tf:7:3: label`.
    pub(crate) unquoted: Vec<String>,
}

impl Quotation {
    /// The locations of `finding` in `width` columns. With `can_draw` off, none is quoted.
    pub(crate) fn new(finding: &Finding, width: usize, can_draw: bool) -> Self {
        let mut quotation = Self::default();
        let mut files: Vec<Vec<Mark<'_>>> = Vec::new();
        for (index, mark) in marks(finding).take(MAX_LISTED).enumerate() {
            let may_quote = may_quote(finding, mark.location);
            if !(can_draw && may_quote && has_lines(mark.location) && index < MAX_QUOTED) {
                quotation.unquoted.push(unquoted_text(mark, may_quote));
                continue;
            }
            let path = mark.location.path();
            match files
                .iter_mut()
                .find(|marks| marks[0].location.path() == path)
            {
                Some(file) => file.push(mark),
                None => files.push(vec![mark]),
            }
        }
        if let more @ 1.. = (finding.related.len() + 1).saturating_sub(MAX_LISTED) {
            quotation.unquoted.push(counted(more as u64, "more place"));
        }
        for mut marks in files {
            marks.stable_sort_by_key(|mark| mark.location.range().start);
            for rows in excerpts(&marks, width) {
                quotation.source.push(marks[0].location.path(), rows);
            }
        }
        quotation
    }
}

fn marks(finding: &Finding) -> impl Iterator<Item = Mark<'_>> {
    let primary = Mark {
        location: &finding.location,
        label: &finding.label,
        primary: true,
    };
    let related = finding.related.iter().map(|related| Mark {
        location: &related.location,
        label: &related.message,
        primary: false,
    });
    std::iter::once(primary).chain(related)
}

fn may_quote(finding: &Finding, location: &Location) -> bool {
    !finding.sensitive
        && match location.file().kind() {
            FileKind::Configuration => true,
            // In text that does not parse, a key cannot be told from a secret value.
            FileKind::Values | FileKind::Argument => !is_syntax_error(finding),
            _ => false,
        }
}

/// `main.tf:7:3: label`. A flag has no file that the reader could open, so its value is included:
/// ``--var pods (`300`): label``.
fn unquoted_text(mark: Mark<'_>, may_quote: bool) -> String {
    let mut text = display_location(mark.location);
    if may_quote && !has_lines(mark.location) {
        let value = inline(values::without_members(mark.location.text()));
        if !text.ends_with(&*value) {
            text = format!("{text} (`{}`)", head(&value, 60));
        }
    }
    match mark.label {
        "" => text,
        label => format!("{text}: {}", inline(label)),
    }
}

/// Runs of consecutive rows for the sorted `marks` of one file, the primary one first.
fn excerpts(marks: &[Mark<'_>], width: usize) -> Vec<Vec<Row>> {
    let file = marks[0].location.file();
    let last_line = marks[marks.len() - 1].location.line();
    let room = width - format!(" {} │ ", last_line + 1).chars().count();
    let context = |line| Row::context(file, line, room);

    let mut excerpts: Vec<Vec<Row>> = Vec::new();
    let lines = marks.chunk_by(|one, next| one.location.line() == next.location.line());
    for row in lines.flat_map(|marks| Row::marked(marks, room)) {
        let previous = excerpts.last_mut().and_then(|rows| {
            let last = rows.last()?.line;
            let is_near = (last + 1..=last + 1 + MAX_GAP).contains(&row.line);
            let gap = is_near.then(|| (last + 1..row.line).map(context))?;
            Some((rows, gap.collect::<Option<Vec<_>>>()?))
        });
        match previous {
            Some((rows, gap)) => rows.extend(gap.into_iter().chain([row])),
            None => excerpts.push(vec![row]),
        }
    }

    let is_primary = |rows: &Vec<Row>| rows.iter().any(Row::is_primary);
    excerpts.stable_sort_by_key(|rows| !is_primary(rows));
    if let Some(rows) = excerpts.first_mut().filter(|rows| is_primary(rows)) {
        let is_unmarked = |line| marks.iter().all(|mark| mark.location.line() != line);
        let neighbour =
            |line| context(line).filter(|row| is_unmarked(line) && !row.text.is_empty());
        let (above, below) = (rows[0].line - 1, rows[rows.len() - 1].line + 1);
        rows.splice(..0, neighbour(above));
        rows.extend(neighbour(below));
    }
    excerpts
}
