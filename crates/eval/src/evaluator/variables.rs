//! Input variables: where their values come from, and how they are converted.

use std::sync::Arc;

use akslint_model::{self as model, FileKind, Location, SourceFile};

use super::Evaluator;
use super::blocks::circular;
use super::instance::Definition;
use super::references::undeclared;
use super::scope::{Context, Scope};
use crate::syntax::{self, Expr, Span};
use crate::{
    Declaration, Eval, Fault, Inputs, InstanceId, Kind, Marks, Shape, Type, Unknown, Value, value,
};

impl Evaluator<'_> {
    pub(super) fn variable(&self, owner: InstanceId, name: &str, location: &Location) -> Eval {
        let module = self.module_of(owner)?;
        let found = self.inside(owner)?.variables.get(name, || {
            let Some(variable) = module.variable(name) else {
                return Ok(undeclared(&format!("var.{name}"), location.clone()));
            };
            let value = self.variable_value(owner, variable)?;
            let is_hidden = |switch| variable.switch(switch) == Some(true);
            Ok(if is_hidden("sensitive") || is_hidden("ephemeral") {
                value.marked(Marks::SENSITIVE)
            } else {
                value
            })
        })?;
        Ok(found.unwrap_or_else(|| circular(&format!("var.{name}"), location.clone())))
    }

    fn variable_value(&self, owner: InstanceId, variable: &Declaration) -> Eval {
        let name = variable.key();
        let given = match &self.instance(owner).definition {
            Definition::Root(root) => self.root_input(&root.inputs, variable)?,
            _ => self
                .configured(owner, name)?
                .map(|argument| argument.value.passed_through(argument.location)),
        };
        let is_nullable = variable.switch("nullable") != Some(false);
        let given = given.filter(|given| is_nullable || !given.is_null());
        let value = match (given, variable.attribute("default")) {
            (Some(given), _) => given,
            (None, Some((file, default))) => self.constant(&file.source, &default.value)?,
            (None, None) => return Ok(self.missing(owner, variable, is_nullable)),
        };
        let header = variable.header();
        let scope = Scope::new(header.file(), Context::Constant);
        let context = self.context(scope, span_of(&header));
        match value::convert(&value, self.constraint(variable)?, &context) {
            Err(Fault::Invalid(why)) => {
                let fault = Fault::invalid(format!("this does not suit variable `{name}`: {why}"));
                Ok(self.absorb(fault, value.location().unwrap_or(&header).clone()))
            }
            converted => converted,
        }
    }

    fn missing(&self, owner: InstanceId, variable: &Declaration, is_nullable: bool) -> Value {
        let name = variable.key();
        let help = match self.instance(owner).declaration() {
            Some(call) => format!("Set `{name}` in `{}`.", call.key()),
            None => format!("Set it in a var file, or with --var {name}=VALUE."),
        };
        let cause = model::Cause::MissingVariable(name.to_owned());
        let cause = model::Unknown::because(cause, variable.header());
        let shape = if is_nullable {
            Shape::Anything
        } else {
            Shape::NotNull
        };
        let reference = self.instance(owner).reference(format_args!("var.{name}"));
        Unknown::named(reference, cause.with_help(help)).refined(Type::Any, shape)
    }

    fn root_input(&self, inputs: &[Inputs<'_>], variable: &Declaration) -> Eval<Option<Value>> {
        let name = variable.key();
        let found = inputs.iter().rev().find_map(|source| match source {
            Inputs::File(file) => {
                Some(self.constant(&file.source, &file.body.attribute(name)?.value))
            }
            Inputs::Text(given, text) => (*given == name).then(|| self.text_input(text, variable)),
            Inputs::Object(object) => member(object, name).map(Ok),
            Inputs::Exported(object) => Some(self.exported_input(member(object, name)?, variable)),
        });
        found.transpose()
    }

    /// What is left of `value` once it has been written to `TF_VAR_*` and read from there.
    fn exported_input(&self, value: Value, variable: &Declaration) -> Eval {
        let header = variable.header();
        let place = value.location().unwrap_or(&header);
        let through = |function| self.apply(function, std::slice::from_ref(&value), place);
        Ok(match (value.kind(), self.takes_text(variable)?) {
            (Kind::Bool(_) | Kind::Number(_), true) => value.recast(through("tostring")),
            (Kind::Unknown(_), _) if value.encoded().is_none() => value,
            (Kind::Null(_) | Kind::String(_) | Kind::Unknown(_), true) => value,
            (_, true) => through("jsonencode"),
            (Kind::String(text), false) if value.encoded().is_none() => {
                let name = format!("TF_VAR_{}", variable.key());
                let parsed = self.text_input(
                    &SourceFile::new(name, FileKind::Argument, &**text),
                    variable,
                )?;
                written_as(&parsed, &value)
            }
            (Kind::String(_) | Kind::Unknown(_), false) => through("jsondecode"),
            (_, false) => value,
        })
    }

    /// Text is taken as it is, unless the variable is declared with a type that is not primitive.
    fn takes_text(&self, variable: &Declaration) -> Eval<bool> {
        Ok(variable.attribute("type").is_none() || self.constraint(variable)?.is_primitive())
    }

    fn text_input(&self, text: &Arc<SourceFile>, variable: &Declaration) -> Eval {
        if self.takes_text(variable)? {
            return Ok(Value::contents_of(text));
        }
        match syntax::parse_expression(text) {
            Ok(expr) => self.constant(text, &expr),
            Err(error) => Ok(self.absorb(Fault::invalid(error.message), error.location)),
        }
    }

    /// Whether Terraform would take `text`, from a flag, for `variable`; if not, why.
    pub fn refuses_text(&self, variable: &Declaration, text: &Arc<SourceFile>) -> Option<String> {
        let context = self.context(Scope::new(text, Context::Constant), Span::default());
        let converted = self.text_input(text, variable).and_then(|given| {
            if given.is_wholly_known() {
                value::convert(&given, self.constraint(variable)?, &context)
            } else {
                Err(Fault::invalid(
                    "it is not a constant expression; strings need quotes",
                ))
            }
        });
        converted.err().map(|fault| fault.to_string())
    }

    pub(super) fn constant(&self, file: &Arc<SourceFile>, expr: &Expr) -> Eval {
        self.evaluate(expr, Scope::new(file, Context::Constant))
    }
}

/// The member of `object` called `name`, which an unknown object may have.
fn member(object: &Value, name: &str) -> Option<Value> {
    Some(match object.as_unknown() {
        Some(unknown) => unknown.derive(Type::Any, Shape::Anything),
        None => object.as_mapping()?.get(name)?.clone().taken_from(object),
    })
}

/// The constant `parsed`, with the origin of the `text` that it was read from in every member.
fn written_as(parsed: &Value, text: &Value) -> Value {
    let each = |member| written_as(member, text);
    text.recast(match parsed.kind() {
        Kind::Tuple(items) => Value::tuple(items.members.iter().map(each).collect()),
        Kind::Object(items) => {
            let members = items.members.iter();
            Value::object(members.map(|(key, it)| (key.clone(), each(it))).collect())
        }
        _ => parsed.clone(),
    })
}

pub(super) fn span_of(location: &Location) -> Span {
    let offset = |offset| u32::try_from(offset).unwrap_or(u32::MAX);
    Span {
        start: offset(location.range().start),
        end: offset(location.range().end),
    }
}
