use super::shared::prelude::*;

pub(super) const RULE: BuiltIn = BuiltIn::new(INFO, check);

const INFO: RuleInfo = RuleInfo::new(
    "cluster-pod-limit",
    Severity::Note,
    "A cluster has room for more pods than its network mode is rated for.",
)
.explained(
    "Microsoft rates a cluster for 200,000 pods on Overlay, 50,000 on a dynamic pod subnet and \
     1,000,000 on static blocks. Nodes × `max_pods` is a ceiling rather than a workload, so this \
     is only a note.",
)
.examples(
    cluster!(
        ["node_count = 900"],
        profile!(
            "network_plugin      = \"azure\"",
            "network_plugin_mode = \"overlay\"",
            "pod_cidr            = \"100.64.0.0/14\"",
        ),
    ),
    cluster!(
        ["node_count = 900", "max_pods   = 110"],
        profile!(
            "network_plugin      = \"azure\"",
            "network_plugin_mode = \"overlay\"",
            "pod_cidr            = \"100.64.0.0/14\"",
        ),
    ),
)
.stated_in(&[source::LARGE_CLUSTERS, source::STATIC_BLOCKS]);

fn check(analysis: &Analysis<'_>, findings: &mut Findings<'_>) {
    for resolved in analysis.clusters() {
        let Some(mode) = resolved.modes.known() else {
            continue;
        };
        let Some(rated) = limits::rated_pods(mode) else {
            continue;
        };
        let pools = analysis.pools_of(resolved);
        let pods = resolved.pod_ceiling(analysis);
        if !pods.above(rated).is_yes() {
            continue;
        }
        let fitting = rated / resolved.nodes.steady.lower_bound().max(1);
        let rated = Grouped(rated);
        let message = format!("the cluster has room for {pods} pods; {mode} is rated for {rated}");
        let finding = FindingBuilder::note(message)
            .at_sizes_of(pools.clone())
            .over_limit(pods.lower_bound(), rated.0)
            .suggest(format!(
                "keep to {} on a node, on average",
                counted(fitting, "pod")
            ));
        let finding = pools.fold(finding, FindingBuilder::assuming_max_pods_of);
        findings.report(&resolved.cluster.resource, finding);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn overlay_is_rated_for_800_full_nodes() {
        let counts = [set(800), set(801), unknown()];
        let outcomes = counts.map(|nodes| RULE.on(|m| m.pool().node_count = nodes));
        assert_eq!(outcomes, [Pass, Note, Pass]);
    }
}
