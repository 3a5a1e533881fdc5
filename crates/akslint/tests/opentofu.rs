//! OpenTofu's `lifecycle { enabled = ... }`. The expected values are those of OpenTofu 1.11.
//!
//! `cargo test opentofu_agrees -- --ignored` compares them with the `tofu` on the `PATH`.

use std::process::Command;

use serde_json::{Value, json};

use crate::linked::{Files, findings, nodes};
use crate::support::Outcome;

const BLOCKS: &str = r#"
resource "terraform_data" "on" {
  input = 1
  lifecycle { enabled = "true" }
}
resource "terraform_data" "off" {
  input = 2
  lifecycle { enabled = 1 > 2 }
}
resource "terraform_data" "overridden" {
  lifecycle { enabled = false }
}
data "terraform_remote_state" "off" {
  backend = "local"
  lifecycle { enabled = false }
}
module "on" {
  source = "./child"
  lifecycle { enabled = terraform_data.off == null }
}
module "off" {
  source = "./child"
  lifecycle { enabled = terraform_data.on == null }
}"#;

const OVERRIDE: &str = r#"resource "terraform_data" "overridden" {
  lifecycle { enabled = true }
}"#;

const IN_JSON: &str =
    r#"{"module": {"json": {"source": "./child", "lifecycle": {"enabled": "${1 > 2}"}}}}"#;

/// An expression that lists all the probes, and its value.
fn answers() -> (String, Value) {
    let (probes, values): (Vec<_>, Vec<_>) = [
        ("terraform_data.on.input", json!(1)),
        ("terraform_data.on[*].input", json!([1])),
        ("terraform_data.off", json!(null)),
        ("terraform_data.off[*].input", json!([])),
        ("try(terraform_data.off.input, 3)", json!(3)),
        (
            "terraform_data.off != null ? terraform_data.off.input : 4",
            json!(4),
        ),
        ("terraform_data.overridden == null", json!(true)),
        ("data.terraform_remote_state.off", json!(null)),
        ("module.on.size", json!(5)),
        ("module.off", json!(null)),
        ("one(module.off[*].size)", json!(null)),
        ("can(module.off.size)", json!(false)),
        ("module.json", json!(null)),
    ]
    .into_iter()
    .unzip();
    (
        format!("jsonencode([{}])", probes.join(", ")),
        values.into(),
    )
}

fn with_blocks(probe: String) -> Files {
    Files::default()
        .with("main.tofu", BLOCKS)
        .with("override.tofu", OVERRIDE)
        .with("more.tofu.json", IN_JSON)
        .with("child/main.tofu", r#"output "size" { value = 5 }"#)
        .with("probe.tofu", probe)
}

fn pool(nodes: u32, enabled: &str) -> Files {
    Files::default().with(
        "main.tofu",
        format!(
            r#"variable "unset" {{}}
resource "azurerm_kubernetes_cluster_node_pool" "gpu" {{
  node_count = {nodes}
  lifecycle {{ enabled = {enabled} }}
}}"#
        ),
    )
}

#[test]
fn akslint_gives_the_recorded_answers() {
    let (probes, expected) = answers();
    let cluster = format!(r#"resource "azurerm_kubernetes_cluster" "a" {{ name = {probes} }}"#);
    let inventory = with_blocks(cluster).checker().parse().unwrap();
    let name = inventory.clusters[0].name.value().unwrap();
    assert_eq!(serde_json::from_str::<Value>(name).unwrap(), expected);
}

#[test]
#[ignore = "needs OpenTofu"]
fn opentofu_agrees() {
    let (probes, expected) = answers();
    let project = with_blocks(format!(r#"output "probe" {{ value = {probes} }}"#)).on_disk();
    let tofu = |arguments: &[&str]| {
        let outcome = Outcome::of(
            Command::new("tofu")
                .args(arguments)
                .current_dir(project.path()),
        );
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        outcome
    };
    tofu(&["init"]);
    tofu(&["apply", "-auto-approve"]);
    assert_eq!(tofu(&["output", "-raw", "probe"]).json(), expected);
}

#[test]
fn only_an_enabled_pool_is_checked() {
    assert_eq!(nodes(&pool(1200, "false").check()), []);
    let report = pool(1200, "true").check();
    assert_eq!(findings(&report), ["pool-node-limit main.tofu:3"]);
}

#[test]
fn a_pool_that_may_be_enabled_is_undecided() {
    for enabled in ["var.unset", "null", "1", "sensitive(false)"] {
        let report = pool(1200, enabled).check();
        assert_eq!(findings(&report), [""; 0], "{enabled}");
        let mut undecided = report.undecided.iter();
        let found = undecided.find(|it| it.rule == "pool-node-limit").unwrap();
        assert_eq!(found.resource, "azurerm_kubernetes_cluster_node_pool.gpu");
    }
}

#[test]
fn a_pool_of_another_workspace_is_undecided() {
    let report = pool(1200, r#"terraform.workspace == "prod""#).check();
    assert_eq!(report.undecided[0].resource, "terraform.workspace");
}
