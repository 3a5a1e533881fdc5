//! `condition ? a : b`, and what is known of a choice that is not.

use super::Evaluator;
use super::scope::{Doubt, Scope};
use crate::syntax::{Expr, ExprKind, Span};
use crate::{Eval, Fault, Kind, Marks, Shape, Type, Unknown, Value, value};

impl Evaluator<'_> {
    pub(super) fn conditional(
        &self,
        [test, when_true, when_false]: &[Expr; 3],
        span: Span,
        scope: Scope<'_>,
    ) -> Eval {
        let mut marks = Marks::NONE;
        let value = match self.truth(test, scope, &mut marks)? {
            Ok(true) => self.chosen(when_true, when_false, span, scope)?,
            Ok(false) => self.chosen(when_false, when_true, span, scope)?,
            Err(unknown) => {
                scope.doubt_about(&unknown);
                match (
                    self.attempt(when_true, scope)?,
                    self.attempt(when_false, scope)?,
                ) {
                    (Some(one), Some(other)) => {
                        self.spend(one.weight())?;
                        let unified = |own: &Value, other| {
                            self.unified(own, other, span, scope)
                                .unwrap_or_else(|_| own.clone())
                        };
                        either(&unified(&one, &other), &unified(&other, &one), &unknown)
                    }
                    _ => unknown.derive(Type::Any, Shape::Anything),
                }
            }
        };
        Ok(value.marked(marks))
    }

    /// The result that was chosen, converted to the type that it shares with the other.
    fn chosen(&self, chosen: &Expr, other: &Expr, span: Span, scope: Scope<'_>) -> Eval {
        let value = self.evaluate(chosen, scope)?;
        let is_strict = scope.doubt.is_some();
        let is_final = matches!(value.kind(), Kind::String(_) | Kind::Null(_)) && !is_strict
            || matches!(value.kind(), Kind::Unknown(_) | Kind::Instance(_))
            || matches!(other.kind, ExprKind::Null);
        if is_final {
            return Ok(value);
        }
        let other = match self.attempt(other, scope)? {
            Some(other) => other,
            // A template is a string even where it fails.
            None if matches!(other.kind, ExprKind::Template(_)) => "".into(),
            None => return Ok(value),
        };
        let value = if other.marks().has(Marks::SENSITIVE) {
            value.marked(Marks::SENSITIVE)
        } else {
            value
        };
        // The types of unknowns and instances are partial, so a mismatch with them proves nothing.
        let is_certain = is_strict && value.is_wholly_known() && other.is_wholly_known();
        match self.unified(&value, &other, span, scope) {
            Err(Fault::Invalid(_)) if !is_certain => Ok(value),
            result => result,
        }
    }

    /// The value of a result that may not be the chosen one, whose errors do not count.
    fn attempt(&self, expr: &Expr, scope: Scope<'_>) -> Eval<Option<Value>> {
        let doubt = Doubt::default();
        match self.evaluate(expr, scope.catching(&doubt)) {
            Err(Fault::Invalid(_)) => Ok(None),
            result => result.map(Some),
        }
    }

    fn unified(&self, own: &Value, other: &Value, span: Span, scope: Scope<'_>) -> Eval {
        self.spend(own.weight() + other.weight())?;
        let types = [own.ty(), other.ty()];
        if types[0] == types[1] || types[1] == Type::Any {
            return Ok(own.clone());
        }
        if matches!(own.kind(), Kind::Null(Type::Any)) {
            return Ok(own.recast(Kind::Null(other.ty())));
        }
        let shared = value::unify(&types)
            .ok_or_else(|| Fault::invalid("the two results have no type in common"))?;
        value::convert(own, &shared, &self.context(scope, span))
    }
}

/// What is known of a value that is `one` or `other`, depending on `choice`.
pub(super) fn either(one: &Value, other: &Value, choice: &Unknown) -> Value {
    let members = match (one.kind(), other.kind()) {
        (Kind::Object(ones), Kind::Object(others)) | (Kind::Map(ones), Kind::Map(others))
            if ones.members.keys().eq(others.members.keys()) =>
        {
            let pairs = ones.members.iter().zip(others.members.values());
            let members =
                pairs.map(|((key, one), other)| (key.clone(), either(one, other, choice)));
            match one.kind() {
                Kind::Map(_) => Value::map(ones.element.clone(), members.collect()),
                _ => Value::object(members.collect()),
            }
        }
        (Kind::Tuple(ones), Kind::Tuple(others)) | (Kind::List(ones), Kind::List(others))
            if ones.members.len() == others.members.len() =>
        {
            let pairs = ones.members.iter().zip(&others.members);
            let members = pairs.map(|(one, other)| either(one, other, choice));
            match one.kind() {
                Kind::List(_) => Value::list(ones.element.clone(), members.collect()),
                _ => Value::tuple(members.collect()),
            }
        }
        _ if value::equals(one, other) == Some(true) => one.clone(),
        _ if is_not_null(one) && is_not_null(other) => choice.derive(Type::Any, Shape::NotNull),
        _ => choice.derive(Type::Any, Shape::Anything),
    };
    one.recast(members).marked(other.marks())
}

fn is_not_null(value: &Value) -> bool {
    match value.kind() {
        Kind::Null(_) => false,
        Kind::Unknown(unknown) => unknown.is_not_null(),
        _ => true,
    }
}
