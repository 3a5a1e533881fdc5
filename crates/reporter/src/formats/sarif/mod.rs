//! SARIF 2.1.0, within what GitHub code scanning accepts.

mod log;

use std::cmp::Reverse;
use std::fmt::{self, Write};

use akslint_model::{Finding, Report, RuleInfo};
use serde_json::{Value, json};

use self::log::{Alert, Fingerprint, Location, Log, Message, RelatedLocation, Run};
use crate::Reporter;
use crate::cause::Cause;
use crate::ci::{Anchor, Fingerprints, TopLevel, undecided_notice};
use crate::comparison::left_out_notice;
use crate::describe::{advice, headline};
use crate::explain::{PROSE_WIDTH, explanation, rule_markdown};
use crate::formats::json;
use crate::text::escape::{inline, substitute, truncate};
use crate::text::words::count;

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
/// GitHub refuses a run with more.
const MOST_RESULTS: usize = 25_000;
/// GitHub keeps this many locations of a result, the primary one included.
const MOST_LOCATIONS: usize = 100;
/// GitHub's limit on the descriptions of a rule.
const LONGEST_DESCRIPTION: usize = 1_000;

pub(crate) fn render(report: &Report, options: &Reporter) -> Result<String, fmt::Error> {
    let top_level = &options.top_level;
    let mut notifications = Vec::from_iter(undecided_notice(report).map(|text| note(&text, None)));
    notifications.extend(left_out_notice(report).map(|text| note(&text, None)));
    let causes = Cause::shown(report, options.verbose);
    let causes = causes.iter().take(MOST_RESULTS);
    notifications.extend(causes.map(|c| note(&c.headline(), top_level.anchor(c.location))));

    let mut findings: Vec<_> = report.findings.iter().collect();
    if let extra @ 1.. = findings.len().saturating_sub(MOST_RESULTS) {
        findings.sort_by_key(|finding| Reverse(finding.severity));
        findings.truncate(MOST_RESULTS);
        let text = format!(
            "{} of the lowest severity left out",
            count(extra, "finding")
        );
        notifications.push(note(&text, None));
    }

    let mut rules: Vec<_> = report.rules.iter().map(rule).collect();
    let mut names: Vec<_> = report.rules.iter().map(|rule| rule.name).collect();
    let mut fingerprints = Fingerprints::default();
    let mut results = Vec::with_capacity(findings.len());
    for finding in findings {
        let known = names.iter().position(|name| *name == finding.rule);
        let index = known.unwrap_or_else(|| {
            names.push(&finding.rule);
            rules.push(undescribed_rule(&inline(&finding.rule)));
            names.len() - 1
        });
        results.push(result(finding, index, &mut fingerprints, top_level)?);
    }

    let version = env!("CARGO_PKG_VERSION");
    let run = Run {
        tool: json!({ "driver": { "name": "akslint", "rules": rules, "semanticVersion": version } }),
        invocations: [
            json!({ "executionSuccessful": true, "toolExecutionNotifications": notifications }),
        ],
        column_kind: "unicodeCodePoints",
        results,
    };
    json::render(&Log {
        schema: SCHEMA,
        version: "2.1.0",
        runs: [run],
    })
}

fn rule(rule: &RuleInfo) -> Value {
    let summary = truncate(rule.summary, LONGEST_DESCRIPTION);
    let opening = rule.explanation.trim().split("\n\n").next();
    let opening = opening.filter(|text| !text.is_empty());
    let description = opening.unwrap_or(rule.summary).replace('\n', " ");
    let mut descriptor = json!({
        "defaultConfiguration": { "level": rule.severity },
        "fullDescription": { "text": truncate(&description, LONGEST_DESCRIPTION) },
        "help": { "markdown": rule_markdown(rule), "text": explanation(rule, PROSE_WIDTH) },
        "id": rule.name,
        "name": rule.name,
        "properties": { "tags": ["aks", "terraform"] },
        "shortDescription": { "text": summary },
    });
    if let Some(&source) = rule.sources.iter().find(|s| s.starts_with("https://")) {
        descriptor["helpUri"] = source.into();
    }
    descriptor
}

/// GitHub requires descriptions, and all that is known of this rule is its name.
fn undescribed_rule(name: &str) -> Value {
    let text = json!({ "text": truncate(&literal(name), LONGEST_DESCRIPTION) });
    json!({ "fullDescription": text, "help": text, "id": name, "shortDescription": text })
}

fn result(
    finding: &Finding,
    rule_index: usize,
    fingerprints: &mut Fingerprints,
    top_level: &TopLevel,
) -> Result<Alert, fmt::Error> {
    let mut text = literal(&headline(finding, &top_level.path(&finding.root)));
    if top_level.anchor(&finding.location).is_none() {
        write!(
            text,
            "\nat {}",
            literal(&top_level.place(&finding.location))
        )?;
    }
    for line in advice(finding) {
        write!(text, "\nhelp: {}", literal(&line))?;
    }

    let mut related_locations = Vec::new();
    for related in finding.related.iter().take(MOST_LOCATIONS - 1) {
        let place = literal(&top_level.place(&related.location));
        let message = literal(&inline(&related.message));
        let Some(anchor) = top_level.anchor(&related.location) else {
            write!(text, "\n{place}: {message}")?;
            continue;
        };
        // GitHub shows a related location only where the message links to it.
        let id = related_locations.len() + 1;
        let place = substitute(&place, &[('\\', r"\\"), ('[', r"\["), (']', r"\]")]);
        write!(text, "\n[{place}]({id}): {message}")?;
        related_locations.push(RelatedLocation {
            id,
            message: Message { text: message },
            location: (&anchor).into(),
        });
    }

    let anchor = top_level.anchor_of(finding);
    let anchor = anchor.unwrap_or_else(|| top_level.folder(&finding.root));
    let hash = fingerprints.of(finding, &anchor.path, top_level);
    Ok(Alert {
        rule_id: inline(&finding.rule).into_owned(),
        rule_index,
        level: finding.severity,
        message: Message { text },
        locations: [(&anchor).into()],
        related_locations,
        partial_fingerprints: Fingerprint { hash },
    })
}

fn note(text: &str, anchor: Option<Anchor>) -> Value {
    let locations = Vec::from_iter(anchor.map(|anchor| Location::from(&anchor)));
    json!({ "level": "note", "locations": locations, "message": { "text": literal(text) } })
}

/// In a SARIF message `{0}` is a placeholder and `[text](target)` a link.
fn literal(text: &str) -> String {
    substitute(text, &[('{', "{{"), ('}', "}}")]).replace("](", "] (")
}
