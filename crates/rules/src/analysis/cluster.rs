//! The totals of a cluster.

use std::sync::Arc;

use akslint_model::sort::{StableSort, distinct};
use akslint_model::{
    Cluster, ClusterId, NetworkId, NetworkMode, OutboundType, PoolId, RunId, Setting, SubnetId,
    Unknown,
};

use super::{Analysis, Consumer, Modes, RangeList, RangeUse, ResolvedPool, Scenario};
use crate::arithmetic::{Amount, Demand, Verdict};
use crate::limits::{DEFAULT_POD_CIDR, DEFAULT_SERVICE_CIDR};

/// A cluster with AKS's defaults filled in and its pools added up.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ResolvedCluster<'a> {
    /// Its id.
    pub id: ClusterId,
    /// The cluster as it was read.
    pub cluster: &'a Cluster,
    /// Its pools: those of its own run, and from each other root that adds pools, those of the
    /// environment that adds the most nodes.
    pub pools: Vec<PoolId>,
    /// Its nodes.
    pub nodes: Demand,
    /// The network mode of its default pool.
    pub modes: Modes,
    /// Its pod ranges, AKS's default included if it may apply.
    pub pod_ranges: RangeList<'a>,
    /// Its service ranges, AKS's default included.
    pub service_ranges: RangeList<'a>,
    /// The subnets of its nodes, pods and API server.
    pub subnets: Vec<SubnetId>,
    /// Set if it uses further subnets that are unknown.
    pub subnet_unknown_cause: Option<Arc<Unknown>>,
    /// The networks of its subnets: one, unless it is wrongly set up.
    pub networks: Vec<NetworkId>,
    has_default_pool: bool,
    /// The pods of the pools that count towards its totals but are not among [`Self::pools`].
    other_pods: Amount,
}

impl<'a> ResolvedCluster<'a> {
    /// The cluster with the pools of each of `additions` in turn. Each is what one run adds to it,
    /// where another environment of that root adds more and so is among [`Self::pools`].
    pub(crate) fn with_each(
        &self,
        analysis: &Analysis<'a>,
        additions: &[(RunId, Vec<&ResolvedPool<'a>>)],
    ) -> Vec<Self> {
        let added = additions.iter().flat_map(|(_, pools)| pools).copied();
        let counted = self.pools.iter().map(|&id| analysis.pool(id));
        let mut all: Vec<_> = counted.chain(added).collect();
        all.stable_sort_by_key(|pool| pool.id);
        let nodes = analysis.runs.neighbours(all.clone(), Consumer::add_to);
        let pods = analysis
            .runs
            .neighbours(all, |pool, demand| demand.add_fixed(&pool.counted_pods()));
        let with = |(run, pools): &(RunId, Vec<_>)| {
            let own = add_up(
                analysis,
                self.id,
                &Scenario::of_one_run(*run, pools.clone()),
            );
            Self {
                nodes: own.nodes.plus(&nodes[run]),
                other_pods: pods[run].steady.clone(),
                modes: self.modes.clone(),
                pod_ranges: self.pod_ranges.clone(),
                ..own
            }
        };
        additions.iter().map(with).collect()
    }

    /// Whether each of its nodes takes a range from the pod CIDR.
    pub fn uses_pod_cidr(&self) -> Verdict {
        let modes = [NetworkMode::Overlay, NetworkMode::Kubenet];
        self.modes.among(&modes)
    }

    /// Whether each of its nodes takes a set number of the load balancer's outbound ports.
    pub fn allocates_ports(&self) -> Verdict {
        let profile = &self.cluster.network;
        let outbound = &profile.outbound_type;
        let is_balanced =
            Verdict::is(outbound, OutboundType::LoadBalancer).or(outbound.is_unset().into());
        Verdict::of(&profile.outbound_ports, |&ports| ports != 0).and(is_balanced)
    }

    /// The outbound addresses of its load balancer.
    pub fn outbound_addresses(&self) -> Amount {
        let profile = &self.cluster.network;
        let counts = [&profile.own_outbound_ips, &profile.managed_outbound_ips].map(Amount::of);
        let counts = counts.iter().flatten();
        counts.fold(1.into(), |most, count| most.max(count))
    }

    /// Whether it names no subnet, so that AKS makes a network for it.
    pub fn has_managed_network(&self) -> bool {
        self.has_default_pool && self.subnets.is_empty() && self.subnet_unknown_cause.is_none()
    }

    /// Its pods with every node full.
    pub fn pod_ceiling(&self, analysis: &Analysis<'_>) -> Amount {
        let pods: Amount = analysis
            .pools_of(self)
            .map(ResolvedPool::counted_pods)
            .sum();
        (&pods + &self.other_pods).or_more(self.cluster.unread_pools.as_ref())
    }
}

impl Consumer for &ResolvedPool<'_> {
    fn run(&self) -> RunId {
        self.pool.resource.run
    }

    fn add_to(&self, demand: &mut Demand) {
        demand.add_pool(&self.counted_nodes(), &self.counted_surge(), &1.into());
    }
}

pub(super) fn resolve_all<'a>(analysis: &Analysis<'a>) -> Vec<ResolvedCluster<'a>> {
    let inventory = analysis.inventory;
    let mut members = vec![Vec::new(); inventory.clusters.len()];
    for pool in &analysis.pools {
        if let Some(cluster) = pool.pool.cluster.value() {
            members[cluster.index()].push(pool);
        }
    }
    let clusters = inventory.each_cluster().zip(members);
    let declared = clusters.filter(|((_, cluster), _)| !cluster.resource.external);
    let resolved = declared.filter_map(|((id, cluster), pools)| {
        let scenario = analysis.runs.scenario_of(cluster.resource.run, pools)?;
        let scenario = (analysis.runs).count_once(scenario, |pool| Some((pool.pool, ())));
        Some(add_up(analysis, id, &scenario))
    });
    resolved.collect()
}

fn add_up<'a>(
    analysis: &Analysis<'a>,
    id: ClusterId,
    scenario: &Scenario<&ResolvedPool<'a>>,
) -> ResolvedCluster<'a> {
    let cluster = &analysis.inventory[id];
    let pools = &scenario.members;
    let mut nodes = Demand::default();
    for pool in pools {
        pool.add_to(&mut nodes);
    }
    let unseen = scenario.unknown_cause.as_ref();
    nodes.steady = nodes
        .steady
        .or_more(unseen.or(cluster.unread_pools.as_ref()));

    let of_pools = pools
        .iter()
        .flat_map(|pool| [&pool.subnet, &pool.pool.pod_subnet]);
    let of_cluster = cluster.hosted_subnets.iter();
    let mut named = of_pools.chain(of_cluster.chain([&cluster.api_server_subnet]));
    let subnets = distinct(named.clone().filter_map(Setting::value).copied());
    let networks = subnets.iter().map(|&id| &analysis.inventory[id].network);

    let default_pool = pools.iter().find(|pool| pool.pool.is_default);
    let mut resolved = ResolvedCluster {
        id,
        cluster,
        pools: pools.iter().map(|pool| pool.id).collect(),
        nodes,
        modes: default_pool.map_or_else(|| Modes::of_cluster(cluster), |pool| pool.modes.clone()),
        pod_ranges: RangeList::read(&cluster.network.pod_cidrs, RangeUse::Cluster),
        service_ranges: RangeList::read(&cluster.network.service_cidrs, RangeUse::Cluster)
            .or_default(DEFAULT_SERVICE_CIDR),
        subnet_unknown_cause: named.find_map(Setting::unknown).cloned(),
        has_default_pool: default_pool.is_some(),
        other_pods: Amount::default(),
        networks: distinct(networks.filter_map(Setting::value).copied()),
        subnets,
    };
    if resolved.uses_pod_cidr() != Verdict::No {
        resolved.pod_ranges = resolved.pod_ranges.or_default(DEFAULT_POD_CIDR);
    }
    resolved
}
