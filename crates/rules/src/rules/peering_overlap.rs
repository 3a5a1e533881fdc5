use akslint_model::Peering;
use akslint_model::sort::StableSort;

use super::shared::prelude::*;
use crate::analysis::{PeerRange, Range, ResolvedNetwork};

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
type Side<'a> = (&'a ResolvedNetwork<'a>, Range<'a>);

fn check(analysis: &Analysis<'_>, allocator: &mut RangeAllocator<'_>, findings: &mut Findings<'_>) {
    for resolved in analysis.networks() {
        check_peers(analysis, allocator, findings, resolved);
        check_spokes(analysis, allocator, findings, resolved);
    }
}

fn check_peers(
    analysis: &Analysis<'_>,
    allocator: &mut RangeAllocator<'_>,
    findings: &mut Findings<'_>,
    resolved: &ResolvedNetwork<'_>,
) {
    let is_reported_here =
        |peer: &ResolvedNetwork<'_>| peer.aks_run.is_none() || resolved.id < peer.id;
    for (&id, peering) in &resolved.peers {
        let sides = [resolved, analysis.network(id)];
        // The user has no way to supply the address space of an external network, so do not ask for
        // it.
        if sides.iter().all(|side| !side.network.resource.external) {
            findings.undecided_if_unknown(
                &peering.resource,
                sides.iter().find_map(|side| side.space.unknown_cause),
            );
        }
    }
    for &range in &resolved.space.valid {
        for (_, peer) in resolved.peer_ranges.overlapping(range.net) {
            let other = analysis.network(peer.network);
            if is_reported_here(other)
                && findings.decide(&peer.peering.resource, is_complete(peer.peering))
            {
                let finding = describe(
                    allocator,
                    [(resolved, range), (other, peer.range)],
                    "which it is peered with",
                );
                report(findings, resolved, peer.peering, finding);
            }
        }
    }
}

fn check_spokes(
    analysis: &Analysis<'_>,
    allocator: &mut RangeAllocator<'_>,
    findings: &mut Findings<'_>,
    hub: &ResolvedNetwork<'_>,
) {
    let side = |peer: &PeerRange<'_>| analysis.network(peer.network);
    for (outer, inside) in hub
        .peer_ranges
        .conflicts(|peer| analysis.runs().root_and_run(peer.peering.resource.run))
    {
        for inner in inside {
            let [a, b] = [inner, outer].map(|peer| side(peer).network);
            // Two that overlap the hub, or are peered themselves, have been reported already.
            let is_new = side(inner).id != side(outer).id
                && !side(inner).peers.contains_key(&outer.network)
                && !hub
                    .space
                    .valid
                    .iter()
                    .any(|range| crate::arithmetic::cidr::overlap(range.net, outer.range.net));
            let both_complete = is_complete(inner.peering).and(is_complete(outer.peering));
            if is_new
                && are_distinct((&a.resource, &a.name), (&b.resource, &b.name))
                && findings.decide(&inner.peering.resource, both_complete)
            {
                let sides = [inner, outer].map(|peer| (side(peer), peer.range));
                let first = &outer.peering.resource;
                let finding = describe(allocator, sides, "which is peered with the same hub")
                    .also_at(first.location.clone(), "peered here")
                    .only_if_exists(first);
                report(findings, hub, inner.peering, finding);
            }
        }
    }
}

fn is_complete(peering: &Peering) -> Verdict {
    !Verdict::is(&peering.complete, false)
}

fn describe(
    allocator: &mut RangeAllocator<'_>,
    mut sides: [Side<'_>; 2],
    relation: &str,
) -> FindingBuilder {
    // Propose to move the network with fewer peers: a hub is harder to renumber than a spoke.
    sides.stable_sort_by_key(|(network, _)| (network.peers.len(), !network.holds_aks));
    let [(to_move, range), (other, other_range)] = sides;
    let finding = FindingBuilder::error(format!(
        "the VNet {range} overlaps the VNet {other_range}, {relation}"
    ))
    .at(range.origin, to_move.network.resource.address.clone())
    .also(other_range.origin, other.network.resource.address.clone())
    .only_if_exists(&to_move.network.resource)
    .only_if_exists(&other.network.resource);
    match range
        .ipv4()
        .and_then(|net| allocator.network_range(to_move.id, net))
    {
        Some(free) => finding.suggest(format!(
            "before the first apply, move the VNet and its subnets to {free}, which is free"
        )),
        None => finding.suggest(
            "before the first apply, move one of the two, with its subnets, to a free range",
        ),
    }
}

fn report(
    findings: &mut Findings<'_>,
    network: &ResolvedNetwork<'_>,
    peering: &Peering,
    finding: FindingBuilder,
) {
    let finding = finding.also_at(peering.resource.location.clone(), "peered here");
    findings.report(&peering.resource, finding.affecting_runs(network.aks_run));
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
        let outcomes = [set(false), unknown()]
            .map(|complete| with(|m| m.peer("10.64.0.0/16").complete = complete));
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
            "before the first apply, move the VNet and its subnets to 10.128.0.0/10, which is free"
        );
    }
}
