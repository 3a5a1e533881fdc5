//! Functions that pick one value out of several, or answer a question about them.

use super::call::{Call, invalid, list_or_tuple_of, sequence_of};
use super::signature::{ANY, BOOL, BOOLS, Function, NUMBER, function};
use super::strings::graphemes;
use crate::value::{equals, unify};
use crate::{Eval, Fault, Kind, Number, Shape, Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("alltrue", &[BOOLS.allow_unknown_members()], BOOL, |call| {
        Ok(all_or_any(call, false))
    }),
    function("anytrue", &[BOOLS.allow_unknown_members()], BOOL, |call| {
        Ok(all_or_any(call, true))
    }),
    function("coalesce", &[], ANY, coalesce).variadic(ANY.nullable().allow_unknown()),
    function("coalescelist", &[], ANY, coalescelist).variadic(ANY.nullable().allow_unknown()),
    function(
        "contains",
        &[ANY.allow_unknown_members(), ANY.allow_unknown()],
        BOOL,
        contains,
    ),
    function("element", &[ANY.shallow(), NUMBER], ANY.nullable(), element),
    function(
        "index",
        &[ANY.allow_unknown_members(), ANY.allow_unknown()],
        NUMBER,
        index,
    ),
    function(
        "length",
        &[ANY.shallow().instance_as_object()],
        NUMBER,
        length,
    ),
    function("one", &[ANY.allow_unknown_members()], ANY.nullable(), one),
];

/// `alltrue` (`short_circuit` is false) or `anytrue` (it is true). One member equal to
/// `short_circuit` decides the result, even if others are unknown. A null counts as false.
fn all_or_any(call: &Call<'_>, short_circuit: bool) -> Value {
    let short_circuits = |member: &Value| match member.kind() {
        Kind::Bool(flag) => *flag == short_circuit,
        kind => matches!(kind, Kind::Null(_)) && !short_circuit,
    };
    if call[0].members().any(short_circuits) {
        short_circuit.into()
    } else if call[0].is_wholly_known() {
        (!short_circuit).into()
    } else {
        call.unknown_from(&call[0], Type::Bool)
    }
}

fn coalesce(call: &Call<'_>) -> Eval {
    let types: Vec<Type> = call.arguments.iter().map(Value::ty).collect();
    let ty = unify(&types).ok_or_else(|| Fault::invalid("the arguments must be of one type"))?;
    let is_candidate = |argument: &&Value| !argument.is_null() && argument.as_str() != Some("");
    let mut candidates = call.arguments.iter().filter(is_candidate);
    let Some(first) = candidates.next() else {
        return invalid("every argument is null or empty");
    };
    if let Some(unknown) = first.as_unknown() {
        let may_be_empty =
            matches!(unknown.ty, Type::Any | Type::String) && !unknown.is_not_empty();
        if (may_be_empty || !unknown.is_not_null()) && candidates.next().is_some() {
            return Ok(unknown.derive(ty, Shape::NotNull));
        }
    }
    call.convert(first, &ty)
}

fn coalescelist(call: &Call<'_>) -> Eval {
    for argument in call
        .arguments
        .iter()
        .take_while(|argument| argument.as_unknown().is_none())
    {
        if !matches!(argument.kind(), Kind::Null(Type::List(_) | Type::Tuple(_))) {
            list_or_tuple_of(argument)?;
        }
    }
    let is_candidate = |list: &&Value| list.as_unknown().is_some() || list.members().len() > 0;
    match call.arguments.iter().find(is_candidate) {
        Some(first) if first.as_unknown().is_some() => Ok(call.unknown_from(first, Type::Any)),
        Some(first) => Ok(first.clone()),
        None => invalid("every argument is null or empty"),
    }
}

fn contains(call: &Call<'_>) -> Eval {
    call.context.spend(call[0].weight())?;
    let mut blocker = None;
    for member in sequence_of(&call[0])? {
        match equals(member, &call[1]) {
            Some(true) => return Ok(true.into()),
            Some(false) => {}
            None => blocker = blocker.or(Some(member)),
        }
    }
    Ok(blocker.map_or(false.into(), |member| {
        unknown_search_result(call, member, Type::Bool)
    }))
}

fn index(call: &Call<'_>) -> Eval {
    call.context.spend(call[0].weight())?;
    for (index, member) in list_or_tuple_of(&call[0])?.iter().enumerate() {
        match equals(member, &call[1]) {
            Some(true) => return Ok(Number::from_count(index).into()),
            Some(false) => {}
            None => return Ok(unknown_search_result(call, member, Type::Number)),
        }
    }
    invalid("the value is not in the list")
}

/// The unknown result of `contains` or `index`, when it is not known whether `member` equals the
/// second argument.
fn unknown_search_result(call: &Call<'_>, member: &Value, ty: Type) -> Value {
    call.unknown_from(
        if call[1].is_wholly_known() {
            member
        } else {
            &call[1]
        },
        ty,
    )
}

fn element(call: &Call<'_>) -> Eval {
    let members = list_or_tuple_of(&call[0])?;
    let count = i64::try_from(members.len()).unwrap_or(i64::MAX);
    let index = call.integer(1)?.checked_rem_euclid(count);
    match index.and_then(|index| members.get(usize::try_from(index).ok()?)) {
        Some(member) => Ok(member.clone().taken_from(&call[0])),
        None => invalid("the list is empty"),
    }
}

fn length(call: &Call<'_>) -> Eval {
    let count = match call[0].kind() {
        Kind::String(text) => {
            call.context.spend(call[0].weight())?;
            graphemes(text).count()
        }
        Kind::Set(_) if !call.are_distinct(&call[0])? => {
            return Ok(call.unknown_from(&call[0], Type::Number));
        }
        Kind::Bool(_) | Kind::Number(_) => return invalid("a string or a collection is required"),
        _ => call[0].members().len(),
    };
    Ok(Number::from_count(count).into())
}

fn one(call: &Call<'_>) -> Eval {
    match (sequence_of(&call[0])?.len(), call[0].kind()) {
        (0, Kind::List(items) | Kind::Set(items)) => Ok(Kind::Null(items.element.clone()).into()),
        (0 | 1, _) => Ok(call[0].taken_members().next().unwrap_or_else(Value::null)),
        (_, Kind::Set(_)) if !call.are_distinct(&call[0])? => Ok(call[0]
            .blocking_unknown(call.context)
            .derive(Type::Any, Shape::Anything)),
        _ => invalid("there is more than one element"),
    }
}
