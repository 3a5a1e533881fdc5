//! What the proofs of one report share.

use std::collections::HashSet;
use std::sync::OnceLock;

use akslint_model::sort::StableSort;
use akslint_model::{
    Amendment, Handle, Inventory, Location, OriginKind, Remedy, Run, RunId, Slicer,
};
use rustc_hash::FxHashMap;

use super::budget::Costs;
use super::texts::Texts;
use super::trial::{Baseline, Judge};
use crate::azurerm;

/// An inventory, indexed for copying parts of it.
pub(super) struct Prover<'p> {
    pub(super) inventory: &'p Inventory,
    pub(super) slicer: Slicer<'p>,
    pub(super) judge: Judge<'p>,
    pub(super) texts: &'p dyn Texts,
    runs: RunIndex<'p>,
    /// The `--base` revision, a plan's state or Azure's, with today's addresses.
    deployed: Option<(Slicer<'p>, RunIndex<'p>)>,
    /// What Azure shows to be running.
    running: HashSet<Handle>,
    /// For each file, the values that are chosen in it or computed from it, by their places.
    uses: OnceLock<FxHashMap<String, Vec<Use>>>,
}

type RunIndex<'p> = FxHashMap<(&'p str, Option<&'p str>), RunId>;

/// A run has a value from some place in a file.
pub(super) struct Use {
    bytes: (usize, usize),
    pub(super) run: RunId,
    /// Whether the value is the literal there, and not computed from it.
    pub(super) is_literal: bool,
}

impl<'p> Prover<'p> {
    pub(super) fn new(
        inventory: &'p Inventory,
        deployed: Option<&'p Inventory>,
        judge: Judge<'p>,
        texts: &'p dyn Texts,
    ) -> Self {
        let index = |inventory: &'p Inventory| {
            inventory
                .each_run()
                .map(|(id, run)| (run.key(), id))
                .collect()
        };
        Self {
            inventory,
            slicer: Slicer::new(inventory),
            judge,
            texts,
            runs: index(inventory),
            deployed: deployed.map(|deployed| (Slicer::new(deployed), index(deployed))),
            running: inventory.running(),
            uses: OnceLock::new(),
        }
    }

    /// Works out what the trials would otherwise wait for.
    pub(super) fn prepare(&self) {
        azurerm::load_table();
        self.uses();
    }

    pub(super) fn costs(&self) -> Costs<'_> {
        Costs {
            inventory: self.inventory,
            slicer: &self.slicer,
        }
    }

    /// Whether a plan or Azure shows that what `remedy` changes exists.
    pub(super) fn is_running(&self, remedy: &Remedy) -> bool {
        let mut handles = remedy.amendments.iter().flat_map(Amendment::handles);
        self.judge.has_plan || handles.any(|handle| self.running.contains(handle))
    }

    /// The id of `run`, if the inventory has it.
    pub(super) fn id_of(&self, run: &Run) -> Option<RunId> {
        self.runs.get(&run.key()).copied()
    }

    /// `now`, which has some of the runs, with what is deployed of them.
    pub(super) fn baseline(&self, now: Inventory) -> Baseline {
        let deployed = self.deployed.as_ref().map(|(slicer, index)| {
            let same_runs = now
                .runs
                .iter()
                .filter_map(|run| index.get(&run.key()).copied());
            all_selected(slicer.slice(&slicer.linked(same_runs)))
        });
        Baseline {
            now: self.completed(now),
            deployed,
        }
    }

    /// `part`, which has some of the runs, with what it needs to be checked by itself.
    pub(super) fn completed(&self, mut part: Inventory) -> Inventory {
        part.quotas.clone_from(&self.inventory.quotas);
        all_selected(part)
    }

    /// The uses of the text at `place`.
    pub(super) fn uses_at(&self, place: &Location) -> &[Use] {
        let (all, bytes) = (self.uses_in(place.path()), bytes(place));
        let from = &all[all.partition_point(|found| found.bytes < bytes)..];
        &from[..from.partition_point(|found| found.bytes == bytes)]
    }

    /// The uses of any text in the file at `path`.
    pub(super) fn uses_in(&self, path: &str) -> &[Use] {
        self.uses().get(path).map_or(&[], Vec::as_slice)
    }

    fn uses(&self) -> &FxHashMap<String, Vec<Use>> {
        self.uses.get_or_init(|| uses(self.inventory))
    }
}

fn uses(inventory: &Inventory) -> FxHashMap<String, Vec<Use>> {
    let mut uses = FxHashMap::<String, Vec<_>>::default();
    inventory.each_slot(|slot| {
        let Some(origin) = slot.setting.origin() else {
            return;
        };
        let own = (&origin.location, origin.choice == OriginKind::Written);
        let inputs = origin.inputs.iter().map(|input| (input, false));
        for (place, is_literal) in inputs.chain([own]) {
            let found = Use {
                bytes: bytes(place),
                run: slot.resource.run,
                is_literal,
            };
            match uses.get_mut(place.path()) {
                Some(in_file) => in_file.push(found),
                None => drop(uses.insert(place.path().to_owned(), vec![found])),
            }
        }
    });
    for in_file in uses.values_mut() {
        in_file.stable_sort_by_key(|found| (found.bytes, found.run));
    }
    uses
}

fn bytes(place: &Location) -> (usize, usize) {
    (place.range().start, place.range().end)
}

/// An edit affects a run whether or not the user asked to check it.
fn all_selected(mut inventory: Inventory) -> Inventory {
    for run in &mut inventory.runs {
        run.selected = true;
    }
    inventory
}
