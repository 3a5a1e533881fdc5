//! Tables, which each format lays out in its own way.

use std::fmt::{self, Write};

use super::escape::inline;
use super::layout::columns;
use super::markdown::{code, prose};
use super::page::Page;
use super::paint::Tone;

const INDENT: &str = "  ";
const GAP: &str = "  ";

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

    /// Writes aligned columns or, if they do not fit the page, a paragraph for each row.
    pub(crate) fn write_text(&self, page: &mut Page) -> fmt::Result {
        let widths: Vec<_> = self.columns.iter().map(Column::width).collect();
        let needed: usize = widths.iter().map(|width| width + GAP.len()).sum();
        if needed > page.width() {
            return self.rows().try_for_each(|row| write_paragraph(page, row));
        }
        let titles = aligned(
            self.columns.iter().map(|column| (column, column.title)),
            &widths,
        );
        page.write_str(INDENT)?;
        page.line(Tone::Faint, &titles)?;
        self.rows()
            .try_for_each(|row| writeln!(page, "{INDENT}{}", aligned(row, &widths)))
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
        let cells = self.cells.iter().map(|cell| columns(&inline(cell)));
        cells.fold(self.title.len(), usize::max)
    }
}

fn aligned<'a>(row: impl Iterator<Item = (&'a Column, &'a str)>, widths: &[usize]) -> String {
    let cells = row.zip(widths).map(|((column, cell), width)| {
        let cell = inline(cell);
        let padding = " ".repeat(width - columns(&cell));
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
