//! How much work the proofs of one report may do.
//!
//! Work is counted and not timed, which keeps the report the same on every machine. The costs are
//! fitted to measured times; `scripts/benchmark_check.py` shows what a change of them does.

use akslint_model::{Edit, Inventory, RunId, Slicer};

/// The cost of a trial on the model, for each run and for each of its resources.
const RUN_COST: usize = 110;
const RESOURCE_COST: usize = 50;
/// The cost of evaluating a run again, and of each of its steps.
const EVALUATION_COST: usize = 600;
const STEP_COST: usize = 2;
/// An edited file is parsed again.
const BYTES_PER_UNIT: usize = 2;

/// The work that any check may do, so that a small repository has all its remedies tried. It takes
/// a little less time than the smallest check does, with the start of its process.
const ALLOWANCE: usize = 35_000;
/// Notes, and findings that are not shown, get this fraction of what the others leave.
const MINOR_SHARE: usize = 3;
/// They get at least this fraction of the whole budget.
const LEAST_MINOR_SHARE: usize = 16;
/// The worst finding is tried on the model even past the budget, if that costs no more than this.
pub(super) const MOST_FOR_THE_WORST: usize = 14 * ALLOWANCE;

/// How much work to spend on remedies.
#[derive(Clone, Copy, Debug)]
pub enum Effort {
    /// A fixed allowance, and a third of what evaluating the runs again would cost.
    Bounded,
    /// Two hundred times that, for a caller that will apply them.
    Thorough,
}

/// What the trials of an inventory's runs cost.
#[derive(Clone, Copy)]
pub(super) struct Costs<'c> {
    pub(super) inventory: &'c Inventory,
    pub(super) slicer: &'c Slicer<'c>,
}

impl Costs<'_> {
    /// The cost of checking `runs` once.
    pub(super) fn on_model(self, runs: &[RunId]) -> usize {
        let of_run = |&run: &RunId| RUN_COST + RESOURCE_COST * self.slicer.size_of(run);
        runs.iter().map(of_run).sum()
    }

    /// The cost of evaluating and checking `runs` once.
    pub(super) fn on_text(self, runs: &[RunId]) -> usize {
        self.of_evaluating(runs) + self.on_model(runs)
    }

    fn of_evaluating(self, runs: &[RunId]) -> usize {
        let of_run = |&run: &RunId| EVALUATION_COST + STEP_COST * self.inventory[run].steps;
        runs.iter().map(of_run).sum()
    }

    /// The cost of parsing the files of `edits`, which are in the order of their places.
    pub(super) fn of_parsing(edits: &[Edit]) -> usize {
        let files = edits.chunk_by(|a, b| a.location.path() == b.location.path());
        // How its lines end must not change the report.
        let size = |text: &str| text.len() - memchr::memchr_iter(b'\r', text.as_bytes()).count();
        let sizes = files.map(|edits| size(edits[0].location.file().text().trim_end()));
        sizes.sum::<usize>() / BYTES_PER_UNIT
    }
}

/// The work that is left.
pub(super) struct Budget {
    whole: usize,
    left: usize,
}

impl Budget {
    pub(super) fn new(costs: Costs<'_>, effort: Effort) -> Self {
        let runs: Vec<_> = costs.inventory.each_run().map(|(run, _)| run).collect();
        let factor = match effort {
            // An audit cannot be narrowed to a root, nor be followed by `akslint fix`.
            Effort::Bounded if costs.inventory.is_audit() => 20,
            Effort::Bounded => 1,
            Effort::Thorough => 200,
        };
        let whole = (ALLOWANCE + costs.of_evaluating(&runs) / 3) * factor;
        Self { whole, left: whole }
    }

    /// Leaves the share of the minor findings, once the others have had theirs.
    pub(super) fn leave_minor_share(&mut self) {
        self.left = (self.left / MINOR_SHARE).max(self.whole / LEAST_MINOR_SHARE);
    }

    /// Whether more than half is left.
    pub(super) fn is_ample(&self) -> bool {
        self.left > self.whole / 2
    }

    pub(super) fn can_afford(&self, cost: usize) -> bool {
        cost <= self.left
    }

    /// Spends `cost` if that much is left, and says whether it was.
    pub(super) fn try_spend(&mut self, cost: usize) -> bool {
        let is_affordable = self.can_afford(cost);
        if is_affordable {
            self.spend(cost);
        }
        is_affordable
    }

    pub(super) fn spend(&mut self, cost: usize) {
        self.left = self.left.saturating_sub(cost);
    }
}
