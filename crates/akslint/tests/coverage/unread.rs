//! What cannot be read and may add nodes leaves a total open. Its known part is still checked.

use akslint::Report;

use super::{
    LOOKUP, assert_errors, assert_silent, root_with_lookup, root_with_subnet, with_default,
};
use crate::linked::Files;
use crate::support::{Project, rows};

const TEMPLATE: &str = r#"
resource "azurerm_resource_group_template_deployment" "pool" {
  template_content = jsonencode({ resources = [{
    type       = "Microsoft.ContainerService/managedClusters/agentPools"
    properties = { vnetSubnetID = azurerm_subnet.nodes.id }
  }] })
}"#;

fn remote(name: &str, arguments: &str) -> String {
    format!(
        "module \"{name}\" {{\nsource = \"git::https://example.com/org/{name}.git\"\n{arguments}\n}}"
    )
}

fn beside(block: &str, nodes: u32) -> Report {
    let root = with_default(&root_with_subnet(), nodes) + block;
    Files::default().with("main.tf", root).check()
}

fn is_undecided(report: &Report, rule: &str) -> bool {
    report.undecided.iter().any(|it| it.rule == rule)
}

#[test]
fn what_receives_the_ids_as_a_pool_would_opens_the_subnet() {
    let both = "parent = azurerm_kubernetes_cluster.this.id\nnet = azurerm_subnet.nodes.id";
    for block in [
        remote("workers", both),
        remote(
            "workers",
            "settings = { a = { vnet_subnet_id = azurerm_subnet.nodes.id } }",
        ),
        remote(
            "workers",
            "kubernetes_cluster_id = azurerm_kubernetes_cluster.this.id",
        ),
        TEMPLATE.to_owned(),
    ] {
        assert!(
            is_undecided(&beside(&block, 2), "subnet-capacity"),
            "{block}"
        );
        assert_errors(&beside(&block, 9), &["subnet-capacity"]);
    }
}

#[test]
fn what_receives_a_clusters_id_opens_its_node_count() {
    let block = remote(
        "workers",
        "kubernetes_cluster_id = azurerm_kubernetes_cluster.this.id",
    );
    assert!(is_undecided(&beside(&block, 2), "cluster-node-limit"));
}

#[test]
fn role_assignments_and_the_like_do_not() {
    for block in [
        remote("access", "scope = azurerm_subnet.nodes.id"),
        remote(
            "diagnostics",
            "target_resource_id = azurerm_kubernetes_cluster.this.id",
        ),
        remote("nsg", "subnet_id = azurerm_subnet.nodes.id"),
        remote("storage", "name = \"logs\""),
        "resource \"azurerm_role_assignment\" \"a\" { scope = azurerm_subnet.nodes.id }".to_owned(),
    ] {
        assert_silent(&beside(&block, 2));
    }
}

#[test]
fn a_root_that_does_not_parse_opens_a_subnet_that_it_may_share() {
    let check = |other: String| {
        Files::default()
            .with("a/main.tf", root_with_subnet())
            .with("b/main.tf", other + "\noops = = 1")
            .check_path("a")
    };
    assert!(is_undecided(&check(root_with_lookup()), "subnet-capacity"));
    assert_silent(&check(
        "resource \"azurerm_storage_account\" \"a\" {}".to_owned(),
    ));
}

#[test]
fn a_root_that_a_sparse_checkout_leaves_out_opens_the_subnet() {
    for flags in ["", "--sparse-index "] {
        let project = Project::with(&[("a/main.tf", &root_with_subnet()), ("b/main.tf", LOOKUP)]);
        for step in [
            "init",
            "add .",
            "commit -m first",
            &format!("sparse-checkout set {flags}a"),
        ] {
            project.git(step);
        }
        let undecided = rows(&project.check("").json(), "undecided", "rule");
        assert!(
            undecided.contains(&"subnet-capacity".to_owned()),
            "{flags}{undecided:?}"
        );
    }
}

#[test]
fn a_very_long_path_in_the_index_hides_nothing() {
    let project = Project::with(&[
        (".gitignore", "live/\n"),
        ("live/main.tf", &with_default(&root_with_subnet(), 9)),
    ]);
    project.git("init");
    project.git("add --force live");
    let blob = project.git("hash-object -w .gitignore");
    let entry = format!("100644,{},{}x", blob.trim(), "a/".repeat(2500));
    project.git_with(&["update-index", "--add", "--cacheinfo", &entry]);
    assert_eq!(project.check("").status, 1);
}
