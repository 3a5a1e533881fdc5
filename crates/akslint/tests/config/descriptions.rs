//! Subnets and clusters that are defined elsewhere.

use super::{OWN, cluster, config_lines, errors_and_warnings, pool, project};
use crate::support::{Project, rows};

pub(super) const ID: &str = "/subscriptions/0/resourceGroups/RG/providers/Microsoft.Network/virtualNetworks/Hub/subnets/Nodes";

pub(super) const LOOKUP: &str = r#"data "azurerm_subnet" "nodes" {
  name                 = "Nodes"
  virtual_network_name = "Hub"
  resource_group_name  = "RG"
}
"#;

const CREATED: &str = r#"resource "azurerm_subnet" "nodes" {
  name                 = "Nodes"
  virtual_network_name = "Hub"
  resource_group_name  = "RG"
  address_prefixes     = ["10.9.0.0/23"]
}
"#;

fn looking_up() -> String {
    cluster("vnet_subnet_id = data.azurerm_subnet.nodes.id") + LOOKUP
}

fn by_variable() -> String {
    cluster("vnet_subnet_id = var.subnet_id") + "variable \"subnet_id\" { type = string }\n"
}

fn entry(selector: &str, prefix: &str) -> String {
    format!("[[subnets]]\naddress-prefixes = ['{prefix}']\n{selector}\n")
}

fn subnets(project: &Project, arguments: &str) -> Vec<String> {
    rows(
        &project.check(arguments).json(),
        "subnets",
        "usable required",
    )
}

#[test]
fn each_kind_of_selector_finds_the_subnet() {
    let written_out = cluster(&format!("vnet_subnet_id = \"{ID}\""));
    let by_id = format!("id = '{}'", ID.to_lowercase());
    for (terraform, selector) in [
        (looking_up(), "name = 'nodes'"),
        (
            looking_up(),
            "name = 'nodes'\nvirtual-network = 'hub'\nresource-group = 'rg'",
        ),
        (looking_up(), &by_id),
        (looking_up(), "reference = 'data.azurerm_subnet.nodes'"),
        (looking_up(), "reference = 'data.azurerm_subnet.nodes.id'"),
        (written_out.clone(), &by_id),
        (written_out, "name = 'nodes'\nresource-group = 'rg'"),
        (by_variable(), "reference = 'var.subnet_id'"),
        (
            by_variable(),
            "reference = 'azurerm_kubernetes_cluster.main.default_node_pool[0].vnet_subnet_id'",
        ),
    ] {
        let report = project(&terraform, &entry(selector, "10.9.0.0/24"))
            .check("")
            .json();
        assert_eq!(
            errors_and_warnings(&report),
            ["subnet-capacity error"],
            "{selector}"
        );
        assert_eq!(config_lines(&report, "subnet-capacity"), [2]);
        assert_eq!(rows(&report, "subnets", "usable required"), ["251 341"]);
    }
}

#[test]
fn an_entry_that_fits_nothing_is_unused_in_a_whole_check() {
    for selector in [
        "name = 'node'",
        "name = 'nodes'\nvirtual-network = 'spoke'",
        "name = 'nodes'\nenvironment = 'prod'",
        "reference = 'data.azurerm_subnet.other'",
        &format!("id = '{}'", ID.replace("RG", "other")),
    ] {
        let project = project(&looking_up(), &entry(selector, "10.9.0.0/24"));
        let report = project.check("").json();
        assert_eq!(
            rows(&report, "findings", "rule location"),
            ["unused-config akslint.toml:1"]
        );
        assert_eq!(rows(&report, "subnets", "usable"), ["null"]);
        assert_eq!(
            errors_and_warnings(&project.check("main.tf").json()),
            [""; 0]
        );
    }
}

#[test]
fn the_narrowest_entry_wins() {
    let variable = "reference = 'var.subnet_id'";
    let config = entry(&format!("{variable}\nenvironment = 'prod'"), "10.9.0.0/21")
        + &entry(&format!("{variable}\nroot = 'b'"), "10.9.0.0/22")
        + &entry(variable, "10.9.0.0/23");
    let terraform = by_variable() + "variable \"name\" {}";
    let project = Project::with(&[
        ("akslint.toml", &config),
        ("a/main.tf", &terraform),
        ("a/dev.tfvars", "name = 1"),
        ("a/prod.tfvars", "name = 2"),
        ("b/main.tf", &terraform),
        ("c/main.tf", &terraform),
    ]);
    assert_eq!(
        subnets(&project, ""),
        ["507 341", "2043 341", "1019 341", "507 341"]
    );
}

#[test]
fn members_of_one_unknown_are_different_subnets_unless_listed_together() {
    let terraform = cluster("vnet_subnet_id = var.ids[\"a\"]")
        + &pool("apps", OWN, "vnet_subnet_id = var.ids.b")
        + "variable \"ids\" { type = map(string) }";
    let with = |config: String| subnets(&project(&terraform, &config), "");
    let first = entry("reference = 'var.ids.a'", "10.9.0.0/23");
    let second = |prefix| entry("reference = 'var.ids[\"b\"]'", prefix);
    assert_eq!(with(first.clone()), ["507 341"]);
    assert_eq!(
        with(first.clone() + &second("10.9.2.0/24")),
        ["507 341", "251 93"]
    );
    assert_eq!(
        with(entry(
            "reference = ['var.ids.a', 'var.ids.b']",
            "10.9.0.0/23"
        )),
        ["507 403"]
    );
    // One cluster cannot have two subnets with one range.
    assert_eq!(with(first + &second("10.9.0.0/23")), ["507 403"]);
}

#[test]
fn roots_that_look_up_one_subnet_are_added_and_used_addresses_count_once() {
    let interface = "resource \"azurerm_network_interface\" \"vm\" {\n ip_configuration { subnet_id = data.azurerm_subnet.nodes.id }\n}\n";
    let project = Project::with(&[
        (
            "akslint.toml",
            &entry("name = 'nodes'\nused-addresses = 100", "10.9.0.0/22"),
        ),
        ("a/main.tf", &looking_up()),
        ("b/main.tf", &looking_up()),
        ("vm/main.tf", &format!("{interface}{LOOKUP}")),
    ]);
    for arguments in ["", "b"] {
        assert_eq!(subnets(&project, arguments), ["1019 752"]);
    }
}

#[test]
fn a_variable_can_be_tied_to_the_subnet_that_another_root_creates() {
    let project = Project::with(&[
        (
            "akslint.toml",
            &format!("[[subnets]]\nreference = 'var.subnet_id'\nid = '{ID}'"),
        ),
        ("aks/main.tf", &by_variable()),
        ("network/main.tf", CREATED),
    ]);
    for arguments in ["", "aks", "network"] {
        assert_eq!(subnets(&project, arguments), ["507 341"], "{arguments}");
    }
}

#[test]
fn terraforms_range_wins_and_used_addresses_are_added_to_it() {
    let terraform = cluster("vnet_subnet_id = azurerm_subnet.nodes.id") + CREATED;
    let with = |used| {
        let selector = format!("used-addresses = {used}\nreference = 'azurerm_subnet.nodes'");
        project(&terraform, &entry(&selector, "10.0.0.0/8"))
            .check("")
            .json()
    };
    assert_eq!(errors_and_warnings(&with(166)), [""; 0]);
    assert_eq!(config_lines(&with(167), "subnet-headroom"), [3]);
}

#[test]
fn the_share_to_keep_free_is_pointed_at() {
    let with = |percent| {
        let config =
            format!("keep-free-percent = {percent}\n") + &entry("name = 'nodes'", "10.9.0.0/23");
        project(&looking_up(), &config).check("").json()
    };
    assert_eq!(errors_and_warnings(&with(32)), [""; 0]);
    assert_eq!(config_lines(&with(33), "subnet-headroom"), [3, 1]);
}

#[test]
fn a_described_range_is_checked_against_the_service_range() {
    let config = entry("reference = 'var.subnet_id'", "10.0.0.0/22");
    let report = project(&by_variable(), &config).check("").json();
    assert_eq!(errors_and_warnings(&report), ["service-cidr error"]);
    assert_eq!(config_lines(&report, "service-cidr"), [2]);
}

#[test]
fn a_clusters_mode_decides_what_its_pools_take() {
    let lookup = "data \"azurerm_kubernetes_cluster\" \"main\" {\n name = \"Shared\"\n resource_group_name = \"RG\"\n}";
    let looking_up = pool("apps", "data.azurerm_kubernetes_cluster.main.id", "") + lookup;
    let by_variable = pool("apps", "var.id", "") + "variable \"id\" {}";
    for (terraform, selector) in [
        (&looking_up, "name = 'shared'"),
        (
            &looking_up,
            "id = '/subscriptions/0/resourceGroups/rg/providers/Microsoft.ContainerService/managedClusters/shared'",
        ),
        (
            &looking_up,
            "reference = 'data.azurerm_kubernetes_cluster.main'",
        ),
        (&by_variable, "reference = 'var.id'"),
    ] {
        let with = |mode| {
            let subnet = "subnet.address-prefixes = ['10.9.0.0/27']";
            let config = format!("[[clusters]]\nnetwork-mode = '{mode}'\n{subnet}\n{selector}");
            project(terraform, &config).check("").json()
        };
        assert_eq!(
            rows(&with("overlay"), "subnets", "usable required"),
            ["27 3"]
        );
        assert_eq!(
            config_lines(&with("node-subnet"), "subnet-capacity"),
            [3, 2]
        );
    }
}
