use akslint_model::Cluster;
use akslint_model::sort::StableSort;

use super::shared::migration::{Migration, Migrations};
use super::shared::prelude::*;
use super::shared::sizes::lowering;
use crate::analysis::{NodeLimit, NodeLimitKind};

pub(super) const RULE: BuiltIn = BuiltIn::new(INFO, check);

const INFO: RuleInfo = RuleInfo::new(
    "cluster-node-limit",
    Severity::Error,
    "A cluster's pools add up to more nodes than it can have.",
)
.explained(
    "A cluster has 5,000 nodes at most: 1,000 on the Free tier, which is the provider's default; \
     400 on kubenet, where each node takes a route; and 100 behind a basic load balancer. \
     Autoscaled pools count at `max_count`.\n\n\
     It is a warning if only the surge of an upgrade passes the limit, or if the cluster has more \
     than the 250 nodes that the `azure` network policy supports.",
)
.examples(
    cluster!(
        ["node_count = 450"],
        profile!(
            "network_plugin = \"kubenet\"",
            "pod_cidr       = \"100.64.0.0/14\""
        ),
    ),
    cluster!(
        ["node_count = 450"],
        profile!(
            "network_plugin      = \"azure\"",
            "network_plugin_mode = \"overlay\"",
            "pod_cidr            = \"100.64.0.0/14\"",
        ),
    ),
)
.stated_in(&[
    source::QUOTAS,
    source::TIERS,
    source::KUBENET,
    source::LARGE_CLUSTERS,
]);

fn check(analysis: &Analysis<'_>, findings: &mut Findings<'_>) {
    for resolved in analysis.clusters() {
        let resource = &resolved.cluster.resource;
        let (steady, required) = (&resolved.nodes.steady, resolved.nodes.required());
        let mut node_limits = resolved.node_limits(analysis.tuning());
        node_limits.stable_sort_by_key(|limit| (!limit.is_hard, limit.nodes.value));

        let mut passed_by = |nodes: &Amount, is_hard: bool| {
            let mut node_limits = node_limits.iter().filter(|limit| limit.is_hard == is_hard);
            let is_over =
                |limit: &NodeLimit<'_>| nodes.above(limit.nodes.value).and(limit.applies.clone());
            let passed = node_limits.clone().find(|limit| is_over(limit).is_yes());
            passed.or_else(|| node_limits.find(|limit| findings.decide(resource, is_over(limit))))
        };
        let too_many = || format!("the cluster can grow to {steady} nodes");
        let (severity, limit, problem) = if let Some(limit) = passed_by(steady, true) {
            (Severity::Error, limit, too_many())
        } else if let Some(limit) = passed_by(&required, true) {
            let surge = &resolved.nodes.largest_surge;
            let sum = format!("{steady} nodes + {surge} surge = {required}");
            (
                Severity::Warning,
                limit,
                format!("the cluster has no room to upgrade: {sum}"),
            )
        } else if let Some(limit) = passed_by(steady, false) {
            (Severity::Warning, limit, too_many())
        } else {
            continue;
        };

        let (cause, most) = (limit.kind.subject(), Grouped(limit.nodes.value));
        let pools = analysis.pools_of(resolved);
        let mut finding =
            FindingBuilder::new(severity, format!("{problem}; {cause} allows {most}"))
                .at_sizes_of(pools.clone())
                .also(limit.origin, format!("{cause} allows {most} nodes"))
                .also_configured(&limit.nodes, "the limit is set here")
                .over_limit(required.lower_bound(), limit.nodes.value);
        finding = fewer_nodes(
            finding,
            pools.clone(),
            required.lower_bound() - limit.nodes.value,
        );
        finding = without_limit(finding, limit.kind, resolved.cluster);
        if limit.kind == NodeLimitKind::FreeTier {
            finding = finding.assuming(&resolved.cluster.tier, Field::Tier, "Free");
        } else if limit.kind == NodeLimitKind::Kubenet {
            finding = finding.assuming_mode(resolved.cluster, &resolved.modes);
        }
        findings.report(
            resource,
            pools.fold(finding, FindingBuilder::assuming_surge_of),
        );
    }
}

/// Proposes to take `excess` nodes off the largest of `pools`, if it has that many to spare.
fn fewer_nodes<'p>(
    finding: FindingBuilder,
    pools: impl Iterator<Item = &'p ResolvedPool<'p>>,
    excess: u64,
) -> FindingBuilder {
    let largest = pools.max_by_key(|pool| pool.counted_nodes().lower_bound());
    let left = largest.and_then(|pool| Some((pool, pool.nodes.exact()?.checked_sub(excess)?)));
    let Some((pool, nodes @ 1..)) = left else {
        return finding.suggest(format!(
            "take {} off the pools, which leaves room to upgrade",
            counted(excess, "node")
        ));
    };
    let (names, amendments) = lowering(pool, nodes);
    finding.propose(
        amendments,
        format!(
            "lower {names} to {nodes} in {}, which leaves room to upgrade",
            pool.title()
        ),
    )
}

/// Proposes how `cluster` can be rid of a limit.
fn without_limit(
    finding: FindingBuilder,
    kind: NodeLimitKind,
    cluster: &Cluster,
) -> FindingBuilder {
    let (migration, advice) = match kind {
        NodeLimitKind::Aks => return finding.suggest("move pools to a second cluster"),
        NodeLimitKind::FreeTier => {
            return finding.propose_value(
                &cluster.resource,
                Field::Tier,
                "Standard",
                "move to the Standard tier, which is paid for",
            );
        }
        NodeLimitKind::Kubenet => (Migration::Overlay, "move to Azure CNI Overlay"),
        NodeLimitKind::BasicLoadBalancer => (
            Migration::StandardLoadBalancer,
            "move to the standard load balancer",
        ),
        NodeLimitKind::AzurePolicy => (Migration::Cilium, "move to the `cilium` network policy"),
    };
    finding.propose_migration(migration, cluster, advice)
}

#[cfg(test)]
mod tests {
    use akslint_model::{LoadBalancerSku, NetworkPolicy};

    use super::*;
    use crate::testing::*;

    /// The outcomes one node under `limit`, at it and one over it.
    fn around(limit: i64, prepare: impl Fn(&mut Model)) -> [Outcome; 3] {
        [-1, 0, 1].map(|step| {
            RULE.on(|m| {
                prepare(m);
                m.extra_pool().node_count = set(limit - 3 + step);
            })
        })
    }

    #[test]
    fn each_limit_holds_at_its_boundary() {
        let expected = [Pass, Warning, Error];
        assert_eq!(around(5000, |_| ()), expected);
        assert_eq!(
            around(1000, |m| m.cluster().tier = Setting::Unset),
            expected
        );
        assert_eq!(around(400, Model::kubenet), expected);
        let basic = |m: &mut Model| m.profile().load_balancer_sku = set(LoadBalancerSku::Basic);
        assert_eq!(around(100, basic), expected);
    }

    #[test]
    fn the_azure_policy_only_warns() {
        let outcomes = around(250, |m| m.profile().policy = set(NetworkPolicy::Azure));
        assert_eq!(outcomes, [Pass, Pass, Warning]);
    }

    #[test]
    fn an_unknown_tier_matters_only_past_the_free_limit() {
        let outcomes = around(1000, |m| m.cluster().tier = unknown());
        assert_eq!(outcomes, [Pass, Undecided, Undecided]);
        assert_eq!(around(5000, |m| m.cluster().tier = unknown())[2], Error);
    }
}
