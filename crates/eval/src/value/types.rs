//! Terraform's types and type constraints.

use std::collections::BTreeMap;
use std::slice;
use std::sync::Arc;

use super::{Collection, Kind, Text, Value};

/// The type of a value, or a constraint on one.
#[derive(Clone, Debug, PartialEq, Eq)]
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
    Object(Arc<BTreeMap<Text, AttributeType>>),
}

/// An attribute of an object type.
#[derive(Clone, Debug)]
pub struct AttributeType {
    /// Its type.
    pub ty: Type,
    /// For `optional(type, default)` in a type constraint, the default; a null for
    /// `optional(type)`. `None` if the attribute is required.
    pub default: Option<Value>,
}

impl From<Type> for AttributeType {
    fn from(ty: Type) -> Self {
        Self { ty, default: None }
    }
}

/// Defaults are not compared, only whether there is one.
impl PartialEq for AttributeType {
    fn eq(&self, other: &Self) -> bool {
        self.ty == other.ty && self.default.is_some() == other.default.is_some()
    }
}

impl Eq for AttributeType {}

impl Type {
    /// Whether it is `bool`, `number` or `string`.
    pub(crate) fn is_primitive(&self) -> bool {
        matches!(self, Self::Bool | Self::Number | Self::String)
    }

    /// Whether it contains no `any`, at any depth.
    pub(crate) fn is_concrete(&self) -> bool {
        *self != Self::Any && self.members().all(Self::is_concrete)
    }

    /// This constraint with every `optional(…)` attribute made an ordinary one. That is the type
    /// that values have after conversion.
    pub(crate) fn without_defaults(&self) -> Self {
        let plain = |element: &Self| Arc::new(element.without_defaults());
        match self {
            _ if !self.has_defaults() => self.clone(),
            Self::List(element) => Self::List(plain(element)),
            Self::Set(element) => Self::Set(plain(element)),
            Self::Map(element) => Self::Map(plain(element)),
            Self::Object(fields) => Self::object(
                fields
                    .iter()
                    .map(|(name, field)| (name.clone(), field.ty.without_defaults())),
            ),
            _ => Self::Tuple(Arc::new(
                self.members().map(Self::without_defaults).collect(),
            )),
        }
    }

    /// The type's name in an error message, such as "a list".
    pub(crate) fn friendly_name(&self) -> &'static str {
        match self {
            Self::Any => "a value",
            Self::Bool => "a bool",
            Self::Number => "a number",
            Self::String => "a string",
            Self::List(_) => "a list",
            Self::Set(_) => "a set",
            Self::Map(_) => "a map",
            Self::Tuple(_) => "a tuple",
            Self::Object(_) => "an object",
        }
    }

    /// The types of its elements or attributes.
    pub(crate) fn members(&self) -> impl Iterator<Item = &Self> {
        let (positions, fields) = match self {
            Self::List(one) | Self::Set(one) | Self::Map(one) => (slice::from_ref(&**one), None),
            Self::Tuple(positions) => (positions.as_slice(), None),
            Self::Object(fields) => (&[][..], Some(fields.values())),
            _ => (&[][..], None),
        };
        positions
            .iter()
            .chain(fields.into_iter().flatten().map(|field| &field.ty))
    }

    fn object(fields: impl Iterator<Item = (Text, Self)>) -> Self {
        Self::with_attributes(fields.map(|(name, ty)| (name, ty.into())).collect())
    }

    /// The type of an object.
    pub(crate) fn with_attributes(attributes: Vec<(Text, AttributeType)>) -> Self {
        Self::Object(Arc::new(attributes.into_iter().collect()))
    }

    fn has_defaults(&self) -> bool {
        let is_optional = |field: &AttributeType| field.default.is_some();
        matches!(self, Self::Object(fields) if fields.values().any(is_optional))
            || self.members().any(Self::has_defaults)
    }
}

impl Value {
    /// Its type. An instance's is [`Type::Any`], since only its provider knows it.
    pub fn ty(&self) -> Type {
        match &self.kind {
            Kind::Null(ty) => ty.clone(),
            Kind::Bool(_) => Type::Bool,
            Kind::Number(_) => Type::Number,
            Kind::String(_) => Type::String,
            Kind::Instance(_) => Type::Any,
            Kind::Unknown(unknown) => unknown.ty.clone(),
            Kind::List(items) => items.ty(|| Type::List(items.element.clone().into())),
            Kind::Set(items) => items.ty(|| Type::Set(items.element.clone().into())),
            Kind::Map(items) => items.ty(|| Type::Map(items.element.clone().into())),
            Kind::Tuple(items) => {
                items.ty(|| Type::Tuple(Arc::new(items.members.iter().map(Self::ty).collect())))
            }
            Kind::Object(items) => items.ty(|| {
                Type::object(
                    items
                        .members
                        .iter()
                        .map(|(name, member)| (name.clone(), member.ty())),
                )
            }),
        }
    }
}

impl<T> Collection<T> {
    fn ty(&self, compute: impl FnOnce() -> Type) -> Type {
        self.ty.get_or_init(compute).clone()
    }
}
