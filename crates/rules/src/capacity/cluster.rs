//! The limits of each cluster, and the one that each of its pools meets first.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use akslint_model::sort::StableSort;
use akslint_model::{
    ClusterCapacity, Count, Factor, Fit, LimitKind, PoolCapacity, PoolId, PoolShare, RunId,
    Unknown, Usage,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::{Budget, Growth};
use super::strays::Strays;
use super::{count, limits, quotas};
use crate::analysis::vcpus::RegionLoad;
use crate::analysis::{
    Analysis, ResolvedCluster, ResolvedPool, RunLoad, SubnetRole, cluster_elsewhere,
    worst_loads_by_run,
};
use crate::arithmetic::Amount;
use crate::limits::Limit;
use crate::origins::is_same_value;

/// Pools that are listed together: those of a cluster, or those that one run adds to one.
struct Group<'a> {
    run: RunId,
    pools: Vec<&'a ResolvedPool<'a>>,
    /// The totals of their cluster, or why it is unknown.
    cluster: Result<Cow<'a, ResolvedCluster<'a>>, Arc<Unknown>>,
}

/// The budgets that several clusters may draw on: subnets and quotas.
#[derive(Default)]
struct Shared<'a> {
    budgets: Vec<Budget<'a>>,
    /// For each pool and each budget that it draws on: the budget's index in `budgets`, and the
    /// pool's index in that budget's `pools`.
    by_pool: FxHashMap<PoolId, Vec<(usize, usize)>>,
}

/// The room in each cluster, and the pools among them whose subnet is unknown.
pub(super) fn all<'a>(
    analysis: &'a Analysis<'a>,
    regions: &[RegionLoad<'a>],
) -> (Vec<ClusterCapacity>, Strays) {
    let (groups, mut strays) = (groups(analysis), Strays::default());
    for group in &groups {
        strays.add(&group.pools);
    }
    let mut shared = Shared::default();
    for RunLoad { runs, load, full } in worst_loads_by_run(analysis) {
        let is_for = |pool: &ResolvedPool<'_>| runs.contains(&pool.pool.resource.run);
        shared.add(limits::subnet(analysis, &load, &strays), is_for);
        if let Some(full) = full {
            let mut budget = limits::subnet(analysis, &full, &strays);
            budget.identity.kind = LimitKind::FullPodSubnet;
            shared.add(budget, is_for);
        }
    }
    for budget in regions.iter().flat_map(quotas::budgets) {
        shared.add(budget, |_| true);
    }
    let clusters = groups.iter().map(|group| group.capacity(analysis, &shared));
    (clusters.collect(), strays)
}

impl<'a> Shared<'a> {
    fn add(&mut self, budget: Budget<'a>, is_for: impl Fn(&ResolvedPool<'_>) -> bool) {
        let pools = budget.pools.iter().map(|(pool, _)| pool).enumerate();
        for (index, pool) in pools.filter(|(_, pool)| is_for(pool)) {
            let drawn = self.by_pool.entry(pool.id).or_default();
            drawn.push((self.budgets.len(), index));
        }
        self.budgets.push(budget);
    }

    /// The budgets that `pools` draw on, each with the growth of those pools.
    fn drawn_by(&self, pools: &[&ResolvedPool<'_>]) -> Vec<(&Budget<'a>, Vec<Growth<'a>>)> {
        let mut drawn = BTreeMap::new();
        for &(position, index) in pools
            .iter()
            .filter_map(|pool| self.by_pool.get(&pool.id))
            .flatten()
        {
            let budget = &self.budgets[position];
            let (_, growths) = drawn.entry(position).or_insert((budget, Vec::new()));
            growths.push(budget.growth(index));
        }
        drawn.into_values().collect()
    }
}

/// The groups that concern a selected run, by run.
fn groups<'a>(analysis: &'a Analysis<'a>) -> Vec<Group<'a>> {
    let declared = analysis.clusters().iter().map(|resolved| Group {
        run: resolved.cluster.resource.run,
        pools: analysis.pools_of(resolved).collect(),
        cluster: Ok(Cow::Borrowed(resolved)),
    });
    let mut groups: Vec<_> = declared.collect();

    let counted = groups.iter().flat_map(|group| &group.pools);
    let counted: FxHashSet<_> = counted.map(|pool| pool.id).collect();
    let mut others: BTreeMap<_, BTreeMap<_, Vec<_>>> = BTreeMap::new();
    for pool in analysis.pools().filter(|pool| !counted.contains(&pool.id)) {
        let of_cluster = others
            .entry(pool.pool.cluster.value().copied())
            .or_default();
        of_cluster
            .entry(pool.pool.resource.run)
            .or_default()
            .push(pool);
    }
    let declared = analysis.clusters().iter();
    let declared: FxHashMap<_, _> = declared.map(|resolved| (resolved.id, resolved)).collect();
    for (id, additions) in others {
        let additions = Vec::from_iter(additions);
        let cluster = id.and_then(|id| declared.get(&id));
        let resolved = cluster.map(|cluster| cluster.with_each(analysis, &additions));
        let mut resolved = resolved.into_iter().flatten();
        groups.extend(additions.into_iter().map(|(run, pools)| {
            let first = pools[0].pool;
            let cause = first.cluster.unknown();
            let external_cluster = || cause.map_or_else(|| cluster_elsewhere(first), Arc::clone);
            let cluster = resolved.next().map(Cow::Owned).ok_or_else(external_cluster);
            Group {
                run,
                pools,
                cluster,
            }
        }));
    }

    groups.retain(|group| {
        let runs = group.pools.iter().map(|pool| pool.pool.resource.run);
        analysis.runs().any_selected(runs.chain([group.run]))
    });
    groups.stable_sort_by_key(|group| group.run);
    groups
}

impl<'a> Group<'a> {
    fn capacity(&self, analysis: &'a Analysis<'a>, shared: &Shared<'a>) -> ClusterCapacity {
        let own = self.own_budgets(analysis);
        let mut budgets = shared.drawn_by(&self.pools);
        budgets.extend(own.iter().map(|budget| (budget, budget.growths())));

        let mut capacity = self.identity(analysis);
        let mut bounds: FxHashMap<PoolId, Vec<_>> = FxHashMap::default();
        let mut assess = |budget: &Budget<'a>, growths: Vec<Growth<'a>>| {
            let usage = budget.usage(analysis, &growths);
            for growth in growths {
                let bound = (usage.kind, growth.more_nodes);
                bounds.entry(growth.pool.id).or_default().push(bound);
            }
            usage
        };
        for (budget, growths) in budgets {
            capacity.limits.push(assess(budget, growths));
        }
        // Every pool has a node limit of its own. List only the tightest, and only if it is
        // exceeded or would be reached before every other limit.
        let mut sizes = Vec::new();
        for &pool in &self.pools {
            let budget = limits::pool_size(analysis, pool);
            sizes.push(assess(&budget, budget.growths()));
        }
        (capacity.growth_factor, capacity.growth_limit) =
            growth(capacity.limits.iter().chain(&sizes));
        let is_first = |size: &Usage| {
            let mut others = capacity.limits.iter();
            size.fit > Fit::Unknown || others.all(|other| room(size) < room(other))
        };
        let size = sizes.into_iter().min_by_key(tightness).filter(is_first);
        capacity.limits.extend(size);
        rank_limits(&mut capacity);

        let pools = self.pools.iter().map(|&pool| {
            let bounds = bounds.remove(&pool.id).unwrap_or_default();
            pool_capacity(analysis, pool, &bounds)
        });
        capacity.pools = pools.collect();
        capacity
    }

    /// The budgets that no other cluster is known to draw on.
    fn own_budgets(&self, analysis: &'a Analysis<'a>) -> Vec<Budget<'a>> {
        let subnets = unknown_subnets(&self.pools).into_iter();
        match &self.cluster {
            Ok(cluster) => subnets
                .chain(limits::of_cluster(analysis, cluster))
                .collect(),
            Err(unknown) => subnets
                .chain([limits::external_cluster(unknown, &self.pools)])
                .collect(),
        }
    }

    fn identity(&self, analysis: &Analysis<'_>) -> ClusterCapacity {
        let mut capacity = ClusterCapacity::default();
        (capacity.root, capacity.environment) = analysis.runs().root_and_environment(self.run);
        let declared = self.cluster.as_ref().ok();
        let cluster = declared
            .map(|resolved| resolved.cluster)
            .or_else(|| self.pools.first()?.cluster);
        if let Some(cluster) = cluster {
            capacity.resource = Some(cluster.resource.address.clone());
            capacity.name = cluster.name.value().cloned();
            capacity.region = cluster.region.value().cloned();
        }
        capacity.elsewhere = !matches!(self.cluster, Ok(Cow::Borrowed(_)));
        capacity.network_mode = declared.and_then(|resolved| resolved.modes.known());

        let (nodes, pods) = match &self.cluster {
            Ok(cluster) => (cluster.nodes.steady.clone(), cluster.pod_ceiling(analysis)),
            Err(unknown) => {
                let total = |each: fn(&ResolvedPool<'a>) -> Amount| {
                    let known: Amount = self.pools.iter().copied().map(each).sum();
                    known.or_more(Some(unknown))
                };
                (
                    total(ResolvedPool::counted_nodes),
                    total(ResolvedPool::counted_pods),
                )
            }
        };
        (capacity.max_nodes, capacity.pod_ceiling) = (count(&nodes), count(&pods));
        let most = |limit| analysis.tuning().limit_of(limit).value;
        capacity.pod_limit = most(Limit::NodesPerCluster).saturating_mul(most(Limit::PodsPerNode));
        capacity
    }
}

/// Puts the tightest limit first, and sums the limits up in the cluster's fit and first limit.
pub(super) fn rank_limits(capacity: &mut ClusterCapacity) {
    capacity.limits.stable_sort_by_key(tightness);
    capacity.fit = capacity
        .limits
        .iter()
        .map(|usage| usage.fit)
        .max()
        .unwrap_or_default();
    let rooms = capacity
        .limits
        .iter()
        .map(|usage| (usage.kind, usage.more_nodes));
    capacity.first_limit = match capacity.limits.first() {
        Some(first) if first.fit > Fit::Unknown => Some(first.kind),
        _ => first_reached(rooms),
    };
}

/// A budget for each subnet of `pools` that is unknown. Pools are taken to share a subnet if it is
/// the same unknown value, such as one `var.subnet_id` that nothing sets.
fn unknown_subnets<'a>(pools: &[&'a ResolvedPool<'a>]) -> Vec<Budget<'a>> {
    fn position(role: SubnetRole, unknown: &Unknown) -> (bool, &str, usize) {
        let place = &unknown.location;
        (role == SubnetRole::Pods, place.path(), place.range().start)
    }
    let mut uses = Vec::new();
    for &pool in pools {
        for (role, subnet) in pool.subnets() {
            uses.extend(subnet.unknown().map(|unknown| (role, unknown, pool)));
        }
    }
    uses.stable_sort_by_key(|&(role, unknown, _)| (position(role, unknown), &unknown.reason));
    let groups = uses.chunk_by(|&(a_role, a, _), &(b_role, b, _)| {
        position(a_role, a) == position(b_role, b) && is_same_value(a, b)
    });
    let budgets = groups.map(|group| {
        let (role, unknown, _) = group[0];
        limits::unknown_subnet(
            role,
            unknown,
            group.iter().map(|&(.., pool)| pool).collect(),
        )
    });
    budgets.collect()
}

fn pool_capacity(
    analysis: &Analysis<'_>,
    pool: &ResolvedPool<'_>,
    bounds: &[(LimitKind, Amount)],
) -> PoolCapacity {
    let resource = &pool.pool.resource;
    let mut capacity = PoolCapacity::default();
    (capacity.root, capacity.environment) = analysis.runs().root_and_environment(resource.run);
    capacity.resource.clone_from(&resource.address);
    capacity.name = pool.name().map(Into::into);
    capacity.vm_size = pool.pool.vm_size.value().cloned();
    capacity.nodes_now = pool.nodes_now().as_ref().map(count);
    capacity.max_nodes = count(&pool.nodes);
    capacity.surge = count(&pool.surge);
    capacity.max_pods = count(&pool.max_pods);
    let rooms = bounds.iter().map(|(_, more)| more.clone());
    let fewest = rooms.reduce(|a, b| a.min(&b));
    capacity.more_nodes = fewest.as_ref().map_or(Count::UNKNOWN, count);
    capacity.first_limit = first_reached(bounds.iter().map(|(kind, more)| (*kind, count(more))));
    capacity
}

/// The least factor that any of `limits` allows, and the kind of that limit if it is certain.
fn growth<'u>(limits: impl Iterator<Item = &'u Usage> + Clone) -> (Factor, Option<LimitKind>) {
    // A pool of no nodes stays so at any scale.
    let is_empty = |share: &PoolShare| share.steady == Count::Exact(0);
    let limits = limits.filter(|usage| !usage.shares.iter().all(is_empty));
    let percents = limits.map(|usage| (usage.kind, usage.growth_factor.percent()));
    let each = || percents.clone().map(|(_, percent)| percent);
    let at_least = each().map(Count::at_least).min().unwrap_or(0);
    let at_most = each().filter_map(Count::at_most).min();
    let percent = match at_most {
        _ if each().any(|percent| percent == Count::Hidden) => Count::Hidden,
        Some(most) if most == at_least => Count::Exact(most),
        _ => Count::Partial { at_least, at_most },
    };
    (
        Factor::from_percent(percent),
        first_reached(percents.clone()),
    )
}

/// A sort key that puts exceeded limits first, then those with the least room.
fn tightness(usage: &Usage) -> impl Ord + use<> {
    let passed = Some(usage.fit).filter(|&fit| fit > Fit::Unknown);
    let usable = usage.usable.value().map(|usable| u128::from(usable.max(1)));
    let fill = usable.map(|usable| (u128::from(usage.required.at_least()) << 32) / usable);
    (Reverse(passed), room(usage), Reverse(fill))
}

fn room(usage: &Usage) -> u64 {
    usage.more_nodes.at_most().unwrap_or(u64::MAX)
}

/// The limit that leaves room for the fewest nodes. It is `None` if an unknown could make another
/// limit the first to be reached.
fn first_reached(rooms: impl Iterator<Item = (LimitKind, Count)> + Clone) -> Option<LimitKind> {
    let rooms = rooms.enumerate();
    let bounded = rooms
        .clone()
        .filter_map(|(index, (kind, more))| Some((more.at_most()?, index, kind)));
    let (most, first, kind) = bounded.min()?;
    let mut others = rooms.filter(|&(index, _)| index != first);
    others
        .all(|(_, (_, more))| more.at_least() >= most)
        .then_some(kind)
}
