//! What depends on `terraform.workspace` never passes in silence.

use crate::config::cluster;

const SUBNETS: &str = r#"
resource "azurerm_subnet" "a" {
  name             = "a-${terraform.workspace}"
  address_prefixes = ["10.8.0.0/20"]
}
resource "azurerm_subnet" "b" { address_prefixes = ["10.9.0.0/28"] }
locals { own = terraform.workspace == "prod" ? { pods = 300 } : {} }
"#;

fn other_workspaces_are_undecided(in_pool: &str) -> bool {
    let in_pool = in_pool.replace("PROD", "terraform.workspace == \"prod\"");
    let report = akslint::check_files([("main.tf", cluster(&in_pool) + SUBNETS)]).unwrap();
    let mut resources = report.undecided.iter().map(|it| &it.resource);
    resources.any(|it| it == "terraform.workspace")
}

#[test]
fn a_number_or_a_link_that_may_differ_is_undecided() {
    for in_pool in [
        "max_pods = PROD ? 300 : 30",
        "max_pods = PROD ? 300 : null",
        "max_pods = lookup({ prod = 300 }, terraform.workspace, null)",
        "max_pods = try(local.own.pods, 30)",
        "max_pods = try(local.own[\"pods\"], null)",
        "max_pods = can(local.own.pods) ? 300 : 30",
        "enable_auto_scaling = PROD ? true : null",
        "vnet_subnet_id = PROD ? azurerm_subnet.b.id : azurerm_subnet.a.id",
        "vnet_subnet_id = PROD ? azurerm_subnet.b.id : null",
        "dynamic \"upgrade_settings\" {\nfor_each = PROD ? [1] : []\ncontent { max_surge = 9 }\n}",
    ] {
        assert!(other_workspaces_are_undecided(in_pool), "{in_pool}");
    }
}

#[test]
fn a_name_that_differs_changes_nothing() {
    for in_pool in [
        "vnet_subnet_id = azurerm_subnet.a.id",
        "temporary_name_for_rotation = PROD ? \"spare\" : null",
        "zones = PROD ? [1, 2] : null",
    ] {
        assert!(!other_workspaces_are_undecided(in_pool), "{in_pool}");
    }
}
