//! `network-change` and `pool-rotation`.

use super::*;
use crate::support::fixture;

#[test]
fn the_attribute_that_replaces_a_cluster_is_named() {
    let no_services = [("service_cidr ", "#a "), ("dns_service_ip ", "#b ")];
    let calico = ("#profile", "network_policy = \"calico\"");
    for (old, new, attribute) in [
        (
            &[][..],
            NEW_SERVICES,
            "`service_cidr` from 10.1.0.0/16 to 10.1.0.0/20",
        ),
        (
            &[],
            ("10.1.0.10", "10.1.0.11"),
            "`dns_service_ip` from 10.1.0.10 to 10.1.0.11",
        ),
        (&[], KUBENET, "`network_plugin` from azure to kubenet"),
        (
            &[],
            ("westeurope", "North Europe"),
            "`location` from westeurope to North Europe",
        ),
        (
            &[],
            ("\"system\"", "\"core\""),
            "the default pool's `name` from system to core",
        ),
        (
            &[],
            ("#cluster", "private_cluster_enabled = true"),
            "`private_cluster_enabled` from unset to true",
        ),
        (
            &[OVERLAY],
            (OVERLAY.1, ""),
            "`network_plugin_mode` from overlay to unset",
        ),
        (
            &[OVERLAY],
            ("#profile", "pod_cidr = \"10.244.0.0/15\""),
            "`pod_cidr` from the default 10.244.0.0/16 to 10.244.0.0/15",
        ),
        (
            &[calico],
            ("calico", "azure"),
            "`network_policy` from calico to azure",
        ),
        (
            &no_services,
            ("#a ", "service_cidr "),
            "`service_cidr` from the default 10.0.0.0/16 to 10.1.0.0/16",
        ),
    ] {
        let project = repository(&[("main.tf", &config(old))]);
        project.write("main.tf", config(old).replace(new.0, new.1));
        assert_eq!(
            verdicts(&project),
            [format!("error: changing {attribute} replaces the cluster")]
        );
    }
}

#[test]
fn the_finding_points_at_the_new_value() {
    let outcome = compare(&change(&[], &[NEW_SERVICES, LARGER]), &[]);
    assert_new_and_old(&outcome, &["network-change"], &[]);
    let finding = &outcome.json()["findings"][0];
    let line = config(&[])
        .lines()
        .position(|it| it.contains(NEW_SERVICES.0))
        .unwrap()
        + 1;
    assert_eq!(
        (outcome.status, &finding["location"]["line"]),
        (1, &line.into())
    );
    assert!(
        finding["help"]
            .as_str()
            .unwrap()
            .starts_with("keep `service_cidr` at 10.1.0.0/16")
    );
}

#[test]
fn an_update_in_place_or_an_equivalent_value_passes() {
    let cilium = (
        "#profile",
        "network_policy = \"cilium\"\nnetwork_data_plane = \"cilium\"",
    );
    let to_overlay = [(KUBENET.1, KUBENET.0), OVERLAY];
    let zones = ("#pool", "availability_zones = [1, 2]");
    for (old, new) in [
        (
            &[][..],
            &[OVERLAY, ("#profile", "pod_cidr = \"10.9.0.0/16\""), cilium][..],
        ),
        (&[KUBENET], &to_overlay),
        (&[KUBENET], &[("#profile", "pod_cidr = \"10.244.0.0/16\"")]),
        (
            &[],
            &[(
                "#profile",
                "network_policy = \"calico\"\nload_balancer_sku = \"Standard\"",
            )],
        ),
        (&[], &[("westeurope", "West Europe")]),
        (
            &[],
            &[(
                "service_cidr   = \"10.1.0.0/16\"",
                "service_cidrs = [\"10.1.0.0/16\"]",
            )],
        ),
        (
            &[],
            &[
                ("max_pods       = 30", ""),
                ("dns_service_ip = \"10.1.0.10\"", ""),
            ],
        ),
        (
            &[("max_pods       = 30", "")],
            &[("#pool", "max_pods = 30\nfips_enabled = false")],
        ),
        (
            &[],
            &[(
                "#pool",
                "os_sku = \"AzureLinux\"\nos_disk_type = \"Managed\"",
            )],
        ),
        (&[zones], &[(zones.1, "zones = [\"2\", \"1\"]")]),
        (
            &[EXTRA_POOL],
            &[("#extra", "vnet_subnet_id = azurerm_subnet.nodes.id")],
        ),
        (
            &[],
            &[("[\"10.64.0.0/24\"]", "[\"10.64.0.0/24\", \"10.64.1.0/24\"]")],
        ),
        (&[], &[EXTRA_POOL]),
    ] {
        assert_eq!(verdicts_after(old, new), NOTHING, "{new:?}");
    }
}

#[test]
fn an_unknown_is_undecided_and_never_a_finding() {
    let unknown = [
        ("\"10.1.0.0/16\"", "var.range"),
        ("#end", "variable \"range\" {}"),
    ];
    let reason = "variable `range` has no value";
    assert_eq!(verdicts_after(&unknown, &[("#cluster", "")]), NOTHING);
    assert_eq!(
        verdicts_after(&[], &unknown),
        [format!("undecided: {reason}")]
    );
    assert_eq!(
        verdicts_after(&unknown, &[("var.range", "\"10.2.0.0/16\"")]),
        [format!(
            "undecided: the earlier `service_cidr` is not known: {reason}"
        )]
    );
    assert_eq!(
        verdicts_after(
            &[("#pool", "os_disk_type = \"Ephemeral\""), ("D4s", "D4ds")],
            &[("#pool", "os_disk_size_gb = 128")]
        ),
        ["undecided: the earlier `os_disk_size_gb` is not known: it was left for Azure to choose"]
    );
}

#[test]
fn ignore_changes_is_honoured() {
    let ignoring = |paths: &str| {
        let block = format!("lifecycle {{\n ignore_changes = {paths}\n}}");
        verdicts_after(&[], &[("#cluster", &block), NEW_SERVICES, LARGER]).len()
    };
    assert_eq!(ignoring("all"), 0);
    assert_eq!(
        ignoring("[network_profile, default_node_pool[0].vm_size]"),
        0
    );
    assert_eq!(
        ignoring("[\"network_profile.0.service_cidr\", default_node_pool]"),
        0
    );
    assert_eq!(
        ignoring("[network_profile, default_node_pool[0].node_count]"),
        1
    );
    assert_eq!(
        ignoring("[network_profile[0].pod_cidr, default_node_pool]"),
        1
    );
}

#[test]
fn the_release_of_the_provider_counts() {
    let to_overlay = [(KUBENET.1, KUBENET.0), OVERLAY];
    let replaced = ["error: changing `network_plugin` from kubenet to azure replaces the cluster"];
    assert_eq!(
        verdicts_after(&[KUBENET, ("#end", &pinned("~> 4.65.0"))], &to_overlay),
        replaced
    );
    assert_eq!(
        verdicts_after(
            &[KUBENET, ("#pool", "enable_auto_scaling = false")],
            &to_overlay
        ),
        replaced
    );

    let project = change(&[KUBENET, ("#end", &pinned("~> 4.0"))], &to_overlay);
    assert_eq!(verdicts(&project), NOTHING);
    let lock = "provider \"registry.terraform.io/hashicorp/azurerm\" {\n version = \"4.20.0\"\n}";
    project.write(".terraform.lock.hcl", lock);
    assert_eq!(verdicts(&project), replaced);
    assert!(
        compare(&project, &[])
            .stdout
            .contains("upgrade azurerm from 4.20 to 4.66 or later")
    );

    let size = "changing the default pool's `vm_size` from Standard_D4s_v5 to Standard_D8s_v5";
    assert_eq!(
        verdicts_after(&[("#end", &pinned("3.46.0"))], &[LARGER]),
        [format!("error: {size} replaces the cluster")]
    );
    assert_eq!(
        verdicts_after(&[EXTRA_POOL, ("#end", &pinned("< 4"))], &[("E4s", "E8s")]),
        [
            "warning: changing `vm_size` from Standard_E4s_v5 to Standard_E8s_v5 replaces pool `apps`"
        ]
    );
}

#[test]
fn a_new_address_needs_a_moved_block() {
    let renamed = ("_cluster\" \"main\"", "_cluster\" \"aks\"");
    let old = "azurerm_kubernetes_cluster.main";
    assert_eq!(
        verdicts_after(&[], &[renamed]),
        [format!(
            "error: the cluster was at `{old}`, and its new address replaces it"
        )]
    );
    let moved = format!("moved {{\n from = {old}\n to = azurerm_kubernetes_cluster.aks\n}}");
    assert_eq!(verdicts_after(&[], &[renamed, ("#end", &moved)]), NOTHING);
    assert_eq!(
        verdicts_after(&[], &[renamed, ("#end", &moved), NEW_SERVICES]).len(),
        1
    );
}

#[test]
fn a_subnet_in_use_is_not_to_be_resized() {
    let wider = ("10.64.0.0/24", "10.64.0.0/23");
    assert_eq!(
        verdicts_after(&[], &[wider]),
        [
            "error: changing `address_prefixes` from 10.64.0.0/24 to 10.64.0.0/23 resizes a subnet that pools use"
        ]
    );
    assert_eq!(
        verdicts_after(&[("vnet_subnet_id =", "tags =")], &[wider]),
        NOTHING
    );
}

#[test]
fn a_rotation_needs_a_name() {
    let nested = "kubelet_config {\n pod_max_pid = 99\n}";
    for (new, cause) in [
        (LARGER, "`vm_size` from Standard_D4s_v5 to Standard_D8s_v5"),
        (("= 30", "= 20"), "`max_pods` from 30 to 20"),
        (("#pool", "zones = [\"1\"]"), "`zones` from unset to 1"),
        (("#pool", nested), "`pod_max_pid` from unset to 99"),
    ] {
        let problem = "rotates pool `system`, which has no `temporary_name_for_rotation`";
        assert_eq!(
            verdicts_after(&[], &[new]),
            [format!("error: changing {cause} {problem}")]
        );
        assert_eq!(verdicts_after(&[], &[new, ROTATION_NAME]), NOTHING);
    }
}

#[test]
fn a_rotation_needs_room_for_both_pools() {
    let nodes = |count| ("node_count     = 3", count);
    let lacks = |cause: &str, sum: &str| {
        let problem = "rotates pool `system`, and its subnet has no room for both pools";
        [format!(
            "error: changing {cause} {problem}: {sum}; it has 251 addresses"
        )]
    };
    let size = "`vm_size` from Standard_D4s_v5 to Standard_D8s_v5";
    let (four, five) = (nodes("node_count = 4"), nodes("node_count = 5"));
    assert_eq!(verdicts_after(&[ROTATION_NAME, four], &[LARGER]), NOTHING);
    assert_eq!(
        verdicts_after(&[ROTATION_NAME, four, EXTRA_POOL], &[LARGER]),
        lacks(size, "124 (temporary) + 124 (old) + 31 (the rest) = 279")
    );
    assert_eq!(
        verdicts_after(&[ROTATION_NAME, five], &[("= 30", "= 20")]),
        lacks(
            "`max_pods` from 30 to 20",
            "105 (temporary) + 155 (old) = 260"
        )
    );
    assert_eq!(
        verdicts_after(&[ROTATION_NAME], &[("= 30", "= 50")]),
        lacks(
            "`max_pods` from 30 to 50",
            "153 (temporary) + 153 (final) = 306"
        )
    );
    let help = compare(&change(&[ROTATION_NAME, five], &[LARGER]), &[]).stdout;
    assert!(
        help.contains("lower `node_count` to 4 and apply that"),
        "{help}"
    );
}

#[test]
fn a_pool_that_changes_subnet_leaves_its_old_nodes_in_the_old_one() {
    let other = edited(
        NETWORK,
        &[("\"nodes\"", "\"other\""), ("10.64.0", "10.64.1")],
    );
    let old = [
        ROTATION_NAME,
        ("node_count     = 3", "node_count = 7"),
        ("#end", &other),
    ];
    let moving = ("azurerm_subnet.nodes.id", "azurerm_subnet.other.id");
    assert_eq!(
        verdicts_after(&old, &[moving, ("node_count = 7", "node_count = 4")]),
        NOTHING
    );
    let lines = verdicts_after(&old, &[moving]);
    assert!(
        lines[0].contains("`vnet_subnet_id` from main/nodes to main/other"),
        "{lines:?}"
    );
    assert!(
        lines[0].contains("217 (temporary) + 217 (final) = 434"),
        "{lines:?}"
    );
}

#[test]
fn a_rotation_needs_room_in_the_pod_cidr() {
    let old = [
        ROTATION_NAME,
        OVERLAY,
        ("#profile", "pod_cidr = \"10.9.0.0/22\""),
    ];
    let lines = verdicts_after(&old, &[LARGER]);
    let sum = "its pod CIDR has no room for both pools: 3 (temporary) + 3 (old) = 6; it has 4 node ranges";
    assert!(lines[0].ends_with(sum), "{lines:?}");
}

#[test]
fn a_sensitive_old_value_is_withheld() {
    let secret = "variable \"range\" {\n sensitive = true\n default = \"10.77.0.0/16\"\n}";
    let old = [
        ("\"10.1.0.0/16\"", "var.range"),
        ("#end", secret),
        (
            "dns_service_ip = \"10.1.0.10\"",
            "dns_service_ip = cidrhost(var.range, 10)",
        ),
    ];
    let outcome = compare(&change(&old, &[("var.range", "\"10.1.0.0/16\"")]), &[]);
    assert_eq!(outcome.json()["changes"][0]["action"], "replaced");
    assert_new_and_old(&outcome, &["network-change"], &[]);
    assert!(!outcome.stdout.contains("10.77"));
}

#[test]
fn a_comment_allows_a_replacement_and_fails_no_later_check() {
    let allowed = (
        "service_cidr ",
        "# akslint-ignore: network-change\nservice_cidr ",
    );
    let project = change(&[], &[NEW_SERVICES, allowed]);
    assert_new_and_old(&compare(&project, &[]), &[], &[]);
    commit(&project);
    assert_new_and_old(&compare(&project, &[]), &[], &["unused-ignore"]);
    assert_eq!(project.run(&["--fail-on", "warning"]).status, 0);
}

#[test]
fn a_registry_module_is_compared_by_its_inputs() {
    let call = r#"module "aks" {
      source = "Azure/aks/azurerm"
      version = "11.0.0"
      prefix = "a"
      location = "westeurope"
      resource_group_name = "aks"
      agents_size = "Standard_D4s_v5"
    }"#;
    let project = repository(&[("main.tf", call)]);
    project.write("main.tf", edited(call, &[LARGER]));
    let lines = verdicts(&project);
    assert!(
        lines[0].starts_with("error: changing `agents_size` from Standard_D4s_v5"),
        "{lines:?}"
    );
    let with = |inputs: &str| {
        call.replace(
            "prefix",
            &format!("admin_username = \"a\"\n{inputs}\nprefix"),
        )
    };
    let project = repository(&[("main.tf", &with("public_ssh_key = \"ssh-rsa A\""))]);
    project.write(
        "main.tf",
        with("public_ssh_key = \"ssh-rsa A\\n\"\ntags = { a = 1 }"),
    );
    assert_eq!(verdicts(&project), NOTHING);
    project.write("main.tf", with("public_ssh_key = \"ssh-rsa B\""));
    assert!(verdicts(&project)[0].ends_with("to ssh-rsa B replaces the cluster"));
}

#[test]
fn azapi_sends_a_new_network_to_azure() {
    let cluster = r#"resource "azapi_resource" "aks" {
      type = "Microsoft.ContainerService/managedClusters@2025-01-01"
      name = "main"
      body = { properties = { networkProfile = { networkPlugin = "azure", serviceCidr = "10.1.0.0/16" } } }
      #cluster
    }"#;
    let project = repository(&[("main.tf", cluster)]);
    project.write("main.tf", edited(cluster, &[NEW_SERVICES]));
    assert_eq!(
        verdicts(&project),
        [
            "warning: changing `serviceCidr` from 10.1.0.0/16 to 10.1.0.0/20 alters a network that is in use"
        ]
    );
    let ignored = (
        "#cluster",
        "lifecycle {\n ignore_changes = [body.properties.networkProfile]\n}",
    );
    project.write("main.tf", edited(cluster, &[NEW_SERVICES, ignored]));
    assert_eq!(verdicts(&project), NOTHING);
}

#[test]
fn a_plan_and_a_base_go_together() {
    let project = Project::copy_of(&fixture("plans/change"));
    project.git("init --quiet --initial-branch=main");
    commit(&project);
    // The revision has the same files, but the plan knows that they are not what is deployed.
    let outcome = compare(&project, &["after", "--plan", "replace.json"]);
    assert_new_and_old(&outcome, &["network-change"], &[]);
    assert_eq!(outcome.json()["base"]["subnets"], serde_json::json!([]));
}
