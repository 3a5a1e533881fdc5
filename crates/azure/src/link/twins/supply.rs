//! Gives the resources of the Terraform the values and the neighbours that only Azure knows.

use std::sync::Arc;

use akslint_model::sort::distinct;
use akslint_model::{
    Cluster, Dialect, Field, Help, Inventory, NetworkPlugin, OriginKind, Pool, PoolId, Ranges,
    Resource, RunId, Setting, SubnetId, SubnetUser, Unknown,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::super::resolver::known_ranges;
use super::Names;
use super::identify::Unfound;
use super::import::Importer;
use crate::deployment::{StrayNodes, SubnetUse};
use crate::estate::digest;

/// Fills in what the Terraform leaves to Azure, cannot work out, or only looks up.
pub(super) fn values(importer: &mut Importer<'_>, names: &Names) {
    let azure = importer.azure();
    for network in &mut importer.inventory.networks {
        if let Some(twin) = network
            .resource
            .twin_index()
            .map(|index| &azure.networks[index])
        {
            let is_azures = network.resource.external || network.space_is_ignored.is_some();
            ranges(&mut network.address_space, &twin.address_space, is_azures);
            if network.resource.external {
                fill(&mut network.name, &twin.name, Dialect::Arm);
            }
        }
    }
    for subnet in &mut importer.inventory.subnets {
        if let Some(twin) = subnet
            .resource
            .twin_index()
            .map(|index| &azure.subnets[index])
        {
            let is_ignored = subnet.lifecycle.ignores("address_prefixes");
            ranges(
                &mut subnet.prefixes,
                &twin.prefixes,
                subnet.resource.external || is_ignored,
            );
            if subnet.resource.external {
                fill(&mut subnet.name, &twin.name, Dialect::Arm);
                fill(
                    &mut subnet.resource_group,
                    &twin.resource_group,
                    Dialect::Arm,
                );
                subnet.delegations.clone_from(&twin.delegations);
            }
        }
    }
    for own in &mut importer.inventory.clusters {
        if let Some(index) = own.resource.twin_index() {
            cluster(own, &azure.clusters[index]);
        }
    }
    let pools: Vec<_> = importer.inventory.each_pool().map(|(id, _)| id).collect();
    for id in pools {
        if let Some(index) = importer.inventory[id].resource.twin_index() {
            pool(&mut importer.inventory[id], &azure.pools[index]);
        }
        subnets_of_pool(importer, id, names.without_subnet.contains(&id));
    }
    // A cluster has to be in the region of its network.
    for (cluster, network) in super::networks_of_clusters(importer.inventory) {
        if let Some(twin) = importer.inventory[network].resource.sure_twin() {
            let (own, region) = (
                &mut importer.inventory[cluster],
                &importer.deployment.contents[twin].region,
            );
            fill(&mut own.region, region, own.resource.dialect);
        }
    }
}

/// Takes the `twin`'s ranges if the `own` ones are unknown, or if they are Azure's to say.
fn ranges(own: &mut Ranges, twin: &Ranges, is_azures: bool) {
    if twin.value().is_some() && (is_azures || known_ranges(own).is_none()) {
        own.clone_from(twin);
    }
}

/// Gives `own` the `twin`'s value, unless the Terraform gives one. An edit can still set it.
fn fill<T: Clone>(own: &mut Setting<T>, twin: &Setting<T>, dialect: Dialect) {
    if own.value().is_none() && twin.value().is_some() {
        *own = twin.adopted(dialect, OriginKind::Implied);
    }
}

/// Gives `own` the `twin`'s value, since Terraform ignores its changes. No edit can then set it.
fn keep<T: Clone + PartialEq>(own: &mut Setting<T>, twin: &Setting<T>, dialect: Dialect) {
    if twin
        .value()
        .is_some_and(|deployed| own.value() != Some(deployed))
    {
        *own = twin.adopted(dialect, OriginKind::Computed);
    }
}

/// A cluster keeps its region and most of its network profile for life, so the deployed values stand
/// in for unknown ones too.
fn cluster(own: &mut Cluster, twin: &Cluster) {
    let dialect = own.resource.dialect;
    fill(&mut own.region, &twin.region, dialect);
    if own
        .lifecycle
        .ignores(Field::KubernetesVersion.name(dialect))
    {
        keep(
            &mut own.kubernetes_version,
            &twin.kubernetes_version,
            dialect,
        );
    }
    own.subscription = own
        .subscription
        .take()
        .or_else(|| twin.subscription.clone());
    let (own, twin) = (&mut own.network, &twin.network);
    if own.plugin.value().is_none() {
        fill(&mut own.plugin, &twin.plugin, dialect);
        fill(&mut own.overlay, &twin.overlay, dialect);
    }
    if own.plugin.value() == Some(&NetworkPlugin::Kubenet) || own.overlay.value() == Some(&true) {
        fill(&mut own.pod_cidrs, &twin.pod_cidrs, dialect);
    }
    if own.service_cidrs.value().is_none() && own.dns_service_ip.value().is_none() {
        fill(&mut own.service_cidrs, &twin.service_cidrs, dialect);
        fill(&mut own.dns_service_ip, &twin.dns_service_ip, dialect);
    }
}

/// The provider keeps the deployed value of a number that is unset, or whose changes it ignores.
fn pool(own: &mut Pool, twin: &Pool) {
    let (dialect, lifecycle) = (own.resource.dialect, &own.lifecycle);
    let autoscales = |pool: &Pool| pool.autoscaling.value() == Some(&true);
    let scales_alike = own.autoscaling.unknown().is_none() && autoscales(own) == autoscales(twin);
    for (field, setting, deployed, applies) in [
        (Field::MaxPods, &mut own.max_pods, &twin.max_pods, true),
        (
            Field::OsDiskSize,
            &mut own.os_disk_size_gb,
            &twin.os_disk_size_gb,
            true,
        ),
        (
            Field::NodeCount,
            &mut own.node_count,
            &twin.node_count,
            scales_alike,
        ),
        (
            Field::MinCount,
            &mut own.min_count,
            &twin.min_count,
            scales_alike,
        ),
        (
            Field::MaxCount,
            &mut own.max_count,
            &twin.max_count,
            scales_alike,
        ),
    ] {
        let is_computed = !matches!(field, Field::MinCount | Field::MaxCount);
        if applies && is_computed && setting.is_unset() {
            fill(setting, deployed, dialect);
        } else if applies && lifecycle.ignores(field.name(dialect)) {
            keep(setting, deployed, dialect);
        }
    }
    if lifecycle.ignores(Field::PoolVersion.name(dialect)) {
        keep(
            &mut own.kubernetes_version,
            &twin.kubernetes_version,
            dialect,
        );
    }
}

/// A pool whose subnets are unknown is taken to stay where it runs. A new one that names no subnet
/// goes where its cluster's first pool is.
fn subnets_of_pool(importer: &mut Importer<'_>, id: PoolId, names_none: bool) {
    let (azure, own) = (importer.azure(), importer.inventory[id].clone());
    let cluster = own
        .cluster
        .value()
        .map(|&id| &importer.inventory[id].resource);
    let Some((cluster, index)) = cluster.and_then(|it| Some((it, it.twin_index()?))) else {
        return;
    };
    let is_looked_up = importer.inventory.is_only_in_azure(cluster);
    let first = importer.deployment.pools_of[index]
        .first()
        .map(|&at| &azure.pools[at]);
    let twin = own.resource.twin_index().map(|at| &azure.pools[at]);
    let mut link = |deployed: &Setting<SubnetId>| {
        let link = importer.subnet_link(deployed, 0);
        link.adopted(own.resource.dialect, OriginKind::Computed)
    };
    let nodes = match (twin, first) {
        (Some(twin), Some(first)) if names_none => {
            let is_apart = !own.is_default && twin.subnet.value() != first.subnet.value();
            (is_looked_up || is_apart).then(|| link(&twin.subnet))
        }
        (None, Some(first)) if names_none && is_looked_up => Some(link(&first.subnet)),
        (Some(twin), _) if own.subnet.unknown().is_some() => Some(link(&twin.subnet)),
        _ => None,
    };
    let pods = twin.filter(|_| own.pod_subnet.unknown().is_some());
    let pods = pods.map(|twin| link(&twin.pod_subnet));
    let pool = &mut importer.inventory[id];
    (pool.subnet, pool.pod_subnet) = (nodes.unwrap_or(own.subnet), pods.unwrap_or(own.pod_subnet));
}

/// Adds to each subnet that pools use the addresses that others hold there.
pub(super) fn users(importer: &mut Importer<'_>, unfound: &Unfound) {
    let mut declared = FxHashMap::<_, Vec<_>>::default();
    for (at, user) in importer.inventory.subnet_users.iter().enumerate() {
        declared.entry(user.subnet).or_default().push(at);
    }
    let (azure, deployment) = (importer.azure(), importer.deployment);
    let lone = super::lone_runs(importer.inventory);
    for id in subnets_of_pools(importer.inventory) {
        let resource = &importer.inventory[id].resource;
        let (held, run) = match (resource.twin_index(), unfound.get(&id)) {
            (Some(twin), _) => (
                &deployment.uses[twin],
                importer.run(azure.subnets[twin].resource.run),
            ),
            (None, Some(cause)) => (&SubnetUse::unknown(Arc::clone(cause)), resource.run),
            (None, None) => continue,
        };
        let held = held.settle(|nodes| are_declared(importer.inventory, &lone, id, nodes));
        let held = held.beside(&mut importer.inventory[id].used_addresses);
        let users = &mut importer.inventory.subnet_users;
        discount(users, declared.get(&id).map_or(&[], Vec::as_slice), &held);
        users.extend(held.users(run, id));
    }
}

/// Whether `nodes` are those of a pool that is declared on `subnet`, if the names tell.
fn are_declared(
    inventory: &Inventory,
    lone: &FxHashSet<RunId>,
    subnet: SubnetId,
    nodes: &StrayNodes,
) -> Option<bool> {
    let on_subnet = || {
        inventory
            .pools
            .iter()
            .filter(|pool| pool.subnet.value() == Some(&subnet))
    };
    let mut verdict = Some(false);
    for pool in on_subnet().filter(|pool| pool.resource.twin.is_none()) {
        let cluster = pool.cluster.value().map(|&id| &inventory[id]);
        let has_group = cluster.and_then(|it| has_node_group(it, &nodes.group.name));
        let name = pool.name.value().filter(|_| pool.name_suffix == 0);
        let has_name = name.map(|own| nodes.pool.as_ref() == Some(&own.to_ascii_lowercase()));
        // Another environment would not count the pool, and so would miss its nodes.
        let run = pool.resource.run;
        let always_counts = || lone.contains(&run) || on_subnet().all(|it| it.resource.run == run);
        match (has_group, has_name) {
            (Some(true), Some(true)) if always_counts() => return Some(true),
            (Some(false), _) => {}
            // A pool of the same cluster may be a new name for theirs.
            _ => verdict = None,
        }
    }
    verdict
}

/// Whether the nodes of `cluster` are in `group`, which is in lower case.
fn has_node_group(cluster: &Cluster, group: &str) -> Option<bool> {
    if !cluster.node_resource_group.is_unset() {
        return Some(
            cluster
                .node_resource_group
                .value()?
                .eq_ignore_ascii_case(group),
        );
    }
    // A cluster that was imported keeps a group of any name.
    let rest = group.strip_prefix("mc_")?;
    let (own, name) = (cluster.resource_group.value()?, cluster.name.value()?);
    // The region follows, and is that of the subnet.
    let start = format!("{own}_{name}_").to_ascii_lowercase();
    Some(
        rest.strip_prefix(&start)
            .is_some_and(|region| !region.contains('_')),
    )
}

/// The subnets that pools use.
pub(super) fn subnets_of_pools(inventory: &Inventory) -> Vec<SubnetId> {
    let pools = inventory.pools.iter();
    let links = pools.flat_map(|pool| [&pool.subnet, &pool.pod_subnet]);
    distinct(links.filter_map(|link| link.value().copied()))
}

/// Takes from each of the `declared` among `users` the addresses that Azure lists for it already.
fn discount(users: &mut [SubnetUser], declared: &[usize], held: &SubnetUse) {
    // A resource has a user for each of its IP configurations, and one for each run.
    let mut left = FxHashMap::default();
    for &at in declared {
        let user = &mut users[at];
        let (Some(name), Setting::Known(addresses, _)) = (user.name.value(), &mut user.addresses)
        else {
            if user.name.unknown().is_some() && !held.by_name.is_empty() {
                user.maybe_elsewhere
                    .get_or_insert_with(|| maybe_deployed(&user.resource));
            }
            continue;
        };
        let name = digest(name);
        let listed = held
            .by_name
            .get(&name)
            .map_or(0, |&it| it.try_into().unwrap_or(i64::MAX));
        let left = left.entry((user.resource.run, name)).or_insert(listed);
        let shared = (*addresses).clamp(0, *left);
        (*addresses, *left) = (*addresses - shared, *left - shared);
    }
}

fn maybe_deployed(user: &Resource) -> Arc<Unknown> {
    let reason = format!(
        "the name of `{}` is not known, so Azure may list it already",
        user.address
    );
    let cause = Unknown::new(reason, user.location.clone());
    cause.with_help(Help::CHECK_A_PLAN).into()
}
