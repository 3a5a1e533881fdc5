//! `--plan`, on the real plans in `fixtures/plans`.

mod bad_input;
mod changes;
mod mismatches;
mod written;

use std::fs;

use akslint::Checker;
use serde_json::{Value, json};

use crate::support::{Outcome, Project, file_and_line, fixture};

/// The configuration in a fixture's `folder`, beside its plans.
fn with_configuration(folder: &str) -> Project {
    Project::copy_of(&fixture(&format!("plans/{folder}")))
}

fn recorded(file: &str) -> Value {
    serde_json::from_slice(&fs::read(fixture(&format!("plans/{file}"))).unwrap()).unwrap()
}

/// The report on `plan` with no configuration.
fn plan_only(plan: &Value) -> Value {
    check(
        &Project::with(&[("plan.json", &plan.to_string())]),
        "plan.json",
    )
}

fn check(project: &Project, plan: &str) -> Value {
    project.run(&["--format=json", "--plan", plan]).json()
}

fn edit(project: &Project, file: &str, old: &str, new: &str) {
    let text = fs::read_to_string(project.path().join(file)).unwrap();
    assert!(text.contains(old), "{file} lacks {old}");
    project.write(file, text.replace(old, new));
}

fn each<'r>(report: &'r Value, list: &str) -> impl Iterator<Item = &'r Value> + use<'r> {
    report[list].as_array().unwrap().iter()
}

/// Each error and warning, as its rule and its location.
fn findings(report: &Value) -> Vec<String> {
    let found = each(report, "findings").filter(|it| it["severity"] != "note");
    let lines = found.map(|it| {
        format!(
            "{} {}",
            it["rule"].as_str().unwrap(),
            file_and_line(&it["location"])
        )
    });
    lines.collect()
}

fn related(report: &Value) -> Vec<String> {
    let related = each(report, "findings").flat_map(|it| each(it, "related"));
    related.map(|it| file_and_line(&it["location"])).collect()
}

fn column(report: &Value, list: &str, key: &str) -> Value {
    each(report, list).map(|it| it[key].clone()).collect()
}

fn change_of<'p>(plan: &'p mut Value, address: &str) -> &'p mut Value {
    let mut changes = plan["resource_changes"].as_array_mut().unwrap().iter_mut();
    &mut changes.find(|it| it["address"] == address).unwrap()["change"]
}

#[test]
fn a_data_source_goes_from_undecided_to_decided() {
    let project = with_configuration("lookup");
    let unplanned = project.run(&["--format=json"]).json();
    assert_eq!(findings(&unplanned), [""; 0]);
    assert!(each(&unplanned, "undecided").any(|it| it["rule"] == "subnet-capacity"));

    let planned = check(&project, "plan.json");
    assert_eq!(findings(&planned), ["subnet-capacity main.tf:3"]);
    for report in [planned, plan_only(&recorded("lookup/plan.json"))] {
        assert_eq!(
            report["findings"]
                .to_string()
                .matches("data.azurerm_subnet.nodes")
                .count(),
            1
        );
        assert_eq!(report["undecided"], json!([]));
        let mut prefixes: Vec<_> = each(&report, "subnets")
            .map(|it| it["prefixes"].to_string())
            .collect();
        prefixes.sort();
        assert_eq!(prefixes, [r#"["10.64.0.0/24"]"#, r#"["10.64.9.0/24"]"#]);
        let outside = each(&report, "pools")
            .find(|it| it["name"] == "batch")
            .unwrap();
        assert_eq!(outside["network_mode"], "overlay");
    }
}

#[test]
fn a_subnet_of_another_root_is_that_roots_unless_the_plan_found_another_range() {
    let project = with_configuration("lookup");
    let subnet = r#"resource "azurerm_subnet" "nodes" {
      name                 = "snet-nodes"
      virtual_network_name = "vnet-hub"
      resource_group_name  = "rg-network"
      address_prefixes     = ["10.64.0.0/24"]
    }"#;
    project.write("network/main.tf", subnet);
    assert_eq!(
        findings(&check(&project, "plan.json")),
        ["subnet-capacity network/main.tf:5"]
    );
    edit(&project, "network/main.tf", "/24", "/22");
    assert_eq!(
        findings(&check(&project, "plan.json")),
        ["subnet-capacity main.tf:3"]
    );
}

#[test]
fn a_subnets_entry_of_the_config_still_applies() {
    let project = with_configuration("lookup");
    let description =
        "[[subnets]]\nreference = \"data.azurerm_subnet.nodes\"\nused-addresses = 100\n";
    project.write("akslint.toml", description);
    let report = check(&project, "plan.json");
    assert!(
        each(&report, "subnets").any(|it| it["required"] == 441),
        "{report}"
    );
}

#[test]
fn the_configuration_gives_links_and_lines_and_the_plan_variables() {
    let project = with_configuration("modules");
    for plan in ["plan.json", "tofu.json"] {
        let report = check(&project, plan);
        assert_eq!(
            column(&report, "runs", "environment"),
            json!(["prod.tfvars"])
        );
        assert_eq!(findings(&report), ["subnet-capacity network/main.tf:12"]);
        assert!(related(&report).contains(&"prod.tfvars:1".to_owned()));
        assert_eq!(column(&report, "pools", "max_nodes"), json!([9, 12]));
        assert_eq!(column(&report, "subnets", "required"), json!([310, 465]));
        assert_eq!(report["undecided"], json!([]));
    }
}

#[test]
fn the_plans_variables_beat_var_files() {
    let project = with_configuration("modules");
    project.write("terraform.tfvars", "web_nodes = 1\n");
    project.write("prod.tfvars", "system_nodes = 1\n");
    let report = check(&project, "plan.json");
    assert_eq!(column(&report, "runs", "environment"), json!([null]));
    assert_eq!(column(&report, "pools", "max_nodes"), json!([9, 12]));
    assert_eq!(findings(&report), ["subnet-capacity network/main.tf:12"]);
    assert!(related(&report).contains(&"main.tf:1".to_owned()));
}

#[test]
fn a_plan_alone_follows_only_unambiguous_references() {
    for plan in ["modules/plan.json", "modules/tofu.json"] {
        let report = plan_only(&recorded(plan));
        assert_eq!(
            column(&report, "findings", "resource")[0],
            "module.network.azurerm_subnet.nodes"
        );
        let subnets = json!(["module.network.azurerm_subnet.nodes", null]);
        assert_eq!(column(&report, "pools", "subnet"), subnets);
        // One `max_pods` is a null variable, and the other is omitted.
        assert_eq!(column(&report, "pools", "max_pods"), json!([30, 30]));
        assert_eq!(column(&report, "pools", "surge"), json!([1, 3]));
        assert!(each(&report, "undecided").any(|it| it["rule"] == "subnet-capacity"));
    }
}

#[test]
fn a_plan_shows_what_a_remote_module_makes() {
    let project = with_configuration("modules");
    fs::remove_dir_all(project.path().join("aks")).unwrap();
    edit(&project, "main.tf", "./aks", "acme/aks/azurerm");
    let report = check(&project, "plan.json");
    assert_eq!(findings(&report), ["subnet-capacity network/main.tf:12"]);
    assert!(related(&report).contains(&"main.tf:18".to_owned()));
    // Only the call says which of the spare subnets is meant.
    assert_eq!(column(&report, "subnets", "required"), json!([310, 465]));
    assert_eq!(report["undecided"], json!([]));
}

#[test]
fn a_remote_modules_output_is_a_link_if_it_has_one_source() {
    let project = with_configuration("modules");
    fs::remove_dir_all(project.path().join("network")).unwrap();
    edit(&project, "main.tf", "./network", "acme/network/azurerm");
    let report = check(&project, "plan.json");
    assert_eq!(findings(&report), ["subnet-capacity main.tf:14"]);
    assert_eq!(column(&report, "subnets", "required"), json!([310]));
}

#[test]
fn a_registry_module_gives_the_links_that_dynamic_blocks_hide() {
    let project = with_configuration("registry");
    fs::remove_dir_all(project.path().join("aks")).unwrap();
    edit(&project, "main.tf", "./aks", "Azure/aks/azurerm");
    let report = check(&project, "plan.json");
    assert_eq!(findings(&report), ["subnet-capacity main.tf:5"]);
    assert!(related(&report).contains(&"main.tf:10".to_owned()));

    let report = plan_only(&recorded("registry/plan.json"));
    assert_eq!(findings(&report), [""; 0]);
    assert_eq!(column(&report, "pools", "max_pods"), json!([null]));
}

#[test]
fn the_plan_expands_what_the_configuration_cannot() {
    let project = with_configuration("modules");
    edit(
        &project,
        "main.tf",
        r#"toset(["blue"])"#,
        "provider::acme::colours()",
    );
    let report = check(&project, "plan.json");
    assert_eq!(findings(&report), ["subnet-capacity network/main.tf:12"]);
    assert_eq!(column(&report, "pools", "max_nodes"), json!([9, 12]));
}

#[test]
fn an_unknown_is_not_an_omission() {
    for report in [
        check(&with_configuration("secret"), "plan.json"),
        plan_only(&recorded("secret/plan.json")),
    ] {
        let late = each(&report, "pools")
            .find(|it| it["name"] == "late")
            .unwrap();
        assert_eq!(late["max_pods"], Value::Null);
        assert!(each(&report, "undecided").any(|it| it["resource"] == late["resource"]));
    }
}

#[test]
fn no_format_shows_a_secret() {
    let project = with_configuration("secret");
    for format in akslint::Format::ALL {
        for path in [".", "plan.json"] {
            let Outcome { status, stdout, .. } = project.run(&[
                path,
                "--plan=plan.json",
                "--verbose",
                "--format",
                format.name(),
            ]);
            assert_eq!(status, 1);
            let mut words = stdout.split(|it: char| !it.is_alphanumeric());
            assert!(!words.any(|it| it == "271" || it == "hunter2"), "{stdout}");
        }
    }
}

#[test]
fn the_library_takes_a_file_or_a_stream() {
    let plan = recorded("modules/plan.json").to_string();
    let from_file = Checker::in_memory([("out/plan.json", &*plan)]).plan("out/plan.json");
    let from_stream =
        Checker::in_directory(fixture("plans/modules")).plan_from("plan", plan.as_bytes());
    for (checker, path) in [
        (from_file, "out/plan.json"),
        (from_stream.unwrap(), "network/main.tf"),
    ] {
        assert_eq!(checker.check().unwrap().findings[0].location.path(), path);
    }
}

#[test]
fn a_plan_settles_what_may_be_disabled_or_excluded() {
    let open = |project: &Project| {
        let report = check(project, "plan.json");
        (
            each(&report, "pools").count(),
            each(&report, "undecided").count(),
        )
    };
    let project = with_configuration("lookup");
    let expected = open(&project);
    let header = "\"azurerm_kubernetes_cluster_node_pool\" \"batch\" {";
    edit(
        &project,
        "main.tf",
        header,
        &format!("{header}\nlifecycle {{ enabled = timestamp() == \"\" }}"),
    );
    assert_eq!(open(&project), expected);
    project.write(
        "terragrunt.hcl",
        "exclude {\nif = run_cmd(\"x\")\nactions = [\"all\"]\n}",
    );
    assert_eq!(open(&project), expected);
}
