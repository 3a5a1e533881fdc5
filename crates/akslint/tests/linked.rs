//! Modules for the tests of roots that hand values to each other.

use akslint::{Checker, Report};

use crate::support::Project;

/// A network whose name no other root could know.
pub(crate) const NETWORK: &str = r#"
variable "prefix" { default = "10.1.0.0/24" }
resource "random_id" "suffix" { byte_length = 2 }
resource "azurerm_virtual_network" "this" {
  name                = "vnet-${random_id.suffix.hex}"
  resource_group_name = "rg"
  address_space       = ["10.1.0.0/16"]
}
resource "azurerm_subnet" "nodes" {
  name                 = "nodes"
  resource_group_name  = "rg"
  virtual_network_name = azurerm_virtual_network.this.name
  address_prefixes     = [var.prefix]
}
output "subnet_id" { value = azurerm_subnet.nodes.id }
output "subnet" { value = azurerm_subnet.nodes }
output "network_id" { value = azurerm_virtual_network.this.id }
"#;

/// A cluster of `var.nodes` nodes in `subnet`. Each takes 31 addresses, and one more node surges.
pub(crate) fn cluster(subnet: &str) -> String {
    format!(
        r#"
variable "nodes" {{ default = 2 }}
variable "subnet_id" {{ default = null }}
resource "azurerm_kubernetes_cluster" "this" {{
  name                = "aks"
  resource_group_name = "rg"
  sku_tier            = "Standard"
  default_node_pool {{
    name           = "system"
    vm_size        = "Standard_D4s_v5"
    node_count     = var.nodes
    vnet_subnet_id = {subnet}
    upgrade_settings {{ max_surge = "1" }}
  }}
  network_profile {{ network_plugin = "azure" }}
}}
output "cluster_id" {{ value = azurerm_kubernetes_cluster.this.id }}
"#
    )
}

/// Files by path. A later one replaces an earlier.
#[derive(Clone, Default)]
pub(crate) struct Files(pub(crate) Vec<(String, String)>);

impl Files {
    pub(crate) fn with(mut self, path: &str, text: impl Into<String>) -> Self {
        self.0.push((path.to_owned(), text.into()));
        self
    }

    pub(crate) fn on_disk(&self) -> Project {
        let project = Project::with(&[]);
        for (path, text) in &self.0 {
            project.write(path, text);
        }
        project
    }

    pub(crate) fn checker(&self) -> Checker {
        Checker::in_memory(self.0.clone())
    }

    pub(crate) fn check(&self) -> Report {
        self.checker().check().unwrap()
    }

    pub(crate) fn check_path(&self, path: &str) -> Report {
        self.checker().path(path).check().unwrap()
    }
}

pub(crate) fn roots(report: &Report) -> Vec<&str> {
    report.runs.iter().map(|run| &*run.root).collect()
}

pub(crate) fn nodes(report: &Report) -> Vec<Option<i64>> {
    report.pools.iter().map(|pool| pool.max_nodes).collect()
}

/// Each subnet whose range is known, as `root prefix required`.
pub(crate) fn subnets(report: &Report) -> Vec<String> {
    let known = report.subnets.iter().filter_map(|subnet| {
        let (prefix, required) = (&subnet.prefixes.as_ref()?[0], subnet.required?);
        (required > 0).then(|| format!("{} {prefix} {required}", subnet.root))
    });
    known.collect()
}

/// Each finding as `rule file:line`.
pub(crate) fn findings(report: &Report) -> Vec<String> {
    let each = report.findings.iter();
    each.map(|it| format!("{} {}:{}", it.rule, it.location.path(), it.location.line()))
        .collect()
}

#[track_caller]
pub(crate) fn assert_undecided(report: &Report, reason: &str) {
    let reasons: Vec<_> = report.undecided.iter().map(|it| &it.reason).collect();
    assert!(reasons.iter().any(|it| it.contains(reason)), "{reasons:#?}");
}
