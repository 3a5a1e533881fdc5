//! What rotates a pool, and what replaces it.

use akslint_model::{AzureEnum, OsType, Pool, PoolKind, Release, Setting};

use super::attribute::{Attribute, text};
use super::subnet::subnet_names;
use super::{Change, ChangeAction, Differences};
use crate::analysis::ResolvedPool;

/// Nested blocks, each of whose attributes rotates the pool.
const NODE_CONFIGURATION: [&str; 2] = ["kubelet_config.", "linux_os_config."];

/// What Terraform does to a pool that azurerm manages, unless it is new.
///
/// A change that would replace a default pool replaces its whole cluster, so `cluster_action`
/// reports it too.
pub(crate) fn pool_action<'a>(
    change: &Change<'a>,
    pool: &ResolvedPool<'_>,
) -> Option<ChangeAction<'a>> {
    let release = pool.pool.lifecycle.azurerm?;
    let resource = &pool.pool.resource;
    let is_kept =
        (change.planned.as_ref()).is_some_and(|planned| super::find(planned, resource).is_none());
    // If a plan does not replace the pool, its provider is new enough to rotate it, whatever the
    // version constraint suggests.
    let release = if is_kept { Release::LATEST } else { release };
    let differences = pool_differences(change, pool, release)?;
    let sides = [change.pool_before(pool)?.pool, pool.pool];
    Some(change.action(resource, sides.map(|pool| &pool.lifecycle), differences))
}

pub(super) fn pool_differences(
    change: &Change<'_>,
    new: &ResolvedPool<'_>,
    release: Release,
) -> Option<Differences> {
    let old = change.pool_before(new)?;
    let lifecycles = [&old.pool.lifecycle, &new.pool.lifecycle];
    if lifecycles
        .iter()
        .any(|lifecycle| lifecycle.azurerm.is_none())
    {
        return None;
    }
    let attributes = rotating_attributes(change, old, new)
        .into_iter()
        .chain(replacing_attributes([old, new]));
    let mut differences = Differences::default();
    differences.add(attributes, lifecycles, &new.pool.resource.location, release);
    Some(differences)
}

fn rotating_attributes(
    change: &Change<'_>,
    old: &ResolvedPool<'_>,
    new: &ResolvedPool<'_>,
) -> Vec<Attribute> {
    let sides = [old.pool, new.pool];
    let lifecycles = sides.map(|pool| &pool.lifecycle);
    let watched = |path| Attribute::watched(path, lifecycles);
    // Rotation came in azurerm 3.`default` for the default pool, and in 4.`extra` for other pools.
    let since = |default, extra| {
        let (major, minor) = if new.pool.is_default {
            (3, default)
        } else {
            (4, extra)
        };
        Release::new(major, minor)
    };
    let number = |setting: &Setting<i64>| match setting {
        Setting::Known(0, _) => Setting::Unset,
        setting => text(setting, |number| number),
    };
    let disk = |pool: &Pool| text(&pool.os_disk_type, AzureEnum::azure_name);
    let default_pods = default_max_pods(old);

    let mut attributes = vec![
        Attribute::new("max_pods", sides.map(|pool| number(&pool.max_pods)))
            .defaults_to_one_of(default_pods),
        Attribute::new(
            "os_disk_size_gb",
            sides.map(|pool| number(&pool.os_disk_size_gb)),
        )
        .computed(),
        Attribute::new("os_disk_type", sides.map(disk)).defaults_to("Managed"),
        Attribute::new(
            "pod_subnet_id",
            subnet_names(change, sides.map(|pool| &pool.pod_subnet)),
        ),
    ];
    // An extra pool that names no subnet stays where it is.
    if new.pool.is_default || !new.pool.subnet.is_unset() {
        let subnets = subnet_names(change, [&old.subnet, &new.pool.subnet]);
        attributes.push(Attribute::new("vnet_subnet_id", subnets));
    }
    attributes.extend(
        [
            "host_encryption_enabled",
            "node_public_ip_enabled",
            "only_critical_addons_enabled",
            "snapshot_id",
            "ultra_ssd_enabled",
            "zones",
        ]
        .map(watched),
    );
    let mut nested: Vec<_> = lifecycles
        .iter()
        .flat_map(|lifecycle| lifecycle.watched.keys().copied())
        .collect();
    nested.retain(|path| {
        NODE_CONFIGURATION
            .iter()
            .any(|block| path.starts_with(block))
    });
    nested.sort_unstable();
    nested.dedup();
    attributes.extend(nested.into_iter().map(|path| match path {
        // Its default differs between releases.
        "kubelet_config.cpu_cfs_quota_enabled" => watched(path).defaults_to_one_of(["true"]),
        _ => watched(path),
    }));

    let attributes = attributes
        .into_iter()
        .map(|attribute| attribute.rotates(since(59, 16)));
    let size = Attribute::new("vm_size", sides.map(|pool| pool.vm_size.clone())).computed();
    let mut os = Attribute::new("os_sku", sides.map(|pool| pool.os_sku.clone()));
    os = match old.pool.os_type.value() {
        Some(OsType::Windows) => os.computed(),
        _ => os.defaults_to_one_of(["Ubuntu"]),
    };
    if new.pool.is_default {
        os = os.rotates(since(59, 16));
    }
    let later = [
        watched("fips_enabled").rotates(since(80, 16)),
        watched("kubelet_disk_type")
            .defaults_to_one_of(["OS"])
            .rotates(since(59, 16)),
        os.updates(Release::new(3, 111), |old, new| {
            is_linux(old) && is_linux(new)
        }),
    ];
    [size.rotates(since(47, 16))]
        .into_iter()
        .chain(attributes)
        .chain(later)
        .collect()
}

/// The values of `max_pods` that Azure may have chosen for `pool`. It is empty if the network mode
/// is unknown.
fn default_max_pods(pool: &ResolvedPool<'_>) -> Vec<u64> {
    use akslint_model::NetworkMode::{Kubenet, Overlay};
    let has_no_profile = pool
        .cluster
        .is_some_and(|cluster| cluster.network.plugin.is_unset());
    let modes = match pool.modes.known() {
        Some(Kubenet | Overlay) if has_no_profile => vec![Kubenet, Overlay],
        mode => Vec::from_iter(mode),
    };
    modes
        .into_iter()
        .map(crate::limits::default_max_pods)
        .collect()
}

/// Whether a pool can be moved to and from this `os_sku` in place.
fn is_linux(sku: &str) -> bool {
    sku.starts_with("Ubuntu") || sku.starts_with("AzureLinux")
}

fn replacing_attributes(resolved: [&ResolvedPool<'_>; 2]) -> Vec<Attribute> {
    let sides = resolved.map(|pool| pool.pool);
    let watched = |path| Attribute::watched(path, sides.map(|pool| &pool.lifecycle));

    let os = |pool: &Pool| text(&pool.os_type, AzureEnum::azure_name);
    let priority = |pool: &Pool| text(&pool.priority, AzureEnum::azure_name);
    let stays_set = |_: &str, new: &str| !new.is_empty();
    let mut attributes = vec![
        Attribute::new("name", sides.map(|pool| pool.name.clone())),
        Attribute::new(
            "type",
            sides.map(|pool| text(&pool.kind, AzureEnum::azure_name)),
        )
        .defaults_to(PoolKind::ScaleSet.azure_name()),
        Attribute::new("os_type", sides.map(os)).defaults_to("Linux"),
        Attribute::new("priority", sides.map(priority)).defaults_to("Regular"),
        watched("capacity_reservation_group_id"),
        watched("eviction_policy").defaults_to_one_of(["Delete"]),
        watched("gpu_driver").defaults_to_one_of(["Install"]),
        watched("gpu_instance"),
        watched("host_group_id"),
        watched("node_public_ip_prefix_id"),
        watched("proximity_placement_group_id"),
        watched("spot_max_price").defaults_to("-1"),
        watched("upgrade_settings.drain_timeout_in_minutes").updates(Release::FIRST, stays_set),
        watched("upgrade_settings.undrainable_node_behavior").updates(Release::FIRST, stays_set),
    ];
    let clusters = resolved.map(|pool| pool.cluster.map(|cluster| &cluster.name));
    if let [
        Some(old @ Setting::Known(..)),
        Some(Setting::Known(name, _)),
    ] = clusters
        && !sides[1].is_default
    {
        let new = text(&sides[1].cluster, |_| name);
        attributes.push(Attribute::new("kubernetes_cluster_id", [old.clone(), new]));
    }
    attributes
}
