//! The driver: from an inventory to a report.

use std::iter::once;

use akslint_model::{Comparison, Extraction, Inventory, PublicInventory, Report};

use crate::analysis::Analysis;
use crate::azurerm::{Change, PriorState};
use crate::engine::RawReport;
use crate::settings::Settings;
use crate::{engine, summaries};

/// Applies the rules to `inventory`.
pub fn check(inventory: &Inventory, settings: &Settings) -> Report {
    let mut outcome = outcome(inventory, settings);
    if let Some(public) = PublicInventory::of(inventory) {
        let shown = self::outcome(&public.inventory, settings);
        engine::redact(&mut outcome.current, &shown.current, &public);
        for (real, shown) in outcome.baselines.iter_mut().zip(&shown.baselines) {
            engine::redact(real, shown, &public);
        }
        outcome.report = shown.report;
    }
    let mut report = outcome.report;
    engine::fill(&mut report, outcome.current, outcome.baselines);
    report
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
    let (tuning, rules) = (&settings.tuning, settings.configured_rules());
    let Extraction {
        base, before: plan, ..
    } = &inventory.extraction;
    let at_base = base
        .as_ref()
        .map(|base| PriorState::new(&base.inventory, inventory));
    let deployed = plan
        .as_ref()
        .map(|plan| PriorState::new(&plan.inventory, inventory));

    // A plan knows what is deployed, so it is preferred to `--base` as the start of the change.
    let replacements = plan.as_ref().map(|plan| plan.replacements.as_slice());
    let prior = deployed.as_ref().or(at_base.as_ref());
    let change = prior.map(|prior| Change::new(inventory, prior, replacements, tuning));
    let analysis = Analysis::new(inventory, tuning);
    let current = engine::run(&rules, &analysis, change.as_ref());

    // Only `--base` hides old findings. With `--plan` too, the deployed state is a second baseline:
    // a subnet read from a data source is unknown at the base revision but known in the plan, and
    // its old finding would otherwise look new.
    let baselines = at_base
        .iter()
        .flat_map(|at_base| once(at_base).chain(&deployed));
    let baselines = baselines.map(|prior| Analysis::new(&prior.inventory, tuning));
    let baselines: Vec<_> = baselines.collect();
    // An empty change keeps `network-change` and `pool-rotation` on in a baseline. An ignore
    // comment left over for one of them is then unused there too, and not a new `unused-ignore`
    // finding.
    let nothing = PriorState::default();
    let old = baselines.iter().map(|baseline| {
        let change = Change::new(baseline.inventory(), &nothing, None, tuning);
        engine::run(&rules, baseline, Some(&change))
    });

    let mut report = Report::default();
    let selected = inventory.runs.iter().filter(|run| run.selected);
    report.runs = selected.cloned().collect();
    report
        .unclaimed_var_files
        .clone_from(&inventory.extraction.unclaimed);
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
