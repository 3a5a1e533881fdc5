//! The options that are fixed when a pool is created.
//!
//! azurerm rotates or replaces a pool to change one, which `pool-rotation` reports. azapi sends the
//! change to Azure as an update.

use akslint_model::sort::distinct;
use akslint_model::{Dialect, Pool, Priority};

use super::super::shared::images::Image;
use super::super::shared::prelude::*;
use crate::catalogue::VmSize;
use crate::origins::is_ignored_in_body;

/// The finding if azapi is to change such an option of the running pool `old`. It is only a warning,
/// since azapi can be told to replace the pool instead.
pub(super) fn edited(old: &Pool, resolved: &ResolvedPool<'_>) -> Option<FindingBuilder> {
    let pool = resolved.pool;
    if [old, pool]
        .iter()
        .any(|it| it.resource.dialect != Dialect::Arm)
    {
        return None;
    }
    let is_listed = |cluster: &&akslint_model::Cluster| {
        (pool.resource.typed_address()).is_within(cluster.resource.typed_address())
    };
    let cluster = resolved.cluster.filter(is_listed);
    if cluster.is_some_and(|it| it.lifecycle.ignores("body.properties.agentPoolProfiles")) {
        return None;
    }
    let (field, origin) = changes(old, pool)
        .into_iter()
        .filter(|&(field, _)| !is_ignored_in_body(&pool.lifecycle, field))
        .find_map(|(field, origin)| Some((field, origin?)))?;
    let name = origin
        .attribute
        .as_deref()
        .unwrap_or(field.name(Dialect::Arm));
    let message = format!(
        "AKS cannot make this change to `{name}` of {}, which exists",
        resolved.title()
    );
    let finding = FindingBuilder::warning(message)
        .at(Some(origin), "fixed when the pool is created")
        .suggest("add a pool with another name, move the pods to it, and then remove this one");
    Some(finding)
}

/// Each fixed option, with the origin of its new value if that differs.
fn changes<'p>(old: &Pool, new: &'p Pool) -> [(Field, Option<&'p Origin>); 9] {
    let (was, now) = (&old.options, &new.options);
    let is_on = |flag: Option<&bool>| flag == Some(&true);
    let lower = |text: Option<&String>| text.map(|it| it.to_ascii_lowercase());
    let zones = |zones: Option<&Vec<String>>| distinct(zones.cloned().unwrap_or_default());
    let is_automatic = zones(now.zones.value())
        .iter()
        .any(|it| it.eq_ignore_ascii_case("auto"));
    let is_spot = |priority: Option<&Priority>| priority == Some(&Priority::Spot);
    let is_arm64 = |size: &Setting<String>| VmSize::find(size.value()?)?.is_arm64;
    let turns_arm64 = [&old.vm_size, &new.vm_size].map(is_arm64) == [Some(false), Some(true)];
    let is_windows = (old.os_sku.value()).is_some_and(|sku| Image(sku).is_any("Windows"));
    // What is left unset gets a default, which may be the value that is written later.
    let if_written =
        |was: &Setting<String>, now| differs(was, now, lower).filter(|_| !was.is_unset());
    [
        (
            Field::Zones,
            differs(&was.zones, &now.zones, zones).filter(|_| !is_automatic),
        ),
        (
            Field::Priority,
            differs(&old.priority, &new.priority, is_spot),
        ),
        (
            Field::SpotPrice,
            if_written(&was.spot_price, &now.spot_price),
        ),
        (
            Field::EvictionPolicy,
            if_written(&was.eviction_policy, &now.eviction_policy),
        ),
        (
            Field::UltraDisks,
            differs(&was.ultra_disks, &now.ultra_disks, is_on),
        ),
        (
            Field::HostEncryption,
            differs(&was.host_encryption, &now.host_encryption, is_on),
        ),
        (
            Field::GpuInstance,
            differs(&was.gpu_instance, &now.gpu_instance, lower),
        ),
        (
            Field::OsSku,
            if_written(&old.os_sku, &new.os_sku).filter(|_| is_windows),
        ),
        (Field::VmSize, new.vm_size.origin().filter(|_| turns_arm64)),
    ]
}

/// The origin of `new`, if it is certain to mean something else than `old`.
fn differs<'s, T, M: PartialEq>(
    old: &Setting<T>,
    new: &'s Setting<T>,
    meaning: impl Fn(Option<&T>) -> M,
) -> Option<&'s Origin> {
    let is_other = old.unknown().is_none() && meaning(old.value()) != meaning(new.value());
    new.origin().filter(|_| is_other)
}
