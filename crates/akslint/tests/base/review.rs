//! The summary of what a change does to each cluster and pool.

use serde_json::json;

use super::*;

fn output(project: &Project, arguments: &[&str]) -> String {
    let mut command = project.command();
    Outcome::of(
        command
            .env("COLUMNS", "80")
            .args(arguments)
            .arg("--base=main"),
    )
    .stdout
}

/// A change that rebuilds the default pool and drops the other, and has no finding.
fn rebuild_and_drop() -> Project {
    let project = repository(&[("main.tf", &config(&[ROTATION_NAME, EXTRA_POOL]))]);
    project.write("main.tf", config(&[ROTATION_NAME, LARGER]));
    project
}

#[test]
fn a_rotation_that_fits_and_a_pool_that_goes_are_shown() {
    let project = rebuild_and_drop();
    insta::assert_snapshot!("human", output(&project, &["check"]));
    insta::assert_snapshot!(
        "markdown",
        output(&project, &["check", "--format=markdown"])
    );
    let sentence = "This change destroys 1 pool and rebuilds 1 pool";
    for command in [
        "check --quiet",
        "check --format=compact",
        "check --format=github",
        "check --format=azure",
        "capacity",
        "capacity --format=markdown",
    ] {
        let text = output(&project, &command.split(' ').collect::<Vec<_>>());
        assert!(text.contains(sentence), "{command}: {text}");
    }
    assert!(output(&project, &["capacity", "--format=html"]).contains(">rebuilt</td>"));
}

#[test]
fn json_has_the_figures_of_both_sides() {
    let project = rebuild_and_drop();
    let changes = &compare(&project, &[]).json()["changes"];
    assert_eq!(
        changes[1],
        json!({
            "root": ".", "environment": null, "kind": "pool", "name": "system",
            "resource": "azurerm_kubernetes_cluster.main.default_node_pool",
            "cluster": "azurerm_kubernetes_cluster.main",
            "action": "rebuilt", "attributes": ["vm_size"], "notes": [],
            "before": {"nodes": 3, "vcpus": 12, "addresses": 93},
            "after": {"nodes": 3, "vcpus": 24, "addresses": 93},
        })
    );
    let capacity = project
        .run(&["capacity", "--base=main", "--format=json"])
        .json();
    assert_eq!(&capacity["changes"], changes);
    assert_eq!(project.check("").json()["changes"], Value::Null);
}

#[test]
fn each_action_is_named() {
    let version = ("#pool", "orchestrator_version = \"1.33\"");
    let unknown = [
        ("\"Standard_D4s_v5\"", "var.size"),
        ("#end", "variable \"size\" {}"),
    ];
    for (old, new, expected) in [
        (&[][..], &[("#cluster", "")][..], &[][..]),
        (&[], &[("#cluster", "tags = { a = 1 }")], &["main updated"]),
        (
            &[],
            &[("node_count     = 3", "node_count = 4")],
            &["main scaled", "system scaled"],
        ),
        (&[], &[EXTRA_POOL], &["main scaled", "apps created"]),
        (
            &[version],
            &[("1.33", "1.34")],
            &["main updated", "system reimaged"],
        ),
        (&[], &unknown, &["main updated", "system undecided"]),
        (
            &[EXTRA_POOL],
            &[NEW_SERVICES],
            &["main replaced", "system replaced", "apps replaced"],
        ),
    ] {
        assert_eq!(actions(&change(old, new)), expected, "{new:?}");
    }
    let project = repository(&[("main.tf", &config(&[]))]);
    project.write("main.tf", NETWORK);
    assert_eq!(actions(&project), ["main destroyed", "system destroyed"]);
}

#[test]
fn a_move_to_overlay_says_what_it_takes() {
    let project = change(&[("#profile", "network_policy = \"calico\"")], &[OVERLAY]);
    let text = output(&project, &["check"]);
    assert!(
        text.lines().all(|line| line.chars().count() <= 80),
        "{text}"
    );
    insta::assert_snapshot!("overlay", text);
}

#[test]
fn a_long_name_leaves_the_columns_in_place() {
    let name = (
        "\"main\"\n  location",
        "\"payments-production-westeurope-blue\"\n  location",
    );
    let project = repository(&[("main.tf", &config(&[name, ROTATION_NAME, EXTRA_POOL]))]);
    project.write("main.tf", config(&[name, ROTATION_NAME, LARGER]));
    let table = "
  Resource         Change      Nodes     vCPUs  Addresses
  cluster `payments-production-westeurope-blue`
                   scaled     3 (-1)   24 (+8)   93 (-31)
    pool `system`  rebuilt         3  24 (+12)         93
";
    let text = output(&project, &["check"]);
    assert!(text.contains(table), "{text}");
}

#[test]
fn a_pool_that_is_forgotten_or_imported_does_not_scale_its_cluster() {
    let address = "azurerm_kubernetes_cluster_node_pool.apps";
    let removed = format!("removed {{\n from = {address}\n lifecycle {{ destroy = false }}\n}}");
    let import = format!("import {{\n to = {address}\n id = \"id\"\n}}");
    let project = repository(&[("main.tf", &config(&[EXTRA_POOL]))]);
    project.write("main.tf", config(&[("#end", &removed)]));
    assert_eq!(actions(&project), ["main updated", "apps forgotten"]);
    commit(&project);
    project.write("main.tf", config(&[EXTRA_POOL, ("#end", &import)]));
    assert_eq!(actions(&project), ["main updated", "apps imported"]);
}

#[test]
fn a_cluster_that_never_fitted_says_once_why_it_is_new() {
    let project = change(&[("0/24", "0/27")], &[("0/27", "0/24")]);
    let changes = &compare(&project, &[]).json()["changes"];
    let why = "it counts as new, because Azure would have refused the base (subnet-capacity)";
    assert_eq!(
        [&changes[0]["notes"], &changes[1]["notes"]],
        [&json!([why]), &json!([])]
    );
}

#[test]
fn environments_with_the_same_change_share_a_table() {
    let main = config(&[
        ("node_count     = 3", "node_count = var.nodes"),
        ("#end", "variable \"nodes\" {}"),
    ]);
    let project = repository(&[
        ("main.tf", &main),
        ("a.tfvars", "nodes = 1"),
        ("b.tfvars", "nodes = 2"),
        ("c.tfvars", "nodes = 1"),
    ]);
    project.write("main.tf", main.replace("var.nodes", "var.nodes + 1"));
    let text = output(&project, &["check"]);
    let titles: Vec<_> = text
        .lines()
        .filter_map(|line| line.strip_prefix("What this change does in "))
        .collect();
    assert_eq!(
        titles,
        [
            "environments `a.tfvars` and `c.tfvars`",
            "environment `b.tfvars`"
        ]
    );
}

#[test]
fn a_sensitive_figure_is_left_out_but_its_action_is_not() {
    let project = change(
        &[("node_count     = 3", "node_count = sensitive(3)")],
        &[("(3)", "(4)")],
    );
    let pool = &compare(&project, &[]).json()["changes"][1];
    assert_eq!(pool["action"], "scaled");
    assert_eq!(
        pool["after"],
        json!({"nodes": null, "vcpus": null, "addresses": null})
    );
}

#[test]
fn a_plan_gives_a_review_too() {
    let project = Project::copy_of(&crate::support::fixture("plans/change"));
    let report = project.check("after --plan replace.json").json();
    assert_eq!(report["changes"][0]["action"], "replaced");
}
