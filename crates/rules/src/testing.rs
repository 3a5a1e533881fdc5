//! A terse way to build inventories in tests.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use akslint_model::{
    Azurerm, AzurermBlock, Before, Cluster, ClusterId, Finding, Inventory, Location, Network,
    NetworkId, NetworkPlugin, NetworkProfile, Origin, Peering, Pool, Ranges, Release, Replacement,
    Report, Resource, Run, RunId, Setting, Severity, Subnet, SubnetId, SubnetUser, Tier, Unknown,
};
pub(crate) use akslint_model::{OsType, PoolMode, Priority};

pub(crate) use self::Outcome::*;
use crate::rules::BuiltIn;
pub(crate) use crate::settings::Settings;

/// The worst that a rule says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Outcome {
    Pass,
    Note,
    Undecided,
    Warning,
    Error,
}

impl From<Severity> for Outcome {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Error => Error,
            Severity::Warning => Warning,
            _ => Note,
        }
    }
}

/// A place that no other value has.
pub(crate) fn place() -> Location {
    static PLACES: AtomicUsize = AtomicUsize::new(0);
    Location::opaque(format!(
        "place-{:09}",
        PLACES.fetch_add(1, Ordering::Relaxed)
    ))
}

/// A value that is written out at a place of its own.
pub(crate) fn set<T>(value: impl Into<T>) -> Setting<T> {
    Setting::Known(value.into(), Arc::new(Origin::at(place())))
}

pub(crate) fn ranges<const N: usize>(ranges: [&str; N]) -> Ranges {
    set(ranges.map(set))
}

pub(crate) fn unknown_cause() -> Arc<Unknown> {
    Arc::new(Unknown::new(
        "it has no value",
        Location::opaque("variables.tf"),
    ))
}

pub(crate) fn unknown<T>() -> Setting<T> {
    Setting::Unknown(unknown_cause())
}

/// The rule of each error in `report`.
pub(crate) fn errors(report: &Report) -> Vec<&str> {
    let errors = report
        .findings
        .iter()
        .filter(|finding| finding.severity == Severity::Error);
    errors.map(|finding| finding.rule.as_str()).collect()
}

/// An inventory that starts as one sound Overlay cluster, whose pool has 3 nodes and a surge of 1.
///
/// The accessors give whatever was added last, and new things go in the last run.
#[derive(Clone, Debug)]
pub(crate) struct Model {
    pub(crate) inventory: Inventory,
    pub(crate) settings: Settings,
}

impl Model {
    pub(crate) fn new(build: impl FnOnce(&mut Self)) -> Self {
        let (inventory, settings) = Default::default();
        let mut model = Self {
            inventory,
            settings,
        };
        model.run(".", None);
        model.add_cluster();
        build(&mut model);
        model
    }

    /// Its report, with the remedies as the rules propose them.
    pub(crate) fn check(&self) -> Report {
        crate::check::check(&self.inventory, &self.settings).report
    }

    /// Its report, with the remedies proven.
    pub(crate) fn proven(&self) -> Report {
        crate::check::check(&self.inventory, &self.settings).prove(&(), crate::Effort::Thorough)
    }

    pub(crate) fn run(&mut self, root: &str, environment: Option<&str>) -> RunId {
        let mut run = Run::new(root);
        run.environment = environment.map(Into::into);
        self.inventory.add_run(run)
    }

    pub(crate) fn resource(&self, address: &str) -> Resource {
        let (run, _) = self.inventory.each_run().last().unwrap();
        let mut resource = Resource::new(run, address);
        resource.location = place();
        resource
    }

    pub(crate) fn add_cluster(&mut self) -> ClusterId {
        let mut cluster = Cluster::new(self.resource("cluster"));
        cluster.tier = set(Tier::Standard);
        cluster.region = set("West Europe");
        cluster.network.plugin = set(NetworkPlugin::Azure);
        cluster.network.overlay = set(true);
        let id = self.inventory.add_cluster(cluster);
        self.add_pool("system").is_default = true;
        id
    }

    pub(crate) fn extra_pool(&mut self) -> &mut Pool {
        self.add_pool(&format!("pool{}", self.inventory.pools.len()))
    }

    fn add_pool(&mut self, name: &str) -> &mut Pool {
        let (cluster, _) = self.inventory.each_cluster().last().unwrap();
        let mut pool = Pool::new(self.resource(name), set(cluster));
        pool.name = set(name);
        pool.vm_size = set("Standard_D8ds_v5");
        pool.node_count = set(3);
        pool.max_surge = set("1");
        self.inventory.add_pool(pool);
        self.pool()
    }

    pub(crate) fn add_network(&mut self, range: &str) -> NetworkId {
        let address = format!("network{}", self.inventory.networks.len());
        let mut network = Network::new(self.resource(&address));
        network.address_space = ranges([range]);
        network.name = set(address);
        self.inventory.add_network(network)
    }

    /// Adds a subnet to the last network, which is 10.64.0.0/10 if there is none yet.
    pub(crate) fn add_subnet(&mut self, prefix: &str) -> SubnetId {
        let last = self.inventory.each_network().last().map(|(id, _)| id);
        let network = last.unwrap_or_else(|| self.add_network("10.64.0.0/10"));
        let address = format!("subnet{}", self.inventory.subnets.len());
        let mut subnet = Subnet::new(self.resource(&address));
        subnet.network = set(network);
        subnet.name = set(address);
        subnet.prefixes = ranges([prefix]);
        self.inventory.add_subnet(subnet)
    }

    /// Adds a subnet and puts the last pool's nodes in it.
    pub(crate) fn node_subnet(&mut self, prefix: &str) -> SubnetId {
        let subnet = self.add_subnet(prefix);
        self.pool().subnet = set(subnet);
        subnet
    }

    /// Adds a network and peers the first one with it.
    pub(crate) fn peer(&mut self, range: &str) -> &mut Peering {
        let (local, _) = self.inventory.each_network().next().unwrap();
        let remote = self.add_network(range);
        let resource = self.resource(&format!("peering{}", remote.index()));
        self.inventory
            .peerings
            .push(Peering::new(resource, set(local), set(remote)));
        self.inventory.peerings.last_mut().unwrap()
    }

    pub(crate) fn subnet_user(&mut self, addresses: Setting<i64>) {
        let (subnet, _) = self.inventory.each_subnet().last().unwrap();
        let user = SubnetUser::new(self.resource("nic"), subnet, addresses);
        self.inventory.subnet_users.push(user);
    }

    pub(crate) fn autoscale(&mut self, least: i64, most: i64) -> &mut Pool {
        let pool = self.pool();
        (pool.autoscaling, pool.node_count) = (set(true), Setting::Unset);
        (pool.min_count, pool.max_count) = (set(least), set(most));
        pool
    }

    /// Applies `change` as a plan would. If `blamed` is given, the plan replaces the cluster
    /// because of those attributes.
    pub(crate) fn plan(&mut self, blamed: Option<&[&str]>, change: impl FnOnce(&mut Self)) {
        let releases = Release::FIRST..=Release::LATEST;
        let managed = |block| {
            Some(Azurerm {
                block,
                releases: releases.clone(),
            })
        };
        self.cluster().lifecycle.azurerm = managed(AzurermBlock::Cluster);
        self.pool().lifecycle.azurerm = managed(AzurermBlock::DefaultPool);
        let (prior, run) = (self.inventory.clone(), self.cluster().resource.run);
        change(self);
        let blamed = blamed.map(|names| names.iter().map(ToString::to_string).collect());
        let replaced = blamed.map(|names| Replacement::new(run, "cluster", names));
        self.inventory.extraction.before =
            Some(Before::new(prior, Vec::from_iter(replaced)).into());
    }

    /// Switches the last cluster to Azure CNI without Overlay.
    pub(crate) fn flat(&mut self) {
        self.profile().overlay = Setting::Unset;
    }

    pub(crate) fn kubenet(&mut self) {
        self.flat();
        self.profile().plugin = set(NetworkPlugin::Kubenet);
    }

    pub(crate) fn cluster(&mut self) -> &mut Cluster {
        self.inventory.clusters.last_mut().unwrap()
    }

    pub(crate) fn profile(&mut self) -> &mut NetworkProfile {
        &mut self.cluster().network
    }

    pub(crate) fn pool(&mut self) -> &mut Pool {
        self.inventory.pools.last_mut().unwrap()
    }

    pub(crate) fn network(&mut self) -> &mut Network {
        self.inventory.networks.last_mut().unwrap()
    }

    pub(crate) fn subnet(&mut self) -> &mut Subnet {
        self.inventory.subnets.last_mut().unwrap()
    }
}

impl BuiltIn {
    /// The worst that this rule says of the model that `build` makes.
    pub(crate) fn on(&self, build: impl FnOnce(&mut Model)) -> Outcome {
        let report = Model::new(build).check();
        let findings = report
            .findings
            .iter()
            .filter(|finding| finding.rule == self.info.name);
        let outcomes = findings.map(|finding| Outcome::from(finding.severity));
        let undecided = report
            .undecided
            .iter()
            .filter(|check| check.rule == self.info.name);
        outcomes
            .chain(undecided.map(|_| Undecided))
            .max()
            .unwrap_or(Pass)
    }

    /// This rule's one finding in the model that `build` makes.
    pub(crate) fn finding(&self, build: impl FnOnce(&mut Model)) -> Finding {
        let mut findings = Model::new(build).proven().findings;
        findings.retain(|finding| finding.rule == self.info.name);
        assert_eq!(findings.len(), 1, "{findings:#?}");
        findings.remove(0)
    }
}
