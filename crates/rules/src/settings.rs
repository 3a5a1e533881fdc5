//! What a team can tune.

use std::sync::Arc;

use akslint_model::{Location, RuleInfo};
use rustc_hash::FxHashMap;

use crate::rules::{ALWAYS_SELECTED, BUILT_IN};
use crate::{Limit, Rule, VmSize};

/// A value, and the line that sets it if one does. A finding that rests on it points there.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Configured<T> {
    /// The value.
    pub value: T,
    /// Where it is set.
    pub location: Option<Location>,
}

impl<T> Configured<T> {
    /// A value that is set at `location`.
    pub fn at(value: T, location: Location) -> Self {
        let location = Some(location);
        Self { value, location }
    }
}

impl<T> From<T> for Configured<T> {
    fn from(value: T) -> Self {
        let location = None;
        Self { value, location }
    }
}

/// What becomes of a rule's findings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Level {
    /// The rule is not applied.
    Off,
    /// They are all notes.
    Note,
    /// They are all warnings.
    Warning,
    /// They are all errors.
    Error,
}

/// Which rules apply, and the facts that Terraform does not hold.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    selected: Option<Vec<String>>,
    ignored: Vec<String>,
    own_rules: Vec<Arc<dyn Rule>>,
    raised: FxHashMap<Limit, Configured<u64>>,
    pub(crate) levels: FxHashMap<String, Configured<Level>>,
    /// By lower-cased name.
    pub(crate) vm_sizes: FxHashMap<String, Configured<VmSize>>,
    pub(crate) free_percent: Option<Configured<u8>>,
    pub(crate) largest_image_gb: Option<Configured<u64>>,
}

impl Settings {
    /// Applies only `rules`, even those that are [`Level::Off`], in place of an earlier selection.
    ///
    /// `syntax` and `cluster-not-checked` stay on, since they say what the others did not see.
    pub fn select(mut self, rules: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.selected = Some(rules.into_iter().map(Into::into).collect());
        self
    }

    /// Leaves `rules` out, even those that are selected.
    pub fn ignore(mut self, rules: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.ignored.extend(rules.into_iter().map(Into::into));
        self
    }

    /// Gives every finding of `rule` one severity, or turns the rule off.
    pub fn level(mut self, rule: impl Into<String>, level: impl Into<Configured<Level>>) -> Self {
        self.levels.insert(rule.into(), level.into());
        self
    }

    /// Adds a rule of your own.
    pub fn rule(mut self, rule: impl Rule + 'static) -> Self {
        self.own_rules.push(Arc::new(rule));
        self
    }

    /// Replaces a limit that Azure raised.
    pub fn limit(mut self, limit: Limit, value: impl Into<Configured<u64>>) -> Self {
        self.raised.insert(limit, value.into());
        self
    }

    /// Adds a size to the catalogue, or corrects one.
    pub fn vm_size(mut self, size: impl Into<Configured<VmSize>>) -> Self {
        let size = size.into();
        let name = size.value.name.to_ascii_lowercase();
        self.vm_sizes.insert(name, size);
        self
    }

    /// Asks that this share of each node subnet stay free during an upgrade.
    pub fn keep_free_percent(mut self, percent: impl Into<Configured<u8>>) -> Self {
        self.free_percent = Some(percent.into());
        self
    }

    /// Names the unpacked size of the largest container image, which OS disks must hold.
    pub fn largest_image_gb(mut self, size: impl Into<Configured<u64>>) -> Self {
        self.largest_image_gb = Some(size.into());
        self
    }

    /// Every rule, on or off: the built-in ones, then your own.
    pub fn rules(&self) -> impl Iterator<Item = &RuleInfo> {
        self.each_rule().map(Rule::info)
    }

    /// The value of `limit`, raised or not.
    pub fn limit_of(&self, limit: Limit) -> Configured<u64> {
        let raised = self.raised.get(&limit).cloned();
        raised.unwrap_or_else(|| limit.standard().into())
    }

    /// The size called `name`: an added one, or else the catalogue's.
    pub fn find_vm_size(&self, name: &str) -> Option<Configured<VmSize>> {
        let added = self.vm_sizes.get(&name.to_ascii_lowercase()).cloned();
        added.or_else(|| VmSize::find(name).map(Into::into))
    }

    pub(crate) fn each_rule(&self) -> impl Iterator<Item = &dyn Rule> {
        let built_in = BUILT_IN.iter().map(|&rule| rule as &dyn Rule);
        built_in.chain(self.own_rules.iter().map(Arc::as_ref))
    }

    pub(crate) fn is_on(&self, rule: &str) -> bool {
        let is_in = |names: &[String]| names.iter().any(|name| name == rule);
        let level = self.levels.get(rule).map(|level| level.value);
        match &self.selected {
            _ if is_in(&self.ignored) => false,
            Some(selected) if is_in(selected) => true,
            Some(_) if !ALWAYS_SELECTED.contains(&rule) => false,
            _ => level != Some(Level::Off),
        }
    }
}
