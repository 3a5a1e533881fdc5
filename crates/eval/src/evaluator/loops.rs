//! `for` expressions and templates.

use std::collections::BTreeMap;
use std::sync::Arc;

use akslint_model::Location;

use super::Evaluator;
use super::expression::Decided;
use super::scope::{Binding, Scope};
use crate::syntax::{ForExpr, ForHead, Span, TemplatePart};
use crate::{Eval, Fault, Kind, Marks, Number, Shape, Text, Type, Value, value};

/// One round of an iteration.
pub(super) struct Entry {
    pub(super) key: Value,
    pub(super) value: Value,
}

impl Evaluator<'_> {
    /// The keys and members of `collection`, which is iterated at `location`.
    pub(super) fn entries(
        &self,
        collection: &Value,
        location: &Location,
    ) -> Eval<Decided<Vec<Entry>>> {
        let entry = |key: Value, member: &Value| {
            let value = member.clone().taken_from(collection);
            // Keys have no place of their own, but their members start on the same line.
            let place = value.location().unwrap_or(location).clone();
            let key = key.computed_at(place, []).marked(collection.marks());
            Entry { key, value }
        };
        let entries: Vec<_> = match collection.kind() {
            Kind::Tuple(items) | Kind::List(items) => items
                .members
                .iter()
                .enumerate()
                .map(|(index, member)| entry(Number::count(index).into(), member))
                .collect(),
            Kind::Object(items) | Kind::Map(items) => items
                .members
                .iter()
                .map(|(name, member)| entry(name.clone().into(), member))
                .collect(),
            Kind::Set(_) => collection
                .taken_members()
                .map(|value| Entry {
                    key: value.clone(),
                    value,
                })
                .collect(),
            Kind::Instance(id) => {
                return self.entries(&self.open(*id)?.taken_from(collection), location);
            }
            Kind::Unknown(unknown) => return Ok(Err(Arc::clone(unknown))),
            _ => return Err(Fault::invalid("only a collection can be iterated")),
        };
        self.spend(entries.len())?;
        Ok(Ok(entries))
    }

    /// Runs `body` for each member until one meets an unknown, and gives the collection's marks.
    fn iterate(
        &self,
        head: &ForHead,
        scope: Scope<'_>,
        mut body: impl FnMut(Scope<'_>) -> Eval<Decided<()>>,
    ) -> Eval<Decided<Marks>> {
        let collection = self.evaluate(&head.collection, scope)?;
        if let Some(blocker) = collection
            .unsettled_by()
            .filter(|it| it.as_instance().is_none())
        {
            return Ok(Err(
                blocker.blame(&self.context(scope, head.collection.span))
            ));
        }
        let entries = match self.entries(&collection, &scope.locate(head.collection.span))? {
            Ok(entries) => entries,
            Err(unknown) => return Ok(Err(unknown)),
        };
        for Entry { key, value } in entries {
            let key = Binding {
                name: head.key.as_deref().unwrap_or_default(),
                value: key,
                outer: scope.innermost,
            };
            let member = Binding {
                name: &head.value,
                value,
                outer: Some(&key),
            };
            if let Err(unknown) = body(scope.with(&member))? {
                return Ok(Err(unknown));
            }
        }
        Ok(Ok(collection.marks()))
    }

    pub(super) fn for_expression(&self, each: &ForExpr, span: Span, scope: Scope<'_>) -> Eval {
        let mut items = Vec::new();
        let mut groups: BTreeMap<Text, Vec<Value>> = BTreeMap::new();
        let (mut marks, mut weight) = (Marks::NONE, 0);
        let outcome = self.iterate(&each.head, scope, |scope| {
            if let Some(condition) = &each.condition {
                match self.truth(condition, scope, &mut marks)? {
                    Ok(true) => {}
                    skipped => return Ok(skipped.map(drop)),
                }
            }
            let into = match &each.key {
                None => &mut items,
                Some(key) => match self.key(key, scope, &mut marks)? {
                    Ok(key) => groups.entry(key).or_default(),
                    Err(unknown) => return Ok(Err(unknown)),
                },
            };
            if each.key.is_some() && !each.groups && !into.is_empty() {
                return Err(Fault::invalid("two members have the same key"));
            }
            let value = self.evaluate(&each.value, scope)?;
            weight += value.weight();
            value::check_weight(weight)?;
            into.push(value);
            Ok(Ok(()))
        })?;
        let member = |(key, mut group): (Text, Vec<Value>)| {
            let only = group.pop_if(|_| !each.groups);
            (key, only.unwrap_or_else(|| Value::tuple(group)))
        };
        let result = match (&outcome, &each.key) {
            (Err(unknown), _) => unknown.derive(Type::Any, self.outline(each, scope)?),
            (Ok(_), None) => Value::tuple(items),
            (Ok(_), Some(_)) => Value::object(groups.into_iter().map(member).collect()),
        };
        let marks = marks | outcome.unwrap_or_default();
        Ok(result.computed_at(scope.locate(span), []).marked(marks))
    }

    pub(super) fn template(&self, parts: &[TemplatePart], span: Span, scope: Scope<'_>) -> Eval {
        let (mut pieces, mut marks) = (Vec::new(), Marks::NONE);
        self.render(parts, scope, &mut pieces, &mut marks)?;
        let text = value::concatenate(&pieces)?;
        self.spend(text.weight())?;
        // Interpolating a null is an error.
        for unknown in pieces.iter().filter_map(Value::as_unknown) {
            if !unknown.is_not_null() {
                scope.doubt_about(unknown);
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
            let stopped_by = match part {
                TemplatePart::Literal(text) => {
                    pieces.push(text.clone().into());
                    None
                }
                TemplatePart::Interpolation(expr) => {
                    pieces.push(self.evaluate(expr, scope)?);
                    None
                }
                TemplatePart::If(test, when_true, when_false) => {
                    let truth = self.truth(test, scope, marks)?;
                    if let Ok(truth) = truth {
                        let chosen = if truth { when_true } else { when_false };
                        self.render(chosen, scope, pieces, marks)?;
                    }
                    truth.err()
                }
                TemplatePart::For(head, body) => {
                    let each = |scope: Scope<'_>| self.render(body, scope, pieces, marks).map(Ok);
                    let outcome = self.iterate(head, scope, each)?;
                    outcome.map(|more| *marks = *marks | more).err()
                }
            };
            if let Some(unknown) = stopped_by {
                scope.doubt_about(&unknown);
                pieces.push(unknown.derive(Type::String, Shape::NotNull));
            }
            value::check_weight(pieces.len())?;
        }
        Ok(())
    }
}
