//! Evaluates the selected runs, then the other roots that share resources with them.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use akslint_model::{Inventory, RunId};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::azure_id::IdPath;
use crate::discovery::{Project, RunSpec};
use crate::draft::{Draft, Target};
use crate::run::{self, Outcome};
use crate::{Error, file_notes, link};

pub(crate) fn survey(project: &Project<'_>) -> Result<Inventory, Error> {
    let selection = project.select()?;
    let mut survey = Survey {
        project,
        inventory: Inventory::default(),
        runs: Vec::new(),
        drafts: Vec::new(),
    };
    survey.evaluate(selection.runs, Interest::Selected)?;
    survey.evaluate(selection.possible_readers, Interest::IfReadingTarget)?;
    if !project.is_wholly_selected() || project.options.environment.is_some() {
        survey.follow_links()?;
    }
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
        || !options.overrides.is_empty();
    if is_narrowed || !project.targets.cover(&descriptions.folder) {
        inventory.unused_entries.clear();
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
    fn evaluate(&mut self, specs: Vec<RunSpec>, interest: Interest) -> Result<(), Error> {
        let project = self.project;
        let add = |spec| {
            self.inventory
                .add_run(project.describe(spec, interest == Interest::Selected))
        };
        let runs: Vec<_> = specs.iter().map(add).collect();
        let each = specs.par_iter().zip(&runs);
        // Runs after the first that fails are skipped, so every thread count gives the same error.
        let first_failure = AtomicUsize::new(usize::MAX);
        let outcomes = each.map(|(spec, &run)| {
            if first_failure.load(Relaxed) < run.index() {
                return Ok(Outcome::default());
            }
            run::evaluate(project, spec, run).or_else(|error| {
                if interest != Interest::Selected {
                    return Ok(Outcome::default());
                }
                first_failure.fetch_min(run.index(), Relaxed);
                Err(error)
            })
        });
        let outcomes: Result<Vec<_>, _> = outcomes.collect::<Vec<_>>().into_iter().collect();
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
        if !project.options.descriptions.may_link_roots()
            && selected().all(|(_, draft)| lookups(draft).next().is_none())
        {
            let created = selected().flat_map(|(_, draft)| draft.ids());
            let created: FxHashSet<_> = created.map(|id| id.path.clone()).collect();
            if created.is_empty() {
                return Ok(());
            }
            self.add_linked(&project.roots_with_lookups())?;
            let mut wanted = self.drafts.iter().flat_map(|(_, draft)| lookups(draft));
            if !wanted.any(|path| created.contains(path)) {
                return Ok(());
            }
        }
        self.add_linked(&project.all_roots())
    }

    fn add_linked(&mut self, roots: &[&Path]) -> Result<(), Error> {
        let done: FxHashSet<&Path> = self.runs.iter().map(|(_, spec)| &*spec.root).collect();
        let project = self.project;
        let is_news = |root: &&&Path| {
            !done.contains(**root)
                && project
                    .modules
                    .matters(project.root_module(root).directory())
        };
        let specs = roots
            .par_iter()
            .filter(is_news)
            .flat_map_iter(|root| project.runs_of(root, &[]));
        let specs = specs.collect();
        self.evaluate(specs, Interest::Linked)
    }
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
