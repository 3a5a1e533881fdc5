//! A place in a resource's arguments, whether those are blocks or objects.

use std::rc::Rc;
use std::sync::Arc;

use akslint_eval::{InstanceId, Kind, Marks, Number, Shape, Type, Value};
use akslint_model::{Dialect, Field, Location, Origin, OriginKind, Setting, Unknown};

use crate::azure_id::LONGEST_TEXT;
use crate::draft::{Link, Target};
use crate::reader::Reader;
use crate::remote::{self, Caller};

/// A block, an object, or a member of one. Looking into what is unset gives unset, and into what is
/// unknown gives unknown, so dialects read as plain lists of paths.
#[derive(Clone)]
pub(crate) struct Node<'r, 'w> {
    reader: &'r Reader<'w>,
    value: Option<Value>,
    /// Those of the value, or of the null or the collection that leaves it unset.
    marks: Marks,
    name: &'static str,
    dialect: Dialect,
    /// The innermost attribute or block header around the value.
    receiver: Location,
    /// The user's call, if the block is in a remote module.
    caller: Option<Rc<Caller<'w>>>,
}

impl<'r, 'w> Node<'r, 'w> {
    pub(crate) fn of(reader: &'r Reader<'w>, instance: InstanceId) -> Self {
        Self {
            reader,
            value: Some(instance.into()),
            marks: Marks::NONE,
            name: "",
            dialect: reader.dialect(instance),
            receiver: reader.evaluator.instance(instance).header(),
            caller: reader.callers.of(&reader.evaluator, instance),
        }
    }

    pub(crate) fn value(&self) -> Option<&Value> {
        self.value.as_ref()
    }

    pub(crate) fn is_set(&self) -> bool {
        self.value.is_some()
    }

    /// Where this block or object starts, or else the attribute around it.
    pub(crate) fn location(&self) -> &Location {
        let own = self.value.as_ref().and_then(Value::location);
        let own = own.filter(|own| !remote::is_remote(own));
        own.or(self.caller.as_ref().map(|it| &it.header))
            .unwrap_or(&self.receiver)
    }

    /// The member called `name`. A list of one block counts as that block.
    pub(crate) fn get(&self, name: &'static str) -> Self {
        let container = self
            .value
            .as_ref()
            .and_then(|value| match value.as_sequence() {
                Some(blocks) => Some(blocks.first()?.clone().taken_from(value)),
                None => Some(value.encoded().unwrap_or(value).clone().taken_from(value)),
            });
        let mut receiver = self.receiver.clone();
        let member = container.and_then(|container| {
            let member = match container.kind() {
                Kind::Instance(instance) => {
                    let argument = self.reader.evaluator.argument(*instance, name);
                    receiver = match &argument {
                        Some(argument) => argument.location.clone(),
                        None => self.reader.evaluator.instance(*instance).header(),
                    };
                    argument?.value
                }
                Kind::Unknown(unknown) if container.possible_members().is_none() => {
                    unknown.derive(Type::Any, Shape::Anything)
                }
                _ => {
                    // Azure's API ignores the case of keys.
                    let members = container.possible_members()?;
                    let alike = || {
                        members
                            .iter()
                            .find(|(key, _)| key.eq_ignore_ascii_case(name))
                    };
                    members.get(name).or_else(|| Some(alike()?.1))?.clone()
                }
            };
            Some(member.taken_from(&container))
        });
        Self {
            name,
            receiver,
            ..self.with(member)
        }
    }

    /// The first of `names` that is set, for an attribute that versions spell differently.
    pub(crate) fn any(&self, [first, second]: [&'static str; 2]) -> Self {
        let first = self.get(first);
        if first.is_set() {
            return first;
        }
        let second = self.get(second);
        if second.is_set() {
            return second;
        }
        let marks = first.marks | second.marks;
        Self { marks, ..first }
    }

    /// The same place with another value.
    pub(crate) fn with(&self, value: Option<Value>) -> Self {
        let is_given = |value: &Value| !value.is_null() && value.as_str() != Some("");
        // What an empty default of `get_env` leaves unset may well be set.
        if let Some(empty) = value.as_ref().filter(|it| !is_given(it))
            && empty.marks().has(Marks::ENVIRONMENT)
        {
            let location = empty.location().unwrap_or(&self.receiver);
            self.reader.rests_on(Marks::ENVIRONMENT, location);
        }
        Self {
            reader: self.reader,
            marks: value.as_ref().map_or(self.marks, Value::marks),
            value: value.filter(is_given),
            name: self.name,
            dialect: self.dialect,
            receiver: self.receiver.clone(),
            caller: self.caller.clone(),
        }
    }

    /// The members of a list or set, or the blocks of a kind. Anything else is a list of one.
    pub(crate) fn each(&self) -> Setting<Vec<Self>> {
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

    /// The members as far as they are known.
    pub(crate) fn known_members(&self) -> Vec<Self> {
        match self.each() {
            Setting::Known(members, _) => members,
            _ => Vec::new(),
        }
    }

    /// A name, which may differ between workspaces without changing any figure.
    pub(crate) fn name(&self) -> Setting<String> {
        let text = self.convert("a string", |value| match value.kind() {
            Kind::String(text) => Some(text.to_string()),
            Kind::Number(number) => Some(number.to_string()),
            _ => None,
        });
        match text {
            Setting::Known(text, origin) if is_placeholder(&text) => {
                let reason = format!("`{}` is a placeholder for a pipeline to fill in", self.name);
                Setting::Unknown(Unknown::new(reason, origin.location.clone()).into())
            }
            text => text,
        }
    }

    /// A string, number or bool as text, for a value that is only compared with its earlier self.
    pub(crate) fn primitive(&self) -> Setting<String> {
        match self.value().map(Value::kind) {
            Some(Kind::Bool(on)) => self.convert("", |_| Some(on.to_string())),
            _ => self.name(),
        }
    }

    pub(crate) fn text(&self) -> Setting<String> {
        self.figure().name()
    }

    /// A list of strings, or one string as a list of one.
    pub(crate) fn texts(&self) -> Setting<Vec<Setting<String>>> {
        let members = self.figure().each();
        members.map(|members| members.iter().map(Self::text).collect())
    }

    pub(crate) fn number(&self) -> Setting<i64> {
        self.figure()
            .convert("a whole number", |value| match value.kind() {
                Kind::Number(number) => number.to_i64(),
                Kind::String(text) => Number::parse(text)?.to_i64(),
                _ => None,
            })
    }

    pub(crate) fn flag(&self) -> Setting<bool> {
        self.figure()
            .convert("true or false", |value| match value.kind() {
                Kind::Bool(on) => Some(*on),
                Kind::String(text) if matches!(&**text, "1" | "0") => Some(&**text == "1"),
                Kind::String(text) => text.to_ascii_lowercase().parse().ok(),
                _ => None,
            })
    }

    /// One of `choices`, in any letter case.
    pub(crate) fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Setting<T> {
        self.figure()
            .convert("a value that akslint knows", |value| {
                let text = value.as_str()?;
                let found = choices
                    .iter()
                    .find(|(name, _)| name.eq_ignore_ascii_case(text));
                found.map(|(_, choice)| *choice)
            })
    }

    /// The resource that this id names.
    pub(crate) fn link(&self) -> Link {
        let Some(value) = self.figure().value() else {
            return Setting::Unset;
        };
        match self.reader.target_of(value, self.location()) {
            Some(target) => Setting::Known(target, self.origin(value)),
            None => match self.convert("a resource id", |_| None) {
                Setting::Unknown(cause) => {
                    let reference = value.as_unknown().and_then(|it| it.reference.as_deref());
                    let target = Target::Opaque(reference.map(str::to_owned), cause);
                    Setting::Known(target, self.origin(value))
                }
                link => link,
            },
        }
    }

    /// The block of the resource that this id names, if it is one of type `ty`.
    pub(crate) fn declared_as(&self, ty: &str) -> Option<Self> {
        let Shape::Id(instance) = self.value()?.as_unknown()?.shape else {
            return None;
        };
        let declaration = self.reader.evaluator.instance(instance).declaration()?;
        let is_it = declaration.keyword() == "resource" && declaration.label() == ty;
        is_it.then(|| Self::of(self.reader, instance))
    }

    /// `value`, as the default that the provider puts here.
    pub(crate) fn implied<T>(&self, value: T) -> Setting<T> {
        let mut origin = Origin::at(self.receiver.clone());
        origin.choice = OriginKind::Implied;
        Setting::Known(value, self.received(origin))
    }

    /// This attribute's name, with that of the remote module's input that sets it, if they differ.
    pub(crate) fn module_input(&self) -> Option<(&'static str, String)> {
        let input = self.caller.as_ref()?.input_at(self.name, &self.receiver)?;
        (input != self.name).then(|| (self.name, input.to_owned()))
    }

    /// An unknown that starts here.
    pub(crate) fn unknown<T>(&self, reason: impl Into<String>) -> Setting<T> {
        Setting::Unknown(Unknown::new(reason, self.location().clone()).into())
    }

    /// Notes that a rule's verdict rests on this value.
    fn figure(&self) -> &Self {
        self.reader.rests_on(self.marks, self.location());
        self
    }

    fn convert<T>(&self, expected: &str, read: impl FnOnce(&Value) -> Option<T>) -> Setting<T> {
        let Some(value) = self.value() else {
            return Setting::Unset;
        };
        if let Some(unknown) = value.as_unknown() {
            return Setting::Unknown(remote::moved(&unknown.cause, self.location()));
        }
        if value.as_str().is_some_and(|text| text.len() > LONGEST_TEXT) {
            return self.unknown(format!("`{}` is longer than Azure allows", self.name));
        }
        match read(value) {
            Some(converted) => Setting::Known(converted, self.origin(value)),
            None => self.unknown(format!("`{}` is not {expected}", self.name)),
        }
    }

    fn origin(&self, value: &Value) -> Arc<Origin> {
        // A list that a remote module puts around the user's value was chosen where that was.
        let first = value.as_sequence().and_then(<[Value]>::first);
        let first = first.filter(|_| value.location().is_some_and(remote::is_remote));
        self.received(first.unwrap_or(value).origin(&self.receiver))
    }

    /// `origin`, for a value that arrives here, with every place in the user's own files.
    fn received(&self, mut origin: Origin) -> Arc<Origin> {
        origin.attribute = Some(self.name.into());
        origin.provider_attribute = Some(self.name);
        origin.dialect = self.dialect;
        origin.field = Field::named(self.name, self.dialect);
        origin.receiver = Some(self.receiver.clone());
        match &self.caller {
            Some(caller) => caller.adopt_origin(&mut origin),
            None => remote::adopt_output(&mut origin, &self.receiver),
        }
        Arc::new(origin)
    }
}

/// Whether `text` holds a token that a pipeline replaces before Terraform runs.
fn is_placeholder(text: &str) -> bool {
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
        text.split_once(open)
            .is_some_and(|(_, rest)| rest.contains(close))
    };
    TOKENS.iter().any(holds)
}
