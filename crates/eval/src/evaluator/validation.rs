//! What the `validation` blocks of a variable say of a value that is unknown.
//!
//! Terraform refuses any other value, so `condition = var.nodes >= 2 && var.nodes <= 6` puts
//! `var.nodes` between 2 and 6. A condition of a form that is not read here says nothing.

use std::sync::Arc;

use akslint_model::SourceFile;

use super::Evaluator;
use crate::syntax::{BinaryOperator, Expr, ExprKind, Step};
use crate::value::{common_value, equals};
use crate::{Declaration, Interval, Kind, Number, Shape, Type, Unknown, Value};

/// Reads the conditions of one variable in one file.
struct Conditions<'c, 'w> {
    evaluator: &'c Evaluator<'w>,
    file: &'c Arc<SourceFile>,
    name: &'c str,
    unknown: &'c Unknown,
}

impl Evaluator<'_> {
    /// `value`, of `variable`, with the bounds that its validations give.
    pub(super) fn validated(&self, variable: &Declaration, value: Value) -> Value {
        let has_own_shape = |unknown: &Unknown| {
            !matches!(
                unknown.shape,
                Shape::Anything | Shape::NotNull | Shape::OneOf(_) | Shape::Between(_)
            )
        };
        let Some(unknown) = value.as_unknown().filter(|unknown| !has_own_shape(unknown)) else {
            return value;
        };
        let allowed = variable.layers().flat_map(|(file, block)| {
            let conditions = Conditions {
                evaluator: self,
                file: &file.source,
                name: variable.key(),
                unknown,
            };
            let validations = block.body.blocks_of("validation");
            validations.filter_map(move |block| {
                conditions.allowed_by(&block.body.attribute("condition")?.value)
            })
        });
        match allowed.fold(None, |so_far: Option<Value>, next| {
            both(so_far.as_ref().unwrap_or(&value), &next, unknown).or(so_far)
        }) {
            Some(narrow) => value.recast(narrow),
            None => value,
        }
    }
}

impl Conditions<'_, '_> {
    /// An unknown that stands for every value for which `condition` holds, and perhaps for more.
    fn allowed_by(&self, condition: &Expr) -> Option<Value> {
        match &condition.kind {
            ExprKind::Binary(BinaryOperator::And, sides) => self.allowed_by_all(&**sides),
            ExprKind::Binary(BinaryOperator::Or, sides) => {
                let [left, right] = sides.each_ref().map(|side| self.allowed_by(side));
                Some(common_value(&left?, &right?, self.unknown))
            }
            ExprKind::Binary(operator, sides) => {
                let [left, right] = &**sides;
                self.compared(left, *operator, right)
                    .or_else(|| self.compared(right, mirrored(*operator), left))
            }
            ExprKind::Call(call) if !call.expands_last => match (&*call.name, &*call.arguments) {
                ("contains", [list, member]) if self.is_variable(member) => {
                    self.one_of(self.constant(list)?.as_sequence()?)
                }
                (
                    "alltrue",
                    [
                        Expr {
                            kind: ExprKind::Tuple(all),
                            ..
                        },
                    ],
                ) => self.allowed_by_all(all),
                _ => None,
            },
            _ => None,
        }
    }

    fn allowed_by_all(&self, conditions: &[Expr]) -> Option<Value> {
        let allowed = conditions
            .iter()
            .filter_map(|condition| self.allowed_by(condition));
        allowed.reduce(|one, other| both(&one, &other, self.unknown).unwrap_or(one))
    }

    /// Reads `subject operator limit`, where the subject is the variable or its length.
    fn compared(&self, subject: &Expr, operator: BinaryOperator, limit: &Expr) -> Option<Value> {
        let is_length = matches!(&subject.kind, ExprKind::Call(call)
            if &*call.name == "length" && matches!(&*call.arguments, [only] if self.is_variable(only)));
        (is_length || self.is_variable(subject)).then_some(())?;
        let limit = self.constant(limit)?;
        if operator == BinaryOperator::Equal && !is_length {
            return self.one_of(&[limit]);
        }
        let Kind::Number(limit) = limit.kind() else {
            return None;
        };
        let mut interval = Interval::everything();
        match operator {
            BinaryOperator::Equal => interval = Interval::around([limit.clone()])?,
            BinaryOperator::LessOrEqual => interval.upper = limit.clone(),
            BinaryOperator::GreaterOrEqual => interval.lower = limit.clone(),
            // The next double is as near as any value that people write.
            BinaryOperator::Less => {
                interval.upper = Number::from_f64(limit.to_f64().next_down()).ok()?;
            }
            BinaryOperator::Greater => {
                interval.lower = Number::from_f64(limit.to_f64().next_up()).ok()?;
            }
            _ => return None,
        }
        let ty = &self.unknown.ty;
        let shape = match ty {
            Type::Number if !is_length => Shape::Between(interval),
            Type::List(_) | Type::Set(_) | Type::Map(_) if is_length => {
                interval.lower = interval.lower.max(0.into());
                Shape::Length(interval)
            }
            _ => return None,
        };
        Some(self.unknown.refined(ty.clone(), shape))
    }

    fn one_of(&self, values: &[Value]) -> Option<Value> {
        values
            .iter()
            .all(|value| value.choices().is_some())
            .then_some(())?;
        let shape = Shape::one_of(values.iter().cloned())?;
        Some(self.unknown.refined(self.unknown.ty.clone(), shape))
    }

    /// The value of `expr`, if it refers to nothing. A local may itself depend on the variable.
    fn constant(&self, expr: &Expr) -> Option<Value> {
        self.evaluator
            .constant(self.file, expr)
            .ok()
            .filter(Value::is_wholly_known)
    }

    fn is_variable(&self, expr: &Expr) -> bool {
        let ExprKind::Traversal(base, steps) = &expr.kind else {
            return false;
        };
        matches!((&base.kind, &**steps), (ExprKind::Variable(root), [Step::Attribute(name)])
            if &**root == "var" && &**name == self.name)
    }
}

/// The operator with which `b … a` says what `a operator b` does.
fn mirrored(operator: BinaryOperator) -> BinaryOperator {
    match operator {
        BinaryOperator::Less => BinaryOperator::Greater,
        BinaryOperator::LessOrEqual => BinaryOperator::GreaterOrEqual,
        BinaryOperator::Greater => BinaryOperator::Less,
        BinaryOperator::GreaterOrEqual => BinaryOperator::LessOrEqual,
        other => other,
    }
}

/// `unknown`, narrowed to what both `one` and `other` may be. It is `None` if that is nothing, or
/// has no bounds.
fn both(one: &Value, other: &Value, unknown: &Unknown) -> Option<Value> {
    let overlap = |bounds: fn(&Value) -> Option<Interval>| match (bounds(one), bounds(other)) {
        (Some(one), Some(other)) => one.intersection(other),
        (one, other) => one.or(other),
    };
    let listed = [(one, other), (other, one)]
        .into_iter()
        .find_map(|(listed, rest)| Some((listed.choices()?, rest)));
    let shape = match listed {
        Some((choices, rest)) => Shape::one_of(
            choices
                .iter()
                .filter(|choice| equals(choice, rest) != Some(false))
                .cloned(),
        ),
        None => overlap(Value::interval)
            .map(Shape::Between)
            .or_else(|| overlap(Value::lengths).map(Shape::Length)),
    };
    Some(unknown.refined(unknown.ty.clone(), shape?))
}
