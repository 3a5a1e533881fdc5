//! Written against release 0.1.0 (commit 3dad76d). NEVER EDIT: if this fails, a user breaks too.
//!
//! A model that is built in code, with no Terraform.

use std::sync::Arc;

use akslint::model::{
    Choice, Cluster, FileKind, Inventory, Network, NetworkPlugin, Origin, Peering, Pool, Quota,
    Resource, Run, Setting, SourceFile, Subnet, SubnetUser, Unknown,
};
use akslint::{Checker, Format, Location, Report, Reporter, Severity};

use super::severity_of;

fn ranges(range: &str) -> Setting<Vec<Setting<String>>> {
    Setting::known(vec![Setting::known(range)])
}

/// 3 nodes and 1 to surge, which take 124 of a subnet's 251 addresses.
fn shop() -> Inventory {
    let mut inventory = Inventory::default();
    let run = inventory.add_run(Run::new("shop"));

    let mut network = Network::new(Resource::new(run, "network"));
    network.address_space = ranges("10.20.0.0/16");
    let network = inventory.add_network(network);

    let mut subnet = Subnet::new(Resource::new(run, "nodes"));
    subnet.network = Setting::known(network);
    subnet.prefixes = ranges("10.20.0.0/24");
    let subnet = inventory.add_subnet(subnet);

    let mut cluster = Cluster::new(Resource::new(run, "cluster"));
    cluster.region = Setting::known("westeurope");
    cluster.network.plugin = Setting::known(NetworkPlugin::Azure);
    let cluster = inventory.add_cluster(cluster);

    let mut pool = Pool::new(Resource::new(run, "system"), Setting::known(cluster));
    pool.is_default = true;
    pool.name = Setting::known("system");
    pool.vm_size = Setting::known("Standard_D4s_v5");
    pool.node_count = Setting::known(3);
    pool.max_surge = Setting::known("1");
    pool.subnet = Setting::known(subnet);
    inventory.add_pool(pool);
    inventory
}

fn check(change: impl FnOnce(&mut Inventory)) -> Report {
    let mut inventory = shop();
    change(&mut inventory);
    Checker::new()
        .no_config()
        .check_inventory(&inventory)
        .unwrap()
}

#[test]
fn every_kind_of_resource_counts() {
    let report = check(|_| {});
    assert_eq!(
        (report.subnets[0].usable, report.subnets[0].required),
        (Some(251), Some(124))
    );
    assert_eq!(severity_of(&report, "subnet-capacity"), None);

    let report = check(|inventory| {
        let (subnet, resource) = inventory
            .each_subnet()
            .map(|(id, subnet)| (id, subnet.resource.clone()))
            .next()
            .unwrap();
        inventory.subnet_users.push(SubnetUser::new(
            Resource::new(resource.run, "nics"),
            subnet,
            Setting::known(200),
        ));
    });
    assert_eq!(report.subnets[0].required, Some(324));
    assert_eq!(
        severity_of(&report, "subnet-capacity"),
        Some(Severity::Error)
    );

    let report = check(|inventory| {
        inventory
            .quotas
            .push(Quota::new(Quota::REGIONAL, 8, Location::default()))
    });
    assert_eq!(severity_of(&report, "vcpu-quota"), Some(Severity::Error));

    let report = check(|inventory| {
        let (run, local) = (
            inventory.each_run().next().unwrap().0,
            inventory.each_network().next().unwrap().0,
        );
        let mut hub = Network::new(Resource::new(run, "hub"));
        hub.address_space = ranges("10.20.0.0/20");
        let hub = inventory.add_network(hub);
        assert_eq!(hub.index(), 1);
        inventory.peerings.push(Peering::new(
            Resource::new(run, "peering"),
            Setting::known(local),
            Setting::known(hub),
        ));
    });
    assert_eq!(
        severity_of(&report, "peering-overlap"),
        Some(Severity::Error)
    );
}

#[test]
fn a_finding_points_at_an_origin_and_hides_a_sensitive_one() {
    let file = SourceFile::new(
        "pools.yaml",
        FileKind::Configuration,
        "name: system\npods: 4321\n",
    );
    assert_eq!((file.line_of(19), file.line_range(2)), (2, 13..23));
    let location = Location::new(&file, 19..23);
    let with = |sensitive| {
        let mut origin = Origin::at(location.clone());
        (origin.choice, origin.sensitive) = (Choice::Written, sensitive);
        check(|inventory| inventory.pools[0].max_pods = Setting::Known(4321, Arc::new(origin)))
    };
    for sensitive in [false, true] {
        let report = with(sensitive);
        let finding = report
            .findings
            .iter()
            .find(|finding| finding.rule == "max-pods")
            .unwrap();
        assert_eq!(
            (&finding.location, finding.sensitive),
            (&location, sensitive)
        );
        let text = Reporter::new(Format::Human).verbose(true).render(&report);
        assert_eq!(text.replace(',', "").contains("4321"), !sensitive, "{text}");
    }
}

#[test]
fn an_unknown_leaves_a_check_undecided() {
    let mut unknown =
        Unknown::new("nobody has decided", Location::opaque("wiki")).with_help("Wait.");
    assert_eq!(unknown.help.as_deref(), Some("Wait."));
    unknown.help = Some("Add:\nfirst = 1\n\nsecond = 2".to_owned());
    let report = check(|inventory| {
        inventory.pools[0].max_pods = Setting::Unknown(Arc::new(unknown.clone()))
    });
    let undecided = report
        .undecided
        .iter()
        .find(|check| check.rule == "max-pods")
        .unwrap();
    assert_eq!(
        (&undecided.reason, &undecided.help),
        (&unknown.reason, &unknown.help)
    );
    assert_eq!(
        (undecided.location.path(), &*undecided.resource),
        ("wiki", "system")
    );
    assert_eq!(report.subnets[0].required, None);
    let text = Reporter::new(Format::Human).verbose(true).render(&report);
    assert!(
        text.contains("first = 1") && text.contains("second = 2"),
        "{text}"
    );

    let report = check(|inventory| {
        inventory.pools[0].max_pods = Setting::known(300);
        inventory.pools[0].resource.uncertain = Some(Arc::new(unknown));
    });
    assert_eq!(severity_of(&report, "max-pods"), None);
    assert!(
        report
            .undecided
            .iter()
            .any(|check| check.rule == "max-pods")
    );
}

#[test]
fn settings_combine() {
    let known = Setting::<i64>::known(3);
    assert_eq!(known.clone().map(|nodes| nodes * 2).value(), Some(&6));
    assert_eq!(
        Setting::default().or_else(|| known.clone()).value(),
        Some(&3)
    );
    let unknown = Setting::Unknown(Arc::new(Unknown::new("reason", Location::default())));
    assert!(unknown.or_else(|| known).unknown().is_some());
}
