use ipnet::IpNet;

use super::shared::prelude::*;
use super::shared::subnet_remedies::move_subnet;
use crate::analysis::{CidrError, Range};
use crate::limits::{IPV6_SUBNET_LENGTH, SUBNET_LENGTHS};

pub(super) const RULE: BuiltIn = BuiltIn::allocating(INFO, check).refusal();

const INFO: RuleInfo = RuleInfo::new(
    "invalid-cidr",
    Severity::Error,
    "A range is not one that Azure accepts.",
)
.explained(
    "A range is an address and a prefix length, and starts on a multiple of its size: \
     10.0.1.0/22 does not, since a /22 starts at 10.0.0.0 or 10.0.4.0. An IPv4 subnet is a /29 to \
     a /2, and an IPv6 subnet a /64. The provider does not check this, so the plan succeeds and \
     the apply fails. Only a cluster's IPv6 pod or service range may start anywhere.\n\n\
     The rule covers a cluster's own ranges, its VNet and those peered with it, and their subnets.",
)
.examples(
    in_network!("10.64.0.0/16", [subnet!("nodes", "10.64.1.0/22")], 3),
    in_network!("10.64.0.0/16", [subnet!("nodes", "10.64.4.0/22")], 3),
)
.refused_with(&["InvalidCIDRNotation", "InvalidAddressPrefixFormat"])
.stated_in(&[source::VNET_FAQ]);

fn check(analysis: &Analysis<'_>, allocator: &mut RangeAllocator<'_>, findings: &mut Findings<'_>) {
    let inventory = analysis.inventory();
    let of_clusters = analysis.clusters().iter().flat_map(|resolved| {
        [
            (&resolved.pod_ranges, Field::PodCidr),
            (&resolved.service_ranges, Field::ServiceCidr),
        ]
        .map(|(ranges, field)| (&resolved.cluster.resource, field, ranges, None))
    });
    let of_networks = analysis.networks().map(|resolved| {
        (
            &resolved.network.resource,
            Field::AddressSpace,
            &resolved.space,
            resolved.aks_run,
        )
    });
    for (resource, field, ranges, run) in of_clusters.chain(of_networks) {
        for &(text, origin, error) in &ranges.invalid {
            let (finding, nearest) = describe(text, origin, error);
            findings.report(
                resource,
                suggest_nearest(finding, (resource, field), origin, nearest).affecting_runs(run),
            );
        }
    }

    let in_networks = analysis
        .networks()
        .flat_map(|resolved| resolved.subnets.iter().map(|&id| (id, resolved.aks_run)));
    let used = analysis.used_subnets().into_iter();
    let elsewhere = used.filter(|&(id, _)| inventory[id].network.value().is_none());
    for (id, run) in in_networks.chain(elsewhere.map(|(id, run)| (id, Some(run)))) {
        let network = inventory[id]
            .network
            .value()
            .map(|&network| analysis.network(network));
        let is_taken = |&net: &IpNet| {
            network.is_some_and(|network| network.subnet_ranges.overlapping(net).next().is_some())
        };
        for &(text, origin, error) in &analysis.prefixes(id).invalid {
            let (finding, nearest) = describe(text, origin, error);
            let finding = match nearest.filter(is_taken) {
                Some(net) => {
                    let origin = Some(origin);
                    move_subnet(
                        finding,
                        allocator,
                        id,
                        Range { net, origin },
                        net.prefix_len(),
                        "",
                    )
                }
                None => suggest_nearest(
                    finding,
                    (&inventory[id].resource, Field::AddressPrefixes),
                    origin,
                    nearest,
                ),
            };
            findings.report(&inventory[id].resource, finding.affecting_runs(run));
        }
    }
}

/// The finding without its remedy, and the nearest range that is valid.
fn describe(text: &str, origin: &Origin, error: CidrError) -> (FindingBuilder, Option<IpNet>) {
    let (problem, label, nearest) = match error {
        CidrError::Malformed => ("is not a CIDR range".to_owned(), "malformed", None),
        CidrError::HostBits(start) => {
            let problem = format!("does not start on a /{} boundary", start.prefix_len());
            (problem, "has host bits set", Some(start))
        }
        CidrError::Length(net) => {
            let (widest, narrowest) = match net {
                IpNet::V4(_) => SUBNET_LENGTHS.into_inner(),
                IpNet::V6(_) => (IPV6_SUBNET_LENGTH, IPV6_SUBNET_LENGTH),
            };
            let length = net.prefix_len().clamp(widest, narrowest);
            let bound = if length < net.prefix_len() {
                "smaller"
            } else {
                "larger"
            };
            let problem = format!("is {bound} than a /{length}, which no subnet can be");
            (
                problem,
                "the wrong size",
                IpNet::new(net.addr(), length).ok().map(|net| net.trunc()),
            )
        }
    };
    (
        FindingBuilder::error(format!("\"{text}\" {problem}")).at(Some(origin), label),
        nearest,
    )
}

fn suggest_nearest(
    finding: FindingBuilder,
    (resource, field): (&Resource, Field),
    origin: &Origin,
    nearest: Option<IpNet>,
) -> FindingBuilder {
    match nearest {
        Some(net) => finding.propose(
            [Amendment::replace(
                resource,
                field,
                Some(origin),
                net.to_string(),
            )],
            format!("use {net}, which holds that address"),
        ),
        None => finding.suggest("write an address and a prefix length, such as \"10.1.0.0/24\""),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    fn with(prefix: &str) -> Outcome {
        RULE.on(|m| _ = m.node_subnet(prefix))
    }

    #[test]
    fn a_subnet_is_aligned_and_of_a_size_that_azure_takes() {
        assert_eq!(
            ["10.64.4.0/22", "10.64.0.0/29", "fd00::/64"].map(with),
            [Pass; 3]
        );
        let invalid = [
            "10.64.1.0/22",
            "10.64.0.0/30",
            "fd00::/63",
            "10.64.0.0",
            "10.64.256.0/24",
            "",
        ];
        assert_eq!(invalid.map(with), [Error; 6]);
    }

    #[test]
    fn the_remedy_avoids_the_other_subnets() {
        let remedies = ["10.64.8.0/24", "10.64.0.0/24"].map(|other| {
            let finding = RULE.finding(|m| {
                m.node_subnet("10.64.1.0/22");
                m.add_subnet(other);
            });
            finding.remedies[0].message.clone()
        });
        assert!(
            remedies[0].contains("10.64.0.0/22") && remedies[1].contains("10.64.4.0/22"),
            "{remedies:?}"
        );
    }

    #[test]
    fn one_flaw_gets_one_finding() {
        let report = Model::new(|m| _ = m.node_subnet("10.0.0.1/29")).check();
        assert_eq!(errors(&report), ["invalid-cidr"]);
    }

    #[test]
    fn unknown_ranges_and_unrelated_networks_are_left_alone() {
        assert_eq!(RULE.on(|m| m.profile().pod_cidrs = unknown()), Pass);
        assert_eq!(RULE.on(|m| _ = m.add_subnet("10.64.1.0/22")), Pass);
    }
}
