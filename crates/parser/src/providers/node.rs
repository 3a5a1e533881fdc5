//! Implements [`Node`] for the evaluator's values.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use akslint_azure::{Link, Node, PartialText, Target};
use akslint_eval::{InstanceId, Kind, Marks, Number, Shape, Type, Value};
use akslint_model::{
    self as model, Arguments, Dialect, Field, Location, Origin, OriginKind, Setting, Unknown,
};

use super::reader::{MAX_TEXT_BYTES, Reader};
use super::remote_callers::{RemoteCaller, relocate, relocated};
use super::{arguments, bounds, ids};
use crate::modules::is_remote;

/// The default `prefix_length` of `azurerm_public_ip_prefix`.
const DEFAULT_PUBLIC_PREFIX_LENGTH: i64 = 28;

/// A place in a resource's arguments: a block, an object, or a member of one.
///
/// Reading a value from it records the run's [`Assumptions`](super::assumptions::Assumptions),
/// except through [`Node::label`] and [`Node::items`].
#[derive(Clone)]
pub(super) struct ValueNode<'r, 'w> {
    reader: &'r Reader<'w>,
    /// `None` if it is absent, `null` or `""`.
    value: Option<Value>,
    /// The marks of the value. If it is unset, those of the `null`, or of the object that lacks it.
    marks: Marks,
    /// The name of the innermost attribute.
    name: &'static str,
    field: Option<Field>,
    dialect: Dialect,
    /// The innermost attribute or block header around the value.
    receiver: Location,
    /// The user's `module` block, if the resource is in a remote module.
    caller: Option<Rc<RemoteCaller<'w>>>,
}

impl Node for ValueNode<'_, '_> {
    /// On a list of blocks, such as `default_node_pool`, it reads from the first block.
    fn get(&self, name: &'static str) -> Self {
        let container = self.value.as_ref().and_then(|value| {
            let inner = match value.as_sequence() {
                Some(blocks) => Some(blocks.first()?),
                None => value.encoded(),
            };
            let taken = |inner: &Value| Cow::Owned(inner.clone().taken_from(value));
            Some(inner.map_or(Cow::Borrowed(value), taken))
        });
        let mut receiver = None;
        let member = container.and_then(|container| {
            let member = match container.kind() {
                Kind::Instance(instance) => {
                    let evaluator = &self.reader.evaluator;
                    let Some(argument) = evaluator.argument(*instance, name) else {
                        receiver = Some(evaluator.instance(*instance).header());
                        return None;
                    };
                    receiver = Some(argument.location);
                    argument.value
                }
                Kind::Unknown(unknown) if container.possible_members().is_none() => {
                    unknown.derive(Type::Any, Shape::Anything)
                }
                _ => {
                    // Azure's API ignores the case of keys.
                    let members = container.possible_members()?;
                    let ignoring_case = || {
                        members
                            .iter()
                            .find(|(key, _)| key.eq_ignore_ascii_case(name))
                    };
                    members
                        .get(name)
                        .or_else(|| Some(ignoring_case()?.1))?
                        .clone()
                }
            };
            Some(member.taken_from(&container))
        });
        let mut node = self.received_at(receiver, member);
        (node.name, node.field) = (name, None);
        node
    }

    fn field(&self, field: Field) -> Self {
        let mut node = self.get(field.name(self.dialect));
        node.field = Some(field);
        node
    }

    fn is_set(&self) -> bool {
        self.value.is_some()
    }

    fn location(&self) -> &Location {
        let own = self.value.as_ref().and_then(Value::location);
        let own = own.filter(|own| !is_remote(own));
        own.or(self.caller.as_ref().map(|caller| &caller.header))
            .unwrap_or(&self.receiver)
    }

    fn items(&self) -> Setting<Vec<Self>> {
        let members = self.convert("", |value| {
            let members = value
                .as_sequence()
                .unwrap_or(std::slice::from_ref(value))
                .iter();
            let members = members.map(|member| self.with(Some(member.clone().taken_from(value))));
            Some(members.filter(Self::is_set).collect::<Vec<_>>())
        });
        match members {
            Setting::Known(members, _) if members.is_empty() => Setting::Unset,
            members => members,
        }
    }

    fn entries(&self) -> Setting<Vec<(String, Self)>> {
        self.convert("a map", |map| {
            let members = map
                .as_mapping()?
                .iter()
                .filter(|(key, member)| !member.is_null() && !has_pipeline_token(key));
            let members = members.map(|(key, member)| {
                (
                    key.to_string(),
                    self.with(Some(member.clone().taken_from(map))),
                )
            });
            Some(members.collect())
        })
    }

    fn label(&self) -> Setting<String> {
        // `kubernetes_version` is no figure, but it decides some defaults.
        if self.field.is_some() && self.marks.has(Marks::TRACED) {
            self.reader
                .assumptions
                .record(Marks::TRACED, self.location());
        }
        let text = self.convert("a string", |value| match value.kind() {
            Kind::String(text) => Some(text.to_string()),
            Kind::Number(number) => Some(number.to_string()),
            _ => None,
        });
        match text {
            Setting::Known(text, origin) if has_pipeline_token(&text) => {
                let reason = format!("`{}` is a placeholder for a pipeline to fill in", self.name);
                Setting::Unknown(Unknown::new(reason, origin.location.clone()).into())
            }
            text => text,
        }
    }

    fn text(&self) -> Setting<String> {
        self.as_checked().label()
    }

    fn texts(&self) -> Setting<Vec<Setting<String>>> {
        let items = self.as_checked().items();
        items.map(|items| items.iter().map(Self::text).collect())
    }

    fn number(&self) -> Setting<i64> {
        self.as_checked()
            .convert("a whole number", |value| match value.kind() {
                Kind::Number(number) => number.to_i64(),
                Kind::String(text) => Number::parse(text)?.to_i64(),
                _ => None,
            })
    }

    fn flag(&self) -> Setting<bool> {
        self.as_checked()
            .convert("true or false", |value| match value.kind() {
                Kind::Bool(on) => Some(*on),
                Kind::String(text) if matches!(&**text, "1" | "0") => Some(&**text == "1"),
                Kind::String(text) => text.to_ascii_lowercase().parse().ok(),
                _ => None,
            })
    }

    fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Setting<T> {
        self.as_checked()
            .convert("a value that akslint knows", |value| {
                let text = value.as_str()?;
                let found = choices
                    .iter()
                    .find(|(name, _)| name.eq_ignore_ascii_case(text));
                found.map(|(_, choice)| *choice)
            })
    }

    fn link(&self) -> Link {
        let Some(value) = self.as_checked().value() else {
            return Setting::Unset;
        };
        match ids::target_of(self.reader, value, self.location()) {
            Some(target) => Setting::Known(target, self.origin(value)),
            None => match self.convert("a resource id", |_| None) {
                Setting::Unknown(cause) => {
                    let reference = value.as_unknown().and_then(|id| id.reference.as_deref());
                    let target = Target::Opaque(reference.map(str::to_owned), cause);
                    Setting::Known(target, self.origin(value))
                }
                link => link,
            },
        }
    }

    fn implied<T>(&self, value: T) -> Setting<T> {
        let mut origin = Origin::at(self.receiver.clone());
        origin.choice = OriginKind::Implied;
        Setting::Known(value, self.received(origin))
    }

    fn partial_text(&self) -> Option<PartialText> {
        if self.marks.has(Marks::TRACED) {
            self.reader.assumptions.traced_name.set(true);
        }
        self.reader.partial_text(self.value()?)
    }

    fn public_ip_prefix_length(&self) -> Option<Setting<i64>> {
        let length = self
            .declared_as("azurerm_public_ip_prefix")?
            .get("prefix_length");
        Some(
            length
                .number()
                .or_else(|| length.implied(DEFAULT_PUBLIC_PREFIX_LENGTH)),
        )
    }
}

impl<'r, 'w> ValueNode<'r, 'w> {
    /// The arguments of the block `instance`.
    pub(super) fn of(reader: &'r Reader<'w>, instance: InstanceId) -> Self {
        Self {
            reader,
            value: Some(instance.into()),
            marks: Marks::NONE,
            name: "",
            field: None,
            dialect: reader.dialect(instance),
            receiver: reader.evaluator.instance(instance).header(),
            caller: reader.callers.of(&reader.evaluator, instance),
        }
    }

    pub(super) fn value(&self) -> Option<&Value> {
        self.value.as_ref()
    }

    /// This node, or `other` if only that is set. Use it for an attribute that azurerm has renamed.
    pub(super) fn or(self, other: impl FnOnce() -> Self) -> Self {
        if self.is_set() {
            return self;
        }
        let other = other();
        if other.is_set() {
            return Self {
                field: other.field.or(self.field),
                ..other
            };
        }
        let marks = self.marks | other.marks;
        Self { marks, ..self }
    }

    /// The same place with another value.
    pub(super) fn with(&self, value: Option<Value>) -> Self {
        self.received_at(None, value)
    }

    /// As [`Self::with`], but within `receiver` if that is given.
    fn received_at(&self, receiver: Option<Location>, value: Option<Value>) -> Self {
        let is_given = |value: &Value| !value.is_null() && value.as_str() != Some("");
        // `get_env("SUBNET_ID", "")` leaves the attribute unset here, but probably not in CI.
        if let Some(empty) = value.as_ref().filter(|value| !is_given(value))
            && empty.marks().has(Marks::ENVIRONMENT)
        {
            let location = empty.location().unwrap_or(&self.receiver);
            self.reader.assumptions.record(Marks::ENVIRONMENT, location);
        }
        Self {
            reader: self.reader,
            marks: value.as_ref().map_or(self.marks, Value::marks),
            value: value.filter(is_given),
            name: self.name,
            field: self.field,
            dialect: self.dialect,
            receiver: receiver.unwrap_or_else(|| self.receiver.clone()),
            caller: self.caller.clone(),
        }
    }

    /// All that this block sets, if `--base` or `--plan` needs that.
    pub(super) fn arguments(&self) -> Arguments {
        let first = self
            .value()
            .map(|value| value.as_sequence().and_then(<[_]>::first).unwrap_or(value));
        let read = first.filter(|_| self.reader.is_compared);
        match read.map(|block| {
            arguments::of_value(self.reader, self.caller.as_ref(), &self.receiver, block)
        }) {
            Some(Setting::Known(model::Value::Object(arguments), _)) => arguments,
            _ => Arguments::default(),
        }
    }

    /// Whether this list has a single member, which differs between the instances of `block`.
    pub(super) fn tells_apart(&self, block: &Self) -> bool {
        let instance = block.value().and_then(Value::as_instance);
        match (self.value().and_then(Value::as_sequence), instance) {
            (Some([only]), Some(id)) => self.reader.evaluator.instance(id).is_told_apart_by(only),
            _ => false,
        }
    }

    /// This attribute's name, and that of the remote module's input which sets it, if they differ:
    /// `max_pods` and `agents_max_pods`.
    pub(super) fn module_input(&self) -> Option<(&'static str, String)> {
        let input = self.caller.as_ref()?.input_at(self.name, &self.receiver)?;
        (input != self.name).then(|| (self.name, input.to_owned()))
    }

    /// Whether it is in a remote module that has no input to set it.
    pub(super) fn lacks_module_input(&self) -> bool {
        let caller = self.caller.as_ref();
        caller.is_some_and(|caller| caller.input_at(self.name, &self.receiver).is_none())
    }

    /// The block of the resource that this id names, if it is one of type `ty`.
    pub(super) fn declared_as(&self, ty: &str) -> Option<Self> {
        let Shape::Id(instance) = self.value()?.as_unknown()?.shape else {
            return None;
        };
        let declaration = self.reader.evaluator.instance(instance).declaration()?;
        let is_match = declaration.keyword() == "resource" && declaration.label() == ty;
        is_match.then(|| Self::of(self.reader, instance))
    }

    /// Records that a check depends on this value.
    fn as_checked(&self) -> &Self {
        self.reader.assumptions.record(self.marks, self.location());
        self
    }

    /// Converts the value with `read`. If that fails, the setting is unknown, and the reason says
    /// that it is not `expected`.
    fn convert<T>(&self, expected: &str, read: impl FnOnce(&Value) -> Option<T>) -> Setting<T> {
        let Some(value) = self.value() else {
            return Setting::Unset;
        };
        if let Some(unknown) = value.as_unknown() {
            let mut cause = relocated(&unknown.cause, self.location());
            // Only a field keeps its value as it is read, so only there do the bounds stay true.
            if self.field.is_some() {
                cause = bounds::of_value(cause, value, self.location(), |text| {
                    !has_pipeline_token(text)
                });
            }
            return Setting::Unknown(arguments::outlined(self.reader, value, cause));
        }
        if value
            .as_str()
            .is_some_and(|text| text.len() > MAX_TEXT_BYTES)
        {
            return self.unknown(format!("`{}` is longer than Azure allows", self.name));
        }
        match read(value) {
            Some(converted) => Setting::Known(converted, self.origin(value)),
            None => self.unknown(format!("`{}` is not {expected}", self.name)),
        }
    }

    fn origin(&self, value: &Value) -> Arc<Origin> {
        // With `address_prefixes = [var.prefix]` in a remote module, the line to edit is the
        // user's `prefix`, not the module's brackets.
        let first = value.as_sequence().and_then(<[Value]>::first);
        let first = first.filter(|_| value.location().is_some_and(is_remote));
        self.received(first.unwrap_or(value).origin(&self.receiver))
    }

    /// Records this attribute in `origin`, and moves its locations out of any remote module.
    fn received(&self, mut origin: Origin) -> Arc<Origin> {
        origin.attribute = Some(self.name.into());
        origin.provider_attribute = Some(self.name);
        origin.dialect = self.dialect;
        origin.field = self.field;
        relocate(&mut origin, &self.receiver, self.caller.as_deref());
        Arc::new(origin)
    }
}

/// Whether `text` holds a token that a pipeline replaces before Terraform runs, such as `#{size}`.
pub(super) fn has_pipeline_token(text: &str) -> bool {
    const TOKENS: [(&str, &str); 7] = [
        ("__", "__"),
        ("#{", "}"),
        ("$(", ")"),
        ("${", "}"),
        ("{{", "}}"),
        ("<", ">"),
        ("@@", "@@"),
    ];
    let holds = |(open, close): &(&str, &str)| {
        let after = text.split_once(open);
        after.is_some_and(|(_, rest)| rest.contains(close))
    };
    // Hardly any text has one, and a look at its bytes says so much sooner.
    let may_open = |byte| matches!(byte, b'#' | b'$' | b'{' | b'<' | b'@');
    (text.contains("__") || text.bytes().any(may_open)) && TOKENS.iter().any(holds)
}
