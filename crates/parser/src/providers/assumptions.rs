//! The defaults that a run's figures depend on.
//!
//! Without `--workspace`, `terraform.workspace` is `default`, and Terragrunt's `get_env("X", "a")`
//! is `a`. The evaluator marks each value that is derived from those. If such a value reaches a
//! figure, the run gets an undecided check, so that it cannot pass in silence.

use std::cell::OnceCell;

use akslint_eval::Marks;
use akslint_model::Location;

/// For each default, the first figure that depends on it.
#[derive(Default)]
pub(crate) struct Assumptions {
    pub(crate) workspace: OnceCell<Location>,
    pub(crate) environment_variable: OnceCell<Location>,
}

impl Assumptions {
    /// Records that a check depends on the value at `location`, which has `marks`.
    pub(crate) fn record(&self, marks: Marks, location: &Location) {
        for (mark, first) in [
            (Marks::WORKSPACE, &self.workspace),
            (Marks::ENVIRONMENT, &self.environment_variable),
        ] {
            if marks.has(mark) {
                first.get_or_init(|| location.clone());
            }
        }
    }
}
