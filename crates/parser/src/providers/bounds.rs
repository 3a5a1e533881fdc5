//! What is known of an unknown setting, or of an unknown number of pools.

use std::sync::Arc;

use akslint_eval::{Kind, Marks, Value};
use akslint_model::{Alternative, Location, Unknown};

use super::reader::MAX_TEXT_BYTES;
use crate::modules::is_remote;

/// The most availability zones that a region has.
const MAX_ZONES: u64 = 4;

/// `cause`, with the values that the unknown `value` can have. `place` is where it is used, and
/// `is_literal` tells a text that Azure gets as it is.
pub(super) fn of_value(
    cause: Arc<Unknown>,
    value: &Value,
    place: &Location,
    is_literal: fn(&str) -> bool,
) -> Arc<Unknown> {
    let alternative = |choice: &Value| {
        let text = match choice.kind() {
            Kind::String(text) => text.to_string(),
            Kind::Number(number) => number.to_string(),
            Kind::Bool(on) => on.to_string(),
            _ => return None,
        };
        let location = choice
            .location()
            .filter(|own| !is_remote(own))
            .unwrap_or(place)
            .clone();
        let is_plain = (1..=MAX_TEXT_BYTES).contains(&text.len()) && is_literal(&text);
        is_plain.then_some(Alternative { text, location })
    };
    let choices = value.choices().unwrap_or_default();
    let is_secret = |value: &Value| value.marks().has(Marks::SENSITIVE);
    let range = value
        .interval()
        .and_then(|interval| interval.whole_numbers());
    if (range.is_none() && choices.is_empty()) || is_secret(value) || choices.iter().any(is_secret)
    {
        return cause;
    }
    let choices = choices.iter().map(alternative).collect::<Option<_>>();
    Arc::new(Arc::unwrap_or_clone(cause).with_values(range, choices.unwrap_or_default()))
}

/// The cause of an unknown number of pools, each of which is in another zone.
pub(super) fn one_for_each_zone(cause: &Unknown) -> Arc<Unknown> {
    let (least, most) = cause.instances().into_inner();
    let most = most.min(MAX_ZONES).max(least);
    Arc::new(cause.clone().with_instances(least..=most))
}
