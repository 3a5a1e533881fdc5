//! Rebuilds the long chains of operators that the scanner extracted. hcl-edit parses `a + b * c` as
//! the list `[a , b , c]`, and precedence is applied here.

use std::iter::Peekable;
use std::ops::Range;
use std::vec;

use hcl::edit::parser;

use super::Lowering;
use crate::syntax::error::{Parsed, RawError};
use crate::syntax::scan::{Chain, Operator};
use crate::syntax::{BinaryOperator, Expr, ExprKind, Span};

/// An expression, and its span including any parentheses around it.
type Operand = (Expr, Span);

impl Lowering<'_> {
    pub(super) fn chain(&mut self, chain: Chain, range: Range<usize>) -> Parsed<Expr> {
        let outer_shift = self.shift;
        // The list's `[` stands one byte before the chain.
        let list = self.parse(
            &chain.operands,
            range.start.cast_signed() - 1,
            parser::parse_expr,
        )?;
        let operands = list.as_array().into_iter().flatten();
        let operands = operands.map(|node| Ok((self.expression(node)?, self.span(node))));
        let mut operator_parser = PrecedenceParser {
            operands: operands.collect::<Parsed<Vec<_>>>()?.into_iter(),
            operators: chain.operators.into_iter().peekable(),
        };
        self.shift = outer_shift;
        let grouped = operator_parser
            .conditional()
            .map(|(expression, _)| expression);
        grouped.ok_or_else(|| RawError::invalid(range, "an operator has no operand"))
    }
}

/// Builds a tree from a flat list of operands and operators, by precedence climbing.
struct PrecedenceParser {
    operands: vec::IntoIter<Operand>,
    operators: Peekable<vec::IntoIter<Operator>>,
}

impl PrecedenceParser {
    fn conditional(&mut self) -> Option<Operand> {
        let (condition, first) = self.binary(0)?;
        if self.operators.next_if_eq(&Operator::Then).is_none() {
            return Some((condition, first));
        }
        let (if_true, _) = self.conditional()?;
        self.operators.next_if_eq(&Operator::Else)?;
        let (if_false, last) = self.conditional()?;
        let kind = ExprKind::Conditional(Box::new([condition, if_true, if_false]));
        Some(spanning(kind, first, last))
    }

    /// Parses operands for as long as the operators between them have a precedence above `floor`.
    fn binary(&mut self, floor: u8) -> Option<Operand> {
        let mut left = self.operands.next()?;
        while let Some(&Operator::Binary(operator)) = self.operators.peek()
            && precedence(operator) > floor
        {
            self.operators.next();
            let (right, last) = self.binary(precedence(operator))?;
            let kind = ExprKind::Binary(operator, Box::new([left.0, right]));
            left = spanning(kind, left.1, last);
        }
        Some(left)
    }
}

fn spanning(kind: ExprKind, first: Span, last: Span) -> Operand {
    let span = Span {
        start: first.start,
        end: last.end,
    };
    (Expr { kind, span }, span)
}

fn precedence(operator: BinaryOperator) -> u8 {
    use BinaryOperator as Op;
    match operator {
        Op::Or => 1,
        Op::And => 2,
        Op::Equal | Op::NotEqual => 3,
        Op::Less | Op::LessOrEqual | Op::Greater | Op::GreaterOrEqual => 4,
        Op::Add | Op::Subtract => 5,
        Op::Multiply | Op::Divide | Op::Remainder => 6,
    }
}
