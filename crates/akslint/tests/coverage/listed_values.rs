//! A missing variable or the workspace gets a run for each value that the code lists.

use akslint::{Report, Severity};

use super::{
    SUBNET, assert_errors, assert_silent, environments, environments_with, root_with_subnet,
};
use crate::linked::{Files, NETWORK, assert_undecided, cluster, nodes, subnets};

const STAGES: &str = "variable \"stage\" {}\nlocals { nodes = { dev = 3, prod = 9 } }\n";

/// A root that has `more`, and whose node count is the expression `count`. Nine nodes do not fit.
fn root(count: &str, more: &str) -> Files {
    Files::default().with(
        "main.tf",
        root_with_subnet().replace("var.nodes", count) + more,
    )
}

fn validated(condition: &str) -> Report {
    let variable = format!(
        "variable \"stage\" {{\ntype = string\nvalidation {{ condition = {condition} }}\n}}\n\
         locals {{ stages = [\"dev\", \"prod\"] }}"
    );
    root("var.stage == \"prod\" ? 9 : 3", &variable).check()
}

#[track_caller]
fn assert_only_prod_fails(report: &Report, what: &str) {
    assert_eq!(environments(report), ["stage=dev", "stage=prod"], "{what}");
    assert_eq!(
        environments_with(report, Severity::Error),
        ["stage=prod"],
        "{what}"
    );
    assert!(
        report.undecided.is_empty(),
        "{what}: {:#?}",
        report.undecided
    );
}

#[test]
fn a_validation_lists_the_values() {
    for condition in [
        r#"contains(["dev", "prod"], var.stage)"#,
        "contains(local.stages, lower(var.stage))",
        r#"var.stage == "dev" || "prod" == var.stage"#,
        r#"can(regex("^(dev|prod)$", var.stage))"#,
        r#"length(regexall("^dev$|^prod$", var.stage)) > 0"#,
        r#"var.stage != "" && contains(local.stages, var.stage)"#,
        "can({ dev = 1, prod = 2 }[var.stage])",
    ] {
        assert_only_prod_fails(&validated(condition), condition);
    }
}

#[test]
fn a_validation_that_allows_other_values_leaves_them_undecided() {
    for condition in [
        r#"var.stage != "prod""#,
        r#"can(regex("^[a-z]{3,4}$", var.stage))"#,
        r#"var.stage == "dev" || startswith(var.stage, "pr")"#,
    ] {
        let report = validated(condition);
        assert_errors(&report, &[]);
        assert_undecided(&report, "`stage` has no value");
    }
}

#[test]
fn the_keys_of_a_map_list_the_values() {
    let module = "variable \"key\" {}\noutput \"nodes\" { value = { dev = 3, prod = 9 }[var.key] }";
    let more = format!("{STAGES}module \"m\" {{\nsource = \"./m\"\nkey = var.stage\n}}");
    for count in [
        "local.nodes[var.stage]",
        "lookup(local.nodes, lower(var.stage))",
        "{ aks-dev = 3, aks-prod = 9, db-test = 1 }[\"aks-${var.stage}\"]",
        "module.m.nodes",
        "var.stage == \"dev\" ? 3 : { prod = 9 }[var.stage]",
        "var.stage == \"gone\" ? local.nodes[var.stage] + 1 : local.nodes[var.stage]",
        "local.nodes[var.stage] * { dev = 1, prod = 1, test = 1 }[var.stage]",
        "yamldecode(file(\"${path.module}/stages/${var.stage}.yaml\")).nodes",
    ] {
        let files = root(count, &more)
            .with("m/main.tf", module)
            .with("stages/dev.yaml", "nodes: 3")
            .with("stages/prod.yaml", "nodes: 9");
        assert_only_prod_fails(&files.check(), count);
    }
}

#[test]
fn with_a_fallback_the_other_values_stay_undecided() {
    for count in [
        "lookup(local.nodes, var.stage, 50)",
        "try(local.nodes[var.stage], 50)",
        "startswith(var.stage, \"pr-\") ? 50 : local.nodes[var.stage]",
    ] {
        let report = root(count, STAGES).check();
        assert_eq!(
            environments(&report),
            ["-", "stage=dev", "stage=prod"],
            "{count}"
        );
        assert_eq!(
            environments_with(&report, Severity::Error),
            ["stage=prod"],
            "{count}"
        );
        assert_undecided(&report, "`stage` has no value");
    }
}

#[test]
fn there_is_one_run_unless_a_figure_depends_on_a_few_public_names() {
    let many: Vec<_> = (0..17).map(|key| format!("k{key} = {key}")).collect();
    let secret = STAGES.replace("{}", "{ sensitive = true }");
    let named = root_with_subnet().replace("\"aks\"", "\"aks-${local.nodes[var.stage]}\"");
    for files in [
        Files::default().with("main.tf", named + STAGES),
        root(&format!("{{ {} }}[var.stage]", many.join(", ")), STAGES),
        root("local.nodes[var.stage]", &secret),
        root("sensitive(local.nodes)[var.stage]", STAGES),
        root("var.big ? 9 : 3", "variable \"big\" { type = bool }"),
    ] {
        let report = files.check();
        assert_eq!(environments(&report), ["-"]);
        assert_errors(&report, &[]);
    }
}

#[test]
fn flags_choose_one_value() {
    let project = root("local.nodes[var.stage]", STAGES).on_disk();
    for (flag, status) in [
        ("--var=stage=dev", 0),
        ("--environment=dev", 0),
        ("--environment=stage=prod", 1),
    ] {
        assert_eq!(project.run(&["check", flag]).status, status, "{flag}");
    }
}

#[test]
fn each_workspace_that_is_a_key_is_checked() {
    let files = root("local.nodes[terraform.workspace]", STAGES);
    let report = files.check();
    assert_eq!(environments(&report), ["workspace=dev", "workspace=prod"]);
    assert_eq!(
        environments_with(&report, Severity::Error),
        ["workspace=prod"]
    );
    assert!(report.undecided.is_empty());
    assert_eq!(files.on_disk().run(&["check", "--workspace=dev"]).status, 0);

    let report = root("lookup(local.nodes, terraform.workspace, 2)", STAGES).check();
    assert_eq!(nodes(&report), [2, 3, 9].map(Some));
    assert_undecided(&report, "`default` and the workspaces that the code lists");
}

#[test]
fn an_environment_takes_the_value_that_it_is_named_after() {
    let files = root("local.nodes[var.stage] - var.nodes", STAGES);
    let with_dev = files.with("dev.tfvars", "nodes = -4");
    let report = with_dev.clone().with("prod.tfvars", "nodes = 0").check();
    assert_eq!(environments(&report), ["dev.tfvars", "prod.tfvars"]);
    assert_eq!(nodes(&report), [7, 9].map(Some));
    assert_eq!(environments_with(&report, Severity::Error), ["prod.tfvars"]);

    let report = with_dev.clone().with("sandbox.tfvars", "nodes = 0").check();
    assert_eq!(
        environments(&report),
        ["stage=prod", "dev.tfvars", "sandbox.tfvars"]
    );
    assert_errors(&report, &[]);

    let report = with_dev.with("non-prod.tfvars", "nodes = 0").check();
    assert_errors(&report, &[]);
    assert_eq!(
        environments_with(&report, Severity::Warning),
        ["non-prod.tfvars"]
    );
}

#[test]
fn so_does_a_root() {
    let (_, text) = root("local.nodes[var.stage]", STAGES).0.remove(0);
    let report = Files::default().with("live/dev/aks/main.tf", text).check();
    assert_eq!(nodes(&report), [Some(3)]);
    assert_silent(&report);
}

#[test]
fn the_only_environment_is_checked_with_each_value() {
    let more = format!("{STAGES}variable \"extra\" {{}}");
    let files = root("local.nodes[var.stage] + var.extra", &more).with("eu.tfvars", "extra = 1");
    assert_eq!(
        environments_with(&files.check(), Severity::Error),
        ["eu.tfvars + stage=prod"]
    );

    let report = files.with("us.tfvars", "extra = -2").check();
    assert_eq!(report.runs.len(), 4);
    assert_errors(&report, &[]);
    assert_eq!(
        environments_with(&report, Severity::Warning),
        ["eu.tfvars + stage=prod"]
    );
}

#[test]
fn a_fault_that_needs_two_independent_lists_only_warns() {
    let more = format!("{STAGES}variable \"zone\" {{}}");
    let report = root(
        "{ dev = 1, prod = 3 }[var.stage] * { a = 1, b = 3 }[var.zone]",
        &more,
    )
    .check();
    assert_eq!(report.runs.len(), 4);
    assert_errors(&report, &[]);
    assert_eq!(
        environments_with(&report, Severity::Warning),
        ["stage=prod + zone=b"]
    );

    // Here the map says which go together.
    let count = "{ dev = { a = 1 }, prod = { a = 3, b = 9 } }[var.stage][var.zone]";
    let report = root(count, &more).check();
    assert_eq!(report.runs.len(), 3);
    assert_eq!(
        environments_with(&report, Severity::Error),
        ["stage=prod + zone=b"]
    );
}

#[test]
fn a_key_for_shared_settings_only_warns() {
    let report = root("{ default = 9, prod = 3 }[var.stage]", STAGES).check();
    assert_errors(&report, &[]);
    assert_eq!(
        environments_with(&report, Severity::Warning),
        ["stage=default"]
    );
}

#[test]
fn two_roots_are_paired_by_the_value() {
    let ranges = r#"{ dev = "10.1.0.0/25", prod = "10.1.0.0/23" }[var.stage]"#;
    let aks = super::root_with_lookup().replace("var.nodes", "local.nodes[var.stage]");
    let report = Files::default()
        .with(
            "net/main.tf",
            SUBNET.replace("\"10.1.0.0/24\"", ranges) + STAGES,
        )
        .with("aks/main.tf", aks + STAGES)
        .check();
    assert_eq!(
        subnets(&report),
        ["net 10.1.0.0/25 124", "net 10.1.0.0/23 310"]
    );
}

#[test]
fn a_state_of_no_known_value_still_gives_what_all_values_share() {
    let other = "resource \"azurerm_subnet\" \"other\" {\n\
        address_prefixes = [\"10.1.${local.nodes[var.stage]}.0/24\"]\n}\n";
    let state = "data \"terraform_remote_state\" \"net\" {\nbackend = \"local\"\n\
        config = { path = \"../net/terraform.tfstate\" }\n}";
    let aks = cluster("data.terraform_remote_state.net.outputs.subnet_id") + state;
    let report = Files::default()
        .with("net/main.tf", format!("{NETWORK}{other}{STAGES}"))
        .with("aks/main.tf", aks)
        .check();
    assert_eq!(subnets(&report), ["net 10.1.0.0/24 93"]);
}
