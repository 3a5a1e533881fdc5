use super::shared::prelude::*;
use super::shared::subnet_overflow::{self, Surges};
use crate::analysis::SubnetRole;

pub(super) const RULE: BuiltIn = BuiltIn::allocating(INFO, check);

const INFO: RuleInfo = RuleInfo::new(
    "pod-subnet-capacity",
    Severity::Error,
    "A pod subnet cannot hold the addresses that its nodes take.",
)
.explained(
    "With dynamic allocation a node takes 16 addresses from the pod subnet as it starts, and 16 \
     more whenever it runs low. With static blocks it takes `max_pods` + 1, rounded up to a \
     multiple of 16, for its whole life. The sum covers every pool on the subnet at `max_count`, \
     and the largest surge.\n\n\
     It is a warning if a dynamic subnet holds the first 16 of each node, but not nodes that are \
     full of pods.",
)
.examples(
    in_network!(
        "10.64.0.0/16",
        [
            subnet!("nodes", "10.64.0.0/24"),
            subnet!("pods", "10.64.4.0/24")
        ],
        16,
        "pod_subnet_id  = azurerm_subnet.pods.id",
        "max_pods       = 30"
    ),
    in_network!(
        "10.64.0.0/16",
        [
            subnet!("nodes", "10.64.0.0/24"),
            subnet!("pods", "10.64.4.0/22")
        ],
        16,
        "pod_subnet_id  = azurerm_subnet.pods.id",
        "max_pods       = 30"
    ),
)
.refused_with(&["InsufficientSubnetSize", "SubnetIsFull"])
.stated_in(&[
    source::POD_SUBNET,
    source::DYNAMIC_ALLOCATION,
    source::STATIC_BLOCKS,
]);

fn check(analysis: &Analysis<'_>, allocator: &mut RangeAllocator<'_>, findings: &mut Findings<'_>) {
    for pool in analysis.pools() {
        findings.known(&pool.pool.resource, &pool.pool.pod_subnet);
    }
    for load in analysis
        .subnets()
        .iter()
        .filter(|load| load.serves(SubnetRole::Pods))
    {
        let full = load.at_full_density(analysis);
        if subnet_overflow::overflows(analysis, findings, load, &load.demand.required()) {
            let problem = (
                Severity::Error,
                "the pod subnet is too small",
                Surges::Largest,
            );
            let peak = full.demand.required();
            subnet_overflow::report(analysis, allocator, findings, load, problem, |finding| {
                if peak.lower_bound() == load.demand.required().lower_bound() {
                    return finding;
                }
                let remark = format!("nodes that are full of pods take {peak} addresses in all");
                finding.with_note(remark)
            });
            continue;
        }
        let is_decided = load.demand.required().exceeds(&load.usable) == Verdict::No;
        if is_decided
            && subnet_overflow::overflows(analysis, findings, &full, &full.demand.required())
        {
            let problem = (
                Severity::Warning,
                "the pod subnet is too small for full nodes",
                Surges::Largest,
            );
            subnet_overflow::report(analysis, allocator, findings, &full, problem, |finding| {
                finding
                    .with_note("the nodes do start; pods stay pending once the addresses run out")
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use akslint_model::PodAllocation;

    use super::*;
    use crate::testing::*;

    /// The outcome for `nodes` of 32 pods, and one to surge, with a pod subnet of 251 addresses.
    fn with(nodes: Setting<i64>, allocation: PodAllocation) -> Outcome {
        RULE.on(|m| {
            m.flat();
            m.node_subnet("10.64.0.0/24");
            m.pool().pod_subnet = set(m.add_subnet("10.64.1.0/24"));
            let pool = m.pool();
            (pool.node_count, pool.max_pods, pool.pod_allocation) =
                (nodes, set(32), set(allocation));
        })
    }

    #[test]
    fn a_dynamic_subnet_needs_16_a_node_and_more_when_they_fill() {
        let outcomes = [6, 7, 14, 15].map(|nodes| with(set(nodes), PodAllocation::Dynamic));
        assert_eq!(outcomes, [Pass, Warning, Warning, Error]);
    }

    #[test]
    fn static_blocks_are_taken_whole() {
        let outcomes =
            [set(4), set(5), unknown()].map(|nodes| with(nodes, PodAllocation::StaticBlock));
        assert_eq!(outcomes, [Pass, Error, Undecided]);
    }
}
