//! What a report shows: the tightest first.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use akslint_model::{
    Capacity, ClusterCapacity, Fit, NetworkMap, RegionVcpus, SubnetCapacity, Usage,
};

use super::bar::fill;
use super::merged::{Merged, figures, merge};
use crate::text::words::short_list;

pub(super) struct Outline<'a> {
    pub(super) capacity: &'a Capacity,
    pub(super) clusters: Vec<Merged<ClusterCapacity>>,
    /// The subnets whose pools are not all listed under one cluster.
    pub(super) shared_subnets: Vec<Merged<SubnetCapacity>>,
    pub(super) vcpus: Vec<Merged<RegionVcpus>>,
}

impl<'a> Outline<'a> {
    pub(super) fn of(capacity: &'a Capacity) -> Self {
        let mut clusters = merge(capacity.clusters.iter().cloned());
        clusters.sort_by_cached_key(|it| Reverse((it.fit, leading(it).and_then(fill))));

        let limits = capacity.clusters.iter().flat_map(|it| &it.limits);
        let listed: HashSet<_> = limits.map(|it| (&it.resource, &it.shares)).collect();
        let subnets = capacity.subnets.iter();
        let shared = subnets.filter(|it| !listed.contains(&(&it.usage.resource, &it.usage.shares)));
        let mut shared_subnets = merge(shared.cloned());
        shared_subnets.sort_by_cached_key(|it| Reverse((it.usage.fit, fill(&it.usage))));
        Self {
            capacity,
            clusters,
            shared_subnets,
            vcpus: merge(capacity.vcpus.iter().cloned()),
        }
    }

    /// The address maps, those in trouble first.
    pub(super) fn networks(&self) -> Vec<Merged<NetworkMap>> {
        let subnets = &self.capacity.subnets;
        let mut firsts = HashMap::new();
        let first_alike: Vec<_> = (subnets.iter().enumerate())
            .map(|(at, subnet)| *firsts.entry(figures(subnet.clone())).or_insert(at))
            .collect();
        let networks = self.capacity.networks.iter().cloned().map(|mut network| {
            for range in &mut network.ranges {
                range.subnet = range.subnet.and_then(|at| first_alike.get(at).copied());
            }
            network
        });
        let mut networks = merge(networks);
        networks.sort_by_cached_key(|network| {
            let used = network.ranges.iter().filter_map(|it| it.subnet);
            let usages = used.map(|at| &subnets[at].usage);
            let worst = usages.map(|it| (it.fit > Fit::Unknown, fill(it))).max();
            let (is_over, fill) = worst.unwrap_or_default();
            Reverse((is_over || !network.collisions.is_empty(), fill))
        });
        networks
    }

    /// A name for each of [`Self::clusters`], with as much of its place as tells it from the others.
    pub(super) fn labels(&self) -> Vec<String> {
        let mut roots: HashMap<&str, Vec<&str>> = HashMap::new();
        for cluster in &self.clusters {
            roots.entry(name(cluster)).or_default().push(&cluster.root);
        }
        let is_in_several = |roots: &[&str]| roots.iter().any(|root| *root != roots[0]);
        let namesakes: HashMap<_, _> = (roots.into_iter())
            .map(|(name, roots)| (name, (roots.len() > 1, is_in_several(&roots))))
            .collect();
        let label = |cluster: &Merged<ClusterCapacity>| {
            let name = name(cluster);
            let (is_shared, root_differs) = namesakes[name];
            let environments = cluster.environments.iter().flatten();
            let environments: Vec<_> = environments.map(String::as_str).collect();
            let place = [
                root_differs.then(|| cluster.root.clone()),
                (is_shared && !environments.is_empty()).then(|| short_list(&environments)),
            ];
            match place.into_iter().flatten().collect::<Vec<_>>() {
                place if place.is_empty() => name.to_owned(),
                place => format!("{name} ({})", place.join(", ")),
            }
        };
        self.clusters.iter().map(label).collect()
    }
}

/// What a reader knows a cluster by.
pub(super) fn name(cluster: &ClusterCapacity) -> &str {
    let name = cluster.name.as_ref().or(cluster.resource.as_ref());
    name.map_or("(defined elsewhere)", String::as_str)
}

/// The limit that sums a cluster up: the one that it meets first, or one that keeps that unknown.
pub(super) fn leading(cluster: &ClusterCapacity) -> Option<&Usage> {
    let mut limits = cluster.limits.iter();
    let in_doubt = limits.find(|it| it.more_nodes.value().is_none());
    let in_doubt = in_doubt.filter(|_| cluster.first_limit.is_none());
    in_doubt.or(cluster.limits.first())
}
