//! What a YAML scalar without quotes means to Terraform, which mixes YAML 1.1 and 1.2.

use std::sync::LazyLock;

use regex::Regex;

use crate::functions::call::invalid;
use crate::functions::timestamp::Timestamp;
use crate::{Eval, Fault, Number, Value};

static TIMESTAMP: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let time = r"([0-9]{1,2}):([0-9]{1,2}):([0-9]{1,2})(?:[.,][0-9]+)?";
    let date = r"([0-9]{4})-([0-9]{1,2})-([0-9]{1,2})";
    Regex::new(&format!(
        "^{date}(?:([Tt]| +){time}(Z|[+-][0-9]{{2}}:[0-9]{{2}})?)?$"
    ))
    .ok()
});

pub(super) fn resolve(text: &str) -> Eval {
    Ok(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::null(),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            true.into()
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            false.into()
        }
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => {
            Number::from_f64(f64::INFINITY)?.into()
        }
        "-.inf" | "-.Inf" | "-.INF" => Number::from_f64(f64::NEG_INFINITY)?.into(),
        ".nan" | ".NaN" | ".NAN" => return invalid("YAML's NaN is not a number of Terraform"),
        _ if !text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) => {
            text.into()
        }
        _ => match number(text)? {
            Some(number) => number.into(),
            None => timestamp(text).map_or_else(|| text.into(), |time| time.to_string().into()),
        },
    })
}

fn number(text: &str) -> Eval<Option<Number>> {
    for (prefix, radix) in [("0x", 16), ("0o", 8)] {
        let digits = text.strip_prefix(prefix).unwrap_or_default();
        if !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix)) {
            return match u64::from_str_radix(digits, radix) {
                Ok(whole) => Number::from_integer(whole.into()).map(Some),
                Err(_) => invalid("a YAML integer is too large"),
            };
        }
    }
    if !text
        .bytes()
        .all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte))
    {
        return Ok(None);
    }
    match Number::try_parse(text) {
        Err(Fault::Invalid(_)) => Ok(None),
        number => number.map(Some),
    }
}

fn timestamp(text: &str) -> Option<Timestamp> {
    // Skip the regex unless this starts like `2024-`. Most scalars that start with a digit are IP
    // addresses or versions.
    text.as_bytes().get(4).filter(|&&byte| byte == b'-')?;
    let captures = TIMESTAMP.as_ref()?.captures(text)?;
    let field = |index: usize| captures.get(index).map_or("0", |found| found.as_str());
    let zone = captures.get(8).map(|found| found.as_str());
    // Terraform requires a zone after a `T` separator, and allows none otherwise.
    if matches!(field(4), "T" | "t") != zone.is_some() {
        return None;
    }
    let [year, month, day, hour, minute, second] = [1, 2, 3, 5, 6, 7].map(field);
    let zone = zone.unwrap_or("Z");
    Timestamp::parse(&format!(
        "{year}-{month:0>2}-{day:0>2}T{hour:0>2}:{minute:0>2}:{second:0>2}{zone}"
    ))
}
