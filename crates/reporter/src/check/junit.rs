//! JUnit XML: a finding is a failed test, and an undecided check a skipped one.

use std::collections::HashMap;
use std::fmt::{self, Write};

use akslint_model::{Finding, Report, Severity};

use super::options::Options;
use crate::ci::{Anchor, TopLevel, full_text};
use crate::describe::finding::scope;
use crate::describe::summary::plain_summary;
use crate::describe::undecided::UndecidedGroup;
use crate::text::escape::{defuse_commands, inline, inline_owned, xml};

pub(super) fn render(report: &Report, options: &Options) -> Result<String, fmt::Error> {
    let top_level = &options.top_level;
    let groups = UndecidedGroup::all(report);
    let mut suite = Suite::default();
    for finding in &report.findings {
        let name = scope(finding, &top_level.path(&finding.root), inline_owned);
        let outcome = outcome(finding, top_level);
        suite.case(
            &finding.rule,
            &name,
            top_level.finding_anchor(finding),
            &outcome,
        )?;
    }
    for group in &groups {
        // GitLab reads the reason from the element's text, and others from its attribute.
        let reason = xml(&group.headline());
        let outcome = format!(r#"<skipped message="{reason}">{reason}</skipped>"#);
        let anchor = top_level.anchor(group.location);
        suite.case("undecided", &inline(group.reason), anchor, &outcome)?;
    }
    // Services treat a report with no test case as broken, so the summary is always one.
    let summary = xml(&plain_summary(report, true));
    let outcome = format!("<system-out>{summary}</system-out>");
    suite.case("summary", "summary", None, &outcome)?;

    let (skipped, body) = (groups.len(), suite.cases);
    let tests = report.findings.len() + skipped + 1;
    let failures = report.findings.len() - report.count(Severity::Note);
    let totals = format!(r#"name="akslint" tests="{tests}" failures="{failures}" errors="0""#);
    Ok(defuse_commands(&format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites {totals}>
  <testsuite {totals} skipped="{skipped}">
{body}  </testsuite>
</testsuites>
"#
    )))
}

fn outcome(finding: &Finding, top_level: &TopLevel) -> String {
    let (text, message) = (
        xml(&full_text(finding, top_level)),
        xml(&inline(&finding.message)),
    );
    match finding.severity {
        // In `<system-out>`, `[[ATTACHMENT|path]]` would make Azure Pipelines upload that file.
        Severity::Note => format!("<system-out>{}</system-out>", text.replace('|', " |")),
        severity => format!(r#"<failure type="{severity}" message="{message}">{text}</failure>"#),
    }
}

#[derive(Default)]
struct Suite {
    cases: String,
    /// How often each class and name was used: GitLab drops a test that repeats another's.
    uses: HashMap<(String, String), usize>,
}

impl Suite {
    fn case(&mut self, class: &str, name: &str, anchor: Option<Anchor>, body: &str) -> fmt::Result {
        let class = xml(&inline(class));
        let name = if name.is_empty() {
            class.clone()
        } else {
            xml(name)
        };
        let uses = self.uses.entry((class.clone(), name.clone())).or_default();
        *uses += 1;

        let out = &mut self.cases;
        write!(
            out,
            r#"    <testcase classname="akslint.{class}" name="{name}"#
        )?;
        if *uses > 1 {
            write!(out, " ({uses})")?;
        }
        if let Some(anchor) = anchor {
            let (file, line) = (xml(&inline(&anchor.path)), anchor.line());
            write!(out, r#"" file="{file}" line="{line}"#)?;
        }
        writeln!(out, "\">\n      {body}\n    </testcase>")
    }
}
