//! What the runs of one check share.

use std::ops::RangeInclusive;
use std::path::Path;

use akslint_model::Release;

use super::budget::EvalBudget;
use super::host::RunHost;
use super::probe::Probe;
use crate::discovery::{Project, Selector};
use crate::plan::{Join, Plan};
use crate::providers::lifecycle::AzurermReleases;
use crate::upstream::StateIndex;

/// What the runs of one check share, across threads.
pub(super) struct Context<'c> {
    pub(super) project: &'c Project<'c>,
    pub(super) selector: Selector<'c>,
    pub(super) plan: Option<&'c Plan>,
    states: &'c StateIndex<'c>,
    releases: &'c AzurermReleases,
    pub(super) probe: &'c Probe<'c>,
    pub(super) budget: &'c EvalBudget,
}

impl<'c> Context<'c> {
    pub(super) fn new(
        selector: Selector<'c>,
        plan: Option<&'c Plan>,
        probe: &'c Probe<'c>,
        states: &'c StateIndex<'c>,
        releases: &'c AzurermReleases,
    ) -> Self {
        Self {
            project: selector.project,
            selector,
            plan,
            states,
            releases,
            probe,
            budget: &probe.budget,
        }
    }

    /// A context that evaluates `project`, an edited part of this one's, on a `budget` of its own.
    pub(super) fn for_project<'e>(
        &'e self,
        project: &'e Project<'e>,
        budget: &'e EvalBudget,
    ) -> Context<'e> {
        Context {
            project,
            budget,
            ..*self
        }
    }

    /// The releases of azurerm that `root` allows. No remedy edits them, so they are read from the
    /// files as they are.
    pub(super) fn azurerm_of(&self, root: &Path) -> RangeInclusive<Release> {
        self.releases.of(self.selector.project, root)
    }

    /// The host for an evaluator of runs.
    pub(super) fn host<'h, 'j>(&'h self, plan: Option<&'h Join<'j>>) -> RunHost<'h, 'j> {
        RunHost::new(self.project, Some((self.selector.runs, self.states)), plan)
    }

    /// Whether the options leave out some environments of a root, or change their variables.
    pub(super) fn is_narrowed(&self) -> bool {
        let options = self.project.options;
        options.environment.is_some() || self.plan.is_some() || !options.overrides.is_empty()
    }
}
