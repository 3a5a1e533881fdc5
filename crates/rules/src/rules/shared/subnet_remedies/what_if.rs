//! Recomputes a subnet's demand with other values for its pools.

use std::cmp::Reverse;

use akslint_model::NetworkMode;
use akslint_model::sort::StableSort;

use super::super::prelude::*;
use crate::analysis::{Share, SubnetLoad, SubnetRole};
use crate::arithmetic::{Demand, Surge, node_addresses, peak_pod_addresses};

/// The values of a pool that decide how many addresses it takes.
#[derive(Clone, Copy)]
pub(super) struct PoolParams {
    pub(super) mode: NetworkMode,
    pub(super) nodes: u64,
    pub(super) max_pods: u64,
    pub(super) surge: Surge,
}

/// A subnet whose pools are all known exactly.
pub(super) struct WhatIf<'a> {
    pub(super) analysis: &'a Analysis<'a>,
    pub(super) load: &'a SubnetLoad<'a>,
    /// The one that takes the most comes first, but those that only Azure has come last.
    pub(super) pools: Vec<Member<'a>>,
}

/// One pool on the subnet.
#[derive(Clone, Copy)]
pub(super) struct Member<'a> {
    pub(super) pool: &'a ResolvedPool<'a>,
    pub(super) share: &'a Share,
    pub(super) params: PoolParams,
}

impl<'a> WhatIf<'a> {
    pub(super) fn new(analysis: &'a Analysis<'a>, load: &'a SubnetLoad<'a>) -> Option<Self> {
        load.demand.all_at_once().exact()?;
        let pools = load.shares.iter().map(|share| {
            let pool = analysis.pool(share.pool);
            let params = PoolParams {
                mode: pool.modes.known()?,
                nodes: share.nodes.exact()?,
                max_pods: pool.max_pods.upper_bound(),
                surge: pool.max_surge?,
            };
            Some(Member {
                pool,
                share,
                params,
            })
        });
        let mut pools: Vec<_> = pools.collect::<Option<_>>()?;
        pools.stable_sort_by_key(|member| {
            let taken = member.share.steady().lower_bound();
            (member.pool.pool.resource.external, Reverse(taken))
        });
        Some(Self {
            analysis,
            load,
            pools,
        })
    }

    /// What the subnet must hold if each pool has the values that `change` gives.
    pub(super) fn demand(&self, change: impl Fn(&Member<'_>) -> PoolParams) -> Demand {
        let mut demand = demand_of(&self.pools, change);
        demand.add_fixed(&self.load.others);
        demand
    }

    pub(super) fn fits(&self, change: impl Fn(&Member<'_>) -> PoolParams) -> bool {
        self.holds(self.load.usable.lower_bound(), &self.demand(change))
    }

    pub(super) fn holds(&self, usable: u64, demand: &Demand) -> bool {
        holds(self.analysis, self.load, usable, demand)
    }

    /// The sum that shows the subnet to fit after `change`.
    pub(super) fn sum(&self, change: impl Fn(&Member<'_>) -> PoolParams) -> String {
        sum(
            self.analysis,
            self.load,
            self.load.usable.lower_bound(),
            &self.demand(change),
        )
    }

    /// The end of a remedy that names `pools`, such as `` in pool `apps` ``. It is empty if the
    /// subnet has only one pool.
    pub(super) fn in_pools(&self, pools: &[Member<'_>]) -> String {
        match pools.len() {
            _ if self.pools.len() == 1 => String::new(),
            all if all == self.pools.len() => " in every pool".to_owned(),
            ..=3 => format!(
                " in {}",
                listed(pools.iter().map(|member| member.pool.title()), "and")
            ),
            many => format!(" in the {many} pools that have more"),
        }
    }
}

/// What `pools` alone take, if each has the values that `change` gives.
pub(super) fn demand_of(
    pools: &[Member<'_>],
    change: impl Fn(&Member<'_>) -> PoolParams,
) -> Demand {
    let mut demand = Demand::default();
    for member in pools {
        let params = change(member);
        let per_node = match member.share.role {
            SubnetRole::Nodes => node_addresses(params.mode, params.max_pods),
            SubnetRole::Pods => peak_pod_addresses(params.mode, params.max_pods),
        };
        let surge = params.surge.nodes(params.nodes);
        demand.add_pool(&params.nodes.into(), &surge.into(), &per_node.into());
    }
    demand
}

/// The addresses of `usable` that pools may fill, when the configured share is kept free.
pub(crate) fn fillable_addresses(analysis: &Analysis<'_>, usable: u64) -> u64 {
    let percent = analysis.tuning().free_percent.as_ref();
    let free = usable.saturating_mul(percent.map_or(0, |percent| percent.value.into()));
    usable.saturating_sub(free.div_ceil(100))
}

/// Whether `usable` addresses, in the role of `load`, hold `demand` without even a warning.
pub(super) fn holds(
    analysis: &Analysis<'_>,
    load: &SubnetLoad<'_>,
    usable: u64,
    demand: &Demand,
) -> bool {
    let required = demand.required().lower_bound();
    if load.serves(SubnetRole::Pods) {
        required <= usable
    } else {
        required <= fillable_addresses(analysis, usable)
            && demand.all_at_once().lower_bound() <= usable
    }
}

/// The sum that [`holds`] compares: `408 + 51 surge = 459 of 507`.
pub(super) fn sum(
    analysis: &Analysis<'_>,
    load: &SubnetLoad<'_>,
    usable: u64,
    demand: &Demand,
) -> String {
    let has_pods = load.serves(SubnetRole::Pods);
    let [steady, largest, every] =
        [&demand.steady, &demand.largest_surge, &demand.every_surge].map(Amount::lower_bound);
    let (surge, kind) = if has_pods || every == largest {
        (largest, "surge")
    } else {
        (every, "if every pool surges")
    };
    let total = format!(
        "{} of {}",
        Grouped(steady.saturating_add(surge)),
        Grouped(usable)
    );
    let sum = match surge {
        0 => total,
        _ => format!("{} + {} {kind} = {total}", Grouped(steady), Grouped(surge)),
    };
    match analysis
        .tuning()
        .free_percent
        .as_ref()
        .filter(|_| !has_pods)
    {
        Some(percent) => format!("{sum}, which keeps {}% free", percent.value),
        None => sum,
    }
}
