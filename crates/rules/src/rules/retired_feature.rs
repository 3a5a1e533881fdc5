use akslint_model::{Cluster, LoadBalancerSku, NetworkPlugin, NetworkPolicy, PoolKind};

use super::shared::migration::{Migration, Migrations};
use super::shared::prelude::*;
use crate::catalogue::{Availability, VmSize};
use crate::limits::retirement;

pub(super) const RULE: BuiltIn = BuiltIn::new(INFO, check);

const INFO: RuleInfo = RuleInfo::new(
    "retired-feature",
    Severity::Error,
    "A cluster uses a feature or a VM size that Azure has retired or is about to.",
)
.explained(
    "The basic load balancer, availability sets and Windows Server 2019 are retired, and are \
     errors. kubenet ends on 2028-03-31, and gets a warning where the configuration names it, as \
     does a retired VM size.\n\n\
     Whatever else has an end date gets a note: some VM sizes, the `azure` network policy, Ubuntu \
     22.04 and Windows Server 2022. The verdict does not depend on the day of the check.",
)
.examples(
    cluster!(
        ["node_count = 3"],
        profile!(
            "network_plugin    = \"azure\"",
            "load_balancer_sku = \"basic\""
        )
    ),
    cluster!(
        ["node_count = 3"],
        profile!(
            "network_plugin    = \"azure\"",
            "load_balancer_sku = \"standard\""
        )
    ),
)
.stated_in(&[source::RELEASE_NOTES, source::KUBENET, source::OVERLAY]);

fn check(analysis: &Analysis<'_>, findings: &mut Findings<'_>) {
    let advises = !analysis.tuning().is_trial;
    for resolved in analysis.clusters() {
        check_cluster(findings, resolved.cluster, advises);
    }
    for resolved in analysis.pools() {
        check_pool(findings, resolved, advises);
    }
}

fn check_cluster(findings: &mut Findings<'_>, cluster: &Cluster, advises: bool) {
    let (resource, profile) = (&cluster.resource, &cluster.network);
    let is_basic =
        findings.known(resource, &profile.load_balancer_sku) == Some(&LoadBalancerSku::Basic);
    let is_kubenet = findings.known(resource, &profile.plugin) == Some(&NetworkPlugin::Kubenet);
    let mut report = |finding, advise: &dyn Fn(FindingBuilder) -> FindingBuilder| {
        findings.report(resource, if advises { advise(finding) } else { finding });
    };
    if is_basic {
        let (date, origin) = (
            retirement::BASIC_LOAD_BALANCER,
            profile.load_balancer_sku.origin(),
        );
        report(ended("the basic load balancer", date, origin), &|finding| {
            finding.propose_migration(Migration::StandardLoadBalancer, cluster, "use \"standard\"")
        });
    }
    if is_kubenet {
        let (date, origin) = (retirement::KUBENET, profile.plugin.origin());
        let finding = ending(Severity::Warning, "kubenet", date, origin);
        report(
            finding.assuming(&profile.plugin, Field::NetworkPlugin, "kubenet"),
            &|finding| finding.propose_overlay(cluster, ", which needs no more addresses"),
        );
    }
    if profile.policy.value() == Some(&NetworkPolicy::Azure) {
        let (date, origin) = (retirement::AZURE_POLICY, profile.policy.origin());
        let advice = "move to the `cilium` policy and data plane";
        report(
            ending(Severity::Note, "the `azure` network policy", date, origin),
            &|finding| finding.propose_migration(Migration::Cilium, cluster, advice),
        );
    }
}

fn check_pool(findings: &mut Findings<'_>, resolved: &ResolvedPool<'_>, advises: bool) {
    let (pool, resource) = (resolved.pool, &resolved.pool.resource);
    if findings.known(resource, &pool.kind) == Some(&PoolKind::AvailabilitySet) {
        let (origin, successor) = (pool.kind.origin(), "VirtualMachineScaleSets");
        let finding = ended(
            "support for availability sets",
            retirement::AVAILABILITY_SETS,
            origin,
        );
        findings.report(
            resource,
            finding.propose_value(
                resource,
                Field::PoolKind,
                successor,
                format!("use \"{successor}\""),
            ),
        );
    }
    if let Some(image) = findings
        .known(resource, &pool.os_sku)
        .and_then(|sku| retirement::of_image(sku))
    {
        let (origin, successor) = (pool.os_sku.origin(), image.successor);
        let finding = if image.has_ended {
            ended(image.name, image.date, origin)
        } else {
            ending(Severity::Note, image.name, image.date, origin)
        };
        findings.report(resource, finding.suggest(format!("move to {successor}")));
    }
    if let Some(vm) = resolved
        .vm
        .as_ref()
        .filter(|_| !resolved.has_undersized_vm().is_yes())
    {
        check_size(findings, resolved, &vm.value, advises);
    }
}

fn check_size(
    findings: &mut Findings<'_>,
    resolved: &ResolvedPool<'_>,
    size: &VmSize,
    advises: bool,
) {
    let (severity, state, verb) = match size.availability {
        Availability::Offered => return,
        Availability::Retiring => (Severity::Note, "is due to retire", "retires"),
        Availability::Retired => (Severity::Warning, "is retired", "retired"),
    };
    let end = size.retirement_date().map_or_else(
        || state.to_owned(),
        |date| format!("Azure {verb} on {date}"),
    );
    let message = format!("{} runs on {}, which {end}", resolved.title(), size.name);
    let pool = resolved.pool;
    let finding = FindingBuilder::new(severity, message).at(pool.vm_size.origin(), state);
    let finding = match advises.then(|| size.successor()).flatten() {
        Some(VmSize { name, .. }) => {
            let advice = format!("move to its successor, {name}");
            finding.propose_value(&pool.resource, Field::VmSize, &*name, advice)
        }
        None => finding.suggest("move to a newer series"),
    };
    findings.report(&pool.resource, finding);
}

fn ended(feature: &str, date: &str, origin: Option<&Origin>) -> FindingBuilder {
    FindingBuilder::error(format!("AKS retired {feature} on {date}")).at(origin, "retired")
}

fn ending(
    severity: Severity,
    feature: &str,
    date: &str,
    origin: Option<&Origin>,
) -> FindingBuilder {
    FindingBuilder::new(severity, format!("AKS retires {feature} on {date}"))
        .at(origin, "due to retire")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn what_has_ended_is_an_error() {
        let skus = [
            set(LoadBalancerSku::Basic),
            set(LoadBalancerSku::Standard),
            unknown(),
        ];
        assert_eq!(
            skus.map(|sku| RULE.on(|m| m.profile().load_balancer_sku = sku)),
            [Error, Pass, Undecided]
        );
        assert_eq!(
            RULE.on(|m| m.pool().kind = set(PoolKind::AvailabilitySet)),
            Error
        );
        let images = ["windows2019", "Windows2022", "Ubuntu"];
        assert_eq!(
            images.map(|sku| RULE.on(|m| m.pool().os_sku = set(sku))),
            [Error, Note, Pass]
        );
    }

    #[test]
    fn kubenet_warns_only_where_it_is_named() {
        assert_eq!(RULE.on(Model::kubenet), Warning);
        let assumed = RULE.on(|m| {
            m.flat();
            (m.profile().plugin, m.cluster().kubernetes_version) = (Setting::Unset, set("1.27"));
        });
        assert_eq!(assumed, Pass);
    }

    #[test]
    fn the_catalogue_never_causes_an_error() {
        let sizes = [
            "Standard_NC6",
            "Standard_DS2_v2",
            "Standard_D2s_v5",
            "Standard_A0",
        ];
        assert_eq!(
            sizes.map(|size| RULE.on(|m| m.pool().vm_size = set(size))),
            [Warning, Note, Pass, Pass]
        );
    }
}
