//! Records where a plan and a configuration disagree.

use akslint_eval::{InstanceId, Kind, Marks, Value};
use akslint_model::{Location, OriginKind};

use super::Merge;
use crate::plan::join::is_editable;
use crate::plan::planned::Planned;
use crate::providers::lifecycle;

/// A value or resource on which the plan and the configuration disagree.
pub(in crate::plan) struct Difference {
    pub(in crate::plan) resource: InstanceId,
    /// The rest of a sentence that starts with the plan's name, such as "deletes this resource".
    pub(in crate::plan) message: String,
    pub(in crate::plan) location: Location,
}

/// Records that the `written` and the `planned` value differ, unless the user could not act on that.
pub(super) fn record(
    merge: &Merge<'_, '_, '_>,
    written: Option<&Value>,
    planned: Option<&Planned>,
) {
    let instance = merge.evaluator.instance(merge.planned_block.resource);
    let origin = written.map(|value| value.origin(merge.receiver));
    // A stub may compute a value differently from the real module, so inside a remote module only a
    // literal that the user passed in is compared.
    let is_verbatim = origin
        .as_ref()
        .is_some_and(|origin| origin.choice == OriginKind::Written);
    let location = origin.map_or_else(|| merge.receiver.clone(), |origin| origin.location);
    let deployed = instance
        .declaration()
        .filter(|_| !merge.planned_block.is_new);
    if !is_editable(&location)
        || !is_editable(merge.receiver) && !is_verbatim
        || deployed.is_some_and(|block| lifecycle::declared(block).ignores(&merge.path))
    {
        return;
    }
    let leaf = planned.and_then(Planned::leaf);
    let is_secret = written
        .into_iter()
        .chain(leaf)
        .any(|value| value.marks().has(Marks::SENSITIVE));
    let printable = |value: Option<&Value>| value.filter(|_| !is_secret).and_then(printable);
    let path = &merge.path;
    let message = match (
        planned.map(|_| printable(leaf)),
        written.map(|_| printable(written)),
    ) {
        (Some(Some(theirs)), Some(Some(own))) => {
            format!("has {theirs} for `{path}`, where the configuration has {own}")
        }
        (None, _) => format!("does not set `{path}` as the configuration does"),
        (Some(_), None) => format!("sets `{path}` in a way that the configuration does not"),
        _ => format!("has another value for `{path}` than the configuration"),
    };
    merge.join.differences.borrow_mut().push(Difference {
        resource: merge.planned_block.resource,
        message,
        location,
    });
}

/// A number or a bool as text. A string is never printed, since it may be an unmarked secret.
pub(super) fn printable(value: &Value) -> Option<String> {
    match value.kind() {
        Kind::Number(number) => Some(number.to_string()),
        Kind::Bool(on) => Some(on.to_string()),
        _ => None,
    }
}
