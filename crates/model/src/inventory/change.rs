//! The state before a change: a git revision, or the prior state of a plan.

use super::Inventory;
use crate::RunId;

/// The configuration at the `--base` revision. A finding that it already had does not fail the
/// check.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Base {
    /// The revision, as the user named it: `origin/main`.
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

/// The deployed resources, according to a plan.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Before {
    /// The earlier resources. Runs correspond by root and environment, and resources by address,
    /// after [`Extraction::moves`](crate::Extraction::moves).
    pub inventory: Inventory,
    /// Every resource that the plan replaces. No other is replaced, whichever attributes differ.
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
