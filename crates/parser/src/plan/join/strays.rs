//! NICs and other users of a subnet whose id the plan does not give, and cannot trace. That id is
//! known only after apply, so they may be on any subnet that the plan creates.

use std::sync::Arc;

use akslint_azure::{Target, UnlinkedResources, UnlinkedUser};
use akslint_model::Setting;
use akslint_model::sort::distinct;

use super::Join;
use crate::plan::entries::ChangeAction;

/// Adds to each new subnet of a pool one user that stands for all of them, and may be elsewhere.
pub(super) fn add(join: &Join<'_>, resources: &mut UnlinkedResources) {
    let mut strays = resources
        .users
        .iter()
        .filter_map(|user| match user.subnet.value()? {
            Target::Opaque(Some(reference), _) if join.descriptions.has_reference_to(reference) => {
                None
            }
            Target::Opaque(_, cause) => Some((user, cause)),
            _ => None,
        });
    let Some((first, cause)) = strays.next() else {
        return;
    };
    let addresses = strays.fold(first.addresses.clone(), |total, (user, _)| {
        sum(total, &user.addresses)
    });
    let (resource, cause) = (first.resource.clone(), Arc::clone(cause));

    // An inline subnet has no entry of its own.
    let may_be_new = |address: &str| {
        let entry = join.plan.entries.get(address);
        entry.is_none_or(|(_, entry)| {
            matches!(
                entry.action,
                ChangeAction::Created | ChangeAction::Replaced(_)
            )
        })
    };
    let links = resources
        .pools
        .iter()
        .flat_map(|pool| [&pool.subnet, &pool.pod_subnet]);
    let subnets = distinct(links.filter_map(|link| match link.value()? {
        Target::Declared(address) if may_be_new(address) => Some(address),
        _ => None,
    }));
    resources
        .users
        .extend(subnets.into_iter().map(|address| UnlinkedUser {
            resource: resource.clone(),
            name: Setting::Unset,
            subnet: Setting::known(Target::Declared(address.clone())),
            addresses: addresses.clone(),
            maybe_elsewhere: Some(Arc::clone(&cause)),
        }));
}

/// The sum, which is unknown or sensitive if either is.
fn sum(total: Setting<i64>, more: &Setting<i64>) -> Setting<i64> {
    match (total, more) {
        (Setting::Known(total, origin), Setting::Known(more, other)) => {
            let origin = if other.sensitive { other } else { &origin };
            Setting::Known(total.saturating_add(*more), Arc::clone(origin))
        }
        (_, Setting::Unknown(_)) => more.clone(),
        (total, _) => total,
    }
}
