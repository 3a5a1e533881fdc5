//! Finds free address ranges for remedies to propose.

use std::net::Ipv4Addr;

use akslint_model::{NetworkId, SubnetId};
use ipnet::Ipv4Net;
use rustc_hash::FxHashMap;

use super::{Analysis, ExternalRange, RangeList, ResolvedCluster, ResolvedNetwork};
use crate::arithmetic::{FreeSpace, cidr};
use crate::limits::{
    AKS_RESERVED, AZURE_RESERVED, DEFAULT_POD_CIDR, MANAGED_NETWORK, MANAGED_SUBNET, PRIVATE_RANGES,
};

/// Where a subnet can go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Placement {
    /// In the free part of its network.
    Inside(Ipv4Net),
    /// In a range that must be added to its network.
    Outside(Ipv4Net),
}

impl Placement {
    pub(crate) fn range(self) -> Ipv4Net {
        let (Self::Inside(range) | Self::Outside(range)) = self;
        range
    }
}

/// Where the search for a free pod range starts: away from the 10.0.0.0/8 that VNets favour.
pub(crate) const POD_SEARCH_START: Ipv4Addr = Ipv4Addr::new(100, 64, 0, 0);

/// Proposes free ranges. It never proposes one twice, so that remedies can be applied together.
#[derive(Debug)]
pub(crate) struct RangeAllocator<'a> {
    analysis: &'a Analysis<'a>,
    /// The pod and service ranges of each network's clusters. It is filled when first needed.
    cluster_ranges: Option<FxHashMap<NetworkId, Vec<Ipv4Net>>>,
    /// The free part of each network's address space.
    inside: FxHashMap<NetworkId, FreeSpace>,
    /// For each group of networks that are peered, directly or not, the private space that none of
    /// them uses.
    outside: Vec<FreeSpace>,
    /// For each network, the index of its group in `outside`.
    groups: FxHashMap<NetworkId, usize>,
}

impl<'a> RangeAllocator<'a> {
    pub(crate) fn new(analysis: &'a Analysis<'a>) -> Self {
        Self {
            analysis,
            cluster_ranges: None,
            inside: FxHashMap::default(),
            outside: Vec::new(),
            groups: FxHashMap::default(),
        }
    }

    /// A range of prefix `length` to replace `current`, a prefix of `subnet`. It widens `current`
    /// in place if it can.
    ///
    /// It is `None` if the network's address space or any of its subnets is unknown, since no range
    /// can then be called free.
    pub(crate) fn subnet_range(
        &mut self,
        subnet: SubnetId,
        current: Ipv4Net,
        length: u8,
    ) -> Option<Placement> {
        let network = self.known_network_of(subnet)?;
        let is_alone = network
            .subnet_ranges
            .overlapping(current.into())
            .nth(1)
            .is_none();
        let free = self.inside(network);
        let widened = is_alone.then(|| free.widen(current, length)).flatten();
        let range = widened.or_else(|| free.take(length, current.network()));
        match range {
            Some(range) => Some(Placement::Inside(range)),
            // Adding a range to such an address space would change nothing.
            None if network.network.space_is_ignored.is_some() => None,
            None => self
                .outside(network.id)
                .take(length, current.network())
                .map(Placement::Outside),
        }
    }

    /// A free range of prefix `length` for a new subnet beside `subnet`. It stays free until it is
    /// [reserved](Self::reserve).
    pub(crate) fn find_subnet_range(&mut self, subnet: SubnetId, length: u8) -> Option<Placement> {
        let network = self.known_network_of(subnet)?;
        let from = ipv4(self.analysis.prefixes(subnet)).next()?.network();
        let inside = self
            .inside(network)
            .find(length, from)
            .map(Placement::Inside);
        inside.or_else(|| {
            self.outside(network.id)
                .find(length, from)
                .map(Placement::Outside)
        })
    }

    /// Takes the `place` that [`Self::find_subnet_range`] gave for `subnet`.
    pub(crate) fn reserve(&mut self, subnet: SubnetId, place: Placement) {
        match (self.known_network_of(subnet), place) {
            (Some(network), Placement::Inside(range)) => self.inside(network).reserve(range),
            (Some(network), Placement::Outside(range)) => self.outside(network.id).reserve(range),
            (None, _) => {}
        }
    }

    /// The pod range that `cluster` needs to move to Overlay, unless AKS's default will do.
    pub(crate) fn pod_range_for_overlay(
        &mut self,
        cluster: &ResolvedCluster<'_>,
    ) -> Option<Ipv4Net> {
        let length = cidr::smallest_pod_range(cluster.nodes.required().lower_bound())?
            .min(DEFAULT_POD_CIDR.prefix_len());
        self.around_cluster(cluster, |space| {
            let is_default_free =
                space.is_free(DEFAULT_POD_CIDR) && length == DEFAULT_POD_CIDR.prefix_len();
            space
                .find(length, POD_SEARCH_START)
                .filter(|_| !is_default_free)
        })
    }

    pub(crate) fn analysis(&self) -> &'a Analysis<'a> {
        self.analysis
    }

    /// The network of `subnet`, if its address space and all its subnets are known.
    fn known_network_of(&self, subnet: SubnetId) -> Option<&'a ResolvedNetwork<'a>> {
        let network = self
            .analysis
            .network(*self.analysis.inventory[subnet].network.value()?);
        let is_known = network.space.is_complete() && network.subnet_unknown_cause.is_none();
        (is_known && !network.space.valid.is_empty() && network.network.lists_subnets())
            .then_some(network)
    }

    /// A range as large as `current` that nothing peered with `network` uses, however indirectly.
    pub(crate) fn network_range(
        &mut self,
        network: NetworkId,
        current: Ipv4Net,
    ) -> Option<Ipv4Net> {
        self.outside(network)
            .take(current.prefix_len(), current.network())
    }

    /// Lets `choose` take from the private space that neither `cluster`, nor its network, nor
    /// anything peered with that uses. In a trial, whose advice nobody reads, there is none.
    pub(crate) fn around_cluster(
        &mut self,
        cluster: &ResolvedCluster<'_>,
        choose: impl FnOnce(&mut FreeSpace) -> Option<Ipv4Net>,
    ) -> Option<Ipv4Net> {
        (!self.analysis.tuning().is_trial).then_some(())?;
        if let Some(&network) = cluster.networks.first() {
            return choose(self.outside(network));
        }
        let subnets = cluster.subnets.iter().map(|&id| self.analysis.prefixes(id));
        let taken = subnets.flat_map(ipv4).chain(own_ranges(cluster));
        let taken = taken.chain(self.never_free()).chain([MANAGED_NETWORK]);
        choose(&mut FreeSpace::new(PRIVATE_RANGES, taken))
    }

    /// A free range of prefix `length` in the network of `cluster`, be that AKS's or the user's.
    pub(crate) fn range_in_network_of(
        &mut self,
        cluster: &ResolvedCluster<'_>,
        length: u8,
    ) -> Option<Ipv4Net> {
        if cluster.has_managed_network() {
            let taken = ipv4(&cluster.pod_ranges).chain(ipv4(&cluster.service_ranges));
            let taken = taken.chain(self.never_free()).chain([MANAGED_SUBNET]);
            return FreeSpace::new([MANAGED_NETWORK], taken)
                .find(length, MANAGED_NETWORK.network());
        }
        let &subnet = cluster.subnets.first()?;
        let from = ipv4(self.analysis.prefixes(subnet)).next()?.network();
        let network = self.known_network_of(subnet)?;
        self.inside(network).take(length, from)
    }

    /// The ranges that AKS reserves, and those that are in use outside Azure. Of the latter, one that
    /// is not connected today may be tomorrow.
    fn never_free(&self) -> impl Iterator<Item = Ipv4Net> + use<'a> {
        let external = self.analysis.external_ranges().iter();
        external.filter_map(ExternalRange::ipv4).chain(AKS_RESERVED)
    }

    fn inside(&mut self, network: &ResolvedNetwork<'_>) -> &mut FreeSpace {
        if !self.inside.contains_key(&network.id) {
            let peers = network
                .peer_ranges
                .iter()
                .filter_map(|(_, peer)| peer.range.ipv4());
            let external = self.analysis.external_to_network(network.id);
            let taken = peers
                .chain(external.filter_map(ExternalRange::ipv4))
                .chain(self.taken_in(network))
                .chain(AKS_RESERVED)
                .chain(AZURE_RESERVED);
            self.inside
                .insert(network.id, FreeSpace::new(ipv4(&network.space), taken));
        }
        self.inside.entry(network.id).or_default()
    }

    fn outside(&mut self, start: NetworkId) -> &mut FreeSpace {
        let next = self.outside.len();
        let group = *self.groups.entry(start).or_insert(next);
        if group == next {
            let mut taken: Vec<_> = self.never_free().collect();
            let mut pending = vec![start];
            while let Some(id) = pending.pop() {
                let network = self.analysis.network(id);
                taken.extend(ipv4(&network.space).chain(self.taken_in(network)));
                let peers = network.peers.keys().copied();
                pending.extend(peers.filter(|&peer| self.groups.insert(peer, group).is_none()));
            }
            self.outside.push(FreeSpace::new(PRIVATE_RANGES, taken));
        }
        &mut self.outside[group]
    }

    /// The ranges of the network's subnets and clusters.
    fn taken_in(&mut self, network: &ResolvedNetwork<'_>) -> Vec<Ipv4Net> {
        let cluster_ranges = self.cluster_ranges.get_or_insert_with(|| {
            let mut ranges: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for cluster in self.analysis.clusters() {
                for &network in &cluster.networks {
                    ranges
                        .entry(network)
                        .or_default()
                        .extend(own_ranges(cluster));
                }
            }
            ranges
        });
        let of_clusters = cluster_ranges.get(&network.id).into_iter().flatten();
        let subnets = network.subnet_ranges.iter();
        let of_subnets = subnets.filter_map(|(_, subnet)| subnet.range.ipv4());
        of_subnets.chain(of_clusters.copied()).collect()
    }
}

fn ipv4(ranges: &RangeList<'_>) -> impl Iterator<Item = Ipv4Net> {
    ranges.ipv4().map(|(net, _)| net)
}

fn own_ranges(cluster: &ResolvedCluster<'_>) -> impl Iterator<Item = Ipv4Net> {
    let gateway = cluster.cluster.gateway_cidr.value();
    let gateway = gateway
        .and_then(|text| text.parse().ok())
        .as_ref()
        .map(Ipv4Net::trunc);
    let ranges = ipv4(&cluster.pod_ranges).chain(ipv4(&cluster.service_ranges));
    ranges.chain(gateway)
}
