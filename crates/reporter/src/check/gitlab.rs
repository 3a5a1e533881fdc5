//! A GitLab Code Quality report.

use std::fmt;

use akslint_model::{Report, Severity};
use serde_json::{Value, json};

use super::options::Options;
use crate::ci::{Anchor, Fingerprints, undecided_notice};
use crate::describe::comparison::already_in_base_notice;
use crate::describe::finding::{headline, help_lines};
use crate::text::escape::inline;
use crate::text::json;

const UNDECIDED: &str = "undecided";
const BASE: &str = "base";

pub(super) fn render(report: &Report, options: &Options) -> Result<String, fmt::Error> {
    let top_level = &options.top_level;
    let mut fingerprints = Fingerprints::default();
    let mut issues = Vec::new();
    for finding in &report.findings {
        let anchor = top_level.required_anchor(finding);
        let severity = match finding.severity {
            Severity::Error => "critical",
            Severity::Warning => "minor",
            _ => "info",
        };
        // The description is the only text that GitLab shows.
        let mut text = vec![headline(finding, &top_level.path(&finding.root))];
        text.extend(help_lines(finding).map(|(_, line)| line.into_owned()));
        let id = fingerprints.of(finding, &anchor.path, top_level);
        issues.push(issue(
            &finding.rule,
            severity,
            &text.join("; "),
            &anchor,
            &id,
        ));
    }

    for group in options.visible_undecided(report) {
        let anchor = top_level.anchor(group.location);
        let anchor = anchor.unwrap_or_else(|| top_level.folder_anchor(&group.checks[0].root));
        let id = fingerprints.next(&[UNDECIDED, group.reason, &anchor.path]);
        issues.push(issue(UNDECIDED, "info", &group.headline(), &anchor, &id));
    }
    if let Some(notice) = undecided_notice(report) {
        let mut checks = report.undecided.iter();
        let anchor = checks.find_map(|check| top_level.anchor(&check.location));
        let anchor = anchor.unwrap_or_else(|| top_level.folder_anchor("."));
        let id = fingerprints.next(&[UNDECIDED, &top_level.path(".")]);
        issues.push(issue(UNDECIDED, "info", &notice, &anchor, &id));
    }
    if let Some(notice) = already_in_base_notice(report) {
        let id = fingerprints.next(&[BASE, &top_level.path(".")]);
        issues.push(issue(
            BASE,
            "info",
            &notice,
            &top_level.folder_anchor("."),
            &id,
        ));
    }
    json::render(&issues)
}

fn issue(check: &str, severity: &str, text: &str, anchor: &Anchor, fingerprint: &str) -> Value {
    json!({
        "check_name": inline(check),
        "description": text,
        "fingerprint": fingerprint,
        "location": { "lines": { "begin": anchor.line() }, "path": anchor.path },
        "severity": severity,
    })
}
