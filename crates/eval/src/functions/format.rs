//! `format` and `formatlist`.

use dashu_int::ops::UnsignedAbs;

use super::call::{Call, big_integer_of, invalid, number_of, string_list};
use super::json;
use super::scan::{take, take_any, take_while};
use super::signature::{ANY, Function, STRING, STRINGS, function};
use super::strings::graphemes;
use crate::value::{TextBuilder, check_length, check_weight, to_primitive};
use crate::{Eval, Fault, Kind, Number, Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("format", &[STRING], STRING, |call| {
        format(call, &call.arguments[1..])
    })
    .variadic(ANY.nullable().allow_unknown()),
    function("formatlist", &[STRING], STRINGS, formatlist).variadic(ANY.nullable().allow_unknown()),
];

fn formatlist(call: &Call<'_>) -> Eval {
    let arguments = &call.arguments[1..];
    let blocks = |argument: &&Value| {
        argument.may_be_unknown_sequence() || argument.unorderable_member().is_some()
    };
    if let Some(blocker) = arguments.iter().find(blocks) {
        return Ok(call.unknown_from(blocker, Type::List(Type::String.into())));
    }
    let mut lengths = arguments
        .iter()
        .filter_map(Value::as_sequence)
        .map(<[_]>::len);
    let count = lengths.next().unwrap_or(1);
    if lengths.any(|length| length != count) {
        return invalid("the lists must be of one length");
    }
    let mut weight = 0;
    let row = |index: usize| {
        let argument = |argument: &Value| {
            argument
                .as_sequence()
                .map_or(argument, |members| &members[index])
                .clone()
        };
        let formatted = format(call, &arguments.iter().map(argument).collect::<Vec<_>>())?;
        weight += formatted.weight();
        check_weight(weight)?;
        call.context.spend(call[0].weight() + arguments.len())?;
        Ok(formatted)
    };
    Ok(string_list((0..count).map(row).collect::<Eval<Vec<_>>>()?))
}

fn format(call: &Call<'_>, arguments: &[Value]) -> Eval {
    let mut text = TextBuilder::default();
    let mut rest = call.text(0);
    let (mut position, mut highest) = (0, 0);
    while let Some((literal, after)) = rest.split_once('%') {
        text.push_str(literal)?;
        if let Some(after) = after.strip_prefix('%') {
            text.push_str("%")?;
            rest = after;
            continue;
        }
        rest = after;
        let verb = Verb::parse(&mut rest)?;
        position = verb.position.unwrap_or(position + 1);
        highest = highest.max(position);
        let Some(argument) = position
            .checked_sub(1)
            .and_then(|index| arguments.get(index))
        else {
            return invalid("there are too few arguments for the format");
        };
        call.context.spend(argument.weight())?;
        if argument.is_wholly_known() {
            text.push_str(&verb.render(argument)?)?;
        } else if verb.is_plain_string_verb(argument) {
            text.push(argument)?;
        } else {
            text.push(&call.unknown_from(argument, Type::String))?;
        }
    }
    if highest < arguments.len() {
        return invalid("there are too many arguments for the format");
    }
    text.push_str(rest)?;
    Ok(text.finish())
}

/// `%[flags][width][.precision][[position]]letter`
struct Verb<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    position: Option<usize>,
    letter: char,
}

impl<'a> Verb<'a> {
    /// Reads what follows a `%`, and moves `rest` past it.
    fn parse(rest: &mut &'a str) -> Eval<Self> {
        let malformed = || Fault::invalid("the format is malformed");
        let flags = take_while(rest, |flag| "0#-+ ".contains(flag));
        let width = take_number(rest);
        let precision = take(rest, '.').then(|| take_number(rest));
        let position = take(rest, '[').then(|| take_number(rest));
        if position.is_some() && !take(rest, ']') {
            return Err(malformed());
        }
        let letter = take_any(rest).ok_or_else(malformed)?;
        check_length(width.max(precision.unwrap_or(0)))?;
        Ok(Self {
            flags,
            width,
            precision,
            position,
            letter,
        })
    }

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    /// Whether the verb inserts the unknown `argument` unchanged, as `"${argument}"` would. That is
    /// a bare `%s`, or a bare `%v` with a string.
    fn is_plain_string_verb(&self, argument: &Value) -> bool {
        let as_string = self.letter == 's' || (self.letter == 'v' && argument.ty() == Type::String);
        as_string && self.flags.is_empty() && self.width == 0 && self.precision.is_none()
    }

    fn render(&self, argument: &Value) -> Eval<String> {
        let number = || number_of(&to_primitive(argument, &Type::Number)?).cloned();
        let text = match (self.letter, argument.kind()) {
            ('v', Kind::String(text)) if !self.has('#') => text.to_string(),
            ('v', Kind::Number(number)) if !self.has('#') && number.is_infinite() => {
                number.to_string()
            }
            ('v', Kind::Number(number)) if !self.has('#') => {
                let sign = if number.is_negative() { "-" } else { "" };
                format!("{sign}{}", number.shortest_digits().general(None))
            }
            ('v', _) => json::encode(argument)?,
            (_, Kind::Null(_)) => return invalid("a null cannot be formatted"),
            ('t', _) => return json::encode(&to_primitive(argument, &Type::Bool)?),
            ('b' | 'd' | 'o' | 'x' | 'X', _) => return self.integer(&number()?),
            ('e' | 'E' | 'f' | 'g' | 'G', _) => return Ok(self.fraction(&number()?)),
            ('s' | 'q', _) => {
                let text = to_primitive(argument, &Type::String)?;
                let limit = self
                    .precision
                    .filter(|&limit| limit > 0)
                    .unwrap_or(usize::MAX);
                let text: String = graphemes(text.as_str().unwrap_or_default())
                    .take(limit)
                    .collect();
                if self.letter == 'q' {
                    json::encode(&text.into())?
                } else {
                    text
                }
            }
            _ => return invalid("the format has an unsupported verb"),
        };
        let filler = if self.has('0') { "0" } else { " " };
        let padding = filler.repeat(self.width.saturating_sub(graphemes(&text).count()));
        Ok(if self.has('-') {
            text + &padding
        } else {
            padding + &text
        })
    }

    fn integer(&self, number: &Number) -> Eval<String> {
        let integer = big_integer_of(number)?;
        if integer.is_zero() && self.precision == Some(0) {
            return Ok(String::new());
        }
        let sign = self.sign(number.is_negative() && !integer.is_zero());
        let magnitude = integer.unsigned_abs();
        let (prefix, digits) = match self.letter {
            'b' => ("0b", format!("{magnitude:b}")),
            'o' => ("0", format!("{magnitude:o}")),
            'x' => ("0x", format!("{magnitude:x}")),
            'X' => ("0X", format!("{magnitude:X}")),
            _ => ("", magnitude.to_string()),
        };
        let lead = [sign, if self.has('#') { prefix } else { "" }].concat();
        let zeros = "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len()));
        let pads_with_zeros = self.has('0') && !self.has('-') && self.precision.is_none();
        Ok(self.pad_number(&lead, &(zeros + &digits), pads_with_zeros))
    }

    fn fraction(&self, number: &Number) -> String {
        let sign = self.sign(number.is_negative());
        if number.is_infinite() {
            return self.pad_number(if sign.is_empty() { "+" } else { sign }, "Inf", false);
        }
        let digits = number.exact_digits();
        let mut digits = match (self.letter, self.precision) {
            ('e' | 'E', places) => digits.scientific(places.unwrap_or(6)),
            ('f', places) => digits.fixed(places.unwrap_or(6)),
            (_, None) => number.shortest_digits().general(None),
            (_, significant) => digits.general(significant),
        };
        if self.letter.is_ascii_uppercase() {
            digits.make_ascii_uppercase();
        }
        self.pad_number(sign, &digits, self.has('0'))
    }

    fn sign(&self, negative: bool) -> &'static str {
        let asked = ["+", " "]
            .into_iter()
            .find(|sign| self.flags.contains(sign));
        if negative {
            "-"
        } else {
            asked.unwrap_or_default()
        }
    }

    fn pad_number(&self, lead: &str, digits: &str, with_zeros: bool) -> String {
        let missing = self.width.saturating_sub(lead.len() + digits.len());
        if with_zeros {
            [lead, &"0".repeat(missing), digits].concat()
        } else if self.has('-') {
            [lead, digits, &" ".repeat(missing)].concat()
        } else {
            [&" ".repeat(missing), lead, digits].concat()
        }
    }
}

fn take_number(rest: &mut &str) -> usize {
    match take_while(rest, |digit| digit.is_ascii_digit()) {
        "" => 0,
        digits => digits.parse().unwrap_or(usize::MAX),
    }
}
