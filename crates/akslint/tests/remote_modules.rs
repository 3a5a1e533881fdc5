//! Modules whose source is remote: stand-ins, downloads, checkouts and the repository's own URL.

use akslint::model::{Choice, NetworkMode};
use akslint::{Checker, Finding, Location, Report, Severity, Undecided};

use crate::support::Project;

const MANIFEST: &str = ".terraform/modules/modules.json";

/// A module with a pool of `nodes`, by default 7, and 300 pods a node unless it is told otherwise.
const POOL_MODULE: &str = r#"
variable "nodes" { default = 7 }
variable "density" { default = 300 }
resource "azurerm_kubernetes_cluster" "this" {
  default_node_pool {
    name       = "own"
    vm_size    = "Standard_D4s_v5"
    node_count = var.nodes
    max_pods   = var.density
  }
}"#;

const SUBNET: &str = r#"
resource "azurerm_subnet" "nodes" {
  name                 = "nodes"
  resource_group_name  = "rg"
  virtual_network_name = "vnet"
  address_prefixes     = ["10.8.0.0/24"]
}"#;

/// A call with its header on line 1, its source on line 2, and one argument on each line after.
fn call(name: &str, source: &str, arguments: &[&str]) -> String {
    let arguments = arguments.join("\n");
    format!("module \"{name}\" {{\nsource = \"{source}\"\n{arguments}\n}}\n")
}

fn aks(arguments: &[&str]) -> String {
    call("aks", "Azure/aks/azurerm", arguments)
}

fn pool_on(subnet: &str) -> String {
    format!(
        "resource \"azurerm_kubernetes_cluster_node_pool\" \"user\" {{\n\
         name = \"user\"\nvnet_subnet_id = {subnet}\n}}\n"
    )
}

fn manifest(source: &str, version: &str, dir: &str) -> String {
    let root = serde_json::json!({"Key": "", "Source": "", "Dir": "."});
    let entry = serde_json::json!({"Key": "aks", "Source": source, "Version": version, "Dir": dir});
    serde_json::json!({ "Modules": [root, entry] }).to_string()
}

/// Checks `files`, and that the report points at nothing but the user's own.
fn check(files: &[(&str, &str)]) -> Report {
    let report = Checker::in_memory(files.iter().copied()).check().unwrap();
    let findings = report.findings.iter().filter(|it| it.rule != "syntax");
    let places = findings.flat_map(|finding| {
        let related = finding.related.iter().map(|it| &it.location);
        let edits = finding.remedies.iter().flat_map(|it| &it.edits);
        (related.chain(edits.map(|it| &it.location))).chain([&finding.location])
    });
    for place in places.chain(report.undecided.iter().map(|it| &it.location)) {
        let is_own = files.iter().any(|(path, _)| *path == place.path());
        assert!(is_own && !place.path().contains(".terraform/"), "{place}");
    }
    report
}

fn check_main(text: &str) -> Report {
    check(&[("main.tf", text)])
}

fn finding<'r>(report: &'r Report, rule: &str) -> &'r Finding {
    let found = report.findings.iter().find(|it| it.rule == rule);
    found.unwrap_or_else(|| panic!("no {rule} in {:#?}", report.findings))
}

fn not_checked(report: &Report) -> Option<&Undecided> {
    let mut undecided = report.undecided.iter();
    undecided.find(|it| it.rule == "cluster-not-checked")
}

fn nodes(report: &Report) -> Vec<i64> {
    report.pools.iter().filter_map(|it| it.max_nodes).collect()
}

/// The range of the subnet that the last pool uses.
fn range(report: &Report) -> Option<&str> {
    Some(report.pools.last()?.subnet_prefixes.as_ref()?.first()?)
}

fn place(location: &Location) -> (&str, usize) {
    (location.path(), location.line())
}

mod stand_ins {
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
                assert_eq!(place(&origin.location), ("main.tf", 1));
            }
        }
    }

    #[test]
    fn arguments_decide_an_open_version() {
        let id = "azurerm_subnet.nodes.id";
        for spellings in [
            format!("enable_auto_scaling = true\nvnet_subnet_id = {id}"),
            format!("enable_auto_scaling = true\nvnet_subnet = {{ id = {id} }}"),
            format!("auto_scaling_enabled = true\nvnet_subnet = {{ id = {id} }}"),
        ] {
            let text = aks(&[&spellings, "agents_min_count = 1", "agents_max_count = 9"]);
            let report = check_main(&(text + SUBNET));
            assert_eq!(nodes(&report), [9], "{spellings}");
            assert_eq!(range(&report), Some("10.8.0.0/24"), "{spellings}");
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
    fn versions_that_are_not_known_are_said() {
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
        assert_eq!(place(&found.location), ("terraform.tfvars", 1));
        assert_eq!(place(&found.related[0].location), ("main.tf", 3));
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
        let profile =
            "network_profile = { network_plugin = \"azure\", pod_cidr = \"10.9.0.0/16\" }";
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
    fn a_pool_name_leaves_room_for_its_random_end() {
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
    fn an_output_that_is_lacking_is_unknown_even_to_try() {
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
            assert_eq!(place(&found.location), ("main.tf", 4));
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
        let subnets =
            "subnets = { key = { name = \"snet\", address_prefixes = [\"10.8.4.0/22\"] } }";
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
            let report =
                check_main(&(network + &pool_on(&format!("module.net.subnets.key.{output}"))));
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
    fn a_terragrunt_unit_may_name_one() {
        let unit = "terraform {\nsource = \"tfr:///Azure/aks/azurerm?version=9.4.1\"\n}\n\
                    inputs = {\nagents_max_pods = 300\n}";
        let report = check(&[("terragrunt.hcl", unit)]);
        let found = finding(&report, "max-pods");
        assert_eq!(place(&found.location), ("terragrunt.hcl", 5));
        assert!(
            found.message.contains("`agents_max_pods`"),
            "{}",
            found.message
        );
    }
}

mod downloads {
    use super::*;

    const DOWNLOAD: &str = ".terraform/modules/aks/main.tf";

    fn with_download(main: &str, manifest: &str) -> Report {
        check(&[
            ("main.tf", main),
            (MANIFEST, manifest),
            (DOWNLOAD, POOL_MODULE),
        ])
    }

    fn of_aks(version: &str) -> String {
        let source = "registry.terraform.io/Azure/aks/azurerm";
        manifest(source, version, ".terraform/modules/aks")
    }

    #[test]
    fn a_download_beats_the_stand_in() {
        let report = with_download(&aks(&["version = \"~> 9.0\""]), &of_aks("9.4.1"));
        assert_eq!(nodes(&report), [7]);
    }

    #[test]
    fn a_value_chosen_inside_is_blamed_on_the_call() {
        let report = with_download(&aks(&[]), &of_aks("9.4.1"));
        let found = finding(&report, "max-pods");
        assert_eq!(place(&found.location), ("main.tf", 1));
        assert!(found.message.contains("`density`"), "{}", found.message);
        assert!(found.remedies.iter().all(|it| it.edits.is_empty()));
    }

    #[test]
    fn a_stale_download_is_not_trusted() {
        let report = with_download(&aks(&["version = \"~> 10.0\""]), &of_aks("9.4.1"));
        assert_eq!(nodes(&report), [2]);

        let url = |tag| format!("git::https://example.com/aks.git?ref={tag}");
        let listed = manifest(&url("v1"), "", ".terraform/modules/aks");
        assert_eq!(
            nodes(&with_download(&call("aks", &url("v1"), &[]), &listed)),
            [7]
        );
        let report = with_download(&call("aks", &url("v2"), &[]), &listed);
        assert!(report.pools.is_empty());
        assert!(not_checked(&report).unwrap().reason.contains("has changed"));
    }

    #[test]
    fn keys_follow_local_calls_and_dirs_hold_the_sub_directory() {
        let listed = r#"{"Modules": [{"Key": "env.aks", "Dir": ".terraform\\modules\\env.aks\\pool",
            "Source": "git::ssh://git@example.com/acme/all.git//pool"}]}"#;
        let inner = call("aks", "git@example.com:acme/all.git//pool", &["nodes = 4"]);
        let report = check(&[
            ("main.tf", &call("env", "./env", &["count = 2"])),
            ("env/main.tf", &inner),
            (MANIFEST, &format!("\u{feff}{listed}")),
            (
                ".terraform/modules/env.aks/pool/main.tf",
                &call("in", "../in", &["nodes = 5"]),
            ),
            (".terraform/modules/env.aks/in/main.tf", POOL_MODULE),
        ]);
        assert_eq!(nodes(&report), [5, 5]);
        assert_eq!(
            place(&finding(&report, "max-pods").location),
            ("env/main.tf", 1)
        );
    }

    #[test]
    fn a_broken_manifest_is_a_warning() {
        for broken in ["{\"Modules\": [", "{\"Modules\": \"token\"}", "\u{0}"] {
            let report = with_download(&aks(&[]), broken);
            let found = finding(&report, "syntax");
            assert_eq!(
                (found.severity, found.location.path()),
                (Severity::Warning, MANIFEST)
            );
            assert!(!found.message.contains("token"));
            assert_eq!(nodes(&report), [2]);
        }
    }

    #[test]
    fn a_download_that_is_gone_or_broken_is_said() {
        let main = call("aks", "acme/aks/azurerm", &[]);
        let listed = manifest("acme/aks/azurerm", "1.0.0", ".terraform/modules/aks");
        let gone = check(&[("main.tf", &main), (MANIFEST, &listed)]);
        assert!(
            not_checked(&gone)
                .unwrap()
                .reason
                .contains("does not exist")
        );
        let broken = check(&[("main.tf", &main), (MANIFEST, &listed), (DOWNLOAD, "a = =")]);
        assert!(
            not_checked(&broken)
                .unwrap()
                .reason
                .contains("cannot be read")
        );
    }

    #[test]
    fn an_unknown_among_filtered_properties_hides_no_other() {
        let module = r#"
            variable "prefix" {}
            locals {
              pool = { for k, v in { count = 6, vmSize = var.prefix, maxPods = null } : k => v if v != null }
              all  = { dnsPrefix = var.prefix, agentPoolProfiles = [merge(local.pool, { name = "a" })] }
              set  = { for k, v in local.all : k => v if v != null }
            }
            resource "azapi_resource" "this" {
              type = "Microsoft.ContainerService/managedClusters@2025-10-01"
              body = { properties = { for k, v in local.set : k => v if k != "other" } }
            }"#;
        let report = check(&[
            ("main.tf", &aks(&[])),
            (MANIFEST, &of_aks("9.4.1")),
            (DOWNLOAD, module),
        ]);
        let pool = &report.pools[0];
        assert_eq!((pool.max_nodes, pool.max_pods), (Some(6), Some(250)));
        assert_eq!(pool.vm_size, None);
    }
}

mod checkouts {
    use super::*;

    const URL: &str = "git::https://me:token@example.com/acme/terraform-parts.git";

    #[test]
    fn the_advice_for_an_unread_cluster_works_as_given() {
        let main = call("main", &format!("{URL}//aks?ref=v1.2.0"), &["nodes = 4"]);
        let project = Project::with(&[
            ("live/main.tf", &main),
            ("live/.checkouts/terraform-parts/aks/main.tf", POOL_MODULE),
        ]);
        let checker = Checker::in_directory(project.path().join("live"));
        let report = checker.check().unwrap();
        let help = not_checked(&report).unwrap().help.as_ref().unwrap();
        assert!(help.contains("terraform init") && !help.contains("token"));

        project.write("live/akslint.toml", help.split_once('\n').unwrap().1);
        let report = checker.check().unwrap();
        assert_eq!(nodes(&report), [4]);
        let location = &finding(&report, "max-pods").location;
        assert_eq!(
            place(location),
            (".checkouts/terraform-parts/aks/main.tf", 3)
        );
    }

    #[test]
    fn the_deepest_sub_directory_wins_and_is_no_root() {
        let config = format!("[modules]\n'{URL}' = 'all'\n'{URL}//aks?ref=old' = 'one'");
        let report = check(&[
            ("akslint.toml", &config),
            (
                "main.tf",
                &call("aks", &format!("{URL}//aks/pool?ref=new"), &["nodes = 4"]),
            ),
            ("all/README.md", ""),
            ("one/pool/main.tf", POOL_MODULE),
        ]);
        assert_eq!(nodes(&report), [4]);
    }

    #[test]
    fn a_path_into_another_calls_download_is_found_in_its_checkout() {
        let main =
            call("all", URL, &[]) + &call("aks", "./.terraform/modules/all/aks", &["nodes = 4"]);
        let config = format!("exclude = ['parts']\n[modules]\n'{URL}' = 'parts'");
        let files = [
            ("main.tf", &*main),
            ("parts/aks/main.tf", POOL_MODULE),
            ("akslint.toml", &config),
        ];
        assert_eq!(nodes(&check(&files)), [4]);
        let unread = check(&files[..1]);
        assert!(not_checked(&unread).unwrap().reason.contains("is remote"));
    }

    #[test]
    fn a_checkout_that_lacks_the_module_is_said() {
        let config = format!("[modules]\n'{URL}' = 'parts'");
        let main = call("aks", &format!("{URL}//aks"), &[]);
        let report = check(&[
            ("akslint.toml", &config),
            ("main.tf", &main),
            ("parts/a.md", ""),
        ]);
        assert!(not_checked(&report).unwrap().reason.contains("parts/aks"));
    }

    #[test]
    fn a_checkout_outside_the_repository_lends_only_its_terraform() {
        let main = call("a", "a/b/c", &["nodes = 4"])
            + &call("b", "a/b/c", &["nodes = file(\"../parts/n\")"]);
        let project = Project::with(&[
            ("live/main.tf", &main),
            ("mine.toml", "[modules]\n'a/b/c' = 'parts'"),
            ("parts/main.tf", POOL_MODULE),
            ("parts/n", "5"),
        ]);
        let checker = Checker::in_directory(project.path().join("live"));
        let report = checker.config("../mine.toml").check().unwrap();
        assert_eq!((report.pools.len(), nodes(&report)), (2, vec![4]));
    }

    fn in_own_repository(source: &str, argument: &str) -> Report {
        let files = [
            (
                ".git/config",
                "[remote \"origin\"]\n\turl = git@example.com:acme/terraform-parts.git\n",
            ),
            ("live/main.tf", &call("aks", source, &[argument])),
            ("aks/main.tf", POOL_MODULE),
        ];
        Checker::in_memory(files).path("live").check().unwrap()
    }

    #[test]
    fn the_repositorys_own_url_is_read_from_its_folders() {
        let branch = in_own_repository(&format!("{URL}//aks?ref=main"), "nodes = 4");
        assert!(nodes(&branch) == [4] && not_checked(&branch).is_none());

        let tag = in_own_repository(&format!("{URL}//aks?ref=v1.2.0"), "nodes = 4");
        assert_eq!(nodes(&tag), [4]);
        assert!(not_checked(&tag).unwrap().reason.contains("as it is now"));
    }

    #[test]
    fn a_folder_that_cannot_be_the_one_meant_is_not_read() {
        for (source, argument) in [
            (format!("{URL}//aks?ref=v1.2.0"), "removed_since = 4"),
            (format!("{URL}//live"), ""),
            ("example.com/other/terraform-parts.git//aks".to_owned(), ""),
        ] {
            let report = in_own_repository(&source, argument);
            assert!(
                report.pools.is_empty() && not_checked(&report).is_some(),
                "{source}"
            );
        }
    }
}

#[test]
fn only_what_looks_like_a_cluster_is_reported() {
    let git = |path| format!("git::https://example.com/acme/{path}?ref=v1");
    for (name, source, argument, is_cluster) in [
        ("main", "acme/aks/azurerm".to_owned(), "", true),
        (
            "main",
            "app.terraform.io/acme/kubernetes/azurerm".to_owned(),
            "",
            true,
        ),
        (
            "main",
            "Azure/avm-ptn-aks-production/azurerm".to_owned(),
            "",
            true,
        ),
        ("main", git("aks-module-kubernetes.git"), "", true),
        (
            "main",
            git("terraform-azurerm-v3.git//kubernetes_cluster"),
            "",
            true,
        ),
        (
            "main",
            git("azure-parts.git//kubernetes/node-pool"),
            "",
            true,
        ),
        ("main", git("aks-flavour.git"), "system_vm_size = 1", true),
        (
            "main",
            git("platform.git"),
            "compute = { aks_clusters = {} }",
            true,
        ),
        ("aks_cluster", git("platform.git"), "", true),
        ("network", git("aks-module-network.git"), "", false),
        (
            "flux",
            git("zones.git//aks_secure_baseline_v2/flux"),
            "",
            false,
        ),
        (
            "aks_storage",
            git("terraform-azurerm-v3.git//kubernetes_storage_class"),
            "",
            false,
        ),
        (
            "snet_aks",
            git("terraform-azurerm-v3.git//subnet"),
            "",
            false,
        ),
        (
            "vm",
            "Azure/compute/azurerm".to_owned(),
            "vnet_subnet_id = 1\nvm_size = 1",
            false,
        ),
        (
            "main",
            "terraform-google-modules/kubernetes-engine/google".to_owned(),
            "node_pools = []",
            false,
        ),
    ] {
        let report = check_main(&call(name, &source, &[argument]));
        assert_eq!(not_checked(&report).is_some(), is_cluster, "{source}");
    }
}
