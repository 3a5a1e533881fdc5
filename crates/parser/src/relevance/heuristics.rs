//! Guesses whether a module that cannot be read creates an AKS cluster or a pool.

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
    let inputs = inputs::arguments(call).flat_map(|argument| {
        let fields = inputs::fields(&argument.value).map(|(name, _)| name);
        std::iter::once(&*argument.name).chain(fields)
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
