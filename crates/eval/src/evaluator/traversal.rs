//! Attributes, indexes and splats.

use std::fmt::Display;
use std::sync::Arc;

use super::Evaluator;
use super::conditional::either;
use super::scope::Scope;
use crate::syntax::{Expr, ExprKind, Span, Step};
use crate::{Eval, Fault, Kind, Marks, Shape, Type, Unknown, Value, value};

/// A key of more than 256 bytes is not worth copying into a reference.
const MAX_KEY_WEIGHT: usize = 16;
const MAX_SHOWN_KEY_BYTES: usize = 80;

fn missing(key: Option<&str>) -> Fault {
    match key.filter(|key| key.len() <= MAX_SHOWN_KEY_BYTES) {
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
            ExprKind::Variable(root) => match scope.bound(root) {
                Some(value) => (value.clone(), steps),
                None => self.reference(root, steps, span, scope)?,
            },
            _ => (self.evaluate(base, scope)?, steps),
        };
        self.follow(start, steps, span, scope)
    }

    fn follow(&self, start: Value, steps: &[Step], span: Span, scope: Scope<'_>) -> Eval {
        self.spend(steps.len())?;
        steps.iter().try_fold(start, |value, step| {
            let member = match step {
                Step::Attribute(name) => self.named(&value, name, scope),
                Step::Index(key) => self.index(&value, &self.evaluate(key, scope)?, span, scope),
                Step::Splat(each) => self.splat(&value, each, span, scope),
            };
            member.inspect_err(|_| scope.blame(&value))
        })
    }

    fn named(&self, container: &Value, name: &str, scope: Scope<'_>) -> Eval {
        let member = match container.kind() {
            Kind::Object(items) | Kind::Map(items) => items
                .members
                .get(name)
                .ok_or_else(|| missing(Some(name)))?
                .clone(),
            Kind::Instance(id) => {
                let member = self.attribute(*id, name)?;
                // Only the provider or the missing module knows whether there is such an attribute.
                if let Some(unknown) = member.as_unknown().filter(|it| !it.is_not_null()) {
                    scope.doubt_about(unknown);
                }
                member
            }
            Kind::Unknown(unknown) => some_member(unknown, Some(format_args!(".{name}")), scope),
            Kind::Null(_) => return Err(Fault::invalid("a null has no attributes")),
            _ => return Err(Fault::invalid("only an object or a map has attributes")),
        };
        Ok(member.taken_from(container))
    }

    fn index(&self, container: &Value, key: &Value, span: Span, scope: Scope<'_>) -> Eval {
        let key_type = match container.kind() {
            Kind::Tuple(_) | Kind::List(_) => Type::Number,
            Kind::Object(_) | Kind::Map(_) | Kind::Instance(_) => Type::String,
            Kind::Unknown(unknown) => {
                return Ok(some_member(unknown, index_step(key), scope).taken_from(container));
            }
            Kind::Set(_) => return Err(Fault::invalid("a set has no indexes")),
            Kind::Null(_) => return Err(Fault::invalid("a null has no members")),
            _ => return Err(Fault::invalid("only a collection has members")),
        };
        let member = match value::convert(key, &key_type, &self.context(scope, span))?.kind() {
            Kind::String(name) => self.named(container, name, scope),
            Kind::Number(index) => index
                .to_i64()
                .and_then(|index| container.as_sequence()?.get(usize::try_from(index).ok()?))
                .map(|member| member.clone().taken_from(container))
                .ok_or_else(|| Fault::invalid("there is no member at that index")),
            Kind::Unknown(choice) => self.any_member(container, choice, scope),
            _ => Err(Fault::invalid("an index must not be null")),
        };
        match member.inspect_err(|_| scope.blame(key)) {
            Err(Fault::Invalid(_)) if key.marks().has(Marks::WORKSPACE) => {
                let keys = container
                    .as_mapping()
                    .filter(|_| !container.marks().has(Marks::SENSITIVE));
                let keys: Vec<_> = keys
                    .iter()
                    .flat_map(|it| it.keys())
                    .take(8)
                    .map(|it| &**it)
                    .collect();
                let choices = if keys.is_empty() {
                    String::new()
                } else {
                    format!(" ({})", keys.join(", "))
                };
                Err(Fault::invalid(format!(
                    "there is no member for the `default` workspace; choose one with --workspace{choices}"
                )))
            }
            Err(Fault::Invalid(_)) if key.marks().has(Marks::SENSITIVE) => Err(missing(None)),
            member => Ok(member?.marked(key.marks())),
        }
    }

    /// What all the members have in common, since one of them is chosen.
    fn any_member(&self, container: &Value, choice: &Arc<Unknown>, scope: Scope<'_>) -> Eval {
        scope.doubt_about(choice);
        self.spend(container.weight())?;
        let named = container
            .as_mapping()
            .into_iter()
            .flat_map(|all| all.values());
        let members = container.as_sequence().into_iter().flatten().chain(named);
        let common = members
            .cloned()
            .reduce(|one, other| either(&one, &other, choice));
        let common = common.unwrap_or_else(|| choice.derive(Type::Any, Shape::Anything));
        Ok(common.taken_from(container))
    }

    fn splat(&self, source: &Value, each: &[Step], span: Span, scope: Scope<'_>) -> Eval {
        let members = match source.kind() {
            Kind::Tuple(items) | Kind::List(items) | Kind::Set(items) => &items.members[..],
            Kind::Null(Type::List(_) | Type::Set(_) | Type::Tuple(_)) => {
                return Err(Fault::invalid("a splat cannot be applied to a null list"));
            }
            Kind::Null(_) => &[],
            Kind::Unknown(unknown) if !unknown.is_not_empty() => {
                scope.doubt_about(unknown);
                return Ok(unknown.derive(Type::Any, Shape::NotNull));
            }
            _ => std::slice::from_ref(source),
        };
        self.spend(members.len())?;
        let results = members
            .iter()
            .map(|member| self.follow(member.clone().taken_from(source), each, span, scope))
            .collect::<Eval<Vec<_>>>()?;
        let result = match source.kind() {
            Kind::List(items) | Kind::Set(items) => {
                let known = results.iter().find(|result| result.is_wholly_known());
                let fallback = || projected(&items.element, each).unwrap_or(Type::Any);
                Value::list(known.map_or_else(fallback, Value::ty), results)
            }
            _ => Value::tuple(results),
        };
        let result = result.computed_at(scope.locate(span), []);
        Ok(result.marked(source.marks()))
    }
}

fn some_member(container: &Arc<Unknown>, step: Option<impl Display>, scope: Scope<'_>) -> Value {
    scope.doubt_about(container);
    container.member(step)
}

/// `[key]`, if `key` is known and may be printed.
fn index_step(key: &Value) -> Option<String> {
    match key.kind() {
        _ if key.marks().has(Marks::SENSITIVE) => None,
        Kind::String(name) if key.weight() <= MAX_KEY_WEIGHT => Some(format!("[{name:?}]")),
        Kind::Number(index) => Some(format!("[{}]", index.to_i64()?)),
        _ => None,
    }
}

/// The type that `steps` lead to from `start`, for a splat with no member to show it.
fn projected(start: &Type, steps: &[Step]) -> Option<Type> {
    let end = steps.iter().try_fold(start, |ty, step| match (ty, step) {
        (Type::Object(fields), Step::Attribute(name)) => Some(&fields.get(name)?.ty),
        (Type::Map(element), Step::Attribute(_) | Step::Index(_))
        | (Type::List(element), Step::Index(_)) => Some(&**element),
        _ => None,
    });
    end.cloned()
}
