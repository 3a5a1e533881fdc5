//! Azure's VM sizes.
//!
//! The table is embedded as text and searched in place, so nothing is parsed at start-up. Its rows
//! are in the order of their lower-cased names.

use std::borrow::Cow;
use std::cmp::Ordering;

use akslint_model::Quota;
use akslint_model::azure::Capabilities;
use memchr::memmem;

use crate::tables::{VM_RETIREMENTS, VM_SIZES, cells};

/// A VM size. A field that is `None` is not known.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct VmSize {
    /// Its name, such as `Standard_D4s_v5`.
    pub name: Cow<'static, str>,
    /// The family whose vCPU quota it draws on, such as `standardDSv5Family`.
    pub family: Option<Cow<'static, str>>,
    /// The vCPUs that count against a quota.
    pub vcpus: u32,
    /// The vCPUs that run: fewer than [`Self::vcpus`] on a constrained size.
    pub active_vcpus: u32,
    /// Its memory in GiB.
    pub memory_gib: f64,
    /// Its GPUs.
    pub gpus: Option<u32>,
    /// Its temp disk in GiB.
    pub temp_disk_gib: Option<f64>,
    /// Its disk cache in GiB.
    pub cache_gib: Option<f64>,
    /// All its local NVMe disks in GiB.
    pub nvme_gib: Option<f64>,
    /// Whether it can hold an ephemeral OS disk.
    pub ephemeral_os: Option<bool>,
    /// Which of its disks may hold one.
    pub placements: Option<Placements>,
    /// Whether its processor is an Arm64.
    pub is_arm64: Option<bool>,
    /// The Hyper-V generations of the images that it boots.
    pub generations: Option<Generations>,
    /// Whether its host can encrypt its disks.
    pub host_encryption: Option<bool>,
    /// Whether Azure still offers it.
    pub availability: Availability,
}

/// The disks of a size that may hold an ephemeral OS disk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placements {
    temp_disk: bool,
    cache: bool,
    nvme: bool,
}

impl Placements {
    /// Whichever disks it has.
    pub const ANY: Self = Self {
        temp_disk: true,
        cache: true,
        nvme: true,
    };

    /// Reads Azure's names, such as `CacheDisk ResourceDisk`.
    fn parse(names: &str) -> Option<Self> {
        (!names.is_empty()).then(|| Self {
            temp_disk: names.contains("ResourceDisk"),
            cache: names.contains("CacheDisk"),
            nvme: names.contains("NvmeDisk"),
        })
    }
}

/// The Hyper-V generations that a size boots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generations {
    /// Only generation 1.
    First,
    /// Only generation 2.
    Second,
    /// Either.
    Both,
}

impl Generations {
    /// Reads Azure's names, such as `V1,V2`.
    fn parse(names: &str) -> Option<Self> {
        match (names.contains("V1"), names.contains("V2")) {
            (true, true) => Some(Self::Both),
            (true, false) => Some(Self::First),
            (false, true) => Some(Self::Second),
            (false, false) => None,
        }
    }
}

/// Whether Azure still offers a size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Availability {
    /// It does, and has announced no end.
    Offered,
    /// It has announced an end.
    Retiring,
    /// It no longer does.
    Retired,
}

impl VmSize {
    /// A size of which nothing else is known.
    pub fn new(name: impl Into<Cow<'static, str>>, vcpus: u32, memory_gib: f64) -> Self {
        Self {
            name: name.into(),
            family: None,
            vcpus,
            active_vcpus: vcpus,
            memory_gib,
            gpus: None,
            temp_disk_gib: None,
            cache_gib: None,
            nvme_gib: None,
            ephemeral_os: None,
            placements: None,
            is_arm64: None,
            generations: None,
            host_encryption: None,
            availability: Availability::Offered,
        }
    }

    /// The catalogue's entry for `name`, in any letter case.
    pub fn find(name: &str) -> Option<Self> {
        let mut rest = rows();
        while !rest.is_empty() {
            let middle = rest.floor_char_boundary(rest.len() / 2);
            let start = rest[..middle].rfind('\n').map_or(0, |newline| newline + 1);
            let (row, after) = rest[start..].split_once('\n')?;
            match lower_case(name).cmp(lower_case(name_in(row))) {
                Ordering::Less => rest = &rest[..start],
                Ordering::Equal => return Self::parse(row),
                Ordering::Greater => rest = after,
            }
        }
        None
    }

    /// The size that Azure describes, if it gives its vCPUs and its memory.
    pub(crate) fn from_azure(size: &Capabilities) -> Option<Self> {
        let plain = Self::new(size.name.clone(), size.vcpus?, size.memory_gib?);
        Some(Self {
            family: size.family.clone().map(Into::into),
            active_vcpus: size.active_vcpus.unwrap_or(plain.vcpus),
            gpus: size.gpus,
            temp_disk_gib: size.temp_disk_gib,
            cache_gib: size.cache_gib,
            nvme_gib: size.nvme_gib,
            ephemeral_os: size.ephemeral_os,
            placements: size.placements.as_deref().and_then(Placements::parse),
            is_arm64: size
                .architecture
                .as_ref()
                .map(|name| name.eq_ignore_ascii_case("Arm64")),
            generations: size.generations.as_deref().and_then(Generations::parse),
            host_encryption: size.host_encryption,
            ..plain
        })
    }

    /// The names of the quotas that its vCPUs count against.
    pub(crate) fn quotas(&self, is_spot: bool) -> [Option<&str>; 2] {
        if is_spot {
            [None, Some(Quota::SPOT)]
        } else {
            [self.family.as_deref(), Some(Quota::REGIONAL)]
        }
    }

    /// Whether it has a GPU. If the count is not known, any N-series size is taken to have one.
    pub fn has_gpu(&self) -> bool {
        self.gpus.map_or(self.is_in_series('N'), |gpus| gpus > 0)
    }

    /// Whether it is a burstable size.
    pub fn is_burstable(&self) -> bool {
        self.is_in_series('B')
    }

    /// Whether it is a confidential VM. The DC sizes without an `a` or an `e` only have enclaves, and
    /// the `_cc` ones only host confidential guests.
    pub(crate) fn is_confidential(&self) -> bool {
        let name = self.name.trim_start_matches("Standard_");
        let is_encrypted = name.contains(['a', 'e']) && !name.contains("_cc");
        name.starts_with("NCC")
            || (name.starts_with("DC") || name.starts_with("EC")) && is_encrypted
    }

    /// The size in the catalogue that is most like this one and passes `test`. It has the same
    /// letters but for Arm's `p` and the `C` of confidential sizes, or is a general-purpose one.
    pub(crate) fn nearest_that(&self, test: impl Fn(&Self) -> bool) -> Option<Self> {
        let (letters, version) = self.name.rsplit_once("_v").unwrap_or((&self.name, "5"));
        let letters = letters
            .replace('p', "")
            .replace("DC", "D")
            .replace("EC", "E");
        let names = [version, "5"].map(|version| format!("{letters}_v{version}"));
        let sizes = names.into_iter().chain([self.general_purpose_peer()]);
        let mut sizes = sizes.filter_map(|name| Self::find(&name));
        let is_as_large = |size: &Self| {
            size.active_vcpus >= self.active_vcpus && size.memory_gib >= self.memory_gib
        };
        sizes.find(|size| {
            size.availability == Availability::Offered
                && size.has_gpu() == self.has_gpu()
                && is_as_large(size)
                && test(size)
        })
    }

    /// Its memory in whole MB.
    pub fn memory_mb(&self) -> u64 {
        whole(self.memory_gib * 1024.0)
    }

    /// Its temp disk in whole MB.
    pub(crate) fn temp_disk_mb(&self) -> Option<u64> {
        self.temp_disk_gib.map(|size| whole(size * 1024.0))
    }

    /// The size in whole GiB of the largest disk that may hold an ephemeral OS disk, and whether the
    /// sizes of all such disks are known.
    pub fn local_storage_gib(&self) -> (u64, bool) {
        // On a size that also has a temp disk, NVMe disks are for data. Only the newer sizes, which
        // have nothing else, put the OS there.
        let nvme = self.temp_disk_gib.is_none_or(|size| size == 0.0)
            || self.nvme_gib.is_none_or(|size| size == 0.0);
        self.largest_disk_gib(self.placements.unwrap_or(Placements {
            nvme,
            ..Placements::ANY
        }))
    }

    /// As [`Self::local_storage_gib`], of the disks in `placements`.
    pub(crate) fn largest_disk_gib(&self, placements: Placements) -> (u64, bool) {
        // Up to v5 the general-purpose series have no local NVMe; from v6 they have nothing else.
        let is_general = ['A', 'B', 'D', 'E', 'F']
            .into_iter()
            .any(|letter| self.is_in_series(letter));
        let has_nvme = self.nvme_gib.is_some_and(|size| size > 0.0);
        let generation = self
            .name
            .rsplit_once("_v")
            .and_then(|(_, version)| version.parse().ok());
        let is_old = generation.unwrap_or(1) <= 5 && !self.name.contains("FX");
        let none_if = |is_absent: bool| (is_general && is_absent).then_some(0.0);
        let stores = [
            (
                placements.temp_disk,
                self.temp_disk_gib.or(none_if(has_nvme)),
            ),
            (placements.cache, self.cache_gib.or(none_if(has_nvme))),
            (placements.nvme, self.nvme_gib.or(none_if(is_old))),
        ];
        let stores = stores.map(|(may_hold, size)| if may_hold { size } else { Some(0.0) });
        let largest = stores.into_iter().flatten().map(whole).max();
        (largest.unwrap_or(0), stores.iter().all(Option::is_some))
    }

    /// The same size with a local disk: `Standard_D4ds_v5` for `Standard_D4s_v5`.
    pub fn with_local_disk(&self) -> Option<Self> {
        let mut names = self.name.char_indices().map(|(index, _)| {
            let (before, after) = self.name.split_at(index);
            format!("{before}d{after}")
        });
        let can_hold_disk =
            |size: &Self| size.ephemeral_os == Some(true) && size.local_storage_gib().0 > 0;
        names.find_map(|name| Self::find(&name).filter(can_hold_disk))
    }

    /// The name of a size that any pool accepts, with at least as many vCPUs up to 64.
    pub fn general_purpose_peer(&self) -> String {
        let vcpus = self.active_vcpus.clamp(2, 64).next_power_of_two();
        format!("Standard_D{vcpus}ds_v5")
    }

    /// The day on which Azure retires it, or did.
    pub(crate) fn retirement_date(&self) -> Option<&'static str> {
        self.retirement().map(|(date, _)| date)
    }

    /// The smallest size that is at least as large, of the families that succeed this one's.
    pub(crate) fn successor(&self) -> Option<Self> {
        let (_, families) = self.retirement()?;
        let rows = families.split_whitespace().flat_map(|family| {
            let places = memmem::find_iter(rows().as_bytes(), family);
            places.filter_map(|at| rows()[rows()[..at].rfind('\n')? + 1..].lines().next())
        });
        let is_large_enough = |size: &Self| {
            size.active_vcpus >= self.active_vcpus
                && size.memory_gib >= self.memory_gib
                && (size.active_vcpus == size.vcpus || self.active_vcpus < self.vcpus)
        };
        let sizes = rows.filter_map(Self::parse);
        sizes
            .filter(is_large_enough)
            .min_by_key(|size| (size.vcpus, size.active_vcpus, size.memory_mb()))
    }

    fn retirement(&self) -> Option<(&'static str, &'static str)> {
        let [_, date, successors] = VM_RETIREMENTS.row(self.family.as_deref()?)?;
        Some((date, successors))
    }

    fn is_in_series(&self, letter: char) -> bool {
        let parts = self.name.split_once('_');
        parts.is_some_and(|(_, size)| size.starts_with([letter, letter.to_ascii_lowercase()]))
    }

    fn parse(row: &'static str) -> Option<Self> {
        let [name, family, vcpus, active, memory, gpus, rest @ ..] = cells::<15>(row);
        let [temp_disk, cache, local_nvme, ephemeral, rest @ ..] = rest;
        let [
            status,
            architecture,
            generations,
            placements,
            host_encryption,
        ] = rest;
        let vcpus = vcpus.parse().ok()?;
        Some(Self {
            name: name.into(),
            family: (!family.is_empty()).then_some(family.into()),
            vcpus,
            active_vcpus: active.parse().unwrap_or(vcpus),
            memory_gib: memory.parse().ok()?,
            gpus: gpus.parse().ok(),
            temp_disk_gib: temp_disk.parse().ok(),
            cache_gib: cache.parse().ok(),
            nvme_gib: local_nvme.parse().ok(),
            ephemeral_os: ephemeral.parse().ok(),
            placements: Placements::parse(placements),
            is_arm64: (!architecture.is_empty()).then(|| architecture == "Arm64"),
            generations: Generations::parse(generations),
            host_encryption: host_encryption.parse().ok(),
            availability: match status {
                "retired" => Availability::Retired,
                "retiring" => Availability::Retiring,
                _ => Availability::Offered,
            },
        })
    }
}

/// The name of every size in the catalogue.
pub fn names<'a>() -> impl Iterator<Item = &'a str> {
    rows().lines().map(name_in)
}

#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "the cast rounds down and saturates"
)]
fn whole(number: f64) -> u64 {
    number as u64
}

fn rows() -> &'static str {
    VM_SIZES.body()
}

fn name_in(row: &str) -> &str {
    row.split_once(',').map_or(row, |(name, _)| name)
}

fn lower_case(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().map(|byte| byte.to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_size_is_found_in_any_case() {
        assert!(names().count() > 1500);
        for name in names() {
            assert_eq!(VmSize::find(&name.to_uppercase()).unwrap().name, name);
        }
    }

    #[test]
    fn every_retiring_size_has_a_date() {
        let sizes = rows().lines().filter_map(VmSize::parse);
        for size in sizes.filter(|size| size.availability == Availability::Retiring) {
            assert!(size.retirement_date().is_some(), "{:?}", size.family);
        }
    }

    #[test]
    fn a_successor_is_the_smallest_that_is_as_large() {
        let sizes = ["DS2_v2", "D12_v2", "D4s_v3", "B2s", "F8s_v2", "D4s_v5"];
        let successors = sizes.map(|size| {
            let successor = VmSize::find(&format!("Standard_{size}"))?.successor()?;
            Some(successor.name.replace("Standard_", ""))
        });
        let expected = ["D2ds_v5", "E4ds_v5", "D4ds_v5", "B2ls_v2", "D8lds_v5", ""];
        assert_eq!(successors.map(Option::unwrap_or_default), expected);
    }

    #[test]
    fn other_names_are_not_found() {
        for name in ["", "name", "Standard_D4s_v", "Standard_D4s_v55", "zz", "é"] {
            assert_eq!(VmSize::find(name), None);
        }
    }

    #[test]
    fn a_constrained_size_runs_fewer_vcpus_than_it_counts() {
        let size = VmSize::find("Standard_E4-2s_v3").unwrap();
        assert_eq!((size.vcpus, size.active_vcpus), (4, 2));
        assert_eq!(size.cache_gib, Some(100.0));
    }
}
