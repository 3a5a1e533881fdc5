//! Whether an entry of `replace_triggered_by` fires.

use akslint_model::{Address, Argument, Inventory, RunId, Trigger, TriggerValue};
use rustc_hash::FxHashMap;

use super::pairs::Pairs;
use crate::arithmetic::Verdict;
use crate::azurerm::differs;

/// By current run and by the address of a block, whether each watched value in it changes.
pub(super) struct Triggers<'a>(FxHashMap<(RunId, Address<'a>), Vec<(&'a TriggerValue, Verdict)>>);

impl<'a> Triggers<'a> {
    pub(super) fn new(inventories: [&'a Inventory; 2], pairs: &Pairs<'_>) -> Self {
        let [old, new] = inventories.map(|side| &side.extraction.directives.trigger_values);
        let earlier = old.iter().filter_map(|it| {
            let run = pairs.current_run(it.resource.run)?;
            Some(((run, &it.resource.address, &it.attribute), &it.value))
        });
        let earlier: FxHashMap<_, &Argument> = earlier.collect();
        let mut changed = FxHashMap::<_, Vec<_>>::default();
        for watched @ TriggerValue {
            resource,
            attribute,
            value,
        } in new
        {
            // Terraform does not fire a trigger for a resource that it creates.
            let old = earlier.get(&(resource.run, &resource.address, attribute));
            let verdict = old.map_or(Verdict::No, |old| differs(old, value));
            if verdict != Verdict::No {
                let block = resource.typed_address().without_key();
                changed
                    .entry((resource.run, block))
                    .or_default()
                    .push((watched, verdict));
            }
        }
        Self(changed)
    }

    /// Whether `trigger`, of a resource in the current `run`, fires.
    pub(super) fn fires(&self, run: RunId, trigger: &'a Trigger) -> Verdict {
        let named = Address::new(&trigger.resource);
        let changed = self
            .0
            .get(&(run, named.without_key()))
            .into_iter()
            .flatten();
        let own = changed.filter(|(watched, _)| {
            watched.attribute == trigger.attribute
                && watched.resource.typed_address().is_instance_within(named)
        });
        own.map(|(_, verdict)| verdict.clone())
            .fold(Verdict::No, Verdict::or)
    }
}
