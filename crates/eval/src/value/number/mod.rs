//! Terraform's numbers. Like Go's `big.Float`, which cty uses, each is a binary float with its own
//! precision in bits.

mod arithmetic;
mod decimal;
mod parse;

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use dashu_float::FBig;
use dashu_float::round::mode::HalfEven;
use dashu_int::ops::{BitTest, DivRem, UnsignedAbs};
use dashu_int::{IBig, UBig};

use self::decimal::Decimal;
use crate::{Eval, Fault, Limit};

type Float = FBig<HalfEven, 2>;

/// The precision of a number that is written in decimal.
const LITERAL_BITS: u16 = 512;
/// The precision of a number that Terraform makes from a Go integer, such as the result of
/// `length`.
const COUNT_BITS: u16 = 64;
/// The precision of the results of `pow` and `log`.
const DOUBLE_BITS: u16 = 53;
/// Bounds a number to about 10^±4932, so that no operation on one is slow.
const MAX_EXPONENT: usize = 1 << 14;

/// A number. It is ordered and compared by its exact value.
#[derive(Clone, Debug)]
pub struct Number(Repr);

#[derive(Clone, Debug)]
enum Repr {
    /// An integer, and its precision in bits. The integer fits that precision exactly.
    Small(i64, u16),
    /// Any other finite number except negative zero, and its precision in bits.
    Big(Arc<Float>, u16),
    /// An infinity or negative zero.
    Special(f64),
}

impl Number {
    /// A length or an index.
    pub fn from_count(count: usize) -> Self {
        let count = i64::try_from(count).unwrap_or(i64::MAX);
        Self(Repr::Small(count, COUNT_BITS))
    }

    pub(crate) fn infinity() -> Self {
        Self(Repr::Special(f64::INFINITY))
    }

    /// A whole number, exactly.
    pub(crate) fn from_integer(integer: IBig) -> Eval<Self> {
        let bits = u16::try_from(bit_length(&integer)).map_err(|_| Limit::Size)?;
        Self::rounded(integer, 0, bits.max(COUNT_BITS))
    }

    /// Converts an `f64`. NaN is an error, as it is in Terraform.
    pub(crate) fn from_f64(double: f64) -> Eval<Self> {
        if double.is_infinite() || (double == 0.0 && double.is_sign_negative()) {
            return Ok(Self(Repr::Special(double)));
        }
        let float = Float::try_from(double);
        let float = float.map_err(|_| Fault::invalid("the result is not a number"))?;
        let (significand, exponent) = float.into_repr().into_parts();
        Self::rounded(significand, exponent, DOUBLE_BITS)
    }

    /// The number as an `i64`, if it is an integer in that range.
    pub fn to_i64(&self) -> Option<i64> {
        match &self.0 {
            Repr::Small(small, _) => Some(*small),
            _ => self.to_integer()?.try_into().ok(),
        }
    }

    /// The number, if it is whole.
    pub(crate) fn to_integer(&self) -> Option<IBig> {
        let (significand, exponent) = self.parts()?;
        Some(significand << usize::try_from(exponent).ok()?)
    }

    /// The nearest double.
    pub fn to_f64(&self) -> f64 {
        match &self.0 {
            Repr::Special(special) => *special,
            _ => self.to_float().to_f64().value(),
        }
    }

    /// Whether it has a minus sign, as negative zero does.
    pub(crate) fn is_negative(&self) -> bool {
        match &self.0 {
            Repr::Small(small, _) => *small < 0,
            Repr::Big(big, _) => *big.repr().significand() < IBig::ZERO,
            Repr::Special(special) => special.is_sign_negative(),
        }
    }

    pub(crate) fn is_infinite(&self) -> bool {
        matches!(self.0, Repr::Special(special) if special.is_infinite())
    }

    /// Terraform's `==`. Unlike `PartialEq`, it takes two fractions of different precision as equal
    /// if they print the same.
    pub(crate) fn terraform_eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Repr::Big(_, a), Repr::Big(_, b)) if a != b && self.to_integer().is_none() => {
                self.to_string() == other.to_string()
            }
            _ => self == other,
        }
    }

    /// The exact decimal expansion of its absolute value.
    pub(crate) fn exact_digits(&self) -> Decimal {
        let (significand, exponent) = self.parts().unwrap_or_default();
        Decimal::exact(significand.unsigned_abs(), exponent)
    }

    /// The shortest decimal that parses back to its absolute value at its own precision.
    pub(crate) fn shortest_digits(&self) -> Decimal {
        let (significand, exponent) = self.parts().unwrap_or_default();
        Decimal::shortest(significand.unsigned_abs(), exponent, self.bits().into())
    }

    /// `significand × 2^exponent`, rounded to `bits`.
    fn rounded(significand: IBig, exponent: isize, bits: u16) -> Eval<Self> {
        if significand.is_zero() {
            return Ok(Self(Repr::Small(0, bits)));
        }
        let magnitude = exponent + bit_length(&significand).cast_signed();
        if magnitude.unsigned_abs() > MAX_EXPONENT {
            return Err(Limit::Size.into());
        }
        let float = Float::from_parts(significand, exponent).with_precision(bits.into());
        let big = Self(Repr::Big(Arc::new(float.value()), bits));
        let small = (magnitude <= bits.cast_signed().into()).then(|| big.to_i64());
        Ok(small
            .flatten()
            .map_or(big, |small| Self(Repr::Small(small, bits))))
    }

    /// `numerator ÷ denominator × 2^exponent`, rounded once.
    fn quotient(numerator: IBig, denominator: &IBig, exponent: isize, bits: u16) -> Eval<Self> {
        let shift = usize::from(bits) + 2 + bit_length(denominator);
        let (quotient, remainder) = (numerator << shift).div_rem(denominator);
        // Append a sticky bit for a non-zero remainder, so that rounding does not mistake an
        // inexact quotient for a tie.
        let left_over = if remainder.is_zero() {
            IBig::ZERO
        } else {
            quotient.signum()
        };
        let exponent = exponent - shift.cast_signed() - 1;
        Self::rounded((quotient << 1) + left_over, exponent, bits)
    }

    fn bits(&self) -> u16 {
        match self.0 {
            Repr::Small(_, bits) | Repr::Big(_, bits) => bits,
            Repr::Special(_) => DOUBLE_BITS,
        }
    }

    /// Its significand and binary exponent, if it is finite.
    fn parts(&self) -> Option<(IBig, isize)> {
        match &self.0 {
            Repr::Special(special) => special.is_finite().then(Default::default),
            Repr::Small(0, _) => Some(Default::default()),
            _ => Some(self.to_float().into_repr().into_parts()),
        }
    }

    fn to_float(&self) -> Float {
        match &self.0 {
            Repr::Small(small, _) => Float::from(*small),
            Repr::Big(big, _) => Float::clone(big),
            Repr::Special(special) if special.is_finite() => Float::ZERO,
            Repr::Special(special) if *special < 0.0 => Float::NEG_INFINITY,
            Repr::Special(_) => Float::INFINITY,
        }
    }
}

fn bit_length(integer: &IBig) -> usize {
    let magnitude: UBig = integer.unsigned_abs();
    magnitude.bit_len()
}

impl From<i64> for Number {
    fn from(value: i64) -> Self {
        Self(Repr::Small(value, LITERAL_BITS))
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Repr::Small(a, _), Repr::Small(b, _)) => a.cmp(b),
            _ => self.to_float().cmp(&other.to_float()),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}

/// As Terraform converts it to a string: never with an exponent.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.0, self.is_negative()) {
            (Repr::Small(small, _), _) => small.fmt(f),
            (_, false) if self.is_infinite() => f.write_str("+Inf"),
            (_, true) if self.is_infinite() => f.write_str("-Inf"),
            (_, false) => f.write_str(&self.shortest_digits().plain()),
            (_, true) => write!(f, "-{}", self.shortest_digits().plain()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Number {
        Number::parse(text).unwrap()
    }

    #[test]
    fn text_survives_a_round_trip() {
        for text in [
            "0",
            "-0",
            "0.1",
            "-12.5",
            "123456789012345678901234567890",
            "+Inf",
        ] {
            assert_eq!(number(text).to_string(), text);
        }
        assert_eq!(number("1.5e3").to_i64(), Some(1500));
    }

    #[test]
    fn fractions_round_as_in_terraform() {
        let third = number("1").divide(&number("3")).unwrap();
        assert_eq!(third.multiply(&number("3")).unwrap(), number("1"));
        assert_eq!(number("0.1").add(&number("0.2")).unwrap(), number("0.3"));
        assert_ne!(number("1.1").add(&number("2.2")).unwrap(), number("3.3"));
        let counted = Number::from_count(1)
            .divide(&Number::from_count(3))
            .unwrap();
        assert_eq!(counted.to_string(), "0.33333333333333333334");
    }

    #[test]
    fn absurd_magnitudes_meet_the_size_limit() {
        assert_eq!(Number::try_parse("1e999999999"), Err(Limit::Size.into()));
        let large = number("1e4000");
        assert_eq!(large.multiply(&large), Err(Limit::Size.into()));
    }
}
