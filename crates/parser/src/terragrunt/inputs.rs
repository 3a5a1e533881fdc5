//! `inputs`, and how those of included files are merged.

use akslint_eval::syntax::{Expr, ExprKind};
use akslint_eval::{Inputs, Members, Module, Shape, Type, Value};
use akslint_model::Location;

use super::config::{FileScope, MergeStrategy};
use super::context::UnitContext;
use crate::modules::stubs;

/// A unit's `inputs`. In `merge(unknown, { a = 1 })`, `a` stays known.
#[derive(Clone, Debug, Default)]
pub(crate) struct UnitInputs {
    known: Members,
    /// The unknown that may set any other input.
    rest: Option<Value>,
}

impl UnitInputs {
    /// The inputs whose names are known, as an object.
    pub(crate) fn into_known(self) -> Value {
        Value::object(self.known)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.known.is_empty() && self.rest.is_none()
    }

    pub(crate) fn sets(&self, name: &str) -> bool {
        self.known.contains_key(name)
    }

    /// The inputs as sources of the variables of `module`. Later ones override earlier ones.
    pub(crate) fn into_inputs<'w>(self, module: &Module) -> Vec<Inputs<'w>> {
        // Terraform needs a variable's `type` to parse it from `TF_VAR_*`. Stubs leave the types
        // out, so they get the values directly.
        let to_inputs = if stubs::is_stub(module.directory()) {
            Inputs::Object
        } else {
            Inputs::Exported
        };
        let objects = self.rest.into_iter().chain([Value::object(self.known)]);
        objects.map(to_inputs).collect()
    }

    /// The inputs that are null, as an object, if there are any.
    pub(super) fn nulls(&self) -> Option<Value> {
        let nulls = self.known.iter().filter(|(_, value)| value.is_null());
        let nulls: Members = nulls
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect();
        (!nulls.is_empty()).then(|| Value::object(nulls))
    }

    /// The names of the inputs, and of the members of those that are objects.
    pub(super) fn names(&self) -> Vec<&str> {
        let members = self.known.values().filter_map(Value::as_mapping);
        let names = members.chain([&self.known]).flat_map(Members::keys);
        names.map(|name| &**name).collect()
    }

    pub(super) fn into_value(self) -> Value {
        self.rest.unwrap_or_else(|| Value::object(self.known))
    }

    fn unknown(rest: Value) -> Self {
        Self {
            known: Members::new(),
            rest: Some(rest),
        }
    }

    /// Merges the two. An input of `stronger` replaces that of `self`.
    fn overridden_by(mut self, stronger: Self) -> Self {
        if stronger.rest.is_some() {
            return stronger;
        }
        self.known.extend(stronger.known);
        self
    }

    fn deeply_overridden_by(self, mut stronger: Self, context: &UnitContext<'_, '_>) -> Self {
        for (name, value) in stronger.known.iter_mut() {
            if let Some(weaker) = self.known.get(name).or(self.rest.as_ref()) {
                *value = deep_merge(context, weaker.clone(), value.clone());
            }
        }
        self.overridden_by(stronger)
    }

    /// The inputs of the file at `unit` and of those that are merged into it.
    pub(super) fn read(unit: FileScope<'_, '_>) -> Self {
        let mut all = Self::default();
        for scope in unit.merged() {
            let own = match (&scope.config_file.file, scope.attribute("inputs")) {
                (Err(unknown), _) => Self::unknown(unknown.clone()),
                (Ok(_), Some(inputs)) => Self::evaluate(scope, &inputs.value),
                (Ok(_), None) => continue,
            };
            all = match scope.config_file.merge {
                MergeStrategy::Deep => own.deeply_overridden_by(all, unit.context()),
                MergeStrategy::Shallow | MergeStrategy::None => own.overridden_by(all),
            };
        }
        all
    }

    /// As [`Self::read`], for the unit that is being run. One that cannot be read is taken to pass
    /// on all outputs of its likely dependencies, so that the subnets among them stay open.
    pub(super) fn of_unit(unit: FileScope<'_, '_>, location: &Location) -> Self {
        let (mut inputs, context) = (Self::read(unit), unit.context());
        for (name, folder) in context.stacks.likely_dependencies(context.folder) {
            let outputs = context.expand_outputs((context.outputs)(&folder, location));
            inputs.known.insert(name.clone(), outputs);
        }
        inputs
    }

    fn evaluate(scope: FileScope<'_, '_>, expr: &Expr) -> Self {
        // Evaluate each argument by itself, so that in `merge(local.secrets, { a = 1 })` an unknown
        // first argument does not make `a` unknown.
        if let ExprKind::Call(call) = &expr.kind
            && &*call.name == "merge"
            && !call.expands_last
        {
            let each = call
                .arguments
                .iter()
                .map(|argument| Self::evaluate(scope, argument));
            return each.fold(Self::default(), Self::overridden_by);
        }
        let object = scope.context().expand_outputs(scope.evaluate(expr));
        let Some(members) = object.as_mapping() else {
            return match object.as_unknown() {
                Some(_) => Self::unknown(object),
                None if object.is_null() => Self::default(),
                None => Self::unknown(Value::unknown(
                    "`inputs` is no map",
                    scope.locate(expr.span),
                )),
            };
        };
        let taken = |value: &Value| value.clone().taken_from(&object);
        let members = members.iter();
        let mut known: Members = members
            .map(|(name, value)| (name.clone(), taken(value)))
            .collect();
        if let ExprKind::Object(items) = &expr.kind {
            // Record each key in the value's origin, as for an argument of a `module` block.
            for (key, _) in items {
                if let ExprKind::String(name) = &key.kind
                    && let Some(value) = known.get_mut(name)
                {
                    *value = value.clone().passed_through(scope.locate(key.span));
                }
            }
        }
        Self { known, rest: None }
    }
}

/// Maps are merged at every depth and lists are joined. Anything else is replaced.
pub(super) fn deep_merge(context: &UnitContext<'_, '_>, weaker: Value, stronger: Value) -> Value {
    let is_collection =
        |value: &Value| value.as_mapping().is_some() || value.as_sequence().is_some();
    if !is_collection(&stronger) && (stronger.as_instance().is_none() || !is_collection(&weaker)) {
        return stronger;
    }
    let (weaker, stronger) = (
        context.expand_outputs(weaker),
        context.expand_outputs(stronger),
    );
    if let Some(unknown) = weaker
        .as_unknown()
        .filter(|unknown| unknown.ty != Type::String)
    {
        return unknown.derive(Type::Any, Shape::NotNull);
    }
    let old = |value: &Value| value.clone().taken_from(&weaker);
    if let Some((first, second)) = weaker.as_sequence().zip(stronger.as_sequence()) {
        let joined = first.iter().map(old).chain(second.iter().cloned());
        return stronger.recast(Value::tuple(joined.collect()));
    }
    let Some((first, second)) = weaker.as_mapping().zip(stronger.as_mapping()) else {
        return stronger;
    };
    let mut merged: Members = first
        .iter()
        .map(|(name, value)| (name.clone(), old(value)))
        .collect();
    for (name, value) in second {
        let value = match merged.remove(name) {
            Some(weaker) => deep_merge(context, weaker, value.clone()),
            None => value.clone(),
        };
        merged.insert(name.clone(), value);
    }
    stronger.recast(Value::object(merged))
}
