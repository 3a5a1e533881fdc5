//! What rotates a pool, and what replaces it.

use akslint_model::{AzureEnum, OsType, Pool, PoolKind, Release, Setting};

use super::attribute::{Attribute, text};
use super::subnet::subnet_names;
use super::{Change, Differences, Fate};
use crate::analysis::PoolFigures;

/// Nested blocks, each of whose attributes rotates the pool.
const NODE_CONFIGURATION: [&str; 2] = ["kubelet_config.", "linux_os_config."];

/// What becomes of a pool that azurerm manages, unless it is new.
///
/// What would replace a default pool replaces its cluster, so it is that one's fate too.
pub(crate) fn pool_action<'a>(change: &Change<'a>, pool: &PoolFigures<'_>) -> Option<Fate<'a>> {
    let release = pool.pool.lifecycle.azurerm?;
    let resource = &pool.pool.resource;
    let is_spared = (change.planned.as_ref()).is_some_and(|it| super::find(it, resource).is_none());
    // A plan that replaces nothing shows that its provider is new enough to rotate.
    let release = if is_spared { Release::LATEST } else { release };
    let differences = pool_differences(change, pool, release)?;
    let sides = [change.pool_before(pool)?.pool, pool.pool];
    Some(change.fate(resource, sides.map(|it| &it.lifecycle), differences))
}

pub(super) fn pool_differences(
    change: &Change<'_>,
    new: &PoolFigures<'_>,
    release: Release,
) -> Option<Differences> {
    let old = change.pool_before(new)?;
    let lifecycles = [&old.pool.lifecycle, &new.pool.lifecycle];
    if lifecycles.iter().any(|it| it.azurerm.is_none()) {
        return None;
    }
    let attributes = rotating(change, old, new)
        .into_iter()
        .chain(replacing([old, new]));
    let mut differences = Differences::default();
    differences.add(attributes, lifecycles, &new.pool.resource.location, release);
    Some(differences)
}

fn rotating(change: &Change<'_>, old: &PoolFigures<'_>, new: &PoolFigures<'_>) -> Vec<Attribute> {
    let sides = [old.pool, new.pool];
    let lifecycles = sides.map(|it| &it.lifecycle);
    let watched = |path| Attribute::watched(path, lifecycles);
    // The minor releases of azurerm 3 for the default pool, and of azurerm 4 for the others.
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
    let disk = |it: &Pool| text(&it.os_disk_type, AzureEnum::azure_name);
    let default_pods = default_max_pods(old);

    let mut attributes = vec![
        Attribute::new("max_pods", sides.map(|it| number(&it.max_pods))).chosen(default_pods),
        Attribute::new(
            "os_disk_size_gb",
            sides.map(|it| number(&it.os_disk_size_gb)),
        )
        .computed(),
        Attribute::new("os_disk_type", sides.map(disk)).or("Managed"),
        Attribute::new(
            "pod_subnet_id",
            subnet_names(change, sides.map(|it| &it.pod_subnet)),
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
        .flat_map(|it| it.watched.keys().copied())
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
        "kubelet_config.cpu_cfs_quota_enabled" => watched(path).chosen(["true"]),
        _ => watched(path),
    }));

    let attributes = attributes.into_iter().map(|it| it.rotates(since(59, 16)));
    let size = Attribute::new("vm_size", sides.map(|it| it.vm_size.clone())).computed();
    let mut os = Attribute::new("os_sku", sides.map(|it| it.os_sku.clone()));
    os = match old.pool.os_type.value() {
        Some(OsType::Windows) => os.computed(),
        _ => os.chosen(["Ubuntu"]),
    };
    if new.pool.is_default {
        os = os.rotates(since(59, 16));
    }
    let later = [
        watched("fips_enabled").rotates(since(80, 16)),
        watched("kubelet_disk_type")
            .chosen(["OS"])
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

/// The `max_pods` that Azure may have chosen for `pool`; none if there is no telling.
fn default_max_pods(pool: &PoolFigures<'_>) -> Vec<u64> {
    use akslint_model::NetworkMode::{Kubenet, Overlay};
    let has_no_profile = pool.cluster.is_some_and(|it| it.network.plugin.is_unset());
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

fn replacing(figures: [&PoolFigures<'_>; 2]) -> Vec<Attribute> {
    let sides = figures.map(|it| it.pool);
    let watched = |path| Attribute::watched(path, sides.map(|it| &it.lifecycle));

    let os = |it: &Pool| text(&it.os_type, AzureEnum::azure_name);
    let priority = |it: &Pool| text(&it.priority, AzureEnum::azure_name);
    let stays_set = |_: &str, new: &str| !new.is_empty();
    let mut attributes = vec![
        Attribute::new("name", sides.map(|it| it.name.clone())),
        Attribute::new(
            "type",
            sides.map(|it| text(&it.kind, AzureEnum::azure_name)),
        )
        .or(PoolKind::ScaleSet.azure_name()),
        Attribute::new("os_type", sides.map(os)).or("Linux"),
        Attribute::new("priority", sides.map(priority)).or("Regular"),
        watched("capacity_reservation_group_id"),
        watched("eviction_policy").chosen(["Delete"]),
        watched("gpu_driver").chosen(["Install"]),
        watched("gpu_instance"),
        watched("host_group_id"),
        watched("node_public_ip_prefix_id"),
        watched("proximity_placement_group_id"),
        watched("spot_max_price").or("-1"),
        watched("upgrade_settings.drain_timeout_in_minutes").updates(Release::FIRST, stays_set),
        watched("upgrade_settings.undrainable_node_behavior").updates(Release::FIRST, stays_set),
    ];
    let clusters = figures.map(|it| it.cluster.map(|cluster| &cluster.name));
    if let [
        Some(old @ Setting::Known(..)),
        Some(new @ Setting::Known(name, secret)),
    ] = clusters
        && !sides[1].is_default
    {
        let link = text(&sides[1].cluster, |_| name);
        let new = if secret.sensitive { new.clone() } else { link };
        attributes.push(Attribute::new("kubernetes_cluster_id", [old.clone(), new]));
    }
    attributes
}
