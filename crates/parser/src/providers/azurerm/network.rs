//! `azurerm_virtual_network`, `azurerm_subnet` and `azurerm_virtual_network_peering`.

use akslint_azure::{
    AzureId, Link, Node, Target, UnlinkedNetwork, UnlinkedPeering, UnlinkedResources,
    UnlinkedSubnet,
};
use akslint_eval::{Evaluator, InstanceId, Marks, Value};
use akslint_model::sort::StableSort;
use akslint_model::{Address, AzurermBlock, Field, Network, Setting};

use super::lifecycle;
use crate::providers::block::ResourceBlock;
use crate::providers::node::ValueNode;

pub(super) fn read_network(block: &ResourceBlock<'_, '_>, resources: &mut UnlinkedResources) {
    let (node, id) = (&block.arguments, block.azure_id());
    let mut network = Network::new(block.resource());
    network.name = node.get("name").label();
    network.set_lifecycle(lifecycle::of(block, AzurermBlock::Network));
    network.address_space = node
        .field(Field::AddressSpace)
        .texts()
        .or_else(|| node.get("ip_address_pool").allocated_ranges());
    for (index, node) in node.get("subnet").known_items().iter().enumerate() {
        let name = node.get("name").partial_text();
        let id = id
            .as_ref()
            .zip(name)
            .map(|(network, name)| network.subnet(&name));
        let resource = node.nested_resource(&network.resource, "subnet", index);
        let mut unlinked = UnlinkedSubnet::new(resource, id, Target::parent(&network.resource));
        describe(&mut unlinked, node);
        unlinked.subnet.lifecycle = lifecycle::within(block, AzurermBlock::InlineSubnet, node);
        resources.subnets.push(unlinked);
    }
    resources.networks.push(UnlinkedNetwork { network, id });
}

pub(super) fn read_subnet(block: &ResourceBlock<'_, '_>, resources: &mut UnlinkedResources) {
    let id = block.azure_id();
    let network = named_network(block, id.as_ref().and_then(AzureId::parent));
    let mut unlinked = UnlinkedSubnet::new(block.resource(), id, network);
    describe(&mut unlinked, &block.arguments);
    unlinked.subnet.lifecycle = lifecycle::of(block, AzurermBlock::Subnet);
    resources.subnets.push(unlinked);
}

pub(super) fn read_peering(block: &ResourceBlock<'_, '_>, resources: &mut UnlinkedResources) {
    resources.peerings.push(UnlinkedPeering {
        resource: block.resource(),
        local: named_network(block, block.azure_id()),
        remote: block.arguments.get("remote_virtual_network_id").link(),
        complete: block
            .arguments
            .get("peer_complete_virtual_networks_enabled")
            .flag(),
    });
}

fn describe(unlinked: &mut UnlinkedSubnet, node: &ValueNode<'_, '_>) {
    let table = node.get("route_table_id");
    unlinked.route_table = table.or(|| node.get("route_table_id_wo")).link();
    let subnet = &mut unlinked.subnet;
    subnet.name = node.get("name").label();
    let prefixes = node
        .field(Field::AddressPrefixes)
        .or(|| node.field(Field::AddressPrefix));
    subnet.prefixes = prefixes
        .texts()
        .or_else(|| node.get("ip_address_pool").allocated_ranges());
    if !prefixes.is_set() {
        subnet.pool_addresses = node
            .get("ip_address_pool")
            .get("number_of_ip_addresses")
            .number();
    }
    let service =
        |delegation: &ValueNode<'_, '_>| delegation.get("service_delegation").get("name").label();
    subnet.delegations = node
        .get("delegation")
        .items()
        .map(|all| all.iter().map(service).collect());
}

/// The network that `virtual_network_name` and `resource_group_name` name.
fn named_network(block: &ResourceBlock<'_, '_>, id: Option<AzureId>) -> Link {
    let name = block.arguments.get("virtual_network_name");
    let Some(id) = id else {
        return name.unknown("the network is not fully named");
    };
    Setting::known(Target::from_id_text(id, block.reader.run, name.location()))
}

/// The address under which [`read_network`] lists the instance, if it is an inline subnet.
pub(in crate::providers) fn inline_subnet_address(
    evaluator: &Evaluator<'_>,
    id: InstanceId,
) -> Option<String> {
    let instance = evaluator.instance(id);
    let address = instance
        .declaration()
        .is_none()
        .then(|| instance.address())?;
    let (network, last) = Address::new(address).split_last()?;
    (last.name == "subnet").then_some(())?;
    let name = evaluator.argument(id, "name")?.value;
    let name = name
        .as_str()
        .filter(|_| !name.marks().has(Marks::SENSITIVE))?;
    Some(network.join(format_args!("subnet[{name:?}]")))
}

/// Sorts inline `subnet` blocks as `azurerm_virtual_network.x.subnet` lists them. They are a set,
/// which Terraform orders by the first attribute: the address prefix.
pub(super) fn in_set_order(evaluator: &Evaluator<'_>, blocks: &Value) -> Option<Value> {
    let prefix = |node: &Value| {
        let argument = |name| evaluator.argument(node.as_instance()?, name);
        let given = argument("address_prefixes")
            .or_else(|| argument("address_prefix"))?
            .value;
        let first = given.as_sequence().map_or(Some(&given), <[Value]>::first)?;
        Some((first.as_str()?.to_owned(), node.clone()))
    };
    let mut keyed: Vec<_> = blocks
        .as_sequence()?
        .iter()
        .map(prefix)
        .collect::<Option<_>>()?;
    keyed.stable_sort_by(|one, other| one.0.cmp(&other.0));
    Some(blocks.recast(Value::tuple(
        keyed.into_iter().map(|(_, node)| node).collect(),
    )))
}
