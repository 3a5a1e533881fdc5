//! The inventory without the values that are only guesses. An error stands only if it is there too.

use akslint_azure::link;
use akslint_model::{Inventory, RunId};
use rustc_hash::FxHashMap;

use super::context::Context;
use super::run::{self, Outcome, Sharing};
use crate::discovery::RunSpec;

/// Evaluates again those of `specs` that have guesses, and links them with the other `outcomes`.
/// `inventory` lists the runs. The result is `None` if no run has a guess.
pub(super) fn without_guesses(
    context: &Context<'_>,
    inventory: &Inventory,
    specs: &[(RunId, RunSpec)],
    outcomes: &[(RunId, Outcome)],
) -> Option<Box<Inventory>> {
    let without = |(run, spec): &(RunId, RunSpec)| Some((*run, spec.without_guesses()?));
    let specs: Vec<_> = specs.iter().filter_map(without).collect();
    if specs.is_empty() {
        return None;
    }
    let jobs: Vec<_> = specs.iter().map(|(run, spec)| (*run, spec)).collect();
    let replaced = run::evaluate_all(context, &jobs, Sharing::None).into_iter();
    let mut replaced: FxHashMap<_, _> = replaced
        .map(|(run, outcome)| (run, outcome.unwrap_or_default().resources))
        .collect();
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
