//! The resource instances of a plan, before and after it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::PathBuf;
use std::sync::Arc;

use akslint_eval::Module;
use akslint_eval::syntax::{Block, Body, File, Span};
use akslint_model::{Address, Location};
use serde::Deserialize;
use serde_json::Value as Json;

use super::address::respelled;
use super::document::{Action, Mode, Raw, ResourceChange, StateModule, StateResource};
use super::planned::parse;
use crate::relevance::resource_types;

/// Which side of the change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Before,
    After,
}

/// One instance of a resource or data source.
pub(super) struct Entry {
    pub(super) mode: Mode,
    pub(super) ty: String,
    pub(super) action: ChangeAction,
    before: Values,
    after: Values,
}

#[derive(PartialEq, Eq)]
pub(super) enum ChangeAction {
    /// It is only in the state: a data source that was read, or a resource that was not planned.
    Untouched,
    Created,
    /// Updated in place, left as it is, or to be read during the apply.
    Kept,
    /// Replaced because of these attributes.
    Replaced(Vec<String>),
    Deleted,
}

/// An instance's attributes, and which of them are unknown and which sensitive.
#[derive(Default)]
pub(super) struct Values {
    pub(super) known: Raw,
    pub(super) unknown: Raw,
    pub(super) sensitive: Raw,
}

/// The instances, by their addresses after any move.
pub(super) struct Entries(BTreeMap<String, Entry>);

impl Entries {
    pub(super) fn new(state: Vec<StateModule>, changes: Vec<ResourceChange>) -> Self {
        let mut entries = BTreeMap::new();
        for module in state {
            let (address, resources) = (respelled(module.address), module.resources.into_iter());
            entries.extend(resources.map(|it| Entry::untouched(&address, it)));
        }
        for mut change in changes.into_iter().filter(|it| it.deposed.is_none()) {
            let earlier = change.previous_address.take().map(respelled);
            let is_stale = |it: &String| {
                entries
                    .get(it)
                    .is_some_and(|it| it.action == ChangeAction::Untouched)
            };
            if let Some(earlier) = earlier.filter(is_stale) {
                entries.remove(&earlier);
            }
            let address = respelled(std::mem::take(&mut change.address));
            match Entry::changed(change) {
                Some(entry) => entries.insert(address, entry),
                None => entries.remove(&address),
            };
        }
        entries.retain(|_, entry| entry.mode != Mode::Other);
        Self(entries)
    }

    pub(super) fn get(&self, address: &str) -> Option<(&str, &Entry)> {
        let (address, entry) = self.0.get_key_value(address)?;
        Some((address, entry))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, &Entry)> {
        self.starting_with(String::new())
    }

    pub(super) fn starting_with(&self, start: String) -> impl Iterator<Item = (&str, &Entry)> {
        let bounds = (Bound::Included(start.as_str()), Bound::Unbounded);
        let rest = self.0.range::<str, _>(bounds);
        let rest = rest.map(|(address, entry)| (address.as_str(), entry));
        rest.take_while(move |(address, _)| address.starts_with(&start))
    }

    /// A module with an empty block for each type, at [`Entry::block_address`].
    pub(super) fn blocks(&self, location: &Location) -> Module {
        let types: BTreeSet<_> = self.0.values().map(|it| (it.mode, &*it.ty)).collect();
        let block = |(mode, ty): (Mode, &str)| Block {
            kind: if mode == Mode::Data {
                "data"
            } else {
                "resource"
            }
            .into(),
            labels: [ty.into(), "planned".into()].into(),
            header: Span::default(),
            body: Body::default(),
        };
        let file = File {
            source: Arc::clone(location.file()),
            body: Body::new(Vec::new(), types.into_iter().map(block).collect()),
            ignores: Vec::new(),
        };
        Module::new(PathBuf::new(), vec![file.into()], true)
    }
}

impl Entry {
    /// The address is put together, as older versions of Terraform print only a part of it.
    fn untouched(module: &str, it: StateResource) -> (String, Self) {
        let data = if it.mode == Mode::Data { "data." } else { "" };
        let key = match it.index {
            Some(Json::String(key)) => format!("[{key:?}]"),
            Some(index) => format!("[{index}]"),
            None => String::new(),
        };
        let address = Address::new(module).join(format_args!("{data}{}.{}{key}", it.ty, it.name));
        let entry = Self {
            mode: it.mode,
            ty: it.ty,
            action: ChangeAction::Untouched,
            before: Values::default(),
            after: Values {
                known: it.values,
                unknown: None,
                sensitive: it.sensitive_values,
            },
        };
        (address, entry)
    }

    /// `None` if Terraform only stops managing it.
    fn changed(it: ResourceChange) -> Option<Self> {
        let change = it.change;
        let does = |action| change.actions.contains(&action);
        let action = match (does(Action::Create), does(Action::Delete)) {
            (true, true) => {
                let paths = change.replace_paths.iter().flatten();
                let names = paths.map(|path| path.iter().filter_map(Json::as_str).collect());
                ChangeAction::Replaced(names.map(|names: Vec<_>| names.join(".")).collect())
            }
            (true, false) => ChangeAction::Created,
            (false, true) => ChangeAction::Deleted,
            (false, false) if does(Action::Forget) => return None,
            (false, false) => ChangeAction::Kept,
        };
        Some(Self {
            mode: it.mode,
            ty: it.ty,
            action,
            before: Values {
                known: change.before,
                unknown: None,
                sensitive: either(change.before_sensitive, &change.after_sensitive),
            },
            after: Values {
                known: change.after,
                unknown: change.after_unknown,
                sensitive: change.after_sensitive,
            },
        })
    }

    /// Its values on one side of the change, if it exists there.
    pub(super) fn values(&self, side: Side) -> Option<&Values> {
        match (&self.action, side) {
            (ChangeAction::Deleted, Side::After) | (ChangeAction::Created, Side::Before) => None,
            (ChangeAction::Untouched, _) | (_, Side::After) => Some(&self.after),
            (_, Side::Before) => self.before.known.is_some().then_some(&self.before),
        }
    }

    /// Whether it exists on that side, and a dialect reads its type.
    pub(super) fn is_read(&self, side: Side) -> bool {
        let values = self.values(side);
        values.is_some_and(|it| resource_types::is_read_type(&self.ty, || it.summary().ty))
    }

    pub(super) fn block_address(&self) -> String {
        let data = if self.mode == Mode::Data { "data." } else { "" };
        format!("{data}{}.planned", self.ty)
    }
}

/// The flags that are set in either tree: what has become sensitive was no less so before.
fn either(before: Raw, after: &Raw) -> Raw {
    fn add(own: &mut Json, other: Json) {
        match (own, other) {
            (Json::Bool(true), _) | (_, Json::Bool(false) | Json::Null) => {}
            (Json::Object(own), Json::Object(other)) => {
                for (name, flags) in other {
                    add(own.entry(name).or_insert(Json::Null), flags);
                }
            }
            (Json::Array(own), Json::Array(other)) => {
                own.resize(own.len().max(other.len()), Json::Null);
                for (own, flags) in own.iter_mut().zip(other) {
                    add(own, flags);
                }
            }
            (own, other) => *own = other,
        }
    }
    let [old, new] = [&before, after].map(|raw| raw.as_ref().map_or("", |it| it.get()));
    if old == new || !new.contains("true") {
        return before;
    }
    let [mut flags, added] = [&before, after].map(|raw| parse(raw).unwrap_or(true.into()));
    add(&mut flags, added);
    serde_json::value::to_raw_value(&flags).ok()
}

/// The attributes that tell what an instance is.
#[derive(Default, Deserialize)]
pub(super) struct Summary {
    pub(super) id: Option<String>,
    #[serde(rename = "type")]
    ty: Option<String>,
}

impl Values {
    pub(super) fn summary(&self) -> Summary {
        let text = self.known.as_ref().map_or("", |raw| raw.get());
        serde_json::from_str(text).unwrap_or_default()
    }
}
