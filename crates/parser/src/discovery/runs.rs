//! From a root to its runs: one for each set of variables.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use akslint_azure::RunKey;
use akslint_eval::syntax::ExprKind;
use akslint_eval::{Declaration, Inputs, Module, Workspace};
use akslint_model::environment::{extended, is_called};
use akslint_model::{Defaults, Guess, Run, Unknown};
use rustc_hash::{FxHashMap, FxHashSet};

use super::naming::is_template;
use super::project::Project;
use super::roots::{RootKind, Roots};
use super::var_file_groups::{VarFile, group};
use super::var_files::VarFiles;
use super::{deployments, examples, explicit_environments, flags, libraries, listed_values};
use crate::cache::Cache;
use crate::error::Error;
use crate::fs::{FileRole, Folder, Repository, SELECTED_WORKSPACE};
use crate::options::VarSource;

/// All that is needed to evaluate one run: a root, and one set of variables.
#[derive(Clone, Debug, Default)]
pub(crate) struct RunSpec {
    pub(crate) root: PathBuf,
    pub(crate) environment: Option<String>,
    pub(crate) workspace: Option<String>,
    /// Whether a probe is finding out what depends on `workspace`.
    pub(super) is_workspace_traced: bool,
    /// Later sources override earlier ones.
    pub(crate) var_sources: Vec<VarSource>,
    pub(crate) defaults: Defaults,
    /// Set if the run is of the Terraform Stack in `root`, and not of the module there.
    pub(crate) stack: Option<StackRun>,
    pub(crate) variant: Variant,
    /// As [`Run::uncalled`].
    pub(super) uncalled: Option<Arc<Unknown>>,
}

/// How a run was made from one that lacked values, with listed values or an example var file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Variant {
    /// The run that lacked the values.
    original: Option<Arc<RunSpec>>,
    /// Why some values are guesses, and the run as it was before the first of them.
    guess: Option<(Guess, Arc<RunSpec>)>,
    pub(super) example: Option<PathBuf>,
    /// Whether the workspaces that the code lists have runs of their own.
    pub(crate) has_listed_workspaces: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct StackRun {
    /// Whether the stack's deployments read a data file that the user named.
    pub(crate) reads_named_file: bool,
}

impl RunSpec {
    /// The plain run of `root`, with no flags. It loads `TF_VAR_*`, then `terraform.tfvars` and
    /// `*.auto.tfvars`.
    pub(crate) fn plain(project: &Project<'_>, root: &Path) -> Self {
        let Project {
            options,
            modules,
            units,
            ..
        } = project;
        let from_env = options.env_variables.iter().cloned().map(VarSource::Text);
        let var_sources = if let Some(unit) = units.get(root) {
            from_env.chain(unit.var_sources(modules)).collect()
        } else {
            let files = modules.load(root).folder.auto_var_files();
            from_env
                .chain(files.map(|file| VarSource::File(file.path.clone())))
                .collect()
        };
        Self {
            root: root.to_owned(),
            workspace: options.workspace.clone(),
            var_sources,
            ..Self::default()
        }
    }

    /// A copy of this run, for the caller to add values to.
    pub(super) fn varied(&self, guess: Option<Guess>) -> Self {
        let (mut run, this) = (self.clone(), Arc::new(self.clone()));
        if let Some(guess) = guess {
            let before = run.variant.guess.take().map(|(_, before)| before);
            run.variant.guess = Some((guess, before.unwrap_or_else(|| Arc::clone(&this))));
        }
        run.variant.original.get_or_insert(this);
        run
    }

    /// This run before it got listed values or an example var file.
    pub(crate) fn original(&self) -> &Self {
        self.variant.original.as_deref().unwrap_or(self)
    }

    /// This run under the same name, without the values that are guesses; `None` if it has none.
    pub(crate) fn without_guesses(&self) -> Option<Self> {
        let (_, before) = self.variant.guess.as_ref()?;
        let mut run = before.varied(None);
        run.environment.clone_from(&self.environment);
        Some(run)
    }

    /// Its `terraform.workspace`: the one that was asked for, or else the one that is selected in
    /// the root's data directory.
    pub(crate) fn workspace<'a>(&'a self, project: &'a Project<'_>) -> Workspace<'a> {
        match &self.workspace {
            Some(name) if self.is_workspace_traced => return Workspace::Traced(name),
            Some(name) => return Workspace::Chosen(name),
            None => {}
        }
        // Terraform allows only these characters, so any other text is no workspace and is never printed.
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.~$&+=:@".contains(c);
        let file = project.repository.data_file(&self.root, SELECTED_WORKSPACE);
        let name = file.and_then(Result::ok).map(|file| file.text().trim());
        let name = name.filter(|name| !name.is_empty() && name.chars().all(is_allowed));
        // `prod.tfvars` is not meant for the workspace `dev`.
        let name =
            name.filter(|name| self.original().environment.is_none() || self.is_called(name));
        name.map_or(Workspace::DEFAULT, Workspace::Assumed)
    }

    /// The module or the stack that is run.
    pub(crate) fn module<'p>(&self, project: &'p Project<'_>) -> &'p Module {
        let stack = self.stack.and_then(|_| project.stack(&self.root));
        stack.unwrap_or_else(|| project.root_module(&self.root))
    }

    /// The variables of its root that nothing in this run sets.
    pub(crate) fn unset_variables<'p>(
        &self,
        project: &'p Project<'_>,
    ) -> impl Iterator<Item = &'p Declaration> {
        let unit = project.units.get(&self.root);
        let mut set = FxHashSet::default();
        for source in &self.var_sources {
            add_names(project, source, &mut set);
        }
        let variables = self.module(project).variables().iter();
        let unset: Vec<_> = variables.filter(|it| !set.contains(it.key())).collect();
        (unset.into_iter()).filter(move |it| !unit.is_some_and(|unit| unit.inputs.sets(it.key())))
    }

    /// Those of [`Self::unset_variables`] that have no default.
    pub(super) fn missing_variables<'p>(
        &self,
        project: &'p Project<'_>,
    ) -> impl Iterator<Item = &'p Declaration> {
        let unset = self.unset_variables(project);
        unset.filter(|variable| variable.attribute("default").is_none())
    }

    pub(crate) fn key(&self) -> RunKey {
        RunKey {
            root: self.root.clone(),
            environment: self.environment.clone(),
        }
    }

    pub(crate) fn var_files(&self) -> impl Iterator<Item = &Path> {
        let files = self.var_sources.iter().filter_map(|source| match source {
            VarSource::File(path) => Some(path.as_path()),
            _ => None,
        });
        self.variant.example.as_deref().into_iter().chain(files)
    }

    /// Whether `--environment name` selects this run.
    pub(crate) fn is_called(&self, name: &str) -> bool {
        (self.environment.as_ref()).is_some_and(|environment| is_called(environment, name))
    }

    /// The run as reports list it.
    pub(crate) fn to_run(&self, repository: &Repository<'_>, selected: bool) -> Run {
        let mut run = Run::new(repository.display_path(&self.root));
        run.environment.clone_from(&self.environment);
        run.var_files = self
            .var_files()
            .map(|file| repository.display_path(file))
            .collect();
        run.selected = selected && self.defaults != Defaults::OfModule;
        run.guess = self.variant.guess.as_ref().map(|(guess, _)| *guess);
        if selected {
            run.uncalled.clone_from(&self.uncalled);
            run.defaults.clone_from(&self.defaults);
        }
        run
    }
}

/// The runs of each root.
pub(crate) struct Runs<'p> {
    project: &'p Project<'p>,
    roots: &'p Roots<'p>,
    var_files: &'p VarFiles<'p>,
    /// The `--var-file` and `--var` flags that apply to each root.
    flags: OnceLock<FxHashMap<PathBuf, Vec<VarSource>>>,
    known: &'p KnownRuns,
}

/// The runs that have been worked out, by root. That may take several probes of the root.
#[derive(Default)]
pub(crate) struct KnownRuns {
    without_flags: Cache<Vec<RunSpec>>,
    with_flags: Cache<Vec<RunSpec>>,
}

impl<'p> Runs<'p> {
    pub(crate) fn new(
        project: &'p Project<'p>,
        roots: &'p Roots<'p>,
        var_files: &'p VarFiles<'p>,
        known: &'p KnownRuns,
    ) -> Self {
        let flags = OnceLock::new();
        Self {
            project,
            roots,
            var_files,
            flags,
            known,
        }
    }

    /// The same runs, with their values read from `project`. `known` takes them.
    pub(crate) fn of_project<'e>(
        &'e self,
        project: &'e Project<'e>,
        known: &'e KnownRuns,
    ) -> Runs<'e> {
        Runs {
            project,
            flags: self.flags.clone(),
            known,
            ..*self
        }
    }

    /// Assigns each `--var` and `--var-file` to the selected `roots` that declare its variables.
    /// Call it once, before [`Self::of`].
    pub(super) fn apply_flags(&self, roots: &[&Path]) -> Result<(), Error> {
        let per_root = roots.iter().zip(flags::for_roots(self.project, roots)?);
        let with_flags = per_root.filter(|(_, flags)| !flags.is_empty());
        self.flags.get_or_init(|| {
            with_flags
                .map(|(&root, flags)| (root.to_owned(), flags))
                .collect()
        });
        Ok(())
    }

    /// The `--var` and `--var-file` flags that apply to `root`, if there are any.
    pub(crate) fn flags_of(&self, root: &Path) -> Option<&[VarSource]> {
        Some(self.flags.get()?.get(root)?)
    }

    /// The runs of `root`.
    pub(crate) fn of(&self, root: &Path) -> &[RunSpec] {
        match self.flags_of(root) {
            Some(flags) => (self.known.with_flags).get_or_race(root, || self.find(root, flags)),
            None => self.without_flags(root),
        }
    }

    /// The runs that `root` has if no `--var` or `--var-file` is given.
    pub(crate) fn without_flags(&self, root: &Path) -> &[RunSpec] {
        (self.known.without_flags).get_or_race(root, || self.find(root, &[]))
    }

    /// A folder may hold both a root module and a Terraform Stack.
    fn find(&self, root: &Path, flags: &[VarSource]) -> Vec<RunSpec> {
        let folder = self.project.tree.folder(root);
        let Some(folder) = folder.filter(|folder| self.roots.is_stack(folder)) else {
            return self.of_module(root, flags);
        };
        let mut runs = deployments::runs(self.project, root, flags);
        if self.roots.is_root(folder) {
            runs.splice(..0, self.of_module(root, flags));
        }
        runs
    }

    /// The runs of a root module or a unit: the plain run, and then one for each environment. The plain run is left
    /// out if it lacks a required variable that an environment sets.
    fn of_module(&self, root: &Path, flags: &[VarSource]) -> Vec<RunSpec> {
        let (project, options) = (self.project, self.project.options);
        let base = RunSpec::plain(project, root);
        let run = |names: &[&Path], files: &[&Path]| {
            let mut run = base.clone();
            for name in names
                .iter()
                .map(|path| project.repository.display_path(path))
            {
                run.environment = Some(extended(run.environment.as_deref(), &name));
            }
            let files = files.iter().map(|&file| VarSource::File(file.into()));
            run.var_sources.extend(files.chain(flags.iter().cloned()));
            run
        };
        let named_file = flags.iter().rev().find_map(|flag| match flag {
            VarSource::File(path) => Some(path),
            _ => None,
        });
        if options.has_explicit_environments(root)
            && (named_file.is_none() || options.environment.is_some())
        {
            let runs = explicit_environments::runs(project, root, &base.var_sources, flags);
            return listed_values::supply(project, self.var_files.probe, &runs, false);
        }
        if let Some(file) = named_file {
            return listed_values::supply(
                project,
                self.var_files.probe,
                &[run(&[file], &[])],
                false,
            );
        }
        let plain = run(&[], &[]);
        let missing: Vec<_> = plain
            .missing_variables(project)
            .map(Declaration::key)
            .collect();
        let empty = plain
            .unset_variables(project)
            .filter(|it| has_empty_default(it));
        let empty: Vec<_> = empty.map(Declaration::key).collect();
        let files = self.var_files.environments_of(root).into_iter();
        let files: Vec<_> = files.map(|path| self.var_file(path)).collect();
        let supplied: FxHashSet<_> = files.iter().flat_map(|file| &file.sets).collect();
        let mut plain = Some(plain).filter(|_| !missing.iter().any(|name| supplied.contains(name)));
        let groups = group(&files, &missing, &empty).into_iter();
        let environments: Vec<_> = groups
            .map(|group| run(&group.names, &group.files))
            .collect();
        if let Some(plain) = &mut plain {
            plain.defaults = self.defaults(plain, &environments, !flags.is_empty());
        }
        self.completed(root, plain.into_iter().chain(environments).collect(), flags)
    }

    /// The discovered `runs` of `root`, with the values that they lack: first those that the code
    /// lists, and then those of an example var file.
    fn completed(&self, root: &Path, mut runs: Vec<RunSpec>, flags: &[VarSource]) -> Vec<RunSpec> {
        let (project, var_files) = (self.project, self.var_files);
        let is_library = match runs.as_slice() {
            [only] if only.defaults == Defaults::OfModule => return runs,
            [only] => flags.is_empty() && libraries::is_library(project, only),
            _ => false,
        };
        // What a library lists are options for its callers.
        if !is_library {
            runs = listed_values::supply(project, var_files.probe, &runs, true);
        }
        runs = examples::supply(project, var_files, root, runs);
        for run in runs
            .iter_mut()
            .filter(|run| is_library && run.environment.is_none())
        {
            run.uncalled = libraries::cause(project, var_files, run).map(Arc::new);
        }
        runs
    }

    /// Which defaults of the `plain` run nobody deploys, given the root's other `environments`.
    fn defaults(&self, plain: &RunSpec, environments: &[RunSpec], has_flags: bool) -> Defaults {
        let (project, root) = (self.project, &*plain.root);
        let folder = project.tree.folder(root);
        let is_module = |folder| self.roots.kind(folder) == Some(RootKind::OnlyCalledByExamples);
        if environments.is_empty() && !has_flags && folder.is_some_and(is_module) {
            return Defaults::OfModule;
        }
        let mut files: Vec<Vec<_>> = environments
            .iter()
            .map(|run| run.var_files().collect())
            .collect();
        // With no var file but `terraform.tfvars.example`, that is what a user will start from.
        if files.is_empty() && plain.var_files().next().is_none() {
            let examples = folder.into_iter().flat_map(Folder::files).filter(|file| {
                file.role == FileRole::VarFileTemplate
                    || file.role.is_var_file() && is_template(&file.path, root)
            });
            files.extend(examples.map(|file| vec![&*file.path]));
        }
        if files.is_empty() {
            return Defaults::Deployed;
        }
        let overridden = plain.unset_variables(project).filter_map(|variable| {
            let (file, default) = variable.attribute("default")?;
            let written = default.value.span.locate(&file.source);
            let differs = |path: &&Path| {
                let file = project.var_file(path);
                let value = file.and_then(|file| file.body.attribute(variable.key()));
                file.zip(value).is_some_and(|(file, value)| {
                    value.value.span.locate(&file.source).text() != written.text()
                })
            };
            let is_overridden = files.iter().all(|files| files.iter().any(differs));
            is_overridden.then(|| default.span.locate(&file.source))
        });
        Defaults::Overridden(overridden.collect())
    }

    fn var_file<'a>(&'a self, path: &'a Path) -> VarFile<'a> {
        let file = self.project.var_file(path).into_iter();
        let attributes = file.flat_map(|file| &file.body.attributes);
        let sets = attributes.map(|attribute| &*attribute.name).collect();
        VarFile { path, sets }
    }
}

fn has_empty_default(variable: &Declaration) -> bool {
    match variable
        .attribute("default")
        .map(|(_, default)| &default.value.kind)
    {
        Some(ExprKind::Object(items)) => items.is_empty(),
        Some(ExprKind::Tuple(items)) => items.is_empty(),
        _ => false,
    }
}

/// Adds the names of the variables that `source` sets.
fn add_names<'a>(project: &'a Project<'_>, source: &'a VarSource, names: &mut FxHashSet<&'a str>) {
    match source {
        VarSource::Text(variable) => names.extend([&*variable.name]),
        VarSource::Values(Inputs::Object(object) | Inputs::Exported(object)) => {
            let members = object.as_mapping().into_iter().flatten();
            names.extend(members.map(|(name, _)| &**name));
        }
        VarSource::Values(_) => {}
        VarSource::File(path) => {
            let file = project.var_file(path).into_iter();
            let attributes = file.flat_map(|file| &file.body.attributes);
            names.extend(attributes.map(|attribute| &*attribute.name));
        }
    }
}
