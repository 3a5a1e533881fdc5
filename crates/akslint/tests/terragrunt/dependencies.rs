//! Units that read each other's outputs.

use super::*;

#[test]
fn pools_of_several_units_add_up_whichever_is_named() {
    for named in [".", "live/aks", "live/net", "modules/net/main.tf"] {
        let report = two_clusters().check_path(named);
        assert_eq!(subnets(&report), ["live/net 10.1.0.0/24 279"], "{named}");
        assert_eq!(report.findings[0].rule, "subnet-headroom", "{named}");
    }
}

#[test]
fn an_id_keeps_its_identity_on_any_way() {
    let net = "dependency \"net\" { config_path = \"../net\" }\n";
    for rest in [
        format!("{net}inputs = dependency.net.outputs"),
        format!("{net}inputs = {{ subnet_id = dependency.net.outputs.subnet.id }}"),
        "include { path = \"../uses.hcl\" }\ninputs = dependency.net.outputs".into(),
        format!("{net}include {{ path = \"../takes.hcl\" }}"),
        "inputs = read_terragrunt_config(\"../common/uses.hcl\").dependency.net.outputs".into(),
        "dependency \"relay\" { config_path = \"../relay\" }\ninputs = dependency.relay.outputs"
            .into(),
    ] {
        let report = aks(&rest)
            .with("modules/net/main.tf", NETWORK)
            .with(NET, unit("net", ""))
            .with("live/uses.hcl", net)
            .with("live/common/uses.hcl", net)
            .with("live/takes.hcl", "inputs = dependency.net.outputs")
            .with("live/relay/terragrunt.hcl", ON_NETWORK)
            .with(
                "live/relay/main.tf",
                "variable \"subnet_id\" {}\noutput \"subnet_id\" { value = var.subnet_id }",
            )
            .check_path(AKS);
        assert_eq!(subnets(&report), ["live/net 10.1.0.0/24 93"], "{rest}");
    }
}

#[test]
fn a_pool_joins_the_cluster_of_another_unit() {
    let pool = r#"variable "cluster_id" {}
resource "azurerm_kubernetes_cluster_node_pool" "apps" {
  kubernetes_cluster_id = var.cluster_id
  name                  = "apps"
  vm_size               = "Standard_D4s_v5"
  node_count            = 3
}"#;
    let on_cluster =
        "dependency \"aks\" { config_path = \"../aks\" }\ninputs = dependency.aks.outputs";
    let files = two_clusters()
        .with("live/pool/main.tf", pool)
        .with("live/pool/terragrunt.hcl", on_cluster);
    for named in [".", "live/pool", "live/aks", "live/net"] {
        assert_eq!(
            subnets(&files.check_path(named)),
            ["live/net 10.1.0.0/24 372"],
            "{named}"
        );
    }
}

#[test]
fn of_networks_with_one_name_the_dependency_is_meant() {
    let subnet = r#"variable "name" {}
data "azurerm_subnet" "nodes" {
  name                 = "nodes"
  virtual_network_name = var.name
  resource_group_name  = "rg"
}"#;
    let network =
        NETWORK.replace("-${random_id.suffix.hex}", "") + "output \"name\" { value = \"vnet\" }";
    let report =
        aks("dependency \"net\" { config_path = \"../net\" }\ninputs = dependency.net.outputs")
            .with(
                "modules/aks/main.tf",
                cluster("data.azurerm_subnet.nodes.id") + subnet,
            )
            .with("modules/net/main.tf", network)
            .with(NET, unit("net", ""))
            .with(
                "dev/net/terragrunt.hcl",
                unit("net", r#"inputs = { prefix = "10.1.9.0/24" }"#),
            )
            .check();
    assert_eq!(subnets(&report), ["live/net 10.1.0.0/24 93"]);
}

#[test]
fn mock_outputs_are_never_used() {
    let reads = |setting: &str| {
        aks(&format!(
            "dependency \"net\" {{\n{setting}\nmock_outputs = {{ nodes = 3 }}\n}}\ninputs = {{ nodes = dependency.net.outputs.nodes }}"
        ))
    };
    let (beside, remote) = (
        r#"config_path = "../net""#,
        r#"terraform { source = "git::https://example.com/net" }"#,
    );
    for (files, reason) in [
        (reads(beside), "does not exist"),
        (reads(beside).with(NET, remote), "is remote"),
        (
            reads(beside).with(NET, "").with("live/net/main.tf", ""),
            "no output `nodes`",
        ),
        (reads(&format!("{beside}\nenabled = false")), "turned off"),
    ] {
        let report = files.check();
        assert_eq!(nodes(&report), [None]);
        assert_undecided(&report, reason);
    }
}

#[test]
fn a_cycle_of_dependencies_is_unknown() {
    let back = "dependency \"aks\" { config_path = \"../aks\" }\ninputs = dependency.aks.outputs";
    let report = two_clusters().with(NET, unit("net", back)).check();
    assert_eq!(nodes(&report), [Some(4), Some(4)]);
    assert_eq!(subnets(&report), [""; 0]);
    assert_undecided(&report, "cycle of dependencies");
}

#[test]
fn many_units_share_one_network() {
    let mut files = two_clusters().with(NET, unit("net", r#"inputs = { prefix = "10.1.0.0/16" }"#));
    for index in 0..98 {
        files = files.with(
            &format!("live/{index}/terragrunt.hcl"),
            unit("aks", ON_NETWORK),
        );
    }
    assert_eq!(subnets(&files.check()), ["live/net 10.1.0.0/16 12431"]);
}
