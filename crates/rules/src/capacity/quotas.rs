//! Peak vCPUs, and the budgets of the quotas that the user supplied.

use akslint_model::{LimitKind, Quota, RegionVcpus, VcpuPeak};

use super::budget::{Budget, Peak};
use super::count;
use crate::analysis::vcpus::{Draw, RegionLoad};
use crate::analysis::{Analysis, PoolFigures};
use crate::arithmetic::{Amount, Demand};
use crate::origins::is_sensitive;

pub(super) fn peaks(analysis: &Analysis<'_>, regions: &[RegionLoad<'_>]) -> Vec<RegionVcpus> {
    let is_selected = |load: &&RegionLoad<'_>| {
        let runs = load.pools.iter().map(|it| it.pool.resource.run);
        analysis.runs().any_selected(runs.chain([load.run]))
    };
    let vcpus = regions.iter().filter(is_selected).map(|load| {
        let mut vcpus = RegionVcpus::default();
        (vcpus.root, vcpus.environment) = analysis.runs().root_and_environment(load.run);
        let mut clusters = load.pools.iter().filter_map(|it| it.cluster);
        let is_secret = clusters.any(|it| is_sensitive(&it.region));
        vcpus.region = load.region.clone().filter(|_| !is_secret);
        vcpus.quotas = load.draws.values().map(|it| peak(load, it)).collect();
        if !load.uncounted.is_empty() && !load.draws.contains_key(Quota::REGIONAL) {
            let mut total = VcpuPeak::default();
            total.name = Some(Quota::REGIONAL.to_owned());
            vcpus.quotas.push(total);
        }
        vcpus.quotas.sort_by_key(|peak| {
            let name = peak.name.as_deref();
            let rank = [Quota::REGIONAL, Quota::SPOT].map(|total| name == Some(total));
            (rank[1], rank[0], name.is_none())
        });
        vcpus
    });
    vcpus.collect()
}

fn peak(load: &RegionLoad<'_>, draw: &Draw<'_>) -> VcpuPeak {
    let demand = demand(load, draw);
    let mut peak = VcpuPeak::default();
    peak.name = name(draw);
    peak.steady = count(&demand.steady);
    peak.surge = count(&demand.largest_surge);
    peak.required = count(&demand.required());
    peak.limit = draw
        .quota
        .filter(|_| peak.name.is_some())
        .map(|it| it.limit);
    peak
}

pub(super) fn budgets<'a>(load: &RegionLoad<'a>) -> impl Iterator<Item = Budget<'a>> {
    load.draws.values().filter_map(|draw| {
        let (quota, name) = (draw.quota?, name(draw));
        let usable = Amount::from(quota.limit).sensitive_if(name.is_none());
        let mut budget = Budget::new(LimitKind::Quota, usable, demand(load, draw));
        (budget.identity.name, budget.peak) = (name, Peak::Above(quota));
        let per_node = |pool, vcpus| Amount::from(vcpus).sensitive_if(has_secret_size(pool));
        let pools = draw.pools.iter();
        budget.pools = pools
            .map(|&(it, vcpus)| (it, per_node(it, vcpus)))
            .collect();
        Some(budget)
    })
}

/// A pool whose size is not known may draw on any quota.
fn demand(load: &RegionLoad<'_>, draw: &Draw<'_>) -> Demand {
    let is_secret = draw.pools.iter().any(|(pool, _)| has_secret_size(pool));
    let mut demand = draw.demand.times(&Amount::from(1).sensitive_if(is_secret));
    for (pool, unknown) in &load.uncounted {
        let (nodes, surge) = (pool.counted_nodes(), pool.counted_surge());
        demand.add_pool(&nodes, &surge, &Amount::unknown(unknown));
    }
    demand
}

/// A family gives away the size of a pool.
fn name(draw: &Draw<'_>) -> Option<String> {
    let is_total = [Quota::REGIONAL, Quota::SPOT].contains(&draw.name);
    let is_secret = draw.pools.iter().any(|(pool, _)| has_secret_size(pool));
    (is_total || !is_secret).then(|| draw.name.to_owned())
}

fn has_secret_size(pool: &PoolFigures<'_>) -> bool {
    is_sensitive(&pool.pool.vm_size)
}
