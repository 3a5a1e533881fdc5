//! What the trials of one remedy have shown so far.

use std::collections::VecDeque;

use akslint_model::{Edit, Remedy};

use super::benches::Benches;
use super::candidate::Candidate;
use super::trial::Verdict;

/// The search for one remedy's edits.
pub(super) struct Search<'f> {
    pub(super) candidate: Candidate<'f>,
    /// The placements that are yet to be tried, each with its rank. It is filled on the first turn.
    pub(super) queue: Option<VecDeque<(usize, Vec<Edit>)>>,
    /// The placements that have been tried on the text.
    pub(super) tried: Vec<Vec<Edit>>,
    pub(super) stage: Stage,
    best: Result<Placed, Unplaced>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// More placements may be tried.
    Searching,
    Over,
    /// The remedy does not work.
    Failed,
}

/// Edits that work, if the remedy does.
pub(super) struct Placed {
    pub(super) rank: usize,
    pub(super) edits: Vec<Edit>,
    /// It is `None` if they do just what the remedy does on the model.
    pub(super) verdict: Option<Verdict>,
    /// What else they change: `2 other environments`.
    pub(super) others: Option<String>,
}

/// Why a remedy has no edits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unplaced {
    /// akslint does not know where or how to write it.
    Unwritable,
    /// Others use the line, and changing it for them too would do harm, or may.
    Shared,
}

impl<'f> Search<'f> {
    pub(super) fn new(candidate: Candidate<'f>) -> Self {
        Self {
            stage: if candidate.is_declared {
                Stage::Searching
            } else {
                Stage::Over
            },
            candidate,
            queue: None,
            tried: Vec::new(),
            best: Err(Unplaced::Unwritable),
        }
    }

    /// The remedy with its effect and its edits, if it works.
    pub(super) fn into_remedy(self) -> Option<Remedy> {
        let (mut remedy, mut verdict) = (self.candidate.remedy, self.candidate.verdict);
        match self.best {
            Ok(placed) => {
                remedy.is_shared = placed.others.is_some();
                if let Some(others) = placed.others {
                    remedy.message = format!(
                        "{}; the line is shared, so this also changes {others}",
                        remedy.message
                    );
                }
                (remedy.edits, verdict) = (placed.edits, placed.verdict.or(verdict));
            }
            Err(Unplaced::Shared) => remedy
                .message
                .push_str("; the line is shared, so set this apart from the others"),
            Err(Unplaced::Unwritable) => {}
        }
        let verdict = verdict?;
        (remedy.effect, remedy.lowers_capacity) = (Some(verdict.effect), verdict.lowers_capacity);
        Some(remedy)
    }

    /// Whether no trial has shown yet if the remedy works.
    pub(super) fn is_unproven(&self) -> bool {
        let on_text = self.best.as_ref().is_ok_and(|it| it.verdict.is_some());
        self.stage != Stage::Failed && self.candidate.verdict.is_none() && !on_text
    }

    /// Whether it has placements left for a later turn.
    pub(super) fn may_go_on(&self) -> bool {
        self.stage == Stage::Searching && self.queue.as_ref().is_some_and(|it| !it.is_empty())
    }

    pub(super) fn try_on_model(&mut self, benches: &Benches<'_>) {
        self.candidate.verdict = self.candidate.try_on_model(benches);
        if self.candidate.verdict.is_none() {
            self.stage = Stage::Failed;
        }
    }

    /// Keeps `outcome` if it is the best so far.
    pub(super) fn record(&mut self, outcome: Result<Placed, Unplaced>) {
        let order = |outcome: &Result<Placed, Unplaced>| match outcome {
            Ok(placed) => (usize::from(placed.others.is_some()), placed.rank),
            Err(Unplaced::Shared) => (2, 0),
            Err(Unplaced::Unwritable) => (3, 0),
        };
        if outcome.as_ref().is_ok_and(|placed| placed.others.is_none()) {
            self.stage = Stage::Over;
        }
        if order(&outcome) < order(&self.best) {
            self.best = outcome;
        }
    }
}
