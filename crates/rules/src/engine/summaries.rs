//! The figures that a report lists beside its findings, by run and then as they were read.

use akslint_model::{ClusterSummary, PoolId, PoolSummary, RunId, Setting, Subnet, SubnetSummary};

use crate::Analysis;
use crate::arithmetic::Amount;

pub(super) fn clusters(analysis: &Analysis<'_>) -> Vec<ClusterSummary> {
    let inventory = analysis.inventory();
    let summaries = analysis.clusters().iter().filter_map(|figures| {
        let resource = &figures.cluster.resource;
        let pools = analysis.pools_of(figures);
        let mut runs = pools.map(|it| it.pool.resource.run).chain([resource.run]);
        runs.any(|run| inventory[run].selected).then(|| {
            let mut summary = ClusterSummary::default();
            (summary.root, summary.environment) = names(analysis, resource.run);
            summary.resource.clone_from(&resource.address);
            summary.name = shown(&figures.cluster.name).cloned();
            summary.max_nodes = figures.nodes.steady.shown();
            (resource.run, summary)
        })
    });
    by_run(summaries)
}

pub(super) fn pools(analysis: &Analysis<'_>) -> Vec<PoolSummary> {
    let inventory = analysis.inventory();
    let pools = inventory
        .each_pool()
        .filter(|(_, pool)| !pool.resource.external);
    let selected = pools.filter(|(_, pool)| inventory[pool.resource.run].selected);
    by_run(selected.map(|(id, pool)| (pool.resource.run, analysis.summary_of(id))))
}

impl Analysis<'_> {
    /// The figures of a pool, as a report lists them.
    pub fn summary_of(&self, pool: PoolId) -> PoolSummary {
        let (inventory, figures) = (self.inventory(), self.pool(pool));
        let signed = |amount: &Amount| amount.shown().and_then(|count| count.try_into().ok());
        let (pool, modes) = (figures.pool, &figures.modes);
        let vm = figures
            .vm
            .as_ref()
            .filter(|_| shown(&pool.vm_size).is_some());
        let subnet = figures.subnet.value().map(|&id| &inventory[id]);
        let mut summary = PoolSummary::default();
        (summary.root, summary.environment) = names(self, pool.resource.run);
        summary.resource.clone_from(&pool.resource.address);
        summary.cluster = figures.cluster.map(|it| it.resource.address.clone());
        summary.name = shown(&pool.name).cloned();
        summary.vm_size = shown(&pool.vm_size).cloned();
        summary.vcpus = vm.map(|vm| vm.value.active_vcpus);
        summary.network_mode = modes.known().filter(|_| !modes.is_sensitive());
        summary.max_nodes = signed(&figures.nodes);
        summary.max_pods = signed(&figures.max_pods);
        summary.surge = signed(&figures.surge);
        summary.subnet = subnet.map(|it| it.resource.address.clone());
        summary.subnet_prefixes = subnet.and_then(prefixes);
        summary.managed_network = figures.subnet.is_unset();
        summary
    }
}

pub(super) fn subnets(analysis: &Analysis<'_>) -> Vec<SubnetSummary> {
    let loads = analysis.subnets().iter();
    let selected = loads.filter(|it| it.runs().any(|run| analysis.inventory()[run].selected));
    by_run(selected.map(|load| {
        let mut summary = SubnetSummary::default();
        (summary.root, summary.environment) = names(analysis, load.run);
        summary.resource.clone_from(&load.subnet.resource.address);
        summary.prefixes = prefixes(load.subnet);
        summary.usable = load.usable.shown();
        summary.required = load.demand.required().shown();
        (load.run, summary)
    }))
}

fn prefixes(subnet: &Subnet) -> Option<Vec<String>> {
    let prefixes = shown(&subnet.prefixes)?.iter();
    prefixes.map(|it| shown(it).cloned()).collect()
}

fn names(analysis: &Analysis<'_>, run: RunId) -> (String, Option<String>) {
    let run = &analysis.inventory()[run];
    (run.root.clone(), run.environment.clone())
}

/// The value of `setting`, if it is known and may be printed.
pub(crate) fn shown<T>(setting: &Setting<T>) -> Option<&T> {
    match setting {
        Setting::Known(value, origin) if !origin.sensitive => Some(value),
        _ => None,
    }
}

fn by_run<T>(summaries: impl Iterator<Item = (RunId, T)>) -> Vec<T> {
    let mut summaries: Vec<_> = summaries.collect();
    summaries.sort_by_key(|&(run, _)| run);
    summaries.into_iter().map(|(_, summary)| summary).collect()
}
