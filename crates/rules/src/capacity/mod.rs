//! `akslint capacity`: how much room is left, computed from the same analysis as the rules.
//!
//! Every limit becomes a [`budget::Budget`], so that one search tells how far a pool can grow.

mod budget;
mod cluster;
mod limits;
mod map;
mod quotas;
mod strays;
mod verdicts;

use akslint_model::sort::StableSort;
use akslint_model::{Capacity, Count, Inventory, PublicInventory, Report, SubnetCapacity};
use rustc_hash::FxHashMap;

pub(crate) use self::quotas::demand as quota_demand;
use crate::analysis::Analysis;
use crate::analysis::vcpus::region_loads;
use crate::arithmetic::Amount;
use crate::arithmetic::cidr::to_model as cidr;
use crate::settings::Settings;

/// An upper bound this large means "no bound". It is `u64::MAX` after a division, as by the
/// addresses of one node.
const UNBOUNDED: u64 = 1 << 48;

/// Works out the room in `inventory`, whose check gave `report`.
pub fn capacity(inventory: &Inventory, settings: &Settings, report: Report) -> Capacity {
    let mut capacity = room(inventory, settings);
    if let Some(public) = PublicInventory::of(inventory) {
        let real = std::mem::replace(&mut capacity, room(&public.inventory, settings));
        verdicts::copy(&real, &mut capacity);
    }
    capacity.report = report;
    capacity
}

/// The capacity of `inventory`, with an empty report.
fn room(inventory: &Inventory, settings: &Settings) -> Capacity {
    let analysis = Analysis::new(inventory, &settings.tuning);
    let regions = region_loads(&analysis);
    let mut capacity = Capacity::new(Report::default());
    let (clusters, strays) = cluster::all(&analysis, &regions);
    capacity.clusters = clusters;
    capacity.vcpus = quotas::peaks(&analysis, &regions);

    let loads = analysis.subnets().iter();
    let mut loads: Vec<_> = loads
        .filter(|load| analysis.runs().any_selected(load.runs()))
        .collect();
    loads.stable_sort_by_key(|load| load.run);
    let mut fullest = FxHashMap::default();
    for (index, load) in loads.into_iter().enumerate() {
        let budget = limits::subnet(&analysis, load, &strays);
        let mut subnet = SubnetCapacity::default();
        (subnet.root, subnet.environment) = analysis.runs().root_and_environment(load.run);
        subnet.usage = budget.usage(&analysis, &budget.growths());
        let entry = (subnet.usage.required.at_least(), index);
        let kept = fullest.entry(load.id).or_insert(entry);
        *kept = entry.max(*kept);
        capacity.subnets.push(subnet);
    }
    capacity.networks = map::all(&analysis, &|id| fullest.get(&id).map(|&(_, index)| index));
    capacity
}

/// `amount` for a report, hidden if it depends on a sensitive value.
pub(crate) fn count(amount: &Amount) -> Count {
    match amount.exact() {
        _ if amount
            .unknown_cause()
            .is_some_and(|cause| cause.is_sensitive()) =>
        {
            Count::Hidden
        }
        Some(value) => Count::Exact(value),
        None => Count::Partial {
            at_least: amount.lower_bound(),
            at_most: Some(amount.upper_bound()).filter(|&most| most < UNBOUNDED),
        },
    }
}
