//! The state before a change, and what decides how Terraform gets from there to here.

use std::collections::BTreeMap;

use crate::{Inventory, RunId, Setting};

/// What there was before the change under review.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Before {
    /// The earlier resources. A run is the earlier self of the one with the same root and
    /// environment, and a resource of the one with the same address, [`Inventory::moves`] aside.
    pub inventory: Inventory,
    /// Where they were read from.
    pub evidence: Evidence,
}

impl Before {
    /// The earlier resources `inventory`, as `evidence` gives them.
    pub fn new(inventory: Inventory, evidence: Evidence) -> Self {
        Self {
            inventory,
            evidence,
        }
    }
}

/// Where an earlier state was read from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Evidence {
    /// An earlier configuration, by its name in reports. Its findings are old, and fail no check.
    Revision(String),
    /// A plan's prior values, with every resource that the plan replaces. What it updates in place
    /// is not replaced, whatever differs.
    Plan(Vec<Replacement>),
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
    /// The releases of azurerm that may manage it; `None` if something else does, such as azapi.
    pub azurerm: Option<Releases>,
    /// The attributes whose changes Terraform ignores, without indices and from the resource's own
    /// block down: `default_node_pool.vm_size`. The empty path stands for all of them.
    pub ignored: Vec<String>,
    /// Attributes that matter only when they change, as text, by their names in azurerm 4.
    pub watched: BTreeMap<&'static str, Setting<String>>,
}

/// A range of a provider's releases, each as its major and minor version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Releases {
    /// The first one.
    pub oldest: (u32, u32),
    /// The last one.
    pub newest: (u32, u32),
}

impl Releases {
    /// Every release.
    pub const ANY: Self = Self::new((0, 0), (u32::MAX, u32::MAX));

    /// The releases from `oldest` to `newest`, both included.
    pub const fn new(oldest: (u32, u32), newest: (u32, u32)) -> Self {
        Self { oldest, newest }
    }
}
