//! What replaces a cluster.

use akslint_model::{AzureEnum, Cluster, NetworkPlugin, NetworkPolicy, Release, Setting};

use super::attribute::{Attribute, list, text};
use super::pool::pool_differences;
use super::{Change, ChangeAction, Difference, Differences, Effect, find};
use crate::analysis::{Analysis, ResolvedCluster};
use crate::arithmetic::cidr;
use crate::limits::{DEFAULT_POD_CIDR, DEFAULT_SERVICE_CIDR};

/// What Terraform does to a cluster, unless it is new.
pub(crate) fn cluster_action<'a>(
    change: &Change<'a>,
    analysis: &Analysis<'_>,
    resolved: &ResolvedCluster<'_>,
) -> Option<ChangeAction<'a>> {
    let new = resolved.cluster;
    let old = find(&change.clusters, &new.resource)?;
    let lifecycles = [&old.lifecycle, &new.lifecycle];
    let release = new.lifecycle.azurerm.unwrap_or(Release::LATEST);
    let mut attributes = identity_attributes([old, new]);
    // Removing the whole `network_profile` block leaves the network as it is.
    if !new.network.plugin.is_unset() {
        attributes.extend(network([old, new]));
    }
    // Only azurerm's resources have these attributes in `Lifecycle::watched`.
    let is_azurerm = lifecycles
        .iter()
        .all(|lifecycle| lifecycle.azurerm.is_some());
    if is_azurerm {
        attributes.extend(other_attributes([old, new]));
    }
    let mut differences = Differences::default();
    differences.add(attributes, lifecycles, &new.resource.location, release);

    let default_pool = analysis.default_pool_of(resolved);
    if let Some(mut of_pool) = default_pool.and_then(|pool| pool_differences(change, pool, release))
    {
        let replacing = of_pool.take(Effect::Replace).into_iter();
        differences
            .known
            .extend(replacing.map(|difference| Difference {
                is_of_default_pool: true,
                ..difference
            }));
        differences.unknowns.extend(of_pool.unknowns);
    }
    Some(change.action(&new.resource, lifecycles, differences))
}

fn identity_attributes(sides: [&Cluster; 2]) -> Vec<Attribute> {
    let region =
        |cluster: &Cluster| text(&cluster.region, |name| name.replace(' ', "").to_lowercase());
    vec![
        Attribute::new("name", sides.map(|cluster| cluster.name.clone())),
        Attribute::new(
            "resource_group_name",
            sides.map(|cluster| cluster.resource_group.clone()),
        ),
        Attribute::new("location", sides.map(region)),
    ]
}

fn network(clusters: [&Cluster; 2]) -> Vec<Attribute> {
    let sides @ [old, new] = clusters.map(|cluster| &cluster.network);
    let may_be_overlay = !matches!(new.overlay, Setting::Unset | Setting::Known(false, _));
    let mut plugin = Attribute::new(
        "network_profile.network_plugin",
        sides.map(|profile| text(&profile.plugin, AzureEnum::azure_name)),
    );
    // A cluster created without a `network_profile` got kubenet or Overlay, depending on the date.
    plugin = if may_be_overlay {
        let plugin = plugin.defaults_to_one_of(["kubenet", "azure"]);
        plugin.updates(Release::new(4, 66), |old, new| {
            (old, new) == ("kubenet", "azure")
        })
    } else {
        plugin.defaults_to_one_of(["kubenet", "overlay"])
    };
    let mode =
        sides.map(|profile| text(&profile.overlay, |is_on| if is_on { "overlay" } else { "" }));
    let mut attributes = vec![
        plugin,
        Attribute::new("network_profile.network_plugin_mode", mode)
            .updates(Release::new(3, 72), |_, new| new == "overlay"),
        Attribute::new(
            "network_profile.service_cidr",
            sides.map(|profile| list(&profile.service_cidrs)),
        )
        .defaults_to_one_of([DEFAULT_SERVICE_CIDR]),
        Attribute::new(
            "network_profile.dns_service_ip",
            sides.map(|profile| profile.dns_service_ip.clone()),
        )
        .defaults_to_one_of([cidr::dns_address(DEFAULT_SERVICE_CIDR)]),
        Attribute::new(
            "network_profile.ip_versions",
            sides.map(|profile| list(&profile.ip_versions)),
        )
        .defaults_to_one_of(["IPv4"]),
        Attribute::new(
            "network_profile.load_balancer_sku",
            sides.map(|profile| text(&profile.load_balancer_sku, AzureEnum::azure_name)),
        )
        .defaults_to("standard"),
        Attribute::new(
            "network_profile.network_policy",
            sides.map(|profile| text(&profile.policy, policy)),
        )
        .defaults_to_one_of([""])
        .updates(Release::new(3, 75), |_, new| new == "cilium")
        .updates(Release::new(3, 108), |old, _| old.is_empty()),
        Attribute::new(
            "network_profile.network_data_plane",
            sides.map(|profile| text(&profile.data_plane, AzureEnum::azure_name)),
        )
        .defaults_to("azure")
        .updates(Release::new(3, 71), |_, new| new == "cilium"),
    ];
    // A cluster on flat Azure CNI has no pod CIDR, and giving it its first one does not replace it.
    let got_default = matches!(
        old.plugin,
        Setting::Unset | Setting::Known(NetworkPlugin::Kubenet, _)
    ) || old.overlay.value() == Some(&true);
    if got_default || !old.pod_cidrs.is_unset() {
        let ranges = sides.map(|profile| list(&profile.pod_cidrs));
        attributes.push(
            Attribute::new("network_profile.pod_cidr", ranges)
                .defaults_to_one_of([DEFAULT_POD_CIDR]),
        );
    }
    attributes
}

fn other_attributes(sides @ [old, new]: [&Cluster; 2]) -> Vec<Attribute> {
    let watched = |path| Attribute::watched(path, sides.map(|cluster| &cluster.lifecycle));
    let mut attributes = vec![
        watched("dns_prefix"),
        watched("dns_prefix_private_cluster"),
        watched("disk_encryption_set_id"),
        watched("edge_zone"),
        watched("private_cluster_enabled"),
        watched("private_dns_zone_id").defaults_to_one_of(["System"]),
        watched("node_resource_group").computed(),
        watched("network_profile.network_mode").defaults_to_one_of(["transparent"]),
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
