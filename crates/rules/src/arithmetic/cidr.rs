//! The size of address ranges, and how they overlap.
//!
//! Two CIDR ranges overlap only if one holds the other, which keeps every search here fast.

use ipnet::IpNet;

use crate::limits::{NODE_POD_RANGE_LENGTH, RESERVED_PER_PREFIX, SUBNET_LENGTHS};

/// The addresses that an IPv4 subnet of this prefix length offers.
pub fn usable(length: u8) -> u64 {
    (1_u64 << 32_u8.saturating_sub(length)).saturating_sub(RESERVED_PER_PREFIX)
}

/// The prefix length of the smallest IPv4 subnet that offers `addresses`.
pub fn smallest_subnet(addresses: u64) -> Option<u8> {
    SUBNET_LENGTHS
        .rev()
        .find(|&length| usable(length) >= addresses)
}

/// The nodes that an IPv4 pod CIDR of this prefix length has a range for.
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

    /// Each entry that lies in an earlier one that it `clashes` with, and the nearest such one.
    pub fn clashes(&self, clashes: impl Fn(&T, &T) -> bool) -> Vec<(&T, &T)> {
        let mut enclosing: Vec<&(IpNet, T)> = Vec::new();
        let mut pairs = Vec::new();
        for entry @ (range, inner) in &self.entries {
            while enclosing.pop_if(|(net, _)| !net.contains(range)).is_some() {}
            let mut outwards = enclosing.iter().rev().map(|(_, outer)| outer);
            let outer = outwards.find(|outer| clashes(inner, outer));
            pairs.extend(outer.map(|outer| (inner, outer)));
            enclosing.push(entry);
        }
        pairs
    }

    fn starting_at(&self, range: IpNet) -> impl Iterator<Item = &(IpNet, T)> {
        let start = self.entries.partition_point(|(net, _)| *net < range);
        self.entries[start..].iter()
    }
}

impl<T> FromIterator<(IpNet, T)> for RangeIndex<T> {
    fn from_iter<I: IntoIterator<Item = (IpNet, T)>>(entries: I) -> Self {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.sort_by_key(|(net, _)| *net);
        Self { entries }
    }
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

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

            let mut sorted = ranges;
            sorted.sort();
            let held = (0..12).filter(|&at| sorted[..at].iter().any(|&a| overlap(a, sorted[at])));
            assert_eq!(index.clashes(|_, _| true).len(), held.count());
        }
    }
}
