use ipnet::IpNet;

use super::shared::cluster_range::{ClusterRange, Purpose};
use super::shared::prelude::*;
use crate::limits::{WIDEST_IPV6_SERVICE_LENGTH, WIDEST_SERVICE_LENGTH};

pub(super) const RULE: BuiltIn = BuiltIn::allocating(INFO, check).refusal();

const INFO: RuleInfo = RuleInfo::new(
    "service-cidr",
    Severity::Error,
    "A cluster's service CIDR overlaps its network, or is too wide.",
)
.explained(
    "The service CIDR holds the virtual addresses of Kubernetes services, and needs no subnet of \
     its own. It must not overlap any subnet of the cluster's VNet; Azure checks that again at \
     each upgrade. When unset it is 10.0.0.0/16, in your own VNet too, where it often collides. It \
     must be smaller than a /12, and for IPv6 a /108 at most.\n\n\
     It is a warning if it overlaps unused space of the VNet, a peered VNet or public addresses: \
     pods cannot reach hosts there. Of a VNet that is defined elsewhere, only the subnets that the \
     configuration names are checked.",
)
.examples(
    in_network!("10.0.0.0/16", [subnet!("nodes", "10.0.1.0/24")], 3),
    concat!(
        network!("main", "10.0.0.0/16"),
        subnet!("nodes", "10.0.1.0/24"),
        cluster!(
            [
                "node_count     = 3",
                "vnet_subnet_id = azurerm_subnet.nodes.id"
            ],
            profile!(
                "network_plugin = \"azure\"",
                "service_cidr   = \"172.20.0.0/16\"",
                "dns_service_ip = \"172.20.0.10\""
            ),
        ),
    ),
)
.refused_with(&["ServiceCidrOverlapExistingSubnetsCidr"])
.stated_in(&[source::IP_PLANNING, source::DUAL_STACK]);

fn check(analysis: &Analysis<'_>, allocator: &mut RangeAllocator<'_>, findings: &mut Findings<'_>) {
    for resolved in analysis.clusters() {
        for service in ClusterRange::all(findings, resolved, Purpose::Services) {
            if let Some(finding) = too_wide(&service).or_else(|| service.overlaps_subnet(analysis))
            {
                service.report(allocator, findings, finding);
            } else if !service.is_reserved() {
                findings.undecided_if_unknown(
                    &resolved.cluster.resource,
                    service.subnet_unknown_cause(analysis),
                );
                let overlap = service.hides_hosts(analysis);
                if let Some(finding) = overlap.or_else(|| at_the_limit(&service)) {
                    service.report(allocator, findings, finding);
                }
            }
        }
    }
}

fn too_wide(service: &ClusterRange<'_>) -> Option<FindingBuilder> {
    match service.range.net {
        _ if !service.is_too_wide() => None,
        IpNet::V4(_) => Some(service.problem(
            Severity::Error,
            &format!("is too wide; it must be smaller than a /{WIDEST_SERVICE_LENGTH}"),
        )),
        IpNet::V6(net) => {
            let fitting = format!("{}/{WIDEST_IPV6_SERVICE_LENGTH}", net.network());
            let finding = service.problem(
                Severity::Error,
                &format!("is wider than a /{WIDEST_IPV6_SERVICE_LENGTH}"),
            );
            Some(finding.propose([service.replaced_by(&fitting)], format!("use {fitting}")))
        }
    }
}

/// The documentation rules out a /12, but no refusal of one is on record.
fn at_the_limit(service: &ClusterRange<'_>) -> Option<FindingBuilder> {
    let is_at_limit = service.range.ipv4()?.prefix_len() == WIDEST_SERVICE_LENGTH;
    is_at_limit.then(|| {
        service.problem(
            Severity::Warning,
            &format!("should be smaller than a /{WIDEST_SERVICE_LENGTH}"),
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    /// The outcome for `service` in a network of 10.64.0.0/16 with two subnets and a hub.
    fn with(service: &str) -> Outcome {
        RULE.on(|m| {
            m.add_network("10.64.0.0/16");
            m.node_subnet("10.64.0.0/24");
            m.add_subnet("10.64.1.0/24");
            m.peer("10.100.0.0/20");
            m.profile().service_cidrs = ranges([service]);
        })
    }

    #[test]
    fn any_subnet_is_an_error_and_other_space_a_warning() {
        let outcomes = [
            "10.64.1.128/25",
            "10.64.2.0/24",
            "10.100.0.0/16",
            "10.65.0.0/16",
            "11.0.0.0/24",
        ]
        .map(with);
        assert_eq!(outcomes, [Error, Warning, Warning, Pass, Warning]);
    }

    #[test]
    fn it_is_smaller_than_a_12() {
        assert_eq!(
            ["10.0.0.0/11", "10.0.0.0/12", "10.0.0.0/13"].map(with),
            [Error, Warning, Pass]
        );
        assert_eq!(["fd00::/107", "fd00::/108"].map(with), [Error, Pass]);
    }

    #[test]
    fn the_default_collides_and_a_free_range_is_offered() {
        let finding = RULE.finding(|m| {
            m.add_network("10.0.0.0/16");
            m.node_subnet("10.0.1.0/24");
            m.peer("172.24.0.0/16");
        });
        assert_eq!(
            finding.message,
            "the default service CIDR 10.0.0.0/16 overlaps the subnet 10.0.1.0/24"
        );
        assert!(finding.help.starts_with(
            "set `service_cidr` to 172.25.0.0/16 and `dns_service_ip` to 172.25.0.10"
        ));
    }

    #[test]
    fn the_network_that_aks_makes_counts() {
        let outcomes = ["10.224.0.0/24", "10.225.0.0/16", "10.240.0.0/16"]
            .map(|range| RULE.on(|m| m.profile().service_cidrs = ranges([range])));
        assert_eq!(outcomes, [Error, Warning, Pass]);
    }

    #[test]
    fn an_unknown_subnet_matters_only_where_the_network_may_reach() {
        let outcomes = [ranges(["10.64.0.0/16"]), unknown()].map(|space| {
            RULE.on(|m| {
                m.node_subnet("");
                (m.subnet().prefixes, m.network().address_space) = (unknown(), space);
            })
        });
        assert_eq!(outcomes, [Pass, Undecided]);
        assert_eq!(
            RULE.on(|m| m.profile().service_cidrs = unknown()),
            Undecided
        );
    }
}
