//! Finds a resource by its address or by its names.

use std::collections::BTreeMap;
use std::rc::Rc;

use akslint_model::{Inventory, RunId};
use rustc_hash::FxHashMap;

use super::wiring::Wiring;
use crate::azure_id::{AzureId, IdPath};
use crate::discovery::short_name;
use crate::draft::Target;

/// The resources of one kind.
pub(super) struct Directory<Id> {
    wiring: Rc<Wiring>,
    by_address: FxHashMap<(RunId, String), Id>,
    /// What each run creates or has already looked up.
    within_run: FxHashMap<(RunId, IdPath), ByGroup<Id>>,
    /// By resource group too: a monorepo may have a thousand networks of one name.
    across_runs: FxHashMap<(String, IdPath), Vec<Entry<Id>>>,
}

type ByGroup<Id> = BTreeMap<String, Vec<(AzureId, Id)>>;

struct Entry<Id> {
    run: RunId,
    names: AzureId,
    /// Its ranges. Environments of one root that agree on these are as good as one.
    facts: Option<Vec<String>>,
    id: Id,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Miss {
    Absent,
    Ambiguous,
}

impl<Id: Copy> Directory<Id> {
    pub(super) fn add(
        &mut self,
        run: RunId,
        address: String,
        names: Option<AzureId>,
        facts: Option<Vec<String>>,
        id: Id,
    ) {
        self.by_address.insert((run, address), id);
        let Some(names) = names else { return };
        self.add_external(run, names.clone(), id);
        if names.is_known() {
            let alike = self
                .across_runs
                .entry((names.group.clone(), names.path.clone()));
            alike.or_default().push(Entry {
                run,
                names,
                facts,
                id,
            });
        }
    }

    /// Adds a stand-in, which only its own run finds.
    pub(super) fn add_external(&mut self, run: RunId, names: AzureId, id: Id) {
        let alike = self.within_run.entry((run, names.path.clone()));
        let alike = alike.or_default().entry(names.group.clone());
        alike.or_default().push((names, id));
    }

    /// What `target` means in `run`.
    pub(super) fn find(
        &self,
        inventory: &Inventory,
        run: RunId,
        target: &Target,
    ) -> Result<Id, Miss> {
        let names = match target {
            Target::Declared(address) => return self.at(run, address),
            Target::Foreign(producer, address) => {
                return self.at(self.wiring.run(producer).ok_or(Miss::Absent)?, address);
            }
            Target::Named(names, _) => names,
            Target::Opaque(..) => return Err(Miss::Absent),
        };
        let own = self.within_run.get(&(run, names.path.clone()));
        let in_group = own.and_then(|groups| groups.get(&names.group));
        let in_any_group = own.into_iter().flat_map(BTreeMap::values);
        sole_match(in_group.into_iter().flatten(), names)
            .or_else(|| sole_match(in_any_group.flatten(), names))
            .unwrap_or_else(|| self.find_elsewhere(inventory, run, names))
    }

    fn at(&self, run: RunId, address: &str) -> Result<Id, Miss> {
        let found = self.by_address.get(&(run, address.to_owned()));
        found.copied().ok_or(Miss::Absent)
    }

    fn find_elsewhere(
        &self,
        inventory: &Inventory,
        run: RunId,
        names: &AzureId,
    ) -> Result<Id, Miss> {
        let alike = self
            .across_runs
            .get(&(names.group.clone(), names.path.clone()));
        let root = |run: RunId| &inventory[run].root;
        let is_candidate = |it: &&Entry<Id>| root(it.run) != root(run) && it.names.is(names);
        let mut found: Vec<_> = alike.into_iter().flatten().filter(is_candidate).collect();
        // Of several that have these names, it means the one whose outputs it reads.
        let is_read = |it: &&Entry<Id>| self.wiring.reads(run, it.run);
        if found.iter().any(is_read) {
            found.retain(is_read);
        }
        let first = *found.first().ok_or(Miss::Absent)?;
        if found.iter().any(|other| root(other.run) != root(first.run)) {
            return Err(Miss::Ambiguous);
        }
        let environment = |run: RunId| inventory[run].environment.as_deref().map(short_name);
        let is_namesake = |it: &&Entry<Id>| environment(it.run) == environment(run);
        if environment(run).is_some() && found.iter().any(is_namesake) {
            found.retain(is_namesake);
        }
        match found.as_slice() {
            [only] => Ok(only.id),
            [first, rest @ ..]
                if rest
                    .iter()
                    .all(|it| it.facts.is_some() && it.facts == first.facts) =>
            {
                Ok(first.id)
            }
            _ => Err(Miss::Ambiguous),
        }
    }
}

/// The one of `candidates` that may be `names`; `None` if there is none.
fn sole_match<'c, Id: Copy + 'c>(
    candidates: impl Iterator<Item = &'c (AzureId, Id)>,
    names: &AzureId,
) -> Option<Result<Id, Miss>> {
    let mut found = candidates.filter(|(other, _)| names.may_be(other));
    let (_, id) = found.next()?;
    Some(found.next().map_or(Ok(*id), |_| Err(Miss::Ambiguous)))
}

impl<Id> Directory<Id> {
    pub(super) fn new(wiring: &Rc<Wiring>) -> Self {
        Self {
            wiring: Rc::clone(wiring),
            by_address: FxHashMap::default(),
            within_run: FxHashMap::default(),
            across_runs: FxHashMap::default(),
        }
    }
}
