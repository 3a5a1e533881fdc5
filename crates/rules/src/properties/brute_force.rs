//! The subnet arithmetic, held against handing out addresses one by one.

use std::ops::Range;

use ipnet::Ipv4Net;

use crate::testing::*;

struct Plan {
    nodes: i64,
    max_pods: i64,
    /// A count, or with `true` a percentage.
    surge: (i64, bool),
}

/// The addresses of a subnet that are not yet handed out.
#[derive(Clone)]
struct Addresses(Range<u32>);

impl Addresses {
    /// Azure keeps the first four and the last.
    fn of(subnet: Ipv4Net) -> Self {
        Self(subnet.network().to_bits() + 4..subnet.broadcast().to_bits())
    }

    fn take(&mut self, count: i64) -> Option<()> {
        (0..count).try_for_each(|_| self.0.next().map(drop))
    }

    fn start_node(&mut self, plan: &Plan, is_flat: bool) -> Option<()> {
        self.take(1)?;
        self.take(if is_flat { plan.max_pods } else { 0 })
    }

    fn surge(&mut self, plan: &Plan, is_flat: bool) -> Option<()> {
        let (size, is_percent) = plan.surge;
        let wants_more = |&added: &i64| {
            if is_percent {
                added * 100 < size * plan.nodes
            } else {
                added < size
            }
        };
        (0..plan.nodes)
            .take_while(wants_more)
            .try_for_each(|_| self.start_node(plan, is_flat))
    }
}

/// The rule and outcome for the first step that runs out of addresses.
fn simulate(
    subnet: Ipv4Net,
    others: i64,
    plans: &[Plan],
    is_flat: bool,
) -> Option<(&'static str, Outcome)> {
    let mut free = Addresses::of(subnet);
    let mut nodes = plans
        .iter()
        .flat_map(|plan| (0..plan.nodes).map(move |_| plan));
    if free.take(others).is_none() || nodes.any(|plan| free.start_node(plan, is_flat).is_none()) {
        return Some(("subnet-capacity", Error));
    }
    if plans
        .iter()
        .any(|plan| free.clone().surge(plan, is_flat).is_none())
    {
        return Some(("subnet-headroom", Error));
    }
    let together = plans.iter().try_for_each(|plan| free.surge(plan, is_flat));
    together.is_none().then_some(("subnet-headroom", Warning))
}

#[test]
fn the_sums_agree_with_handing_out_each_address() {
    let mut seen = std::collections::BTreeSet::new();
    for seed in 0..1000 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (is_flat, others) = (rng.bool(), rng.i64(0..4));
        let length = if is_flat {
            rng.u8(21..=25)
        } else {
            rng.u8(26..=29)
        };
        let subnet = Ipv4Net::new([10, 64, 0, 0].into(), length).unwrap();
        let plan = |_| Plan {
            nodes: rng.i64(0..12),
            max_pods: rng.i64(10..50),
            surge: if rng.bool() {
                (rng.i64(1..8), false)
            } else {
                (rng.i64(1..=100), true)
            },
        };
        let plans: Vec<_> = (0..=seed % 3).map(plan).collect();

        let model = Model::new(|m| {
            m.profile().overlay = set(!is_flat);
            m.node_subnet(&subnet.to_string());
            m.subnet_user(set(others));
            for (
                index,
                &Plan {
                    nodes,
                    max_pods,
                    surge: (size, is_percent),
                },
            ) in plans.iter().enumerate()
            {
                let pool = if index == 0 { m.pool() } else { m.extra_pool() };
                (pool.node_count, pool.max_pods) = (set(nodes), set(max_pods));
                pool.max_surge = set(format!("{size}{}", if is_percent { "%" } else { "" }));
            }
        });
        let findings = model.check().findings;
        let about_the_subnet = findings
            .iter()
            .filter(|finding| finding.rule.starts_with("subnet-"));
        let found: Vec<_> = about_the_subnet
            .map(|finding| (finding.rule.as_str(), Outcome::from(finding.severity)))
            .collect();
        let expected = simulate(subnet, others, &plans, is_flat);
        assert_eq!(found, expected.as_slice(), "seed {seed}");
        seen.insert(expected);
    }
    assert_eq!(seen.len(), 4);
}
