use akslint_model::sort::StableSort;

use super::shared::pool_labels::MAX_LABELS;
use super::shared::prelude::*;
use super::shared::subnet_remedies::move_subnet;
use crate::analysis::SubnetRange;

pub(super) const RULE: BuiltIn = BuiltIn::allocating(INFO, check)
    .anchored_to(Anchor::OneOfSeveral)
    .refusal()
    .coming_later();

const INFO: RuleInfo = RuleInfo::new(
    "subnet-overlap",
    Severity::Error,
    "Two subnets of one VNet overlap.",
)
.explained(
    "Azure refuses whichever of the two it is asked for last. This often follows from widening \
         a node subnet over its neighbours.\n\n\
         The rule covers the VNets of clusters, and those peered with them. Subnets that other \
         roots add to the VNet count too, but never two environments of one root.",
)
.examples(
    in_network!(
        "10.64.0.0/16",
        [
            subnet!("nodes", "10.64.0.0/22"),
            subnet!("data", "10.64.1.0/24")
        ],
        3
    ),
    in_network!(
        "10.64.0.0/16",
        [
            subnet!("nodes", "10.64.0.0/22"),
            subnet!("data", "10.64.4.0/24")
        ],
        3
    ),
)
.refused_with(&["NetcfgSubnetRangesOverlap"])
.stated_in(&[source::VNET_FAQ]);

fn check(analysis: &Analysis<'_>, allocator: &mut RangeAllocator<'_>, findings: &mut Findings<'_>) {
    let subnet_of = |range: &SubnetRange<'_>| &analysis.inventory()[range.subnet];
    for resolved in analysis.networks() {
        if resolved.subnets.len() > 1 {
            findings
                .undecided_if_unknown(&resolved.network.resource, resolved.subnet_unknown_cause);
        }
        let conflicts = resolved
            .subnet_ranges
            .conflicts(|range| analysis.runs().root_and_run(subnet_of(range).resource.run));
        for (outer, mut inside) in conflicts {
            let own = subnet_of(outer);
            inside.retain(|inner| {
                are_distinct(
                    (&own.resource, &own.name),
                    (&subnet_of(inner).resource, &subnet_of(inner).name),
                )
            });
            inside.stable_sort_by_key(|inner| subnet_of(inner).resource.uncertain.is_some());
            // Move the one that clears the most: the outer one, if it holds several. But what is
            // deployed stays if it can, and all the more if no root declares it.
            let inertia = |range: &SubnetRange<'_>| {
                let resource = &subnet_of(range).resource;
                (
                    resource.twin.is_some(),
                    analysis.inventory().is_only_in_azure(resource),
                )
            };
            let lighter = inside.iter().find(|inner| inertia(inner) < inertia(outer));
            let (to_move, others) = match inside[..] {
                [] => continue,
                _ if let Some(&inner) = lighter => (inner, vec![outer]),
                [inner] if inertia(inner) == inertia(outer) => (inner, vec![outer]),
                _ => (outer, inside),
            };
            let message = match others[..] {
                [other] => format!(
                    "the subnet {} overlaps the subnet {}",
                    to_move.range, other.range
                ),
                _ => format!(
                    "the subnet {} overlaps {} other subnets",
                    to_move.range,
                    Grouped(others.len() as u64)
                ),
            };
            let mut finding = FindingBuilder::error(message)
                .at(
                    to_move.range.origin,
                    subnet_of(to_move).resource.address.clone(),
                )
                .only_if_exists(&subnet_of(others[0]).resource)
                .affecting_runs(resolved.aks_run);
            if others.len() > 1 {
                finding = finding.over_limit(others.len() as u64, 0);
            }
            for other in others.iter().take(MAX_LABELS) {
                let resource = &subnet_of(other).resource;
                finding = finding
                    .also(other.range.origin, resource.address.clone())
                    .affecting_runs([resource.run]);
            }
            let finding = move_subnet(
                finding,
                allocator,
                to_move.subnet,
                to_move.range,
                to_move.range.net.prefix_len(),
                "",
            );
            findings.report(&subnet_of(to_move).resource, finding);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    fn beside(prefix: &str, change: impl FnOnce(&mut Model)) -> Outcome {
        RULE.on(|m| {
            m.node_subnet("10.64.0.0/22");
            m.add_subnet(prefix);
            change(m);
        })
    }

    #[test]
    fn neighbours_may_touch() {
        let outcomes =
            ["10.64.3.248/29", "10.64.0.0/22", "10.64.4.0/29"].map(|prefix| beside(prefix, |_| ()));
        assert_eq!(outcomes, [Error, Error, Pass]);
    }

    #[test]
    fn an_unknown_or_uncertain_subnet_is_undecided() {
        assert_eq!(beside("", |m| m.subnet().prefixes = unknown()), Undecided);
        assert_eq!(
            beside("10.64.0.0/24", |m| m.subnet().resource.uncertain =
                Some(unknown_cause())),
            Undecided
        );
    }

    #[test]
    fn other_roots_count_but_not_other_environments() {
        let outcomes = ["first", "second"].map(|root| {
            RULE.on(|m| {
                m.node_subnet("10.64.0.0/22");
                for (root, environment) in [("first", "dev"), (root, "prod")] {
                    m.run(root, Some(environment));
                    m.add_subnet("10.64.4.0/24");
                }
            })
        });
        assert_eq!(outcomes, [Pass, Error]);
    }

    #[test]
    fn a_subnet_over_several_gets_one_finding() {
        let finding = RULE.finding(|m| {
            m.node_subnet("10.64.0.0/22");
            m.add_subnet("10.64.1.0/24");
            m.add_subnet("10.64.2.0/24");
        });
        assert_eq!(
            finding.message,
            "the subnet 10.64.0.0/22 overlaps 2 other subnets"
        );
        assert_eq!(
            finding.help,
            "before the first apply, use 10.64.4.0/22, which is free (recreate)"
        );
    }
}
