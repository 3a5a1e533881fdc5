//! The resources that a plan's data sources found in Azure, as placeholders with known settings.

use std::sync::Arc;

use akslint_model::sort::StableSort;
use akslint_model::{Ranges, Resource, RunId, Setting, Unknown};

use super::resolver::{Resolver, known_ranges, unknown_profile};
use crate::unlinked::{UnlinkedCluster, UnlinkedNetwork, UnlinkedResources, UnlinkedSubnet};

/// Adds what the data sources of `run` `found`, unless a root declares the same.
pub(super) fn add(resolver: &mut Resolver<'_>, run: RunId, found: UnlinkedResources) {
    for network in found.networks {
        add_network(resolver, run, network);
    }
    for subnet in found.subnets {
        add_subnet(resolver, run, subnet);
    }
    for cluster in found.clusters {
        add_cluster(resolver, run, cluster);
    }
}

fn add_network(resolver: &mut Resolver<'_>, run: RunId, found: UnlinkedNetwork) {
    let (Some(id), mut network) = (found.id, found.network) else {
        return;
    };
    let declared = resolver.networks.named(resolver.inventory, run, &id).ok();
    let declared = declared.map(|declared| &resolver.inventory[declared]);
    let declared = declared.map(|declared| (declared.resource.run, &declared.address_space));
    if adds_information(run, &network.address_space, declared) {
        network.resource.external = true;
        let added = resolver.inventory.add_network(network);
        resolver.networks.add_placeholder(run, id, added);
    }
}

fn add_subnet(resolver: &mut Resolver<'_>, run: RunId, found: UnlinkedSubnet) {
    let (Some(id), mut subnet) = (found.id, found.subnet) else {
        return;
    };
    let declared = resolver.subnets.named(resolver.inventory, run, &id).ok();
    let declared = declared.map(|declared| &resolver.inventory[declared]);
    let declared = declared.map(|declared| (declared.resource.run, &declared.prefixes));
    if adds_information(run, &subnet.prefixes, declared) {
        subnet.resource.external = true;
        let not_exported = Setting::Unknown(not_exported(&subnet.resource));
        subnet.delegations = subnet.delegations.or_else(|| not_exported);
        subnet.network = resolver.network(run, found.network);
        let added = resolver.inventory.add_subnet(subnet);
        resolver.subnets.add_placeholder(run, id, added);
    }
}

fn add_cluster(resolver: &mut Resolver<'_>, run: RunId, found: UnlinkedCluster) {
    let (Some(id), mut cluster) = (found.id, found.cluster) else {
        return;
    };
    if resolver
        .clusters
        .named(resolver.inventory, run, &id)
        .is_err()
    {
        cluster.resource.external = true;
        let cause = not_exported(&cluster.resource);
        let exported = std::mem::replace(&mut cluster.network, unknown_profile(&cause));
        (cluster.network.plugin, cluster.network.overlay) = (exported.plugin, exported.overlay);
        cluster.tier = Setting::Unknown(cause);
        let added = resolver.inventory.add_cluster(cluster);
        resolver.clusters.add_placeholder(run, id, added);
    }
}

/// Whether the ranges that a data source of `run` `found` should be used, given the run and the
/// ranges of the `declared` resource with the same names. If another root declares other ranges,
/// that change may not have been applied, so Azure's answer wins.
fn adds_information(run: RunId, found: &Ranges, declared: Option<(RunId, &Ranges)>) -> bool {
    let sorted = |ranges| {
        let mut texts = known_ranges(ranges)?;
        texts.stable_sort();
        Some(texts)
    };
    let found = sorted(found);
    found.is_some()
        && declared.is_none_or(|(owner, ranges)| owner != run && sorted(ranges) != found)
}

/// Why a setting that `data_source` does not export is unknown.
fn not_exported(data_source: &Resource) -> Arc<Unknown> {
    let reason = format!("`{}` gives only some of the settings", data_source.address);
    Unknown::new(reason, data_source.location.clone()).into()
}
