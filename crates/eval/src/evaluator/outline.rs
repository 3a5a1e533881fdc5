//! What is known of an object `for` whose condition is unknown for some members.
//!
//! azapi bodies are often built as `{ for k, v in all : k => v if v != null }`, and one unknown
//! must not hide the other members.

use super::Evaluator;
use super::scope::{Binding, Doubt, Scope};
use crate::syntax::ForExpr;
use crate::{Eval, Fault, Marks, Members, Shape, Type, Unknown, Value};

impl Evaluator<'_> {
    /// The shape of the result of `each`, which is unknown.
    pub(super) fn outline(&self, each: &ForExpr, scope: Scope<'_>) -> Eval<Shape> {
        let doubt = Doubt::default();
        match self.possible_members(each, scope.catching(&doubt)) {
            Ok(Some(members)) => Ok(Shape::Object(members)),
            Ok(None) | Err(Fault::Invalid(_)) => Ok(Shape::NotNull),
            Err(limit) => Err(limit),
        }
    }

    fn possible_members(&self, each: &ForExpr, scope: Scope<'_>) -> Eval<Option<Members>> {
        let Some(key) = each.key.as_ref().filter(|_| !each.groups) else {
            return Ok(None);
        };
        let collection = self.evaluate(&each.head.collection, scope)?;
        let Some(given) = collection.possible_members() else {
            return Ok(None);
        };
        self.spend(given.len())?;
        let mut members = Members::new();
        for (name, value) in given {
            let may_be_absent =
                |it: &&_| collection.as_unknown().is_some() && !Unknown::is_not_null(it);
            let absence = value.as_unknown().map(|it| &**it).filter(may_be_absent);
            let name = Binding {
                name: each.head.key.as_deref().unwrap_or_default(),
                value: Value::from(name.clone()).taken_from(&collection),
                outer: scope.innermost,
            };
            let member = Binding {
                name: &each.head.value,
                value: value.clone().taken_from(&collection),
                outer: Some(&name),
            };
            let (scope, mut marks) = (scope.with(&member), Marks::NONE);
            let is_kept = match &each.condition {
                Some(condition) => self.truth(condition, scope, &mut marks)?,
                None => Ok(true),
            };
            let value = match (&is_kept, absence) {
                (Ok(false), _) => continue,
                (Ok(true), None) => self.evaluate(&each.value, scope)?,
                (_, Some(cause)) => cause.derive(Type::Any, Shape::Anything),
                (Err(cause), _) => cause.derive(Type::Any, Shape::Anything),
            };
            let Ok(key) = self.key(key, scope, &mut marks)? else {
                return Ok(None);
            };
            if members.insert(key, value.marked(marks)).is_some() {
                return Ok(None);
            }
        }
        Ok(Some(members))
    }
}
