//! Workflow commands that GitHub Actions turns into annotations.

use std::fmt::{self, Write};

use akslint_model::{Report, Severity};

use super::options::Options;
use crate::ci::{Anchor, full_text, undecided_notice, undecided_text};
use crate::describe::summary::ending;
use crate::text::escape::{defuse_commands, inline, substitute, truncate};
use crate::text::paint::Palette;

/// The runner cuts a longer message.
const MAX_MESSAGE_BYTES: usize = 4_096;
const MESSAGE_ESCAPES: [(char, &str); 2] = [('%', "%25"), ('\n', "%0A")];
const PROPERTY_ESCAPES: [(char, &str); 3] = [('%', "%25"), (':', "%3A"), (',', "%2C")];

pub(super) fn render(report: &Report, options: &Options) -> Result<String, fmt::Error> {
    let (mut out, top_level) = (String::new(), &options.top_level);
    // A step keeps only its first ten notices, so the count of undecided checks goes first.
    if let Some(notice) = undecided_notice(report) {
        annotate(&mut out, "notice", "undecided", None, &notice)?;
    }
    for group in options.visible_undecided(report) {
        let text = undecided_text(&group, top_level);
        let anchor = top_level.anchor(group.location);
        annotate(&mut out, "notice", &group.title(), anchor, &text)?;
    }
    for finding in options.visible_findings(report) {
        let command = match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            _ => "notice",
        };
        let (anchor, text) = (
            top_level.finding_anchor(finding),
            full_text(finding, top_level),
        );
        annotate(&mut out, command, &finding.rule, anchor, &text)?;
    }
    writeln!(
        out,
        "{}",
        ending(report, options.verbose, Palette::new(false))
    )?;
    Ok(out)
}

fn annotate(
    out: &mut String,
    command: &str,
    title: &str,
    anchor: Option<Anchor>,
    text: &str,
) -> fmt::Result {
    write!(out, "::{command} title=akslint {}", property(title))?;
    if let Some(Anchor { path, region }) = anchor {
        write!(out, ",file={}", property(&path))?;
        if let Some(region) = region {
            let ((line, column), (end_line, end_column)) = (region.start, region.end);
            write!(out, ",line={line},endLine={end_line}")?;
            // GitHub takes columns only within one line.
            if line == end_line {
                write!(out, ",col={column},endColumn={end_column}")?;
            }
        }
    }
    let text = defuse_commands(text);
    let message = substitute(&truncate(&text, MAX_MESSAGE_BYTES), &MESSAGE_ESCAPES);
    writeln!(out, "::{message}")
}

fn property(value: &str) -> String {
    defuse_commands(&substitute(&inline(value), &PROPERTY_ESCAPES))
}
