//! The VM sizes of `az vm list-skus`. The list can take over 100 MB, so its entries are read one by
//! one, and have no place of their own in the file.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::Arc;

use akslint_model::azure::{Capabilities, OfferedSize, name_key};
use akslint_model::sort::StableSort;
use rustc_hash::FxHashMap;
use serde::Deserialize;

const MIB_PER_GIB: f64 = 1024.0;
const BYTES_PER_GIB: f64 = 1024.0 * 1024.0 * 1024.0;

/// An entry of the list. Besides VM sizes there are disks and hosts.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sku {
    resource_type: String,
    name: String,
    family: Option<String>,
    locations: Vec<String>,
    location_info: Option<Vec<Zones>>,
    capabilities: Option<Vec<Capability>>,
    restrictions: Option<Vec<Restriction>>,
}

#[derive(Debug, Deserialize)]
struct Zones {
    location: Option<String>,
    zones: Option<Vec<String>>,
}

#[derive(Debug, Deserialize)]
struct Capability {
    name: String,
    value: Option<String>,
}

#[derive(Debug, Deserialize)]
struct Restriction {
    /// `Location` or `Zone`.
    r#type: String,
    /// The regions, for either type.
    values: Option<Vec<String>>,
    #[serde(rename = "restrictionInfo")]
    info: Option<Zones>,
}

/// The sizes of one file.
#[derive(Debug, Default)]
pub struct SizeList {
    /// By region, and then by name in lower case.
    pub(super) regions: BTreeMap<String, BTreeMap<String, OfferedSize>>,
    /// A size is listed again for each region, and all share one copy.
    capabilities: FxHashMap<String, Arc<Capabilities>>,
}

impl SizeList {
    /// Adds `sku`, if it is a VM size.
    pub fn add(&mut self, sku: &Sku) {
        if !sku.resource_type.eq_ignore_ascii_case("virtualMachines") {
            return;
        }
        let name = sku.name.to_ascii_lowercase();
        let shared = self.capabilities.entry(name.clone());
        let capabilities = shared.or_insert_with(|| sku.capabilities().into());
        for region in &sku.locations {
            let size = sku.offer_in(region, Arc::clone(capabilities));
            let sizes = self.regions.entry(name_key(region)).or_default();
            sizes.insert(name.clone(), size);
        }
    }
}

impl Sku {
    fn offer_in(&self, region: &str, capabilities: Arc<Capabilities>) -> OfferedSize {
        let is_here = |name: &String| name_key(name) == name_key(region);
        let restrictions = |ty: &'static str| {
            self.restrictions.iter().flatten().filter(move |own| {
                let regions = own.values.as_deref().unwrap_or_default();
                own.r#type.eq_ignore_ascii_case(ty)
                    && (regions.is_empty() || regions.iter().any(is_here))
            })
        };
        let offered = self.location_info.iter().flatten();
        OfferedSize {
            capabilities,
            zones: sorted(offered.filter(|own| own.location.as_ref().is_none_or(is_here))),
            restricted_zones: sorted(restrictions("Zone").flat_map(|own| &own.info)),
            is_restricted: restrictions("Location").next().is_some(),
        }
    }

    fn capabilities(&self) -> Capabilities {
        let gib = |name, units: f64| self.capability(name).map(|size: f64| size / units);
        let flag = |name| {
            self.capability(name)
                .map(|text: String| text.eq_ignore_ascii_case("true"))
        };
        Capabilities {
            name: self.name.clone(),
            family: self.family.clone(),
            vcpus: self.capability("vCPUs"),
            active_vcpus: self.capability("vCPUsAvailable"),
            memory_gib: self.capability("MemoryGB"),
            gpus: self.capability("GPUs"),
            temp_disk_gib: gib("MaxResourceVolumeMB", MIB_PER_GIB),
            cache_gib: gib("CachedDiskBytes", BYTES_PER_GIB),
            nvme_gib: gib("NvmeDiskSizeInMiB", MIB_PER_GIB),
            ephemeral_os: flag("EphemeralOSDiskSupported"),
            architecture: self.capability("CpuArchitectureType"),
            generations: self.capability("HyperVGenerations"),
            placements: self.capability("SupportedEphemeralOSDiskPlacements"),
            host_encryption: flag("EncryptionAtHostSupported"),
        }
    }

    fn capability<T: FromStr>(&self, name: &str) -> Option<T> {
        let mut capabilities = self.capabilities.iter().flatten();
        let found = capabilities.find(|own| own.name.eq_ignore_ascii_case(name))?;
        found.value.as_ref()?.parse().ok()
    }
}

fn sorted<'z>(lists: impl Iterator<Item = &'z Zones>) -> Vec<String> {
    let mut zones: Vec<_> = lists
        .flat_map(|list| &list.zones)
        .flatten()
        .cloned()
        .collect();
    zones.stable_sort();
    zones.dedup();
    zones
}
