//! `inputs`, and how those of included files are merged.

use akslint_eval::syntax::{Expr, ExprKind};
use akslint_eval::{Inputs, Members, Module, Shape, Type, Value};

use super::config::{Merge, Scope};
use super::session::Session;
use crate::modules::stubs;

/// A unit's inputs. What is set on top of an unknown object stays known.
#[derive(Clone, Debug, Default)]
pub(crate) struct UnitInputs {
    known: Members,
    /// The unknown that may set any other input.
    rest: Option<Value>,
}

impl UnitInputs {
    pub(crate) fn sets(&self, name: &str) -> bool {
        self.known.contains_key(name)
    }

    /// As sources of the variables of `module`, weakest first.
    pub(crate) fn into_inputs<'w>(self, module: &Module) -> Vec<Inputs<'w>> {
        // A stub leaves out the types that tell Terraform how to read a variable's text.
        let layer = if stubs::is_stub(module.directory()) {
            Inputs::Object
        } else {
            Inputs::Exported
        };
        let objects = self.rest.into_iter().chain([Value::object(self.known)]);
        objects.map(layer).collect()
    }

    /// The inputs that are null, as an object, if there are any.
    pub(super) fn nulls(&self) -> Option<Value> {
        let nulls = self.known.iter().filter(|(_, value)| value.is_null());
        let nulls: Members = nulls.map(|(name, it)| (name.clone(), it.clone())).collect();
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

    /// These with `stronger` on top.
    fn under(mut self, stronger: Self) -> Self {
        if stronger.rest.is_some() {
            return stronger;
        }
        self.known.extend(stronger.known);
        self
    }

    fn deeply_under(self, mut stronger: Self, session: &Session<'_, '_>) -> Self {
        for (name, value) in &mut stronger.known {
            if let Some(weaker) = self.known.get(name).or(self.rest.as_ref()) {
                *value = deep_merge(session, weaker.clone(), value.clone());
            }
        }
        self.under(stronger)
    }

    /// The inputs of the file at `unit` and of those that are merged into it.
    pub(super) fn read(unit: Scope<'_, '_>) -> Self {
        let mut all = Self::default();
        for scope in unit.merged() {
            let own = match (&scope.part.file, scope.attribute("inputs")) {
                (Err(unknown), _) => Self::unknown(unknown.clone()),
                (Ok(_), Some(inputs)) => Self::evaluate(scope, &inputs.value),
                (Ok(_), None) => continue,
            };
            all = match scope.part.merge {
                Merge::Deep => own.deeply_under(all, unit.session()),
                Merge::Shallow | Merge::None => own.under(all),
            };
        }
        all
    }

    fn evaluate(scope: Scope<'_, '_>, expr: &Expr) -> Self {
        // Taken apart, so that decrypted secrets early in a `merge` do not hide what follows them.
        if let ExprKind::Call(call) = &expr.kind
            && &*call.name == "merge"
            && !call.expands_last
        {
            let each = call.arguments.iter().map(|it| Self::evaluate(scope, it));
            return each.fold(Self::default(), Self::under);
        }
        let object = scope.session().opened(scope.evaluate(expr));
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
            .map(|(name, it)| (name.clone(), taken(it)))
            .collect();
        if let ExprKind::Object(items) = &expr.kind {
            // Each key is to a unit what an argument is to a module call.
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
pub(super) fn deep_merge(session: &Session<'_, '_>, weaker: Value, stronger: Value) -> Value {
    let is_collection = |it: &Value| it.as_mapping().is_some() || it.as_sequence().is_some();
    if !is_collection(&stronger) && (stronger.as_instance().is_none() || !is_collection(&weaker)) {
        return stronger;
    }
    let (weaker, stronger) = (session.opened(weaker), session.opened(stronger));
    if let Some(unknown) = weaker.as_unknown().filter(|it| it.ty != Type::String) {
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
        .map(|(name, it)| (name.clone(), old(it)))
        .collect();
    for (name, value) in second {
        let value = match merged.remove(name) {
            Some(weaker) => deep_merge(session, weaker, value.clone()),
            None => value.clone(),
        };
        merged.insert(name.clone(), value);
    }
    stronger.recast(Value::object(merged))
}
