//! The limits that a request breaks, found by building its cluster and applying the rules.

use akslint_model::{
    BrokenLimit, Cluster, Inventory, Network, NetworkMode, NetworkPlugin, PodAllocation, Pool,
    RangeSize, Ranges, Resource, Run, Setting, Severity, Sizing, Subnet, Tier,
};

use crate::arithmetic::Surge;
use crate::check::check;
use crate::settings::Settings;

/// The rules whose verdict depends on nothing but the request.
const RULES: [&str; 8] = [
    "max-pods",
    "pool-pod-minimum",
    "pool-node-limit",
    "cluster-node-limit",
    "cluster-pod-limit",
    "pod-cidr-capacity",
    "surge-setting",
    "vnet-address-limit",
];

/// The findings for `sizing` on the Standard tier with the proposed pod CIDR. A limit that only
/// AKS's default tier or pod CIDR would break is added as a note.
pub(super) fn of(sizing: &Sizing, max_surge: Surge) -> Vec<BrokenLimit> {
    let mut inventory = inventory(sizing, max_surge);
    let on_defaults = findings(&inventory);
    for cluster in &mut inventory.clusters {
        cluster.tier = Setting::known(Tier::Standard);
        cluster.network.pod_cidrs = sizing.pod_cidr.map(prefixes).unwrap_or_default();
    }
    let mut broken = findings(&inventory);
    for mut limit in on_defaults {
        if !broken.contains(&limit) {
            limit.severity = Severity::Note;
            broken.push(limit);
        }
    }
    broken.sort_by_key(|limit| std::cmp::Reverse(limit.severity));
    broken
}

fn findings(inventory: &Inventory) -> Vec<BrokenLimit> {
    let settings = Settings::default().select(RULES);
    let findings = check(inventory, &settings).report.findings.into_iter();
    findings
        .map(|finding| BrokenLimit::new(finding.rule, finding.severity, finding.message))
        .collect()
}

/// One cluster with one pool, whose tier and pod CIDR are AKS's defaults.
fn inventory(sizing: &Sizing, max_surge: Surge) -> Inventory {
    let mut inventory = Inventory::default();
    let resource = Resource::new(inventory.add_run(Run::new(".")), "");
    let network = inventory.add_network(Network::new(resource.clone()));
    let mut add_subnet = |size| {
        let mut subnet = Subnet::new(resource.clone());
        (subnet.network, subnet.prefixes) = (Setting::known(network), prefixes(size));
        Setting::known(inventory.add_subnet(subnet))
    };
    let subnets = (
        add_subnet(sizing.subnet),
        sizing.pod_subnet.map(add_subnet).unwrap_or_default(),
    );

    let mut cluster = Cluster::new(resource.clone());
    cluster.network.overlay = Setting::known(sizing.network == NetworkMode::Overlay);
    cluster.network.plugin = Setting::known(match sizing.network {
        NetworkMode::Kubenet => NetworkPlugin::Kubenet,
        NetworkMode::None => NetworkPlugin::None,
        _ => NetworkPlugin::Azure,
    });

    let count = |count: u64| Setting::known(i64::try_from(count).unwrap_or(i64::MAX));
    let mut pool = Pool::new(resource, Setting::known(inventory.add_cluster(cluster)));
    pool.is_default = true;
    (pool.node_count, pool.max_pods) = (count(sizing.nodes), count(sizing.max_pods));
    pool.max_surge = Setting::known(max_surge.to_string());
    (pool.subnet, pool.pod_subnet) = subnets;
    if sizing.network == NetworkMode::StaticBlock {
        pool.pod_allocation = Setting::known(PodAllocation::StaticBlock);
    }
    inventory.add_pool(pool);
    inventory
}

/// A range of this size. Where it lies matters to none of [`RULES`].
fn prefixes(size: RangeSize) -> Ranges {
    Setting::known([Setting::known(format!("0.0.0.0/{}", size.prefix_length))])
}
