//! The address plan of each network: what lies in it and around it, what is free, what collides.

use akslint_model::sort::StableSort;
use akslint_model::{
    Cidr, Collision, MappedRange, NetworkId, NetworkMap, RangeKind, Resource, RunId, Setting,
    SubnetId,
};
use ipnet::IpNet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cidr;
use crate::analysis::{
    Analysis, ExternalRange, RangeList, ResolvedCluster, ResolvedNetwork, are_distinct,
};
use crate::arithmetic::cidr::{RangeIndex, overlap};
use crate::arithmetic::{FreeSpace, Verdict};

/// Gives a subnet's index in `Capacity::subnets`, if a pool uses it.
type Listed<'a> = &'a dyn Fn(SubnetId) -> Option<usize>;

/// One range on a map.
#[derive(Clone, Copy)]
struct MapEntry<'a> {
    kind: RangeKind,
    owner: (&'a Resource, &'a Setting<String>),
    /// The run that puts it here: for a peer, that of the peering.
    run: RunId,
    /// `None` if it is unknown or invalid.
    net: Option<IpNet>,
    subnet: Option<SubnetId>,
    /// `false` for a resource that may not exist, and for a peering of chosen subnets, whose
    /// networks may overlap.
    can_collide: bool,
}

pub(super) fn all(analysis: &Analysis<'_>, listed: Listed<'_>) -> Vec<NetworkMap> {
    let mut clusters: FxHashMap<NetworkId, Vec<_>> = FxHashMap::default();
    for cluster in analysis.clusters() {
        for &network in &cluster.networks {
            clusters.entry(network).or_default().push(cluster);
        }
    }
    let mut networks: Vec<_> = (analysis.networks())
        .filter(|resolved| {
            let runs = resolved
                .aks_run
                .into_iter()
                .chain([resolved.network.resource.run]);
            let is_drawable =
                !resolved.space.valid.is_empty() || resolved.subnet_ranges.iter().next().is_some();
            is_drawable && analysis.runs().any_selected(runs)
        })
        .collect();
    networks.stable_sort_by_key(|resolved| resolved.network.resource.run);
    let maps = networks.into_iter().map(|network| {
        let clusters = clusters.get(&network.id).map_or(&[][..], Vec::as_slice);
        map(
            analysis,
            network,
            &entries(analysis, network, clusters),
            listed,
        )
    });
    maps.collect()
}

fn map(
    analysis: &Analysis<'_>,
    resolved: &ResolvedNetwork<'_>,
    entries: &[MapEntry<'_>],
    listed: Listed<'_>,
) -> NetworkMap {
    let network = resolved.network;
    let mut map = NetworkMap::default();
    (map.root, map.environment) = analysis.runs().root_and_environment(network.resource.run);
    map.resource.clone_from(&network.resource.address);
    map.name = network.name.value().cloned();
    map.address_space = resolved
        .space
        .valid
        .iter()
        .map(|range| cidr(range.net))
        .collect();
    let ranges = entries.iter().map(|entry| {
        let (resource, name) = entry.owner;
        let mut range = MappedRange::default();
        (range.root, range.environment) = analysis.runs().root_and_environment(resource.run);
        range.resource.clone_from(&resource.address);
        (range.kind, range.name) = (entry.kind, name.value().cloned());
        range.prefix = entry.net.map(cidr);
        range.subnet = entry.subnet.and_then(listed);
        range
    });
    map.ranges = ranges.collect();
    map.free = free(analysis, resolved, entries);
    map.collisions = collisions(analysis, resolved, entries);
    map
}

fn entries<'a>(
    analysis: &Analysis<'a>,
    network: &ResolvedNetwork<'a>,
    clusters: &[&ResolvedCluster<'a>],
) -> Vec<MapEntry<'a>> {
    let mut entries = Vec::new();
    let mut add = |entry: MapEntry<'a>, ranges: &RangeList<'_>| {
        let known = ranges.valid.iter();
        let is_whole = ranges.is_complete() && !ranges.is_empty();
        let nets = known
            .map(|range| Some(range.net))
            .chain((!is_whole).then_some(None));
        entries.extend(nets.map(|net| MapEntry { net, ..entry }));
    };
    for &id in &network.subnets {
        let subnet = &analysis.inventory()[id];
        let mut entry = MapEntry::new(RangeKind::Subnet, &subnet.resource, &subnet.name);
        entry.subnet = Some(id);
        add(entry, analysis.prefixes(id));
    }
    for (&id, peering) in &network.peers {
        let peer = analysis.network(id);
        let mut entry = MapEntry::new(RangeKind::Peer, &peer.network.resource, &peer.network.name);
        entry.run = peering.resource.run;
        entry.can_collide &= Verdict::is(&peering.complete, false) == Verdict::No;
        add(entry, &peer.space);
    }
    for resolved in clusters {
        let entry = |kind| MapEntry::new(kind, &resolved.cluster.resource, &resolved.cluster.name);
        if resolved.uses_pod_cidr().is_yes() {
            add(entry(RangeKind::PodCidr), &resolved.pod_ranges);
        }
        add(entry(RangeKind::ServiceCidr), &resolved.service_ranges);
    }
    entries.stable_sort_by_key(|entry| (entry.kind, entry.net.is_none(), entry.net));
    entries
}

impl<'a> MapEntry<'a> {
    fn new(kind: RangeKind, resource: &'a Resource, name: &'a Setting<String>) -> Self {
        Self {
            kind,
            owner: (resource, name),
            run: resource.run,
            net: None,
            subnet: None,
            can_collide: resource.uncertain.is_none(),
        }
    }
}

/// The blocks of `network` that are free, here and outside Azure. It is `None` if any range is
/// unknown, or if the network may have subnets that akslint never saw.
fn free(
    analysis: &Analysis<'_>,
    network: &ResolvedNetwork<'_>,
    entries: &[MapEntry<'_>],
) -> Option<Vec<Cidr>> {
    let space = &network.space;
    if !space.is_complete() || !network.network.lists_subnets() {
        return None;
    }
    let subnets = entries
        .iter()
        .filter(|entry| entry.kind == RangeKind::Subnet);
    let taken: Vec<_> = subnets.map(|entry| entry.net).collect::<Option<_>>()?;
    // A new subnet must not overlap a peer or a cluster's own ranges either.
    let around = entries
        .iter()
        .filter(|entry| entry.kind != RangeKind::Subnet);
    let taken = taken
        .into_iter()
        .chain(around.filter_map(|entry| entry.net))
        .filter_map(|net| match net {
            IpNet::V4(net) => Some(net),
            IpNet::V6(_) => None,
        });
    let external = analysis.external_to_network(network.id);
    let taken = taken.chain(external.filter_map(ExternalRange::ipv4));
    let free = FreeSpace::new(space.ipv4().map(|(net, _)| net), taken);
    Some(free.blocks().map(|net| cidr(net.into())).collect())
}

/// The overlaps among `entries`. To keep the list short, a range gets at most one collision with
/// each kind of range.
fn collisions(
    analysis: &Analysis<'_>,
    network: &ResolvedNetwork<'_>,
    entries: &[MapEntry<'_>],
) -> Vec<Collision> {
    let placed = || {
        let entries = entries
            .iter()
            .enumerate()
            .filter(|(_, entry)| entry.can_collide);
        entries.filter_map(|(position, entry)| Some((entry.net?, position, entry)))
    };
    let index = |kind| -> RangeIndex<usize> {
        let of_kind = placed().filter(|(.., entry)| entry.kind == kind);
        of_kind.map(|(net, position, _)| (net, position)).collect()
    };
    let [subnets, peers, services] =
        [RangeKind::Subnet, RangeKind::Peer, RangeKind::ServiceCidr].map(index);
    let mut collisions = Vec::new();
    for ranges in [&subnets, &peers] {
        for (&outer, inside) in
            ranges.conflicts(|&position| analysis.runs().root_and_run(entries[position].run))
        {
            let inside = inside.into_iter().copied();
            let distinct = inside
                .filter(|&position| are_distinct(entries[position].owner, entries[outer].owner));
            collisions.extend(distinct.map(|position| Collision::new(position, Some(outer))));
        }
    }

    let outside = network
        .subnets_outside_space()
        .into_iter()
        .map(|subnet| subnet.range.net);
    let is_known = network.space.is_complete();
    let outside: FxHashSet<_> = outside
        .filter(|_| is_known && !network.space.is_empty())
        .collect();
    for (net, position, entry) in placed() {
        let mut space = network.space.valid.iter();
        let first_in = |ranges: &RangeIndex<usize>, test: &dyn Fn(&MapEntry<'_>) -> bool| {
            let mut hits = ranges.overlapping(net).map(|&(_, other)| other);
            hits.find(|&other| test(&entries[other]))
        };
        let coexists = |other: &MapEntry<'_>| analysis.runs().coexist(entry.run, other.run);
        let is_own = |other: &MapEntry<'_>| std::ptr::eq(entry.owner.0, other.owner.0);
        let (hits, is_misplaced) = match entry.kind {
            RangeKind::Subnet => (Vec::new(), outside.contains(&net)),
            RangeKind::Peer => (Vec::new(), space.any(|range| overlap(range.net, net))),
            kind => {
                let subnet = first_in(&subnets, &coexists);
                let service = (kind == RangeKind::PodCidr).then(|| first_in(&services, &is_own));
                let hits = vec![subnet, first_in(&peers, &coexists), service.flatten()];
                (
                    hits,
                    subnet.is_none() && space.any(|range| overlap(range.net, net)),
                )
            }
        };
        let with = hits.into_iter().flatten().map(Some);
        let with = with.chain(is_misplaced.then_some(None));
        collisions.extend(with.map(|with| Collision::new(position, with)));
    }
    collisions.stable_sort();
    collisions
}
