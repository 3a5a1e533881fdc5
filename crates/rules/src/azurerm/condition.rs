//! The `change` lines of `conditions.txt`: effects that depend on the old and the new value.

use std::ops::RangeInclusive;
use std::sync::Arc;

use akslint_model::{Argument, Release, Setting, Value};
use ipnet::IpNet;

use super::difference::{Effect, members, text};
use crate::arithmetic::Verdict;

/// A change from a value that matches `old` to one that matches `new` has `effect`.
#[derive(Debug)]
pub(super) struct Condition {
    pub(super) releases: RangeInclusive<Release>,
    pub(super) old: Pattern,
    pub(super) new: Pattern,
    pub(super) effect: Effect,
    /// Another attribute of the same block, whose new value must match too.
    pub(super) sibling: Option<(&'static str, Pattern)>,
}

/// Alternatives, separated by `|`. The README beside the table lists them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pattern(pub(super) &'static str);

/// The values that a [`Condition`] is about.
pub(super) struct Values<'a> {
    pub(super) old: &'a Argument,
    pub(super) new: &'a Argument,
    /// The new value of another attribute of the same block.
    pub(super) sibling: &'a dyn Fn(&str) -> &'a Argument,
}

impl Condition {
    pub(super) fn holds(&self, values: &Values<'_>) -> Verdict {
        let sibling = self
            .sibling
            .map(|(name, pattern)| pattern.matches((values.sibling)(name), values));
        (self.old.matches(values.old, values))
            .and(self.new.matches(values.new, values))
            .and(sibling.unwrap_or(Verdict::Yes))
    }
}

impl Pattern {
    fn matches(self, value: &Argument, values: &Values<'_>) -> Verdict {
        let each = self.0.split('|').map(|word| matches(word, value, values));
        each.fold(Verdict::No, Verdict::or)
    }
}

fn matches(word: &str, value: &Argument, values: &Values<'_>) -> Verdict {
    let related = |other: &Argument, holds: fn(&str, &str) -> Option<bool>| match value
        .unknown()
        .or(other.unknown())
    {
        Some(unknown) => Verdict::Maybe(Arc::clone(unknown)),
        None => (text(value)
            .zip(text(other))
            .and_then(|(own, other)| holds(own, other))
            == Some(true))
        .into(),
    };
    match word {
        "any" => Verdict::Yes,
        "set" => is_set(value),
        "unset" => !is_set(value),
        "empty" => is_empty_block(value).into(),
        "smaller" => related(values.old, is_less),
        "sorts-earlier" => related(values.old, |own, old| Some(own < old)),
        "wider" => related(values.old, |own, old| {
            Some(
                own.parse::<IpNet>()
                    .ok()?
                    .contains(&old.parse::<IpNet>().ok()?),
            )
        }),
        _ => match (word.strip_prefix('<'), word.strip_suffix('*')) {
            (Some(name), _) => related((values.sibling)(name), is_less),
            (_, Some(start)) => Verdict::of(value, |_| {
                text(value).is_some_and(|text| text.starts_with(start))
            }),
            _ => Verdict::of(value, |_| text(value) == Some(word)),
        },
    }
}

/// The provider cannot tell `0` and `false` from a value that is left out.
fn is_set(value: &Argument) -> Verdict {
    match value {
        Setting::Unknown(unknown) if unknown.outline().is_some_and(|outline| outline.is_set) => {
            Verdict::Yes
        }
        _ => Verdict::of(value, |_| !matches!(text(value), Some("0" | "false"))),
    }
}

pub(super) fn is_empty_block(value: &Argument) -> bool {
    matches!(members(value), [Setting::Known(Value::Object(block), _)]
        if block.names().all(|name| block.get(name).is_unset()))
}

fn is_less(one: &str, other: &str) -> Option<bool> {
    Some(one.parse::<u128>().ok()? < other.parse().ok()?)
}
