//! `default_node_pool`, `azurerm_kubernetes_cluster_node_pool` and 1.x's `agent_pool_profile`.

use akslint_azure::arm::{DEALLOCATES, apply_options, public_ips_without_prefix};
use akslint_azure::{Link, Node, Target, UnlinkedPool, UnlinkedResources};
use akslint_model::{AzurermBlock, Dialect, DiskType, Field, Gap, Resource, Setting};

use super::lifecycle;
use crate::providers::block::ResourceBlock;
use crate::providers::node::ValueNode;
use crate::providers::{bounds, pool_name};

pub(super) fn read_extra(block: &ResourceBlock<'_, '_>, resources: &mut UnlinkedResources) {
    let node = &block.arguments;
    let cluster = node.get("kubernetes_cluster_id").link();
    let mut unlinked = pool(
        block.resource(),
        cluster,
        node,
        &node.field(Field::NodeCount),
        0,
    );
    unlinked.pool.lifecycle = lifecycle::of(block, AzurermBlock::Pool);
    if let Some(cause) = &mut unlinked.pool.resource.uncertain
        && node.get("zones").tells_apart(node)
    {
        *cause = bounds::one_for_each_zone(cause);
    }
    resources.pools.push(unlinked);
}

/// Adds the pools that are nested blocks of `cluster`.
pub(super) fn read_inline(cluster: &ResourceBlock<'_, '_>, resources: &mut UnlinkedResources) {
    let mut resource = cluster.resource();
    let parent = Target::parent(&resource);
    let node = cluster.arguments.get("default_node_pool");
    if !node.items().is_unset() {
        resource.address = resource.typed_address().join("default_node_pool");
        resource.location = node.location().clone();
        let mut unlinked = pool(resource, parent, &node, &node.field(Field::NodeCount), 0);
        unlinked.pool.is_default = true;
        unlinked.pool.lifecycle = lifecycle::within(cluster, AzurermBlock::DefaultPool, &node);
        return resources.pools.push(unlinked);
    }
    let legacy = cluster.arguments.get("agent_pool_profile");
    if let Setting::Unknown(cause) = legacy.items() {
        resources.gaps.push(Gap::new(resource.clone(), cause));
    }
    for (index, node) in legacy.known_items().iter().enumerate() {
        let resource = node.nested_resource(&resource, "agent_pool_profile", index);
        let mut unlinked = pool(resource, parent.clone(), node, &node.get("count"), 1);
        unlinked.pool.is_default = index == 0;
        resources.pools.push(unlinked);
    }
}

/// `fallback` is the node count that the provider sends if `count` is unset and the autoscaler is
/// off.
fn pool(
    resource: Resource,
    cluster: Link,
    node: &ValueNode<'_, '_>,
    count: &ValueNode<'_, '_>,
    fallback: i64,
) -> UnlinkedPool {
    let mut unlinked = UnlinkedPool::new(resource, cluster);
    unlinked.subnet = node.field(Field::NodeSubnet).link();
    unlinked.pod_subnet = node.field(Field::PodSubnet).link();

    let pool = &mut unlinked.pool;
    (pool.name, pool.name_suffix) = pool_name::read(&node.get("name"));
    pool.rotation_name = node.get("temporary_name_for_rotation").label();
    pool.kubernetes_version = node.field(Field::PoolVersion).label();
    pool.mode = node.field(Field::PoolMode).variant();
    pool.kind = node.field(Field::PoolKind).variant();
    pool.priority = node.field(Field::Priority).variant();
    pool.os_type = node.field(Field::OsType).variant();
    pool.os_sku = node.field(Field::OsSku).text();
    pool.vm_size = node.field(Field::VmSize).text();
    pool.autoscaling = node
        .field(Field::Autoscaling)
        .or(|| node.get("enable_auto_scaling"))
        .flag();
    pool.node_count = count.number();
    if matches!(pool.autoscaling, Setting::Unset | Setting::Known(false, _)) {
        pool.node_count = std::mem::take(&mut pool.node_count).or_else(|| count.implied(fallback));
    }
    let upgrades = node.get("upgrade_settings");
    let defaulted = [
        node.field(Field::MinCount),
        node.field(Field::MaxCount),
        node.field(Field::MaxPods),
        upgrades.field(Field::MaxSurge),
    ];
    let [min_count, max_count, max_pods, max_surge] = &defaulted;
    (pool.min_count, pool.max_count) = (min_count.number(), max_count.number());
    // The provider sends no `max_pods` for 0.
    pool.max_pods = match max_pods.number() {
        Setting::Known(0, _) => Setting::Unset,
        given => given,
    };
    pool.max_surge = max_surge.text();
    pool.max_unavailable = upgrades.field(Field::MaxUnavailable).text();
    pool.os_disk_size_gb = node.field(Field::OsDiskSize).number();
    let disk_type = node.field(Field::OsDiskType);
    pool.os_disk_type = disk_type
        .variant()
        .or_else(|| disk_type.implied(DiskType::Managed));
    pool.deallocates = node.field(Field::ScaleDownMode).choice(DEALLOCATES);
    apply_options(node, Dialect::Azurerm, &mut pool.options);
    pool.outbound_nat = node
        .get("windows_profile")
        .get("outbound_nat_enabled")
        .flag();
    let public = node
        .get("node_public_ip_enabled")
        .or(|| node.get("enable_node_public_ip"));
    pool.has_public_ips = public.flag();
    pool.public_ips_without_prefix =
        public_ips_without_prefix(&public, &node.get("node_public_ip_prefix_id"));
    pool.resource.inputs = defaulted
        .iter()
        .filter_map(ValueNode::module_input)
        .collect();
    unlinked
}
