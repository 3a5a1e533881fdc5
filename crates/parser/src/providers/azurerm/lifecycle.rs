//! Reads the [`Lifecycle`] of an azurerm resource: its `ignore_changes`, the provider's release,
//! and the *watched* attributes, which matter only because changing them can replace or rotate it.

use akslint_azure::Node;
use akslint_model::{Lifecycle, Release, Setting};

use crate::providers::block::ResourceBlock;
use crate::providers::node::ValueNode;

/// The watched attributes of a cluster.
pub(super) const CLUSTER: &[&str] = &[
    "disk_encryption_set_id",
    "dns_prefix",
    "dns_prefix_private_cluster",
    "edge_zone",
    "network_profile.network_mode",
    "node_resource_group",
    "private_cluster_enabled",
    "private_dns_zone_id",
];

/// The watched attributes of a subnet.
pub(super) const SUBNET: &[&str] = &["resource_group_name", "virtual_network_name"];

/// The watched attributes of a pool.
pub(super) const POOL: &[&str] = &[
    "capacity_reservation_group_id",
    "eviction_policy",
    "fips_enabled",
    "gpu_driver",
    "gpu_instance",
    "host_encryption_enabled",
    "host_group_id",
    "kubelet_disk_type",
    "node_public_ip_enabled",
    "node_public_ip_prefix_id",
    "only_critical_addons_enabled",
    "proximity_placement_group_id",
    "snapshot_id",
    "spot_max_price",
    "ultra_ssd_enabled",
    "upgrade_settings.drain_timeout_in_minutes",
    "upgrade_settings.undrainable_node_behavior",
    "zones",
    "kubelet_config.allowed_unsafe_sysctls",
    "kubelet_config.container_log_max_files",
    "kubelet_config.container_log_max_size_mb",
    "kubelet_config.cpu_cfs_quota_enabled",
    "kubelet_config.cpu_cfs_quota_period",
    "kubelet_config.cpu_manager_policy",
    "kubelet_config.image_gc_high_threshold",
    "kubelet_config.image_gc_low_threshold",
    "kubelet_config.pod_max_pid",
    "kubelet_config.topology_manager_policy",
    "linux_os_config.swap_file_size_mb",
    "linux_os_config.transparent_huge_page",
    "linux_os_config.transparent_huge_page_defrag",
    "linux_os_config.sysctl_config.fs_aio_max_nr",
    "linux_os_config.sysctl_config.fs_file_max",
    "linux_os_config.sysctl_config.fs_inotify_max_user_watches",
    "linux_os_config.sysctl_config.fs_nr_open",
    "linux_os_config.sysctl_config.kernel_threads_max",
    "linux_os_config.sysctl_config.net_core_netdev_max_backlog",
    "linux_os_config.sysctl_config.net_core_optmem_max",
    "linux_os_config.sysctl_config.net_core_rmem_default",
    "linux_os_config.sysctl_config.net_core_rmem_max",
    "linux_os_config.sysctl_config.net_core_somaxconn",
    "linux_os_config.sysctl_config.net_core_wmem_default",
    "linux_os_config.sysctl_config.net_core_wmem_max",
    "linux_os_config.sysctl_config.net_ipv4_ip_local_port_range_max",
    "linux_os_config.sysctl_config.net_ipv4_ip_local_port_range_min",
    "linux_os_config.sysctl_config.net_ipv4_neigh_default_gc_thresh1",
    "linux_os_config.sysctl_config.net_ipv4_neigh_default_gc_thresh2",
    "linux_os_config.sysctl_config.net_ipv4_neigh_default_gc_thresh3",
    "linux_os_config.sysctl_config.net_ipv4_tcp_fin_timeout",
    "linux_os_config.sysctl_config.net_ipv4_tcp_keepalive_intvl",
    "linux_os_config.sysctl_config.net_ipv4_tcp_keepalive_probes",
    "linux_os_config.sysctl_config.net_ipv4_tcp_keepalive_time",
    "linux_os_config.sysctl_config.net_ipv4_tcp_max_syn_backlog",
    "linux_os_config.sysctl_config.net_ipv4_tcp_max_tw_buckets",
    "linux_os_config.sysctl_config.net_ipv4_tcp_tw_reuse",
    "linux_os_config.sysctl_config.net_netfilter_nf_conntrack_buckets",
    "linux_os_config.sysctl_config.net_netfilter_nf_conntrack_max",
    "linux_os_config.sysctl_config.vm_max_map_count",
    "linux_os_config.sysctl_config.vm_swappiness",
    "linux_os_config.sysctl_config.vm_vfs_cache_pressure",
];

/// Pairs of an attribute's name in azurerm 4 and an older or alternative name.
const ALIASES: [[&str; 2]; 9] = [
    ["address_prefixes", "address_prefix"],
    ["container_log_max_files", "container_log_max_line"],
    ["host_encryption_enabled", "enable_host_encryption"],
    ["network_data_plane", "ebpf_data_plane"],
    ["node_public_ip_enabled", "enable_node_public_ip"],
    ["pod_cidr", "pod_cidrs"],
    ["service_cidr", "service_cidrs"],
    ["transparent_huge_page", "transparent_huge_page_enabled"],
    ["zones", "availability_zones"],
];

/// The lifecycle of the resource `block`, with the values of its `watched` attributes.
pub(super) fn of(block: &ResourceBlock<'_, '_>, watched: &[&'static str]) -> Lifecycle {
    within(block, None, &block.arguments, watched)
}

/// The lifecycle of `node`. That is a nested block of `block` whose type is `kind`, such as
/// `default_node_pool`, or `block` itself if `kind` is `None`.
pub(super) fn within(
    block: &ResourceBlock<'_, '_>,
    kind: Option<&str>,
    node: &ValueNode<'_, '_>,
    watched: &[&'static str],
) -> Lifecycle {
    let mut lifecycle = block.lifecycle();
    let ignored = lifecycle
        .ignored
        .iter()
        .filter_map(|path| below(path, kind));
    lifecycle.ignored = ignored.map(with_current_names).collect();

    // azurerm 4 renamed `enable_auto_scaling`, so a configuration that has it uses version 3 or
    // older even if it pins no version.
    let has_old_name = |pool: &ValueNode<'_, '_>| pool.get("enable_auto_scaling").is_set();
    let is_old = has_old_name(node) || has_old_name(&block.arguments.get("default_node_pool"));
    let newest = if is_old {
        Release::last_of(3)
    } else {
        Release::LATEST
    };
    lifecycle.azurerm = Some(block.reader.azurerm.min(newest));
    if !block.reader.is_compared {
        return lifecycle;
    }

    // Most paths are in a nested block that is absent, so look for each block only once.
    let first_step = |path: &'static str| path.split_once('.').map_or(path, |(first, _)| first);
    let groups = watched.chunk_by(|one, other| first_step(one) == first_step(other));
    let present = groups.filter(|paths| at(node, first_step(paths[0])).is_set());
    let values = present.flatten().map(|&path| (path, text(&at(node, path))));
    lifecycle.watched = values.filter(|(_, value)| !value.is_unset()).collect();
    lifecycle
}

/// Makes the `ignore_changes` entry `path` relative to the nested block `kind`, so that
/// `default_node_pool.zones` becomes `zones`. `None` if `path` is outside that block.
fn below<'p>(path: &'p str, kind: Option<&str>) -> Option<&'p str> {
    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    match kind {
        Some(kind) if !path.is_empty() => (first == kind).then_some(rest),
        _ => Some(path),
    }
}

/// `path` with each attribute under its name in azurerm 4.
fn with_current_names(path: &str) -> String {
    let usual = |name| {
        ALIASES
            .iter()
            .find(|&&[_, alias]| alias == name)
            .map_or(name, |&[current, _]| current)
    };
    path.split('.').map(usual).collect::<Vec<_>>().join(".")
}

fn at<'r, 'w>(node: &ValueNode<'r, 'w>, path: &'static str) -> ValueNode<'r, 'w> {
    path.split('.').fold(node.clone(), |node, name| {
        let aliases = ALIASES.iter().find(|&&[current, _]| current == name);
        aliases.map_or_else(
            || node.get(name),
            |&[name, other]| node.get(name).or(|| node.get(other)),
        )
    })
}

/// A value or a list as text, for comparison. A list is sorted and deduplicated first.
fn text(node: &ValueNode<'_, '_>) -> Setting<String> {
    let Setting::Known(members, origin) = node.items() else {
        return node.items().map(|_| String::new());
    };
    let mut texts = Vec::new();
    let mut origin = origin;
    for member in &members {
        match member.primitive() {
            Setting::Known(text, own) => {
                texts.push(text);
                if own.sensitive {
                    origin = own;
                }
            }
            other => return other,
        }
    }
    texts.sort_unstable();
    texts.dedup();
    Setting::Known(texts.join(", "), origin)
}
