//! Peak vCPUs, and the budgets of the quotas that the user supplied.

use akslint_model::{LimitKind, Quota, RegionVcpus, VcpuPeak};

use super::budget::{Budget, Peak};
use super::count;
use crate::analysis::vcpus::{QuotaDemand, RegionLoad};
use crate::analysis::{Analysis, ResolvedPool};
use crate::arithmetic::{Amount, Demand};
use crate::origins::is_sensitive;

pub(super) fn peaks(analysis: &Analysis<'_>, regions: &[RegionLoad<'_>]) -> Vec<RegionVcpus> {
    let is_selected = |load: &&RegionLoad<'_>| {
        let runs = load.pools.iter().map(|pool| pool.pool.resource.run);
        analysis.runs().any_selected(runs.chain([load.run]))
    };
    let vcpus = regions.iter().filter(is_selected).map(|load| {
        let mut vcpus = RegionVcpus::default();
        (vcpus.root, vcpus.environment) = analysis.runs().root_and_environment(load.run);
        let mut clusters = load.pools.iter().filter_map(|pool| pool.cluster);
        let is_secret = clusters.any(|cluster| is_sensitive(&cluster.region));
        vcpus.region = load.region.clone().filter(|_| !is_secret);
        vcpus.quotas = load
            .quota_demands
            .values()
            .map(|quota_demand| peak(load, quota_demand))
            .collect();
        if !load.uncounted.is_empty() && !load.quota_demands.contains_key(Quota::REGIONAL) {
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

fn peak(load: &RegionLoad<'_>, quota_demand: &QuotaDemand<'_>) -> VcpuPeak {
    let demand = demand(load, quota_demand);
    let mut peak = VcpuPeak::default();
    peak.name = name(quota_demand);
    peak.steady = count(&demand.steady);
    peak.surge = count(&demand.largest_surge);
    peak.required = count(&demand.required());
    peak.limit = quota_demand
        .quota
        .filter(|_| peak.name.is_some())
        .map(|quota| quota.limit);
    peak
}

pub(super) fn budgets<'a>(load: &RegionLoad<'a>) -> impl Iterator<Item = Budget<'a>> {
    load.quota_demands.values().filter_map(|quota_demand| {
        let (quota, name) = (quota_demand.quota?, name(quota_demand));
        let usable = Amount::from(quota.limit).sensitive_if(name.is_none());
        let mut budget = Budget::new(LimitKind::Quota, usable, demand(load, quota_demand));
        (budget.identity.name, budget.peak) = (name, Peak::Above(quota));
        let per_node = |pool, vcpus| Amount::from(vcpus).sensitive_if(has_sensitive_size(pool));
        let pools = quota_demand.pools.iter();
        budget.pools = pools
            .map(|&(pool, vcpus)| (pool, per_node(pool, vcpus)))
            .collect();
        Some(budget)
    })
}

/// The demand on one quota. A pool whose VM size is unknown may count against any quota, so it is
/// added to each.
fn demand(load: &RegionLoad<'_>, quota_demand: &QuotaDemand<'_>) -> Demand {
    let is_secret = quota_demand
        .pools
        .iter()
        .any(|(pool, _)| has_sensitive_size(pool));
    let mut demand = quota_demand
        .demand
        .times(&Amount::from(1).sensitive_if(is_secret));
    for (pool, unknown) in &load.uncounted {
        let (nodes, surge) = (pool.counted_nodes(), pool.counted_surge());
        demand.add_pool(&nodes, &surge, &Amount::unknown(unknown));
    }
    demand
}

/// The quota's name, unless it is a VM family that would reveal a sensitive `vm_size`.
fn name(quota_demand: &QuotaDemand<'_>) -> Option<String> {
    let is_total = [Quota::REGIONAL, Quota::SPOT].contains(&quota_demand.name);
    let is_secret = quota_demand
        .pools
        .iter()
        .any(|(pool, _)| has_sensitive_size(pool));
    (is_total || !is_secret).then(|| quota_demand.name.to_owned())
}

fn has_sensitive_size(pool: &ResolvedPool<'_>) -> bool {
    is_sensitive(&pool.pool.vm_size)
}
