//! The size of address ranges, and how they overlap.
//!
//! Two CIDR ranges overlap only if one holds the other, which keeps every search here fast.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::net::Ipv4Addr;

use akslint_model::Cidr;
use akslint_model::sort::StableSort;
use ipnet::{IpNet, Ipv4Net};
use rustc_hash::FxHashMap;

use crate::limits::{
    AKS_RESERVED, AZURE_RESERVED, NODE_POD_RANGE_LENGTH, RESERVED_PER_PREFIX, SUBNET_LENGTHS,
};

/// The addresses in an IPv4 range of this prefix length.
pub(crate) fn addresses(length: u8) -> u64 {
    1 << 32_u8.saturating_sub(length)
}

/// The prefix length of the smallest IPv4 range that has `count` addresses.
pub(crate) fn smallest_holding(count: u64) -> Option<u8> {
    (0..=32).rev().find(|&length| addresses(length) >= count)
}

/// `range` for a report.
pub(crate) fn to_model(range: IpNet) -> Cidr {
    Cidr::new(range.network(), range.prefix_len())
}

/// The addresses that an IPv4 subnet of this prefix length offers.
pub fn usable(length: u8) -> u64 {
    addresses(length).saturating_sub(RESERVED_PER_PREFIX)
}

/// The prefix length of the smallest IPv4 subnet that offers `addresses`.
pub fn smallest_subnet(addresses: u64) -> Option<u8> {
    SUBNET_LENGTHS
        .rev()
        .find(|&length| usable(length) >= addresses)
}

/// How many nodes an IPv4 pod CIDR of this prefix length holds, at a /24 each.
pub fn pod_range_nodes(length: u8) -> u64 {
    let spare_bits = NODE_POD_RANGE_LENGTH.checked_sub(length);
    spare_bits.map_or(0, |bits| 1 << bits)
}

/// The prefix length of the smallest IPv4 pod CIDR with a range for each of `nodes`.
pub fn smallest_pod_range(nodes: u64) -> Option<u8> {
    let mut lengths = (0..=NODE_POD_RANGE_LENGTH).rev();
    lengths.find(|&length| pod_range_nodes(length) >= nodes)
}

/// Whether the two have an address in common.
pub fn overlap(a: impl Into<IpNet>, b: impl Into<IpNet>) -> bool {
    let (a, b) = (a.into(), b.into());
    a.contains(&b) || b.contains(&a)
}

/// The first reserved range that `range` overlaps. Azure's are tried before AKS's.
pub fn reserved_in(range: IpNet) -> Option<Ipv4Net> {
    let mut reserved = AZURE_RESERVED.into_iter().chain(AKS_RESERVED);
    reserved.find(|&reserved| overlap(range, reserved))
}

/// The customary DNS address of a service range: the tenth, if it has that many.
pub fn dns_address(services: Ipv4Net) -> Ipv4Addr {
    let tenth = services.network().to_bits().saturating_add(10);
    Ipv4Addr::from_bits(tenth.min(services.broadcast().to_bits().saturating_sub(1)))
}

/// Ranges without host bits, each with a `T`, that can be searched for overlaps.
#[derive(Clone, Debug)]
pub struct RangeIndex<T> {
    /// By address and then length, so that a range comes just before those that it holds.
    entries: Vec<(IpNet, T)>,
}

impl<T> RangeIndex<T> {
    /// Every entry, by address.
    pub fn iter(&self) -> impl Iterator<Item = &(IpNet, T)> {
        self.entries.iter()
    }

    /// The entries that hold `range` or equal it, narrowest first.
    pub fn holding(&self, range: IpNet) -> impl Iterator<Item = &(IpNet, T)> {
        std::iter::successors(Some(range), IpNet::supernet).flat_map(|outer| {
            let from_here = self.starting_at(outer);
            from_here.take_while(move |(net, _)| *net == outer)
        })
    }

    /// The entries that overlap `range`.
    pub fn overlapping(&self, range: IpNet) -> impl Iterator<Item = &(IpNet, T)> {
        let inside = self.starting_at(range);
        let inside = inside.take_while(move |(net, _)| range.contains(net));
        let around = range.supernet().into_iter();
        inside.chain(around.flat_map(|outer| self.holding(outer)))
    }

    /// The overlaps among the entries, as pairs of an outer entry and the entries inside it. An
    /// inner entry is listed once, under the widest entry that it conflicts with.
    ///
    /// `origin` gives an entry's group and its alternative within that group, in practice its root
    /// and its run. Two alternatives of one group, such as `dev` and `prod`, are never deployed
    /// together, so their entries do not conflict.
    pub fn conflicts<G: PartialEq, A: Eq + Hash>(
        &self,
        origin: impl Fn(&T) -> (G, A),
    ) -> Vec<(&T, Vec<&T>)> {
        let item = |position: usize| &self.entries[position].1;
        let group = |position: usize| origin(item(position)).0;
        // Among the entries that contain the current one: `widest` is the widest, `widest_foreign`
        // the widest from another group than that of `widest`, and `widest_alike` the widest of
        // each alternative.
        let (mut widest, mut widest_foreign) = (None, None);
        let mut widest_alike = FxHashMap::default();
        let mut conflicts: BTreeMap<usize, Vec<&T>> = BTreeMap::new();
        for (position, (range, inner)) in self.entries.iter().enumerate() {
            let holds = |&outer: &usize| self.entries[outer].0.contains(range);
            let (own_group, alternative) = origin(inner);
            let first = *widest.insert(widest.filter(holds).unwrap_or(position));
            widest_foreign = widest_foreign.filter(holds);
            let foreign = if group(first) == own_group {
                widest_foreign
            } else {
                widest_foreign.get_or_insert(position);
                Some(first)
            };
            let alike = widest_alike.entry(alternative).or_insert(position);
            *alike = Some(*alike).filter(holds).unwrap_or(position);
            let outer = foreign.map_or(*alike, |foreign| foreign.min(*alike));
            if outer != position {
                conflicts.entry(outer).or_default().push(inner);
            }
        }
        conflicts
            .into_iter()
            .map(|(outer, inside)| (item(outer), inside))
            .collect()
    }

    fn starting_at(&self, range: IpNet) -> impl Iterator<Item = &(IpNet, T)> {
        let start = self.entries.partition_point(|(net, _)| *net < range);
        self.entries[start..].iter()
    }
}

impl<T> FromIterator<(IpNet, T)> for RangeIndex<T> {
    fn from_iter<I: IntoIterator<Item = (IpNet, T)>>(entries: I) -> Self {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.stable_sort_by_key(|(net, _)| *net);
        Self { entries }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_match_azure() {
        assert_eq!([24, 22, 29, 32].map(usable), [251, 1019, 3, 0]);
        assert_eq!([251, 252].map(smallest_subnet), [Some(24), Some(23)]);
        assert_eq!(smallest_subnet(u64::MAX), None);
        assert_eq!([16, 24, 25].map(pod_range_nodes), [256, 1, 0]);
        assert_eq!(smallest_pod_range(5_000), Some(11));
    }

    #[test]
    fn the_index_agrees_with_comparing_every_pair() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let mut range = |_| {
                let address = Ipv4Addr::new(10, 0, rng.u8(..), 0);
                IpNet::new(address.into(), rng.u8(17..=24)).unwrap().trunc()
            };
            let ranges: [IpNet; 12] = std::array::from_fn(&mut range);
            let index: RangeIndex<IpNet> = ranges.into_iter().zip(ranges).collect();

            let query = range(0);
            let expected = ranges.iter().filter(|&&net| overlap(net, query));
            assert_eq!(index.overlapping(query).count(), expected.count());

            let alternatives = ranges.map(|net| (net, rng.u8(..6)));
            let index: RangeIndex<_> = ranges.into_iter().zip(alternatives).collect();
            let sorted: Vec<_> = index.iter().map(|(_, entry)| *entry).collect();
            let conflict = |(a, one): (IpNet, u8), (b, other): (IpNet, u8)| {
                overlap(a, b) && (one == other || one / 3 != other / 3)
            };
            let held = (0..12).filter(|&position| {
                sorted[..position]
                    .iter()
                    .any(|&earlier| conflict(earlier, sorted[position]))
            });
            let conflicts = index.conflicts(|&(_, alternative)| (alternative / 3, alternative));
            let pairs = conflicts
                .iter()
                .flat_map(|(outer, inside)| inside.iter().map(|inner| (**outer, **inner)));
            assert!(pairs.clone().all(|(outer, inner)| conflict(outer, inner)));
            assert_eq!(pairs.count(), held.count());
        }
    }
}
