//! Lists, objects, arguments and `for` expressions.

use super::{Newlines, Scanner};
use crate::syntax::error::Parsed;

impl Scanner<'_> {
    pub(super) fn list(&mut self) -> Parsed {
        let opener = self.open()?;
        if self.eat_keyword("for") {
            self.for_expression(false)?;
            return self.close(opener, "]", "`if` or `]`");
        }
        self.elements(b']')?;
        self.close(opener, "]", "`,` or `]`")
    }

    pub(super) fn arguments(&mut self) -> Parsed {
        if self.peek() != Some(b'(') {
            return Err(self.expected("the function's `(`"));
        }
        let opener = self.open()?;
        self.elements(b')')?;
        if self.eat("...") {
            self.skip(Newlines::Ignored)?;
            return self.close(opener, ")", "`)` after `...`");
        }
        self.close(opener, ")", "`,` or `)`")
    }

    /// Consumes an object, and masks it as a list of its keys and values.
    pub(super) fn object(&mut self) -> Parsed {
        let opener = self.open()?;
        if self.eat_keyword("for") {
            self.for_expression(true)?;
            return self.close(opener, "}", "`if` or `}`");
        }
        while !matches!(self.peek(), None | Some(b'}')) {
            let key = self.expression(Newlines::End)?;
            if !self.eat("=") && !self.eat(":") {
                return Err(self.expected("`=` after the key"));
            }
            self.masked[self.at - 1] = b',';
            let value = self.expression(Newlines::End)?;
            self.note_item(key.start..value.end);
            let separator = self.at;
            if !self.eat(",") && !self.eat_newline() {
                break;
            }
            self.masked[separator] = b',';
            self.skip(Newlines::Ignored)?;
        }
        self.close(opener, "}", "`,`, `}` or the end of the line")?;
        self.masked[opener] = b'[';
        self.masked[self.at - 1] = b']';
        Ok(())
    }

    /// Consumes what follows `for`, up to the end of the collection.
    pub(super) fn for_head(&mut self) -> Parsed {
        self.loop_variable()?;
        if self.eat(",") {
            self.loop_variable()?;
        }
        if !self.eat_keyword("in") {
            return Err(self.expected("`in`"));
        }
        self.expression(Newlines::Ignored).map(drop)
    }

    fn loop_variable(&mut self) -> Parsed {
        self.skip(Newlines::Ignored)?;
        self.name("the name of a `for` variable")?;
        self.skip(Newlines::Ignored)
    }

    fn for_expression(&mut self, has_keys: bool) -> Parsed {
        self.for_head()?;
        self.require(":", "`:` after the collection")?;
        self.expression(Newlines::Ignored)?;
        if has_keys {
            self.require("=>", "`=>` after the key")?;
            self.expression(Newlines::Ignored)?;
            self.eat("...");
            self.skip(Newlines::Ignored)?;
        }
        if self.eat_keyword("if") {
            self.expression(Newlines::Ignored)?;
        }
        Ok(())
    }

    /// Consumes an opening bracket and the space after it, and returns the bracket's offset.
    fn open(&mut self) -> Parsed<usize> {
        let opener = self.at;
        self.at += 1;
        self.skip(Newlines::Ignored)?;
        Ok(opener)
    }

    /// Consumes comma-separated expressions up to `closer`, allowing a trailing comma.
    fn elements(&mut self, closer: u8) -> Parsed {
        while self.peek().is_some_and(|byte| byte != closer) {
            let element = self.expression(Newlines::Ignored)?;
            self.note_item(element);
            if !self.eat(",") {
                break;
            }
            self.skip(Newlines::Ignored)?;
        }
        Ok(())
    }
}
