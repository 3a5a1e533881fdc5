//! The state before a change, and what decides how Terraform gets from there to here.

use std::collections::BTreeMap;
use std::fmt;

use crate::{Address, Inventory, RunId, Setting};

/// An earlier configuration. What was wrong there already fails no check.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Base {
    /// What the user called it: `origin/main`.
    pub reference: String,
    /// The id of the commit that was read.
    pub commit: String,
    /// Its resources, which correspond to today's as those of [`Before::inventory`] do.
    pub inventory: Inventory,
}

impl Base {
    /// The resources `inventory` of `commit`, which `reference` led to.
    pub fn new(
        reference: impl Into<String>,
        commit: impl Into<String>,
        inventory: Inventory,
    ) -> Self {
        Self {
            reference: reference.into(),
            commit: commit.into(),
            inventory,
        }
    }
}

/// What is deployed, according to a plan.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Before {
    /// The earlier resources. A run is the earlier self of the one with the same root and
    /// environment, and a resource of the one with the same address, [`Extraction::moves`](crate::Extraction::moves) aside.
    pub inventory: Inventory,
    /// Every resource that the plan replaces. No other is replaced, whatever differs.
    pub replacements: Vec<Replacement>,
}

impl Before {
    /// The prior resources `inventory` of a plan that makes `replacements`.
    pub fn new(inventory: Inventory, replacements: Vec<Replacement>) -> Self {
        Self {
            inventory,
            replacements,
        }
    }
}

/// A resource that a plan destroys and creates again.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Replacement {
    /// The run that declares it now.
    pub run: RunId,
    /// Its address now.
    pub address: String,
    /// The attributes that force it, without indices: `network_profile.service_cidr`. There are
    /// none if it is tainted or its replacement was asked for.
    pub attributes: Vec<String>,
}

impl Replacement {
    /// The replacement of the resource at `address`, which `attributes` force.
    pub fn new(run: RunId, address: impl Into<String>, attributes: Vec<String>) -> Self {
        Self {
            run,
            address: address.into(),
            attributes,
        }
    }
}

/// An address that one instance of a resource may have had. Its nested blocks move with it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Move {
    /// The run that declares it now.
    pub run: RunId,
    /// The earlier address, in full.
    pub from: String,
    /// The address now, in full.
    pub to: String,
}

impl Move {
    /// The instance at `to` may have been at `from`.
    pub fn new(run: RunId, from: impl Into<String>, to: impl Into<String>) -> Self {
        Self {
            run,
            from: from.into(),
            to: to.into(),
        }
    }
}

/// What decides how a change to a cluster, pool or subnet is carried out.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Lifecycle {
    /// The release of azurerm that manages it; `None` if something else does, such as azapi.
    pub azurerm: Option<Release>,
    /// The attributes whose changes Terraform ignores, without indices and from its own block
    /// down: `network_profile.pod_cidr`. The empty path stands for all of them.
    pub ignored: Vec<String>,
    /// Attributes that matter only when they change, as text, by their names in azurerm 4.
    pub watched: BTreeMap<&'static str, Setting<String>>,
    /// Whether it was read from akslint's stub of a remote module, which lacks the module's
    /// `moved` blocks and most of [`Self::watched`].
    pub is_stub: bool,
}

impl Lifecycle {
    /// Whether Terraform ignores changes to the attribute at `path`.
    pub fn ignores(&self, path: &str) -> bool {
        let mut ignored = self.ignored.iter().map(|it| Address::new(it));
        ignored.any(|outer| Address::new(path).is_within(outer))
    }
}

/// A provider's release, by its major and minor version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release(u32, u32);

impl Release {
    /// The oldest there is.
    pub const FIRST: Self = Self::new(0, 0);

    /// Whichever is the newest.
    pub const LATEST: Self = Self::last_of(u32::MAX);

    /// The release `major.minor`.
    pub const fn new(major: u32, minor: u32) -> Self {
        Self(major, minor)
    }

    /// Whichever is the newest of one `major` version.
    pub const fn last_of(major: u32) -> Self {
        Self(major, u32::MAX)
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::LATEST => f.write_str("latest"),
            Self(major, u32::MAX) => write!(f, "{major}.x"),
            Self(major, minor) => write!(f, "{major}.{minor}"),
        }
    }
}
