//! The built-in rules. Each is one file, listed in [`BUILT_IN`].

#[macro_use]
mod shared;

mod cluster_node_limit;
mod cluster_not_checked;
mod max_pods;
mod pool_node_limit;
mod pool_pod_minimum;
mod subnet_capacity;
mod subnet_headroom;
mod syntax;
mod unused_ignore;
mod vm_size_minimum;
mod vm_size_unknown;

use akslint_model::RuleInfo;

use crate::{Analysis, Findings, Rule};

pub(crate) static BUILT_IN: &[&BuiltIn] = &[
    &max_pods::RULE,
    &pool_pod_minimum::RULE,
    &pool_node_limit::RULE,
    &cluster_node_limit::RULE,
    &vm_size_minimum::RULE,
    &vm_size_unknown::RULE,
    &subnet_capacity::RULE,
    &subnet_headroom::RULE,
    &syntax::RULE,
    &cluster_not_checked::RULE,
    &unused_ignore::RULE,
];

/// The rules that a selection does not turn off.
pub(crate) const ALWAYS_SELECTED: [&str; 2] =
    [syntax::RULE.info.name, cluster_not_checked::RULE.info.name];
pub(crate) const UNUSED_IGNORE: &str = unused_ignore::RULE.info.name;

/// What each built-in rule says about itself.
pub fn rules() -> impl Iterator<Item = &'static RuleInfo> {
    BUILT_IN.iter().map(|rule| &rule.info)
}

pub(crate) struct BuiltIn {
    pub(crate) info: RuleInfo,
    check: fn(&Analysis<'_>, &mut Findings<'_>),
    applies: fn(&Analysis<'_>) -> bool,
}

impl BuiltIn {
    const fn new(info: RuleInfo, check: fn(&Analysis<'_>, &mut Findings<'_>)) -> Self {
        Self {
            info,
            check,
            applies: |_| true,
        }
    }
}

impl Rule for BuiltIn {
    fn info(&self) -> &RuleInfo {
        &self.info
    }

    fn check(&self, analysis: &Analysis<'_>, findings: &mut Findings<'_>) {
        (self.check)(analysis, findings);
    }

    fn applies(&self, analysis: &Analysis<'_>) -> bool {
        (self.applies)(analysis)
    }
}
