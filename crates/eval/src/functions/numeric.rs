//! Functions on numbers.

use std::cmp::Ordering;
use std::f64::consts::SQRT_2;

use dashu_int::IBig;

use super::call::{Call, invalid, number_of, sequence_of};
use super::signature::{ANY, Function, NUMBER, function};
use crate::{Eval, Fault, Limit, Number, Type, Value};

/// The most digits that `parseint` reads. More would exceed the range of [`Number`] in any base.
const MAX_DIGITS: usize = 1 << 14;

pub(super) const FUNCTIONS: &[Function] = &[
    function("abs", &[NUMBER], NUMBER, abs),
    function("ceil", &[NUMBER], NUMBER, |call| {
        Ok(call.number(0)?.ceil()?.into())
    }),
    function("floor", &[NUMBER], NUMBER, |call| {
        Ok(call.number(0)?.floor()?.into())
    }),
    function("log", &[NUMBER, NUMBER], NUMBER, log),
    function("max", &[NUMBER], NUMBER, |call| {
        min_or_max(call, Ordering::Greater)
    })
    .variadic(NUMBER),
    function("min", &[NUMBER], NUMBER, |call| {
        min_or_max(call, Ordering::Less)
    })
    .variadic(NUMBER),
    function("parseint", &[ANY, NUMBER], NUMBER, parseint),
    function("pow", &[NUMBER, NUMBER], NUMBER, pow),
    function("signum", &[NUMBER], NUMBER, |call| {
        Ok(call.integer(0)?.signum().into())
    }),
    function("sum", &[ANY], NUMBER, sum),
];

fn abs(call: &Call<'_>) -> Eval {
    let number = call.number(0)?;
    Ok(if number.is_negative() {
        number.negated().into()
    } else {
        call[0].clone()
    })
}

fn min_or_max(call: &Call<'_>, wanted: Ordering) -> Eval {
    let mut best = &call[0];
    for argument in call.arguments {
        if number_of(argument)?.cmp(number_of(best)?) == wanted {
            best = argument;
        }
    }
    Ok(best.clone())
}

fn sum(call: &Call<'_>) -> Eval {
    let mut terms = sequence_of(&call[0])?.iter().map(|member| {
        let number = call.convert(member, &Type::Number)?;
        number_of(&number).cloned()
    });
    let first = terms
        .next()
        .unwrap_or_else(|| invalid("the list is empty"))?;
    terms
        .try_fold(first, |sum, term| sum.add(&term?))
        .map(Value::from)
}

fn parseint(call: &Call<'_>) -> Eval {
    let base = u32::try_from(call.integer(1)?)
        .ok()
        .filter(|base| (2..=62).contains(base));
    let (Some(text), Some(base)) = (call[0].as_str(), base) else {
        return invalid("a string and a base from 2 to 62 are required");
    };
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    if digits.len() > MAX_DIGITS {
        return Err(Limit::Size.into());
    }
    let digit = |character: char| {
        // Above base 36, case matters: `a` to `z` are 10 to 35, and `A` to `Z` are 36 to 61.
        let offset = if base > 36 && character.is_ascii_uppercase() {
            26
        } else {
            0
        };
        Some(character.to_digit(36)? + offset).filter(|&digit| digit < base)
    };
    let magnitude = digits.chars().try_fold(IBig::ZERO, |sum, character| {
        Some(sum * base + digit(character)?)
    });
    let magnitude = magnitude.filter(|_| !digits.is_empty());
    let magnitude = magnitude.ok_or_else(|| Fault::invalid("it is not a number in that base"))?;
    let integer = if text.starts_with('-') {
        -magnitude
    } else {
        magnitude
    };
    Ok(Number::from_integer(integer)?.into())
}

/// Evaluates `pow` only for an integer exponent or 0.5, where every machine gives the same digits.
/// Other powers are unknown.
fn pow(call: &Call<'_>) -> Eval {
    let base = call.number(0)?.to_f64();
    let exponent = call.number(1)?;
    let power = match exponent.to_i64() {
        Some(whole) => {
            let power = by_squaring(base, whole.unsigned_abs());
            Some(if whole < 0 { power.recip() } else { power })
                .filter(|result| (result.is_normal() && power.is_normal()) || base == 0.0)
        }
        None if base < 0.0 && exponent.to_integer().is_none() && !exponent.is_infinite() => {
            Some(f64::NAN)
        }
        None => (exponent.to_f64().to_bits() == 0.5_f64.to_bits()).then(|| base.sqrt()),
    };
    match power {
        Some(power) => Ok(Number::from_f64(power)?.into()),
        None => Ok(call.unknown_because(
            "the last digits of this `pow` depend on the machine",
            Type::Number,
        )),
    }
}

fn by_squaring(mut base: f64, mut exponent: u64) -> f64 {
    let mut power = 1.0;
    while exponent > 0 {
        if exponent % 2 == 1 {
            power *= base;
        }
        base *= base;
        exponent /= 2;
    }
    power
}

fn log(call: &Call<'_>) -> Eval {
    let ratio = ln(call.number(0)?.to_f64()) / ln(call.number(1)?.to_f64());
    Ok(Number::from_f64(ratio)?.into())
}

/// The natural logarithm by fdlibm's method, which Terraform uses. The platform's own may differ
/// in the last bit, and `ceil(log(n, 2))` would turn that into a whole bit of a prefix.
fn ln(x: f64) -> f64 {
    const LN_2_HIGH: f64 = f64::from_bits(0x3FE6_2E42_FEE0_0000);
    const LN_2_LOW: f64 = f64::from_bits(0x3DEA_39EF_3579_3C76);
    const ODD: [u64; 4] = [
        0x3FE5_5555_5555_5593,
        0x3FD2_4924_9422_9359,
        0x3FC7_4664_96CB_03DE,
        0x3FC2_F112_DF3E_5244,
    ];
    const EVEN: [u64; 3] = [
        0x3FD9_9999_9997_FA04,
        0x3FCC_71C5_1D8E_78AF,
        0x3FC3_9A09_D078_C69F,
    ];
    if !(x.is_finite() && x > 0.0) {
        return x.ln();
    }
    let (mut mantissa, mut twos) = (x, 0.0);
    while mantissa >= SQRT_2 {
        (mantissa, twos) = (mantissa / 2.0, twos + 1.0);
    }
    while mantissa < SQRT_2 / 2.0 {
        (mantissa, twos) = (mantissa * 2.0, twos - 1.0);
    }
    let excess = mantissa - 1.0;
    let ratio = excess / (2.0 + excess);
    let square = ratio * ratio;
    let fourth = square * square;
    let series = |terms: &[u64]| {
        terms
            .iter()
            .rev()
            .fold(0.0, |sum, &term| f64::from_bits(term) + fourth * sum)
    };
    let rest = square * series(&ODD) + fourth * series(&EVEN);
    let half = 0.5 * excess * excess;
    twos * LN_2_HIGH - ((half - (ratio * (half + rest) + twos * LN_2_LOW)) - excess)
}
