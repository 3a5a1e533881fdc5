//! Functions that make one sequence out of others.

use rustc_hash::FxHashSet;

use super::call::{Call, listed, refuse, sequence_of, strings};
use super::signature::{ANY, Function, LIST, NUMBER, STRINGS, function};
use crate::value::{check_weight, unify};
use crate::{Eval, Kind, Marks, Number, Shape, Type, Value};

/// Terraform's own limit on `range`.
const MAX_RANGE: usize = 1024;

pub(super) const FUNCTIONS: &[Function] = &[
    function("chunklist", &[LIST.container(), NUMBER], LIST, chunklist),
    function("compact", &[STRINGS.partial()], STRINGS, compact),
    function("concat", &[ANY.container()], ANY, concat).variadic(ANY.container()),
    function("distinct", &[LIST.partial()], LIST, distinct),
    function("flatten", &[ANY.container()], ANY, flatten),
    function("matchkeys", &[LIST.partial(), LIST, LIST], LIST, matchkeys),
    function("range", &[NUMBER], LIST, range).variadic(NUMBER),
    function("reverse", &[ANY.container()], ANY, reverse),
    function("slice", &[ANY.container(), NUMBER, NUMBER], ANY, slice),
    function("sort", &[STRINGS.partial()], STRINGS, sort),
];

/// `members` as a tuple if `model` is one, and otherwise as a list of its element type.
fn like(model: &Value, members: Vec<Value>) -> Value {
    match model.kind() {
        Kind::List(items) | Kind::Set(items) => Value::list(items.element.clone(), members),
        _ => Value::tuple(members),
    }
}

fn chunklist(call: &Call<'_>) -> Eval {
    let members: Vec<Value> = call[0].taken_members().collect();
    let size = Some(call.natural(1)?).filter(|&size| size > 0);
    let chunks = members.chunks(size.unwrap_or(usize::MAX));
    let chunks = chunks.map(|chunk| like(&call[0], chunk.to_vec()));
    Ok(Value::list(call[0].ty(), chunks.collect()))
}

fn compact(call: &Call<'_>) -> Eval {
    let may_vanish = |member: &&Value| member.as_unknown().is_some_and(|it| !it.is_not_empty());
    if let Some(blocker) = call[0].members().find(may_vanish) {
        return Ok(call.blocked_by(blocker, call[0].ty()));
    }
    let stays = |member: &Value| !member.is_null() && member.as_str() != Some("");
    Ok(strings(call[0].taken_members().filter(stays)))
}

fn concat(call: &Call<'_>) -> Eval {
    check_weight(call.arguments.iter().map(Value::weight).sum())?;
    let mut members = Vec::new();
    for argument in call.arguments {
        call.context.spend(listed(argument)?.len())?;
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
        .filter(|member| seen.insert(member.identity()));
    let list = like(&call[0], members.collect());
    Ok(if call.are_distinct(&list)? {
        list
    } else {
        call.blocked_by(&list, list.ty())
    })
}

fn flatten(call: &Call<'_>) -> Eval {
    sequence_of(&call[0])?;
    let (mut flat, mut marks) = (Vec::new(), Marks::NONE);
    let mut pending = vec![call[0].clone()];
    while let Some(value) = pending.pop() {
        call.context.spend(1)?;
        if value.may_hide_a_sequence() || value.unsettled_by().is_some() {
            return Ok(call.blocked_by(&value, Type::Any));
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
        return refuse("the keys and the search set must be of one type");
    };
    if call[0].members().len() != call[1].members().len() {
        return refuse("there must be as many keys as values");
    }
    let (keys, wanted) = (call.convert(&call[1], &ty)?, call.convert(&call[2], &ty)?);
    let wanted: FxHashSet<String> = wanted.members().map(Value::identity).collect();
    let pairs = call[0].taken_members().zip(keys.members());
    let matches = pairs.filter(|(_, key)| wanted.contains(&key.identity()));
    Ok(like(&call[0], matches.map(|(value, _)| value).collect()))
}

fn range(call: &Call<'_>) -> Eval {
    let (mut next, end) = match call.arguments.len() {
        1 => (Number::count(0), call.number(0)?),
        2 | 3 => (call.number(0)?.clone(), call.number(1)?),
        _ => return refuse("there are too many arguments"),
    };
    let step = match call.arguments.len() {
        3 => call.number(2)?.clone(),
        _ if *end < next => Number::count(1).negated(),
        _ => Number::count(1),
    };
    let is_before = |a: &Number, b: &Number| if step < Number::from(0) { a > b } else { a < b };
    if is_before(end, &next) {
        return refuse("the step leads away from the end");
    }
    let mut members = Vec::new();
    while is_before(&next, end) && !next.matches(end) {
        if members.len() == MAX_RANGE {
            return refuse("there would be more than 1024 values");
        }
        members.push(next.clone().into());
        next = next.add(&step)?;
    }
    call.context.spend(members.len())?;
    Ok(Value::list(Type::Number, members))
}

fn reverse(call: &Call<'_>) -> Eval {
    call.context.spend(sequence_of(&call[0])?.len())?;
    if let Some(blocker) = call[0].unsettled_by() {
        return Ok(call.blocked_by(blocker, Type::Any));
    }
    let mut members: Vec<Value> = call[0].taken_members().collect();
    members.reverse();
    Ok(like(&call[0], members))
}

fn slice(call: &Call<'_>) -> Eval {
    let Some(members) = listed(&call[0])?.get(call.natural(1)?..call.natural(2)?) else {
        return refuse("the indexes must be in order, and within the list");
    };
    let members = members
        .iter()
        .map(|member| member.clone().taken_from(&call[0]));
    Ok(like(&call[0], members.collect()))
}

fn sort(call: &Call<'_>) -> Eval {
    call.context.spend(call[0].weight())?;
    let mut members: Vec<Value> = call[0].taken_members().collect();
    if members.iter().any(Value::is_null) {
        return refuse("a null cannot be sorted");
    }
    if members.len() > 1 && !call[0].is_wholly_known() {
        let blocker = call[0].blame(call.context);
        members.fill_with(|| blocker.derive(Type::String, Shape::NotNull));
    }
    members.sort_by(|a, b| a.as_str().cmp(&b.as_str()));
    Ok(strings(members))
}
