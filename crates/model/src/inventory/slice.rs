//! The part of an inventory that some of its runs declare.

use std::collections::HashMap;

use super::Inventory;
use super::slots::{Selection, Slot};
use crate::sort::StableSort;
use crate::{
    Amendment, ClusterId, Handle, NetworkId, Pool, Resource, RunId, Setting, Subnet, SubnetId,
};

/// The positions of one run's resources in the lists of an inventory.
#[derive(Clone, Debug, Default)]
struct Members {
    clusters: Vec<usize>,
    pools: Vec<usize>,
    networks: Vec<usize>,
    subnets: Vec<usize>,
    peerings: Vec<usize>,
    subnet_users: Vec<usize>,
    external_spaces: Vec<usize>,
    /// The peerings of its networks that only Azure has. They tie no runs together, or else one hub
    /// would tie all.
    loose_peerings: Vec<usize>,
    /// The runs whose resources refer to these, or that these refer to.
    neighbours: Vec<RunId>,
}

/// An index of an inventory by run, from which parts of it are copied.
#[derive(Debug)]
pub struct Slicer<'i> {
    inventory: &'i Inventory,
    runs: Vec<Members>,
}

impl<'i> Slicer<'i> {
    /// Indexes `inventory`.
    pub fn new(inventory: &'i Inventory) -> Self {
        let mut runs = vec![Members::default(); inventory.runs.len()];
        macro_rules! index {
            ($($list:ident)*) => {$(
                for (position, item) in inventory.$list.iter().enumerate() {
                    runs[item.resource.run.0].$list.push(position);
                }
            )*};
        }
        index!(clusters pools networks subnets subnet_users external_spaces);
        for (position, peering) in inventory.peerings.iter().enumerate() {
            if !inventory.is_only_in_azure(&peering.resource) {
                runs[peering.resource.run.0].peerings.push(position);
                continue;
            }
            for &end in [&peering.local, &peering.remote]
                .into_iter()
                .filter_map(Setting::value)
            {
                runs[inventory[end].resource.run.0]
                    .loose_peerings
                    .push(position);
            }
        }

        let mut link = |from: &Resource, to: Option<&Resource>| {
            if let Some(to) = to.filter(|to| to.run != from.run) {
                runs[from.run.0].neighbours.push(to.run);
                runs[to.run.0].neighbours.push(from.run);
            }
        };
        let subnet = |id: &Setting<SubnetId>| Some(&inventory[*id.value()?].resource);
        let network = |id: &Setting<NetworkId>| Some(&inventory[*id.value()?].resource);
        for cluster in &inventory.clusters {
            for id in cluster
                .hosted_subnets
                .iter()
                .chain([&cluster.api_server_subnet, &cluster.gateway_subnet])
            {
                link(&cluster.resource, subnet(id));
            }
        }
        for pool in &inventory.pools {
            link(
                &pool.resource,
                pool.cluster.value().map(|&id| &inventory[id].resource),
            );
            link(&pool.resource, subnet(&pool.subnet));
            link(&pool.resource, subnet(&pool.pod_subnet));
        }
        for own in &inventory.subnets {
            link(&own.resource, network(&own.network));
        }
        let peerings = inventory.peerings.iter();
        for peering in peerings.filter(|it| !inventory.is_only_in_azure(&it.resource)) {
            link(&peering.resource, network(&peering.local));
            link(&peering.resource, network(&peering.remote));
        }
        for user in &inventory.subnet_users {
            link(&user.resource, Some(&inventory[user.subnet].resource));
        }
        for space in &inventory.external_spaces {
            for &id in &space.networks {
                link(&space.resource, Some(&inventory[id].resource));
            }
        }
        for own in &inventory.subnets {
            for &router in &own.routed_by {
                runs[own.resource.run.0].neighbours.push(router);
                runs[router.0].neighbours.push(own.resource.run);
            }
        }
        Self { inventory, runs }
    }

    /// The whole.
    pub fn inventory(&self) -> &'i Inventory {
        self.inventory
    }

    /// The pool that `handle` names.
    pub fn pool(&self, handle: &Handle) -> Option<&'i Pool> {
        let mut pools = self.of_run(handle.run).pools.into_iter();
        pools.find(|pool| handle.is(&pool.resource))
    }

    /// The subnet that `handle` names.
    pub fn subnet(&self, handle: &Handle) -> Option<&'i Subnet> {
        let mut subnets = self.of_run(handle.run).subnets.into_iter();
        subnets.find(|subnet| handle.is(&subnet.resource))
    }

    /// The slots of the resource that `handle` names.
    pub fn slots_of(&self, handle: &Handle) -> Vec<Slot<'i>> {
        self.of_run(handle.run).slots(&|it| handle.is(it))
    }

    /// As [`Inventory::slot_of`], which searches every run.
    pub fn slot_of(&self, amendment: &Amendment) -> Option<Slot<'i>> {
        let slots = self.slots_of(amendment.handles().next()?);
        amendment.slot_among(&slots).cloned()
    }

    fn of_run(&self, run: RunId) -> Selection<'i> {
        fn picked<'i, T>(all: &'i [T], positions: &[usize]) -> Vec<&'i T> {
            positions.iter().map(|&at| &all[at]).collect()
        }
        let (whole, own) = (self.inventory, &self.runs[run.0]);
        Selection {
            clusters: picked(&whole.clusters, &own.clusters),
            pools: picked(&whole.pools, &own.pools),
            subnets: picked(&whole.subnets, &own.subnets),
            networks: picked(&whole.networks, &own.networks),
        }
    }

    /// `runs`, and all those that share a resource with them, however indirectly. It is sorted.
    pub fn linked(&self, runs: impl IntoIterator<Item = RunId>) -> Vec<RunId> {
        let mut pending: Vec<_> = runs.into_iter().collect();
        let mut found = std::collections::BTreeSet::new();
        while let Some(run) = pending.pop() {
            if found.insert(run) {
                pending.extend(&self.runs[run.0].neighbours);
            }
        }
        found.into_iter().collect()
    }

    /// How many clusters, pools, networks and subnets `run` has.
    pub fn size_of(&self, run: RunId) -> usize {
        let own = &self.runs[run.0];
        own.clusters.len() + own.pools.len() + own.networks.len() + own.subnets.len()
    }

    /// A copy of `runs`, which come from [`Self::linked`], with their resources and the quotas.
    /// The runs keep their order. Of the extraction, it has nothing.
    pub fn slice(&self, runs: &[RunId]) -> Inventory {
        let whole = self.inventory;
        let mut part = Inventory {
            runs: runs.iter().map(|&run| whole[run].clone()).collect(),
            quotas: whole.quotas.clone(),
            ..Inventory::default()
        };
        macro_rules! copy {
            ($list:ident) => {{
                let members = runs.iter().flat_map(|run| &self.runs[run.0].$list);
                let mut positions: Vec<usize> = members.copied().collect();
                positions.stable_sort();
                part.$list = positions
                    .iter()
                    .map(|&at| whole.$list[at].clone())
                    .collect();
                for item in &mut part.$list {
                    item.resource.run = RunId(runs.partition_point(|&run| run < item.resource.run));
                }
                move |old: &mut usize| *old = positions.partition_point(|&at| at < *old)
            }};
        }
        let (clusters, networks, subnets) = (copy!(clusters), copy!(networks), copy!(subnets));
        let _ = (copy!(pools), copy!(peerings), copy!(subnet_users));
        let _ = copy!(external_spaces);

        let subnet = |id: &mut Setting<SubnetId>| {
            if let Setting::Known(SubnetId(id), _) = id {
                subnets(id);
            }
        };
        let network = |id: &mut Setting<NetworkId>| {
            if let Setting::Known(NetworkId(id), _) = id {
                networks(id);
            }
        };
        for cluster in &mut part.clusters {
            subnet(&mut cluster.api_server_subnet);
            subnet(&mut cluster.gateway_subnet);
            cluster.hosted_subnets.iter_mut().for_each(subnet);
        }
        for pool in &mut part.pools {
            if let Setting::Known(ClusterId(id), _) = &mut pool.cluster {
                clusters(id);
            }
            subnet(&mut pool.subnet);
            subnet(&mut pool.pod_subnet);
        }
        for own in &mut part.subnets {
            network(&mut own.network);
            for router in &mut own.routed_by {
                *router = RunId(runs.partition_point(|run| run < router));
            }
        }
        for peering in &mut part.peerings {
            network(&mut peering.local);
            network(&mut peering.remote);
        }
        for user in &mut part.subnet_users {
            subnets(&mut user.subnet.0);
        }
        for space in &mut part.external_spaces {
            space.networks.iter_mut().for_each(|id| networks(&mut id.0));
        }
        self.add_loose_peerings(&mut part, runs, networks);
        part
    }

    /// Adds to `part` the peerings that Azure has of its networks. A peer that is not among `runs`
    /// comes as a placeholder with its ranges. `renumber` gives a network's position in `part`.
    fn add_loose_peerings(
        &self,
        part: &mut Inventory,
        runs: &[RunId],
        renumber: impl Fn(&mut usize),
    ) {
        let whole = self.inventory;
        let mut placeholders = HashMap::new();
        for (own, run) in runs.iter().enumerate() {
            for &at in &self.runs[run.0].loose_peerings {
                let mut peering = whole.peerings[at].clone();
                peering.resource.run = RunId(own);
                for end in [&mut peering.local, &mut peering.remote] {
                    let Setting::Known(id, _) = end else { continue };
                    if runs.binary_search(&whole[*id].resource.run).is_ok() {
                        renumber(&mut id.0);
                        continue;
                    }
                    *id = *placeholders.entry(*id).or_insert_with(|| {
                        let mut peer = whole[*id].clone();
                        (peer.resource.run, peer.resource.external) = (RunId(own), true);
                        peer.resource.address = format!("a peer of {}", peering.resource.address);
                        part.add_network(peer)
                    });
                }
                part.peerings.push(peering);
            }
        }
    }
}
