//! Operands, and the steps and operators that follow them.

use std::ops::Range;

use super::{Newlines, Operator, Scanner};
use crate::syntax::error::{Parsed, RawError};

/// The most digits that hcl-edit is sure to take in `list.0`.
const MAX_INDEX_DIGITS: usize = 19;

impl Scanner<'_> {
    /// Consumes an expression and the space around it, and returns its range without that space.
    pub(super) fn expression(&mut self, newlines: Newlines) -> Parsed<Range<usize>> {
        self.skip(newlines)?;
        let start = self.at;
        let first_operator = self.operators.len();
        let mut open_conditionals = 0_usize;
        loop {
            let end = self.nested(|scanner| scanner.operand(newlines))?;
            match Operator::starting(self.rest()) {
                None | Some((Operator::Else, _)) if open_conditionals == 0 => {
                    self.end_chain(start..end, first_operator)?;
                    return Ok(start..end);
                }
                None => return Err(self.unfinished("the `:` of the conditional")),
                Some((operator, length)) => {
                    open_conditionals += usize::from(operator == Operator::Then);
                    open_conditionals -= usize::from(operator == Operator::Else);
                    self.operators.push((operator, self.at..self.at + length));
                    self.at += length;
                    self.skip(newlines)?;
                }
            }
        }
    }

    /// Consumes an operand and the space after it, and returns the offset at which the operand
    /// ends.
    fn operand(&mut self, newlines: Newlines) -> Parsed<usize> {
        while self.eat("!") || self.eat("-") {
            self.skip(newlines)?;
        }
        match self.rest() {
            [b'"', ..] => self.string()?,
            [b'<', b'<', ..] => self.heredoc()?,
            [b'[', ..] => self.list()?,
            [b'{', ..] => self.object()?,
            [b'(', ..] => self.parentheses()?,
            [b'0'..=b'9', ..] => _ = self.number(b'0')?,
            _ if self.at_name() => return self.variable_or_call(newlines),
            _ => return Err(self.unfinished("a value")),
        }
        self.steps(self.at, newlines)
    }

    fn variable_or_call(&mut self, newlines: Newlines) -> Parsed<usize> {
        self.name("a value")?;
        let end = self.at;
        self.skip(newlines)?;
        if !matches!(self.rest(), [b'(', ..] | [b':', b':', ..]) {
            return self.steps(end, newlines);
        }
        while self.eat("::") {
            self.skip(newlines)?;
            self.name("the name of a function")?;
            self.skip(newlines)?;
        }
        self.arguments()?;
        self.steps(self.at, newlines)
    }

    /// Consumes any `.name` or `[key]` after the value that ends at `end`, and returns the new end.
    fn steps(&mut self, mut end: usize, newlines: Newlines) -> Parsed<usize> {
        loop {
            self.skip(newlines)?;
            match self.rest() {
                [b'.', b'.', ..] => return Ok(end),
                [b'.', ..] => self.dot_step(newlines)?,
                [b'[', ..] => self.index_step()?,
                _ => return Ok(end),
            }
            end = self.at;
            self.count_values(1)?;
        }
    }

    fn dot_step(&mut self, newlines: Newlines) -> Parsed {
        self.at += 1;
        self.skip(newlines)?;
        if self.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            let index = self.number(b'1')?;
            if self.text[index.clone()].contains('.') {
                let message = "two indexes in a row need square brackets, as in `[0][1]`";
                return Err(RawError::invalid(index, message));
            }
            if index.len() > MAX_INDEX_DIGITS {
                return Err(RawError::limit(
                    index,
                    &format!("{MAX_INDEX_DIGITS} digits in an index"),
                ));
            }
        } else if !self.eat("*") {
            self.name("a name after the `.`")?;
        }
        Ok(())
    }

    fn index_step(&mut self) -> Parsed {
        let opener = self.at;
        self.at += 1;
        self.skip(Newlines::Ignored)?;
        if self.eat("*") {
            self.skip(Newlines::Ignored)?;
        } else {
            self.expression(Newlines::Ignored)?;
        }
        self.close(opener, "]", "the `]` of the index")
    }

    fn parentheses(&mut self) -> Parsed {
        let opener = self.at;
        self.at += 1;
        self.expression(Newlines::Ignored)?;
        self.close(opener, ")", "`)`")
    }

    /// Consumes a number, and masks it with `digit`.
    fn number(&mut self, digit: u8) -> Parsed<Range<usize>> {
        let mut range = self.at..self.at;
        loop {
            self.at += match self.rest() {
                [b'0'..=b'9' | b'.', ..] => 1,
                [b'e' | b'E', b'0'..=b'9', ..] => 2,
                [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => 3,
                _ => break,
            };
        }
        let text = self.text[range.start..self.at].trim_end_matches('.');
        range.end += text.len();
        if text.parse::<f64>().is_err() {
            let message = "this is not a number; an address or a version needs quotes";
            return Err(RawError::invalid(range, message));
        }
        self.at = range.end;
        self.masked[range.clone()].fill(digit);
        Ok(range)
    }

    /// The error for an expression that ends where `what` is expected.
    fn unfinished(&self, what: &str) -> RawError {
        let mut error = self.expected(what);
        if matches!(self.peek(), Some(b'\r' | b'\n')) {
            error.message += "; a value continues on the next line only inside brackets";
        }
        error
    }
}
