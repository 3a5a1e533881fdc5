//! `akslint.toml`

mod advice;
mod descriptions;
mod discovery;
mod errors;
mod globs;
mod search;

use std::fs;

use serde_json::Value;

use crate::saved_files::utf16;
use crate::support::{Project, fixture, rows};

pub(crate) use advice::paste;

/// A `node-subnet` cluster of 10 nodes and 1 to surge, each of 31 addresses and 4 vCPUs, with `more`
/// in its pool on line 8.
pub(crate) fn cluster(more: &str) -> String {
    format!(
        r#"resource "azurerm_kubernetes_cluster" "main" {{
  location = "West Europe"
  default_node_pool {{
    name       = "system"
    vm_size    = "Standard_D4s_v5"
    node_count = 10
    upgrade_settings {{ max_surge = "1" }}
    {more}
  }}
  network_profile {{ network_plugin = "azure" }}
}}
"#
    )
}

/// An extra pool of 2 nodes and 1 to surge.
pub(crate) fn pool(name: &str, cluster: &str, more: &str) -> String {
    format!(
        r#"resource "azurerm_kubernetes_cluster_node_pool" "{name}" {{
  name                  = "{name}"
  kubernetes_cluster_id = {cluster}
  vm_size               = "Standard_D4s_v5"
  node_count            = 2
  {more}
}}
"#
    )
}

pub(crate) const OWN: &str = "azurerm_kubernetes_cluster.main.id";

pub(crate) fn project(terraform: &str, config: &str) -> Project {
    Project::with(&[("main.tf", terraform), ("akslint.toml", config)])
}

/// The rule and severity of each finding that is more than a note.
pub(crate) fn errors_and_warnings(report: &Value) -> Vec<String> {
    let mut lines = rows(report, "findings", "rule severity");
    lines.retain(|line| !line.ends_with("note"));
    lines
}

/// The lines of the configuration that the finding of `rule` points at.
fn config_lines(report: &Value, rule: &str) -> Vec<u64> {
    let findings = report["findings"].as_array().unwrap();
    let finding = findings.iter().find(|it| it["rule"] == rule);
    let finding =
        finding.unwrap_or_else(|| panic!("no {rule} in {:?}", errors_and_warnings(report)));
    let parts = std::iter::once(finding).chain(finding["related"].as_array().unwrap());
    let locations = parts
        .map(|it| &it["location"])
        .filter(|it| it["file"] == "akslint.toml");
    locations.map(|it| it["line"].as_u64().unwrap()).collect()
}

#[test]
fn the_fixture_with_every_key_is_accepted_and_decides_everything() {
    let project = Project::copy_of(&fixture("every-key"));
    project.git("init");
    project.git("remote add origin https://example.com/platform/every-key");
    let report = project.check("").json();
    assert_eq!(report["config"], "akslint.toml");
    assert_eq!(errors_and_warnings(&report), [""; 0]);
    assert_eq!(rows(&report, "undecided", "reason"), [""; 0]);
    assert_eq!(
        rows(
            &report,
            "pools",
            "environment name vcpus network_mode max_nodes max_pods"
        ),
        [
            "prod live 8 node-subnet 4 280",
            "prod batch 4 overlay 3 250",
            "prod tools 4 kubenet 3 110",
            "prod apps 4 node-subnet 2 30",
            "prod remote 4 node-subnet 1 30",
        ]
    );
    let subnets = ["4091 1505", "251 4", "251 4", "251 124"];
    assert_eq!(rows(&report, "subnets", "usable required"), subnets);
}

#[test]
fn the_file_as_people_save_it_gives_the_same_report() {
    let project = Project::copy_of(&fixture("every-key"));
    let clean = project.check("").stdout;
    let text = fs::read_to_string(project.path().join("akslint.toml")).unwrap();
    let values = [
        "\"off\"",
        "\"overlay\"",
        "\"batch\"",
        "\"network\"",
        "\"westeurope\"",
        "standardDSv5Family",
        "system-pool",
    ];
    let uppercased = values.iter().fold(text.clone(), |text, it| {
        text.replace(it, &it.to_uppercase())
    });
    let saved = [
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        utf16(&text, u16::to_le_bytes),
        utf16(&text, u16::to_be_bytes),
        [b"# caf\xe9 ", text.as_bytes()].concat(),
        text.replace("infra/env/", r"infra\\env\\").into_bytes(),
        uppercased.into_bytes(),
    ];
    for (index, bytes) in saved.into_iter().enumerate() {
        project.write("akslint.toml", bytes);
        assert_eq!(project.check("").stdout, clean, "variant {index}");
    }
}

#[test]
fn a_severity_sets_the_exit_status_and_is_pointed_at() {
    let with = |level| {
        project(
            &cluster("max_pods = 251"),
            &format!("[rules]\nmax-pods = '{level}'"),
        )
    };
    let statuses = ["error", "warning", "note", "off"].map(|level| with(level).check("").status);
    assert_eq!(statuses, [1, 0, 0, 0]);
    let lowered = with("warning").check("--fail-on warning");
    assert_eq!(
        (lowered.status, config_lines(&lowered.json(), "max-pods")),
        (1, vec![2])
    );
    assert_eq!(errors_and_warnings(&with("off").check("").json()), [""; 0]);
    assert_eq!(
        errors_and_warnings(&with("off").check("--select max-pods").json()),
        ["max-pods error"]
    );
}

#[test]
fn a_finding_points_at_the_configured_value_that_it_depends_on() {
    let plain = cluster("");
    let two_pools = plain.clone() + &pool("apps", OWN, "");
    let kubenet = plain.replace("\"azure\"", "\"kubenet\"");
    let small_size = "[[vm-sizes]]\nname = 'standard_d4s_v5'\nmemory-gib = 3.5";
    for (terraform, config, rule) in [
        (
            &cluster("max_pods = 301"),
            "[limits]\npods-per-node = 300",
            "max-pods",
        ),
        (&plain, "[limits]\nnodes-per-pool = 9", "pool-node-limit"),
        (
            &plain,
            "[limits]\nnodes-per-cluster = 9",
            "cluster-node-limit",
        ),
        (
            &kubenet,
            "[limits]\nkubenet-nodes = 9",
            "cluster-node-limit",
        ),
        (
            &two_pools,
            "[limits]\npools-per-cluster = 1",
            "cluster-pool-limit",
        ),
        (
            &plain,
            "[limits]\naddresses-per-network = 100",
            "vnet-address-limit",
        ),
        (
            &cluster("os_disk_size_gb = 40"),
            "\nlargest-image-gb = 60",
            "os-disk-size",
        ),
        (&plain, small_size, "vm-size-minimum"),
    ] {
        let report = project(terraform, config).check("").json();
        assert_eq!(config_lines(&report, rule), [2], "{config}");
    }
}

#[test]
fn a_raised_limit_and_a_new_size_make_findings_go() {
    let terraform = cluster("max_pods = 300").replace("D4s_v5", "D4s_v99");
    let config = "limits.pods-per-node = 300\n[[vm-sizes]]\nname = 'Standard_D4s_v99'\nvcpus = 4\nmemory-gib = 16";
    let project = project(&terraform, config);
    assert_eq!(errors_and_warnings(&project.check("").json()), [""; 0]);
    let without = project.check("--no-config").json();
    assert_eq!(
        errors_and_warnings(&without),
        ["vm-size-unknown warning", "max-pods error"]
    );
}

#[test]
fn a_number_may_be_in_quotes() {
    let config = "limits = { pods-per-node = '300' }\n\
                  vm-sizes = [{ name = 'Standard_D4s_v5', memory-gib = '3.5' }]";
    let report = project(&cluster("max_pods = 300"), config).check("").json();
    assert_eq!(errors_and_warnings(&report), ["vm-size-minimum error"]);
}
