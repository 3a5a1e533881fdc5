//! Type unification: finding one type that several types all convert to.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{AttributeType, Text, Type};

/// The type that all of `types` convert to, if there is one. It is the type of a conditional, for
/// example: `cond ? 1 : "a"` is a string.
pub(crate) fn unify(types: &[Type]) -> Option<Type> {
    let mut types: Vec<&Type> = types.iter().collect();
    types.dedup();
    if let [only] = types[..] {
        return Some(only.clone());
    }
    let count = types.len();
    types.retain(|ty| **ty != Type::Any);
    let all = |test: fn(&Type) -> bool| types.iter().all(|ty| test(ty));
    if types.len() < count {
        // Some of the types were `Any`. Among primitives they are ignored; with anything else, the
        // result is `Any` too.
        let primitive = all(Type::is_primitive).then(|| unify_primitives(&types));
        return Some(primitive.flatten().unwrap_or(Type::Any));
    }
    if all(Type::is_primitive) {
        unify_primitives(&types)
    } else if all(|ty| matches!(ty, Type::Object(_) | Type::Map(_))) {
        match objects_with_same_keys(&types) {
            Some(objects) => unify_attributes(&objects),
            None => unify_elements(&types).map(Type::Map),
        }
    } else if let Some(tuples) = tuples_of_same_length(&types) {
        let position = |index| {
            unify(
                &tuples
                    .iter()
                    .map(|tuple| Type::clone(&tuple[index]))
                    .collect::<Vec<_>>(),
            )
        };
        let positions = (0..tuples.first()?.len()).map(position);
        Some(Type::Tuple(Arc::new(positions.collect::<Option<_>>()?)))
    } else if all(|ty| matches!(ty, Type::Tuple(_) | Type::List(_) | Type::Set(_))) {
        let is_set =
            all(|ty| !matches!(ty, Type::List(_))) && !all(|ty| matches!(ty, Type::Tuple(_)));
        unify_elements(&types).map(if is_set { Type::Set } else { Type::List })
    } else {
        None
    }
}

fn unify_primitives(types: &[&Type]) -> Option<Type> {
    if types.contains(&&Type::String) {
        return Some(Type::String);
    }
    let first = *types.first()?;
    types.iter().all(|ty| *ty == first).then(|| first.clone())
}

/// Unifies the element and attribute types of all the `collections` into one.
fn unify_elements(collections: &[&Type]) -> Option<Arc<Type>> {
    let members: Vec<Type> = collections
        .iter()
        .flat_map(|ty| ty.members())
        .cloned()
        .collect();
    unify(&members).map(Arc::new)
}

/// The attributes of `types`, if they are all objects with the same names.
fn objects_with_same_keys<'a>(
    types: &[&'a Type],
) -> Option<Vec<&'a BTreeMap<Text, AttributeType>>> {
    let objects = types.iter().map(|ty| match ty {
        Type::Object(fields) => Some(&**fields),
        _ => None,
    });
    let objects: Vec<_> = objects.collect::<Option<_>>()?;
    let alike = objects
        .windows(2)
        .all(|pair| pair[0].keys().eq(pair[1].keys()));
    alike.then_some(objects)
}

/// The element types of `types`, if they are all tuples of one length.
fn tuples_of_same_length<'a>(types: &[&'a Type]) -> Option<Vec<&'a [Type]>> {
    let tuples = types.iter().map(|ty| match ty {
        Type::Tuple(positions) => Some(positions.as_slice()),
        _ => None,
    });
    let tuples: Vec<_> = tuples.collect::<Option<_>>()?;
    let alike = tuples.windows(2).all(|pair| pair[0].len() == pair[1].len());
    alike.then_some(tuples)
}

fn unify_attributes(objects: &[&BTreeMap<Text, AttributeType>]) -> Option<Type> {
    let fields = objects.first()?.keys().map(|name| {
        let types: Vec<Type> = objects
            .iter()
            .map(|fields| fields[name].ty.clone())
            .collect();
        Some((name.clone(), unify(&types)?.into()))
    });
    Some(Type::with_attributes(fields.collect::<Option<_>>()?))
}
