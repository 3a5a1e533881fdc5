//! The kinds of value that keys take.

use std::fmt;
use std::ops::{Deref, Range};
use std::str::FromStr;

use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Unexpected, Visitor};
use toml::Spanned;

/// A value with its span in the file.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(transparent)]
pub(super) struct Located<T>(Spanned<T>);

impl<T> Located<T> {
    pub(super) fn span(&self) -> Range<usize> {
        self.0.span()
    }
}

impl<T> Deref for Located<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.get_ref()
    }
}

/// A whole number from `MIN` to `MAX`.
#[derive(Clone, Copy, Debug)]
pub(super) struct WholeNumber<const MIN: u32 = 0, const MAX: u32 = { u32::MAX }>(pub(super) u32);

impl<'de, const MIN: u32, const MAX: u32> Deserialize<'de> for WholeNumber<MIN, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_i64(Self(MIN))
    }
}

impl<const MIN: u32, const MAX: u32> Visitor<'_> for WholeNumber<MIN, MAX> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a whole number from {MIN} to {MAX}")
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Self, E> {
        let count = u32::try_from(number)
            .ok()
            .filter(|count| (MIN..=MAX).contains(count));
        count
            .map(Self)
            .ok_or_else(|| E::invalid_value(Unexpected::Signed(number), &self))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        self.visit_i64(quoted(text, &self)?)
    }
}

/// A size in GiB, whole or not.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gib(pub(super) f64);

impl<'de> Deserialize<'de> for Gib {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_f64(Self(0.0))
    }
}

impl Visitor<'_> for Gib {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number of GiB, 0 or more")
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Self, E> {
        let whole = u32::try_from(number).map(|whole| Self(whole.into()));
        whole.map_err(|_| E::invalid_value(Unexpected::Signed(number), &self))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Self, E> {
        let is_size = number.is_finite() && number >= 0.0;
        let size = is_size.then_some(Self(number));
        size.ok_or_else(|| E::invalid_value(Unexpected::Float(number), &self))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        self.visit_f64(quoted(text, &self)?)
    }
}

/// Parses a number in quotes, such as `"30"`. Terraform accepts those, so its users write them.
fn quoted<T: FromStr, E: de::Error>(text: &str, expected: &dyn de::Expected) -> Result<T, E> {
    text.parse()
        .map_err(|_| E::invalid_type(Unexpected::Str(text), expected))
}

/// A string, or a list of them.
#[derive(Debug, Default)]
pub(super) struct Strings(pub(super) Vec<String>);

impl<'de> Deserialize<'de> for Strings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Strings {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string or a list of strings")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        Ok(Self(vec![text.to_owned()]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(list)).map(Self)
    }
}
