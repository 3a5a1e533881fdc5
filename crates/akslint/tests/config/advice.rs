//! Pasting the snippet in an undecided check's help into `akslint.toml` decides that check.

use std::fs;

use super::descriptions::{ID, LOOKUP};
use super::{OWN, cluster, errors_and_warnings, pool};
use crate::support::{Project, rows};

/// Appends to the configuration the lines that `--verbose` prints, with `values` in place of the
/// placeholders, and gives what was added.
pub(crate) fn paste(project: &Project, arguments: &str, values: &[(&str, &str)]) -> String {
    let arguments: Vec<_> = arguments.split_whitespace().chain(["--verbose"]).collect();
    let output = project.run(&arguments).stdout;
    let advice = output.split("\nundecided").skip(1).flat_map(str::lines);
    let lines = advice.filter_map(|line| line.strip_prefix("          "));
    let lines = lines.filter(|line| !line.starts_with(' '));
    let lines = lines.fold(String::new(), |all, line| all + line + "\n");
    assert!(!lines.is_empty(), "{output}");
    let lines = values
        .iter()
        .fold(lines, |text, (from, to)| text.replace(from, to));
    let before = fs::read_to_string(project.path().join("akslint.toml")).unwrap_or_default();
    project.write("akslint.toml", before + &lines);
    lines
}

const RANGE: (&str, &str) = ("<CIDR>", "10.9.0.0/22");
const MODE: (&str, &str) = (
    "<kubenet|node-subnet|overlay|pod-subnet|none>",
    "node-subnet",
);

fn assert_decided(project: &Project, arguments: &str) {
    let report = project.check(arguments).json();
    assert_eq!(rows(&report, "undecided", "rule reason"), [""; 0]);
    assert_eq!(errors_and_warnings(&report), [""; 0]);
}

#[test]
fn for_a_subnet_however_its_id_arrives() {
    let declarations = r#"
variable "id" {}
variable "secret" { sensitive = true }
variable "network" { type = object({ ids = list(string) }) }
data "terraform_remote_state" "hub" {}
module "hub" { source = "example/hub/azurerm" }
data "azurerm_subnet" "each" {
  for_each             = toset(["it's \"a\""])
  name                 = var.id
  virtual_network_name = var.id
  resource_group_name  = var.id
}
"#;
    let attribute = r#""azurerm_kubernetes_cluster.main.default_node_pool.vnet_subnet_id""#;
    for (id, named) in [
        ("var.id", r#""var.id""#),
        ("var.network.ids[1]", r#""var.network.ids[1]""#),
        (
            "data.azurerm_subnet.nodes.id",
            r#""data.azurerm_subnet.nodes""#,
        ),
        (
            r#"data.azurerm_subnet.each["it's \"a\""].id"#,
            "data.azurerm_subnet.each[",
        ),
        (
            "data.terraform_remote_state.hub.outputs.id",
            r#""data.terraform_remote_state.hub.outputs.id""#,
        ),
        (r#"module.hub.ids["nodes"]"#, r#"'module.hub.ids["nodes"]'"#),
        (
            &format!("{ID:?}"),
            "name = \"nodes\"\nvirtual-network = \"hub\"",
        ),
        (&format!("sensitive({ID:?})"), attribute),
        (r#"module.hub.ids[sensitive("key")]"#, attribute),
        (r#""${var.id}/subnets/nodes""#, attribute),
        ("coalesce(var.id, var.secret)", attribute),
        (r##""#{SUBNET}#""##, attribute),
    ] {
        let terraform = cluster(&format!("vnet_subnet_id = {id}")) + LOOKUP + declarations;
        let project = Project::with(&[("live/aks/main.tf", &terraform)]);
        let lines = paste(&project, "", &[RANGE]);
        assert!(lines.contains(named), "{id} gave {lines}");
        assert_decided(&project, "");
        assert_eq!(
            rows(&project.check("").json(), "subnets", "usable"),
            ["1019"],
            "{id}"
        );
    }
}

#[test]
fn for_each_environment_and_each_member() {
    let module = "variable \"ids\" { type = map(string) }\n".to_owned()
        + &cluster("vnet_subnet_id = var.ids.a")
        + &pool("apps", OWN, "vnet_subnet_id = var.ids.b");
    let root = "variable \"name\" {}\nvariable \"subnets\" {}\nmodule \"aks\" {\n source = \"./aks\"\n ids = var.subnets\n}";
    let project = Project::with(&[
        ("main.tf", root),
        ("aks/main.tf", &module),
        ("eu/prod.tfvars", "name = 1"),
        ("us/prod.tfvars", "name = 2"),
    ]);
    let lines = paste(&project, "--select subnet-capacity", &[RANGE]);
    assert_eq!(lines.matches("[[subnets]]").count(), 4, "{lines}");
    assert_decided(&project, "--select subnet-capacity,unused-config");
}

#[test]
fn for_a_range_from_an_address_pool() {
    let subnet = "resource \"azurerm_subnet\" \"nodes\" {\n ip_address_pool { id = \"pool\" }\n}";
    let terraform = cluster("vnet_subnet_id = azurerm_subnet.nodes.id") + subnet;
    let project = Project::with(&[("main.tf", &terraform)]);
    paste(&project, "--select subnet-capacity", &[RANGE]);
    assert_decided(&project, "--select subnet-capacity");
}

#[test]
fn for_a_cluster() {
    let declarations = "variable \"id\" {}\ndata \"azurerm_kubernetes_cluster\" \"main\" {\n name = \"a\"\n resource_group_name = \"b\"\n}";
    let written_out = r#""/subscriptions/0/resourceGroups/b/providers/Microsoft.ContainerService/managedClusters/a""#;
    for id in [
        "var.id",
        "data.azurerm_kubernetes_cluster.main.id",
        written_out,
    ] {
        let terraform = pool("apps", id, "") + &pool("more", id, "") + declarations;
        let project = Project::with(&[("main.tf", &terraform)]);
        paste(&project, "", &[RANGE, MODE]);
        assert_decided(&project, "");
        assert_eq!(
            rows(&project.check("").json(), "subnets", "required"),
            ["155"]
        );
    }
}

#[test]
fn for_the_keys_that_an_entry_lacks() {
    let terraform = pool("apps", "var.id", "") + "variable \"id\" {}";
    let config = "[[quotas]]\nregion = 'uksouth'\nvcpus = 99\n[[clusters]]\nreference = 'var.id'\n";
    let project = super::project(&terraform, config);
    let values = [RANGE, MODE, ("<REGION>", "UK South")];
    paste(&project, "", &values);
    assert_decided(&project, "");
}

#[test]
fn for_each_root_that_calls_a_module() {
    let module = cluster("vnet_subnet_id = data.azurerm_subnet.nodes.id") + LOOKUP;
    let call = r#"module "aks" { source = "../aks" }"#;
    let project = Project::with(&[
        ("a/main.tf", call),
        ("b/main.tf", call),
        ("aks/main.tf", &module),
    ]);
    let lines = paste(&project, "", &[RANGE]);
    assert_eq!(lines.matches("[[subnets]]").count(), 2, "{lines}");
    assert_decided(&project, "");
}

#[test]
fn for_a_workspace() {
    let terraform = cluster("max_pods = terraform.workspace == \"live\" ? var.pods : 30")
        + "variable \"pods\" {}";
    let project = Project::with(&[
        ("aks/main.tf", &terraform),
        ("aks/a.tfvars", "pods = 40"),
        ("aks/b.tfvars", "pods = 50"),
    ]);
    paste(&project, "", &[("<WORKSPACE>", "live")]);
    assert_decided(&project, "");
    assert_eq!(
        rows(&project.check("").json(), "pools", "environment max_pods"),
        ["a 40", "b 50"]
    );
}

#[test]
fn for_a_vm_size() {
    let project = super::project(
        &cluster("").replace("D4s_v5", "D4s_v99"),
        "[[quotas]]\nvcpus = 99\n",
    );
    paste(&project, "", &[("<NUMBER>", "8")]);
    assert_decided(&project, "");
}

#[test]
fn for_the_local_storage_of_a_size() {
    let terraform = cluster("os_disk_type = \"Ephemeral\"").replace("D4s_v5", "X4");
    let config = "[[vm-sizes]]\nname = 'Standard_X4'\nvcpus = 4\nmemory-gib = 16\n";
    let project = super::project(&terraform, config);
    paste(&project, "", &[("<NUMBER>", "200")]);
    assert_decided(&project, "");
}
