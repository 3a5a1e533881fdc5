//! Values that the files do not give, and what is known of them even so.

use std::sync::Arc;

use akslint_model as model;

use super::{InstanceId, Text, Type, Value};

/// A value that the files do not give.
///
/// Two values that share one `Arc<Unknown>` are the same value. So an operation that leaves its
/// input as it is passes the `Arc` on, and any other makes a new one with [`Unknown::derive`].
#[derive(Debug)]
pub struct Unknown {
    /// Why it is unknown, and from where on.
    pub cause: Arc<model::Unknown>,
    /// Its type, as far as that is known.
    pub ty: Type,
    /// What else is known of it.
    pub shape: Shape,
}

/// What is known of an unknown value.
#[derive(Debug)]
pub enum Shape {
    /// Nothing: it may be null.
    Anything,
    /// It is not null.
    NotNull,
    /// It is the `id` of this instance: a string, not empty, and unlike any other instance's.
    Id(InstanceId),
    /// It is a string of these parts. Holes are never themselves of this shape.
    Text(Vec<Part>),
}

/// A piece of a partly known string.
#[derive(Clone, Debug)]
pub enum Part {
    /// Known text, which is not empty.
    Known(Text),
    /// Unknown text.
    Hole(Arc<Unknown>),
}

impl Unknown {
    /// A value of which nothing is known.
    pub fn new(cause: impl Into<Arc<model::Unknown>>) -> Self {
        Self {
            cause: cause.into(),
            ty: Type::Any,
            shape: Shape::Anything,
        }
    }

    /// Another value, which is unknown because this one is.
    pub fn derive(&self, ty: Type, shape: Shape) -> Value {
        let cause = Arc::clone(&self.cause);
        Self { cause, ty, shape }.into()
    }

    /// Whether it is certainly not null.
    pub fn is_not_null(&self) -> bool {
        !matches!(self.shape, Shape::Anything)
    }

    /// Whether it is certainly a string that is not empty.
    pub fn is_not_empty(&self) -> bool {
        match &self.shape {
            Shape::Anything | Shape::NotNull => false,
            Shape::Id(_) => true,
            Shape::Text(parts) => parts.iter().any(|part| match part {
                Part::Known(_) => true,
                Part::Hole(hole) => hole.is_not_empty(),
            }),
        }
    }
}
