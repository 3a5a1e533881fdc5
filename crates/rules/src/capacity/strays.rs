//! Pools whose subnet is unknown. AKS keeps a cluster in one network, so such a pool may well be on
//! the subnet of another pool of its cluster, and the room there is known only within bounds.

use akslint_model::PoolId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{ResolvedPool, Share, SubnetLoad, SubnetRole};
use crate::arithmetic::{Amount, Demand};

/// What such pools may take from a subnet, by the first pool of their cluster that is on it.
#[derive(Default)]
pub(super) struct Strays(FxHashMap<(PoolId, SubnetRole), Demand>);

impl Strays {
    /// Adds those among `pools`, which are of one cluster.
    pub(super) fn add(&mut self, pools: &[&ResolvedPool<'_>]) {
        let uses = || {
            pools
                .iter()
                .flat_map(|pool| pool.subnets().map(|(role, subnet)| (pool, role, subnet)))
        };
        let mut by_role: FxHashMap<_, Demand> = FxHashMap::default();
        for (pool, role, subnet) in uses() {
            if let Some(cause) = subnet.unknown() {
                let share = Share::new(pool, role);
                let per_node = &share.per_node * &Amount::between(0, 1, cause);
                let demand = by_role.entry(role).or_default();
                demand.add_pool(&share.nodes, &share.surge, &per_node);
            }
        }
        let mut seen = FxHashSet::default();
        for (pool, role, subnet) in uses() {
            if let (Some(demand), Some(id)) = (by_role.get(&role), subnet.value())
                && seen.insert((id, role))
            {
                self.0.insert((pool.id, role), demand.clone());
            }
        }
    }

    /// What they may take from the subnet of `load`. It may be nothing.
    pub(super) fn on(&self, load: &SubnetLoad<'_>) -> Demand {
        let shares = load.shares.iter();
        let demands = shares.filter_map(|share| self.0.get(&(share.pool, share.role)));
        demands.fold(Demand::default(), |sum, demand| sum.plus(demand))
    }
}
