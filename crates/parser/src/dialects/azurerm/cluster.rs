//! `azurerm_kubernetes_cluster` and `azurerm_kubernetes_automatic_cluster`.

use akslint_model::{NetworkPlugin, NetworkProfile, Setting, Tier};

use super::{lifecycle, pool};
use crate::dialects::Subject;
use crate::dialects::spellings::{
    AUTO_PROVISIONING, DATA_PLANES, LOAD_BALANCERS, OUTBOUND_TYPES, OVERLAY, PLUGINS, POLICIES,
    TIERS,
};
use crate::draft::{Draft, DraftCluster};
use crate::node::Node;

const DEFAULT_PUBLIC_PREFIX_LENGTH: i64 = 28;

pub(super) fn read(subject: &Subject<'_, '_>, draft: &mut Draft) {
    let block = &subject.block;
    let mut found = named(subject);
    let tier = block.get("sku_tier");
    found.cluster.tier = tier.choice(TIERS).or_else(|| tier.implied(Tier::Free));
    found.cluster.kubernetes_version = block.get("kubernetes_version").name();
    found.cluster.auto_provisioning = block
        .get("node_provisioning_profile")
        .get("mode")
        .choice(AUTO_PROVISIONING);
    let profile = block.get("network_profile");
    found.cluster.network = network_profile(&profile);
    let ranges = ["pod_cidr", "service_cidr", "dns_service_ip"].map(|it| profile.get(it));
    let outbound = profile
        .get("load_balancer_profile")
        .get("managed_outbound_ip_count");
    let defaulted = ranges.iter().chain([&outbound]);
    found.cluster.resource.inputs = defaulted.filter_map(Node::module_input).collect();
    found.api_server_subnet = block
        .get("api_server_access_profile")
        .get("subnet_id")
        .link();
    pool::read_inline(subject, draft);
    draft.clusters.push(found);
}

pub(super) fn read_automatic(subject: &Subject<'_, '_>, draft: &mut Draft) {
    let block = &subject.block;
    let mut found = named(subject);
    found.cluster.tier = block.implied(Tier::Standard);
    found.cluster.auto_provisioning = block.implied(true);
    found.cluster.network.plugin = block.implied(NetworkPlugin::Azure);
    found.cluster.network.overlay = block.implied(true);
    found.api_server_subnet = block.get("api_server_access").get("subnet_id").link();
    let hosted =
        ["node_subnet_id", "system_node_subnet_id"].map(|it| block.get("hosted_system").get(it));
    found.hosted_subnets = hosted
        .iter()
        .filter(|it| it.is_set())
        .map(Node::link)
        .collect();
    draft.clusters.push(found);
}

/// The data source has no `network_plugin_mode`, but only an overlay gives Azure CNI a pod range.
pub(super) fn look_up(subject: &Subject<'_, '_>, found: &mut Draft) {
    let mut it = named(subject);
    let profile = &mut it.cluster.network;
    *profile = network_profile(&subject.block.get("network_profile"));
    if let Some(&plugin) = profile.plugin.value() {
        let is_overlay = |_| plugin == NetworkPlugin::Azure;
        profile.overlay = profile.pod_cidrs.clone().map(is_overlay);
        found.clusters.push(it);
    }
}

fn named(subject: &Subject<'_, '_>) -> DraftCluster {
    let mut found = DraftCluster::new(subject.resource(), subject.azure_id());
    found.cluster.lifecycle = lifecycle::of(subject, lifecycle::CLUSTER);
    found.cluster.name = subject.block.get("name").name();
    found.cluster.resource_group = subject.block.get("resource_group_name").name();
    found.cluster.region = subject.block.get("location").name();
    found
}

fn network_profile(block: &Node<'_, '_>) -> NetworkProfile {
    // Azure fills in the list from the single range, which is then the one to edit.
    let ranges = |many, one| match (block.get(many).texts(), block.get(one).texts()) {
        (many, one @ Setting::Known(..)) if many.value().is_none_or(|it| it.len() == 1) => one,
        (many, one) => many.or_else(|| one),
    };
    let balancer = block.get("load_balancer_profile");
    let mut profile = NetworkProfile::default();
    profile.plugin = block.get("network_plugin").choice(PLUGINS);
    profile.overlay = block.get("network_plugin_mode").choice(OVERLAY);
    profile.policy = block.get("network_policy").choice(POLICIES);
    profile.data_plane = block
        .any(["network_data_plane", "ebpf_data_plane"])
        .choice(DATA_PLANES);
    profile.pod_cidrs = ranges("pod_cidrs", "pod_cidr");
    profile.service_cidrs = ranges("service_cidrs", "service_cidr");
    profile.dns_service_ip = block.get("dns_service_ip").text();
    profile.ip_versions = block.get("ip_versions").texts();
    profile.load_balancer_sku = block.get("load_balancer_sku").choice(LOAD_BALANCERS);
    profile.outbound_type = block.get("outbound_type").choice(OUTBOUND_TYPES);
    profile.outbound_ports = balancer.get("outbound_ports_allocated").number();
    profile.managed_outbound_ips = balancer.get("managed_outbound_ip_count").number();
    profile.own_outbound_ips = own_outbound_ips(
        balancer.get("outbound_ip_address_ids").each(),
        balancer.get("outbound_ip_prefix_ids").each(),
    );
    profile.nat_gateway_ips = block
        .get("nat_gateway_profile")
        .get("managed_outbound_ip_count")
        .number();
    profile
}

/// How many addresses the public IPs or the public IP prefixes with these ids hold.
pub(in crate::dialects) fn own_outbound_ips<'w>(
    addresses: Setting<Vec<Node<'_, 'w>>>,
    prefixes: Setting<Vec<Node<'_, 'w>>>,
) -> Setting<i64> {
    let Setting::Known(prefixes, origin) = prefixes else {
        let count = |ids: Vec<_>| i64::try_from(ids.len()).unwrap_or(i64::MAX);
        return addresses.map(count).or_else(|| prefixes.map(count));
    };
    let mut total = 0;
    for id in &prefixes {
        match prefix_length(id) {
            Setting::Known(length @ 0..=32, _) => total += 1 << (32 - length),
            // An IPv6 prefix adds no IPv4 ports.
            Setting::Known(..) => {}
            unknown => return unknown,
        }
    }
    Setting::Known(total, origin)
}

fn prefix_length(id: &Node<'_, '_>) -> Setting<i64> {
    let Some(prefix) = id.declared_as("azurerm_public_ip_prefix") else {
        return id.unknown("the length of this public IP prefix is not in the configuration");
    };
    let length = prefix.get("prefix_length");
    length
        .number()
        .or_else(|| length.implied(DEFAULT_PUBLIC_PREFIX_LENGTH))
}
