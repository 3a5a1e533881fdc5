//! Peak vCPUs, and the budgets of the quotas that the user supplied.

use akslint_model::sort::StableSort;
use akslint_model::{LimitKind, Quota, RegionVcpus, VcpuPeak};

use super::budget::{Budget, Peak};
use super::count;
use crate::analysis::Analysis;
use crate::analysis::vcpus::{QuotaDemand, RegionLoad};
use crate::arithmetic::{Amount, Demand};

pub(super) fn peaks(analysis: &Analysis<'_>, regions: &[RegionLoad<'_>]) -> Vec<RegionVcpus> {
    let is_selected = |load: &&RegionLoad<'_>| {
        let runs = load.pools.iter().map(|pool| pool.pool.resource.run);
        analysis.runs().any_selected(runs.chain([load.run]))
    };
    let vcpus = regions.iter().filter(is_selected).map(|load| {
        let mut vcpus = RegionVcpus::default();
        (vcpus.root, vcpus.environment) = analysis.runs().root_and_environment(load.run);
        vcpus.region.clone_from(&load.region);
        vcpus.quotas = load
            .quota_demands
            .values()
            .map(|quota_demand| peak(load, quota_demand))
            .collect();
        if let Some((_, cause)) = load.uncounted.first()
            && !load.quota_demands.contains_key(Quota::REGIONAL)
        {
            let mut total = VcpuPeak::default();
            total.name = Some(Quota::REGIONAL.to_owned());
            let unknown = count(&Amount::unknown(cause));
            (total.steady, total.surge, total.required) = (unknown, unknown, unknown);
            vcpus.quotas.push(total);
        }
        vcpus.quotas.stable_sort_by_key(|peak| {
            let name = peak.name.as_deref();
            let rank = [Quota::REGIONAL, Quota::SPOT].map(|total| name == Some(total));
            (rank[1], rank[0])
        });
        vcpus
    });
    vcpus.collect()
}

fn peak(load: &RegionLoad<'_>, quota_demand: &QuotaDemand<'_>) -> VcpuPeak {
    let mut demand = demand(load, quota_demand);
    let others = quota_demand.quota.map_or(0, |quota| quota.others);
    demand.steady = demand.steady.without(&others.into());
    let mut peak = VcpuPeak::default();
    peak.name = Some(quota_demand.name.to_owned());
    peak.steady = count(&demand.steady);
    peak.surge = count(&demand.largest_surge);
    peak.required = count(&demand.required());
    peak.limit = quota_demand.quota.map(|quota| quota.limit);
    peak
}

pub(super) fn budgets<'a>(load: &RegionLoad<'a>) -> impl Iterator<Item = Budget<'a>> {
    load.quota_demands.values().filter_map(|quota_demand| {
        let quota = quota_demand.quota?;
        let demand = demand(load, quota_demand);
        let mut budget = Budget::new(LimitKind::Quota, quota.limit.into(), demand);
        budget.identity.name = Some(quota_demand.name.to_owned());
        budget.peak = Peak::Above(quota);
        let pools = quota_demand.pools.iter();
        budget.pools = pools
            .map(|&(pool, vcpus)| (pool, Amount::from(vcpus)))
            .collect();
        Some(budget)
    })
}

/// The demand on one quota. A pool whose VM size is unknown may count against any quota, so it is
/// added to each.
pub(crate) fn demand(load: &RegionLoad<'_>, quota_demand: &QuotaDemand<'_>) -> Demand {
    let mut demand = quota_demand.demand.clone();
    for (pool, unknown) in &load.uncounted {
        let (nodes, surge) = (pool.counted_nodes(), pool.counted_surge());
        demand.add_pool(&nodes, &surge, &Amount::unknown(unknown));
    }
    demand
}
