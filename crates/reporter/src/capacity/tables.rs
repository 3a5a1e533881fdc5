//! The tables of a capacity report.

use std::collections::HashMap;

use akslint_model::{ClusterCapacity, Count, LimitKind, PoolCapacity, RegionVcpus, SubnetCapacity};

use super::phrases::{figure, kind, origin, quota};
use crate::text::table::Content::{Figure, Name, Words};
use crate::text::table::Table;
use crate::text::words::grouped;

/// Each pool's size, what it takes of its subnets, and how far it can grow.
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
        share(kind, pool).map_or_else(String::new, |(_, share)| figure(share.steady))
    };
    let subnets = cluster.limits.iter();
    let has_several = subnets.filter(|it| it.kind == LimitKind::Subnet).count() > 1;
    let subnet = |pool: &PoolCapacity| {
        let (usage, _) = share(LimitKind::Subnet, pool).filter(|_| has_several)?;
        usage.name.clone().or_else(|| usage.resource.clone())
    };
    Table::of(&cluster.pools)
        .with("pool", Name, |it| name(it.name.as_ref(), &it.resource))
        .with("nodes", Figure, |it| figure(it.max_nodes))
        .with("surge", Figure, |it| figure(it.surge))
        .with("max_pods", Figure, |it| figure(it.max_pods))
        .with("subnet", Name, |it| subnet(it).unwrap_or_default())
        .with("addresses", Figure, |it| taken(LimitKind::Subnet, it))
        .with("pod addresses", Figure, |it| {
            taken(LimitKind::PodSubnet, it)
        })
        .with("more nodes", Figure, |it| figure(it.more_nodes))
        .with("limited by", Words, |it| {
            it.first_limit.map(kind).unwrap_or_default().to_owned()
        })
        .with("from", Name, |it| {
            origin(&cluster.root, &it.root, it.environment.as_deref())
        })
        .finish()
}

/// What each pool takes of a subnet, and how far the subnet lets it grow.
pub(super) fn shares(subnet: &SubnetCapacity) -> Table {
    Table::of(&subnet.usage.shares)
        .with("pool", Name, |it| name(it.name.as_ref(), &it.resource))
        .with("addresses", Figure, |it| figure(it.steady))
        .with("surge", Figure, |it| figure(it.surge))
        .with("more nodes", Figure, |it| figure(it.more_nodes))
        .with("from", Name, |it| {
            origin(&subnet.root, &it.root, it.environment.as_deref())
        })
        .with("cluster", Name, |it| it.cluster.clone().unwrap_or_default())
        .finish()
}

pub(super) fn vcpus(vcpus: &RegionVcpus) -> Table {
    let short = |required: Count, limit: u64| {
        let short = required
            .at_least()
            .checked_sub(limit)
            .filter(|&it| it > 0)?;
        let bound = required.value().map_or("at least ", |_| "");
        Some(format!("{bound}{}", grouped(short)))
    };
    Table::of(&vcpus.quotas)
        .with("family", Name, |it| quota(it.name.as_deref()).to_owned())
        .with("steady", Figure, |it| figure(it.steady))
        .with("surge", Figure, |it| figure(it.surge))
        .with("peak", Figure, |it| figure(it.required))
        .with("quota", Figure, |it| {
            it.limit.map(grouped).unwrap_or_default()
        })
        .with("short by", Figure, |it| {
            let short = it.limit.and_then(|limit| short(it.required, limit));
            short.unwrap_or_default()
        })
        .finish()
}

fn name(name: Option<&String>, resource: &str) -> String {
    name.map_or(resource, String::as_str).to_owned()
}
