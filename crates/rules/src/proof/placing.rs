//! Finds the edits of the remedies that work on the model.
//!
//! A remedy has several *placements*: sets of edits that may make it. They are tried in turn, in
//! every run that they reach, until one changes nothing else. All remedies take a turn together, so
//! that the budget can be shared out before the trials run in parallel.

use std::collections::VecDeque;
use std::sync::OnceLock;

use akslint_model::{Amendment, Defaults, Edit, Literal, Location, OriginKind, Remedy, RunId};
use rustc_hash::FxHashMap;

use super::budget::{Budget, Costs};
use super::on_model::Proven;
use super::prover::Prover;
use super::reach::{Reach, Reaches, Readers};
use super::trial::{Baseline, Bench, Verdict};
use crate::parallel;

/// The search for one remedy's edits.
pub(super) struct Search<'f> {
    pub(super) proven: Proven<'f>,
    /// The placements that are yet to be tried, each with its rank. It is filled on the first turn.
    queue: Option<VecDeque<(usize, Vec<Edit>)>>,
    /// The placements that have been tried on the text.
    tried: Vec<Vec<Edit>>,
    is_over: bool,
    best: Result<Placed, Unplaced>,
}

/// Edits that were tried, and work.
struct Placed {
    rank: usize,
    edits: Vec<Edit>,
    verdict: Verdict,
    /// What else they change: `2 other environments`.
    others: Option<String>,
}

/// Why a remedy has no edits.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Unplaced {
    /// akslint does not know where or how to write it.
    Unwritable,
    /// Others use the line, and changing it for them too would do harm, or may.
    Shared,
}

/// A placement whose trial is paid for.
struct Attempt {
    rank: usize,
    edits: Vec<Edit>,
}

/// One attempt of every search that is not over.
struct Turn<'t> {
    budget: &'t mut Budget,
    /// The sets of edits that are paid for already. Another search may attempt them for nothing.
    paid: FxHashMap<Reach, Vec<Vec<Edit>>>,
}

/// What the searches of one report share.
pub(super) struct Placer<'p> {
    prover: &'p Prover<'p>,
    reaches: Reaches<'p>,
    /// The runs of each reach as they are, unless they cannot be evaluated. A turn has one task for
    /// each reach, so no thread waits for another.
    baselines: FxHashMap<Reach, OnceLock<Option<Baseline>>>,
}

impl<'f> Search<'f> {
    pub(super) fn new(proven: Proven<'f>) -> Self {
        Self {
            is_over: !proven.is_declared,
            proven,
            queue: None,
            tried: Vec::new(),
            best: Err(Unplaced::Unwritable),
        }
    }

    /// The remedy, with its effect and its edits.
    pub(super) fn into_remedy(self) -> Remedy {
        let (mut remedy, mut verdict) = (self.proven.remedy, self.proven.verdict);
        match self.best {
            Ok(placed) => {
                remedy.is_shared = placed.others.is_some();
                if let Some(others) = placed.others {
                    remedy.message = format!(
                        "{}; the line is shared, so this also changes {others}",
                        remedy.message
                    );
                }
                (remedy.edits, verdict) = (placed.edits, placed.verdict);
            }
            Err(Unplaced::Shared) => remedy
                .message
                .push_str("; the line is shared, so set this apart from the others"),
            Err(Unplaced::Unwritable) => {}
        }
        (remedy.effect, remedy.lowers_capacity) = (Some(verdict.effect), verdict.lowers_capacity);
        remedy
    }

    /// Keeps `outcome` if it is the best so far.
    fn record(&mut self, outcome: Result<Placed, Unplaced>) {
        let order = |outcome: &Result<Placed, Unplaced>| match outcome {
            Ok(placed) => (usize::from(placed.others.is_some()), placed.rank),
            Err(Unplaced::Shared) => (2, 0),
            Err(Unplaced::Unwritable) => (3, 0),
        };
        self.is_over |= outcome.as_ref().is_ok_and(|placed| placed.others.is_none());
        if order(&outcome) < order(&self.best) {
            self.best = outcome;
        }
    }
}

impl<'p> Placer<'p> {
    pub(super) fn new(prover: &'p Prover<'p>) -> Self {
        Self {
            prover,
            reaches: Reaches::new(prover),
            baselines: FxHashMap::default(),
        }
    }

    /// Finishes `searches`, which are sorted by severity. The earlier ones get the `budget` first.
    /// Once half of it is spent, the less severe wait until the others are over.
    pub(super) fn place(&mut self, searches: &mut [Search<'_>], budget: &mut Budget) {
        loop {
            let mut turn = Turn {
                budget,
                paid: FxHashMap::default(),
            };
            let mut worst = None;
            let attempts = searches.iter_mut().filter_map(|search| {
                let severity = Some(search.proven.finding.severity);
                (severity >= worst || turn.budget.is_ample()).then_some(())?;
                let (reach, attempt) = self.next_attempt(search, &mut turn)?;
                worst = worst.max(severity);
                Some((reach, (attempt, search)))
            });
            let groups = parallel::grouped(attempts);
            if groups.is_empty() {
                return;
            }
            for (reach, _) in &groups {
                self.baselines.entry(reach.clone()).or_default();
            }
            parallel::map(groups, |(reach, attempts)| self.try_all(&reach, attempts));
        }
    }

    /// The next placement of `search` that `turn` can pay for.
    fn next_attempt(
        &mut self,
        search: &mut Search<'_>,
        turn: &mut Turn<'_>,
    ) -> Option<(Reach, Attempt)> {
        (!search.is_over).then_some(())?;
        let own = &search.proven.runs;
        let least = self.prover.costs().on_text(own);
        while self.prover.texts.can_evaluate() && turn.budget.can_afford(least) {
            let queue = (search.queue).get_or_insert_with(|| self.placements(&search.proven));
            let Some((rank, edits)) = queue.pop_front() else {
                break;
            };
            let reach = self.reaches.on_text(own, &edits);
            if let Some(reach) = reach.filter(|reach| self.pay(turn, own, reach, &edits)) {
                return Some((reach, Attempt { rank, edits }));
            }
        }

        // The model too can show what a replaced literal does, and for less.
        search.is_over = true;
        let (model, amendments) = (&self.prover.slicer, &search.proven.remedy.amendments);
        let literals = literals(self.prover, amendments)?;
        let edits = self.prover.texts.literal_edits(model, amendments)?;
        (!search.tried.contains(&edits)).then_some(())?;
        match self.reaches.on_model(own, &literals) {
            Readers::Alone => search.record(Ok(Placed {
                rank: 0,
                edits,
                verdict: search.proven.verdict.clone(),
                others: None,
            })),
            Readers::Several(reach) if self.pay(turn, own, &reach, &edits) => {
                return Some((reach, Attempt { rank: 0, edits }));
            }
            _ => search.record(Err(Unplaced::Shared)),
        }
        None
    }

    /// Pays for the trial of `edits` in `reach`, if the budget allows. A run that was never read is
    /// taken to cost as much as one of the remedy's `own`.
    fn pay(&self, turn: &mut Turn<'_>, own: &[RunId], reach: &Reach, edits: &[Edit]) -> bool {
        let paid = turn.paid.get(reach);
        if paid.is_some_and(|paid| paid.iter().any(|other| other == edits)) {
            return true;
        }
        let costs = self.prover.costs();
        let (each, parsing) = if reach.is_on_text {
            let unread = reach.unread.len() * costs.on_text(own) / own.len();
            (
                costs.on_text(&reach.known) + unread,
                Costs::of_parsing(edits),
            )
        } else {
            (costs.on_model(&reach.known), 0)
        };
        let needs_baseline = paid.is_none() && !self.baselines.contains_key(reach);
        let cost = each * (1 + usize::from(needs_baseline)) + parsing;
        if !turn.budget.can_afford(cost) {
            return false;
        }
        turn.budget.spend(cost);
        turn.paid
            .entry(reach.clone())
            .or_default()
            .push(edits.to_vec());
        true
    }

    /// The placements of `proven`. Those that replace what other runs read come last: they cost the
    /// most, and are wanted only if there is no other.
    fn placements(&self, proven: &Proven<'_>) -> VecDeque<(usize, Vec<Edit>)> {
        let (inventory, amendments) = (self.prover.inventory, &proven.remedy.amendments);
        let is_other = |run| {
            proven.runs.binary_search(&run).is_err()
                && inventory[run].defaults == Defaults::Deployed
        };
        let is_shared = |edit: &Edit| {
            let mut uses = self.prover.uses_at(&edit.location).iter();
            uses.any(|found| is_other(found.run))
        };
        let found = self
            .prover
            .texts
            .placements(&self.prover.slicer, amendments);
        let mut found: Vec<_> = found.into_iter().enumerate().collect();
        found.sort_by_cached_key(|(_, edits)| edits.iter().any(is_shared));
        found.into()
    }

    /// Makes each set of edits once, and judges it for every search that attempts it.
    fn try_all(&self, reach: &Reach, attempts: Vec<(Attempt, &mut Search<'_>)>) {
        let prover = self.prover;
        let by_edits = attempts
            .into_iter()
            .map(|(Attempt { rank, edits }, search)| (edits, (rank, search)));
        let by_edits = parallel::grouped(by_edits);
        let evaluate = |edits: &[Edit]| self.reaches.edited(reach, edits);

        // There is often only one set, and another core can check the baseline meanwhile.
        let unedited = || Some(prover.baseline(self.reaches.inventory(reach)?));
        let (bench, first) = parallel::join(
            || {
                let baseline = self.baselines[reach].get_or_init(unedited);
                Some(Bench::new(prover.judge, baseline.as_ref()?))
            },
            || reach.is_on_text.then(|| evaluate(&by_edits[0].0)),
        );
        let ready = std::iter::once(first).chain(std::iter::repeat_with(|| None));
        let trials = by_edits.into_iter().zip(ready).collect();
        parallel::map(trials, |((edits, mut searches), ready)| {
            let bench = bench.as_ref()?;
            let amended = if reach.is_on_text {
                for (_, search) in &mut searches {
                    search.tried.push(edits.clone());
                }
                prover.completed(ready.unwrap_or_else(|| evaluate(&edits))?)
            } else {
                let mut amended = bench.now().clone();
                for (place, value) in literals(prover, &searches[0].1.proven.remedy.amendments)? {
                    amended.rewrite(&place, value);
                }
                amended
            };
            let made = bench.footprint(&amended)?;
            searches.retain(|(_, search)| made.includes(&search.proven.intended));
            let trial = (!searches.is_empty()).then(|| bench.try_out(&amended, None))?;
            for (rank, search) in searches {
                let others = made.beyond(&search.proven.intended, &amended);
                search.record(match trial.verdict(search.proven.finding) {
                    Some(verdict) => Ok(Placed {
                        rank,
                        edits: edits.clone(),
                        verdict,
                        others,
                    }),
                    None if others.is_some() => Err(Unplaced::Shared),
                    None => Err(Unplaced::Unwritable),
                });
            }
            Some(())
        });
    }
}

/// The literal that each of `amendments` replaces, with the new value, if that is all they do.
fn literals<'a>(
    prover: &Prover<'_>,
    amendments: &'a [Amendment],
) -> Option<Vec<(Location, &'a Literal)>> {
    let literal = |amendment: &'a Amendment| {
        let Amendment::Set { value, .. } = amendment else {
            return None;
        };
        let slot = prover.slicer.slot_of(amendment)?;
        let origin = slot.setting.origin()?;
        let is_replaced = origin.choice == OriginKind::Written && !amendment.appends();
        is_replaced.then(|| (origin.location.clone(), value))
    };
    amendments.iter().map(literal).collect()
}
