//! The decimal digits of a number, and the ways to lay them out.

use dashu_int::UBig;
use dashu_int::ops::BitTest;

/// `0.digits × 10^point`, with no zero at either end of the digits.
#[derive(Clone, Debug, Default)]
pub(crate) struct Decimal {
    digits: Vec<u8>,
    point: isize,
}

impl Decimal {
    /// `significand × 2^exponent`, exactly.
    pub(super) fn exact(significand: UBig, exponent: isize) -> Self {
        if significand.is_zero() {
            return Self::default();
        }
        let scaled = match usize::try_from(exponent) {
            Ok(exponent) => significand << exponent,
            Err(_) => significand * UBig::from(5_u8).pow(exponent.unsigned_abs()),
        };
        let digits = scaled.to_string().into_bytes();
        let (count, point) = (digits.len(), digits.len().cast_signed() + exponent.min(0));
        Self { digits, point }.cut(count, false)
    }

    /// The shortest decimal that still rounds to `significand × 2^exponent` at a precision of
    /// `bits`, as Go's `big.Float` prints it.
    pub(super) fn shortest(significand: UBig, exponent: isize, bits: usize) -> Self {
        if significand.is_zero() {
            return Self::default();
        }
        let shift = (bits + 1).saturating_sub(significand.bit_len());
        let halves = significand << shift;
        let bounds_are_inclusive = !halves.bit(1);
        let [lower, exact, upper] = [&halves - UBig::ONE, halves.clone(), halves + UBig::ONE]
            .map(|halves| Self::exact(halves, exponent - shift.cast_signed()));
        for count in 1..=exact.digits.len() {
            let [low, digit, high] =
                [&lower, &exact, &upper].map(|decimal| decimal.digit(count - 1));
            let may_round_down =
                low != digit || (bounds_are_inclusive && count == lower.digits.len());
            let stays_below =
                bounds_are_inclusive || digit + 1 < high || count < upper.digits.len();
            match (may_round_down, digit != high && stays_below) {
                (true, true) => return exact.rounded(count),
                (false, false) => {}
                (_, round_up) => return exact.cut(count, round_up),
            }
        }
        exact
    }

    /// Formats all the digits, with no exponent: `1500`, `0.25`.
    pub(crate) fn plain(self) -> String {
        let places = self.digits.len().cast_signed() - self.point;
        self.fixed(places.try_into().unwrap_or(0))
    }

    /// Rounded to `places` after the point, as `%f`.
    pub(crate) fn fixed(self, places: usize) -> String {
        let kept = usize::try_from(self.point + places.cast_signed());
        let rounded = kept.map(|kept| self.rounded(kept)).unwrap_or_default();
        let point = rounded.point;
        let digit = |at: isize| usize::try_from(at).map_or('0', |at| rounded.digit(at).into());
        let mut text: String = (point.min(1) - 1..point).map(digit).collect();
        if places > 0 {
            text.push('.');
            text.extend((point..point + places.cast_signed()).map(digit));
        }
        text
    }

    /// Formats as `%e` does, with `places` digits after the point: `1.50e+03`.
    pub(crate) fn scientific(self, places: usize) -> String {
        let rounded = self.rounded(places + 1);
        let exponent = rounded.exponent();
        let mantissa = Self {
            point: 1,
            ..rounded
        }
        .fixed(places);
        format!("{mantissa}e{exponent:+03}")
    }

    /// Formats as `%g` does: at most `significant` digits, with an exponent only if the number is
    /// very large or very small.
    pub(crate) fn general(self, significant: Option<usize>) -> String {
        let significant = significant.map(|count| count.max(1));
        let rounded = self.rounded(significant.unwrap_or(usize::MAX));
        let count = rounded.digits.len();
        if (-4..significant.unwrap_or(6).cast_signed()).contains(&rounded.exponent()) {
            rounded.plain()
        } else {
            rounded.scientific(count - 1)
        }
    }

    fn exponent(&self) -> isize {
        if self.digits.is_empty() {
            0
        } else {
            self.point - 1
        }
    }

    fn digit(&self, index: usize) -> u8 {
        self.digits.get(index).copied().unwrap_or(b'0')
    }

    /// Rounds to `count` significant digits, half to even.
    fn rounded(self, count: usize) -> Self {
        let round_up = match self.digits.get(count..) {
            Some([b'5']) => count > 0 && self.digit(count - 1) % 2 == 1,
            _ => self.digit(count) >= b'5',
        };
        self.cut(count, round_up)
    }

    /// Keeps the first `count` digits, and adds one to the last of them if `round_up` is set.
    fn cut(mut self, count: usize, round_up: bool) -> Self {
        self.digits.truncate(count);
        let dropped_digit = if round_up { b'9' } else { b'0' };
        while self
            .digits
            .pop_if(|digit| *digit == dropped_digit)
            .is_some()
        {}
        match (self.digits.last_mut(), round_up) {
            (Some(last), true) => *last += 1,
            (None, true) => (self.digits, self.point) = (vec![b'1'], self.point + 1),
            (None, false) => self.point = 0,
            (Some(_), false) => {}
        }
        self
    }
}
