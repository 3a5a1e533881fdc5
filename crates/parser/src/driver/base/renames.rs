//! Recognises a run whose root or var file was renamed.

use std::collections::VecDeque;

use akslint_model::sort::StableSort;
use akslint_model::{Inventory, Run, RunId, Setting};
use rustc_hash::{FxHashMap, FxHashSet};

/// Tie-breakers for pairing runs that have the same resources, tried in order: the same var file
/// name, the same root, and then any.
const TIE_BREAKERS: [fn(&Run) -> Option<&str>; 3] = [
    |run| run.environment.as_deref()?.rsplit('/').next(),
    |run| Some(&run.root),
    |_| None,
];

/// Renames the runs of `earlier` to match `now`. A run for which `is_gone` holds gets the root and
/// environment of a new run that has the same resources. Returns those for which there is none.
pub(super) fn follow(
    earlier: &mut Inventory,
    now: &Inventory,
    is_gone: impl Fn(&Run) -> bool,
) -> Vec<RunId> {
    let mut gone = only_in(earlier, now);
    gone.retain(|&run| is_gone(&earlier[run]));
    let mut new = only_in(now, earlier);
    if gone.is_empty() || new.is_empty() {
        return gone;
    }
    let (old_resources, new_resources) = (fingerprints(earlier), fingerprints(now));
    let mut pairs = Vec::new();
    for tie_breaker in TIE_BREAKERS {
        let mut waiting: FxHashMap<_, VecDeque<_>> = FxHashMap::default();
        for &run in new
            .iter()
            .filter(|run| !new_resources[run.index()].is_empty())
        {
            let key = (&new_resources[run.index()], tie_breaker(&now[run]));
            waiting.entry(key).or_default().push_back(run);
        }
        gone.retain(|&run| {
            let key = (&old_resources[run.index()], tie_breaker(&earlier[run]));
            let successor = waiting.get_mut(&key).and_then(VecDeque::pop_front);
            pairs.extend(successor.map(|successor| (run, successor)));
            successor.is_none()
        });
        new = waiting.into_values().flatten().collect();
        new.stable_sort();
    }

    let mut roots = FxHashMap::default();
    for (run, successor) in pairs {
        let (run, successor) = (&mut earlier[run], &now[successor]);
        let old_root = std::mem::replace(&mut run.root, successor.root.clone());
        run.environment.clone_from(&successor.environment);
        roots.insert(old_root, &successor.root);
    }
    for error in &mut earlier.extraction.syntax_errors {
        if let Some(root) = roots.get(&error.root) {
            error.root.clone_from(root);
        }
    }
    gone
}

/// The runs of `one` whose root and environment no run of `other` has.
fn only_in(one: &Inventory, other: &Inventory) -> Vec<RunId> {
    let others = other.runs.iter().map(|run| (&run.root, &run.environment));
    let others: FxHashSet<_> = others.collect();
    let runs = one.each_run().filter(|(_, run)| !run.is_azure);
    let own = runs.filter(|(_, run)| !others.contains(&(&run.root, &run.environment)));
    own.map(|(id, _)| id).collect()
}

/// For each run, a sorted list of its resources' names and address ranges, to compare runs by.
fn fingerprints(inventory: &Inventory) -> Vec<Vec<Option<&String>>> {
    let mut runs = vec![Vec::new(); inventory.runs.len()];
    for cluster in &inventory.clusters {
        let names = [&cluster.name, &cluster.resource_group, &cluster.region];
        runs[cluster.resource.run.index()].extend(names.map(Setting::value));
    }
    for pool in &inventory.pools {
        runs[pool.resource.run.index()].push(pool.name.value());
    }
    for subnet in &inventory.subnets {
        let prefixes = subnet.prefixes.value().into_iter().flatten();
        let values = prefixes.chain([&subnet.name]).map(Setting::value);
        runs[subnet.resource.run.index()].extend(values);
    }
    for gap in &inventory.extraction.gaps {
        runs[gap.resource.run.index()].push(Some(&gap.resource.address));
    }
    for values in &mut runs {
        values.stable_sort();
    }
    runs
}
