//! The inventory without the values that are only guesses. An error stands only if it is there too.

use akslint_azure::link;
use akslint_model::{Inventory, RunId};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::context::Context;
use super::run::{self, Outcome};
use crate::discovery::RunSpec;

/// Evaluates again those of `specs` that have guesses, and links them with the other `outcomes`.
/// `inventory` lists the runs. The result is `None` if no run has a guess.
pub(super) fn without_guesses(
    context: &Context<'_>,
    inventory: &Inventory,
    specs: &[(RunId, RunSpec)],
    outcomes: &[(RunId, Outcome)],
) -> Option<Box<Inventory>> {
    let evaluate = |(run, spec): &(RunId, RunSpec)| {
        let mut resources = None;
        run::evaluate_batch(
            context,
            &[(*run, &spec.without_guesses()?)],
            |_, outcome| {
                resources = outcome.ok().map(|outcome| outcome.resources);
            },
        );
        Some((*run, resources.unwrap_or_default()))
    };
    let mut replaced: FxHashMap<_, _> = specs.par_iter().filter_map(evaluate).collect();
    if replaced.is_empty() {
        return None;
    }
    let resources = outcomes.iter().map(|(run, outcome)| {
        let resources = replaced.remove(run);
        (*run, resources.unwrap_or_else(|| outcome.resources.clone()))
    });
    let mut certain = Inventory::default();
    certain.runs.clone_from(&inventory.runs);
    link(
        &mut certain,
        resources.collect(),
        &context.project.options.descriptions,
    );
    Some(certain.into())
}
