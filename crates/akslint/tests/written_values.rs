//! Values that are written in the files, but may not be the ones that Azure gets.

use akslint::{Format, Report, Reporter, Severity};

use crate::config::cluster;

fn errors_and_undecided(report: &Report) -> (Vec<&str>, Vec<&str>) {
    let errors = report
        .findings
        .iter()
        .filter(|found| found.severity == Severity::Error);
    let undecided = report.undecided.iter().map(|check| &*check.rule);
    (
        errors.map(|found| &*found.rule).collect(),
        undecided.collect(),
    )
}

fn module(default: u32) -> String {
    cluster("max_pods = var.pods") + &format!("variable \"pods\" {{ default = {default} }}\n")
}

#[test]
fn an_argument_that_a_module_lacks_makes_its_defaults_unknown() {
    let check = |default, arguments: &str| {
        let call = format!("module \"aks\" {{\nsource = \"./aks\"\ncount = 1\n{arguments}\n}}");
        akslint::check_files([("main.tf", call), ("aks/main.tf", module(default))]).unwrap()
    };
    assert_eq!(errors_and_undecided(&check(300, "")).0, ["max-pods"]);
    for default in [30, 300] {
        let misspelt = check(default, "pod = 50");
        let (errors, undecided) = errors_and_undecided(&misspelt);
        assert!(errors.is_empty() && undecided.contains(&"max-pods"));
        let cause = &misspelt.undecided[0];
        assert!(cause.reason.contains("sets `pod`") && cause.location.line() == 4);
    }
    let beside = check(30, "pods = 300\nother = 1");
    assert_eq!(errors_and_undecided(&beside), (vec!["max-pods"], vec![]));
}

#[test]
fn an_ignored_address_space_is_trusted_while_it_holds_its_subnets() {
    let azurerm = r#"resource "azurerm_virtual_network" "main" {
        name                = "main"
        resource_group_name = "aks"
        address_space       = ["10.64.0.0/16"]"#;
    let azapi = r#"resource "azapi_resource" "main" {
        type      = "Microsoft.Network/virtualNetworks@2024-05-01"
        name      = "main"
        parent_id = "/subscriptions/0/resourceGroups/aks"
        body      = { properties = { addressSpace = { addressPrefixes = ["10.64.0.0/16"] } } }"#;
    let check = |network: &str, ignored: &str, prefix: &str| {
        let cluster = cluster("vnet_subnet_id = azurerm_subnet.nodes.id");
        let terraform = format!(
            r#"{network}
              lifecycle {{ ignore_changes = {ignored} }}
            }}
            resource "azurerm_subnet" "nodes" {{
              name                 = "nodes"
              virtual_network_name = "main"
              resource_group_name  = "aks"
              address_prefixes     = ["{prefix}"]
            }}
            {cluster}"#
        );
        akslint::check_files([("main.tf", terraform)]).unwrap()
    };
    let rule = || vec!["subnet-outside-vnet"];
    for (network, ignored, covers_space) in [
        (azurerm, "[address_space]", true),
        (azurerm, "all", true),
        (azurerm, "[tags]", false),
        (azapi, "[body]", true),
        (azapi, "[body.properties.addressSpace]", true),
        (azapi, "[body.properties.subnets]", false),
    ] {
        let inside = check(network, ignored, "10.64.0.0/20");
        assert_eq!(errors_and_undecided(&inside), (vec![], vec![]), "{ignored}");
        let outside = check(network, ignored, "10.65.0.0/20");
        let expected = if covers_space {
            (vec![], rule())
        } else {
            (rule(), vec![])
        };
        assert_eq!(errors_and_undecided(&outside), expected, "{ignored}");
    }
}

#[test]
fn a_finding_says_if_the_plain_run_has_it_too() {
    let headline = |auto: &str| {
        let terraform = module(30);
        let files = [
            ("main.tf", &*terraform),
            ("terraform.tfvars", auto),
            ("prod.tfvars", "pods = 300"),
        ];
        Reporter::new(Format::Compact).render(&akslint::check_files(files).unwrap())
    };
    assert!(headline("pods = 300").contains("environment prod.tfvars, and with no environment)"));
    assert!(headline("pods = 30").contains("environment prod.tfvars)"));
}
