//! Clusters and pools that may exist but cannot be read.

use std::sync::Arc;

use akslint_eval::{Declaration, InstanceId, Module};
use akslint_model::{Gap, Unknown};

use crate::dialects;
use crate::file_names::words;
use crate::reader::Reader;

const CLUSTER_WORDS: &[&str] = &[
    "aks",
    "managedcluster",
    "containerservice",
    "nodepool",
    "agentpool",
];

const OTHER_CLOUDS: &[&str] = &[
    "aws", "eks", "gcp", "gke", "google", "oci", "oke", "ibm", "alicloud",
];

/// Arguments that only a module for an AKS cluster or pool would take.
const CLUSTER_ARGUMENTS: &[&str] = &[
    "agent_pools",
    "agents_size",
    "aks_clusters",
    "default_agent_pool",
    "default_node_pool",
    "max_pods",
    "network_plugin",
    "node_pools",
    "system_node_pool",
    "vnet_subnet_id",
];

/// The gap that a module leaves which cannot be read, if it looks like a cluster or a pool.
pub(crate) fn module(reader: &Reader<'_>, call: InstanceId, cause: &Arc<Unknown>) -> Option<Gap> {
    let declaration = reader.evaluator.instance(call).declaration()?;
    looks_like_aks(declaration).then(|| Gap::new(reader.resource(call), Arc::clone(cause)))
}

fn looks_like_aks(call: &Declaration) -> bool {
    let source: Vec<_> = words(call.literal("source").unwrap_or_default()).collect();
    let says = |any: &[&str]| source.iter().any(|word| any.contains(&word.as_str()));
    let is_azure_kubernetes = says(&["azure", "azurerm"]) && says(&["kubernetes", "k8s"]);
    let takes_pools = CLUSTER_ARGUMENTS
        .iter()
        .any(|name| call.attribute(name).is_some());
    says(CLUSTER_WORDS)
        || !says(OTHER_CLOUDS) && (is_azure_kubernetes || takes_pools || call.label() == "aks")
}

/// The gaps that clusters and pools leave whose addresses are taken, in the module instance `owner`.
pub(crate) fn repeated<'a>(
    reader: &'a Reader<'_>,
    owner: InstanceId,
    module: &'a Module,
) -> impl Iterator<Item = Gap> {
    let is_aks =
        |it: &&Declaration| dialects::is_aks(it) || it.keyword() == "module" && looks_like_aks(it);
    module
        .repeated()
        .iter()
        .filter(is_aks)
        .map(move |declaration| {
            let mut resource = reader.resource(owner);
            let dot = if resource.address.is_empty() { "" } else { "." };
            resource.address = format!("{}{dot}{}", resource.address, declaration.key());
            resource.location = declaration.header();
            let reason = format!(
                "`{}` is declared twice, which Terraform refuses",
                declaration.key()
            );
            let cause = Unknown::new(reason, declaration.header());
            Gap::new(
                resource,
                cause.with_help("Rename or remove one of the two.").into(),
            )
        })
}
