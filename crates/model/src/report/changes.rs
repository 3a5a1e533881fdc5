//! What a change does to each cluster and pool.

use std::fmt;

use serde::{Serialize, Serializer};

/// What a change does to one cluster or pool, in one run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ResourceChange {
    /// The folder of its root.
    pub root: String,
    /// The environment; `None` for the plain run.
    pub environment: Option<String>,
    /// Whether it is a cluster or a pool.
    pub kind: ResourceKind,
    /// Its latest address.
    pub resource: String,
    /// Its latest name in Azure.
    pub name: Option<String>,
    /// The address of a pool's cluster.
    pub cluster: Option<String>,
    /// What happens to it.
    pub action: Action,
    /// The attributes whose change causes that.
    pub attributes: Vec<String>,
    /// What it took; all zeros if it is new.
    pub before: Footprint,
    /// What it takes now; all zeros if it is gone.
    pub after: Footprint,
    /// What else a reviewer should know.
    pub notes: Vec<String>,
}

/// A cluster or a pool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ResourceKind {
    /// A cluster, with all its pools.
    #[default]
    Cluster,
    /// A node pool.
    Pool,
}

/// What a change does to a resource. Of two things that happen to it, the later variant is named.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Action {
    /// It is changed in place, and its nodes keep running.
    #[default]
    Updated,
    /// It can have more nodes, or fewer.
    Scaled,
    /// AKS drains each of its nodes and gives it a new image.
    Reimaged,
    /// Too little is known to tell.
    Undecided,
    /// azurerm rotates it: a temporary pool takes over while it is deleted and created again.
    Rebuilt,
    /// The provider or Azure refuses the change, so the apply fails.
    Refused,
    /// It is destroyed, and another is created in its place.
    Replaced,
    /// It is new.
    Created,
    /// It exists in Azure, and an `import` block brings it under Terraform.
    Imported,
    /// It stays in Azure, but Terraform no longer manages it.
    Forgotten,
    /// It is destroyed.
    Destroyed,
}

impl Action {
    /// Whether it takes running nodes away, or stops the apply.
    pub fn is_disruptive(self) -> bool {
        matches!(
            self,
            Self::Reimaged | Self::Rebuilt | Self::Refused | Self::Replaced | Self::Destroyed
        )
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Updated => "updated",
            Self::Scaled => "scaled",
            Self::Reimaged => "reimaged",
            Self::Undecided => "undecided",
            Self::Rebuilt => "rebuilt",
            Self::Refused => "refused",
            Self::Replaced => "replaced",
            Self::Created => "created",
            Self::Imported => "imported",
            Self::Forgotten => "forgotten",
            Self::Destroyed => "destroyed",
        })
    }
}

impl Serialize for Action {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// What a cluster or pool takes at full autoscale. An unknown or sensitive figure is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Footprint {
    /// Its nodes.
    pub nodes: Option<u64>,
    /// Their vCPUs, as a quota counts them.
    pub vcpus: Option<u64>,
    /// The addresses that they take from node subnets and pod subnets.
    pub addresses: Option<u64>,
}
