//! What one run declares, before its references are linked to the resources of every run.

use std::sync::Arc;

use akslint_model::{
    Cluster, Gap, Mismatch, Move, Network, Pool, Resource, Setting, Subnet, Unknown,
};

use crate::azure_id::AzureId;
use crate::discovery::{RunKey, RunSpec};

#[derive(Debug, Default)]
pub(crate) struct Draft {
    /// The run that makes it.
    pub(crate) key: RunKey,
    /// The runs whose outputs it reads.
    pub(crate) reads: Vec<RunKey>,
    pub(crate) clusters: Vec<DraftCluster>,
    pub(crate) pools: Vec<DraftPool>,
    pub(crate) networks: Vec<DraftNetwork>,
    pub(crate) subnets: Vec<DraftSubnet>,
    pub(crate) peerings: Vec<DraftPeering>,
    pub(crate) users: Vec<DraftUser>,
    pub(crate) gaps: Vec<Gap>,
    pub(crate) moves: Vec<Move>,
    pub(crate) mismatches: Vec<Mismatch>,
    /// What a plan's data sources found.
    pub(crate) looked_up: Option<Box<Draft>>,
}

/// A reference to another resource.
pub(crate) type Link = Setting<Target>;

#[derive(Clone, Debug)]
pub(crate) enum Target {
    /// The resource of this run that has this address.
    Declared(String),
    /// The resource that has this address in another run, which hands out its id.
    Foreign(Arc<RunSpec>, String),
    /// Whichever resource has these names, with the data source or id that gives them.
    Named(AzureId, Box<Resource>),
    /// An id that says nothing, with the reference that it is the value of.
    Opaque(Option<String>, Arc<Unknown>),
}

#[derive(Debug)]
pub(crate) struct DraftCluster {
    pub(crate) cluster: Cluster,
    pub(crate) id: Option<AzureId>,
    pub(crate) api_server_subnet: Link,
    pub(crate) hosted_subnets: Vec<Link>,
}

#[derive(Debug)]
pub(crate) struct DraftPool {
    pub(crate) pool: Pool,
    pub(crate) cluster: Link,
    pub(crate) subnet: Link,
    pub(crate) pod_subnet: Link,
}

#[derive(Debug)]
pub(crate) struct DraftNetwork {
    pub(crate) network: Network,
    pub(crate) id: Option<AzureId>,
}

#[derive(Debug)]
pub(crate) struct DraftSubnet {
    pub(crate) subnet: Subnet,
    pub(crate) id: Option<AzureId>,
    pub(crate) network: Link,
}

#[derive(Debug)]
pub(crate) struct DraftPeering {
    pub(crate) resource: Resource,
    pub(crate) local: Link,
    pub(crate) remote: Link,
    pub(crate) complete: Setting<bool>,
}

#[derive(Debug)]
pub(crate) struct DraftUser {
    pub(crate) resource: Resource,
    pub(crate) subnet: Link,
    pub(crate) addresses: Setting<i64>,
}

impl Draft {
    /// Every reference that it makes.
    pub(crate) fn targets(&self) -> impl Iterator<Item = &Target> {
        let clusters = self.clusters.iter();
        let clusters =
            clusters.flat_map(|it| it.hosted_subnets.iter().chain([&it.api_server_subnet]));
        let pools = self
            .pools
            .iter()
            .flat_map(|it| [&it.cluster, &it.subnet, &it.pod_subnet]);
        let subnets = self.subnets.iter().map(|it| &it.network);
        let peerings = self.peerings.iter().flat_map(|it| [&it.local, &it.remote]);
        let users = self.users.iter().map(|it| &it.subnet);
        let links = clusters
            .chain(pools)
            .chain(subnets)
            .chain(peerings)
            .chain(users);
        links.filter_map(Setting::value)
    }

    /// The names of everything that it creates and others can refer to.
    pub(crate) fn ids(&self) -> impl Iterator<Item = &AzureId> {
        let clusters = self.clusters.iter().map(|it| &it.id);
        let networks = self.networks.iter().map(|it| &it.id);
        let subnets = self.subnets.iter().map(|it| &it.id);
        clusters.chain(networks).chain(subnets).flatten()
    }

    pub(crate) fn has_aks(&self) -> bool {
        !self.clusters.is_empty() || !self.pools.is_empty()
    }
}

impl Target {
    /// A link to the resource that a block is nested in.
    pub(crate) fn parent(resource: &Resource) -> Link {
        Setting::known(Self::Declared(resource.address.clone()))
    }
}

impl DraftCluster {
    pub(crate) fn new(resource: Resource, id: Option<AzureId>) -> Self {
        Self {
            cluster: Cluster::new(resource),
            id,
            api_server_subnet: Setting::Unset,
            hosted_subnets: Vec::new(),
        }
    }
}

impl DraftPool {
    pub(crate) fn new(resource: Resource, cluster: Link) -> Self {
        Self {
            pool: Pool::new(resource, Setting::Unset),
            cluster,
            subnet: Setting::Unset,
            pod_subnet: Setting::Unset,
        }
    }
}

impl DraftSubnet {
    pub(crate) fn new(resource: Resource, id: Option<AzureId>, network: Link) -> Self {
        let subnet = Subnet::new(resource);
        Self {
            subnet,
            id,
            network,
        }
    }
}
