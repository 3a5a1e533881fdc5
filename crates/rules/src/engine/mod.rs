//! Running rules and collecting what they report: ignore comments, configured severities,
//! redaction, the comparison with a baseline, and the merging of environments. It knows no rule by
//! name.

mod alternatives;
mod annotation;
mod baseline;
mod builder;
mod findings;
mod guesses;
mod ignores;
mod merge;
mod policy;
mod provenance;
mod redaction;
mod rule;
mod subject;
mod undeployed;

use akslint_model::Report;
use akslint_model::sort::StableSort;

pub(crate) use self::annotation::Annotator;
pub use self::builder::FindingBuilder;
pub use self::findings::Findings;
pub(crate) use self::findings::RawReport;
pub(crate) use self::guesses::{lower_guessed, without_guesses};
pub(crate) use self::policy::{Anchor, Order};
pub use self::policy::{Level, RulePolicy};
pub(crate) use self::redaction::redact;
pub use self::rule::{Context, Rule};
pub(crate) use self::subject::Subject;
use crate::analysis::{Analysis, RangeAllocator};
use crate::change::Change;
use crate::parallel;
use crate::tuning::Configured;

/// A rule, with what the user's settings say about it.
#[derive(Clone, Copy)]
pub(crate) struct ConfiguredRule<'a> {
    pub(crate) rule: &'a dyn Rule,
    pub(crate) is_on: bool,
    pub(crate) level: Option<&'a Configured<Level>>,
}

impl<'a> ConfiguredRule<'a> {
    /// `rule`, whatever the settings say.
    pub(crate) fn as_built(rule: &'a dyn Rule) -> Self {
        Self {
            rule,
            is_on: true,
            level: None,
        }
    }

    fn check(self, context: &mut Context<'_>, findings: &mut Findings<'a>) {
        findings.start_rule(*self.rule.info(), self.rule.policy(), self.level);
        self.rule.check(context, findings);
    }
}

/// Runs those of `rules` that are on and have their inputs.
pub(crate) fn run(
    rules: &[ConfiguredRule<'_>],
    analysis: &Analysis<'_>,
    change: Option<&Change<'_>>,
) -> RawReport {
    let apply_and_decide = |analysis: &Analysis<'_>| {
        let mut report = apply(rules, analysis, change);
        alternatives::decide(&mut report, analysis.inventory(), |other, names| {
            let named = rules
                .iter()
                .filter(|entry| names.contains(&entry.rule.info().name));
            let named: Vec<_> = named.copied().collect();
            apply(&named, &Analysis::new(other, analysis.tuning()), change)
        });
        report
    };
    let mut report = apply_and_decide(analysis);
    undeployed::adjust(&mut report, analysis.inventory(), |other| {
        apply_and_decide(&Analysis::new(other, analysis.tuning()))
    });
    report
}

fn apply(
    rules: &[ConfiguredRule<'_>],
    analysis: &Analysis<'_>,
    change: Option<&Change<'_>>,
) -> RawReport {
    let new_context = || Context {
        analysis,
        change,
        allocator: RangeAllocator::new(analysis),
    };
    let mut context = new_context();
    let enabled = rules
        .iter()
        .filter(|entry| entry.is_on && entry.rule.applies(&context));
    let (last, mut others): (Vec<&ConfiguredRule<'_>>, Vec<_>) =
        enabled.partition(|entry| entry.rule.policy().order == Order::Last);

    let names: Vec<_> = rules.iter().map(|entry| entry.rule.info().name).collect();
    let mut findings = Findings::new(analysis, &names);
    let inventory = analysis.inventory();
    if inventory.pools.len() + inventory.subnets.len() >= parallel::MIN_RESOURCES {
        // The rules that share the allocator form one group, and keep their order.
        let numbered = others.drain(..).enumerate();
        let groups = parallel::grouped(numbered.map(|(at, entry)| {
            let group = (entry.rule.policy().order == Order::Any).then_some(at);
            (group, (at, entry))
        }));
        let parts = parallel::map(groups, |(_, group)| {
            let mut context = new_context();
            let parts = group.into_iter().map(|(at, entry)| {
                let mut part = Findings::new(analysis, &names);
                entry.check(&mut context, &mut part);
                (at, part)
            });
            parts.collect::<Vec<_>>()
        });
        let mut parts: Vec<_> = parts.into_iter().flatten().collect();
        parts.stable_sort_by_key(|(at, _)| *at);
        findings.append(parts.into_iter().map(|(_, part)| part).collect());
    }
    for entry in others.into_iter().chain(last) {
        entry.check(&mut context, &mut findings);
    }
    findings.into_raw_report()
}

/// Adds to `report` what is new in `current`, or worse than in `baselines`. The rest goes into
/// [`Report::base`]. With no baseline, everything is new.
pub(crate) fn fill(report: &mut Report, current: RawReport, baselines: Vec<RawReport>) {
    let mut before = RawReport::default();
    for baseline in baselines {
        before.findings.extend(baseline.findings);
        before.undecided.extend(baseline.undecided);
    }
    let (findings, old_findings) = baseline::findings(current.findings, &before.findings);
    let (undecided, old_undecided) = baseline::undecided(current.undecided, &before.undecided);
    (report.findings, report.undecided) = (merge::findings(findings), merge::undecided(undecided));
    if let Some(base) = &mut report.base {
        base.findings = merge::findings(old_findings);
        base.undecided = merge::undecided(old_undecided);
    }
    let ignored = current.ignored.into_iter().map(|raw| raw.finding);
    report.ignored = merge::findings(ignored.collect());
    report.rules = current.rules;
}
