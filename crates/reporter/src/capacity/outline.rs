//! What a report shows: the tightest first, and once what several environments have in common.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::ops::Deref;

use akslint_model::{
    Capacity, ClusterCapacity, Fit, NetworkMap, RegionVcpus, SubnetCapacity, Usage,
};

use super::bar::fill;
use crate::text::words::{plural, short_list};

pub(super) struct Outline<'a> {
    pub(super) capacity: &'a Capacity,
    pub(super) clusters: Vec<Merged<ClusterCapacity>>,
    /// The subnets whose pools are not all listed under one cluster.
    pub(super) shared_subnets: Vec<Merged<SubnetCapacity>>,
    pub(super) vcpus: Vec<Merged<RegionVcpus>>,
}

/// An item that stands for several environments. Where their names for a thing differ, it has all.
pub(super) struct Merged<T> {
    item: T,
    root: String,
    environments: Vec<Option<String>>,
}

/// Something that a report has once for each run.
trait PerRun: Clone + Eq + Hash {
    fn run(&mut self) -> (&str, &mut Option<String>);

    /// The names that may differ between environments with the same figures.
    fn names(&mut self) -> Vec<&mut Option<String>>;
}

impl<'a> Outline<'a> {
    pub(super) fn of(capacity: &'a Capacity) -> Self {
        let mut clusters = merge(capacity.clusters.iter().cloned());
        clusters.sort_by_cached_key(|it| Reverse((it.fit, leading(it).and_then(fill))));

        let pools = capacity.clusters.iter().flat_map(|it| &it.pools);
        let listed: HashSet<_> = pools.map(|it| (&it.root, &it.resource)).collect();
        let shared = capacity.subnets.iter().filter(|subnet| {
            let shares = &subnet.usage.shares;
            shares.iter().any(|share| {
                (&share.root, &share.cluster) != (&shares[0].root, &shares[0].cluster)
                    || !listed.contains(&(&share.root, &share.resource))
            })
        });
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
                range.environment.take_if(|_| range.root == network.root);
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
            let root = root_differs.then_some(cluster.root.as_str());
            let environments = cluster.environments.iter().flatten().map(String::as_str);
            let place: Vec<_> = root.into_iter().chain(environments).collect();
            match place.as_slice() {
                [_, ..] if is_shared => format!("{name} ({})", short_list(&place)),
                _ => name.to_owned(),
            }
        };
        self.clusters.iter().map(label).collect()
    }
}

/// What a reader knows a cluster by.
pub(super) fn name(cluster: &ClusterCapacity) -> &str {
    let name = cluster.name.as_ref().or(cluster.resource.as_ref());
    name.map_or("(unknown)", String::as_str)
}

/// The limit that sums a cluster up: the one that it meets first, or one that keeps that unknown.
pub(super) fn leading(cluster: &ClusterCapacity) -> Option<&Usage> {
    let mut limits = cluster.limits.iter();
    let in_doubt = limits.find(|it| it.more_nodes.value().is_none());
    let in_doubt = in_doubt.filter(|_| cluster.first_limit.is_none());
    in_doubt.or(cluster.limits.first())
}

impl<T> Merged<T> {
    /// [`Self::place`] on one line.
    pub(super) fn scope(&self, resource: Option<&str>, style: fn(&str) -> String) -> String {
        self.place(resource, style).join(", ")
    }

    /// `resource`, the root and the environments, each name passed through `style`. It may be empty.
    pub(super) fn place(&self, resource: Option<&str>, style: fn(&str) -> String) -> Vec<String> {
        let mut parts = Vec::from_iter(resource.map(style));
        if self.root != "." {
            parts.push(format!("root {}", style(&self.root)));
        }
        let environments = self.environments.iter().flatten();
        let names: Vec<_> = environments.map(|name| style(name)).collect();
        if !names.is_empty() {
            let noun = plural(names.len(), "environment");
            parts.push(format!("{noun} {}", short_list(&names)));
            if names.len() < self.environments.len() {
                parts.push("and with no environment".to_owned());
            }
        }
        parts
    }
}

impl<T> Deref for Merged<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.item
    }
}

fn figures<T: PerRun>(mut item: T) -> T {
    *item.run().1 = None;
    item.names().into_iter().for_each(|name| *name = None);
    item
}

fn merge<T: PerRun>(items: impl Iterator<Item = T>) -> Vec<Merged<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    // An item joins the first group that does not have its environment yet.
    let (mut positions, mut repeats) = (HashMap::new(), HashMap::new());
    for mut item in items {
        let figures = figures(item.clone());
        let seen = (figures.clone(), item.run().1.clone());
        let repeat = repeats.entry(seen).and_modify(|n| *n += 1).or_insert(0_u64);
        let at = *positions.entry((figures, *repeat)).or_insert(groups.len());
        match groups.get_mut(at) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups.into_iter().filter_map(combine).collect()
}

fn combine<T: PerRun>(mut group: Vec<T>) -> Option<Merged<T>> {
    let environments = group.iter_mut().map(|it| it.run().1.clone()).collect();
    let mut item = group.first()?.clone();
    let mut alternatives: Vec<_> = group.iter_mut().map(|it| it.names().into_iter()).collect();
    for name in item.names() {
        let mut seen = HashSet::new();
        let given = alternatives
            .iter_mut()
            .filter_map(|it| it.next()?.as_deref());
        let distinct: Vec<_> = given.filter(|&name| seen.insert(name)).collect();
        *name = match distinct.as_slice() {
            [] => None,
            [few @ .., _] if few.len() < 3 => Some(distinct.join(", ")),
            many => Some(format!("{}, …", many[..2].join(", "))),
        };
    }
    Some(Merged {
        root: item.run().0.to_owned(),
        environments,
        item,
    })
}

impl PerRun for ClusterCapacity {
    fn run(&mut self) -> (&str, &mut Option<String>) {
        (&self.root, &mut self.environment)
    }

    fn names(&mut self) -> Vec<&mut Option<String>> {
        let subnets = self.limits.iter_mut();
        let subnets = subnets.filter(|it| it.kind.is_subnet());
        let names = subnets.map(|it| &mut it.name);
        names.chain([&mut self.name]).collect()
    }
}

impl PerRun for SubnetCapacity {
    fn run(&mut self) -> (&str, &mut Option<String>) {
        (&self.root, &mut self.environment)
    }

    fn names(&mut self) -> Vec<&mut Option<String>> {
        vec![&mut self.usage.name]
    }
}

impl PerRun for RegionVcpus {
    fn run(&mut self) -> (&str, &mut Option<String>) {
        (&self.root, &mut self.environment)
    }

    fn names(&mut self) -> Vec<&mut Option<String>> {
        Vec::new()
    }
}

impl PerRun for NetworkMap {
    fn run(&mut self) -> (&str, &mut Option<String>) {
        (&self.root, &mut self.environment)
    }

    fn names(&mut self) -> Vec<&mut Option<String>> {
        let names = self.ranges.iter_mut().map(|it| &mut it.name);
        names.chain([&mut self.name]).collect()
    }
}
