//! What replaces a subnet, and whether a pool stays in its own.

use akslint_model::{Inventory, Release, Setting, Subnet, SubnetId, Unknown};

use super::attribute::{Attribute, list, text};
use super::{Change, ChangeAction, Differences, Effect};

/// What Terraform does to a subnet, unless it is new. A change of prefixes is an
/// [`Effect::Update`].
pub(crate) fn subnet_action<'a>(change: &Change<'a>, new: &Subnet) -> Option<ChangeAction<'a>> {
    let sides = [&change.prior.inventory[change.subnet_before(new)?], new];
    let lifecycles = sides.map(|subnet| &subnet.lifecycle);
    let prefixes = Attribute::new(
        "address_prefixes",
        sides.map(|subnet| list(&subnet.prefixes)),
    );
    let mut attributes = vec![
        Attribute::new("name", sides.map(|subnet| subnet.name.clone())),
        prefixes.computed().always(Effect::Update),
    ];
    // Only an `azurerm_subnet` has these two attributes. An inline `subnet` block or an azapi
    // resource does not.
    let is_azurerm = lifecycles
        .iter()
        .all(|lifecycle| lifecycle.watched.contains_key("virtual_network_name"));
    if is_azurerm {
        let watched = |path| Attribute::watched(path, lifecycles);
        attributes.extend(["resource_group_name", "virtual_network_name"].map(watched));
    }
    let mut differences = Differences::default();
    differences.add(
        attributes,
        lifecycles,
        &new.resource.location,
        Release::LATEST,
    );
    Some(change.action(&new.resource, lifecycles, differences))
}

/// The old and the new value of a `vnet_subnet_id` or `pod_subnet_id`, as texts that differ only if
/// they refer to different subnets.
pub(super) fn subnet_names(
    change: &Change<'_>,
    links: [&Setting<SubnetId>; 2],
) -> [Setting<String>; 2] {
    let (prior, now) = (&change.prior.inventory, change.now);
    let [old, new] = [(links[0], prior), (links[1], now)];
    let texts = [old, new].map(|(link, inventory)| text(link, |id| title(inventory, id)));
    let (Some(&old), Some(&new)) = (links[0].value(), links[1].value()) else {
        return texts;
    };
    let [old_text, new_text] = texts;
    match is_same_subnet(change, old, new) {
        Some(true) => [new_text.clone(), new_text],
        Some(false) => [old_text, new_text],
        None => {
            let place = now[new].resource.location.clone();
            let unknown = Unknown::new("the subnet's names are not all known", place);
            [Setting::Unknown(unknown.into()), new_text]
        }
    }
}

/// Whether `old`, of the prior inventory, and `new`, of the current one, are the same subnet in
/// Azure. It is `None` if too few of their names are known.
pub(crate) fn is_same_subnet(change: &Change<'_>, old: SubnetId, new: SubnetId) -> Option<bool> {
    let (prior, now) = (&change.prior.inventory, change.now);
    let pairs = names(prior, old).into_iter().zip(names(now, new));
    let equal = pairs.map(|(old, new)| Some(old?.value()?.eq_ignore_ascii_case(new?.value()?)));
    let equal: Vec<_> = equal.collect();
    let [old, new] = [&prior[old], &now[new]];
    if equal.contains(&Some(false)) {
        Some(false)
    } else if !equal.contains(&None) || old.resource.address == new.resource.address {
        Some(true)
    } else {
        // If the prior configuration declared `new` as well as `old`, they are two subnets.
        (change.subnet_before(new).is_some() && !old.resource.external).then_some(false)
    }
}

/// The names of a subnet's network and of itself.
fn names(inventory: &Inventory, id: SubnetId) -> [Option<&Setting<String>>; 2] {
    let subnet = &inventory[id];
    let network = subnet.network.value().map(|&id| &inventory[id].name);
    [network, Some(&subnet.name)]
}

/// `network/subnet`, or the subnet's address if those names cannot be shown.
fn title(inventory: &Inventory, id: SubnetId) -> String {
    match names(inventory, id).map(|name| name?.printable()) {
        [Some(network), Some(subnet)] => format!("{network}/{subnet}"),
        _ => inventory[id].resource.address.clone(),
    }
}
