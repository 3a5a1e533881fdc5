use akslint_model::Peering;

use super::shared::prelude::*;
use crate::analysis::{NetworkFigures, PeerRange, Range};

pub(super) const RULE: BuiltIn = BuiltIn::allocating(INFO, check).anchored_to(Anchor::OneOfSeveral);

const INFO: RuleInfo = RuleInfo::new(
    "peering-overlap",
    Severity::Error,
    "Peered VNets, or two spokes of one hub, overlap.",
)
.explained(
    "Azure refuses to peer two VNets whose address spaces overlap, or to peer a VNet with two \
     that overlap each other. By then the cluster may be running, and renumbering its VNet means \
     rebuilding it. A peering of chosen subnets is exempt.\n\n\
     The rule covers the VNets of clusters, and those peered with them. Spokes in other roots \
     count too, but never two environments of one root.",
)
.examples(
    concat!(
        network!("hub", "10.64.0.0/20"),
        peering!(),
        in_network!("10.64.0.0/16", [subnet!("nodes", "10.64.16.0/24")], 3)
    ),
    concat!(
        network!("hub", "10.65.0.0/20"),
        peering!(),
        in_network!("10.64.0.0/16", [subnet!("nodes", "10.64.16.0/24")], 3)
    ),
)
.refused_with(&[
    "VnetAddressSpacesOverlap",
    "VnetAddressSpaceOverlapsWithAlreadyPeeredVnet",
])
.stated_in(&[source::VNET_FAQ]);

/// One of two overlapping ranges.
type Side<'a> = (&'a NetworkFigures<'a>, Range<'a>);

fn check(analysis: &Analysis<'_>, allocator: &mut Planner<'_>, findings: &mut Findings<'_>) {
    for figures in analysis.networks() {
        check_peers(analysis, allocator, findings, figures);
        check_spokes(analysis, allocator, findings, figures);
    }
}

fn check_peers(
    analysis: &Analysis<'_>,
    allocator: &mut Planner<'_>,
    findings: &mut Findings<'_>,
    figures: &NetworkFigures<'_>,
) {
    let is_first_look = |peer: &NetworkFigures<'_>| peer.aks_run.is_none() || figures.id < peer.id;
    for (&id, peering) in &figures.peers {
        let sides = [figures, analysis.network(id)];
        // Nothing could supply the range of a network that is defined elsewhere.
        if sides.iter().all(|it| !it.network.resource.external) {
            findings.doubt(
                &peering.resource,
                sides.iter().find_map(|it| it.space.doubt),
            );
        }
    }
    for &range in &figures.space.valid {
        for (_, peer) in figures.peer_ranges.overlapping(range.net) {
            let other = analysis.network(peer.network);
            if is_first_look(other)
                && findings.holds(&peer.peering.resource, is_complete(peer.peering))
            {
                let draft = describe(
                    allocator,
                    [(figures, range), (other, peer.range)],
                    "which it is peered with",
                );
                report(findings, figures, peer.peering, draft);
            }
        }
    }
}

fn check_spokes(
    analysis: &Analysis<'_>,
    allocator: &mut Planner<'_>,
    findings: &mut Findings<'_>,
    hub: &NetworkFigures<'_>,
) {
    let side = |it: &PeerRange<'_>| analysis.network(it.network);
    for (outer, inside) in hub
        .peer_ranges
        .clashes(|it| analysis.runs().deployment(it.peering.resource.run))
    {
        for inner in inside {
            let [a, b] = [inner, outer].map(|it| side(it).network);
            // Two that overlap the hub, or are peered themselves, have been reported already.
            let is_new = side(inner).id != side(outer).id
                && !side(inner).peers.contains_key(&outer.network)
                && !hub
                    .space
                    .valid
                    .iter()
                    .any(|it| crate::arithmetic::cidr::overlap(it.net, outer.range.net));
            let both_complete = is_complete(inner.peering).and(is_complete(outer.peering));
            if is_new
                && are_distinct((&a.resource, &a.name), (&b.resource, &b.name))
                && findings.holds(&inner.peering.resource, both_complete)
            {
                let sides = [inner, outer].map(|it| (side(it), it.range));
                let first = &outer.peering.resource;
                let draft = describe(allocator, sides, "which is peered with the same hub")
                    .also_at(first.location.clone(), "peered here")
                    .involving(first);
                report(findings, hub, inner.peering, draft);
            }
        }
    }
}

fn is_complete(peering: &Peering) -> Verdict {
    !Verdict::is(&peering.complete, false)
}

fn describe(allocator: &mut Planner<'_>, mut sides: [Side<'_>; 2], relation: &str) -> Draft {
    // A hub is the harder one to renumber.
    sides.sort_by_key(|(network, _)| (network.peers.len(), !network.holds_aks));
    let [(mover, range), (other, other_range)] = sides;
    let draft = Draft::error(format!(
        "the VNet {range} overlaps the VNet {other_range}, {relation}"
    ))
    .at(range.origin, mover.network.resource.address.clone())
    .also(other_range.origin, other.network.resource.address.clone())
    .involving(&mover.network.resource)
    .involving(&other.network.resource);
    match range
        .ipv4()
        .and_then(|net| allocator.network_range(mover.id, net))
    {
        Some(free) => draft.advise(format!(
            "move the VNet and its subnets to {free}, which is free"
        )),
        None => draft.advise("move one of the two, with its subnets, to a free range"),
    }
}

fn report(
    findings: &mut Findings<'_>,
    network: &NetworkFigures<'_>,
    peering: &Peering,
    draft: Draft,
) {
    let draft = draft.also_at(peering.resource.location.clone(), "peered here");
    findings.report(&peering.resource, draft.concerning(network.aks_run));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    fn with(build: impl FnOnce(&mut Model)) -> Outcome {
        RULE.on(|m| {
            m.node_subnet("10.64.0.0/24");
            build(m);
        })
    }

    #[test]
    fn peers_may_touch() {
        let outcomes =
            ["10.127.255.0/24", "10.128.0.0/24"].map(|range| with(|m| _ = m.peer(range)));
        assert_eq!(outcomes, [Error, Pass]);
    }

    #[test]
    fn only_whole_networks_are_checked() {
        let outcomes =
            [set(false), unknown()].map(|it| with(|m| m.peer("10.64.0.0/16").complete = it));
        assert_eq!(outcomes, [Pass, Undecided]);
        let unknown_range = |m: &mut Model| {
            m.peer("");
            m.network().address_space = unknown();
        };
        assert_eq!(with(unknown_range), Undecided);
    }

    #[test]
    fn spokes_do_not_overlap_unless_they_are_environments_of_one_root() {
        let outcomes = ["first", "second"].map(|root| {
            with(|m| {
                for (root, environment) in [("first", "dev"), (root, "prod")] {
                    m.run(root, Some(environment));
                    m.peer("10.1.0.0/16");
                }
            })
        });
        assert_eq!(outcomes, [Pass, Error]);
    }

    #[test]
    fn both_directions_get_one_finding() {
        let finding = RULE.finding(|m| {
            m.node_subnet("10.64.0.0/24");
            let mut back = m.peer("10.100.0.0/16").clone();
            std::mem::swap(&mut back.local, &mut back.remote);
            back.resource = m.resource("back");
            m.inventory.peerings.push(back);
        });
        assert_eq!(
            finding.help,
            "move the VNet and its subnets to 10.128.0.0/10, which is free"
        );
    }
}
