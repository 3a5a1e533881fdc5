//! The address plan of a virtual network.

use std::collections::BTreeMap;
use std::sync::Arc;

use akslint_model::{Network, NetworkId, Peering, Resource, RunId, Setting, SubnetId, Unknown};
use ipnet::IpNet;

use super::{Analysis, Range, RangeList, RangeUse};
use crate::arithmetic::cidr::RangeIndex;

/// A network with its subnets and peers, ready to be searched.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ResolvedNetwork<'a> {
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
    pub subnet_unknown_cause: Option<&'a Arc<Unknown>>,
    /// The networks that it is peered with in either direction, each with the first peering.
    pub peers: BTreeMap<NetworkId, &'a Peering>,
    /// The valid ranges of those networks.
    pub peer_ranges: RangeIndex<PeerRange<'a>>,
    /// Whether a cluster or pool uses one of its subnets.
    pub holds_aks: bool,
    /// A run with a cluster or pool in this network or in a peer of it, preferably a selected one.
    /// If there is none, the network is not checked.
    pub aks_run: Option<RunId>,
}

impl<'a> ResolvedNetwork<'a> {
    /// The ranges of its subnets that lie outside the valid ranges of its address space.
    pub fn subnets_outside_space(&self) -> Vec<SubnetRange<'a>> {
        let merged = IpNet::aggregate(&self.space.valid.iter().map(|range| range.net).collect());
        let merged: RangeIndex<()> = merged.into_iter().map(|net| (net, ())).collect();
        let ranges = self.subnet_ranges.iter();
        let outside = ranges.filter(|(net, _)| merged.holding(*net).next().is_none());
        outside.map(|(_, range)| *range).collect()
    }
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

pub(super) fn resolve_all<'a>(analysis: &Analysis<'a>) -> Vec<ResolvedNetwork<'a>> {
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
    let spaces = networks.map(|network| RangeList::read(&network.address_space, RangeUse::Network));
    let spaces: Vec<_> = spaces.collect();
    let mut users = vec![None; count];
    for (subnet, run) in analysis.used_subnets() {
        if let Some(network) = inventory[subnet].network.value() {
            let user = &mut users[network.index()];
            *user = analysis
                .runs
                .prefer_selected(user.iter().copied().chain([run]));
        }
    }

    let networks = inventory.each_network().zip(subnets).zip(peers);
    let resolved = networks.map(|(((id, network), subnets), peers)| {
        let subnet_ranges = subnets
            .iter()
            .flat_map(|&subnet| analysis.ranges_of(subnet));
        let near = peers
            .keys()
            .chain([&id])
            .filter_map(|network| users[network.index()]);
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
        let mut resolved = ResolvedNetwork {
            id,
            network,
            space: spaces[id.index()].clone(),
            subnet_ranges: subnet_ranges
                .map(|subnet_range| (subnet_range.range.net, subnet_range))
                .collect(),
            subnet_unknown_cause: subnets
                .iter()
                .find_map(|&id| analysis.prefixes(id).unknown_cause),
            peer_ranges: peer_ranges.collect(),
            holds_aks: users[id.index()].is_some(),
            aks_run: analysis.runs.prefer_selected(near),
            subnets,
            peers,
        };
        // An address space that Terraform ignores is trusted only while it holds the subnets.
        if let Some(cause) = &network.space_is_ignored
            && !resolved.subnets_outside_space().is_empty()
        {
            resolved.space.unknown_cause.get_or_insert(cause);
        }
        resolved
    });
    resolved.collect()
}

/// Whether two resources, each given with its name, are known to be different objects in Azure. Two
/// runs may declare the same subnet, and it must not be reported as overlapping itself.
pub(crate) fn are_distinct(
    (a, a_name): (&Resource, &Setting<String>),
    (b, b_name): (&Resource, &Setting<String>),
) -> bool {
    let names = a_name.value().zip(b_name.value());
    let is_declared_together = a.run == b.run && !a.external && !b.external;
    is_declared_together || names.is_some_and(|(a, b)| !a.eq_ignore_ascii_case(b))
}
