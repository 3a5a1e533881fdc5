//! Merges the value that a block sets with the value that the plan has for it.
//!
//! If they agree, the block's value is kept, because it has the origin and the links. Otherwise the
//! plan's is taken, since that is what will be applied, and a [`Difference`] is recorded if the
//! block's value was known.

mod difference;
mod unknowns;

use std::collections::VecDeque;

use akslint_eval::{Evaluator, InstanceId, Kind, Marks, Members, Number, Value};
use akslint_model::{Address, Location};
use rustc_hash::FxHashMap;

use super::join::{Join, is_editable};
use super::planned::{Configured, Cursor, Planned, PlannedKind, UnknownResolver, ValueTrees};
pub(super) use difference::Difference;
use difference::printable;

/// The plan's values for one top-level or nested block.
#[derive(Clone)]
pub(super) struct PlannedBlock {
    /// The top-level block around it, or itself.
    resource: InstanceId,
    is_new: bool,
    /// The attributes that lead here, joined by dots.
    path: String,
    pub(super) planned: Planned,
}

impl PlannedBlock {
    pub(super) fn new(resource: InstanceId, planned: Planned, is_new: bool) -> Self {
        Self {
            resource,
            is_new,
            path: String::new(),
            planned,
        }
    }
}

/// Merges the values at one path.
#[derive(Clone)]
pub(super) struct Merge<'a, 'w, 'p> {
    join: &'w Join<'p>,
    evaluator: &'a Evaluator<'w>,
    planned_block: &'a PlannedBlock,
    path: String,
    /// The attribute, or the block that lacks it.
    receiver: &'a Location,
}

impl<'a, 'w, 'p> Merge<'a, 'w, 'p> {
    pub(super) fn new(
        join: &'w Join<'p>,
        evaluator: &'a Evaluator<'w>,
        planned_block: &'a PlannedBlock,
        receiver: &'a Location,
    ) -> Self {
        Self {
            join,
            evaluator,
            planned_block,
            path: planned_block.path.clone(),
            receiver,
        }
    }

    pub(super) fn member(
        &self,
        name: &str,
        written: Option<Value>,
        planned: Option<&Planned>,
    ) -> Option<Value> {
        let path = Address::new(&self.path).join(name);
        Self { path, ..*self }.value(written, planned)
    }

    fn value(&self, written: Option<Value>, planned: Option<&Planned>) -> Option<Value> {
        match (written, planned) {
            (Some(written), Some(planned)) if !is_blank(&written) => {
                Some(self.both(written, planned))
            }
            // The plan shows an omitted argument as unknown if Azure fills it in, so trust the
            // block.
            (written, Some(planned)) if planned.unknown().is_some() || lists_others(planned) => {
                written
            }
            // The plan shows the provider's default. Leave it unset, since `providers` knows the
            // defaults.
            (None, Some(planned))
                if self.planned_block.is_new && planned.is_configured == Some(false) =>
            {
                None
            }
            (written, Some(planned)) => {
                if written.is_none() && planned.is_configured == Some(true) {
                    difference::record(self, None, Some(planned));
                }
                Some(self.value_at(planned, written.as_ref()))
            }
            (Some(written), None) if written.as_unknown().is_some() => None,
            (Some(written), None) if !is_blank(&written) && !is_zero(&written) => {
                difference::record(self, Some(&written), None);
                None
            }
            (written, None) => written,
        }
    }

    fn both(&self, written: Value, planned: &Planned) -> Value {
        if let Some(unknown) = planned.unknown() {
            return self.unknowns(written, unknown, planned);
        }
        if let (Some(encoded), Some(decoded)) = (written.encoded(), decoded(planned)) {
            return self.both(encoded.clone().taken_from(&written), &decoded);
        }
        match (&planned.kind, written.kind()) {
            (_, Kind::Unknown(_)) => return self.resolved(written, planned),
            (PlannedKind::Object(_), Kind::Instance(block))
                if self.evaluator.instance(*block).declaration().is_none() =>
            {
                let planned_block = PlannedBlock {
                    path: self.path.clone(),
                    planned: planned.clone(),
                    ..*self.planned_block
                };
                self.join
                    .planned_blocks
                    .borrow_mut()
                    .insert(*block, Some(planned_block));
                return written;
            }
            (_, Kind::Instance(_)) => return self.value_at(planned, Some(&written)),
            (PlannedKind::Object(members), Kind::Object(own) | Kind::Map(own)) => {
                let own = &own.members;
                let added = members.iter().map(|(name, _)| name);
                let names = own
                    .keys()
                    .chain(added.filter(|name| !own.contains_key(*name)));
                let merged = names.filter_map(|name| {
                    let merged = self.member(name, own.get(name).cloned(), planned.get(name));
                    Some((name.clone(), merged?))
                });
                return written.recast(Value::object(merged.collect::<Members>()));
            }
            (PlannedKind::List(items), Kind::Tuple(own) | Kind::List(own) | Kind::Set(own)) => {
                return written.recast(Value::tuple(self.items(&own.members, items)));
            }
            // In JSON syntax a single block is written as an object.
            (PlannedKind::List(items), Kind::Object(_)) if items.len() == 1 => {
                return self.both(written, &items[0]);
            }
            (PlannedKind::Leaf(leaf), _)
                if comparable_text(&written).is_some()
                    && comparable_text(&written) == comparable_text(leaf) =>
            {
                return written.marked(leaf.marks());
            }
            _ => {}
        }
        difference::record(self, Some(&written), Some(planned));
        self.value_at(planned, Some(&written))
    }

    /// Merges two lists. A plan sorts sets, so items are paired by value or `name` first, and the
    /// rest by position.
    fn items(&self, written: &[Value], planned: &[Planned]) -> Vec<Value> {
        let mut by_key = FxHashMap::<_, VecDeque<_>>::default();
        for (index, item) in planned.iter().enumerate() {
            let named = item.leaf().or_else(|| item.get("name")?.leaf());
            if let Some(key) = named.and_then(comparable_text) {
                by_key.entry(key).or_default().push_back(index);
            }
        }
        let mut rest: Vec<_> = planned.iter().map(Some).collect();
        let mut pairs = Vec::new();
        for item in written.iter().filter(|item| !is_blank(item)) {
            match self
                .key(item)
                .and_then(|key| by_key.get_mut(&key))
                .map(VecDeque::pop_front)
            {
                Some(Some(index)) => pairs.push((item, rest[index].take())),
                // A set holds each member once.
                Some(None) => {}
                None => pairs.push((item, None)),
            }
        }
        let mut rest = rest.into_iter().flatten();
        let paired = pairs
            .into_iter()
            .map(|(item, partner)| (item, partner.or_else(|| rest.next())));
        let merged = paired.filter_map(|(item, partner)| self.value(Some(item.clone()), partner));
        let mut merged: Vec<_> = merged.collect();
        for extra in rest {
            difference::record(self, None, Some(extra));
            merged.push(self.value_at(extra, None));
        }
        merged
    }

    fn key(&self, item: &Value) -> Option<String> {
        match (item.as_instance(), item.as_mapping()) {
            (Some(block), _) => comparable_text(&self.evaluator.member(block, "name")),
            (_, Some(members)) => comparable_text(members.get("name")?),
            _ => comparable_text(item),
        }
    }

    fn value_at(&self, planned: &Planned, written: Option<&Value>) -> Value {
        let own = written
            .and_then(Value::location)
            .filter(|location| is_editable(location));
        let own = own.filter(|_| written.is_some_and(|value| value.as_unknown().is_some()));
        let value = planned.value_at(own.unwrap_or(self.receiver), &self.join.plan.location);
        value.marked(written.map_or(Marks::NONE, Value::marks))
    }
}

/// Whether `planned` lists resources that are declared elsewhere, as a network's `subnet` does.
fn lists_others(planned: &Planned) -> bool {
    matches!(&planned.kind, PlannedKind::List(items)
        if planned.is_configured != Some(true) && items.iter().all(|item| item.get("id").is_some()))
}

fn is_blank(value: &Value) -> bool {
    value.is_null()
        || value.as_str() == Some("")
        || value.as_sequence().is_some_and(<[_]>::is_empty)
}

/// Whether a provider treats `value` as omitted: `0`, `false` or `{}`.
fn is_zero(value: &Value) -> bool {
    matches!(comparable_text(value).as_deref(), Some("0" | "false"))
        || value.as_mapping().is_some_and(Members::is_empty)
}

/// A string, number or bool as text for comparison, ignoring type, letter case and white space,
/// which providers normalise.
fn comparable_text(value: &Value) -> Option<String> {
    let Kind::String(text) = value.kind() else {
        return printable(value);
    };
    // A version such as 1.30 is no number.
    let number = Number::parse(text).filter(|_| !text.contains('.'));
    let squeezed = || text.to_lowercase().split_whitespace().collect();
    Some(number.map_or_else(squeezed, |number| number.to_string()))
}

/// Parses `planned`, if it is a string of JSON such as an azapi `body`.
fn decoded(planned: &Planned) -> Option<Planned> {
    struct NoUnknowns;
    impl UnknownResolver for NoUnknowns {
        fn unknown(&self, _: Cursor<'_>) -> Option<Value> {
            None
        }
        fn is_mirror(&self, _: Cursor<'_>) -> bool {
            false
        }
    }
    let text = planned.leaf()?;
    let trees = ValueTrees::of(serde_json::from_str(text.as_str()?).ok()?, text.marks());
    trees
        .cursor(Configured::Member(&serde_json::Value::Null))
        .arguments(&NoUnknowns)
}
