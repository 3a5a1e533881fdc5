//! `extra_arguments`: the var files and variables that Terragrunt adds to Terraform's command.

use std::path::Path;

use akslint_eval::{Inputs, Marks, Shape, Text, Type, Value};
use akslint_model::{Location, paths};

use super::config::{Scope, label, member};
use super::functions::COMMAND;
use super::generated::{Contents, Generated};
use super::session::{Session, Usage};
use crate::fs::Unreachable;
use crate::options::VarSource;

/// What the `extra_arguments` blocks of a unit amount to.
#[derive(Default)]
pub(super) struct Arguments {
    /// From `env_vars`, which every var file overrides.
    pub(super) exported: Vec<VarSource>,
    /// From the command line, weakest first.
    pub(super) given: Vec<VarSource>,
    /// A var file's path that rests on the default of `get_env`.
    pub(super) assumed: Option<Location>,
}

/// Gathers the [`Arguments`] of one unit.
struct Collector<'c, 'w> {
    session: &'c Session<'c, 'w>,
    /// The folder of the unit's module, where relative paths may lead too.
    module: &'c Path,
    generated: &'c [Generated],
    found: Arguments,
}

impl Arguments {
    /// Reads the blocks of the unit at `scope`, which runs `module` with the `generated` files.
    pub(super) fn read(scope: Scope<'_, '_>, module: &Path, generated: &[Generated]) -> Self {
        let mut collector = Collector {
            session: scope.session(),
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

/// The `extra_arguments` blocks in order. One with the label of an included one takes its place.
fn extra_arguments(unit: Scope<'_, '_>) -> Vec<(Text, Value)> {
    let mut all: Vec<(Text, Value)> = Vec::new();
    for scope in unit.merged().rev() {
        let included = all.len();
        let blocks = scope.blocks("terraform");
        for block in blocks.flat_map(|it| it.body.blocks_of("extra_arguments")) {
            let (name, value) = (label(block), scope.block_value(block));
            match all[..included].iter_mut().find(|it| it.0 == name) {
                Some(weaker) => weaker.1 = value,
                None => all.push((name, value)),
            }
        }
    }
    all
}

fn is_for_apply(block: &Value) -> bool {
    let commands = member(block, "commands").and_then(Value::as_sequence);
    let counts = |it: &Value| it.as_str().is_none_or(|it| [COMMAND, "plan"].contains(&it));
    commands.is_none_or(|all| all.iter().any(counts))
}

impl Collector<'_, '_> {
    fn block(&mut self, block: &Value) {
        // An unknown list stands for its members.
        let list = |name| {
            let given = member(block, name);
            let members = given.map(|it| it.as_sequence().unwrap_or(std::slice::from_ref(it)));
            let each = members.into_iter().flatten();
            each.map(move |it| it.clone().taken_from(given.unwrap_or(it)))
        };
        let variables = member(block, "env_vars").and_then(Value::as_mapping);
        for (name, value) in variables.into_iter().flatten() {
            let layer = name
                .strip_prefix("TF_VAR_")
                .map(|it| setting(it, value.clone()));
            self.found.exported.extend(layer);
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
                        .inspect(|it| self.variable(known_start(it), it));
                }
                _ => {}
            }
        }
        list("required_var_files").for_each(|path| self.var_file(&path, true));
        list("optional_var_files").for_each(|path| self.var_file(&path, false));
    }

    /// Takes the `name=value` of a `-var`, which is known to begin with `start`.
    fn variable(&mut self, start: &str, assignment: &Value) {
        self.found.given.push(match start.split_once('=') {
            Some((name, _)) => setting(name, assigned(assignment)),
            None => VarSource::Values(Inputs::Object(assignment.clone())),
        });
    }

    fn var_file(&mut self, path: &Value, is_required: bool) {
        let session = self.session;
        let location = path.location().cloned().unwrap_or_default();
        let object = |value| VarSource::Values(Inputs::Object(value));
        let Some(text) = path.as_str() else {
            let layer = path.as_unknown().map(|_| object(path.clone()));
            return self.found.given.extend(layer);
        };
        if path.marks().has(Marks::ENVIRONMENT) {
            self.found.assumed.get_or_insert_with(|| location.clone());
        }
        let name = text.trim_start_matches("./");
        let generated = self.generated.iter().find(|it| it.name == name);
        if let Some(Contents::Values(values)) = generated.map(|it| &it.contents) {
            return self.found.given.push(object(values.clone()));
        }
        let from = |folder| session.file(&paths::resolve(folder, text));
        match from(session.folder).or_else(|_| from(self.module)) {
            Ok(target) => {
                session.log.note(target, Usage::Parsed);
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

fn setting(name: &str, value: Value) -> VarSource {
    VarSource::Values(Inputs::Exported(Value::object(
        [(name.into(), value)].into(),
    )))
}

/// The text that a string certainly starts with.
fn known_start(text: &Value) -> &str {
    let start = || text.as_unknown()?.parts().first()?.as_known();
    text.as_str().or_else(start).unwrap_or_default()
}

/// What follows the first `=` of `text`.
fn assigned(text: &Value) -> Value {
    match (text.as_str(), text.as_unknown()) {
        (Some(whole), _) => text.recast(whole.split_once('=').unwrap_or_default().1),
        (_, Some(unknown)) => unknown.derive(Type::String, Shape::NotNull),
        _ => text.clone(),
    }
}
