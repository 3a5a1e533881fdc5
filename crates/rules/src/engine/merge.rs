//! Merges the findings and undecided checks that several environments of a root have in common.

use std::borrow::Cow;

use akslint_model::sort::StableSort;
use akslint_model::{ConfigSnippet, Finding, Related, Severity, Undecided};
use rustc_hash::FxHashSet;

/// Findings with equal keys are shown once. The message is part of the key because it holds the
/// numbers: a subnet that is short by different amounts in `dev` and `prod` gets two findings.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct FindingKey<'a> {
    root: &'a str,
    resource: &'a str,
    rule: &'a str,
    severity: Severity,
    message: &'a str,
}

impl<'a> FindingKey<'a> {
    fn of(finding: &'a Finding) -> Self {
        Self {
            root: &finding.root,
            resource: &finding.resource,
            rule: &finding.rule,
            severity: finding.severity,
            message: &finding.message,
        }
    }
}

/// Undecided checks with equal keys are shown once.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct UndecidedKey<'a> {
    root: &'a str,
    resource: &'a str,
    rule: &'a str,
    reason: &'a str,
}

impl<'a> UndecidedKey<'a> {
    fn of(check: &'a Undecided) -> Self {
        Self {
            root: &check.root,
            resource: &check.resource,
            rule: &check.rule,
            reason: &check.reason,
        }
    }
}

/// One finding for each [`FindingKey`], sorted by root and then by location.
pub(super) fn findings(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.stable_sort_by(|a, b| FindingKey::of(a).cmp(&FindingKey::of(b)));
    findings.dedup_by(|other, kept| {
        let is_same = FindingKey::of(other) == FindingKey::of(kept);
        if is_same {
            absorb(kept, other);
        }
        is_same
    });
    findings.iter_mut().for_each(deduplicate);
    findings.stable_sort_by(|a, b| (&a.root, &a.location).cmp(&(&b.root, &b.location)));
    findings
}

/// One undecided check for each [`UndecidedKey`], sorted by root and then by location.
pub(super) fn undecided(mut checks: Vec<Undecided>) -> Vec<Undecided> {
    checks.stable_sort_by(|a, b| UndecidedKey::of(a).cmp(&UndecidedKey::of(b)));
    for group in checks.chunk_by_mut(|a, b| UndecidedKey::of(a) == UndecidedKey::of(b)) {
        let [kept, others @ ..] = group else { continue };
        merge_snippets(kept, others);
        for other in others {
            kept.environments.append(&mut other.environments);
        }
        kept.environments.stable_sort();
        kept.environments.dedup();
    }
    checks.dedup_by(|other, kept| UndecidedKey::of(other) == UndecidedKey::of(kept));
    checks.stable_sort_by(|a, b| (&a.root, &a.location).cmp(&(&b.root, &b.location)));
    checks
}

/// Adds the `akslint.toml` snippets of `others` to the help of `kept`. Each environment may need
/// an entry of its own, such as a `[[subnets]]` with `environment = "prod"`.
fn merge_snippets(kept: &mut Undecided, others: &[Undecided]) {
    let differing = others.iter().filter(|other| other.help != kept.help);
    let differing: Vec<_> = differing.filter_map(Undecided::typed_help).collect();
    if differing.is_empty() {
        return;
    }
    let Some(mut help) = kept.typed_help().map(Cow::into_owned) else {
        return;
    };
    for snippet in differing.iter().flat_map(|other| &other.snippets) {
        if !help.snippets.iter().any(|own| covers(own, snippet)) {
            help.snippets.push(snippet.clone());
        }
    }
    kept.set_typed_help(help);
}

/// Whether pasting `snippet` makes `other` needless: it is the same entry, perhaps with more keys.
fn covers(snippet: &ConfigSnippet, other: &ConfigSnippet) -> bool {
    match (snippet, other) {
        (
            ConfigSnippet::Cluster(target, keys),
            ConfigSnippet::Cluster(other_target, other_keys),
        ) => target == other_target && keys.starts_with(other_keys),
        _ => snippet == other,
    }
}

/// Moves the environments, locations and amendments of `other` into `kept`.
fn absorb(kept: &mut Finding, other: &mut Finding) {
    if other.location != kept.location {
        let environment = other.environments.first().map(String::as_str);
        let place = other.location.clone();
        kept.related.push(Related::repeat(environment, place));
    }
    kept.related.append(&mut other.related);
    kept.in_plain_run |= other.in_plain_run;
    kept.environments.append(&mut other.environments);
    // A message states the value to write and where, so only a remedy with the same message makes
    // the same promise in the other environment.
    kept.remedies.retain_mut(|remedy| {
        let counterpart = other
            .remedies
            .iter_mut()
            .find(|candidate| candidate.message == remedy.message);
        let Some(counterpart) = counterpart else {
            return remedy.amendments.is_empty();
        };
        counterpart
            .amendments
            .retain(|amendment| remedy.amendments.last() != Some(amendment));
        remedy.amendments.append(&mut counterpart.amendments);
        true
    });
}

/// Removes the repeats that [`absorb`] leaves.
fn deduplicate(finding: &mut Finding) {
    finding.environments.stable_sort();
    finding.environments.dedup();
    if finding.related.len() > 1 {
        #[expect(
            clippy::mutable_key_type,
            reason = "the line index of a file is not hashed"
        )]
        let mut seen = FxHashSet::default();
        finding
            .related
            .retain(|related| seen.insert(related.clone()));
    }
}
