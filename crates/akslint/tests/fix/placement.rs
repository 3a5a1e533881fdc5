//! An edit goes where the value was chosen, and where only this cluster reads it.

use akslint::model::Effect::{Rebuild, Shrink};

use super::{alone, fixed, remedy, root, root_of};
use crate::linked::Files;

fn file(path: &str, text: &str) -> (String, String) {
    (path.to_owned(), text.to_owned())
}

#[test]
fn a_value_is_edited_in_the_syntax_of_its_file() {
    let variable = "variable \"nodes\" {}\n";
    for (expression, path, text) in [
        ("var.nodes", "prod.tfvars", "nodes = \"12\" # peak\n"),
        ("var.nodes", "prod.tfvars.json", "{\"nodes\": 12}"),
        (
            "var.nodes",
            "akslint.toml",
            "[[environments]]\nname = \"prod\"\nvariables = { nodes = 12 }\n",
        ),
        (
            "var.nodes",
            "terragrunt.hcl",
            "inputs = {\n  nodes = 12\n}\n",
        ),
        (
            "yamldecode(file(\"a.yaml\")).nodes",
            "a.yaml",
            "# é\nnodes: 12 # peak\n",
        ),
        (
            "jsondecode(file(\"a.json\")).nodes",
            "a.json",
            "{\n  \"nodes\": 12\n}\n",
        ),
        (
            "csvdecode(file(\"a.csv\"))[0].nodes",
            "a.csv",
            "name,nodes\r\nsystem,12\r\n",
        ),
    ] {
        let files = alone(&(root_of(expression) + variable)).with(path, text);
        assert_eq!(
            fixed(&files, &[Shrink]),
            [file(path, &text.replace("12", "8"))]
        );
    }
}

#[test]
fn a_default_that_other_environments_use_is_overridden_in_the_var_file() {
    let main = root_of("var.nodes").replace("\"10.20.0.0/23\"", "var.range");
    let files = alone(&(main + "variable \"nodes\" { default = 12 }\nvariable \"range\" {}"))
        .with("dev.tfvars", "range = \"10.20.0.0/23\"\n")
        .with("prod.tfvars", "range = \"10.20.0.0/20\"\n");
    assert_eq!(
        fixed(&files, &[Shrink]),
        [file("dev.tfvars", "range = \"10.20.0.0/23\"\nnodes = 8\n")]
    );
}

/// Two roots, of which only `small` has too small a subnet, and their module.
fn two_callers(module: &str) -> Files {
    let call = |range| {
        format!(
            "module \"aks\" {{\n  source = \"../module\"\n  range  = \"10.20.0.0/{range}\"\n}}\n"
        )
    };
    Files::default()
        .with(
            "module/main.tf",
            module.replace("\"10.20.0.0/23\"", "var.range") + "variable \"range\" {}\n",
        )
        .with("small/main.tf", call(23))
        .with("large/main.tf", call(20))
}

#[test]
fn a_default_of_a_shared_module_is_overridden_in_the_call() {
    let changed = fixed(
        &two_callers(&(root_of("var.nodes") + "variable \"nodes\" { default = 12 }\n")),
        &[Shrink],
    );
    let call = "module \"aks\" {\n  source = \"../module\"\n  range  = \"10.20.0.0/23\"\n  nodes  = 8\n}\n";
    assert_eq!(changed, [file("small/main.tf", call)]);
}

#[test]
fn a_shared_line_says_how_many_it_changes_even_if_they_are_not_checked() {
    let files = two_callers(&root_of("12"));
    for report in [files.check(), files.check_path("small")] {
        let lowering = remedy(&report, "subnet-capacity", "lower `max_count` to 8");
        assert!(
            lowering
                .message
                .ends_with("this also changes 1 other cluster"),
            "{}",
            lowering.message
        );
    }
}

#[test]
fn a_shared_line_is_not_edited_if_that_breaks_another_user() {
    let main = root_of("12")
        .replace("= 2\n", "= var.least\n")
        .replace("\"10.20.0.0/23\"", "var.range");
    let report = alone(&(main + "variable \"least\" {}\nvariable \"range\" {}"))
        .with("dev.tfvars", "least = 2\nrange = \"10.20.0.0/23\"")
        .with("prod.tfvars", "least = 10\nrange = \"10.20.0.0/20\"")
        .checker()
        .environment("dev")
        .check()
        .unwrap();
    let lowering = remedy(&report, "subnet-capacity", "lower `max_count` to 8");
    assert!(lowering.edits.is_empty() && lowering.message.contains("the line is shared"));
}

#[test]
fn an_optional_attribute_is_added_to_the_pools_own_object() {
    let pools = r#"
variable "pools" { type = map(object({ nodes = number, surge = optional(string) })) }
resource "azurerm_kubernetes_cluster_node_pool" "pool" {
  for_each              = var.pools
  name                  = each.key
  kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id
  vm_size               = "Standard_D4s_v5"
  node_count            = each.value.nodes
  upgrade_settings { max_surge = each.value.surge }
}"#;
    let files = alone(&(root(&[("max_count", "2")]) + pools)).with(
        "prod.tfvars",
        "pools = {\n  apps = {\n    nodes = 12\n  }\n}\n",
    );
    let expected = "pools = {\n  apps = {\n    nodes = 12\n    surge = \"1\"\n  }\n}\n";
    assert_eq!(fixed(&files, &[]), [file("prod.tfvars", expected)]);
}

#[test]
fn an_input_is_added_to_the_call_of_a_remote_module() {
    let main = "module \"aks\" {\n  source  = \"Azure/aks/azurerm\"\n  version = \"9.4.1\"\n\n  agents_count = 3\n  agents_size  = \"Standard_B4ms\"\n\n  network_plugin = \"azure\"\n}\n";
    let [(_, text)] = &fixed(&alone(main), &[Rebuild])[..] else {
        panic!()
    };
    assert!(
        text.contains("\n  temporary_name_for_rotation = \"nodepooltmp\"\n")
            && !text.contains("B4ms"),
        "{text}"
    );
}

#[test]
fn a_computed_value_a_flag_and_a_sensitive_value_get_no_edit() {
    let variable = "variable \"nodes\" {}";
    let computed = alone(&root_of("6 * 2")).check();
    let flag = alone(&(root_of("var.nodes") + variable))
        .checker()
        .var("nodes", "12")
        .check()
        .unwrap();
    for report in [computed, flag] {
        assert!(
            remedy(&report, "subnet-capacity", "lower `max_count`")
                .edits
                .is_empty()
        );
    }
    let secret = alone(&(root_of("var.nodes") + "variable \"nodes\" { sensitive = true }"))
        .with("a.tfvars", "nodes = 12");
    assert_eq!(fixed(&secret, &[Shrink, Rebuild]), []);
}

#[test]
fn a_subnet_with_a_route_table_is_not_copied() {
    let attached = "resource \"azurerm_subnet_route_table_association\" \"a\" {\n  subnet_id = azurerm_subnet.nodes.id\n}";
    let report = alone(&(root_of("12") + attached)).check();
    assert!(
        remedy(&report, "subnet-capacity", "add the subnet")
            .edits
            .is_empty()
    );
}

#[test]
fn a_pool_without_a_version_is_tied_to_its_clusters() {
    let versioned = "  name = \"main\"\n\n  kubernetes_version = var.release\n\n";
    let main = root_of("3").replace("  name = \"main\"\n\n", versioned)
        + r#"
resource "azurerm_kubernetes_cluster_node_pool" "apps" {
  kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id
  name                  = "apps"
  vm_size               = "Standard_D4s_v5"
  node_count            = 2
}

variable "release" {}
"#;
    let files = alone(&main).with("prod.tfvars", "release = \"1.33\"\n");
    let [(_, main), (_, values)] = &fixed(&files, &[Rebuild])[..] else {
        panic!("{:#?}", files.check().findings)
    };
    assert_eq!(values, "release = \"1.34\"\n");
    for line in [
        "    orchestrator_version = var.release\n",
        "  orchestrator_version  = azurerm_kubernetes_cluster.main.kubernetes_version\n",
    ] {
        assert!(main.contains(line), "{main}");
    }
}

#[test]
fn a_line_is_not_edited_if_one_of_its_runs_cannot_be_evaluated() {
    let lists = "[for a in range(var.size) : [for b in range(var.size) : range(var.size)]]";
    let nodes = format!("3 + 0 * length({lists})");
    let main = root(&[("max_count", &nodes), ("max_pods", "5")]) + "variable \"size\" {}";
    let with = |size| {
        let files = alone(&main).with("dev.tfvars", "size = 1");
        let report = files.with("prod.tfvars", format!("size = {size}")).check();
        remedy(&report, "max-pods", "10 or more").edits.len()
    };
    assert_eq!([with(2), with(1000)], [1, 0]);
}
