//! Evaluates one run.

use std::rc::Rc;
use std::sync::Arc;

use akslint_azure::{Target, UnlinkedResources};
use akslint_eval::{Evaluator, Members};
use akslint_model::sort::StableSort;
use akslint_model::{Gap, RunId};
use rustc_hash::FxHashSet;

use super::context::Context;
use super::host::{Reads, RunHost};
use super::module_walk::ModuleWalk;
use super::refusal::Refusal;
use crate::discovery::{RunSpec, is_example};
use crate::modules::Package;
use crate::parallel;
use crate::plan::{self, Join};
use crate::providers::Reader;
use crate::terragrunt::Unit;
use crate::upstream::remote_state;

/// The result of evaluating one run.
#[derive(Default)]
pub(super) struct Outcome {
    pub(super) resources: UnlinkedResources,
    /// The upstream runs that create a resource which this one links to.
    pub(super) linked_runs: Vec<Arc<RunSpec>>,
    /// Its calls of unfetched modules that seem to create a cluster, a pool or a network.
    pub(super) unfetched: Vec<Gap>,
    /// Whether it read a data file that the user named.
    pub(super) read_named_file: bool,
    /// Whether it passed a limit. It then has no resources.
    pub(super) is_refused: bool,
    /// How many steps it took to evaluate.
    pub(super) steps: usize,
    pub(super) reads: Reads,
}

pub(super) type Job<'j> = (RunId, &'j RunSpec);

/// How the runs that have upstream roots share evaluators. Any other run has one of its own.
#[derive(Clone, Copy)]
pub(super) enum Sharing {
    None,
    /// They are split among this many.
    Batches(usize),
}

/// Evaluates `jobs` in parallel. The outcomes are in the order of their runs.
pub(super) fn evaluate_all(
    context: &Context<'_>,
    jobs: &[Job<'_>],
    sharing: Sharing,
) -> Vec<(RunId, Result<Outcome, Refusal>)> {
    let has_upstream = |(_, spec): &Job<'_>| {
        let unit = context.project.units.get(&spec.root);
        let mut resources = context.project.root_module(&spec.root).resources().iter();
        unit.is_some_and(Unit::has_dependencies)
            || resources.any(|block| block.label() == remote_state::TYPE)
    };
    let (mut shared, mut others) = (Vec::new(), Vec::new());
    for (&job, is_shared) in jobs.iter().zip(parallel::map(jobs, has_upstream)) {
        if is_shared { &mut shared } else { &mut others }.push(job);
    }
    let size = match sharing {
        Sharing::None => 1,
        Sharing::Batches(count) => shared.len().div_ceil(count).max(1),
    };
    let batches: Vec<_> = shared.chunks(size).chain(others.chunks(1)).collect();
    let evaluate = |batch: &&[Job<'_>]| {
        let mut outcomes = Vec::new();
        evaluate_batch(context, batch, |run, outcome| outcomes.push((run, outcome)));
        outcomes
    };
    let mut outcomes: Vec<_> = parallel::map(&batches, evaluate).flatten().collect();
    outcomes.stable_sort_by_key(|(run, _)| *run);
    outcomes
}

/// Evaluates `jobs` in order, and hands each outcome to `finish`.
///
/// The jobs share an evaluator, so that an upstream root is evaluated once for all of them. But the
/// evaluator's limits are meant for one run, so a job that exceeds a limit is retried with a new
/// evaluator, unless it was the first to use this one.
fn evaluate_batch(
    context: &Context<'_>,
    jobs: &[Job<'_>],
    mut finish: impl FnMut(RunId, Result<Outcome, Refusal>),
) {
    let mut jobs = jobs.iter().peekable();
    while jobs.peek().is_some() {
        let host = context.host(None);
        let evaluator = Rc::new(Evaluator::new(&host));
        let mut is_first = true;
        while let Some(&&(run, spec)) = jobs.peek().filter(|_| evaluator.exceeded_limit().is_none())
        {
            let outcome = evaluate(context, &host, &evaluator, (run, spec));
            if std::mem::take(&mut is_first)
                || outcome.is_ok()
                || evaluator.exceeded_limit().is_none()
            {
                finish(run, outcome);
                jobs.next();
            }
        }
    }
}

/// Evaluates `job`, using the values of `plan` in place of the configuration's.
pub(super) fn evaluate_with_plan(
    context: &Context<'_>,
    job: Job<'_>,
    plan: &Join<'_>,
) -> Result<Outcome, Refusal> {
    let host = context.host(Some(plan));
    evaluate(context, &host, &Rc::new(Evaluator::new(&host)), job)
}

/// The values of the root's variables in the run of `spec`.
pub(super) fn variables(context: &Context<'_>, spec: &RunSpec) -> Members {
    let host = context.host(None);
    let evaluator = Evaluator::new(&host);
    let root = host.upstream.add_root(&evaluator, spec.clone());
    let names = context
        .project
        .root_module(&spec.root)
        .variables()
        .iter()
        .map(akslint_eval::Declaration::key);
    names
        .map(|name| (name.into(), evaluator.input(root, name)))
        .collect()
}

fn evaluate<'w>(
    context: &Context<'_>,
    host: &'w RunHost<'w, '_>,
    evaluator: &Rc<Evaluator<'w>>,
    (run, spec): Job<'_>,
) -> Result<Outcome, Refusal> {
    let (project, upstream) = (context.project, &host.upstream);
    if host.plan.is_none() && !project.is_relevant(&spec.root) {
        return Ok(Outcome::default());
    }
    // The caller finds that the budget is spent, and refuses the root or the whole check.
    if host.plan.is_none()
        && (context.budget.is_spent_by(&spec.root) || context.budget.check().is_err())
    {
        return Ok(Outcome::default());
    }
    let steps_before = evaluator.steps_spent();
    let unit = project.units.get(&spec.root);
    let root = upstream.add_root(evaluator, spec.clone());
    let mut reader = Reader::new(Rc::clone(evaluator), run);
    reader.set_root(upstream, root, unit.and_then(Unit::call).cloned());
    reader.azurerm = context.azurerm_of(&spec.root);
    reader.is_compared = project.options.has_base || context.plan.is_some();
    reader.is_planned = host.plan.is_some();
    (reader.estate).clone_from(&project.options.descriptions.estate);

    let mut walk = ModuleWalk::new(project, &reader, run);
    if let Some(unit) = unit {
        walk.enter(unit, || {
            Some(upstream.unit_inputs(evaluator, spec)?.into_known())
        });
    }
    if let Some(plan) = host.plan {
        plan.addresses.set_root(root);
    }
    walk.visit(root);
    let unfetched = std::mem::take(&mut walk.unfetched);
    let mut resources = match host.plan {
        Some(join) => plan::read(join, &reader, &walk.found),
        None => walk.read(spec),
    };

    context
        .budget
        .add(&spec.root, evaluator.steps_spent() - steps_before);
    let exceeded_limit = unit.and_then(|unit| unit.exceeded_limit.as_ref());
    if let Some((limit, place)) = exceeded_limit.or(evaluator.exceeded_limit()) {
        return Err(Refusal {
            message: format!("this passes {limit}"),
            location: place.clone(),
        });
    }
    resources.key = spec.key();
    let top = spec
        .root
        .ancestors()
        .find(|it| project.repository.is_top(it));
    resources.is_example = top.is_some_and(|top| is_example(&spec.root, top));
    let calls = unfetched.iter().flat_map(|gap| gap.cause.wanted());
    let wanted = calls.cloned().chain(reader.wanted_for_names());
    resources.unfetched = wanted.filter(|it| Package::of(it).is_ok()).collect();
    resources.upstream = upstream.read_by(&resources.key);
    let mut seen = FxHashSet::default();
    let linked_runs = resources.targets().filter_map(|target| match target {
        Target::Upstream(key, _) if seen.insert(key) => upstream.spec_of(key),
        _ => None,
    });
    Ok(Outcome {
        linked_runs: linked_runs.collect(),
        resources,
        unfetched,
        read_named_file: host.read_named_file.take()
            || spec.stack.is_some_and(|stack| stack.reads_named_file),
        is_refused: false,
        steps: evaluator.steps_spent() - steps_before,
        reads: host.take_reads(),
    })
}
