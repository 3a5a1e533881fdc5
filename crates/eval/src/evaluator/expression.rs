//! Literals, constructors and operators, and the dispatch to everything else.

use std::sync::Arc;

use super::Evaluator;
use super::narrowing::Bounds;
use super::scope::{Namespace, Scope};
use crate::syntax::{BinaryOperator, Expr, ExprKind, File, Span};
use crate::{
    Eval, Fault, InstanceId, Kind, Limit, Marks, Members, Operation, Shape, Text, Type, Unknown,
    Value, operators, value,
};

/// A result, or the unknown value that prevents it from being computed.
pub(super) type OrUnknown<T> = Result<T, Arc<Unknown>>;

impl Evaluator<'_> {
    /// Evaluates `expr`. Outside `try` and `can`, a [`Fault::Invalid`] becomes an unknown here, so
    /// that one bad attribute of an object leaves the others known.
    pub(super) fn evaluate(&self, expr: &Expr, scope: Scope<'_>) -> Eval {
        if self.is_tracing {
            return self.traced(expr, scope, |scope| {
                self.evaluate_within_limits(expr, scope)
            });
        }
        self.evaluate_within_limits(expr, scope)
    }

    fn evaluate_within_limits(&self, expr: &Expr, scope: Scope<'_>) -> Eval {
        self.spend(1)?;
        let depth = self.depth.get();
        self.depth.set(depth + 1);
        let result = if depth < Limit::MAX_DEPTH {
            self.dispatch(expr, scope)
        } else {
            Err(Limit::Depth.into())
        };
        self.depth.set(depth);
        match result.and_then(check_size) {
            Err(fault @ Fault::Invalid(_)) if scope.try_state.is_none() => {
                Ok(self.fault_to_unknown(fault, scope.locate(expr.span)))
            }
            Err(Fault::Limit(limit)) => {
                self.exceeded_limit
                    .get_or_init(|| (limit, scope.locate(expr.span)));
                Err(limit.into())
            }
            result => result,
        }
    }

    /// Evaluates `expr` in the module instance `owner`, with no `each`, `count` or iterator in
    /// scope.
    pub(super) fn evaluate_in_module(&self, owner: InstanceId, file: &File, expr: &Expr) -> Eval {
        self.evaluate(expr, Scope::new(&file.source, Namespace::Module(owner)))
    }

    fn dispatch(&self, expr: &Expr, scope: Scope<'_>) -> Eval {
        let span = expr.span;
        let written = |value: Value| Ok(value.written_at(scope.locate(span)));
        let value = match &expr.kind {
            ExprKind::Null => return written(Value::null()),
            ExprKind::Bool(value) => return written((*value).into()),
            ExprKind::Number(number) => return written(number.clone().into()),
            ExprKind::String(text) => return written(text.clone().into()),
            ExprKind::Tuple(items) => {
                return written(Value::tuple(self.evaluate_all(items, scope)?));
            }
            ExprKind::Variable(_) => return self.traverse(expr, &[], span, scope),
            ExprKind::Traversal(base, steps) => return self.traverse(base, steps, span, scope),
            ExprKind::Conditional(parts) => return self.conditional(parts, span, scope),
            ExprKind::Object(items) => self.object(items, span, scope),
            ExprKind::Template(parts) => self.template(parts, span, scope),
            ExprKind::Call(call) => self.call(call, span, scope),
            ExprKind::For(for_expr) => self.for_expression(for_expr, span, scope),
            ExprKind::Binary(operator, operands) => self.binary(*operator, operands, span, scope),
            ExprKind::Unary(operator, operand) => {
                self.evaluate(operand, scope).and_then(|operand| {
                    let result = operators::unary(*operator, &operand)?;
                    Ok(result.computed_at(scope.locate(span), [&operand]))
                })
            }
        }?;
        // An unknown result means that the operation did not really run, so it might fail on the
        // real value, and `try` must know. The exception is a result with a richer shape, such as
        // an id or a string around one: the operation handled that input and did not fail.
        if let Some(unknown) = value.as_unknown()
            && unknown.shape.is_vague()
        {
            scope.note_may_fail(unknown);
        }
        Ok(value)
    }

    pub(super) fn evaluate_all(&self, items: &[Expr], scope: Scope<'_>) -> Eval<Vec<Value>> {
        items
            .iter()
            .map(|item| self.evaluate(item, scope))
            .collect()
    }

    fn object(&self, items: &[(Expr, Expr)], span: Span, scope: Scope<'_>) -> Eval {
        let mut members = Members::new();
        let mut marks = Marks::NONE;
        for (key, value) in items {
            let name = match &key.kind {
                ExprKind::String(name) => Ok(name.clone()),
                _ => self.object_key(key, scope, &mut marks)?,
            };
            match name {
                Ok(name) => members.insert(name, self.evaluate(value, scope)?),
                Err(unknown) => return Ok(unknown.derive(Type::Any, Shape::NotNull)),
            };
        }
        let object = Value::object(members).written_at(scope.locate(span));
        Ok(object.marked(marks))
    }

    /// Evaluates the key of an object, adding its marks to `marks`.
    pub(super) fn object_key(
        &self,
        key: &Expr,
        scope: Scope<'_>,
        marks: &mut Marks,
    ) -> Eval<OrUnknown<Text>> {
        match self.evaluate_as(key, &Type::String, scope, marks)?.kind() {
            Kind::String(name) => Ok(Ok(name.clone())),
            Kind::Unknown(unknown) => Ok(Err(Arc::clone(unknown))),
            _ => Err(Fault::invalid("a key must not be null")),
        }
    }

    /// Evaluates a condition, adding its marks to `marks`.
    pub(super) fn condition(
        &self,
        test: &Expr,
        scope: Scope<'_>,
        marks: &mut Marks,
    ) -> Eval<OrUnknown<bool>> {
        match self.evaluate_as(test, &Type::Bool, scope, marks)?.kind() {
            Kind::Bool(holds) => Ok(Ok(*holds)),
            Kind::Unknown(unknown) => Ok(Err(Arc::clone(unknown))),
            _ => Err(Fault::invalid("a condition must not be null")),
        }
    }

    /// Evaluates `expr`, adds its marks to `marks`, and converts it to `ty`.
    fn evaluate_as(&self, expr: &Expr, ty: &Type, scope: Scope<'_>, marks: &mut Marks) -> Eval {
        let value = self.evaluate(expr, scope)?;
        *marks = *marks | value.marks();
        value::convert(&value, ty, &self.call_site(scope, expr.span))
    }

    fn binary(
        &self,
        operator: BinaryOperator,
        [left, right]: &[Expr; 2],
        span: Span,
        scope: Scope<'_>,
    ) -> Eval {
        // One false decides `&&` and one true decides `||`, even if the other side is an error.
        let short_circuit = match operator {
            BinaryOperator::And => Some(false),
            BinaryOperator::Or => Some(true),
            _ => None,
        };
        let short_circuited = |side: &Eval| {
            let side = side.as_ref().ok()?;
            let short_circuits =
                matches!(side.kind(), Kind::Bool(holds) if Some(*holds) == short_circuit);
            short_circuits.then(|| side.clone())
        };
        let left = self.evaluate(left, scope);
        if let Some(result) = short_circuited(&left) {
            return Ok(result);
        }
        let right = self.evaluate(right, scope);
        if let Some(result) = short_circuited(&right) {
            let marks = left.map_or(Marks::NONE, |left| left.marks());
            return Ok(result.marked(marks));
        }
        if let (Ok(side), Err(Fault::Invalid(_))) | (Err(Fault::Invalid(_)), Ok(side)) =
            (&left, &right)
            && let (Some(unknown), Some(_)) = (side.as_unknown(), short_circuit)
        {
            return Ok(unknown.derive(Type::Bool, Shape::NotNull));
        }
        let (left, right) = (left?, right?);
        if matches!(operator, BinaryOperator::Equal | BinaryOperator::NotEqual) {
            self.spend(left.weight().min(right.weight()))?;
            self.observe(Operation::Comparison(&left, &right), scope);
        }
        let operands = [left, right];
        let apply = |operands: &[Value]| operators::binary(operator, &operands[0], &operands[1]);
        let result = self.narrowed(&operands, Bounds::of_operator(operator), scope, &apply)?;
        Ok(result.computed_at(scope.locate(span), &operands))
    }
}

fn check_size(value: Value) -> Eval {
    value::check_weight(value.weight())?;
    Ok(value)
}
