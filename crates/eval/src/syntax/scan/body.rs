//! Attributes and blocks.

use super::template::Terminator;
use super::{Newlines, Scanner};
use crate::syntax::error::{Parsed, RawError};

const ITEM: &str = "the name of an argument or block";

impl Scanner<'_> {
    /// Consumes attributes and blocks, up to a `}` or the end of the text.
    pub(super) fn body(&mut self) -> Parsed {
        loop {
            self.skip(Newlines::End)?;
            if self.eat_newline() {
                continue;
            }
            if matches!(self.peek(), None | Some(b'}')) {
                return Ok(());
            }
            let start = self.at;
            self.name(ITEM)?;
            self.skip(Newlines::End)?;
            let end = if self.eat("=") {
                self.expression(Newlines::End)?.end
            } else {
                self.nested(Self::block)?;
                self.at
            };
            self.note_item(start..end);
            self.skip(Newlines::End)?;
            if !self.eat_newline() && self.peek().is_some() {
                return Err(self.expected("the end of the line"));
            }
        }
    }

    /// Consumes a block's labels and body, after its keyword.
    fn block(&mut self) -> Parsed {
        let mut next = "`=` or a block";
        while self.peek() != Some(b'{') {
            self.label(next)?;
            self.skip(Newlines::End)?;
            next = "a label or the block's `{` (an argument needs `=` after its name)";
        }
        let opener = self.at;
        self.at += 1;
        self.skip(Newlines::End)?;
        if self.eat_newline() {
            self.body()?;
        } else if self.at_name() {
            self.name(ITEM)?;
            self.skip(Newlines::End)?;
            self.require("=", "`=` (a block on one line holds one argument)")?;
            self.expression(Newlines::End)?;
        }
        self.close(opener, "}", "`}` (a block on one line holds one argument)")
    }

    fn label(&mut self, what: &str) -> Parsed {
        let start = self.at;
        if !self.eat("\"") {
            self.name(what)?;
        } else if !self.template(start, Terminator::Quotes)? {
            let message = "a label cannot hold `${` or `%{` (an argument needs `=` after its name)";
            return Err(RawError::invalid(start..self.at, message));
        }
        Ok(())
    }
}
