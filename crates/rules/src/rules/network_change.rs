use akslint_model::Address;
use rustc_hash::FxHashSet;

use super::shared::differences::{at_differences, changing, replacement, suggest_reverting};
use super::shared::prelude::*;
use crate::analysis::SubnetLoad;
use crate::azurerm::{Change, Difference, Effect, Replaced, cluster_action, subnet_action};

pub(super) const RULE: BuiltIn = BuiltIn::of_change(INFO, check);

const INFO: RuleInfo = RuleInfo::new(
    "network-change",
    Severity::Error,
    "A change replaces a cluster, or alters a subnet that its pools use.",
)
.explained(
    "A cluster's network is fixed when it is created. To change `service_cidr`, `dns_service_ip`, \
     `pod_cidr`, `ip_versions`, `load_balancer_sku` or the network plugin, azurerm destroys the \
     cluster with all that runs on it and creates another. So it does for a new name, region, \
     resource group or DNS prefix, for a new name of the default pool, and for a new address with \
     no `moved` block. The moves to Overlay and to Cilium are made in place, if the provider is \
     new enough.\n\n\
     AKS does not support resizing a subnet that pools use, and Azure deletes none that is in use. \
     Those changes get a warning.\n\n\
     The rule needs `--plan` or `--base`. Where a replacement is meant, say so with an ignore \
     comment.",
)
.refused_with(&["InUseSubnetCannotBeUpdated", "InUseSubnetCannotBeDeleted"])
.stated_in(&[source::AZURERM_CLUSTER]);

fn check(analysis: &Analysis<'_>, change: &Change<'_>, findings: &mut Findings<'_>) {
    clusters(analysis, change, findings);
    let were_used: FxHashSet<_> = change.before.subnets().iter().map(|load| load.id).collect();
    for load in analysis.subnets() {
        if change
            .subnet_before(load.subnet)
            .is_some_and(|id| were_used.contains(&id))
        {
            subnet(change, load, findings);
        }
    }
}

fn clusters(analysis: &Analysis<'_>, change: &Change<'_>, findings: &mut Findings<'_>) {
    for resolved in analysis.clusters() {
        let (cluster, resource) = (resolved.cluster, &resolved.cluster.resource);
        let Some(action) = cluster_action(change, analysis, resolved) else {
            continue;
        };
        let finding = match &action.replaced {
            None => {
                for unknown in action.other_changes.unknowns(Effect::Replace) {
                    findings.undecided(resource, unknown);
                }
                continue;
            }
            // azapi sends the change to Azure as an update and replaces nothing. Azure may allow
            // some of it.
            Some(Replaced::By(differences))
                if cluster.lifecycle.azurerm.is_none()
                    && !change.is_planned()
                    && differences.iter().all(is_of_network) =>
            {
                let message = format!("{} alters a network that is in use", changing(differences));
                let finding = at_differences(FindingBuilder::warning(message), differences);
                suggest_reverting(finding, differences)
                    .with_note("AKS refuses most such changes, so expect the apply to fail")
            }
            Some(why) => replacement(Severity::Error, "the cluster", &resource.address, why)
                .suggest(
                    "if everything that runs on it may go, add `# akslint-ignore: network-change`",
                ),
        };
        findings.report(resource, finding);
    }
}

fn is_of_network(difference: &Difference) -> bool {
    Address::new(difference.path).is_within(Address::new("network_profile"))
}

fn subnet(change: &Change<'_>, load: &SubnetLoad<'_>, findings: &mut Findings<'_>) {
    let resource = &load.subnet.resource;
    let Some(mut action) = subnet_action(change, load.subnet) else {
        return;
    };
    let mut resized = action.other_changes.take(Effect::Update);
    resized.retain(|difference| !only_adds(difference));
    let finding = if let Some(why) = &action.replaced {
        replacement(
            Severity::Warning,
            "a subnet that pools use",
            &resource.address,
            why,
        )
        .with_note("Azure does not delete a subnet that is in use")
    } else if resized.is_empty() {
        for (_, unknown) in &action.other_changes.unknowns {
            findings.undecided_in(load.run, load.runs(), resource, unknown);
        }
        return;
    } else {
        let message = format!("{} resizes a subnet that pools use", changing(&resized));
        at_differences(FindingBuilder::warning(message), &resized)
        .suggest("add a subnet with the new range, and move the pools to it")
        .with_note(
            "AKS does not support this, and Azure may refuse it with InUseSubnetCannotBeUpdated",
        )
    };
    findings.report_in(load.run, resource, finding.affecting_runs(load.runs()));
}

/// Whether every old prefix is still there.
fn only_adds(prefixes: &Difference) -> bool {
    let kept: FxHashSet<_> = prefixes.new.split(", ").collect();
    prefixes.old.split(", ").all(|old| kept.contains(old))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    fn new_services(m: &mut Model) {
        m.profile().service_cidrs = ranges(["10.1.0.0/16"]);
    }

    #[test]
    fn a_plan_overrules_the_attributes() {
        assert_eq!(RULE.on(|m| m.plan(None, new_services)), Pass);
        assert_eq!(
            RULE.on(|m| m.plan(None, |m| m.cluster().name = unknown())),
            Pass
        );
        assert_eq!(RULE.on(|m| m.plan(Some(&[]), |_| ())), Error);
    }

    #[test]
    fn what_a_plan_blames_is_shown_with_its_values_if_they_are_known() {
        let message = |blamed| {
            RULE.finding(|m| m.plan(Some(&[blamed]), new_services))
                .message
        };
        assert_eq!(
            message("network_profile.service_cidrs"),
            "changing `service_cidr` from the default 10.0.0.0/16 to 10.1.0.0/16 replaces the cluster"
        );
        assert_eq!(
            message("linux_profile.admin_username"),
            "changing `linux_profile.admin_username` replaces the cluster"
        );
    }
}
