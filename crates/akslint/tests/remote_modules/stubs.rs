//! Registry modules that are read from a built-in stub.

use super::*;

#[test]
fn every_form_of_a_source_is_known() {
    for source in [
        "azure/AKS/azurerm",
        "registry.terraform.io/Azure/aks/azurerm",
        "Azure/aks/azurerm//v4",
        "github.com/Azure/terraform-azurerm-aks",
        "git@github.com:Azure/terraform-azurerm-aks.git?ref=9.4.1",
        "git::https://github.com/Azure/terraform-azurerm-aks.git//v4?ref=10.2.0",
        "git::ssh://git@github.com/Azure/terraform-azurerm-aks?ref=0123abc",
    ] {
        let report = check_main(&call("aks", source, &["agents_count = 5"]));
        assert_eq!(nodes(&report), [5], "{source}");
        assert!(not_checked(&report).is_none(), "{source}");
    }
}

#[test]
fn defaults_are_the_modules_own() {
    let report = check_main(&aks(&[]));
    let pool = &report.pools[0];
    let address = "module.aks.azurerm_kubernetes_cluster.main.default_node_pool";
    assert_eq!(pool.resource, address);
    assert_eq!(pool.vm_size.as_deref(), Some("Standard_D2s_v3"));
    assert_eq!(pool.network_mode, Some(NetworkMode::Kubenet));
    assert_eq!(pool.max_nodes, Some(2));
}

#[test]
fn the_version_decides_a_default() {
    for (version, surge) in [
        ("8.0.0", None),
        (">= 7, < 9", None),
        ("~> 8.0", None),
        ("~> 9.0", Some("10%")),
        (">= 7, < 10", Some("10%")),
    ] {
        let text = aks(&[&format!("version = \"{version}\"")]);
        let inventory = Checker::in_memory([("main.tf", text)]).parse().unwrap();
        let setting = &inventory.pools[0].max_surge;
        assert_eq!(setting.value().map(String::as_str), surge, "{version}");
        if let Some(origin) = setting.origin() {
            assert_eq!(origin.choice, Choice::Implied);
            assert_eq!(origin.attribute.as_deref(), Some("agents_pool_max_surge"));
            assert_eq!(path_and_line(&origin.location), ("main.tf", 1));
        }
    }
}

#[test]
fn arguments_decide_an_open_version() {
    let id = "azurerm_subnet.nodes.id";
    for arguments in [
        format!("enable_auto_scaling = true\nvnet_subnet_id = {id}"),
        format!("enable_auto_scaling = true\nvnet_subnet = {{ id = {id} }}"),
        format!("auto_scaling_enabled = true\nvnet_subnet = {{ id = {id} }}"),
    ] {
        let text = aks(&[&arguments, "agents_min_count = 1", "agents_max_count = 9"]);
        let report = check_main(&(text + SUBNET));
        assert_eq!(nodes(&report), [9], "{arguments}");
        assert_eq!(range(&report), Some("10.8.0.0/24"), "{arguments}");
    }
}

#[test]
fn a_field_of_another_version_counts_only_if_the_version_is_open() {
    let pools = "node_pools = { a = { name = \"a\", node_count = 1, max_count = 9, enable_auto_scaling = true } }";
    assert_eq!(nodes(&check_main(&aks(&[pools]))), [2, 9]);
    let pinned = aks(&["version = \"11.5.0\"", pools]);
    assert_eq!(nodes(&check_main(&pinned)), [2, 1]);
}

#[test]
fn versions_that_the_stub_lacks_are_reported() {
    let newer = check_main(&aks(&["version = \"~> 12.0\""]));
    assert_eq!(nodes(&newer), [2]);
    assert!(not_checked(&newer).unwrap().reason.contains("newer"));

    let older = check_main(&aks(&["version = \"3.0.0\""]));
    assert!(older.pools.is_empty() && not_checked(&older).is_some());
}

#[test]
fn a_finding_points_at_the_users_value_and_names_the_input() {
    let text = aks(&["agents_max_pods = var.pods"]) + "variable \"pods\" {}";
    let report = check(&[("main.tf", &text), ("terraform.tfvars", "pods = 300")]);
    let found = finding(&report, "max-pods");
    assert_eq!(path_and_line(&found.location), ("terraform.tfvars", 1));
    assert_eq!(path_and_line(&found.related[0].location), ("main.tf", 3));
    assert!(
        found.message.contains("`agents_max_pods`"),
        "{}",
        found.message
    );
}

#[test]
fn a_remedy_names_an_input_that_is_not_set() {
    let subnet = "vnet_subnet = { id = azurerm_subnet.nodes.id }";
    let text = aks(&["network_plugin = \"azure\"", "agents_count = 9", subnet]) + SUBNET;
    let report = check_main(&text);
    let help = &finding(&report, "subnet-capacity").help;
    for name in [
        "lower `agents_count`",
        "lower `agents_max_pods`",
        "`agents_max_pods` = 30",
    ] {
        assert!(help.contains(name), "{help}");
    }
}

#[test]
fn a_remedy_names_the_inputs_for_ranges_and_bounds() {
    for (argument, rule, input) in [
        (
            "agents_count = 300",
            "pod-cidr-capacity",
            "`net_profile_pod_cidr`",
        ),
        (
            "auto_scaling_enabled = true",
            "autoscaler-bounds",
            "`agents_max_count`",
        ),
        (
            "net_profile_service_cidr = \"10.9.0.0/16\"",
            "dns-service-ip",
            "`net_profile_dns_service_ip`",
        ),
    ] {
        let report = check_main(&aks(&[argument]));
        let help = &finding(&report, rule).help;
        assert!(help.contains(input), "{help}");
    }
}

#[test]
fn the_providers_own_checks_follow_the_provider_inside() {
    let refuses = |text: String| {
        let findings = check_main(&text).findings;
        findings.iter().any(|it| it.rule == "network-profile")
    };
    assert!(refuses(aks(&[
        "network_plugin = \"azure\"",
        "net_profile_pod_cidr = \"10.9.0.0/16\""
    ])));
    let source = "Azure/avm-res-containerservice-managedcluster/azurerm";
    let profile = "network_profile = { network_plugin = \"azure\", pod_cidr = \"10.9.0.0/16\" }";
    assert!(!refuses(call("aks", source, &[profile])));
}

#[test]
fn an_ignore_comment_covers_the_call() {
    let text = aks(&["agents_max_pods = 300"]);
    let report = check_main(&format!("# akslint-ignore: max-pods\n{text}"));
    let mut rules = report.findings.iter().map(|it| &*it.rule);
    assert!(!rules.any(|rule| ["max-pods", "unused-ignore"].contains(&rule)));
}

#[test]
fn a_pool_name_leaves_room_for_its_random_suffix() {
    let refuses = |fields: &str| {
        let pools = format!("node_pools = {{ a = {{ node_count = 1, {fields} }} }}");
        let report = check_main(&aks(&[&pools]));
        report.findings.iter().any(|it| it.rule == "pool-name")
    };
    assert!(refuses("name = \"ninechars\""));
    assert!(!refuses("name = \"eightchr\""));
    assert!(!refuses(
        "name = \"ninechars\", create_before_destroy = false"
    ));
}

#[test]
fn an_output_that_the_stub_lacks_is_unknown_even_to_try() {
    let count = "agents_count = try(length(module.aks.kubelet_identity), 3)";
    let report = check_main(&(aks(&[]) + &call("b", "Azure/aks/azurerm", &[count])));
    assert_eq!(report.pools[1].max_nodes, None);
}

#[test]
fn the_avm_cluster_is_read_before_and_after_its_move_to_azapi() {
    let source = "Azure/avm-res-containerservice-managedcluster/azurerm";
    let old = [
        "default_node_pool = { name = \"a\", node_count = 4 }",
        "node_pools = { b = { name = \"b\", node_count = 1001 } }",
    ];
    let new = [
        "default_agent_pool = { count_of = 4 }",
        "agent_pools = { b = { name = \"b\", count_of = 1001 } }",
    ];
    for (arguments, input) in [(old, "`node_count`"), (new, "`count_of`")] {
        let report = check_main(&call("aks", source, &arguments));
        assert_eq!(nodes(&report), [4, 1001]);
        let found = finding(&report, "pool-node-limit");
        assert_eq!(path_and_line(&found.location), ("main.tf", 4));
        assert!(found.help.contains(input), "{}", found.help);
    }
}

#[test]
fn an_avm_pool_joins_its_cluster() {
    let source = "Azure/avm-res-containerservice-managedcluster/azurerm";
    let cluster = call(
        "aks",
        source,
        &["network_profile = { network_plugin = \"azure\" }"],
    );
    let arguments = [
        "name = \"b\"",
        "parent_id = module.aks.resource_id",
        "count_of = 5",
    ];
    let pool = call("pool", &format!("{source}//modules/agentpool"), &arguments);
    let report = check_main(&(cluster + &pool));
    assert_eq!(nodes(&report), [3, 5]);
    assert_eq!(report.pools[1].network_mode, Some(NetworkMode::NodeSubnet));
}

#[test]
fn avm_subnets_go_by_their_keys() {
    let source = "Azure/avm-res-network-virtualnetwork/azurerm";
    let subnets = "subnets = { key = { name = \"snet\", address_prefixes = [\"10.8.4.0/22\"] } }";
    for (version, output) in [
        ("0.1.4", "id"),
        ("0.7.1", "resource_id"),
        ("0.22.1", "resource.id"),
    ] {
        let network = call(
            "net",
            source,
            &[&format!("version = \"{version}\""), subnets],
        );
        let report = check_main(&(network + &pool_on(&format!("module.net.subnets.key.{output}"))));
        assert_eq!(range(&report), Some("10.8.4.0/22"), "{version}");
    }
}

#[test]
fn avm_subnets_and_peerings_may_stand_alone() {
    let source = "Azure/avm-res-network-virtualnetwork/azurerm";
    let network = |name| call(name, source, &["address_space = [\"10.8.0.0/16\"]"]);
    let parent = "parent_id = module.a.resource_id";
    let subnet = ["name = \"s\"", parent, "address_prefix = \"10.9.0.0/24\""];
    let peering = [parent, "remote_virtual_network_id = module.b.resource_id"];
    let report = check_main(
        &[
            call("subnet", &format!("{source}//modules/subnet"), &subnet),
            call("peering", &format!("{source}//modules/peering"), &peering),
            network("a"),
            network("b"),
            pool_on("module.subnet.resource_id"),
        ]
        .concat(),
    );
    assert_eq!(finding(&report, "subnet-outside-vnet").location.line(), 5);
    assert_eq!(
        finding(&report, "peering-overlap").severity,
        Severity::Error
    );
}

#[test]
fn use_for_each_sorts_the_subnets_by_name() {
    let names = "subnet_names = [\"web\", \"aks\"]";
    let prefixes = "subnet_prefixes = [\"10.0.1.0/24\", \"10.0.2.0/24\"]";
    for source in ["Azure/network/azurerm", "Azure/vnet/azurerm"] {
        for (each, first) in [(false, "10.0.1.0/24"), (true, "10.0.2.0/24")] {
            let network = call(
                "net",
                source,
                &[names, prefixes, &format!("use_for_each = {each}")],
            );
            let report = check_main(&(network + &pool_on("module.net.vnet_subnets[0]")));
            assert_eq!(range(&report), Some(first), "{source}");
        }
    }
}

#[test]
fn a_default_range_is_blamed_on_the_call_that_implies_it() {
    let network = call("net", "Azure/vnet/azurerm", &[]);
    let subnet = "vnet_subnet_id = module.net.vnet_subnets_name_id[\"subnet2\"]";
    let cluster = aks(&[subnet, "agents_count = 20", "network_plugin = \"azure\""]);
    let report = check_main(&(network + &cluster));
    assert_eq!(range(&report), Some("10.0.2.0/24"));
    assert_eq!(finding(&report, "subnet-capacity").location.line(), 1);
}

#[test]
fn a_terragrunt_unit_may_use_a_stub() {
    let unit = "terraform {\nsource = \"tfr:///Azure/aks/azurerm?version=9.4.1\"\n}\n\
                inputs = {\nagents_max_pods = 300\n}";
    let report = check(&[("terragrunt.hcl", unit)]);
    let found = finding(&report, "max-pods");
    assert_eq!(path_and_line(&found.location), ("terragrunt.hcl", 5));
    assert!(
        found.message.contains("`agents_max_pods`"),
        "{}",
        found.message
    );
}

#[test]
fn an_address_plan_leaves_room_for_networks_with_no_name() {
    let networks = r#"networks = [{ name = null, new_bits = 8 }, { name = "aks", new_bits = 4 }]"#;
    let arguments = [r#"base_cidr_block = "10.8.0.0/16""#, networks];
    let plan = call("plan", "hashicorp/subnets/cidr", &arguments);
    let subnet = r#"resource "azurerm_subnet" "aks" {
      address_prefixes = [module.plan.network_cidr_blocks.aks]
    }
    "#;
    let report = check_main(&(plan + subnet + &pool_on("azurerm_subnet.aks.id")));
    assert_eq!(range(&report), Some("10.8.16.0/20"));
}

#[test]
fn the_subnets_module_hands_out_ids_by_name() {
    let subnets = r#"subnets = { aks = { address_prefixes = ["10.8.0.0/20"] } }"#;
    let network = call("net", "Azure/subnets/azurerm", &[subnets]);
    let report = check_main(&(network + &pool_on("module.net.vnet_subnets_name_id.aks")));
    assert_eq!(range(&report), Some("10.8.0.0/20"));
}

#[test]
fn overlay_is_offered_only_by_a_version_that_has_it() {
    let help = |version: &str, plugin: &str| {
        let (version, plugin) = (
            format!("version = {version:?}"),
            format!("network_plugin = {plugin:?}"),
        );
        let call = aks(&[
            &version,
            &plugin,
            "agents_count = 9",
            "vnet_subnet_id = azurerm_subnet.a.id",
        ]);
        let subnet =
            "resource \"azurerm_subnet\" \"a\" { address_prefixes = [\"10.64.0.0/24\"] }\n";
        let findings = check_main(&format!("{subnet}{call}")).findings;
        findings
            .into_iter()
            .map(|finding| finding.help)
            .collect::<String>()
    };
    assert!(help("7.1.0", "azure").contains("\"overlay\""));
    let old = help("7.0.0", "azure");
    assert!(
        old.contains("`agents_count`") && !old.contains("overlay"),
        "{old}"
    );
    assert!(help("7.0.0", "kubenet").contains("a version of the module that offers Overlay"));
    assert!(!help("7.1.0", "kubenet").contains("a version of the module"));
}
