//! Lays one side of a plan over what an evaluator makes of a configuration.

mod places;
mod read;
mod unknowns;

use std::cell::{Cell, OnceCell, RefCell};

use akslint_azure::Descriptions;
use akslint_eval::{Argument, Evaluator, InstanceId, Shape, Unknown, Value};
use akslint_model::{self as model, Location};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Plan;
use super::entries::{ChangeAction, Entry, Side};
use super::merge::{Difference, Merge, Slot};
use super::planned::{Stated, Trees, place};
use super::references::References;
use crate::providers;
use places::Places;
pub(super) use places::is_editable;
pub(crate) use read::read;

/// The state of one run's join. Its methods are that run's hooks.
pub(crate) struct Join<'p> {
    pub(super) plan: &'p Plan,
    side: Side,
    /// What these say of an unknown would be lost if the plan's bare id took its place.
    pub(super) descriptions: &'p Descriptions,
    pub(crate) places: Places<'p>,
    references: References<'p>,
    /// What the plan has for each block that has been looked at.
    pub(super) slots: RefCell<FxHashMap<InstanceId, Option<Slot>>>,
    wholes: RefCell<FxHashMap<InstanceId, Value>>,
    /// The unknowns that several instances share, by address and attribute.
    shared: RefCell<FxHashMap<(&'p str, String), Value>>,
    /// The ids of the resources that dialects read, in lower case.
    ids: OnceCell<FxHashSet<String>>,
    depth: Cell<usize>,
    pub(super) differences: RefCell<Vec<Difference>>,
}

impl<'p> Join<'p> {
    pub(crate) fn new(plan: &'p Plan, side: Side, descriptions: &'p Descriptions) -> Self {
        Self {
            plan,
            side,
            descriptions,
            places: Places::new(plan),
            references: References::new(plan),
            slots: RefCell::default(),

            wholes: RefCell::default(),
            shared: RefCell::default(),
            ids: OnceCell::new(),
            depth: Cell::new(0),
            differences: RefCell::default(),
        }
    }

    /// The argument `name` of `id` as the plan has it, given what the block says.
    pub(crate) fn override_argument<'w>(
        &'w self,
        evaluator: &Evaluator<'w>,
        id: InstanceId,
        name: &str,
        written: Option<Argument>,
    ) -> Option<Argument> {
        let Some(slot) = self.slot(evaluator, id) else {
            return written;
        };
        let location = match &written {
            Some(argument) => argument.location.clone(),
            None => evaluator.instance(id).header(),
        };
        let planned = slot.planned.get(name);
        let value = if self.places.is_placeholder(evaluator, id) {
            planned?.placed(&location, &self.plan.location)
        } else {
            let merge = Merge::new(self, evaluator, &slot, &location);
            merge.member(name, written.map(|it| it.value), planned)?
        };
        Some(Argument { value, location })
    }

    /// What a reference to `name` of `id` gives, if the plan knows more than the block.
    pub(crate) fn provider_attribute<'w>(
        &'w self,
        evaluator: &Evaluator<'w>,
        id: InstanceId,
        name: &str,
        configured: Option<&Value>,
    ) -> Option<Value> {
        let instance = evaluator.instance(id);
        let reference = format!("{}.{name}", instance.address());
        if self.descriptions.use_reference(&reference) {
            return None;
        } else if instance.module().is_some() {
            return unknowns::output(self, evaluator, id, name);
        }
        let (_, entry) = self.entry(evaluator, id)?;
        // The id of an Azure resource is worth more as a link than as text.
        let is_link = name == "id" && entry.ty.starts_with("az");
        if is_link || configured.is_some_and(|it| it.as_unknown().is_none()) {
            return None;
        }
        let values = entry.values(self.side)?;
        let mut wholes = self.wholes.borrow_mut();
        let whole = wholes.entry(id).or_insert_with(|| {
            let (header, trees) = (instance.header(), Trees::parse(values));
            trees.cursor(Stated::Unseen).whole(&|value| match value {
                Some(value) => place(value, &header, &self.plan.location),
                None => Value::unknown(
                    format!(
                        "a part of `{}` is known only after apply",
                        instance.address()
                    ),
                    header.clone(),
                ),
            })
        });
        let value = whole.as_mapping()?.get(name)?.clone();
        drop(wholes);
        if value.as_unknown().is_none() {
            return Some(value);
        }
        let passed_on = providers::exported_attribute(evaluator, id, name, configured).is_some();
        (!passed_on && configured.is_none() && name != "id")
            .then(|| after_apply(reference, &instance.header()))
    }

    /// What the plan has at the address of the top-level block `id`.
    pub(super) fn entry(
        &self,
        evaluator: &Evaluator<'_>,
        id: InstanceId,
    ) -> Option<(&'p str, &'p Entry)> {
        let found = self.plan.entries.get(evaluator.instance(id).address());
        found.filter(|_| self.places.owns(evaluator, id))
    }

    /// The id that the plan gives the resource `id`, if that exists already.
    pub(super) fn planned_id<'w>(
        &'w self,
        evaluator: &Evaluator<'w>,
        id: InstanceId,
    ) -> Option<String> {
        let slot = self.slot(evaluator, id)?;
        Some(slot.planned.get("id")?.leaf()?.as_str()?.to_owned())
    }

    fn slot<'w>(&'w self, evaluator: &Evaluator<'w>, id: InstanceId) -> Option<Slot> {
        if let Some(slot) = self.slots.borrow().get(&id) {
            return slot.clone();
        }
        let (address, entry) = self.entry(evaluator, id)?;
        self.slots.borrow_mut().insert(id, None);
        let planned = unknowns::arguments(self, evaluator, id, address, entry)?;
        let slot = Slot::new(id, planned, entry.action == ChangeAction::Created);
        self.slots.borrow_mut().insert(id, Some(slot.clone()));
        Some(slot)
    }
}

/// The value of the attribute `reference`, which the plan lists as "known after apply".
fn after_apply(reference: String, location: &Location) -> Value {
    let cause = model::Cause::KnownAfterApply(reference);
    Unknown::new(model::Unknown::because(cause, location.clone())).into()
}

/// The instance that `value` is the id of.
pub(crate) fn identified(value: &Value) -> Option<InstanceId> {
    match value.as_unknown()?.shape {
        Shape::Id(instance) => Some(instance),
        _ => None,
    }
}
