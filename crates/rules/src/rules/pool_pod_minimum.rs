use super::shared::prelude::*;
use crate::limits::MIN_PODS_PER_POOL;

pub(super) const RULE: BuiltIn = BuiltIn::new(INFO, check).refusal().coming_later();

const INFO: RuleInfo = RuleInfo::new(
    "pool-pod-minimum",
    Severity::Error,
    "A pool has room for fewer than 30 pods.",
)
.explained(
    "Nodes × `max_pods` must be at least 30 in every pool, so that the system pods fit: three \
     nodes of 10 pods pass, and so does one node of 30. A pool of no nodes is exempt.\n\n\
     An autoscaled pool is counted at `max_count`. If only `min_count` falls short, that is a \
     warning.",
)
.examples(
    cluster!(["node_count = 2", "max_pods   = 10"]),
    cluster!(["node_count = 2", "max_pods   = 15"]),
)
.refused_with(&["InsufficientAgentPoolMaxPodsPerAgentPool"])
.stated_in(&[source::IP_PLANNING, source::SYSTEM_POOLS]);

fn check(analysis: &Analysis<'_>, findings: &mut Findings<'_>) {
    for resolved in analysis.pools() {
        let pool = resolved.pool;
        // `max-pods` reports too few pods on one node.
        if resolved.max_pods.below(limits::MIN_PODS_PER_NODE).is_yes() {
            continue;
        }
        let autoscales = resolved.autoscales().is_yes();
        let floor = Amount::of(&pool.min_count).filter(|_| autoscales);
        if findings.decide(&pool.resource, falls_short(resolved, &resolved.nodes)) {
            let finding = describe(
                Severity::Error,
                resolved,
                resolved.size_setting(),
                &resolved.nodes,
            );
            findings.report(&pool.resource, finding);
        } else if let Some(floor) = floor.filter(|floor| falls_short(resolved, floor).is_yes()) {
            let size = (&pool.min_count, Field::MinCount);
            findings.report(
                &pool.resource,
                describe(Severity::Warning, resolved, size, &floor),
            );
        }
    }
}

fn falls_short(pool: &ResolvedPool<'_>, nodes: &Amount) -> Verdict {
    let at_least_one = nodes.max(&1.into());
    let pods = pool.max_pods.max(&limits::MIN_PODS_PER_NODE.into());
    (&at_least_one * &pods)
        .below(MIN_PODS_PER_POOL)
        .and(nodes.above(0))
}

fn describe(
    severity: Severity,
    pool: &ResolvedPool<'_>,
    (size, field): (&Setting<i64>, Field),
    nodes: &Amount,
) -> FindingBuilder {
    let setting = &pool.pool.max_pods;
    let (count, pods) = (
        nodes.lower_bound().max(1),
        pool.max_pods.lower_bound().max(1),
    );
    let message = format!(
        "{} holds too few pods: {} × {pods} = {}; AKS needs {MIN_PODS_PER_POOL}",
        pool.title(),
        counted(count, "node"),
        count * pods,
    );
    let [more_pods, more_nodes] = [count, pods].map(|factor| MIN_PODS_PER_POOL.div_ceil(factor));
    let raise = |name, value| format!("raise `{name}` to {value}");
    let finding = FindingBuilder::new(severity, message)
        .at(setting.origin(), format!("{pods} pods on each node"))
        .also(size.origin(), counted(count, "node"))
        .over_limit(MIN_PODS_PER_POOL, count * pods)
        .propose_value(
            &pool.pool.resource,
            Field::MaxPods,
            more_pods,
            raise(
                input_name(&pool.pool.resource, setting, Field::MaxPods),
                more_pods,
            ),
        );
    finding.propose_value(
        &pool.pool.resource,
        field,
        more_nodes,
        raise(attribute_name(size, field), more_nodes),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    fn with(nodes: Setting<i64>, max_pods: i64) -> Outcome {
        RULE.on(|m| (m.pool().node_count, m.pool().max_pods) = (nodes, set(max_pods)))
    }

    #[test]
    fn thirty_pods_are_enough() {
        assert_eq!([with(set(3), 10), with(set(1), 30)], [Pass; 2]);
        assert_eq!([with(set(2), 14), with(set(1), 29)], [Error; 2]);
    }

    #[test]
    fn an_empty_pool_is_exempt() {
        assert_eq!(with(set(0), 10), Pass);
    }

    #[test]
    fn a_low_min_count_only_warns() {
        let outcomes = [0, 1, 3].map(|least| RULE.on(|m| m.autoscale(least, 5).max_pods = set(10)));
        assert_eq!(outcomes, [Pass, Warning, Pass]);
    }

    #[test]
    fn an_unknown_count_matters_only_below_30_pods_a_node() {
        assert_eq!(
            [with(unknown(), 29), with(unknown(), 30)],
            [Undecided, Pass]
        );
    }
}
