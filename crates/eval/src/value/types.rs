//! Terraform's types and type constraints.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Text, Value};

/// The type of a value, or a constraint on one.
#[derive(Clone, Debug)]
pub enum Type {
    /// Any type: the constraint `any`, or a type that is not known.
    Any,
    /// `bool`
    Bool,
    /// `number`
    Number,
    /// `string`
    String,
    /// `list(…)`
    List(Arc<Type>),
    /// `set(…)`
    Set(Arc<Type>),
    /// `map(…)`
    Map(Arc<Type>),
    /// `tuple([…])`
    Tuple(Arc<Vec<Type>>),
    /// `object({…})`
    Object(Arc<BTreeMap<Text, Field>>),
}

/// An attribute of an object type.
#[derive(Clone, Debug)]
pub struct Field {
    /// Its type.
    pub ty: Type,
    /// In a constraint, what `optional()` puts in its place when it is missing or null.
    pub default: Option<Value>,
}
