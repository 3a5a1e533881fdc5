//! What the files of `--azure` say of a pool's VM size, and of a version of Kubernetes.

use std::sync::Arc;

use akslint_model::azure::{OfferedSize, OfferedVersion, Topic};
use akslint_model::sort::StableSort;
use akslint_model::{Cluster, Location};

use super::prelude::*;
use crate::calendar::{Minor, Version};
use crate::catalogue::VmSize;

/// The entry for a pool's size in Azure's list for its region and subscription.
pub(crate) struct SizeOffer<'a> {
    /// The size, as the pool names it.
    pub(crate) name: &'a str,
    pub(crate) region: &'a str,
    /// `None` if the list lacks it.
    pub(crate) entry: Option<&'a OfferedSize>,
    /// Where the list is.
    pub(crate) location: &'a Location,
}

impl<'a> SizeOffer<'a> {
    /// The offer for `pool`, or why it is not known. It is `None` if no sizes were given, or the pool
    /// leaves its size to AKS.
    pub(crate) fn of(
        analysis: &Analysis<'a>,
        pool: &ResolvedPool<'a>,
    ) -> Option<Result<Self, Arc<Unknown>>> {
        let offers = analysis.tuning().offers.as_deref()?;
        let list = offers.find(
            Topic::Sizes,
            &offers.facts.sizes,
            pool.cluster,
            &pool.pool.resource,
        )?;
        let name = match &pool.pool.vm_size {
            Setting::Known(name, _) => name,
            Setting::Unknown(cause) => return Some(Err(Arc::clone(cause))),
            Setting::Unset => return None,
        };
        Some(list.and_then(|list| {
            let entry = list.facts.get(&name.to_ascii_lowercase());
            match offers
                .unread(Topic::Sizes, &list.scope)
                .filter(|_| entry.is_none())
            {
                Some(cause) => Err(cause),
                None => Ok(Self {
                    name,
                    region: offers.region_of(list),
                    entry,
                    location: &list.location,
                }),
            }
        }))
    }
}

/// The size of `pool` as Azure describes it, which is newer than the catalogue's word.
pub(crate) fn confirmed_size(analysis: &Analysis<'_>, pool: &ResolvedPool<'_>) -> Option<VmSize> {
    let offers = analysis.tuning().offers.as_deref()?;
    Some(offers.vm_size(pool.pool.vm_size.value()?)?.0)
}

/// The versions that AKS offers in a cluster's region. They take the place of the calendar.
pub(crate) struct VersionOffer<'a> {
    versions: &'a [OfferedVersion],
    region: &'a str,
    location: &'a Location,
}

/// What a version means to a cluster or a pool.
#[derive(Clone, Copy)]
pub(crate) enum Wish {
    /// Azure is asked for it, in a creation or an upgrade.
    Asked,
    /// It runs it already.
    Running,
    Unknown,
}

impl Wish {
    /// For `version`, if the resource `is_built`, or else runs the version `running`.
    pub(crate) fn of(version: Version, is_built: bool, running: Option<Version>) -> Self {
        match running {
            _ if is_built => Self::Asked,
            Some(running) if version.is_newer_than(running) => Self::Asked,
            Some(running) if !running.is_newer_than(version) => Self::Running,
            _ => Self::Unknown,
        }
    }
}

impl<'a> VersionOffer<'a> {
    /// The offer for `resource`, which is in `cluster`. If versions were given but not for it, its
    /// check is reported as undecided.
    pub(crate) fn of(
        analysis: &Analysis<'a>,
        cluster: Option<&Cluster>,
        resource: &Resource,
        findings: &mut Findings<'_>,
    ) -> Option<Self> {
        let offers = analysis.tuning().offers.as_deref()?;
        let list = offers.find(Topic::Versions, &offers.facts.versions, cluster, resource)?;
        let list = list
            .inspect_err(|cause| findings.undecided(resource, cause))
            .ok()?;
        Some(Self {
            versions: &list.facts,
            region: offers.region_of(list),
            location: &list.location,
        })
    }

    /// Whether a cluster can have `minor`.
    pub(crate) fn has(&self, minor: Minor, is_long_term: bool) -> bool {
        self.minors(is_long_term).any(|own| own == minor)
    }

    /// The finding if the version of `setting` is not on offer, and the nearest version that is.
    pub(crate) fn fault(
        &self,
        setting: &Setting<String>,
        is_long_term: bool,
        wish: Wish,
    ) -> Option<(FindingBuilder, Option<Version>)> {
        let (version, region) = (Version::of(setting)?, self.region);
        let (minor, has_minor) = (version.minor, self.has(version.minor, is_long_term));
        let mut choices: Vec<_> = if has_minor {
            let patches = self.versions.iter().flat_map(|own| &own.patches);
            let patches = patches.filter_map(|patch| Version::parse(patch));
            patches.filter(|patch| patch.minor == minor).collect()
        } else {
            let minors = self.minors(is_long_term);
            minors.map(|minor| Version { minor, patch: None }).collect()
        };
        if has_minor && (version.patch.is_none() || choices.contains(&version)) {
            return None;
        }
        choices.stable_sort_by_key(|choice| (choice.minor, choice.patch));
        choices.dedup();
        let severity = match wish {
            Wish::Asked => Severity::Error,
            // AKS keeps only the latest patches, so most clusters soon run another.
            Wish::Running if has_minor => Severity::Note,
            _ => Severity::Warning,
        };
        let message = if !has_minor && self.has(minor, true) {
            format!("AKS offers Kubernetes {minor} in {region} only with long-term support")
        } else {
            format!("AKS does not offer Kubernetes {version} in {region}")
        };
        let names = Some(listed(choices.iter(), "and")).filter(|_| !choices.is_empty());
        let finding = FindingBuilder::new(severity, message)
            .at(setting.origin(), "not on offer")
            .also_at(
                self.location.clone(),
                format!("on offer: {}", names.as_deref().unwrap_or("none")),
            );
        let next = choices.iter().find(|choice| choice.is_newer_than(version));
        Some((finding, next.or(choices.last()).copied()))
    }

    fn minors(&self, is_long_term: bool) -> impl Iterator<Item = Minor> {
        let versions = self.versions.iter();
        let open = versions.filter(move |own| is_long_term || !own.needs_long_term_support);
        open.filter_map(|own| Some(Version::parse(&own.minor)?.minor))
    }
}
