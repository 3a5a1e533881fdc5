//! Combines the three parallel JSON trees of a plan (`after`, `after_unknown` and
//! `after_sensitive`) into one value.

use std::rc::Rc;

use akslint_eval::{Marks, Number, Shape, Text, Type, Value};
use akslint_model::Location;
use akslint_model::sort::distinct;
use serde::Deserialize;
use serde_json::Value as Json;

use super::document::{Expression, Raw};
use super::entries::RawValues;

/// A value from a plan. It is never null: null members are left out.
#[derive(Clone)]
pub(super) struct Planned {
    pub(super) kind: PlannedKind,
    /// Whether the plan's `configuration` sets it, as opposed to the provider or Azure. `None` if
    /// the plan does not show that.
    pub(super) is_configured: Option<bool>,
}

#[derive(Clone)]
pub(super) enum PlannedKind {
    /// A string, a number, a bool or an unknown.
    Leaf(Value),
    List(Rc<[Planned]>),
    /// In name order.
    Object(Rc<[(Text, Planned)]>),
}

/// How a value appears in the plan's `configuration`.
#[derive(Clone, Copy)]
pub(super) enum Configured<'j> {
    /// The block around it leaves it out.
    Omitted,
    /// It is this expression.
    Expression(&'j Json),
    /// It is a member of this expression.
    Member(&'j Json),
    /// It is this block.
    Block(&'j Json),
    /// It is this list of nested blocks.
    Blocks(&'j [Json]),
    /// The plan does not show it: it is in a dynamic block, or there is no `configuration`.
    NotListed,
}

/// One position in the [`ValueTrees`] of an instance.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'j> {
    /// The innermost attribute.
    pub(super) name: &'j str,
    /// Whether that is the instance's own, not one of a nested block.
    pub(super) is_top: bool,
    pub(super) configured_as: Configured<'j>,
    known: &'j Json,
    unknown: &'j Json,
    sensitive: &'j Json,
}

/// The parsed [`RawValues`] of one instance: its known values, and its unknown and sensitive flags.
pub(super) struct ValueTrees([Json; 3]);

/// Parses `raw`. `None` if it nests too deeply.
pub(super) fn parse(raw: &Raw) -> Option<Json> {
    let text = raw.as_ref().map_or("null", |raw| raw.get());
    serde_json::from_str(text).ok()
}

impl ValueTrees {
    /// If a tree nests too deeply to parse, the whole instance is unknown.
    pub(super) fn parse(values: &RawValues) -> Self {
        match [&values.known, &values.unknown, &values.sensitive].map(parse) {
            [Some(known), Some(unknown), Some(sensitive)] => Self([known, unknown, sensitive]),
            _ => Self([Json::Null, true.into(), Json::Null]),
        }
    }

    pub(super) fn of(known: Json, marks: Marks) -> Self {
        Self([known, Json::Null, marks.has(Marks::SENSITIVE).into()])
    }

    pub(super) fn cursor<'j>(&'j self, configured_as: Configured<'j>) -> Cursor<'j> {
        let [known, unknown, sensitive] = &self.0;
        Cursor {
            name: "",
            is_top: true,
            configured_as,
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
        match self.configured_as {
            Configured::Expression(json) | Configured::Member(json) => {
                Expression::deserialize(json).ok()
            }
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
            configured_as: match self.configured_as {
                Configured::Expression(json) | Configured::Member(json) => Configured::Member(json),
                _ => Configured::NotListed,
            },
            ..self
        }
    }

    fn attribute(self, name: &'j str) -> Self {
        let mut child = self.child(name);
        (child.name, child.is_top) = (name, self.name.is_empty());
        if let Configured::Block(block) = self.configured_as {
            child.configured_as = match &block[name] {
                Json::Array(blocks) => Configured::Blocks(blocks),
                // Blocks that the `configuration` does not list are dynamic, or added by Azure.
                Json::Null if child.known[0].is_object() => Configured::NotListed,
                Json::Null => Configured::Omitted,
                expression => Configured::Expression(expression),
            };
        }
        child
    }

    /// The item at `index` of a list of `length`. A set reorders its blocks, so with several they
    /// are matched with the `configuration` by `name`.
    fn item(self, index: usize, length: usize) -> Self {
        let mut child = self.child(index);
        let name = &child.known["name"];
        let has_name = |block: &&Json| name.is_string() && block["name"]["constant_value"] == *name;
        child.configured_as = match self.configured_as {
            Configured::Blocks([only]) if length == 1 => Configured::Block(only),
            Configured::Blocks(blocks) => blocks
                .iter()
                .find(has_name)
                .map_or(Configured::NotListed, Configured::Block),
            _ => child.configured_as,
        };
        child
    }

    fn attributes(self) -> impl Iterator<Item = Self> {
        let trees = [self.known, self.unknown].into_iter();
        let names = trees
            .filter_map(Json::as_object)
            .flat_map(|object| object.keys());
        let names = distinct(names);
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
            Json::Number(number) => {
                Number::parse(&number.to_string()).map_or(Value::null(), Value::from)
            }
            _ => Value::null(),
        };
        if *self.sensitive == true {
            return value.marked(Marks::SENSITIVE);
        }
        value
    }

    /// The whole value, as a reference to it would see it. `leaf` is applied to each part of it,
    /// and is given `None` for a part that is unknown.
    pub(super) fn whole(self, leaf: &impl Fn(Option<Value>) -> Value) -> Value {
        leaf(match self.known {
            _ if self.is_unknown() => None,
            Json::Array(_) => Some(Value::tuple(
                self.items().map(|item| item.whole(leaf)).collect(),
            )),
            Json::Object(_) => {
                let members = self
                    .attributes()
                    .map(|member| (member.name.into(), member.whole(leaf)));
                Some(Value::object(members.collect()))
            }
            _ => Some(self.scalar()),
        })
    }

    /// The value as a block would set it. `resolver` tells an omission from an unknown.
    pub(super) fn arguments(self, resolver: &impl UnknownResolver) -> Option<Planned> {
        let kind = match self.known {
            _ if self.is_unknown() => PlannedKind::Leaf(resolver.unknown(self)?),
            Json::Array(_) => {
                let items = self.items().filter(|item| !resolver.is_mirror(*item));
                let items: Rc<[_]> = items.filter_map(|item| item.arguments(resolver)).collect();
                (!items.is_empty()).then_some(PlannedKind::List(items))?
            }
            Json::Object(_) => {
                let members = self.attributes();
                let members = members
                    .filter_map(|member| Some((member.name.into(), member.arguments(resolver)?)));
                PlannedKind::Object(members.collect())
            }
            Json::Null => return None,
            Json::String(text) if text.is_empty() => return None,
            _ => PlannedKind::Leaf(self.scalar()),
        };
        let is_configured = match self.configured_as {
            Configured::NotListed => None,
            configured_as => Some(!matches!(configured_as, Configured::Omitted)),
        };
        Some(Planned {
            kind,
            is_configured,
        })
    }
}

/// Interprets values for [`Cursor::arguments`], using the instance and the rest of the plan.
pub(super) trait UnknownResolver {
    /// The value to use for the unknown at `cursor`. `None` if the argument was omitted, for Azure
    /// to fill in.
    fn unknown(&self, cursor: Cursor<'_>) -> Option<Value>;

    /// Whether a nested block only mirrors another resource, as a network's state does its subnets.
    fn is_mirror(&self, block: Cursor<'_>) -> bool;
}

impl Planned {
    pub(super) fn leaf(&self) -> Option<&Value> {
        match &self.kind {
            PlannedKind::Leaf(value) => Some(value),
            _ => None,
        }
    }

    pub(super) fn unknown(&self) -> Option<&Value> {
        self.leaf().filter(|leaf| leaf.as_unknown().is_some())
    }

    /// The names of its members, if it is an object.
    pub(super) fn names(&self) -> impl Iterator<Item = &Text> {
        let members = match &self.kind {
            PlannedKind::Object(members) => &**members,
            _ => &[],
        };
        members.iter().map(|(name, _)| name)
    }

    pub(super) fn get(&self, name: &str) -> Option<&Self> {
        let PlannedKind::Object(members) = &self.kind else {
            return self.unknown().map(|_| self);
        };
        let index = members.binary_search_by(|(key, _)| (**key).cmp(name));
        index.ok().map(|index| &members[index].1)
    }

    /// If it is unknown, a new unknown for one of its members. Were they all the same unknown, they
    /// would count as equal.
    pub(super) fn unknown_member(&self) -> Option<Self> {
        let whole = self.leaf()?;
        let member = whole.as_unknown()?.derive(Type::Any, Shape::Anything);
        Some(Self {
            kind: PlannedKind::Leaf(member.marked(whole.marks())),
            ..*self
        })
    }

    /// Converts it to a [`Value`], each part with the origin that [`with_plan_origin`] gives.
    pub(super) fn value_at(&self, location: &Location, plan: &Location) -> Value {
        let value = match &self.kind {
            PlannedKind::Leaf(value) => value.clone(),
            PlannedKind::List(members) => Value::tuple(
                members
                    .iter()
                    .map(|item| item.value_at(location, plan))
                    .collect(),
            ),
            PlannedKind::Object(members) => {
                let members = members.iter();
                let members =
                    members.map(|(name, member)| (name.clone(), member.value_at(location, plan)));
                Value::object(members.collect())
            }
        };
        with_plan_origin(value, location, plan)
    }
}

/// `value`, with the origin "computed at `location`, from `plan`".
pub(super) fn with_plan_origin(value: Value, location: &Location, plan: &Location) -> Value {
    value.computed_at(location.clone(), [&Value::null().written_at(plan.clone())])
}
