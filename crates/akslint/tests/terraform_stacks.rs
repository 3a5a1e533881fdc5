//! Terraform Stacks: components, and deployments as environments.

use akslint::Report;

use crate::linked::{Files, NETWORK, cluster, findings, nodes, subnets};
use crate::support::rows;

const COMPONENTS: &str = "stack/main.tfcomponent.hcl";
const DEPLOYMENTS: &str = "stack/main.tfdeploy.hcl";

const ONE_CLUSTER: &str = r#"variable "size" {
  type    = number
  default = 4
}
component "aks" {
  source = "../modules/aks"
  inputs = { nodes = var.size }
}
"#;

fn deployment(name: &str, size: &str) -> String {
    format!("deployment \"{name}\" {{\ninputs = {{ size = {size} }}\n}}\n")
}

fn stack(components: &str, deployments: impl Into<String>) -> Files {
    Files::default()
        .with("modules/aks/main.tf", cluster("var.subnet_id"))
        .with(COMPONENTS, components)
        .with(DEPLOYMENTS, deployments)
}

fn dev_and_prod() -> Files {
    stack(
        ONE_CLUSTER,
        deployment("dev", "3") + &deployment("prod", "1200"),
    )
}

fn runs(report: &Report) -> Vec<String> {
    let runs = report.runs.iter();
    runs.map(|run| format!("{} {}", run.root, run.environment.as_deref().unwrap_or("-")))
        .collect()
}

#[test]
fn each_deployment_is_an_environment_and_a_component_is_no_root() {
    let report = dev_and_prod().check();
    assert_eq!(runs(&report), ["stack dev", "stack prod"]);
    assert_eq!(
        findings(&report),
        [format!("pool-node-limit {DEPLOYMENTS}:5")]
    );
    assert!(
        report.pools[0]
            .resource
            .starts_with("component.aks.azurerm_kubernetes_cluster.this")
    );

    let checker = dev_and_prod().checker().environment("dev");
    assert_eq!(nodes(&checker.check().unwrap()), [Some(3)]);
    assert_eq!(checker.capacity().unwrap().clusters.len(), 1);
    assert_eq!(nodes(&checker.var("size", "9").check().unwrap()), [Some(9)]);
}

#[test]
fn the_older_name_and_json_are_read() {
    let components = r#"{"variable": {"size": {"type": "number"}},
        "component": {"aks": {"source": "./aks", "inputs": {"nodes": "${var.size}"}}}}"#;
    let deployments =
        r#"{"locals": {"n": 6}, "deployment": {"prod": {"inputs": {"size": "${local.n}"}}}}"#;
    let json = Files::default()
        .with("aks/main.tf", cluster("null"))
        .with("a.tfcomponent.json", components)
        .with("a.tfdeploy.json", deployments);
    assert_eq!(nodes(&json.check()), [Some(6)]);

    let older = stack("", deployment("prod", "6")).with("stack/a.tfstack.hcl", ONE_CLUSTER);
    assert_eq!(nodes(&older.check()), [Some(6)]);
}

#[test]
fn only_the_deployments_decide_the_variables() {
    let with = |deployments: &str| {
        let files = stack(ONE_CLUSTER, deployments)
            .with("stack/terraform.tfvars", "size = 7")
            .with("stack/prod.tfvars", "size = 8");
        nodes(&files.checker().ambient_var("size", "9").check().unwrap())
    };
    assert_eq!(with(""), [Some(4)]);
    assert_eq!(with("deployment \"a\" { inputs = {} }"), [Some(4)]);
    assert_eq!(with("deployment \"a\" { destroy = true }"), []);
    assert_eq!(
        with(&(deployment("a", "1") + &deployment("a", "2"))),
        [Some(1), Some(2)]
    );
}

#[test]
fn components_are_repeated_and_read_each_others_outputs() {
    let components = r#"variable "size" { type = map(number) }
        locals { shared = { subnet_id = component.network["west"].subnet_id } }
        component "network" {
          for_each = toset(["west"])
          source   = "./network"
        }
        component "aks" {
          for_each = var.size
          source   = "../modules/aks"
          inputs   = merge(local.shared, { nodes = each.value })
        }"#;
    let deployments =
        deployment("prod", "local.sizes") + "locals { sizes = { blue = 2, green = 3 } }";
    let report = stack(components, deployments)
        .with("stack/network/main.tf", NETWORK)
        .check();
    assert_eq!(subnets(&report), ["stack 10.1.0.0/24 186"]);
}

#[test]
fn an_embedded_stack_is_part_of_the_outer_one() {
    let outer = "variable \"size\" { type = number }\nstack \"inner\" {\nsource = \"../inner\"\ninputs = { size = var.size }\n}";
    let files = stack(outer, deployment("prod", "6")).with("inner/a.tfcomponent.hcl", ONE_CLUSTER);
    for report in [
        files.check(),
        files.check_path("inner"),
        files.check_path("modules"),
    ] {
        assert_eq!(
            (runs(&report), nodes(&report)),
            (vec!["stack prod".to_owned()], vec![Some(6)])
        );
    }
}

#[test]
fn a_module_beside_a_stack_is_a_root_unless_it_is_a_component() {
    let beside = |components: &str| {
        stack(components, deployment("prod", "6"))
            .with("stack/main.tf", cluster("null"))
            .check_path("stack")
    };
    assert_eq!(nodes(&beside(ONE_CLUSTER)), [Some(2), Some(6)]);
    assert_eq!(
        nodes(&beside(&ONE_CLUSTER.replace("../modules/aks", "./"))),
        [Some(6)]
    );
}

#[test]
fn what_only_hcp_terraform_knows_is_undecided_if_a_figure_needs_it() {
    for reference in [
        "store.varset.a.size",
        "upstream_input.a.size",
        "identity_token.a.jwt",
    ] {
        let report = stack(ONE_CLUSTER, deployment("prod", reference)).check();
        assert_eq!(nodes(&report), [None]);
        assert!(
            report
                .undecided
                .iter()
                .any(|it| it.reason.contains(reference))
        );

        let unused = stack(
            ONE_CLUSTER,
            deployment("prod", &format!("3, token = {reference}")),
        )
        .check();
        assert_eq!(nodes(&unused), [Some(3)]);
        assert!(
            !unused
                .undecided
                .iter()
                .any(|it| it.reason.contains(reference))
        );
    }
}

#[test]
fn a_remote_component_is_a_stub_or_is_mentioned_if_it_may_hold_aks() {
    let check = |kind: &str, source: &str, inputs: &str| {
        let block = format!("{kind} \"a\" {{\nsource = \"{source}\"\ninputs = {{ {inputs} }}\n}}");
        let report = stack(&block, deployment("prod", "1")).check_path("stack");
        let gaps = report
            .undecided
            .iter()
            .filter(|it| it.rule == "cluster-not-checked");
        (nodes(&report), gaps.count())
    };
    assert_eq!(
        check("component", "Azure/aks/azurerm", "agents_count = 7"),
        (vec![Some(7)], 0)
    );
    for kind in ["component", "stack"] {
        assert_eq!(
            check(kind, "acme/compute/azurerm", "node_pools = {}"),
            (vec![], 1)
        );
        assert_eq!(
            check(kind, "acme/database/azurerm", "size = 1"),
            (vec![], 0)
        );
    }
}

#[test]
fn components_in_different_subscriptions_share_nothing() {
    let components = r#"variable "size" { type = map(string) }
        provider "azurerm" "each" {
          for_each = var.size
          config { subscription_id = each.value }
        }
        component "network" {
          source    = "./network"
          providers = { azurerm = provider.azurerm.each["network"] }
        }
        component "aks" {
          source    = "../modules/aks"
          providers = { azurerm = provider.azurerm.each["aks"] }
        }"#;
    let lookup = "data \"azurerm_subnet\" \"a\" {\nname = \"nodes\"\nvirtual_network_name = \"vnet\"\nresource_group_name = \"rg\"\n}";
    let shared = |other: &str| {
        let files = stack(
            components,
            deployment("prod", &format!("{{ network = \"1\", aks = \"{other}\" }}")),
        )
        .with(
            "modules/aks/main.tf",
            cluster("data.azurerm_subnet.a.id") + lookup,
        )
        .with(
            "stack/network/main.tf",
            NETWORK.replace("-${random_id.suffix.hex}", ""),
        );
        subnets(&files.check()).len()
    };
    assert_eq!((shared("1"), shared("2")), (1, 0));
}

#[test]
fn a_file_that_does_not_parse_is_an_error_and_no_default_is_blamed() {
    let report = stack(&ONE_CLUSTER.replace('4', "1200"), "deployment \"prod\" {").check();
    assert_eq!(findings(&report), [format!("syntax {DEPLOYMENTS}:1")]);
    assert_eq!(nodes(&report), [None]);

    let report = stack(
        &format!("{ONE_CLUSTER}component {{"),
        deployment("prod", "1"),
    )
    .check();
    assert_eq!(findings(&report), [format!("syntax {COMPONENTS}:9")]);
}

#[test]
fn ignore_comments_work_in_both_kinds_of_file() {
    let comment = "# akslint-ignore: pool-node-limit\n";
    let components = ONE_CLUSTER.replace("component", &format!("{comment}component"));
    let prod = deployment("prod", "1200");
    for files in [
        stack(&components, &prod),
        stack(ONE_CLUSTER, format!("{comment}{prod}")),
    ] {
        assert_eq!(findings(&files.check()), [""; 0]);
    }
}

#[test]
fn a_changed_file_selects_the_stack_that_uses_it() {
    let files = stack(ONE_CLUSTER, deployment("prod", "file(\"size.txt\")"))
        .with("stack/size.txt", "5")
        .with("other.txt", "");
    let selected = |file: &str| nodes(&files.checker().changes([file]).check().unwrap());
    for file in [
        COMPONENTS,
        DEPLOYMENTS,
        "stack/deleted.tfdeploy.hcl",
        "stack/size.txt",
        "modules/aks/main.tf",
    ] {
        assert_eq!(selected(file), [Some(5)], "{file}");
    }
    assert_eq!(selected("other.txt"), []);
}

#[test]
fn a_base_has_its_own_deployments() {
    let project = stack(ONE_CLUSTER, deployment("old", "1200")).on_disk();
    for command in ["init -q", "add .", "commit -qm base"] {
        project.git(command);
    }
    project.write("stack/new.tfdeploy.hcl", deployment("new", "1300"));
    for path in ["", "stack/new.tfdeploy.hcl", "modules"] {
        let report = project.check(&format!("--base HEAD {path}")).json();
        assert_eq!(
            rows(&report, "findings", "environments"),
            [r#"["new"]"#],
            "{path}"
        );
    }
}
