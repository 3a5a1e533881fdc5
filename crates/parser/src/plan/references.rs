//! What an unknown value depends on, going by the references in the plan's configuration.
//!
//! The plan lists what an expression refers to, not what it does with it. So an unknown is taken
//! for another resource's attribute only if that is the one unknown thing within its reach.

use std::cell::{Cell, RefCell};

use akslint_model::{Address, Step};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::Plan;
use super::address::{ResourceAddress, of_module, respelled};
use super::document::Expression;
use super::entries::{Entry, Side};
use super::planned::parse;

/// Far above any real chain of variables and outputs.
const MAX_DEPTH: usize = 256;

/// The unknown things that a value may come from.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Dependencies<'p> {
    /// None, so the value is known: if the plan lacks it, it is null.
    Nothing,
    /// One instance, by its address, and its attribute if a reference names one.
    One(&'p str, Option<String>),
    /// Several, or some that the plan does not show, such as locals.
    Many,
}

impl<'p> FromIterator<Dependencies<'p>> for Dependencies<'p> {
    fn from_iter<I: IntoIterator<Item = Self>>(all: I) -> Self {
        let mut found = Self::Nothing;
        for sources in all.into_iter().filter(|it| *it != Self::Nothing) {
            if sources == Self::Many || found != Self::Nothing && found != sources {
                return Self::Many;
            }
            found = sources;
        }
        found
    }
}

/// What a value is for, which rules out some sources.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    SubnetId,
    Any,
}

/// The configuration at hand, which knows more than the plan about the calls that it holds.
pub(super) trait Caller<'p> {
    /// The sources of the member at `path` of the arguments of the module instance at `calls`.
    fn sources(
        &self,
        calls: &[Step<'_>],
        path: &[Step<'_>],
        purpose: Purpose,
    ) -> Option<Dependencies<'p>>;
}

/// Where an expression stands, and what it is for.
#[derive(Clone, Copy)]
pub(super) struct Scope<'s, 'p> {
    pub(super) caller: &'s dyn Caller<'p>,
    pub(super) calls: &'s [Step<'s>],
    /// The `for_each` of its block.
    pub(super) each: Option<&'s Expression>,
    pub(super) purpose: Purpose,
}

pub(super) struct References<'p> {
    plan: &'p Plan,
    /// By module instance and reference.
    found: RefCell<FxHashMap<(String, String, Purpose), Dependencies<'p>>>,
    depth: Cell<usize>,
}

impl<'p> References<'p> {
    pub(super) fn new(plan: &'p Plan) -> Self {
        Self {
            plan,
            found: RefCell::default(),
            depth: Cell::new(0),
        }
    }

    pub(super) fn of(&self, expression: &Expression, scope: Scope<'_, 'p>) -> Dependencies<'p> {
        let all = &expression.references;
        if all.is_empty() && !expression.is_constant || self.depth.get() > MAX_DEPTH {
            return Dependencies::Many;
        }
        // Terraform follows each reference with every shorter form of it.
        let is_echo = |index: usize| {
            let rest = index
                .checked_sub(1)
                .and_then(|it| all[it].strip_prefix(&all[index]));
            rest.is_some_and(|rest| rest.starts_with(['.', '[']))
        };
        self.depth.update(|depth| depth + 1);
        let own = (0..all.len()).filter(|&index| !is_echo(index));
        let sources = own
            .map(|index| self.reference(&all[index], scope))
            .collect();
        self.depth.update(|depth| depth - 1);
        sources
    }

    fn reference(&self, reference: &str, scope: Scope<'_, 'p>) -> Dependencies<'p> {
        let outer = Scope {
            each: None,
            ..scope
        };
        if reference == "each.key" {
            return Dependencies::Nothing;
        } else if reference.starts_with("each.") {
            return scope
                .each
                .map_or(Dependencies::Many, |each| self.of(each, outer));
        }
        let key = (of_module(scope.calls), reference.to_owned(), scope.purpose);
        if let Some(found) = self.found.borrow().get(&key) {
            return found.clone();
        }
        // This is what a cycle finds.
        self.found
            .borrow_mut()
            .insert(key.clone(), Dependencies::Many);
        let reference = respelled(reference.to_owned());
        let steps: Vec<_> = Address::new(&reference).steps().collect();
        let sources = self.follow(&steps, outer);
        let sources = sources.unwrap_or(Dependencies::Many);
        self.found.borrow_mut().insert(key, sources.clone());
        sources
    }

    fn follow(&self, steps: &[Step<'_>], scope: Scope<'_, 'p>) -> Option<Dependencies<'p>> {
        let (first, rest) = steps.split_first()?;
        match (first.name, rest) {
            ("count" | "path" | "terraform" | "tofu", _) => Some(Dependencies::Nothing),
            ("local" | "ephemeral" | "self", _) => None,
            ("var", _) => self.variable(rest, scope),
            ("module", [call, rest @ ..]) => self.outputs(*call, rest.first(), scope),
            ("data", [ty, name, rest @ ..]) => {
                self.resource(&format!("data.{ty}"), *name, rest.first(), scope)
            }
            (ty, [name, rest @ ..]) => self.resource(ty, *name, rest.first(), scope),
            _ => None,
        }
    }

    fn variable(&self, path: &[Step<'_>], scope: Scope<'_, 'p>) -> Option<Dependencies<'p>> {
        let Some((call, calls)) = scope.calls.split_last() else {
            return Some(Dependencies::Nothing);
        };
        let listed = || {
            let call = self.plan.module_at(calls)?.module_calls.get(call.name)?;
            let each = Some(&call.for_each_expression);
            let given = call.expressions.get(path.first()?.name);
            Some(given.map_or(Dependencies::Nothing, |it| {
                self.of(
                    it,
                    Scope {
                        calls,
                        each,
                        ..scope
                    },
                )
            }))
        };
        (listed().filter(|it| *it != Dependencies::Many))
            .or_else(|| scope.caller.sources(scope.calls, path, scope.purpose))
    }

    /// One output of a call, or all of them.
    fn outputs(
        &self,
        call: Step<'_>,
        output: Option<&Step<'_>>,
        scope: Scope<'_, 'p>,
    ) -> Option<Dependencies<'p>> {
        let mut calls = [scope.calls, &[call]].concat();
        let several = format!("{}[", of_module(&calls));
        let mut inside = self.plan.entries.starting_with(several);
        // With no key, a call that is repeated may mean any of its instances.
        if let Some((first, _)) = inside.next() {
            let only = |address| {
                ResourceAddress::parse(address)
                    .calls
                    .get(scope.calls.len())
                    .copied()
            };
            let call = only(first)?;
            inside
                .all(|(other, _)| only(other) == Some(call))
                .then_some(())?;
            *calls.last_mut()? = call;
        }
        let outputs = &self.plan.module_at(&calls)?.outputs;
        let scope = Scope {
            calls: &calls,
            ..scope
        };
        Some(match output {
            Some(output) => self.of(&outputs.get(output.name)?.expression, scope),
            None => outputs
                .values()
                .map(|it| self.of(&it.expression, scope))
                .collect(),
        })
    }

    /// One instance of a resource, or all of them.
    fn resource(
        &self,
        ty: &str,
        name: Step<'_>,
        attribute: Option<&Step<'_>>,
        scope: Scope<'_, 'p>,
    ) -> Option<Dependencies<'p>> {
        let module = self.plan.module_at(scope.calls)?;
        module.resources.get(&format!("{ty}.{}", name.name))?;
        let address = Address::new(&of_module(scope.calls)).join(format_args!("{ty}.{name}"));
        let repeated = self.plan.entries.starting_with(format!("{address}["));
        let instances = self.plan.entries.get(&address).into_iter().chain(repeated);
        let attribute = attribute.map(|step| step.name);
        Some(
            instances
                .map(|it| source(it, attribute, scope.purpose))
                .collect(),
        )
    }
}

/// What one `attribute` of an instance, or any of them, adds to a value's sources.
pub(super) fn source<'p>(
    (address, entry): (&'p str, &Entry),
    attribute: Option<&str>,
    purpose: Purpose,
) -> Dependencies<'p> {
    let is_other_id = attribute == Some("id")
        && entry.ty.starts_with("azurerm_")
        && !["subnet", "virtual_network"]
            .iter()
            .any(|it| entry.ty.contains(it));
    let values = entry.values(Side::After);
    let Some(values) = values.filter(|_| !(is_other_id && purpose == Purpose::SubnetId)) else {
        return Dependencies::Nothing;
    };
    let Some(flags) = parse(&values.unknown) else {
        return Dependencies::Many;
    };
    match attribute {
        Some(name) if any_is_set(&flags[name]) => Dependencies::One(address, Some(name.to_owned())),
        None if flags["id"] == true => Dependencies::One(address, None),
        None if any_is_set(&flags) => Dependencies::Many,
        _ => Dependencies::Nothing,
    }
}

fn any_is_set(flags: &Json) -> bool {
    match flags {
        Json::Array(all) => all.iter().any(any_is_set),
        Json::Object(all) => all.values().any(any_is_set),
        flag => *flag == true,
    }
}
