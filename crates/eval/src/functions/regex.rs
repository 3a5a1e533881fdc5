//! Functions that take a regular expression.

use std::cell::RefCell;
use std::rc::Rc;

use regex::{Captures, Match, Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use super::call::{Call, invalid};
use super::pattern::translate;
use super::scan::{take, take_while};
use super::signature::{ANY, Function, LIST, STRING, function};
use crate::value::{TextBuilder, check_weight};
use crate::{Eval, Kind, Type, Value};

/// The memory that one compiled pattern may take.
const MAX_COMPILED_BYTES: usize = 1 << 20;
/// How many compiled patterns a thread keeps.
const MAX_CACHED: usize = 64;
/// The evaluation steps that compiling a pattern counts as.
const COMPILE_STEPS: usize = 50;
/// How many bytes of searched text count as one evaluation step.
const BYTES_PER_STEP: usize = 128;

pub(super) const FUNCTIONS: &[Function] = &[
    function("regex", &[STRING, STRING], ANY, |call| {
        with_regex(call, call.text(0), call.text(1), first)
    }),
    function("regexall", &[STRING, STRING], LIST, |call| {
        with_regex(call, call.text(0), call.text(1), all)
    }),
];

thread_local! {
    /// Compiling takes far longer than a search, and a pattern recurs for every instance.
    static COMPILED: RefCell<FxHashMap<String, Option<Rc<Regex>>>> = RefCell::default();
}

/// `replace(text, "/pattern/", replacement)`.
pub(super) fn replace(call: &Call<'_>, pattern: &str) -> Eval {
    with_regex(call, pattern, call.text(0), |call, regex, text| {
        let (mut replaced, mut copied) = (TextBuilder::default(), 0);
        for captures in matches(call, regex, text) {
            let captures = captures?;
            let whole = captures.get_match();
            replaced.push_str(&text[copied..whole.start()])?;
            call.context.spend(call[2].weight())?;
            expand(call.text(2), &captures, &mut replaced)?;
            copied = whole.end();
        }
        replaced.push_str(&text[copied..])?;
        Ok(replaced.finish())
    })
}

fn with_regex(
    call: &Call<'_>,
    pattern: &str,
    text: &str,
    run: fn(&Call<'_>, &Regex, &str) -> Eval,
) -> Eval {
    let pattern = translate(pattern)?;
    let search = pattern
        .cost
        .saturating_mul(1 + text.len() / Value::BYTES_PER_WEIGHT);
    call.context.spend(search.saturating_add(COMPILE_STEPS))?;
    let compiled = COMPILED.with_borrow_mut(|cache| {
        if cache.len() >= MAX_CACHED {
            cache.clear();
        }
        let compile = |text: &String| {
            RegexBuilder::new(text)
                .size_limit(MAX_COMPILED_BYTES)
                .build()
        };
        cache
            .entry(pattern.text)
            .or_insert_with_key(|text| compile(text).ok().map(Rc::new))
            .clone()
    });
    match compiled {
        Some(regex) => run(call, &regex, text),
        None => {
            Ok(call.unknown_because("the regular expression is invalid or too large", Type::Any))
        }
    }
}

/// Iterates over the matches. Each search may scan all the remaining text, so each counts that
/// towards the step limit.
fn matches<'a>(
    call: &'a Call<'_>,
    regex: &'a Regex,
    text: &'a str,
) -> impl Iterator<Item = Eval<Captures<'a>>> {
    regex.captures_iter(text).map(|captures| {
        let rest = text.len() - captures.get_match().start();
        call.context
            .spend(captures.len() + rest / BYTES_PER_STEP)
            .map(|()| captures)
    })
}

fn first(_: &Call<'_>, regex: &Regex, text: &str) -> Eval {
    match regex.captures(text) {
        Some(captures) => result(regex, Some(&captures)),
        None => invalid("the pattern does not match"),
    }
}

fn all(call: &Call<'_>, regex: &Regex, text: &str) -> Eval {
    let element = result(regex, None)?.ty();
    let mut weight = 0;
    let results = matches(call, regex, text).map(|captures| {
        let result = result(regex, Some(&captures?))?;
        weight += result.weight();
        check_weight(weight).map(|()| result)
    });
    Ok(Value::list(element, results.collect::<Eval<_>>()?))
}

/// The value of one match: a string if the pattern has no groups, a tuple for unnamed groups, or an
/// object for named ones. With no `captures` every string is null, which gives the type.
fn result(regex: &Regex, captures: Option<&Captures<'_>>) -> Eval {
    let group = |index: usize| -> Value {
        let found = captures.and_then(|captures| captures.get(index));
        found.map_or(Kind::Null(Type::String).into(), |found| {
            found.as_str().into()
        })
    };
    let groups = regex.captures_len() - 1;
    let labels = regex.capture_names().enumerate();
    let named: Vec<_> = labels
        .filter_map(|(index, name)| Some((name?.into(), group(index))))
        .collect();
    match named.len() {
        0 if groups == 0 => Ok(group(0)),
        0 => Ok(Value::tuple((1..=groups).map(group).collect())),
        count if count == groups => Ok(Value::object(named.into_iter().collect())),
        _ => invalid("the pattern mixes named and unnamed groups"),
    }
}

/// Appends `template` with `$1`, `$name` and `${name}` filled in.
fn expand(template: &str, captures: &Captures<'_>, text: &mut TextBuilder) -> Eval<()> {
    let mut rest = template;
    while let Some((literal, mut after)) = rest.split_once('$') {
        text.push_str(literal)?;
        rest = after;
        let is_braced = take(&mut after, '{');
        let name = take_while(&mut after, |next| next.is_alphanumeric() || next == '_');
        if name.is_empty() || (is_braced && !take(&mut after, '}')) {
            take(&mut rest, '$');
            text.push_str("$")?;
            continue;
        }
        let index = name
            .parse()
            .ok()
            .filter(|_| name == "0" || !name.starts_with('0'));
        let group = index.map_or_else(|| captures.name(name), |index| captures.get(index));
        text.push_str(group.as_ref().map(Match::as_str).unwrap_or_default())?;
        rest = after;
    }
    text.push_str(rest)
}
