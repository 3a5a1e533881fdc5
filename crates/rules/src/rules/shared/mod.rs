//! What several rules have in common.

#[macro_use]
mod examples;
pub(super) mod cluster_range;
pub(super) mod crowding;
pub(super) mod differences;
pub(super) mod pool_labels;
pub(super) mod relief;
pub(super) mod spelling;

use akslint_model::Setting;

/// The names that every rule uses.
pub(super) mod prelude {
    pub(crate) use akslint_model::text::{Grouped, counted, listed};
    pub(crate) use akslint_model::{Origin, Resource, RuleInfo, Setting, Severity, Unknown};

    pub(crate) use super::super::BuiltIn;
    pub(crate) use super::pool_labels::PoolLabels;
    pub(crate) use super::{is_for_azurerm, spelled};
    pub(crate) use crate::analysis::{
        Analysis, ClusterFigures, Planner, PoolFigures, are_distinct,
    };
    pub(crate) use crate::arithmetic::{Amount, Verdict};
    pub(crate) use crate::engine::{Anchor, Draft, Findings};
    pub(crate) use crate::limits::{self, source};
}

/// The attribute that receives `setting` as the configuration spells it, or else `usual`.
pub(crate) fn spelled<'a, T>(setting: &'a Setting<T>, usual: &'a str) -> &'a str {
    let origin = setting.origin();
    origin
        .and_then(|it| it.attribute.as_deref())
        .unwrap_or(usual)
}

/// Whether `setting` goes through the azurerm provider, which has checks and defaults of its own,
/// rather than straight to Azure's API, whose names are in camel case.
pub(crate) fn is_for_azurerm<T>(setting: &Setting<T>) -> bool {
    !provider_attribute(setting).is_some_and(|it| it.contains(char::is_uppercase))
}

/// The attribute that receives `setting`, whatever a remote module calls its input.
pub(crate) fn provider_attribute<T>(setting: &Setting<T>) -> Option<&'static str> {
    setting.origin()?.provider_attribute
}
