//! A cluster's pod or service range: what it collides with, and where it could go.

use std::net::Ipv4Addr;
use std::sync::Arc;

use ipnet::Ipv4Net;

use super::prelude::*;
use crate::analysis::{POD_SEARCH_START, Range, SubnetRange};
use crate::arithmetic::cidr;

/// Where the search for a free service range starts: away from the 10.0.0.0/8 that VNets favour.
const SERVICE_SEARCH_START: Ipv4Addr = Ipv4Addr::new(172, 24, 0, 0);
/// The prefix length of AKS's default ranges. No wider one is proposed without need.
const USUAL_LENGTH: u8 = 16;
const NARROWEST_SERVICE_LENGTH: u8 = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Pods,
    Services,
}

#[derive(Clone, Copy)]
pub(crate) struct ClusterRange<'a> {
    cluster: &'a ResolvedCluster<'a>,
    purpose: Purpose,
    pub(crate) range: Range<'a>,
}

impl<'a> ClusterRange<'a> {
    /// The valid ranges that `cluster` has for `purpose`. If any is unknown, or may go unused, the
    /// check is undecided.
    pub(crate) fn all(
        findings: &mut Findings<'_>,
        cluster: &'a ResolvedCluster<'a>,
        purpose: Purpose,
    ) -> Vec<Self> {
        let resource = &cluster.cluster.resource;
        let ranges = match purpose {
            Purpose::Services => &cluster.service_ranges,
            Purpose::Pods if findings.decide(resource, cluster.uses_pod_cidr()) => {
                &cluster.pod_ranges
            }
            Purpose::Pods => return Vec::new(),
        };
        findings.undecided_if_unknown(resource, ranges.unknown_cause);
        ranges
            .valid
            .iter()
            .map(|&range| Self {
                cluster,
                purpose,
                range,
            })
            .collect()
    }

    /// `the default service CIDR 10.0.0.0/16`.
    pub(crate) fn title(&self) -> String {
        let default = if self.range.origin.is_none() {
            "default "
        } else {
            ""
        };
        format!("the {default}{} {}", self.noun(), self.range)
    }

    fn noun(&self) -> &'static str {
        match self.purpose {
            Purpose::Pods => "pod CIDR",
            Purpose::Services => "service CIDR",
        }
    }

    fn field(&self) -> Field {
        match self.purpose {
            Purpose::Pods => Field::PodCidr,
            Purpose::Services => Field::ServiceCidr,
        }
    }

    pub(crate) fn replaced_by(&self, range: &str) -> Amendment {
        Amendment::replace(
            &self.cluster.cluster.resource,
            self.field(),
            self.range.origin,
            range,
        )
    }

    fn attribute(&self) -> &str {
        self.range
            .origin
            .and_then(|origin| origin.attribute.as_deref())
            .unwrap_or(self.cluster.cluster.resource.name_of(self.field()))
    }

    /// A finding that points at the range. `is_wrong` completes its message, as in "overlaps the
    /// subnet 10.0.1.0/24".
    pub(crate) fn problem(&self, severity: Severity, is_wrong: &str) -> FindingBuilder {
        let finding = FindingBuilder::new(severity, format!("{} {is_wrong}", self.title()));
        match self.range.origin {
            Some(_) => finding.at(self.range.origin, format!("the {}", self.noun())),
            None => finding
                .labelled(format!("sets no `{}`", self.attribute()))
                .assuming_default(self.attribute(), self.range),
        }
    }

    /// Adds a free range as the remedy, and reports `finding`.
    pub(crate) fn report(
        &self,
        allocator: &mut RangeAllocator<'_>,
        findings: &mut Findings<'_>,
        finding: FindingBuilder,
    ) {
        self.report_with(allocator, findings, finding, false);
    }

    /// As [`Self::report`], for a range that is only too small and so may be widened in place.
    pub(crate) fn report_too_small(
        &self,
        allocator: &mut RangeAllocator<'_>,
        findings: &mut Findings<'_>,
        finding: FindingBuilder,
    ) {
        self.report_with(allocator, findings, finding, true);
    }

    fn report_with(
        &self,
        allocator: &mut RangeAllocator<'_>,
        findings: &mut Findings<'_>,
        finding: FindingBuilder,
        may_widen: bool,
    ) {
        let finding = match self.range.ipv4() {
            Some(current) => self.suggest_free_range(allocator, current, may_widen, finding),
            None => finding,
        };
        findings.report(&self.cluster.cluster.resource, finding);
    }

    fn suggest_free_range(
        &self,
        allocator: &mut RangeAllocator<'_>,
        current: Ipv4Net,
        may_widen: bool,
        finding: FindingBuilder,
    ) -> FindingBuilder {
        let nodes = self.cluster.nodes.required();
        let usual = current.prefix_len().max(USUAL_LENGTH);
        let (length, from) = match self.purpose {
            Purpose::Pods => (
                usual.min(cidr::smallest_pod_range(nodes.lower_bound()).unwrap_or(0)),
                POD_SEARCH_START,
            ),
            Purpose::Services => (usual.min(NARROWEST_SERVICE_LENGTH), SERVICE_SEARCH_START),
        };

        let free = allocator.around_cluster(self.cluster, |space| {
            let widened = may_widen.then(|| space.widen(current, length)).flatten();
            widened.or_else(|| space.take(length, from))
        });
        let name = self.attribute();
        let Some(free) = free else {
            return finding.suggest(format!(
                "before the first apply, set `{name}` to a /{length} that your networks do not use"
            ));
        };
        let dns = &self.cluster.cluster.network.dns_service_ip;
        let mut remedy = format!("set `{name}` to {free}");
        let mut amendments = vec![self.replaced_by(&free.to_string())];
        if self.purpose == Purpose::Services {
            let address = cidr::dns_address(free);
            remedy = format!(
                "{remedy} and `{}` to {address}",
                input_name(&self.cluster.cluster.resource, dns, Field::DnsServiceIp)
            );
            amendments.push(Amendment::set(
                &self.cluster.cluster.resource,
                Field::DnsServiceIp,
                address.to_string(),
            ));
        }
        let caveat = if self.cluster.has_managed_network() {
            ""
        } else {
            ", if your other networks leave that free"
        };
        finding.propose(amendments, remedy + caveat)
    }

    /// Whether it is a service range that is wider than AKS accepts.
    pub(crate) fn is_too_wide(&self) -> bool {
        let widest = match self.range.ipv4() {
            Some(_) => limits::WIDEST_SERVICE_LENGTH,
            None => limits::WIDEST_IPV6_SERVICE_LENGTH,
        };
        self.purpose == Purpose::Services && self.range.net.prefix_len() < widest
    }

    /// Whether `reserved-range` reports it.
    pub(crate) fn is_reserved(&self) -> bool {
        cidr::reserved_in(self.range.net).is_some()
    }

    /// The error for overlapping a subnet of the cluster's network.
    pub(crate) fn overlaps_subnet(&self, analysis: &Analysis<'_>) -> Option<FindingBuilder> {
        let (cluster, net, inventory) = (self.cluster, self.range.net, analysis.inventory());
        if cluster.has_managed_network() && cidr::overlap(net, limits::MANAGED_SUBNET) {
            let problem = format!(
                "overlaps {}, the subnet that AKS makes for the nodes",
                limits::MANAGED_SUBNET
            );
            return Some(self.problem(Severity::Error, &problem));
        }
        let own = cluster
            .subnets
            .iter()
            .flat_map(|&subnet| analysis.ranges_of(subnet));
        let own = own.filter(|subnet| cidr::overlap(subnet.range.net, net));
        let networks = cluster.networks.iter().map(|&id| analysis.network(id));
        let others = networks
            .flat_map(|network| network.subnet_ranges.overlapping(net))
            .map(|(_, subnet)| *subnet);
        let resource_of = |subnet: &SubnetRange<'_>| &inventory[subnet.subnet].resource;
        let mut hits = own.chain(others.filter(|subnet| {
            analysis
                .runs()
                .coexist(resource_of(subnet).run, cluster.cluster.resource.run)
        }));

        let first = hits.next()?;
        let hit = std::iter::once(first)
            .chain(hits)
            .find(|subnet| resource_of(subnet).uncertain.is_none())
            .unwrap_or(first);
        let finding = self.problem(
            Severity::Error,
            &format!("overlaps the subnet {}", hit.range),
        );
        Some(
            finding
                .also(hit.range.origin, "the subnet")
                .only_if_exists(resource_of(&hit)),
        )
    }

    /// The warning for covering addresses that pods may need to reach.
    pub(crate) fn hides_hosts(&self, analysis: &Analysis<'_>) -> Option<FindingBuilder> {
        self.overlaps_network(analysis)
            .or_else(|| self.in_public_space())
    }

    /// The warning for overlapping the rest of the cluster's network, or a peered one.
    fn overlaps_network(&self, analysis: &Analysis<'_>) -> Option<FindingBuilder> {
        let (cluster, net) = (self.cluster, self.range.net);
        if cluster.has_managed_network() && cidr::overlap(net, limits::MANAGED_NETWORK) {
            let problem = format!(
                "overlaps {}, the VNet that AKS makes for the cluster",
                limits::MANAGED_NETWORK
            );
            return Some(self.problem(Severity::Warning, &problem));
        }
        let mut networks = cluster.networks.iter().map(|&id| analysis.network(id));
        let mut peers = networks
            .clone()
            .flat_map(|network| network.peer_ranges.overlapping(net));
        let run = cluster.cluster.resource.run;
        if let Some((_, peer)) =
            peers.find(|(_, peer)| analysis.runs().coexist(peer.peering.resource.run, run))
        {
            let problem = format!(
                "overlaps the peered VNet {}, so pods cannot reach it",
                peer.range
            );
            let finding = self
                .problem(Severity::Warning, &problem)
                .also(peer.range.origin, "the peered VNet");
            let peering = &peer.peering.resource;
            return Some(
                finding
                    .also_at(peering.location.clone(), "peered here")
                    .only_if_exists(peering),
            );
        }
        let space = networks.find_map(|network| {
            network
                .space
                .valid
                .iter()
                .find(|range| cidr::overlap(range.net, net))
        })?;
        let finding = self.problem(
            Severity::Warning,
            &format!("overlaps the VNet's address space {space}"),
        );
        Some(
            finding
                .also(space.origin, "the VNet")
                .with_note("no subnet is there yet, and none must ever be"),
        )
    }

    /// The cause, if a subnet that this range could overlap is unknown. The subnets of an external
    /// network that the configuration never names do not count.
    pub(crate) fn subnet_unknown_cause<'d>(
        &'d self,
        analysis: &'d Analysis<'_>,
    ) -> Option<&'d Arc<Unknown>> {
        let is_outside = |id| {
            let space = &analysis.network(id).space;
            space.is_complete()
                && !space
                    .valid
                    .iter()
                    .any(|range| cidr::overlap(range.net, self.range.net))
        };
        let subnets = self.cluster.subnets.iter();
        let subnets = subnets.filter(|&&id| {
            !analysis.inventory()[id]
                .network
                .value()
                .is_some_and(|&network| is_outside(network))
        });
        let networks = self.cluster.networks.iter().filter(|&&id| !is_outside(id));
        let of_subnets = subnets.filter_map(|&id| analysis.prefixes(id).unknown_cause);
        let of_networks = networks.filter_map(|&id| analysis.network(id).subnet_unknown_cause);
        of_subnets
            .chain(of_networks)
            .next()
            .or(self.cluster.subnet_unknown_cause.as_ref())
    }

    /// The warning for lying in public address space.
    fn in_public_space(&self) -> Option<FindingBuilder> {
        let net = self.range.ipv4()?;
        let is_private = limits::PRIVATE_RANGES
            .iter()
            .any(|private| private.contains(&net));
        (!is_private).then(|| {
            self.problem(
                Severity::Warning,
                "holds public addresses, which pods then cannot reach",
            )
        })
    }
}
