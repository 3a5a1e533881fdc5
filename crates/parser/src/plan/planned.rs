//! A plan's values, with unknowns and sensitivity folded in and omissions left out.

use std::rc::Rc;

use akslint_eval::{Marks, Number, Text, Value};
use akslint_model::Location;
use serde::Deserialize;
use serde_json::Value as Json;

use super::document::{Expression, Raw};
use super::entries::Values;

/// A value that is not null.
#[derive(Clone)]
pub(super) struct Planned {
    pub(super) form: Form,
    /// Whether the plan's configuration sets it, and not the provider or Azure, if that shows.
    pub(super) is_stated: Option<bool>,
}

#[derive(Clone)]
pub(super) enum Form {
    /// A string, a number, a bool or an unknown.
    Leaf(Value),
    List(Rc<[Planned]>),
    /// In name order.
    Object(Rc<[(Text, Planned)]>),
}

/// What the plan's configuration says of a value.
#[derive(Clone, Copy)]
pub(super) enum Stated<'j> {
    /// The block around it leaves it out.
    Omitted,
    /// It is this expression.
    Expression(&'j Json),
    /// It is a member of this expression.
    Member(&'j Json),
    Block(&'j Json),
    Blocks(&'j [Json]),
    /// Nothing: it is in a dynamic block, or there is no configuration.
    Unseen,
}

/// One place in a plan's parallel trees.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'j> {
    /// The innermost attribute.
    pub(super) name: &'j str,
    /// Whether that is the instance's own, not one of a nested block.
    pub(super) is_top: bool,
    pub(super) stated: Stated<'j>,
    known: &'j Json,
    unknown: &'j Json,
    sensitive: &'j Json,
}

/// The parsed [`Values`] of one instance.
pub(super) struct Trees([Json; 3]);

/// `None` if it nests too deeply.
pub(super) fn parse(raw: &Raw) -> Option<Json> {
    let text = raw.as_ref().map_or("null", |raw| raw.get());
    serde_json::from_str(text).ok()
}

impl Trees {
    /// What nests too deeply is unknown.
    pub(super) fn parse(values: &Values) -> Self {
        match [&values.known, &values.unknown, &values.sensitive].map(parse) {
            [Some(known), Some(unknown), Some(sensitive)] => Self([known, unknown, sensitive]),
            _ => Self([Json::Null, true.into(), Json::Null]),
        }
    }

    pub(super) fn of(known: Json, marks: Marks) -> Self {
        Self([known, Json::Null, marks.has(Marks::SENSITIVE).into()])
    }

    pub(super) fn cursor<'j>(&'j self, stated: Stated<'j>) -> Cursor<'j> {
        let [known, unknown, sensitive] = &self.0;
        Cursor {
            name: "",
            is_top: true,
            stated,
            known,
            unknown,
            sensitive,
        }
    }
}

impl<'j> Cursor<'j> {
    fn is_unknown(self) -> bool {
        *self.unknown == true
    }

    pub(super) fn expression(self) -> Option<Expression> {
        match self.stated {
            Stated::Expression(json) | Stated::Member(json) => Expression::deserialize(json).ok(),
            _ => None,
        }
    }

    /// The `id` of this object.
    pub(super) fn id(self) -> Option<&'j str> {
        self.known["id"].as_str()
    }

    fn child(self, key: impl serde_json::value::Index + Copy) -> Self {
        let flags = |all: &'j Json| if *all == true { all } else { &all[key] };
        Self {
            known: &self.known[key],
            unknown: flags(self.unknown),
            sensitive: flags(self.sensitive),
            stated: match self.stated {
                Stated::Expression(json) | Stated::Member(json) => Stated::Member(json),
                _ => Stated::Unseen,
            },
            ..self
        }
    }

    fn attribute(self, name: &'j str) -> Self {
        let mut child = self.child(name);
        (child.name, child.is_top) = (name, self.name.is_empty());
        if let Stated::Block(block) = self.stated {
            child.stated = match &block[name] {
                Json::Array(blocks) => Stated::Blocks(blocks),
                // Blocks that the configuration does not list are dynamic, or Azure's.
                Json::Null if child.known[0].is_object() => Stated::Unseen,
                Json::Null => Stated::Omitted,
                expression => Stated::Expression(expression),
            };
        }
        child
    }

    /// A set reorders its blocks, so one of several is known only by its name.
    fn item(self, index: usize, length: usize) -> Self {
        let mut child = self.child(index);
        let name = &child.known["name"];
        let is_it = |it: &&Json| name.is_string() && it["name"]["constant_value"] == *name;
        child.stated = match self.stated {
            Stated::Blocks([only]) if length == 1 => Stated::Block(only),
            Stated::Blocks(all) => all.iter().find(is_it).map_or(Stated::Unseen, Stated::Block),
            _ => child.stated,
        };
        child
    }

    fn attributes(self) -> impl Iterator<Item = Self> {
        let trees = [self.known, self.unknown].into_iter();
        let names = trees.filter_map(Json::as_object).flat_map(|it| it.keys());
        let mut names: Vec<_> = names.collect();
        names.sort();
        names.dedup();
        names.into_iter().map(move |name| self.attribute(name))
    }

    fn items(self) -> impl Iterator<Item = Self> {
        let length = self.known.as_array().map_or(0, Vec::len);
        (0..length).map(move |index| self.item(index, length))
    }

    fn scalar(self) -> Value {
        let value = match self.known {
            Json::Bool(on) => (*on).into(),
            Json::String(text) => text.as_str().into(),
            Json::Number(it) => Number::parse(&it.to_string()).map_or(Value::null(), Value::from),
            _ => Value::null(),
        };
        if *self.sensitive == true {
            return value.marked(Marks::SENSITIVE);
        }
        value
    }

    /// All of the value, as an expression would see it. `leaf` finishes each part of it, and is
    /// given `None` for one that is unknown.
    pub(super) fn whole(self, leaf: &impl Fn(Option<Value>) -> Value) -> Value {
        leaf(match self.known {
            _ if self.is_unknown() => None,
            Json::Array(_) => Some(Value::tuple(
                self.items().map(|it| it.whole(leaf)).collect(),
            )),
            Json::Object(_) => {
                let members = self.attributes().map(|it| (it.name.into(), it.whole(leaf)));
                Some(Value::object(members.collect()))
            }
            _ => Some(self.scalar()),
        })
    }

    /// The value as a block would set it. `resolver` tells an omission from an unknown.
    pub(super) fn arguments(self, resolver: &impl UnknownResolver) -> Option<Planned> {
        let form = match self.known {
            _ if self.is_unknown() => Form::Leaf(resolver.unknown(self)?),
            Json::Array(_) => {
                let items = self.items().filter(|it| !resolver.is_elsewhere(*it));
                let items: Rc<[_]> = items.filter_map(|it| it.arguments(resolver)).collect();
                (!items.is_empty()).then_some(Form::List(items))?
            }
            Json::Object(_) => {
                let members = self.attributes();
                let members =
                    members.filter_map(|it| Some((it.name.into(), it.arguments(resolver)?)));
                Form::Object(members.collect())
            }
            Json::Null => return None,
            Json::String(text) if text.is_empty() => return None,
            _ => Form::Leaf(self.scalar()),
        };
        let is_stated = match self.stated {
            Stated::Unseen => None,
            stated => Some(!matches!(stated, Stated::Omitted)),
        };
        Some(Planned { form, is_stated })
    }
}

/// What [`Cursor::arguments`] must know of the instance and the rest of the plan.
pub(super) trait UnknownResolver {
    /// What an unknown stands for; `None` if it was omitted, for Azure to fill in.
    fn unknown(&self, place: Cursor<'_>) -> Option<Value>;

    /// Whether a nested block only mirrors another resource, as a network's state does its subnets.
    fn is_elsewhere(&self, block: Cursor<'_>) -> bool;
}

impl Planned {
    pub(super) fn leaf(&self) -> Option<&Value> {
        match &self.form {
            Form::Leaf(value) => Some(value),
            _ => None,
        }
    }

    pub(super) fn unknown(&self) -> Option<&Value> {
        self.leaf().filter(|leaf| leaf.as_unknown().is_some())
    }

    pub(super) fn get(&self, name: &str) -> Option<&Self> {
        let Form::Object(members) = &self.form else {
            return self.unknown().map(|_| self);
        };
        let index = members.binary_search_by(|(key, _)| (**key).cmp(name));
        index.ok().map(|index| &members[index].1)
    }

    /// The value, as what the text at `location` comes to according to `plan`.
    pub(super) fn placed(&self, location: &Location, plan: &Location) -> Value {
        let value = match &self.form {
            Form::Leaf(value) => value.clone(),
            Form::List(all) => {
                Value::tuple(all.iter().map(|it| it.placed(location, plan)).collect())
            }
            Form::Object(all) => {
                let members = all.iter();
                let members = members.map(|(name, it)| (name.clone(), it.placed(location, plan)));
                Value::object(members.collect())
            }
        };
        place(value, location, plan)
    }
}

/// `value`, as what the text at `location` comes to according to `plan`.
pub(super) fn place(value: Value, location: &Location, plan: &Location) -> Value {
    value.computed_at(location.clone(), [&Value::null().written_at(plan.clone())])
}
