//! Conversion of a value to a type constraint.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{AttributeType, Kind, Members, Number, Shape, Text, Type, Unknown, Value, unify};
use crate::call_context::CallContext;
use crate::{Eval, Fault, Limit};

/// Converts `value` to the type constraint `ty` and fills in `optional()` defaults. Every member
/// keeps its origin and marks.
pub(crate) fn convert(value: &Value, ty: &Type, context: &dyn CallContext) -> Eval {
    let converted = match (value.kind(), ty) {
        (_, Type::Any) => return Ok(value.clone()),
        (_, Type::Bool | Type::Number | Type::String) => return to_primitive(value, ty),
        (Kind::Null(_), _) => Kind::Null(ty.without_defaults()).into(),
        (Kind::Unknown(unknown), _) => return convert_unknown(value, unknown, ty),
        (Kind::Instance(instance), Type::Object(fields)) => to_object(fields, context, |name| {
            match context.attribute(*instance, name) {
                Err(Fault::Invalid(_)) if fields[name].default.is_some() => Ok(None),
                found => found.map(Some),
            }
        })?,
        (Kind::Instance(instance), Type::Map(_)) => {
            convert(&context.instance_to_object(*instance)?, ty, context)?
        }
        _ if conforms(value, ty) => return Ok(value.clone()),
        _ => {
            context.spend(value.members().len())?;
            convert_collection(value, ty, context)?
        }
    };
    Ok(value.recast(converted))
}

/// Converts `value` to `ty`, which is `bool`, `number` or `string`.
pub(crate) fn to_primitive(value: &Value, ty: &Type) -> Eval {
    let converted: Value = match (value.kind(), ty) {
        (Kind::Bool(_), Type::Bool)
        | (Kind::Number(_), Type::Number)
        | (Kind::String(_), Type::String) => return Ok(value.clone()),
        (Kind::Unknown(unknown), _) => return convert_unknown(value, unknown, ty),
        (Kind::Null(from), _) if may_convert(from, ty) => Kind::Null(ty.clone()).into(),
        (Kind::Bool(flag), Type::String) => flag.to_string().into(),
        (Kind::Number(number), Type::String) => number.to_string().into(),
        (Kind::String(text), Type::Number) => Number::try_parse(text)?.into(),
        (Kind::String(text), Type::Bool) => match &**text {
            "true" | "1" => true.into(),
            "false" | "0" => false.into(),
            _ => return Err(type_required(ty)),
        },
        _ => return Err(type_required(ty)),
    };
    Ok(value.recast(converted))
}

/// Converts `members` to their unified type, and returns that type.
fn unify_members(members: &mut [Value], context: &dyn CallContext) -> Eval<Type> {
    // Unknowns and instances often have the type `Any`. Leave those out, so that the other members
    // still get a concrete type.
    let types = members.iter().map(Value::ty).filter(|ty| *ty != Type::Any);
    let types: Vec<Type> = types.collect();
    if types.is_empty() {
        return Ok(Type::Any);
    }
    // `[1, true]` has no common type, but `[1, true, var.unknown]` has one if the unknown turns out
    // to be a string.
    let may_be_text = types.iter().all(Type::is_primitive)
        && members.iter().any(|member| member.as_unknown().is_some());
    let ty = unify(&types).or(may_be_text.then_some(Type::String));
    let ty = ty.ok_or_else(|| Fault::invalid("all elements must have the same type"))?;
    for member in members
        .iter_mut()
        .filter(|member| member.as_instance().is_none())
    {
        *member = convert(member, &ty, context)?;
    }
    Ok(ty)
}

fn type_required(ty: &Type) -> Fault {
    Fault::invalid(format!("{} is required", ty.friendly_name()))
}

/// Whether the collection `value` already has the type `ty`, so that converting it would change
/// nothing.
fn conforms(value: &Value, ty: &Type) -> bool {
    let satisfies = |own: &Type, wanted: &Type| *wanted == Type::Any || own == wanted;
    match (value.kind(), ty) {
        (Kind::List(items), Type::List(wanted)) | (Kind::Set(items), Type::Set(wanted)) => {
            satisfies(&items.element, wanted)
        }
        (Kind::Map(items), Type::Map(wanted)) => satisfies(&items.element, wanted),
        (Kind::Object(_), Type::Object(_)) | (Kind::Tuple(_), Type::Tuple(_)) => value.ty() == *ty,
        _ => false,
    }
}

/// Whether some value of the type `from` converts to `to`, judging by the outermost level.
fn may_convert(from: &Type, to: &Type) -> bool {
    use Type::{Any, Bool, List, Map, Number, Object, Set, String, Tuple};
    matches!(
        (from, to),
        (Any, _)
            | (Bool | String, Bool)
            | (Number | String, Number)
            | (Bool | Number | String, String)
            | (List(_) | Set(_) | Tuple(_), List(_) | Set(_) | Tuple(_))
            | (Map(_) | Object(_), Map(_) | Object(_))
    )
}

fn convert_unknown(value: &Value, unknown: &Unknown, ty: &Type) -> Eval {
    if !may_convert(&unknown.ty, ty) {
        return Err(type_required(ty));
    }
    // Return the same `Arc<Unknown>`. An id often passes through a variable of `type = string`, and
    // must still compare equal to itself afterwards.
    let is_bounded = matches!(unknown.shape, Shape::OneOf(_) | Shape::Between(_));
    if unknown.ty == *ty || (unknown.ty == Type::Any && *ty == Type::String && !is_bounded) {
        return Ok(value.clone());
    }
    let kept = match (&unknown.shape, ty) {
        (Shape::OneOf(values), _) if ty.is_primitive() => {
            let converted = values.iter().map(|value| to_primitive(value, ty));
            converted
                .collect::<Eval<Vec<_>>>()
                .ok()
                .and_then(Shape::one_of)
        }
        (Shape::Between(interval), Type::Number) => Some(Shape::Between(interval.clone())),
        (Shape::PerInstance, _) => Some(Shape::PerInstance),
        (_, Type::Set(_)) => value
            .lengths()
            .map(|lengths| Shape::Length(lengths.down_to(1))),
        (_, Type::List(_) | Type::Map(_)) => value.lengths().map(Shape::Length),
        _ => None,
    };
    let fallback = if unknown.is_not_null() {
        Shape::NotNull
    } else {
        Shape::Anything
    };
    let shape = kept.unwrap_or(fallback);
    Ok(value.recast(unknown.refined(ty.without_defaults(), shape)))
}

fn convert_collection(value: &Value, ty: &Type, context: &dyn CallContext) -> Eval {
    match (value.as_sequence(), value.as_mapping(), ty) {
        (Some(members), _, Type::List(element)) => {
            if let Some(blocker) = value.unorderable_member() {
                let unknown = blocker.blocking_unknown(context);
                return Ok(unknown.derive(ty.without_defaults(), Shape::NotNull));
            }
            let (element, members) = to_elements(members.iter(), element, context)?;
            Ok(Value::list(element, members))
        }
        (Some(members), _, Type::Set(element)) => {
            context.spend(value.weight() * Limit::SORT_STEPS)?;
            let (element, members) = to_elements(members.iter(), element, context)?;
            Ok(Value::set(element, members))
        }
        (Some(members), _, Type::Tuple(positions))
            if members.len() == positions.len() && matches!(value.kind(), Kind::Tuple(_)) =>
        {
            let pairs = members.iter().zip(positions.iter());
            let members = pairs.map(|(member, ty)| convert(member, ty, context));
            Ok(Value::tuple(members.collect::<Eval<_>>()?))
        }
        (_, Some(members), Type::Map(element)) => {
            let (element, values) = to_elements(members.values(), element, context)?;
            Ok(Value::map(
                element,
                members.keys().cloned().zip(values).collect(),
            ))
        }
        (_, Some(members), Type::Object(fields)) => {
            to_object(fields, context, |name| Ok(members.get(name).cloned()))
        }
        _ => Err(type_required(ty)),
    }
}

fn to_elements<'a>(
    members: impl Iterator<Item = &'a Value>,
    element: &Type,
    context: &dyn CallContext,
) -> Eval<(Type, Vec<Value>)> {
    let members = members.map(|member| convert(member, element, context));
    let mut members = members.collect::<Eval<Vec<_>>>()?;
    let element = if element.is_concrete() || members.is_empty() {
        element.without_defaults()
    } else {
        unify_members(&mut members, context)?
    };
    Ok((element, members))
}

fn to_object(
    fields: &Arc<BTreeMap<Text, AttributeType>>,
    context: &dyn CallContext,
    read: impl Fn(&str) -> Eval<Option<Value>>,
) -> Eval {
    context.spend(fields.len())?;
    let members = fields.iter().map(|(name, field)| {
        let given = with_default(read(name)?, field.default.as_ref());
        let given =
            given.ok_or_else(|| Fault::invalid(format!("attribute `{name}` is required")))?;
        let member = convert(&given, &field.ty, context);
        let member = member.map_err(|fault| fault.prefixed(format_args!("attribute `{name}`")))?;
        Ok((name.clone(), member))
    });
    Ok(Value::object(members.collect::<Eval<Members>>()?))
}

/// Applies the `default` of `optional(type, default)` to an attribute that is missing or null. An
/// unknown attribute stays unknown, but can no longer be null.
fn with_default(given: Option<Value>, default: Option<&Value>) -> Option<Value> {
    let (Some(given), Some(default)) = (&given, default.filter(|default| !default.is_null()))
    else {
        return given.or_else(|| default.cloned());
    };
    Some(match given.kind() {
        Kind::Null(_) => default.clone().marked(given.marks()),
        Kind::Unknown(unknown) if !unknown.is_not_null() => {
            given.recast(unknown.refined(unknown.ty.clone(), Shape::NotNull))
        }
        _ => given.clone(),
    })
}
