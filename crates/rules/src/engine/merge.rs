//! Showing once what several environments have in common.

use std::cmp::Ordering;

use akslint_model::{Finding, Related, Undecided};
use rustc_hash::FxHashSet;

/// One finding for each rule, root, resource and message, by root and then by place.
pub(super) fn findings(mut findings: Vec<Finding>) -> Vec<Finding> {
    fn identity(it: &Finding) -> impl Ord {
        (&it.root, &it.resource, &it.rule, it.severity, &it.message)
    }
    findings.sort_by(|a, b| identity(a).cmp(&identity(b)));
    findings.dedup_by(|other, kept| {
        let is_same = identity(other).cmp(&identity(kept)) == Ordering::Equal;
        if is_same {
            absorb(kept, other);
        }
        is_same
    });
    findings.iter_mut().for_each(tidy);
    findings.sort_by(|a, b| (&a.root, &a.location).cmp(&(&b.root, &b.location)));
    findings
}

/// One undecided check for each rule, root, resource and reason, by root and then by place.
pub(super) fn undecided(mut checks: Vec<Undecided>) -> Vec<Undecided> {
    fn identity(it: &Undecided) -> (&str, &str, &str, &str) {
        (&it.root, &it.resource, &it.rule, &it.reason)
    }
    checks.sort_by(|a, b| identity(a).cmp(&identity(b)));
    checks.dedup_by(|other, kept| {
        let is_same = identity(other) == identity(kept);
        if is_same {
            kept.environments.append(&mut other.environments);
            // Each environment may need lines of its own.
            let lines = other.help.as_ref().and_then(|help| help.split_once('\n'));
            if let (Some(help), Some((_, lines))) = (&mut kept.help, lines)
                && !help.contains(lines)
            {
                help.extend(["\n\n", lines]);
            }
        }
        is_same
    });
    for check in &mut checks {
        check.environments.sort();
        check.environments.dedup();
    }
    checks.sort_by(|a, b| (&a.root, &a.location).cmp(&(&b.root, &b.location)));
    checks
}

fn absorb(kept: &mut Finding, other: &mut Finding) {
    if other.location != kept.location {
        let message = match other.environments.first() {
            Some(environment) => format!("the same in {environment}"),
            None => "the same here".to_owned(),
        };
        let place = other.location.clone();
        kept.related.push(Related::new(message, place));
    }
    kept.related.append(&mut other.related);
    kept.environments.append(&mut other.environments);
    // A remedy's edits must make the finding go in every environment.
    for remedy in &mut kept.remedies {
        let twin = other
            .remedies
            .iter_mut()
            .find(|it| it.message == remedy.message);
        match twin.filter(|twin| !twin.edits.is_empty() && !remedy.edits.is_empty()) {
            Some(twin) => remedy.edits.append(&mut twin.edits),
            None => remedy.edits.clear(),
        }
    }
}

fn tidy(finding: &mut Finding) {
    finding.environments.sort();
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
    for remedy in &mut finding.remedies {
        remedy.edits.sort_by(|a, b| a.location.cmp(&b.location));
        remedy.edits.dedup();
    }
}
