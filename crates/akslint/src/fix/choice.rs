//! Chooses the remedies to apply.

use std::collections::HashSet;

use akslint_model::sort::StableSort;
use akslint_model::{Effect, Finding, Remedy, Report, Severity};

/// The remedies that can be applied together, one for each of some errors and warnings of `report`.
///
/// Each remedy was tried by itself. So those that are not safe, and may each use the same room,
/// are limited to one for each root.
pub(super) fn together<'r>(
    report: &'r Report,
    allowed: &[Effect],
    is_wanted: impl Fn(&Remedy) -> bool,
) -> Vec<(&'r Finding, &'r Remedy)> {
    let mut findings: Vec<_> = report
        .findings
        .iter()
        .filter(|finding| finding.severity > Severity::Note)
        .collect();
    findings.stable_sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let (mut chosen, mut subjects, mut lines) = (Vec::new(), HashSet::new(), HashSet::new());
    for finding in findings {
        let Some(remedy) = best(finding, allowed, &is_wanted) else {
            continue;
        };
        let resource = (remedy.effect == Some(Effect::Safe)).then_some(&finding.resource);
        let places = remedy.edits.iter().map(|edit| &edit.location);
        // An edit may realign the comments beside it, so its neighbours wait for the next round.
        let own: Vec<_> = places
            .flat_map(|place| [0, 1].map(|below| (place.path(), place.line() + below)))
            .collect();
        if own.iter().all(|line| !lines.contains(line))
            && subjects.insert((&finding.root, resource))
        {
            lines.extend(own);
            chosen.push((finding, remedy));
        }
    }
    chosen
}

/// Of the remedies that may be applied, one that keeps the capacity, then the mildest, and then one
/// that changes nothing else.
fn best<'f>(
    finding: &'f Finding,
    allowed: &[Effect],
    is_wanted: impl Fn(&Remedy) -> bool,
) -> Option<&'f Remedy> {
    let is_allowed = |effect| effect == Effect::Safe || allowed.contains(&effect);
    let remedies = finding.remedies.iter().filter(|remedy| {
        !remedy.edits.is_empty() && remedy.effect.is_some_and(is_allowed) && is_wanted(remedy)
    });
    remedies.min_by_key(|remedy| (remedy.lowers_capacity, remedy.effect, remedy.is_shared))
}
