//! `for` expressions and templates.

use std::collections::BTreeMap;
use std::sync::Arc;

use akslint_model::Location;

use super::Evaluator;
use super::expression::OrUnknown;
use super::scope::{ForVariable, Scope};
use crate::syntax::{ForExpr, ForHead, Span, TemplatePart};
use crate::{Eval, Fault, Kind, Marks, Number, Shape, Text, Type, Unknown, Value, value};

/// The key and the value of one element of a collection that is being iterated.
pub(super) struct KeyValue {
    pub(super) key: Value,
    pub(super) value: Value,
}

impl Evaluator<'_> {
    /// The keys and members of `collection`, which is iterated at `location`.
    pub(super) fn entries(
        &self,
        collection: &Value,
        location: &Location,
    ) -> Eval<OrUnknown<Vec<KeyValue>>> {
        let entry = |key: Value, member: &Value| {
            let value = member.clone().taken_from(collection);
            // A key has no location of its own. Use its value's, which starts on the same line.
            let key_location = value.location().unwrap_or(location).clone();
            let key = key.computed_at(key_location, []).marked(collection.marks());
            KeyValue { key, value }
        };
        let entries: Vec<_> = match collection.kind() {
            Kind::Tuple(items) | Kind::List(items) => items
                .members
                .iter()
                .enumerate()
                .map(|(index, member)| entry(Number::from_count(index).into(), member))
                .collect(),
            Kind::Object(items) | Kind::Map(items) => items
                .members
                .iter()
                .map(|(name, member)| entry(name.clone().into(), member))
                .collect(),
            Kind::Set(_) => collection
                .taken_members()
                .map(|value| KeyValue {
                    key: value.clone(),
                    value,
                })
                .collect(),
            Kind::Instance(id) => {
                return self.entries(
                    &self.instance_to_object(*id)?.taken_from(collection),
                    location,
                );
            }
            Kind::Unknown(unknown) => return Ok(Err(Arc::clone(unknown))),
            _ => return Err(Fault::invalid("only a collection can be iterated")),
        };
        self.spend(entries.len())?;
        Ok(Ok(entries))
    }

    /// An element of `collection`, which is `unknown`.
    pub(super) fn unknown_entry(&self, unknown: &Unknown, collection: &Value) -> KeyValue {
        let key = unknown.derive(Type::String, Shape::NotNull);
        let value = unknown.derive(Type::Any, Shape::Anything);
        self.derive(&key, "key", &[collection]);
        self.derive(&value, "value", &[collection]);
        KeyValue { key, value }
    }

    /// Runs `body` for each element of the collection in `head`, with the `for` variables in scope,
    /// and returns the collection's marks. Stops with the unknown if the collection or its order is
    /// unknown, or if `body` returns one.
    fn iterate(
        &self,
        head: &ForHead,
        scope: Scope<'_>,
        mut body: impl FnMut(Scope<'_>) -> Eval<OrUnknown<()>>,
    ) -> Eval<OrUnknown<Marks>> {
        let collection = self.evaluate(&head.collection, scope)?;
        if let Some(blocker) = collection
            .unorderable_member()
            .filter(|member| member.as_instance().is_none())
        {
            return Ok(Err(
                blocker.blocking_unknown(&self.call_site(scope, head.collection.span))
            ));
        }
        let entries = match self.entries(&collection, &scope.locate(head.collection.span))? {
            Ok(entries) => entries,
            Err(unknown) => return Ok(Err(unknown)),
        };
        for KeyValue { key, value } in entries {
            let key = ForVariable {
                name: head.key.as_deref().unwrap_or_default(),
                value: key,
                outer: scope.innermost_for_variable,
            };
            let member = ForVariable {
                name: &head.value,
                value,
                outer: Some(&key),
            };
            if let Err(unknown) = body(scope.with_for_variable(&member))? {
                return Ok(Err(unknown));
            }
        }
        Ok(Ok(collection.marks()))
    }

    pub(super) fn for_expression(&self, for_expr: &ForExpr, span: Span, scope: Scope<'_>) -> Eval {
        let mut items = Vec::new();
        let mut groups: BTreeMap<Text, Vec<Value>> = BTreeMap::new();
        let (mut marks, mut weight) = (Marks::NONE, 0);
        let outcome = self.iterate(&for_expr.head, scope, |scope| {
            if let Some(condition) = &for_expr.condition {
                match self.condition(condition, scope, &mut marks)? {
                    Ok(true) => {}
                    skipped => return Ok(skipped.map(drop)),
                }
            }
            let into = match &for_expr.key {
                None => &mut items,
                Some(key) => match self.object_key(key, scope, &mut marks)? {
                    Ok(key) => groups.entry(key).or_default(),
                    Err(unknown) => return Ok(Err(unknown)),
                },
            };
            if for_expr.key.is_some() && !for_expr.groups && !into.is_empty() {
                return Err(Fault::invalid("two members have the same key"));
            }
            let value = self.evaluate(&for_expr.value, scope)?;
            weight += value.weight();
            value::check_weight(weight)?;
            into.push(value);
            Ok(Ok(()))
        })?;
        let member = |(key, mut group): (Text, Vec<Value>)| {
            let only = group.pop_if(|_| !for_expr.groups);
            (key, only.unwrap_or_else(|| Value::tuple(group)))
        };
        let result = match (&outcome, &for_expr.key) {
            (Err(unknown), _) => {
                let shape = match self.partial_object_shape(for_expr, scope)? {
                    Shape::NotNull => self.length_of_result(for_expr, scope)?,
                    shape => shape,
                };
                unknown.derive(Type::Any, shape)
            }
            (Ok(_), None) => Value::tuple(items),
            (Ok(_), Some(_)) => Value::object(groups.into_iter().map(member).collect()),
        };
        let marks = marks | outcome.unwrap_or_default();
        Ok(result.computed_at(scope.locate(span), []).marked(marks))
    }

    /// The shape of an unknown result of `for_expr`, which has at most one member for each of its
    /// collection's.
    fn length_of_result(&self, for_expr: &ForExpr, scope: Scope<'_>) -> Eval<Shape> {
        let collection = self.evaluate(&for_expr.head.collection, scope)?;
        let keeps_all = for_expr.condition.is_none() && !for_expr.groups;
        Ok(match collection.lengths() {
            Some(lengths) if keeps_all => Shape::Length(lengths),
            Some(lengths) => Shape::Length(lengths.down_to(0)),
            None => Shape::NotNull,
        })
    }

    pub(super) fn template(&self, parts: &[TemplatePart], span: Span, scope: Scope<'_>) -> Eval {
        let (mut pieces, mut marks) = (Vec::new(), Marks::NONE);
        self.render(parts, scope, &mut pieces, &mut marks)?;
        let text = value::concatenate(&pieces)?;
        self.spend(text.weight())?;
        // Interpolating a null is an error, so `try` must know of any unknown that may be null.
        for unknown in pieces.iter().filter_map(Value::as_unknown) {
            if !unknown.is_not_null() {
                scope.note_may_fail(unknown);
            }
        }
        Ok(text.computed_at(scope.locate(span), &pieces).marked(marks))
    }

    fn render(
        &self,
        parts: &[TemplatePart],
        scope: Scope<'_>,
        pieces: &mut Vec<Value>,
        marks: &mut Marks,
    ) -> Eval<()> {
        for part in parts {
            let unknown_directive = match part {
                TemplatePart::Literal(text) => {
                    pieces.push(text.clone().into());
                    None
                }
                TemplatePart::Interpolation(expr) => {
                    pieces.push(self.evaluate(expr, scope)?);
                    None
                }
                TemplatePart::If(test, when_true, when_false) => {
                    let holds = self.condition(test, scope, marks)?;
                    if let Ok(holds) = holds {
                        let chosen = if holds { when_true } else { when_false };
                        self.render(chosen, scope, pieces, marks)?;
                    }
                    holds.err()
                }
                TemplatePart::For(head, body) => {
                    let for_expr =
                        |scope: Scope<'_>| self.render(body, scope, pieces, marks).map(Ok);
                    let outcome = self.iterate(head, scope, for_expr)?;
                    outcome.map(|more| *marks = *marks | more).err()
                }
            };
            if let Some(unknown) = unknown_directive {
                scope.note_may_fail(&unknown);
                pieces.push(unknown.derive(Type::String, Shape::NotNull));
            }
            value::check_weight(pieces.len())?;
        }
        Ok(())
    }
}
