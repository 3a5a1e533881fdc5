//! Input variables: where their values come from, and how they are converted.

use std::sync::Arc;

use akslint_model::{self as model, FileKind, Location, SourceFile};

use super::Evaluator;
use super::blocks::cycle_unknown;
use super::instance::Definition;
use super::references::undeclared_unknown;
use super::scope::{Namespace, Scope};
use crate::syntax::{self, Expr, Span};
use crate::{
    Declaration, Eval, Fault, Inputs, InstanceId, Kind, Marks, Shape, Type, Unknown, Value, value,
};

impl Evaluator<'_> {
    pub(super) fn variable(&self, owner: InstanceId, name: &str, location: &Location) -> Eval {
        let module = self.module_of(owner)?;
        let found = self.module_state(owner)?.variables.get(name, || {
            let Some(variable) = module.variable(name) else {
                return Ok(undeclared_unknown(&format!("var.{name}"), location.clone()));
            };
            let value = self.validated(variable, self.variable_value(owner, variable)?);
            let is_set = |flag| variable.bool_literal(flag) == Some(true);
            Ok(if is_set("sensitive") || is_set("ephemeral") {
                value.marked(Marks::SENSITIVE)
            } else {
                value
            })
        })?;
        Ok(found.unwrap_or_else(|| cycle_unknown(&format!("var.{name}"), location.clone())))
    }

    fn variable_value(&self, owner: InstanceId, variable: &Declaration) -> Eval {
        let name = variable.key();
        let given = match &self.instance(owner).definition {
            Definition::Root(root) => self.root_input(&root.inputs, variable)?,
            _ => self
                .configured_argument(owner, name)?
                .map(|argument| argument.value.passed_through(argument.location)),
        };
        let is_nullable = variable.bool_literal("nullable") != Some(false);
        let given = given.filter(|given| is_nullable || !given.is_null());
        let value = match (given, variable.attribute("default")) {
            (Some(given), _) => given,
            (None, Some((file, default))) => match self.stray_argument(owner)? {
                Some(cause) => Unknown::new(cause).into(),
                None => self.constant(&file.source, &default.value)?,
            },
            (None, None) => return self.missing_variable(owner, variable, is_nullable),
        };
        if self.is_tracing {
            value.underived();
        }
        let header = variable.header();
        let scope = Scope::new(header.file(), Namespace::Constant);
        let context = self.call_site(scope, span_of(&header));
        match value::convert(&value, self.constraint(variable)?, &context) {
            Err(Fault::Invalid(why)) => {
                let fault = Fault::invalid(format!("this does not suit variable `{name}`: {why}"));
                let location = value.location().unwrap_or(&header).clone();
                Ok(self.fault_to_unknown(fault, location).marked(value.marks()))
            }
            converted => converted.inspect(|typed| self.derive(typed, "convert", &[&value])),
        }
    }

    /// The cause, if the call of `owner` has an argument that its module does not declare. That was
    /// meant for some variable, so no default can be trusted. A module that was not read in full may
    /// declare more than is known.
    fn stray_argument(&self, owner: InstanceId) -> Eval<Option<Arc<model::Unknown>>> {
        let module = self.module_of(owner)?;
        let find = || {
            let call = self.instance(owner).declaration();
            let call = call.filter(|call| module.is_complete() && !call.is_stack_call())?;
            let (file, stray) = call
                .inputs()
                .find(|(_, input)| module.variable(&input.name).is_none())?;
            let reason = format!(
                "`{}` sets `{}`, which its module does not declare, so Terraform refuses the call",
                call.key(),
                stray.name
            );
            let cause = model::Unknown::new(reason, stray.span.locate(&file.source));
            Some(cause.with_help("Rename or remove that argument.").into())
        };
        Ok(self
            .module_state(owner)?
            .stray_argument
            .get_or_init(find)
            .clone())
    }

    /// The unknown for a required variable that nothing sets.
    fn missing_variable(
        &self,
        owner: InstanceId,
        variable: &Declaration,
        is_nullable: bool,
    ) -> Eval {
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
        // Only the conditions of a validation need the type.
        let is_validated = variable
            .layers()
            .any(|(_, block)| block.body.blocks_of("validation").next().is_some());
        let ty = if is_validated {
            self.constraint(variable)?.without_defaults()
        } else {
            Type::Any
        };
        Ok(Unknown::named(reference, cause.with_help(help)).refined(ty, shape))
    }

    fn root_input(&self, inputs: &[Inputs<'_>], variable: &Declaration) -> Eval<Option<Value>> {
        let name = variable.key();
        let found = inputs.iter().rev().find_map(|source| match source {
            Inputs::File(file) => {
                Some(self.constant(&file.source, &file.body.attribute(name)?.value))
            }
            Inputs::Text(given, text) => (*given == name).then(|| self.text_input(text, variable)),
            Inputs::Object(object) => object_member(object, name).map(Ok),
            Inputs::Exported(object) => {
                Some(self.exported_input(object_member(object, name)?, variable))
            }
        });
        found.transpose()
    }

    /// The value that `variable` gets if `value` is written to a `TF_VAR_*` environment variable,
    /// as JSON unless it is a string, and Terraform reads it from there.
    fn exported_input(&self, value: Value, variable: &Declaration) -> Eval {
        let header = variable.header();
        let location = value.location().unwrap_or(&header);
        let call = |function| self.call_function(function, std::slice::from_ref(&value), location);
        Ok(match (value.kind(), self.takes_literal_text(variable)?) {
            (Kind::Bool(_) | Kind::Number(_), true) => value.recast(call("tostring")),
            (Kind::Unknown(_), _) if value.encoded().is_none() => value,
            (Kind::Null(_) | Kind::String(_) | Kind::Unknown(_), true) => value,
            (_, true) => call("jsonencode"),
            (Kind::String(text), false) if value.encoded().is_none() => {
                let name = format!("TF_VAR_{}", variable.key());
                let parsed = self.text_input(
                    &SourceFile::new(name, FileKind::Argument, &**text),
                    variable,
                )?;
                with_origin_of(&parsed, &value)
            }
            (Kind::String(_) | Kind::Unknown(_), false) => call("jsondecode"),
            (_, false) => value,
        })
    }

    /// Whether Terraform takes text from `-var` or `TF_VAR_*` as a plain string for `variable`. It
    /// does if the type is primitive or omitted; otherwise it parses the text as an expression.
    fn takes_literal_text(&self, variable: &Declaration) -> Eval<bool> {
        Ok(variable.attribute("type").is_none() || self.constraint(variable)?.is_primitive())
    }

    fn text_input(&self, text: &Arc<SourceFile>, variable: &Declaration) -> Eval {
        if self.takes_literal_text(variable)? {
            return Ok(Value::contents_of(text));
        }
        match syntax::parse_expression(text) {
            Ok(expr) => self.constant(text, &expr),
            Err(error) => Ok(self.fault_to_unknown(Fault::invalid(error.message), error.location)),
        }
    }

    /// The reason why Terraform would reject `text`, from `--var`, as the value of `variable`;
    /// `None` if it would accept it.
    pub fn var_flag_error(&self, variable: &Declaration, text: &Arc<SourceFile>) -> Option<String> {
        let context = self.call_site(Scope::new(text, Namespace::Constant), Span::default());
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
        self.evaluate(expr, Scope::new(file, Namespace::Constant))
    }
}

/// The attribute `name` of `object`. An unknown object may have any attribute, so that gives an
/// unknown.
pub(super) fn object_member(object: &Value, name: &str) -> Option<Value> {
    Some(match object.as_unknown() {
        Some(unknown) => unknown.derive(Type::Any, Shape::Anything),
        None => object.as_mapping()?.get(name)?.clone().taken_from(object),
    })
}

/// Gives `parsed`, and each of its members, the origin of the string `text` that it was parsed
/// from.
fn with_origin_of(parsed: &Value, text: &Value) -> Value {
    let each = |member| with_origin_of(member, text);
    text.recast(match parsed.kind() {
        Kind::Tuple(items) => Value::tuple(items.members.iter().map(each).collect()),
        Kind::Object(items) => {
            let members = items.members.iter();
            Value::object(
                members
                    .map(|(key, member)| (key.clone(), each(member)))
                    .collect(),
            )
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
