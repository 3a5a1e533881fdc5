use ipnet::IpNet;

use super::shared::pool_labels::MOST_LABELS;
use super::shared::prelude::*;
use crate::analysis::{NetworkFigures, Placement, SubnetRange};

pub(super) const RULE: BuiltIn = BuiltIn::allocating(INFO, check);

const INFO: RuleInfo = RuleInfo::new(
    "subnet-outside-vnet",
    Severity::Error,
    "A subnet does not lie in its VNet's address space.",
)
.explained(
    "Azure refuses the subnet, and with it whatever depends on it. This often follows from \
     changing the VNet's range in one var file and not the subnets'. If no subnet lies inside, \
     there is one finding, at the VNet.\n\n\
     The rule covers the VNets of clusters, and those peered with them.",
)
.examples(
    in_network!("10.64.0.0/16", [subnet!("nodes", "10.65.0.0/24")], 3),
    in_network!("10.64.0.0/16", [subnet!("nodes", "10.64.0.0/24")], 3),
)
.refused_with(&["NetcfgSubnetRangeOutsideVnet"])
.stated_in(&[source::VNET_FAQ]);

fn check(analysis: &Analysis<'_>, allocator: &mut Planner<'_>, findings: &mut Findings<'_>) {
    for figures in analysis.networks() {
        let (resource, space) = (&figures.network.resource, &figures.space);
        if resource.external && space.valid.is_empty()
            || space.is_empty()
            || !space.flawed.is_empty()
        {
            continue;
        }
        let strays = figures.strays();
        let is_certain =
            |it: &SubnetRange<'_>| analysis.inventory()[it.subnet].resource.uncertain.is_none();

        findings.doubt(
            resource,
            figures
                .subnet_doubt
                .or(space.doubt.filter(|_| !strays.is_empty())),
        );
        if space.doubt.is_some() {
            continue;
        }
        if strays.len() > 1
            && strays.len() == figures.subnet_ranges.iter().count()
            && strays.iter().all(is_certain)
        {
            findings.report(resource, all_outside(analysis, figures, &strays));
            continue;
        }
        let listed = address_space(figures);
        for SubnetRange { subnet, range } in strays {
            let mut draft = Draft::error(format!(
                "the subnet {range} lies outside its VNet, {listed}"
            ))
            .at(range.origin, "the subnet")
            .also(space.valid.first().and_then(|it| it.origin), "the VNet")
            .sensitive_if(space.is_sensitive())
            .involving(resource)
            .concerning(figures.aks_run);
            let place = range
                .ipv4()
                .and_then(|net| allocator.subnet_range(subnet, net, net.prefix_len()));
            if let Some(Placement::Inside(free)) = place {
                draft = draft.replace(range.origin, free, format!("use {free}, which is free"));
            }
            let draft = draft.advise(format!("widen the VNet's address space to hold {range}"));
            findings.report(&analysis.inventory()[subnet].resource, draft);
        }
    }
}

fn address_space(figures: &NetworkFigures<'_>) -> String {
    match &figures.space.valid[..] {
        ranges @ [_, _, _, _, ..] => format!("which has {} ranges", ranges.len()),
        ranges => listed(ranges, "and"),
    }
}

fn all_outside(
    analysis: &Analysis<'_>,
    figures: &NetworkFigures<'_>,
    strays: &[SubnetRange<'_>],
) -> Draft {
    let message = format!(
        "all {} subnets lie outside their VNet, {}",
        strays.len(),
        address_space(figures)
    );
    let mut draft = Draft::error(message)
        .at(
            figures.space.valid.first().and_then(|it| it.origin),
            "the VNet",
        )
        .sensitive_if(
            figures.space.is_sensitive() || strays.iter().any(|it| it.range.is_sensitive()),
        )
        .concerning(
            strays
                .iter()
                .map(|it| analysis.inventory()[it.subnet].resource.run),
        )
        .concerning(figures.aks_run);
    for stray in strays.iter().take(MOST_LABELS) {
        draft = draft.also(stray.range.origin, format!("the subnet {}", stray.range));
    }
    let mut around = std::iter::successors(strays.first().map(|it| it.range.net), IpNet::supernet);
    if let Some(cover) = around.find(|net| strays.iter().all(|it| net.contains(&it.range.net))) {
        draft = draft.advise(format!("give the VNet an address space that holds {cover}"));
    }
    draft.advise("move the subnets into the VNet")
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
            prefixes.map(|it| with(it, ranges(["10.64.0.0/16"]))),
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
            ["10.64.0.0/24", "10.65.0.0/24"].map(|it| with(it, space())),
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
