//! Terragrunt's own functions. None of them runs anything or looks beyond the repository.

use std::path::Path;

use akslint_eval::{Eval, Fault, Limit, Marks, Shape, Type, Value};
use akslint_model::{Location, Unknown, paths};

use super::config::FileScope;
use super::context::{FileUse, UNIT_FILES};
use super::inputs::deep_merge;
use crate::fs::{Unreachable, is_json, is_terragrunt_json};

/// The Terraform command that akslint assumes Terragrunt to run.
pub(super) const COMMAND: &str = "apply";

/// The functions, as called from one file.
#[derive(Clone, Copy)]
pub(super) struct Functions<'s, 'w>(pub(super) FileScope<'s, 'w>);

impl<'s> Functions<'s, '_> {
    /// The result of the function `name`, if it is one of Terragrunt's.
    pub(super) fn call(self, name: &str, arguments: &[Value], at: &Location) -> Option<Eval> {
        let texts = |texts: &[&str]| Value::tuple(texts.iter().map(|&text| text.into()).collect());
        let value = match (name, arguments) {
            ("read_terragrunt_config", [path]) => return Some(self.read_config(path, None, at)),
            ("read_terragrunt_config", [path, default]) => {
                return Some(self.read_config(path, Some(default), at));
            }
            ("get_env", [name]) => return Some(Ok(self.get_env(name, None, at))),
            ("get_env", [name, default]) => return Some(Ok(self.get_env(name, Some(default), at))),
            ("deep_merge", _) => {
                if let Err(limit) = self
                    .0
                    .context()
                    .evaluator
                    .spend(arguments.iter().map(Value::weight).sum())
                {
                    return Some(Err(limit));
                }
                let maps = arguments.iter().filter(|map| !map.is_null()).cloned();
                let merged = maps.reduce(|merged, next| deep_merge(self.0.context(), merged, next));
                merged.unwrap_or_else(|| Value::object([].into()))
            }
            ("get_terraform_command", []) => COMMAND.into(),
            ("get_terraform_cli_args", []) => texts(&[COMMAND]),
            ("get_terragrunt_source_cli_flag", []) => "".into(),
            ("get_terraform_commands_that_need_vars", []) => texts(&[
                "apply", "console", "destroy", "import", "plan", "push", "refresh",
            ]),
            ("get_terraform_commands_that_need_locking", []) => texts(&[
                "apply", "destroy", "import", "plan", "refresh", "taint", "untaint",
            ]),
            ("get_terraform_commands_that_need_input", []) => {
                texts(&["apply", "import", "init", "plan", "refresh"])
            }
            ("get_terraform_commands_that_need_parallelism", []) => {
                texts(&["apply", "plan", "destroy"])
            }
            ("sops_decrypt_file", _) => unknown_until_run(name, at).marked(Marks::SENSITIVE),
            ("run_cmd" | "get_platform" | "get_working_dir", _) => unknown_until_run(name, at),
            _ if name.starts_with("get_aws_") => unknown_until_run(name, at),
            _ => return self.path_function(name, arguments, at),
        };
        Some(Ok(value.computed_at(at.clone(), arguments)))
    }

    /// The functions that take strings and give one.
    fn path_function(self, name: &str, arguments: &[Value], at: &Location) -> Option<Eval> {
        let (context, here) = (self.0.context(), self.0.here());
        let texts: Vec<_> = arguments
            .iter()
            .map(|argument| argument.as_str().unwrap_or_default())
            .collect();
        let absolute = |path: &Path| Value::from(paths::with_slashes(path));
        let relative = |from, to| Value::from(paths::relative(from, to));
        let included = || self.included_directory(texts.first().copied());
        let result = match (name, &*texts) {
            ("get_terragrunt_dir", []) => Ok(absolute(here)),
            ("get_original_terragrunt_dir", []) if self.is_in_stack() => Ok(absolute(here)),
            ("get_original_terragrunt_dir", []) => {
                context.depends_on_unit();
                Ok(absolute(context.folder))
            }
            ("get_parent_terragrunt_dir", [] | [_]) => included().map(absolute),
            ("path_relative_to_include", [] | [_]) => {
                included().map(|folder| relative(folder, here))
            }
            ("path_relative_from_include", [] | [_]) => {
                included().map(|folder| relative(here, folder))
            }
            ("get_repo_root", []) => Ok(absolute(self.top_level())),
            ("get_path_to_repo_root", []) => Ok(relative(here, self.top_level())),
            ("get_path_from_repo_root", []) => Ok(relative(self.top_level(), here)),
            ("find_in_parent_folders", [] | [_] | [_, _]) => {
                let found = self.find_above(texts.first().copied().unwrap_or_default());
                found.or_else(|| arguments.get(1).cloned()).ok_or_else(|| {
                    Fault::invalid("`find_in_parent_folders` finds no such file in the repository")
                })
            }
            ("read_tfvars_file", [path]) => self.read_tfvars(path, at),
            ("mark_as_read", [path]) => {
                if let Ok(target) = context.file(&self.0.resolve(path)) {
                    context.log.record(target, FileUse::Data);
                }
                Ok(arguments[0].clone())
            }
            _ => return None,
        };
        let paid = context.evaluator.spend(Limit::FILE_ACCESS);
        Some(
            paid.and(match arguments.iter().find_map(Value::as_unknown) {
                Some(unknown) => Ok(unknown.derive(Type::String, Shape::NotNull)),
                None => result.map(|value| value.computed_at(at.clone(), arguments)),
            }),
        )
    }

    fn is_in_stack(self) -> bool {
        self.0.config_file.stack_names.is_some()
    }

    /// The folder of this file if it is included, or else of the include called `label`.
    fn included_directory(self, label: Option<&str>) -> Eval<&'s Path> {
        let includes: Vec<_> = self
            .0
            .config
            .includes()
            .map(|scope| scope.config_file)
            .collect();
        let config_file = match *includes {
            _ if self.0.config_file.label.is_some() || self.is_in_stack() => {
                Some(self.0.config_file)
            }
            [] => Some(self.0.config_file),
            [only] => Some(only),
            _ => includes
                .into_iter()
                .find(|file| file.label.as_deref() == label),
        };
        let missing = || Fault::invalid("this needs the label of one of the `include` blocks");
        Ok(&config_file.ok_or_else(missing)?.directory)
    }

    /// The git top level, or else the top of the folders that are checked.
    fn top_level(self) -> &'s Path {
        let (repository, here) = (self.0.context().repository, self.0.here());
        let is_top = |folder: &&Path| {
            repository.is_top(folder) || repository.target(&folder.join(".git")).is_ok()
        };
        here.ancestors().find(is_top).unwrap_or(here)
    }

    /// `find_in_parent_folders`. An empty `name` means a `terragrunt.hcl`.
    fn find_above(self, name: &str) -> Option<Value> {
        let names = if name.is_empty() {
            &UNIT_FILES[..]
        } else {
            &[name]
        };
        let folders = self.0.here().ancestors().skip(1);
        let mut candidates =
            folders.flat_map(|folder| names.iter().map(move |name| paths::resolve(folder, name)));
        let found = candidates.find(|path| self.0.context().target(path).is_ok())?;
        Some(paths::with_slashes(&found).into())
    }

    pub(super) fn read_config(self, path: &Value, default: Option<&Value>, at: &Location) -> Eval {
        if let Some(unknown) = path.as_unknown() {
            return Ok(unknown.derive(Type::Any, Shape::NotNull));
        }
        let text = path.as_str();
        let text = text.ok_or_else(|| Fault::invalid("the path must be a string"))?;
        let context = self.0.context();
        context.evaluator.spend(Limit::FILE_ACCESS)?;
        let file = context.configuration_at(self.0.resolve(text));
        let value = match context.file(&file) {
            Err(Unreachable::Missing) => default.cloned().ok_or_else(|| {
                Fault::invalid("`read_terragrunt_config` finds no file at that path")
            })?,
            _ if is_json(&file) && !is_terragrunt_json(&file) => Value::unknown(
                "a JSON configuration is read only if it is named *.hcl.json",
                at.clone(),
            ),
            _ => context.read(&file, at)?,
        };
        Ok(value.marked(path.marks()))
    }

    /// `read_tfvars_file`: a var file as JSON text. Once decoded, each value still has its origin
    /// in the var file.
    fn read_tfvars(self, path: &str, at: &Location) -> Eval {
        let (context, path) = (self.0.context(), self.0.resolve(path));
        if context.file(&path) == Err(Unreachable::Missing) {
            return Err(Fault::invalid(
                "`read_tfvars_file` finds no file at that path",
            ));
        }
        let evaluator = context.evaluator;
        Ok(match context.parsed(&path, FileUse::Parsed, at) {
            Ok(file) => {
                evaluator.call_function("jsonencode", &[evaluator.evaluate_var_file(file)], at)
            }
            Err(unknown) => unknown,
        })
    }

    /// `get_env`. Only `TF_VAR_*` variables are known. For any other the default is returned with
    /// [`Marks::ENVIRONMENT`], so that a check which depends on it still runs, but is also reported
    /// as undecided.
    fn get_env(self, name: &Value, default: Option<&Value>, at: &Location) -> Value {
        let variable = name.as_str().and_then(|name| name.strip_prefix("TF_VAR_"));
        let from_env = &self.0.context().options.env_variables;
        if let Some(given) = from_env
            .iter()
            .rfind(|given| Some(&*given.name) == variable)
        {
            let text = given.text.text();
            return Value::from(text).written_at(Location::new(&given.text, 0..text.len()));
        }
        let Some(default) = default else {
            let cause = Unknown::new("this comes from an environment variable", at.clone());
            let cause = cause.with_help("Give `get_env` a default, or set the input with --var.");
            return akslint_eval::Unknown::new(cause).derive(Type::String, Shape::NotNull);
        };
        let text =
            self.0
                .context()
                .evaluator
                .call_function("tostring", std::slice::from_ref(default), at);
        default.recast(text).marked(Marks::ENVIRONMENT)
    }
}

fn unknown_until_run(name: &str, at: &Location) -> Value {
    let reason = format!("`{name}` gives its result only when Terragrunt runs");
    let cause = Unknown::new(reason, at.clone())
        .with_help("Set the input with --var, or check a plan with --plan.");
    akslint_eval::Unknown::new(cause).derive(Type::String, Shape::NotNull)
}
