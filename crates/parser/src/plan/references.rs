//! Finds the dependencies of an unknown value from the `references` in the plan's `configuration`.
//!
//! The plan lists what an expression refers to, but not what it does with it. So an unknown is
//! taken to be another resource's attribute only if that is the only unknown which it depends on.

use std::cell::{Cell, RefCell};

use akslint_model::{Address, Step};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::Plan;
use super::address::{ResourceAddress, normalize_keys, of_module};
use super::document::Expression;
use super::entries::{PlanEntry, Side};
use super::planned::parse;

/// Far above any real chain of variables and outputs.
const MAX_DEPTH: usize = 256;

/// The unknown attributes that a value depends on.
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
        for sources in all.into_iter().filter(|sources| *sources != Self::Nothing) {
            if sources == Self::Many || found != Self::Nothing && found != sources {
                return Self::Many;
            }
            found = sources;
        }
        found
    }
}

/// The kind of attribute that receives a value. A subnet id cannot be the id of, say, an identity.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ValueUse {
    SubnetId,
    Any,
}

/// Follows a module's variables through the evaluated configuration. It knows more than the plan,
/// which leaves out locals.
pub(super) trait ModuleInputs<'p> {
    /// The dependencies of the input at `path`, such as `pools.system`, of the module instance that
    /// `calls` lead to.
    fn sources(
        &self,
        calls: &[Step<'_>],
        path: &[Step<'_>],
        value_use: ValueUse,
    ) -> Option<Dependencies<'p>>;
}

/// The module instance and block that an expression is in, and what its value is for.
#[derive(Clone, Copy)]
pub(super) struct ExpressionScope<'s, 'p> {
    pub(super) caller: &'s dyn ModuleInputs<'p>,
    pub(super) calls: &'s [Step<'s>],
    /// The `for_each` of its block.
    pub(super) each: Option<&'s Expression>,
    pub(super) value_use: ValueUse,
}

pub(super) struct References<'p> {
    plan: &'p Plan,
    /// By module instance and reference.
    found: RefCell<FxHashMap<(String, String, ValueUse), Dependencies<'p>>>,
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

    pub(super) fn of(
        &self,
        expression: &Expression,
        scope: ExpressionScope<'_, 'p>,
    ) -> Dependencies<'p> {
        let all = &expression.references;
        if all.is_empty() && !expression.is_constant || self.depth.get() > MAX_DEPTH {
            return Dependencies::Many;
        }
        // Terraform lists every prefix after a reference: `a.b.id`, and then `a.b`.
        let is_prefix = |index: usize| {
            let rest = index
                .checked_sub(1)
                .and_then(|previous| all[previous].strip_prefix(&all[index]));
            rest.is_some_and(|rest| rest.starts_with(['.', '[']))
        };
        self.depth.update(|depth| depth + 1);
        let own = (0..all.len()).filter(|&index| !is_prefix(index));
        let sources = own
            .map(|index| self.reference(&all[index], scope))
            .collect();
        self.depth.update(|depth| depth - 1);
        sources
    }

    fn reference(&self, reference: &str, scope: ExpressionScope<'_, 'p>) -> Dependencies<'p> {
        let outer = ExpressionScope {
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
        let key = (
            of_module(scope.calls),
            reference.to_owned(),
            scope.value_use,
        );
        if let Some(found) = self.found.borrow().get(&key) {
            return found.clone();
        }
        // A cycle of references comes back to this entry.
        self.found
            .borrow_mut()
            .insert(key.clone(), Dependencies::Many);
        let reference = normalize_keys(reference.to_owned());
        let steps: Vec<_> = Address::new(&reference).steps().collect();
        let sources = self.follow(&steps, outer);
        let sources = sources.unwrap_or(Dependencies::Many);
        self.found.borrow_mut().insert(key, sources.clone());
        sources
    }

    fn follow(
        &self,
        steps: &[Step<'_>],
        scope: ExpressionScope<'_, 'p>,
    ) -> Option<Dependencies<'p>> {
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

    fn variable(
        &self,
        path: &[Step<'_>],
        scope: ExpressionScope<'_, 'p>,
    ) -> Option<Dependencies<'p>> {
        let Some((call, calls)) = scope.calls.split_last() else {
            return Some(Dependencies::Nothing);
        };
        let listed = || {
            let call = self.plan.module_at(calls)?.module_calls.get(call.name)?;
            let each = Some(&call.for_each_expression);
            let given = call.expressions.get(path.first()?.name);
            Some(given.map_or(Dependencies::Nothing, |expression| {
                self.of(
                    expression,
                    ExpressionScope {
                        calls,
                        each,
                        ..scope
                    },
                )
            }))
        };
        (listed().filter(|sources| *sources != Dependencies::Many))
            .or_else(|| scope.caller.sources(scope.calls, path, scope.value_use))
    }

    /// One output of a call, or all of them.
    fn outputs(
        &self,
        call: Step<'_>,
        output: Option<&Step<'_>>,
        scope: ExpressionScope<'_, 'p>,
    ) -> Option<Dependencies<'p>> {
        let mut calls = [scope.calls, &[call]].concat();
        let several = format!("{}[", of_module(&calls));
        let mut inside = self.plan.entries.starting_with(several);
        // For a call with `count` or `for_each`, a reference with no key may mean any instance.
        // Follow it only if there is just one.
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
        let scope = ExpressionScope {
            calls: &calls,
            ..scope
        };
        Some(match output {
            Some(output) => self.of(&outputs.get(output.name)?.expression, scope),
            None => outputs
                .values()
                .map(|output| self.of(&output.expression, scope))
                .collect(),
        })
    }

    /// One instance of a resource, or all of them.
    fn resource(
        &self,
        ty: &str,
        name: Step<'_>,
        attribute: Option<&Step<'_>>,
        scope: ExpressionScope<'_, 'p>,
    ) -> Option<Dependencies<'p>> {
        let module = self.plan.module_at(scope.calls)?;
        module.resources.get(&format!("{ty}.{}", name.name))?;
        let address = Address::new(&of_module(scope.calls)).join(format_args!("{ty}.{name}"));
        let repeated = self.plan.entries.starting_with(format!("{address}["));
        let instances = self.plan.entries.get(&address).into_iter().chain(repeated);
        let attribute = attribute.map(|step| step.name);
        Some(
            instances
                .map(|instance| source(instance, attribute, scope.value_use))
                .collect(),
        )
    }
}

/// The dependencies of a reference to `attribute` of an instance, or to the whole instance if that
/// is `None`.
pub(super) fn source<'p>(
    (address, entry): (&'p str, &PlanEntry),
    attribute: Option<&str>,
    value_use: ValueUse,
) -> Dependencies<'p> {
    let is_other_id = attribute == Some("id")
        && entry.ty.starts_with("azurerm_")
        && !["subnet", "virtual_network"]
            .iter()
            .any(|noun| entry.ty.contains(noun));
    let values = entry.values(Side::After);
    let Some(values) = values.filter(|_| !(is_other_id && value_use == ValueUse::SubnetId)) else {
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
