//! With `--base`, only a finding that a change adds or makes worse fails a check.

mod annotations;
mod changes;
mod deployed;
mod findings;
mod hook;
mod provider;
mod recorded;
mod review;
mod revision;
mod unknowns;

use std::fs;

use serde_json::Value;

use crate::support::{Outcome, Project, rows};

const NETWORK: &str = r#"
resource "azurerm_subnet" "nodes" {
  name                 = "nodes"
  virtual_network_name = "main"
  resource_group_name  = "aks"
  address_prefixes     = ["10.64.0.0/24"]
}
"#;

/// It needs (3 + 1) × 31 = 124 of the subnet's 251 addresses.
const CLUSTER: &str = r#"
resource "azurerm_kubernetes_cluster" "main" {
  name                = "main"
  location            = "westeurope"
  resource_group_name = "aks"
  dns_prefix          = "main"
  #cluster

  default_node_pool {
    name           = "system"
    vm_size        = "Standard_D4s_v5"
    node_count     = 3
    max_pods       = 30
    vnet_subnet_id = azurerm_subnet.nodes.id
    #pool
  }

  network_profile {
    network_plugin = "azure"
    service_cidr   = "10.1.0.0/16"
    dns_service_ip = "10.1.0.10"
    #profile
  }
}
"#;

/// A text to find, and what to put in its place.
type Edit<'e> = (&'e str, &'e str);

/// A configuration with no findings, after `edits`.
fn config(edits: &[Edit<'_>]) -> String {
    edited(&format!("{NETWORK}{CLUSTER}#end\n"), edits)
}

fn edited(text: &str, edits: &[Edit<'_>]) -> String {
    edits.iter().fold(text.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "no {old} in {text}");
        // Keep a marker such as `#pool` in place, so that a later edit can insert there too.
        let marker = old.starts_with('#').then(|| format!("\n{old}"));
        text.replace(old, &format!("{new}{}", marker.unwrap_or_default()))
    })
}

/// A repository whose branch `main` has `files`.
fn repository(files: &[(&str, &str)]) -> Project {
    let project = Project::with(files);
    project.git("init --quiet --initial-branch=main");
    commit(&project);
    project
}

/// A repository whose configuration has `old` committed, and `new` on top in the work tree.
fn change(old: &[Edit<'_>], new: &[Edit<'_>]) -> Project {
    let project = repository(&[("main.tf", &config(old))]);
    project.write("main.tf", edited(&config(old), new));
    project
}

fn commit(project: &Project) {
    project.git("add --all");
    project.git("commit --quiet --allow-empty --message=change");
}

fn rename(project: &Project, from: &str, to: &str) {
    fs::rename(project.path().join(from), project.path().join(to)).unwrap();
}

/// A check against `main`, in JSON.
fn compare(project: &Project, arguments: &[&str]) -> Outcome {
    project.run(&[&["check", "--base", "main", "--format", "json"], arguments].concat())
}

/// The rule of each item.
fn rules(items: &Value) -> Vec<&str> {
    let items = items.as_array().unwrap().iter();
    items.map(|it| it["rule"].as_str().unwrap()).collect()
}

/// Asserts which rules have new findings, and which have old ones.
#[track_caller]
fn assert_new_and_old(outcome: &Outcome, new: &[&str], old: &[&str]) {
    let report = outcome.json();
    let found = (
        rules(&report["findings"]),
        rules(&report["base"]["findings"]),
    );
    assert_eq!(found, (new.to_vec(), old.to_vec()), "{}", outcome.stdout);
}

const ROTATION_NAME: Edit<'_> = ("#pool", "temporary_name_for_rotation = \"spare\"");
const LARGER: Edit<'_> = ("D4s_v5", "D8s_v5");
const NEW_SERVICES: Edit<'_> = ("10.1.0.0/16", "10.1.0.0/20");
const OVERLAY: Edit<'_> = ("#profile", "network_plugin_mode = \"overlay\"");
const KUBENET: Edit<'_> = ("\"azure\"", "\"kubenet\"");
const EXTRA_POOL: Edit<'_> = (
    "#end",
    r#"resource "azurerm_kubernetes_cluster_node_pool" "apps" {
      name                  = "apps"
      kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id
      vm_size               = "Standard_E4s_v5"
      node_count            = 1
      #extra
    }"#,
);
const NOTHING: [&str; 0] = [];

/// What the two rules say of `project`, a line for each finding and undecided check.
fn verdicts(project: &Project) -> Vec<String> {
    let report = compare(project, &["--select", "network-change,pool-rotation"]).json();
    let items = ["findings", "undecided"]
        .iter()
        .flat_map(|key| report[key].as_array().unwrap());
    let line = |it: &Value| {
        let text = it["message"].as_str().or(it["reason"].as_str()).unwrap();
        format!("{}: {text}", it["severity"].as_str().unwrap_or("undecided"))
    };
    items.map(line).collect()
}

fn verdicts_after(old: &[Edit<'_>], new: &[Edit<'_>]) -> Vec<String> {
    verdicts(&change(old, new))
}

fn pinned(constraint: &str) -> String {
    format!(
        "terraform {{\n required_providers {{\n azurerm = {{ version = \"{constraint}\" }}\n }}\n}}"
    )
}

/// The name and the action of each row of the review.
fn actions(project: &Project) -> Vec<String> {
    rows(&compare(project, &[]).json(), "changes", "name action")
}
