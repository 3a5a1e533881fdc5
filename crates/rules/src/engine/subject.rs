//! What a finding is about.

use akslint_model::{Finding, Inventory, Resource, RunId};

/// A resource in one run, as a finding names it before environments are merged.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Subject {
    root: String,
    environment: Option<String>,
    address: String,
}

impl Subject {
    pub(crate) fn of(inventory: &Inventory, resource: &Resource) -> Self {
        Self::in_run(inventory, resource.run, resource)
    }

    /// `resource`, as it is listed under `run`.
    pub(crate) fn in_run(inventory: &Inventory, run: RunId, resource: &Resource) -> Self {
        Self {
            root: inventory[run].root.clone(),
            environment: inventory[run].environment.clone(),
            address: resource.address.clone(),
        }
    }

    pub(crate) fn of_finding(finding: &Finding) -> Self {
        Self {
            root: finding.root.clone(),
            environment: finding.environments.first().cloned(),
            address: finding.resource.clone(),
        }
    }
}
