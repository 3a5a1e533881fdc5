//! Terraform's values and types, with unknowns and origins.

mod bounds;
mod convert;
mod derivation;
mod equality;
mod members;
mod number;
mod origin;
mod set;
mod text;
mod types;
mod unify;
mod unknown;

use std::sync::{Arc, OnceLock};

use either::Either;

pub use bounds::Interval;
pub(crate) use bounds::common_value;
pub(crate) use convert::{convert, to_primitive};
use derivation::Trace;
pub(crate) use derivation::{Operation, hash};
pub(crate) use equality::equals;
pub use members::Members;
pub use number::Number;
pub use origin::Marks;
use origin::Origin;
pub(crate) use text::{TextBuilder, check_length, check_weight, concatenate, normalized};
pub use types::{AttributeType, Type};
pub(crate) use unify::unify;
pub use unknown::{Part, Shape, Unknown};

/// A string that is cheap to clone.
pub type Text = Arc<str>;

/// Identifies an [`Instance`](crate::Instance) of a resource, nested block or module. It is valid
/// only for the evaluator that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InstanceId(pub(crate) usize);

/// A Terraform value, with its origin and its [`Marks`]. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Value {
    kind: Kind,
    origin: Origin,
}

/// The data of a [`Value`], without its origin and marks.
#[derive(Clone, Debug)]
pub enum Kind {
    /// A typed null. The literal `null` has the type [`Type::Any`].
    Null(Type),
    /// A bool.
    Bool(bool),
    /// A number.
    Number(Number),
    /// A string.
    String(Text),
    /// A sequence whose members may differ in type.
    Tuple(Arc<Collection<Vec<Value>>>),
    /// A sequence of one type.
    List(Arc<Collection<Vec<Value>>>),
    /// Distinct values of one type, in Terraform's order.
    Set(Arc<Collection<Vec<Value>>>),
    /// Named members that may differ in type.
    Object(Arc<Collection<Members>>),
    /// Named members of one type.
    Map(Arc<Collection<Members>>),
    /// A resource, nested block or module instance. It acts as an object whose attributes are
    /// evaluated only when they are read.
    Instance(InstanceId),
    /// A value that cannot be determined from the files. A known collection may have unknown
    /// members.
    Unknown(Arc<Unknown>),
}

/// The members of a tuple, list, set, object or map, with cached facts about them.
#[derive(Debug)]
pub struct Collection<T> {
    /// The members.
    pub members: T,
    /// The members' type in a list, set or map; otherwise [`Type::Any`].
    pub element: Type,
    summary: Summary,
    ty: OnceLock<Type>,
    trace: Trace,
}

/// Facts about a value and all its members, at any depth. Each collection caches its own, because
/// members are shared: a chain of locals such as `b = [local.a, local.a]` would take exponential
/// time to walk.
#[derive(Clone, Copy, Debug)]
struct Summary {
    weight: usize,
    marks: Marks,
    wholly_known: bool,
}

impl Summary {
    fn of<'a>(members: impl Iterator<Item = &'a Value>) -> Self {
        let empty = Self {
            weight: 1,
            marks: Marks::NONE,
            wholly_known: true,
        };
        members
            .map(Value::summary)
            .fold(empty, |total, member| Self {
                weight: total.weight.saturating_add(member.weight),
                marks: total.marks | member.marks,
                wholly_known: total.wholly_known && member.wholly_known,
            })
    }
}

fn sequence(element: Type, members: Vec<Value>) -> Arc<Collection<Vec<Value>>> {
    Arc::new(Collection {
        summary: Summary::of(members.iter()),
        members,
        element,
        ty: OnceLock::new(),
        trace: Trace::default(),
    })
}

fn mapping(element: Type, members: Members) -> Arc<Collection<Members>> {
    Arc::new(Collection {
        summary: Summary::of(members.values()),
        members,
        element,
        ty: OnceLock::new(),
        trace: Trace::default(),
    })
}

impl Value {
    /// How many bytes of a string add one to its [`weight`](Self::weight).
    pub const BYTES_PER_WEIGHT: usize = 16;

    /// The untyped null.
    pub fn null() -> Self {
        Kind::Null(Type::Any).into()
    }

    /// A tuple.
    pub fn tuple(members: Vec<Self>) -> Self {
        Kind::Tuple(sequence(Type::Any, members)).into()
    }

    /// A list of members that already have the type `element`.
    pub fn list(element: Type, members: Vec<Self>) -> Self {
        Kind::List(sequence(element, members)).into()
    }

    /// An object.
    pub fn object(members: Members) -> Self {
        Kind::Object(mapping(Type::Any, members)).into()
    }

    /// A map of members that already have the type `element`.
    pub fn map(element: Type, members: Members) -> Self {
        Kind::Map(mapping(element, members)).into()
    }

    /// The value's data.
    pub fn kind(&self) -> &Kind {
        &self.kind
    }

    /// Whether it is known to be null.
    pub fn is_null(&self) -> bool {
        matches!(self.kind, Kind::Null(_))
    }

    /// The string, if it is one. Nothing is converted.
    pub fn as_str(&self) -> Option<&str> {
        match &self.kind {
            Kind::String(text) => Some(text),
            _ => None,
        }
    }

    /// The members of a tuple, list or set.
    pub fn as_sequence(&self) -> Option<&[Self]> {
        match &self.kind {
            Kind::Tuple(items) | Kind::List(items) | Kind::Set(items) => Some(&items.members),
            _ => None,
        }
    }

    /// The members of an object or map.
    pub fn as_mapping(&self) -> Option<&Members> {
        match &self.kind {
            Kind::Object(items) | Kind::Map(items) => Some(&items.members),
            _ => None,
        }
    }

    /// The members of any collection, without their names; none if it is not a collection.
    pub(crate) fn members(&self) -> impl ExactSizeIterator<Item = &Self> {
        match self.as_mapping() {
            Some(members) => Either::Left(members.values()),
            None => Either::Right(self.as_sequence().unwrap_or_default().iter()),
        }
    }

    /// The instance, if it is one.
    pub fn as_instance(&self) -> Option<InstanceId> {
        match self.kind {
            Kind::Instance(instance) => Some(instance),
            _ => None,
        }
    }

    /// The unknown, if the value itself is one.
    pub fn as_unknown(&self) -> Option<&Arc<Unknown>> {
        match &self.kind {
            Kind::Unknown(unknown) => Some(unknown),
            _ => None,
        }
    }

    /// Whether it holds no unknown and no instance, at any depth.
    pub fn is_wholly_known(&self) -> bool {
        self.summary().wholly_known
    }

    /// The value's size, as limited by [`Limit::Size`](crate::Limit::Size): one for each member at
    /// any depth, and one for every 16 bytes of text.
    pub fn weight(&self) -> usize {
        self.summary().weight
    }

    /// Its marks together with those of its members at any depth.
    pub fn deep_marks(&self) -> Marks {
        self.summary().marks
    }

    fn summary(&self) -> Summary {
        let leaf = |weight, wholly_known| Summary {
            weight,
            marks: Marks::NONE,
            wholly_known,
        };
        let mut summary = match &self.kind {
            Kind::Null(_) | Kind::Bool(_) | Kind::Number(_) => leaf(1, true),
            Kind::String(text) => leaf(1 + text.len() / Self::BYTES_PER_WEIGHT, true),
            Kind::Instance(_) => leaf(1, false),
            Kind::Unknown(unknown) => {
                let known = unknown.parts().iter().filter_map(Part::as_known);
                let bytes: usize = known.map(str::len).sum();
                leaf(
                    1 + unknown.parts().len() / 2 + bytes / Self::BYTES_PER_WEIGHT,
                    false,
                )
            }
            Kind::Tuple(items) | Kind::List(items) | Kind::Set(items) => items.summary,
            Kind::Object(items) | Kind::Map(items) => items.summary,
        };
        summary.marks = summary.marks | self.marks();
        summary
    }
}

impl From<Kind> for Value {
    fn from(kind: Kind) -> Self {
        Self {
            kind,
            origin: Origin::default(),
        }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Kind::Bool(value).into()
    }
}

impl From<Number> for Value {
    fn from(value: Number) -> Self {
        Kind::Number(value).into()
    }
}

impl From<i64> for Value {
    fn from(value: i64) -> Self {
        Number::from(value).into()
    }
}

impl From<Text> for Value {
    fn from(value: Text) -> Self {
        Kind::String(value).into()
    }
}

impl From<&str> for Value {
    fn from(value: &str) -> Self {
        Text::from(normalized(value)).into()
    }
}

impl From<String> for Value {
    fn from(value: String) -> Self {
        value.as_str().into()
    }
}

impl From<InstanceId> for Value {
    fn from(instance: InstanceId) -> Self {
        Kind::Instance(instance).into()
    }
}

impl From<Unknown> for Value {
    fn from(unknown: Unknown) -> Self {
        Kind::Unknown(Arc::new(unknown)).into()
    }
}
