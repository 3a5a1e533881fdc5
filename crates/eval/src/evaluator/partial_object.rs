//! Keeps the known attributes of an object `for` expression whose result is unknown.
//!
//! Request bodies are often built as `{ for k, v in all : k => v if v != null }`. If one `v` is
//! unknown, Terraform makes the whole object unknown. Here the unknown gets a [`Shape::Object`],
//! from which the other attributes can still be read.

use super::Evaluator;
use super::scope::{ForVariable, Scope, TryState};
use crate::syntax::ForExpr;
use crate::{Eval, Fault, Marks, Members, Shape, Type, Unknown, Value};

impl Evaluator<'_> {
    /// The shape of the unknown result of `for_expr`: a [`Shape::Object`] if all its possible keys
    /// are known, and otherwise [`Shape::NotNull`].
    pub(super) fn partial_object_shape(&self, for_expr: &ForExpr, scope: Scope<'_>) -> Eval<Shape> {
        let try_state = TryState::default();
        match self.possible_members(for_expr, scope.inside_try(&try_state)) {
            Ok(Some(members)) => Ok(Shape::Object(members)),
            Ok(None) | Err(Fault::Invalid(_)) => Ok(Shape::NotNull),
            Err(limit) => Err(limit),
        }
    }

    fn possible_members(&self, for_expr: &ForExpr, scope: Scope<'_>) -> Eval<Option<Members>> {
        let Some(key) = for_expr.key.as_ref().filter(|_| !for_expr.groups) else {
            return Ok(None);
        };
        let collection = self.evaluate(&for_expr.head.collection, scope)?;
        let Some(given) = collection.possible_members() else {
            return Ok(None);
        };
        self.spend(given.len())?;
        let mut members = Members::new();
        for (name, value) in given {
            let may_be_absent =
                |unknown: &&_| collection.as_unknown().is_some() && !Unknown::is_not_null(unknown);
            let absence = value
                .as_unknown()
                .map(|unknown| &**unknown)
                .filter(may_be_absent);
            let name = ForVariable {
                name: for_expr.head.key.as_deref().unwrap_or_default(),
                value: Value::from(name.clone()).taken_from(&collection),
                outer: scope.innermost_for_variable,
            };
            let member = ForVariable {
                name: &for_expr.head.value,
                value: value.clone().taken_from(&collection),
                outer: Some(&name),
            };
            let (scope, mut marks) = (scope.with_for_variable(&member), Marks::NONE);
            let is_kept = match &for_expr.condition {
                Some(condition) => self.condition(condition, scope, &mut marks)?,
                None => Ok(true),
            };
            let value = match (&is_kept, absence) {
                (Ok(false), _) => continue,
                (Ok(true), None) => self.evaluate(&for_expr.value, scope)?,
                (_, Some(cause)) => cause.derive(Type::Any, Shape::Anything),
                (Err(cause), _) => cause.derive(Type::Any, Shape::Anything),
            };
            let Ok(key) = self.object_key(key, scope, &mut marks)? else {
                return Ok(None);
            };
            if members.insert(key, value.marked(marks)).is_some() {
                return Ok(None);
            }
        }
        Ok(Some(members))
    }
}
