//! Records the operation behind each unknown, and turns that record into a *fingerprint*.
//!
//! Two unknowns, even of different revisions, have the same fingerprint if the same operations make
//! them from the same inputs. So `var.size` and `"${var.size}_v5"` differ, though they have one
//! cause, while moving an expression into a local changes nothing.

use std::cell::RefCell;
use std::ptr;

use rustc_hash::FxHashSet;

use super::Evaluator;
use super::scope::Scope;
use crate::syntax::{Expr, ExprKind, ForHead, Span, TemplatePart};
use crate::value::{Operation, hash};
use crate::{Eval, InstanceId, Kind, Limit, Text, Value};

/// The operator of a template that only joins its pieces.
const JOIN: &str = "${}";
/// Keeps a template that doubles at each level from doubling its pieces too.
const MAX_SPLICED: usize = 32;

/// The values of the expressions directly inside another, in the order of their evaluation.
pub(super) type Operands = RefCell<Vec<(*const Expr, Value)>>;

impl Evaluator<'_> {
    /// Runs `evaluate`, and records how the new unknowns in its result follow from `expr`.
    pub(super) fn traced(
        &self,
        expr: &Expr,
        scope: Scope<'_>,
        evaluate: impl FnOnce(Scope<'_>) -> Eval,
    ) -> Eval {
        let operands = Operands::default();
        let inner = scope.recording(&operands);
        let value = evaluate(inner)?;
        if value.is_untraced() {
            let syntax = Syntax::of(expr);
            self.evaluate_skipped(&syntax, &operands, inner)?;
            let operands = operands.take();
            if let Some(pieces) = pieces(expr, &operands) {
                value.derived_by(JOIN, pieces);
            } else {
                value.derived_by(syntax.operator, operands.into_iter().map(|(_, it)| it));
            }
        }
        if let Some(outer) = scope.operands {
            outer.borrow_mut().push((expr, value.clone()));
        }
        Ok(value)
    }

    /// Records that the new unknowns in `value` follow from `operands` by `operator`.
    pub(super) fn derive(&self, value: &Value, operator: &str, operands: &[&Value]) {
        if self.is_tracing && value.is_untraced() {
            value.derived_by(operator, operands.iter().copied().cloned());
        }
    }

    /// Evaluates the operands that an unknown kept from being evaluated, such as the fallback of
    /// `try(var.unknown.size, local.size)`. The real value depends on them too.
    fn evaluate_skipped(
        &self,
        syntax: &Syntax<'_>,
        operands: &Operands,
        scope: Scope<'_>,
    ) -> Eval<()> {
        let done: FxHashSet<_> = operands.borrow().iter().map(|&(expr, _)| expr).collect();
        let mut bindings = scope.bindings.to_vec();
        bindings.extend(syntax.variables.iter().enumerate().map(|(index, &name)| {
            let reason = format!("it is variable {index} of a loop over an unknown");
            (
                name.clone(),
                Value::unknown(reason, scope.locate(Span::default())),
            )
        }));
        let scope = Scope {
            bindings: &bindings,
            ..scope
        };
        for &operand in &syntax.operands {
            if !done.contains(&ptr::from_ref(operand)) {
                self.evaluate_ignoring_errors(operand, scope)?;
            }
        }
        Ok(())
    }

    /// A hash that is equal for values that are the same, even in another evaluator of this
    /// process. It tells unknowns apart only if the host
    /// [compares them](crate::EvalHost::compares_unknowns).
    pub fn fingerprint(&self, value: &Value) -> u64 {
        self.fingerprint_at(value, 0).unwrap_or_else(|fault| {
            self.fault_to_unknown(fault, value.location().cloned().unwrap_or_default());
            0
        })
    }

    fn fingerprint_at(&self, value: &Value, depth: usize) -> Eval<u64> {
        if depth > Limit::MAX_DEPTH {
            return Err(Limit::Depth.into());
        }
        if let Some(&known) = value.trace().and_then(|trace| trace.fingerprint.get()) {
            return Ok(known);
        }
        self.spend(value.as_str().map_or(1, |_| value.weight()))?;
        let fingerprint = match value.kind() {
            Kind::Null(_) => 0,
            // Terraform converts between these freely.
            Kind::Bool(on) => hash(on.to_string()),
            Kind::Number(number) => hash(number.to_string()),
            Kind::String(text) => hash(&**text),
            Kind::Instance(id) => self.instance_fingerprint(*id, depth + 1)?,
            Kind::Unknown(unknown) => {
                value.underived();
                let Some(derivation) = unknown.derivation.get() else {
                    return Ok(0);
                };
                let operation = self.operation_fingerprint(&derivation.operation, depth + 1)?;
                hash((operation, derivation.position))
            }
            _ => {
                let names: Vec<_> = value
                    .as_mapping()
                    .into_iter()
                    .flat_map(|it| it.keys())
                    .collect();
                hash((names, self.fingerprints(value.members(), depth + 1)?))
            }
        };
        Ok(value.trace().map_or(fingerprint, |trace| {
            *trace.fingerprint.get_or_init(|| fingerprint)
        }))
    }

    fn fingerprints<'v>(
        &self,
        values: impl Iterator<Item = &'v Value>,
        depth: usize,
    ) -> Eval<Vec<u64>> {
        values
            .map(|value| self.fingerprint_at(value, depth))
            .collect()
    }

    fn operation_fingerprint(&self, operation: &Operation, depth: usize) -> Eval<u64> {
        if let Some(&known) = operation.fingerprint.get() {
            return Ok(known);
        }
        let operands = self.fingerprints(operation.operands.iter(), depth)?;
        Ok(*(operation.fingerprint).get_or_init(|| hash((operation.operator, operands))))
    }

    /// Tells an instance from others by its type and its identifying arguments. A managed resource
    /// with no `name` among them, such as a `random_string`, is told apart by its label too.
    fn instance_fingerprint(&self, id: InstanceId, depth: usize) -> Eval<u64> {
        let instance = self.instance(id);
        // Two modules may each take an output of the other, which leads back here.
        if let Some(known) = instance.fingerprint.replace(Some(0)) {
            instance.fingerprint.set(Some(known));
            return Ok(known);
        }
        let block = instance.declaration();
        let mut names = instance.argument_names();
        names.retain(|name| block.is_none_or(|block| self.host.identifies(block, name)));
        let mut arguments = Vec::new();
        for name in names {
            let given = self.configured_argument(id, &name)?;
            if let Some(given) = given.filter(|given| !given.value.is_null()) {
                arguments.push((name, self.fingerprint_at(&given.value, depth)?));
            }
        }
        let is_named = arguments.iter().any(|(name, _)| &**name == "name");
        let label = block.map(|block| match block.keyword() {
            "resource" if !is_named => block.key(),
            _ => block.label(),
        });
        let fingerprint = hash((label, arguments));
        instance.fingerprint.set(Some(fingerprint));
        Ok(fingerprint)
    }
}

/// The pieces that `expr` joins, if it is a template with no directive. Known text is merged and
/// inner templates are spliced in, so that it does not matter how the text is split among locals.
fn pieces(expr: &Expr, operands: &[(*const Expr, Value)]) -> Option<Vec<Value>> {
    let ExprKind::Template(parts) = &expr.kind else {
        return None;
    };
    let (mut pieces, mut text, mut operands) = (Vec::new(), String::new(), operands.iter());
    for part in parts {
        let value = match part {
            TemplatePart::Literal(literal) => literal.clone().into(),
            TemplatePart::Interpolation(inner) => operands
                .next()
                .filter(|(own, _)| ptr::eq(*own, inner))?
                .1
                .clone(),
            _ => return None,
        };
        let inner = value
            .operands_of(JOIN)
            .filter(|inner| inner.len() <= MAX_SPLICED);
        for piece in inner.unwrap_or(std::slice::from_ref(&value)) {
            match piece.as_str() {
                Some(known) => text.push_str(known),
                None => pieces.extend([std::mem::take(&mut text).into(), piece.clone()]),
            }
        }
    }
    pieces.push(text.into());
    Some(pieces)
}

/// An expression, taken apart one level deep.
#[derive(Default)]
struct Syntax<'e> {
    /// A hash of all that is not an operand.
    operator: u64,
    operands: Vec<&'e Expr>,
    /// The `for` variables that it declares.
    variables: Vec<&'e Text>,
}

impl<'e> Syntax<'e> {
    fn of(expr: &'e Expr) -> Self {
        let mut syntax = Self::default();
        syntax.note(std::mem::discriminant(&expr.kind));
        match &expr.kind {
            ExprKind::Template(parts) => syntax.add_template(parts),
            ExprKind::Object(items) => {
                let items = items.iter().flat_map(|(key, value)| [key, value]);
                syntax.operands.extend(items);
            }
            ExprKind::Call(call) => {
                syntax.note((&call.name, call.expands_last));
                syntax.operands.extend(&call.arguments);
            }
            ExprKind::Unary(operator, _) => syntax.note(*operator as u8),
            ExprKind::Binary(operator, _) => syntax.note(*operator as u8),
            ExprKind::Conditional(parts) => syntax.operands.extend(&**parts),
            ExprKind::For(for_expr) => {
                syntax.add_head(&for_expr.head);
                syntax.note((for_expr.key.is_some(), for_expr.groups));
                let parts = for_expr.key.iter().chain(&for_expr.condition);
                syntax.operands.extend(parts.chain([&for_expr.value]));
            }
            // These skip no operand. A traversal is traced step by step.
            _ => {}
        }
        syntax
    }

    fn add_template(&mut self, parts: &'e [TemplatePart]) {
        self.note(parts.len());
        for part in parts {
            self.note(std::mem::discriminant(part));
            match part {
                TemplatePart::Literal(text) => self.note(text),
                TemplatePart::Interpolation(expr) => self.operands.push(expr),
                TemplatePart::If(test, when_true, when_false) => {
                    self.operands.push(test);
                    self.add_template(when_true);
                    self.add_template(when_false);
                }
                TemplatePart::For(head, body) => {
                    self.add_head(head);
                    self.add_template(body);
                }
            }
        }
    }

    fn add_head(&mut self, head: &'e ForHead) {
        self.operands.push(&head.collection);
        self.variables
            .extend([&head.value].into_iter().chain(&head.key));
    }

    fn note(&mut self, detail: impl std::hash::Hash) {
        self.operator = hash((self.operator, detail));
    }
}
