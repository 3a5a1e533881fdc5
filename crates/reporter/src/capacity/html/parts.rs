//! Pieces that several sections of the page use.

use akslint_model::sort::distinct;
use akslint_model::{Fit, Usage};
use maud::{Markup, html};

use crate::capacity::bar::{Bar, percentage};
use crate::text::escape::inline;
use crate::text::table::{Column, Content, Table};

/// Fine enough for a bar to look continuous, and coarse enough for one step to be seen.
const STEPS: usize = 200;
/// A table of up to this many columns fits half a page.
const FEW_COLUMNS: usize = 6;

/// A phrase or a message, with what stands between backticks as code.
pub(crate) fn phrase(text: &str) -> Markup {
    html! {
        @for (index, part) in inline(text).split('`').enumerate() {
            @if index % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

/// The textures that tell parts apart without colour.
pub(super) fn patterns() -> Markup {
    html! {
        svg.definitions aria-hidden="true" {
            @for (id, angle) in [("surge", 45), ("surge-over", 45), ("clash", -45)] {
                pattern id=(id) width="5" height="5" patternUnits="userSpaceOnUse"
                    patternTransform={ "rotate(" (angle) ")" } {
                    rect width="2.5" height="5" {}
                }
            }
            pattern #unknown width="11" height="14" patternUnits="userSpaceOnUse" {
                text x="2" y="11" { "?" }
            }
            pattern #dots width="7" height="7" patternUnits="userSpaceOnUse" {
                circle cx="3.5" cy="3.5" r="0.9" {}
            }
        }
    }
}

/// Each of `keys` is the CSS class of a shape, and what it means.
pub(super) fn legend(keys: &[(&str, &str)]) -> Markup {
    html! {
        ul.legend {
            @for (class, meaning) in keys {
                li {
                    svg aria-hidden="true" { rect class=(class) width="100%" height="100%" {} }
                    (meaning)
                }
            }
        }
    }
}

/// The CSS class that colours a limit: `over` or `within`.
pub(super) fn fit_class(fit: Fit) -> &'static str {
    if fit > Fit::Unknown { "over" } else { "within" }
}

/// A bar and its percentage.
pub(super) fn gauge(usage: &Usage) -> Markup {
    html! {
        span.gauge.(fit_class(usage.fit)) {
            svg aria-hidden="true" { (fill(usage)) }
            b { @if usage.fit > Fit::Unknown { (alert()) } (percentage(usage)) }
        }
    }
}

/// The shapes of a bar, which fill the `svg` element around them.
pub(super) fn fill(usage: &Usage) -> Markup {
    let bar = Bar::of(usage, STEPS);
    let share = |steps: usize| share(steps as u64, STEPS as u64);
    html! {
        rect class=(if bar.is_rest_unknown { "open" } else { "track" }) width="100%" height="100%" {}
        rect.steady width=(share(bar.steady)) height="100%" {}
        rect.surge x=(share(bar.steady)) width=(share(bar.surge)) height="100%" {}
    }
}

pub(super) fn alert() -> Markup {
    html! { span.alert aria-hidden="true" { "▲" } }
}

/// `part` of `whole` as a length, `12.500%`.
pub(super) fn share(part: u64, whole: u64) -> String {
    let thousandths = part * 100_000 / whole;
    format!("{}.{:03}%", thousandths / 1_000, thousandths % 1_000)
}

/// `table`, which assistive technology calls `name`. Where it is too wide, the style turns each row
/// into a name with labelled figures.
pub(crate) fn table(name: &str, table: &Table) -> Markup {
    let is_wide = table.columns.len() > FEW_COLUMNS;
    let content = |column: &Column, cell| {
        html! {
            @if column.content == Content::Prose { (phrase(cell)) } @else { (inline(cell)) }
        }
    };
    html! {
        div.scroll.wide[is_wide] tabindex="0" role="region" aria-label=(inline(name).replace('`', "")) {
            table {
                thead { tr {
                    @for column in &table.columns {
                        th.figure[column.content == Content::Number] scope="col" { (column.title) }
                    }
                } }
                tbody {
                    @for mut row in table.rows() {
                        tr {
                            @if let Some((column, cell)) = row.next() {
                                th scope="row" { (content(column, cell)) }
                            }
                            @for (column, cell) in row {
                                td.figure[column.content == Content::Number] data-label=(column.title) {
                                    (content(column, cell))
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}

/// How to supply a missing input. Either part may be empty.
pub(super) fn help(advice: &str, snippet: &str) -> Markup {
    let lines: Vec<_> = snippet.lines().map(inline).collect();
    html! {
        @if !advice.is_empty() { p { (phrase(advice)) } }
        @if !lines.is_empty() { pre { (lines.join("\n")) } }
    }
}

/// The search box. It needs JavaScript, so it stays hidden until `page.js` shows it.
pub(super) fn search() -> Markup {
    html! {
        search hidden {
            label for="find" { "Find" }
            input #find type="search" placeholder="a name, a range, or /22 for a free one" autocomplete="off";
            output for="find" {}
        }
    }
}

/// The `data-find` attribute: names by which the search finds a part, besides its text.
pub(super) fn search_terms<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    distinct(names.into_iter().map(inline)).join(" ")
}

/// A card's title, with a remark beside it and its scope below.
pub(crate) fn heading(title: &Markup, remark: &str, scope: &str) -> Markup {
    html! {
        h3 { (title) @if !remark.is_empty() { " " small { (phrase(remark)) } } }
        @if !scope.is_empty() { p.scope { (scope) } }
    }
}
