//! The answer to a what-if: room and quota before and after, and the rotations that it takes.

use std::collections::BTreeSet;

use akslint_model::sort::{StableSort, distinct};
use akslint_model::{
    Action, ClusterCapacity, ClusterOutlook, Inventory, Location, PoolId, Quota, QuotaOutlook,
    Report, Rotation, Setting, Supposed, WhatIf,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::allowance::upgrading;
use crate::analysis::vcpus::{QuotaDemand, RegionLoad, quotas_of, region_loads};
use crate::analysis::{Analysis, ResolvedPool};
use crate::arithmetic::Amount;
use crate::capacity::{capacity, count, quota_demand};
use crate::change::Change;
use crate::engine::{self, ConfiguredRule, Subject};
use crate::proof::needs_new_pool;
use crate::rules::POOL_ROTATION;
use crate::settings::Settings;

/// The part of the answer that needs the `change` to `after`. [`complete`] adds the rest.
pub(crate) fn outlook(supposed: &Supposed, after: &Analysis<'_>, change: &Change<'_>) -> WhatIf {
    let before = Analysis::new(&supposed.written, after.tuning());
    let rotated = after.pools().filter_map(|new| {
        let outcome = change.pools.of(new.id)?;
        let old = change.before.pool(outcome.old?);
        (outcome.action == Some(Action::Rebuilt)).then_some((new.id, old))
    });
    let rotated: Rotated<'_> = rotated.collect();

    let mut what_if = WhatIf::default();
    what_if.steps.clone_from(&supposed.steps);
    what_if.quotas = quotas([&before, after], &rotated);
    what_if.rotations = rotations(after, change, &rotated);
    what_if.notes = notes(supposed, after);
    what_if
}

/// For each pool that is rotated, what it was.
type Rotated<'a> = FxHashMap<PoolId, &'a ResolvedPool<'a>>;

/// Gives `shown`, the answer without sensitive values, the verdicts of the `real` one.
pub(crate) fn redact(real: Option<WhatIf>, shown: &mut Option<WhatIf>) {
    if let (Some(real), Some(shown)) = (real, shown) {
        shown.rotations = real.rotations;
    }
}

/// Adds the clusters to the answer in `report`, and marks the findings that quote an edited value.
pub(crate) fn complete(report: &mut Report, inventory: &Inventory, settings: &Settings) {
    let (Some(supposed), Some(what_if)) = (&inventory.extraction.supposed, &mut report.what_if)
    else {
        return;
    };
    what_if.clusters = clusters([&supposed.written, inventory], settings);
    let places = stale_places(supposed, inventory);
    let old = report.base.iter_mut().flat_map(|base| &mut base.findings);
    for finding in report
        .findings
        .iter_mut()
        .chain(old)
        .chain(&mut report.ignored)
    {
        if finding
            .places()
            .any(|place| places.binary_search(place).is_ok())
        {
            finding.notes.push(STALE_LINES.to_owned());
        }
    }
}

const STALE_LINES: &str =
    "the figures are those of the what-if, and the lines are as they are on disk";

/// The places whose text is no longer the value that they are the origin of, sorted.
fn stale_places(supposed: &Supposed, inventory: &Inventory) -> Vec<Location> {
    let written = &supposed.written;
    let edited = supposed.edited().map(|id| &written[id].resource);
    let edited: FxHashSet<_> = edited.map(|it| (it.run, &it.address)).collect();
    let [old, new] =
        [written, inventory].map(|side| side.slots(|it| edited.contains(&(it.run, &it.address))));
    let changed =
        (old.iter().zip(&new)).filter(|(old, new)| old.setting.value() != new.setting.value());
    let places = changed.filter_map(|(_, new)| Some(new.setting.origin()?.location.clone()));
    let mut places: Vec<_> = places.collect();
    places.stable_sort();
    places
}

fn clusters(sides: [&Inventory; 2], settings: &Settings) -> Vec<ClusterOutlook> {
    let [before, after] = sides.map(|side| capacity(side, settings, Report::default()).clusters);
    // Pools that do not say which cluster is theirs are identified by the first of them.
    let key = |cluster: &ClusterCapacity| {
        let first = cluster.pools.first().map(|pool| pool.resource.clone());
        let run = (cluster.root.clone(), cluster.environment.clone());
        (run, cluster.resource.clone().or(first))
    };
    let mut before: FxHashMap<_, _> = before.into_iter().map(|it| (key(&it), it)).collect();
    let outlooks = after.into_iter().filter_map(|mut after| {
        let before = before
            .remove(&key(&after))
            .filter(|before| *before != after)?;
        after.limits.stable_sort_by_key(|usage| {
            usage.growth_factor.percent().at_most().unwrap_or(u64::MAX)
        });
        let mut outlook = ClusterOutlook::default();
        (outlook.before, outlook.after) = (before, after);
        Some(outlook)
    });
    outlooks.collect()
}

fn quotas<'a>([before, after]: [&'a Analysis<'a>; 2], rotated: &Rotated<'_>) -> Vec<QuotaOutlook> {
    // A pool has the same id on both sides, and stays in its region.
    let earlier = region_loads(before);
    let earlier: FxHashMap<_, _> = (earlier.iter())
        .flat_map(|load| load.pools.iter().map(move |pool| (pool.id, load)))
        .collect();
    let mut outlooks = Vec::new();
    for load in region_loads(after) {
        let old = load
            .pools
            .iter()
            .find_map(|pool| earlier.get(&pool.id).copied());
        let keys = old
            .into_iter()
            .chain([&load])
            .flat_map(|it| it.quota_demands.keys());
        let mut rows = Vec::new();
        for key in distinct(keys) {
            let sides = [old, Some(&load)].map(|side| Some((side?, side?.quota_demands.get(key)?)));
            let [was, now] = sides.map(|side| {
                side.map(|(load, own)| quota_demand(load, own).required())
                    .unwrap_or_default()
            });
            let needed = sides[1]
                .map(|(load, own)| needed(load, own, rotated))
                .unwrap_or_default();
            let is_rotated = |(_, own): (_, &QuotaDemand<'_>)| {
                own.pools
                    .iter()
                    .any(|(pool, _)| rotated.contains_key(&pool.id))
            };
            let Some((_, own)) = sides[1]
                .or(sides[0])
                .filter(|_| was != now || sides[1].is_some_and(is_rotated))
            else {
                continue;
            };
            let mut row = QuotaOutlook::default();
            (row.root, row.environment) = after.runs().root_and_environment(load.run);
            (row.region, row.name) = (load.region.clone(), own.name.to_owned());
            (row.before, row.after, row.needed) = (count(&was), count(&now), count(&needed));
            row.limit = own.quota.map(|quota| quota.limit);
            rows.push(row);
        }
        rows.stable_sort_by_key(|row| {
            [Quota::SPOT, Quota::REGIONAL].map(|total| row.name == total)
        });
        outlooks.append(&mut rows);
    }
    outlooks
}

/// The most vCPUs that `own` has to allow: during an upgrade, or during any one rotation.
fn needed(load: &RegionLoad<'_>, own: &QuotaDemand<'_>, rotated: &Rotated<'_>) -> Amount {
    let (demand, used) = (
        quota_demand(load, own),
        own.quota.map_or(0, |quota| quota.used),
    );
    let rotations = own.pools.iter().filter_map(|&(pool, vcpus)| {
        let old = rotated.get(&pool.id)?;
        let was = match quotas_of(old) {
            Ok((vcpus, names)) if names.contains(&Some(own.name)) => {
                &old.counted_nodes() * &vcpus.into()
            }
            Ok(_) => 0.into(),
            Err(unknown) => Amount::unknown(&unknown),
        };
        // The temporary pool runs first beside the old pool, and then beside the final one.
        let temporary = &pool.counted_nodes() * &vcpus.into();
        let in_use = &Amount::from(used).saturating_sub(&was) + &temporary;
        Some(&demand.steady.max(&in_use) + &was.max(&temporary))
    });
    rotations.fold(upgrading(&demand, used), |most, peak| most.max(&peak))
}

/// Asks `pool-rotation` whether each rotation has room, with nothing else for it to object to and
/// no comment to silence it.
fn rotations(after: &Analysis<'_>, change: &Change<'_>, rotated: &Rotated<'_>) -> Vec<Rotation> {
    if rotated.is_empty() {
        return Vec::new();
    }
    let mut named = after.inventory().clone();
    named.extraction.ignores.clear();
    for &id in rotated.keys() {
        named[id].rotation_name = Setting::known("temporary");
    }
    let rule = ConfiguredRule {
        rule: &POOL_ROTATION,
        is_on: true,
        level: None,
    };
    let report = engine::run(
        &[rule],
        &Analysis::new(&named, after.tuning()),
        Some(change),
    );
    let failed: FxHashSet<_> = report.findings().map(Subject::of_finding).collect();
    let undecided: FxHashSet<_> = (report.undecided())
        .map(|check| (&check.root, check.environments.first(), &check.resource))
        .collect();

    let pools = after.pools().filter(|pool| rotated.contains_key(&pool.id));
    let rotations = pools.map(|pool| {
        let resource = &pool.pool.resource;
        let mut row = Rotation::default();
        (row.root, row.environment) = after.runs().root_and_environment(resource.run);
        (row.resource, row.name) = (resource.address.clone(), pool.name().map(Into::into));
        // The rule leaves it to others to say that a subnet or a cluster is out of sight.
        let is_seen = pool
            .subnets()
            .iter()
            .all(|(_, subnet)| subnet.unknown().is_none())
            && pool
                .cluster
                .is_some_and(|cluster| !cluster.resource.external);
        let is_decided =
            is_seen && !undecided.contains(&(&row.root, row.environment.as_ref(), &row.resource));
        let has_failed = failed.contains(&Subject::of(&named, resource));
        row.has_room = (has_failed || is_decided).then_some(!has_failed);
        row
    });
    rotations.collect()
}

/// The edits that do not do what the user is likely to expect.
fn notes(supposed: &Supposed, after: &Analysis<'_>) -> Vec<String> {
    let mut notes = BTreeSet::new();
    for id in supposed.edited() {
        let (old, new) = (&supposed.written[id], after.pool(id));
        let title = new.title();
        if new.autoscales().is_yes()
            && old.node_count.value() != new.pool.node_count.value()
            && old.max_count.value() == new.pool.max_count.value()
        {
            notes.insert(format!(
                "{title} autoscales, so its full size is `max_count` and not `node_count`"
            ));
        }
        if needs_new_pool(old, new.pool) {
            notes.insert(format!("Azure cannot change {title} in this way, and only azurerm rotates pools: add a new one"));
        }
    }
    notes.into_iter().collect()
}
