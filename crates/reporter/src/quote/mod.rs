//! Chooses and prepares the source lines that a finding shows.
//!
//! miette never sees a user's file. It gets a few rows, already escaped and clipped, which keeps it
//! from long lines, control characters, secrets and rescanning large files.

#[cfg(feature = "terminal")]
mod draw;
mod row;
mod source;
mod values;

use akslint_model::{FileKind, Finding, Location};

use self::row::Row;
use self::source::Excerpts;
use crate::describe::{has_lines, place};
use crate::text::escape::inline;
use crate::text::layout::head;
use crate::text::words::count;

/// The rule whose places lie in text that did not parse, so that nothing tells a key from a secret.
const SYNTAX: &str = "syntax";
/// More places than this are named without being quoted.
const MOST_QUOTED: usize = 12;
/// More places than this are only counted.
const MOST_NAMED: usize = 40;
/// Places with at most this many lines between them share an excerpt.
const WIDEST_GAP: usize = 2;

/// A place, and the words that go under it.
#[derive(Clone, Copy)]
struct Mark<'a> {
    location: &'a Location,
    label: &'a str,
    primary: bool,
}

/// The places of one finding.
#[derive(Clone, Debug, Default)]
pub(crate) struct Quotation {
    /// Those that are quoted, the line to edit first.
    pub(crate) source: Excerpts,
    /// The others, each as `place: label`.
    pub(crate) unquoted: Vec<String>,
}

impl Quotation {
    /// The places of `finding` in `width` columns. With `can_draw` off, none is quoted.
    pub(crate) fn new(finding: &Finding, width: usize, can_draw: bool) -> Self {
        let mut quotation = Self::default();
        let mut files: Vec<Vec<Mark<'_>>> = Vec::new();
        for (index, mark) in marks(finding).take(MOST_NAMED).enumerate() {
            let may_quote = may_quote(finding, mark.location);
            if !(can_draw && may_quote && has_lines(mark.location) && index < MOST_QUOTED) {
                quotation.unquoted.push(mention(mark, may_quote));
                continue;
            }
            let path = mark.location.path();
            match files.iter_mut().find(|f| f[0].location.path() == path) {
                Some(file) => file.push(mark),
                None => files.push(vec![mark]),
            }
        }
        if let more @ 1.. = (finding.related.len() + 1).saturating_sub(MOST_NAMED) {
            quotation.unquoted.push(count(more, "more place"));
        }
        for mut marks in files {
            marks.sort_by_key(|mark| mark.location.range().start);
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
            FileKind::Values | FileKind::Argument => finding.rule != SYNTAX,
            _ => false,
        }
}

/// Names a place. An argument cannot be looked up in a file, so its value comes along.
fn mention(mark: Mark<'_>, may_quote: bool) -> String {
    let mut text = place(mark.location);
    if may_quote && !has_lines(mark.location) {
        let value = inline(values::own_text(mark.location.text()));
        if !text.ends_with(&*value) {
            text = format!("{text} (`{}`)", head(&value, 60));
        }
    }
    match mark.label {
        "" => text,
        label => format!("{text}: {}", inline(label)),
    }
}

/// Runs of consecutive rows for the sorted `marks` of one file, the one with the line to edit first.
fn excerpts(marks: &[Mark<'_>], width: usize) -> Vec<Vec<Row>> {
    let file = marks[0].location.file();
    let last_line = marks[marks.len() - 1].location.line();
    let room = width - format!(" {} │ ", last_line + 1).chars().count();
    let context = |line| Row::context(file, line, room);

    let mut excerpts: Vec<Vec<Row>> = Vec::new();
    let lines = marks.chunk_by(|a, b| a.location.line() == b.location.line());
    for row in lines.flat_map(|marks| Row::marked(marks, room)) {
        let previous = excerpts.last_mut().and_then(|rows| {
            let last = rows.last()?.line;
            let is_near = (last + 1..=last + 1 + WIDEST_GAP).contains(&row.line);
            let gap = is_near.then(|| (last + 1..row.line).map(context))?;
            Some((rows, gap.collect::<Option<Vec<_>>>()?))
        });
        match previous {
            Some((rows, gap)) => rows.extend(gap.into_iter().chain([row])),
            None => excerpts.push(vec![row]),
        }
    }

    let is_primary = |rows: &Vec<Row>| rows.iter().any(Row::is_primary);
    excerpts.sort_by_key(|rows| !is_primary(rows));
    if let Some(rows) = excerpts.first_mut().filter(|rows| is_primary(rows)) {
        let is_free = |line| marks.iter().all(|mark| mark.location.line() != line);
        let neighbour = |line| context(line).filter(|row| is_free(line) && !row.text.is_empty());
        let (above, below) = (rows[0].line - 1, rows[rows.len() - 1].line + 1);
        rows.splice(..0, neighbour(above));
        rows.extend(neighbour(below));
    }
    excerpts
}
