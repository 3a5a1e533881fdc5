//! Runs the pipeline: discovers the runs, evaluates each, and links their resources.

mod base;
mod budget;
mod context;
mod evaluation;
mod fetching;
mod file_notes;
mod guesses;
mod host;
mod key_watcher;
mod listings;
mod live;
mod memo;
mod module_walk;
mod plan_run;
mod probe;
mod reevaluation;
mod refusal;
mod run;
mod survey;
mod threads;
mod ties;
mod unread_roots;
mod var_file_notes;

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use akslint_model::Inventory;
use either::Either;

pub use self::base::{BaseConfig, parse_base};
use self::context::Context;
use self::evaluation::Evaluation;
pub use self::fetching::unfetched_at_base;
pub use self::live::LiveParser;
use self::memo::Memo;
use self::probe::Probe;
pub use self::reevaluation::Reevaluator;
pub use self::survey::Part;
use self::survey::Survey;
use self::threads::Workshop;
use crate::discovery::{Layout, NamedPaths, Project, Roots, Runs, Selector, VarFiles};
use crate::error::Error;
use crate::fs::{DataDir, Repository, Sources};
use crate::modules::{Checkouts, Modules};
use crate::options::Options;
use crate::plan::{Plan, PlanInput};
use crate::upstream::StateIndex;

/// Parses the files of one [`Sources`]. Each file is read and parsed once, even across calls with
/// different options.
pub struct Parser<'s> {
    sources: &'s dyn Sources,
    plan_input: Option<&'s PlanInput>,
    plan: OnceLock<Result<Arc<Plan>, Error>>,
    /// Its own, or that of a [`LiveParser`].
    workshop: Either<Arc<Workshop>, &'s Workshop>,
    /// Of the last parse.
    memo: Mutex<Arc<Memo>>,
    /// For a [`LiveParser`], takes the survey of each check.
    survey: Option<&'s Mutex<Option<Survey>>>,
}

/// The roots that the paths select, before any is evaluated. The paths are absolute.
#[derive(Clone, Copy, Debug)]
pub struct Candidates<'c> {
    /// The roots that use a file which was named.
    pub roots: &'c [&'c Path],
    /// The roots that are selected too if they turn out to read a data file which was named.
    pub possible_readers: &'c [&'c Path],
}

impl<'s> Parser<'s> {
    /// A parser of `sources`. A `plan` decides the root, the environment and every value.
    pub fn new(sources: &'s dyn Sources, plan: Option<&'s PlanInput>) -> Self {
        Self {
            sources,
            plan_input: plan,
            plan: OnceLock::new(),
            workshop: Either::Left(Arc::default()),
            memo: Mutex::default(),
            survey: None,
        }
    }

    /// Reads the roots that `options` selects, and those that share resources with them.
    pub fn parse(&self, options: &Options) -> Result<Inventory, Error> {
        Ok(self.parse_if(options, |_| true)?.unwrap_or_default())
    }

    /// As [`Self::parse`], but first shows the selected roots to `proceed`. If that returns
    /// `false`, nothing is evaluated and the result is `None`.
    pub fn parse_if(
        &self,
        options: &Options,
        proceed: impl FnOnce(Candidates<'_>) -> bool + Send,
    ) -> Result<Option<Inventory>, Error> {
        self.forget_memo();
        let named = NamedPaths::resolve(self.sources, options)?;
        if named.is_empty() && self.plan_input.is_none() {
            return Ok(Some(Inventory::default()));
        }
        self.discover(options, &named, |context| {
            let selected = context.selector.selected_roots();
            let candidates = Candidates {
                roots: &selected.roots,
                possible_readers: &selected.possible_readers,
            };
            let evaluate = || {
                let evaluation = Evaluation::of(context, &selected)?;
                let Some(slot) = self.survey else {
                    return Ok(evaluation.link(None)?.inventory);
                };
                let (inventory, survey) = Survey::take(context, &selected.roots, evaluation)?;
                *slot.lock().unwrap_or_else(PoisonError::into_inner) = survey;
                Ok(inventory)
            };
            proceed(candidates).then(evaluate).transpose()
        })
    }

    /// Calls `work` with a [`Reevaluator`], in the parser's thread pool. If this parser has parsed
    /// anything, `options` must be those of the last time.
    pub fn reopen<T: Send>(
        &self,
        options: &Options,
        work: impl FnOnce(&Reevaluator<'_>) -> T + Send,
    ) -> Result<T, Error> {
        let named = NamedPaths::resolve(self.sources, options)?;
        self.discover(options, &named, |context| {
            let selector = context.selector;
            if !options.overrides.is_empty() {
                selector.selected_runs(&selector.selected_roots())?;
            }
            Ok(work(&Reevaluator {
                context,
                is_narrowed: OnceLock::new(),
            }))
        })
    }

    /// Leaves the parsed files and the threads to the end of the process, even once this is dropped.
    pub fn leak(&self) {
        std::mem::forget((self.plan.get().cloned(), Arc::clone(&self.memo())));
        if let Either::Left(own) = &self.workshop {
            std::mem::forget(Arc::clone(own));
        }
    }

    /// Does `work` in the parser's thread pool, where it can use rayon.
    pub fn in_pool<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T, Error> {
        Ok(self.workshop.pool()?.install(work))
    }

    /// Finds the folders, modules and units, and calls `then` with them. What the memo has
    /// is not looked for again.
    fn discover<T: Send>(
        &self,
        options: &Options,
        named: &NamedPaths,
        then: impl FnOnce(&Context<'_>) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        self.workshop.pool()?.install(|| {
            let memo = &*Arc::clone(&self.memo());
            let checkouts = Checkouts::resolve(self.sources, &options.checkouts)?;
            let plan = self.plan()?;
            let files = &self.workshop.files;
            let fetched = files.with_fetched(self.sources, options.cache_dir.as_deref());
            let repository = Repository::new(
                &fetched,
                files,
                &memo.targets,
                named.top_levels.clone(),
                checkouts.folders(),
                DataDir::new(self.sources, options.data_dir.as_deref()),
            );
            let modules = Modules::new(&repository, checkouts, &memo.modules);
            let layout = memo.layout.get();
            let found = layout.map(Layout::folders);
            let project = &Project::discover(options, named, &repository, &modules, found)?;
            let roots = &layout.map_or_else(|| Roots::scan(project), |it| it.roots(project));
            let probe = &Probe::new(project);
            let var_files = &match layout {
                Some(layout) => layout.var_files(project, roots, probe),
                None => VarFiles::new(project, roots, probe),
            };
            let runs = &Runs::new(project, roots, var_files, &memo.runs);
            let selector = Selector {
                project,
                roots,
                var_files,
                runs,
            };
            let states = &StateIndex::new(project, roots, runs);
            memo.layout.get_or_init(|| Layout::of(&selector));
            then(&Context::new(selector, plan, probe, states, &memo.releases))
        })
    }

    fn memo(&self) -> MutexGuard<'_, Arc<Memo>> {
        self.memo.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn forget_memo(&self) {
        let memo = std::mem::take(&mut *self.memo());
        self.workshop.discard(memo);
    }

    fn plan(&self) -> Result<Option<&Plan>, Error> {
        let load = |input: &PlanInput| {
            self.plan
                .get_or_init(|| input.load(self.sources))
                .as_deref()
        };
        self.plan_input.map(load).transpose().map_err(Error::clone)
    }
}

impl Drop for Parser<'_> {
    fn drop(&mut self) {
        self.forget_memo();
        if let Some(plan) = self.plan.take() {
            self.workshop.discard(plan);
        }
    }
}

impl std::fmt::Debug for Parser<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Parser").finish_non_exhaustive()
    }
}
