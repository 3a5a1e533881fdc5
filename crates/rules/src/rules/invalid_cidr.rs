use ipnet::IpNet;

use super::shared::prelude::*;
use crate::analysis::{Flaw, RangeList};
use crate::limits::{IPV6_SUBNET_LENGTH, SUBNET_LENGTHS};

pub(super) const RULE: BuiltIn = BuiltIn::new(INFO, check);

const INFO: RuleInfo = RuleInfo::new(
    "invalid-cidr",
    Severity::Error,
    "A range is not one that Azure accepts.",
)
.explained(
    "A range is an address and a prefix length, and starts on a multiple of its size: \
     10.0.1.0/22 does not, since a /22 starts at 10.0.0.0 or 10.0.4.0. An IPv4 subnet is a /29 to \
     a /2, and an IPv6 subnet a /64. The provider does not check this, so the plan succeeds and \
     the apply fails.\n\n\
     The rule covers a cluster's own ranges, its VNet and those peered with it, and their subnets.",
)
.examples(
    in_network!("10.64.0.0/16", [subnet!("nodes", "10.64.1.0/22")], 3),
    in_network!("10.64.0.0/16", [subnet!("nodes", "10.64.4.0/22")], 3),
)
.refused_with(&["InvalidCIDRNotation", "InvalidAddressPrefixFormat"])
.stated_in(&[source::VNET_FAQ]);

fn check(analysis: &Analysis<'_>, findings: &mut Findings<'_>) {
    let mut report = |resource: &Resource, ranges: &RangeList<'_>, run| {
        for &(text, origin, flaw) in &ranges.flawed {
            findings.report(resource, describe(text, origin, flaw).concerning(run));
        }
    };
    for figures in analysis.clusters() {
        for ranges in [&figures.pod_ranges, &figures.service_ranges] {
            report(&figures.cluster.resource, ranges, None);
        }
    }
    let inventory = analysis.inventory();
    for figures in analysis.networks() {
        report(&figures.network.resource, &figures.space, figures.aks_run);
        for &id in &figures.subnets {
            report(
                &inventory[id].resource,
                analysis.prefixes(id),
                figures.aks_run,
            );
        }
    }
    for (id, run) in analysis.used_subnets() {
        if inventory[id].network.value().is_none() {
            report(&inventory[id].resource, analysis.prefixes(id), Some(run));
        }
    }
}

fn describe(text: &str, origin: &Origin, flaw: Flaw) -> Draft {
    let draft = |fault: &str, label: &str| {
        Draft::error(format!("\"{text}\" {fault}")).at(Some(origin), label)
    };
    match flaw {
        Flaw::Malformed => draft("is not a CIDR range", "malformed")
            .advise("write an address and a prefix length, such as \"10.1.0.0/24\""),
        Flaw::HostBits(start) => {
            let fault = format!("does not start on a /{} boundary", start.prefix_len());
            draft(&fault, "has host bits set").replace(
                Some(origin),
                start,
                format!("use {start}, which holds that address"),
            )
        }
        Flaw::Length(net) => {
            let (widest, narrowest) = match net {
                IpNet::V4(_) => SUBNET_LENGTHS.into_inner(),
                IpNet::V6(_) => (IPV6_SUBNET_LENGTH, IPV6_SUBNET_LENGTH),
            };
            let length = net.prefix_len().clamp(widest, narrowest);
            let fitting = IpNet::new(net.addr(), length).unwrap_or(net).trunc();
            let bound = if length < net.prefix_len() {
                "smaller"
            } else {
                "larger"
            };
            draft(
                &format!("is {bound} than a /{length}, which no subnet can be"),
                "the wrong size",
            )
            .replace(
                Some(origin),
                fitting,
                format!("use a /{length}, such as {fitting}"),
            )
        }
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
        let flawed = [
            "10.64.1.0/22",
            "10.64.0.0/30",
            "fd00::/63",
            "10.64.0.0",
            "10.64.256.0/24",
            "",
        ];
        assert_eq!(flawed.map(with), [Error; 6]);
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
