//! Shows edits as the lines of a diff, without the values that stand beside them.

use akslint_model::Edit;

use super::values;
use crate::text::escape::{escape_hidden, inline};

/// The lines that `edits` remove and add, each file's under a line that names it by `display`.
pub(crate) fn diff(edits: &[Edit], display: impl Fn(&str) -> String) -> Vec<String> {
    let mut lines = Vec::new();
    for Edit { location, text, .. } in edits.iter().filter(|edit| !edit.text.trim().is_empty()) {
        lines.push(format!(
            "@@ {}:{} @@",
            inline(&display(location.path())),
            location.line()
        ));
        let mut add = |sign, line: &str| lines.push(format!("{sign}{}", escape_hidden(line)));
        if location.text().trim().is_empty() {
            for line in text
                .trim_start_matches([',', '\r', '\n'])
                .trim_end()
                .lines()
            {
                add('+', line);
            }
            continue;
        }
        let bounds = location.file().line_range(location.line());
        let (line, start) = (
            &location.file().text()[bounds.clone()],
            location.range().start,
        );
        let (before, old, after) = values::isolate(line, start - bounds.start, location.text());
        add('-', &format!("{before}{old}{after}"));
        add('+', &format!("{before}{text}{after}"));
    }
    lines
}
