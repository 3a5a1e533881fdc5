//! Functions that pick one value out of several, or answer a question about them.

use super::call::{Call, listed, refuse, sequence_of};
use super::signature::{ANY, BOOL, BOOLS, Function, NUMBER, function};
use super::strings::graphemes;
use crate::value::{equals, unify};
use crate::{Eval, Fault, Kind, Number, Shape, Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("alltrue", &[BOOLS.partial()], BOOL, |call| {
        Ok(decided_by(call, false))
    }),
    function("anytrue", &[BOOLS.partial()], BOOL, |call| {
        Ok(decided_by(call, true))
    }),
    function("coalesce", &[], ANY, coalesce).variadic(ANY.nullable().or_unknown()),
    function("coalescelist", &[], ANY, coalescelist).variadic(ANY.nullable().or_unknown()),
    function(
        "contains",
        &[ANY.partial(), ANY.or_unknown()],
        BOOL,
        contains,
    ),
    function(
        "element",
        &[ANY.container(), NUMBER],
        ANY.nullable(),
        element,
    ),
    function("index", &[ANY.partial(), ANY.or_unknown()], NUMBER, index),
    function("length", &[ANY.container().opened()], NUMBER, length),
    function("one", &[ANY.partial()], ANY.nullable(), one),
];

/// `decisive` if any member is, with a null for false; otherwise the opposite.
fn decided_by(call: &Call<'_>, decisive: bool) -> Value {
    let decides = |member: &Value| match member.kind() {
        Kind::Bool(flag) => *flag == decisive,
        kind => matches!(kind, Kind::Null(_)) && !decisive,
    };
    if call[0].members().any(decides) {
        decisive.into()
    } else if call[0].is_wholly_known() {
        (!decisive).into()
    } else {
        call.blocked_by(&call[0], Type::Bool)
    }
}

fn coalesce(call: &Call<'_>) -> Eval {
    let types: Vec<Type> = call.arguments.iter().map(Value::ty).collect();
    let ty = unify(&types).ok_or_else(|| Fault::invalid("the arguments must be of one type"))?;
    let is_candidate = |argument: &&Value| !argument.is_null() && argument.as_str() != Some("");
    let mut candidates = call.arguments.iter().filter(is_candidate);
    let Some(first) = candidates.next() else {
        return refuse("every argument is null or empty");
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
        .take_while(|it| it.as_unknown().is_none())
    {
        if !matches!(argument.kind(), Kind::Null(Type::List(_) | Type::Tuple(_))) {
            listed(argument)?;
        }
    }
    let is_candidate = |list: &&Value| list.as_unknown().is_some() || list.members().len() > 0;
    match call.arguments.iter().find(is_candidate) {
        Some(first) if first.as_unknown().is_some() => Ok(call.blocked_by(first, Type::Any)),
        Some(first) => Ok(first.clone()),
        None => refuse("every argument is null or empty"),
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
    Ok(blocker.map_or(false.into(), |member| undecided(call, member, Type::Bool)))
}

fn index(call: &Call<'_>) -> Eval {
    call.context.spend(call[0].weight())?;
    for (index, member) in listed(&call[0])?.iter().enumerate() {
        match equals(member, &call[1]) {
            Some(true) => return Ok(Number::count(index).into()),
            Some(false) => {}
            None => return Ok(undecided(call, member, Type::Number)),
        }
    }
    refuse("the value is not in the list")
}

/// The result of a search that cannot tell whether `member` is what it seeks.
fn undecided(call: &Call<'_>, member: &Value, ty: Type) -> Value {
    call.blocked_by(
        if call[1].is_wholly_known() {
            member
        } else {
            &call[1]
        },
        ty,
    )
}

fn element(call: &Call<'_>) -> Eval {
    let members = listed(&call[0])?;
    let count = i64::try_from(members.len()).unwrap_or(i64::MAX);
    let index = call.integer(1)?.checked_rem_euclid(count);
    match index.and_then(|index| members.get(usize::try_from(index).ok()?)) {
        Some(member) => Ok(member.clone().taken_from(&call[0])),
        None => refuse("the list is empty"),
    }
}

fn length(call: &Call<'_>) -> Eval {
    let count = match call[0].kind() {
        Kind::String(text) => {
            call.context.spend(call[0].weight())?;
            graphemes(text).count()
        }
        Kind::Set(_) if !call.are_distinct(&call[0])? => {
            return Ok(call.blocked_by(&call[0], Type::Number));
        }
        Kind::Bool(_) | Kind::Number(_) => return refuse("a string or a collection is required"),
        _ => call[0].members().len(),
    };
    Ok(Number::count(count).into())
}

fn one(call: &Call<'_>) -> Eval {
    match (sequence_of(&call[0])?.len(), call[0].kind()) {
        (0, Kind::List(items) | Kind::Set(items)) => Ok(Kind::Null(items.element.clone()).into()),
        (0 | 1, _) => Ok(call[0].taken_members().next().unwrap_or_else(Value::null)),
        (_, Kind::Set(_)) if !call.are_distinct(&call[0])? => Ok(call[0]
            .blame(call.context)
            .derive(Type::Any, Shape::Anything)),
        _ => refuse("there is more than one element"),
    }
}
