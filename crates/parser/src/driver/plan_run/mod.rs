//! Finds the root and the environment that a plan was made from.

mod variables;

use std::cmp::Reverse;

use akslint_model::{Mismatch, Resource, RunId};

use super::context::Context;
use super::run::{self, Outcome};
use crate::discovery::{Project, RunSpec, SelectedRoots};
use crate::error::Error;
use crate::plan::root_match::RootBlocks;
use crate::plan::{Join, Plan, Side, standalone};

/// One candidate run, evaluated with the plan.
struct Attempt {
    spec: RunSpec,
    outcome: Outcome,
    /// Lower is better. It has the number of differences from the plan, the score of the variables,
    /// and whether the plan file lies outside the root's folder.
    rank: (usize, Reverse<isize>, bool),
}

/// Evaluates `plan` as `run`, with the selected root that matches it best. If none matches, the
/// plan is read standalone and no [`RunSpec`] is returned.
pub(super) fn evaluate(
    context: &Context<'_>,
    plan: &Plan,
    selected: &SelectedRoots<'_>,
    run: RunId,
) -> Result<(Option<RunSpec>, Outcome), Error> {
    let project = context.project;
    let mut specs = match context.selector.selected_runs(selected) {
        // The plan has the values that a run lacks.
        Ok(selection) => selection
            .runs
            .iter()
            .map(|run| run.original().clone())
            .collect(),
        Err(Error::NoTerraform { .. }) => Vec::new(),
        Err(error) => return Err(error),
    };
    specs.dedup_by_key(|spec| spec.key());
    let (mut best, mut tied_root) = (None::<Attempt>, None);
    let blocks = RootBlocks::of(plan);
    for specs in specs.chunk_by(|one, other| one.root == other.root) {
        let root = &specs[0].root;
        let Some(distance) = blocks.distance(project.root_module(root)) else {
            continue;
        };
        let display_path = project.repository.display_path(root);
        let is_elsewhere = plan
            .name()
            .rsplit_once('/')
            .map_or(".", |(folder, _)| folder)
            != display_path;
        for candidate in variables::candidates(context, plan, specs) {
            let join = Join::new(plan, Side::After, &project.options.descriptions);
            let mut outcome = run::evaluate_with_plan(context, (run, &candidate.spec), &join)
                .map_err(|refusal| Error::limit(&refusal.location, refusal.message))?;
            context.budget.check()?;
            let overruled = candidate.overruled.into_iter();
            outcome
                .resources
                .mismatches
                .extend(overruled.map(|(name, location)| {
                    let message =
                        format!("{} was made with another value for `{name}`", plan.name());
                    Mismatch::new(Resource::new(run, format!("var.{name}")), message, location)
                }));
            let rank = (
                distance + outcome.resources.mismatches.len(),
                Reverse(candidate.score),
                is_elsewhere,
            );
            match &best {
                Some(best) if best.rank == rank && best.spec.root != *root => {
                    tied_root = Some(root);
                }
                Some(best) if best.rank <= rank => {}
                _ => {
                    let spec = candidate.spec;
                    (best, tied_root) = (
                        Some(Attempt {
                            spec,
                            outcome,
                            rank,
                        }),
                        None,
                    );
                }
            }
        }
    }
    match (best, tied_root) {
        (Some(best), Some(tied_root)) => {
            let [one, other] =
                [&best.spec.root, tied_root].map(|root| project.repository.display_path(root));
            Err(Error::usage(format!(
                "{} fits the roots {one} and {other} equally well; name its folder, as in \
                 `akslint check {one} --plan FILE`",
                plan.name()
            )))
        }
        (Some(best), None) => Ok((Some(best.spec), best.outcome)),
        (None, _) => Ok((None, without_root(project, plan, run, !specs.is_empty())?)),
    }
}

fn without_root(
    project: &Project<'_>,
    plan: &Plan,
    run: RunId,
    any_root: bool,
) -> Result<Outcome, Error> {
    let name = plan.name();
    if !project.options.overrides.is_empty() {
        return Err(Error::usage(format!(
            "--var and --var-file cannot change {name}; pass them to `terraform plan`"
        )));
    }
    let mut resources = standalone::evaluate(plan, Side::After, project.options, run)?;
    if any_root {
        let message =
            format!("{name} is of none of the selected roots, so only the plan was checked");
        let mismatch = Mismatch::new(Resource::new(run, ""), message, plan.location().clone());
        resources.mismatches.push(mismatch);
    }
    Ok(Outcome {
        resources,
        ..Outcome::default()
    })
}
