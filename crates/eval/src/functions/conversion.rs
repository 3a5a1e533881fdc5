//! Functions that change a value's type or its marks.

use super::Call;
use super::signature::{ANY, BOOL, Function, ValueSpec, function};
use crate::{Eval, Kind, Marks, Type};

const VALUE: &[ValueSpec] = &[ANY.nullable().allow_unknown_and_marked()];

pub(super) const FUNCTIONS: &[Function] = &[
    function("tobool", VALUE, ANY, |call| to(call, &Type::Bool)),
    function("tonumber", VALUE, ANY, |call| to(call, &Type::Number)),
    function("tostring", VALUE, ANY, |call| to(call, &Type::String)),
    function("tolist", VALUE, ANY, |call| {
        to(call, &Type::List(Type::Any.into()))
    }),
    function("tomap", VALUE, ANY, |call| {
        to(call, &Type::Map(Type::Any.into()))
    }),
    function("toset", VALUE, ANY, toset),
    function("sensitive", VALUE, ANY, |call| {
        Ok(call[0].clone().marked(Marks::SENSITIVE))
    }),
    function("nonsensitive", VALUE, ANY, |call| {
        Ok(call[0].clone().unmarked(Marks::SENSITIVE))
    }),
    function("issensitive", VALUE, BOOL, issensitive),
    function("ephemeralasnull", VALUE, ANY, ephemeralasnull),
];

fn to(call: &Call<'_>, ty: &Type) -> Eval {
    // A typed null keeps its element type: `toset` of a null `list(string)` is a null
    // `set(string)`.
    let ty = match (call[0].kind(), ty) {
        (Kind::Null(Type::List(own) | Type::Set(own)), Type::List(_)) => &Type::List(own.clone()),
        (Kind::Null(Type::List(own) | Type::Set(own)), Type::Set(_)) => &Type::Set(own.clone()),
        (Kind::Null(own @ Type::Map(_)), Type::Map(_)) => own,
        _ => ty,
    };
    call.convert(&call[0], ty)
}

/// As in cty, the marks of the members move up to the set itself.
fn toset(call: &Call<'_>) -> Eval {
    Ok(to(call, &Type::Set(Type::Any.into()))?.marked(call[0].deep_marks()))
}

fn issensitive(call: &Call<'_>) -> Eval {
    let is_sensitive = call[0].marks().has(Marks::SENSITIVE);
    if call[0].as_unknown().is_some() && !is_sensitive {
        return Ok(call.unknown_from(&call[0], Type::Bool));
    }
    Ok(is_sensitive.into())
}

/// Ephemeral and sensitive values both have [`Marks::SENSITIVE`], so it is not known which of the
/// marked values become null. The result is known only if there are none.
fn ephemeralasnull(call: &Call<'_>) -> Eval {
    if call[0].is_wholly_known() && !call[0].deep_marks().has(Marks::SENSITIVE) {
        return Ok(call[0].clone());
    }
    let reason = "`ephemeralasnull` depends on which values are ephemeral";
    Ok(call
        .unknown_because(reason, call[0].ty())
        .marked(call[0].deep_marks()))
}
