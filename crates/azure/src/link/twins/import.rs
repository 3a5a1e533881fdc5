//! Adds what only Azure has: the clusters that are looked up, and all that shares a network with
//! something in the Terraform.

use std::sync::Arc;

use akslint_model::sort::distinct;
use akslint_model::{
    Cluster, ClusterId, Help, Inventory, NetworkId, Pool, Resource, RunId, Setting, SubnetId,
    Unknown,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::identify::has_name_of;
use super::merge::Standing;
use crate::deployment::{Departures, Deployment};

pub(super) struct Importer<'i> {
    pub(super) inventory: &'i mut Inventory,
    pub(super) deployment: &'i Deployment,
    pub(super) standing: Standing,
    departures: Option<&'i Departures>,
    /// For each run of the deployment that was added, its id here.
    runs: FxHashMap<RunId, RunId>,
}

impl<'i> Importer<'i> {
    pub(super) fn new(
        inventory: &'i mut Inventory,
        deployment: &'i Deployment,
        departures: Option<&'i Departures>,
        standing: Standing,
    ) -> Self {
        Self {
            inventory,
            deployment,
            standing,
            departures,
            runs: FxHashMap::default(),
        }
    }

    /// The deployment's own inventory.
    pub(super) fn azure(&self) -> &'i Inventory {
        &self.deployment.inventory
    }

    /// Adds the subnets, clusters and peers of each network that the Terraform has to do with.
    pub(super) fn import_neighbours(&mut self) {
        let (azure, deployment) = (self.azure(), self.deployment);
        let clusters = self.standing.clusters.keys();
        let pools = clusters.flat_map(|&cluster| &deployment.pools_of[cluster]);
        let subnets = pools.filter_map(|&pool| Some(azure.pools[pool].subnet.value()?.index()));
        let subnets = subnets.chain(self.standing.subnets.keys().copied());
        let networks =
            subnets.filter_map(|subnet| Some(azure.subnets[subnet].network.value()?.index()));
        let networks = distinct(networks.chain(self.standing.networks.keys().copied()));

        for (twin, ids) in self.standing.subnets.clone() {
            for id in ids {
                if self.inventory[id].network.value().is_none() {
                    self.inventory[id].network = self.network_link(&azure.subnets[twin].network);
                }
            }
        }
        let with_new_subnets = self.networks_with_new_subnets();
        for &twin in &networks {
            self.network(twin);
            for network in self.standing.networks[&twin].clone() {
                self.import_subnets(twin, network, with_new_subnets.contains(&network));
            }
        }
        for (twin, ids) in self.standing.clusters.clone() {
            self.replace_placeholders(twin, ids);
        }
        for &cluster in networks
            .iter()
            .flat_map(|&it| &deployment.contents[it].clusters)
        {
            if !self
                .departures
                .is_some_and(|it| it.clusters.contains(&cluster))
            {
                self.import_cluster(cluster);
            }
        }
        self.import_peers(networks);
    }

    /// The declared networks that get a subnet which Azure lacks. With no earlier state, nothing tells
    /// whether that is a new name for one which it has.
    fn networks_with_new_subnets(&self) -> FxHashSet<NetworkId> {
        let subnets = self
            .inventory
            .subnets
            .iter()
            .filter(|_| self.departures.is_none());
        let new = subnets.filter(|it| !it.resource.external && it.resource.twin.is_none());
        let networks = new.filter_map(|subnet| subnet.network.value().copied());
        networks
            .filter(|&id| !self.inventory[id].resource.external)
            .collect()
    }

    /// Adds to `network` the subnets of its `twin` that it lacks.
    fn import_subnets(&mut self, twin: usize, network: NetworkId, may_be_renamed: bool) {
        for &subnet in &self.deployment.contents[twin].subnets {
            let mut standing = self.standing.subnets.get(&subnet).into_iter().flatten();
            let is_there = standing.any(|&id| self.inventory[id].network.value() == Some(&network));
            if !is_there
                && !self
                    .departures
                    .is_some_and(|it| it.subnets.contains(&subnet))
            {
                let id = self.add_subnet(subnet, Setting::known(network));
                let resource = &mut self.inventory[id].resource;
                resource.uncertain = may_be_renamed.then(|| renamed(resource, "subnet"));
            }
        }
    }

    /// Adds the peerings of the networks that are `pending`, those of their peers, and so on.
    fn import_peers(&mut self, mut pending: Vec<usize>) {
        let (mut visited, mut seen) = (FxHashSet::default(), FxHashSet::default());
        while let Some(network) = pending.pop() {
            if !visited.insert(network) {
                continue;
            }
            let peerings = self.deployment.contents[network].peerings.iter();
            for &index in peerings.filter(|&&index| seen.insert(index)) {
                let mut peering = self.azure().peerings[index].clone();
                let ends = [&peering.local, &peering.remote].into_iter();
                pending.extend(ends.filter_map(|end| Some(end.value()?.index())));
                self.move_in(&mut peering.resource, true);
                peering.local = self.network_link(&peering.local);
                peering.remote = self.network_link(&peering.remote);
                self.inventory.peerings.push(peering);
            }
        }
    }

    /// Puts the cluster `twin` in the place of each placeholder among `ids`.
    fn replace_placeholders(&mut self, twin: usize, ids: Vec<ClusterId>) {
        for id in ids {
            if self.inventory[id].resource.external {
                let mut cluster = self.copy_of_cluster(twin);
                cluster.unread_pools = self.inventory[id].unread_pools.take();
                self.inventory[id] = cluster;
            }
        }
    }

    fn import_cluster(&mut self, twin: usize) {
        if !self.standing.clusters.contains_key(&twin) {
            let cluster = self.copy_of_cluster(twin);
            let id = self.inventory.add_cluster(cluster);
            self.standing.clusters.insert(twin, vec![id]);
        }
    }

    /// It is not external, so that its limits are checked with the pools that a root adds to it.
    fn copy_of_cluster(&mut self, twin: usize) -> Cluster {
        let mut cluster = self.azure().clusters[twin].clone();
        self.move_in(&mut cluster.resource, false);
        let links = cluster.hosted_subnets.iter_mut();
        for link in links.chain([&mut cluster.api_server_subnet]) {
            *link = self.subnet_link(link, 0);
        }
        cluster
    }

    /// Adds the pools of each cluster that is here, unless the Terraform speaks for them.
    ///
    /// A pool that only one environment of a root declares is added too. The rules count it where
    /// another environment meets it.
    pub(super) fn import_pools(&mut self) {
        let declared = DeclaredPools::of(self.inventory, self.departures.is_none());
        let mut copies = Vec::new();
        for (cluster, ids) in self.standing.clusters.clone() {
            for &index in &self.deployment.pools_of[cluster] {
                let twin = &self.azure().pools[index];
                let departs = self.departures.is_some_and(|it| it.pools.contains(&index));
                if departs || declared.speak_for(self.inventory, twin) {
                    continue;
                }
                let uncertain = declared.doubt_about(self.inventory, twin);
                let subnets = twin
                    .subnet
                    .value()
                    .and_then(|id| self.standing.subnets.get(&id.index()));
                // Each run that declares the cluster or the subnet needs a copy.
                for nth in 0..ids.len().max(subnets.map_or(0, Vec::len)) {
                    let (mut pool, cluster) = (twin.clone(), *ids.get(nth).unwrap_or(&ids[0]));
                    self.move_in(&mut pool.resource, true);
                    pool.resource.uncertain.clone_from(&uncertain);
                    pool.is_default &= self
                        .inventory
                        .is_only_in_azure(&self.inventory[cluster].resource);
                    pool.cluster = Setting::known(cluster);
                    pool.subnet = self.subnet_link(&twin.subnet, nth);
                    pool.pod_subnet = self.subnet_link(&twin.pod_subnet, nth);
                    copies.push(pool);
                }
            }
        }
        self.inventory.pools.extend(copies);
    }

    /// The run here that stands for the deployment's `run`.
    pub(super) fn run(&mut self, run: RunId) -> RunId {
        let azure = self.azure();
        let added = self.runs.entry(run);
        *added.or_insert_with(|| self.inventory.add_run(azure[run].clone()))
    }

    /// Makes a copy of a deployed `resource` one of this inventory.
    fn move_in(&mut self, resource: &mut Resource, external: bool) {
        (resource.run, resource.external) = (self.run(resource.run), external);
    }

    fn network(&mut self, twin: usize) -> NetworkId {
        if let Some(ids) = self.standing.networks.get(&twin) {
            return ids[0];
        }
        let mut network = self.azure().networks[twin].clone();
        self.move_in(&mut network.resource, true);
        let id = self.inventory.add_network(network);
        self.standing.networks.insert(twin, vec![id]);
        id
    }

    fn add_subnet(&mut self, twin: usize, network: Setting<NetworkId>) -> SubnetId {
        let mut subnet = self.azure().subnets[twin].clone();
        self.move_in(&mut subnet.resource, true);
        subnet.network = network;
        let id = self.inventory.add_subnet(subnet);
        *self.standing.subnets.entry(twin).or_default().push_mut(id)
    }

    /// A `link` of the deployment, as one of this inventory.
    fn network_link(&mut self, link: &Setting<NetworkId>) -> Setting<NetworkId> {
        link.clone().map(|twin| self.network(twin.index()))
    }

    /// A `link` of the deployment, as one to the `nth` subnet that stands for its target, or else to
    /// the first.
    pub(super) fn subnet_link(
        &mut self,
        link: &Setting<SubnetId>,
        nth: usize,
    ) -> Setting<SubnetId> {
        link.clone().map(|twin| {
            if let Some(ids) = self.standing.subnets.get(&twin.index()) {
                return *ids.get(nth).unwrap_or(&ids[0]);
            }
            // A subnet that the change removes is in no network, and so collides with nothing.
            self.add_subnet(twin.index(), Setting::Unset)
        })
    }
}

/// The pools that roots declare, as far as they bear on the deployed ones.
#[derive(Default)]
struct DeclaredPools {
    /// The twins that are declared by a root with one run.
    settled: FxHashSet<usize>,
    /// The twins that any run declares.
    claimed: FxHashSet<usize>,
    /// By the twin of their cluster, the positions of all.
    by_cluster: FxHashMap<usize, Vec<usize>>,
    /// By the twin of their subnet, the positions of those whose cluster cannot be told.
    by_subnet: FxHashMap<usize, Vec<usize>>,
    /// Whether no earlier state tells what the change removes.
    lacks_history: bool,
}

impl DeclaredPools {
    fn of(inventory: &Inventory, lacks_history: bool) -> Self {
        let lone = super::lone_runs(inventory);
        let mut this = Self {
            lacks_history,
            ..Self::default()
        };
        for (at, pool) in inventory.pools.iter().enumerate() {
            let twin = pool.resource.twin_index();
            this.claimed.extend(twin);
            this.settled
                .extend(twin.filter(|_| lone.contains(&pool.resource.run)));
            let cluster = pool.cluster.value().map(|&id| &inventory[id]);
            let is_new = cluster.is_some_and(|it| {
                !it.resource.external && it.name.value().is_some() && it.unread_pools.is_none()
            });
            let subnet = pool
                .subnet
                .value()
                .and_then(|&id| inventory[id].resource.twin_index());
            match (cluster.and_then(|it| it.resource.twin_index()), subnet) {
                (Some(cluster), _) => this.by_cluster.entry(cluster).or_default().push(at),
                (None, Some(subnet)) if !is_new => {
                    this.by_subnet.entry(subnet).or_default().push(at);
                }
                _ => {}
            }
        }
        this
    }

    fn in_cluster_of<'i>(
        &self,
        inventory: &'i Inventory,
        twin: &Pool,
    ) -> impl Iterator<Item = &'i Pool> {
        let own = twin
            .cluster
            .value()
            .and_then(|id| self.by_cluster.get(&id.index()));
        own.into_iter().flatten().map(|&at| &inventory.pools[at])
    }

    /// Whether the Terraform says all there is to say of the deployed pool `twin`: it declares it, or
    /// uses it as the temporary pool of a rotation.
    fn speak_for(&self, inventory: &Inventory, twin: &Pool) -> bool {
        let is_temporary = |pool: &Pool| {
            pool.rotation_name
                .value()
                .is_some_and(|it| twin.name.value() == Some(it))
        };
        twin.resource
            .twin_index()
            .is_some_and(|index| self.settled.contains(&index))
            || self.in_cluster_of(inventory, twin).any(is_temporary)
    }

    /// Why the deployed pool `twin` may be one that is declared, although it is no pool's twin.
    fn doubt_about(&self, inventory: &Inventory, twin: &Pool) -> Option<Arc<Unknown>> {
        if self.claimed.contains(&twin.resource.twin_index()?) {
            return None;
        }
        let unmatched = || {
            self.in_cluster_of(inventory, twin)
                .filter(|it| it.resource.twin.is_none())
        };
        let on_subnet = twin
            .subnet
            .value()
            .and_then(|id| self.by_subnet.get(&id.index()));
        let on_subnet = on_subnet
            .into_iter()
            .flatten()
            .map(|&at| &inventory.pools[at]);
        let mut suspects = unmatched().chain(on_subnet);
        if let Some(pool) = suspects.find(|pool| has_name_of(pool, twin) != Some(false)) {
            let (name, address) = (twin.name.value()?, &pool.resource.address);
            let reason = format!("pool `{name}` in Azure may or may not be `{address}`");
            let cause = Unknown::new(reason, pool.resource.location.clone());
            return Some(
                cause
                    .with_help(Help::CHECK_A_PLAN)
                    .with_instances(0..=1)
                    .into(),
            );
        }
        let owns_cluster = |pool: &Pool| {
            let cluster = pool.cluster.value().map(|&id| &inventory[id].resource);
            cluster.is_some_and(|cluster| cluster.run == pool.resource.run)
        };
        (self.lacks_history && unmatched().any(owns_cluster))
            .then(|| renamed(&twin.resource, "pool"))
    }
}

/// Why the deployed `resource` may go: the run that declares its parent declares a new one too.
fn renamed(resource: &Resource, noun: &str) -> Arc<Unknown> {
    let name = resource.address.rsplit('/').next().unwrap_or_default();
    let reason = format!("no root declares {noun} `{name}`, and a new {noun} may take its place");
    let cause = Unknown::new(reason, resource.location.clone());
    let help = "Show what the change removes, with --base or --plan.";
    cause.with_help(help).with_instances(0..=1).into()
}
