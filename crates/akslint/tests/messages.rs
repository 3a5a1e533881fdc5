//! What findings say besides their sum: their related locations, and what was assumed.

use akslint::Finding;

use crate::linked::{Files, NETWORK, assert_undecided, cluster, nodes};

fn finding(files: &Files, rule: &str) -> Finding {
    let mut findings = files.check().findings.into_iter();
    findings.find(|it| it.rule == rule).unwrap()
}

fn labels(finding: &Finding) -> Vec<&str> {
    finding.related.iter().map(|it| &*it.message).collect()
}

fn root(text: String) -> Files {
    Files::default().with("main.tf", text)
}

#[test]
fn a_surge_that_can_be_lowered_is_labelled() {
    let text = cluster("azurerm_subnet.nodes.id").replace("\"1\"", "\"9\"") + NETWORK;
    let files = root(text).with("terraform.tfvars", "nodes = 5");
    assert!(labels(&finding(&files, "subnet-headroom")).contains(&"5 nodes more in an upgrade"));
}

#[test]
fn bounds_with_autoscaling_off_point_at_the_pool_too() {
    let files = root(cluster("null").replace("node_count", "max_count"));
    let found = finding(&files, "autoscaler-bounds");
    assert!(labels(&found).contains(&"this does not turn autoscaling on"));
}

#[test]
fn a_network_mode_that_is_assumed_is_named() {
    for (version, rule, plugin) in [
        ("1.29", "cluster-node-limit", "kubenet"),
        ("1.30", "pod-cidr-capacity", "azure (Overlay)"),
    ] {
        let profile = "network_profile { network_plugin = \"azure\" }";
        let text = cluster("null").replace(profile, &format!("kubernetes_version = \"{version}\""));
        let help = finding(&root(text).with("terraform.tfvars", "nodes = 401"), rule).help;
        assert!(
            help.contains(&format!("`network_plugin` = {plugin}")),
            "{help}"
        );
    }
}

#[test]
fn the_environment_of_another_root_is_named() {
    let id = r#""/subscriptions/0/resourceGroups/rg/providers/Microsoft.Network/virtualNetworks/vnet/subnets/nodes""#;
    let files = Files::default()
        .with(
            "net/main.tf",
            NETWORK.replace("-${random_id.suffix.hex}", ""),
        )
        .with("aks/main.tf", cluster(id))
        .with("aks/prod.tfvars", "nodes = 60");
    let help = finding(&files, "subnet-capacity").help;
    assert!(
        help.contains("of root aks is counted as in aks/prod.tfvars"),
        "{help}"
    );
}

#[test]
fn a_unit_is_not_told_to_run_terraform_init() {
    let unit = r#"terraform { source = "git::https://example.com/parts.git//aks" }"#;
    let report = Files::default().with("terragrunt.hcl", unit).check();
    let help = report.undecided[0].help.as_deref().unwrap();
    assert!(
        help.starts_with("Run `akslint fetch`, or name a checkout"),
        "{help}"
    );
}

#[test]
fn a_pool_of_machines_is_counted_or_says_why_not() {
    let with = |manual: &str| {
        let pool = r#"resource "azapi_resource" "pool" {
          type = "Microsoft.ContainerService/managedClusters/agentPools@2025-01-01"
          body = { properties = {
            type                   = "VirtualMachines"
            virtualMachinesProfile = { scale = { manual = [MANUAL] } }
          } }
        }"#;
        root(pool.replace("MANUAL", manual)).check()
    };
    let machines = r#"{ size = "Standard_D4s_v5", count = 20 },"#;
    assert_eq!(nodes(&with(machines)), [Some(20)]);
    assert_undecided(&with(&machines.repeat(2)), "not of one size");
}

#[test]
fn a_missing_key_is_named_unless_it_is_sensitive() {
    for (key, reason) in [
        (r#""dev""#, "no attribute or key `dev`"),
        (r#"sensitive("dev")"#, "no such attribute or key"),
    ] {
        let report = root(cluster(&format!("{{ prod = 1 }}[{key}]"))).check();
        assert_undecided(&report, reason);
    }
}
