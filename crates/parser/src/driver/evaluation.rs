//! Evaluates the selected runs, then the other runs that share resources with them, and links all.

use std::path::Path;

use akslint_azure::{IdPath, Target, UnlinkedResources, link};
use akslint_eval::Declaration;
use akslint_model::sort::StableSort;
use akslint_model::{Defaults, Fetchable, Gap, Inventory, Run, RunId, Unknown};
use rustc_hash::FxHashSet;

use super::budget::ROOT_LIMIT;
use super::context::Context;
use super::refusal::Refusal;
use super::run::{self, Outcome, Sharing};
use super::{fetching, file_notes, guesses, plan_run, unread_roots, var_file_notes};
use crate::discovery::{Project, RunSpec, SelectedRoots};
use crate::error::Error;
use crate::fs::Folder;
use crate::options::PathsMode;
use crate::parallel;
use crate::plan::{Plan, standalone};

/// How many batches share the runs that have upstream roots. It is fixed, rather than the number
/// of threads, so that every machine gives the same result.
const BATCHES: usize = 8;

/// The runs that have been evaluated so far.
pub(super) struct Evaluation<'c> {
    context: &'c Context<'c>,
    /// Holds only the runs. Linking adds the resources.
    inventory: Inventory,
    pub(super) specs: Vec<(RunId, RunSpec)>,
    pub(super) outcomes: Vec<(RunId, Outcome)>,
    /// Unfetched sources of the roots that are left out, which may create what these runs look up.
    pub(super) unfetched_elsewhere: Vec<Fetchable>,
}

/// The runs of an [`Evaluation`], and their linked resources.
pub(super) struct Linked {
    pub(super) inventory: Inventory,
    pub(super) specs: Vec<(RunId, RunSpec)>,
}

/// Why a run is evaluated.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// The paths select it.
    Selected,
    /// It is selected if it reads a data file that was named.
    PossibleReader,
    /// It may share a resource with a selected run. Its own errors are not reported.
    Linked,
}

impl<'c> Evaluation<'c> {
    /// Evaluates the `selected` roots, and the others that they share resources with.
    pub(super) fn of(
        context: &'c Context<'c>,
        selected: &SelectedRoots<'_>,
    ) -> Result<Self, Error> {
        let mut evaluation = Self::empty(context);
        match context.plan {
            Some(plan) => evaluation.add_plan(plan, selected)?,
            None => evaluation.add_selected(selected)?,
        }
        evaluation.add_linked_upstream()?;
        Ok(evaluation)
    }

    /// Evaluates `roots`, which are sorted, and looks for no others.
    pub(super) fn of_part(context: &'c Context<'c>, roots: Vec<&Path>) -> Result<Self, Error> {
        let (mut evaluation, possible_readers) = (Self::empty(context), Vec::new());
        let selected = context.selector.selected_runs(&SelectedRoots {
            roots,
            possible_readers,
        })?;
        evaluation.add(selected.runs, Purpose::Selected)?;
        evaluation.add_linked_upstream()?;
        Ok(evaluation)
    }

    fn empty(context: &'c Context<'c>) -> Self {
        Self {
            context,
            inventory: Inventory::default(),
            specs: Vec::new(),
            outcomes: Vec::new(),
            unfetched_elsewhere: Vec::new(),
        }
    }

    /// Links the runs, and adds the notes on their files: on all, or `only` on some.
    pub(super) fn link(self, only: Option<&[&Path]>) -> Result<Linked, Error> {
        let Self {
            context,
            mut inventory,
            mut specs,
            mut outcomes,
            unfetched_elsewhere,
        } = self;
        if let Some((_, first)) = outcomes.first_mut() {
            first.resources.unfetched.extend(unfetched_elsewhere);
        }
        specs.stable_sort_by_key(|(run, _)| !inventory[*run].selected);
        let loaded = file_notes::collect(context, &specs, only, &mut inventory)?;
        fetching::collect(context.project, &specs, &mut outcomes, &mut inventory);
        let refused: Vec<_> = outcomes
            .iter()
            .filter(|(_, outcome)| outcome.is_refused)
            .map(|(run, _)| *run)
            .collect();

        inventory.extraction.without_guesses =
            guesses::without_guesses(context, &inventory, &specs, &outcomes);

        let Project { options, named, .. } = context.project;
        let resources = outcomes
            .into_iter()
            .map(|(run, outcome)| (run, outcome.resources));
        let unused = link(&mut inventory, resources.collect(), &options.descriptions);
        if only.is_none() {
            var_file_notes::collect(context, &specs, &loaded, &mut inventory)?;
        }
        unread_roots::open_subnets(context.project, &specs, &refused, &mut inventory);
        // An entry of `akslint.toml` may be for a root or an environment that was not checked.
        if !context.is_narrowed()
            && options.workspace.is_none()
            && named.covers(&options.descriptions.folder)
        {
            inventory.extraction.unused_entries = unused;
        }
        // The runs without guesses and the probes go quiet when they are cancelled.
        context.budget.unless_cancelled()?;
        Ok(Linked { inventory, specs })
    }

    fn add_selected(&mut self, selected: &SelectedRoots<'_>) -> Result<(), Error> {
        let Context {
            project, selector, ..
        } = self.context;
        let selected = selector.selected_runs(selected)?;
        self.add(selected.runs, Purpose::Selected)?;
        self.add(selected.possible_readers, Purpose::PossibleReader)?;
        self.note_disabled_aks();
        if !selector.is_wholly_selected() || project.options.environment.is_some() {
            self.add_linked_roots()?;
        }
        Ok(())
    }

    /// Adds the one run of `plan`. It is evaluated with the root that it was made from, if that is
    /// selected, and otherwise standalone.
    fn add_plan(&mut self, plan: &Plan, selected: &SelectedRoots<'_>) -> Result<(), Error> {
        let (project, run) = (self.context.project, self.inventory.add_run(Run::new(".")));
        let (after, before) = rayon::join(
            || plan_run::evaluate(self.context, plan, selected, run),
            || standalone::evaluate_before(plan, project.options, run),
        );
        let (spec, outcome) = after?;
        self.outcomes.push((run, outcome));
        if let Some(mut spec) = spec {
            // The plan shows what is deployed.
            spec.defaults = Defaults::Deployed;
            self.inventory[run] = spec.to_run(project.repository, true);
            self.specs.push((run, spec));
            self.add_linked_roots()?;
        }
        let now = (&self.inventory, run);
        self.inventory.extraction.before =
            before?.map(|resources| standalone::before(plan, project.options, resources, now));
        Ok(())
    }

    /// Evaluates `specs` in parallel.
    fn add(&mut self, specs: Vec<RunSpec>, purpose: Purpose) -> Result<(), Error> {
        let (context, is_selected) = (self.context, purpose == Purpose::Selected);
        let add = |spec: &RunSpec| {
            self.inventory
                .add_run(spec.to_run(context.project.repository, is_selected))
        };
        let runs: Vec<_> = specs.iter().map(add).collect();
        let jobs: Vec<_> = runs.iter().copied().zip(&specs).collect();
        let sharing = match purpose {
            // Only the first run of a batch would be seen to read an upstream root's data file,
            // since the others get the value from the evaluator's cache.
            Purpose::PossibleReader => Sharing::None,
            _ => Sharing::Batches(BATCHES),
        };
        let outcomes = run::evaluate_all(context, &jobs, sharing);
        context.budget.check()?;
        for (spec, (run, outcome)) in specs.into_iter().zip(outcomes) {
            let outcome = self.within_limits(&spec, run, outcome);
            if purpose == Purpose::PossibleReader && outcome.read_named_file {
                self.inventory[run] = spec.to_run(context.project.repository, true);
            }
            self.inventory[run].steps = outcome.steps;
            self.outcomes.push((run, outcome));
            self.specs.push((run, spec));
        }
        Ok(())
    }

    /// The `outcome` of `run`, or an empty one if it or its root has passed a limit. That is an
    /// error if the run is selected.
    fn within_limits(
        &mut self,
        spec: &RunSpec,
        run: RunId,
        mut outcome: Result<Outcome, Refusal>,
    ) -> Outcome {
        let project = self.context.project;
        if self.context.budget.is_spent_by(&spec.root) {
            let mut files = project
                .tree
                .folder(&spec.root)
                .into_iter()
                .flat_map(Folder::files);
            let file = files
                .find(|file| !file.role.is_var_file())
                .map_or(&spec.root, |file| &file.path);
            outcome = Err(Refusal {
                message: format!(
                    "the runs of this root together pass the limit of {ROOT_LIMIT} evaluation steps"
                ),
                location: project.repository.whole_file(file),
            });
        }
        outcome.unwrap_or_else(|refusal| {
            if self.inventory[run].selected {
                self.inventory
                    .extraction
                    .syntax_errors
                    .push(refusal.into_error(project, &spec.root));
            }
            Outcome {
                is_refused: true,
                ..Outcome::default()
            }
        })
    }

    /// Adds a gap if no selected run has a cluster or a pool, but one would if a variable did not
    /// keep its default: `count = var.enable_aks ? 1 : 0`. A pipeline may well set it.
    fn note_disabled_aks(&mut self) {
        let Context { project, probe, .. } = self.context;
        let has_aks = |(_, outcome): &(_, Outcome)| {
            outcome.resources.has_aks() || !outcome.resources.gaps.is_empty()
        };
        if project.options.paths_mode == PathsMode::Changed || self.outcomes.iter().any(has_aks) {
            return;
        }
        let mut selected = self
            .specs
            .iter()
            .filter(|(run, _)| self.inventory[*run].selected);
        let found = selected.find_map(|(run, spec)| {
            let mut folders = project.module_folders(&spec.root);
            folders
                .any(|folder| project.relevance.holds_aks(folder))
                .then_some(())?;
            let unset: Vec<_> = spec
                .unset_variables(project)
                .map(Declaration::key)
                .collect();
            Some((*run, probe.possible_aks(spec.clone(), &unset)?))
        });
        if let Some((run, mut resource)) = found {
            (resource.run, resource.uncertain) = (run, None);
            let reason = "no instance of it is made while the variables keep their defaults";
            let cause = Unknown::new(reason, resource.location.clone());
            let cause =
                cause.with_help("Set the variable that turns it on, in a var file or with --var.");
            self.inventory
                .extraction
                .gaps
                .push(Gap::new(resource, cause.into()));
        }
    }

    /// Adds the roots that create what the selected runs look up, or look up what they create.
    ///
    /// Names may be computed, so the creator of a resource is found only by evaluating every root.
    /// That is avoided unless a selected run is known to share a resource with another.
    fn add_linked_roots(&mut self) -> Result<(), Error> {
        let Context {
            project, selector, ..
        } = self.context;
        let is_selected = |run: RunId| self.inventory[run].selected;
        let selected = || {
            self.outcomes
                .iter()
                .filter(|(run, _)| is_selected(*run))
                .map(|(_, outcome)| outcome)
        };
        let uses_others = |outcome: &Outcome| {
            lookups(&outcome.resources).next().is_some() || !outcome.linked_runs.is_empty()
        };
        if !project.options.descriptions.may_link_roots() && !selected().any(uses_others) {
            let created = selected().flat_map(|outcome| outcome.resources.ids());
            let created: FxHashSet<_> = created.map(|id| id.path.clone()).collect();
            if created.is_empty() {
                return Ok(());
            }
            let specs = self.specs.iter().filter(|(run, _)| is_selected(*run));
            let roots: FxHashSet<_> = specs.map(|(_, spec)| spec.root.clone()).collect();
            self.add_roots(&selector.roots_with_lookups())?;
            let uses_selected = |(_, outcome): &(_, Outcome)| {
                lookups(&outcome.resources).any(|path| created.contains(path))
                    || outcome
                        .linked_runs
                        .iter()
                        .any(|spec| roots.contains(&spec.root))
            };
            if !self.outcomes.iter().any(uses_selected) {
                return Ok(());
            }
        }
        self.add_roots(&selector.all_roots())
    }

    /// Adds the upstream runs that links lead into and that are still missing, such as the run of
    /// a root in another workspace.
    fn add_linked_upstream(&mut self) -> Result<(), Error> {
        let mut done: FxHashSet<_> = self.specs.iter().map(|(_, spec)| spec.key()).collect();
        let mut searched = 0;
        while searched < self.outcomes.len() {
            let linked = self.outcomes[searched..]
                .iter()
                .flat_map(|(_, outcome)| &outcome.linked_runs);
            let missing = linked.filter(|spec| done.insert(spec.key()));
            let specs = missing.map(|spec| RunSpec::clone(spec)).collect();
            searched = self.outcomes.len();
            self.add(specs, Purpose::Linked)?;
        }
        Ok(())
    }

    /// Adds the runs of those `roots` that have none yet.
    fn add_roots(&mut self, roots: &[&Path]) -> Result<(), Error> {
        let Context {
            project, selector, ..
        } = self.context;
        let done: FxHashSet<&Path> = self.specs.iter().map(|(_, spec)| &*spec.root).collect();
        let specs = parallel::map(roots, |root| {
            let is_missing = !done.contains(*root)
                && !project.is_never_applied(root)
                && (project.is_relevant(root) || unread_roots::has_broken_file(project, root));
            is_missing.then(|| selector.runs.of(root))
        });
        let specs = specs.flatten().flatten().cloned().collect();
        self.add(specs, Purpose::Linked)
    }
}

/// The ids that `resources` refer to by name, without creating them in the same run.
fn lookups(resources: &UnlinkedResources) -> impl Iterator<Item = &IdPath> {
    let own: FxHashSet<_> = resources.ids().map(|id| (&id.group, &id.path)).collect();
    resources.targets().filter_map(move |target| match target {
        Target::Named { id, .. } if id.is_known() && !own.contains(&(&id.group, &id.path)) => {
            Some(&id.path)
        }
        _ => None,
    })
}
