//! The unary and binary operators.

use std::sync::Arc;

use akslint_model::Location;

use crate::syntax::{BinaryOperator, UnaryOperator};
use crate::value::{equals, to_primitive};
use crate::{Eval, Fault, Kind, Number, Shape, Type, Unknown, Value};

/// `operator` applied to `operand`.
pub(crate) fn unary(operator: UnaryOperator, operand: &Value) -> Eval {
    let ty = match operator {
        UnaryOperator::Negate => Type::Number,
        UnaryOperator::Not => Type::Bool,
    };
    match to_primitive(operand, &ty)?.kind() {
        Kind::Number(number) => Ok(number.negated().into()),
        Kind::Bool(flag) => Ok((!flag).into()),
        Kind::Unknown(unknown) => Ok(unknown.derive(ty, Shape::NotNull)),
        _ => Err(null_operand()),
    }
}

/// `operator` applied to `left` and `right`.
pub(crate) fn binary(operator: BinaryOperator, left: &Value, right: &Value) -> Eval {
    let arithmetic = |apply: fn(&Number, &Number) -> Eval<Number>| {
        numeric(left, right, Type::Number, |a, b| {
            apply(a, b).map(Value::from)
        })
    };
    let comparison = |holds: fn(&Number, &Number) -> bool| {
        numeric(left, right, Type::Bool, |a, b| Ok(holds(a, b).into()))
    };
    match operator {
        BinaryOperator::Add => arithmetic(Number::add),
        BinaryOperator::Subtract => arithmetic(|a, b| a.add(&b.negated())),
        BinaryOperator::Multiply => arithmetic(Number::multiply),
        BinaryOperator::Divide => arithmetic(Number::divide),
        BinaryOperator::Remainder => arithmetic(Number::remainder),
        BinaryOperator::Less => comparison(|a, b| a < b),
        BinaryOperator::LessOrEqual => comparison(|a, b| a < b || a.terraform_eq(b)),
        BinaryOperator::Greater => comparison(|a, b| a > b),
        BinaryOperator::GreaterOrEqual => comparison(|a, b| a > b || a.terraform_eq(b)),
        BinaryOperator::Equal => Ok(equality(left, right, true)),
        BinaryOperator::NotEqual => Ok(equality(left, right, false)),
        BinaryOperator::And => logic(left, right, false),
        BinaryOperator::Or => logic(left, right, true),
    }
}

fn numeric(
    left: &Value,
    right: &Value,
    result: Type,
    apply: impl FnOnce(&Number, &Number) -> Eval,
) -> Eval {
    let left = to_primitive(left, &Type::Number)?;
    let right = to_primitive(right, &Type::Number)?;
    match (left.kind(), right.kind()) {
        (Kind::Number(a), Kind::Number(b)) => apply(a, b),
        (Kind::Unknown(unknown), Kind::Number(_) | Kind::Unknown(_))
        | (Kind::Number(_), Kind::Unknown(unknown)) => Ok(unknown.derive(result, Shape::NotNull)),
        _ => Err(null_operand()),
    }
}

fn equality(left: &Value, right: &Value, result_if_equal: bool) -> Value {
    if let Some(equal) = equals(left, right) {
        return (equal == result_if_equal).into();
    }
    let unknown = left
        .first_unknown()
        .or_else(|| right.first_unknown())
        .cloned();
    let unknown = unknown.unwrap_or_else(|| {
        let reason = "it compares a whole resource or module, which only Terraform knows";
        let location = left.location().or(right.location()).cloned();
        let location = location.unwrap_or_else(Location::default);
        Arc::new(Unknown::at(reason, location))
    });
    unknown.derive(Type::Bool, Shape::NotNull)
}

/// `&&` or `||`. An operand equal to `short_circuit` (false for `&&`, true for `||`) decides the
/// result, even if the other operand is unknown.
fn logic(left: &Value, right: &Value, short_circuit: bool) -> Eval {
    let sides = [
        to_primitive(left, &Type::Bool)?,
        to_primitive(right, &Type::Bool)?,
    ];
    let short_circuits = |side: &Value| match side.kind() {
        Kind::Bool(flag) => *flag == short_circuit,
        // When it short-circuits, Terraform treats null as false: `null && null` is false.
        Kind::Null(_) => !short_circuit,
        _ => false,
    };
    if sides.iter().any(short_circuits) {
        Ok(short_circuit.into())
    } else if let Some(unknown) = sides.iter().find_map(Value::as_unknown) {
        Ok(unknown.derive(Type::Bool, Shape::NotNull))
    } else if sides.iter().any(Value::is_null) {
        Err(null_operand())
    } else {
        Ok((!short_circuit).into())
    }
}

fn null_operand() -> Fault {
    Fault::invalid("an operand must not be null")
}
