//! The parts of the JSON that are needed. Values stay text until something asks for them.

use std::collections::BTreeMap;
use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;
use serde_json::value::RawValue;

use crate::dialects;

/// Enough of the top level's keys to tell what kind of JSON it is.
const MAX_OTHER_KEYS: usize = 32;

/// JSON that is not parsed yet; `None` if it is missing or null.
pub(super) type Raw = Option<Box<RawValue>>;

/// The top level. It is filled in place, so that what came before an error can explain it.
#[derive(Default)]
pub(super) struct Document {
    pub(super) format_version: Option<String>,
    pub(super) is_plan: bool,
    pub(super) complete: Option<bool>,
    pub(super) errored: Option<bool>,
    pub(super) variables: Variables,
    /// A state, or the one that a plan starts from.
    pub(super) state: State,
    pub(super) changes: Vec<Slim>,
    pub(super) configuration: Option<Configuration>,
    pub(super) other_keys: FxHashSet<String>,
}

pub(super) type Variables = BTreeMap<String, Variable>;

#[derive(Deserialize)]
pub(super) struct Variable {
    pub(super) value: Raw,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PriorState {
    values: State,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct State {
    pub(super) root_module: StateModule,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct StateModule {
    pub(super) address: String,
    pub(super) resources: Vec<StateResource>,
    pub(super) child_modules: Vec<StateModule>,
}

#[derive(Deserialize)]
pub(super) struct StateResource {
    pub(super) mode: Mode,
    #[serde(rename = "type")]
    pub(super) ty: String,
    pub(super) name: String,
    pub(super) index: Option<Json>,
    pub(super) deposed_key: Option<String>,
    pub(super) values: Raw,
    pub(super) sensitive_values: Raw,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Mode {
    Managed,
    Data,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub(super) struct ResourceChange {
    pub(super) address: String,
    pub(super) previous_address: Option<String>,
    pub(super) mode: Mode,
    #[serde(rename = "type")]
    pub(super) ty: String,
    pub(super) deposed: Option<String>,
    pub(super) change: Change,
}

#[derive(Deserialize)]
pub(super) struct Change {
    pub(super) actions: Vec<Action>,
    pub(super) before: Raw,
    pub(super) before_sensitive: Raw,
    pub(super) after: Raw,
    pub(super) after_unknown: Raw,
    pub(super) after_sensitive: Raw,
    pub(super) replace_paths: Option<Vec<Vec<Json>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Action {
    Create,
    Delete,
    Forget,
    #[serde(other)]
    Other,
}

/// A change without the earlier values that no dialect reads, which go as soon as they are read.
#[derive(Deserialize)]
#[serde(from = "ResourceChange")]
pub(super) struct Slim(pub(super) ResourceChange);

impl From<ResourceChange> for Slim {
    fn from(mut it: ResourceChange) -> Self {
        if !dialects::reads_type(&it.ty, || None) {
            (it.change.before, it.change.before_sensitive) = (None, None);
        }
        Self(it)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RootConfiguration {
    root_module: Configuration,
}

/// One module of the configuration. It lacks locals and dynamic blocks.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Configuration {
    #[serde(deserialize_with = "by_address")]
    pub(super) resources: FxHashMap<String, Declared>,
    pub(super) module_calls: FxHashMap<String, Call>,
    pub(super) outputs: BTreeMap<String, Output>,
    pub(super) variables: FxHashMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
pub(super) struct Declared {
    address: String,
    pub(super) expressions: Raw,
    #[serde(default)]
    pub(super) for_each_expression: Expression,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Call {
    pub(super) expressions: FxHashMap<String, Expression>,
    pub(super) for_each_expression: Expression,
    pub(super) module: Configuration,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Output {
    pub(super) expression: Expression,
}

/// An expression with neither a constant nor references calls a function such as `timestamp`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Expression {
    #[serde(rename = "constant_value", deserialize_with = "is_there")]
    pub(super) is_constant: bool,
    pub(super) references: Vec<String>,
}

fn is_there<'de, D: Deserializer<'de>>(json: D) -> Result<bool, D::Error> {
    IgnoredAny::deserialize(json).map(|_| true)
}

fn by_address<'de, D: Deserializer<'de>>(json: D) -> Result<FxHashMap<String, Declared>, D::Error> {
    let keyed = |mut it: Declared| (std::mem::take(&mut it.address), it);
    Ok(Vec::deserialize(json)?.into_iter().map(keyed).collect())
}

impl Document {
    pub(super) fn has_key(&self, key: &str) -> bool {
        self.other_keys.contains(key)
    }
}

impl<'de> Visitor<'de> for &mut Document {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a plan or a state")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        fn next<'de, T: Deserialize<'de> + Default, A: MapAccess<'de>>(
            map: &mut A,
        ) -> Result<T, A::Error> {
            map.next_value().map(Option::unwrap_or_default)
        }
        while let Some(key) = map.next_key::<String>()? {
            self.is_plan |= matches!(&*key, "planned_values" | "resource_changes");
            match &*key {
                "format_version" => {
                    self.format_version = map.next_value()?;
                    continue;
                }
                "complete" => self.complete = map.next_value()?,
                "errored" => self.errored = map.next_value()?,
                "variables" => self.variables = next(&mut map)?,
                "values" => self.state = next(&mut map)?,
                "prior_state" => self.state = next::<PriorState, _>(&mut map)?.values,
                "resource_changes" => self.changes = next(&mut map)?,
                "configuration" => {
                    let given: Option<RootConfiguration> = map.next_value()?;
                    self.configuration = given.map(|it| it.root_module);
                }
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
            if self.other_keys.len() < MAX_OTHER_KEYS {
                self.other_keys.insert(key);
            }
        }
        Ok(())
    }
}
