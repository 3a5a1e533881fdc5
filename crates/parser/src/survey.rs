//! Evaluates the selected runs, then the other roots that share resources with them.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use akslint_model::{Inventory, Run, RunId};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::azure_id::IdPath;
use crate::discovery::{Project, RunSpec};
use crate::draft::{Draft, Target};
use crate::plan::{self, Plan};
use crate::run::{self, Job, Outcome};
use crate::terragrunt::Unit;
use crate::{Error, file_notes, link, remote_state};

/// How many batches share the runs that read other roots. It is not the number of threads, which
/// must have no say in the result.
const BATCHES: usize = 8;

pub(crate) fn survey(project: &Project<'_>, plan: Option<&Plan>) -> Result<Inventory, Error> {
    let mut survey = Survey {
        project,
        inventory: Inventory::default(),
        runs: Vec::new(),
        drafts: Vec::new(),
    };
    match plan {
        Some(plan) => survey.evaluate_plan(plan)?,
        None => survey.evaluate_selection()?,
    }
    survey.add_producers()?;
    let Survey {
        mut inventory,
        mut runs,
        drafts,
        ..
    } = survey;
    runs.sort_by_key(|(run, _)| !inventory[*run].selected);
    file_notes::collect(project, &runs, &mut inventory)?;
    let descriptions = &project.options.descriptions;
    link::link(&mut inventory, drafts, descriptions);
    let options = project.options;
    let is_narrowed = options.environment.is_some()
        || options.workspace.is_some()
        || plan.is_some()
        || !options.overrides.is_empty();
    if is_narrowed || !project.targets.cover(&descriptions.folder) {
        inventory.extraction.unused_entries.clear();
    }
    Ok(inventory)
}

struct Survey<'s> {
    project: &'s Project<'s>,
    inventory: Inventory,
    runs: Vec<(RunId, RunSpec)>,
    drafts: Vec<(RunId, Draft)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Interest {
    Selected,
    IfReadingTarget,
    Linked,
}

impl Survey<'_> {
    fn evaluate_selection(&mut self) -> Result<(), Error> {
        let project = self.project;
        let selection = project.select()?;
        self.evaluate(selection.runs, Interest::Selected)?;
        self.evaluate(selection.possible_readers, Interest::IfReadingTarget)?;
        if !project.is_wholly_selected() || project.options.environment.is_some() {
            self.follow_links()?;
        }
        Ok(())
    }

    /// A plan is one run: of the root that it was made from, or else by itself.
    fn evaluate_plan(&mut self, plan: &Plan) -> Result<(), Error> {
        let run = self.inventory.add_run(Run::new("."));
        let (spec, draft) = plan::evaluate(self.project, plan, run)?;
        self.drafts.push((run, draft));
        if let Some(spec) = spec {
            self.inventory[run] = self.project.describe(&spec, true);
            self.runs.push((run, spec));
            self.follow_links()?;
        }
        self.inventory.extraction.before =
            plan::before(plan, self.project.options, &self.inventory, run)?;
        Ok(())
    }

    fn evaluate(&mut self, specs: Vec<RunSpec>, interest: Interest) -> Result<(), Error> {
        let project = self.project;
        let add = |spec| {
            self.inventory
                .add_run(project.describe(spec, interest == Interest::Selected))
        };
        let runs: Vec<_> = specs.iter().map(add).collect();
        let jobs = runs.iter().copied().zip(&specs).collect();
        // Runs after the first that fails are skipped, so every thread count gives the same error.
        let first_failure = AtomicUsize::new(usize::MAX);
        let evaluate = |batch: Vec<Job<'_>>| {
            let mut outcomes = Vec::new();
            let is_wanted = |run: RunId| run.index() <= first_failure.load(Relaxed);
            run::evaluate(project, &batch, is_wanted, |run, outcome| {
                let outcome = outcome.or_else(|error| {
                    if interest != Interest::Selected {
                        return Ok(Outcome::default());
                    }
                    first_failure.fetch_min(run.index(), Relaxed);
                    Err(error)
                });
                outcomes.push((run, outcome));
            });
            outcomes
        };
        let batches = batches(project, jobs, interest).into_par_iter();
        let mut outcomes: Vec<_> = batches.flat_map_iter(evaluate).collect();
        outcomes.sort_unstable_by_key(|(run, _)| *run);
        project.effort.check()?;
        let outcomes: Result<Vec<_>, _> = outcomes.into_iter().map(|it| it.1).collect();
        for ((spec, run), outcome) in specs.into_iter().zip(runs).zip(outcomes?) {
            self.inventory[run].selected |=
                interest == Interest::IfReadingTarget && outcome.reads_target;
            self.drafts.push((run, outcome.draft));
            self.runs.push((run, spec));
        }
        Ok(())
    }

    /// Names may be computed, so only evaluating every root tells which one creates a resource.
    /// That is done only once a selected run is known to be linked to another.
    fn follow_links(&mut self) -> Result<(), Error> {
        let project = self.project;
        let selected = || {
            self.drafts
                .iter()
                .filter(|(run, _)| self.inventory[*run].selected)
        };
        let is_linked =
            |draft| lookups(draft).next().is_some() || producers(draft).next().is_some();
        if !project.options.descriptions.may_link_roots()
            && !selected().any(|(_, draft)| is_linked(draft))
        {
            let created = selected().flat_map(|(_, draft)| draft.ids());
            let created: FxHashSet<_> = created.map(|id| id.path.clone()).collect();
            if created.is_empty() {
                return Ok(());
            }
            let selected = self.runs.iter().filter(|it| self.inventory[it.0].selected);
            let roots: FxHashSet<_> = selected.map(|(_, spec)| spec.root.clone()).collect();
            self.add_linked(&project.roots_with_lookups())?;
            let drafts = || self.drafts.iter().map(|(_, draft)| draft);
            if !drafts()
                .flat_map(lookups)
                .any(|path| created.contains(path))
                && !drafts()
                    .flat_map(producers)
                    .any(|it| roots.contains(&it.root))
            {
                return Ok(());
            }
        }
        self.add_linked(&project.all_roots())
    }

    /// Adds the runs that hand out ids but that nothing selects, such as those of other workspaces.
    fn add_producers(&mut self) -> Result<(), Error> {
        let mut done: FxHashSet<_> = self.runs.iter().map(|(_, spec)| spec.key()).collect();
        let mut searched = 0;
        while searched < self.drafts.len() {
            let wanted = self.drafts[searched..]
                .iter()
                .flat_map(|(_, it)| producers(it));
            let specs = wanted.filter(|it| done.insert(it.key())).cloned().collect();
            searched = self.drafts.len();
            self.evaluate(specs, Interest::Linked)?;
        }
        Ok(())
    }

    fn add_linked(&mut self, roots: &[&Path]) -> Result<(), Error> {
        let done: FxHashSet<&Path> = self.runs.iter().map(|(_, spec)| &*spec.root).collect();
        let project = self.project;
        let is_news = |root: &&&Path| !done.contains(**root) && project.matters(root);
        let specs = roots
            .par_iter()
            .filter(is_news)
            .flat_map_iter(|root| project.current_runs_of(root));
        let specs = specs.collect();
        self.evaluate(specs, Interest::Linked)
    }
}

/// Groups the runs that read other roots, so that each root is evaluated once for a whole batch.
///
/// That would hide which of them depend on a file, so those that are only suspected to stay apart.
fn batches<'j>(project: &Project<'_>, jobs: Vec<Job<'j>>, interest: Interest) -> Vec<Vec<Job<'j>>> {
    let is_reader = |(_, spec): &Job<'_>| {
        let mut resources = project.root_module(&spec.root).resources().iter();
        project
            .units
            .get(&spec.root)
            .is_some_and(Unit::has_dependencies)
            || resources.any(|it| it.label() == remote_state::TYPE)
    };
    let is_batched = |job: &Job<'_>| interest != Interest::IfReadingTarget && is_reader(job);
    let (readers, others): (Vec<_>, Vec<_>) = jobs.into_par_iter().partition(is_batched);
    let shared = readers.chunks(readers.len().div_ceil(BATCHES).max(1));
    shared.chain(others.chunks(1)).map(<[_]>::to_vec).collect()
}

/// The runs whose resources `draft` refers to by the ids that they hand out.
fn producers(draft: &Draft) -> impl Iterator<Item = &RunSpec> {
    draft.targets().filter_map(|target| match target {
        Target::Foreign(producer, _) => Some(&**producer),
        _ => None,
    })
}

/// The resources that `draft` refers to but another root may create.
fn lookups(draft: &Draft) -> impl Iterator<Item = &IdPath> {
    let own: FxHashSet<_> = draft.ids().map(|id| (&id.group, &id.path)).collect();
    draft.targets().filter_map(move |target| match target {
        Target::Named(id, _) if id.is_known() && !own.contains(&(&id.group, &id.path)) => {
            Some(&id.path)
        }
        _ => None,
    })
}
