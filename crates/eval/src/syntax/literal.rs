//! The values of names, strings and numbers.

use std::borrow::Cow;
use std::ops::Range;

use super::error::{Parsed, RawError};
use crate::{Number, Text, value};

/// `text` in NFC, the form in which Terraform holds every string.
pub(super) fn normalized(text: &str) -> Text {
    value::normalized(text).into()
}

/// Parses the number `text`, whose syntax is already checked. `range` locates any error.
pub(super) fn number(text: &str, range: Range<usize>) -> Parsed<Number> {
    // The time to read a number grows with its exponent, not with its length.
    let exponent = text
        .split_once(['e', 'E'])
        .map_or("", |(_, exponent)| exponent);
    if exponent.trim_start_matches(['+', '-', '0']).len() > 3 {
        return Err(RawError::limit(range, "3 digits in an exponent"));
    }
    Number::parse(text).ok_or_else(|| RawError::limit(range, "about 4900 digits in a number"))
}

/// The character that the backslash escape at the start of `text` stands for, and its length.
pub(super) fn escape(text: &str) -> Option<(char, usize)> {
    let code_point = |length| {
        let digits = text.get(2..length).filter(|hex| !hex.starts_with('+'))?;
        let code = u32::from_str_radix(digits, 16).ok()?;
        Some((char::from_u32(code)?, length))
    };
    match text.as_bytes().get(1)? {
        b'n' => Some(('\n', 2)),
        b'r' => Some(('\r', 2)),
        b't' => Some(('\t', 2)),
        b'"' => Some(('"', 2)),
        b'\\' => Some(('\\', 2)),
        b'u' => code_point(6),
        b'U' => code_point(10),
        _ => None,
    }
}

/// Literal template text with `$${` and `%%{` decoded, and backslash escapes too if it is `quoted`.
pub(super) fn unescaped(raw: &str, quoted: bool) -> Cow<'_, str> {
    let mut decoded = String::new();
    let mut copied = 0;
    for at in memchr::memchr3_iter(b'\\', b'$', b'%', raw.as_bytes()) {
        let replacement = match raw.as_bytes()[at..] {
            _ if at < copied => None,
            [b'\\', ..] if quoted => escape(&raw[at..]),
            [b'$', b'$', b'{', ..] => Some(('$', 2)),
            [b'%', b'%', b'{', ..] => Some(('%', 2)),
            _ => None,
        };
        if let Some((character, length)) = replacement {
            decoded.push_str(&raw[copied..at]);
            decoded.push(character);
            copied = at + length;
        }
    }
    if copied == 0 {
        raw.into()
    } else {
        (decoded + &raw[copied..]).into()
    }
}
