//! Which findings are new, and how the others are shown.

use akslint::{Checker, Format, Threshold};
use serde_json::json;

use super::*;

const CAPACITY: &[&str] = &["subnet-capacity"];
const TOO_MANY: Edit<'_> = ("node_count     = 3", "node_count     = 20");
const FROM_VARIABLE: [Edit<'_>; 2] = [
    ("node_count     = 3", "node_count     = var.nodes"),
    ("#end", "variable \"nodes\" {}"),
];

fn scaled(old: u32, new: u32) -> Project {
    let [old, new] = [old, new].map(|nodes| format!("node_count     = {nodes}"));
    change(&[(TOO_MANY.0, &old)], &[(&old, &new)])
}

#[test]
fn only_a_new_or_growing_overage_fails() {
    for (old, new, status, new_rules, old_rules) in [
        (3, 20, 1, CAPACITY, &[][..]),
        (20, 21, 1, CAPACITY, &[]),
        (8, 9, 1, CAPACITY, &[]),
        (20, 20, 0, &[], CAPACITY),
        (20, 15, 0, &[], CAPACITY),
        (20, 8, 0, &[], &["subnet-headroom"]),
        (20, 3, 0, &[], &[]),
    ] {
        let outcome = compare(&scaled(old, new), &[]);
        assert_new_and_old(&outcome, new_rules, old_rules);
        assert_eq!(outcome.status, status, "{old} to {new}");
    }
}

#[test]
fn another_problem_under_the_same_rule_is_new() {
    for (valid, old, new, rule) in [
        (
            "max_pods       = 30",
            "max_pods = 300",
            "max_pods = 9",
            "max-pods",
        ),
        (
            "#pool",
            "os_disk_size_gb = 4096",
            "os_disk_size_gb = 20",
            "os-disk-size",
        ),
        (
            "Standard_D4s_v5",
            "Standard_A1_v2",
            "Standard_B1ls",
            "vm-size-minimum",
        ),
    ] {
        let project = change(&[(valid, old)], &[(old, new)]);
        assert_new_and_old(&compare(&project, &["--select", rule]), &[rule], &[]);
    }
}

#[test]
fn a_worse_finding_says_what_it_was() {
    let report = compare(&scaled(20, 21), &[]).json();
    let help = report["findings"][0]["help"].as_str().unwrap();
    assert!(
        help.contains("before this change: the subnet is too small: (20 nodes"),
        "{help}"
    );
}

#[test]
fn a_higher_severity_is_worse_and_a_lower_one_is_not() {
    let only = ["--select", "pool-node-limit", "--fail-on", "warning"];
    assert_new_and_old(
        &compare(&scaled(1000, 1001), &only),
        &["pool-node-limit"],
        &[],
    );
    assert_new_and_old(
        &compare(&scaled(1001, 1000), &only),
        &[],
        &["pool-node-limit"],
    );
    assert_new_and_old(
        &compare(&scaled(1200, 1100), &only),
        &[],
        &["pool-node-limit"],
    );
}

#[test]
fn a_sensitive_overage_is_compared_and_never_printed() {
    let secret = "variable \"nodes\" {\n sensitive = true\n default = 23\n}";
    let project = change(&[FROM_VARIABLE[0], ("#end", secret)], &[("= 23", "= 29")]);
    let outcome = compare(&project, &[]);
    assert_new_and_old(&outcome, CAPACITY, &[]);
    assert!(!outcome.stdout.contains(" nodes +"), "{}", outcome.stdout);
    assert_eq!(outcome.json()["base"]["subnets"], json!([]));
}

#[test]
fn moved_lines_and_renamed_files_are_no_change() {
    let twin = edited(NETWORK, &[("\"nodes\"", "\"twin\"")]);
    let cluster = edited(CLUSTER, &[TOO_MANY]);
    let project = repository(&[("main.tf", &format!("{NETWORK}{twin}{cluster}"))]);
    rename(&project, "main.tf", "network.tf");
    project.write("network.tf", format!("\n\n{twin}{NETWORK}"));
    project.write("aks.tf", cluster);
    let outcome = compare(&project, &["--fail-on", "undecided"]);
    assert_eq!(rules(&outcome.json()["base"]["findings"]).len(), 2);
    assert_eq!(outcome.status, 0, "{}", outcome.stdout);
    // A file that the base lacks still selects its root there.
    assert_eq!(compare(&project, &["aks.tf"]).status, 0);
}

#[test]
fn moved_blocks_are_no_change() {
    // The names in Azure are unknown, so only `moved` blocks can pair the resources.
    let inner = config(&[
        TOO_MANY,
        ("name                 = \"nodes\"", "name = var.name"),
        ("name                = \"main\"", "name = var.name"),
        ("#end", "variable \"name\" {}"),
    ]);
    let call = |name, more| {
        format!(
            "variable \"name\" {{}}\nmodule \"{name}\" {{\n source = \"./m\"\n name = var.name\n {more}\n}}\n"
        )
    };
    let moved = |from, to| format!("moved {{\n from = {from}\n to = {to}\n}}\n");
    let (counted, keyed) = ("count = 1", "for_each = toset([\"a.b\"])");
    let into_module = moved("azurerm_subnet.nodes", "module.a.azurerm_subnet.nodes");
    for (old, new, blocks) in [
        (inner.clone(), call("a", ""), into_module.clone()),
        (
            inner.clone(),
            call("b", counted),
            into_module + &moved("module.a", "module.b[0]"),
        ),
        (
            call("a", counted),
            call("b", counted),
            moved("module.a", "module.b"),
        ),
        (
            call("a", counted),
            call("a", keyed),
            moved("module.a[0]", "module.a[\"a.b\"]"),
        ),
    ] {
        let project = repository(&[("main.tf", &old)]);
        project.write("m/main.tf", &inner);
        commit(&project);
        project.write("main.tf", &new);
        let only = ["main.tf", "--select", "subnet-capacity"];
        assert_new_and_old(&compare(&project, &only), CAPACITY, &[]);
        project.write("moved.tf", blocks);
        assert_new_and_old(&compare(&project, &only), &[], CAPACITY);
    }
}

#[test]
fn a_resource_may_gain_count_with_no_moved_block() {
    let project = change(&[TOO_MANY], &[("#cluster", "count = 1")]);
    assert_new_and_old(&compare(&project, &[]), &[], CAPACITY);
}

#[test]
fn a_cycle_of_moved_blocks_ends() {
    let cycle = "moved {\n from = azurerm_subnet.nodes.a\n to = azurerm_subnet.nodes\n}";
    assert_new_and_old(
        &compare(&change(&[TOO_MANY], &[("#end", cycle)]), &[]),
        &[],
        CAPACITY,
    );
}

fn with_environment() -> Project {
    let files = [
        ("aks/main.tf", &*config(&FROM_VARIABLE)),
        ("aks/dev.tfvars", "nodes = 20"),
    ];
    repository(&files)
}

#[test]
fn the_same_finding_in_a_new_environment_is_new() {
    let project = with_environment();
    project.write("aks/prod.tfvars", "nodes = 20");
    let report = compare(&project, &[]).json();
    assert_eq!(
        report["findings"][0]["environments"],
        json!(["aks/prod.tfvars"])
    );
    assert_eq!(
        report["base"]["findings"][0]["environments"],
        json!(["aks/dev.tfvars"])
    );
    project.git("add --all");
    for flag in [["--environment", "prod"], ["--var-file", "aks/prod.tfvars"]] {
        assert_new_and_old(&compare(&project, &flag), CAPACITY, &[]);
    }
}

#[test]
fn a_renamed_environment_or_root_is_not_new() {
    let project = with_environment();
    rename(&project, "aks/dev.tfvars", "aks/test.tfvars");
    assert_new_and_old(&compare(&project, &[]), &[], CAPACITY);
    rename(&project, "aks", "live");
    assert_new_and_old(&compare(&project, &[]), &[], CAPACITY);
    assert_new_and_old(&compare(&project, &["live"]), &[], CAPACITY);
}

#[test]
fn a_root_that_the_base_lacks_is_new() {
    let project = with_environment();
    project.write(
        "copy/main.tf",
        config(&[TOO_MANY, ("\"aks\"", "\"other\"")]),
    );
    assert_new_and_old(&compare(&project, &["copy"]), CAPACITY, &[]);
    assert_new_and_old(&compare(&project, &[]), CAPACITY, CAPACITY);

    let project = repository(&[("aks/README.md", "")]);
    project.write("aks/main.tf", config(&[TOO_MANY]));
    assert_new_and_old(&compare(&project, &["aks"]), CAPACITY, &[]);
}

#[test]
fn a_flag_may_set_a_variable_that_the_base_lacks() {
    let project = change(&[], &FROM_VARIABLE);
    assert_new_and_old(&compare(&project, &["--var", "nodes=20"]), CAPACITY, &[]);
}

#[test]
fn both_sides_use_the_current_akslint_toml() {
    let project = with_environment();
    project.write("aks/prod.tfvars", "nodes = 20");
    let entries = ["dev", "prod"].map(|name| {
        format!("[[environments]]\nname = \"{name}\"\nroot = \"aks\"\nvar-files = [\"aks/{name}.tfvars\"]\n")
    });
    project.write("akslint.toml", entries.concat());
    project.git("add --all");
    let report = compare(&project, &[]).json();
    assert_eq!(report["findings"][0]["environments"], json!(["prod"]));
    assert_eq!(
        report["base"]["findings"][0]["environments"],
        json!(["dev"])
    );
}

#[test]
fn only_a_new_undecided_check_fails() {
    let strict = ["--fail-on", "undecided"];
    assert_eq!(compare(&change(&[], &FROM_VARIABLE), &strict).status, 1);
    let outcome = compare(&change(&FROM_VARIABLE, &[("#cluster", "")]), &strict);
    assert_eq!(outcome.status, 0, "{}", outcome.stdout);
    assert!(rules(&outcome.json()["base"]["undecided"]).contains(&"subnet-capacity"));
}

#[test]
fn a_file_that_never_parsed_is_old() {
    let project = repository(&[("main.tf", &config(&[])), ("old/main.tf", "a = = 1")]);
    assert_new_and_old(&compare(&project, &[]), &[], &["syntax"]);
    project.write("broken.tf", "a = = 1");
    assert_new_and_old(&compare(&project, &[]), &["syntax"], &["syntax"]);
}

#[test]
fn every_format_counts_what_it_leaves_out() {
    let project = scaled(20, 20);
    for format in Format::ALL.iter().filter(|it| **it != Format::Json) {
        let outcome = project.run(&["--base", "main", "--format", format.name()]);
        assert_eq!(outcome.status, 0);
        assert!(
            outcome.stdout.contains("1 error already in the base"),
            "{}",
            outcome.stdout
        );
        assert!(
            !outcome.stdout.contains("is too small:"),
            "{}",
            outcome.stdout
        );
    }
}

#[test]
fn the_change_in_a_subnet_is_shown() {
    let project = scaled(3, 5);
    let side =
        |required| json!({"prefixes": ["10.64.0.0/24"], "usable": 251, "required": required});
    assert_eq!(
        compare(&project, &[]).json()["base"]["subnets"],
        json!([{
            "root": ".", "environment": null, "resource": "azurerm_subnet.nodes",
            "before": side(124), "after": side(186),
        }])
    );
    let output = |format| project.run(&["--base", "main", "--format", format]).stdout;
    assert_eq!(
        output("human").split_once("\n\n").unwrap().1,
        "Subnets that this change affects\n  \
         Subnet                Range         Needed before  Needed now\n  \
         azurerm_subnet.nodes  10.64.0.0/24     124 of 251  186 of 251\n\n\
         Checked 1 cluster, 1 pool and 1 subnet: no new problems\n"
    );
    let row = "| `azurerm_subnet.nodes` | 10.64.0.0/24 | 124 of 251 | 186 of 251 |";
    assert!(output("markdown").contains(row), "{}", output("markdown"));
}

#[test]
fn the_library_compares_too() {
    let project = scaled(20, 20);
    let report = Checker::in_directory(project.path())
        .base("main")
        .check()
        .unwrap();
    assert!(!Threshold::Undecided.is_reached_by(&report));
    let base = report.base.unwrap();
    assert_eq!(
        (base.commit, base.findings.len()),
        (project.git("rev-parse main"), 1)
    );

    let in_memory = Checker::in_memory([("main.tf", config(&[]))]).base("main");
    assert!(
        in_memory
            .check()
            .unwrap_err()
            .to_string()
            .contains("no git revision")
    );
}
