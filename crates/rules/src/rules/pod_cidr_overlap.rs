use super::shared::cluster_range::{ClusterRange, Purpose};
use super::shared::prelude::*;
use crate::arithmetic::cidr;

pub(super) const RULE: BuiltIn = BuiltIn::allocating(INFO, check).refusal();

const INFO: RuleInfo = RuleInfo::new(
    "pod-cidr-overlap",
    Severity::Error,
    "A cluster's pod CIDR overlaps its network or its service CIDR.",
)
.explained(
    "On Overlay and kubenet, pods take their addresses from the pod CIDR, which is 10.244.0.0/16 \
     when unset. It must not overlap any subnet of the cluster's VNet, or the service CIDR. \
     Clusters may share one.\n\n\
     It is a warning if it overlaps unused space of the VNet, a peered VNet or public addresses: \
     pods cannot reach hosts there.",
)
.examples(
    concat!(
        network!("main", "10.244.0.0/16"),
        subnet!("nodes", "10.244.0.0/24"),
        cluster!(
            [
                "node_count     = 3",
                "vnet_subnet_id = azurerm_subnet.nodes.id"
            ],
            profile!(
                "network_plugin      = \"azure\"",
                "network_plugin_mode = \"overlay\""
            ),
        ),
    ),
    concat!(
        network!("main", "10.244.0.0/16"),
        subnet!("nodes", "10.244.0.0/24"),
        cluster!(
            [
                "node_count     = 3",
                "vnet_subnet_id = azurerm_subnet.nodes.id"
            ],
            profile!(
                "network_plugin      = \"azure\"",
                "network_plugin_mode = \"overlay\"",
                "pod_cidr            = \"100.64.0.0/16\""
            ),
        ),
    ),
)
.refused_with(&[
    "NetworkProfileCIDROverlapVNET",
    "PodCidrOverlapExistingSubnetsCidr",
])
.stated_in(&[source::OVERLAY, source::KUBENET]);

fn check(analysis: &Analysis<'_>, allocator: &mut RangeAllocator<'_>, findings: &mut Findings<'_>) {
    for resolved in analysis.clusters() {
        for pods in ClusterRange::all(findings, resolved, Purpose::Pods) {
            let services = ClusterRange::all(findings, resolved, Purpose::Services);
            let service = services.into_iter().find(|service| {
                !service.is_too_wide() && cidr::overlap(service.range.net, pods.range.net)
            });
            if let Some(finding) = pods.overlaps_subnet(analysis) {
                pods.report(allocator, findings, finding);
            } else if let Some(service) = service {
                // Propose to move the range that the user wrote, and not one of AKS's defaults.
                let (to_move, other) = match pods.range.origin {
                    Some(_) => (pods, service),
                    None => (service, pods),
                };
                let finding =
                    to_move.problem(Severity::Error, &format!("overlaps {}", other.title()));
                to_move.report(
                    allocator,
                    findings,
                    finding.also(other.range.origin, "the other range"),
                );
            } else if !pods.is_reserved() {
                findings.undecided_if_unknown(
                    &resolved.cluster.resource,
                    pods.subnet_unknown_cause(analysis),
                );
                if let Some(finding) = pods.hides_hosts(analysis) {
                    pods.report(allocator, findings, finding);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    fn with(pods: &str, change: fn(&mut Model)) -> Outcome {
        RULE.on(|m| {
            m.node_subnet("10.64.0.0/24");
            m.profile().pod_cidrs = ranges([pods]);
            change(m);
        })
    }

    #[test]
    fn subnets_and_services_are_errors_and_other_space_a_warning() {
        let pods = [
            "10.64.0.0/16",
            "10.0.128.0/17",
            "10.65.0.0/16",
            "10.1.0.0/16",
            "100.64.0.0/10",
        ];
        assert_eq!(
            pods.map(|range| with(range, |_| ())),
            [Error, Error, Warning, Pass, Pass]
        );
    }

    #[test]
    fn a_service_cidr_that_is_too_wide_gets_one_finding() {
        let model = Model::new(|m| {
            m.profile().service_cidrs = ranges(["10.0.0.0/8"]);
            m.profile().dns_service_ip = set("10.0.0.10");
        });
        assert_eq!(errors(&model.check()), ["service-cidr"]);
    }

    #[test]
    fn a_range_that_is_sized_by_a_sensitive_count_is_withheld() {
        let is_withheld = [3, 300].map(|nodes| {
            let finding = RULE.finding(|m| {
                m.node_subnet("10.64.0.0/22");
                m.profile().pod_cidrs = ranges(["10.64.0.0/14"]);
                let mut origin = Origin::at(place());
                origin.sensitive = true;
                m.pool().node_count = Setting::Known(nodes, origin.into());
            });
            finding.remedies.is_empty()
        });
        assert_eq!(is_withheld, [false, true]);
    }

    #[test]
    fn a_flat_network_has_no_pod_cidr() {
        assert_eq!(with("10.64.0.0/16", Model::flat), Pass);
        assert_eq!(
            with("10.64.0.0/16", |m| m.profile().overlay = unknown()),
            Undecided
        );
    }

    #[test]
    fn a_service_cidr_in_the_default_pod_cidr_is_the_one_to_move() {
        let finding = RULE.finding(|m| m.profile().service_cidrs = ranges(["10.244.0.0/24"]));
        assert_eq!(
            finding.message,
            "the service CIDR 10.244.0.0/24 overlaps the default pod CIDR 10.244.0.0/16"
        );
    }
}
