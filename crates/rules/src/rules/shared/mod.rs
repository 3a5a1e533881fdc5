//! What several rules have in common.

#[macro_use]
mod examples;
pub(super) mod cluster_range;
pub(super) mod crowding;
pub(super) mod differences;
pub(super) mod relief;

use akslint_model::{Cluster, NetworkMode, OriginKind, Resource, Setting};

use crate::Draft;
use crate::analysis::{Modes, PoolFigures};
use crate::arithmetic::Surge;
use crate::text::counted;

/// The names that every rule uses.
pub(super) mod prelude {
    pub(crate) use akslint_model::{Origin, Resource, RuleInfo, Setting, Severity, Unknown};

    pub(crate) use super::super::BuiltIn;
    pub(crate) use super::{are_distinct, is_for_azurerm, spelled};
    pub(crate) use crate::analysis::{ClusterFigures, PoolFigures};
    pub(crate) use crate::arithmetic::{Amount, Verdict};
    pub(crate) use crate::limits::{self, source};
    pub(crate) use crate::text::{Figure, counted, listed};
    pub(crate) use crate::{Analysis, Draft, Findings};
}

/// How many pools or other resources one finding labels at most.
pub(crate) const MOST_LABELS: usize = 20;

/// The attribute that receives `setting` as the configuration spells it, or else `usual`.
pub(crate) fn spelled<'a, T>(setting: &'a Setting<T>, usual: &'a str) -> &'a str {
    let origin = setting.origin();
    origin
        .and_then(|it| it.attribute.as_deref())
        .unwrap_or(usual)
}

/// Whether `setting` goes through the azurerm provider, which has checks and defaults of its own,
/// rather than straight to Azure's API, whose names are in camel case.
pub(crate) fn is_for_azurerm<T>(setting: &Setting<T>) -> bool {
    !provider_attribute(setting).is_some_and(|it| it.contains(char::is_uppercase))
}

/// The attribute that receives `setting`, whatever a remote module calls its input.
pub(crate) fn provider_attribute<T>(setting: &Setting<T>) -> Option<&'static str> {
    setting.origin()?.provider_attribute
}

/// Whether two resources, each with its name, are two things in Azure. Different runs may declare
/// the same one.
pub(crate) fn are_distinct(
    (a, a_name): (&Resource, &Setting<String>),
    (b, b_name): (&Resource, &Setting<String>),
) -> bool {
    let names = a_name.value().zip(b_name.value());
    let is_declared_together = a.run == b.run && !a.external && !b.external;
    is_declared_together || names.is_some_and(|(a, b)| !a.eq_ignore_ascii_case(b))
}

impl Draft {
    /// Points at the setting that gives `pool` its size.
    pub(super) fn at_size_of(self, pool: &PoolFigures<'_>) -> Self {
        let (size, name) = pool.size_setting();
        self.at(size.origin(), counted(pool.nodes.least(), "node"))
            .assuming(size, name, pool.nodes.least())
            .resting_on(&pool.nodes)
            .blaming(&pool.pool.resource)
    }

    /// Labels the setting that gives `pool` its size.
    pub(super) fn also_size_of(self, pool: &PoolFigures<'_>, label: &str) -> Self {
        let (size, name) = pool.size_setting();
        let resource = &pool.pool.resource;
        let place = size.origin().map_or(&resource.location, |it| &it.location);
        self.also_at(place.clone(), format!("{}: {label}", pool.title()))
            .assuming(size, name, pool.nodes.least())
            .resting_on(&pool.nodes)
            .blaming(resource)
    }

    /// Points at the largest of `pools`, and labels the others with their nodes.
    pub(super) fn at_sizes_of<'p>(self, pools: impl Iterator<Item = &'p PoolFigures<'p>>) -> Self {
        let pools = largest_first(pools, |pool| pool.counted_nodes().least());
        let Some((largest, others)) = pools.split_first() else {
            return self;
        };
        self.at_size_of(largest)
            .also_sizes_of(others.iter().copied())
    }

    /// Points at the size of the first pool and labels the others, each with its share and with the
    /// defaults that `assuming` names.
    pub(super) fn at_shares<'p>(
        self,
        shares: impl Iterator<Item = (&'p PoolFigures<'p>, String)>,
        assuming: impl Fn(Self, &PoolFigures<'_>) -> Self,
    ) -> Self {
        shares
            .enumerate()
            .fold(self, |draft, (rank, (pool, share))| {
                let draft = match rank {
                    0 => draft
                        .at_size_of(pool)
                        .labelled(format!("{}: {share}", pool.title())),
                    _ => draft.also_size_of(pool, &share),
                };
                assuming(draft, pool)
            })
    }

    /// Labels each of `pools` with its nodes.
    pub(super) fn also_sizes_of<'p>(
        self,
        pools: impl Iterator<Item = &'p PoolFigures<'p>>,
    ) -> Self {
        let pools = largest_first(pools, |pool| pool.counted_nodes().least());
        pools.into_iter().fold(self, |draft, pool| {
            draft.also_size_of(pool, &counted(pool.nodes.least(), "node"))
        })
    }

    /// Names AKS's `max_surge` as an assumption, if `pool` is left to it.
    pub(super) fn assuming_surge_of(self, pool: &PoolFigures<'_>) -> Self {
        let draft = self.resting_on(&pool.surge);
        match pool.max_surge {
            Some(surge) if surge != Surge::NONE => draft.assuming(
                &pool.pool.max_surge,
                pool.pool.resource.input_for("max_surge"),
                surge,
            ),
            _ => draft,
        }
    }

    /// Names AKS's `max_pods` as an assumption, if `pool` is left to it.
    pub(super) fn assuming_max_pods_of(self, pool: &PoolFigures<'_>) -> Self {
        let draft = self.resting_on(&pool.max_pods);
        if pool.sets_max_pods() {
            draft.assuming(
                &pool.pool.max_pods,
                pool.pool.resource.input_for("max_pods"),
                &pool.max_pods,
            )
        } else {
            draft
                .assuming_default(pool.pool.resource.input_for("max_pods"), &pool.max_pods)
                .in_mode_of(pool)
        }
    }

    /// Labels the `max_surge` of `pool`, if it is stated and could be lower.
    pub(super) fn also_surge_of(self, pool: &PoolFigures<'_>) -> Self {
        let nodes = pool.surge.least();
        let stated = pool.pool.max_surge.origin();
        let stated = stated.filter(|it| it.choice != OriginKind::Implied && nodes > 1);
        self.also(
            stated,
            format!("{} more in an upgrade", counted(nodes, "node")),
        )
    }

    /// Names AKS's network plugin as an assumption, if `cluster` is left to it.
    pub(super) fn assuming_mode(self, cluster: &Cluster, modes: &Modes) -> Self {
        let plugin = match modes.known() {
            None => return self,
            Some(mode @ (NetworkMode::Kubenet | NetworkMode::None)) => mode.name(),
            Some(NetworkMode::Overlay) => "azure (Overlay)",
            Some(_) => "azure",
        };
        self.assuming(&cluster.network.plugin, "network_plugin", plugin)
    }

    /// Labels the network mode of a cluster that is defined elsewhere, if it is stated.
    pub(super) fn in_mode_of(self, pool: &PoolFigures<'_>) -> Self {
        let cluster = pool.cluster.filter(|it| it.resource.external);
        let stated = cluster.and_then(|it| it.network.plugin.origin());
        self.also(stated, "the cluster's network mode")
    }
}

/// Those of `items` that have a size, largest first, and no more than a finding labels.
pub(crate) fn largest_first<T>(items: impl Iterator<Item = T>, size: impl Fn(&T) -> u64) -> Vec<T> {
    let mut items: Vec<_> = items.filter(|item| size(item) > 0).collect();
    items.sort_by_cached_key(|item| std::cmp::Reverse(size(item)));
    items.truncate(MOST_LABELS);
    items
}
