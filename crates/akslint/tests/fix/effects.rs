//! Each remedy is tried, and says what it does to a running cluster.

use akslint::Report;
use akslint::model::Effect::{self, Rebuild, Recreate, Safe, Shrink};

use super::{alone, finding, remedy, root, root_of};
use crate::support::{Project, rows};

fn effect(report: &Report, rule: &str, words: &str) -> Effect {
    remedy(report, rule, words).effect.unwrap()
}

#[test]
fn a_full_subnet_has_remedies_for_a_running_cluster_and_for_a_new_one() {
    let report = alone(&root_of("12")).check();
    let lines: Vec<_> = finding(&report, "subnet-capacity")
        .help
        .lines()
        .take(5)
        .collect();
    assert_eq!(
        lines,
        [
            "on a running cluster, lower `max_count` to 8: 408 + 51 surge = 459 of 507 (shrink)",
            "or add the subnet 10.20.8.0/21, and move pool `system` to it: 612 + 612 to rotate = 1,224 of 2,043; to rotate, set `temporary_name_for_rotation` to \"systemtmp\" (rebuild)",
            "or set `network_plugin_mode` to \"overlay\", so that pods leave the subnet: 12 + 2 surge = 14 of 507 (rebuild)",
            "before the first apply, lower `max_pods` to 35: 432 + 72 surge = 504 of 507 (recreate)",
            "or use 10.20.0.0/22, which is free: 612 + 102 surge = 714 of 1,019 (recreate)",
        ]
    );
}

#[test]
fn a_smaller_surge_is_safe() {
    let main = root_of("8").replace(
        "min_count ",
        "upgrade_settings { max_surge = \"50%\" }\n    min_count ",
    );
    assert_eq!(
        effect(
            &alone(&main).check(),
            "subnet-headroom",
            "`max_surge` to \"1\""
        ),
        Safe
    );
}

#[test]
fn curing_what_azure_refuses_is_safe() {
    let report =
        alone(&root(&[("max_count", "2"), ("max_pods", "300")]).replace("/23", "/20")).check();
    assert_eq!(effect(&report, "max-pods", "250"), Safe);
}

#[test]
fn a_fault_that_an_edit_can_bring_leaves_the_cluster_running() {
    let overflowing = alone(&root_of("12").replace("/23", "/27")).check();
    assert_eq!(
        effect(&overflowing, "subnet-capacity", "use 10.20.0.0/22"),
        Recreate
    );

    let in_services = root_of("2").replace("10.20.", "10.0.");
    assert_eq!(
        effect(&alone(&in_services).check(), "service-cidr", "set"),
        Safe
    );
    let later_subnet = "resource \"azurerm_subnet\" \"db\" {
  name = \"db\"
  virtual_network_name = azurerm_virtual_network.main.name
  address_prefixes = [\"10.0.0.0/24\"]
}
";
    let beside = root_of("2").replace("\"10.20.0.0/16\"", "\"10.20.0.0/16\", \"10.0.0.0/16\"")
        + later_subnet;
    assert_eq!(
        effect(&alone(&beside).check(), "service-cidr", "set"),
        Recreate
    );
}

#[test]
fn a_rotation_that_has_room_is_a_rebuild_and_names_its_temporary_pool() {
    let main = root(&[("max_count", "2")]).replace("D4s_v5", "B4ms");
    let report = alone(&main).check();
    assert_eq!(
        effect(
            &report,
            "system-pool",
            "`temporary_name_for_rotation` to \"systemtmp\""
        ),
        Rebuild
    );
}

#[test]
fn a_temporary_name_that_a_pool_has_is_not_offered() {
    let main = root(&[("max_count", "2")]).replace("D4s_v5", "B4ms")
        + r#"resource "azurerm_kubernetes_cluster_node_pool" "spare" {
            kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id
            name                  = "systemtmp"
            vm_size               = "Standard_D4s_v5"
            node_count            = 1
        }"#;
    let report = alone(&main).check();
    let resizing = remedy(&report, "system-pool", "Standard_D");
    assert_eq!(resizing.effect, Some(Recreate));
    assert!(!resizing.message.contains("systemtmp"), "{resizing:?}");
}

#[test]
fn the_release_of_the_provider_decides() {
    let with = |version| {
        let pin = format!(
            "terraform {{\n required_providers {{\n azurerm = {{ source = \"hashicorp/azurerm\", version = \"{version}\" }}\n }}\n}}\n"
        );
        let main = pin + &root_of("12").replace("10.20.", "10.244.");
        effect(
            &alone(&main).check(),
            "subnet-capacity",
            "\"overlay\" and `pod_cidr` to \"100.64.0.0/16\"",
        )
    };
    assert_eq!([with("4.60.0"), with("4.70.0")], [Recreate, Rebuild]);
}

#[test]
fn a_size_is_never_lowered_below_its_minimum() {
    let main = root(&[("max_count", "1500")])
        .replace("= 2\n", "= 1200\n")
        .replace("/23", "/16");
    let main = main.replace("name = \"main\"\n\n", "sku_tier = \"Standard\"\n");
    assert_eq!(
        effect(
            &alone(&main).check(),
            "pool-node-limit",
            "`max_count` and `min_count` to 909"
        ),
        Shrink
    );
}

#[test]
fn addresses_that_others_use_are_not_taken_for_nodes() {
    let main = root_of("11").replace("azurerm_subnet.nodes.id", "\"/subscriptions/s/resourceGroups/g/providers/Microsoft.Network/virtualNetworks/v/subnets/a\"");
    let config =
        "[[subnets]]\nname = \"a\"\naddress-prefixes = [\"10.1.0.0/22\"]\nused-addresses = 600";
    let report = alone(&main).with("akslint.toml", config).check();
    assert!(
        !remedy(&report, "subnet-capacity", "overlay")
            .message
            .contains("pod_cidr")
    );
    assert_eq!(
        effect(&report, "subnet-capacity", "add a /21 subnet"),
        Rebuild
    );
    let mut edits = finding(&report, "subnet-capacity")
        .remedies
        .iter()
        .flat_map(|remedy| &remedy.edits);
    assert!(edits.all(|edit| edit.location.path() == "main.tf"));
}

#[test]
fn the_pool_that_takes_the_most_moves_first() {
    let pool = |name, nodes| {
        format!(
            "resource \"azurerm_kubernetes_cluster_node_pool\" \"{name}\" {{\n  name = \"{name}\"\n  kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id\n  vm_size = \"Standard_D4s_v5\"\n  auto_scaling_enabled = true\n  min_count = 1\n  max_count = {nodes}\n}}\n"
        )
    };
    let report = alone(&(root_of("2") + &pool("small", 12) + &pool("large", 20))).check();
    let moving = remedy(
        &report,
        "subnet-capacity",
        "move pool `large`, then pool `small` to it, one at a time",
    );
    assert!(moving.effect == Some(Rebuild) && !moving.edits.is_empty());
}

#[test]
fn what_a_change_adds_is_not_running_yet() {
    let project = Project::with(&[("README.md", "")]);
    for step in ["init", "add .", "commit -m first"] {
        project.git(step);
    }
    project.write("main.tf", root_of("12"));
    let report = project.check("--base HEAD").json();
    assert_eq!(
        rows(&report["findings"][0], "remedies", "effect"),
        ["safe", "safe", "safe", "shrink", "shrink"]
    );
}

#[test]
fn azapi_cannot_rotate_a_pool() {
    let case = crate::support::fixture("cases/language/azapi/main.tf");
    let report = alone(&std::fs::read_to_string(case).unwrap()).check();
    let words = ["`maxSurge`", "`maxCount`", "`maxPods`", "add the subnet"];
    let effects = words.map(|words| effect(&report, "subnet-headroom", words));
    assert_eq!(effects, [Safe, Shrink, Recreate, Recreate]);
}

#[test]
fn what_may_replace_the_cluster_is_not_safe() {
    let pin = "terraform {\n required_providers {\n azurerm = { source = \"hashicorp/azurerm\", version = \"2.99.0\" }\n }\n}\n";
    let basic = "load_balancer_sku = \"basic\"\n    network_plugin =";
    let main = root_of("2").replace("network_plugin =", basic) + pin;
    let report = alone(&main).check();
    assert_eq!(effect(&report, "retired-feature", "standard"), Recreate);
}

#[test]
fn an_upgrade_through_azapi_is_not_safe() {
    let patch = r#"resource "azapi_update_resource" "version" {
      type        = "Microsoft.ContainerService/managedClusters@2025-01-01"
      resource_id = azurerm_kubernetes_cluster.main.id
      body        = { properties = { kubernetesVersion = "1.33" } }
    }"#;
    let own = r#"resource "azapi_resource" "main" {
      type = "Microsoft.ContainerService/managedClusters@2025-01-01"
      name = "main"
      body = { properties = {
        kubernetesVersion = "1.33"
        agentPoolProfiles = [{ name = "a", mode = "System", count = 3, vmSize = "Standard_D4s_v5" }]
      } }
    }"#;
    for main in [root_of("3") + patch, own.to_owned()] {
        let report = akslint::check_files([("main.tf", main)]).unwrap();
        let upgrade = remedy(&report, "kubernetes-version", "upgrade the");
        assert_eq!(upgrade.effect, Some(Effect::Rebuild));
    }
}
