//! The driver: from an inventory to a report.

use akslint_model::{Comparison, Extraction, Inventory, PublicInventory, Report};

use crate::analysis::Analysis;
use crate::change::{Change, History, PriorState};
use crate::engine::{self, Annotator, RawReport};
use crate::proof::Draft;
use crate::refusals::{Refusals, Start};
use crate::settings::Settings;
use crate::{review, summaries, what_if};

/// Applies the rules to `inventory`.
pub fn check<'d>(inventory: &'d Inventory, settings: &'d Settings) -> Draft<'d> {
    let mut outcome = outcome(inventory, settings);
    if let Some(public) = PublicInventory::of(inventory) {
        let shown = self::outcome(&public.inventory, settings);
        engine::redact(&mut outcome.current, &shown.current, &public);
        for (real, shown) in outcome.baselines.iter_mut().zip(&shown.baselines) {
            engine::redact(real, shown, &public);
        }
        let real = std::mem::replace(&mut outcome.report, shown.report);
        what_if::redact(real.what_if, &mut outcome.report.what_if);
        let real = real.changes;
        let shown = outcome.report.changes.take();
        outcome.report.changes = real
            .zip(shown)
            .map(|(real, shown)| review::redacted(real, &shown));
    }
    let mut report = outcome.report;
    let ignore_uses = std::mem::take(&mut outcome.current.ignore_uses);
    engine::fill(&mut report, outcome.current, outcome.baselines);
    what_if::complete(&mut report, inventory, settings);
    Draft {
        report,
        ignore_uses,
        inventory,
        settings,
    }
}

/// What the rules make of one inventory.
struct Outcome {
    current: RawReport,
    /// What they make of the states that `--base` compares with.
    baselines: Vec<RawReport>,
    /// The report, without its findings and undecided checks.
    report: Report,
}

fn outcome(inventory: &Inventory, settings: &Settings) -> Outcome {
    let mut outcome = outcome_as_given(inventory, settings);
    if outcome.current.has_errors()
        && let Some(certain) = engine::without_guesses(inventory)
    {
        let certain = outcome_as_given(&certain, settings);
        engine::lower_guessed(&mut outcome.current, &certain.current, inventory);
        for (baseline, certain) in outcome.baselines.iter_mut().zip(&certain.baselines) {
            engine::lower_guessed(baseline, certain, inventory);
        }
    }
    outcome
}

/// The outcome if every value is taken as deployed, even a guess.
fn outcome_as_given(inventory: &Inventory, settings: &Settings) -> Outcome {
    let (tuning, rules) = (&settings.tuning, settings.configured_rules());
    let Extraction {
        base, before: plan, ..
    } = &inventory.extraction;
    let at_base = base.iter().map(|base| PriorState::at_base(base, inventory));
    let deployed = plan.iter().map(|plan| PriorState::of_plan(plan, inventory));
    let mut priors: Vec<_> = at_base.chain(deployed).collect();
    // With no earlier state, the change is from the files to a what-if.
    if priors.is_empty() {
        priors.extend(PriorState::as_written(inventory));
    }
    let earlier = priors
        .iter()
        .map(|prior| Analysis::new(&prior.inventory, tuning));
    let earlier: Vec<_> = earlier.collect();
    let analysis = Analysis::new(inventory, tuning);

    // The change starts from what is deployed. A plan knows that best, then Azure, then `--base`.
    let in_azure = PriorState::in_azure(inventory);
    let analysed = (in_azure.as_ref()).map(|prior| Analysis::new(&prior.inventory, tuning));
    let start = in_azure.as_ref().zip(analysed.as_ref());
    let start = start.or(priors.last().zip(earlier.last()));
    let refusals = Refusals::new(Start::of(inventory));
    let change = start.map(|(prior, before)| refusals.judge(before, &analysis, &prior.history));
    let mut current = engine::run(&rules, &analysis, change.as_ref());

    // Only `--base` hides old findings. With `--plan` too, the deployed state is a second baseline:
    // a subnet read from a data source is unknown at the base revision but known in the plan, and
    // its old finding would otherwise look new.
    let baselines = if base.is_some() { &*earlier } else { &[] };
    // A change from nothing keeps `network-change` and `pool-rotation` on in a baseline. An ignore
    // comment left over for one of them is then unused there too, and not a new `unused-ignore`
    // finding.
    let nothing = Inventory::default();
    let nothing = Analysis::new(&nothing, tuning);
    let old = baselines.iter().map(|baseline| {
        let mut change = Change::between(&nothing, baseline, &History::default());
        change.is_stand_in = true;
        engine::run(&rules, baseline, Some(&change))
    });

    let mut report = Report::default();
    // Azure's files alone hold too few settings for a summary of the change.
    if let Some(change) = change.as_ref().filter(|_| !priors.is_empty()) {
        report.changes = Some(review::changes(&analysis, change));
        let supposed = inventory.extraction.supposed.as_ref();
        report.what_if = supposed.map(|it| what_if::outlook(it, &analysis, change));
        if let Some(base) = base {
            Annotator::new(base, &analysis, change).annotate(&mut current);
        }
    }
    let selected = inventory.runs.iter().filter(|run| run.selected);
    report.runs = selected.cloned().collect();
    report
        .unclaimed_var_files
        .clone_from(&inventory.extraction.unclaimed);
    report.moving_copies = inventory.extraction.fetching.moving.clone();
    report.clusters = summaries::clusters(&analysis);
    report.pools = summaries::pools(&analysis);
    report.subnets = summaries::subnets(&analysis);
    if let (Some(base), Some(baseline)) = (base, baselines.first()) {
        let mut comparison = Comparison::default();
        comparison.reference.clone_from(&base.reference);
        comparison.commit.clone_from(&base.commit);
        let before = summaries::subnets(baseline);
        comparison.subnets = summaries::subnet_changes(&report.subnets, &before);
        report.base = Some(comparison);
    }
    Outcome {
        current,
        baselines: old.collect(),
        report,
    }
}
