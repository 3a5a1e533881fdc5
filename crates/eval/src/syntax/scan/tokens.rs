//! Spaces, comments, names and punctuation, and the errors when they are missing.

use std::ops::Range;

use hcl::edit::Ident;

use super::Scanner;
use crate::syntax::error::{Parsed, RawError};

/// What a newline means in the current context.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Newlines {
    /// It ends an attribute or an object item.
    End,
    /// It is whitespace, as inside brackets.
    Ignored,
}

impl<'a> Scanner<'a> {
    pub(super) fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    #[inline]
    pub(super) fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token.as_bytes());
        if found {
            self.at += token.len();
        }
        found
    }

    pub(super) fn eat_newline(&mut self) -> bool {
        self.eat("\n") || self.eat("\r\n")
    }

    pub(super) fn eat_keyword(&mut self, keyword: &str) -> bool {
        let next = self.rest().get(keyword.len());
        !next.is_some_and(|&byte| continues_name(byte)) && self.eat(keyword)
    }

    /// Consumes spaces and comments, and newlines if they are ignored.
    #[inline]
    pub(super) fn skip(&mut self, newlines: Newlines) -> Parsed {
        match self.peek() {
            Some(..=b' ' | b'#' | b'/') => self.skip_more(newlines),
            _ => Ok(()),
        }
    }

    fn skip_more(&mut self, newlines: Newlines) -> Parsed {
        loop {
            match self.rest() {
                rest @ [b' ' | b'\t', ..] => {
                    self.at += 1 + rest[1..].iter().take_while(|&&byte| byte == b' ').count();
                }
                [b'\n', ..] | [b'\r', b'\n', ..] if newlines == Newlines::Ignored => {
                    self.masked[self.at] = b' ';
                    self.at += 1;
                }
                line @ ([b'#', ..] | [b'/', b'/', ..]) => {
                    self.comment(memchr::memchr(b'\n', line).unwrap_or(line.len()));
                }
                [b'/', b'*', inside @ ..] => match memchr::memmem::find(inside, b"*/") {
                    Some(length) => self.comment(length + "/**/".len()),
                    None => return Err(self.invalid("this comment has no closing `*/`")),
                },
                _ => return Ok(()),
            }
        }
    }

    fn comment(&mut self, length: usize) {
        let range = self.at..self.at + length;
        self.at = range.end;
        self.mask_with_spaces(range.clone());
        if let Some(layout) = &mut self.layout {
            layout.comments.push(range);
        }
    }

    pub(super) fn at_name(&self) -> bool {
        self.peek()
            .is_some_and(|byte| continues_name(byte) && !matches!(byte, b'0'..=b'9' | b'-'))
    }

    /// Consumes an identifier. If there is none, the error says that `what` was expected.
    pub(super) fn name(&mut self, what: &str) -> Parsed<&'a str> {
        if !self.at_name() {
            return Err(self.expected(what));
        }
        let length = self
            .rest()
            .iter()
            .take_while(|&&byte| continues_name(byte))
            .count();
        let name = &self.text[self.at..self.at + length];
        if !name.is_ascii() && Ident::try_new(name).is_err() {
            self.at += name.bytes().take_while(u8::is_ascii).count();
            return Err(self.invalid(
                "this character is not allowed here; it may be a curly quote or a no-break space",
            ));
        }
        self.at += length;
        Ok(name)
    }

    pub(super) fn require(&mut self, token: &str, what: &str) -> Parsed {
        if self.eat(token) {
            Ok(())
        } else {
            Err(self.expected(what))
        }
    }

    /// Consumes the `closer` of the bracket at the offset `opener`. If something else comes next,
    /// the error says that `what` was expected.
    pub(super) fn close(&mut self, opener: usize, closer: &str, what: &str) -> Parsed {
        if self.peek().is_none() {
            return Err(unclosed(opener..opener + 1, closer));
        }
        self.require(closer, what)
    }

    pub(super) fn invalid(&self, message: impl Into<String>) -> RawError {
        RawError::invalid(self.at..self.at + 1, message)
    }

    #[cold]
    pub(super) fn expected(&self, what: &str) -> RawError {
        let found = match self.rest() {
            [] => "the end of the text".into(),
            [b'\n', ..] | [b'\r', b'\n', ..] => "the end of the line".into(),
            [b'\'', ..] => "`'`; strings take double quotes".into(),
            [b'$', b'{', ..] => "`${`, which belongs only inside a string".into(),
            [b'"', ..] => "a string".into(),
            [b'0'..=b'9', ..] => "a number".into(),
            [b'_' | b'a'..=b'z' | b'A'..=b'Z', ..] => "a name".into(),
            [byte, ..] if byte.is_ascii_punctuation() => format!("`{}`", char::from(*byte)),
            _ => "a character that is not allowed here".into(),
        };
        self.invalid(format!("expected {what}, found {found}"))
    }
}

pub(super) fn unclosed(opener: Range<usize>, closer: &str) -> RawError {
    RawError::invalid(opener, format!("this has no closing `{closer}`"))
}

/// Whether `byte` may be part of a name. Bytes beyond ASCII are checked once the name is whole.
fn continues_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | 0x80..)
}
