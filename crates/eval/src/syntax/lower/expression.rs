//! Expressions.

use hcl::edit::expr::{self as edit, Expression, TraversalOperator};
use hcl::edit::{Decorated, Formatted, Ident};

use super::Lowering;
use crate::syntax::error::{MAX_DEPTH, Parsed, RawError};
use crate::syntax::literal::{self, normalized};
use crate::syntax::{BinaryOperator, Call, Expr, ExprKind, ForExpr, ForHead, Step, UnaryOperator};

impl Lowering<'_> {
    pub(in crate::syntax) fn expression(&mut self, node: &Expression) -> Parsed<Expr> {
        let kind = match node {
            Expression::Parenthesis(inner) => return self.expression(inner.inner()),
            Expression::StringTemplate(template) => {
                return self.template(template, self.range(node));
            }
            Expression::HeredocTemplate(heredoc) => {
                return self.template(&heredoc.template, self.range(node));
            }
            // The scanner masks real objects as lists, so an object here is the `{   }` mask of a
            // long chain or of a plain string.
            Expression::Object(_) | Expression::String(_) => {
                match self.chains.remove(&self.range(node)) {
                    Some(chain) => return self.chain(chain, self.range(node)),
                    None => ExprKind::String(super::template::plain_text(self.original(node))),
                }
            }
            Expression::Array(items) if self.original(node).starts_with('{') => {
                self.object(items)?
            }
            Expression::Array(items) => ExprKind::Tuple(self.expressions(items.len(), items)?),
            Expression::Null(_) => ExprKind::Null,
            Expression::Bool(value) => ExprKind::Bool(**value),
            Expression::Number(number) => self.number(number)?,
            Expression::Variable(name) => ExprKind::Variable(normalized(name)),
            Expression::Traversal(traversal) => ExprKind::Traversal(
                Box::new(self.expression(&traversal.expr)?),
                self.steps(&traversal.operators, 0)?,
            ),
            Expression::FuncCall(call) => ExprKind::Call(Box::new(self.call(call)?)),
            Expression::UnaryOp(operation) => {
                let operator = match *operation.operator {
                    edit::UnaryOperator::Neg => UnaryOperator::Negate,
                    edit::UnaryOperator::Not => UnaryOperator::Not,
                };
                ExprKind::Unary(operator, Box::new(self.expression(&operation.expr)?))
            }
            Expression::BinaryOp(operation) => ExprKind::Binary(
                binary_operator(*operation.operator),
                Box::new([
                    self.expression(&operation.lhs_expr)?,
                    self.expression(&operation.rhs_expr)?,
                ]),
            ),
            Expression::Conditional(conditional) => ExprKind::Conditional(Box::new([
                self.expression(&conditional.cond_expr)?,
                self.expression(&conditional.true_expr)?,
                self.expression(&conditional.false_expr)?,
            ])),
            Expression::ForExpr(node) => ExprKind::For(Box::new(self.for_expression(node)?)),
        };
        let span = self.span(node);
        Ok(Expr { kind, span })
    }

    pub(super) fn for_head(
        &mut self,
        key: Option<&Decorated<Ident>>,
        value: &Ident,
        collection: &Expression,
    ) -> Parsed<ForHead> {
        Ok(ForHead {
            key: key.map(|key| normalized(key)),
            value: normalized(value),
            collection: self.expression(collection)?,
        })
    }

    fn expressions<'n>(
        &mut self,
        count: usize,
        nodes: impl IntoIterator<Item = &'n Expression>,
    ) -> Parsed<Box<[Expr]>> {
        let mut lowered = Vec::with_capacity(count);
        for node in nodes {
            lowered.push(self.expression(node)?);
        }
        Ok(lowered.into())
    }

    fn optional(&mut self, node: Option<&Expression>) -> Parsed<Option<Expr>> {
        node.map(|node| self.expression(node)).transpose()
    }

    fn object(&mut self, keys_and_values: &edit::Array) -> Parsed<ExprKind> {
        let mut items = Vec::with_capacity(keys_and_values.len() / 2);
        let mut nodes = keys_and_values.iter();
        while let (Some(key), Some(value)) = (nodes.next(), nodes.next()) {
            let key = match key {
                Expression::Variable(_) | Expression::Bool(_) | Expression::Null(_) => Expr {
                    kind: ExprKind::String(normalized(self.original(key))),
                    span: self.span(key),
                },
                _ => self.expression(key)?,
            };
            items.push((key, self.expression(value)?));
        }
        Ok(ExprKind::Object(items.into()))
    }

    fn number(&self, node: &Formatted<hcl::edit::Number>) -> Parsed<ExprKind> {
        // hcl-edit includes a leading minus in the number, with any spaces and comments after it,
        // as in `- /* c */ 1`. The digits are masked as zeros, so the sign is what precedes them.
        let mask = node.as_repr().map_or("", |mask| mask);
        let sign_length = mask.trim_end_matches('0').len();
        let text = self.original(node);
        let number = match text.get(sign_length..) {
            Some(digits) if sign_length > 1 => {
                literal::number(&format!("-{digits}"), self.range(node))
            }
            _ => literal::number(text, self.range(node)),
        };
        number.map(ExprKind::Number)
    }

    /// Lowers the steps of a traversal. `depth` is the number of splats that they are inside.
    fn steps(
        &mut self,
        mut nodes: &[Decorated<TraversalOperator>],
        depth: usize,
    ) -> Parsed<Box<[Step]>> {
        let mut steps = Vec::with_capacity(if depth == 0 { nodes.len() } else { 0 });
        while let Some(node) = nodes.split_off_first() {
            steps.push(match node.value() {
                TraversalOperator::GetAttr(name) => Step::Attribute(normalized(name)),
                TraversalOperator::Index(key) => Step::Index(self.expression(key)?),
                TraversalOperator::LegacyIndex(index) => {
                    let number = literal::number(self.original(index), self.range(index))?;
                    Step::Index(Expr {
                        kind: ExprKind::Number(number),
                        span: self.span(index),
                    })
                }
                _ if depth == MAX_DEPTH => return Err(RawError::too_deep(self.range(node).start)),
                TraversalOperator::FullSplat(_) => {
                    Step::Splat(self.steps(std::mem::take(&mut nodes), depth + 1)?)
                }
                TraversalOperator::AttrSplat(_) => {
                    let (inside, after) = nodes.split_at(self.reach_of_dot_splat(nodes)?);
                    nodes = after;
                    Step::Splat(self.steps(inside, depth + 1)?)
                }
            });
        }
        Ok(steps.into())
    }

    /// How many of the steps after `.*` apply to each element: only those written with a dot. In
    /// `a.*.b.c[0]` that is two, and `[0]` indexes the result.
    fn reach_of_dot_splat(&self, following: &[Decorated<TraversalOperator>]) -> Parsed<usize> {
        for (count, node) in following.iter().enumerate() {
            match node.value() {
                TraversalOperator::GetAttr(_) | TraversalOperator::LegacyIndex(_) => {}
                TraversalOperator::Index(_) | TraversalOperator::FullSplat(_) => return Ok(count),
                TraversalOperator::AttrSplat(_) => {
                    let message = "one `.*` cannot stand inside another; write `[*]`";
                    return Err(RawError::invalid(self.range(node), message));
                }
            }
        }
        Ok(following.len())
    }

    fn call(&mut self, call: &edit::FuncCall) -> Parsed<Call> {
        let name = if call.name.is_namespaced() {
            let parts = call.name.namespace.iter().chain([&call.name.name]);
            normalized(
                &parts
                    .map(|part| part.as_str())
                    .collect::<Vec<_>>()
                    .join("::"),
            )
        } else {
            normalized(&call.name.name)
        };
        Ok(Call {
            name,
            arguments: self.expressions(call.args.len(), call.args.iter())?,
            expands_last: call.args.expand_final(),
        })
    }

    fn for_expression(&mut self, node: &edit::ForExpr) -> Parsed<ForExpr> {
        let intro = &node.intro;
        Ok(ForExpr {
            head: self.for_head(
                intro.key_var.as_ref(),
                &intro.value_var,
                &intro.collection_expr,
            )?,
            key: self.optional(node.key_expr.as_ref())?,
            value: self.expression(&node.value_expr)?,
            groups: node.grouping,
            condition: self.optional(node.cond.as_ref().map(|condition| &condition.expr))?,
        })
    }
}

fn binary_operator(operator: edit::BinaryOperator) -> BinaryOperator {
    match operator {
        edit::BinaryOperator::Plus => BinaryOperator::Add,
        edit::BinaryOperator::Minus => BinaryOperator::Subtract,
        edit::BinaryOperator::Mul => BinaryOperator::Multiply,
        edit::BinaryOperator::Div => BinaryOperator::Divide,
        edit::BinaryOperator::Mod => BinaryOperator::Remainder,
        edit::BinaryOperator::Eq => BinaryOperator::Equal,
        edit::BinaryOperator::NotEq => BinaryOperator::NotEqual,
        edit::BinaryOperator::Less => BinaryOperator::Less,
        edit::BinaryOperator::LessEq => BinaryOperator::LessOrEqual,
        edit::BinaryOperator::Greater => BinaryOperator::Greater,
        edit::BinaryOperator::GreaterEq => BinaryOperator::GreaterOrEqual,
        edit::BinaryOperator::And => BinaryOperator::And,
        edit::BinaryOperator::Or => BinaryOperator::Or,
    }
}
