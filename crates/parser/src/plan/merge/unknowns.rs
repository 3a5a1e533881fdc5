//! Merges values that the block or the plan does not know. Most of them are ids.

use akslint_eval::{InstanceId, Value};

use super::{Merge, comparable_text, difference};
use crate::plan::entries::Side;
use crate::plan::join::id_owner;
use crate::plan::planned::Planned;
use crate::providers;

impl Merge<'_, '_, '_> {
    /// Merges `written` with a value that is `unknown` in the plan. The plan may still show which
    /// resource's id it is.
    pub(super) fn unknowns(&self, written: Value, unknown: &Value, planned: &Planned) -> Value {
        let (Some(own_unknown), Some(planned_id)) = (written.as_unknown(), id_owner(unknown))
        else {
            return written;
        };
        // The plan lists the same reference for `azurerm_virtual_network.x.id` as for
        // `"${azurerm_virtual_network.x.id}/subnets/a"`. If `written` is derived from that id, it
        // is the more precise of the two.
        let is_derived = unknown
            .as_unknown()
            .is_some_and(|id| id.cause.has_same_cause(&own_unknown.cause));
        if is_derived || !own_unknown.parts().is_empty() {
            return written;
        }
        let address = |id| self.evaluator.instance(id).address();
        match id_owner(&written) {
            Some(own) if address(own) == address(planned_id) => return written,
            Some(own) if self.is_planned(own) && self.is_planned(planned_id) => {
                difference::record(self, Some(&written), Some(planned));
            }
            Some(own) if !self.is_dropped(own) => return written,
            _ => {}
        }
        self.value_at(planned, Some(&written))
    }

    /// Merges an unknown `written` with a value that the plan knows. An id stays a link if it names
    /// the same resource as the plan's text.
    pub(super) fn resolved(&self, written: Value, planned: &Planned) -> Value {
        let reference = written
            .as_unknown()
            .and_then(|unknown| unknown.reference.as_deref());
        if reference.is_some_and(|reference| self.join.descriptions.has_reference_to(reference)) {
            return written;
        }
        // Keep the link to another root's resource: Terragrunt may have planned with
        // `mock_outputs`.
        if id_owner(&written).is_some_and(|id| !self.join.addresses.owns(self.evaluator, id)) {
            return written;
        }
        if let Some(own) = id_owner(&written).filter(|&id| self.is_planned(id)) {
            let id = self.join.planned_id(self.evaluator, own).map(Value::from);
            if id.and_then(|id| comparable_text(&id)) == planned.leaf().and_then(comparable_text) {
                return written;
            }
            difference::record(self, Some(&written), Some(planned));
        }
        self.value_at(planned, Some(&written))
    }

    /// Whether `id` is a resource of the plan that `providers` reads.
    fn is_planned(&self, id: InstanceId) -> bool {
        let entry = self.join.entry(self.evaluator, id);
        entry.is_some_and(|(_, entry)| entry.is_read(Side::After))
            && providers::creates(self.evaluator, id)
    }

    /// Whether `id` is a top-level block that the plan has no instance for.
    fn is_dropped(&self, id: InstanceId) -> bool {
        self.evaluator.instance(id).declaration().is_some()
            && self.join.entry(self.evaluator, id).is_none()
    }
}
