//! Reads the resources of an estate into one inventory.

use std::collections::BTreeMap;
use std::sync::Arc;

use akslint_model::azure::Topic;
use akslint_model::{
    ClusterId, Dialect, Inventory, Location, Network, NetworkId, Peering, Resource, Run, RunId,
    Setting, Subnet, SubnetId, Twin, Unknown,
};
use rustc_hash::FxHashMap;

use super::holders::{self, SubnetUse};
use super::{Catalogue, Deployment, NetworkContents, pools};
use crate::estate::{Deployed, DeployedCluster, DeployedPeering, Estate, NodeGroup, ResourceId};
use crate::node::Node;
use crate::routing::table_elsewhere;
use crate::unlinked::{Link, UnlinkedResources};

pub(super) struct Builder<'e> {
    estate: &'e Estate,
    inventory: Inventory,
    runs: FxHashMap<String, RunId>,
    networks: BTreeMap<ResourceId, NetworkId>,
    subnets: BTreeMap<ResourceId, SubnetId>,
    contents: Vec<NetworkContents>,
    uses: Vec<SubnetUse>,
    /// The clusters, by the resource groups of their nodes.
    by_node_group: FxHashMap<&'e NodeGroup, &'e DeployedCluster>,
}

impl<'e> Builder<'e> {
    pub(super) fn build(estate: &'e Estate) -> Deployment {
        let clusters = estate.clusters.values();
        let mut this = Self {
            estate,
            inventory: Inventory::default(),
            runs: FxHashMap::default(),
            networks: BTreeMap::new(),
            subnets: BTreeMap::new(),
            contents: Vec::new(),
            uses: Vec::new(),
            by_node_group: (clusters.filter_map(|it| Some((it.node_group.as_ref()?, it))))
                .collect(),
        };
        for (id, network) in &estate.networks {
            this.network(id, &network.location());
        }
        for (id, subnet) in &estate.subnets {
            this.subnet(id, &subnet.resource.location());
        }
        for peering in estate.peerings.values() {
            this.add_peering(peering);
        }
        let (mut clusters, mut pools_of) = (Catalogue::default(), Vec::new());
        for (id, cluster) in &estate.clusters {
            let first = this.inventory.pools.len();
            if let Some(added) = this.add_cluster(cluster) {
                clusters.add(id.names(), added.index());
                pools_of.push((first..this.inventory.pools.len()).collect());
            }
        }
        let (mut networks, mut subnets) = (Catalogue::default(), Catalogue::default());
        for (id, network) in this.networks {
            networks.add(id.names(), network.index());
        }
        for (id, subnet) in this.subnets {
            subnets.add(id.names(), subnet.index());
        }
        Deployment {
            inventory: this.inventory.into(),
            clusters,
            networks,
            subnets,
            pools_of,
            contents: this.contents,
            uses: this.uses,
            facts: Arc::clone(&estate.facts),
        }
    }

    /// The run of the resource group that holds `id`.
    fn run(&mut self, id: &ResourceId) -> RunId {
        let root = format!(
            "/subscriptions/{}/resourceGroups/{}",
            id.subscription(),
            id.group()
        );
        *self.runs.entry(root).or_insert_with_key(|root| {
            let mut run = Run::new(root);
            (run.is_azure, run.selected) = (true, false);
            self.inventory.add_run(run)
        })
    }

    fn read(&mut self, deployed: &Deployed) -> UnlinkedResources {
        let mut resources = UnlinkedResources::default();
        deployed.add_to(self.run(&deployed.id), &mut resources);
        resources
    }

    /// A placeholder for `id`, which the files name at `place` and lack, and the reason.
    fn placeholder(
        &mut self,
        id: &ResourceId,
        noun: &str,
        place: &Location,
    ) -> (Resource, Arc<Unknown>) {
        let mut resource = Resource::new(self.run(id), id.as_str());
        (resource.location, resource.dialect, resource.external) =
            (place.clone(), Dialect::Arm, true);
        let unread = super::unread(&self.estate.facts, Topic::Networks, Some(id.subscription()));
        let lacking = || super::lacking(&format!("{noun} `{}`", id.name()), place);
        (resource, unread.unwrap_or_else(lacking).into())
    }

    /// The network `id`, which is named at `place`.
    fn network(&mut self, id: &ResourceId, place: &Location) -> NetworkId {
        if let Some(&added) = self.networks.get(id) {
            return added;
        }
        let read = self.estate.networks.get(id).map(|it| self.read(it));
        let read = read.and_then(|mut read| Some(read.networks.pop()?.network));
        let mut network = read.unwrap_or_else(|| {
            let (resource, cause) = self.placeholder(id, "network", place);
            let mut network = Network::new(resource);
            (network.name, network.address_space) =
                (Setting::known(id.name()), Setting::Unknown(cause));
            network
        });
        let twin = Twin {
            index: self.contents.len(),
            lists_subnets: !network.resource.external,
            ..Twin::default()
        };
        network.resource.twin = Some(twin.into());
        let deployed = self.estate.networks.get(id);
        self.contents.push(NetworkContents {
            region: deployed.map_or(Setting::Unset, |it| it.body.get("location").label()),
            ..NetworkContents::default()
        });
        let added = self.inventory.add_network(network);
        self.networks.insert(id.clone(), added);
        added
    }

    /// The subnet `id`, which is named at `place`.
    fn subnet(&mut self, id: &ResourceId, place: &Location) -> SubnetId {
        if let Some(&added) = self.subnets.get(id) {
            return added;
        }
        let read = self.estate.subnets.get(id).and_then(|deployed| {
            let unlinked = self.read(&deployed.resource).subnets.pop()?;
            let mut subnet = unlinked.subnet;
            subnet.route_table = table_elsewhere(unlinked.route_table);
            let used = SubnetUse::of(self.estate, &self.by_node_group, deployed, &subnet);
            Some((subnet, used, holders::in_use(deployed)))
        });
        let (mut subnet, used, in_use) = read.unwrap_or_else(|| {
            let (resource, cause) = self.placeholder(id, "subnet", place);
            let mut subnet = Subnet::new(resource);
            (subnet.name, subnet.resource_group) =
                (Setting::known(id.name()), Setting::known(id.group()));
            subnet.prefixes = Setting::Unknown(Arc::clone(&cause));
            subnet.delegations = Setting::Unknown(Arc::clone(&cause));
            (
                subnet,
                SubnetUse::unknown(Arc::clone(&cause)),
                Setting::Unknown(cause),
            )
        });
        let index = self.uses.len();
        subnet.resource.twin = Some(
            Twin {
                index,
                in_use,
                ..Twin::default()
            }
            .into(),
        );
        if let Some(network) = id.parent().map(|parent| self.network(&parent, place)) {
            subnet.network = Setting::known(network);
            self.contents[network.index()].subnets.push(index);
        }
        let added = self.inventory.add_subnet(subnet);
        self.uses.push(used);
        self.subnets.insert(id.clone(), added);
        added
    }

    fn add_peering(&mut self, deployed: &DeployedPeering) {
        let (id, place) = (&deployed.resource.id, &deployed.resource.location());
        let (Some(local), Some(remote)) = (id.parent(), &deployed.remote) else {
            return;
        };
        let Some(unlinked) = self.read(&deployed.resource).peerings.pop() else {
            return;
        };
        let [local, remote] = [&local, remote].map(|id| self.network(id, place));
        let space = &mut self.inventory[remote].address_space;
        if space.value().is_none() && deployed.remote_ranges.value().is_some() {
            space.clone_from(&deployed.remote_ranges);
        }
        let mut peering = Peering::new(
            unlinked.resource,
            Setting::known(local),
            Setting::known(remote),
        );
        peering.complete = unlinked.complete;
        for end in [local, remote] {
            self.contents[end.index()]
                .peerings
                .push(self.inventory.peerings.len());
        }
        self.inventory.peerings.push(peering);
    }

    fn add_cluster(&mut self, deployed: &DeployedCluster) -> Option<ClusterId> {
        let mut read = self.read(&deployed.resource);
        let unlinked = read.clusters.pop()?;
        let mut cluster = unlinked.cluster;
        let index = self.inventory.clusters.len();
        cluster.resource.twin = Some(
            Twin {
                index,
                ..Twin::default()
            }
            .into(),
        );
        cluster.resource_group = Setting::known(deployed.resource.id.group());
        let running = deployed
            .resource
            .body
            .get("properties")
            .get("currentKubernetesVersion");
        cluster.kubernetes_version = running
            .label()
            .or_else(|| cluster.kubernetes_version.clone());
        cluster.api_server_subnet = self.link(unlinked.api_server_subnet);
        let hosted = unlinked.hosted_subnets.into_iter();
        cluster.hosted_subnets = hosted.map(|link| self.link(link)).collect();
        let id = self.inventory.add_cluster(cluster);

        let own_subnet = self.subnet_made_for(deployed);
        for (unlinked, state) in read.pools.into_iter().zip(&deployed.pools) {
            let mut pool = unlinked.pool;
            pools::settle(&mut pool, state);
            let twin = Twin {
                index: self.inventory.pools.len(),
                in_use: pools::nodes_now(state),
                ..Twin::default()
            };
            (pool.resource.twin, pool.cluster) = (Some(twin.into()), Setting::known(id));
            pool.subnet = self.link(unlinked.subnet).or_else(|| own_subnet.clone());
            pool.pod_subnet = self.link(unlinked.pod_subnet);
            let subnet = pool.subnet.value().map(|&subnet| &self.inventory[subnet]);
            if let Some(network) = subnet.and_then(|subnet| subnet.network.value()) {
                self.contents[network.index()].clusters.insert(index);
            }
            self.inventory.add_pool(pool);
        }
        Some(id)
    }

    /// The subnet whose id is written where `link` is.
    fn link(&mut self, link: Link) -> Setting<SubnetId> {
        let place = link.origin().map(|origin| origin.location.clone());
        let text = place
            .as_ref()
            .and_then(|place| serde_json::from_str::<String>(place.text()).ok());
        match (text.as_deref().and_then(ResourceId::parse), place) {
            (Some(id), Some(place)) => link.map(|_| self.subnet(&id, &place)),
            (None, Some(place)) => {
                Setting::Unknown(Unknown::new("this is not the id of a subnet", place).into())
            }
            (_, None) => link
                .unknown()
                .cloned()
                .map_or(Setting::Unset, Setting::Unknown),
        }
    }

    /// The subnet that AKS made for `cluster`, in the resource group of its nodes. It is unset if the
    /// files have none.
    fn subnet_made_for(&self, cluster: &DeployedCluster) -> Setting<SubnetId> {
        let is_own = |id: &ResourceId| {
            let group = cluster.node_group.as_ref();
            group
                .is_some_and(|it| (&*it.subscription, &*it.name) == (id.subscription(), id.group()))
        };
        let names_none = cluster.pools.iter().any(|pool| pool.subnet.is_none());
        let mut subnets = self.subnets.iter().take_while(|_| names_none);
        let found =
            subnets.find(|(id, _)| id.name().eq_ignore_ascii_case("aks-subnet") && is_own(id));
        found.map_or(Setting::Unset, |(_, &id)| {
            cluster.resource.body.get("id").implied(id)
        })
    }
}
