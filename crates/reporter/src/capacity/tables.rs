//! The tables of a capacity report.

use std::cmp::Reverse;
use std::collections::HashMap;

use akslint_model::sort::StableSort;
use akslint_model::text::Grouped;
use akslint_model::{ClusterCapacity, Count, LimitKind, PoolCapacity, RegionVcpus, SubnetCapacity};

use super::phrases::{count_text, kind, max_pods, origin, quota};
use crate::text::table::Content::{Name, Number, Prose};
use crate::text::table::Table;

/// Each pool's size, what it takes of its subnets, and how far it can grow. The pool that takes the
/// most comes first.
pub(super) fn pools(cluster: &ClusterCapacity) -> Table {
    let mut shares = HashMap::new();
    for usage in &cluster.limits {
        for share in &usage.shares {
            shares.insert((usage.kind, &share.root, &share.resource), (usage, share));
        }
    }
    let share =
        |kind, pool: &PoolCapacity| shares.get(&(kind, &pool.root, &pool.resource)).copied();
    let taken = |kind, pool: &PoolCapacity| {
        share(kind, pool).map_or_else(String::new, |(_, share)| count_text(share.steady))
    };
    let subnets = cluster.limits.iter();
    let has_several_subnets = subnets
        .filter(|limit| limit.kind == LimitKind::Subnet)
        .count()
        > 1;
    let subnet = |pool: &PoolCapacity| {
        let (usage, _) = share(LimitKind::Subnet, pool).filter(|_| has_several_subnets)?;
        usage.name.clone().or_else(|| usage.resource.clone())
    };
    let max_pods = max_pods(cluster.pools.iter().map(|pool| &*pool.root));
    let mut pools: Vec<_> = cluster.pools.iter().collect();
    pools.stable_sort_by_key(|pool| {
        let taken = |kind| share(kind, pool).map_or(0, |(_, share)| share.steady.at_least());
        let addresses = taken(LimitKind::Subnet).saturating_add(taken(LimitKind::PodSubnet));
        Reverse((addresses, pool.max_nodes.at_least()))
    });
    Table::of(&pools)
        .with("pool", Name, |pool| {
            name(pool.name.as_ref(), &pool.resource)
        })
        .with("now", Number, |pool| {
            pool.nodes_now.map(count_text).unwrap_or_default()
        })
        .with("nodes", Number, |pool| count_text(pool.max_nodes))
        .with("surge", Number, |pool| count_text(pool.surge))
        .with(max_pods, Number, |pool| count_text(pool.max_pods))
        .with("subnet", Name, |pool| subnet(pool).unwrap_or_default())
        .with("addresses", Number, |pool| taken(LimitKind::Subnet, pool))
        .with("pod addresses", Number, |pool| {
            taken(LimitKind::PodSubnet, pool)
        })
        .with("more nodes", Number, |pool| count_text(pool.more_nodes))
        .with("limited by", Prose, |pool| {
            pool.first_limit
                .map(kind)
                .unwrap_or_default()
                .replace("max_pods", max_pods)
        })
        .with("from", Name, |pool| {
            origin(&cluster.root, &pool.root, pool.environment.as_deref())
        })
        .finish()
}

/// What each pool takes of a subnet, and how far the subnet lets it grow.
pub(super) fn shares(subnet: &SubnetCapacity) -> Table {
    let mut shares: Vec<_> = subnet.usage.shares.iter().collect();
    shares.stable_sort_by_key(|share| Reverse(share.steady.at_least()));
    Table::of(&shares)
        .with("pool", Name, |share| {
            name(share.name.as_ref(), &share.resource)
        })
        .with("addresses", Number, |share| count_text(share.steady))
        .with("surge", Number, |share| count_text(share.surge))
        .with("more nodes", Number, |share| count_text(share.more_nodes))
        .with("from", Name, |share| {
            origin(&subnet.root, &share.root, share.environment.as_deref())
        })
        .with("cluster", Name, |share| {
            share.cluster.clone().unwrap_or_default()
        })
        .finish()
}

pub(super) fn vcpus(vcpus: &RegionVcpus) -> Table {
    let short = |required: Count, limit: u64| {
        let short = required
            .at_least()
            .checked_sub(limit)
            .filter(|&short| short > 0)?;
        let bound = required.value().map_or("at least ", |_| "");
        Some(format!("{bound}{}", Grouped(short)))
    };
    Table::of(&vcpus.quotas)
        .with("family", Name, |peak| {
            quota(peak.name.as_deref()).to_owned()
        })
        .with("steady", Number, |peak| count_text(peak.steady))
        .with("surge", Number, |peak| count_text(peak.surge))
        .with("peak", Number, |peak| count_text(peak.required))
        .with("quota", Number, |peak| {
            peak.limit
                .map(|limit| Grouped(limit).to_string())
                .unwrap_or_default()
        })
        .with("short by", Number, |peak| {
            let short = peak.limit.and_then(|limit| short(peak.required, limit));
            short.unwrap_or_default()
        })
        .finish()
}

fn name(name: Option<&String>, resource: &str) -> String {
    name.map_or(resource, String::as_str).to_owned()
}
