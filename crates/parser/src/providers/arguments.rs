//! Reads all that a block sets, for comparison with another revision or with a plan's prior state.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use akslint_eval::{Declaration, InstanceId, Kind, Shape, Value};
use akslint_model::{self as model, Argument, Arguments, Location, Origin, Outline, Setting};

use super::reader::{MAX_TEXT_BYTES, Reader};
use super::remote_callers::{RemoteCaller, relocate, relocated};

/// A collection of more [weight](Value::weight) is kept only as its fingerprint, so that a large
/// map of tags is not copied into each resource. No nested block is nearly as large.
const MAX_WEIGHT: usize = 1_000;

/// What it counts, towards the limit on evaluation, to keep one value with its origin.
const STEPS_PER_VALUE: usize = 4;

/// All that the block `instance` sets, but for the names in `skipped`.
pub(super) fn of_block(reader: &Reader<'_>, instance: InstanceId, skipped: &[&str]) -> Arguments {
    let caller = reader.callers.of(&reader.evaluator, instance);
    let mut arguments = reader.evaluator.arguments(instance);
    arguments.retain(|name, _| !skipped.contains(&&**name));
    let arguments = arguments.into_iter().map(|(name, given)| {
        let place = Place {
            reader,
            caller: caller.as_ref(),
            name: &name,
            receiver: &given.location,
        };
        let argument = place.read(&given.value);
        (name, argument)
    });
    arguments.collect()
}

/// `value`, which is given at `receiver`. `caller` is the call of the remote module that this is in.
pub(super) fn of_value<'w>(
    reader: &Reader<'w>,
    caller: Option<&Rc<RemoteCaller<'w>>>,
    receiver: &Location,
    value: &Value,
) -> Argument {
    let place = Place {
        reader,
        caller,
        name: "",
        receiver,
    };
    place.read(value)
}

/// `cause`, with the facts by which the unknown `value` is compared.
pub(super) fn outlined(
    reader: &Reader<'_>,
    value: &Value,
    cause: Arc<model::Unknown>,
) -> Arc<model::Unknown> {
    let Some(unknown) = value.as_unknown().filter(|_| reader.is_compared) else {
        return cause;
    };
    let short = |text: &str| {
        Some(text)
            .filter(|text| text.len() <= MAX_TEXT_BYTES)
            .map(str::to_owned)
    };
    let suffix = match unknown.shape {
        Shape::Id(instance) => end_of_id(reader, instance),
        _ => short(unknown.suffix()),
    };
    let outline = Outline {
        fingerprint: reader.evaluator.fingerprint(value),
        is_set: unknown.is_not_empty(),
        prefix: short(unknown.prefix()).unwrap_or_default(),
        suffix: suffix.unwrap_or_default(),
    };
    Arc::new(Arc::unwrap_or_clone(cause).with_outline(outline))
}

/// An Azure id ends with the resource's name.
fn end_of_id(reader: &Reader<'_>, instance: InstanceId) -> Option<String> {
    let ty = reader
        .evaluator
        .instance(instance)
        .declaration()
        .map(Declaration::label);
    let name = reader.evaluator.argument(instance, "name")?.value;
    let name = name
        .as_str()
        .filter(|_| ty.is_some_and(|ty| ty.starts_with("azurerm_")))?;
    (name.len() <= MAX_TEXT_BYTES).then(|| format!("/{name}"))
}

/// The attribute that holds a value.
#[derive(Clone, Copy)]
struct Place<'a, 'w> {
    reader: &'a Reader<'w>,
    caller: Option<&'a Rc<RemoteCaller<'w>>>,
    name: &'a str,
    receiver: &'a Location,
}

impl Place<'_, '_> {
    fn read(self, value: &Value) -> Argument {
        let evaluator = &self.reader.evaluator;
        if evaluator.spend(STEPS_PER_VALUE).is_err() {
            return Setting::Unset;
        }
        let primitive = |text: String| model::Value::Primitive(text.into());
        let data = match value.kind() {
            Kind::Null(_) => return Setting::Unset,
            Kind::String(text) if text.is_empty() => return Setting::Unset,
            Kind::Unknown(unknown) => {
                let place = self.caller.map_or(self.receiver, |caller| &caller.header);
                let cause = relocated(&unknown.cause, place);
                return Setting::Unknown(outlined(self.reader, value, cause));
            }
            Kind::String(text) => model::Value::Primitive(Arc::clone(text)),
            Kind::Bool(on) => primitive(on.to_string()),
            Kind::Number(number) => primitive(number.to_string()),
            Kind::Instance(block) if self.is_nested(*block) => {
                model::Value::Object(of_block(self.reader, *block, &[]))
            }
            Kind::Object(members) | Kind::Map(members) if value.weight() <= MAX_WEIGHT => {
                let members = members.members.iter().map(|(name, member)| {
                    let member = Place { name, ..self }.read(&member.clone().taken_from(value));
                    (Arc::clone(name), member)
                });
                model::Value::Object(members.collect())
            }
            Kind::Tuple(items) | Kind::List(items) | Kind::Set(items)
                if value.weight() <= MAX_WEIGHT =>
            {
                let items = items.members.iter();
                let items = items.map(|item| self.read(&item.clone().taken_from(value)));
                match items.filter(|item| !item.is_unset()).collect::<Vec<_>>() {
                    items if items.is_empty() => return Setting::Unset,
                    items => model::Value::List(items),
                }
            }
            _ => primitive(format!("#{:016x}", evaluator.fingerprint(value))),
        };
        Setting::Known(data, self.origin(value))
    }

    /// Whether `instance` is a nested block, as opposed to a reference to a resource or a module.
    fn is_nested(self, instance: InstanceId) -> bool {
        let instance = self.reader.evaluator.instance(instance);
        instance.declaration().is_none() && instance.module().is_none()
    }

    fn origin(self, value: &Value) -> Arc<Origin> {
        let mut origin = value.origin(self.receiver);
        origin.attribute = Some(Cow::Owned(self.name.to_owned()));
        relocate(&mut origin, self.receiver, self.caller.map(AsRef::as_ref));
        Arc::new(origin)
    }
}
