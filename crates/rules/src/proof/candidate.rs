//! A remedy that may work, and its trial on a copy of the model.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use akslint_model::sort::StableSort;
use akslint_model::text::listed;
use akslint_model::{
    Amendment, Dialect, Effect, Field, Finding, Handle, Inventory, Remedy, RunId, Slicer,
};
use rustc_hash::FxHashSet;

use super::benches::Benches;
use super::budget::{Budget, MOST_FOR_THE_WORST};
use super::footprint::Footprint;
use super::prover::Prover;
use super::trial::{Bench, Verdict};
use crate::parallel;
use crate::rules::{migrated_by, with_caveat};

const NEEDS_NEW_POOL: &str =
    "; AKS cannot change this in a pool, so add a new pool, then drain and delete the old one";

const ONLY_IN_AZURE: &str = "; no root declares this, so change it in Azure";

/// A remedy that no trial has failed.
pub(super) struct Candidate<'f> {
    pub(super) finding: &'f Finding,
    /// The finding's position among those that were given, and the remedy's among its remedies.
    pub(super) position: (usize, usize),
    pub(super) remedy: Remedy,
    /// The runs that the finding and its remedies concern, and those that are linked to them.
    pub(super) runs: Vec<RunId>,
    /// What it does on the model, once that has been tried.
    pub(super) verdict: Option<Verdict>,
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

/// The runs of each of the first `findings`, as far as `budget` pays for trials on the model.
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

/// The candidates among the remedies of `findings`, each of which has its `runs`. At each severity,
/// every finding's first remedy comes before any second one.
pub(super) fn candidates<'f>(
    prover: &Prover<'_>,
    benches: &Benches<'_>,
    findings: &[&'f Finding],
    runs: &[Vec<RunId>],
) -> Vec<Candidate<'f>> {
    let remedies = findings.iter().zip(runs).enumerate();
    let remedies = remedies.flat_map(|(at, (&finding, runs))| {
        proposals(finding).map(move |(rank, _)| (runs, (finding, (at, rank))))
    });
    let groups = parallel::map(parallel::grouped(remedies), |(runs, remedies)| {
        let bench = benches.of_runs(runs);
        parallel::map(remedies, |(finding, position)| {
            Candidate::new(&prover.slicer, bench?, runs, finding, position)
        })
    });
    let mut candidates: Vec<_> = groups.into_iter().flatten().flatten().collect();
    candidates.stable_sort_by_key(|candidate| {
        let (at, rank) = candidate.position;
        (Reverse(candidate.finding.severity), rank, at)
    });
    candidates
}

impl<'f> Candidate<'f> {
    /// Applies a remedy to `bench`, which has the `runs` of `model`. It is tried there only if that
    /// may add to its amendments or its message. Any other is first tried on the text.
    fn new(
        model: &Slicer<'_>,
        bench: &Bench<'_>,
        runs: &[RunId],
        finding: &'f Finding,
        position @ (_, rank): (usize, usize),
    ) -> Option<Self> {
        let mut remedy = finding.remedies[rank].clone();
        let amendments = within(bench, runs, &remedy.amendments)?;
        let amended = applied(bench.now().clone(), &amendments)?;
        let migrated: FxHashSet<_> = amendments.iter().filter_map(migrated_by).collect();
        let clusters = bench.now().clusters.iter().zip(&amended.clusters);
        let clusters = clusters.filter(|(old, _)| migrated.contains(&Handle::from(&old.resource)));
        remedy.message = with_caveat(&remedy.message, clusters.map(<[_; 2]>::from));

        let handles = || amendments.iter().flat_map(Amendment::handles);
        let is_in_azure = |handle: &Handle| bench.now()[handle.run].is_azure;
        let mut candidate = Self {
            finding,
            position,
            remedy,
            runs: runs.to_vec(),
            verdict: None,
            intended: bench.footprint(&amended)?,
            is_declared: !handles().any(is_in_azure),
        };
        if candidate.is_declared && !may_need_names(&amended, &amendments) {
            return Some(candidate);
        }
        let mut verdict = candidate.judge(bench, &amended)?;
        let names = &verdict.missing_names;
        if !names.is_empty() && candidate.add_names(model, bench, amended, names).is_some() {
            verdict.effect = Effect::Rebuild;
        }
        if verdict.needs_new_pools {
            candidate.remedy.message.push_str(NEEDS_NEW_POOL);
        } else if handles().all(is_in_azure) && !model.inventory().is_audit() {
            candidate.remedy.message.push_str(ONLY_IN_AZURE);
        }
        candidate.verdict = Some(verdict);
        Some(candidate)
    }

    /// What it does on the model. It is `None` if it does not work there.
    pub(super) fn try_on_model(&self, benches: &Benches<'_>) -> Option<Verdict> {
        let bench = benches.of_runs(&self.runs)?;
        let amendments = within(bench, &self.runs, &self.remedy.amendments)?;
        self.judge(bench, &applied(bench.now().clone(), &amendments)?)
    }

    fn judge(&self, bench: &Bench<'_>, amended: &Inventory) -> Option<Verdict> {
        let trial = bench.try_out(amended, Some(&self.intended));
        trial.verdict(self.finding)
    }

    /// Adds the temporary `names` to the remedy, if AKS would take them.
    fn add_names(
        &mut self,
        model: &Slicer<'_>,
        bench: &Bench<'_>,
        amended: Inventory,
        names: &[Amendment],
    ) -> Option<()> {
        let amended = applied(amended, names)?;
        bench.accepts_names(&amended).then_some(())?;
        let in_model = |name: &Amendment| name.renumbered(|run| Some(self.runs[run.index()]));
        let names: Vec<_> = names.iter().map(in_model).collect::<Option<_>>()?;
        self.intended = bench.footprint(&amended)?;
        self.remedy.message = naming(model, &self.remedy.message, &names);
        self.remedy.amendments.extend(names);
        Some(())
    }
}

/// `amendments` with the ids that `runs` have in `bench`.
fn within(bench: &Bench<'_>, runs: &[RunId], amendments: &[Amendment]) -> Option<Vec<Amendment>> {
    let ids: Vec<_> = bench.now().each_run().map(|(id, _)| id).collect();
    let position = |run| Some(ids[runs.binary_search(&run).ok()?]);
    let renumbered = amendments.iter().map(|it| it.renumbered(position));
    renumbered.collect()
}

/// `inventory` with `amendments`, if each of them changes it.
fn applied(mut inventory: Inventory, amendments: &[Amendment]) -> Option<Inventory> {
    let mut amendments = amendments.iter();
    amendments
        .all(|it| inventory.apply(it))
        .then_some(inventory)
}

/// Whether `amendments` change more than the size of a pool that has no temporary name.
fn may_need_names(inventory: &Inventory, amendments: &[Amendment]) -> bool {
    use Field::{MaxCount, MaxSurge, MinCount, NodeCount};
    let others = amendments.iter().filter(|amendment| match amendment {
        Amendment::Set { field, .. } => {
            !matches!(field, NodeCount | MinCount | MaxCount | MaxSurge)
        }
        Amendment::AddSubnet(_) => true,
    });
    let unnamed = || (inventory.pools.iter()).filter(|pool| pool.rotation_name.is_unset());
    let mut handles = others.flat_map(Amendment::handles);
    handles.any(|handle| unnamed().any(|pool| handle.is(&pool.resource)))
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
