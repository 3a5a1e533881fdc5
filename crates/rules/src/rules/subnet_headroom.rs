use super::shared::prelude::*;
use super::shared::subnet_overflow::{self, Surges};
use super::shared::subnet_remedies::fillable_addresses;
use crate::analysis::SubnetRole;

pub(super) const RULE: BuiltIn =
    BuiltIn::allocating(INFO, check).escalates_to(&super::subnet_capacity::RULE);

const INFO: RuleInfo = RuleInfo::new(
    "subnet-headroom",
    Severity::Error,
    "A node subnet holds its pools, but not the extra nodes of an upgrade.",
)
.explained(
    "An upgrade adds surge nodes before it removes old ones, on top of `max_count`. With no room \
     for them the cluster deploys and runs, and its first upgrade at full size fails. `max_surge` \
     is 10% of the pool when unset, rounded up.\n\n\
     A cluster upgrade takes its pools one after another, so the error counts the largest surge \
     only. It is a warning if the pools cannot all surge at once, or if less of the subnet stays \
     free than `akslint.toml` asks.",
)
.examples(
    in_network!("10.64.0.0/16", [subnet!("nodes", "10.64.0.0/24")], 8),
    in_network!("10.64.0.0/16", [subnet!("nodes", "10.64.0.0/23")], 8),
)
.refused_with(&["InsufficientSubnetSize", "SubnetIsFull"])
.stated_in(&[source::IP_PLANNING, source::UPGRADES]);

fn check(analysis: &Analysis<'_>, allocator: &mut RangeAllocator<'_>, findings: &mut Findings<'_>) {
    for load in analysis
        .subnets()
        .iter()
        .filter(|load| !load.serves(SubnetRole::Pods))
    {
        let (demand, usable) = (&load.demand, &load.usable);
        let required = demand.required();
        // What `subnet-capacity` has reported, or left undecided, is not said again.
        match demand.steady.exceeds(usable) {
            Verdict::Yes => continue,
            Verdict::Maybe(_) if !required.exceeds(usable).is_yes() => continue,
            _ => {}
        }
        if subnet_overflow::overflows(analysis, findings, load, &required) {
            let problem = (
                Severity::Error,
                "the subnet has no room to upgrade",
                Surges::Largest,
            );
            subnet_overflow::report(analysis, allocator, findings, load, problem, |finding| {
                finding
            });
        } else if subnet_overflow::overflows(analysis, findings, load, &demand.all_at_once()) {
            let headline = "the subnet has no room to upgrade its pools together";
            let problem = (Severity::Warning, headline, Surges::All);
            subnet_overflow::report(analysis, allocator, findings, load, problem, |finding| {
                finding.with_note("a cluster upgrade, which takes one pool at a time, does fit")
            });
        } else if let Some(percent) = &analysis.tuning().free_percent {
            let is_too_full =
                required.exceeds(&usable.map(|usable| fillable_addresses(analysis, usable)));
            if findings.decide(&load.subnet.resource, is_too_full) {
                let headline = format!("less than {}% of the subnet stays free", percent.value);
                let problem = (Severity::Warning, headline.as_str(), Surges::Largest);
                subnet_overflow::report(analysis, allocator, findings, load, problem, |finding| {
                    finding.also_configured(percent, "the share to keep free is set here")
                });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    /// The outcome for a pool of `nodes` in a subnet of 27 addresses.
    fn with(nodes: i64, change: impl FnOnce(&mut Model)) -> Outcome {
        RULE.on(|m| {
            m.node_subnet("10.64.0.0/27");
            m.pool().node_count = set(nodes);
            change(m);
        })
    }

    #[test]
    fn it_fires_only_between_fitting_and_overflowing() {
        assert_eq!(
            [26, 27, 28].map(|nodes| with(nodes, |_| ())),
            [Pass, Error, Pass]
        );
    }

    #[test]
    fn pools_that_cannot_surge_together_warn() {
        let outcomes = [22, 23, 24].map(|nodes| with(nodes, |m| _ = m.extra_pool()));
        assert_eq!(outcomes, [Pass, Warning, Error]);
    }

    #[test]
    fn spot_and_in_place_upgrades_need_no_room() {
        assert_eq!(with(27, |m| m.pool().priority = set(Priority::Spot)), Pass);
        let in_place = |m: &mut Model| {
            (m.pool().max_surge, m.pool().max_unavailable) = (Setting::Unset, set("1"));
        };
        assert_eq!(with(27, in_place), Pass);
    }

    #[test]
    fn a_share_can_be_kept_free() {
        let third = |m: &mut Model| m.settings = Settings::default().keep_free_percent(33);
        assert_eq!([17, 18].map(|nodes| with(nodes, third)), [Pass, Warning]);
    }

    #[test]
    fn an_unknown_surge_is_at_most_the_whole_pool() {
        let outcomes = [13, 14].map(|nodes| with(nodes, |m| m.pool().max_surge = unknown()));
        assert_eq!(outcomes, [Pass, Undecided]);
    }
}
