//! How a check compares with that of an earlier revision.

use serde::Serialize;

use super::SubnetSummary;
use crate::{Finding, Undecided};

/// The findings that a report leaves out because an earlier revision had them too, and how subnets
/// changed since.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The revision, as the user named it.
    pub reference: String,
    /// The id of the commit that was read.
    pub commit: String,
    /// Today's findings that are no worse than they were there.
    pub findings: Vec<Finding>,
    /// Today's undecided checks that were undecided there too.
    pub undecided: Vec<Undecided>,
    /// The subnets whose size or use differs, once for each run.
    pub subnets: Vec<SubnetChange>,
}

/// The size and use of a subnet on both sides of a change.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SubnetChange {
    /// The folder of the root that creates it.
    pub root: String,
    /// The environment; `None` for the plain run.
    pub environment: Option<String>,
    /// The subnet's latest address.
    pub resource: String,
    /// `None` if no pool used it.
    pub before: Option<SubnetUse>,
    /// `None` if no pool uses it any more.
    pub after: Option<SubnetUse>,
}

/// The size and use of a subnet on one side of a change, as in a [`SubnetSummary`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SubnetUse {
    /// Its ranges, as written.
    pub prefixes: Option<Vec<String>>,
    /// The IPv4 addresses that it offers.
    pub usable: Option<u64>,
    /// The addresses needed at full autoscale, while the pool whose surge needs the most upgrades.
    pub required: Option<u64>,
}

impl From<&SubnetSummary> for SubnetUse {
    fn from(subnet: &SubnetSummary) -> Self {
        Self {
            prefixes: subnet.prefixes.clone(),
            usable: subnet.usable,
            required: subnet.required,
        }
    }
}
