//! Evaluates the arguments and nested blocks of an instance, and references to its attributes.

use akslint_model::{self as model, Location};

use super::Evaluator;
use super::instance::{Definition, Repetition};
use super::loops::KeyValue;
use super::variables::object_member;
use crate::syntax::{Block, Expr, ExprKind, File, Span};
use crate::{
    Declaration, Eval, Fault, InstanceId, Marks, Members, Module, Shape, Type, Unknown, Value,
};

/// The value that a block sets for one name, with an attribute or with nested blocks.
#[derive(Clone, Debug)]
pub struct Argument {
    /// The attribute's value, or the nested blocks as a tuple of instances.
    pub value: Value,
    /// The attribute, or the header of the first nested block.
    pub location: Location,
}

impl<'w> Evaluator<'w> {
    /// The attribute or nested blocks called `name` in the block of `id`; `None` if it has neither.
    /// For a stack's `component`, it is the member of `inputs`.
    pub(super) fn configured_argument(&self, id: InstanceId, name: &str) -> Eval<Option<Argument>> {
        match self.instance(id).declaration() {
            Some(call) if call.is_stack_call() && name != "providers" => {
                self.stack_input(id, call, name)
            }
            _ => self.written_argument(id, name),
        }
    }

    /// The member `name` of the `inputs` of `call`, located at its key if it is written out there.
    fn stack_input(
        &self,
        id: InstanceId,
        call: &Declaration,
        name: &str,
    ) -> Eval<Option<Argument>> {
        let Some(inputs) = self.written_argument(id, "inputs")? else {
            return Ok(None);
        };
        let written = call.attribute("inputs").and_then(|(file, inputs)| {
            let ExprKind::Object(members) = &inputs.value.kind else {
                return None;
            };
            self.spend(members.len() / 4).ok()?;
            let is_named =
                |key: &Expr| matches!(&key.kind, ExprKind::String(key) if &**key == name);
            let (key, value) = members.iter().rfind(|(key, _)| is_named(key))?;
            Some(first_line(
                file,
                Span {
                    start: key.span.start,
                    end: value.span.end,
                },
            ))
        });
        let location = written.unwrap_or(inputs.location);
        Ok(object_member(&inputs.value, name).map(|value| Argument { value, location }))
    }

    fn written_argument(&self, id: InstanceId, name: &str) -> Eval<Option<Argument>> {
        let instance = self.instance(id);
        let is_named = |block: &&Block| match &*block.labels {
            [label] if &*block.kind == "dynamic" => &**label == name,
            _ => &*block.kind == name,
        };
        // An override file replaces all the nested blocks of a kind at once.
        let Some((file, block)) = instance.layers().find(|(_, block)| {
            block.body.attribute(name).is_some()
                || block.body.blocks.iter().any(|nested| is_named(&nested))
        }) else {
            return Ok(None);
        };
        let found = instance.arguments.get(name, || {
            if let Some(attribute) = block.body.attribute(name) {
                let value = self.evaluate(&attribute.value, instance.scope(file))?;
                let location = first_line(file, attribute.span);
                return Ok(Some(Argument { value, location }));
            }
            self.nested_blocks(id, name, file, block.body.blocks.iter().filter(is_named))
        })?;
        Ok(found.unwrap_or_else(|| {
            let location = instance.header();
            let value = cycle_unknown(name, location.clone());
            Some(Argument { value, location })
        }))
    }

    /// Makes an instance of each of `blocks`, expanding `dynamic` ones, and returns them as a
    /// tuple. If a `for_each` is unknown, so is the whole result.
    fn nested_blocks(
        &self,
        id: InstanceId,
        name: &str,
        file: &'w File,
        blocks: impl Iterator<Item = &'w Block>,
    ) -> Eval<Option<Argument>> {
        let parent = self.instance(id);
        let (mut instances, mut marks, mut first) = (Vec::new(), Marks::NONE, None);
        for block in blocks {
            let location = block.header.locate(&file.source);
            let mut add = |content: &'w Block, repetition: Repetition| {
                let definition = Definition::Nested(file, content, block.header);
                let name = format_args!("{name}[{}]", instances.len());
                let child = parent.child(parent.owner, definition, name, repetition);
                let child = self.add_instance(child)?;
                instances.push(Value::from(child).written_at(location.clone()));
                Eval::Ok(())
            };
            first.get_or_insert_with(|| location.clone());
            let content = block.body.blocks_of("content").next();
            let (Some(content), Some(for_each)) = (content, block.body.attribute("for_each"))
            else {
                add(block, parent.repetition.clone())?;
                continue;
            };
            let collection = self.evaluate(&for_each.value, parent.scope(file))?;
            marks = marks | collection.marks();
            let (entries, unknown) = match self.entries(&collection, &location) {
                Ok(Ok(entries)) => (entries, None),
                // One block stands for all, so that the unknown can be traced to their content.
                Ok(Err(cause)) => (
                    vec![self.unknown_entry(&cause, &collection)],
                    Some(cause.derive(Type::Any, Shape::NotNull)),
                ),
                Err(fault) => {
                    let value = self.fault_to_unknown(fault, location.clone());
                    return Ok(Some(Argument { value, location }));
                }
            };
            let iterator = match block
                .body
                .attribute("iterator")
                .map(|iterator| &iterator.value.kind)
            {
                Some(ExprKind::Variable(name) | ExprKind::String(name)) => name.clone(),
                _ => name.into(),
            };
            for entry in entries {
                let mut repetition = parent.repetition.clone();
                repetition
                    .bindings
                    .push((iterator.clone(), entry.into_each()));
                add(content, repetition)?;
            }
            if let Some(value) = unknown {
                self.derive(&value, "dynamic", &[&collection, &Value::tuple(instances)]);
                return Ok(Some(Argument { value, location }));
            }
        }
        Ok(first.map(|location| Argument {
            value: Value::tuple(instances)
                .written_at(location.clone())
                .marked(marks),
            location,
        }))
    }

    /// The value of a reference to `name` of the instance `id`: a resource's attribute or a
    /// module's output.
    pub(super) fn attribute(&self, id: InstanceId, name: &str) -> Eval {
        let instance = self.instance(id);
        let evaluate = || match instance.module() {
            None => self.resource_attribute(id, name),
            Some(Ok(module)) => self.output(id, module, name),
            Some(Err(cause)) => Ok(self
                .host
                .provider_attribute(self, id, name, None)
                .unwrap_or_else(|| Unknown::named(instance.reference(name), cause.clone()).into())),
        };
        let traced = || evaluate().inspect(|value| self.derive(value, name, &[&id.into()]));
        let found = instance.members.get(name, traced)?;
        Ok(found.unwrap_or_else(|| cycle_unknown(name, instance.header())))
    }

    /// The value of a reference to a resource's attribute. An attribute that the block omits or
    /// sets to null is unknown, because the provider may compute it.
    fn resource_attribute(&self, id: InstanceId, name: &str) -> Eval {
        let configured = self
            .configured_argument(id, name)?
            .map(|argument| argument.value);
        let instance = self.instance(id);
        let is_attribute = || {
            instance
                .layers()
                .any(|(_, block)| block.body.attribute(name).is_some())
        };
        // `name = []` sets the attribute, but a `dynamic` block that makes no blocks does not.
        let configured = configured.filter(|value| match value.as_sequence() {
            Some([]) => is_attribute(),
            _ => !value.is_null(),
        });
        let provided = self
            .host
            .provider_attribute(self, id, name, configured.as_ref());
        if let Some(value) = provided.or(configured) {
            return Ok(value);
        }
        let is_data = instance
            .declaration()
            .is_some_and(|declaration| declaration.keyword() == "data");
        let attribute = format!("{}.{name}", instance.address);
        let cause = if is_data {
            model::Cause::DataSourceAttribute(attribute)
        } else {
            model::Cause::ComputedAttribute(attribute)
        };
        let cause = model::Unknown::because(cause, instance.header());
        let cause = cause.with_help(model::Help::CHECK_A_PLAN);
        let mut value = Unknown::named(instance.reference(name), cause);
        if name == "id" {
            (value.ty, value.shape) = (Type::String, Shape::Id(id));
        }
        Ok(value.into())
    }

    fn output(&self, id: InstanceId, module: &Module, name: &str) -> Eval {
        let declared = module.output(name);
        let Some((file, value)) = declared.and_then(|output| output.attribute("value")) else {
            if module.is_complete() {
                return Err(Fault::invalid(format!("the module has no output `{name}`")));
            }
            let reason = format!("output `{name}` is in no file that could be read");
            let mut cause = model::Unknown::new(reason, self.instance(id).header());
            if let Some(call) = self.instance(id).declaration() {
                cause = self.host.missing_output(call, module, cause);
            }
            return Ok(Unknown::new(cause).into());
        };
        let value = self.evaluate_in_module(id, file, &value.value)?;
        Ok(
            match declared.and_then(|output| output.bool_literal("sensitive")) {
                Some(true) => value.marked(Marks::SENSITIVE),
                _ => value,
            },
        )
    }

    /// Evaluates every output of a module instance into an object. For a resource, or a module that
    /// was not read in full, the list of attributes is not known, so the result is unknown.
    pub(super) fn instance_to_object(&self, id: InstanceId) -> Eval {
        let instance = self.instance(id);
        let cause = match instance.module() {
            Some(Ok(module)) if module.is_complete() => {
                let outputs = module.outputs().iter();
                let members = outputs
                    .map(|output| Ok((output.key().into(), self.attribute(id, output.key())?)))
                    .collect::<Eval<Members>>()?;
                return Ok(Value::object(members));
            }
            Some(Err(cause)) => cause.clone(),
            _ => {
                let reason = format!("not all the attributes of `{}` are known", instance.address);
                model::Unknown::new(reason, instance.header()).into()
            }
        };
        Ok(Unknown::new(cause).derive(Type::Any, Shape::NotNull))
    }
}

impl KeyValue {
    /// The `{ key, value }` object that `each`, or the iterator of a `dynamic` block, refers to.
    pub(super) fn into_each(self) -> Value {
        Value::object([("key".into(), self.key), ("value".into(), self.value)].into())
    }
}

/// The unknown that `name` evaluates to when it refers back to itself.
pub(super) fn cycle_unknown(name: &str, location: Location) -> Value {
    Value::unknown(format!("`{name}` depends on itself"), location)
}

/// The location of the first line of `span`.
fn first_line(file: &File, span: Span) -> Location {
    let whole = span.locate(&file.source);
    let length = whole.text().lines().next().map_or(0, str::len);
    let start = whole.range().start;
    Location::new(&file.source, start..start + length)
}
