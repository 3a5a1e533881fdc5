//! Text to parse, and where it lies in its file.

use std::ops::Range;
use std::sync::Arc;

use akslint_model::SourceFile;
use hcl::edit::parser;

use super::error::{ParseError, Parsed, RawError};
use super::lower::Lowering;
use super::scan::{Layout, Masked, Scanner};
use super::{Body, Expr, Span};

/// A whole file, or the decoded contents of a JSON string in one.
pub(super) struct Fragment<'a> {
    source: &'a Arc<SourceFile>,
    text: &'a str,
    /// Pairs of an offset in `text` and the matching offset in the file, ascending. A JSON escape
    /// such as `\n` is longer in the file than in `text`, so there is a pair after each one.
    anchors: Vec<(usize, usize)>,
}

impl<'a> Fragment<'a> {
    pub(super) fn whole(source: &'a Arc<SourceFile>) -> Self {
        Self::within(source, source.text(), Vec::new())
    }

    pub(super) fn within(
        source: &'a Arc<SourceFile>,
        text: &'a str,
        anchors: Vec<(usize, usize)>,
    ) -> Self {
        Self {
            source,
            text,
            anchors,
        }
    }

    pub(super) fn text(&self) -> &'a str {
        self.text
    }

    pub(super) fn body(&self, layout: Option<&mut Layout>) -> Result<Body, ParseError> {
        let masked = Scanner::new(self.text, layout).file();
        self.lower(masked, parser::parse_body, Lowering::body)
    }

    pub(super) fn expression(&self) -> Result<Expr, ParseError> {
        let masked = Scanner::new(self.text, None).standalone_expression();
        self.lower(masked, parser::parse_expr, Lowering::expression)
    }

    pub(super) fn template(&self) -> Result<Expr, ParseError> {
        let masked = Scanner::new(self.text, None).standalone_template();
        self.lower(
            masked,
            parser::parse_template,
            Lowering::standalone_template,
        )
    }

    /// Converts a `range` of `text` to a span of the file.
    pub(super) fn span(&self, range: Range<usize>) -> Span {
        let file_offset = |offset: usize| {
            let passed = self.anchors.partition_point(|&(from, _)| from <= offset);
            let (from, to) = self.anchors[..passed].last().copied().unwrap_or_default();
            u32::try_from(to + offset - from).unwrap_or(u32::MAX)
        };
        Span {
            start: file_offset(range.start),
            end: file_offset(range.end),
        }
    }

    pub(super) fn locate_error(&self, error: RawError) -> ParseError {
        let end = self.text.ceil_char_boundary(error.range.end);
        ParseError {
            message: error.message,
            location: self.span(error.range.start..end).locate(self.source),
            is_limit: error.is_limit,
        }
    }

    fn lower<'f, Node, Lowered>(
        &'f self,
        masked: Parsed<Masked>,
        parse: fn(&str) -> Result<Node, parser::Error>,
        lower: fn(&mut Lowering<'f>, &Node) -> Parsed<Lowered>,
    ) -> Result<Lowered, ParseError> {
        masked
            .and_then(|masked| {
                let mut lowering = Lowering::new(self, masked.chains);
                let node = lowering.parse(&masked.text, masked.start.cast_signed(), parse)?;
                lower(&mut lowering, &node)
            })
            .map_err(|error| self.locate_error(error))
    }
}
