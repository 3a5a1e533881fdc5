//! Functions on sets.

use rustc_hash::FxHashSet;

use super::call::{Call, invalid, sequence_of};
use super::signature::{ANY, Function, SET, function};
use crate::value::{check_weight, unify};
use crate::{Eval, Fault, Kind, Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("setintersection", &[SET], SET, |call| filter(call, true)).variadic(SET),
    function("setproduct", &[ANY.shallow(), ANY.shallow()], ANY, product).variadic(ANY.shallow()),
    function("setsubtract", &[SET, SET], SET, |call| filter(call, false)),
    function("setunion", &[SET.allow_unknown_members()], SET, union)
        .variadic(SET.allow_unknown_members()),
];

fn element_of(collection: &Value) -> Type {
    collection
        .ty()
        .members()
        .next()
        .cloned()
        .unwrap_or(Type::Any)
}

/// The arguments as sets of one element type, and that type.
fn unified(call: &Call<'_>) -> Eval<(Type, Vec<Value>)> {
    let mut elements: Vec<Type> = call.arguments.iter().map(element_of).collect();
    elements.retain(|element| *element != Type::Any);
    let element = if elements.is_empty() {
        Some(Type::Any)
    } else {
        unify(&elements)
    };
    let element = element.ok_or_else(|| Fault::invalid("the sets must be of one type"))?;
    let ty = Type::Set(element.clone().into());
    let sets = call.arguments.iter().map(|set| call.convert(set, &ty));
    Ok((element, sets.collect::<Eval<_>>()?))
}

fn union(call: &Call<'_>) -> Eval {
    call.context
        .spend(call.arguments.iter().map(Value::weight).sum())?;
    let (element, sets) = unified(call)?;
    Ok(Value::set(
        element,
        sets.iter().flat_map(Value::taken_members).collect(),
    ))
}

/// The members of the first set that are in every other set (`setintersection`, if `shared`), or in
/// none of them (`setsubtract`).
fn filter(call: &Call<'_>, shared: bool) -> Eval {
    let (element, sets) = unified(call)?;
    let mut members: Vec<Value> = sets[0].taken_members().collect();
    for other in &sets[1..] {
        let other: FxHashSet<String> = other.members().map(Value::equality_key).collect();
        members.retain(|member| other.contains(&member.equality_key()) == shared);
    }
    Ok(Value::set(element, members))
}

fn product(call: &Call<'_>) -> Eval {
    let is_set = |argument: &Value| matches!(argument.kind(), Kind::Set(_));
    let factors = call
        .arguments
        .iter()
        .map(|argument| match sequence_of(argument) {
            Ok(_) if is_set(argument) => Ok(argument.clone()),
            Ok(_) => call.convert(argument, &Type::List(Type::Any.into())),
            Err(_) => invalid("a list or a set is required"),
        });
    let factors = factors.collect::<Eval<Vec<Value>>>()?;
    let count = factors
        .iter()
        .map(|factor| factor.members().len())
        .fold(1, usize::saturating_mul);
    let repeats = |factor: &Value| count.checked_div(factor.members().len()).unwrap_or(0);
    let weights = factors
        .iter()
        .map(|factor| (factor.weight() - 1).saturating_mul(repeats(factor)));
    let weight = weights.fold(count, usize::saturating_add);
    check_weight(weight)?;
    call.context.spend(weight)?;

    let columns: Vec<Vec<Value>> = factors
        .iter()
        .map(|factor| factor.taken_members().collect())
        .collect();
    let row = |number: usize| {
        let mut stride = count;
        let cells = columns.iter().map(|column| {
            stride /= column.len();
            column[number / stride % column.len()].clone()
        });
        Value::tuple(cells.collect())
    };
    let element = Type::Tuple(factors.iter().map(element_of).collect::<Vec<_>>().into());
    let collect = if factors.iter().any(is_set) {
        Value::set
    } else {
        Value::list
    };
    Ok(collect(element, (0..count).map(row).collect()))
}
