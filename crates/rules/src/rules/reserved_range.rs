use akslint_model::NetworkId;
use ipnet::Ipv4Net;
use rustc_hash::FxHashSet;

use super::shared::cluster_range::{ClusterRange, Purpose};
use super::shared::prelude::*;
use super::shared::subnet_remedies::move_subnet;
use crate::arithmetic::cidr;

pub(super) const RULE: BuiltIn = BuiltIn::allocating(INFO, check).refusal();

const INFO: RuleInfo = RuleInfo::new(
    "reserved-range",
    Severity::Error,
    "A range overlaps one that AKS or Azure keeps for itself.",
)
.explained(
    "AKS keeps 169.254.0.0/16, 172.30.0.0/16, 172.31.0.0/16 and 192.0.2.0/24. A pod CIDR, a \
     service CIDR or a subnet of the cluster must not touch them, so 172.16.0.0/12 will not do. \
     The rest of the cluster's VNet gets a warning if it does.\n\n\
     No VNet at all may touch 127.0.0.0/8, 168.63.129.16/32, 169.254.0.0/16, 224.0.0.0/4 or \
     255.255.255.255/32.",
)
.examples(
    in_network!("172.30.0.0/16", [subnet!("nodes", "172.30.0.0/24")], 3),
    in_network!("172.29.0.0/16", [subnet!("nodes", "172.29.0.0/24")], 3),
)
.stated_in(&[source::CNI, source::VNET_FAQ]);

fn check(analysis: &Analysis<'_>, allocator: &mut RangeAllocator<'_>, findings: &mut Findings<'_>) {
    for resolved in analysis.clusters() {
        for purpose in [Purpose::Pods, Purpose::Services] {
            for range in ClusterRange::all(findings, resolved, purpose) {
                if let Some(reserved) = cidr::reserved_in(range.range.net) {
                    range.report(
                        allocator,
                        findings,
                        range.problem(Severity::Error, &overlaps(reserved)),
                    );
                }
            }
        }
    }
    let reported = check_subnets(analysis, allocator, findings);
    for resolved in analysis
        .networks()
        .filter(|network| network.holds_aks && !reported.contains(&network.id))
    {
        for range in &resolved.space.valid {
            let Some(reserved) = cidr::reserved_in(range.net) else {
                continue;
            };
            let severity = if is_azures(reserved) {
                Severity::Error
            } else {
                Severity::Warning
            };
            let finding = FindingBuilder::new(
                severity,
                format!("the VNet's address space {range} {}", overlaps(reserved)),
            )
            .at(range.origin, "the VNet")
            .affecting_runs(resolved.aks_run)
            .suggest(format!("leave {reserved} out of the address space"));
            findings.report(&resolved.network.resource, finding);
        }
    }
}

/// Checks the subnets that AKS uses, and gives the networks of those that it reports.
fn check_subnets(
    analysis: &Analysis<'_>,
    allocator: &mut RangeAllocator<'_>,
    findings: &mut Findings<'_>,
) -> FxHashSet<NetworkId> {
    let mut reported = FxHashSet::default();
    for (id, run) in analysis.used_subnets() {
        let subnet = &analysis.inventory()[id];
        if let Some(unknown) = analysis.prefixes(id).unknown_cause {
            findings.undecided_in(subnet.resource.run, [run], &subnet.resource, unknown);
        }
        for &range in &analysis.prefixes(id).valid {
            let Some(reserved) = cidr::reserved_in(range.net) else {
                continue;
            };
            let finding =
                FindingBuilder::error(format!("the subnet {range} {}", overlaps(reserved)))
                    .at(range.origin, "AKS uses this subnet")
                    .affecting_runs([run]);
            let finding = move_subnet(finding, allocator, id, range, range.net.prefix_len(), "");
            findings.report(&subnet.resource, finding);
            reported.extend(subnet.network.value());
        }
    }
    reported
}

fn is_azures(reserved: Ipv4Net) -> bool {
    limits::AZURE_RESERVED.contains(&reserved)
}

fn overlaps(reserved: Ipv4Net) -> String {
    let owner = if is_azures(reserved) { "Azure" } else { "AKS" };
    format!("overlaps {reserved}, which {owner} reserves")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn any_overlap_counts() {
        let outcomes = [
            "172.29.0.0/16",
            "172.30.0.0/24",
            "172.16.0.0/12",
            "224.0.0.0/16",
        ]
        .map(|range| RULE.on(|m| m.profile().pod_cidrs = ranges([range])));
        assert_eq!(outcomes, [Pass, Error, Error, Error]);
        assert_eq!(
            RULE.on(|m| m.profile().service_cidrs = unknown()),
            Undecided
        );
    }

    #[test]
    fn the_rest_of_the_network_only_warns() {
        let severities = ["172.16.0.0/24", "172.31.0.0/24"].map(|prefix| {
            let finding = RULE.finding(|m| {
                m.add_network("172.16.0.0/12");
                m.node_subnet(prefix);
            });
            finding.severity
        });
        assert_eq!(severities, [Severity::Warning, Severity::Error]);
    }
}
