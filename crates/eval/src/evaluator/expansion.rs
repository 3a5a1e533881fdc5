//! `count`, `for_each` and OpenTofu's `enabled`: from one declaration to its instances.

use std::rc::Rc;
use std::sync::Arc;

use akslint_model::{self as model, Location};

use super::Evaluator;
use super::blocks::cycle_unknown;
use super::instance::{Definition, ModuleState, Repetition};
use super::loops::KeyValue;
use super::scope::{Namespace, Scope};
use crate::syntax::{Attribute, File};
use crate::{
    Declaration, Eval, Fault, InstanceId, Interval, Kind, Limit, Marks, Members, Module,
    ModuleCall, Number, Shape, Text, Type, Unknown, Value, value,
};

/// The instances of a resource or module call.
#[derive(Debug)]
pub struct Expansion {
    /// The instances. If `count` or `for_each` is unknown, there is a single one, `name[*]`, which
    /// represents all of them; see [`Instance::uncertain`](crate::Instance::uncertain).
    pub instances: Vec<InstanceId>,
    /// The value of a reference to the block: one instance, a tuple of them with `count`, an
    /// object of them with `for_each`, or null if it is not `enabled`. It has the marks of that
    /// argument.
    pub value: Value,
}

impl Expansion {
    pub(super) fn failed(value: Value) -> Self {
        let instances = Vec::new();
        Self { instances, value }
    }
}

/// The key in an instance's address: none, `[0]`, `["a"]`, or `[*]` if it is unknown.
enum InstanceKey {
    NoKey,
    Index(usize),
    Name(Text),
    /// With the bounds of the number of instances, if it has any.
    Unknown(Arc<model::Unknown>, Option<Interval>),
    /// No key, on an instance whose `enabled` is unknown.
    Optional(Arc<model::Unknown>),
}

/// The argument that decides how many instances a block has.
#[derive(Clone, Copy)]
enum Repeater {
    Count,
    ForEach,
    /// Also for a block with none of the three.
    Enabled,
}

/// The keys of a block's instances, each with the name (`each` or `count`) and the value to bind
/// inside that instance.
struct InstanceKeys {
    entries: Vec<(InstanceKey, Option<(Text, Value)>)>,
    repeater: Repeater,
    marks: Marks,
}

impl<'w> Evaluator<'w> {
    pub(super) fn expansion(
        &self,
        owner: InstanceId,
        declaration: &'w Declaration,
    ) -> Eval<Rc<Expansion>> {
        let make = || self.make_instances(owner, declaration).map(Rc::new);
        let found = self
            .module_state(owner)?
            .expansions
            .get(declaration.key(), make)?;
        Ok(found.unwrap_or_else(|| {
            let value = cycle_unknown(declaration.key(), declaration.header());
            Rc::new(Expansion::failed(value))
        }))
    }

    fn make_instances(&self, owner: InstanceId, declaration: &'w Declaration) -> Eval<Expansion> {
        let parent = self.instance(owner);
        let keys = self.keys(owner, declaration)?;
        let is_call = declaration.is_call() && !keys.entries.is_empty();
        let called = is_call
            .then(|| self.resolve_module(owner, declaration))
            .transpose()?;

        let mut instances = Vec::with_capacity(keys.entries.len());
        let mut named = Members::new();
        let mut single_value = None;
        for (key, binding) in keys.entries {
            let mut repetition = Repetition {
                bindings: binding.into_iter().collect(),
                ..Repetition::default()
            };
            let suffix = match &key {
                InstanceKey::NoKey => String::new(),
                InstanceKey::Index(index) => format!("[{index}]"),
                InstanceKey::Name(name) => format!("[{name:?}]"),
                InstanceKey::Unknown(cause, count) => {
                    let count = count.as_ref().and_then(Interval::whole_numbers);
                    repetition.make_uncertain(cause, count);
                    "[*]".to_owned()
                }
                InstanceKey::Optional(cause) => {
                    repetition.make_uncertain(cause, Some(0..=1));
                    String::new()
                }
            };
            let name = format_args!("{}{suffix}", declaration.key());
            let mut child =
                parent.child(owner, Definition::Declared(declaration), name, repetition);
            child.module_state = called
                .clone()
                .map(|(module, calls)| ModuleState::new(module, calls));
            let id = self.add_instance(child)?;
            instances.push(id);
            match key {
                InstanceKey::NoKey => single_value = Some(id.into()),
                InstanceKey::Index(_) => {}
                InstanceKey::Name(name) => drop(named.insert(name, id.into())),
                InstanceKey::Unknown(cause, _) => {
                    single_value = Some(Unknown::new(cause).derive(Type::Any, Shape::NotNull));
                }
                InstanceKey::Optional(cause) => single_value = Some(Unknown::new(cause).into()),
            }
        }
        let value = single_value.unwrap_or_else(|| match keys.repeater {
            Repeater::Count => Value::tuple(instances.iter().map(|&id| id.into()).collect()),
            Repeater::ForEach => Value::object(named),
            Repeater::Enabled => Value::null().computed_at(declaration.header(), []),
        });
        let value = value.marked(keys.marks);
        Ok(Expansion { instances, value })
    }

    fn keys(&self, owner: InstanceId, declaration: &Declaration) -> Eval<InstanceKeys> {
        let count = declaration.attribute("count");
        let Some((file, attribute)) = count.or_else(|| declaration.attribute("for_each")) else {
            return self.single_key(owner, declaration);
        };
        let location = attribute.value.span.locate(&file.source);
        let read = |given: &Value| match count {
            Some(_) => self.count_keys(given, owner, file, attribute),
            None => self.for_each_keys(given, &location),
        };
        let given = self.evaluate_in_module(owner, file, &attribute.value)?;
        let entries = match read(&given) {
            Err(fault @ Fault::Invalid(_)) => read(&self.fault_to_unknown(fault, location.clone())),
            other => other,
        }?;
        let (repeater, name) = match count {
            Some(_) => (Repeater::Count, Text::from("count")),
            None => (Repeater::ForEach, Text::from("each")),
        };
        let bind = |(key, value)| (key, Some((name.clone(), value)));
        // Terraform allows a sensitive `count`, and does not make the instances sensitive.
        let marks = given.unmarked(Marks::SENSITIVE).marks();
        Ok(InstanceKeys {
            entries: entries.into_iter().map(bind).collect(),
            repeater,
            marks,
        })
    }

    /// The key of a block with no `count` or `for_each`, unless it is not `enabled`.
    fn single_key(&self, owner: InstanceId, declaration: &Declaration) -> Eval<InstanceKeys> {
        let (mut key, mut marks) = (Some(InstanceKey::NoKey), Marks::NONE);
        if let Some((file, enabled)) = declaration.enabled() {
            let given = self.evaluate_in_module(owner, file, &enabled.value)?;
            let scope = Scope::new(&file.source, Namespace::Module(owner));
            let flag = value::convert(&given, &Type::Bool, &self.call_site(scope, enabled.span));
            let flag = match flag {
                Err(limit @ Fault::Limit(_)) => return Err(limit),
                Ok(flag) if !flag.is_null() && !given.marks().has(Marks::SENSITIVE) => flag,
                _ if given.as_unknown().is_some() => given.clone(),
                _ => Value::unknown(
                    "OpenTofu fails here: `enabled` must be true or false, and not sensitive",
                    scope.locate(enabled.value.span),
                ),
            };
            marks = given.unmarked(Marks::SENSITIVE).marks();
            key = match flag.kind() {
                Kind::Bool(false) => None,
                Kind::Unknown(unknown) => Some(InstanceKey::Optional(unknown.cause.clone())),
                _ => key,
            };
        }
        Ok(InstanceKeys {
            entries: key.map(|key| (key, None)).into_iter().collect(),
            repeater: Repeater::Enabled,
            marks,
        })
    }

    fn count_keys(
        &self,
        given: &Value,
        owner: InstanceId,
        file: &File,
        attribute: &Attribute,
    ) -> Eval<Vec<(InstanceKey, Value)>> {
        let scope = Scope::new(&file.source, Namespace::Module(owner));
        let with_index = |index| Value::object([("index".into(), index)].into());
        let count = value::convert(given, &Type::Number, &self.call_site(scope, attribute.span))?;
        let count = match count.kind() {
            Kind::Unknown(unknown) => {
                let index = unknown.derive(Type::Number, Shape::PerInstance);
                return Ok(vec![(
                    InstanceKey::Unknown(
                        unknown.cause.clone(),
                        count.interval().filter(|_| is_public(given)),
                    ),
                    with_index(index),
                )]);
            }
            Kind::Number(number) => number
                .to_i64()
                .and_then(|count| usize::try_from(count).ok()),
            _ => None,
        };
        let count = count.ok_or_else(|| Fault::invalid("`count` must be a whole number from 0"))?;
        if count > Limit::MAX_INSTANCES {
            return Err(Limit::Instances.into());
        }
        Ok((0..count)
            .map(|index| {
                (
                    InstanceKey::Index(index),
                    with_index(Number::from_count(index).into()),
                )
            })
            .collect())
    }

    fn for_each_keys(&self, given: &Value, location: &Location) -> Eval<Vec<(InstanceKey, Value)>> {
        if matches!(given.kind(), Kind::Tuple(_) | Kind::List(_)) {
            return Err(Fault::invalid(
                "`for_each` must be a map or a set, not a list",
            ));
        }
        let entries = self.entries(given, location)?;
        let is_one_for_all = entries.is_err();
        let entries = entries.unwrap_or_else(|unknown| {
            let mut entry = self.unknown_entry(&unknown, given);
            if let Some(key) = entry.key.as_unknown() {
                entry.key = key.refined(Type::String, Shape::PerInstance);
            }
            if matches!(unknown.ty, Type::Set(_)) {
                entry.value = entry.key.clone();
            }
            vec![entry]
        });
        // An unknown member of a known set is one instance, unless it equals another.
        let count = if is_one_for_all {
            given.lengths().filter(|_| is_public(given))
        } else {
            Some(Interval::of_counts(0, 1))
        };
        let with_key = |entry: KeyValue| {
            let key = match entry.key.kind() {
                Kind::String(name) => InstanceKey::Name(name.clone()),
                Kind::Unknown(unknown) => {
                    InstanceKey::Unknown(unknown.cause.clone(), count.clone())
                }
                _ => return Err(Fault::invalid("a set for `for_each` must hold strings")),
            };
            if matches!(key, InstanceKey::Name(_)) && entry.key.marks().has(Marks::SENSITIVE) {
                return Err(Fault::invalid("`for_each` must not be sensitive"));
            }
            Ok((key, entry.into_each()))
        };
        entries.into_iter().map(with_key).collect()
    }

    /// Loads the module that `call` names. Also returns the labels of the `module` blocks from the
    /// root down to `call`.
    fn resolve_module(&self, owner: InstanceId, call: &'w Declaration) -> Eval<ResolvedModule<'w>> {
        let module_state = self.module_state(owner)?;
        let mut calls = module_state.calls.clone();
        calls.push(call.label());
        if calls.len() > Limit::MAX_MODULES {
            return Err(Limit::Modules.into());
        }
        let argument = |name| {
            let attribute = call.attribute(name);
            attribute
                .map(|(file, attribute)| self.evaluate_in_module(owner, file, &attribute.value))
                .transpose()
        };
        let (source, version) = (argument("source")?, argument("version")?);
        let module = match (
            source.as_ref().and_then(Value::as_str),
            &module_state.module,
        ) {
            (Some(source), Ok(caller)) => self.host.module(&ModuleCall {
                caller,
                declaration: call,
                root: self.root_of(owner)?.directory,
                overlay: self.root_of(owner)?.overlay,
                key: &calls.join("."),
                source,
                version: version.as_ref().and_then(Value::as_str),
                location: call.header(),
            }),
            _ => Err(model::Unknown::new(
                format!("the source of `{}` is not known", call.key()),
                call.header(),
            )),
        };
        Ok((module.map_err(Arc::new), calls))
    }
}

fn is_public(value: &Value) -> bool {
    !value.deep_marks().has(Marks::SENSITIVE)
}

type ResolvedModule<'w> = (Result<&'w Module, Arc<model::Unknown>>, Vec<&'w str>);
