use super::shared::prelude::*;
use super::shared::sizes::lowering;
use crate::arithmetic::largest_that_fits;
use crate::limits::Limit;

pub(super) const RULE: BuiltIn = BuiltIn::new(INFO, check);

const INFO: RuleInfo = RuleInfo::new(
    "pool-node-limit",
    Severity::Error,
    "A pool has more nodes than AKS allows in one pool.",
)
.explained(
    "A pool holds 1,000 nodes at most. Surge nodes count too: AKS refuses to start an upgrade \
     that would take the pool past the limit, so a pool that only its surge takes there gets a \
     warning. Split a large pool in two.",
)
.examples(
    cluster!(
        ["node_count = 1200"],
        "sku_tier = \"Standard\"",
        profile!("network_plugin = \"azure\"")
    ),
    cluster!(
        ["node_count = 900"],
        "sku_tier = \"Standard\"",
        profile!("network_plugin = \"azure\"")
    ),
)
.stated_in(&[source::QUOTAS, source::UPGRADES]);

fn check(analysis: &Analysis<'_>, findings: &mut Findings<'_>) {
    let limit = analysis.tuning().limit_of(Limit::NodesPerPool);
    let most = Grouped(limit.value);
    for pool in analysis.pools() {
        let (resource, nodes, surge) = (&pool.pool.resource, &pool.nodes, &pool.surge);
        let peak = nodes + surge;
        let finding = if findings.decide(resource, nodes.above(limit.value)) {
            let title = pool.title();
            FindingBuilder::error(format!(
                "{title} has {nodes} nodes; a pool holds at most {most}"
            ))
        } else if findings.decide(resource, peak.above(limit.value)) {
            FindingBuilder::warning(format!(
                "{} has no room to upgrade: {nodes} nodes + {surge} surge = {peak}; \
                 a pool holds at most {most}",
                pool.title()
            ))
        } else {
            continue;
        };
        let max_surge = pool.max_surge.unwrap_or_default();
        let fits = |nodes: u64| nodes.saturating_add(max_surge.nodes(nodes)) <= limit.value;
        let fitting = largest_that_fits(0..=limit.value, fits).unwrap_or(0);
        let (names, amendments) = lowering(pool, fitting);
        let remedy = format!("lower {names} to {fitting}, and put the rest in another pool");
        let finding = finding
            .at_size_of(pool)
            .over_limit(peak.lower_bound(), limit.value)
            .assuming_surge_of(pool)
            .also_configured(&limit, "the limit is set here")
            .propose(amendments, remedy);
        findings.report(resource, finding);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn surge_counts_as_a_warning() {
        let outcomes =
            [999, 1000, 1001, i64::MAX].map(|n| RULE.on(|m| m.pool().node_count = set(n)));
        assert_eq!(outcomes, [Pass, Warning, Error, Error]);
    }

    #[test]
    fn an_unknown_max_count_is_at_least_min_count() {
        let outcomes =
            [1, 1001].map(|least| RULE.on(|m| m.autoscale(least, 0).max_count = unknown()));
        assert_eq!(outcomes, [Undecided, Error]);
    }
}
