//! The remedies for a subnet that is too small: less surge, fewer nodes, a new subnet, fewer pods,
//! Overlay, or a larger prefix.
//!
//! Each is sized to leave the subnet with no finding, not even a warning, and states that sum.

mod new_subnet;
mod smaller;
mod what_if;

use akslint_model::SubnetId;

use self::new_subnet::Move;
use self::what_if::WhatIf;
pub(crate) use self::what_if::fillable_addresses;
use super::prelude::*;
use crate::analysis::{Placement, Range, SubnetLoad};
use crate::arithmetic::{Demand, cidr};

/// Adds to `finding` every remedy that makes `load` fit.
pub(super) fn suggest_all(
    analysis: &Analysis<'_>,
    allocator: &mut RangeAllocator<'_>,
    load: &SubnetLoad<'_>,
    finding: FindingBuilder,
) -> FindingBuilder {
    if analysis.tuning().is_trial {
        return finding;
    }
    let Some(what_if) = &WhatIf::new(analysis, load) else {
        return at_the_least(analysis, load, finding);
    };
    let mut finding = smaller::fewer_nodes(what_if, smaller::less_surge(what_if, finding));
    // A new subnet and a larger prefix are alternatives, so they may use the same free addresses.
    let mut taken = None;
    if let Some(moving) = Move::find(what_if) {
        taken = allocator.find_subnet_range(load.id, moving.length);
        finding = moving.propose(what_if, taken, finding);
    }
    let finding = smaller::fewer_pods(what_if, smaller::overlay(what_if, allocator, finding));
    let finding = larger_prefix(
        analysis,
        allocator,
        load,
        &what_if.demand(|member| member.params),
        finding,
    );
    if let Some(place) = taken {
        allocator.reserve(load.id, place);
    }
    finding
}

/// The prefix length with which the first range of `load` holds `demand`, and the addresses that
/// the subnet then has.
fn fitting_length(
    analysis: &Analysis<'_>,
    load: &SubnetLoad<'_>,
    demand: &Demand,
) -> Option<(u8, u64)> {
    let current = analysis.prefixes(load.id).ipv4().next();
    let replaced = current.map_or(load.usable.lower_bound(), |(net, _)| {
        cidr::usable(net.prefix_len())
    });
    let kept = load.usable.lower_bound().saturating_sub(replaced);
    let mut sizes = limits::SUBNET_LENGTHS
        .rev()
        .map(|length| (length, kept + cidr::usable(length)));
    sizes.find(|&(_, usable)| what_if::holds(analysis, load, usable, demand))
}

/// The advice for a subnet of which only a part of the demand is known. It cannot be tried.
fn at_the_least(
    analysis: &Analysis<'_>,
    load: &SubnetLoad<'_>,
    finding: FindingBuilder,
) -> FindingBuilder {
    match fitting_length(analysis, load, &load.demand) {
        Some((length, _)) => finding
            .suggest(format!(
                "on a running cluster, move the pools to a new subnet of /{length} at the least"
            ))
            .suggest(format!(
                "before the first apply, use a /{length} at the least"
            )),
        None => finding.suggest("spread the pools over several subnets: no subnet is this large"),
    }
}

fn larger_prefix(
    analysis: &Analysis<'_>,
    allocator: &mut RangeAllocator<'_>,
    load: &SubnetLoad<'_>,
    demand: &Demand,
    finding: FindingBuilder,
) -> FindingBuilder {
    let Some((length, usable)) = fitting_length(analysis, load, demand) else {
        return finding.suggest("spread the pools over several subnets: no subnet is this large");
    };
    let sum = format!(": {}", what_if::sum(analysis, load, usable, demand));
    match analysis.prefixes(load.id).ipv4().next() {
        Some((_, range)) => move_subnet(finding, allocator, load.id, range, length, &sum),
        None => finding.suggest(format!("before the first apply, use a /{length}{sum}")),
    }
}

/// Proposes a free range of prefix `length` in place of `current`, with `detail` after it.
pub(crate) fn move_subnet(
    finding: FindingBuilder,
    allocator: &mut RangeAllocator<'_>,
    id: SubnetId,
    current: Range<'_>,
    length: u8,
    detail: &str,
) -> FindingBuilder {
    let inventory = allocator.analysis().inventory();
    let place = current
        .ipv4()
        .and_then(|net| allocator.subnet_range(id, net, length));
    let subnet = &inventory[id];
    let replaced = |range: String| {
        Amendment::replace(
            &subnet.resource,
            Field::AddressPrefixes,
            current.origin,
            range,
        )
    };
    match (place, subnet.network.value()) {
        (Some(Placement::Outside(free)), Some(&network)) => finding.propose(
            [replaced(free.to_string()), Amendment::set(&inventory[network].resource, Field::AddressSpace, free.to_string())],
            format!("use {free} and add it to the VNet's address space, which has no free /{length}{detail}"),
        ),
        (Some(place), _) => finding.propose([replaced(place.range().to_string())], format!("use {}, which is free{detail}", place.range())),
        (None, _) => finding.suggest(format!("before the first apply, use a free /{length}{detail}")),
    }
}
