//! Narrows the unknown result of an operator or a function by what is known of its operands.
//!
//! `(var.large ? 6 : 3) * 2` is 12 or 6, and `min(var.nodes, 10)` is at most 10. Every bound comes from
//! running the real operation, on each choice or on the ends of each interval.

use std::sync::Arc;

use super::Evaluator;
use super::scope::Scope;
use crate::syntax::BinaryOperator;
use crate::value::common_value;
use crate::{Eval, Fault, Interval, Kind, Number, Shape, Type, Unknown, Value};

/// The most combinations of its operands' choices on which one operation is run.
const MAX_COMBINATIONS: usize = 64;
/// The longest `slice` of an unknown list that gets its members.
const MAX_SLICE: i64 = 64;

/// How the result of an operation follows from the bounds of its operands.
#[derive(Clone, Copy)]
pub(super) enum Bounds {
    /// It is not known to.
    Opaque,
    /// With either operand fixed, it only rises or only falls as the other does.
    Monotonic,
    /// As [`Self::Monotonic`], and different first or second operands give different results.
    Shift,
    /// As [`Self::Monotonic`], unless the second operand may be zero.
    Quotient,
    /// It rises with every operand.
    Rising,
    /// It is the length of the operand.
    Length,
    /// It is a collection as long as the operand.
    AsLong,
    /// It is a collection no longer than the operand.
    NoLonger,
    /// It is a list from the second operand to the third.
    Slice,
    /// It is a member of the first operand, or else the third operand.
    Member,
}

impl Bounds {
    pub(super) fn of_operator(operator: BinaryOperator) -> Self {
        use BinaryOperator::{
            Add, Divide, Greater, GreaterOrEqual, Less, LessOrEqual, Multiply, Subtract,
        };
        match operator {
            Add | Subtract => Self::Shift,
            Multiply | Less | LessOrEqual | Greater | GreaterOrEqual => Self::Monotonic,
            Divide => Self::Quotient,
            _ => Self::Opaque,
        }
    }

    pub(super) fn of_function(name: &str) -> Self {
        match name {
            "min" | "max" | "ceil" | "floor" => Self::Rising,
            "length" => Self::Length,
            "keys" | "values" | "sort" | "reverse" => Self::AsLong,
            "distinct" | "compact" => Self::NoLonger,
            "slice" => Self::Slice,
            "lookup" | "element" => Self::Member,
            _ => Self::Opaque,
        }
    }
}

type Operation<'o> = &'o dyn Fn(&[Value]) -> Eval;

impl Evaluator<'_> {
    /// Applies `operation` to `operands`, and narrows the result if it is unknown.
    pub(super) fn narrowed(
        &self,
        operands: &[Value],
        bounds: Bounds,
        scope: Scope<'_>,
        operation: Operation<'_>,
    ) -> Eval {
        let result = operation(operands)?;
        let is_new = |unknown| {
            !operands
                .iter()
                .filter_map(Value::as_unknown)
                .any(|own| Arc::ptr_eq(own, unknown))
        };
        let Some(unknown) = result
            .as_unknown()
            .filter(|&it| it.shape.is_vague() && is_new(it))
        else {
            return Ok(result);
        };
        let narrow = if let Some(common) = self.on_each_choice(operands, unknown, operation)? {
            common
        } else {
            // On the real operands, the operation may still fail.
            scope.note_may_fail(unknown);
            if matches!(bounds, Bounds::Member) {
                self.spend(operands[0].weight())?;
            }
            match by_bounds(operands, bounds, unknown, operation) {
                Some(narrow) => narrow,
                None => return Ok(result),
            }
        };
        Ok(result.recast(narrow.clone()).marked(narrow.marks()))
    }

    /// What the results have in common, if each operand is known or has few choices, and
    /// `operation` succeeds on all of them.
    fn on_each_choice(
        &self,
        operands: &[Value],
        unknown: &Unknown,
        operation: Operation<'_>,
    ) -> Eval<Option<Value>> {
        let mut combinations = vec![operands.to_vec()];
        for (position, operand) in operands.iter().enumerate() {
            // A repeated operand got its choice with its first use.
            let Some(own) = combinations[0][position].as_unknown().cloned() else {
                continue;
            };
            let Some(choices) = operand
                .choices()
                .filter(|all| all.len() * combinations.len() <= MAX_COMBINATIONS)
            else {
                return Ok(None);
            };
            let with = |others: &[Value], choice: &Value| {
                let chosen = |other: &Value| match other.as_unknown() {
                    Some(unknown) if Arc::ptr_eq(unknown, &own) => {
                        choice.clone().marked(other.marks())
                    }
                    _ => other.clone(),
                };
                others.iter().map(chosen).collect()
            };
            let each = combinations
                .iter()
                .flat_map(|others| choices.iter().map(|choice| with(others, choice)));
            combinations = each.collect();
        }
        if !operands
            .iter()
            .any(|operand| operand.as_unknown().is_some())
        {
            return Ok(None);
        }
        let mut common = None;
        for chosen in combinations {
            let result = match operation(&chosen) {
                Ok(result) if result.is_wholly_known() => result,
                Ok(_) | Err(Fault::Invalid(_)) => return Ok(None),
                Err(limit) => return Err(limit),
            };
            self.spend(result.weight())?;
            common = Some(common.map_or_else(
                || result.clone(),
                |so_far| common_value(&so_far, &result, unknown),
            ));
        }
        Ok(common)
    }
}

fn by_bounds(
    operands: &[Value],
    bounds: Bounds,
    unknown: &Unknown,
    operation: Operation<'_>,
) -> Option<Value> {
    let shaped = |shape| Some(unknown.refined(unknown.ty.clone(), shape));
    let intervals = || {
        operands
            .iter()
            .map(|operand| operand.interval().unwrap_or_else(Interval::everything))
    };
    let is_per_instance = |operand: &Value| {
        operand
            .as_unknown()
            .is_some_and(|it| matches!(it.shape, Shape::PerInstance))
    };
    match (bounds, operands) {
        (Bounds::Shift, [a, b] | [b, a]) if is_per_instance(a) && b.is_wholly_known() => {
            shaped(Shape::PerInstance)
        }
        (Bounds::Quotient, [_, divisor]) if divisor.interval()?.contains(&0.into()) => None,
        (Bounds::Monotonic | Bounds::Shift | Bounds::Quotient, [_, _]) => {
            let [a, b]: [Interval; 2] = intervals().collect::<Vec<_>>().try_into().ok()?;
            let corners = [&a.lower, &a.upper]
                .map(|a| [&b.lower, &b.upper].map(|b| [a, b].map(|end| end.clone().into())));
            // A corner such as ∞ − ∞ has no result, and its neighbours bound what lies near it.
            let results = corners
                .as_flattened()
                .iter()
                .filter_map(|corner| operation(corner).ok());
            between(&results.collect::<Vec<_>>(), unknown)
        }
        (Bounds::Rising, _) => {
            let (lower, upper): (Vec<Value>, Vec<Value>) = intervals()
                .map(|own| (own.lower.into(), own.upper.into()))
                .unzip();
            between(&[operation(&lower).ok()?, operation(&upper).ok()?], unknown)
        }
        (Bounds::Length, [all]) => {
            let Interval { lower, upper } = all.lengths()?;
            between(&[lower.into(), upper.into()], unknown)
        }
        (Bounds::AsLong, [all]) => shaped(Shape::Length(all.lengths()?)),
        (Bounds::NoLonger, [all]) => shaped(Shape::Length(all.lengths()?.down_to(0))),
        (Bounds::Slice, [_, from, to]) => {
            let [from, to] = [from, to].map(|end| number_of(end)?.to_i64());
            let length = to?
                .checked_sub(from?)
                .filter(|length| (0..=MAX_SLICE).contains(length))?;
            Some(Value::tuple(
                (0..length)
                    .map(|_| unknown.derive(Type::Any, Shape::Anything))
                    .collect(),
            ))
        }
        (Bounds::Member, [all, _, default @ ..]) if all.members().len() > 0 => {
            // `lookup` converts its default to the type of a map's members.
            let is_typed_alike =
                |default: &Value| all.members().all(|member| member.ty() == default.ty());
            default.iter().all(is_typed_alike).then_some(())?;
            let members = all.taken_members().chain(default.iter().cloned());
            members.reduce(|one, other| common_value(&one, &other, unknown))
        }
        _ => None,
    }
}

/// A result that lies between `ends`, which are all numbers or all bools.
fn between(ends: &[Value], unknown: &Unknown) -> Option<Value> {
    let is_first = |end| crate::value::equals(end, &ends[0]) == Some(true);
    let first = ends.first()?;
    if ends.iter().all(is_first) {
        return (!number_of(first).is_some_and(Number::is_infinite)).then(|| first.clone());
    }
    let numbers = ends.iter().map(|end| number_of(end).cloned());
    let interval = Interval::around(numbers.collect::<Option<Vec<_>>>()?)?;
    let is_bounded = !interval.lower.is_infinite() || !interval.upper.is_infinite();
    is_bounded.then(|| unknown.refined(Type::Number, Shape::Between(interval)))
}

fn number_of(value: &Value) -> Option<&Number> {
    match value.kind() {
        Kind::Number(number) => Some(number),
        _ => None,
    }
}
