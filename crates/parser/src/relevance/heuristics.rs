//! Guesses whether a module that cannot be read creates an AKS cluster, a pool or a network.

use akslint_eval::Declaration;
use akslint_model::paths::words;

use crate::modules::{inputs, is_local, name_of};

const AZURE: &[&str] = &["azure", "azurerm", "azapi", "az"];
const OTHER_CLOUDS: &[&str] = &[
    "alicloud",
    "aws",
    "digitalocean",
    "eks",
    "exoscale",
    "gcp",
    "gke",
    "google",
    "hcloud",
    "ibm",
    "linode",
    "oci",
    "oke",
    "ovh",
    "scaleway",
];
const AKS: &[&str] = &["aks", "containerservice", "managedcluster"];
const KUBERNETES: &[&str] = &["kubernetes", "k8s", "kubestack", "nodepool", "nodepools"];

/// The words that may follow one of [`AKS`] or [`KUBERNETES`] in the name of a cluster or pool
/// module. Any other word, as in `aks-network`, means that the module creates something else.
const QUALIFIERS: &[&str] = &[
    "agent",
    "agentpool",
    "automatic",
    "baseline",
    "cluster",
    "clusters",
    "git",
    "light",
    "module",
    "modules",
    "node",
    "pool",
    "pools",
    "private",
    "production",
    "public",
    "secure",
    "service",
    "standard",
    "terraform",
    "tf",
    "zip",
];

/// Inputs that only a module for an AKS cluster or pool would take.
const AKS_INPUTS: &[&str] = &[
    "agent_pools",
    "agents_count",
    "agents_size",
    "aks_clusters",
    "default_agent_pool",
    "default_node_pool",
    "max_pods",
    "network_plugin",
    "node_pools",
    "system_node_pool",
];

/// Endings of the inputs that describe nodes.
const NODE_INPUTS: &[&str] = &[
    "dns_prefix",
    "kubernetes_version",
    "max_count",
    "node_count",
    "node_groups",
    "node_pool",
    "nodes_subnet",
    "vm_size",
];

const GROUPS_OF_NODES: &[&str] = &["cluster", "clusters", "pool", "pools"];

/// Azure's other services whose clusters and pools have a VM size and a node count.
const OTHER_SERVICES: &[&str] = &[
    "batch",
    "compute",
    "databricks",
    "fabric",
    "hdinsight",
    "kusto",
    "learning",
    "ml",
    "synapse",
    "vm",
    "vmss",
];

pub(crate) fn looks_like_aks(call: &Declaration) -> bool {
    let inputs = inputs::arguments(call)
        .into_iter()
        .flat_map(|(argument, value)| {
            let fields = inputs::fields(value).map(|(name, _)| name);
            std::iter::once(argument).chain(fields)
        });
    let inputs: Vec<_> = inputs.collect();
    resembles_aks(
        call.literal("source").unwrap_or_default(),
        call.label(),
        &inputs,
    )
}

/// Whether a module seems to make a cluster or a pool, going by its source, the name that its
/// caller gives it, and the names of its inputs at any depth.
pub(crate) fn resembles_aks(source: &str, label: &str, inputs: &[&str]) -> bool {
    let source = if is_local(source) {
        source.to_owned()
    } else {
        name_of(source)
    };
    let (source, label): (Vec<_>, Vec<_>) = (words(&source).collect(), words(label).collect());
    let mentions = |list| source.iter().chain(&label).any(|word| is_in(list, word));
    if mentions(OTHER_CLOUDS) && !mentions(AKS) {
        return false;
    }
    let any_input_starts_with = |start| inputs.iter().any(|input| input.starts_with(start));
    let any_input_ends_with = |list: &[&str]| {
        inputs
            .iter()
            .any(|input| list.iter().any(|end| input.ends_with(end)))
    };
    // Only Azure calls a machine type `vm_size`.
    let has_vm_size = any_input_ends_with(&["vm_size"]);
    let is_azure = mentions(AZURE) || any_input_starts_with("resource_group") || has_vm_size;
    let is_kubernetes = mentions(AKS)
        || is_azure && mentions(KUBERNETES)
        || has_vm_size && any_input_starts_with("kubernetes_");
    let is_sized_group = mentions(GROUPS_OF_NODES)
        && has_vm_size
        && any_input_ends_with(&["node_count", "max_count"]);
    inputs.iter().any(|input| AKS_INPUTS.contains(input))
        || is_about(&source, AKS)
        || is_azure && is_about(&source, KUBERNETES)
        || is_kubernetes && any_input_ends_with(NODE_INPUTS)
        || is_sized_group && !mentions(OTHER_SERVICES)
        || is_about(&label, AKS) && label.first().is_some_and(|word| is_in(AKS, word))
}

/// Whether `name` ends in a word of `subject`, ignoring qualifiers, versions and the provider.
/// `terraform-azurerm-aks-cluster-v2` is about `aks`, and `aks-network` is not.
fn is_about(name: &[String], subject: &[&str]) -> bool {
    let is_version = |word: &str| word.trim_start_matches('v').parse::<u32>().is_ok();
    let is_generic = |word: &&String| {
        [QUALIFIERS, AZURE, AKS, KUBERNETES]
            .iter()
            .any(|list| is_in(list, word))
            || is_version(word)
    };
    let mut ending = name.iter().rev().take_while(is_generic);
    ending.any(|word| is_in(subject, word))
}

fn is_in(list: &[&str], word: &str) -> bool {
    list.contains(&word)
}

const NETWORKS: &[&str] = &[
    "network",
    "networking",
    "networks",
    "spoke",
    "subnet",
    "subnets",
    "vending",
    "virtualnetwork",
    "vnet",
    "vnets",
];

/// Parts of the names of inputs that give a network or a subnet its range.
const RANGE_INPUTS: &[&str] = &["address_prefix", "address_space", "cidr", "subnets"];

pub(crate) fn looks_like_network(call: &Declaration) -> bool {
    let inputs = inputs::arguments(call).into_iter().map(|(name, _)| name);
    let source = call.literal("source").unwrap_or_default();
    resembles_network(source, call.label(), &inputs.collect::<Vec<_>>())
}

/// As [`resembles_aks`], for a virtual network or a subnet.
pub(crate) fn resembles_network(source: &str, label: &str, inputs: &[&str]) -> bool {
    let source = name_of(source);
    let mentions = |list| {
        words(&source)
            .chain(words(label))
            .any(|it| is_in(list, &it))
    };
    let is_range = |input: &&str| RANGE_INPUTS.iter().any(|part| input.contains(part));
    !mentions(OTHER_CLOUDS) && (mentions(NETWORKS) || inputs.iter().any(is_range))
}

/// Words in the source or the label of a module that only refers to a cluster or a subnet.
const PASSIVE_MODULES: &[&str] = &[
    "alert",
    "alerts",
    "assignment",
    "assignments",
    "association",
    "diagnostic",
    "diagnostics",
    "iam",
    "lock",
    "nsg",
    "peering",
    "rbac",
    "role",
    "roles",
];

/// The same, for words that count only in the source. A pool may well be labelled `monitoring`.
const PASSIVE_SOURCES: &[&str] = &[
    "acr",
    "argocd",
    "backup",
    "budget",
    "dns",
    "endpoint",
    "endpoints",
    "extension",
    "flux",
    "gitops",
    "grafana",
    "helm",
    "identity",
    "insights",
    "keyvault",
    "monitor",
    "monitoring",
    "nat",
    "natgateway",
    "networksecuritygroup",
    "policy",
    "privateendpoint",
    "prometheus",
    "registry",
    "roleassignment",
    "route",
    "routes",
    "routetable",
    "security",
    "storage",
    "storageaccount",
    "vault",
];

/// Words in the name of an input that takes an id without putting anything in it, beyond the one
/// address of a private endpoint.
const PASSIVE_INPUTS: &[&str] = &[
    "acl",
    "acls",
    "allow",
    "allowed",
    "assignment",
    "assignments",
    "association",
    "associations",
    "authorized",
    "depends",
    "diagnostic",
    "diagnostics",
    "endpoint",
    "endpoints",
    "role",
    "roles",
    "rule",
    "rules",
    "scope",
    "scopes",
    "tags",
    "whitelist",
];

/// Whether a module that cannot be read may make nodes, given its source, its label and the names
/// of its inputs. Any may, unless it is recognisably something else, such as a role assignment.
pub(crate) fn may_add_nodes(source: &str, label: &str, inputs: &[&str]) -> bool {
    let has = |name: &str, any| words(name).any(|word| is_in(any, &word));
    // The host says nothing: `registry.example.com/acme/workers/azurerm`.
    let name = name_of(source);
    let name: Vec<_> = name
        .split('/')
        .filter(|part| !part.is_empty())
        .skip(1)
        .collect();
    let is_passive = has(label, PASSIVE_MODULES)
        || name
            .iter()
            .any(|part| has(part, PASSIVE_MODULES) || has(part, PASSIVE_SOURCES));
    let takes_nodes = |input: &&str| NODE_INPUTS.iter().any(|end| input.ends_with(end));
    !is_passive || inputs.iter().any(takes_nodes)
}

/// Whether an input or a member called `name` only refers to the ids in it, as `scope` does.
pub(crate) fn is_passive_input(name: &str) -> bool {
    matches!(
        name,
        "target_resource_id" | "target_resource_ids" | "virtual_network_subnet_ids"
    ) || words(name).any(|word| is_in(PASSIVE_INPUTS, &word))
}
