//! Functions that make one sequence out of others.

use akslint_model::sort::StableSort;
use rustc_hash::FxHashSet;

use super::call::{Call, invalid, list_or_tuple_of, sequence_of, string_list};
use super::signature::{ANY, Function, LIST, NUMBER, STRINGS, function};
use crate::value::{check_weight, unify};
use crate::{Eval, Kind, Marks, Number, Shape, Type, Value};

/// Terraform's own limit on `range`.
const MAX_RANGE: usize = 1024;

pub(super) const FUNCTIONS: &[Function] = &[
    function("chunklist", &[LIST.shallow(), NUMBER], LIST, chunklist),
    function(
        "compact",
        &[STRINGS.allow_unknown_members()],
        STRINGS,
        compact,
    ),
    function("concat", &[ANY.shallow()], ANY, concat).variadic(ANY.shallow()),
    function("distinct", &[LIST.allow_unknown_members()], LIST, distinct),
    function("flatten", &[ANY.shallow()], ANY, flatten),
    function(
        "matchkeys",
        &[LIST.allow_unknown_members(), LIST, LIST],
        LIST,
        matchkeys,
    ),
    function("range", &[NUMBER], LIST, range).variadic(NUMBER),
    function("reverse", &[ANY.shallow()], ANY, reverse),
    function("slice", &[ANY.shallow(), NUMBER, NUMBER], ANY, slice),
    function("sort", &[STRINGS.allow_unknown_members()], STRINGS, sort),
];

/// Collects `members` into a list if `original` is a list or a set, and otherwise into a tuple.
fn same_kind_as(original: &Value, members: Vec<Value>) -> Value {
    match original.kind() {
        Kind::List(items) | Kind::Set(items) => Value::list(items.element.clone(), members),
        _ => Value::tuple(members),
    }
}

fn chunklist(call: &Call<'_>) -> Eval {
    let members: Vec<Value> = call[0].taken_members().collect();
    let size = Some(call.non_negative_integer(1)?).filter(|&size| size > 0);
    let chunks = members.chunks(size.unwrap_or(usize::MAX));
    let chunks = chunks.map(|chunk| same_kind_as(&call[0], chunk.to_vec()));
    Ok(Value::list(call[0].ty(), chunks.collect()))
}

fn compact(call: &Call<'_>) -> Eval {
    let may_be_dropped = |member: &&Value| {
        member
            .as_unknown()
            .is_some_and(|unknown| !unknown.is_not_empty())
    };
    if let Some(blocker) = call[0].members().find(may_be_dropped) {
        return Ok(call.unknown_from(blocker, call[0].ty()));
    }
    let stays = |member: &Value| !member.is_null() && member.as_str() != Some("");
    Ok(string_list(call[0].taken_members().filter(stays)))
}

fn concat(call: &Call<'_>) -> Eval {
    check_weight(call.arguments.iter().map(Value::weight).sum())?;
    let mut members = Vec::new();
    for argument in call.arguments {
        call.context.spend(list_or_tuple_of(argument)?.len())?;
        members.extend(argument.taken_members());
    }
    let members = Value::tuple(members);
    if call
        .arguments
        .iter()
        .all(|argument| matches!(argument.kind(), Kind::List(_)))
        && let Some(ty) = unify(&call.arguments.iter().map(Value::ty).collect::<Vec<_>>())
    {
        return call.convert(&members, &ty);
    }
    Ok(members)
}

fn distinct(call: &Call<'_>) -> Eval {
    call.context.spend(call[0].weight())?;
    let mut seen = FxHashSet::default();
    let members = call[0]
        .taken_members()
        .filter(|member| seen.insert(member.equality_key()));
    let list = same_kind_as(&call[0], members.collect());
    Ok(if call.are_distinct(&list)? {
        list
    } else {
        call.unknown_from(&list, list.ty())
    })
}

fn flatten(call: &Call<'_>) -> Eval {
    sequence_of(&call[0])?;
    let (mut flat, mut marks) = (Vec::new(), Marks::NONE);
    let mut pending = vec![call[0].clone()];
    while let Some(value) = pending.pop() {
        call.context.spend(1)?;
        if value.may_be_unknown_sequence() || value.unorderable_member().is_some() {
            return Ok(call.unknown_from(&value, Type::Any));
        }
        if let Some(members) = value.as_sequence() {
            marks = marks | value.marks();
            pending.extend(
                members
                    .iter()
                    .rev()
                    .map(|member| member.clone().taken_from(&value)),
            );
        } else {
            flat.push(value);
        }
    }
    Ok(Value::tuple(flat).marked(marks))
}

fn matchkeys(call: &Call<'_>) -> Eval {
    let Some(ty) = unify(&[call[1].ty(), call[2].ty()]) else {
        return invalid("the keys and the search set must be of one type");
    };
    if call[0].members().len() != call[1].members().len() {
        return invalid("there must be as many keys as values");
    }
    let (keys, wanted) = (call.convert(&call[1], &ty)?, call.convert(&call[2], &ty)?);
    let wanted: FxHashSet<String> = wanted.members().map(Value::equality_key).collect();
    let pairs = call[0].taken_members().zip(keys.members());
    let matches = pairs.filter(|(_, key)| wanted.contains(&key.equality_key()));
    Ok(same_kind_as(
        &call[0],
        matches.map(|(value, _)| value).collect(),
    ))
}

fn range(call: &Call<'_>) -> Eval {
    let (mut next, end) = match call.arguments.len() {
        1 => (Number::from_count(0), call.number(0)?),
        2 | 3 => (call.number(0)?.clone(), call.number(1)?),
        _ => return invalid("there are too many arguments"),
    };
    let step = match call.arguments.len() {
        3 => call.number(2)?.clone(),
        _ if *end < next => Number::from_count(1).negated(),
        _ => Number::from_count(1),
    };
    let is_before = |a: &Number, b: &Number| if step < Number::from(0) { a > b } else { a < b };
    if is_before(end, &next) {
        return invalid("the step leads away from the end");
    }
    let mut members = Vec::new();
    while is_before(&next, end) && !next.terraform_eq(end) {
        if members.len() == MAX_RANGE {
            return invalid("there would be more than 1024 values");
        }
        members.push(next.clone().into());
        next = next.add(&step)?;
    }
    call.context.spend(members.len())?;
    Ok(Value::list(Type::Number, members))
}

fn reverse(call: &Call<'_>) -> Eval {
    call.context.spend(sequence_of(&call[0])?.len())?;
    if let Some(blocker) = call[0].unorderable_member() {
        return Ok(call.unknown_from(blocker, Type::Any));
    }
    let mut members: Vec<Value> = call[0].taken_members().collect();
    members.reverse();
    Ok(same_kind_as(&call[0], members))
}

fn slice(call: &Call<'_>) -> Eval {
    let Some(members) = list_or_tuple_of(&call[0])?
        .get(call.non_negative_integer(1)?..call.non_negative_integer(2)?)
    else {
        return invalid("the indexes must be in order, and within the list");
    };
    let members = members
        .iter()
        .map(|member| member.clone().taken_from(&call[0]));
    Ok(same_kind_as(&call[0], members.collect()))
}

fn sort(call: &Call<'_>) -> Eval {
    call.context.spend(call[0].weight())?;
    let mut members: Vec<Value> = call[0].taken_members().collect();
    if members.iter().any(Value::is_null) {
        return invalid("a null cannot be sorted");
    }
    if members.len() > 1 && !call[0].is_wholly_known() {
        let blocker = call[0].blocking_unknown(call.context);
        members.fill_with(|| blocker.derive(Type::String, Shape::NotNull));
    }
    members.stable_sort_by(|a, b| a.as_str().cmp(&b.as_str()));
    Ok(string_list(members))
}
