//! Finding a plan's root, and plans that were made from something else.

use std::fs;

use serde_json::{Value, json};

use super::{check, column, each, edit, findings, recorded, with_configuration};
use crate::support::{Project, fixture};

/// What `plan-mismatch` says, after one edit of the `modules` fixture.
fn after_edit(file: &str, old: &str, new: &str) -> Vec<String> {
    let project = with_configuration("modules");
    edit(&project, file, old, new);
    let report = check(&project, "plan.json");
    assert_eq!(column(&report, "pools", "max_nodes"), json!([9, 12]));
    assert!(each(&report, "subnets").any(|it| it["required"] == 310 && it["usable"] == 251));
    mismatches(&report)
}

fn mismatches(report: &Value) -> Vec<String> {
    let found = each(report, "findings").filter(|it| it["rule"] == "plan-mismatch");
    found
        .map(|it| it["message"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn an_edit_after_the_plan_is_reported_and_the_plan_is_checked() {
    let edits = [
        (
            "aks/main.tf",
            "var.web_nodes",
            "40",
            "has 12 for `node_count`, where the configuration has 40",
        ),
        (
            "network/main.tf",
            "0.0/24",
            "0.0/22",
            "has another value for `address_prefixes`",
        ),
        (
            "aks/main.tf",
            "var.max_pods",
            "50",
            "does not set `default_node_pool.max_pods`",
        ),
        (
            "aks/main.tf",
            "node_count            = var.web_nodes",
            "",
            "sets `node_count`",
        ),
        (
            "network/main.tf",
            "count                = 2",
            "count = 3",
            "lacks this resource",
        ),
        (
            "network/main.tf",
            r#""azurerm_subnet" "spare""#,
            r#""other" "spare""#,
            "has this resource",
        ),
    ];
    for (file, old, new, message) in edits {
        let found = after_edit(file, old, new);
        assert!(
            found.iter().all(|it| it.contains(message)) && !found.is_empty(),
            "{found:?}"
        );
    }
}

#[test]
fn a_link_that_was_edited_after_the_plan_is_reported() {
    let found = after_edit(
        "network/main.tf",
        "= azurerm_subnet.nodes.id",
        "= azurerm_subnet.spare[0].id",
    );
    assert!(
        found[0].contains("`default_node_pool.vnet_subnet_id`"),
        "{found:?}"
    );
}

#[test]
fn what_the_provider_normalises_is_no_mismatch() {
    assert_eq!(
        after_edit("aks/main.tf", "westeurope", "West Europe"),
        [""; 0]
    );
    assert_eq!(after_edit("aks/main.tf", r#"["3"]"#, "[3]"), [""; 0]);
}

#[test]
fn another_workspace_is_a_mismatch_until_it_is_named() {
    let project = with_configuration("modules");
    edit(
        &project,
        "aks/main.tf",
        "var.web_nodes",
        r#"terraform.workspace == "prod" ? 12 : 1"#,
    );
    assert_eq!(mismatches(&check(&project, "plan.json")).len(), 1);
    let named = project.run(&["--format=json", "--plan=plan.json", "--workspace=prod"]);
    assert_eq!(mismatches(&named.json()), [""; 0]);
}

#[test]
fn a_flag_cannot_change_a_plan() {
    let project = with_configuration("modules");
    let with = |flag| {
        project
            .run(&["--format=json", "--plan=plan.json", flag])
            .json()
    };
    assert_eq!(mismatches(&with("--var=web_nodes=12")), [""; 0]);
    let message = "plan.json was made with another value for `web_nodes`";
    assert_eq!(mismatches(&with("--var=web_nodes=1")), [message]);
    let outcome = project.run(&["plan.json", "--plan=plan.json", "--var=web_nodes=1"]);
    assert_eq!(outcome.status, 2);
}

#[test]
fn a_plan_of_no_root_is_checked_alone_with_a_warning() {
    let project = with_configuration("lookup");
    project.write("plan.json", recorded("modules/plan.json").to_string());
    let report = check(&project, "plan.json");
    assert_eq!(
        findings(&report),
        ["plan-mismatch plan.json:1", "subnet-capacity plan.json:1"]
    );
}

#[test]
fn roots_of_one_shape_are_told_apart_by_their_values() {
    let text = fs::read_to_string(fixture("plans/lookup/main.tf")).unwrap();
    let project = Project::with(&[("dev/main.tf", &text), ("prod/main.tf", &text)]);
    for path in ["plan.json", "prod/plan.json"] {
        project.write(path, recorded("lookup/plan.json").to_string());
    }
    let tie = project.run(&["--plan=plan.json"]);
    assert_eq!(tie.status, 2);
    assert!(
        tie.stderr
            .contains("fits the roots dev and prod equally well")
    );
    assert_eq!(
        column(&check(&project, "prod/plan.json"), "runs", "root")[0],
        "prod"
    );

    edit(&project, "dev/main.tf", "= 10", "= 1");
    assert_eq!(
        findings(&check(&project, "plan.json")),
        ["subnet-capacity prod/main.tf:3"]
    );
}

#[test]
fn a_terragrunt_unit_is_found_by_its_inputs() {
    let project = Project::with(&[]);
    for file in ["main.tf", "aks/main.tf", "network/main.tf"] {
        let text = fs::read(fixture("plans/modules").join(file)).unwrap();
        project.write(format!("module/{file}"), text);
    }
    for (unit, nodes) in [("dev", 1), ("prod", 9)] {
        let source = "terraform {\n  source = \"../module\"\n}";
        let text = format!("{source}\ninputs = {{ system_nodes = {nodes}, web_nodes = 12 }}\n");
        project.write(format!("{unit}/terragrunt.hcl"), text);
    }
    project.write("plan.json", recorded("modules/plan.json").to_string());
    let report = check(&project, "plan.json");
    assert_eq!(column(&report, "runs", "root")[0], "prod");
    assert!(super::related(&report).contains(&"prod/terragrunt.hcl:4".to_owned()));
}
