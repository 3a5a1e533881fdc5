//! What replaces a cluster.

use akslint_model::{AzureEnum, Cluster, NetworkPlugin, NetworkPolicy, Release, Setting};

use super::attribute::{Attribute, list, text};
use super::pool::pool_differences;
use super::{Change, Difference, Differences, Effect, Fate, find};
use crate::analysis::{Analysis, ClusterFigures};
use crate::arithmetic::cidr;
use crate::limits::{DEFAULT_POD_CIDR, DEFAULT_SERVICE_CIDR};

/// What becomes of a cluster, unless it is new.
pub(crate) fn cluster_action<'a>(
    change: &Change<'a>,
    analysis: &Analysis<'_>,
    figures: &ClusterFigures<'_>,
) -> Option<Fate<'a>> {
    let new = figures.cluster;
    let old = find(&change.clusters, &new.resource)?;
    let lifecycles = [&old.lifecycle, &new.lifecycle];
    let release = new.lifecycle.azurerm.unwrap_or(Release::LATEST);
    let mut attributes = identity([old, new]);
    // Taking the whole block out leaves the network as it is.
    if !new.network.plugin.is_unset() {
        attributes.extend(network([old, new]));
    }
    // Other providers have other names for these.
    let is_azurerm = lifecycles.iter().all(|it| it.azurerm.is_some());
    if is_azurerm {
        attributes.extend(others([old, new]));
    }
    let mut differences = Differences::default();
    differences.add(attributes, lifecycles, &new.resource.location, release);

    let default_pool = analysis.default_pool_of(figures);
    if let Some(mut of_pool) = default_pool.and_then(|it| pool_differences(change, it, release)) {
        let replacing = of_pool.take(Effect::Replace).into_iter();
        differences.known.extend(replacing.map(|it| Difference {
            is_of_default_pool: true,
            ..it
        }));
        differences.doubts.extend(of_pool.doubts);
    }
    Some(change.fate(&new.resource, lifecycles, differences))
}

fn identity(sides: [&Cluster; 2]) -> Vec<Attribute> {
    let region = |it: &Cluster| text(&it.region, |name| name.replace(' ', "").to_lowercase());
    vec![
        Attribute::new("name", sides.map(|it| it.name.clone())),
        Attribute::new(
            "resource_group_name",
            sides.map(|it| it.resource_group.clone()),
        ),
        Attribute::new("location", sides.map(region)),
    ]
}

fn network(clusters: [&Cluster; 2]) -> Vec<Attribute> {
    let sides @ [old, new] = clusters.map(|it| &it.network);
    let may_be_overlay = !matches!(new.overlay, Setting::Unset | Setting::Known(false, _));
    let mut plugin = Attribute::new(
        "network_profile.network_plugin",
        sides.map(|it| text(&it.plugin, AzureEnum::azure_name)),
    );
    // With no profile, a cluster got kubenet or Overlay by the day on which it was created.
    plugin = if may_be_overlay {
        let plugin = plugin.chosen(["kubenet", "azure"]);
        plugin.updates(Release::new(4, 66), |old, new| {
            (old, new) == ("kubenet", "azure")
        })
    } else {
        plugin.chosen(["kubenet", "overlay"])
    };
    let mode = sides.map(|it| text(&it.overlay, |is_on| if is_on { "overlay" } else { "" }));
    let mut attributes = vec![
        plugin,
        Attribute::new("network_profile.network_plugin_mode", mode)
            .updates(Release::new(3, 72), |_, new| new == "overlay"),
        Attribute::new(
            "network_profile.service_cidr",
            sides.map(|it| list(&it.service_cidrs)),
        )
        .chosen([DEFAULT_SERVICE_CIDR]),
        Attribute::new(
            "network_profile.dns_service_ip",
            sides.map(|it| it.dns_service_ip.clone()),
        )
        .chosen([cidr::dns_address(DEFAULT_SERVICE_CIDR)]),
        Attribute::new(
            "network_profile.ip_versions",
            sides.map(|it| list(&it.ip_versions)),
        )
        .chosen(["IPv4"]),
        Attribute::new(
            "network_profile.load_balancer_sku",
            sides.map(|it| text(&it.load_balancer_sku, AzureEnum::azure_name)),
        )
        .or("standard"),
        Attribute::new(
            "network_profile.network_policy",
            sides.map(|it| text(&it.policy, policy)),
        )
        .chosen([""])
        .updates(Release::new(3, 75), |_, new| new == "cilium")
        .updates(Release::new(3, 108), |old, _| old.is_empty()),
        Attribute::new(
            "network_profile.network_data_plane",
            sides.map(|it| text(&it.data_plane, AzureEnum::azure_name)),
        )
        .or("azure")
        .updates(Release::new(3, 71), |_, new| new == "cilium"),
    ];
    // A cluster that had no pod range may be given its first.
    let got_default = matches!(
        old.plugin,
        Setting::Unset | Setting::Known(NetworkPlugin::Kubenet, _)
    ) || old.overlay.value() == Some(&true);
    if got_default || !old.pod_cidrs.is_unset() {
        let ranges = sides.map(|it| list(&it.pod_cidrs));
        attributes
            .push(Attribute::new("network_profile.pod_cidr", ranges).chosen([DEFAULT_POD_CIDR]));
    }
    attributes
}

fn others(sides @ [old, new]: [&Cluster; 2]) -> Vec<Attribute> {
    let watched = |path| Attribute::watched(path, sides.map(|it| &it.lifecycle));
    let mut attributes = vec![
        watched("dns_prefix"),
        watched("dns_prefix_private_cluster"),
        watched("disk_encryption_set_id"),
        watched("edge_zone"),
        watched("private_cluster_enabled"),
        watched("private_dns_zone_id").chosen(["System"]),
        watched("node_resource_group").computed(),
        watched("network_profile.network_mode").chosen(["transparent"]),
    ];
    if new.api_server_subnet.is_unset() {
        let subnets = [text(&old.api_server_subnet, |_| "a subnet"), Setting::Unset];
        attributes.push(Attribute::new(
            "api_server_access_profile.subnet_id",
            subnets,
        ));
    }
    attributes
}

/// azurerm has no `"none"`: a cluster without a policy leaves `network_policy` empty.
fn policy(policy: NetworkPolicy) -> &'static str {
    match policy {
        NetworkPolicy::None => "",
        other => other.azure_name(),
    }
}
