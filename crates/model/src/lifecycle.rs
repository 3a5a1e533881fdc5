//! The facts that decide how Terraform applies a change to a resource.

use std::collections::BTreeMap;
use std::fmt;

use crate::{Address, Setting};

/// The facts that decide whether a change updates, rotates or replaces a cluster, pool or subnet.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Lifecycle {
    /// The release of azurerm that manages it; `None` if something else does, such as azapi.
    pub azurerm: Option<Release>,
    /// The paths in `ignore_changes`, without indices and relative to its own block:
    /// `network_profile.pod_cidr`. The empty path means all attributes.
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
