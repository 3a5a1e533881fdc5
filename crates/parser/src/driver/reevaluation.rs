//! Evaluates some runs again with edited files, to try a remedy.
//!
//! An edit changes values, and not which roots and environments there are. So discovery is not
//! repeated, and the work is in proportion to the runs and not to the repository.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use akslint_azure::link;
use akslint_eval::syntax::File;
use akslint_model::sort::distinct;
use akslint_model::{Inventory, Run, paths};

use super::budget::EvalBudget;
use super::context::Context;
use super::memo::Memo;
use super::run::{self, Sharing};
use crate::discovery::{Project, RunSpec, Runs};
use crate::fs::{EditedFiles, is_terraform_file};
use crate::options::Options;

/// A repository whose discovery is done. Paths are as reports name them.
pub struct Reevaluator<'r> {
    pub(super) context: &'r Context<'r>,
    pub(super) is_narrowed: OnceLock<bool>,
}

impl Reevaluator<'_> {
    /// The Terraform, Terragrunt or var file at `path`.
    pub fn parsed(&self, path: &str) -> Option<&File> {
        let repository = self.context.project.repository;
        let (target, _) = repository.target(&self.absolute(path)).ok()?;
        is_terraform(target).then_some(())?;
        Some(repository.parsed(target).ok()?)
    }

    /// The files of the module in the folder of the file at `path`.
    pub fn module_of(&self, path: &str) -> Vec<&File> {
        let folder = self.absolute(path).with_file_name("");
        let loaded = self
            .context
            .project
            .modules
            .load(folder.components().as_path());
        loaded.module.files().iter().map(|file| &**file).collect()
    }

    /// Whether the file at `path` is the user's own, and not in a checkout or a download.
    pub fn is_own(&self, path: &str) -> bool {
        self.context.project.repository.is_own(&self.absolute(path))
    }

    /// Whether the options leave out any run of the repository.
    pub fn is_narrowed(&self) -> bool {
        let context = self.context;
        *(self.is_narrowed)
            .get_or_init(|| context.is_narrowed() || !context.selector.is_wholly_selected())
    }

    /// Whether the values follow edits of the files, as a plan's would not.
    pub fn follows_edits(&self) -> bool {
        self.context.plan.is_none()
    }

    /// The runs that use the file at `path`, unless more than `limit` roots do. Of a data file that
    /// only selected roots can read, it knows none.
    pub fn runs_using(&self, path: &str, limit: usize) -> Option<Vec<Run>> {
        let (project, file) = (self.context.project, self.absolute(path));
        let roots = self.context.selector.roots_affected_by(&file);
        (roots.len() <= limit).then_some(())?;
        let is_file = |own: &Path| project.var_file_target(own) == Some(&file);
        let runs = self.context.selector.runs;
        let mut specs: Vec<_> = roots.iter().flat_map(|root| specs_of(runs, root)).collect();
        if specs.iter().flat_map(|spec| spec.var_files()).any(is_file) {
            specs.retain(|spec| spec.var_files().any(is_file));
        }
        Some(
            specs
                .iter()
                .map(|spec| spec.to_run(project.repository, true))
                .collect(),
        )
    }

    /// The inventory of `runs`, in their order, when the `edited` files have the given texts.
    ///
    /// `options` replaces those of the check, if `akslint.toml` is among the files. It is `None` under
    /// a plan, if a run is not found or passes a limit, or if an edited file no longer parses.
    pub fn evaluate(
        &self,
        runs: &[Run],
        edited: Vec<(&str, String)>,
        options: Option<&Options>,
    ) -> Option<Inventory> {
        self.follows_edits().then_some(())?;
        let old = self.context.project;
        let edited = edited
            .into_iter()
            .map(|(path, text)| (self.absolute(path), text));
        let edited = EditedFiles::new(edited);
        let repository = old.repository.with_edits(&edited);
        let memo = Memo::default();
        let modules = old.modules.with_edits(&repository, &memo.modules);
        // Linking adds the runs that stand for Azure.
        let runs: Vec<_> = runs.iter().filter(|run| !run.is_azure).collect();
        let roots = distinct(runs.iter().map(|run| self.absolute(&run.root)));
        let var_files = runs
            .iter()
            .flat_map(|run| &run.var_files)
            .map(|file| self.absolute(file));
        let project = &Project {
            options: options.unwrap_or(old.options),
            ..old.part(&roots, var_files, &modules, &repository)
        };
        // A run holds the values of `akslint.toml` and of a stack's deployment, but only names its files.
        let is_hcl = |path: &PathBuf| path.extension().is_some_and(|it| it == "hcl");
        let unedited = self.context.selector.runs;
        let renewed = options.is_some() || edited.texts.keys().any(is_hcl);
        let renewed = renewed.then(|| unedited.of_project(project, &memo.runs));
        let all = renewed.as_ref().unwrap_or(unedited);

        let (mut inventory, mut jobs) = (Inventory::default(), Vec::new());
        for wanted in runs {
            let spec = specs_of(all, &self.absolute(&wanted.root))
                .find(|spec| spec.environment == wanted.environment)?;
            jobs.push((inventory.add_run(spec.to_run(&repository, true)), spec));
        }
        let budget = &EvalBudget::new(old.options);
        let context = &self.context.for_project(project, budget);
        let outcomes = run::evaluate_all(context, &jobs, Sharing::Batches(1));
        let resources =
            (outcomes.into_iter()).map(|(run, outcome)| Some((run, outcome.ok()?.resources)));
        link(
            &mut inventory,
            resources.collect::<Option<_>>()?,
            &project.options.descriptions,
        );
        let is_broken = |path: &PathBuf| is_terraform(path) && repository.parsed(path).is_err();
        (!edited.texts.keys().any(is_broken)).then_some(inventory)
    }

    /// What reports call `path`, in the user's repository or in a linked one.
    fn absolute(&self, path: &str) -> PathBuf {
        let Project {
            repository, links, ..
        } = self.context.project;
        let in_link = |top: &PathBuf| {
            let rest = Path::new(path).strip_prefix(repository.display_path(top));
            Some(paths::resolve(top, rest.ok()?))
        };
        let mut tops = links.iter().filter_map(|link| link.folder.as_ref());
        tops.find_map(in_link)
            .unwrap_or_else(|| paths::resolve(repository.directory(), path))
    }
}

/// The runs of `root`, and then those that it would have without `--var-file` and `--var`. An edit
/// reaches them too.
fn specs_of<'r>(runs: &'r Runs<'_>, root: &Path) -> impl Iterator<Item = &'r RunSpec> + use<'r> {
    let own = runs.of(root);
    let is_other = |other: &&RunSpec| own.iter().all(|it| it.environment != other.environment);
    let unflagged = runs.flags_of(root).map(|_| runs.without_flags(root));
    own.iter()
        .chain(unflagged.into_iter().flatten().filter(is_other))
}

fn is_terraform(path: &Path) -> bool {
    path.file_name().is_some_and(is_terraform_file)
}

impl std::fmt::Debug for Reevaluator<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Reevaluator").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use crate::{Memory, Options, Parser};

    #[test]
    fn an_edit_that_breaks_a_file_leaves_no_trace() {
        let (mut files, options) = (Memory::default(), Options::default());
        let cluster = r#"resource "azurerm_kubernetes_cluster" "main" {}"#;
        files.insert("main.tf".as_ref(), cluster.into());
        let parser = Parser::new(&files, None);
        let runs = parser.parse(&options).unwrap().runs;
        let clusters = parser.reopen(&options, |reevaluator| {
            ["resource {", cluster].map(|text| {
                let edited = reevaluator.evaluate(&runs, vec![("main.tf", text.into())], None);
                edited.map(|inventory| inventory.clusters.len())
            })
        });
        assert_eq!(clusters.unwrap(), [None, Some(1)]);
    }
}
