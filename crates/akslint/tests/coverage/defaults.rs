//! A fault that needs defaults which nobody deploys is a warning.

use akslint::{Report, Severity};

use super::{
    SUBNET, assert_errors, assert_silent, root_with_lookup, root_with_subnet, rules, with_default,
};
use crate::linked::{Files, assert_undecided, cluster};

fn too_large() -> Files {
    Files::default().with("main.tf", with_default(&root_with_subnet(), 9))
}

#[track_caller]
fn assert_only_warns(report: &Report) {
    assert_errors(report, &[]);
    assert_eq!(rules(report, Severity::Warning), ["subnet-capacity"]);
}

#[test]
fn a_default_that_every_environment_overrides_only_warns() {
    let files = too_large()
        .with("dev.tfvars", "nodes = 1")
        .with("prod.tfvars", "nodes = 3");
    assert_only_warns(&files.check());
}

#[test]
fn it_is_an_error_if_one_environment_keeps_the_default() {
    let files = too_large().with("dev.tfvars", "nodes = 1");
    for prod in ["subnet_id = null", "nodes = 9"] {
        assert_errors(
            &files.clone().with("prod.tfvars", prod).check(),
            &["subnet-capacity"],
        );
    }
}

#[test]
fn a_value_in_terraform_tfvars_is_no_default() {
    let files = too_large()
        .with("terraform.tfvars", "nodes = 10")
        .with("prod.tfvars", "nodes = 3");
    assert_errors(&files.check(), &["subnet-capacity"]);
}

#[test]
fn the_default_need_not_be_one_that_the_finding_points_at() {
    let root = root_with_subnet().replace("var.nodes", "9").replace(
        "{ network_plugin = \"azure\" }",
        "{\nnetwork_plugin = \"azure\"\nnetwork_plugin_mode = var.mode\n}",
    );
    let files = Files::default()
        .with("main.tf", root + "variable \"mode\" { default = null }")
        .with("prod.tfvars", "mode = \"overlay\"");
    assert_only_warns(&files.check());
}

#[test]
fn an_example_var_file_overrides_only_what_it_changes() {
    let with_example = |values| too_large().with("terraform.tfvars.example", values).check();
    assert_only_warns(&with_example("nodes = 3"));
    assert_errors(&with_example("nodes = 9"), &["subnet-capacity"]);
}

#[test]
fn the_defaults_of_one_root_neither_fail_nor_hide_the_subnet_of_another() {
    let with_prod = |values| {
        Files::default()
            .with("net/main.tf", SUBNET)
            .with("aks/main.tf", with_default(&root_with_lookup(), 50))
            .with("aks/prod.tfvars", values)
            .check()
    };
    assert_only_warns(&with_prod("nodes = 3"));
    assert_errors(&with_prod("nodes = 9"), &["subnet-capacity"]);
}

#[test]
fn the_defaults_of_a_module_that_only_examples_call_only_warn() {
    let with_example = |root: u32, example: &str| {
        Files::default()
            .with("main.tf", with_default(&root_with_subnet(), root))
            .with(
                "examples/a/main.tf",
                format!("module \"aks\" {{\nsource = \"../..\"\n{example}\n}}"),
            )
            .check()
    };
    assert_silent(&with_example(2, "nodes = 3"));
    assert_only_warns(&with_example(9, "nodes = 3"));
    assert_eq!(with_example(9, "").findings.len(), 1);
}

#[test]
fn a_cluster_that_only_a_default_turns_off_is_undecided() {
    let root = cluster("null").replacen("{\n  name ", "{\n  count = var.on ? 1 : 0\n  name ", 1);
    let files = Files::default().with("main.tf", root + "variable \"on\" { default = false }");
    assert_undecided(&files.check(), "while the variables keep their defaults");
}
