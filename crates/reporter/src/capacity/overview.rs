//! One row for each cluster: the limit that it meets first, and how much room that leaves.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use akslint_model::sort::StableSort;
use akslint_model::{Capacity, ClusterCapacity, Count, Fit, Usage};

use super::bar::fill_ppm;
use super::merged::Merged;
use super::phrases;
use crate::text::lists::short_list;

/// A cluster in the overview.
pub(super) struct Row<'a> {
    /// Its position among the clusters.
    pub(super) position: usize,
    /// `aks (prod)`
    pub(super) label: String,
    pub(super) usage: &'a Usage,
    pub(super) standing: Standing,
    collides: bool,
}

/// How a cluster stands, the worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    /// It passes a limit.
    Over,
    /// It fits, but some pool cannot gain a node, or one of its ranges collides.
    Marked,
    Unknown,
    HasRoom,
}

/// The clusters that have a range which collides, each by root, environment and address.
pub(super) struct Collisions<'a>(HashSet<(&'a str, Option<&'a str>, &'a str)>);

impl Row<'_> {
    /// `room for 12 more nodes`, or `cannot grow; a range collides`.
    pub(super) fn verdict(&self) -> String {
        let room = match self.usage.more_nodes {
            Count::Exact(0) if self.usage.fit <= Fit::Unknown => "cannot grow".to_owned(),
            _ => phrases::room(self.usage),
        };
        if self.collides {
            room + "; a range collides"
        } else {
            room
        }
    }
}

impl<'a> Collisions<'a> {
    pub(super) fn of(capacity: &'a Capacity) -> Self {
        let mut clusters = HashSet::new();
        for network in &capacity.networks {
            let collisions = network.collisions.iter();
            let positions =
                collisions.flat_map(|collision| [Some(collision.range), collision.with]);
            let positions: HashSet<_> = positions.flatten().collect();
            for range in positions.iter().filter_map(|&at| network.ranges.get(at)) {
                clusters.insert((&*range.root, range.environment.as_deref(), &*range.resource));
                let subnet = range.subnet.and_then(|at| capacity.subnets.get(at));
                let shares = subnet.into_iter().flat_map(|subnet| &subnet.usage.shares);
                clusters.extend(
                    shares.map(|share| {
                        (&*share.root, share.environment.as_deref(), &*share.resource)
                    }),
                );
            }
        }
        Self(clusters)
    }

    /// Whether a range of `cluster` collides in any of its environments, or a subnet of its pools.
    fn concern(&self, cluster: &Merged<ClusterCapacity>) -> bool {
        cluster
            .resources()
            .any(|resource| self.0.contains(&resource))
    }

    /// Sorts `clusters` by their standing, and then by their room.
    pub(super) fn rank(&self, clusters: &mut [Merged<ClusterCapacity>]) {
        clusters.stable_sort_by_cached_key(|cluster| {
            let usage = leading_limit(cluster);
            let standing = standing(usage, self.concern(cluster));
            let failure = Some(cluster.fit).filter(|_| standing == Standing::Over);
            let room = usage.and_then(|usage| usage.more_nodes.at_most());
            let fill = usage.and_then(fill_ppm);
            (
                standing,
                Reverse(failure),
                room.unwrap_or(u64::MAX),
                Reverse(fill),
            )
        });
    }

    /// The rows of `clusters`. A label has the cluster's environments, and its root if a cluster of
    /// another root has the same name.
    pub(super) fn rows<'c>(&self, clusters: &'c [Merged<ClusterCapacity>]) -> Vec<Row<'c>> {
        let mut roots: HashMap<_, HashSet<_>> = HashMap::new();
        for cluster in clusters {
            roots
                .entry(name(cluster))
                .or_default()
                .insert(&cluster.root);
        }
        let row = |(position, cluster): (usize, &'c Merged<ClusterCapacity>)| {
            let (name, usage) = (name(cluster), leading_limit(cluster)?);
            let environments = cluster.environments.iter().flatten();
            let environments: Vec<_> = environments
                .map(|it| short_environment(&cluster.root, it))
                .collect();
            let qualifiers = [
                (roots[name].len() > 1).then(|| cluster.root.clone()),
                (!environments.is_empty()).then(|| short_list(&environments)),
            ];
            let collides = self.concern(cluster);
            Some(Row {
                position,
                label: match qualifiers.into_iter().flatten().collect::<Vec<_>>() {
                    qualifiers if qualifiers.is_empty() => name.to_owned(),
                    qualifiers => format!("{name} ({})", qualifiers.join(", ")),
                },
                usage,
                standing: standing(Some(usage), collides),
                collides,
            })
        };
        clusters.iter().enumerate().filter_map(row).collect()
    }
}

fn standing(leading: Option<&Usage>, collides: bool) -> Standing {
    let (fit, room) = leading.map_or((Fit::Unknown, None), |it| (it.fit, it.more_nodes.value()));
    match room {
        _ if fit > Fit::Unknown => Standing::Over,
        _ if collides => Standing::Marked,
        Some(0) => Standing::Marked,
        Some(_) => Standing::HasRoom,
        None => Standing::Unknown,
    }
}

/// The cluster's name in Azure, or else its address.
pub(super) fn name(cluster: &ClusterCapacity) -> &str {
    let name = cluster.name.as_ref().or(cluster.resource.as_ref());
    name.map_or("(defined elsewhere)", String::as_str)
}

/// `environment` without the folder of `root`, if it is a file there: `env/prod.tfvars`.
pub(super) fn short_environment<'e>(root: &str, environment: &'e str) -> &'e str {
    let below = environment.strip_prefix(root);
    below
        .and_then(|it| it.strip_prefix('/'))
        .unwrap_or(environment)
}

/// The limit that `cluster` meets first. If that is not known, the first limit whose room is not.
fn leading_limit(cluster: &ClusterCapacity) -> Option<&Usage> {
    phrases::unknown_limit(cluster).or(cluster.limits.first())
}
