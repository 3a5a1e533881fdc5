//! Values that a block or a plan does not know, ids above all.

use akslint_eval::{InstanceId, Value};

use super::{Merge, difference, plain};
use crate::plan::entries::Side;
use crate::plan::join::identified;
use crate::plan::planned::Planned;
use crate::providers;

impl Merge<'_, '_, '_> {
    /// The plan does not know the value, though it may know whose id it is.
    pub(super) fn unknowns(&self, written: Value, unknown: &Value, planned: &Planned) -> Value {
        let (Some(open), Some(theirs)) = (written.as_unknown(), identified(unknown)) else {
            return written;
        };
        // The plan lists an id that an expression only builds on just as one that it passes on.
        let is_of_that_id = unknown
            .as_unknown()
            .is_some_and(|id| id.cause.has_same_cause(&open.cause));
        if is_of_that_id || !open.parts().is_empty() {
            return written;
        }
        let address = |id| self.evaluator.instance(id).address();
        match identified(&written) {
            Some(own) if address(own) == address(theirs) => return written,
            Some(own) if self.is_planned(own) && self.is_planned(theirs) => {
                difference::record(self, Some(&written), Some(planned));
            }
            Some(own) if !self.is_dropped(own) => return written,
            _ => {}
        }
        self.placed(planned, Some(&written))
    }

    /// Only the plan knows the value. An id stays a link if it leads to the same resource.
    pub(super) fn resolved(&self, written: Value, planned: &Planned) -> Value {
        let reference = written.as_unknown().and_then(|it| it.reference.as_deref());
        if reference.is_some_and(|it| self.join.descriptions.use_reference(it)) {
            return written;
        }
        // Another root's output is what it is, though Terragrunt may have planned with a mock.
        if identified(&written).is_some_and(|it| !self.join.places.owns(self.evaluator, it)) {
            return written;
        }
        if let Some(own) = identified(&written).filter(|&it| self.is_planned(it)) {
            let id = self.join.planned_id(self.evaluator, own).map(Value::from);
            if id.and_then(|id| plain(&id)) == planned.leaf().and_then(plain) {
                return written;
            }
            difference::record(self, Some(&written), Some(planned));
        }
        self.placed(planned, Some(&written))
    }

    /// Whether `id` is a resource of the plan that a dialect reads.
    fn is_planned(&self, id: InstanceId) -> bool {
        let entry = self.join.entry(self.evaluator, id);
        entry.is_some_and(|(_, it)| it.is_read(Side::After))
            && providers::creates(self.evaluator, id)
    }

    /// Whether `id` is a top-level block that the plan has no instance for.
    fn is_dropped(&self, id: InstanceId) -> bool {
        self.evaluator.instance(id).declaration().is_some()
            && self.join.entry(self.evaluator, id).is_none()
    }
}
