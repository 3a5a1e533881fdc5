//! Operators, and runs of them that are too long for hcl-edit.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Scanner;
use crate::syntax::BinaryOperator;
use crate::syntax::error::{Parsed, RawError};

/// A chain with this many operators is extracted and parsed separately. The number is far below
/// hcl-edit's limits, because hcl-edit adds up the lengths of nested chains.
const LONG_CHAIN: usize = 16;
/// Each operator may add a level to the tree, which is walked and dropped by recursion.
const MAX_OPERATORS: usize = 2_000;
/// How many bytes of an extracted chain count as one value towards `MAX_VALUES`. hcl-edit takes
/// about as long on either.
const BYTES_PER_VALUE: usize = 64;

/// What stands between two operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::syntax) enum Operator {
    Binary(BinaryOperator),
    /// The `?` of a conditional.
    Then,
    /// The `:` of a conditional.
    Else,
}

impl Operator {
    /// The operator at the start of `text`, and its length.
    pub(super) fn starting(text: &[u8]) -> Option<(Self, usize)> {
        let (operator, length) = match text {
            [b'?', ..] => return Some((Self::Then, 1)),
            [b':', ..] => return Some((Self::Else, 1)),
            [b'=', b'=', ..] => (BinaryOperator::Equal, 2),
            [b'!', b'=', ..] => (BinaryOperator::NotEqual, 2),
            [b'<', b'=', ..] => (BinaryOperator::LessOrEqual, 2),
            [b'>', b'=', ..] => (BinaryOperator::GreaterOrEqual, 2),
            [b'&', b'&', ..] => (BinaryOperator::And, 2),
            [b'|', b'|', ..] => (BinaryOperator::Or, 2),
            [b'<', ..] => (BinaryOperator::Less, 1),
            [b'>', ..] => (BinaryOperator::Greater, 1),
            [b'+', ..] => (BinaryOperator::Add, 1),
            [b'-', ..] => (BinaryOperator::Subtract, 1),
            [b'*', ..] => (BinaryOperator::Multiply, 1),
            [b'/', ..] => (BinaryOperator::Divide, 1),
            [b'%', ..] => (BinaryOperator::Remainder, 1),
            _ => return None,
        };
        Some((Self::Binary(operator), length))
    }
}

/// An expression with many operators, which is parsed by itself as a list of its operands.
pub(in crate::syntax) struct Chain {
    /// The masked expression in square brackets, with commas for its operators.
    pub(in crate::syntax) operands: String,
    pub(in crate::syntax) operators: Vec<Operator>,
}

/// The chains that were extracted from a text, by their byte range in it.
pub(in crate::syntax) type Chains = FxHashMap<Range<usize>, Chain>;

impl Scanner<'_> {
    /// Finishes the expression at `range`, whose operators are `self.operators[first..]`. If there
    /// are many, it is extracted as a [`Chain`].
    pub(super) fn end_chain(&mut self, range: Range<usize>, first: usize) -> Parsed {
        match self.operators.len() - first {
            ..LONG_CHAIN => self.operators.truncate(first),
            LONG_CHAIN..=MAX_OPERATORS => {
                // The bytes of a nested chain are copied and parsed again for each enclosing chain.
                self.count_values(range.len() / BYTES_PER_VALUE)?;
                self.extract_chain(range, first);
            }
            _ => {
                let limit = format!("{MAX_OPERATORS} operators in one expression");
                return Err(RawError::limit(range, &limit));
            }
        }
        Ok(())
    }

    fn extract_chain(&mut self, range: Range<usize>, first: usize) {
        let mut operators = Vec::new();
        for (operator, operator_range) in self.operators.split_off(first) {
            self.mask_with_spaces(operator_range.clone());
            self.masked[operator_range.start] = b',';
            operators.push(operator);
        }
        let operands = format!("[{}]", String::from_utf8_lossy(&self.masked[range.clone()]));
        self.mask_as_empty_object(range.clone());
        self.chains.insert(
            range,
            Chain {
                operands,
                operators,
            },
        );
    }
}
