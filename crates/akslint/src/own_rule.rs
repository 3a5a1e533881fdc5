//! Rules that callers add. These types wrap the rules crate's, which stay free to change.

use std::fmt;
use std::sync::Arc;

use akslint_model::{
    Inventory, PoolId, PoolSummary, Resource, RuleInfo, Setting, Severity, Unknown,
};
use akslint_rules::{Analysis, Context, FindingBuilder, Findings, Rule, pool_summary};

/// What a rule that was added with [`Checker::rule`](crate::Checker::rule) reads and reports to.
///
/// Its findings go through ignore comments, configured severities and the merging of environments,
/// like those of a built-in rule.
pub struct RuleContext<'a> {
    analysis: &'a Analysis<'a>,
    problems: Vec<(Resource, Problem)>,
    unknowns: Vec<(Resource, Arc<Unknown>)>,
}

impl<'a> RuleContext<'a> {
    /// Everything that was read, as it is written.
    pub fn inventory(&self) -> &'a Inventory {
        self.analysis.inventory()
    }

    /// The figures of one of the inventory's pools, with AKS's defaults filled in.
    pub fn figures(&self, pool: PoolId) -> PoolSummary {
        pool_summary(self.analysis, pool)
    }

    /// The value of `setting`. If it is unknown, the check of `resource` is listed as undecided.
    pub fn known<'s, T>(&mut self, resource: &Resource, setting: &'s Setting<T>) -> Option<&'s T> {
        if let Some(unknown) = setting.unknown() {
            self.unknowns.push((resource.clone(), Arc::clone(unknown)));
        }
        setting.value()
    }

    /// Reports a problem with `resource`. If that may not exist, the check is undecided instead.
    pub fn report(&mut self, resource: &Resource, problem: Problem) {
        self.problems.push((resource.clone(), problem));
    }
}

impl fmt::Debug for RuleContext<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RuleContext").finish_non_exhaustive()
    }
}

/// A finding as a rule of your own writes it.
///
/// Its text is withheld if it depends on a sensitive setting. To tell, the rule is applied a second
/// time, to an inventory in which those settings are unknown.
#[derive(Clone, Debug)]
#[must_use]
pub struct Problem(FindingBuilder);

impl Problem {
    /// A problem that points at its resource's header.
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self(FindingBuilder::new(severity, message))
    }

    /// Points at the line where `setting` was chosen, and shows its way from there.
    pub fn at<T>(self, setting: &Setting<T>, label: impl Into<String>) -> Self {
        Self(self.0.at(setting.origin(), label))
    }

    /// Labels another setting that shares the blame.
    pub fn also<T>(self, setting: &Setting<T>, label: impl Into<String>) -> Self {
        Self(self.0.also(setting.origin(), label))
    }

    /// Adds a remedy. Several are shown as alternatives.
    pub fn remedy(self, message: impl Into<String>) -> Self {
        Self(self.0.suggest(message))
    }
}

pub(crate) struct OwnRule<F> {
    pub(crate) info: RuleInfo,
    pub(crate) check: F,
}

impl<F: Fn(&mut RuleContext<'_>) + Send + Sync> Rule for OwnRule<F> {
    fn info(&self) -> &RuleInfo {
        &self.info
    }

    fn check(&self, context: &mut Context<'_>, findings: &mut Findings<'_>) {
        let mut context = RuleContext {
            analysis: context.analysis,
            problems: Vec::new(),
            unknowns: Vec::new(),
        };
        (self.check)(&mut context);
        for (resource, problem) in context.problems {
            findings.report(&resource, problem.0);
        }
        for (resource, unknown) in context.unknowns {
            findings.undecided(&resource, &unknown);
        }
    }
}
