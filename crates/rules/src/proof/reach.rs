//! Which runs a set of edits may change.

use std::collections::BTreeSet;

use akslint_model::{Edit, Inventory, Literal, Location, Run, RunId};
use rustc_hash::FxHashMap;

use super::prover::Prover;

/// A remedy gets no edits if they would reach more roots, or more runs, than this.
const MAX_ROOTS: usize = 50;
const MAX_RUNS: usize = 150;

/// The runs that some edits reach.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Reach {
    pub(super) known: Vec<RunId>,
    /// Those that the inventory lacks, as positions in [`Reaches::unread`].
    pub(super) unread: BTreeSet<usize>,
    /// Whether they are evaluated from the text. If not, literals are replaced in the model.
    pub(super) is_on_text: bool,
}

impl Reach {
    pub(super) fn on_model(runs: &[RunId]) -> Self {
        Self {
            known: runs.to_vec(),
            unread: BTreeSet::new(),
            is_on_text: false,
        }
    }
}

/// Which runs have the literals that a remedy replaces.
pub(super) enum Readers {
    /// The literals are no other value's.
    Alone,
    Several(Reach),
    /// Too many, or the model cannot show all that the literals do.
    Unknown,
}

/// Finds [`Reach`]es, and remembers who reads each file.
pub(super) struct Reaches<'p> {
    prover: &'p Prover<'p>,
    /// For each file, the runs that read it, unless too many roots do.
    of_files: FxHashMap<String, Option<Reach>>,
    unread: Vec<Run>,
}

impl<'p> Reaches<'p> {
    pub(super) fn new(prover: &'p Prover<'p>) -> Self {
        Self {
            prover,
            of_files: FxHashMap::default(),
            unread: Vec::new(),
        }
    }

    /// The `own` runs, and every run that reads a file of `edits`.
    pub(super) fn on_text(&mut self, own: &[RunId], edits: &[Edit]) -> Option<Reach> {
        let (mut known, mut unread) = (own.to_vec(), BTreeSet::new());
        for edit in edits {
            let of_file = self.of_file(edit.location.path())?;
            (of_file.known.len() <= limit(own)).then_some(())?;
            known.extend(&of_file.known);
            unread.extend(&of_file.unread);
        }
        let known = self.prover.slicer.linked(known);
        (known.len() + unread.len() <= limit(own)).then_some(Reach {
            known,
            unread,
            is_on_text: true,
        })
    }

    /// The `own` runs, and every run that has one of `literals`.
    pub(super) fn on_model(&mut self, own: &[RunId], literals: &[(Location, &Literal)]) -> Readers {
        let prover = self.prover;
        let mut others = Vec::new();
        for (place, _) in literals {
            let uses = prover.uses_at(place);
            let has_unread_users = prover.texts.has_unread_runs()
                && (self.of_file(place.path())).is_none_or(|reach| !reach.unread.is_empty());
            if has_unread_users || uses.iter().any(|found| !found.is_literal) {
                return Readers::Unknown;
            }
            if literals.iter().filter(|(other, _)| other == place).count() < uses.len() {
                let runs = uses.chunk_by(|a, b| a.run == b.run).map(|uses| uses[0].run);
                others.extend(runs.take(limit(own) + 1));
            }
        }
        if others.is_empty() {
            return Readers::Alone;
        }
        let known = prover.slicer.linked([&others, own].concat());
        if known.len() > limit(own) {
            return Readers::Unknown;
        }
        Readers::Several(Reach::on_model(&known))
    }

    /// Where to find the runs of `reach` as they are: in the model, if it has them.
    pub(super) fn unedited(&self, reach: &Reach) -> Reach {
        // An evaluation joins what Azure has anew, in runs that a slice would number otherwise.
        let has_azure = self.prover.inventory.extraction.deployed.is_some();
        Reach {
            is_on_text: reach.is_on_text && (has_azure || !reach.unread.is_empty()),
            ..reach.clone()
        }
    }

    /// What the text of the runs of `reach` says after `edits`.
    pub(super) fn edited(&self, reach: &Reach, edits: &[Edit]) -> Option<Inventory> {
        let known = reach.known.iter().map(|&id| &self.prover.inventory[id]);
        let unread = reach.unread.iter().map(|&at| &self.unread[at]);
        let runs: Vec<_> = known.chain(unread).cloned().collect();
        self.prover.texts.evaluate(&runs, edits)
    }

    fn of_file(&mut self, path: &str) -> Option<&Reach> {
        let (prover, all_unread) = (self.prover, &mut self.unread);
        let find = || {
            let runs = prover.texts.runs_using(path, MAX_ROOTS)?;
            let mut known: BTreeSet<_> = prover.uses_in(path).iter().map(|it| it.run).collect();
            let mut unread = BTreeSet::new();
            for run in runs {
                if let Some(id) = prover.id_of(&run) {
                    known.insert(id);
                    continue;
                }
                let position = all_unread.iter().position(|other| other.key() == run.key());
                unread.insert(position.unwrap_or(all_unread.len()));
                all_unread.extend(position.is_none().then_some(run));
            }
            Some(Reach {
                known: known.into_iter().collect(),
                unread,
                is_on_text: true,
            })
        };
        let reach = self.of_files.entry(path.to_owned());
        reach.or_insert_with(find).as_ref()
    }
}

fn limit(own: &[RunId]) -> usize {
    MAX_RUNS.max(own.len())
}
