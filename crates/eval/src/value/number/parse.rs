//! Numbers from text.

use dashu_int::IBig;

use super::{LITERAL_BITS, MAX_EXPONENT, Number, Repr};
use crate::{Eval, Fault, Limit};

impl Number {
    /// Reads decimal text, with an optional sign, fraction and exponent.
    pub fn parse(text: &str) -> Option<Self> {
        Self::try_parse(text).ok()
    }

    /// Like [`Number::parse`], but returns [`Fault::Invalid`] for malformed text and
    /// [`Limit::Size`] for a number that is too large.
    pub(crate) fn try_parse(text: &str) -> Eval<Self> {
        let negative = text.starts_with('-');
        if let Some(small) = text.parse::<i64>().ok().filter(|&n| n != 0 || !negative) {
            return Ok(small.into());
        }
        let malformed = || Fault::invalid("a number is required");
        let text = text.strip_prefix(['+', '-']).unwrap_or(text);
        let signed = |number: Self| if negative { number.negated() } else { number };
        if matches!(text, "Inf" | "inf") {
            return Ok(signed(Self(Repr::Special(f64::INFINITY))));
        }
        let (mantissa, exponent) = text.split_once(['e', 'E', 'p', 'P']).unwrap_or((text, "0"));
        let exponent: i32 = exponent.parse().map_err(|_| malformed())?;
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = [whole, fraction].concat();
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(malformed());
        }
        if digits.len().max(exponent.unsigned_abs() as usize) > MAX_EXPONENT {
            return Err(Limit::Size.into());
        }
        let digits: IBig = digits.parse().map_err(|_| malformed())?;
        let point = -fraction.len().cast_signed();
        let twos = point + exponent as isize;
        let fives = if text.contains(['p', 'P']) {
            point
        } else {
            twos
        };
        let scale = IBig::from(5).pow(fives.unsigned_abs());
        let number = if fives < 0 {
            Self::quotient(digits, &scale, twos, LITERAL_BITS)
        } else {
            Self::rounded(digits * scale, twos, LITERAL_BITS)
        };
        number.map(signed)
    }
}
