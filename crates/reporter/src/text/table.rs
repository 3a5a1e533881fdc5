//! Tables, which each format lays out in its own way.

use std::fmt::{self, Write};

use super::escape::inline;
use super::layout::{columns, wrap};
use super::markdown::{code, prose};
use super::page::Page;
use super::paint::Tone;

const INDENT: &str = "  ";
const GAP: &str = "  ";
/// The least room for names that is worth keeping the columns for.
const MIN_NAME_WIDTH: usize = 14;

/// What a column holds, which decides how it is aligned and escaped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    /// A name from the user's files, which Markdown shows as code.
    Name,
    Prose,
    /// Aligned to the right.
    Number,
}

pub(crate) struct Column {
    pub(crate) title: &'static str,
    pub(crate) content: Content,
    /// Not yet escaped.
    pub(crate) cells: Vec<String>,
}

/// A table whose first column names its rows.
pub(crate) struct Table {
    pub(crate) columns: Vec<Column>,
}

/// Builds a [`Table`] column by column.
pub(crate) struct TableBuilder<'a, Row> {
    rows: &'a [Row],
    columns: Vec<Column>,
}

impl<Row> TableBuilder<'_, Row> {
    /// Adds a column, unless all its cells are empty.
    pub(crate) fn with<Cell: ToString>(
        mut self,
        title: &'static str,
        content: Content,
        cell: impl Fn(&Row) -> Cell,
    ) -> Self {
        let cells: Vec<_> = self.rows.iter().map(|row| cell(row).to_string()).collect();
        if cells.iter().any(|cell| !cell.is_empty()) {
            self.columns.push(Column {
                title,
                content,
                cells,
            });
        }
        self
    }

    pub(crate) fn finish(self) -> Table {
        let columns = self.columns;
        Table { columns }
    }
}

impl Table {
    pub(crate) fn of<Row>(rows: &[Row]) -> TableBuilder<'_, Row> {
        let columns = Vec::new();
        TableBuilder { rows, columns }
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = impl Iterator<Item = (&Column, &str)>> {
        let count = self.columns.first().map_or(0, |first| first.cells.len());
        (0..count).map(|row| {
            self.columns
                .iter()
                .map(move |column| (column, &*column.cells[row]))
        })
    }

    /// Writes aligned columns, where a name that is too long for its column has a line to itself. If
    /// they still do not fit the page, it writes a paragraph for each row.
    pub(crate) fn write_text(&self, page: &mut Page) -> fmt::Result {
        let mut widths: Vec<_> = self.columns.iter().map(Column::width).collect();
        let needed: usize = widths.iter().map(|width| width + GAP.len()).sum();
        if needed > page.width() {
            let room = (widths[0] + page.width()).saturating_sub(needed);
            if room < MIN_NAME_WIDTH {
                return self.rows().try_for_each(|row| write_paragraph(page, row));
            }
            widths[0] = self.columns[0]
                .widths()
                .filter(|&width| width <= room)
                .max()
                .unwrap_or(room);
        }
        let titles = aligned(
            self.columns.iter().map(|column| (column, column.title)),
            &widths,
        );
        page.write_str(INDENT)?;
        page.line(Tone::Faint, &titles)?;
        for row in self.rows() {
            let mut row: Vec<_> = row.collect();
            let name = inline(row[0].1);
            if columns(&name) > widths[0] {
                for line in wrap(&name, page.width() - INDENT.len()) {
                    writeln!(page, "{INDENT}{line}")?;
                }
                row[0].1 = "";
            }
            writeln!(page, "{INDENT}{}", aligned(row.into_iter(), &widths))?;
        }
        Ok(())
    }

    pub(crate) fn write_markdown(&self, out: &mut String) -> fmt::Result {
        let mut line = |cells: Vec<String>| writeln!(out, "| {} |", cells.join(" | "));
        let rule = |column: &Column| match column.content {
            Content::Number => "--:".to_owned(),
            _ => "---".to_owned(),
        };
        line(
            self.columns
                .iter()
                .map(|column| column.title.to_owned())
                .collect(),
        )?;
        line(self.columns.iter().map(rule).collect())?;
        let escaped = |(column, cell): (&Column, &str)| match column.content {
            Content::Name if !cell.is_empty() => code(cell),
            _ => prose(cell),
        };
        self.rows()
            .try_for_each(|row| line(row.map(escaped).collect()))
    }
}

impl Column {
    fn width(&self) -> usize {
        self.widths().max().unwrap_or_default()
    }

    /// The widths of the cells and of the title.
    fn widths(&self) -> impl Iterator<Item = usize> {
        let cells = self.cells.iter().map(|cell| columns(&inline(cell)));
        cells.chain([self.title.len()])
    }
}

fn aligned<'a>(row: impl Iterator<Item = (&'a Column, &'a str)>, widths: &[usize]) -> String {
    let cells = row.zip(widths).map(|((column, cell), width)| {
        let cell = inline(cell);
        let padding = " ".repeat(width.saturating_sub(columns(&cell)));
        match column.content {
            Content::Number => padding + &cell,
            _ => cell.into_owned() + &padding,
        }
    });
    cells.collect::<Vec<_>>().join(GAP).trim_end().to_owned()
}

fn write_paragraph<'a>(
    page: &mut Page,
    mut row: impl Iterator<Item = (&'a Column, &'a str)>,
) -> fmt::Result {
    let name = row.next().map_or("", |(_, name)| name);
    let filled = row.filter(|(_, cell)| !cell.is_empty());
    let cells = filled.map(|(column, cell)| format!("{} {}", column.title, inline(cell)));
    let text = format!(
        "{}: {}",
        inline(name.trim()),
        cells.collect::<Vec<_>>().join("; ")
    );
    page.paragraph((Tone::Faint, "  -"), (Tone::Plain, &text))
}
