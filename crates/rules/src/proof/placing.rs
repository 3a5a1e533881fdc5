//! Finds the edits of each candidate, and with them its proof.
//!
//! A remedy has several *placements*: sets of edits that may make it. They are tried in turn, in
//! every run that they reach, until one changes nothing else. All remedies take a turn together, so
//! that the budget can be shared out before the trials run in parallel.
//!
//! A remedy is tried on the model too if it has no placement, or if the first one fails.

use std::collections::VecDeque;

use akslint_model::sort::StableSort;
use akslint_model::{Amendment, Defaults, Edit, Literal, Location, OriginKind, RunId};
use rustc_hash::FxHashMap;

use super::benches::Benches;
use super::budget::{Budget, Costs};
use super::candidate::Candidate;
use super::prover::Prover;
use super::reach::{Reach, Reaches, Readers};
use super::search::{Placed, Search, Stage, Unplaced};
use super::trial::Bench;
use crate::parallel;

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
pub(super) struct Placer<'p, 'b> {
    prover: &'p Prover<'p>,
    benches: &'p Benches<'b>,
    reaches: Reaches<'p>,
}

impl<'p, 'b> Placer<'p, 'b> {
    pub(super) fn new(prover: &'p Prover<'p>, benches: &'p Benches<'b>) -> Self {
        Self {
            prover,
            benches,
            reaches: Reaches::new(prover),
        }
    }

    /// Finishes `searches`, which are sorted by severity. The earlier ones get the `budget` first.
    /// Once half of it is spent, the less severe wait while the others have placements left.
    pub(super) fn place(&mut self, searches: &mut [Search<'_>], budget: &mut Budget) {
        loop {
            let mut turn = Turn {
                budget,
                paid: FxHashMap::default(),
            };
            let (mut attempts, mut on_model, mut worst) = (Vec::new(), Vec::new(), None);
            for search in &mut *searches {
                let severity = Some(search.candidate.finding.severity);
                if severity < worst && !turn.budget.is_ample() {
                    continue;
                }
                let is_in_doubt = search.is_unproven() && !search.tried.is_empty();
                let next = (!is_in_doubt).then(|| self.next_attempt(search, &mut turn));
                if search.may_go_on() {
                    worst = worst.max(severity);
                }
                if let Some((reach, attempt)) = next.flatten() {
                    attempts.push((reach, (attempt, search)));
                } else if search.is_unproven() {
                    on_model.push(search);
                }
            }
            if attempts.is_empty() && on_model.is_empty() {
                return;
            }
            let groups = parallel::grouped(attempts);
            parallel::join(
                || parallel::for_each(groups, |(reach, attempts)| self.try_all(&reach, attempts)),
                || parallel::for_each(on_model, |search| search.try_on_model(self.benches)),
            );
        }
    }

    /// The next placement of `search` that `turn` can pay for.
    fn next_attempt(
        &mut self,
        search: &mut Search<'_>,
        turn: &mut Turn<'_>,
    ) -> Option<(Reach, Attempt)> {
        (search.stage == Stage::Searching).then_some(())?;
        let own = &search.candidate.runs;
        let least = self.prover.costs().on_text(own);
        while self.prover.texts.can_evaluate() && turn.budget.can_afford(least) {
            let queue = (search.queue).get_or_insert_with(|| self.placements(&search.candidate));
            let Some((rank, edits)) = queue.pop_front() else {
                break;
            };
            let reach = self.reaches.on_text(own, &edits);
            if let Some(reach) = reach.filter(|reach| self.pay(turn, own, reach, &edits)) {
                return Some((reach, Attempt { rank, edits }));
            }
        }

        // The model too can show what a replaced literal does, and for less.
        search.stage = Stage::Over;
        let (model, amendments) = (&self.prover.slicer, &search.candidate.remedy.amendments);
        let literals = literals(self.prover, amendments)?;
        let edits = self.prover.texts.literal_edits(model, amendments)?;
        (!search.tried.contains(&edits)).then_some(())?;
        match self.reaches.on_model(own, &literals) {
            Readers::Alone => search.record(Ok(Placed {
                rank: 0,
                edits,
                verdict: None,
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
        let baseline = match self.reaches.unedited(reach) {
            unedited if paid.is_some() || self.benches.has(&unedited) => 0,
            unedited if unedited.is_on_text => each,
            _ => costs.on_model(&reach.known),
        };
        if !turn.budget.try_spend(each + parsing + baseline) {
            return false;
        }
        turn.paid
            .entry(reach.clone())
            .or_default()
            .push(edits.to_vec());
        true
    }

    /// The placements of `candidate`. Those that replace what other runs or values read come last,
    /// since they are wanted only if there is no other.
    fn placements(&self, candidate: &Candidate<'_>) -> VecDeque<(usize, Vec<Edit>)> {
        let (inventory, amendments) = (self.prover.inventory, &candidate.remedy.amendments);
        let is_shared = |edit: &Edit| {
            let readers = self.prover.uses_at(&edit.location).iter().map(|it| it.run);
            let readers = readers.filter(|&run| inventory[run].defaults == Defaults::Deployed);
            (readers.enumerate()).any(|(earlier, run)| {
                earlier >= amendments.len() || candidate.runs.binary_search(&run).is_err()
            })
        };
        let found = self
            .prover
            .texts
            .placements(&self.prover.slicer, amendments);
        let mut found: Vec<_> = found.into_iter().enumerate().collect();
        found.stable_sort_by_cached_key(|(_, edits)| edits.iter().any(is_shared));
        found.into()
    }

    /// Makes each set of edits once, and judges it for every search that attempts it.
    fn try_all(&self, reach: &Reach, attempts: Vec<(Attempt, &mut Search<'_>)>) {
        let by_edits = attempts
            .into_iter()
            .map(|(Attempt { rank, edits }, search)| (edits, (rank, search)));
        let trials = parallel::grouped(by_edits);
        let try_one = |(edits, searches): (Vec<_>, _)| _ = self.try_edits(reach, &edits, searches);
        // Another core can evaluate the first edits while this one checks the runs as they are.
        parallel::join(
            || _ = self.bench(reach),
            || parallel::for_each(trials, try_one),
        );
    }

    /// Records the outcome of `edits` in each of `searches`, which come with their ranks for them.
    fn try_edits(
        &self,
        reach: &Reach,
        edits: &[Edit],
        mut searches: Vec<(usize, &mut Search<'_>)>,
    ) -> Option<()> {
        let prover = self.prover;
        let amended = if reach.is_on_text {
            for (_, search) in &mut searches {
                search.tried.push(edits.to_vec());
            }
            prover.completed(self.reaches.edited(reach, edits)?)
        } else {
            let mut amended = self.bench(reach)?.now().clone();
            for (place, value) in literals(prover, &searches[0].1.candidate.remedy.amendments)? {
                amended.rewrite(&place, value);
            }
            amended
        };
        let bench = self.bench(reach)?;
        let made = bench.footprint(&amended)?;
        searches.retain(|(_, search)| made.includes(&search.candidate.intended));
        let trial = (!searches.is_empty()).then(|| bench.try_out(&amended, None))?;
        for (rank, search) in searches {
            let others = made.beyond(&search.candidate.intended, &amended);
            search.record(match trial.verdict(search.candidate.finding) {
                verdict @ Some(_) => Ok(Placed {
                    rank,
                    edits: edits.to_vec(),
                    verdict,
                    others,
                }),
                None if others.is_some() => Err(Unplaced::Shared),
                None => Err(Unplaced::Unwritable),
            });
        }
        Some(())
    }

    /// The runs of `reach` as they are, unless they cannot be evaluated.
    fn bench(&self, reach: &Reach) -> Option<&Bench<'b>> {
        let unedited = self.reaches.unedited(reach);
        if !unedited.is_on_text {
            return self.benches.of_runs(&unedited.known);
        }
        (self.benches).of(&unedited, || self.reaches.edited(&unedited, &[]))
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
