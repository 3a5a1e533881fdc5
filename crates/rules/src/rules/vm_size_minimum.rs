use super::shared::prelude::*;
use crate::limits::{MIN_SYSTEM_MEMORY_GIB, MIN_USER_MEMORY_GIB, MIN_VCPUS};

pub(super) const RULE: BuiltIn = BuiltIn::new(INFO, check).refusal();

const INFO: RuleInfo = RuleInfo::new(
    "vm-size-minimum",
    Severity::Error,
    "A pool's VM size is too small for AKS.",
)
.explained(
    "Every node needs 2 vCPUs. A system pool needs 4 GiB of memory, and a user pool 2 GiB. The \
     figures come from a catalogue, not from the size's name: `Standard_D11_v2` has two vCPUs, \
     and `Standard_DS11-1_v2` is billed for two but runs one.",
)
.examples(
    extra_pool!(
        "name       = \"apps\"",
        "vm_size    = \"Standard_DS1_v2\"",
        "node_count = 3"
    ),
    extra_pool!(
        "name       = \"apps\"",
        "vm_size    = \"Standard_D2s_v5\"",
        "node_count = 3"
    ),
)
.refused_with(&["SystemPoolSkuTooLow", "VMSizeRestrictedByAKS"])
.stated_in(&[source::QUOTAS]);

fn check(analysis: &Analysis<'_>, findings: &mut Findings<'_>) {
    for pool in analysis.pools() {
        let (resource, setting) = (&pool.pool.resource, &pool.pool.vm_size);
        findings.known(resource, setting);
        let Some(entry) = &pool.vm else { continue };
        let (vcpus, memory) = (entry.value.active_vcpus, entry.value.memory_gib);
        if !findings.decide(resource, pool.has_undersized_vm()) {
            continue;
        }
        let (kind, least_memory) = match pool.is_system() {
            Verdict::Yes => ("a system pool", MIN_SYSTEM_MEMORY_GIB),
            _ => ("a pool", MIN_USER_MEMORY_GIB),
        };
        let active = if vcpus < entry.value.vcpus {
            "active vCPU"
        } else {
            "vCPU"
        };
        let has = format!("{} and {memory} GiB", counted(vcpus.into(), active));
        let message = format!(
            "{} runs on {}, with {has}; {kind} needs {MIN_VCPUS} vCPUs and {least_memory} GiB",
            pool.title(),
            entry.value.name,
        );
        let larger = entry.value.general_purpose_peer();
        let remedy = format!("use a larger size, such as {larger}");
        let finding = FindingBuilder::error(message)
            .at(setting.origin(), has)
            .assuming(setting, Field::VmSize, &entry.value.name)
            .also_configured(entry, "the size is described here")
            .propose_value(resource, Field::VmSize, larger, remedy);
        findings.report(resource, finding);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn only_active_vcpus_count() {
        let sizes = ["Standard_DS1_v2", "standard_ds11-1_v2", "Standard_D11_v2"];
        let outcomes = sizes.map(|size| RULE.on(|m| m.pool().vm_size = set(size)));
        assert_eq!(outcomes, [Error, Error, Pass]);
    }

    #[test]
    fn a_system_pool_needs_more_memory() {
        let with = |memory, mode| {
            RULE.on(|m| {
                m.settings =
                    Settings::default().vm_size(crate::catalogue::VmSize::new("Own", 2, memory));
                (m.pool().vm_size, m.pool().mode) = (set("own"), mode);
            })
        };
        assert_eq!(
            [3.9, 4.0].map(|gib| with(gib, Setting::Unset)),
            [Error, Pass]
        );
        assert_eq!(
            [1.9, 2.0].map(|gib| with(gib, set(PoolMode::User))),
            [Error, Pass]
        );
        assert_eq!(with(2.0, unknown()), Undecided);
    }

    #[test]
    fn a_size_that_is_not_known_is_no_error() {
        let sizes = [unknown(), set("Standard_New_v9"), Setting::Unset];
        let outcomes = sizes.map(|size| RULE.on(|m| m.pool().vm_size = size));
        assert_eq!(outcomes, [Undecided, Pass, Pass]);
    }
}
