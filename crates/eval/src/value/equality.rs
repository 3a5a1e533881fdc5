//! Terraform's `==`. Comparing an unknown can still give a known result: `"a-${var.x}" == "b"` is
//! false whatever `var.x` is.

use std::mem::discriminant;
use std::sync::Arc;

use super::{Kind, Part, Shape, Type, Unknown, Value};

/// Whether `a == b`; `None` if that is unknown.
pub(crate) fn equals(a: &Value, b: &Value) -> Option<bool> {
    match (a.kind(), b.kind()) {
        (Kind::Unknown(a), Kind::Unknown(b)) => unknowns_equal(a, b),
        (Kind::Unknown(unknown), _) => (!may_equal(unknown, b)).then_some(false),
        (_, Kind::Unknown(unknown)) => (!may_equal(unknown, a)).then_some(false),
        (Kind::Null(_), Kind::Null(_)) => Some(true),
        (Kind::Bool(a), Kind::Bool(b)) => Some(a == b),
        (Kind::Number(a), Kind::Number(b)) => Some(a.terraform_eq(b)),
        (Kind::String(a), Kind::String(b)) => Some(a == b),
        (Kind::Instance(a), Kind::Instance(b)) => (a == b).then_some(true),
        (Kind::Instance(_), Kind::Object(_)) | (Kind::Object(_), Kind::Instance(_)) => None,
        (left, right) if discriminant(left) != discriminant(right) => Some(false),
        _ if a.is_wholly_known() && b.is_wholly_known() && a.ty() != b.ty() => Some(false),
        // A set with unknown members cannot be compared member by member: once they are known, it
        // may have fewer members or another order. It certainly is not empty, though.
        _ if a.unorderable_member().or(b.unorderable_member()).is_some() => {
            (a.members().len() == 0 || b.members().len() == 0).then_some(false)
        }
        _ => members_equal(a, b),
    }
}

fn members_equal(a: &Value, b: &Value) -> Option<bool> {
    let names_differ = a.as_mapping().zip(b.as_mapping());
    let names_differ = names_differ.is_some_and(|(a, b)| !a.keys().eq(b.keys()));
    if names_differ || a.members().len() != b.members().len() {
        return Some(false);
    }
    let mut result = Some(true);
    for (a, b) in a.members().zip(b.members()) {
        match equals(a, b) {
            Some(false) => return Some(false),
            Some(true) => {}
            None => result = None,
        }
    }
    result
}

fn unknowns_equal(a: &Arc<Unknown>, b: &Arc<Unknown>) -> Option<bool> {
    match (&a.shape, &b.shape) {
        _ if Arc::ptr_eq(a, b) => Some(true),
        (Shape::Id(a), Shape::Id(b)) => (a != b).then_some(false),
        (Shape::Text(a), Shape::Text(b)) if same_parts(a, b) => Some(true),
        _ => {
            let agree = |a: &str, b: &str| a.bytes().zip(b.bytes()).all(|(a, b)| a == b);
            (!agree(a.prefix(), b.prefix())).then_some(false)
        }
    }
}

fn same_parts(a: &[Part], b: &[Part]) -> bool {
    a.len() == b.len()
        && a.iter().zip(b).all(|pair| match pair {
            (Part::Known(a), Part::Known(b)) => a == b,
            (Part::Hole(a), Part::Hole(b)) => Arc::ptr_eq(a, b),
            _ => false,
        })
}

/// Whether `unknown` could turn out to equal `other`, which is not itself unknown.
fn may_equal(unknown: &Unknown, other: &Value) -> bool {
    match (&unknown.shape, other.kind()) {
        (Shape::OneOf(values), _) => {
            return values
                .iter()
                .any(|value| equals(value, other) != Some(false));
        }
        (Shape::Between(interval), Kind::Number(number)) => return interval.contains(number),
        _ => {}
    }
    match other.kind() {
        Kind::Null(_) => !unknown.is_not_null(),
        Kind::Instance(_) => !unknown.ty.is_primitive(),
        _ if unknown.ty != Type::Any && discriminant(&unknown.ty) != discriminant(&other.ty()) => {
            false
        }
        Kind::String(text) if text.is_empty() => !unknown.is_not_empty(),
        Kind::String(text) => {
            text.starts_with(unknown.prefix()) && text.ends_with(unknown.suffix())
        }
        _ => true,
    }
}
