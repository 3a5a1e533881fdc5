//! Labels and assumptions that findings about pools have in common.

use akslint_model::sort::StableSort;
use akslint_model::text::counted;
use akslint_model::{Cluster, Field, NetworkMode, OriginKind};

use crate::analysis::{Modes, ResolvedPool};
use crate::arithmetic::Surge;
use crate::engine::FindingBuilder;
use crate::origins::location_of;

/// How many pools or other resources one finding labels at most.
pub(crate) const MAX_LABELS: usize = 20;

/// Extends [`FindingBuilder`] with what it takes to point at a pool's size, surge and network mode.
pub(crate) trait PoolLabels: Sized {
    /// Points at the setting that gives `pool` its size.
    fn at_size_of(self, pool: &ResolvedPool<'_>) -> Self;

    /// Labels the setting that gives `pool` its size.
    fn also_size_of(self, pool: &ResolvedPool<'_>, label: &str) -> Self;

    /// Points at the largest of `pools`, and labels the others with their nodes.
    fn at_sizes_of<'p>(self, pools: impl Iterator<Item = &'p ResolvedPool<'p>>) -> Self;

    /// Points at the size of the first pool and labels the others, each with the text of its share.
    /// `assuming` adds the defaults that a pool's share depends on.
    fn at_shares<'p>(
        self,
        shares: impl Iterator<Item = (&'p ResolvedPool<'p>, String)>,
        assuming: impl Fn(Self, &ResolvedPool<'_>) -> Self,
    ) -> Self;

    /// Labels each of `pools` with its nodes.
    fn also_sizes_of<'p>(self, pools: impl Iterator<Item = &'p ResolvedPool<'p>>) -> Self;

    /// Lists the default `max_surge` as assumed, if `pool` sets none.
    fn assuming_surge_of(self, pool: &ResolvedPool<'_>) -> Self;

    /// Lists the default `max_pods` as assumed, if `pool` sets none.
    fn assuming_max_pods_of(self, pool: &ResolvedPool<'_>) -> Self;

    /// Labels the `max_surge` of `pool`, if it is stated and could be lower.
    fn also_surge_of(self, pool: &ResolvedPool<'_>) -> Self;

    /// Lists the default network plugin as assumed, if `cluster` sets none.
    fn assuming_mode(self, cluster: &Cluster, modes: &Modes) -> Self;

    /// Labels the `network-mode` in `akslint.toml`, if that is where the mode of the pool's
    /// external cluster comes from.
    fn in_mode_of(self, pool: &ResolvedPool<'_>) -> Self;
}

impl PoolLabels for FindingBuilder {
    fn at_size_of(self, pool: &ResolvedPool<'_>) -> Self {
        let (size, field) = pool.size_setting();
        self.at(size.origin(), counted(pool.nodes.lower_bound(), "node"))
            .assuming(size, field, pool.nodes.lower_bound())
            .also_blaming(&pool.pool.resource)
    }

    fn also_size_of(self, pool: &ResolvedPool<'_>, label: &str) -> Self {
        let (size, field) = pool.size_setting();
        let resource = &pool.pool.resource;
        let place = location_of(resource, size);
        self.also_at(place.clone(), format!("{}: {label}", pool.title()))
            .assuming(size, field, pool.nodes.lower_bound())
            .also_blaming(resource)
    }

    fn at_sizes_of<'p>(self, pools: impl Iterator<Item = &'p ResolvedPool<'p>>) -> Self {
        let pools = largest_first(pools, |pool| pool.counted_nodes().lower_bound());
        let Some((largest, others)) = pools.split_first() else {
            return self;
        };
        self.at_size_of(largest)
            .also_sizes_of(others.iter().copied())
    }

    fn at_shares<'p>(
        self,
        shares: impl Iterator<Item = (&'p ResolvedPool<'p>, String)>,
        assuming: impl Fn(Self, &ResolvedPool<'_>) -> Self,
    ) -> Self {
        shares
            .enumerate()
            .fold(self, |finding, (rank, (pool, share))| {
                let finding = match rank {
                    0 => finding
                        .at_size_of(pool)
                        .labelled(format!("{}: {share}", pool.title())),
                    _ => finding.also_size_of(pool, &share),
                };
                assuming(finding, pool)
            })
    }

    fn also_sizes_of<'p>(self, pools: impl Iterator<Item = &'p ResolvedPool<'p>>) -> Self {
        let pools = largest_first(pools, |pool| pool.counted_nodes().lower_bound());
        pools.into_iter().fold(self, |finding, pool| {
            finding.also_size_of(pool, &counted(pool.nodes.lower_bound(), "node"))
        })
    }

    fn assuming_surge_of(self, pool: &ResolvedPool<'_>) -> Self {
        match pool.max_surge {
            Some(surge) if surge != Surge::NONE => self.assuming_named(
                &pool.pool.max_surge,
                pool.pool.resource.name_of(Field::MaxSurge),
                surge,
            ),
            _ => self,
        }
    }

    fn assuming_max_pods_of(self, pool: &ResolvedPool<'_>) -> Self {
        if pool.sets_max_pods() {
            self.assuming_named(
                &pool.pool.max_pods,
                pool.pool.resource.name_of(Field::MaxPods),
                &pool.max_pods,
            )
        } else {
            self.assuming_default(pool.pool.resource.name_of(Field::MaxPods), &pool.max_pods)
                .in_mode_of(pool)
        }
    }

    fn also_surge_of(self, pool: &ResolvedPool<'_>) -> Self {
        let nodes = pool.surge.lower_bound();
        let stated = pool.pool.max_surge.origin();
        let stated = stated.filter(|origin| origin.choice != OriginKind::Implied && nodes > 1);
        self.also(
            stated,
            format!("{} more in an upgrade", counted(nodes, "node")),
        )
    }

    fn assuming_mode(self, cluster: &Cluster, modes: &Modes) -> Self {
        let plugin = match modes.known() {
            None => return self,
            Some(mode @ (NetworkMode::Kubenet | NetworkMode::None)) => mode.name(),
            Some(NetworkMode::Overlay) => "azure (Overlay)",
            Some(_) => "azure",
        };
        self.assuming(&cluster.network.plugin, Field::NetworkPlugin, plugin)
    }

    fn in_mode_of(self, pool: &ResolvedPool<'_>) -> Self {
        let cluster = pool.cluster.filter(|cluster| cluster.resource.external);
        let stated = cluster.and_then(|cluster| cluster.network.plugin.origin());
        self.also(stated, "the cluster's network mode")
    }
}

/// The `items` whose `size` is above 0, largest first, and at most [`MAX_LABELS`] of them.
pub(crate) fn largest_first<T>(items: impl Iterator<Item = T>, size: impl Fn(&T) -> u64) -> Vec<T> {
    let mut items: Vec<_> = items.filter(|item| size(item) > 0).collect();
    items.stable_sort_by_cached_key(|item| std::cmp::Reverse(size(item)));
    items.truncate(MAX_LABELS);
    items
}
