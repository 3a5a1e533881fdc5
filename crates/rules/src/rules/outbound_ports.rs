use akslint_model::Cluster;

use super::shared::prelude::*;
use crate::limits::{
    MANAGED_OUTBOUND_ADDRESSES, NAT_GATEWAY_ADDRESSES, PORT_STEP, PORTS_PER_ADDRESS,
};

pub(super) const RULE: BuiltIn = BuiltIn::new(INFO, check);

const INFO: RuleInfo = RuleInfo::new(
    "outbound-ports",
    Severity::Error,
    "A cluster's outbound addresses have too few ports for its nodes.",
)
.explained(
    "With `outbound_ports_allocated` set, each node takes that many SNAT ports from the load \
     balancer, and each outbound address has 64,000. Azure counts every pool at `max_count` with \
     its surge nodes, even when it creates the cluster. The ports are a multiple of 8; 0 lets \
     Azure share them out.\n\n\
     AKS manages 100 outbound addresses at most for a load balancer, and 16 for a NAT gateway.",
)
.examples(
    cluster!(
        ["node_count = 8"],
        profile!(
            "network_plugin = \"azure\"\n",
            "load_balancer_profile {",
            "  outbound_ports_allocated  = 8000",
            "  managed_outbound_ip_count = 1",
            "}",
        ),
    ),
    cluster!(
        ["node_count = 8"],
        profile!(
            "network_plugin = \"azure\"\n",
            "load_balancer_profile {",
            "  outbound_ports_allocated  = 8000",
            "  managed_outbound_ip_count = 2",
            "}",
        ),
    ),
)
.refused_with(&["InvalidLoadBalancerProfileAllocatedOutboundPorts"])
.stated_in(&[source::LOAD_BALANCER, source::NAT_GATEWAY]);

fn check(analysis: &Analysis<'_>, findings: &mut Findings<'_>) {
    for figures in analysis.clusters() {
        let (resource, profile) = (&figures.cluster.resource, &figures.cluster.network);
        let counts = [
            (
                &profile.managed_outbound_ips,
                "a load balancer",
                MANAGED_OUTBOUND_ADDRESSES,
            ),
            (
                &profile.nat_gateway_ips,
                "a NAT gateway",
                NAT_GATEWAY_ADDRESSES,
            ),
        ];
        for (setting, owner, most) in counts {
            if let Some(count) = Amount::of(setting)
                && findings.holds(resource, count.above(most))
            {
                let message = format!(
                    "the cluster asks for {count} outbound addresses; {owner} has {most} at most"
                );
                let draft = Draft::error(message)
                    .at(setting.origin(), "too many")
                    .over(count.least(), most);
                findings.report(
                    resource,
                    draft.replace(setting.origin(), most, format!("set it to {most} or less")),
                );
            }
        }
        if let Some(draft) = port_fault(analysis, findings, figures) {
            findings.report(resource, draft);
        }
    }
}

fn port_fault(
    analysis: &Analysis<'_>,
    findings: &mut Findings<'_>,
    figures: &ClusterFigures<'_>,
) -> Option<Draft> {
    let (resource, profile) = (&figures.cluster.resource, &figures.cluster.network);
    let setting = &profile.outbound_ports;
    if !findings.holds(resource, figures.allots_ports()) {
        return None;
    }
    let (ports, name) = (
        Amount::of(setting)?,
        attribute_name(setting, Field::OutboundPorts),
    );
    let (nodes, addresses) = (figures.nodes.all_at_once(), figures.outbound_addresses());
    let (needed, offered) = (&nodes * &ports, &addresses * &PORTS_PER_ADDRESS.into());
    let share = offered.least() / nodes.least().max(1);
    let fitting = share.min(ports.least()).min(PORTS_PER_ADDRESS) / PORT_STEP * PORT_STEP;

    let is_valid =
        (1..=PORTS_PER_ADDRESS).contains(&ports.least()) && ports.least() % PORT_STEP == 0;
    let draft = if !is_valid {
        let (written, most) = (setting.value()?, Grouped(PORTS_PER_ADDRESS));
        Draft::error(format!(
            "`{name}` is {written}; it must be a multiple of {PORT_STEP} from 0 to {most}"
        ))
    } else if findings.holds(resource, needed.exceeds(&offered)) {
        let shortage = shortage(analysis, figures, &ports, &addresses);
        more_addresses(
            shortage.over(needed.least(), offered.most()),
            figures.cluster,
            needed.least().div_ceil(PORTS_PER_ADDRESS),
        )
    } else {
        return None;
    };
    let draft = draft
        .at(setting.origin(), "the ports of each node")
        .resting_on(&nodes)
        .resting_on(&addresses);
    Some(draft.replace(
        setting.origin(),
        fitting,
        format!("set `{name}` to {fitting}"),
    ))
}

fn shortage(
    analysis: &Analysis<'_>,
    figures: &ClusterFigures<'_>,
    ports: &Amount,
    addresses: &Amount,
) -> Draft {
    let demand = &figures.nodes;
    let message = format!(
        "the cluster is short of outbound ports: ({} + {} surge) × {ports} = {}; {} × {} = {}",
        counted(demand.steady.least(), "node"),
        Grouped(demand.every_surge.least()),
        &demand.all_at_once() * ports,
        counted(addresses.least(), "address"),
        Grouped(PORTS_PER_ADDRESS),
        addresses * &PORTS_PER_ADDRESS.into(),
    );
    let pools = analysis.pools_of(figures);
    pools.clone().fold(
        Draft::error(message).also_sizes_of(pools),
        Draft::assuming_surge_of,
    )
}

fn more_addresses(draft: Draft, cluster: &Cluster, needed: u64) -> Draft {
    let profile = &cluster.network;
    if let Some(own) = profile.own_outbound_ips.origin() {
        let draft = draft.also(Some(own), "the outbound addresses");
        return draft.advise(format!("bring {}", counted(needed, "outbound address")));
    }
    let managed = &profile.managed_outbound_ips;
    let name = input_name(&cluster.resource, managed, Field::ManagedOutboundIps);
    let draft = draft
        .also(managed.origin(), "the outbound addresses")
        .assuming_named(managed, name, 1);
    if needed > MANAGED_OUTBOUND_ADDRESSES {
        return draft;
    }
    draft.replace(
        managed.origin(),
        needed,
        format!("set `{name}` to {needed}"),
    )
}

#[cfg(test)]
mod tests {
    use akslint_model::{NetworkProfile, OutboundType};

    use super::*;
    use crate::testing::*;

    fn with(nodes: i64, ports: i64, change: impl FnOnce(&mut NetworkProfile)) -> Outcome {
        RULE.on(|m| {
            (m.pool().node_count, m.profile().outbound_ports) = (set(nodes), set(ports));
            change(m.profile());
        })
    }

    #[test]
    fn the_surge_node_needs_ports_too() {
        assert_eq!([7, 8].map(|nodes| with(nodes, 8000, |_| ())), [Pass, Error]);
        let seven = |nodes| with(nodes, 4000, |it| it.managed_outbound_ips = set(7));
        assert_eq!([111, 112].map(seven), [Pass, Error]);
        let own = |nodes| with(nodes, 1000, |it| it.own_outbound_ips = set(2));
        assert_eq!([127, 128].map(own), [Pass, Error]);
    }

    #[test]
    fn ports_are_a_multiple_of_eight() {
        let outcomes = [-8, 0, 8, 1001, 64_008].map(|ports| with(3, ports, |_| ()));
        assert_eq!(outcomes, [Error, Pass, Pass, Error, Error]);
    }

    #[test]
    fn unknown_addresses_are_at_least_one() {
        let outcomes = [7, 8].map(|nodes| with(nodes, 8000, |it| it.own_outbound_ips = unknown()));
        assert_eq!(outcomes, [Pass, Undecided]);
    }

    #[test]
    fn another_way_out_needs_no_ports() {
        assert_eq!(
            with(8, 8000, |it| it.outbound_type =
                set(OutboundType::UserDefinedRouting)),
            Pass
        );
    }

    #[test]
    fn a_nat_gateway_has_sixteen_addresses() {
        assert_eq!(
            [16, 17].map(|count| with(3, 0, |it| it.nat_gateway_ips = set(count))),
            [Pass, Error]
        );
    }

    #[test]
    fn the_finding_shows_the_sum_and_the_remedies() {
        let finding = RULE.finding(|m| m.profile().outbound_ports = set(21_000));
        assert!(
            finding
                .message
                .ends_with("(3 nodes + 1 surge) × 21,000 = 84,000; 1 address × 64,000 = 64,000")
        );
        let remedies =
            "set `managed_outbound_ip_count` to 2\nor set `outbound_ports_allocated` to 16000\n";
        assert!(finding.help.starts_with(remedies), "{}", finding.help);
    }
}
