//! From a root to its runs: one for each set of variables.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use akslint_azure::RunKey;
use akslint_eval::{Declaration, Inputs};
use akslint_model::Run;
use akslint_model::environment::is_called;
use rustc_hash::{FxHashMap, FxHashSet};

use super::project::Project;
use super::var_file_groups::{VarFile, group};
use super::var_files::VarFiles;
use super::{explicit_environments, flags};
use crate::error::Error;
use crate::fs::Repository;
use crate::options::VarSource;

/// All that is needed to evaluate one run: a root, and one set of variables.
#[derive(Clone, Debug)]
pub(crate) struct RunSpec {
    pub(crate) root: PathBuf,
    pub(crate) environment: Option<String>,
    pub(crate) workspace: Option<String>,
    /// Later sources override earlier ones.
    pub(crate) var_sources: Vec<VarSource>,
}

impl RunSpec {
    pub(crate) fn key(&self) -> RunKey {
        RunKey {
            root: self.root.clone(),
            environment: self.environment.clone(),
        }
    }

    pub(crate) fn var_files(&self) -> impl Iterator<Item = &Path> {
        self.var_sources.iter().filter_map(|source| match source {
            VarSource::File(path) => Some(path.as_path()),
            _ => None,
        })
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
        run.selected = selected;
        run
    }
}

/// The runs of each root.
pub(crate) struct Runs<'p> {
    project: &'p Project<'p>,
    var_files: &'p VarFiles<'p>,
    /// The `--var-file` and `--var` flags that apply to each root.
    flags: OnceLock<FxHashMap<PathBuf, Vec<VarSource>>>,
}

impl<'p> Runs<'p> {
    pub(crate) fn new(project: &'p Project<'p>, var_files: &'p VarFiles<'p>) -> Self {
        let flags = OnceLock::new();
        Self {
            project,
            var_files,
            flags,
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

    /// The runs of `root`: the plain run, and then one for each environment. The plain run is left
    /// out if it lacks a required variable that an environment sets.
    pub(crate) fn of(&self, root: &Path) -> Vec<RunSpec> {
        let (project, options) = (self.project, self.project.options);
        let flags = self.flags.get().and_then(|flags| flags.get(root));
        let (base, flags) = (
            self.automatic_sources(root),
            flags.map_or(&[][..], Vec::as_slice),
        );
        let run = |environment: Option<&Path>, files: &[&Path]| RunSpec {
            root: root.to_owned(),
            environment: environment.map(|file| project.repository.display_path(file)),
            workspace: options.workspace.clone(),
            var_sources: (base.iter().cloned())
                .chain(files.iter().map(|&file| VarSource::File(file.into())))
                .chain(flags.iter().cloned())
                .collect(),
        };
        let named_file = flags.iter().rev().find_map(|flag| match flag {
            VarSource::File(path) => Some(path),
            _ => None,
        });
        if options.has_explicit_environments(root)
            && (named_file.is_none() || options.environment.is_some())
        {
            return explicit_environments::runs(project, root, &base, flags);
        }
        if let Some(file) = named_file {
            return vec![run(Some(file), &[])];
        }
        let plain = run(None, &[]);
        let missing = self.missing_variables(&plain);
        let files = self.var_files.environments_of(root).into_iter();
        let files: Vec<_> = files.map(|path| self.var_file(path)).collect();
        let supplied: FxHashSet<_> = files.iter().flat_map(|file| &file.sets).collect();
        let plain = Some(plain).filter(|_| !missing.iter().any(|name| supplied.contains(name)));
        let groups = group(&files, &missing).into_iter();
        let environments = groups.map(|group| run(Some(group.name), &group.files));
        plain.into_iter().chain(environments).collect()
    }

    /// The sources that every run of `root` loads: `TF_VAR_*`, then `terraform.tfvars` and
    /// `*.auto.tfvars`.
    fn automatic_sources(&self, root: &Path) -> Vec<VarSource> {
        let Project {
            options,
            modules,
            units,
            ..
        } = self.project;
        let from_env = options.env_variables.iter().cloned().map(VarSource::Text);
        if let Some(unit) = units.get(root) {
            return from_env.chain(unit.var_sources(modules)).collect();
        }
        let files = modules.load(root).folder.auto_var_files();
        from_env
            .chain(files.map(|file| VarSource::File(file.path.clone())))
            .collect()
    }

    /// The variables that have no default and that nothing in `run` sets.
    fn missing_variables(&self, run: &RunSpec) -> Vec<&'p str> {
        let unit = self.project.units.get(&run.root);
        let is_set = |name: &str| {
            unit.is_some_and(|unit| unit.inputs.sets(name))
                || run.var_sources.iter().any(|source| self.sets(source, name))
        };
        let variables = self.project.root_module(&run.root).variables().iter();
        let required = variables.filter(|variable| variable.attribute("default").is_none());
        required
            .map(Declaration::key)
            .filter(|name| !is_set(name))
            .collect()
    }

    fn var_file<'a>(&'a self, path: &'a Path) -> VarFile<'a> {
        let file = self.project.var_file(path).into_iter();
        let attributes = file.flat_map(|file| &file.body.attributes);
        let sets = attributes.map(|attribute| &*attribute.name).collect();
        VarFile { path, sets }
    }

    fn sets(&self, source: &VarSource, name: &str) -> bool {
        match source {
            VarSource::Text(variable) => variable.name == name,
            VarSource::Values(Inputs::Object(object) | Inputs::Exported(object)) => object
                .as_mapping()
                .is_some_and(|members| members.contains_key(name)),
            VarSource::Values(_) => false,
            VarSource::File(path) => {
                let file = self.project.var_file(path);
                file.is_some_and(|file| file.body.attribute(name).is_some())
            }
        }
    }
}
