//! From a root to its runs: one for each set of variables.

use std::path::{Path, PathBuf};

use akslint_eval::syntax::File;
use akslint_eval::{ConstantsOnly, Declaration, Evaluator, Inputs, Module};
use akslint_model::Run;
use rustc_hash::FxHashSet;

use super::Project;
use super::bundles::{Part, bundles};
use crate::file_names::words;
use crate::{Error, Override, Variable};

/// One root with one set of variables.
#[derive(Clone, Debug)]
pub(crate) struct RunSpec {
    pub(crate) root: PathBuf,
    pub(crate) environment: Option<String>,
    pub(crate) workspace: Option<String>,
    /// Weakest first.
    pub(crate) layers: Vec<Layer>,
}

/// What tells one run from the others.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct RunKey {
    root: PathBuf,
    environment: Option<String>,
}

/// A source of variables.
#[derive(Clone, Debug)]
pub(crate) enum Layer {
    File(PathBuf),
    Text(Variable),
    /// Variables as the members of an object.
    Given(Inputs<'static>),
}

impl RunSpec {
    pub(crate) fn key(&self) -> RunKey {
        RunKey {
            root: self.root.clone(),
            environment: self.environment.clone(),
        }
    }

    pub(crate) fn var_files(&self) -> impl Iterator<Item = &Path> {
        self.layers.iter().filter_map(|layer| match layer {
            Layer::File(path) => Some(path.as_path()),
            _ => None,
        })
    }

    pub(crate) fn is_called(&self, name: &str) -> bool {
        (self.environment.as_ref()).is_some_and(|environment| is_called(environment, name))
    }
}

/// Whether `name` is `environment`, or that var file's name or folder.
pub(crate) fn is_called(environment: &str, name: &str) -> bool {
    let name = name.trim_start_matches("./");
    let file = environment.rsplit('/').next().unwrap_or_default();
    [environment, file, short_name(environment)]
        .iter()
        .any(|it| it.eq_ignore_ascii_case(name))
}

/// What people call an environment: `prod` for `env/prod.tfvars` and for `prod/terraform.tfvars`.
pub(crate) fn short_name(environment: &str) -> &str {
    let mut steps = environment.rsplit('/');
    let stem = steps
        .next()
        .and_then(|file| file.split(".tfvars").next())
        .unwrap_or_default();
    let is_generic = words(stem).all(|word| word == "terraform" || word == "auto");
    steps.next().filter(|_| is_generic).unwrap_or(stem)
}

impl Project<'_> {
    /// The module that Terraform runs for `root`.
    pub(crate) fn root_module(&self, root: &Path) -> &Module {
        match self.units.get(root) {
            Some(unit) => unit.module(&self.modules),
            None => &self.modules.load(root).module,
        }
    }

    /// The folders whose files make up that module.
    pub(crate) fn module_folders<'a>(&'a self, root: &'a Path) -> impl Iterator<Item = &'a Path> {
        let source = self
            .units
            .get(root)
            .and_then(|it| it.source_folder(&self.modules));
        source.filter(|&it| it != root).into_iter().chain([root])
    }

    /// Whether `root` may hold something that akslint reads.
    pub(crate) fn matters(&self, root: &Path) -> bool {
        match self.units.get(root) {
            Some(unit) => unit.matters(&self.modules),
            None => self.modules.matters(root),
        }
    }

    /// The runs of `root`, with the flags that it takes if it is selected.
    pub(crate) fn current_runs_of(&self, root: &Path) -> Vec<RunSpec> {
        let overrides = self.overrides.get().and_then(|all| all.get(root));
        self.runs_of(root, overrides.map_or(&[], Vec::as_slice))
    }

    /// The runs of `root`, given the `overrides` that apply to it.
    pub(crate) fn runs_of(&self, root: &Path, overrides: &[Layer]) -> Vec<RunSpec> {
        let ambient = self
            .options
            .ambient_variables
            .iter()
            .cloned()
            .map(Layer::Text);
        let automatic = self.modules.load(root).folder.auto_values();
        let automatic = automatic.map(|file| Layer::File(file.path.clone()));
        let unit = self.units.get(root);
        let base: Vec<_> = match unit {
            Some(unit) => ambient.chain(unit.layers(&self.modules)).collect(),
            None => ambient.chain(automatic).collect(),
        };
        let run = |environment: Option<&Path>, files: &[&Path]| RunSpec {
            root: root.to_owned(),
            environment: environment.map(|file| self.repository.shown(file)),
            workspace: self.options.workspace.clone(),
            layers: (base.iter().cloned())
                .chain(files.iter().map(|&file| Layer::File(file.into())))
                .chain(overrides.iter().cloned())
                .collect(),
        };
        let plain = run(None, &[]);
        let named = overrides.iter().rev().find_map(|layer| match layer {
            Layer::File(path) => Some(path),
            _ => None,
        });
        if self.is_spelled_out(root) && (named.is_none() || self.options.environment.is_some()) {
            return self.spelled_runs(root, &base, overrides);
        }
        if let Some(file) = named {
            return vec![run(Some(file), &[])];
        }
        let required = self.root_module(root).variables().iter();
        let required = required.filter(|variable| variable.attribute("default").is_none());
        let is_input = |name| unit.is_some_and(|it| it.inputs.sets(name));
        let lacks: Vec<_> = required
            .map(Declaration::key)
            .filter(|name| !is_input(*name) && !plain.layers.iter().any(|it| self.sets(it, name)))
            .collect();
        let parts: Vec<_> = self
            .environments_of(root)
            .into_iter()
            .map(|it| self.part(it))
            .collect();
        let supplied: FxHashSet<_> = parts.iter().flat_map(|part| &part.sets).collect();
        let plain = Some(plain).filter(|_| !lacks.iter().any(|name| supplied.contains(name)));
        let environments = bundles(&parts, &lacks).into_iter();
        plain
            .into_iter()
            .chain(environments.map(|it| run(Some(it.name), &it.files)))
            .collect()
    }

    fn part<'a>(&'a self, path: &'a Path) -> Part<'a> {
        let settings = self
            .var_file(path)
            .into_iter()
            .flat_map(|it| &it.body.attributes);
        let sets = settings.map(|setting| &*setting.name).collect();
        Part { path, sets }
    }

    /// The syntax tree of a var file, if it can be read.
    pub(crate) fn var_file(&self, path: &Path) -> Option<&File> {
        let file = self.repository.parsed(self.var_file_target(path)?);
        file.ok().map(|file| &**file)
    }

    /// The file that holds the text of a var file, which may be a symlink.
    pub(crate) fn var_file_target<'a>(&'a self, path: &'a Path) -> Option<&'a Path> {
        self.file(path)
            .map_or(Some(path), |(_, file)| file.target().ok())
    }

    fn sets(&self, layer: &Layer, name: &str) -> bool {
        match layer {
            Layer::Text(variable) => variable.name == name,
            Layer::Given(Inputs::Object(object) | Inputs::Exported(object)) => {
                object.as_mapping().is_some_and(|it| it.contains_key(name))
            }
            Layer::Given(_) => false,
            Layer::File(path) => {
                let file = self.var_file(path);
                file.is_some_and(|file| file.body.attribute(name).is_some())
            }
        }
    }

    /// For each of `roots`, the `--var-file` and `--var` flags whose variables it declares.
    pub(super) fn overrides_for(&self, roots: &[&Path]) -> Result<Vec<Vec<Layer>>, Error> {
        let mut layers = vec![Vec::new(); roots.len()];
        for given in &self.options.overrides {
            let (layer, takers) = match given {
                Override::Variable(it) => {
                    (Layer::Text(it.clone()), self.variable_takers(it, roots))
                }
                Override::File(path) => {
                    let path = &self.targets.var_files[path];
                    (Layer::File(path.clone()), self.file_takers(path, roots))
                }
            };
            let takers = match takers {
                Err(_) if self.options.is_earlier => Vec::new(),
                takers => takers?,
            };
            for index in takers {
                layers[index].push(layer.clone());
            }
        }
        let each = roots.iter().map(|&it| it.to_owned()).zip(layers.clone());
        self.overrides
            .get_or_init(|| each.filter(|it| !it.1.is_empty()).collect());
        Ok(layers)
    }

    fn variable_takers(&self, given: &Variable, roots: &[&Path]) -> Result<Vec<usize>, Error> {
        let name = &given.name;
        let mut takers = Vec::new();
        for (index, root) in roots.iter().enumerate() {
            let module = self.root_module(root);
            let variable = module.variable(name);
            let refusal = variable
                .and_then(|it| Evaluator::new(&ConstantsOnly).refuses_text(it, &given.text));
            if let (Some(variable), Some(why)) = (variable, refusal) {
                let place = variable.header();
                return Err(Error::usage(format!(
                    "--var {name} does not suit the variable at {place}: {why}"
                )));
            }
            if variable.is_some() || !module.is_complete() {
                takers.push(index);
            }
        }
        if takers.is_empty() && !roots.is_empty() {
            return Err(Error::usage(format!(
                "--var {name}: no selected root declares that variable"
            )));
        }
        Ok(takers)
    }

    /// The roots that declare most of the file's variables, or else any.
    fn file_takers(&self, path: &Path, roots: &[&Path]) -> Result<Vec<usize>, Error> {
        let everyone = || (0..roots.len()).collect();
        let settings = match self.var_file(path) {
            Some(file) if !file.body.attributes.is_empty() && !roots.is_empty() => {
                &file.body.attributes
            }
            _ => return Ok(everyone()),
        };
        let declaring = |least: usize| -> Vec<_> {
            let declares_enough = |&index: &usize| {
                let module = self.root_module(roots[index]);
                let declared = settings
                    .iter()
                    .filter(|it| module.variable(&it.name).is_some());
                declared.count() >= least || !module.is_complete()
            };
            (0..roots.len()).filter(declares_enough).collect()
        };
        let takers = [settings.len() / 2 + 1, 1]
            .into_iter()
            .map(declaring)
            .find(|it| !it.is_empty());
        takers.ok_or_else(|| {
            let file = self.repository.shown(path);
            Error::usage(format!(
                "--var-file {file}: no selected root declares any of its variables"
            ))
        })
    }

    /// The run as reports list it.
    pub(crate) fn describe(&self, spec: &RunSpec, selected: bool) -> Run {
        let mut run = Run::new(self.repository.shown(&spec.root));
        run.environment.clone_from(&spec.environment);
        run.var_files = spec
            .var_files()
            .map(|file| self.repository.shown(file))
            .collect();
        run.selected = selected;
        run
    }
}
