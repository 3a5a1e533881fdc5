//! An example var file supplies the required variables that nothing else does.

use akslint::Severity;

use super::{
    LOOKUP, SUBNET, assert_errors, assert_silent, environments, environments_with,
    root_without_nodes, rules,
};
use crate::linked::{Files, assert_undecided, cluster, nodes};

const EXAMPLE: &str = "terraform.tfvars.example";

fn with_example(path: &str, values: &str) -> Files {
    Files::default()
        .with("main.tf", root_without_nodes())
        .with(path, values)
}

#[test]
fn a_fault_that_needs_the_example_only_warns() {
    for path in [
        EXAMPLE,
        "example.tfvars",
        "env/prod.tfvars.sample",
        "terraform.tfvars.dist",
    ] {
        let report = with_example(path, "\u{feff}nodes = 9\r\n").check();
        assert_errors(&report, &[]);
        assert_eq!(environments_with(&report, Severity::Warning), [path]);
        assert!(report.findings[0].help.contains("example var file"));
        assert!(report.undecided.is_empty() && report.unclaimed_var_files.is_empty());
    }
}

#[test]
fn the_summary_says_that_an_example_passed() {
    let output = with_example(EXAMPLE, "nodes = 3")
        .on_disk()
        .run(&["check"])
        .stdout;
    assert!(
        output.contains("with example values: no problems"),
        "{output}"
    );
}

#[test]
fn a_fault_that_does_not_need_it_stays_an_error() {
    let root = root_without_nodes().replace("Standard_D4s_v5", "Standard_DS1_v2");
    let report = with_example(EXAMPLE, "nodes = 9")
        .with("main.tf", root)
        .check();
    assert_errors(&report, &["vm-size-minimum"]);
    assert!(rules(&report, Severity::Warning).contains(&"subnet-capacity"));
}

#[test]
fn it_gives_no_error_in_the_subnet_of_another_root() {
    let aks = cluster("data.azurerm_subnet.nodes.id").replace("default = 2", "") + LOOKUP;
    let report = Files::default()
        .with("net/main.tf", SUBNET)
        .with("aks/main.tf", aks)
        .with("aks/terraform.tfvars.example", "nodes = 9")
        .check();
    assert_errors(&report, &[]);
    assert_eq!(rules(&report, Severity::Warning), ["subnet-capacity"]);
}

#[test]
fn real_values_win() {
    let files = with_example(EXAMPLE, "nodes = 9\nextra = 1");
    let report = files.clone().with("terraform.tfvars", "nodes = 3").check();
    assert_eq!(environments(&report), ["-"]);
    assert_silent(&report);

    let root = root_without_nodes().replace("= var.nodes", "= var.nodes + var.extra");
    let report = files
        .with("main.tf", root + "variable \"extra\" { default = 5 }")
        .with("terraform.tfvars", "subnet_id = null")
        .check();
    assert_eq!(nodes(&report), [Some(14)]);
}

#[test]
fn a_backup_or_a_broken_example_is_not_used() {
    for (path, values) in [
        ("terraform.tfvars.bak", "nodes = 9"),
        (EXAMPLE, "nodes = <number>"),
    ] {
        let report = with_example(path, values).check();
        assert_errors(&report, &[]);
        assert_undecided(&report, "`nodes` has no value");
    }
}

#[test]
fn under_base_only_a_change_of_the_code_is_an_error() {
    let root = root_without_nodes().replace("\"aks\"", "var.name") + "variable \"name\" {}";
    let project = with_example(EXAMPLE, "nodes = 3\nname = \"a\"")
        .with("main.tf", &*root)
        .on_disk();
    for command in ["init --quiet", "add .", "commit --quiet --message=base"] {
        project.git(command);
    }
    let status = || project.run(&["check", "--base=HEAD"]).status;
    project.write(EXAMPLE, "nodes = 3\nname = \"b\"");
    assert_eq!(status(), 0);
    project.write("main.tf", root.replace("\"rg\"", "\"other\""));
    assert_eq!(status(), 1);

    project.write("main.tf", &root);
    std::fs::remove_file(project.path().join(EXAMPLE)).unwrap();
    let outcome = project.run(&["check", "--base=HEAD", "--fail-on=warning"]);
    assert!(
        outcome.status == 0 && !outcome.stdout.contains("delete"),
        "{outcome:?}"
    );
}
