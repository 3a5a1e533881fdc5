//! `Microsoft.Network/virtualNetworks`, with their subnets and peerings.

use akslint_model::{Network, Ranges, Subnet};

use super::{apply, names};
use crate::dialects::{Subject, allocated_from};
use crate::draft::{Draft, DraftNetwork, DraftPeering, DraftSubnet, Target};
use crate::node::Node;

pub(super) fn read_network(
    subject: &Subject<'_, '_>,
    body: &Node<'_, '_>,
    is_update: bool,
    draft: &mut Draft,
) {
    let (properties, id) = (body.get("properties"), subject.azure_id());
    let space = properties.get("addressSpace");
    let ranges = space
        .get("addressPrefixes")
        .texts()
        .or_else(|| allocated(&space));
    if is_update {
        let is_it = names(subject);
        let mut networks = draft.networks.iter_mut();
        if let Some(found) = networks.find(|it| is_it(&it.network.resource.address, it.id.as_ref()))
        {
            apply(&mut found.network.address_space, ranges);
        }
        return;
    }
    let mut network = Network::new(subject.resource());
    network.name = subject.block.get("name").name();
    network.address_space = ranges;
    for (index, member) in properties.get("subnets").known_members().iter().enumerate() {
        let name = subject.reader.name_text(&member.get("name"));
        let id = id
            .as_ref()
            .zip(name)
            .map(|(network, name)| network.subnet(&name));
        let resource = subject.nested("subnets", index, member);
        let mut found = DraftSubnet::new(resource, id, Target::parent(&network.resource));
        found.subnet.name = member.get("name").name();
        apply_subnet(&member.get("properties"), &mut found.subnet);
        draft.subnets.push(found);
    }
    draft.networks.push(DraftNetwork { network, id });
}

pub(super) fn read_subnet(
    subject: &Subject<'_, '_>,
    body: &Node<'_, '_>,
    is_update: bool,
    draft: &mut Draft,
) {
    if is_update {
        let is_it = names(subject);
        let mut subnets = draft.subnets.iter_mut();
        if let Some(found) = subnets.find(|it| is_it(&it.subnet.resource.address, it.id.as_ref())) {
            apply_subnet(&body.get("properties"), &mut found.subnet);
        }
        return;
    }
    let network = subject.block.get("parent_id").link();
    let mut found = DraftSubnet::new(subject.resource(), subject.azure_id(), network);
    found.subnet.lifecycle = super::lifecycle(subject);
    found.subnet.name = subject.block.get("name").name();
    apply_subnet(&body.get("properties"), &mut found.subnet);
    draft.subnets.push(found);
}

pub(super) fn read_peering(subject: &Subject<'_, '_>, body: &Node<'_, '_>, draft: &mut Draft) {
    let properties = body.get("properties");
    draft.peerings.push(DraftPeering {
        resource: subject.resource(),
        local: subject.block.get("parent_id").link(),
        remote: properties.get("remoteVirtualNetwork").get("id").link(),
        complete: properties.get("peerCompleteVnets").flag(),
    });
}

fn apply_subnet(body: &Node<'_, '_>, subnet: &mut Subnet) {
    let prefixes = body
        .get("addressPrefixes")
        .texts()
        .or_else(|| body.get("addressPrefix").texts());
    if prefixes.is_unset() {
        let allocation = body.get("ipamPoolPrefixAllocations");
        apply(
            &mut subnet.pool_addresses,
            allocation.get("numberOfIpAddresses").number(),
        );
    }
    apply(&mut subnet.prefixes, prefixes.or_else(|| allocated(body)));
    let service =
        |delegation: &Node<'_, '_>| delegation.get("properties").get("serviceName").name();
    let delegations = body.get("delegations").each();
    apply(
        &mut subnet.delegations,
        delegations.map(|all| all.iter().map(service).collect()),
    );
}

fn allocated(body: &Node<'_, '_>) -> Ranges {
    allocated_from(&body.get("ipamPoolPrefixAllocations"))
}
