//! The remedies that make the pools take fewer addresses.

use akslint_model::NetworkMode;
use akslint_model::sort::StableSort;

use super::super::migration::Migration;
use super::super::prelude::*;
use super::super::sizes::lowering;
use super::what_if::{Member, PoolParams, WhatIf};
use crate::arithmetic::{Surge, largest_that_fits};

/// How many of the largest pools are tried for [`fewer_nodes`].
const MAX_POOLS_TRIED: usize = 3;

pub(super) fn less_surge(what_if: &WhatIf<'_>, finding: FindingBuilder) -> FindingBuilder {
    let surge_of = |member: &Member<'_>| member.share.surge.lower_bound();
    let capped = |member: &Member<'_>, cap| match surge_of(member) {
        surge if surge > cap => PoolParams {
            surge: Surge::Nodes(cap),
            ..member.params
        },
        _ => member.params,
    };
    let most = what_if.pools.iter().map(surge_of).max().unwrap_or(0);
    let fitting = largest_that_fits(1..=most.saturating_sub(1), |cap| {
        what_if.fits(|member| capped(member, cap))
    });
    let Some(cap) = fitting else { return finding };
    let lowered: Vec<_> = what_if
        .pools
        .iter()
        .copied()
        .filter(|member| surge_of(member) > cap)
        .collect();
    let first = lowered[0].pool.pool;
    let name = input_name(&first.resource, &first.max_surge, Field::MaxSurge);
    let (pools, sum) = (
        what_if.in_pools(&lowered),
        what_if.sum(|member| capped(member, cap)),
    );
    finding.propose(
        set_in(&lowered, Field::MaxSurge, &cap.to_string().into()),
        format!("lower `{name}` to \"{cap}\"{pools}: {sum}"),
    )
}

/// Lowers the size of the largest pool that can make enough room. Its `min_count` is lowered too
/// only if no pool can do without that.
pub(super) fn fewer_nodes(what_if: &WhatIf<'_>, finding: FindingBuilder) -> FindingBuilder {
    let floors: [fn(&ResolvedPool<'_>) -> u64; 2] = [
        |pool| pool.fewest_nodes(),
        |pool| limits::MIN_PODS_PER_POOL.div_ceil(pool.max_pods.lower_bound().max(1)),
    ];
    for (floor, first) in floors.iter().flat_map(|floor| {
        what_if
            .pools
            .iter()
            .take(MAX_POOLS_TRIED)
            .map(move |first| (floor, first))
    }) {
        // One literal may give several pools their size, and they are then lowered together.
        let place = |member: &Member<'_>| {
            member
                .pool
                .size_setting()
                .0
                .origin()
                .map(|origin| origin.location.clone())
        };
        let own = place(first);
        let is_lowered = |member: &Member<'_>| {
            member.pool.id == first.pool.id || own.is_some() && place(member) == own
        };
        let lowered: Vec<_> = what_if.pools.iter().copied().filter(is_lowered).collect();
        let with = |member: &Member<'_>, nodes| {
            if is_lowered(member) {
                PoolParams {
                    nodes,
                    ..member.params
                }
            } else {
                member.params
            }
        };
        let least = lowered
            .iter()
            .map(|member| floor(member.pool))
            .max()
            .unwrap_or(1);
        if let Some(nodes) = largest_that_fits(least..=first.params.nodes, |nodes| {
            what_if.fits(|member| with(member, nodes))
        }) {
            let (names, _) = lowering(first.pool, nodes);
            let (pools, sum) = (
                what_if.in_pools(&lowered),
                what_if.sum(|member| with(member, nodes)),
            );
            let amendments = lowered
                .iter()
                .flat_map(|member| lowering(member.pool, nodes).1);
            return finding.propose(
                amendments,
                format!("lower {names} to {nodes}{pools}: {sum}"),
            );
        }
    }
    finding
}

/// Lowers `max_pods` in the largest pool if that is enough, and else in all that have more.
pub(super) fn fewer_pods(what_if: &WhatIf<'_>, finding: FindingBuilder) -> FindingBuilder {
    let modes = [
        NetworkMode::NodeSubnet,
        NetworkMode::PodSubnet,
        NetworkMode::StaticBlock,
    ];
    let takes_addresses =
        |member: &Member<'_>| modes.contains(&member.params.mode) && member.params.nodes > 0;
    let all: Vec<_> = what_if
        .pools
        .iter()
        .copied()
        .filter(takes_addresses)
        .collect();
    let Some(largest) = all.first() else {
        return finding;
    };
    let usual = limits::MIN_PODS_PER_POOL;
    for (only, least) in [
        (Some(largest.pool.id), usual),
        (None, limits::MIN_PODS_PER_NODE),
    ] {
        let is_lowered = |member: &Member<'_>, cap| {
            takes_addresses(member)
                && only.is_none_or(|id| id == member.pool.id)
                && member.params.max_pods > cap
        };
        let with = |member: &Member<'_>, max_pods| {
            if is_lowered(member, max_pods) {
                PoolParams {
                    max_pods,
                    ..member.params
                }
            } else {
                member.params
            }
        };
        let most = all
            .iter()
            .map(|member| member.params.max_pods)
            .max()
            .unwrap_or(0);
        let Some(cap) =
            largest_that_fits(least..=most, |cap| what_if.fits(|member| with(member, cap)))
        else {
            continue;
        };
        let lowered: Vec<_> = all
            .iter()
            .copied()
            .filter(|member| is_lowered(member, cap))
            .collect();
        let Some(first) = lowered.first().map(|member| member.pool.pool) else {
            continue;
        };
        let name = input_name(&first.resource, &first.max_pods, Field::MaxPods);
        let (pools, sum) = (
            what_if.in_pools(&lowered),
            what_if.sum(|member| with(member, cap)),
        );
        return finding.propose(
            set_in(&lowered, Field::MaxPods, &cap.into()),
            format!("lower `{name}` to {cap}{pools}: {sum}"),
        );
    }
    finding
}

pub(super) fn overlay(
    what_if: &WhatIf<'_>,
    allocator: &mut RangeAllocator<'_>,
    finding: FindingBuilder,
) -> FindingBuilder {
    let on_overlay = |member: &Member<'_>| PoolParams {
        mode: NetworkMode::Overlay,
        ..member.params
    };
    let is_flat = what_if
        .pools
        .iter()
        .all(|member| member.params.mode == NetworkMode::NodeSubnet);
    let mut clusters = what_if
        .pools
        .iter()
        .filter_map(|member| member.pool.cluster);
    let is_offered = clusters.all(|cluster| !cluster.lacks_overlay_input);
    if !is_flat || !is_offered || !what_if.fits(on_overlay) {
        return finding;
    }
    let analysis = what_if.analysis;
    let pools = || what_if.pools.iter().map(|member| member.pool);
    let mut ids: Vec<_> = pools()
        .filter_map(|pool| pool.pool.cluster.value().copied())
        .collect();
    ids.stable_sort();
    ids.dedup();
    let (mut amendments, mut ranges) = (Vec::new(), Vec::new());
    let dialect = pools().find_map(|pool| Some(pool.cluster?.resource.dialect));
    let mode = Field::NetworkPluginMode.name(dialect.unwrap_or_default());
    for id in ids {
        let Some(cluster) = analysis.cluster(id) else {
            return finding;
        };
        amendments.extend(Migration::Overlay.amendments(cluster.cluster));
        if let Some(range) = allocator.pod_range_for_overlay(cluster) {
            amendments.push(Amendment::set(
                &cluster.cluster.resource,
                Field::PodCidr,
                range.to_string(),
            ));
            ranges.push(format!("\"{range}\""));
        }
    }
    let pod_cidr = match ranges[..] {
        [] => String::new(),
        _ => format!(
            " and `{}` to {}",
            Field::PodCidr.name(dialect.unwrap_or_default()),
            listed(ranges, "and")
        ),
    };
    let advice = format!(
        "set `{mode}` to \"overlay\"{pod_cidr}, so that pods leave the subnet: {}",
        what_if.sum(on_overlay)
    );
    finding.propose(amendments, advice)
}

fn set_in(pools: &[Member<'_>], field: Field, value: &Literal) -> Vec<Amendment> {
    let set =
        |member: &Member<'_>| Amendment::set(&member.pool.pool.resource, field, value.clone());
    pools.iter().map(set).collect()
}
