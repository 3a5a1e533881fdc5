use akslint_model::DiskType;

use super::shared::prelude::*;
use crate::limits::{DEFAULT_OS_DISK_GB, OS_DISK_GB};

pub(super) const RULE: BuiltIn = BuiltIn::new(INFO, check).refusal();

const INFO: RuleInfo = RuleInfo::new(
    "os-disk-size",
    Severity::Error,
    "A pool's OS disk is outside the sizes that AKS accepts, or too small for its images.",
)
.explained(
    "An OS disk has 30 to 2,048 GB; 0 means the default. It holds the container images too, and a \
     node whose disk fills up evicts its pods.\n\n\
     A GPU pool that sets less than 128 GB gets a warning, since drivers and machine-learning \
     images are large. If `akslint.toml` names the size of the largest image, so does any pool \
     whose disk is smaller than that image plus 30 GB for the system.",
)
.examples(
    cluster!(["node_count      = 3", "os_disk_size_gb = 20"]),
    cluster!(["node_count      = 3", "os_disk_size_gb = 64"]),
)
.refused_with(&["InvalidParameter"])
.stated_in(&[source::STORAGE, source::RELEASE_NOTES]);

fn check(analysis: &Analysis<'_>, findings: &mut Findings<'_>) {
    let (smallest, largest) = OS_DISK_GB.into_inner();
    let image = analysis.tuning().largest_image_gb.as_ref();
    let for_image = image.map_or(0, |image| image.value.saturating_add(smallest).min(largest));
    for resolved in analysis.pools() {
        let (resource, setting) = (&resolved.pool.resource, &resolved.pool.os_disk_size_gb);
        findings.known(resource, setting);
        let stated = resolved.os_disk_gb();
        let Some(size) = stated.or_else(|| default_size(resolved)) else {
            continue;
        };
        let has_gpu = resolved.vm.as_ref().is_some_and(|vm| vm.value.has_gpu());
        let for_gpu = if has_gpu { DEFAULT_OS_DISK_GB } else { 0 };
        let needed = smallest.max(for_image).max(for_gpu);

        let has = format!(
            "{} has an OS disk of {} GB",
            resolved.title(),
            Grouped(size)
        );
        let finding = if !OS_DISK_GB.contains(&size) {
            FindingBuilder::error(format!(
                "{has}; AKS accepts {smallest} to {}",
                Grouped(largest)
            ))
        } else if let Some(image) = image.filter(|_| size < for_image) {
            let sum = format!(
                "{smallest} for the system + {} for the largest image",
                image.value
            );
            FindingBuilder::warning(format!("{has}; it needs {sum}"))
                .also_configured(image, "the image's size is set here")
        } else if size < for_gpu {
            FindingBuilder::warning(format!("{has}, which GPU drivers and images soon fill"))
                .also(resolved.pool.vm_size.origin(), "a GPU size")
        } else {
            continue;
        };
        let name = attribute_name(setting, Field::OsDiskSize);
        let (fitting, direction) = if size > largest {
            (largest, "less")
        } else {
            (needed, "more")
        };
        let finding = finding
            .at(setting.origin(), format!("{} GB", Grouped(size)))
            .assuming(setting, Field::OsDiskSize, size)
            .outside_limit(size, fitting)
            .propose_value(
                resource,
                Field::OsDiskSize,
                fitting,
                format!("set `{name}` to {fitting} or {direction}"),
            );
        findings.report(resource, finding);
    }
}

/// The managed disk that AKS gives a pool that sets no size.
fn default_size(resolved: &ResolvedPool<'_>) -> Option<u64> {
    let pool = resolved.pool;
    let is_managed = pool.os_disk_type.value() == Some(&DiskType::Managed);
    let vm = resolved
        .vm
        .as_ref()
        .filter(|_| is_managed && pool.os_disk_size_gb.unknown().is_none())?;
    Some(limits::default_managed_disk_gb(vm.value.vcpus))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    fn with(size: Setting<i64>, change: impl FnOnce(&mut Model)) -> Outcome {
        RULE.on(|m| {
            (m.pool().os_disk_size_gb, m.pool().os_disk_type) = (size, set(DiskType::Managed));
            change(m);
        })
    }

    #[test]
    fn thirty_to_2048_pass() {
        let outcomes = [-1, 0, 29, 30, 2048, 2049].map(|size| with(set(size), |_| ()));
        assert_eq!(outcomes, [Error, Pass, Error, Pass, Pass, Error]);
        assert_eq!(with(unknown(), |_| ()), Undecided);
    }

    #[test]
    fn a_gpu_pool_needs_128() {
        let gpu = |m: &mut Model| m.pool().vm_size = set("Standard_NC4as_T4_v3");
        let sizes = [set(127), set(128), Setting::Unset];
        assert_eq!(sizes.map(|size| with(size, gpu)), [Warning, Pass, Pass]);
    }

    #[test]
    fn even_the_default_disk_must_hold_the_largest_image() {
        let outcomes = [226, 227].map(|image| {
            with(Setting::Unset, |m| {
                m.settings = Settings::default().largest_image_gb(image);
            })
        });
        assert_eq!(outcomes, [Pass, Warning]);
    }
}
