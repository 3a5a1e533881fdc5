//! The clusters, pools and subnets that a report lists beside its findings, sorted by run and then
//! in the order in which they were read.

use akslint_model::sort::StableSort;
use akslint_model::{
    ClusterSummary, PoolId, PoolSummary, RunId, Subnet, SubnetChange, SubnetSummary, SubnetUse,
};
use rustc_hash::FxHashMap;

use crate::analysis::Analysis;
use crate::arithmetic::Amount;

pub(crate) fn clusters(analysis: &Analysis<'_>) -> Vec<ClusterSummary> {
    let summaries = analysis.clusters().iter().filter_map(|resolved| {
        let resource = &resolved.cluster.resource;
        let pools = analysis.pools_of(resolved);
        let runs = pools
            .map(|pool| pool.pool.resource.run)
            .chain([resource.run]);
        analysis.runs().any_selected(runs).then(|| {
            let mut summary = ClusterSummary::default();
            (summary.root, summary.environment) =
                analysis.runs().root_and_environment(resource.run);
            summary.resource.clone_from(&resource.address);
            summary.name = resolved.cluster.name.value().cloned();
            summary.max_nodes = resolved.nodes.steady.exact();
            (resource.run, summary)
        })
    });
    by_run(summaries)
}

pub(crate) fn pools(analysis: &Analysis<'_>) -> Vec<PoolSummary> {
    let inventory = analysis.inventory();
    let pools = inventory
        .each_pool()
        .filter(|(_, pool)| !pool.resource.external);
    let selected = pools.filter(|(_, pool)| inventory[pool.resource.run].selected);
    by_run(selected.map(|(id, pool)| (pool.resource.run, pool_summary(analysis, id))))
}

/// The row of a report for one pool.
pub fn pool_summary(analysis: &Analysis<'_>, pool: PoolId) -> PoolSummary {
    let (inventory, resolved) = (analysis.inventory(), analysis.pool(pool));
    let signed = |amount: &Amount| amount.exact().and_then(|count| count.try_into().ok());
    let (pool, modes) = (resolved.pool, &resolved.modes);
    let subnet = resolved.subnet.value().map(|&id| &inventory[id]);
    let mut summary = PoolSummary::default();
    (summary.root, summary.environment) = analysis.runs().root_and_environment(pool.resource.run);
    summary.resource.clone_from(&pool.resource.address);
    summary.cluster = resolved
        .cluster
        .map(|cluster| cluster.resource.address.clone());
    summary.name = pool.name.value().cloned();
    summary.vm_size = pool.vm_size.value().cloned();
    summary.vcpus = resolved.vm.as_ref().map(|vm| vm.value.active_vcpus);
    summary.network_mode = modes.known();
    summary.max_nodes = signed(&resolved.nodes);
    summary.max_pods = signed(&resolved.max_pods);
    summary.surge = signed(&resolved.surge);
    summary.subnet = subnet.map(|subnet| subnet.resource.address.clone());
    summary.subnet_prefixes = subnet.and_then(prefixes);
    summary.managed_network = resolved.subnet.is_unset();
    summary
}

pub(crate) fn subnets(analysis: &Analysis<'_>) -> Vec<SubnetSummary> {
    let loads = analysis.subnets().iter();
    let selected = loads.filter(|load| analysis.runs().any_selected(load.runs()));
    by_run(selected.map(|load| {
        let mut summary = SubnetSummary::default();
        (summary.root, summary.environment) = analysis.runs().root_and_environment(load.run);
        summary.resource.clone_from(&load.subnet.resource.address);
        summary.prefixes = prefixes(load.subnet);
        summary.usable = load.usable.exact();
        summary.required = load.demand.required().exact();
        (load.run, summary)
    }))
}

/// The subnets whose prefixes or use differ from `before`: first those of `now`, in order, then
/// those that no pool uses any more.
pub(crate) fn subnet_changes(now: &[SubnetSummary], before: &[SubnetSummary]) -> Vec<SubnetChange> {
    fn key(subnet: &SubnetSummary) -> (&str, Option<&str>, &str) {
        (
            &subnet.root,
            subnet.environment.as_deref(),
            &subnet.resource,
        )
    }
    let mut prior: FxHashMap<_, _> = before.iter().map(|subnet| (key(subnet), subnet)).collect();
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
        .map(|subnet| change(subnet, prior.remove(&key(subnet)), Some(subnet)));
    let mut changes: Vec<_> = used
        .filter(|change| change.before != change.after)
        .collect();
    let unused = before
        .iter()
        .filter(|subnet| prior.contains_key(&key(subnet)));
    changes.extend(unused.map(|subnet| change(subnet, Some(subnet), None)));
    changes
}

fn prefixes(subnet: &Subnet) -> Option<Vec<String>> {
    let prefixes = subnet.prefixes.value()?.iter();
    prefixes.map(|prefix| prefix.value().cloned()).collect()
}

fn by_run<T>(summaries: impl Iterator<Item = (RunId, T)>) -> Vec<T> {
    let mut summaries: Vec<_> = summaries.collect();
    summaries.stable_sort_by_key(|&(run, _)| run);
    summaries.into_iter().map(|(_, summary)| summary).collect()
}
