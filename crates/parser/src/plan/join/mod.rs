//! Lays one side of a plan over what an evaluator makes of a configuration.

mod judge;
mod places;

use std::cell::{Cell, OnceCell, RefCell};

use akslint_eval::{Argument, Evaluator, InstanceId, Shape, Unknown, Value};
use akslint_model::{self as model, Gap, Location, Mismatch, Resource};
use rustc_hash::{FxHashMap, FxHashSet};

use super::document::Mode;
use super::entries::{Entry, Fate, Side};
use super::merge::{Difference, Merge, Slot};
use super::planned::{Planned, Stated, Trees, place};
use super::references::References;
use super::{Kind, Plan};
use crate::dialects;
use crate::draft::Draft;
use crate::reader::Reader;
use places::Place;
pub(super) use places::is_at_hand;

/// The state of one run's join. Its methods are that run's hooks.
pub(crate) struct Join<'p> {
    pub(super) plan: &'p Plan,
    side: Side,
    /// The root that the plan is of. A run may read others.
    root: OnceCell<InstanceId>,
    references: References<'p>,
    /// What the plan has for each block that has been looked at.
    pub(super) slots: RefCell<FxHashMap<InstanceId, Option<Slot>>>,
    /// The empty blocks that stand for instances, by address.
    stand_ins: RefCell<FxHashMap<&'p str, InstanceId>>,
    places: RefCell<FxHashMap<String, Place>>,
    wholes: RefCell<FxHashMap<InstanceId, Value>>,
    /// The unknowns that several instances share, by address and attribute.
    shared: RefCell<FxHashMap<(&'p str, String), Value>>,
    /// The ids of the resources that dialects read, in lower case.
    ids: OnceCell<FxHashSet<String>>,
    depth: Cell<usize>,
    pub(super) differences: RefCell<Vec<Difference>>,
}

impl<'p> Join<'p> {
    pub(super) fn new(plan: &'p Plan, side: Side) -> Self {
        Self {
            plan,
            side,
            root: OnceCell::new(),
            references: References::new(plan),
            slots: RefCell::default(),
            stand_ins: RefCell::default(),
            places: RefCell::default(),
            wholes: RefCell::default(),
            shared: RefCell::default(),
            ids: OnceCell::new(),
            depth: Cell::new(0),
            differences: RefCell::default(),
        }
    }

    /// Says which root the plan is of, before anything in it is evaluated.
    pub(crate) fn start(&self, root: InstanceId) {
        self.root.get_or_init(|| root);
    }

    /// The argument `name` of `id` as the plan has it, given what the block says.
    pub(crate) fn amend<'w>(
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
        let value = if self.is_stand_in(evaluator, id) {
            planned?.placed(&location, &self.plan.location)
        } else {
            let merge = Merge::new(self, evaluator, &slot, &location);
            merge.member(name, written.map(|it| it.value), planned)?
        };
        Some(Argument { value, location })
    }

    /// What a reference to `name` of `id` gives, if the plan knows more than the block.
    pub(crate) fn provide<'w>(
        &'w self,
        evaluator: &Evaluator<'w>,
        id: InstanceId,
        name: &str,
        configured: Option<&Value>,
    ) -> Option<Value> {
        let instance = evaluator.instance(id);
        if instance.module().is_some() {
            return self.output(evaluator, id, name);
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
                None => after_apply(&format!("a part of `{}`", instance.address()), &header),
            })
        });
        let value = whole.as_mapping()?.get(name)?.clone();
        drop(wholes);
        if value.as_unknown().is_none() {
            return Some(value);
        }
        let passed_on = dialects::provide(evaluator, id, name, configured).is_some();
        let what = format!("`{}.{name}`", instance.address());
        (!passed_on && configured.is_none() && name != "id")
            .then(|| after_apply(&what, &instance.header()))
    }

    /// Reads the plan's instances, each by its block if that is among `found`.
    pub(crate) fn read<'w>(&'w self, reader: &Reader<'w>, found: &[InstanceId]) -> Draft {
        let evaluator = &reader.evaluator;
        let (mut managed, mut data) = (Vec::new(), Vec::new());
        let mut seen = FxHashSet::default();
        let is_destroy = !self.remaining().any(|(_, it)| it.mode == Mode::Managed);
        for &id in found {
            match self.entry(evaluator, id) {
                Some((address, entry)) if entry.values(self.side).is_some() => {
                    seen.insert(address);
                    managed.push(id);
                }
                Some(_) if is_destroy => {}
                _ if evaluator.instance(id).uncertain().is_some() => {}
                // What stands in for a remote module may be of another version.
                _ if !is_at_hand(&evaluator.instance(id).header()) => {}
                Some(_) => self.differ_on(evaluator, id, "deletes this resource"),
                None => self.differ_on(evaluator, id, "lacks this resource, so it was not checked"),
            }
        }
        let rest = self
            .remaining()
            .filter(|(address, _)| !seen.contains(address));
        for (address, entry) in rest.filter(|(_, entry)| entry.is_read(self.side)) {
            let Some(id) = self.stand_in(evaluator, address) else {
                break;
            };
            if entry.mode == Mode::Data {
                data.push(id);
                continue;
            }
            if self
                .place(evaluator, address)
                .is_some_and(|it| it.is_ruled_out)
            {
                self.differ_on(
                    evaluator,
                    id,
                    "has this resource, which the configuration does not make",
                );
            }
            managed.push(id);
        }
        let mut draft = Draft::default();
        dialects::read(reader, &managed, &mut draft);
        draft.looked_up = Some(dialects::look_up(reader, &data).into());
        draft.gaps.extend(self.gap(reader));
        let mut told = FxHashSet::default();
        for it in self.differences.take() {
            if told.insert((it.resource, it.message.clone())) {
                let message = format!("{} {}", self.plan.name(), it.message);
                let resource = reader.resource(it.resource);
                draft
                    .mismatches
                    .push(Mismatch::new(resource, message, it.location));
            }
        }
        draft
    }

    fn gap(&self, reader: &Reader<'_>) -> Option<Gap> {
        let (reason, help) = match self.plan.kind {
            Kind::State | Kind::Complete => return None,
            Kind::Partial => (
                "covers only a part of the configuration",
                "Plan without -target.",
            ),
            Kind::Errored => (
                "ends where Terraform met an error",
                "Fix that, and plan again.",
            ),
        };
        let location = self.plan.location.clone();
        let mut resource = Resource::new(
            reader.resource(*self.root.get()?).run,
            "what the plan leaves out",
        );
        resource.location = location.clone();
        let cause = model::Unknown::new(format!("the plan {reason}"), location);
        Some(Gap::new(resource, cause.with_help(help).into()))
    }

    fn differ_on(&self, evaluator: &Evaluator<'_>, id: InstanceId, message: &str) {
        self.differences.borrow_mut().push(Difference {
            resource: id,
            message: message.to_owned(),
            location: evaluator.instance(id).header(),
        });
    }

    fn remaining(&self) -> impl Iterator<Item = (&'p str, &'p Entry)> {
        let all = self.plan.entries.iter();
        all.filter(|(_, entry)| entry.values(self.side).is_some())
    }

    /// What the plan has at the address of the top-level block `id`.
    pub(super) fn entry(
        &self,
        evaluator: &Evaluator<'_>,
        id: InstanceId,
    ) -> Option<(&'p str, &'p Entry)> {
        let found = self.plan.entries.get(evaluator.instance(id).address());
        found.filter(|_| self.owns(evaluator, id))
    }

    /// Whether `id` is part of the root that the plan is of.
    pub(super) fn owns(&self, evaluator: &Evaluator<'_>, id: InstanceId) -> bool {
        self.root.get() == Some(&evaluator.instance(id).root_id())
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
        let planned: Planned = self.arguments(evaluator, id, address, entry)?;
        let slot = Slot::new(id, planned, entry.fate == Fate::Created);
        self.slots.borrow_mut().insert(id, Some(slot.clone()));
        Some(slot)
    }
}

/// An unknown that is `what`, such as an attribute.
fn after_apply(what: &str, location: &Location) -> Value {
    let cause = model::Unknown::new(
        format!("{what} is known only after apply"),
        location.clone(),
    );
    Unknown::new(cause).into()
}

/// The instance that `value` is the id of.
pub(super) fn identified(value: &Value) -> Option<InstanceId> {
    match value.as_unknown()?.shape {
        Shape::Id(instance) => Some(instance),
        _ => None,
    }
}
