//! What a capacity report shows, with the clusters and subnets that have the least room first.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use akslint_model::sort::StableSort;
use akslint_model::{
    Capacity, ClusterCapacity, Fit, NetworkMap, PoolShare, RegionVcpus, SubnetCapacity, Usage,
};

use super::bar::fill_ppm;
use super::merged::{Merged, merge, merge_key};
use super::overview::{Collisions, Row};

pub(super) struct Outline<'a> {
    pub(super) capacity: &'a Capacity,
    pub(super) clusters: Vec<Merged<ClusterCapacity>>,
    /// The subnets whose pools are not all listed under one cluster.
    pub(super) shared_subnets: Vec<Merged<SubnetCapacity>>,
    pub(super) vcpus: Vec<Merged<RegionVcpus>>,
    collisions: Collisions<'a>,
}

impl<'a> Outline<'a> {
    pub(super) fn of(capacity: &'a Capacity) -> Self {
        let mut clusters = merge(capacity.clusters.iter().cloned());
        let collisions = Collisions::of(capacity);
        collisions.rank(&mut clusters);

        let limits = capacity.clusters.iter().flat_map(|cluster| &cluster.limits);
        let listed: HashSet<_> = limits.map(users).collect();
        let subnets = capacity.subnets.iter();
        let shared = subnets.filter(|subnet| !listed.contains(&users(&subnet.usage)));
        let mut shared_subnets = merge(shared.cloned());
        shared_subnets.stable_sort_by_cached_key(|subnet| {
            Reverse((subnet.usage.fit, fill_ppm(&subnet.usage)))
        });
        Self {
            capacity,
            clusters,
            shared_subnets,
            vcpus: merge(capacity.vcpus.iter().cloned()),
            collisions,
        }
    }

    pub(super) fn overview(&self) -> Vec<Row<'_>> {
        self.collisions.rows(&self.clusters)
    }

    /// The address maps, those with an overflow or a collision first.
    pub(super) fn networks(&self) -> Vec<Merged<NetworkMap>> {
        let subnets = &self.capacity.subnets;
        // Point each range at the first subnet with the same numbers, or else maps that differ only
        // in that index would not be merged.
        let mut firsts = HashMap::new();
        let first_equal: Vec<_> = (subnets.iter().enumerate())
            .map(|(at, subnet)| *firsts.entry(merge_key(subnet.clone())).or_insert(at))
            .collect();
        let networks = self.capacity.networks.iter().cloned().map(|mut network| {
            for range in &mut network.ranges {
                range.subnet = range.subnet.and_then(|at| first_equal.get(at).copied());
            }
            network
        });
        let mut networks = merge(networks);
        networks.stable_sort_by_cached_key(|network| {
            let used = network.ranges.iter().filter_map(|range| range.subnet);
            let usages = used.map(|at| &subnets[at].usage);
            let worst = usages
                .map(|usage| (usage.fit > Fit::Unknown, fill_ppm(usage)))
                .max();
            let (is_over, fill) = worst.unwrap_or_default();
            Reverse((is_over || !network.collisions.is_empty(), fill))
        });
        networks
    }
}

/// The resource of `usage` and the shares in it, whatever their order.
fn users(usage: &Usage) -> (Option<&String>, Vec<&PoolShare>) {
    let mut shares: Vec<_> = usage.shares.iter().collect();
    shares.stable_sort_by_key(|share| (&share.root, &share.environment, &share.resource));
    (usage.resource.as_ref(), shares)
}

/// The cluster's address, unless that serves as its name.
pub(super) fn address(cluster: &ClusterCapacity) -> Option<&str> {
    let address = cluster.resource.as_deref();
    address.filter(|_| cluster.name.is_some())
}
