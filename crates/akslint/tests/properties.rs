//! Seeded properties of the whole check, on random clusters.

use std::collections::BTreeSet;
use std::fmt::Write;

use akslint::{Report, Severity};
use fastrand::Rng;

/// Each `@` takes the next of a sample's values.
const TEMPLATE: &str = r#"
resource "azurerm_virtual_network" "main" {
  name                = "main"
  resource_group_name = "main"
  address_space       = [@]
}
resource "azurerm_subnet" "nodes" {
  name                 = "nodes"
  resource_group_name  = "main"
  virtual_network_name = azurerm_virtual_network.main.name
  address_prefixes     = @
}
resource "azurerm_kubernetes_cluster" "main" {
  sku_tier = @
  default_node_pool {
    name           = "system"
    vm_size        = @
    node_count     = @
    max_pods       = @
    vnet_subnet_id = @
  }
  network_profile {
    network_plugin      = @
    network_plugin_mode = @
    pod_cidr            = @
    service_cidr        = @
    dns_service_ip      = @
  }
}
resource "azurerm_kubernetes_cluster_node_pool" "apps" {
  count                 = @
  kubernetes_cluster_id = @
  name                  = @
  vm_size               = @
  os_type               = @
  priority              = @
  auto_scaling_enabled  = @
  min_count             = @
  max_count             = @
  max_pods              = @
  vnet_subnet_id        = @
  upgrade_settings {
    max_surge = @
  }
}
"#;

const SIZES: &str = r#""Standard_D4s_v5" | "Standard_D4s_v5" | "Standard_B1s" | "Standard_X9""#;
const PODS: &str = "null | 9 | 30 | 110 | 251";

/// What each `@` may be, in order.
const CHOICES: [&str; 24] = [
    r#""10.1.0.0/16" | "10.1.0.0/16" | "10.0.0.0/8" | "10.2.0.0/16""#,
    r#"["10.1.0.0/18"] | ["10.1.0.0/22"] | ["10.1.0.0/24"] | ["10.1.0.0/27"]"#,
    r#"null | "Free" | "Standard""#,
    SIZES,
    "1 | 3 | 8 | 450",
    PODS,
    "azurerm_subnet.nodes.id",
    r#""azure" | "azure" | "kubenet""#,
    r#"null | null | "overlay""#,
    r#"null | null | "192.168.0.0/22" | "10.1.0.0/16""#,
    r#"null | "172.16.0.0/20" | "10.1.0.0/24""#,
    r#"null | "172.16.0.10""#,
    "0 | 1 | 1 | 2",
    "azurerm_kubernetes_cluster.main.id",
    r#""apps" | "applications" | "system""#,
    SIZES,
    r#"null | "Linux" | "Windows""#,
    r#"null | "Regular" | "Spot""#,
    "true | true | false",
    "null | 0 | 2",
    "1 | 7 | 60 | 1001",
    PODS,
    "azurerm_subnet.nodes.id | null",
    r#"null | "1" | "33%" | "0""#,
];

fn sample(rng: &mut Rng) -> Vec<String> {
    let pick = |choices: &&str| {
        rng.choice(choices.split(" | ").collect::<Vec<_>>())
            .unwrap()
            .to_owned()
    };
    CHOICES.iter().map(pick).collect()
}

fn check(values: &[String], extra: &str, var_file: &str) -> Report {
    let filled = TEMPLATE
        .split('@')
        .zip(values.iter().map(String::as_str).chain([extra]));
    let main: String = filled.flat_map(|(text, value)| [text, value]).collect();
    let relay = "variable \"in\" {}\noutput \"out\" { value = var.in }";
    let files = [
        ("main.tf", &*main),
        ("terraform.tfvars", var_file),
        ("relay/main.tf", relay),
    ];
    akslint::check_files(files).unwrap()
}

fn verdicts(report: &Report) -> (Vec<(String, Severity, String)>, Vec<String>) {
    let verdict = |it: &akslint::Finding| (it.rule.clone(), it.severity, it.message.clone());
    let mut found: Vec<_> = report.findings.iter().map(verdict).collect();
    let mut undecided: Vec<_> = report.undecided.iter().map(|it| it.rule.clone()).collect();
    found.sort();
    undecided.sort();
    (found, undecided)
}

#[test]
fn moving_a_value_into_a_variable_local_or_module_changes_no_verdict() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..80 {
        let mut values = sample(&mut rng);
        let inline = check(&values, "", "");
        let (mut extra, mut var_file) = (String::new(), String::new());
        for (n, value) in values.iter_mut().enumerate() {
            let ways = if value.starts_with("azurerm_") { 3 } else { 5 };
            let (declaration, reference) = match rng.u8(..ways) {
                0 => continue,
                1 => (
                    format!("locals {{ v{n} = {{ it = {value} }} }}"),
                    format!("local.v{n}.it"),
                ),
                2 => (
                    format!("module \"v{n}\" {{\nsource = \"./relay\"\nin = {value}\n}}"),
                    format!("module.v{n}.out"),
                ),
                3 => (
                    format!("variable \"v{n}\" {{ default = {value} }}"),
                    format!("var.v{n}"),
                ),
                _ => {
                    writeln!(var_file, "v{n} = {value}").unwrap();
                    (format!("variable \"v{n}\" {{}}"), format!("var.v{n}"))
                }
            };
            writeln!(extra, "{declaration}").unwrap();
            *value = reference;
        }
        let moved = check(&values, &extra, &var_file);
        assert_eq!(verdicts(&moved), verdicts(&inline), "{extra}");
        assert_eq!((moved.pools, moved.subnets), (inline.pools, inline.subnets));
    }
}

/// The rules with an error. Both subnet rules say that the subnet is too small, and which of them
/// does depends on how much of the sum is known.
fn errors(report: &Report) -> BTreeSet<String> {
    let errors = report
        .findings
        .iter()
        .filter(|it| it.severity == Severity::Error);
    errors
        .map(|it| it.rule.replace("headroom", "capacity"))
        .collect()
}

#[test]
fn making_an_input_unknown_never_adds_an_error() {
    let (mut rng, mut seen) = (Rng::with_seed(2), BTreeSet::new());
    for _ in 0..200 {
        let mut values = sample(&mut rng);
        let known = errors(&check(&values, "", ""));
        let original = values.clone();
        for _ in 0..rng.usize(1..4) {
            values[rng.usize(..CHOICES.len())] = "var.missing".to_owned();
        }
        let added = &errors(&check(&values, "variable \"missing\" {}", "")) - &known;
        assert!(
            added.is_empty(),
            "{added:?} in {values:?}, which was {original:?}"
        );
        seen.extend(known);
    }
    assert!(seen.len() > 10, "the samples break only {seen:?}");
}

#[test]
fn any_number_of_threads_gives_the_same_output() {
    let project = crate::support::Project::copy_of(&crate::support::fixture("cases/core"));
    let output = |threads| {
        let mut command = project.command();
        command
            .env("RAYON_NUM_THREADS", threads)
            .args(["--format", "json"]);
        crate::support::Outcome::of(&mut command).json()
    };
    let alone = output("1");
    assert!(alone["runs"].as_array().unwrap().len() > 20);
    assert_eq!(output("7"), alone);
}
