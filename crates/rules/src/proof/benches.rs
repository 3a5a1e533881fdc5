//! The [`Bench`] of each set of runs, which all trials in those runs share.

use akslint_model::{Inventory, RunId};
use elsa::sync::{FrozenMap, FrozenVec};

use super::prover::Prover;
use super::reach::Reach;
use super::trial::{Baseline, Bench};

/// Holds what the [`Benches`] borrow.
pub(super) type Baselines = FrozenVec<Box<Baseline>>;

/// Checks each set of runs once, when a trial first needs it.
pub(super) struct Benches<'b> {
    prover: &'b Prover<'b>,
    baselines: &'b Baselines,
    checked: FrozenMap<Reach, Box<Option<Bench<'b>>>>,
}

impl<'b> Benches<'b> {
    pub(super) fn new(prover: &'b Prover<'b>, baselines: &'b Baselines) -> Self {
        Self {
            prover,
            baselines,
            checked: FrozenMap::new(),
        }
    }

    /// Whether `reach` has been checked.
    pub(super) fn has(&self, reach: &Reach) -> bool {
        self.checked.get(reach).is_some()
    }

    /// The bench of `runs` as the model has them.
    pub(super) fn of_runs(&self, runs: &[RunId]) -> Option<&Bench<'b>> {
        self.of(&Reach::on_model(runs), || {
            Some(self.prover.slicer.slice(runs))
        })
    }

    /// The bench of `reach`, unless `read` cannot give its runs. The rules use the thread pool, so
    /// no thread may wait for another here. If two check the same runs, the first to finish counts.
    pub(super) fn of(
        &self,
        reach: &Reach,
        read: impl FnOnce() -> Option<Inventory>,
    ) -> Option<&Bench<'b>> {
        let check = |now| {
            let baseline = self.baselines.push_get(self.prover.baseline(now).into());
            Bench::new(self.prover.judge, baseline)
        };
        let add = || self.checked.insert(reach.clone(), read().map(check).into());
        self.checked.get(reach).unwrap_or_else(add).as_ref()
    }
}
