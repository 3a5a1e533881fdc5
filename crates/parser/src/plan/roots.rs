//! Finds the root and the environment that a plan was made from.

use std::cmp::Reverse;

use akslint_eval::{Declaration, Module};
use akslint_model::{Mismatch, Resource, RunId};
use rustc_hash::FxHashSet;

use super::address::Address;
use super::entries::Side;
use super::{Join, Plan, alone, variables};
use crate::discovery::{Project, RunSpec};
use crate::draft::Draft;
use crate::{Error, run};

/// The plan as one of the runs at hand.
struct Attempt {
    spec: RunSpec,
    draft: Draft,
    /// The lower the better: its differences, its variables' fit, and whether the plan is elsewhere.
    rank: (usize, Reverse<isize>, bool),
}

/// Evaluates `plan` as `run`, with the selected root that it fits best, or else alone.
pub(crate) fn evaluate(
    project: &Project<'_>,
    plan: &Plan,
    run: RunId,
) -> Result<(Option<RunSpec>, Draft), Error> {
    let specs = match project.select() {
        Ok(selection) => selection.runs,
        Err(Error::NoTerraform { .. }) => Vec::new(),
        Err(error) => return Err(error),
    };
    let (mut best, mut rival) = (None::<Attempt>, None);
    let blocks = plan.root_blocks();
    for specs in specs.chunk_by(|one, other| one.root == other.root) {
        let root = &specs[0].root;
        let Some(distance) = plan.distance(&blocks, project.root_module(root)) else {
            continue;
        };
        let shown = project.repository.shown(root);
        let is_elsewhere = plan.name().rsplit_once('/').map_or(".", |it| it.0) != shown;
        for fit in variables::fits(project, plan, specs) {
            let join = Join::new(plan, Side::After, &project.options.descriptions);
            let mut draft = run::evaluate_with(project, (run, &fit.spec), &join)?;
            let overruled = fit.overruled.into_iter();
            draft.mismatches.extend(overruled.map(|(name, location)| {
                let message = format!("{} was made with another value for `{name}`", plan.name());
                Mismatch::new(Resource::new(run, format!("var.{name}")), message, location)
            }));
            let rank = (
                distance + draft.mismatches.len(),
                Reverse(fit.score),
                is_elsewhere,
            );
            match &best {
                Some(best) if best.rank == rank && best.spec.root != *root => rival = Some(root),
                Some(best) if best.rank <= rank => {}
                _ => {
                    let spec = fit.spec;
                    (best, rival) = (Some(Attempt { spec, draft, rank }), None);
                }
            }
        }
    }
    match (best, rival) {
        (Some(best), Some(rival)) => {
            let [one, other] = [&best.spec.root, rival].map(|it| project.repository.shown(it));
            Err(Error::usage(format!(
                "{} fits the roots {one} and {other} equally well; name its folder, as in \
                 `akslint check {one} --plan FILE`",
                plan.name()
            )))
        }
        (Some(best), None) => Ok((Some(best.spec), best.draft)),
        (None, _) => Ok((None, without_root(project, plan, run, !specs.is_empty())?)),
    }
}

fn without_root(
    project: &Project<'_>,
    plan: &Plan,
    run: RunId,
    any_root: bool,
) -> Result<Draft, Error> {
    let name = plan.name();
    if !project.options.overrides.is_empty() {
        return Err(Error::usage(format!(
            "--var and --var-file cannot change {name}; pass them to `terraform plan`"
        )));
    }
    let mut draft = alone::evaluate(plan, Side::After, project.options, run)?;
    if any_root {
        let message =
            format!("{name} is of none of the selected roots, so only the plan was checked");
        let mismatch = Mismatch::new(Resource::new(run, ""), message, plan.location.clone());
        draft.mismatches.push(mismatch);
    }
    Ok(draft)
}

impl Plan {
    /// The resources and module calls of its root module.
    fn root_blocks(&self) -> FxHashSet<String> {
        let Some(root) = &self.configuration else {
            let addresses = self
                .entries
                .iter()
                .map(|(address, _)| Address::parse(address));
            return addresses.map(Address::outermost).collect();
        };
        let calls = root
            .module_calls
            .keys()
            .map(|name| format!("module.{name}"));
        root.resources.keys().cloned().chain(calls).collect()
    }

    /// How many blocks only one of the plan and `module` has; `None` if that is most of them.
    fn distance(&self, blocks: &FxHashSet<String>, module: &Module) -> Option<usize> {
        let own = module.resources().iter().chain(module.calls());
        let (count, shared) = (
            own.clone().count(),
            own.filter(|it| blocks.contains(it.key())).count(),
        );
        // A state lacks the blocks that have no instance.
        let most = match self.configuration {
            Some(_) => blocks.len().max(count),
            None => blocks.len(),
        };
        let variables = self.configuration.as_ref().map_or(0, |root| {
            let declared = module.variables().iter().map(Declaration::key);
            let shared = declared
                .filter(|name| root.variables.contains(*name))
                .count();
            root.variables.len() + module.variables().len() - 2 * shared
        });
        (shared > 0 && 2 * shared >= most).then(|| blocks.len() + count - 2 * shared + variables)
    }
}
