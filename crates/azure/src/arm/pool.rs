//! `Microsoft.ContainerService/managedClusters/agentPools`, and a cluster's `agentPoolProfiles`.

use akslint_model::{Field, Pool, PoolKind, Resource};

use super::values::DEALLOCATES;
use super::{Declaration, Patch, apply};
use crate::id::AzureId;
use crate::node::Node;
use crate::unlinked::{Target, UnlinkedCluster, UnlinkedPool, UnlinkedResources};

/// If the cluster's own body lists a pool of the same name, Azure sees one pool, not two.
pub(super) fn add(declared: Declaration<impl Node>, resources: &mut UnlinkedResources) {
    let properties = declared.body.get("properties");
    let listed = cluster_and_name(declared.id.as_ref(), &resources.clusters);
    let listed = listed.and_then(|(cluster, name)| {
        resources.pools.iter_mut().find(|found| {
            let address = found.pool.resource.typed_address();
            address.is_within(cluster.typed_address()) && is_named(found, cluster, name)
        })
    });
    if let Some(found) = listed {
        return apply_properties(&properties, found);
    }
    let mut found = UnlinkedPool::new(declared.resource, declared.parent);
    (found.pool.name, found.pool.name_suffix) = (declared.name, declared.name_suffix);
    apply_properties(&properties, &mut found);
    resources.pools.push(found);
}

pub(super) fn patch(patch: &Patch<impl Node>, resources: &mut UnlinkedResources) {
    let names = cluster_and_name(patch.id.as_ref(), &resources.clusters);
    let found = resources.pools.iter_mut().find(|found| {
        patch.is_for(&found.pool.resource, None)
            || names.is_some_and(|(cluster, name)| is_named(found, cluster, name))
    });
    if let Some(found) = found {
        apply_properties(&patch.body.get("properties"), found);
    }
}

/// The one of `clusters` that holds the pool `id`, and the pool's name if that is known.
fn cluster_and_name<'a>(
    id: Option<&'a AzureId>,
    clusters: &'a [UnlinkedCluster],
) -> Option<(&'a Resource, Option<&'a str>)> {
    let parent = id?.parent()?;
    let is_parent = |found: &&UnlinkedCluster| found.id.as_ref().is_some_and(|id| id.is(&parent));
    let cluster = &clusters.iter().find(is_parent)?.cluster.resource;
    Some((cluster, id?.path.name.known()))
}

/// Whether `found` is the pool of `cluster` that is called `name`.
pub(super) fn is_named(found: &UnlinkedPool, cluster: &Resource, name: Option<&str>) -> bool {
    matches!(found.cluster.value(), Some(Target::Declared(own)) if *own == cluster.address)
        && name.is_some()
        && found.pool.name.value().map(String::as_str) == name
}

pub(super) fn apply_properties(body: &impl Node, found: &mut UnlinkedPool) {
    let at = |field| body.field(field);
    apply(&mut found.subnet, at(Field::NodeSubnet).link());
    apply(&mut found.pod_subnet, at(Field::PodSubnet).link());

    let pool = &mut found.pool;
    apply(&mut pool.mode, at(Field::PoolMode).variant());
    apply(&mut pool.kind, at(Field::PoolKind).variant());
    apply(&mut pool.priority, at(Field::Priority).variant());
    apply(&mut pool.os_type, at(Field::OsType).variant());
    apply(&mut pool.os_sku, at(Field::OsSku).text());
    apply(&mut pool.vm_size, at(Field::VmSize).text());
    apply(&mut pool.node_count, at(Field::NodeCount).number());
    apply(&mut pool.autoscaling, at(Field::Autoscaling).flag());
    apply(&mut pool.min_count, at(Field::MinCount).number());
    apply(&mut pool.max_count, at(Field::MaxCount).number());
    apply(&mut pool.max_pods, at(Field::MaxPods).number());
    let upgrade = |field| body.get("upgradeSettings").field(field).text();
    apply(&mut pool.max_surge, upgrade(Field::MaxSurge));
    apply(&mut pool.max_unavailable, upgrade(Field::MaxUnavailable));
    apply(
        &mut pool.pod_allocation,
        body.get("podIPAllocationMode").variant(),
    );
    apply(&mut pool.os_disk_size_gb, at(Field::OsDiskSize).number());
    apply(&mut pool.os_disk_type, at(Field::OsDiskType).variant());
    apply(
        &mut pool.deallocates,
        at(Field::ScaleDownMode).choice(DEALLOCATES),
    );
    apply_machines(&body.get("virtualMachinesProfile"), pool);
}

/// A pool of type `VirtualMachines` lists sizes and counts in place of `vmSize` and `count`.
fn apply_machines(machines: &impl Node, pool: &mut Pool) {
    if !machines.is_set() || pool.kind.value() != Some(&PoolKind::VirtualMachines) {
        return;
    }
    let scale = machines.get("scale");
    match scale.get("manual").known_items().as_slice() {
        [only] if scale.get("autoscale").items().is_unset() => {
            pool.vm_size = only.get("size").text();
            pool.node_count = only.field(Field::NodeCount).number();
        }
        _ => {
            pool.node_count =
                machines.unknown("the pool's machines are not of one size and number");
        }
    }
}
