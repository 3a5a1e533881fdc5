//! A limit on the work of all runs together, so that many small var files cannot multiply one
//! costly root.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::error::Error;

/// The steps of each run that are free. An ordinary root stays below this, so no number of them
/// reaches [`LIMIT`].
const ALLOWANCE: usize = 200_000;
const LIMIT: usize = 20_000_000;

#[derive(Default)]
pub(super) struct EvalBudget(AtomicUsize);

impl EvalBudget {
    /// Records that one run took `steps`.
    pub(super) fn add(&self, steps: usize) {
        self.0.fetch_add(steps.saturating_sub(ALLOWANCE), Relaxed);
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        if self.0.load(Relaxed) <= LIMIT {
            return Ok(());
        }
        let message = format!(
            "the roots and environments together pass the limit of {LIMIT} evaluation steps; \
             check fewer at a time"
        );
        Err(Error::limit(&".", message))
    }
}
