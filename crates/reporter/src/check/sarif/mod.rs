//! SARIF 2.1.0, within what GitHub code scanning accepts.

mod log;

use std::cmp::Reverse;
use std::fmt::{self, Write};

use akslint_model::sort::StableSort;
use akslint_model::text::counted;
use akslint_model::{Finding, Remedy, Report, RuleInfo};
use serde_json::{Value, json};

use self::log::{
    ArtifactChange, Fingerprint, Fix, Location, Log, Message, RelatedLocation, Run, SarifResult,
    Suppression,
};
use super::options::Options;
use crate::ci::{Anchor, Fingerprints, TopLevel, undecided_notice};
use crate::describe::comparison::already_in_base_notice;
use crate::describe::finding::{headline, help_lines};
use crate::explain::{PROSE_WIDTH, explanation, rule_markdown};
use crate::text::escape::{inline, substitute, truncate};
use crate::text::json;

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
/// GitHub refuses a run with more.
const MAX_RESULTS: usize = 25_000;
/// GitHub keeps this many locations of a result, the primary one included.
const MAX_LOCATIONS: usize = 100;
/// GitHub's limit on the descriptions of a rule.
const MAX_DESCRIPTION_BYTES: usize = 1_000;

pub(super) fn render(report: &Report, options: &Options) -> Result<String, fmt::Error> {
    let top_level = &options.top_level;
    let mut notifications = Vec::from_iter(undecided_notice(report).map(|text| note(&text, None)));
    notifications.extend(already_in_base_notice(report).map(|text| note(&text, None)));
    let groups = options.visible_undecided(report);
    let groups = groups.iter().take(MAX_RESULTS);
    notifications
        .extend(groups.map(|group| note(&group.headline(), top_level.anchor(group.location))));

    // The ignored findings come last, so that they change no fingerprint of the others.
    let standing = report.findings.iter().map(|finding| (finding, false));
    let ignored = report.ignored.iter().map(|finding| (finding, true));
    let mut findings: Vec<_> = standing.chain(ignored).collect();
    if let extra @ 1.. = findings.len().saturating_sub(MAX_RESULTS) {
        findings
            .stable_sort_by_key(|&(finding, is_ignored)| (is_ignored, Reverse(finding.severity)));
        findings.truncate(MAX_RESULTS);
        let text = format!(
            "{} of the lowest severity left out",
            counted(extra as u64, "finding")
        );
        notifications.push(note(&text, None));
    }

    let mut rules: Vec<_> = report.rules.iter().map(rule).collect();
    let mut names: Vec<_> = report.rules.iter().map(|rule| rule.name).collect();
    let mut fingerprints = Fingerprints::default();
    let mut results = Vec::with_capacity(findings.len());
    for (finding, is_ignored) in findings {
        let known = names.iter().position(|name| *name == finding.rule);
        let index = known.unwrap_or_else(|| {
            names.push(&finding.rule);
            rules.push(undescribed_rule(&inline(&finding.rule)));
            names.len() - 1
        });
        let mut result = result(finding, index, &mut fingerprints, top_level)?;
        // SARIF wants `suppressions` on every result of a run, or on none.
        let suppressions = if is_ignored {
            Suppression::IN_SOURCE
        } else {
            &[]
        };
        result.suppressions = (!report.ignored.is_empty()).then_some(suppressions);
        results.push(result);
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
    let summary = truncate(rule.summary, MAX_DESCRIPTION_BYTES);
    let opening = rule.explanation.trim().split("\n\n").next();
    let opening = opening.filter(|text| !text.is_empty());
    let description = opening.unwrap_or(rule.summary).replace('\n', " ");
    let mut descriptor = json!({
        "defaultConfiguration": { "level": rule.severity },
        "fullDescription": { "text": truncate(&description, MAX_DESCRIPTION_BYTES) },
        "help": { "markdown": rule_markdown(rule), "text": explanation(rule, PROSE_WIDTH) },
        "id": rule.name,
        "name": rule.name,
        "properties": { "tags": ["aks", "terraform"] },
        "shortDescription": { "text": summary },
    });
    if let Some(&source) = rule.sources.iter().find(|url| url.starts_with("https://")) {
        descriptor["helpUri"] = source.into();
    }
    descriptor
}

/// A rule that a finding names but [`Report::rules`] lacks. GitHub requires descriptions, so the
/// name serves as each of them.
fn undescribed_rule(name: &str) -> Value {
    let text = json!({ "text": truncate(&escape_message(name), MAX_DESCRIPTION_BYTES) });
    json!({ "fullDescription": text, "help": text, "id": name, "shortDescription": text })
}

fn result(
    finding: &Finding,
    rule_index: usize,
    fingerprints: &mut Fingerprints,
    top_level: &TopLevel,
) -> Result<SarifResult, fmt::Error> {
    let mut text = escape_message(&headline(finding, &top_level.path(&finding.root)));
    if top_level.anchor(&finding.location).is_none() {
        write!(
            text,
            "\nat {}",
            escape_message(&top_level.display_location(&finding.location))
        )?;
    }
    for (kind, line) in help_lines(finding) {
        write!(text, "\n{kind}: {}", escape_message(&line))?;
    }

    let mut related_locations = Vec::new();
    for related in finding.related.iter().take(MAX_LOCATIONS - 1) {
        let location = escape_message(&top_level.display_location(&related.location));
        let message = escape_message(&inline(&related.message));
        let Some(anchor) = top_level.anchor(&related.location) else {
            write!(text, "\n{location}: {message}")?;
            continue;
        };
        // GitHub shows a related location only where the message links to it.
        let id = related_locations.len() + 1;
        let location = substitute(&location, &[('\\', r"\\"), ('[', r"\["), (']', r"\]")]);
        write!(text, "\n[{location}]({id}): {message}")?;
        related_locations.push(RelatedLocation {
            id,
            message: Message { text: message },
            location: (&anchor).into(),
        });
    }

    let anchor = top_level.required_anchor(finding);
    let hash = fingerprints.of(finding, &anchor.path, top_level);
    Ok(SarifResult {
        rule_id: inline(&finding.rule).into_owned(),
        rule_index,
        level: finding.severity,
        message: Message { text },
        locations: [(&anchor).into()],
        related_locations,
        partial_fingerprints: Fingerprint { hash },
        fixes: finding
            .remedies
            .iter()
            .filter_map(|remedy| fix(remedy, top_level))
            .collect(),
        suppressions: None,
    })
}

/// `remedy` as a SARIF fix, if it has edits and all of them are in the repository.
fn fix(remedy: &Remedy, top_level: &TopLevel) -> Option<Fix> {
    let effect = remedy.effect.filter(|_| !remedy.edits.is_empty())?;
    let files = remedy
        .edits
        .chunk_by(|a, b| a.location.path() == b.location.path());
    let changes = files.map(|edits| {
        ArtifactChange::new(&top_level.anchor(&edits[0].location)?.path, edits).into()
    });
    Some(Fix {
        description: Message {
            text: escape_message(&format!("{} ({effect})", inline(&remedy.message))),
        },
        artifact_changes: changes.collect::<Option<_>>()?,
    })
}

fn note(text: &str, anchor: Option<Anchor>) -> Value {
    let locations = Vec::from_iter(anchor.map(|anchor| Location::from(&anchor)));
    json!({ "level": "note", "locations": locations, "message": { "text": escape_message(text) } })
}

/// In a SARIF message `{0}` is a placeholder and `[text](target)` a link.
fn escape_message(text: &str) -> String {
    substitute(text, &[('{', "{{"), ('}', "}}")]).replace("](", "] (")
}
