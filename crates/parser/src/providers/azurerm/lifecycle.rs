//! What decides how azurerm carries out a change, and the attributes that matter only then.

use akslint_azure::Node;
use akslint_model::{Lifecycle, Release, Setting};

use crate::providers::block::ResourceBlock;
use crate::providers::node::ValueNode;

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

pub(super) const SUBNET: &[&str] = &["resource_group_name", "virtual_network_name"];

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

/// Each attribute's name in azurerm 4, and another that it goes by.
const SPELLINGS: [[&str; 2]; 9] = [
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

/// The lifecycle of `block`'s own block.
pub(super) fn of(block: &ResourceBlock<'_, '_>, watched: &[&'static str]) -> Lifecycle {
    within(block, None, &block.arguments, watched)
}

/// The lifecycle of `node`, which is the one of that `kind` in `block`, or else its own.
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
    lifecycle.ignored = ignored.map(respelled).collect();

    // azurerm 4 dropped this spelling, which dates a configuration that pins nothing.
    let is_dated = |pool: &ValueNode<'_, '_>| pool.get("enable_auto_scaling").is_set();
    let is_old = is_dated(node) || is_dated(&block.arguments.get("default_node_pool"));
    let newest = if is_old {
        Release::last_of(3)
    } else {
        Release::LATEST
    };
    lifecycle.azurerm = Some(block.reader.azurerm.min(newest));
    if !block.reader.is_compared {
        return lifecycle;
    }

    // Most paths lie in a block that is absent, so that is looked for once.
    let first_step = |path: &'static str| path.split_once('.').map_or(path, |it| it.0);
    let groups = watched.chunk_by(|one, other| first_step(one) == first_step(other));
    let present = groups.filter(|paths| at(node, first_step(paths[0])).is_set());
    let values = present.flatten().map(|&path| (path, text(&at(node, path))));
    lifecycle.watched = values.filter(|(_, value)| !value.is_unset()).collect();
    lifecycle
}

/// An ignored `path` as seen from the block of that `kind`, if it reaches into that.
fn below<'p>(path: &'p str, kind: Option<&str>) -> Option<&'p str> {
    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    match kind {
        Some(kind) if !path.is_empty() => (first == kind).then_some(rest),
        _ => Some(path),
    }
}

fn respelled(path: &str) -> String {
    let usual = |name| {
        SPELLINGS
            .iter()
            .find(|it| it[1] == name)
            .map_or(name, |it| it[0])
    };
    path.split('.').map(usual).collect::<Vec<_>>().join(".")
}

fn at<'r, 'w>(node: &ValueNode<'r, 'w>, path: &'static str) -> ValueNode<'r, 'w> {
    path.split('.').fold(node.clone(), |node, name| {
        let spellings = SPELLINGS.iter().find(|it| it[0] == name);
        spellings.map_or_else(
            || node.get(name),
            |&[name, other]| node.get(name).or(|| node.get(other)),
        )
    })
}

/// A value or a list as text. A list counts as a set.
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
