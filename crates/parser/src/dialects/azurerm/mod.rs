//! The azurerm provider, from 1.x to 5.x. Old and new spellings are accepted together.

mod cluster;
mod lifecycle;
mod network;
mod pool;
mod users;

use akslint_eval::{Evaluator, InstanceId, Value};

pub(super) use cluster::own_outbound_ips;
pub(super) use network::inline_subnet_address;

use super::Subject;
use crate::azure_id::HOLE;
use crate::draft::Draft;

pub(super) fn reader_of(ty: &str) -> Option<fn(&Subject<'_, '_>, &mut Draft)> {
    Some(match ty.strip_prefix("azurerm_")? {
        "kubernetes_cluster" => cluster::read,
        "kubernetes_automatic_cluster" => cluster::read_automatic,
        "kubernetes_cluster_node_pool" => pool::read_extra,
        "virtual_network" => network::read_network,
        "subnet" => network::read_subnet,
        "virtual_network_peering" => network::read_peering,
        "network_interface" => users::read_interface,
        "private_endpoint" => users::read_private_endpoint,
        "lb" => users::read_load_balancer,
        "private_link_service" => users::read_private_link,
        "application_gateway" => users::read_application_gateway,
        "linux_virtual_machine_scale_set"
        | "windows_virtual_machine_scale_set"
        | "orchestrated_virtual_machine_scale_set" => users::read_scale_set,
        _ => return None,
    })
}

pub(super) fn look_up(subject: &Subject<'_, '_>, ty: &str, found: &mut Draft) {
    match ty {
        "azurerm_virtual_network" => network::read_network(subject, found),
        "azurerm_subnet" => network::read_subnet(subject, found),
        "azurerm_kubernetes_cluster" => cluster::look_up(subject, found),
        _ => {}
    }
}

pub(super) fn is_aks(ty: &str) -> bool {
    ty.starts_with("azurerm_kubernetes_") && reader_of(ty).is_some()
}

pub(super) fn id_text(subject: &Subject<'_, '_>, ty: &str, depth: usize) -> Option<String> {
    let name = |attribute| subject.reader.name_text(&subject.block.get(attribute));
    let group = |attribute| {
        Some(format!(
            "/subscriptions/{HOLE}/resourceGroups/{}",
            name(attribute)?
        ))
    };
    let within = |provider, attribute| {
        Some(format!(
            "{}/providers/{provider}/{}",
            group("resource_group_name")?,
            name(attribute)?
        ))
    };
    let network = |attribute| within("Microsoft.Network/virtualNetworks", attribute);
    match ty.strip_prefix("azurerm_")? {
        "resource_group" => group("name"),
        "virtual_network" => network("name"),
        "subnet" => Some(format!(
            "{}/subnets/{}",
            network("virtual_network_name")?,
            name("name")?
        )),
        "virtual_network_peering" => network("virtual_network_name"),
        "kubernetes_cluster" | "kubernetes_automatic_cluster" => {
            within("Microsoft.ContainerService/managedClusters", "name")
        }
        "kubernetes_cluster_node_pool" => {
            let cluster = subject.block.get("kubernetes_cluster_id");
            let cluster = subject.reader.id_text(cluster.value()?, depth)?;
            Some(format!("{cluster}/agentPools/{}", name("name")?))
        }
        _ => None,
    }
}

pub(super) fn provide(
    evaluator: &Evaluator<'_>,
    instance: InstanceId,
    ty: &str,
    name: &str,
    configured: Option<&Value>,
) -> Option<Value> {
    let argument = |name| {
        evaluator
            .argument(instance, name)
            .map(|argument| argument.value)
    };
    match (ty, name) {
        ("azurerm_virtual_network", "subnet") => network::in_set_order(evaluator, configured?),
        // An association has its subnet's id, which people use to make a pool wait for it.
        (_, "id") if ty.starts_with("azurerm_subnet_") && ty.ends_with("_association") => {
            argument("subnet_id")
        }
        ("azurerm_subnet", "address_prefix") if configured.is_none() => {
            argument("address_prefixes")?
                .as_sequence()?
                .first()
                .cloned()
        }
        ("azurerm_subnet", "address_prefixes") if configured.is_none() => {
            Some(Value::tuple(vec![argument("address_prefix")?]))
        }
        ("terraform_data", "output") => argument("input"),
        _ => None,
    }
}
