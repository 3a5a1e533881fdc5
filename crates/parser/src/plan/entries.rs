//! The resource instances of a plan, before and after it.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::path::PathBuf;
use std::sync::Arc;

use akslint_eval::Module;
use akslint_eval::syntax::{Block, Body, File, Span};
use akslint_model::sort::distinct;
use akslint_model::{Address, Location};
use serde::Deserialize;
use serde_json::Value as Json;

use super::address::normalize_keys;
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
pub(super) struct PlanEntry {
    pub(super) mode: Mode,
    pub(super) ty: String,
    pub(super) action: ChangeAction,
    before: RawValues,
    after: RawValues,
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
pub(super) struct RawValues {
    pub(super) known: Raw,
    pub(super) unknown: Raw,
    pub(super) sensitive: Raw,
}

/// The instances, by their addresses after any move.
pub(super) struct PlanEntries(BTreeMap<String, PlanEntry>);

impl PlanEntries {
    pub(super) fn new(state: Vec<StateModule>, changes: Vec<ResourceChange>) -> Self {
        let mut entries = BTreeMap::new();
        for module in state {
            let (address, resources) =
                (normalize_keys(module.address), module.resources.into_iter());
            entries.extend(resources.map(|resource| PlanEntry::untouched(&address, resource)));
        }
        for mut change in changes
            .into_iter()
            .filter(|change| change.deposed.is_none())
        {
            let earlier = change.previous_address.take().map(normalize_keys);
            let is_stale = |address: &String| {
                entries
                    .get(address)
                    .is_some_and(|entry| entry.action == ChangeAction::Untouched)
            };
            if let Some(earlier) = earlier.filter(is_stale) {
                entries.remove(&earlier);
            }
            let address = normalize_keys(std::mem::take(&mut change.address));
            match PlanEntry::changed(change) {
                Some(entry) => entries.insert(address, entry),
                None => entries.remove(&address),
            };
        }
        entries.retain(|_, entry| entry.mode != Mode::Other);
        Self(entries)
    }

    pub(super) fn get(&self, address: &str) -> Option<(&str, &PlanEntry)> {
        let (address, entry) = self.0.get_key_value(address)?;
        Some((address, entry))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, &PlanEntry)> {
        self.starting_with(String::new())
    }

    pub(super) fn starting_with(&self, start: String) -> impl Iterator<Item = (&str, &PlanEntry)> {
        let bounds = (Bound::Included(start.as_str()), Bound::Unbounded);
        let rest = self.0.range::<str, _>(bounds);
        let rest = rest.map(|(address, entry)| (address.as_str(), entry));
        rest.take_while(move |(address, _)| address.starts_with(&start))
    }

    /// A module with an empty block for each type, at [`PlanEntry::block_address`].
    pub(super) fn blocks(&self, location: &Location) -> Module {
        let types = distinct(self.0.values().map(|entry| (entry.mode, &*entry.ty)));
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

impl PlanEntry {
    /// An entry for a resource of the state, and its address. The address is built here, because
    /// older versions of Terraform print only a part of it.
    fn untouched(module: &str, resource: StateResource) -> (String, Self) {
        let data = if resource.mode == Mode::Data {
            "data."
        } else {
            ""
        };
        let key = match resource.index {
            Some(Json::String(key)) => format!("[{key:?}]"),
            Some(index) => format!("[{index}]"),
            None => String::new(),
        };
        let address =
            Address::new(module).join(format_args!("{data}{}.{}{key}", resource.ty, resource.name));
        let entry = Self {
            mode: resource.mode,
            ty: resource.ty,
            action: ChangeAction::Untouched,
            before: RawValues::default(),
            after: RawValues {
                known: resource.values,
                unknown: None,
                sensitive: resource.sensitive_values,
            },
        };
        (address, entry)
    }

    /// `None` for a `forget` action, by which Terraform only stops managing the resource.
    fn changed(resource: ResourceChange) -> Option<Self> {
        let change = resource.change;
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
            mode: resource.mode,
            ty: resource.ty,
            action,
            before: RawValues {
                known: change.before,
                unknown: None,
                sensitive: merge_sensitive(change.before_sensitive, &change.after_sensitive),
            },
            after: RawValues {
                known: change.after,
                unknown: change.after_unknown,
                sensitive: change.after_sensitive,
            },
        })
    }

    /// Its values on one side of the change, if it exists there.
    pub(super) fn values(&self, side: Side) -> Option<&RawValues> {
        match (&self.action, side) {
            (ChangeAction::Deleted, Side::After) | (ChangeAction::Created, Side::Before) => None,
            (ChangeAction::Untouched, _) | (_, Side::After) => Some(&self.after),
            (_, Side::Before) => self.before.known.is_some().then_some(&self.before),
        }
    }

    /// Whether it exists on `side`, and `providers` reads its type.
    pub(super) fn is_read(&self, side: Side) -> bool {
        let values = self.values(side);
        values.is_some_and(|values| {
            resource_types::is_read_type(&self.ty, || values.id_and_type().ty)
        })
    }

    pub(super) fn block_address(&self) -> String {
        let data = if self.mode == Mode::Data { "data." } else { "" };
        format!("{data}{}.planned", self.ty)
    }
}

/// Merges two trees of sensitivity flags. A value that is sensitive after the change is treated as
/// sensitive before it too.
fn merge_sensitive(before: Raw, after: &Raw) -> Raw {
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
    let [old, new] = [&before, after].map(|raw| raw.as_ref().map_or("", |raw| raw.get()));
    if old == new || !new.contains("true") {
        return before;
    }
    let [mut flags, added] = [&before, after].map(|raw| parse(raw).unwrap_or(true.into()));
    add(&mut flags, added);
    serde_json::value::to_raw_value(&flags).ok()
}

/// An instance's Azure `id`, and for azapi its `type`.
#[derive(Default, Deserialize)]
pub(super) struct IdAndType {
    pub(super) id: Option<String>,
    #[serde(rename = "type")]
    ty: Option<String>,
}

impl RawValues {
    pub(super) fn id_and_type(&self) -> IdAndType {
        let text = self.known.as_ref().map_or("", |raw| raw.get());
        serde_json::from_str(text).unwrap_or_default()
    }
}
