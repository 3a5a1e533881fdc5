//! Building strings, whole or partly known.

use std::borrow::Cow;
use std::mem;
use std::sync::Arc;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::{Kind, Part, Shape, Text, Type, Unknown, Value, to_primitive};
use crate::{Eval, Fault, Limit};

/// `text` in Unicode normal form C, in which Terraform holds every string.
pub(crate) fn normalized(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) {
        text.into()
    } else {
        text.nfc().collect::<String>().into()
    }
}

/// Fails with [`Limit::Size`] if a string of `bytes` would be too large. Call it before building
/// the string.
pub(crate) fn check_length(bytes: usize) -> Eval<()> {
    check_weight(bytes / Value::BYTES_PER_WEIGHT)
}

/// Fails with [`Limit::Size`] if `weight` is too large for one value; see [`Value::weight`].
pub(crate) fn check_weight(weight: usize) -> Eval<()> {
    if weight > Limit::MAX_WEIGHT {
        Err(Limit::Size.into())
    } else {
        Ok(())
    }
}

/// Joins `parts` into one string, as a template does.
pub(crate) fn concatenate(parts: &[Value]) -> Eval {
    let mut text = TextBuilder::default();
    parts.iter().try_for_each(|part| text.push(part))?;
    Ok(text.finish())
}

/// Builds a string from known text and unknown holes, as in `"aks-${var.unknown}"`.
#[derive(Default)]
pub(crate) struct TextBuilder {
    parts: Vec<Part>,
    /// The known text after the last hole.
    tail: String,
    bytes: usize,
}

impl TextBuilder {
    pub(crate) fn push_str(&mut self, text: &str) -> Eval<()> {
        self.grow(text.len())?;
        self.tail.push_str(text);
        Ok(())
    }

    /// Appends a primitive value, or an unknown that may be one.
    pub(crate) fn push(&mut self, value: &Value) -> Eval<()> {
        match value.kind() {
            Kind::String(text) => self.push_str(text),
            Kind::Null(_) => Err(Fault::invalid("a null cannot be part of a string")),
            Kind::Unknown(unknown) => match &unknown.shape {
                Shape::Text(parts) => parts.iter().try_for_each(|part| self.push_part(part)),
                _ => to_primitive(value, &Type::String).and_then(|_| self.push_hole(unknown)),
            },
            _ => self.push(&to_primitive(value, &Type::String)?),
        }
    }

    pub(crate) fn finish(mut self) -> Value {
        let Some(first) = self.parts.iter().find_map(Part::as_hole).cloned() else {
            return self.tail.into();
        };
        self.end_tail();
        if self.parts.len() == 1 && first.ty == Type::String && first.is_not_null() {
            return Kind::Unknown(first).into();
        }
        first.derive(Type::String, Shape::Text(self.parts))
    }

    fn push_part(&mut self, part: &Part) -> Eval<()> {
        match part {
            Part::Known(text) => self.push_str(text),
            Part::Hole(hole) => self.push_hole(hole),
        }
    }

    fn push_hole(&mut self, hole: &Arc<Unknown>) -> Eval<()> {
        self.grow(Value::BYTES_PER_WEIGHT)?;
        self.end_tail();
        self.parts.push(Part::Hole(Arc::clone(hole)));
        Ok(())
    }

    fn end_tail(&mut self) {
        if !self.tail.is_empty() {
            let tail = mem::take(&mut self.tail);
            self.parts.push(Part::Known(Text::from(normalized(&tail))));
        }
    }

    fn grow(&mut self, bytes: usize) -> Eval<()> {
        self.bytes += bytes;
        check_length(self.bytes)
    }
}
