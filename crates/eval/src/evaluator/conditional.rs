//! Conditional expressions: `condition ? a : b`.

use super::Evaluator;
use super::scope::{Scope, TryState};
use crate::syntax::{Expr, ExprKind, Span};
use crate::value::common_value;
use crate::{Eval, Fault, Kind, Marks, Shape, Type, Value, value};

impl Evaluator<'_> {
    pub(super) fn conditional(
        &self,
        [test, when_true, when_false]: &[Expr; 3],
        span: Span,
        scope: Scope<'_>,
    ) -> Eval {
        let mut marks = Marks::NONE;
        let value = match self.condition(test, scope, &mut marks)? {
            Ok(true) => self.selected_branch(when_true, when_false, span, scope)?,
            Ok(false) => self.selected_branch(when_false, when_true, span, scope)?,
            Err(unknown) => {
                scope.note_may_fail(&unknown);
                match (
                    self.evaluate_ignoring_errors(when_true, scope)?,
                    self.evaluate_ignoring_errors(when_false, scope)?,
                ) {
                    (Some(one), Some(other)) => {
                        self.spend(one.weight())?;
                        let unified = |own: &Value, other| {
                            self.unified(own, other, span, scope)
                                .unwrap_or_else(|_| own.clone())
                        };
                        common_value(&unified(&one, &other), &unified(&other, &one), &unknown)
                    }
                    _ => unknown.derive(Type::Any, Shape::Anything),
                }
            }
        };
        Ok(value.marked(marks))
    }

    /// Evaluates the branch that a known condition selects, and converts it to the type that both
    /// branches share: `true ? 1 : "a"` is `"1"`.
    ///
    /// Outside `try` and `can`, branches with no common type are tolerated, so `other` is evaluated
    /// only if its type could change the result.
    fn selected_branch(&self, selected: &Expr, other: &Expr, span: Span, scope: Scope<'_>) -> Eval {
        let value = self.evaluate(selected, scope)?;
        let is_inside_try = scope.try_state.is_some();
        let needs_no_conversion = matches!(value.kind(), Kind::String(_) | Kind::Null(_))
            && !is_inside_try
            || matches!(value.kind(), Kind::Unknown(_) | Kind::Instance(_))
            || matches!(other.kind, ExprKind::Null);
        if needs_no_conversion {
            return Ok(value);
        }
        let other = match self.evaluate_ignoring_errors(other, scope)? {
            Some(other) => other,
            // A template has the type string even if evaluating it fails.
            None if matches!(other.kind, ExprKind::Template(_)) => "".into(),
            None => return Ok(value),
        };
        let value = if other.marks().has(Marks::SENSITIVE) {
            value.marked(Marks::SENSITIVE)
        } else {
            value
        };
        // The type of an unknown or an instance may be incomplete, so report a type mismatch only
        // if both branches are wholly known.
        let is_certain = is_inside_try && value.is_wholly_known() && other.is_wholly_known();
        match self.unified(&value, &other, span, scope) {
            Err(Fault::Invalid(_)) if !is_certain => Ok(value),
            result => result,
        }
    }

    /// Evaluates a branch that may not be the selected one. Returns `None` if it fails, because
    /// Terraform ignores errors in the branch that is not taken.
    pub(super) fn evaluate_ignoring_errors(
        &self,
        expr: &Expr,
        scope: Scope<'_>,
    ) -> Eval<Option<Value>> {
        let try_state = TryState::default();
        match self.evaluate(expr, scope.inside_try(&try_state)) {
            Err(Fault::Invalid(_)) => Ok(None),
            result => result.map(Some),
        }
    }

    /// Converts `own` to the type that it shares with `other`.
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
        value::convert(own, &shared, &self.call_site(scope, span))
    }
}
