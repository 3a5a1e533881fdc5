//! Decides a check whose unknown settings can each have only a few values, by trying them all.
//!
//! With `vm_size = var.large ? "Standard_D8s_v5" : "Standard_D4s_v5"`, a rule about the size is applied
//! to both. The check passes if it passes with each, and fails if it fails with each.

use std::sync::Arc;

use akslint_model::sort::StableSort;
use akslint_model::{Finding, Inventory, Severity, Undecided, Unknown};
use rustc_hash::FxHashMap;

use super::baseline::RawFinding;
use super::findings::RawReport;

/// The most combinations of values that are tried for one resource.
const MAX_COMBINATIONS: usize = 32;
/// How many resources may be checked again in all. Each combination checks the whole inventory.
const BUDGET: usize = 10_000;

/// A root, an environment and a resource's address.
type Subject<'s> = (&'s str, Option<&'s str>, &'s str);

/// Decides what it can of the undecided checks in the `report` of `inventory`. `check` applies the rules
/// of the given names to another inventory.
pub(super) fn decide(
    report: &mut RawReport,
    inventory: &Inventory,
    check: impl Fn(&Inventory, &[&str]) -> RawReport,
) {
    if report.undecided.is_empty() {
        return;
    }
    let mut by_run = FxHashMap::<_, Vec<_>>::default();
    inventory.each_slot(|slot| {
        if let Some(unknown) = slot.setting.unknown().filter(|it| !it.choices().is_empty()) {
            let run = by_run
                .entry(inventory[slot.resource.run].key())
                .or_default();
            run.push((&*slot.resource.address, Arc::clone(unknown)));
        }
    });
    let size = inventory.runs.len() + inventory.pools.len() + inventory.subnets.len();
    let (mut budget, mut decided) = (BUDGET, Vec::new());
    let mut checks: Vec<_> = report.undecided.iter().enumerate().collect();
    checks.retain(|(_, check)| by_run.contains_key(&(&*check.root, subject(check).1)));
    checks.stable_sort_by_key(|(_, check)| subject(check));
    for checks in checks.chunk_by(|(_, a), (_, b)| subject(a) == subject(b)) {
        let (root, environment, address) = subject(checks[0].1);
        let in_run = &by_run[&(root, environment)];
        if !in_run.iter().any(|(_, unknown)| {
            checks
                .iter()
                .any(|(_, check)| check.location == unknown.location)
        }) {
            continue;
        }
        // If the run has too many combinations, those of the resource itself may do.
        let all = in_run.iter().map(|(_, unknown)| unknown).collect();
        let own = in_run
            .iter()
            .filter(|(owner, _)| *owner == address)
            .map(|(_, unknown)| unknown)
            .collect();
        let Some((unknowns, count)) = [all, own].into_iter().find_map(with_few_combinations) else {
            continue;
        };
        let Some(rest) = budget.checked_sub(count * size) else {
            break;
        };
        budget = rest;
        let rules: Vec<_> = checks.iter().map(|(_, check)| &*check.rule).collect();
        let mut reports: Vec<_> = (0..count)
            .map(|number| check(&combination(inventory, &unknowns, number), &rules))
            .collect();
        for same_rule in checks.chunk_by(|(_, a), (_, b)| a.rule == b.rule) {
            if let Some(findings) = verdict(same_rule[0].1, &mut reports) {
                decided.push((
                    same_rule
                        .iter()
                        .map(|(position, _)| *position)
                        .collect::<Vec<_>>(),
                    findings,
                ));
            }
        }
    }
    let mut stays = vec![true; report.undecided.len()];
    for (positions, findings) in decided {
        for position in positions {
            stays[position] = false;
        }
        let is_new = |raw: &RawFinding| !report.findings().any(|old| is_alike(old, &raw.finding));
        let findings: Vec<_> = findings.into_iter().filter(is_new).collect();
        report.findings.extend(findings);
    }
    let mut stays = stays.into_iter();
    report.undecided.retain(|_| stays.next().unwrap_or(true));
}

fn subject(check: &Undecided) -> Subject<'_> {
    (
        &check.root,
        check.environments.first().map(String::as_str),
        &check.resource,
    )
}

fn is_alike(a: &Finding, b: &Finding) -> bool {
    (&a.rule, &a.root, &a.environments, &a.resource)
        == (&b.rule, &b.root, &b.environments, &b.resource)
}

/// `unknowns` and the number of combinations of their values, if there are some and not too many.
fn with_few_combinations(unknowns: Vec<&Arc<Unknown>>) -> Option<(Vec<&Arc<Unknown>>, usize)> {
    let count = unknowns.iter().try_fold(1, |count: usize, unknown| {
        count.checked_mul(unknown.choices().len())
    })?;
    (!unknowns.is_empty() && count <= MAX_COMBINATIONS).then_some((unknowns, count))
}

/// `inventory`, with the values that the digits of `number` choose for `unknowns`.
fn combination(inventory: &Inventory, unknowns: &[&Arc<Unknown>], mut number: usize) -> Inventory {
    let mut chosen = inventory.clone();
    for unknown in unknowns {
        let choices = unknown.choices();
        chosen.choose(unknown, &choices[number % choices.len()]);
        number /= choices.len();
    }
    chosen
}

/// The findings that take the place of `check`, if all `reports` agree that it passes or fails. Of a
/// check that fails, the mildest finding is kept.
fn verdict(check: &Undecided, reports: &mut [RawReport]) -> Option<Vec<RawFinding>> {
    // A rule that did not run, such as `cluster-not-checked`, has decided nothing.
    reports
        .iter()
        .all(|report| report.rules.iter().any(|rule| rule.name == check.rule))
        .then_some(())?;
    // A fault may be reported under another resource than the one whose check was undecided.
    let is_in_run = |rule: &str, root: &str, environments: &[String]| {
        (rule, root, environments) == (&check.rule, &check.root, &check.environments)
    };
    let is_own = |finding: &Finding| {
        is_in_run(&finding.rule, &finding.root, &finding.environments)
            && finding.severity > Severity::Note
    };
    let mut undecided = reports.iter().flat_map(|report| &report.undecided);
    if undecided.any(|other| other.rule == check.rule && subject(other) == subject(check)) {
        return None;
    }

    let is_in_all = |fault: &Finding| {
        reports.iter().all(|report| {
            report
                .findings()
                .any(|it| is_own(it) && is_alike(it, fault))
        })
    };
    if !reports
        .iter()
        .flat_map(RawReport::findings)
        .filter(|it| is_own(it))
        .all(is_in_all)
    {
        return None;
    }
    let mut kept: Vec<RawFinding> = Vec::new();
    let mut all: Vec<_> = reports
        .iter_mut()
        .flat_map(|report| report.findings.extract_if(.., |raw| is_own(&raw.finding)))
        .collect();
    all.stable_sort_by_key(|raw| (raw.finding.severity, raw.excess));
    for mut raw in all {
        if !kept
            .iter()
            .any(|other| is_alike(&other.finding, &raw.finding))
        {
            // A remedy for one value need not suit the others.
            raw.finding
                .remedies
                .retain(|remedy| remedy.amendments.is_empty());
            raw.finding.notes.push(format!(
                "{}, but every value that it allows fails; this is the mildest",
                check.reason
            ));
            kept.push(raw);
        }
    }
    Some(kept)
}
