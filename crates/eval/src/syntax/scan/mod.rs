//! Checks native syntax, and masks the text for hcl-edit.
//!
//! hcl-edit can take exponential time to find a syntax error, and often places it on a later line,
//! so none may reach it. It also rejects or misreads some valid text. Each mask is as long as what
//! it hides, so that hcl-edit's spans still index the original:
//!
//! | Text | Mask | Otherwise hcl-edit |
//! |---|---|---|
//! | A comment, a byte order mark | spaces | rejects the mark, and a lone CR |
//! | A newline inside brackets | a space | rejects it in a `for`, a directive or after `!` |
//! | `{a = 1}` | `[a , 1]` | rejects a repeated key, joins lines, and is quadratic in the keys |
//! | A string or heredoc of plain text | `{   }` | is slow, and runs past an empty heredoc |
//! | A heredoc's delimiter at the start of a longer line | dots | ends the heredoc there |
//! | A number | `000` or `.111` | rejects or misreads `1e400`, `1.e3` and `x.01` |
//! | A long [`Chain`] of operators | `{   }` | refuses 64 conditionals or 128 operators |

mod body;
mod chain;
mod collection;
mod expression;
mod template;
mod tokens;

use std::ops::Range;

pub(super) use chain::{Chain, Chains, Operator};
use template::Terminator;
use tokens::Newlines;

use super::error::{MAX_DEPTH, Parsed, RawError};

/// The most values in one file. hcl-edit takes about 300 bytes of memory for each.
const MAX_VALUES: usize = 1_000_000;

/// Text that hcl-edit reads correctly.
pub(super) struct Masked {
    pub(super) text: String,
    /// Where `text` starts in the original.
    pub(super) start: usize,
    pub(super) chains: Chains,
}

/// The byte ranges of a file's comments and items, from which to work out what each ignore comment
/// covers.
#[derive(Default)]
pub(super) struct Layout {
    /// Every comment, in order.
    pub(super) comments: Vec<Range<usize>>,
    /// Every attribute, block, object item, list element and argument.
    pub(super) items: Vec<Range<usize>>,
}

/// A recursive-descent parser that checks the syntax and writes the masks, but builds no tree.
pub(super) struct Scanner<'a> {
    text: &'a str,
    at: usize,
    masked: Vec<u8>,
    depth: usize,
    /// The number of operands, steps and blocks so far, to compare with [`MAX_VALUES`].
    values: usize,
    /// The operators of the expressions being read, outermost first.
    operators: Vec<(Operator, Range<usize>)>,
    chains: Chains,
    layout: Option<&'a mut Layout>,
}

impl<'a> Scanner<'a> {
    /// A scanner for `text`. If `layout` is given, it is filled up to the first syntax error.
    pub(super) fn new(text: &'a str, layout: Option<&'a mut Layout>) -> Self {
        Self {
            text,
            at: 0,
            masked: text.into(),
            depth: 0,
            values: 0,
            operators: Vec::new(),
            chains: Chains::default(),
            layout,
        }
    }

    pub(super) fn file(mut self) -> Parsed<Masked> {
        if self.eat("\u{feff}") {
            self.mask_with_spaces(0..self.at);
        }
        self.body()?;
        if self.peek().is_some() {
            return Err(self.invalid("this `}` closes nothing"));
        }
        Ok(self.finish(0))
    }

    pub(super) fn standalone_expression(mut self) -> Parsed<Masked> {
        let range = self.expression(Newlines::Ignored)?;
        if self.peek().is_some() {
            return Err(self.expected("the end of the expression"));
        }
        self.masked.truncate(range.end);
        self.masked.drain(..range.start);
        Ok(self.finish(range.start))
    }

    pub(super) fn standalone_template(mut self) -> Parsed<Masked> {
        self.template(0, Terminator::None)?;
        Ok(self.finish(0))
    }

    fn finish(self, start: usize) -> Masked {
        Masked {
            // Masks hide whole characters, so this is always UTF-8.
            text: String::from_utf8(self.masked).unwrap_or_default(),
            start,
            chains: self.chains,
        }
    }

    fn nested<T>(&mut self, scan: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth > MAX_DEPTH {
            return Err(RawError::too_deep(self.at));
        }
        self.count_values(1)?;
        self.depth += 1;
        let scanned = scan(self);
        self.depth -= 1;
        scanned
    }

    fn count_values(&mut self, count: usize) -> Parsed {
        self.values += count;
        if self.values > MAX_VALUES {
            let limit = format!("{MAX_VALUES} values in a file");
            return Err(RawError::limit(self.at..self.at + 1, &limit));
        }
        Ok(())
    }

    fn note_item(&mut self, range: Range<usize>) {
        if let Some(layout) = &mut self.layout {
            layout.items.push(range);
        }
    }

    fn mask_with_spaces(&mut self, range: Range<usize>) {
        self.masked[range].fill(b' ');
    }

    /// Masks an expression of two bytes or more as `{   }`. Real objects are masked as lists, so
    /// lowering can tell that any object is this mask.
    fn mask_as_empty_object(&mut self, range: Range<usize>) {
        self.mask_with_spaces(range.clone());
        self.masked[range.start] = b'{';
        self.masked[range.end - 1] = b'}';
    }
}
