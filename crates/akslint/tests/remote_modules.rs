//! Modules whose source is remote: stubs, downloads, checkouts and the repository's own URL.

mod checkouts;
mod downloads;
mod stubs;

use akslint::model::{Choice, NetworkMode};
use akslint::{Checker, Finding, Location, Report, Severity, Undecided};

use crate::support::Project;

const MANIFEST: &str = ".terraform/modules/modules.json";

/// A module with a pool of `nodes`, by default 7, and 300 pods a node unless it is told otherwise.
const POOL_MODULE: &str = r#"
variable "nodes" { default = 7 }
variable "density" { default = 300 }
resource "azurerm_kubernetes_cluster" "this" {
  default_node_pool {
    name       = "own"
    vm_size    = "Standard_D4s_v5"
    node_count = var.nodes
    max_pods   = var.density
  }
}"#;

const SUBNET: &str = r#"
resource "azurerm_subnet" "nodes" {
  name                 = "nodes"
  resource_group_name  = "rg"
  virtual_network_name = "vnet"
  address_prefixes     = ["10.8.0.0/24"]
}"#;

/// A call with its header on line 1, its source on line 2, and one argument on each line after.
fn call(name: &str, source: &str, arguments: &[&str]) -> String {
    let arguments = arguments.join("\n");
    format!("module \"{name}\" {{\nsource = \"{source}\"\n{arguments}\n}}\n")
}

fn aks(arguments: &[&str]) -> String {
    call("aks", "Azure/aks/azurerm", arguments)
}

fn pool_on(subnet: &str) -> String {
    format!(
        "resource \"azurerm_kubernetes_cluster_node_pool\" \"user\" {{\n\
         name = \"user\"\nvnet_subnet_id = {subnet}\n}}\n"
    )
}

fn manifest(source: &str, version: &str, dir: &str) -> String {
    let root = serde_json::json!({"Key": "", "Source": "", "Dir": "."});
    let entry = serde_json::json!({"Key": "aks", "Source": source, "Version": version, "Dir": dir});
    serde_json::json!({ "Modules": [root, entry] }).to_string()
}

/// Checks `files`, and that the report points at nothing but the user's own.
fn check(files: &[(&str, &str)]) -> Report {
    let report = Checker::in_memory(files.iter().copied()).check().unwrap();
    let findings = report.findings.iter().filter(|it| it.rule != "syntax");
    let locations = findings.flat_map(|finding| {
        let related = finding.related.iter().map(|it| &it.location);
        let edits = finding.remedies.iter().flat_map(|it| &it.edits);
        (related.chain(edits.map(|it| &it.location))).chain([&finding.location])
    });
    for location in locations.chain(report.undecided.iter().map(|it| &it.location)) {
        let is_own = files.iter().any(|(path, _)| *path == location.path());
        assert!(
            is_own && !location.path().contains(".terraform/"),
            "{location}"
        );
    }
    report
}

fn check_main(text: &str) -> Report {
    check(&[("main.tf", text)])
}

fn finding<'r>(report: &'r Report, rule: &str) -> &'r Finding {
    let found = report.findings.iter().find(|it| it.rule == rule);
    found.unwrap_or_else(|| panic!("no {rule} in {:#?}", report.findings))
}

fn not_checked(report: &Report) -> Option<&Undecided> {
    let mut undecided = report.undecided.iter();
    undecided.find(|it| it.rule == "cluster-not-checked")
}

fn nodes(report: &Report) -> Vec<i64> {
    report.pools.iter().filter_map(|it| it.max_nodes).collect()
}

/// The range of the subnet that the last pool uses.
fn range(report: &Report) -> Option<&str> {
    Some(report.pools.last()?.subnet_prefixes.as_ref()?.first()?)
}

fn path_and_line(location: &Location) -> (&str, usize) {
    (location.path(), location.line())
}

#[test]
fn only_what_looks_like_a_cluster_is_reported() {
    let is_reported = |name, source: &str, inputs: &str| {
        let source = source.replace("GIT", "git::https://example.com/acme");
        let inputs = inputs.replace(", ", "\n");
        not_checked(&check_main(&call(name, &source, &[&inputs]))).is_some()
    };
    for (name, source, inputs) in [
        ("a", "acme/aks/azurerm", ""),
        ("a", "app.terraform.io/acme/kubernetes/azurerm", ""),
        ("a", "Azure/avm-ptn-aks-production/azurerm", ""),
        ("a", "GIT/aks-module-kubernetes.git?ref=v1", ""),
        ("a", "GIT/terraform-azurerm-v3.git//kubernetes_cluster", ""),
        ("a", "GIT/azure-parts.git//kubernetes/node-pool?ref=v1", ""),
        ("a", "GIT/aks-flavour.git", "system_vm_size = 1"),
        ("a", "GIT/platform.git", "compute = { aks_clusters = {} }"),
        ("aks_cluster", "GIT/platform.git", ""),
        ("a", "GIT/a.git//k8s", "vm_size = 1"),
        ("a", "GIT/a.git", "vm_size = 1, kubernetes_cluster_id = 1"),
        ("a", "GIT/a.git//node-pool", "vm_size = 1, max_count = 1"),
        ("cluster", "./missing", "vm_size = 1, node_count = 1"),
    ] {
        assert!(is_reported(name, source, inputs), "{source}");
    }
    for (name, source, inputs) in [
        ("a", "GIT/a.git//batch-pool", "vm_size = 1, node_count = 1"),
        ("a", "GIT/a.git//redis-cluster", "node_count = 1"),
        ("network", "GIT/aks-module-network.git?ref=v1", ""),
        ("flux", "GIT/zones.git//aks_secure_baseline_v2/flux", ""),
        ("aks_storage", "GIT/azure.git//kubernetes_storage_class", ""),
        ("snet_aks", "GIT/terraform-azurerm-v3.git//subnet", ""),
        ("vm", "Azure/compute/azurerm", "subnet_id = 1, vm_size = 1"),
        ("a", "acme/kubernetes-engine/google", "node_pools = []"),
    ] {
        assert!(!is_reported(name, source, inputs), "{source}");
    }
}
