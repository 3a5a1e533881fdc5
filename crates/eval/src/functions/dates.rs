//! Functions on dates and times.

use time::Duration;

use super::call::{Call, invalid};
use super::scan::{take, take_any, take_quoted, take_while};
use super::signature::{Function, NUMBER, STRING, function};
use super::timestamp::Timestamp;
use crate::{Eval, Fault, Type};

/// How many digits of a duration's fraction are read. Later ones are far below a nanosecond.
const MAX_FRACTION_DIGITS: usize = 18;

pub(super) const FUNCTIONS: &[Function] = &[
    function("formatdate", &[STRING, STRING], STRING, formatdate),
    function("timeadd", &[STRING, STRING], STRING, timeadd),
    function("timecmp", &[STRING, STRING], NUMBER, timecmp),
];

fn timestamp(text: &str) -> Eval<Timestamp> {
    Timestamp::parse(text).ok_or_else(|| Fault::invalid("an RFC 3339 timestamp is required"))
}

fn timecmp(call: &Call<'_>) -> Eval {
    // Unlike the other date functions, Terraform's `timecmp` also accepts a one-digit hour, and a
    // comma before the fraction.
    let lenient = |text: &str| {
        let text = text.replace(',', ".");
        timestamp(&text).or_else(|_| timestamp(&text.replace('T', "T0")))
    };
    Ok((lenient(call.text(0))?.cmp(&lenient(call.text(1))?) as i64).into())
}

fn timeadd(call: &Call<'_>) -> Eval {
    let start = timestamp(call.text(0))?;
    let duration =
        duration(call.text(1)).ok_or_else(|| Fault::invalid("the duration is malformed"))?;
    Ok(
        match start.0.checked_add(duration).filter(|end| end.year() >= 0) {
            Some(end) => Timestamp(end).to_string().into(),
            None => call.unknown_because("the time is outside the years 0 to 9999", Type::String),
        },
    )
}

/// Reads a duration such as `-1h30.5m`.
fn duration(text: &str) -> Option<Duration> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    let mut total = 0_i128;
    if rest == "0" {
        return Some(Duration::ZERO);
    }
    loop {
        let is_digit = |character: char| character.is_ascii_digit();
        let whole = take_while(&mut rest, is_digit);
        let fraction = if take(&mut rest, '.') {
            take_while(&mut rest, is_digit)
        } else {
            ""
        };
        let fraction = &fraction[..fraction.len().min(MAX_FRACTION_DIGITS)];
        let unit = match take_while(&mut rest, |next| next != '.' && !is_digit(next)) {
            "ns" => Duration::NANOSECOND,
            "us" | "\u{b5}s" | "\u{3bc}s" => Duration::MICROSECOND,
            "ms" => Duration::MILLISECOND,
            "s" => Duration::SECOND,
            "m" => Duration::MINUTE,
            "h" => Duration::HOUR,
            _ => return None,
        };
        let scaled = [whole, fraction]
            .concat()
            .parse::<i128>()
            .ok()?
            .checked_mul(unit.whole_nanoseconds())?;
        total = total.checked_add(scaled / 10_i128.pow(fraction.len().try_into().ok()?))?;
        if rest.is_empty() {
            let signed = if text.starts_with('-') { -total } else { total };
            return signed.try_into().ok().map(Duration::nanoseconds);
        }
    }
}

fn formatdate(call: &Call<'_>) -> Eval {
    let (mut rest, time) = (call.text(0), timestamp(call.text(1))?);
    let mut text = String::new();
    while let Some(character) = take_any(&mut rest) {
        match character {
            '\'' if take(&mut rest, '\'') => text.push('\''),
            '\'' => match take_quoted(&mut rest, '\'') {
                Some(literal) => text.push_str(&literal),
                None => return invalid("the format lacks a closing quote"),
            },
            letter if letter.is_ascii_alphabetic() => {
                let count = 1 + take_while(&mut rest, |next| next == letter).len();
                text.push_str(&field(time, letter, count)?);
            }
            _ => text.push(character),
        }
    }
    Ok(text.into())
}

/// Formats `time` for the verb made of `count` repeats of `letter`, such as `YYYY`.
fn field(time: Timestamp, letter: char, count: usize) -> Eval<String> {
    let moment = time.0;
    let padded = |number: u8| format!("{number:0count$}");
    let name = |name: String| {
        if count == 3 {
            format!("{name:.3}")
        } else {
            name
        }
    };
    let half = if moment.hour() < 12 { "am" } else { "pm" };
    Ok(match (letter, count) {
        ('Y', 2) => format!("{:02}", moment.year() % 100),
        ('Y', 4) => format!("{:04}", moment.year()),
        ('M', 1 | 2) => padded(moment.month().into()),
        ('M', 3 | 4) => name(moment.month().to_string()),
        ('D', 1 | 2) => padded(moment.day()),
        ('E', 3 | 4) => name(moment.weekday().to_string()),
        ('h', 1 | 2) => padded(moment.hour()),
        ('H', 1 | 2) => padded((moment.hour() + 11) % 12 + 1),
        ('A', 2) => half.to_uppercase(),
        ('a', 2) => half.into(),
        ('m', 1 | 2) => padded(moment.minute()),
        ('s', 1 | 2) => padded(moment.second()),
        ('Z', 1) => time.zone(":", Some("Z")),
        ('Z', 3) => time.zone("", Some("UTC")),
        ('Z', 4) => time.zone("", None),
        ('Z', 5) => time.zone(":", None),
        _ => return invalid("the format has an invalid verb"),
    })
}
