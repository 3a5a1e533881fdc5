use super::shared::prelude::*;
use crate::limits::Limit;

pub(super) const RULE: BuiltIn = BuiltIn::new(INFO, check);

const INFO: RuleInfo = RuleInfo::new(
    "cluster-pool-limit",
    Severity::Error,
    "A cluster has more pools than AKS allows.",
)
.explained(
    "A cluster has 100 pools at most, the default pool included. A pool of no nodes counts too. \
     The limit is usually met by a `for_each` over teams, zones and VM sizes.",
)
.examples(
    extra_pool!(
        "count      = 100",
        "name       = \"team${count.index}\"",
        "vm_size    = \"Standard_D4s_v5\"",
        "node_count = 1",
    ),
    extra_pool!(
        "count      = 99",
        "name       = \"team${count.index}\"",
        "vm_size    = \"Standard_D4s_v5\"",
        "node_count = 1",
    ),
)
.stated_in(&[source::QUOTAS]);

fn check(analysis: &Analysis<'_>, findings: &mut Findings<'_>) {
    let limit = analysis.tuning().limit_of(Limit::PoolsPerCluster);
    for resolved in analysis.clusters() {
        let resource = &resolved.cluster.resource;
        let blocks = analysis.pools_of(resolved).map(|pool| &pool.pool.resource);
        let instances = |pool: &Resource| Amount::from(1).times_instances(pool.uncertain.as_ref());
        let pools: Amount = blocks.clone().map(instances).sum();
        if !findings.decide(resource, pools.above(limit.value)) {
            continue;
        }
        let most = Grouped(limit.value);
        let excess = counted(pools.lower_bound() - limit.value, "pool");
        let mut finding =
            FindingBuilder::error(format!("the cluster has {pools} pools; AKS allows {most}"))
                .also_configured(&limit, "the limit is set here")
                .over_limit(pools.lower_bound(), limit.value)
                .affecting_runs(blocks.clone().map(|pool| pool.run))
                .suggest(format!("remove {excess}"))
                .suggest("move pools to a second cluster");
        if let Some(last) = blocks.last() {
            finding = finding.at_location(last.location.clone(), "the last of them");
        }
        findings.report(resource, finding);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    fn with(pools: usize, change: fn(&mut Model)) -> Outcome {
        RULE.on(|m| {
            (1..pools).for_each(|_| _ = m.extra_pool());
            change(m);
        })
    }

    #[test]
    fn the_default_pool_is_one_of_the_hundred() {
        assert_eq!([100, 101].map(|pools| with(pools, |_| ())), [Pass, Error]);
    }

    #[test]
    fn a_pool_that_may_not_exist_proves_nothing() {
        let uncertain = |m: &mut Model| m.pool().resource.uncertain = Some(unknown_cause());
        assert_eq!(
            [101, 102].map(|pools| with(pools, uncertain)),
            [Undecided, Error]
        );
    }
}
