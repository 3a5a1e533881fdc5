//! Notes where a plan and a configuration disagree.

use akslint_eval::{InstanceId, Kind, Marks, Value};
use akslint_model::{Location, OriginKind};

use super::Merge;
use crate::plan::join::is_editable;
use crate::plan::planned::Planned;
use crate::providers::lifecycle;

/// Something that the plan says and the configuration does not.
pub(in crate::plan) struct Difference {
    pub(in crate::plan) resource: InstanceId,
    /// What follows the plan's name in a sentence.
    pub(in crate::plan) message: String,
    pub(in crate::plan) location: Location,
}

/// Records that the `written` and the `planned` value differ, unless the user could not act on that.
pub(super) fn record(
    merge: &Merge<'_, '_, '_>,
    written: Option<&Value>,
    planned: Option<&Planned>,
) {
    let instance = merge.evaluator.instance(merge.slot.resource);
    let origin = written.map(|it| it.origin(merge.receiver));
    // What stands in for a remote module need not compute a value as that does.
    let is_verbatim = origin
        .as_ref()
        .is_some_and(|it| it.choice == OriginKind::Written);
    let location = origin.map_or_else(|| merge.receiver.clone(), |it| it.location);
    let deployed = instance.declaration().filter(|_| !merge.slot.is_new);
    if !is_editable(&location)
        || !is_editable(merge.receiver) && !is_verbatim
        || deployed.is_some_and(|it| lifecycle::declared(it).ignores(&merge.path))
    {
        return;
    }
    let leaf = planned.and_then(Planned::leaf);
    let is_secret = written
        .into_iter()
        .chain(leaf)
        .any(|it| it.marks().has(Marks::SENSITIVE));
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
        resource: merge.slot.resource,
        message,
        location,
    });
}

/// A number or a bool. Text is never shown: nothing need have marked a secret as one.
pub(super) fn printable(value: &Value) -> Option<String> {
    match value.kind() {
        Kind::Number(number) => Some(number.to_string()),
        Kind::Bool(on) => Some(on.to_string()),
        _ => None,
    }
}
