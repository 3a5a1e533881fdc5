//! Unknown values, and their refinements: the facts that are known about them all the same.

use std::fmt::Display;
use std::sync::{Arc, OnceLock};

use akslint_model::{self as model, Location};

use super::derivation::Derivation;
use super::{InstanceId, Interval, Members, Text, Type, Value};
use crate::call_context::CallContext;

/// The length at which [`Unknown::reference`] is dropped. It grows with each traversal step, and
/// nobody would write such a long one in a config.
const MAX_REFERENCE_BYTES: usize = 512;

/// A value that cannot be determined from the files, such as a variable that nothing sets or an
/// attribute that a provider computes.
///
/// Two values that share one `Arc<Unknown>` are known to be equal. So an operation that returns its
/// input unchanged must pass the same `Arc` on, and any other must make a new one with
/// [`Unknown::derive`].
#[derive(Debug)]
pub struct Unknown {
    /// Why it is unknown, and the expression or block where the unknown first arose.
    pub cause: Arc<model::Unknown>,
    /// Its type, as far as that is known.
    pub ty: Type,
    /// What is known about it besides its type.
    pub shape: Shape,
    /// The reference that gives exactly this value, such as `var.ids["a"]`. `None` for a value
    /// computed from one.
    pub reference: Option<Text>,
    /// Set only if the host [compares unknowns](crate::EvalHost::compares_unknowns).
    pub(crate) derivation: OnceLock<Derivation>,
}

/// What is known about an unknown value. cty calls this a refinement.
#[derive(Debug)]
pub enum Shape {
    /// Nothing: it may be null.
    Anything,
    /// It is not null.
    NotNull,
    /// It is the `id` of this instance: a string, not empty, and unlike any other instance's.
    Id(InstanceId),
    /// It is a string made of these parts: `"aks-${var.x}"` is the text `aks-` and a hole. A hole
    /// never has this shape itself.
    Text(Vec<Part>),
    /// It is an object with at most these attributes. An attribute that is unknown and may be null
    /// may also be absent.
    Object(Members),
    /// It is one of these values, each of which is primitive or null.
    OneOf(Vec<Value>),
    /// It is a number in this interval.
    Between(Interval),
    /// It is a collection whose length is in this interval.
    Length(Interval),
    /// It is not null, and differs between the instances of an unknown `count` or `for_each`, as
    /// `each.key` does.
    PerInstance,
}

/// A part of a partly known string.
#[derive(Clone, Debug)]
pub enum Part {
    /// Known text, which is not empty.
    Known(Text),
    /// Unknown text.
    Hole(Arc<Unknown>),
}

impl Unknown {
    /// An unknown of any type, which may be null.
    pub fn new(cause: impl Into<Arc<model::Unknown>>) -> Self {
        Self {
            cause: cause.into(),
            ty: Type::Any,
            shape: Shape::Anything,
            reference: None,
            derivation: OnceLock::new(),
        }
    }

    /// A value that is unknown for `reason`, starting at the expression at `location`.
    pub(crate) fn at(reason: impl Into<String>, location: Location) -> Self {
        Self::new(model::Unknown::new(reason, location))
    }

    /// Like [`Self::new`], for the value of `reference`, such as `var.subnet_id`.
    pub fn named(reference: impl Into<Text>, cause: impl Into<Arc<model::Unknown>>) -> Self {
        let reference = Some(reference.into());
        Self {
            reference,
            ..Self::new(cause)
        }
    }

    /// A copy with the same cause and reference, and a new `ty` and `shape`.
    pub(crate) fn refined(&self, ty: Type, shape: Shape) -> Value {
        let (cause, reference) = (Arc::clone(&self.cause), self.reference.clone());
        Self {
            cause,
            ty,
            shape,
            reference,
            derivation: self.derivation.clone(),
        }
        .into()
    }

    /// The unknown that a traversal `step`, such as `.id` or `[0]`, gives. Pass `None` for a step
    /// that must not be printed; the result then has no reference.
    pub(crate) fn member(&self, step: Option<impl Display>) -> Value {
        let parts = self.reference.as_ref().zip(step);
        let parts = parts.filter(|(reference, _)| reference.len() < MAX_REFERENCE_BYTES);
        let reference = parts.map(|(reference, step)| format!("{reference}{step}").into());
        Self {
            reference,
            ..Self::new(Arc::clone(&self.cause))
        }
        .into()
    }

    /// A new unknown for a value computed from this one, as `var.x + 1` is from `var.x`. It has the
    /// same cause, and no reference.
    pub fn derive(&self, ty: Type, shape: Shape) -> Value {
        let cause = Arc::clone(&self.cause);
        Self {
            ty,
            shape,
            ..Self::new(cause)
        }
        .into()
    }

    /// The result of `lower` or `upper` on this unknown string. It keeps its reference and its
    /// [`Shape::Id`], so that `lower(resource.x.id)` still identifies that resource.
    pub(crate) fn with_case_changed(&self) -> Self {
        Self {
            cause: Arc::clone(&self.cause),
            ty: Type::String,
            shape: match self.shape {
                Shape::Id(instance) => Shape::Id(instance),
                _ => Shape::NotNull,
            },
            reference: self.reference.clone(),
            derivation: OnceLock::new(),
        }
    }

    /// The parts of a partly known string; none if it has another shape.
    pub fn parts(&self) -> &[Part] {
        match &self.shape {
            Shape::Text(parts) => parts,
            _ => &[],
        }
    }

    /// The text that it certainly starts with.
    pub fn prefix(&self) -> &str {
        self.parts()
            .first()
            .and_then(Part::as_known)
            .unwrap_or_default()
    }

    /// The text that it certainly ends with.
    pub fn suffix(&self) -> &str {
        self.parts()
            .last()
            .and_then(Part::as_known)
            .unwrap_or_default()
    }

    /// Whether it is certainly not null.
    pub fn is_not_null(&self) -> bool {
        match &self.shape {
            Shape::Anything => false,
            Shape::OneOf(values) => !values.iter().any(Value::is_null),
            _ => true,
        }
    }

    /// Whether it is certainly a string that is not empty.
    pub fn is_not_empty(&self) -> bool {
        match &self.shape {
            Shape::Id(_) => true,
            Shape::OneOf(values) => values
                .iter()
                .all(|value| value.as_str().is_some_and(|text| !text.is_empty())),
            Shape::Text(parts) => parts.iter().any(|part| match part {
                Part::Known(_) => true,
                Part::Hole(hole) => hole.is_not_empty(),
            }),
            _ => false,
        }
    }
}

impl Part {
    /// The text, if it is known.
    pub fn as_known(&self) -> Option<&str> {
        match self {
            Self::Known(text) => Some(text),
            Self::Hole(_) => None,
        }
    }

    /// The unknown, if it is one.
    pub fn as_hole(&self) -> Option<&Arc<Unknown>> {
        match self {
            Self::Known(_) => None,
            Self::Hole(hole) => Some(hole),
        }
    }
}

impl Value {
    /// An unknown value that arises at `location`, for `reason`.
    pub fn unknown(reason: impl Into<String>, location: Location) -> Self {
        Unknown::at(reason, location).into()
    }

    /// The members of a known map or object, or those of an unknown with [`Shape::Object`].
    pub fn possible_members(&self) -> Option<&Members> {
        match self.as_unknown().map(|unknown| &unknown.shape) {
            Some(Shape::Object(members)) => Some(members),
            _ => self.as_mapping(),
        }
    }

    /// For a value that is not wholly known, the unknown from which to derive a result that needs
    /// all of it. That is its first unknown, or a new one if it only holds instances.
    pub(crate) fn blocking_unknown(&self, context: &dyn CallContext) -> Arc<Unknown> {
        self.first_unknown().cloned().unwrap_or_else(|| {
            let reason = "it depends on a whole resource or module, which only Terraform knows";
            Arc::new(Unknown::at(reason, context.location()))
        })
    }

    /// Whether it is an unknown that may turn out to be a list, a set or a tuple.
    pub(crate) fn may_be_unknown_sequence(&self) -> bool {
        let ty = self.as_unknown().map(|unknown| &unknown.ty);
        matches!(
            ty,
            Some(Type::Any | Type::List(_) | Type::Set(_) | Type::Tuple(_))
        )
    }

    /// The first unknown in it, at any depth.
    pub(crate) fn first_unknown(&self) -> Option<&Arc<Unknown>> {
        let mut not_wholly_known = self.members().filter(|member| !member.is_wholly_known());
        self.as_unknown()
            .or_else(|| not_wholly_known.find_map(Self::first_unknown))
    }
}
