//! The first trial of a remedy: its amendments are applied to a copy of the model.

use std::collections::BTreeSet;

use akslint_model::sort::StableSort;
use akslint_model::text::listed;
use akslint_model::{Amendment, Dialect, Field, Finding, Handle, Remedy, RunId, Slicer};
use rustc_hash::FxHashSet;

use super::budget::{Budget, MOST_FOR_THE_WORST};
use super::footprint::Footprint;
use super::prover::Prover;
use super::trial::{Bench, Verdict};
use crate::parallel;
use crate::rules::{migrated_by, with_caveat};

const NEEDS_NEW_POOL: &str =
    "; AKS cannot change this in a pool, so add a new pool, then drain and delete the old one";

const ONLY_IN_AZURE: &str = "; no root declares this, so change it in Azure";

/// A remedy that works on the model.
pub(super) struct Proven<'f> {
    pub(super) finding: &'f Finding,
    /// The finding's position among those that were given, and the remedy's among its remedies.
    pub(super) position: (usize, usize),
    pub(super) remedy: Remedy,
    /// The runs that the finding and its remedies concern, and those that are linked to them.
    pub(super) runs: Vec<RunId>,
    pub(super) verdict: Verdict,
    /// What it changes.
    pub(super) intended: Footprint,
    /// Whether roots declare all that it changes, so that it may have edits.
    pub(super) is_declared: bool,
}

/// The remedies of `finding` that can be tried, with their positions.
pub(super) fn proposals(finding: &Finding) -> impl Iterator<Item = (usize, &Remedy)> {
    let remedies = finding.remedies.iter().enumerate();
    remedies.filter(|(_, remedy)| !remedy.amendments.is_empty())
}

/// The runs of each of the first `findings`, as far as `budget` pays for their trials.
pub(super) fn affordable(
    prover: &Prover<'_>,
    findings: &[&Finding],
    budget: &mut Budget,
    is_first_forced: bool,
) -> Vec<Vec<RunId>> {
    let (mut afforded, mut seen) = (Vec::new(), FxHashSet::default());
    for finding in findings {
        let amendments = proposals(finding).flat_map(|(_, remedy)| &remedy.amendments);
        let handles = amendments.flat_map(Amendment::handles);
        let runs = prover.slicer.linked(handles.map(|handle| handle.run));
        // The runs as they are take one trial more.
        let trials = proposals(finding).count() + usize::from(seen.insert(runs.clone()));
        let cost = trials * prover.costs().on_model(&runs);
        let is_forced = is_first_forced && afforded.is_empty() && cost <= MOST_FOR_THE_WORST;
        if !budget.can_afford(cost) && !is_forced {
            break;
        }
        budget.spend(cost);
        afforded.push(runs);
    }
    afforded
}

/// Tries the remedies of each finding on its `runs`. Those that work are returned in order.
pub(super) fn prove<'f>(
    prover: &Prover<'_>,
    findings: &[&'f Finding],
    runs: &[Vec<RunId>],
) -> Vec<Proven<'f>> {
    let trials = findings.iter().zip(runs).enumerate();
    let trials = trials.flat_map(|(at, (&finding, runs))| {
        proposals(finding).map(move |(rank, _)| (runs, (finding, (at, rank))))
    });
    let groups = parallel::map(parallel::grouped(trials), |(runs, trials)| {
        let baseline = prover.baseline(prover.slicer.slice(runs));
        let bench = Bench::new(prover.judge, &baseline);
        parallel::map(trials, |(finding, position)| {
            prove_remedy(&prover.slicer, &bench, runs, finding, position)
        })
    });
    let mut working: Vec<_> = groups.into_iter().flatten().flatten().collect();
    working.stable_sort_by_key(|remedy| remedy.position);
    working
}

/// Tries one remedy on `bench`, which has the `runs` of `model`. If temporary names make it
/// milder, it gains them.
fn prove_remedy<'f>(
    model: &Slicer<'_>,
    bench: &Bench<'_>,
    runs: &[RunId],
    finding: &'f Finding,
    position @ (_, rank): (usize, usize),
) -> Option<Proven<'f>> {
    let try_out = |amendments: &[Amendment]| {
        let mut amended = bench.now().clone();
        let ids: Vec<_> = amended.each_run().map(|(id, _)| id).collect();
        for amendment in amendments {
            let amendment =
                amendment.renumbered(|run| Some(ids[runs.binary_search(&run).ok()?]))?;
            amended.apply(&amendment).then_some(())?;
        }
        let footprint = bench.footprint(&amended)?;
        let verdict = bench.try_out(&amended, Some(&footprint)).verdict(finding)?;
        Some((verdict, footprint, amended))
    };
    let mut remedy = finding.remedies[rank].clone();
    let (mut verdict, mut intended, amended) = try_out(&remedy.amendments)?;
    let migrated: FxHashSet<_> = remedy.amendments.iter().filter_map(migrated_by).collect();
    let clusters = bench.now().clusters.iter().zip(&amended.clusters);
    let clusters = clusters.filter(|(old, _)| {
        let mut handle = Handle::from(&old.resource);
        handle.run = runs[handle.run.index()];
        migrated.contains(&handle)
    });
    remedy.message = with_caveat(&remedy.message, clusters.map(<[_; 2]>::from));
    if !verdict.missing_names.is_empty() {
        let names = verdict
            .missing_names
            .iter()
            .map(|name| name.renumbered(|run| Some(runs[run.index()])));
        let names: Vec<_> = names.collect::<Option<_>>()?;
        let with_names = [&*remedy.amendments, &names].concat();
        if let Some((named, footprint, _)) = try_out(&with_names)
            && named.effect < verdict.effect
        {
            remedy.message = naming(model, &remedy.message, &names);
            (remedy.amendments, verdict, intended) = (with_names, named, footprint);
        }
    }
    let inventory = model.inventory();
    let handles = || remedy.amendments.iter().flat_map(Amendment::handles);
    let is_in_azure = |handle: &Handle| inventory[handle.run].is_azure;
    let is_declared = !handles().any(is_in_azure);
    if verdict.needs_new_pools {
        remedy.message.push_str(NEEDS_NEW_POOL);
    } else if handles().all(is_in_azure) && !inventory.is_audit() {
        remedy.message.push_str(ONLY_IN_AZURE);
    }
    Some(Proven {
        finding,
        position,
        remedy,
        runs: runs.to_vec(),
        verdict,
        intended,
        is_declared,
    })
}

/// `message`, and that the temporary `names` must be set too.
fn naming(model: &Slicer<'_>, message: &str, names: &[Amendment]) -> String {
    let mut attribute = Field::RotationName.name(Dialect::Azurerm);
    let mut values = BTreeSet::new();
    for name in names {
        if let (Amendment::Set { value, .. }, Some(slot)) = (name, model.slot_of(name)) {
            attribute = slot.resource.name_of(Field::RotationName);
            values.insert(format!("\"{value}\""));
        }
    }
    let separator = if message.ends_with('?') {
        " To"
    } else {
        "; to"
    };
    format!(
        "{message}{separator} rotate, set `{attribute}` to {}",
        listed(values, "and")
    )
}
