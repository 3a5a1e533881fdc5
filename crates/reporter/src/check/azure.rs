//! Logging commands that Azure Pipelines turns into the issues of a task.

use std::fmt::{self, Write};

use akslint_model::{Report, Severity};

use super::options::Options;
use crate::ci::{Anchor, full_text, undecided_notice, undecided_text};
use crate::describe::summary::ending;
use crate::text::escape::{defuse_commands, inline, substitute};
use crate::text::paint::Palette;

const MESSAGE_ESCAPES: [(char, &str); 2] = [('%', "%AZP25"), ('\n', "%0A")];
const PROPERTY_ESCAPES: [(char, &str); 3] = [('%', "%AZP25"), (';', "%3B"), (']', "%5D")];

pub(super) fn render(report: &Report, options: &Options) -> Result<String, fmt::Error> {
    let (mut out, top_level) = (String::new(), &options.top_level);
    // A task keeps only its first ten warnings, so the count of undecided checks goes first.
    if let Some(notice) = undecided_notice(report) {
        log_issue(&mut out, Severity::Warning, "undecided", None, &notice)?;
    }
    for finding in options.visible_findings(report) {
        let (anchor, text) = (
            top_level.finding_anchor(finding),
            full_text(finding, top_level),
        );
        log_issue(&mut out, finding.severity, &finding.rule, anchor, &text)?;
    }
    for group in options.visible_undecided(report) {
        let text = undecided_text(&group, top_level);
        let anchor = top_level.anchor(group.location);
        log_issue(&mut out, Severity::Warning, "undecided", anchor, &text)?;
    }
    writeln!(
        out,
        "{}",
        ending(report, options.verbose, Palette::new(false))
    )?;
    Ok(out)
}

fn log_issue(
    out: &mut String,
    severity: Severity,
    code: &str,
    anchor: Option<Anchor>,
    text: &str,
) -> fmt::Result {
    // An issue is an error or a warning, so a note is an ordinary line of the log.
    if severity == Severity::Note {
        let note = format!("note[{}]: {text}", inline(code));
        return writeln!(out, "{}", defuse_commands(&note));
    }
    write!(out, "##vso[task.logissue type={severity};")?;
    if let Some(Anchor { path, region }) = anchor {
        write!(out, "sourcepath={};", property(&path))?;
        if let Some((line, column)) = region.map(|region| region.start) {
            write!(out, "linenumber={line};columnnumber={column};")?;
        }
    }
    let message = substitute(&defuse_commands(text), &MESSAGE_ESCAPES);
    writeln!(out, "code={};]{message}", property(code))
}

fn property(value: &str) -> String {
    substitute(&defuse_commands(&inline(value)), &PROPERTY_ESCAPES)
}
