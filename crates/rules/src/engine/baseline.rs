//! Tells what a change brings from what was wrong before it.

use std::cmp::Ordering;

use akslint_model::{Finding, SubnetChange, SubnetSummary, SubnetUse, Undecided};
use rustc_hash::{FxHashMap, FxHashSet};

use self::Excess::{Over, Under};

/// Rules for degrees of one fault: each with the one that reports it when it is graver.
const GRAVER: [(&str, &str); 1] = [("subnet-headroom", "subnet-capacity")];

/// Rules that blame one of several resources, or a file's folder. Which one can change with the
/// order of blocks or the name of the folder, while the fault stays.
const SHARED_BLAME: [&str; 4] = [
    "peering-overlap",
    "pool-name",
    "subnet-overlap",
    "vcpu-quota",
];
const BY_FOLDER: &str = "unused-ignore";

/// How far a figure is beyond its limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Excess {
    Over(i128),
    Under(i128),
}

/// A finding in one run, with how far it is over its limit.
#[derive(Debug)]
pub(super) struct Found {
    pub(super) finding: Finding,
    pub(super) excess: Option<Excess>,
}

impl Found {
    /// What the same fault has in common at two revisions.
    fn subject(&self) -> (&str, &str, &[String], &str) {
        let it = &self.finding;
        let graver = GRAVER.iter().find(|(milder, _)| *milder == it.rule);
        let rule = graver.map_or(it.rule.as_str(), |(_, graver)| graver);
        let root = if rule == BY_FOLDER { "" } else { &it.root };
        let resource = if SHARED_BLAME.contains(&rule) {
            ""
        } else {
            &it.resource
        };
        (rule, root, &it.environments, resource)
    }

    /// Whether this is no worse than `old`, which has the same subject.
    fn is_within(&self, old: &Self) -> bool {
        let rank = |it: &Self| {
            let is_milder = GRAVER.iter().any(|(milder, _)| *milder == it.finding.rule);
            (it.finding.severity, !is_milder)
        };
        match (rank(self).cmp(&rank(old)), self.excess.zip(old.excess)) {
            (Ordering::Equal, Some((Over(now), Over(then)) | (Under(now), Under(then)))) => {
                now <= then
            }
            (Ordering::Equal, _) => self.finding.message == old.finding.message,
            (order, _) => order.is_lt(),
        }
    }
}

/// The findings of `now` that are new or worse, and the others. An old finding excuses only one.
pub(super) fn findings(now: Vec<Found>, before: &[Found]) -> (Vec<Finding>, Vec<Finding>) {
    // By message first, so that an unchanged finding keeps its own counterpart.
    let mut alike: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for old in before {
        alike
            .entry((old.subject(), &old.finding.message))
            .or_default()
            .push(old);
    }
    let mut is_old: Vec<_> = (now.iter())
        .map(|it| excuse(it, alike.get_mut(&(it.subject(), &it.finding.message))))
        .collect();

    let mut left: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for old in alike.into_values().flatten() {
        left.entry(old.subject()).or_default().push(old);
    }
    for olds in left.values_mut() {
        olds.sort_by_key(|old| (old.finding.severity, old.excess, &old.finding.message));
    }
    for (it, is_old) in now.iter().zip(&mut is_old).filter(|(_, is_old)| !**is_old) {
        *is_old = excuse(it, left.get_mut(&it.subject()));
    }

    let notes: Vec<_> = (now.iter())
        .map(|it| match left.get(&it.subject())?.as_slice() {
            [old] if old.excess.is_some() && !it.finding.sensitive => Some(&old.finding.message),
            _ => None,
        })
        .map(|old| old.map(|message| format!("before this change: {message}")))
        .collect();
    let (mut new, mut old) = (Vec::new(), Vec::new());
    for ((Found { mut finding, .. }, is_old), note) in now.into_iter().zip(is_old).zip(notes) {
        if is_old {
            old.push(finding);
        } else {
            let lines = finding.help.lines().chain(note.as_deref());
            finding.help = lines.collect::<Vec<_>>().join("\n");
            new.push(finding);
        }
    }
    (new, old)
}

/// Uses up the first of `candidates` that `found` is no worse than.
fn excuse(found: &Found, candidates: Option<&mut Vec<&Found>>) -> bool {
    candidates.is_some_and(|candidates| {
        let at = candidates.iter().position(|old| found.is_within(old));
        at.map(|at| candidates.remove(at)).is_some()
    })
}

/// The checks of `now` that were decided or not made before, and the others.
pub(super) fn undecided(
    now: Vec<Undecided>,
    before: &[Undecided],
) -> (Vec<Undecided>, Vec<Undecided>) {
    fn subject(it: &Undecided) -> (&str, &str, &[String], &str) {
        (&it.rule, &it.root, &it.environments, &it.resource)
    }
    let before: FxHashSet<_> = before.iter().map(subject).collect();
    now.into_iter()
        .partition(|it| !before.contains(&subject(it)))
}

/// The subnets whose figures differ: today's in their order, then those that no pool uses now.
pub(super) fn subnets(now: &[SubnetSummary], before: &[SubnetSummary]) -> Vec<SubnetChange> {
    fn key(it: &SubnetSummary) -> (&str, Option<&str>, &str) {
        (&it.root, it.environment.as_deref(), &it.resource)
    }
    let mut earlier: FxHashMap<_, _> = before.iter().map(|it| (key(it), it)).collect();
    let change = |subnet: &SubnetSummary,
                  before: Option<&SubnetSummary>,
                  after: Option<&SubnetSummary>| {
        let mut change = SubnetChange::default();
        change.root.clone_from(&subnet.root);
        change.environment.clone_from(&subnet.environment);
        change.resource.clone_from(&subnet.resource);
        (change.before, change.after) = (before.map(SubnetUse::from), after.map(SubnetUse::from));
        change
    };
    let used = now
        .iter()
        .map(|it| change(it, earlier.remove(&key(it)), Some(it)));
    let mut changes: Vec<_> = used.filter(|it| it.before != it.after).collect();
    let unused = before.iter().filter(|it| earlier.contains_key(&key(it)));
    changes.extend(unused.map(|it| change(it, Some(it), None)));
    changes
}
