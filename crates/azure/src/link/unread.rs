//! Leaves a total open where something that cannot be read may add to it.

use std::cell::OnceCell;
use std::sync::Arc;

use akslint_model::sort::StableSort;
use akslint_model::{ClusterId, Inventory, Setting, SubnetId, SubnetUser};
use rustc_hash::FxHashMap;

use super::described_subnets::DescribedSubnets;
use super::resolver::Resolver;
use crate::unlinked::UnreadBlock;

/// Gives each of `blocks` an unknown share of the clusters and subnets whose ids it receives. If it
/// receives a cluster's id and no subnet's, its pools would be on the default pool's subnet.
pub(super) fn open_totals(
    resolver: &mut Resolver<'_>,
    described: &mut DescribedSubnets<'_>,
    blocks: Vec<UnreadBlock>,
) {
    let default_subnets = OnceCell::new();
    for UnreadBlock {
        resource,
        ids,
        cause,
    } in blocks
    {
        let (mut subnets, mut clusters) = (Vec::new(), Vec::new());
        for id in &ids {
            subnets.extend(described.resolve_user(resolver, id, &resource));
            let find = |target| {
                resolver
                    .clusters
                    .find(resolver.inventory, resource.run, target)
                    .ok()
            };
            clusters.extend(id.value().and_then(find));
        }
        if subnets.is_empty() && !clusters.is_empty() {
            let defaults =
                default_subnets.get_or_init(|| subnets_of_default_pools(resolver.inventory));
            subnets.extend(clusters.iter().filter_map(|cluster| defaults.get(cluster)));
        }
        subnets.stable_sort();
        subnets.dedup();
        for cluster in clusters {
            resolver.inventory[cluster]
                .unread_pools
                .get_or_insert_with(|| Arc::clone(&cause));
        }
        let user = |subnet| {
            SubnetUser::new(
                resource.clone(),
                subnet,
                Setting::Unknown(Arc::clone(&cause)),
            )
        };
        resolver
            .inventory
            .subnet_users
            .extend(subnets.into_iter().map(user));
    }
}

fn subnets_of_default_pools(inventory: &Inventory) -> FxHashMap<ClusterId, SubnetId> {
    let pools = inventory.pools.iter().filter(|pool| pool.is_default);
    pools
        .filter_map(|pool| Some((*pool.cluster.value()?, *pool.subnet.value()?)))
        .collect()
}
