//! Where rules report to.

use std::sync::Arc;

use akslint_model::{
    Comparison, Finding, IgnoreComment, Location, Related, Report, Resource, RuleInfo, RunId,
    Setting, Severity, Undecided, Unknown,
};

use super::baseline::{self, Found};
use super::draft::blocks_of;
use super::ignores::Ignores;
use super::{Draft, Rule, merge};
use crate::analysis::Planner;
use crate::arithmetic::Verdict;
use crate::{Analysis, Level};

/// Takes the findings and undecided checks of the rule that is being applied.
#[derive(Debug)]
pub struct Findings<'a> {
    analysis: &'a Analysis<'a>,
    rule: RuleInfo,
    ignores: Ignores<'a>,
    rules: Vec<RuleInfo>,
    found: Vec<Found>,
    undecided: Vec<Undecided>,
    pub(crate) planner: Planner<'a>,
}

impl<'a> Findings<'a> {
    pub(super) fn new(analysis: &'a Analysis<'a>) -> Self {
        Self {
            analysis,
            rule: RuleInfo::new("", Severity::Note, ""),
            ignores: Ignores::new(&analysis.inventory().extraction.ignores),
            rules: Vec::new(),
            found: Vec::new(),
            undecided: Vec::new(),
            planner: Planner::new(analysis),
        }
    }

    pub(super) fn apply(&mut self, rule: &dyn Rule) {
        self.rule = *rule.info();
        self.rules.push(self.rule);
        rule.check(self.analysis, self);
    }

    /// A report of what is new or worse since `before`, and what that leaves out.
    pub(super) fn into_report(self, before: impl Iterator<Item = Self>) -> (Report, Comparison) {
        let (mut were_found, mut were_undecided) = (Vec::new(), Vec::new());
        for earlier in before {
            were_found.extend(earlier.found);
            were_undecided.extend(earlier.undecided);
        }
        let (mut report, mut old) = (Report::default(), Comparison::default());
        let found = baseline::findings(self.found, &were_found);
        (report.findings, old.findings) = (merge::findings(found.0), merge::findings(found.1));
        let checks = baseline::undecided(self.undecided, &were_undecided);
        (report.undecided, old.undecided) =
            (merge::undecided(checks.0), merge::undecided(checks.1));
        report.rules = self.rules;
        (report, old)
    }

    /// Reports a fault of `resource`. If that may not exist, the check is undecided instead.
    pub fn report(&mut self, resource: &Resource, draft: Draft) {
        self.report_in(resource.run, resource, draft);
    }

    /// Reports that a check of `resource` depends on `unknown`.
    pub fn undecided(&mut self, resource: &Resource, unknown: &Unknown) {
        self.undecided_in(resource.run, [], resource, unknown);
    }

    /// Whether `verdict` is yes. If it depends on an unknown, the check of `resource` is undecided.
    pub fn holds(&mut self, resource: &Resource, verdict: Verdict) -> bool {
        if let Verdict::Maybe(unknown) = &verdict {
            self.undecided(resource, unknown);
        }
        { verdict }.is_yes()
    }

    /// The value of `setting`. If it is unknown, the check of `resource` is undecided.
    pub fn known<'s, T>(&mut self, resource: &Resource, setting: &'s Setting<T>) -> Option<&'s T> {
        self.doubt(resource, setting.unknown());
        setting.value()
    }

    /// Leaves the check of `resource` undecided, if there is a `doubt`.
    pub(crate) fn doubt(&mut self, resource: &Resource, doubt: Option<&Arc<Unknown>>) {
        if let Some(unknown) = doubt {
            self.undecided(resource, unknown);
        }
    }

    /// As [`Self::report`], under `run`.
    pub(crate) fn report_in(&mut self, run: RunId, resource: &Resource, draft: Draft) {
        let location = draft
            .location
            .as_ref()
            .unwrap_or(&resource.location)
            .clone();
        if self.is_silenced(draft.places().chain([&location]).chain(blocks_of(resource))) {
            return;
        }
        if let Some(unknown) = resource.uncertain.as_ref().or(draft.doubt.as_ref()) {
            if draft.severity > Severity::Note {
                self.undecided_in(run, draft.runs.iter().copied(), resource, unknown);
            }
        } else if self.is_selected(run, draft.runs.iter().copied()) {
            let run = &self.analysis.inventory()[run];
            let excess = draft.excess;
            let mut finding = self.finish(draft, location);
            finding.root.clone_from(&run.root);
            finding.environments.extend(run.environment.clone());
            finding.resource.clone_from(&resource.address);
            self.found.push(Found { finding, excess });
        }
    }

    /// Reports a fault of a file, which belongs to no resource.
    pub(crate) fn report_file(&mut self, root: &str, draft: Draft) {
        let location = draft.location.clone().unwrap_or_default();
        if !self.is_silenced([&location]) {
            let excess = draft.excess;
            let mut finding = self.finish(draft, location);
            root.clone_into(&mut finding.root);
            self.found.push(Found { finding, excess });
        }
    }

    /// As [`Self::undecided`], under `run`, for a check that concerns `others` too.
    pub(crate) fn undecided_in(
        &mut self,
        run: RunId,
        others: impl IntoIterator<Item = RunId>,
        resource: &Resource,
        unknown: &Unknown,
    ) {
        let places = blocks_of(resource).chain([&unknown.location]);
        if self.is_silenced(places) || !self.is_selected(run, others) {
            return;
        }
        for block in blocks_of(resource) {
            self.ignores.doubt(self.rule.name, block);
        }
        let run = &self.analysis.inventory()[run];
        let mut undecided =
            Undecided::new(self.rule.name, &unknown.reason, unknown.location.clone());
        undecided.root.clone_from(&run.root);
        undecided.environments.extend(run.environment.clone());
        undecided.resource.clone_from(&resource.address);
        undecided.help.clone_from(&unknown.help);
        self.undecided.push(undecided);
    }

    /// Whether `rule` has been applied.
    pub(crate) fn was_applied(&self, rule: &str) -> bool {
        self.rules.iter().any(|info| info.name == rule)
    }

    /// Whether `comment` has silenced anything that `rule` said, or may once that is decided.
    pub(crate) fn has_silenced(&self, comment: &IgnoreComment, rule: &str) -> bool {
        self.ignores.was_used(comment, rule)
    }

    fn is_silenced<'p>(&mut self, places: impl IntoIterator<Item = &'p Location>) -> bool {
        self.ignores.silence(self.rule.name, places)
    }

    fn is_selected(&self, run: RunId, others: impl IntoIterator<Item = RunId>) -> bool {
        let mut runs = std::iter::once(run).chain(others);
        runs.any(|run| self.analysis.inventory()[run].selected)
    }

    fn finish(&self, draft: Draft, location: Location) -> Finding {
        let mut finding = draft.finish(&self.rule, location);
        let Some(level) = self.analysis.settings().levels.get(self.rule.name) else {
            return finding;
        };
        let severity = match level.value {
            Level::Off => finding.severity,
            Level::Note => Severity::Note,
            Level::Warning => Severity::Warning,
            Level::Error => Severity::Error,
        };
        if severity != finding.severity {
            finding.severity = severity;
            let set_here = |place| Related::new("its severity is set here", place);
            finding.related.extend(level.location.clone().map(set_here));
        }
        finding
    }
}
