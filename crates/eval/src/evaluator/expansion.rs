//! `count` and `for_each`: from one declaration to its instances.

use std::rc::Rc;
use std::sync::Arc;

use akslint_model::{self as model, Location};

use super::Evaluator;
use super::blocks::circular;
use super::instance::{Definition, Inside, Repetition};
use super::loops::Entry;
use super::scope::{Context, Scope};
use crate::syntax::{Attribute, File};
use crate::{
    Declaration, Eval, Fault, InstanceId, Kind, Limit, Marks, Members, Module, ModuleCall, Number,
    Shape, Text, Type, Unknown, Value, value,
};

/// The instances of a resource or module call.
#[derive(Debug)]
pub struct Expansion {
    /// The instances. If their number is unknown, one uncertain instance stands for them.
    pub instances: Vec<InstanceId>,
    /// What a reference to the declaration gives, with the marks of its `count` or `for_each`.
    pub value: Value,
}

impl Expansion {
    pub(super) fn failed(value: Value) -> Self {
        let instances = Vec::new();
        Self { instances, value }
    }
}

/// Which instance of a declaration.
enum Key {
    Only,
    Index(usize),
    Name(Text),
    Unknown(Arc<model::Unknown>),
}

/// The instances to make, each with what `each` or `count` is inside it.
struct Keys {
    each: Vec<(Key, Option<(Text, Value)>)>,
    is_counted: bool,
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
            .inside(owner)?
            .expansions
            .get(declaration.key(), make)?;
        Ok(found.unwrap_or_else(|| {
            let value = circular(declaration.key(), declaration.header());
            Rc::new(Expansion::failed(value))
        }))
    }

    fn make_instances(&self, owner: InstanceId, declaration: &'w Declaration) -> Eval<Expansion> {
        let parent = self.instance(owner);
        let keys = self.keys(owner, declaration)?;
        let is_call = declaration.keyword() == "module" && !keys.each.is_empty();
        let called = is_call
            .then(|| self.called(owner, declaration))
            .transpose()?;

        let mut instances = Vec::with_capacity(keys.each.len());
        let mut named = Members::new();
        let mut whole = None;
        for (key, binding) in keys.each {
            let mut repetition = Repetition {
                bindings: binding.into_iter().collect(),
                uncertain: None,
            };
            let suffix = match &key {
                Key::Only => String::new(),
                Key::Index(index) => format!("[{index}]"),
                Key::Name(name) => format!("[{name:?}]"),
                Key::Unknown(cause) => {
                    repetition.uncertain = Some(Arc::clone(cause));
                    "[*]".to_owned()
                }
            };
            let name = format_args!("{}{suffix}", declaration.key());
            let mut child =
                parent.child(owner, Definition::Declared(declaration), name, repetition);
            child.inside = called
                .clone()
                .map(|(module, calls)| Inside::new(module, calls));
            let id = self.add_instance(child)?;
            instances.push(id);
            match key {
                Key::Only => whole = Some(id.into()),
                Key::Index(_) => {}
                Key::Name(name) => drop(named.insert(name, id.into())),
                Key::Unknown(cause) => {
                    whole = Some(Unknown::new(cause).derive(Type::Any, Shape::NotNull));
                }
            }
        }
        let value = whole.unwrap_or_else(|| {
            if keys.is_counted {
                Value::tuple(instances.iter().map(|&id| id.into()).collect())
            } else {
                Value::object(named)
            }
        });
        let value = value.marked(keys.marks);
        Ok(Expansion { instances, value })
    }

    fn keys(&self, owner: InstanceId, declaration: &Declaration) -> Eval<Keys> {
        let count = declaration.attribute("count");
        let Some((file, attribute)) = count.or_else(|| declaration.attribute("for_each")) else {
            return Ok(Keys {
                each: vec![(Key::Only, None)],
                is_counted: false,
                marks: Marks::NONE,
            });
        };
        let location = attribute.value.span.locate(&file.source);
        let read = |given: &Value| match count {
            Some(_) => self.counted(given, owner, file, attribute),
            None => self.keyed(given, &location),
        };
        let given = self.evaluate_in_module(owner, file, &attribute.value)?;
        let each = match read(&given) {
            Err(fault @ Fault::Invalid(_)) => read(&self.absorb(fault, location.clone())),
            other => other,
        }?;
        let name = Text::from(if count.is_some() { "count" } else { "each" });
        let bind = |(key, value)| (key, Some((name.clone(), value)));
        // Terraform lets a sensitive `count` through without hiding the instances.
        let marks = given.unmarked(Marks::SENSITIVE).marks();
        Ok(Keys {
            each: each.into_iter().map(bind).collect(),
            is_counted: count.is_some(),
            marks,
        })
    }

    fn counted(
        &self,
        given: &Value,
        owner: InstanceId,
        file: &File,
        attribute: &Attribute,
    ) -> Eval<Vec<(Key, Value)>> {
        let scope = Scope::new(&file.source, Context::Module(owner));
        let with_index = |index| Value::object([("index".into(), index)].into());
        let count = value::convert(given, &Type::Number, &self.context(scope, attribute.span))?;
        let count = match count.kind() {
            Kind::Unknown(unknown) => {
                let index = unknown.derive(Type::Number, Shape::NotNull);
                return Ok(vec![(
                    Key::Unknown(unknown.cause.clone()),
                    with_index(index),
                )]);
            }
            Kind::Number(number) => number.to_i64().and_then(|n| usize::try_from(n).ok()),
            _ => None,
        };
        let count = count.ok_or_else(|| Fault::invalid("`count` must be a whole number from 0"))?;
        if count > Limit::INSTANCES {
            return Err(Limit::Instances.into());
        }
        Ok((0..count)
            .map(|index| (Key::Index(index), with_index(Number::count(index).into())))
            .collect())
    }

    fn keyed(&self, given: &Value, location: &Location) -> Eval<Vec<(Key, Value)>> {
        if matches!(given.kind(), Kind::Tuple(_) | Kind::List(_)) {
            return Err(Fault::invalid(
                "`for_each` must be a map or a set, not a list",
            ));
        }
        let entries = self.entries(given, location)?.unwrap_or_else(|unknown| {
            vec![Entry {
                key: unknown.derive(Type::String, Shape::NotNull),
                value: unknown.derive(Type::Any, Shape::Anything),
            }]
        });
        let with_key = |entry: Entry| {
            let key = match entry.key.kind() {
                Kind::String(name) => Key::Name(name.clone()),
                Kind::Unknown(unknown) => Key::Unknown(unknown.cause.clone()),
                _ => return Err(Fault::invalid("a set for `for_each` must hold strings")),
            };
            if matches!(key, Key::Name(_)) && entry.key.marks().has(Marks::SENSITIVE) {
                return Err(Fault::invalid("`for_each` must not be sensitive"));
            }
            Ok((key, entry.into_each()))
        };
        entries.into_iter().map(with_key).collect()
    }

    /// The module that `call` names, and the names of the calls that lead into it.
    fn called(&self, owner: InstanceId, call: &'w Declaration) -> Eval<Called<'w>> {
        let inside = self.inside(owner)?;
        let mut calls = inside.calls.clone();
        calls.push(call.label());
        if calls.len() > Limit::MODULES {
            return Err(Limit::Modules.into());
        }
        let argument = |name| {
            let attribute = call.attribute(name);
            attribute
                .map(|(file, attribute)| self.evaluate_in_module(owner, file, &attribute.value))
                .transpose()
        };
        let (source, version) = (argument("source")?, argument("version")?);
        let module = match (source.as_ref().and_then(Value::as_str), &inside.module) {
            (Some(source), Ok(caller)) => self.host.module(&ModuleCall {
                caller,
                declaration: call,
                root: self.root_of(owner)?.directory,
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

type Called<'w> = (Result<&'w Module, Arc<model::Unknown>>, Vec<&'w str>);
