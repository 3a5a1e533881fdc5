//! One value from the two that a block and a plan have for it.
//!
//! Where they agree the block's is kept, for its line and its links. Otherwise the plan's is taken,
//! since that is what will be applied, and the difference is noted if the block's was known.

mod difference;
mod unknowns;

use std::collections::VecDeque;

use akslint_eval::{Evaluator, InstanceId, Kind, Marks, Members, Number, Value};
use akslint_model::{Address, Location};
use rustc_hash::FxHashMap;

use super::join::{Join, is_editable};
use super::planned::{Cursor, Form, Planned, Stated, Trees, UnknownResolver};
pub(super) use difference::Difference;
use difference::printable;

/// What the plan has for one block.
#[derive(Clone)]
pub(super) struct Slot {
    /// The top-level block around it, or itself.
    resource: InstanceId,
    is_new: bool,
    /// The attributes that lead here, joined by dots.
    path: String,
    pub(super) planned: Planned,
}

impl Slot {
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
    slot: &'a Slot,
    path: String,
    /// The attribute, or the block that lacks it.
    receiver: &'a Location,
}

impl<'a, 'w, 'p> Merge<'a, 'w, 'p> {
    pub(super) fn new(
        join: &'w Join<'p>,
        evaluator: &'a Evaluator<'w>,
        slot: &'a Slot,
        receiver: &'a Location,
    ) -> Self {
        Self {
            join,
            evaluator,
            slot,
            path: slot.path.clone(),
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
            // The block tells an omission from an unknown better than the plan does.
            (written, Some(planned)) if planned.unknown().is_some() || lists_others(planned) => {
                written
            }
            // This is the provider's default, which the dialects know as one.
            (None, Some(planned)) if self.slot.is_new && planned.is_stated == Some(false) => None,
            (written, Some(planned)) => {
                if written.is_none() && planned.is_stated == Some(true) {
                    difference::record(self, None, Some(planned));
                }
                Some(self.placed(planned, written.as_ref()))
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
        match (&planned.form, written.kind()) {
            (_, Kind::Unknown(_)) => return self.resolved(written, planned),
            (Form::Object(_), Kind::Instance(block))
                if self.evaluator.instance(*block).declaration().is_none() =>
            {
                let slot = Slot {
                    path: self.path.clone(),
                    planned: planned.clone(),
                    ..*self.slot
                };
                self.join.slots.borrow_mut().insert(*block, Some(slot));
                return written;
            }
            (_, Kind::Instance(_)) => return self.placed(planned, Some(&written)),
            (Form::Object(members), Kind::Object(own) | Kind::Map(own)) => {
                let own = &own.members;
                let added = members.iter().map(|(name, _)| name);
                let names = own.keys().chain(added.filter(|it| !own.contains_key(*it)));
                let merged = names.filter_map(|name| {
                    let merged = self.member(name, own.get(name).cloned(), planned.get(name));
                    Some((name.clone(), merged?))
                });
                return written.recast(Value::object(merged.collect::<Members>()));
            }
            (Form::List(items), Kind::Tuple(own) | Kind::List(own) | Kind::Set(own)) => {
                return written.recast(Value::tuple(self.items(&own.members, items)));
            }
            // In JSON syntax a single block is written as an object.
            (Form::List(items), Kind::Object(_)) if items.len() == 1 => {
                return self.both(written, &items[0]);
            }
            (Form::Leaf(leaf), _)
                if plain(&written).is_some() && plain(&written) == plain(leaf) =>
            {
                return written.marked(leaf.marks());
            }
            _ => {}
        }
        difference::record(self, Some(&written), Some(planned));
        self.placed(planned, Some(&written))
    }

    /// A plan sorts sets, so members are paired by value or name first, and then in order.
    fn items(&self, written: &[Value], planned: &[Planned]) -> Vec<Value> {
        let mut by_key = FxHashMap::<_, VecDeque<_>>::default();
        for (index, item) in planned.iter().enumerate() {
            let named = item.leaf().or_else(|| item.get("name")?.leaf());
            if let Some(key) = named.and_then(plain) {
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
            merged.push(self.placed(extra, None));
        }
        merged
    }

    fn key(&self, item: &Value) -> Option<String> {
        match (item.as_instance(), item.as_mapping()) {
            (Some(block), _) => plain(&self.evaluator.member(block, "name")),
            (_, Some(members)) => plain(members.get("name")?),
            _ => plain(item),
        }
    }

    fn placed(&self, planned: &Planned, written: Option<&Value>) -> Value {
        let own = written
            .and_then(Value::location)
            .filter(|it| is_editable(it));
        let own = own.filter(|_| written.is_some_and(|it| it.as_unknown().is_some()));
        let value = planned.placed(own.unwrap_or(self.receiver), &self.join.plan.location);
        value.marked(written.map_or(Marks::NONE, Value::marks))
    }
}

/// Whether Azure lists resources here that are declared elsewhere, as it does a network's subnets.
fn lists_others(planned: &Planned) -> bool {
    matches!(&planned.form, Form::List(items)
        if planned.is_stated != Some(true) && items.iter().all(|it| it.get("id").is_some()))
}

fn is_blank(value: &Value) -> bool {
    value.is_null()
        || value.as_str() == Some("")
        || value.as_sequence().is_some_and(<[_]>::is_empty)
}

/// Whether a provider takes the value for an omission.
fn is_zero(value: &Value) -> bool {
    matches!(plain(value).as_deref(), Some("0" | "false"))
        || value.as_mapping().is_some_and(Members::is_empty)
}

/// A string, number or bool without what providers normalise: type, letter case and spaces.
fn plain(value: &Value) -> Option<String> {
    let Kind::String(text) = value.kind() else {
        return printable(value);
    };
    // A version such as 1.30 is no number.
    let number = Number::parse(text).filter(|_| !text.contains('.'));
    let squeezed = || text.to_lowercase().split_whitespace().collect();
    Some(number.map_or_else(squeezed, |number| number.to_string()))
}

/// The value that `planned` is the JSON of.
fn decoded(planned: &Planned) -> Option<Planned> {
    struct Text;
    impl UnknownResolver for Text {
        fn unknown(&self, _: Cursor<'_>) -> Option<Value> {
            None
        }
        fn is_elsewhere(&self, _: Cursor<'_>) -> bool {
            false
        }
    }
    let text = planned.leaf()?;
    let trees = Trees::of(serde_json::from_str(text.as_str()?).ok()?, text.marks());
    trees
        .cursor(Stated::Member(&serde_json::Value::Null))
        .arguments(&Text)
}
