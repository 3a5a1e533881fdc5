//! The facts that decide how Terraform applies a change to a resource.

use std::fmt;
use std::ops::RangeInclusive;

use crate::{Address, Arguments, Location};

/// The facts that decide whether a change updates, rotates or replaces a resource.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Lifecycle {
    /// `None` if something other than azurerm manages it, such as azapi.
    pub azurerm: Option<Azurerm>,
    /// All that its block sets. They are read only for `--base` and `--plan`. Where the model has a
    /// field for one of them, such as [`Pool::max_pods`](crate::Pool::max_pods), the field counts.
    pub arguments: Arguments,
    /// The paths in `ignore_changes`, without indices and relative to its own block:
    /// `network_profile.pod_cidr`. The empty path means all attributes.
    pub ignored: Vec<String>,
    /// The entries of `replace_triggered_by`.
    pub triggers: Vec<Trigger>,
    /// Whether it was read from akslint's stub of a remote module, which lacks the module's
    /// `moved` blocks and many of its arguments.
    pub is_stub: bool,
}

/// How azurerm manages a resource.
#[derive(Clone, Debug)]
pub struct Azurerm {
    /// The block that declares it.
    pub block: AzurermBlock,
    /// The releases that the root allows. `terraform init` picks the last.
    pub releases: RangeInclusive<Release>,
}

/// The blocks of azurerm whose changes are judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AzurermBlock {
    /// `azurerm_kubernetes_cluster`
    Cluster,
    /// `azurerm_kubernetes_automatic_cluster`
    AutomaticCluster,
    /// The `default_node_pool` of a cluster.
    DefaultPool,
    /// `azurerm_kubernetes_cluster_node_pool`
    Pool,
    /// `azurerm_virtual_network`
    Network,
    /// A `subnet` block of a network.
    InlineSubnet,
    /// `azurerm_subnet`
    Subnet,
}

/// An entry of `replace_triggered_by`.
#[derive(Clone, Debug)]
pub struct Trigger {
    /// The full address of the resource that it names. With no key, that means every instance.
    pub resource: String,
    /// The path of the attribute that it names, without indices; empty for the whole resource.
    pub attribute: String,
    /// The entry.
    pub location: Location,
}

impl Lifecycle {
    /// Whether Terraform ignores changes to the attribute at `path`.
    pub fn ignores(&self, path: &str) -> bool {
        let mut ignored = self.ignored.iter().map(|ignored| Address::new(ignored));
        ignored.any(|outer| Address::new(path).is_within(outer))
    }
}

/// A provider's release, by its major and minor version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release(u32, u32);

impl Release {
    /// Older than any release.
    pub const FIRST: Self = Self::new(0, 0);

    /// The newest release, whatever its number.
    pub const LATEST: Self = Self::last_of(u32::MAX);

    /// The release `major.minor`.
    pub const fn new(major: u32, minor: u32) -> Self {
        Self(major, minor)
    }

    /// The newest release of one `major` version, whatever its number.
    pub const fn last_of(major: u32) -> Self {
        Self(major, u32::MAX)
    }

    /// The release before it, in the same major version.
    pub fn previous_minor(self) -> Option<Self> {
        Some(Self(self.0, self.1.checked_sub(1)?))
    }

    /// Reads `4.66`.
    pub fn parse(text: &str) -> Option<Self> {
        let (major, minor) = text.split_once('.')?;
        Some(Self(major.parse().ok()?, minor.parse().ok()?))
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
