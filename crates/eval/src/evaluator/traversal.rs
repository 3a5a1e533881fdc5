//! Attributes, indexes and splats.

use std::fmt::Display;
use std::sync::Arc;

use super::Evaluator;
use super::scope::{Namespace, Scope};
use crate::syntax::{Expr, ExprKind, Span, Step};
use crate::value::common_value;
use crate::{
    Eval, Fault, Kind, Marks, Operation, Shape, Text, Type, Unknown, Value, Workspace, value,
};

/// The [`Value::weight`] of the longest key, about 256 bytes, that is copied into
/// [`Unknown::reference`].
const MAX_KEY_WEIGHT: usize = 16;
const MAX_KEY_BYTES_IN_MESSAGE: usize = 80;

fn no_such_key(key: Option<&str>) -> Fault {
    match key.filter(|key| key.len() <= MAX_KEY_BYTES_IN_MESSAGE) {
        Some(key) => Fault::invalid(format!("there is no attribute or key `{key}`")),
        None => Fault::invalid("there is no such attribute or key"),
    }
}

impl Evaluator<'_> {
    pub(super) fn traverse(
        &self,
        base: &Expr,
        steps: &[Step],
        span: Span,
        scope: Scope<'_>,
    ) -> Eval {
        let (start, steps) = match &base.kind {
            ExprKind::Variable(root) => match scope.lookup(root) {
                Some(value) => (value.clone(), steps),
                None => self.reference(root, steps, span, scope)?,
            },
            _ => (self.evaluate(base, scope)?, steps),
        };
        if self.is_tracing {
            start.underived();
        }
        self.apply_steps(start, steps, span, scope)
    }

    fn apply_steps(&self, start: Value, steps: &[Step], span: Span, scope: Scope<'_>) -> Eval {
        self.spend(steps.len())?;
        steps.iter().try_fold(start, |value, step| {
            self.apply_step(&value, step, span, scope)
                .inspect_err(|_| scope.note_failure_marks(&value))
        })
    }

    fn apply_step(&self, value: &Value, step: &Step, span: Span, scope: Scope<'_>) -> Eval {
        match step {
            Step::Attribute(name) => self
                .get_attribute(value, name, scope)
                .inspect(|member| self.derive(member, name, &[value])),
            Step::Index(key) => {
                let key = self.evaluate(key, scope)?;
                // `a["b"]` is the same as `a.b`.
                let (name, operands) = match key.as_str() {
                    Some(name) => (name, &[value][..]),
                    None => ("[]", &[value, &key][..]),
                };
                self.index(value, &key, span, scope)
                    .inspect(|member| self.derive(member, name, operands))
            }
            Step::Splat(steps) => self
                .splat(value, steps, span, scope)
                .inspect(|all| self.derive(all, scope.locate(span).text(), &[value])),
        }
    }

    fn get_attribute(&self, container: &Value, name: &str, scope: Scope<'_>) -> Eval {
        let member = match container.kind() {
            Kind::Object(items) | Kind::Map(items) => items
                .members
                .get(name)
                .ok_or_else(|| no_such_key(Some(name)))?
                .clone(),
            Kind::Instance(id) => {
                let member = self.attribute(*id, name)?;
                // The attribute may not exist at all: only the provider, or the module that could
                // not be read, knows.
                if let Some(unknown) = member.as_unknown().filter(|unknown| !unknown.is_not_null())
                {
                    scope.note_may_fail(unknown);
                }
                member
            }
            Kind::Unknown(unknown) => {
                member_of_unknown(unknown, Some(format_args!(".{name}")), scope)
            }
            Kind::Null(_) => return Err(Fault::invalid("a null has no attributes")),
            _ => return Err(Fault::invalid("only an object or a map has attributes")),
        };
        Ok(member.taken_from(container))
    }

    fn index(&self, container: &Value, key: &Value, span: Span, scope: Scope<'_>) -> Eval {
        self.observe(Operation::Index(container, key), scope);
        let key_type = match container.kind() {
            Kind::Tuple(_) | Kind::List(_) => Type::Number,
            Kind::Object(_) | Kind::Map(_) | Kind::Instance(_) => Type::String,
            Kind::Unknown(unknown) => {
                let member = member_of_unknown(unknown, index_step(key), scope);
                // With `count = length(var.zones)`, `var.zones[count.index]` goes through the list.
                let goes_through = key.as_unknown().is_some_and(|key| {
                    matches!(key.shape, Shape::PerInstance)
                        && key.ty == Type::Number
                        && Arc::ptr_eq(&key.cause, &unknown.cause)
                });
                let member = if goes_through {
                    unknown.derive(Type::Any, Shape::PerInstance)
                } else {
                    member
                };
                return Ok(member.taken_from(container));
            }
            Kind::Set(_) => return Err(Fault::invalid("a set has no indexes")),
            Kind::Null(_) => return Err(Fault::invalid("a null has no members")),
            _ => return Err(Fault::invalid("only a collection has members")),
        };
        let member = match value::convert(key, &key_type, &self.call_site(scope, span))?.kind() {
            Kind::String(name) => self.get_attribute(container, name, scope),
            Kind::Number(index) => index
                .to_i64()
                .and_then(|index| container.as_sequence()?.get(usize::try_from(index).ok()?))
                .map(|member| member.clone().taken_from(container))
                .ok_or_else(|| Fault::invalid("there is no member at that index")),
            Kind::Unknown(key) => self.member_at_unknown_key(container, key, scope),
            _ => Err(Fault::invalid("an index must not be null")),
        };
        match member.inspect_err(|_| scope.note_failure_marks(key)) {
            Err(Fault::Invalid(_)) if key.marks().has(Marks::WORKSPACE) => {
                let keys = container
                    .as_mapping()
                    .filter(|_| !container.marks().has(Marks::SENSITIVE));
                let keys: Vec<_> = keys
                    .iter()
                    .flat_map(|members| members.keys())
                    .take(8)
                    .map(|name| &**name)
                    .collect();
                let choices = if keys.is_empty() {
                    String::new()
                } else {
                    format!(" ({})", keys.join(", "))
                };
                let workspace = match scope.namespace {
                    Namespace::Module(owner) => self.root_of(owner)?.workspace.name(),
                    _ => Workspace::DEFAULT.name(),
                };
                Err(Fault::invalid(format!(
                    "there is no member for the `{workspace}` workspace; choose one with --workspace{choices}"
                )))
            }
            Err(Fault::Invalid(_)) if key.marks().has(Marks::SENSITIVE) => Err(no_such_key(None)),
            member => Ok(member?.marked(key.marks())),
        }
    }

    /// `container[key]` for an unknown `key`: whatever all the members have in common.
    fn member_at_unknown_key(
        &self,
        container: &Value,
        key: &Arc<Unknown>,
        scope: Scope<'_>,
    ) -> Eval {
        scope.note_may_fail(key);
        self.spend(container.weight())?;
        let key_value = Value::from(Kind::Unknown(Arc::clone(key)));
        let may_be_key =
            |name: &Text| value::equals(&key_value, &name.clone().into()) != Some(false);
        let named = container.as_mapping().into_iter().flatten();
        let named = named
            .filter(|(name, _)| may_be_key(name))
            .map(|(_, member)| member);
        let members = container.as_sequence().into_iter().flatten().chain(named);
        let common = members
            .cloned()
            .reduce(|one, other| common_value(&one, &other, key));
        let common = common.unwrap_or_else(|| key.derive(Type::Any, Shape::Anything));
        Ok(common.taken_from(container))
    }

    fn splat(&self, source: &Value, steps: &[Step], span: Span, scope: Scope<'_>) -> Eval {
        let members = match source.kind() {
            Kind::Tuple(items) | Kind::List(items) | Kind::Set(items) => &items.members[..],
            Kind::Null(Type::List(_) | Type::Set(_) | Type::Tuple(_)) => {
                return Err(Fault::invalid("a splat cannot be applied to a null list"));
            }
            Kind::Null(_) => &[],
            Kind::Unknown(unknown) if !unknown.is_not_empty() => {
                scope.note_may_fail(unknown);
                return Ok(unknown.derive(Type::Any, Shape::NotNull));
            }
            _ => std::slice::from_ref(source),
        };
        self.spend(members.len())?;
        let results = members
            .iter()
            .map(|member| self.apply_steps(member.clone().taken_from(source), steps, span, scope))
            .collect::<Eval<Vec<_>>>()?;
        let result = match source.kind() {
            Kind::List(items) | Kind::Set(items) => {
                let known = results.iter().find(|result| result.is_wholly_known());
                let fallback = || type_after_steps(&items.element, steps).unwrap_or(Type::Any);
                Value::list(known.map_or_else(fallback, Value::ty), results)
            }
            _ => Value::tuple(results),
        };
        let result = result.computed_at(scope.locate(span), []);
        Ok(result.marked(source.marks()))
    }
}

fn member_of_unknown(
    container: &Arc<Unknown>,
    step: Option<impl Display>,
    scope: Scope<'_>,
) -> Value {
    scope.note_may_fail(container);
    container.member(step)
}

/// The text `[key]` for [`Unknown::reference`], if `key` is known, short and not sensitive.
fn index_step(key: &Value) -> Option<String> {
    match key.kind() {
        _ if key.marks().has(Marks::SENSITIVE) => None,
        Kind::String(name) if key.weight() <= MAX_KEY_WEIGHT => Some(format!("[{name:?}]")),
        Kind::Number(index) => Some(format!("[{}]", index.to_i64()?)),
        _ => None,
    }
}

/// The type that applying `steps` to a value of type `start` gives. It is the element type of a
/// splat's result when there is no known element to take the type from.
fn type_after_steps(start: &Type, steps: &[Step]) -> Option<Type> {
    let end = steps.iter().try_fold(start, |ty, step| match (ty, step) {
        (Type::Object(fields), Step::Attribute(name)) => Some(&fields.get(name)?.ty),
        (Type::Map(element), Step::Attribute(_) | Step::Index(_))
        | (Type::List(element), Step::Index(_)) => Some(&**element),
        _ => None,
    });
    end.cloned()
}
