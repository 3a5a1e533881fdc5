//! Translates Terraform's regular expressions (RE2 syntax) into the syntax of the `regex` crate.

use super::call::invalid;
use super::scan::{take, take_any, take_while};
use crate::{Eval, Fault};

/// RE2's limit on a counted repetition.
const MAX_REPEAT: usize = 1000;

/// A translated pattern.
pub(super) struct Pattern {
    pub(super) text: String,
    /// An estimate of the work for each byte searched, to count towards the step limit.
    pub(super) cost: usize,
}

/// What an escape, or a character in a class, stands for.
enum Atom {
    Character(char),
    Class(String),
}

/// Translates `pattern`. It does not find every error; the `regex` crate finds the rest when it
/// compiles the result.
pub(super) fn translate(pattern: &str) -> Eval<Pattern> {
    let (mut rest, mut text) = (pattern, String::new());
    let (mut repeats, mut after_repeat) = (1_usize, false);
    while let Some(character) = take_any(&mut rest) {
        let mut is_repeat = matches!(character, '*' | '+' | '?');
        match character {
            '\\' if take(&mut rest, 'Q') => {
                let quoted;
                (quoted, rest) = rest.split_once("\\E").unwrap_or((rest, ""));
                text.push_str(&regex::escape(quoted));
            }
            '\\' if take(&mut rest, 'b') => text.push_str(r"(?-u:\b)"),
            '\\' if take(&mut rest, 'B') => text.push_str(r"(?-u:\B)"),
            '\\' if rest.starts_with(['A', 'z']) => text.push('\\'),
            '\\' => escape(&mut rest)?.write(&mut text),
            '[' => class(&mut rest, &mut text)?,
            '(' if take(&mut rest, '?') => {
                check_group(rest)?;
                text.push_str("(?");
            }
            '{' => match repeat_bounds(&mut rest)? {
                Some((bounds, most)) => {
                    text.extend(["{", bounds, "}"]);
                    (repeats, is_repeat) = (repeats.saturating_mul(most.max(1)), true);
                }
                None => text.push_str(r"\{"),
            },
            _ => text.push(character),
        }
        if is_repeat && after_repeat {
            return invalid("the pattern repeats a repetition");
        }
        if is_repeat && take(&mut rest, '?') {
            text.push('?');
        }
        after_repeat = is_repeat;
    }
    Ok(Pattern {
        text,
        cost: pattern.len() + repeats.min(MAX_REPEAT),
    })
}

/// Refuses look-around and the flags that RE2 lacks, given what follows `(?`.
fn check_group(mut rest: &str) -> Eval<()> {
    let is_named =
        rest.starts_with("P<") || (rest.starts_with('<') && !rest[1..].starts_with(['=', '!']));
    take_while(&mut rest, |flag| "imsU-".contains(flag));
    if is_named || rest.starts_with([':', ')']) {
        Ok(())
    } else {
        invalid("the pattern has a kind of group that RE2 lacks")
    }
}

/// Reads the rest of a repetition such as `{2,5}`, and returns the text `2,5` and the larger bound.
/// Returns `None` if the `{` is a literal character, as in `a{b`.
fn repeat_bounds<'a>(rest: &mut &'a str) -> Eval<Option<(&'a str, usize)>> {
    let mut after = *rest;
    let bounds = take_while(&mut after, |next| next.is_ascii_digit() || next == ',');
    let (least, most) = bounds.split_once(',').unwrap_or((bounds, ""));
    let count = |digits: &str| {
        let is_number = digits == "0"
            || !(digits.is_empty() || digits.starts_with('0') || digits.contains(','));
        is_number.then(|| digits.parse().unwrap_or(usize::MAX))
    };
    let counts = count(least).zip(count(if most.is_empty() { least } else { most }));
    match counts.filter(|_| take(&mut after, '}')) {
        Some((least, most)) if least > most || most > MAX_REPEAT => {
            invalid("the pattern has an invalid repeat count")
        }
        Some((_, most)) => {
            *rest = after;
            Ok(Some((bounds, most)))
        }
        None => Ok(None),
    }
}

/// Translates what follows a `[`.
fn class(rest: &mut &str, text: &mut String) -> Eval<()> {
    text.push_str(if take(rest, '^') { "[^" } else { "[" });
    loop {
        let atom = class_atom(rest)?;
        atom.write(text);
        if matches!(atom, Atom::Character(_)) && !rest.starts_with("-]") && take(rest, '-') {
            text.push('-');
            class_atom(rest)?.write(text);
        }
        if take(rest, ']') {
            text.push(']');
            return Ok(());
        }
    }
}

fn class_atom(rest: &mut &str) -> Eval<Atom> {
    if let Some(mut after) = rest.strip_prefix("[:") {
        let name = take_while(&mut after, |next| next.is_ascii_lowercase() || next == '^');
        if let Some(after) = after.strip_prefix(":]") {
            *rest = after;
            return Ok(Atom::Class(format!("[:{name}:]")));
        }
    }
    match take_any(rest) {
        Some('\\') => escape(rest),
        Some(character) => Ok(Atom::Character(character)),
        None => invalid("the pattern lacks a closing `]`"),
    }
}

/// Reads what follows a backslash. Unlike the `regex` crate's, RE2's `\d`, `\s` and `\w` are ASCII.
fn escape(rest: &mut &str) -> Eval<Atom> {
    let invalid = || Fault::invalid("the pattern has an invalid escape");
    let letter = take_any(rest).ok_or_else(invalid)?;
    let negation = if letter.is_ascii_uppercase() { "^" } else { "" };
    let class = |members: &str| Ok(Atom::Class(format!("[{negation}{members}]")));
    let is_octal = |digit: char| digit.is_digit(8);
    let code = match letter {
        'd' | 'D' => return class("0-9"),
        's' | 'S' => return class(r"\t\n\f\r "),
        'w' | 'W' => return class("0-9A-Za-z_"),
        'p' | 'P' => {
            let name = argument(rest, 1).ok_or_else(invalid)?;
            return match name.strip_prefix('^') {
                Some(name) => class(&format!(r"\P{{{name}}}")),
                None => class(&format!(r"\p{{{name}}}")),
            };
        }
        'x' => argument(rest, 2).and_then(|digits| u32::from_str_radix(digits, 16).ok()),
        '0'..='7' if letter == '0' || rest.starts_with(is_octal) => {
            let digits: String = rest
                .chars()
                .take(2)
                .take_while(|&digit| is_octal(digit))
                .collect();
            *rest = &rest[digits.len()..];
            u32::from_str_radix(&format!("{letter}{digits}"), 8).ok()
        }
        'a' => Some(0x07),
        'f' => Some(0x0C),
        'n' => Some(0x0A),
        'r' => Some(0x0D),
        't' => Some(0x09),
        'v' => Some(0x0B),
        _ => (letter.is_ascii() && !letter.is_ascii_alphanumeric()).then_some(letter.into()),
    };
    code.and_then(char::from_u32)
        .map(Atom::Character)
        .ok_or_else(invalid)
}

/// Reads the argument of an escape: the text in braces, as in `\x{1F600}`, or else the next
/// `length` bytes, as in `\x41`.
fn argument<'a>(rest: &mut &'a str, length: usize) -> Option<&'a str> {
    let argument;
    (argument, *rest) = if take(rest, '{') {
        rest.split_once('}')?
    } else {
        rest.split_at_checked(length)?
    };
    Some(argument)
}

impl Atom {
    fn write(&self, text: &mut String) {
        match self {
            Self::Character(character) => {
                text.push_str(&regex::escape(character.encode_utf8(&mut [0; 4])));
            }
            Self::Class(class) => text.push_str(class),
        }
    }
}
