use akslint_model::{
    Cluster, LoadBalancerSku, NetworkPlugin, NetworkPolicy, PoolKind, SupportPlan,
};

use super::shared::images::{AZURE_LINUX_3_FROM, Image, minor_of};
use super::shared::migration::{Migration, Migrations};
use super::shared::prelude::*;
use crate::catalogue::{Availability, VmSize};
use crate::tables::AKS_RETIREMENTS;

pub(super) const RULE: BuiltIn = BuiltIn::new(INFO, check);

const INFO: RuleInfo = RuleInfo::new(
    "retired-feature",
    Severity::Error,
    "A cluster uses a feature or a VM size that Azure has retired or is about to.",
)
.explained(
    "The basic load balancer, availability sets, Flatcar, Windows Server 2019 and Windows Server \
     Annual Channel are retired, and are errors.\n\n\
     kubenet ends on 2028-03-31, and gets a warning where the configuration names it. So do a \
     retired VM size, the `azure` network policy in a cluster with Windows pools, and Azure Linux \
     2.0, which is what `AzureLinux` means under long-term support before Kubernetes 1.32.\n\n\
     Whatever else has an end date gets a note: some VM sizes, the `azure` network policy on Linux, \
     Ubuntu 22.04 and Windows Server 2022. The verdict does not depend on the day of the check.",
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

/// A feature, and its notice in [`AKS_RETIREMENTS`].
#[derive(Clone, Copy)]
struct Retirement {
    feature: &'static str,
    notice: &'static str,
}

macro_rules! retirements {
    ($($name:ident = $feature:literal, $notice:literal;)*) => {
        $(const $name: Retirement = Retirement { feature: $feature, notice: $notice };)*

        #[cfg(test)]
        const ALL: &[Retirement] = &[$($name),*];
    };
}

retirements! {
    BASIC_LOAD_BALANCER = "the basic load balancer", "basic-load-balancer";
    AVAILABILITY_SETS = "support for availability sets", "availability-sets";
    KUBENET = "kubenet", "kubenet";
    AZURE_POLICY = "the `azure` network policy", "azure-network-policy-manager-linux";
    WINDOWS_POLICY = "the `azure` network policy on Windows", "azure-network-policy-manager-windows";
    AZURE_LINUX_2 = "Azure Linux 2.0", "azure-linux";
    FLATCAR = "Flatcar Container Linux", "flatcar-preview";
    UBUNTU_2204 = "Ubuntu 22.04", "ubuntu-22-04";
    WINDOWS_2019 = "Windows Server 2019", "windows-server-2019";
    WINDOWS_2022 = "Windows Server 2022", "windows-server-2022";
    WINDOWS_ANNUAL = "Windows Server Annual Channel", "windows-annual-channel";
}

/// Each `os_sku` with an end, and what to move to.
const IMAGES: [(&str, Retirement, &str); 5] = [
    ("Flatcar", FLATCAR, "Azure Linux or Ubuntu"),
    ("Ubuntu2204", UBUNTU_2204, "Ubuntu 24.04"),
    ("Windows2019", WINDOWS_2019, "a later Windows Server"),
    ("Windows2022", WINDOWS_2022, "a later Windows Server"),
    ("WindowsAnnual", WINDOWS_ANNUAL, "Windows Server 2025"),
];

impl Retirement {
    /// A finding of the first severity while the end is to come, and of the second after it.
    fn finding(self, [before, after]: [Severity; 2], origin: Option<&Origin>) -> FindingBuilder {
        let [_, date, has_ended] = AKS_RETIREMENTS.row(self.notice).unwrap_or_default();
        let (severity, verb, label) = match has_ended {
            "true" => (after, "retired", "retired"),
            _ => (before, "retires", "due to retire"),
        };
        FindingBuilder::new(severity, format!("AKS {verb} {} on {date}", self.feature))
            .at(origin, label)
    }
}

/// The severities of what cannot be created after its end.
const REMOVED: [Severity; 2] = [Severity::Note, Severity::Error];
/// The severities of what may go on without support.
const UNSUPPORTED: [Severity; 2] = [Severity::Note, Severity::Warning];

fn check(analysis: &Analysis<'_>, findings: &mut Findings<'_>) {
    let advises = !analysis.tuning().is_trial;
    for resolved in analysis.clusters() {
        let windows = analysis
            .pools_of(resolved)
            .find(|pool| pool.is_windows().is_yes());
        check_cluster(findings, resolved.cluster, windows);
    }
    for resolved in analysis.pools() {
        check_pool(findings, resolved, advises);
    }
}

/// `windows` is one of the cluster's Windows pools.
fn check_cluster(
    findings: &mut Findings<'_>,
    cluster: &Cluster,
    windows: Option<&ResolvedPool<'_>>,
) {
    let (resource, profile) = (&cluster.resource, &cluster.network);
    let is_basic =
        findings.known(resource, &profile.load_balancer_sku) == Some(&LoadBalancerSku::Basic);
    let is_kubenet = findings.known(resource, &profile.plugin) == Some(&NetworkPlugin::Kubenet);
    if is_basic {
        let finding = BASIC_LOAD_BALANCER
            .finding(REMOVED, profile.load_balancer_sku.origin())
            .propose_migration(Migration::StandardLoadBalancer, cluster, "use \"standard\"");
        findings.report(resource, finding);
    }
    if is_kubenet {
        let finding = KUBENET
            .finding(
                [Severity::Warning, Severity::Error],
                profile.plugin.origin(),
            )
            .assuming(&profile.plugin, Field::NetworkPlugin, "kubenet")
            .propose_overlay(cluster, ", which needs no more addresses");
        findings.report(resource, finding);
    }
    if profile.policy.value() == Some(&NetworkPolicy::Azure) {
        let origin = profile.policy.origin();
        let finding = if let Some(pool) = windows {
            WINDOWS_POLICY
                .finding(UNSUPPORTED, origin)
                .also(pool.pool.os_type.origin(), "a Windows pool")
                .suggest("move to the `calico` policy, or guard the Windows nodes with network security groups")
        } else {
            let advice = "move to the `cilium` policy and data plane";
            let finding = AZURE_POLICY.finding(UNSUPPORTED, origin);
            finding.propose_migration(Migration::Cilium, cluster, advice)
        };
        findings.report(resource, finding);
    }
}

fn check_pool(findings: &mut Findings<'_>, resolved: &ResolvedPool<'_>, advises: bool) {
    let (pool, resource) = (resolved.pool, &resolved.pool.resource);
    if findings.known(resource, &pool.kind) == Some(&PoolKind::AvailabilitySet) {
        let (finding, successor) = (
            AVAILABILITY_SETS.finding(REMOVED, pool.kind.origin()),
            "VirtualMachineScaleSets",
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
    let sku = findings.known(resource, &pool.os_sku);
    if let Some(finding) = sku.and_then(|sku| retired_image(resolved, Image(sku))) {
        findings.report(resource, finding);
    }
    if let Some(vm) = resolved
        .vm
        .as_ref()
        .filter(|_| !resolved.has_undersized_vm().is_yes())
    {
        check_size(findings, resolved, &vm.value, advises);
    }
}

fn retired_image(pool: &ResolvedPool<'_>, image: Image<'_>) -> Option<FindingBuilder> {
    let origin = pool.pool.os_sku.origin();
    if let Some((_, retirement, successor)) = IMAGES.iter().find(|(sku, ..)| image.is(&[sku])) {
        return Some(
            retirement
                .finding(REMOVED, origin)
                .suggest(format!("move to {successor}")),
        );
    }
    // Without long-term support those versions have ended, and `kubernetes-version` says so.
    pool.cluster
        .filter(|cluster| cluster.support_plan.value() == Some(&SupportPlan::LongTerm))?;
    let (minor, version) = minor_of(pool).filter(|(minor, _)| *minor < AZURE_LINUX_3_FROM)?;
    image.is(&["AzureLinux", "Mariner", "CBLMariner"]).then(|| {
        AZURE_LINUX_2
            .finding(UNSUPPORTED, origin)
            .also(
                version.origin(),
                format!("Kubernetes {minor} has version 2.0"),
            )
            .suggest(format!(
                "upgrade to Kubernetes {AZURE_LINUX_3_FROM}, or move to \"AzureLinux3\""
            ))
    })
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
        let images = [
            "windows2019",
            "Flatcar",
            "WindowsAnnual",
            "Windows2022",
            "Ubuntu",
        ];
        assert_eq!(
            images.map(|sku| RULE.on(|m| m.pool().os_sku = set(sku))),
            [Error, Error, Error, Note, Pass]
        );
    }

    #[test]
    fn each_notice_is_in_the_table() {
        for Retirement { notice, .. } in ALL {
            assert!(AKS_RETIREMENTS.row::<1>(notice).is_some(), "{notice}");
        }
    }

    #[test]
    fn the_azure_policy_ended_first_on_windows() {
        let outcomes = [OsType::Linux, OsType::Windows].map(|os| {
            RULE.on(|m| {
                (m.profile().policy, m.extra_pool().os_type) = (set(NetworkPolicy::Azure), set(os));
            })
        });
        assert_eq!(outcomes, [Note, Warning]);
    }

    #[test]
    fn azure_linux_follows_the_kubernetes_version() {
        let outcomes = [set("1.31.7"), set("1.32"), Setting::Unset].map(|version| {
            RULE.on(|m| {
                m.cluster().support_plan = set(SupportPlan::LongTerm);
                (m.cluster().kubernetes_version, m.pool().os_sku) = (version, set("AzureLinux"));
            })
        });
        assert_eq!(outcomes, [Warning, Pass, Pass]);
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
