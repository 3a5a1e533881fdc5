//! The figures of an inventory, worked out once for all rules.

mod ceilings;
mod cluster;
mod environments;
mod mode;
mod network;
mod planner;
mod pool;
mod ranges;
mod subnet;
pub(crate) mod vcpus;

use akslint_model::{Inventory, NetworkId, PoolId, Replacement, RunId, SubnetId};

pub(crate) use self::ceilings::{Ceiling, FREE_TIER, KUBENET};
pub use self::cluster::ClusterFigures;
pub use self::environments::{Scene, Weight};
pub use self::mode::Modes;
pub(crate) use self::mode::pinned_version;
pub use self::network::{NetworkFigures, PeerRange, SubnetRange};
pub(crate) use self::planner::{Placement, Planner};
pub use self::pool::PoolFigures;
pub use self::ranges::{Flaw, Range, RangeList, RangeUse};
pub use self::subnet::{Role, Share, SubnetLoad};
use crate::Settings;
use crate::change::{Change, Earlier};

/// An inventory with AKS's defaults filled in and its totals added up.
#[derive(Debug)]
pub struct Analysis<'a> {
    inventory: &'a Inventory,
    settings: &'a Settings,
    /// For each run, the first run of its root.
    roots: Vec<RunId>,
    pools: Vec<PoolFigures<'a>>,
    prefixes: Vec<RangeList<'a>>,
    clusters: Vec<ClusterFigures<'a>>,
    subnets: Vec<SubnetLoad<'a>>,
    networks: Vec<NetworkFigures<'a>>,
    change: Option<Box<Change<'a>>>,
}

impl<'a> Analysis<'a> {
    /// Works out the figures of `inventory`.
    pub fn new(inventory: &'a Inventory, settings: &'a Settings) -> Self {
        let subnets = inventory.subnets.iter();
        let prefixes = subnets.map(|subnet| RangeList::read(&subnet.prefixes, RangeUse::Subnet));
        let mut analysis = Self {
            inventory,
            settings,
            roots: environments::roots(inventory),
            pools: pool::figures(inventory, settings),
            prefixes: prefixes.collect(),
            clusters: Vec::new(),
            subnets: Vec::new(),
            networks: Vec::new(),
            change: None,
        };
        analysis.clusters = cluster::figures(&analysis);
        analysis.subnets = subnet::loads(&analysis);
        analysis.networks = network::figures(&analysis);
        analysis
    }

    /// Takes the inventory for the result of a change to `earlier`, which a plan may have judged.
    pub(crate) fn after(
        mut self,
        earlier: &'a Earlier,
        planned: Option<&'a [Replacement]>,
    ) -> Self {
        self.change = Some(Change::new(self.inventory, earlier, planned, self.settings).into());
        self
    }

    /// The change that leads to the inventory, if the state before it is known.
    pub(crate) fn change(&self) -> Option<&Change<'a>> {
        self.change.as_deref()
    }

    /// What was read.
    pub fn inventory(&self) -> &'a Inventory {
        self.inventory
    }

    /// The settings of the check.
    pub fn settings(&self) -> &'a Settings {
        self.settings
    }

    /// Every pool that the configuration declares.
    pub fn pools(&self) -> impl Iterator<Item = &PoolFigures<'a>> {
        self.pools.iter().filter(|it| !it.pool.resource.external)
    }

    /// The figures of one pool.
    pub fn pool(&self, id: PoolId) -> &PoolFigures<'a> {
        &self.pools[id.index()]
    }

    /// Every cluster that the configuration declares, with its totals.
    pub fn clusters(&self) -> &[ClusterFigures<'a>] {
        &self.clusters
    }

    /// The pools that count towards the totals of `cluster`.
    pub fn pools_of<'s>(
        &'s self,
        cluster: &'s ClusterFigures<'_>,
    ) -> impl Iterator<Item = &'s PoolFigures<'a>> + Clone {
        cluster.pools.iter().map(|&id| self.pool(id))
    }

    /// Every subnet that a pool uses, with what it must hold.
    pub fn subnets(&self) -> &[SubnetLoad<'a>] {
        &self.subnets
    }

    /// The ranges of any subnet.
    pub fn prefixes(&self, id: SubnetId) -> &RangeList<'a> {
        &self.prefixes[id.index()]
    }

    /// The networks that hold a subnet of a cluster or pool, and their peers.
    pub fn networks(&self) -> impl Iterator<Item = &NetworkFigures<'a>> {
        self.networks
            .iter()
            .filter(|network| network.aks_run.is_some())
    }

    /// The figures of any network.
    pub fn network(&self, id: NetworkId) -> &NetworkFigures<'a> {
        &self.networks[id.index()]
    }
}
