//! Tells the findings that a change introduces from those that `--base` had already.

use std::cmp::Ordering;

use akslint_model::sort::StableSort;
use akslint_model::{Finding, Undecided};
use rustc_hash::{FxHashMap, FxHashSet};

use self::Excess::{Over, Under};
use super::policy::{Anchor, RulePolicy};

/// How far a value is above or below its limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Excess {
    Over(i128),
    Under(i128),
}

/// A finding of one run, with what is needed to compare it with the baseline's.
#[derive(Debug)]
pub(super) struct RawFinding {
    pub(super) finding: Finding,
    pub(super) excess: Option<Excess>,
    pub(super) policy: RulePolicy,
}

/// Identifies a finding or an undecided check across two revisions, even if its numbers change.
#[derive(PartialEq, Eq, Hash)]
struct BaselineKey<'a> {
    rule: &'a str,
    /// `None` for [`Anchor::Folder`].
    root: Option<&'a str>,
    environments: &'a [String],
    /// `None` for [`Anchor::OneOfSeveral`].
    resource: Option<&'a str>,
}

impl<'a> BaselineKey<'a> {
    fn of_undecided(check: &'a Undecided) -> Self {
        Self {
            rule: &check.rule,
            root: Some(&check.root),
            environments: &check.environments,
            resource: Some(&check.resource),
        }
    }
}

impl RawFinding {
    fn key(&self) -> BaselineKey<'_> {
        let (finding, anchor) = (&self.finding, self.policy.anchor);
        BaselineKey {
            rule: self.policy.escalates_to.unwrap_or(&finding.rule),
            root: (anchor != Anchor::Folder).then_some(&finding.root),
            environments: &finding.environments,
            resource: (anchor != Anchor::OneOfSeveral).then_some(&finding.resource),
        }
    }

    /// Whether this is no worse than `old`, which has the same key.
    fn is_no_worse_than(&self, old: &Self) -> bool {
        // At one severity, a rule that escalates to another ranks below that one.
        let rank = |raw: &Self| (raw.finding.severity, raw.policy.escalates_to.is_none());
        match (rank(self).cmp(&rank(old)), self.excess.zip(old.excess)) {
            (Ordering::Equal, Some((Over(now), Over(then)) | (Under(now), Under(then)))) => {
                now <= then
            }
            (Ordering::Equal, _) => self.finding.message == old.finding.message,
            (order, _) => order.is_lt(),
        }
    }
}

/// Splits `now` into the findings that are new or worse, and those that `before` had already.
///
/// Each finding of `before` matches at most one of `now`.
pub(super) fn findings(
    now: Vec<RawFinding>,
    before: &[RawFinding],
) -> (Vec<Finding>, Vec<Finding>) {
    if before.is_empty() {
        return (now.into_iter().map(|raw| raw.finding).collect(), Vec::new());
    }
    // Match identical messages first. Otherwise a changed finding could take the counterpart of an
    // unchanged one with the same key, which would then look new.
    let mut by_message: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for old in before {
        let key = (old.key(), &old.finding.message);
        by_message.entry(key).or_default().push(old);
    }
    let mut is_old: Vec<_> = (now.iter())
        .map(|raw| take_match(raw, by_message.get_mut(&(raw.key(), &raw.finding.message))))
        .collect();

    // Match the rest by key alone, each with the mildest old finding that covers it.
    let mut unmatched: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for old in by_message.into_values().flatten() {
        unmatched.entry(old.key()).or_default().push(old);
    }
    for candidates in unmatched.values_mut() {
        candidates
            .stable_sort_by_key(|old| (old.finding.severity, old.excess, &old.finding.message));
    }
    for (raw, is_old) in now.iter().zip(&mut is_old).filter(|(_, is_old)| !**is_old) {
        *is_old = take_match(raw, unmatched.get_mut(&raw.key()));
    }

    // A finding that got worse quotes the old one, if only one is left that it could have been.
    let notes: Vec<_> = (now.iter())
        .map(|raw| match unmatched.get(&raw.key())?.as_slice() {
            [old] if old.excess.is_some() && !raw.finding.sensitive => Some(&old.finding.message),
            _ => None,
        })
        .map(|old| old.map(|message| format!("before this change: {message}")))
        .collect();
    let (mut new, mut old) = (Vec::new(), Vec::new());
    for ((RawFinding { mut finding, .. }, is_old), note) in now.into_iter().zip(is_old).zip(notes) {
        if is_old {
            old.push(finding);
        } else {
            finding.notes.extend(note);
            new.push(finding);
        }
    }
    (new, old)
}

/// Removes the first of `candidates` that `raw` is no worse than, and says whether there was one.
fn take_match(raw: &RawFinding, candidates: Option<&mut Vec<&RawFinding>>) -> bool {
    candidates.is_some_and(|candidates| {
        let index = candidates.iter().position(|old| raw.is_no_worse_than(old));
        index.map(|index| candidates.remove(index)).is_some()
    })
}

/// Splits `now` into the checks that are newly undecided, and those that were so in `before` too.
pub(super) fn undecided(
    now: Vec<Undecided>,
    before: &[Undecided],
) -> (Vec<Undecided>, Vec<Undecided>) {
    let before: FxHashSet<_> = before.iter().map(BaselineKey::of_undecided).collect();
    now.into_iter()
        .partition(|check| !before.contains(&BaselineKey::of_undecided(check)))
}
