//! Proves each remedy before it is shown.
//!
//! A rule only proposes [`Amendment`](akslint_model::Amendment)s. Their edits are made in a copy of
//! the text, and every run that reads it is checked as a change from what is there now. The remedy is
//! kept if its finding goes and no error comes, and the change gives its effect. A remedy without
//! edits is tried in the same way on a copy of the model.
//!
//! A trial costs about as much as checking those runs, so each is paid for from a [`Budget`].

mod arm_words;
mod benches;
mod budget;
mod candidate;
mod footprint;
mod placing;
mod prover;
mod reach;
mod search;
mod texts;
mod trial;
mod wording;

use std::cmp::Reverse;

use akslint_model::sort::StableSort;
use akslint_model::{Effect, Finding, IgnoreUse, Inventory, Remedy, Report, Severity, Undecided};

use self::benches::{Baselines, Benches};
use self::budget::Budget;
pub use self::budget::Effort;
use self::candidate::proposals;
use self::placing::Placer;
use self::prover::Prover;
use self::search::Search;
pub use self::texts::Texts;
use self::trial::Judge;
pub(crate) use self::trial::needs_new_pool;
use crate::change::PriorState;
use crate::parallel;
use crate::refusals::Start;
use crate::settings::Settings;
use crate::tuning::Tuning;

const NOT_TRIED: &str = "its remedies were not tried, to keep the check quick; check its root alone, or use `akslint fix`";

const NONE_WORKS: &str = "each remedy that akslint knows would leave this or cause another error";

const NONE_IN_PLACE: &str = "each remedy that akslint knows would leave this, cause another error, \
    or replace what is running";

/// A report whose remedies are yet to be proven.
#[derive(Debug)]
pub struct Draft<'d> {
    pub(crate) report: Report,
    pub(crate) ignore_uses: Vec<IgnoreUse>,
    pub(crate) inventory: &'d Inventory,
    pub(crate) settings: &'d Settings,
}

/// The remedies of a finding that work, each with its position among those that were proposed. It is
/// `None` if they were not tried.
type Outcome = Option<Vec<(usize, Remedy)>>;

impl Draft<'_> {
    /// The undecided checks, which no proof changes.
    pub fn undecided(&self) -> &[Undecided] {
        &self.report.undecided
    }

    /// Keeps only the findings that are `wanted`, so that no others are proven.
    pub fn only(mut self, wanted: impl FnMut(&Finding) -> bool) -> Self {
        self.report.findings.retain(wanted);
        self.report.ignored.clear();
        self
    }

    /// Drops the remedies of notes and of old and ignored findings, for a report that only counts
    /// those. The others come first in any case, so their remedies stay the same.
    pub fn without_minor_remedies(mut self) -> Self {
        let report = &mut self.report;
        let notes = (report.findings.iter_mut()).filter(|it| it.severity == Severity::Note);
        let old = report.base.iter_mut().flat_map(|base| &mut base.findings);
        for finding in notes.chain(old).chain(&mut report.ignored) {
            finding.remedies.clear();
        }
        self
    }

    /// The report without any remedy or help, and the ignore comments that its roots use.
    pub fn without_remedies(mut self) -> (Report, Vec<IgnoreUse>) {
        for finding in self
            .report
            .findings
            .iter_mut()
            .chain(&mut self.report.ignored)
        {
            (finding.remedies, finding.help) = Default::default();
        }
        (self.report, self.ignore_uses)
    }

    /// Whether [`Self::prove`] would use its texts.
    pub fn needs_texts(&self) -> bool {
        let report = &self.report;
        let old = report.base.iter().flat_map(|base| &base.findings);
        let mut findings = report.findings.iter().chain(old).chain(&report.ignored);
        self.inventory.extraction.supposed.is_none() && findings.any(has_proposals)
    }

    /// The report. Inside a rayon pool, the findings are proven in parallel.
    pub fn prove(self, texts: &dyn Texts, effort: Effort) -> Report {
        let Self {
            mut report,
            inventory,
            settings,
            ..
        } = self;
        let is_minor = |finding: &Finding| finding.severity == Severity::Note;
        let shown = report.findings.iter_mut().map(|it| (is_minor(it), it));
        let old = report.base.iter_mut().flat_map(|base| &mut base.findings);
        let hidden = old.chain(&mut report.ignored).map(|it| (true, it));
        let (mut findings, others): (Vec<_>, Vec<_>) =
            shown.chain(hidden).partition(|(_, it)| has_proposals(it));
        findings.stable_sort_by_key(|(is_minor, finding)| (*is_minor, Reverse(finding.severity)));

        if !findings.is_empty() {
            let deployed = PriorState::deployed(inventory);
            // The text lacks the edits of a what-if, so no edit of it can be proven.
            let texts = if inventory.extraction.supposed.is_some() {
                &()
            } else {
                texts
            };
            let judge = Judge {
                rules: &settings.rules_for_proofs(),
                tuning: &Tuning {
                    is_trial: true,
                    ..settings.tuning.clone()
                },
                has_plan: inventory.extraction.before.is_some(),
                start: Start::of(inventory),
            };
            let prover = Prover::new(
                inventory,
                deployed.as_ref().map(|prior| &prior.inventory),
                judge,
                texts,
            );
            let all: Vec<_> = findings.iter().map(|(_, finding)| &**finding).collect();
            let (major, minor) = all.split_at(findings.partition_point(|(is_minor, _)| !is_minor));
            let outcomes = try_all(&prover, major, minor, effort);
            for ((_, finding), outcome) in findings.iter_mut().zip(outcomes) {
                settle(finding, outcome, inventory);
            }
        }
        for (_, finding) in findings.into_iter().chain(others) {
            if inventory.is_audit() {
                arm_words::in_finding(finding);
            }
            wording::write_help(finding);
        }
        if inventory.is_audit() {
            (report.undecided.iter_mut()).for_each(arm_words::in_undecided);
        }
        report
    }
}

fn has_proposals(finding: &Finding) -> bool {
    proposals(finding).next().is_some()
}

/// The outcomes of the `major` findings and then of the `minor` ones, each of which are sorted by
/// severity. Of either kind, a trial on the model is paid for all before any gets one on the text.
fn try_all(
    prover: &Prover<'_>,
    major: &[&Finding],
    minor: &[&Finding],
    effort: Effort,
) -> Vec<Outcome> {
    let (mut budget, baselines) = (Budget::new(prover.costs(), effort), Baselines::new());
    let benches = Benches::new(prover, &baselines);
    let mut placer = Placer::new(prover, &benches);
    let mut try_each = |findings: &[&Finding], budget: &mut Budget, is_major| {
        let runs = candidate::affordable(prover, findings, budget, is_major);
        let mut candidates = Vec::new();
        if !runs.is_empty() {
            parallel::join(
                || candidates = candidate::candidates(prover, &benches, findings, &runs),
                // No trial can start before its baseline is checked, so another core is free.
                || prover.prepare(),
            );
        }
        let mut searches: Vec<_> = candidates.into_iter().map(Search::new).collect();
        placer.place(&mut searches, budget);
        let mut outcomes = vec![Some(Vec::new()); runs.len()];
        for search in searches {
            let (at, rank) = search.candidate.position;
            if let Some(remedy) = search.into_remedy()
                && (remedy.effect != Some(Effect::Recreate) || !prover.is_running(&remedy))
            {
                outcomes[at].get_or_insert_default().push((rank, remedy));
            }
        }
        outcomes.resize(findings.len(), None);
        outcomes
    };
    let mut outcomes = try_each(major, &mut budget, true);
    budget.leave_minor_share();
    outcomes.extend(try_each(minor, &mut budget, false));
    outcomes
}

/// Replaces the proposals of `finding` with those that work. Advice that cannot be tried stays.
fn settle(finding: &mut Finding, outcome: Outcome, inventory: &Inventory) {
    let was_tried = outcome.is_some();
    let all = std::mem::take(&mut finding.remedies)
        .into_iter()
        .enumerate();
    let mut kept: Vec<_> = all.filter(|(_, it)| it.amendments.is_empty()).collect();
    kept.extend(outcome.into_iter().flatten());
    kept.stable_sort_by_key(|(rank, _)| *rank);
    finding.remedies = kept.into_iter().map(|(_, remedy)| remedy).collect();
    if !was_tried {
        finding.notes.push(NOT_TRIED.to_owned());
    } else if finding.remedies.is_empty() {
        let has_azure = inventory.extraction.deployed.is_some();
        let note = if has_azure { NONE_IN_PLACE } else { NONE_WORKS };
        finding.notes.push(note.to_owned());
    }
}
