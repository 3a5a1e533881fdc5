use std::collections::BTreeMap;

use akslint_model::{NetworkMode, RunId};

use super::shared::migration::{Migration, clusters_of};
use super::shared::pool_labels::largest_first;
use super::shared::prelude::*;
use crate::analysis::{Consumer, Share, SubnetLoad, SubnetRole};
use crate::arithmetic::{Demand, node_addresses};
use crate::limits::Limit;

pub(super) const RULE: BuiltIn = BuiltIn::new(INFO, check);

const INFO: RuleInfo = RuleInfo::new(
    "vnet-address-limit",
    Severity::Warning,
    "The pools of one VNet use more addresses than a VNet can have configured.",
)
.explained(
    "A VNet has 65,536 configured addresses at most, however large its range. On flat Azure CNI \
     that is about 260 nodes of 250 pods. Overlay takes one address for each node, and the pods of \
     static blocks do not count.\n\n\
     The sum covers the subnets that pools use, and the VNet that AKS makes for a cluster that \
     names no subnet.",
)
.examples(
    in_network!(
        "10.64.0.0/14",
        [subnet!("nodes", "10.64.0.0/15")],
        300,
        "max_pods       = 250"
    ),
    in_network!(
        "10.64.0.0/14",
        [subnet!("nodes", "10.64.0.0/15")],
        300,
        "max_pods       = 110"
    ),
)
.stated_in(&[source::IP_PLANNING, source::STATIC_BLOCKS]);

/// The configured addresses of one subnet.
#[derive(Clone)]
struct SubnetPart<'a> {
    load: &'a SubnetLoad<'a>,
    shares: Vec<&'a Share>,
    addresses: Amount,
}

impl<'a> SubnetPart<'a> {
    fn of(analysis: &Analysis<'_>, load: &'a SubnetLoad<'a>) -> Self {
        let is_configured = |share: &&Share| {
            let is_static = analysis
                .pool(share.pool)
                .modes
                .among(&[NetworkMode::StaticBlock]);
            share.role == SubnetRole::Nodes || is_static == Verdict::No
        };
        let shares: Vec<_> = load.shares.iter().filter(is_configured).collect();
        let wanted = &shares.iter().map(|share| share.steady()).sum::<Amount>() + &load.others;
        // `subnet-capacity` reports what does not fit the subnet, so count no more than it holds.
        let addresses = wanted.map(|addresses| addresses.min(load.usable.upper_bound()));
        Self {
            load,
            shares,
            addresses,
        }
    }
}

impl Consumer for SubnetPart<'_> {
    fn run(&self) -> RunId {
        self.load.run
    }

    fn add_to(&self, demand: &mut Demand) {
        demand.add_fixed(&self.addresses);
    }
}

fn check(analysis: &Analysis<'_>, findings: &mut Findings<'_>) {
    let mut networks: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for load in analysis.subnets() {
        if let Some(&network) = load.subnet.network.value() {
            networks
                .entry(network)
                .or_default()
                .push(SubnetPart::of(analysis, load));
        }
    }
    for (id, parts) in networks {
        let resource = &analysis.inventory()[id].resource;
        for scenario in analysis.runs().scenarios(Some(resource.run), parts) {
            let addresses = scenario
                .members
                .iter()
                .map(|part| part.addresses.clone())
                .sum();
            let shares = scenario.members.iter().flat_map(|part| &part.shares);
            compare(
                analysis,
                findings,
                resource,
                &addresses,
                shares.map(|share| (analysis.pool(share.pool), share.steady())),
            );
        }
    }
    for resolved in analysis
        .clusters()
        .iter()
        .filter(|cluster| cluster.has_managed_network())
    {
        let shares = analysis
            .pools_of(resolved)
            .map(|pool| (pool, &pool.counted_nodes() * &pool.per_node(node_addresses)));
        let addresses = shares.clone().map(|(_, addresses)| addresses).sum();
        compare(
            analysis,
            findings,
            &resolved.cluster.resource,
            &addresses,
            shares,
        );
    }
}

fn compare<'p>(
    analysis: &Analysis<'_>,
    findings: &mut Findings<'_>,
    resource: &Resource,
    addresses: &Amount,
    shares: impl Iterator<Item = (&'p ResolvedPool<'p>, Amount)>,
) {
    let limit = analysis.tuning().limit_of(Limit::AddressesPerNetwork);
    if !findings.decide(resource, addresses.above(limit.value)) {
        return;
    }
    let most = Grouped(limit.value);
    let shares = largest_first(shares, |(_, share)| share.lower_bound());
    let mut finding = FindingBuilder::warning(format!(
        "the VNet's pools take {addresses} addresses; a VNet has {most} at most"
    ))
    .also_configured(&limit, "the limit is set here")
    .over_limit(addresses.lower_bound(), limit.value)
    .suggest(format!(
        "lower `max_pods` or the pools' sizes, to save {}",
        counted(addresses.lower_bound() - limit.value, "address")
    ));
    if !analysis.tuning().is_trial {
        let clusters = clusters_of(shares.iter().map(|(pool, _)| *pool));
        finding = finding.suggest(Migration::Overlay.advise(clusters, "move to Azure CNI Overlay"));
    }
    let shares = shares
        .into_iter()
        .map(|(pool, share)| (pool, counted(share.lower_bound(), "address")));
    findings.report(
        resource,
        finding.at_shares(shares, FindingBuilder::assuming_max_pods_of),
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    /// The outcome for `nodes` that take 128 addresses each.
    fn with(nodes: Setting<i64>, change: impl FnOnce(&mut Model)) -> Outcome {
        RULE.on(|m| {
            m.flat();
            (m.pool().node_count, m.pool().max_pods) = (nodes, set(127));
            change(m);
        })
    }

    #[test]
    fn any_network_has_65536_addresses() {
        for change in [
            |_: &mut Model| (),
            |m: &mut Model| _ = m.node_subnet("10.64.0.0/15"),
        ] {
            assert_eq!(
                [set(512), set(513), unknown()].map(|nodes| with(nodes, change)),
                [Pass, Warning, Undecided]
            );
        }
    }

    #[test]
    fn subnets_add_up_but_none_counts_for_more_than_it_holds() {
        let one = |m: &mut Model| _ = m.node_subnet("10.64.0.0/16");
        assert_eq!(
            [set(600), unknown()].map(|nodes| with(nodes, one)),
            [Pass; 2]
        );
        let two = |m: &mut Model| {
            one(m);
            m.extra_pool();
            m.node_subnet("10.65.0.0/24");
        };
        assert_eq!(with(set(600), two), Warning);
    }

    #[test]
    fn static_blocks_do_not_count() {
        let outcome = with(set(600), |m| {
            m.node_subnet("10.64.0.0/22");
            m.pool().pod_subnet = set(m.add_subnet("10.66.0.0/15"));
            m.pool().pod_allocation = set(akslint_model::PodAllocation::StaticBlock);
        });
        assert_eq!(outcome, Pass);
    }
}
