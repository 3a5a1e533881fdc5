//! The address plan of a virtual network.

use std::collections::BTreeMap;
use std::sync::Arc;

use akslint_model::{Network, NetworkId, Peering, Setting, SubnetId, Unknown};

use super::{Analysis, Range, RangeList, RangeUse};
use crate::arithmetic::cidr::RangeIndex;

/// A network with its subnets and peers, ready to be searched.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NetworkFigures<'a> {
    /// Its id.
    pub id: NetworkId,
    /// The network as it was read.
    pub network: &'a Network,
    /// Its address space.
    pub space: RangeList<'a>,
    /// Its subnets.
    pub subnets: Vec<SubnetId>,
    /// The valid ranges of its subnets.
    pub subnet_ranges: RangeIndex<SubnetRange<'a>>,
    /// Set if the range of a subnet is unknown.
    pub subnet_doubt: Option<&'a Arc<Unknown>>,
    /// The networks that it is peered with in either direction, each with the first peering.
    pub peers: BTreeMap<NetworkId, &'a Peering>,
    /// The valid ranges of those networks.
    pub peer_ranges: RangeIndex<PeerRange<'a>>,
    pub(super) concerns_aks: bool,
}

/// One range of a subnet.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SubnetRange<'a> {
    /// The subnet.
    pub subnet: SubnetId,
    /// The range.
    pub range: Range<'a>,
}

/// One range of a peered network.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PeerRange<'a> {
    /// The network.
    pub network: NetworkId,
    /// What peers it.
    pub peering: &'a Peering,
    /// The range.
    pub range: Range<'a>,
}

pub(super) fn figures<'a>(analysis: &Analysis<'a>) -> Vec<NetworkFigures<'a>> {
    let inventory = analysis.inventory;
    let count = inventory.networks.len();
    let mut subnets = vec![Vec::new(); count];
    for (id, subnet) in inventory.each_subnet() {
        if let Some(network) = subnet.network.value() {
            subnets[network.index()].push(id);
        }
    }
    let mut peers = vec![BTreeMap::new(); count];
    for peering in &inventory.peerings {
        if let (Some(&a), Some(&b)) = (peering.local.value(), peering.remote.value())
            && a != b
        {
            peers[a.index()].entry(b).or_insert(peering);
            peers[b.index()].entry(a).or_insert(peering);
        }
    }
    let networks = inventory.networks.iter();
    let spaces = networks.map(|it| RangeList::read(&it.address_space, RangeUse::Network));
    let spaces: Vec<_> = spaces.collect();
    let concerns_aks = concerning_aks(analysis, &subnets, &peers);

    let networks = inventory.each_network().zip(subnets).zip(peers);
    let figures = networks.map(|(((id, network), subnets), peers)| {
        let subnet_ranges = subnets.iter().flat_map(|&subnet| {
            let ranges = analysis.prefixes(subnet).valid.iter();
            ranges.map(move |&range| (range.net, SubnetRange { subnet, range }))
        });
        let peer_ranges = peers.iter().flat_map(|(&network, &peering)| {
            spaces[network.index()].valid.iter().map(move |&range| {
                let entry = PeerRange {
                    network,
                    peering,
                    range,
                };
                (range.net, entry)
            })
        });
        NetworkFigures {
            id,
            network,
            space: spaces[id.index()].clone(),
            subnet_ranges: subnet_ranges.collect(),
            subnet_doubt: subnets.iter().find_map(|&id| analysis.prefixes(id).doubt),
            peer_ranges: peer_ranges.collect(),
            concerns_aks: concerns_aks[id.index()],
            subnets,
            peers,
        }
    });
    figures.collect()
}

/// For each network, whether the network rules apply to it.
fn concerning_aks(
    analysis: &Analysis<'_>,
    subnets: &[Vec<SubnetId>],
    peers: &[BTreeMap<NetworkId, &Peering>],
) -> Vec<bool> {
    let inventory = analysis.inventory;
    let mut used = vec![false; inventory.networks.len()];
    let of_pools = analysis.subnets.iter().map(|load| &load.subnet.network);
    let of_clusters = analysis.clusters.iter().flat_map(|it| &it.networks);
    for network in of_pools.filter_map(Setting::value).chain(of_clusters) {
        used[network.index()] = true;
    }
    let has_aks = analysis.runs_with_aks();
    let networks = inventory.networks.iter().enumerate();
    let concerned = networks.map(|(at, network)| {
        let of_subnets = subnets[at].iter().map(|&id| &inventory[id].resource);
        let mut parts = of_subnets.chain([&network.resource]);
        used[at]
            || peers[at].keys().any(|peer| used[peer.index()])
            || parts.any(|part| !part.external && has_aks[part.run.index()])
    });
    concerned.collect()
}

impl Analysis<'_> {
    /// For each run, whether it declares a cluster or a pool.
    pub(crate) fn runs_with_aks(&self) -> Vec<bool> {
        let mut has_aks = vec![false; self.inventory.runs.len()];
        let clusters = self.clusters.iter().map(|it| &it.cluster.resource);
        for resource in clusters.chain(self.pools().map(|it| &it.pool.resource)) {
            has_aks[resource.run.index()] = true;
        }
        has_aks
    }
}
