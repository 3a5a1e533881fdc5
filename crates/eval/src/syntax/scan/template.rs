//! Strings, heredocs, and the interpolations and directives in them.

use std::ops::Range;

use super::tokens::unclosed;
use super::{Newlines, Scanner};
use crate::syntax::error::{Parsed, RawError};
use crate::syntax::literal;

/// What ends a template.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Terminator<'a> {
    Quotes,
    /// A line that holds only this delimiter.
    Heredoc(&'a str),
    /// The end of the text.
    None,
}

/// The keyword and range of an `%{ if }`, `%{ else }` or `%{ for }` that is not closed yet.
type OpenDirective<'a> = (&'a str, Range<usize>);

impl<'a> Scanner<'a> {
    pub(super) fn string(&mut self) -> Parsed {
        let start = self.at;
        self.at += 1;
        if self.template(start, Terminator::Quotes)? {
            self.mask_as_empty_object(start..self.at);
        }
        Ok(())
    }

    pub(super) fn heredoc(&mut self) -> Parsed {
        let start = self.at;
        self.at += "<<".len();
        self.eat("-");
        let delimiter = self.name("a heredoc's delimiter, such as `EOT`")?;
        if !self.eat_newline() {
            return Err(self.invalid("nothing may follow a heredoc's delimiter, not even a space"));
        }
        if self.template(start, Terminator::Heredoc(delimiter))? {
            self.mask_as_empty_object(start..self.at);
        }
        let line_end = self.text[self.at..].find(['\r', '\n']);
        let trailing = self.at..line_end.map_or(self.text.len(), |length| self.at + length);
        self.at = trailing.end;
        self.mask_with_spaces(trailing);
        Ok(())
    }

    /// Consumes the rest of the template that opens at `start`. Returns whether it is plain text,
    /// with no `${…}` or `%{…}`.
    pub(super) fn template(&mut self, start: usize, terminator: Terminator<'_>) -> Parsed<bool> {
        let quoted = terminator == Terminator::Quotes;
        let mut is_plain = true;
        let mut open = Vec::new();
        let mut ended = self.ends_heredoc(terminator);
        while !ended {
            let is_text = |byte: &&u8| !matches!(byte, b'"' | b'\\' | b'$' | b'%' | b'\r' | b'\n');
            self.at += self.rest().iter().take_while(is_text).count();
            match self.rest() {
                [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => self.at += 3,
                [b'$' | b'%', b'{', ..] => {
                    is_plain = false;
                    self.sequence(&mut open)?;
                }
                [b'"', ..] if quoted => ended = self.eat("\""),
                [b'\\', ..] if quoted => self.escape()?,
                [] | [b'\r' | b'\n', ..] if quoted => {
                    let message = "this string has no closing `\"` on its line";
                    return Err(RawError::invalid(start..self.at, message));
                }
                [] if terminator == Terminator::None => break,
                [] => {
                    let message = "this heredoc has no line that holds only its delimiter";
                    return Err(RawError::invalid(start..start + "<<".len(), message));
                }
                [b'\r', next, ..] if *next != b'\n' && terminator != Terminator::None => {
                    return Err(self.invalid("a carriage return must be followed by a newline"));
                }
                [byte, ..] => {
                    self.at += 1;
                    ended = *byte == b'\n' && self.ends_heredoc(terminator);
                }
            }
        }
        match open.pop() {
            Some(("for", range)) => Err(unclosed(range, "%{ endfor }")),
            Some((_, range)) => Err(unclosed(range, "%{ endif }")),
            None => Ok(is_plain),
        }
    }

    /// Called at the start of a line. If the line holds only the heredoc's delimiter, consumes that
    /// and returns true.
    fn ends_heredoc(&mut self, terminator: Terminator<'_>) -> bool {
        let Terminator::Heredoc(delimiter) = terminator else {
            return false;
        };
        let line = self.text[self.at..].split('\n').next().unwrap_or_default();
        let Some(after) = line.trim_start().strip_prefix(delimiter) else {
            return false;
        };
        let end = self.at + line.len() - after.len();
        let is_alone = after.trim().is_empty();
        if is_alone {
            // hcl-edit takes only ASCII spaces for an indent.
            self.mask_with_spaces(self.at..end - delimiter.len());
            self.at = end;
        } else {
            self.masked[end - delimiter.len()..end].fill(b'.');
        }
        is_alone
    }

    fn escape(&mut self) -> Parsed {
        let Some((_, length)) = literal::escape(&self.text[self.at..]) else {
            return Err(self.invalid(r"this escape is not valid; write `\\` for a backslash"));
        };
        self.at += length;
        Ok(())
    }

    /// Consumes `${…}` or `%{…}`.
    fn sequence(&mut self, open: &mut Vec<OpenDirective<'a>>) -> Parsed {
        let start = self.at;
        let is_directive = self.peek() == Some(b'%');
        self.at += "${".len();
        self.eat("~");
        if is_directive {
            self.directive(start, open)?;
        } else {
            self.expression(Newlines::Ignored)?;
        }
        if self.eat("~}") {
            return Ok(());
        }
        self.close(start + 1, "}", "`}`")
    }

    fn directive(&mut self, start: usize, open: &mut Vec<OpenDirective<'a>>) -> Parsed {
        const KEYWORDS: &str = "`if`, `else`, `endif`, `for` or `endfor`";
        self.skip(Newlines::Ignored)?;
        let keyword = self.name(KEYWORDS)?;
        let range = start..self.at;
        match keyword {
            "if" => _ = self.expression(Newlines::Ignored)?,
            "for" => self.for_head()?,
            "else" | "endif" | "endfor" => {
                let opening = open.pop().map_or("", |(opening, _)| opening);
                let pair = (opening, keyword);
                if !matches!(
                    pair,
                    ("if", "else") | ("if" | "else", "endif") | ("for", "endfor")
                ) {
                    let message =
                        format!("this `{keyword}` does not match the directive before it");
                    return Err(RawError::invalid(range, message));
                }
            }
            _ => {
                let message = format!("expected {KEYWORDS}; write `%%{{` for a literal `%{{`");
                return Err(RawError::invalid(range, message));
            }
        }
        if !keyword.starts_with("end") {
            open.push((keyword, range));
        }
        self.skip(Newlines::Ignored)
    }
}
