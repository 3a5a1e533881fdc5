//! `capacity` and `check` say the same.

use std::collections::BTreeSet;

use akslint::model::{Fit, Inventory, LimitKind, PoolCapacity, Setting};
use akslint::{Checker, Severity};
use serde_json::{Value, json};

use super::{cluster, items, network, on_subnet, platform, project};
use crate::cases::cases;
use crate::support::Project;

const RULES: [(LimitKind, &str); 9] = [
    (LimitKind::Subnet, "subnet-capacity"),
    (LimitKind::Subnet, "subnet-headroom"),
    (LimitKind::PodSubnet, "pod-subnet-capacity"),
    (LimitKind::FullPodSubnet, "pod-subnet-capacity"),
    (LimitKind::PodCidr, "pod-cidr-capacity"),
    (LimitKind::OutboundPorts, "outbound-ports"),
    (LimitKind::Quota, "vcpu-quota"),
    (LimitKind::ClusterNodes, "cluster-node-limit"),
    (LimitKind::PoolNodes, "pool-node-limit"),
];

/// A line for each item, with its run, its address and the values of `keys`.
/// A count such as `{"value": 3}` gives `3`.
fn rows<'a>(items: impl Iterator<Item = &'a Value>, keys: &[&str]) -> BTreeSet<String> {
    let row = |item: &Value| {
        let keys = ["root", "environment", "resource"].iter().chain(keys);
        let cells = keys.map(|&key| item[key].get("value").unwrap_or(&item[key]));
        json!(cells.collect::<Vec<_>>()).to_string()
    };
    items.map(row).collect()
}

#[test]
fn the_numbers_are_those_of_check_in_every_case() {
    for case in cases("") {
        let (name, project) = (case.name(), Project::copy_of(&case.folder));
        let run = |command| {
            project
                .run(&case.arguments(&[command, "--format=json"]))
                .json()
        };
        let (check, capacity) = (run("check"), run("capacity"));
        let same = |key: &str, listed: Vec<&Value>, keys| {
            let expected = rows(items(&check[key]), keys);
            assert_eq!(rows(listed.into_iter(), keys), expected, "{name}");
        };
        let clusters = || items(&capacity["clusters"]);
        let declared = clusters().filter(|it| it["elsewhere"] == false);
        let pools = clusters().flat_map(|it| items(&it["pools"]));
        same(
            "subnets",
            items(&capacity["subnets"]).collect(),
            &["usable", "required"][..],
        );
        same("clusters", declared.collect(), &["name", "max_nodes"]);
        same(
            "pools",
            pools.collect(),
            &["max_nodes", "max_pods", "surge", "vm_size"],
        );
        assert_eq!(capacity["findings"], check["findings"], "{name}");
        assert_eq!(capacity["undecided"], check["undecided"], "{name}");
    }
}

/// The rules that find a limit exceeded, at full autoscale or during one upgrade.
fn exceeded_limits(checker: &Checker, inventory: &Inventory) -> BTreeSet<String> {
    let findings = checker.check_inventory(inventory).unwrap().findings;
    let passed = findings.into_iter().filter(|it| {
        // This warning is about pools that upgrade together.
        let is_advice = it.rule == "subnet-headroom" && it.severity == Severity::Warning;
        !is_advice && RULES.iter().any(|&(_, rule)| rule == it.rule)
    });
    passed.map(|it| it.rule).collect()
}

fn resized(inventory: &Inventory, wanted: &PoolCapacity, nodes: u64) -> Inventory {
    let (id, _) = (inventory.each_pool())
        .find(|(_, pool)| {
            let run = &inventory[pool.resource.run];
            (&run.root, &run.environment) == (&wanted.root, &wanted.environment)
                && pool.resource.address == wanted.resource
        })
        .unwrap();
    let mut inventory = inventory.clone();
    let (pool, nodes) = (&mut inventory[id], i64::try_from(nodes).unwrap());
    (pool.node_count, pool.max_count) = (Setting::known(nodes), Setting::known(nodes));
    inventory
}

/// Grows each pool by its `more_nodes`, and by one more. Gives the limits that were met.
fn assert_boundaries(name: &str, project: &Project) -> Vec<LimitKind> {
    let checker = Checker::in_directory(project.path());
    let (capacity, mut inventory) = (checker.capacity().unwrap(), checker.parse().unwrap());
    inventory.extraction.ignores.clear();
    if !exceeded_limits(&checker, &inventory).is_empty() {
        return Vec::new();
    }
    assert!(
        capacity.clusters.iter().all(|it| it.fit <= Fit::Unknown),
        "{name}"
    );
    let pools = capacity.clusters.iter().flat_map(|it| &it.pools);
    let met = pools.filter_map(|pool| {
        let most = pool.max_nodes.value()? + pool.more_nodes.value()?;
        let at = |nodes| exceeded_limits(&checker, &resized(&inventory, pool, nodes));
        let (limit, passed) = (pool.first_limit.unwrap(), at(most + 1));
        assert_eq!(at(most), BTreeSet::new(), "{name}: {pool:?}");
        let mut rules = RULES.iter().filter(|&&(kind, _)| kind == limit);
        assert!(
            rules.any(|&(_, rule)| passed.contains(rule)),
            "{name}: {passed:?}, {pool:?}"
        );
        Some(limit)
    });
    met.collect()
}

#[test]
fn one_node_past_more_nodes_is_where_check_starts_to_object() {
    let mut met = BTreeSet::new();
    for case in cases("").iter().filter(|it| it.arguments(&[]).is_empty()) {
        met.extend(assert_boundaries(
            case.name(),
            &Project::copy_of(&case.folder),
        ));
    }
    let edited = |from: &str, to: &str| {
        let project = platform();
        let text = std::fs::read_to_string(project.path().join("clusters.tf")).unwrap();
        project.write("clusters.tf", text.replace("33%", "10%").replace(from, to));
        project
    };
    met.extend(assert_boundaries("ports", &edited("= 2000", "= 4000")));
    let with_quota = edited("100.64.0.0/18", "100.64.0.0/16");
    with_quota.write("akslint.toml", "[[quotas]]\nvcpus = 1200");
    met.extend(assert_boundaries("quota", &with_quota));

    let pods = format!("{}\npod_subnet_id = azurerm_subnet.pods.id", on_subnet("3"));
    for (name, attributes) in [("dynamic", ""), ("sparse", "max_pods = 16")] {
        let project = project(&[
            &network("\"10.1.0.0/16\"", "\"10.1.0.0/24\""),
            &super::subnet("pods", "\"10.1.4.0/22\""),
            &cluster("main", "\"main\"", &format!("{pods}\n{attributes}")),
        ]);
        met.extend(assert_boundaries(name, &project));
    }
    let standard = cluster("main", "\"main\"", "node_count = 3");
    let standard = super::on_standard_tier(&standard);
    met.extend(assert_boundaries("standard", &project(&[&standard])));
    assert_eq!(met, BTreeSet::from(RULES.map(|(kind, _)| kind)));
}

#[test]
fn a_smaller_environment_of_another_root_has_its_own_room() {
    let base = [
        network("\"10.1.0.0/16\"", "\"10.1.0.0/22\""),
        cluster("main", "\"main\"", &on_subnet("3")),
    ];
    let pools = r#"
        variable "nodes" {}
        data "azurerm_kubernetes_cluster" "main" {
          name                = "main"
          resource_group_name = "aks"
        }
        resource "azurerm_kubernetes_cluster_node_pool" "apps" {
          name                  = "apps"
          kubernetes_cluster_id = data.azurerm_kubernetes_cluster.main.id
          vm_size               = "Standard_D4ds_v5"
          node_count            = var.nodes
        }"#;
    let project = Project::with(&[
        ("base/main.tf", &base.concat()),
        ("pools/main.tf", pools),
        ("pools/large.tfvars", "nodes = 20"),
        ("pools/small.tfvars", "nodes = 2"),
    ]);
    assert_eq!(assert_boundaries("roots", &project), [LimitKind::Subnet; 3]);
    insta::assert_snapshot!(super::report(&project, "human"));
}
