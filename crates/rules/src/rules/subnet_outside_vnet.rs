use ipnet::IpNet;

use super::shared::pool_labels::MAX_LABELS;
use super::shared::prelude::*;
use crate::analysis::{Placement, ResolvedNetwork, SubnetRange};

pub(super) const RULE: BuiltIn = BuiltIn::allocating(INFO, check).refusal().coming_later();

const INFO: RuleInfo = RuleInfo::new(
    "subnet-outside-vnet",
    Severity::Error,
    "A subnet does not lie in its VNet's address space.",
)
.explained(
    "Azure refuses the subnet, and with it whatever depends on it. This often follows from \
     changing the VNet's range in one var file and not the subnets'. If no subnet lies inside, \
     there is one finding, at the VNet. If `ignore_changes` covers the address space, the real one \
     may be larger, and the check is undecided.\n\n\
     The rule covers the VNets of clusters, and those peered with them.",
)
.examples(
    in_network!("10.64.0.0/16", [subnet!("nodes", "10.65.0.0/24")], 3),
    in_network!("10.64.0.0/16", [subnet!("nodes", "10.64.0.0/24")], 3),
)
.refused_with(&["NetcfgSubnetRangeOutsideVnet"])
.stated_in(&[source::VNET_FAQ]);

fn check(analysis: &Analysis<'_>, allocator: &mut RangeAllocator<'_>, findings: &mut Findings<'_>) {
    for resolved in analysis.networks() {
        let (resource, space) = (&resolved.network.resource, &resolved.space);
        if resource.external && space.valid.is_empty()
            || space.is_empty()
            || !space.invalid.is_empty()
        {
            continue;
        }
        let outside = resolved.subnets_outside_space();
        let is_certain = |subnet: &SubnetRange<'_>| {
            analysis.inventory()[subnet.subnet]
                .resource
                .uncertain
                .is_none()
        };

        findings.undecided_if_unknown(
            resource,
            resolved
                .subnet_unknown_cause
                .or(space.unknown_cause.filter(|_| !outside.is_empty())),
        );
        if space.unknown_cause.is_some() {
            continue;
        }
        if outside.len() > 1
            && outside.len() == resolved.subnet_ranges.iter().count()
            && outside.iter().all(is_certain)
        {
            findings.report(resource, all_outside(analysis, resolved, &outside));
            continue;
        }
        let listed = address_space(resolved);
        for SubnetRange { subnet, range } in outside {
            let mut finding = FindingBuilder::error(format!(
                "the subnet {range} lies outside its VNet, {listed}"
            ))
            .at(range.origin, "the subnet")
            .also(
                space.valid.first().and_then(|range| range.origin),
                "the VNet",
            )
            .only_if_exists(resource)
            .affecting_runs(resolved.aks_run);
            let place = range
                .ipv4()
                .and_then(|net| allocator.subnet_range(subnet, net, net.prefix_len()));
            if let Some(Placement::Inside(free)) = place {
                let moved = Amendment::replace(
                    &analysis.inventory()[subnet].resource,
                    Field::AddressPrefixes,
                    range.origin,
                    free.to_string(),
                );
                finding = finding.propose([moved], format!("use {free}, which is free"));
            }
            let overlaps = space
                .valid
                .iter()
                .any(|own| crate::arithmetic::cidr::overlap(own.net, range.net));
            let finding = if overlaps {
                finding.suggest(format!("widen the VNet's address space to hold {range}"))
            } else {
                finding.propose_value(
                    resource,
                    Field::AddressSpace,
                    range.to_string(),
                    format!("add {range} to the VNet's address space"),
                )
            };
            findings.report(&analysis.inventory()[subnet].resource, finding);
        }
    }
}

fn address_space(resolved: &ResolvedNetwork<'_>) -> String {
    match &resolved.space.valid[..] {
        ranges @ [_, _, _, _, ..] => format!("which has {} ranges", ranges.len()),
        ranges => listed(ranges, "and"),
    }
}

fn all_outside(
    analysis: &Analysis<'_>,
    resolved: &ResolvedNetwork<'_>,
    outside: &[SubnetRange<'_>],
) -> FindingBuilder {
    let message = format!(
        "all {} subnets lie outside their VNet, {}",
        outside.len(),
        address_space(resolved)
    );
    let mut finding = FindingBuilder::error(message)
        .at(
            resolved.space.valid.first().and_then(|range| range.origin),
            "the VNet",
        )
        .affecting_runs(
            outside
                .iter()
                .map(|subnet| analysis.inventory()[subnet.subnet].resource.run),
        )
        .affecting_runs(resolved.aks_run);
    for subnet in outside.iter().take(MAX_LABELS) {
        finding = finding.also(subnet.range.origin, format!("the subnet {}", subnet.range));
    }
    let mut around = std::iter::successors(
        outside.first().map(|subnet| subnet.range.net),
        IpNet::supernet,
    );
    if let Some(cover) =
        around.find(|net| outside.iter().all(|subnet| net.contains(&subnet.range.net)))
    {
        finding = finding.suggest(format!("give the VNet an address space that holds {cover}"));
    }
    finding.suggest("move the subnets into the VNet")
}

#[cfg(test)]
mod tests {
    use akslint_model::Ranges;

    use super::*;
    use crate::testing::*;

    fn with(prefix: &str, space: Ranges) -> Outcome {
        RULE.on(|m| {
            m.node_subnet(prefix);
            m.network().address_space = space;
        })
    }

    #[test]
    fn every_address_lies_inside() {
        let prefixes = [
            "10.64.255.0/24",
            "10.64.0.0/16",
            "10.64.0.0/15",
            "10.65.0.0/24",
            "fd00::/64",
        ];
        assert_eq!(
            prefixes.map(|prefix| with(prefix, ranges(["10.64.0.0/16"]))),
            [Pass, Pass, Error, Error, Error]
        );
        assert_eq!(
            with("10.64.0.0/15", ranges(["10.64.0.0/16", "10.65.0.0/16"])),
            Pass
        );
    }

    #[test]
    fn an_unknown_range_may_hold_it() {
        let space = || set([set("10.64.0.0/16"), unknown()]);
        assert_eq!(
            ["10.64.0.0/24", "10.65.0.0/24"].map(|prefix| with(prefix, space())),
            [Pass, Undecided]
        );
    }

    #[test]
    fn a_misplaced_network_gets_one_finding() {
        let finding = RULE.finding(|m| {
            m.node_subnet("10.1.0.0/24");
            m.add_subnet("10.1.3.0/24");
        });
        assert!(
            finding
                .help
                .starts_with("give the VNet an address space that holds 10.1.0.0/22")
        );
    }
}
