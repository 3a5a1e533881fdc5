use super::shared::cluster_range::{ClusterRange, Purpose};
use super::shared::prelude::*;
use crate::arithmetic::cidr;

pub(super) const RULE: BuiltIn = BuiltIn::allocating(INFO, check).refusal().coming_later();

const INFO: RuleInfo = RuleInfo::new(
    "pod-cidr-capacity",
    Severity::Error,
    "A cluster's pod CIDR has no /24 for each of its nodes.",
)
.explained(
    "On Overlay and kubenet each node takes a /24 from the pod CIDR, whatever its `max_pods`. The \
     default, 10.244.0.0/16, therefore holds 256 nodes, and a /22 only four. Azure counts every \
     pool at `max_count` when it creates the cluster.\n\n\
     It is a warning if only the surge nodes of an upgrade do not fit.",
)
.examples(
    cluster!(
        ["node_count = 5"],
        profile!(
            "network_plugin      = \"azure\"",
            "network_plugin_mode = \"overlay\"",
            "pod_cidr            = \"10.244.0.0/22\""
        ),
    ),
    cluster!(
        ["node_count = 5"],
        profile!(
            "network_plugin      = \"azure\"",
            "network_plugin_mode = \"overlay\"",
            "pod_cidr            = \"10.244.0.0/21\""
        ),
    ),
)
.refused_with(&["InsufficientSubnetSize", "InsufficientPodCidr"])
.stated_in(&[source::OVERLAY, source::KUBENET]);

fn check(analysis: &Analysis<'_>, allocator: &mut RangeAllocator<'_>, findings: &mut Findings<'_>) {
    for resolved in analysis.clusters() {
        let ranges = ClusterRange::all(findings, resolved, Purpose::Pods);
        let Some((pods, net)) = ranges
            .iter()
            .find_map(|pods| Some((pods, pods.range.ipv4()?)))
        else {
            continue;
        };
        let (resource, room) = (
            &resolved.cluster.resource,
            cidr::pod_range_nodes(net.prefix_len()),
        );
        let (steady, required) = (&resolved.nodes.steady, resolved.nodes.required());
        let (severity, need) = if findings.decide(resource, steady.above(room)) {
            (Severity::Error, format!("the cluster can grow to {steady}"))
        } else if findings.decide(resource, required.above(room)) {
            let surge = &resolved.nodes.largest_surge;
            (
                Severity::Warning,
                format!("an upgrade needs {steady} + {surge} surge = {required}"),
            )
        } else {
            continue;
        };
        let problem = format!("holds {}, at a /24 each; {need}", counted(room, "node"));
        let pools = analysis.pools_of(resolved);
        let finding = pods
            .problem(severity, &problem)
            .also_sizes_of(pools.clone())
            .assuming_mode(resolved.cluster, &resolved.modes)
            .over_limit(required.lower_bound(), room);
        pods.report_too_small(
            allocator,
            findings,
            pools.fold(finding, FindingBuilder::assuming_surge_of),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn the_default_holds_256_nodes() {
        let counts = [set(255), set(256), set(257), unknown()];
        let outcomes = counts.map(|nodes| RULE.on(|m| m.pool().node_count = nodes));
        assert_eq!(outcomes, [Pass, Warning, Error, Undecided]);
    }

    #[test]
    fn only_the_ipv4_range_counts() {
        let outcomes = ["10.244.0.0/22", "10.244.0.0/23", "10.244.0.0/25"]
            .map(|range| RULE.on(|m| m.profile().pod_cidrs = ranges(["fd00::/64", range])));
        assert_eq!(outcomes, [Pass, Error, Error]);
    }

    #[test]
    fn the_range_widens_unless_a_peer_is_in_the_way() {
        for (peer, proposal) in [
            ("10.1.0.0/16", "10.244.0.0/15"),
            ("10.245.0.0/24", "100.64.0.0/15"),
        ] {
            let finding = RULE.finding(|m| {
                m.node_subnet("10.64.0.0/22");
                m.peer(peer);
                m.pool().node_count = set(300);
            });
            assert!(
                finding
                    .help
                    .contains(&format!("set `pod_cidr` to {proposal}")),
                "{}",
                finding.help
            );
        }
    }
}
