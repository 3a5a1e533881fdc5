//! `extra_arguments`: the var files and variables that Terragrunt adds to Terraform's command.

use std::path::Path;

use akslint_eval::{Inputs, Marks, Shape, Text, Type, Value};
use akslint_model::{Location, paths};

use super::config::{FileScope, label, member};
use super::context::{FileUse, UnitContext};
use super::functions::COMMAND;
use super::generated::{GeneratedContents, GeneratedFile};
use crate::fs::Unreachable;
use crate::options::VarSource;

/// The variable sources that a unit's `extra_arguments` blocks add.
#[derive(Default)]
pub(super) struct ExtraArguments {
    /// The `TF_VAR_*` entries of `env_vars`. Every var file overrides them.
    pub(super) exported: Vec<VarSource>,
    /// From `-var`, `-var-file` and the lists of var files. Later ones override earlier ones.
    pub(super) given: Vec<VarSource>,
    /// The first var file whose path depends on the default of `get_env`.
    pub(super) assumed: Option<Location>,
}

/// Gathers the [`ExtraArguments`] of one unit.
struct ArgumentCollector<'c, 'w> {
    context: &'c UnitContext<'c, 'w>,
    /// The folder of the unit's module. A relative path is tried here if the unit's folder lacks
    /// it.
    module: &'c Path,
    generated: &'c [GeneratedFile],
    found: ExtraArguments,
}

impl ExtraArguments {
    /// Reads the blocks of the unit at `scope`, which runs `module` with the `generated` files.
    pub(super) fn read(
        scope: FileScope<'_, '_>,
        module: &Path,
        generated: &[GeneratedFile],
    ) -> Self {
        let mut collector = ArgumentCollector {
            context: scope.context(),
            module,
            generated,
            found: Self::default(),
        };
        for (_, block) in extra_arguments(scope) {
            if is_for_apply(&block) {
                collector.block(&block);
            }
        }
        collector.found
    }
}

/// The `extra_arguments` blocks, by label and in order. A block replaces an included one that has
/// the same label.
fn extra_arguments(unit: FileScope<'_, '_>) -> Vec<(Text, Value)> {
    let mut all: Vec<(Text, Value)> = Vec::new();
    for scope in unit.merged().rev() {
        let included = all.len();
        let blocks = scope.blocks("terraform");
        for block in blocks.flat_map(|terraform| terraform.body.blocks_of("extra_arguments")) {
            let (name, value) = (label(block), scope.block_value(block));
            match all[..included].iter_mut().find(|(other, _)| *other == name) {
                Some((_, included)) => *included = value,
                None => all.push((name, value)),
            }
        }
    }
    all
}

/// Whether the block's `commands` may include `apply` or `plan`.
fn is_for_apply(block: &Value) -> bool {
    let commands = member(block, "commands").and_then(Value::as_sequence);
    let counts = |command: &Value| {
        command
            .as_str()
            .is_none_or(|name| [COMMAND, "plan"].contains(&name))
    };
    commands.is_none_or(|all| all.iter().any(counts))
}

impl ArgumentCollector<'_, '_> {
    fn block(&mut self, block: &Value) {
        // An unknown list is treated as a list of one unknown item.
        let list = |name| {
            let given = member(block, name);
            let members =
                given.map(|list| list.as_sequence().unwrap_or(std::slice::from_ref(list)));
            let each = members.into_iter().flatten();
            each.map(move |item| item.clone().taken_from(given.unwrap_or(item)))
        };
        let variables = member(block, "env_vars").and_then(Value::as_mapping);
        for (name, value) in variables.into_iter().flatten() {
            let source = name
                .strip_prefix("TF_VAR_")
                .map(|name| exported_variable(name, value.clone()));
            self.found.exported.extend(source);
        }
        let mut arguments = list("arguments");
        while let Some(argument) = arguments.next() {
            let start = known_start(&argument).trim_start_matches('-');
            match start.split_once('=') {
                Some(("var-file", _)) => self.var_file(&assigned(&argument), true),
                Some(("var", rest)) => self.variable(rest, &assigned(&argument)),
                None if start == "var-file" => {
                    arguments.next().inspect(|path| self.var_file(path, true));
                }
                None if start == "var" => {
                    arguments
                        .next()
                        .inspect(|assignment| self.variable(known_start(assignment), assignment));
                }
                _ => {}
            }
        }
        list("required_var_files").for_each(|path| self.var_file(&path, true));
        list("optional_var_files").for_each(|path| self.var_file(&path, false));
    }

    /// Adds the `name=value` of a `-var`. `start` is the known prefix of `assignment`.
    fn variable(&mut self, start: &str, assignment: &Value) {
        self.found.given.push(match start.split_once('=') {
            Some((name, _)) => exported_variable(name, assigned(assignment)),
            None => VarSource::Values(Inputs::Object(assignment.clone())),
        });
    }

    fn var_file(&mut self, path: &Value, is_required: bool) {
        let context = self.context;
        let location = path.location().cloned().unwrap_or_default();
        let object = |value| VarSource::Values(Inputs::Object(value));
        let Some(text) = path.as_str() else {
            let source = path.as_unknown().map(|_| object(path.clone()));
            return self.found.given.extend(source);
        };
        if path.marks().has(Marks::ENVIRONMENT) {
            self.found.assumed.get_or_insert_with(|| location.clone());
        }
        let name = text.trim_start_matches("./");
        let generated = self.generated.iter().find(|file| file.name == name);
        if let Some(GeneratedContents::Values(values)) = generated.map(|file| &file.contents) {
            return self.found.given.push(object(values.clone()));
        }
        let from = |folder| context.file(&paths::resolve(folder, text));
        match from(context.folder).or_else(|_| from(self.module)) {
            Ok(target) => {
                context.log.record(target, FileUse::Parsed);
                self.found.given.push(VarSource::File(target.to_owned()));
            }
            Err(Unreachable::Missing) if !is_required => {}
            Err(why) => {
                let cause = Value::unknown(format!("this var file {why}"), location.clone());
                self.found.given.push(object(cause));
            }
        }
    }
}

fn exported_variable(name: &str, value: Value) -> VarSource {
    VarSource::Values(Inputs::Exported(Value::object(
        [(name.into(), value)].into(),
    )))
}

/// The known prefix of a string: `-var=` for `"-var=${unknown}"`.
fn known_start(text: &Value) -> &str {
    let start = || text.as_unknown()?.parts().first()?.as_known();
    text.as_str().or_else(start).unwrap_or_default()
}

/// The part of `text` after its first `=`.
fn assigned(text: &Value) -> Value {
    match (text.as_str(), text.as_unknown()) {
        (Some(whole), _) => text.recast(whole.split_once('=').unwrap_or_default().1),
        (_, Some(unknown)) => unknown.derive(Type::String, Shape::NotNull),
        _ => text.clone(),
    }
}
