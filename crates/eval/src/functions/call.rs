//! The arguments of a function call, and helpers for implementing functions.

use std::ops::Index;

use dashu_int::IBig;

use crate::call_context::CallContext;
use crate::value::convert;
use crate::{Eval, Fault, Kind, Number, Shape, Type, Unknown, Value};

/// The arguments of a call, already checked and converted as the function's signature asks.
/// `call[0]` is the first.
pub(super) struct Call<'a> {
    pub(super) arguments: &'a [Value],
    pub(super) context: &'a dyn CallContext,
}

impl<'a> Call<'a> {
    pub(super) fn new(arguments: &'a [Value], context: &'a dyn CallContext) -> Self {
        Self { arguments, context }
    }

    /// The text of an argument that the signature declares as a string.
    pub(super) fn text(&self, index: usize) -> &'a str {
        self.arguments[index].as_str().unwrap_or_default()
    }

    pub(super) fn number(&self, index: usize) -> Eval<&'a Number> {
        number_of(&self.arguments[index])
    }

    pub(super) fn integer(&self, index: usize) -> Eval<i64> {
        self.number(index)?.to_i64().ok_or_else(not_an_integer)
    }

    /// An argument that must be an integer from 0 up.
    pub(super) fn non_negative_integer(&self, index: usize) -> Eval<usize> {
        let non_negative_integer = usize::try_from(self.integer(index)?);
        non_negative_integer
            .map_err(|_| Fault::invalid("a number that is not negative is required"))
    }

    pub(super) fn convert(&self, value: &Value, ty: &Type) -> Eval {
        convert(value, ty, self.context)
    }

    /// Whether the members of `sequence` certainly all differ. Exact duplicates must have been
    /// removed already, so only its unknowns can still turn out equal.
    pub(super) fn are_distinct(&self, sequence: &Value) -> Eval<bool> {
        if sequence.is_wholly_known() {
            return Ok(true);
        }
        self.context.spend(sequence.weight())?;
        Ok(sequence.has_distinct_members())
    }

    /// An unknown, non-null result of type `ty`, with the cause of the first unknown in `blocker`.
    pub(super) fn unknown_from(&self, blocker: &Value, ty: Type) -> Value {
        blocker
            .blocking_unknown(self.context)
            .derive(ty, Shape::NotNull)
    }

    /// An unknown result of type `ty`, for a call that Terraform can evaluate but akslint cannot,
    /// for `reason`.
    pub(super) fn unknown_because(&self, reason: impl Into<String>, ty: Type) -> Value {
        Unknown::at(reason, self.context.location()).derive(ty, Shape::Anything)
    }
}

impl Index<usize> for Call<'_> {
    type Output = Value;

    fn index(&self, index: usize) -> &Value {
        &self.arguments[index]
    }
}

pub(super) fn number_of(value: &Value) -> Eval<&Number> {
    match value.kind() {
        Kind::Number(number) => Ok(number),
        _ => Err(Fault::invalid("a number is required")),
    }
}

/// `number` as an integer of any size; an error if it has a fraction.
pub(super) fn big_integer_of(number: &Number) -> Eval<IBig> {
    number.to_integer().ok_or_else(not_an_integer)
}

fn not_an_integer() -> Fault {
    Fault::invalid("a whole number is required")
}

/// The members of a list, a tuple or a set.
pub(super) fn sequence_of(value: &Value) -> Eval<&[Value]> {
    let members = value.as_sequence();
    members.ok_or_else(|| Fault::invalid("a list, a tuple or a set is required"))
}

/// The members of a list or a tuple.
pub(super) fn list_or_tuple_of(value: &Value) -> Eval<&[Value]> {
    match value.kind() {
        Kind::List(items) | Kind::Tuple(items) => Ok(&items.members),
        _ => invalid("a list or a tuple is required"),
    }
}

/// A list of strings.
pub(super) fn string_list<T: Into<Value>>(members: impl IntoIterator<Item = T>) -> Value {
    Value::list(Type::String, members.into_iter().map(Into::into).collect())
}

/// Fails with `message`. Use it only where Terraform fails too, because `try` catches it.
pub(super) fn invalid<T>(message: &str) -> Eval<T> {
    Err(Fault::invalid(message))
}
