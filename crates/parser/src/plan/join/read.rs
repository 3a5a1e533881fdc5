//! Which instances there are: the plan's, whatever the configuration makes.

use akslint_eval::{Evaluator, InstanceId};
use akslint_model::{Gap, Mismatch, OriginKind, Pool, Setting, Unknown};
use rustc_hash::FxHashSet;

use super::{Join, is_at_hand};
use crate::dialects;
use crate::draft::Draft;
use crate::plan::Kind;
use crate::plan::document::Mode;
use crate::plan::entries::{Entry, Fate};
use crate::plan::merge::Difference;
use crate::reader::Reader;

impl<'p> Join<'p> {
    /// Reads the plan's instances, each by its block if that is among `found`.
    pub(crate) fn read<'w>(&'w self, reader: &Reader<'w>, found: &[InstanceId]) -> Draft {
        let evaluator = &*reader.evaluator;
        let (mut managed, mut data) = (self.planned_among(evaluator, found), Vec::new());
        let address = |&id| evaluator.instance(id).address();
        let seen: FxHashSet<_> = managed.iter().map(address).collect();
        for (address, entry) in self.remaining() {
            if seen.contains(address) || !entry.is_read(self.side) {
                continue;
            }
            let Some(id) = self.stand_in(evaluator, address) else {
                break;
            };
            if entry.mode == Mode::Data {
                data.push(id);
                continue;
            }
            let place = self.place(evaluator, address);
            if place.is_some_and(|it| it.is_ruled_out) {
                let message = "has this resource, which the configuration does not make";
                self.differ_on(evaluator, id, message);
            }
            managed.push(id);
        }
        let mut draft = Draft::default();
        dialects::read(reader, &managed, &mut draft);
        self.finish(&mut draft);
        draft.looked_up = Some(dialects::look_up(reader, &data).into());
        draft.gaps.extend(self.gap(reader));
        draft.mismatches = self.mismatches(reader);
        draft
    }

    /// Those of the configuration's instances that the plan has too.
    fn planned_among(&self, evaluator: &Evaluator<'_>, found: &[InstanceId]) -> Vec<InstanceId> {
        let is_destroy = !self.remaining().any(|(_, it)| it.mode == Mode::Managed);
        let is_planned = |&id: &InstanceId| {
            let message = match self.entry(evaluator, id) {
                Some((_, entry)) if entry.values(self.side).is_some() => return true,
                Some(_) if is_destroy => return false,
                Some(_) => "deletes this resource",
                None => "lacks this resource, so it was not checked",
            };
            // What stands in for a remote module may be of another version.
            let instance = evaluator.instance(id);
            if instance.uncertain().is_none() && is_at_hand(&instance.header()) {
                self.differ_on(evaluator, id, message);
            }
            false
        };
        found.iter().copied().filter(is_planned).collect()
    }

    fn finish(&self, draft: &mut Draft) {
        for pool in draft.pools.iter_mut().map(|it| &mut it.pool) {
            if self.has_live_count(pool) {
                pool.node_count = Setting::Unset;
            }
        }
        // The plan has every attribute, even where a stand-in for a module has only some.
        let pools = draft.pools.iter_mut().map(|it| &mut it.pool.lifecycle);
        let clusters = draft
            .clusters
            .iter_mut()
            .map(|it| &mut it.cluster.lifecycle);
        let subnets = draft.subnets.iter_mut().map(|it| &mut it.subnet.lifecycle);
        for lifecycle in pools.chain(clusters).chain(subnets) {
            lifecycle.is_stub = false;
        }
    }

    /// Whether the pool's count is merely what the autoscaler last made it.
    fn has_live_count(&self, pool: &Pool) -> bool {
        let address = &pool.resource.address;
        let ends = address.rmatch_indices('.').map(|(at, _)| at);
        let mut around = [address.len()].into_iter().chain(ends);
        let entry = around.find_map(|end| self.plan.entries.get(&address[..end]));
        pool.autoscaling.value() == Some(&true)
            && entry.is_some_and(|(_, it)| matches!(it.fate, Fate::Kept | Fate::Untouched))
            && pool
                .node_count
                .origin()
                .is_some_and(|it| it.choice != OriginKind::Written)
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
        let mut resource = reader.resource(*self.root.get()?);
        "what the plan leaves out".clone_into(&mut resource.address);
        resource.location = self.plan.location.clone();
        let cause = Unknown::new(format!("the plan {reason}"), resource.location.clone());
        Some(Gap::new(resource, cause.with_help(help).into()))
    }

    fn mismatches(&self, reader: &Reader<'_>) -> Vec<Mismatch> {
        let (mut all, mut told) = (self.differences.take(), FxHashSet::default());
        all.retain(|it| told.insert((it.resource, it.message.clone())));
        let mismatch = |it: Difference| {
            let message = format!("{} {}", self.plan.name(), it.message);
            Mismatch::new(reader.resource(it.resource), message, it.location)
        };
        all.into_iter().map(mismatch).collect()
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
}
