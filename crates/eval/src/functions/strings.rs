//! Functions on strings.

use either::Either;
use unicode_segmentation::UnicodeSegmentation;

use super::call::{Call, string_list};
use super::regex;
use super::signature::{BOOL, Function, NUMBER, STRING, STRINGS, ValueSpec, function};
use crate::value::{TextBuilder, check_length, check_weight};
use crate::{Eval, Kind, Part, Shape, Type, Unknown, Value};

const ONE: &[ValueSpec] = &[STRING];
const TWO: &[ValueSpec] = &[STRING, STRING];
const SEARCHED: &[ValueSpec] = &[STRING.allow_unknown(), STRING];

pub(super) const FUNCTIONS: &[Function] = &[
    function("chomp", ONE, STRING, |call| {
        Ok(with_input_origin(
            call,
            call.text(0).trim_end_matches(['\r', '\n']),
        ))
    }),
    function("endswith", SEARCHED, BOOL, endswith),
    function("indent", &[NUMBER, STRING], STRING, indent),
    function(
        "join",
        &[STRING, STRINGS.allow_unknown_members()],
        STRING,
        join,
    )
    .variadic(STRINGS.allow_unknown_members()),
    function("lower", &[STRING.allow_unknown()], STRING, |call| {
        Ok(recase(&call[0], lower))
    }),
    function("replace", &[STRING, STRING, STRING], STRING, replace),
    function("split", TWO, STRINGS, split),
    function("startswith", SEARCHED, BOOL, startswith),
    function("strcontains", SEARCHED, BOOL, strcontains),
    function("strrev", ONE, STRING, |call| {
        Ok(graphemes(call.text(0)).rev().collect::<String>().into())
    }),
    function("substr", &[STRING, NUMBER, NUMBER], STRING, substr),
    function("title", ONE, STRING, title),
    function("trim", TWO, STRING, trim),
    function("trimprefix", TWO, STRING, |call| {
        Ok(stripped(call, call.text(0).strip_prefix(call.text(1))))
    }),
    function("trimspace", &[STRING.allow_unknown()], STRING, trimspace),
    function("trimsuffix", TWO, STRING, |call| {
        Ok(stripped(call, call.text(0).strip_suffix(call.text(1))))
    }),
    function("upper", &[STRING.allow_unknown()], STRING, |call| {
        Ok(recase(&call[0], upper))
    }),
];

/// The grapheme clusters of `text`, which Terraform counts as its characters.
pub(super) fn graphemes(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    if text.is_ascii() && !text.contains('\r') {
        Either::Left((0..text.len()).map(|at| &text[at..=at]))
    } else {
        Either::Right(text.graphemes(true))
    }
}

/// `text` with the origin of the first argument, for functions that only tidy a string:
/// `trimspace(var.size)` should still point at the value of `var.size`.
fn with_input_origin(call: &Call<'_>, text: &str) -> Value {
    call[0].recast(text)
}

fn stripped(call: &Call<'_>, rest: Option<&str>) -> Value {
    rest.map_or_else(|| call[0].clone(), Value::from)
}

/// Maps one character to one, like Go's `unicode.ToLower`, so `İ` becomes a plain `i`.
fn lower(letter: char) -> char {
    letter.to_lowercase().next().unwrap_or(letter)
}

/// Maps one character to one, like Go's `unicode.ToUpper`. So `ß` does not become `SS`, and `ᾳ`
/// becomes `ᾼ` and not `ΑΙ`.
fn upper(letter: char) -> char {
    let code = u32::from(letter);
    let mut capitals = letter.to_uppercase();
    let capital = match letter {
        'ᾀ'..='ᾯ' => char::from_u32(code | 8),
        'ᾳ' | 'ῃ' | 'ῳ' => char::from_u32(code + 9),
        _ if capitals.len() == 1 => capitals.next(),
        _ => None,
    };
    capital.unwrap_or(letter)
}

fn recase(value: &Value, change: fn(char) -> char) -> Value {
    let recased = |text: &str| text.chars().map(change).collect::<String>();
    let Some(unknown) = value.as_unknown() else {
        return value.recast(recased(value.as_str().unwrap_or_default()));
    };
    let part = |part: &Part| match part {
        Part::Known(text) => Part::Known(recased(text).into()),
        Part::Hole(hole) => Part::Hole(hole.with_case_changed().into()),
    };
    value.recast(match &unknown.shape {
        Shape::Text(parts) => {
            unknown.derive(Type::String, Shape::Text(parts.iter().map(part).collect()))
        }
        _ => unknown.with_case_changed().into(),
    })
}

fn title(call: &Call<'_>) -> Eval {
    let mut starts_word = true;
    let titled = call.text(0).chars().map(|letter| {
        let titled = match letter {
            'ა'..='ჿ' => letter,
            _ if !starts_word => letter,
            'Ǆ'..='ǆ' => 'ǅ',
            'Ǉ'..='ǉ' => 'ǈ',
            'Ǌ'..='ǌ' => 'ǋ',
            'Ǳ'..='ǳ' => 'ǲ',
            _ => upper(letter),
        };
        let is_punctuation = letter.is_ascii() && !letter.is_ascii_alphanumeric() && letter != '_';
        starts_word = is_punctuation || letter.is_whitespace();
        titled
    });
    Ok(with_input_origin(call, &titled.collect::<String>()))
}

fn trim(call: &Call<'_>) -> Eval {
    call.context
        .spend(call[0].weight().saturating_mul(call[1].weight()))?;
    Ok(with_input_origin(
        call,
        call.text(0)
            .trim_matches(|character| call.text(1).contains(character)),
    ))
}

fn trimspace(call: &Call<'_>) -> Eval {
    let Some(unknown) = call[0].as_unknown() else {
        return Ok(with_input_origin(call, call.text(0).trim()));
    };
    let mut parts = unknown.parts().to_vec();
    let trim_known = |part: Option<&mut Part>, trim: fn(&str) -> &str| {
        if let Some(Part::Known(text)) = part {
            *text = trim(text).into();
        }
    };
    trim_known(parts.first_mut(), str::trim_start);
    trim_known(parts.last_mut(), str::trim_end);
    parts.retain(|part| part.as_known() != Some(""));
    // An id has no leading or trailing whitespace, but any other unknown part may have.
    let is_id = |unknown: &Unknown| matches!(unknown.shape, Shape::Id(_));
    let is_trimmed = |end: Option<&Part>| match end {
        Some(Part::Known(text)) => !text.trim().is_empty(),
        Some(Part::Hole(hole)) => is_id(hole),
        None => false,
    };
    Ok(if is_id(unknown) {
        call[0].clone()
    } else if is_trimmed(parts.first()) && is_trimmed(parts.last()) {
        call[0].recast(unknown.derive(Type::String, Shape::Text(parts)))
    } else {
        call.unknown_from(&call[0], Type::String)
    })
}

fn startswith(call: &Call<'_>) -> Eval {
    let needle = call.text(1);
    Ok(match call[0].as_unknown().map(|unknown| unknown.prefix()) {
        Some(known) if needle != known && needle.starts_with(known) => {
            call.unknown_from(&call[0], Type::Bool)
        }
        known => known.unwrap_or(call.text(0)).starts_with(needle).into(),
    })
}

fn endswith(call: &Call<'_>) -> Eval {
    let needle = call.text(1);
    Ok(match call[0].as_unknown().map(|unknown| unknown.suffix()) {
        Some(known) if needle != known && needle.ends_with(known) => {
            call.unknown_from(&call[0], Type::Bool)
        }
        known => known.unwrap_or(call.text(0)).ends_with(needle).into(),
    })
}

fn strcontains(call: &Call<'_>) -> Eval {
    let has = |text: &str| text.contains(call.text(1));
    Ok(match call[0].kind() {
        Kind::Unknown(unknown) if unknown.parts().iter().filter_map(Part::as_known).any(has) => {
            true.into()
        }
        Kind::Unknown(_) => call.unknown_from(&call[0], Type::Bool),
        _ => has(call.text(0)).into(),
    })
}

fn indent(call: &Call<'_>) -> Eval {
    let (width, text) = (call.non_negative_integer(0)?, call.text(1));
    check_length(width.saturating_mul(text.matches('\n').count().max(1)))?;
    Ok(text
        .replace('\n', &format!("\n{}", " ".repeat(width)))
        .into())
}

fn join(call: &Call<'_>) -> Eval {
    let lists = &call.arguments[1..];
    call.context.spend(lists.iter().map(Value::weight).sum())?;
    let members: Vec<(&Value, &Value)> = lists
        .iter()
        .flat_map(|list| list.members().map(move |member| (list, member)))
        .collect();
    // `join("", subnet[*].id)` is the old way to write `one(subnet[*].id)`. Return that element
    // itself, so that it keeps its origin and stays the same id.
    if let [(list, only)] = members[..]
        && !only.is_null()
    {
        return Ok(only.clone().taken_from(list));
    }
    let mut text = TextBuilder::default();
    for (index, (_, member)) in members.into_iter().enumerate() {
        text.push_str(if index > 0 { call.text(0) } else { "" })?;
        text.push(member)?;
    }
    Ok(text.finish())
}

fn replace(call: &Call<'_>) -> Eval {
    let (text, old, new) = (call.text(0), call.text(1), call.text(2));
    if let Some(pattern) = old
        .strip_prefix('/')
        .and_then(|rest| rest.strip_suffix('/'))
    {
        return regex::replace(call, pattern);
    }
    match text.matches(old).count() {
        0 => Ok(call[0].clone()),
        count => {
            check_length(count.saturating_mul(new.len())).map(|()| text.replace(old, new).into())
        }
    }
}

fn split(call: &Call<'_>) -> Eval {
    let (separator, text) = (call.text(0), call.text(1));
    let pieces = || {
        text.split(separator)
            .filter(|piece| !(piece.is_empty() && separator.is_empty()))
    };
    check_weight(pieces().count())?;
    Ok(string_list(pieces()).taken_from(&call[1]))
}

fn substr(call: &Call<'_>) -> Eval {
    let (text, offset, length) = (call.text(0), call.integer(1)?, call.integer(2)?);
    let distance = usize::try_from(offset.unsigned_abs()).unwrap_or(usize::MAX);
    let start = if offset < 0 {
        graphemes(text).count().saturating_sub(distance)
    } else {
        distance
    };
    // With a negative offset, Terraform takes a length of zero to mean "to the end".
    let length = usize::try_from(length)
        .ok()
        .filter(|&length| length > 0 || offset >= 0);
    let piece: String = graphemes(text)
        .skip(start)
        .take(length.unwrap_or(usize::MAX))
        .collect();
    Ok(if piece == text {
        call[0].clone()
    } else {
        piece.into()
    })
}
