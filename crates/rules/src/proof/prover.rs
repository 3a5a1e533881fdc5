//! Tries the remedies of one finding: on the model, and then on the text.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use akslint_model::text::listed;
use akslint_model::{
    Amendment, Dialect, Edit, Effect, Field, Finding, Inventory, Literal, Location, OriginKind,
    Remedy, Run, RunId, Slicer,
};
use rustc_hash::FxHashMap;

use super::footprint::Footprint;
use super::texts::Texts;
use super::trial::{Bench, Judge, Verdict};

/// A remedy gets no edits if they would reach more roots, or more runs, than this.
const MAX_ROOTS: usize = 50;
const MAX_RUNS: usize = 150;

/// What the proofs of one report share.
pub(super) struct Prover<'p> {
    pub(super) inventory: &'p Inventory,
    pub(super) slicer: Slicer<'p>,
    judge: Judge<'p>,
    texts: &'p dyn Texts,
    runs: RunIndex<'p>,
    /// The `--base` revision or a plan's state, with today's addresses.
    deployed: Option<(Slicer<'p>, RunIndex<'p>)>,
    /// For each file, the values that are chosen in it or computed from it.
    uses: OnceLock<FxHashMap<String, Vec<Use>>>,
}

type RunIndex<'p> = FxHashMap<(&'p str, Option<&'p str>), RunId>;

/// A run has a value from this place.
struct Use {
    place: Location,
    run: RunId,
    /// Whether the value is the literal there, and not computed from it.
    is_literal: bool,
}

/// The proofs of one finding's remedies.
pub(super) struct Proof<'f, 'p> {
    prover: &'f Prover<'p>,
    finding: &'f Finding,
    /// The runs that the finding and its remedies concern.
    runs: Vec<RunId>,
    model: Bench<'p>,
    /// For each list of runs that edits have reached so far, those runs read from the text.
    from_text: Mutex<Vec<Arc<Bench<'p>>>>,
}

/// Edits that were tried, and work.
struct Placed {
    edits: Vec<Edit>,
    verdict: Verdict,
    /// What else they change: `2 other environments`.
    others: Option<String>,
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
            uses: OnceLock::new(),
        }
    }

    /// The runs that `finding` and its remedies concern, and those that are linked to them.
    pub(super) fn runs_of(&self, finding: &Finding) -> Vec<RunId> {
        let amendments = finding
            .remedies
            .iter()
            .flat_map(|remedy| &remedy.amendments);
        self.slicer.linked(
            amendments
                .flat_map(Amendment::handles)
                .map(|handle| handle.run),
        )
    }

    pub(super) fn proof<'f>(&'f self, finding: &'f Finding) -> Proof<'f, 'p> {
        let runs = self.runs_of(finding);
        Proof {
            prover: self,
            finding,
            model: self.bench(self.slicer.slice(&runs)),
            runs,
            from_text: Mutex::default(),
        }
    }

    fn bench(&self, mut now: Inventory) -> Bench<'p> {
        now.quotas.clone_from(&self.inventory.quotas);
        let deployed = self.deployed.as_ref().map(|(slicer, index)| {
            let same_runs = now
                .runs
                .iter()
                .filter_map(|run| index.get(&run.key()).copied());
            all_selected(slicer.slice(&slicer.linked(same_runs)))
        });
        Bench::new(self.judge, all_selected(now), deployed)
    }

    fn uses_of(&self, path: &str) -> &[Use] {
        let uses = self.uses.get_or_init(|| {
            let mut uses = FxHashMap::<_, Vec<_>>::default();
            for slot in self.inventory.slots(|_| true) {
                let Some(origin) = slot.setting.origin() else {
                    continue;
                };
                let own = (&origin.location, origin.choice == OriginKind::Written);
                for (place, is_literal) in origin
                    .inputs
                    .iter()
                    .map(|input| (input, false))
                    .chain([own])
                {
                    let (place, run) = (place.clone(), slot.resource.run);
                    uses.entry(place.path().to_owned()).or_default().push(Use {
                        place,
                        run,
                        is_literal,
                    });
                }
            }
            uses
        });
        uses.get(path).map_or(&[], Vec::as_slice)
    }
}

impl Proof<'_, '_> {
    /// `remedy` with its effect and its edits, or `None` if it does not work. Unless `on_text`, the
    /// only edits are those whose whole result the model can show.
    pub(super) fn prove(&self, remedy: &Remedy, on_text: bool) -> Option<Remedy> {
        let mut remedy = remedy.clone();
        let (mut verdict, mut intended) = self.on_model(&remedy.amendments)?;
        if !verdict.missing_names.is_empty() {
            let names = verdict
                .missing_names
                .iter()
                .map(|name| name.renumbered(|run| Some(self.runs[run.index()])));
            let names: Vec<_> = names.collect::<Option<_>>()?;
            let with_names = [&*remedy.amendments, &names].concat();
            if let Some(named) = self
                .on_model(&with_names)
                .filter(|(named, _)| named.effect < verdict.effect)
            {
                remedy.message = naming(self.prover.inventory, &remedy.message, &names);
                (remedy.amendments, (verdict, intended)) = (with_names, named);
            }
        }
        let placed = on_text
            .then(|| self.on_text(&remedy.amendments, &intended))
            .flatten();
        match placed.unwrap_or_else(|| self.with_literals(&remedy.amendments, &intended, &verdict))
        {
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
        (verdict.effect < Effect::Recreate || !self.prover.judge.has_plan).then_some(remedy)
    }

    /// Tries `amendments` on their own resources alone.
    fn on_model(&self, amendments: &[Amendment]) -> Option<(Verdict, Footprint)> {
        let mut amended = self.model.now.clone();
        let ids: Vec<_> = amended.each_run().map(|(id, _)| id).collect();
        for amendment in amendments {
            let amendment =
                amendment.renumbered(|run| Some(ids[self.runs.binary_search(&run).ok()?]))?;
            amended.apply(&amendment).then_some(())?;
        }
        let footprint = Footprint::between(&self.model.now, &amended)?;
        Some((
            self.model
                .try_out(self.finding, &amended, Some(&footprint))?,
            footprint,
        ))
    }

    /// Tries each placement on the text, until one changes nothing else. It is `None` if the text
    /// cannot be evaluated for any.
    fn on_text(
        &self,
        amendments: &[Amendment],
        intended: &Footprint,
    ) -> Option<Result<Placed, Unplaced>> {
        let Prover {
            inventory, texts, ..
        } = self.prover;
        let mut best = None;
        for edits in texts.placements(inventory, amendments) {
            let Some(bench) = self.bench_for(&edits) else {
                continue;
            };
            let amended = texts.evaluate(&bench.now.runs, &edits).map(|mut amended| {
                amended.quotas.clone_from(&inventory.quotas);
                all_selected(amended)
            });
            let placed = amended.map_or(Err(Unplaced::Unwritable), |amended| {
                self.judge(&bench, &amended, intended, edits)
            });
            match (&best, placed) {
                (_, Ok(placed)) if placed.others.is_none() => return Some(Ok(placed)),
                (Some(Ok(_)), _) | (Some(Err(Unplaced::Shared)), Err(_)) => {}
                (_, placed) => best = Some(placed),
            }
        }
        best
    }

    /// Every run that `edits` may reach, read from the text as it is.
    fn bench_for(&self, edits: &[Edit]) -> Option<Arc<Bench<'_>>> {
        let prover = self.prover;
        let (mut known, mut unread) = (self.runs.clone(), Vec::<Run>::new());
        for path in edits
            .iter()
            .map(|edit| edit.location.path())
            .collect::<BTreeSet<_>>()
        {
            known.extend(prover.uses_of(path).iter().map(|found| found.run));
            for run in prover.texts.runs_using(path, MAX_ROOTS)? {
                match prover.runs.get(&run.key()) {
                    Some(&id) => known.push(id),
                    None if unread.iter().all(|other| other.key() != run.key()) => unread.push(run),
                    None => {}
                }
            }
        }
        let known = prover.slicer.linked(known);
        (known.len() + unread.len() <= MAX_RUNS.max(self.runs.len())).then_some(())?;
        let runs: Vec<_> = known
            .iter()
            .map(|&id| prover.inventory[id].clone())
            .chain(unread)
            .collect();

        // The lock is not held during an evaluation, which may take up another trial meanwhile.
        let benches = || {
            self.from_text
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        let is_same = |bench: &&Arc<Bench<'_>>| {
            bench
                .now
                .runs
                .iter()
                .map(Run::key)
                .eq(runs.iter().map(Run::key))
        };
        if let Some(bench) = benches().iter().find(is_same) {
            return Some(Arc::clone(bench));
        }
        let bench = Arc::new(prover.bench(prover.texts.evaluate(&runs, &[])?));
        benches().push(Arc::clone(&bench));
        Some(bench)
    }

    /// Tries on the model the edits that replace literals, for every value that is read from them.
    /// `alone` is the verdict if there is no other.
    fn with_literals(
        &self,
        amendments: &[Amendment],
        intended: &Footprint,
        alone: &Verdict,
    ) -> Result<Placed, Unplaced> {
        let prover = self.prover;
        let (inventory, texts) = (prover.inventory, prover.texts);
        let literals = amendments
            .iter()
            .map(|amendment| literal_of(inventory, amendment));
        let literals: Vec<_> = literals
            .collect::<Option<_>>()
            .ok_or(Unplaced::Unwritable)?;
        let edits = texts
            .literal_edits(inventory, amendments)
            .ok_or(Unplaced::Unwritable)?;
        let mut runs = Vec::new();
        for place in literals.iter().map(|(place, _)| place).collect::<Vec<_>>() {
            let is_read = |run: &Run| prover.runs.contains_key(&run.key());
            let has_unread_users = texts.has_unread_runs()
                && !texts
                    .runs_using(place.path(), MAX_ROOTS)
                    .is_some_and(|runs| runs.iter().all(is_read));
            let uses = || {
                prover
                    .uses_of(place.path())
                    .iter()
                    .filter(|found| found.place == *place)
            };
            if has_unread_users || uses().any(|found| !found.is_literal) {
                return Err(Unplaced::Shared);
            }
            if literals.iter().filter(|(other, _)| other == place).count() < uses().count() {
                runs.extend(uses().map(|found| found.run));
            }
        }
        if runs.is_empty() {
            let verdict = Verdict {
                missing_names: Vec::new(),
                ..*alone
            };
            return Ok(Placed {
                edits,
                verdict,
                others: None,
            });
        }
        let runs = prover
            .slicer
            .linked(runs.into_iter().chain(self.runs.iter().copied()));
        if runs.len() > MAX_RUNS.max(self.runs.len()) {
            return Err(Unplaced::Shared);
        }
        let bench = prover.bench(prover.slicer.slice(&runs));
        let mut amended = bench.now.clone();
        for (place, value) in &literals {
            amended.rewrite(place, value);
        }
        self.judge(&bench, &amended, intended, edits)
    }

    /// Judges `edits`, which turn the runs of `bench` into `amended`.
    fn judge(
        &self,
        bench: &Bench<'_>,
        amended: &Inventory,
        intended: &Footprint,
        edits: Vec<Edit>,
    ) -> Result<Placed, Unplaced> {
        let footprint =
            Footprint::between(&bench.now, amended).filter(|made| made.includes(intended));
        let footprint = footprint.ok_or(Unplaced::Unwritable)?;
        let others = footprint.beyond(intended, amended);
        match bench.try_out(self.finding, amended, None) {
            Some(verdict) => Ok(Placed {
                edits,
                verdict,
                others,
            }),
            None if others.is_some() => Err(Unplaced::Shared),
            None => Err(Unplaced::Unwritable),
        }
    }
}

/// Why a remedy has no edits.
#[derive(Clone, Copy)]
enum Unplaced {
    /// akslint does not know where or how to write it.
    Unwritable,
    /// Others use the line, and changing it for them too would do harm, or may.
    Shared,
}

/// An edit affects a run whether or not the user asked to check it.
fn all_selected(mut inventory: Inventory) -> Inventory {
    for run in &mut inventory.runs {
        run.selected = true;
    }
    inventory
}

/// The literal that `amendment` replaces, if that is all it does, and the new value.
fn literal_of<'a>(
    inventory: &Inventory,
    amendment: &'a Amendment,
) -> Option<(Location, &'a Literal)> {
    let Amendment::Set { value, .. } = amendment else {
        return None;
    };
    let slot = inventory
        .slot_of(amendment)
        .filter(|_| !amendment.appends())?;
    let origin = slot
        .setting
        .origin()
        .filter(|origin| origin.choice == OriginKind::Written)?;
    Some((origin.location.clone(), value))
}

/// `message`, and that the temporary `names` must be set too.
fn naming(inventory: &Inventory, message: &str, names: &[Amendment]) -> String {
    let mut attribute = Field::RotationName.name(Dialect::Azurerm);
    let mut values = BTreeSet::new();
    for name in names {
        if let (Amendment::Set { value, .. }, Some(slot)) = (name, inventory.slot_of(name)) {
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
