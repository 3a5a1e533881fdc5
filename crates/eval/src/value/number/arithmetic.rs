//! Arithmetic, rounded as Terraform rounds it.

use std::sync::Arc;

use dashu_int::IBig;

use super::{COUNT_BITS, Float, LITERAL_BITS, Number, Repr, bit_length};
use crate::Eval;

impl Number {
    pub(crate) fn negated(&self) -> Self {
        Self(match &self.0 {
            Repr::Small(0, _) => Repr::Special(-0.0),
            Repr::Small(small, bits) if *small != i64::MIN => Repr::Small(-small, *bits),
            Repr::Special(special) if special.is_infinite() => Repr::Special(-special),
            Repr::Special(_) => Repr::Small(0, LITERAL_BITS),
            _ => Repr::Big(Arc::new(-self.to_float()), self.bits()),
        })
    }

    pub(crate) fn add(&self, other: &Self) -> Eval<Self> {
        self.add_with_precision(other, self.bits().max(other.bits()))
    }

    pub(crate) fn multiply(&self, other: &Self) -> Eval<Self> {
        let bits = self.bits().max(other.bits());
        if let Some(product) = self.small_fast_path(other, bits, i64::checked_mul) {
            return Ok(product);
        }
        let Some([(a, a_exponent), (b, b_exponent)]) = self.nonzero_parts(other) else {
            return Self::from_signs(self.sign() * other.sign(), bits);
        };
        // As in cty, the product keeps as many bits as it needs, up to `LITERAL_BITS`.
        let product = Self::rounded(a * b, a_exponent + b_exponent, LITERAL_BITS)?;
        let (significand, exponent) = product.parts().unwrap_or_default();
        let needed = u16::try_from(bit_length(&significand)).unwrap_or(LITERAL_BITS);
        Self::rounded(significand, exponent, bits.max(needed))
    }

    pub(crate) fn divide(&self, other: &Self) -> Eval<Self> {
        let bits = self.bits().max(other.bits());
        let exact = |a: i64, b| a.checked_div(b).filter(|quotient| quotient * b == a);
        if let Some(quotient) = self.small_fast_path(other, bits, exact) {
            return Ok(quotient);
        }
        match self.nonzero_parts(other) {
            Some([(a, a_exponent), (b, b_exponent)]) => {
                Self::quotient(a, &b, a_exponent - b_exponent, bits)
            }
            None => Self::from_signs(self.sign() / other.sign(), bits),
        }
    }

    pub(crate) fn remainder(&self, other: &Self) -> Eval<Self> {
        if let (Repr::Small(a, bits), Repr::Small(b, _)) = (&self.0, &other.0) {
            let remainder = if *b == 0 { *a } else { a.wrapping_rem(*b) };
            return Ok(Self(Repr::Small(remainder, *bits)));
        }
        if self.is_infinite() || other.is_infinite() {
            return self.multiply(other);
        }
        let Some([_, (b, b_exponent)]) = self.nonzero_parts(other) else {
            return Ok(self.clone());
        };
        let times = self.divide(other)?.to_float().trunc().to_int().value();
        let whole = Self::rounded(times * b, b_exponent, self.bits())?;
        self.add_with_precision(&whole.negated(), self.bits())
    }

    /// Rounds down to an integer.
    pub(crate) fn floor(&self) -> Eval<Self> {
        self.round_to_integer(Float::floor)
    }

    /// Rounds up to an integer.
    pub(crate) fn ceil(&self) -> Eval<Self> {
        self.round_to_integer(Float::ceil)
    }

    fn add_with_precision(&self, other: &Self, bits: u16) -> Eval<Self> {
        if let Some(sum) = self.small_fast_path(other, bits, i64::checked_add) {
            return Ok(sum);
        }
        let both_special = matches!((&self.0, &other.0), (Repr::Special(_), Repr::Special(_)));
        match (self.parts(), other.parts()) {
            (Some((a, a_exponent)), Some((b, b_exponent))) if !both_special => {
                let exponent = a_exponent.min(b_exponent);
                let sum =
                    (a << a_exponent.abs_diff(exponent)) + (b << b_exponent.abs_diff(exponent));
                Self::rounded(sum, exponent, bits)
            }
            _ => Self::from_signs(self.sign() + other.sign(), bits),
        }
    }

    fn round_to_integer(&self, round: fn(&Float) -> Float) -> Eval<Self> {
        match &self.0 {
            Repr::Big(big, bits) => Self::rounded(round(big).to_int().value(), 0, *bits),
            Repr::Special(special) if special.is_finite() => Ok(0.into()),
            _ => Ok(self.clone()),
        }
    }

    /// Computes the result in `i64`, if both operands and the result fit. A result of zero is left
    /// to the slow path, because it may have to be `-0`.
    fn small_fast_path(
        &self,
        other: &Self,
        bits: u16,
        apply: fn(i64, i64) -> Option<i64>,
    ) -> Option<Self> {
        match (&self.0, &other.0) {
            (Repr::Small(a, _), Repr::Small(b, _)) if bits >= COUNT_BITS => {
                let result = apply(*a, *b).filter(|&result| result != 0)?;
                Some(Self(Repr::Small(result, bits)))
            }
            _ => None,
        }
    }

    /// Converts the `result` of an operation on the operands' [`Number::sign`]s, which is a zero,
    /// an infinity or NaN.
    fn from_signs(result: f64, bits: u16) -> Eval<Self> {
        Ok(match Self::from_f64(result)? {
            Self(Repr::Small(small, _)) => Self(Repr::Small(small, bits)),
            special => special,
        })
    }

    /// `1.0` or `-1.0` for an ordinary number; a zero or an infinity as itself. If either operand
    /// is a zero or an infinity, `f64` arithmetic on these gives the right product or quotient.
    fn sign(&self) -> f64 {
        match self.0 {
            Repr::Special(special) => special,
            Repr::Small(0, _) => 0.0,
            _ if self.is_negative() => -1.0,
            _ => 1.0,
        }
    }

    fn nonzero_parts(&self, other: &Self) -> Option<[(IBig, isize); 2]> {
        let parts = [self.parts()?, other.parts()?];
        parts
            .iter()
            .all(|(significand, _)| !significand.is_zero())
            .then_some(parts)
    }
}
