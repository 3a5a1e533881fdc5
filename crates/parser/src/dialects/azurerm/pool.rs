//! `default_node_pool`, `azurerm_kubernetes_cluster_node_pool` and 1.x's `agent_pool_profile`.

use akslint_model::{DiskType, Gap, Resource, Setting};

use super::lifecycle;
use crate::dialects::spellings::{
    DEALLOCATES, DISK_TYPES, OS_TYPES, POOL_KINDS, POOL_MODES, PRIORITIES,
};
use crate::dialects::{Subject, pool_name};
use crate::draft::{Draft, DraftPool, Link, Target};
use crate::node::Node;

pub(super) fn read_extra(subject: &Subject<'_, '_>, draft: &mut Draft) {
    let block = &subject.block;
    let cluster = block.get("kubernetes_cluster_id").link();
    let mut found = pool(
        subject.resource(),
        cluster,
        block,
        &block.get("node_count"),
        0,
    );
    found.pool.lifecycle = lifecycle::of(subject, lifecycle::POOL);
    draft.pools.push(found);
}

/// The pools that are blocks of their cluster.
pub(super) fn read_inline(cluster: &Subject<'_, '_>, draft: &mut Draft) {
    let mut resource = cluster.resource();
    let parent = Target::parent(&resource);
    let block = cluster.block.get("default_node_pool");
    if !block.each().is_unset() {
        resource.address += ".default_node_pool";
        resource.location = block.location().clone();
        let mut found = pool(resource, parent, &block, &block.get("node_count"), 0);
        found.pool.is_default = true;
        found.pool.lifecycle =
            lifecycle::within(cluster, Some("default_node_pool"), &block, lifecycle::POOL);
        return draft.pools.push(found);
    }
    let legacy = cluster.block.get("agent_pool_profile");
    if let Setting::Unknown(cause) = legacy.each() {
        draft.gaps.push(Gap::new(resource, cause));
    }
    for (index, block) in legacy.known_members().iter().enumerate() {
        let resource = cluster.nested("agent_pool_profile", index, block);
        let mut found = pool(resource, parent.clone(), block, &block.get("count"), 1);
        found.pool.is_default = index == 0;
        draft.pools.push(found);
    }
}

/// `fallback` is what the provider sends for `count` if that is unset and the autoscaler is off.
fn pool(
    resource: Resource,
    cluster: Link,
    block: &Node<'_, '_>,
    count: &Node<'_, '_>,
    fallback: i64,
) -> DraftPool {
    let mut found = DraftPool::new(resource, cluster);
    found.subnet = block.get("vnet_subnet_id").link();
    found.pod_subnet = block.get("pod_subnet_id").link();

    let pool = &mut found.pool;
    pool_name::read(&block.get("name"), pool);
    pool.rotation_name = block.get("temporary_name_for_rotation").name();
    pool.mode = block.get("mode").choice(POOL_MODES);
    pool.kind = block.get("type").choice(POOL_KINDS);
    pool.priority = block.get("priority").choice(PRIORITIES);
    pool.os_type = block.get("os_type").choice(OS_TYPES);
    pool.os_sku = block.get("os_sku").text();
    pool.vm_size = block.get("vm_size").text();
    pool.autoscaling = block
        .any(["auto_scaling_enabled", "enable_auto_scaling"])
        .flag();
    pool.node_count = count.number();
    if matches!(pool.autoscaling, Setting::Unset | Setting::Known(false, _)) {
        pool.node_count = count.number().or_else(|| count.implied(fallback));
    }
    pool.min_count = block.get("min_count").number();
    pool.max_count = block.get("max_count").number();
    // The provider sends no `max_pods` for 0.
    pool.max_pods = match block.get("max_pods").number() {
        Setting::Known(0, _) => Setting::Unset,
        given => given,
    };
    pool.max_surge = block.get("upgrade_settings").get("max_surge").text();
    pool.max_unavailable = block.get("upgrade_settings").get("max_unavailable").text();
    pool.os_disk_size_gb = block.get("os_disk_size_gb").number();
    let disk_type = block.get("os_disk_type");
    pool.os_disk_type = disk_type
        .choice(DISK_TYPES)
        .or_else(|| disk_type.implied(DiskType::Managed));
    pool.deallocates = block.get("scale_down_mode").choice(DEALLOCATES);
    let defaulted = [
        block.get("min_count"),
        block.get("max_count"),
        block.get("max_pods"),
        block.get("upgrade_settings").get("max_surge"),
    ];
    pool.resource.inputs = defaulted.iter().filter_map(Node::module_input).collect();
    found
}
