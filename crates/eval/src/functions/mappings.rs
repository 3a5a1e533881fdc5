//! Functions on maps and objects.

use std::collections::BTreeMap;

use super::call::{Call, invalid, string_list};
use super::signature::{ANY, Function, STRING, STRINGS, ValueSpec, function};
use crate::{Eval, Fault, Kind, Members, Shape, Text, Type, Value};

const MAPPING: ValueSpec = ANY.shallow().instance_as_object();

pub(super) const FUNCTIONS: &[Function] = &[
    function("keys", &[MAPPING], ANY, keys),
    function("lookup", &[ANY.shallow(), STRING], ANY.nullable(), lookup)
        .variadic(ANY.nullable().allow_unknown_and_marked()),
    function("merge", &[], ANY, merge).variadic(MAPPING.nullable().allow_unknown()),
    function("transpose", &[ANY], ANY, transpose),
    function("values", &[MAPPING], ANY, values),
    function("zipmap", &[STRINGS, ANY.shallow()], ANY, zipmap),
];

fn members_of(value: &Value) -> Eval<&Members> {
    value
        .as_mapping()
        .ok_or_else(|| Fault::invalid("a map or an object is required"))
}

fn keys(call: &Call<'_>) -> Eval {
    let keys = members_of(&call[0])?.keys().cloned();
    Ok(match call[0].kind() {
        Kind::Map(_) => string_list(keys),
        _ => Value::tuple(keys.map(Value::from).collect()),
    })
}

fn values(call: &Call<'_>) -> Eval {
    members_of(&call[0])?;
    let values = call[0].taken_members().collect();
    Ok(match call[0].kind() {
        Kind::Map(map) => Value::list(map.element.clone(), values),
        _ => Value::tuple(values),
    })
}

fn lookup(call: &Call<'_>) -> Eval {
    let default = match (&call.arguments[2..], call[0].kind()) {
        ([], _) => None,
        ([default], Kind::Map(map)) => Some(call.convert(default, &map.element)?),
        ([default], _) => Some(default.clone()),
        _ => return invalid("there are too many arguments"),
    };
    let found = match call[0].as_instance() {
        Some(instance) => match call.context.attribute(instance, call.text(1)) {
            Err(Fault::Invalid(_)) => None,
            found => Some(found?),
        },
        None => members_of(&call[0])?.get(call.text(1)).cloned(),
    };
    let found = found.map(|member| member.taken_from(&call[0])).or(default);
    found.ok_or_else(|| Fault::invalid("there is no such key, and no default"))
}

fn merge(call: &Call<'_>) -> Eval {
    if let Some(unknown) = call.arguments.iter().find_map(Value::as_unknown) {
        return Ok(unknown.derive(Type::Any, merged_shape(call)?));
    }
    let mut merged = Members::new();
    // Terraform stops checking the arguments' types after the first untyped `null`, so
    // `merge(null, [])` is valid.
    let mut checks_types = true;
    for argument in call.arguments {
        match argument.kind() {
            Kind::Null(Type::Any) => checks_types = false,
            Kind::Null(Type::Map(_) | Type::Object(_)) => {}
            Kind::Null(_) if !checks_types => {}
            _ if !checks_types && argument.as_sequence().is_some_and(<[_]>::is_empty) => {}
            _ => {
                let names = members_of(argument)?.keys();
                call.context.spend(names.len())?;
                merged.extend(names.cloned().zip(argument.taken_members()));
            }
        }
    }
    let element = |argument: &Value| match argument.kind() {
        Kind::Map(map) => Some(map.element.clone()),
        Kind::Null(Type::Map(element)) => Some(Type::clone(element)),
        _ => None,
    };
    let mut elements = call.arguments.iter().map(element);
    Ok(match elements.next().flatten() {
        Some(first) if elements.all(|other| other.as_ref() == Some(&first)) => {
            Value::map(first, merged)
        }
        _ => Value::object(merged),
    })
}

/// The shape of a `merge` with an unknown argument: a [`Shape::Object`] if the possible keys of
/// every argument are known.
fn merged_shape(call: &Call<'_>) -> Eval<Shape> {
    let mut merged = Members::new();
    for argument in call.arguments.iter().filter(|argument| !argument.is_null()) {
        let Some(members) = argument.possible_members() else {
            return Ok(Shape::NotNull);
        };
        call.context.spend(members.len())?;
        let members = members.iter();
        merged.extend(
            members.map(|(name, member)| (name.clone(), member.clone().taken_from(argument))),
        );
    }
    Ok(Shape::Object(merged))
}

fn zipmap(call: &Call<'_>) -> Eval {
    let keys = call[0].members().map(key_of).collect::<Eval<Vec<_>>>()?;
    if keys.len() != call[1].members().len() {
        return invalid("there must be as many keys as values");
    }
    let members = keys.into_iter().zip(call[1].taken_members()).collect();
    match call[1].kind() {
        Kind::List(list) => Ok(Value::map(list.element.clone(), members)),
        Kind::Tuple(_) => Ok(Value::object(members)),
        _ => invalid("the values must be a list or a tuple"),
    }
}

fn transpose(call: &Call<'_>) -> Eval {
    let lists = Type::List(Type::String.into());
    let map = call.convert(&call[0], &Type::Map(lists.clone().into()))?;
    let mut transposed: BTreeMap<Text, Vec<Text>> = BTreeMap::new();
    for (key, list) in members_of(&map)? {
        if list.is_null() {
            return invalid("a list must not be null");
        }
        for member in list.members() {
            transposed
                .entry(key_of(member)?)
                .or_default()
                .push(key.clone());
        }
    }
    let members = transposed
        .into_iter()
        .map(|(key, keys)| (key, string_list(keys)));
    Ok(Value::map(lists, members.collect()))
}

fn key_of(value: &Value) -> Eval<Text> {
    match value.kind() {
        Kind::String(text) => Ok(text.clone()),
        _ => invalid("a key must not be null"),
    }
}
