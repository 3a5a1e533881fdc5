//! `azurerm_virtual_network`, `azurerm_subnet` and `azurerm_virtual_network_peering`.

use akslint_eval::{Evaluator, InstanceId, Marks, Value};
use akslint_model::{Network, Setting, Subnet};

use super::lifecycle;
use crate::azure_id::AzureId;
use crate::dialects::{Subject, allocated_from};
use crate::draft::{Draft, DraftNetwork, DraftPeering, DraftSubnet, Link, Target};
use crate::node::Node;

pub(super) fn read_network(subject: &Subject<'_, '_>, draft: &mut Draft) {
    let (block, id) = (&subject.block, subject.azure_id());
    let mut network = Network::new(subject.resource());
    network.name = block.get("name").name();
    network.address_space = block
        .get("address_space")
        .texts()
        .or_else(|| allocated_from(&block.get("ip_address_pool")));
    for (index, block) in block.get("subnet").known_members().iter().enumerate() {
        let name = subject.reader.name_text(&block.get("name"));
        let id = id
            .as_ref()
            .zip(name)
            .map(|(network, name)| network.subnet(&name));
        let resource = subject.nested("subnet", index, block);
        let mut found = DraftSubnet::new(resource, id, Target::parent(&network.resource));
        describe(&mut found.subnet, block);
        found.subnet.lifecycle = lifecycle::within(subject, Some("subnet"), block, &[]);
        draft.subnets.push(found);
    }
    draft.networks.push(DraftNetwork { network, id });
}

pub(super) fn read_subnet(subject: &Subject<'_, '_>, draft: &mut Draft) {
    let id = subject.azure_id();
    let network = named_network(subject, id.as_ref().and_then(AzureId::parent));
    let mut found = DraftSubnet::new(subject.resource(), id, network);
    describe(&mut found.subnet, &subject.block);
    found.subnet.lifecycle = lifecycle::of(subject, lifecycle::SUBNET);
    draft.subnets.push(found);
}

pub(super) fn read_peering(subject: &Subject<'_, '_>, draft: &mut Draft) {
    draft.peerings.push(DraftPeering {
        resource: subject.resource(),
        local: named_network(subject, subject.azure_id()),
        remote: subject.block.get("remote_virtual_network_id").link(),
        complete: subject
            .block
            .get("peer_complete_virtual_networks_enabled")
            .flag(),
    });
}

fn describe(subnet: &mut Subnet, block: &Node<'_, '_>) {
    subnet.name = block.get("name").name();
    let prefixes = block.any(["address_prefixes", "address_prefix"]);
    subnet.prefixes = prefixes
        .texts()
        .or_else(|| allocated_from(&block.get("ip_address_pool")));
    if !prefixes.is_set() {
        subnet.pool_addresses = block
            .get("ip_address_pool")
            .get("number_of_ip_addresses")
            .number();
    }
    let service =
        |delegation: &Node<'_, '_>| delegation.get("service_delegation").get("name").name();
    subnet.delegations = block
        .get("delegation")
        .each()
        .map(|all| all.iter().map(service).collect());
}

/// The network that `virtual_network_name` and `resource_group_name` name.
fn named_network(subject: &Subject<'_, '_>, id: Option<AzureId>) -> Link {
    let name = subject.block.get("virtual_network_name");
    let Some(id) = id else {
        return name.unknown("the network is not fully named");
    };
    let is_secret = name
        .value()
        .is_some_and(|name| name.marks().has(Marks::SENSITIVE));
    let via = subject.reader.unnamed(&id, name.location(), is_secret);
    Setting::known(Target::Named(id, Box::new(via)))
}

/// The address under which [`read_network`] lists the instance, if it is an inline subnet.
pub(in crate::dialects) fn inline_subnet_address(
    evaluator: &Evaluator<'_>,
    id: InstanceId,
) -> Option<String> {
    let instance = evaluator.instance(id);
    let address = instance
        .declaration()
        .is_none()
        .then(|| instance.address())?;
    let (network, _) = address.rsplit_once(".subnet[")?;
    let name = evaluator.argument(id, "name")?.value;
    let name = name
        .as_str()
        .filter(|_| !name.marks().has(Marks::SENSITIVE))?;
    Some(format!("{network}.subnet[{name:?}]"))
}

/// Inline subnets are a set, which Terraform orders by their first attribute: the prefix.
pub(super) fn in_set_order(evaluator: &Evaluator<'_>, blocks: &Value) -> Option<Value> {
    let prefix = |block: &Value| {
        let argument = |name| evaluator.argument(block.as_instance()?, name);
        let given = argument("address_prefixes")
            .or_else(|| argument("address_prefix"))?
            .value;
        let first = given.as_sequence().map_or(Some(&given), <[Value]>::first)?;
        Some((first.as_str()?.to_owned(), block.clone()))
    };
    let mut keyed: Vec<_> = blocks
        .as_sequence()?
        .iter()
        .map(prefix)
        .collect::<Option<_>>()?;
    keyed.sort_by(|one, other| one.0.cmp(&other.0));
    Some(blocks.recast(Value::tuple(
        keyed.into_iter().map(|(_, block)| block).collect(),
    )))
}
