//! The built-in rules. Each is one file, listed below in its group.

#[macro_use]
mod shared;
mod built_in;

mod api_server_subnet;
mod app_gateway_subnet;
mod authorized_ranges;
mod autoscaler_bounds;
mod availability_zones;
mod azure_data;
mod cluster_node_limit;
mod cluster_not_checked;
mod cluster_pod_limit;
mod cluster_pool_limit;
mod dns_service_ip;
mod egress;
mod ephemeral_os_disk;
mod external_range;
mod invalid_cidr;
mod kubernetes_version;
mod max_pods;
mod max_pods_oversized;
mod network_change;
mod network_profile;
mod node_labels;
mod node_resource_group;
mod node_taints;
mod os_compatibility;
mod os_disk_size;
mod outbound_ports;
mod peering_overlap;
mod plan_mismatch;
mod pod_cidr_capacity;
mod pod_cidr_overlap;
mod pod_subnet_capacity;
mod pool_name;
mod pool_node_limit;
mod pool_options;
mod pool_pod_minimum;
mod pool_rotation;
mod reserved_range;
mod retired_feature;
mod service_cidr;
mod subnet_capacity;
mod subnet_delegation;
mod subnet_headroom;
mod subnet_outside_vnet;
mod subnet_overlap;
mod surge_setting;
mod syntax;
mod system_pool;
mod unused_config;
mod unused_ignore;
mod vcpu_quota;
mod vm_size_minimum;
mod vm_size_unavailable;
mod vm_size_unknown;
mod vnet_address_limit;

use akslint_model::{RuleGroup, RuleInfo};

pub(crate) use self::built_in::BuiltIn;
pub(crate) use self::external_range::RULE as EXTERNAL_RANGE;
pub(crate) use self::network_change::RULE as NETWORK_CHANGE;
pub(crate) use self::pool_name::RULE as POOL_NAME;
pub(crate) use self::pool_rotation::{RULE as POOL_ROTATION, asks_for_name, temporary_name};
pub(crate) use self::shared::migration::{migrated_by, with_caveat};
pub(crate) use self::subnet_capacity::RULE as SUBNET_CAPACITY;

/// Declares the groups, each with its name, its subject and the modules of its rules.
macro_rules! groups {
    ($($name:literal, $summary:literal => [$($rule:ident,)*])*) => {
        pub(crate) static BUILT_IN: &[&BuiltIn] = &[$($(&$rule::RULE,)*)*];

        static GROUPS: &[RuleGroup] = &[$(RuleGroup::new($name, $summary, &[$($rule::RULE.info),*])),*];
    };
}

groups! {
    "limits", "AKS's limits on pods, nodes, pools and names" => [
        max_pods,
        pool_pod_minimum,
        pool_node_limit,
        cluster_node_limit,
        cluster_pool_limit,
        cluster_pod_limit,
        node_resource_group,
    ]
    "sizes", "VM sizes and vCPU quotas" => [
        vm_size_minimum,
        vm_size_unknown,
        vm_size_unavailable,
        vcpu_quota,
    ]
    "addresses", "Whether there are enough addresses" => [
        subnet_capacity,
        subnet_headroom,
        pod_subnet_capacity,
        pod_cidr_capacity,
        vnet_address_limit,
    ]
    "ranges", "Address ranges that are malformed or collide" => [
        invalid_cidr,
        subnet_outside_vnet,
        subnet_overlap,
        peering_overlap,
        service_cidr,
        pod_cidr_overlap,
        reserved_range,
        external_range,
        dns_service_ip,
    ]
    "networking", "Traffic into, within and out of a cluster" => [
        subnet_delegation,
        api_server_subnet,
        app_gateway_subnet,
        authorized_ranges,
        egress,
        outbound_ports,
        network_profile,
    ]
    "pools", "The settings of each pool" => [
        system_pool,
        autoscaler_bounds,
        surge_setting,
        pool_name,
        os_disk_size,
        ephemeral_os_disk,
        max_pods_oversized,
        availability_zones,
        node_labels,
        node_taints,
        os_compatibility,
        pool_options,
    ]
    "support", "What Azure has ended or is about to" => [
        retired_feature,
        kubernetes_version,
    ]
    "changes", "What a change does to a running cluster" => [
        network_change,
        pool_rotation,
    ]
    "inputs", "What akslint could not read, or was told in vain" => [
        syntax,
        plan_mismatch,
        azure_data,
        cluster_not_checked,
        unused_config,
        unused_ignore,
    ]
}

/// What each built-in rule says about itself.
pub fn rules() -> impl Iterator<Item = &'static RuleInfo> {
    BUILT_IN.iter().map(|rule| &rule.info)
}

/// The groups of the built-in rules.
pub fn groups() -> impl Iterator<Item = &'static RuleGroup> {
    GROUPS.iter()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_rules_or_groups_have_one_name() {
        let mut names: Vec<_> = rules().map(|rule| rule.name).collect();
        names.extend(groups().map(|group| group.name));
        names.sort_unstable();
        assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
    }
}
