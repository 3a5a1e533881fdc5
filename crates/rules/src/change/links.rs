//! Whether a pool stays in its subnets and in its cluster.

use akslint_model::{ClusterId, Inventory, Resource, Setting, SubnetId, Value};

use crate::analysis::ResolvedPool;
use crate::azurerm::Edit;

/// The names that identify a resource in Azure, outermost first. Each may be unknown.
type Names<'a> = [Option<&'a str>; 3];

/// Tells `edit` what the ids among the arguments of a pool lead to. Where too little is known, the
/// ids are compared as any other unknown value is.
pub(super) fn resolve(
    edit: &mut Edit<'_>,
    inventories: [&Inventory; 2],
    [old, new]: [&ResolvedPool<'_>; 2],
) {
    // An extra pool that named no subnet got the default pool's.
    let nodes = if new.pool.subnet.is_unset() {
        &old.pool.subnet
    } else {
        &old.subnet
    };
    for (name, links) in [
        ("vnet_subnet_id", [nodes, &new.pool.subnet]),
        (
            "pod_subnet_id",
            [&old.pool.pod_subnet, &new.pool.pod_subnet],
        ),
    ] {
        let titles = || {
            [0, 1].map(|side| {
                links[side]
                    .clone()
                    .map(|id| subnet_title(inventories, links, side, id))
            })
        };
        match links {
            [Setting::Known(old, _), Setting::Known(new, _)] => {
                match is_same_subnet(inventories, *old, *new) {
                    Some(true) => edit.keep_link(name),
                    Some(false) => edit.relink(name, titles()),
                    None => {}
                }
            }
            [Setting::Known(..), Setting::Unset] | [Setting::Unset, Setting::Known(..)] => {
                edit.relink(name, titles());
            }
            _ => {}
        }
    }
    if let (Some(&old), Some(&new)) = (old.pool.cluster.value(), new.pool.cluster.value()) {
        let [old, new] = [(inventories[0], old), (inventories[1], new)]
            .map(|(inventory, id)| cluster(inventory, id));
        if is_same(old, new) == Some(true) {
            edit.keep_link("kubernetes_cluster_id");
        }
    }
}

/// Whether `old`, of the earlier inventory, and `new`, of the current one, are the same subnet in
/// Azure. It is `None` if too few of their names are known.
pub(crate) fn is_same_subnet(
    [before, after]: [&Inventory; 2],
    old: SubnetId,
    new: SubnetId,
) -> Option<bool> {
    let (old, new) = (subnet(before, old), subnet(after, new));
    // If one configuration declared both, they are two subnets.
    let declares = |side: &Inventory, beside: &Resource, other: &Resource| {
        let mut subnets = side.subnets.iter().map(|subnet| &subnet.resource);
        !beside.external
            && subnets.any(|it| it.run == beside.run && !it.external && it.address == other.address)
    };
    let are_both_declared = || declares(before, old.0, new.0) || declares(after, new.0, old.0);
    is_same(old, new).or_else(|| are_both_declared().then_some(false))
}

fn is_same(
    (old, old_names): (&Resource, Names<'_>),
    (new, new_names): (&Resource, Names<'_>),
) -> Option<bool> {
    let pairs = old_names.into_iter().zip(new_names);
    let equal: Vec<_> = pairs
        .map(|(old, new)| Some(old?.eq_ignore_ascii_case(new?)))
        .collect();
    // If the unknown names of a declared resource change, its own outcome says so.
    let is_one_block = !old.external && !new.external && old.address == new.address;
    if equal.contains(&Some(false)) {
        Some(false)
    } else {
        (is_one_block || !equal.contains(&None)).then_some(true)
    }
}

fn subnet(inventory: &Inventory, id: SubnetId) -> (&Resource, Names<'_>) {
    let subnet = &inventory[id];
    let network = subnet
        .network
        .value()
        .and_then(|&id| inventory[id].name.value());
    let names = [subnet.resource_group.value(), network, subnet.name.value()];
    (&subnet.resource, names.map(|name| name.map(String::as_str)))
}

fn cluster(inventory: &Inventory, id: ClusterId) -> (&Resource, Names<'_>) {
    let cluster = &inventory[id];
    let names =
        [cluster.resource_group.value(), cluster.name.value()].map(|name| name.map(String::as_str));
    (&cluster.resource, [names[0], Some(""), names[1]])
}

/// `network/subnet`, or the subnet's address if those names are not known. That may not tell
/// the two `links` apart, as when only the resource group differs.
fn subnet_title(
    inventories: [&Inventory; 2],
    links: [&Setting<SubnetId>; 2],
    side: usize,
    id: SubnetId,
) -> Value {
    let title = |inventory: &Inventory, id: SubnetId| {
        let subnet = &inventory[id];
        let network = subnet
            .network
            .value()
            .and_then(|&id| inventory[id].name.value());
        match (network, subnet.name.value()) {
            (Some(network), Some(name)) => format!("{network}/{name}"),
            _ => subnet.resource.address.clone(),
        }
    };
    let own = title(inventories[side], id);
    let other = links[1 - side]
        .value()
        .map(|&id| title(inventories[1 - side], id));
    if other.is_some_and(|other| other.eq_ignore_ascii_case(&own)) {
        return (*format!("{} {own}", ["one", "another"][side])).into();
    }
    (*own).into()
}
