use std::net::IpAddr;

use ipnet::{IpNet, Ipv4Net};

use super::shared::prelude::*;
use crate::analysis::Range;
use crate::arithmetic::cidr;

pub(super) const RULE: BuiltIn = BuiltIn::new(INFO, check).refusal();

const INFO: RuleInfo = RuleInfo::new(
    "dns-service-ip",
    Severity::Error,
    "A cluster's DNS address does not go with its service CIDR.",
)
.explained(
    "The address of the cluster's DNS service lies in the service CIDR. It cannot be one of the \
     first two, which are the range itself and the `kubernetes` service; the tenth is customary. \
     `service_cidr` and `dns_service_ip` are set together or not at all, which the provider checks \
     only during the apply.",
)
.examples(
    cluster!(
        ["node_count = 3"],
        profile!(
            "network_plugin = \"azure\"",
            "service_cidr   = \"172.20.0.0/16\"",
            "dns_service_ip = \"10.0.0.10\""
        )
    ),
    cluster!(
        ["node_count = 3"],
        profile!(
            "network_plugin = \"azure\"",
            "service_cidr   = \"172.20.0.0/16\"",
            "dns_service_ip = \"172.20.0.10\""
        )
    ),
)
.refused_with(&["DnsServiceIpOutOfServiceCidr"])
.stated_in(&[source::IP_PLANNING, source::KUBENET]);

fn check(analysis: &Analysis<'_>, findings: &mut Findings<'_>) {
    for resolved in analysis.clusters() {
        let (resource, setting) = (
            &resolved.cluster.resource,
            &resolved.cluster.network.dns_service_ip,
        );
        let services = &resolved.service_ranges;
        findings.undecided_if_unknown(resource, setting.unknown().or(services.unknown_cause));
        if setting.unknown().is_some() || !services.is_complete() {
            continue;
        }
        let Some((net, range)) = services.ipv4().next() else {
            continue;
        };
        let problem = match setting.value().filter(|text| !text.is_empty()) {
            Some(text) => misplaced(resolved, text, net, range),
            None => missing(resolved, net, range),
        };
        if let Some(finding) = problem {
            findings.report(resource, finding);
        }
    }
}

fn missing(
    resolved: &ResolvedCluster<'_>,
    net: Ipv4Net,
    range: Range<'_>,
) -> Option<FindingBuilder> {
    // Without azurerm's check, Azure falls back to 10.0.0.10, which works if the range holds it.
    let holds_default = net.contains(&cidr::dns_address(limits::DEFAULT_SERVICE_CIDR));
    if holds_default
        && !is_for_azurerm(
            &resolved.cluster.resource,
            &resolved.cluster.network.service_cidrs,
        )
    {
        return None;
    }
    let finding = FindingBuilder::error(format!(
        "the service CIDR {net} is set without a DNS address"
    ));
    let name = resolved.cluster.resource.name_of(Field::DnsServiceIp);
    let remedy = format!("set `{name}` to {}", cidr::dns_address(net));
    Some(
        finding
            .at(Some(range.origin?), "the two are set together")
            .propose_value(
                &resolved.cluster.resource,
                Field::DnsServiceIp,
                cidr::dns_address(net).to_string(),
                remedy,
            ),
    )
}

fn misplaced(
    resolved: &ResolvedCluster<'_>,
    text: &str,
    net: Ipv4Net,
    range: Range<'_>,
) -> Option<FindingBuilder> {
    let setting = &resolved.cluster.network.dns_service_ip;
    let (name, origin) = (
        attribute_name(setting, Field::DnsServiceIp),
        setting.origin(),
    );
    let address = text.parse::<IpAddr>().ok();
    let mut ranges = resolved.service_ranges.valid.iter().map(|range| range.net);
    let home = address.and_then(|address| ranges.find(|net| net.contains(&address)));

    let problem = match (address, home) {
        (None, _) => "is not an IP address".to_owned(),
        _ if range.origin.is_none()
            && (home.is_none() || is_for_azurerm(&resolved.cluster.resource, setting)) =>
        {
            let finding = FindingBuilder::error(format!("`{name}` is set without a service CIDR"));
            let finding = finding.at(origin, "the two are set together");
            let range = resolved.cluster.resource.name_of(Field::ServiceCidr);
            return Some(
                finding
                    .suggest(format!("set `{range}` to a range that holds {text}"))
                    .propose_value(
                        &resolved.cluster.resource,
                        Field::DnsServiceIp,
                        Literal::Null,
                        format!("unset `{name}`"),
                    ),
            );
        }
        (_, None) => format!("lies outside the service CIDR {net}"),
        (Some(IpAddr::V4(address)), Some(IpNet::V4(home)))
            if address.to_bits() - home.network().to_bits() < 2 =>
        {
            format!("is one of the first two of the service CIDR {home}, which are taken")
        }
        _ => return None,
    };
    let better = cidr::dns_address(net);
    let finding = FindingBuilder::error(format!("the DNS address {text} {problem}"))
        .at(origin, "the DNS address")
        .also(range.origin, "the service CIDR");
    Some(finding.propose_value(
        &resolved.cluster.resource,
        Field::DnsServiceIp,
        better.to_string(),
        format!("set `{name}` to {better}"),
    ))
}

#[cfg(test)]
mod tests {
    use akslint_model::Ranges;

    use super::*;
    use crate::testing::*;

    fn with(services: Ranges, address: Setting<String>) -> Outcome {
        RULE.on(|m| (m.profile().service_cidrs, m.profile().dns_service_ip) = (services, address))
    }

    #[test]
    fn it_lies_in_the_range_past_the_first_two() {
        let addresses = [
            "10.1.0.0",
            "10.1.0.1",
            "10.1.0.2",
            "10.1.1.1",
            "10.2.0.10",
            "10.1.0.10/32",
        ];
        let outcomes = addresses.map(|address| with(ranges(["10.1.0.0/16"]), set(address)));
        assert_eq!(outcomes, [Error, Error, Pass, Pass, Error, Error]);
    }

    #[test]
    fn the_two_are_set_together() {
        assert_eq!(with(ranges(["10.0.0.0/16"]), Setting::Unset), Error);
        assert_eq!(with(Setting::Unset, set("10.0.0.10")), Error);
        assert_eq!(with(Setting::Unset, Setting::Unset), Pass);
    }

    #[test]
    fn an_unknown_half_is_not_missing() {
        assert_eq!(with(unknown(), set("10.1.0.10")), Undecided);
        assert_eq!(with(ranges(["10.1.0.0/16"]), unknown()), Undecided);
    }
}
