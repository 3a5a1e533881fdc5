//! The assumed values that a run's checks depend on.
//!
//! Without `--workspace`, `terraform.workspace` is assumed to be the selected one, and Terragrunt's
//! `get_env("X", "a")` to be `a`. The evaluator marks each value that is derived from those. If a
//! marked value reaches an attribute that rules check, such as `max_count`, the run gets an
//! undecided check, so that it does not pass silently.

use std::cell::{Cell, OnceCell};

use akslint_eval::Marks;
use akslint_model::Location;

/// For each assumption, the first checked value that depends on it.
#[derive(Default)]
pub(crate) struct Assumptions {
    pub(crate) workspace: OnceCell<Location>,
    pub(crate) environment_variable: OnceCell<Location>,
    /// For the variables that a probe has marked [`Marks::TRACED`].
    pub(crate) traced: OnceCell<Location>,
    /// Set whenever such a variable is part of a name. That counts only if the name is looked up.
    pub(super) traced_name: Cell<bool>,
}

impl Assumptions {
    /// Records that a check depends on the value at `location`, which has `marks`.
    pub(crate) fn record(&self, marks: Marks, location: &Location) {
        for (mark, first) in [
            (Marks::WORKSPACE, &self.workspace),
            (Marks::ENVIRONMENT, &self.environment_variable),
            (Marks::TRACED, &self.traced),
        ] {
            if marks.has(mark) {
                first.get_or_init(|| location.clone());
            }
        }
    }
}
