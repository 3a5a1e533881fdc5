//! Turns hcl-edit's tree of the masked text into our tree of the original.

mod chain;
mod expression;
mod template;

use std::ops::Range;

use hcl::edit::structure::{self, BlockLabel, Structure};
use hcl::edit::{Span as Spanned, parser};

use super::error::{Parsed, RawError};
use super::fragment::Fragment;
use super::literal::normalized;
use super::scan::Chains;
use super::{Attribute, Block, Body, Span};

/// The state of converting hcl-edit's tree of one [`Fragment`].
pub(super) struct Lowering<'a> {
    fragment: &'a Fragment<'a>,
    chains: Chains,
    /// Added to an offset in hcl-edit's input, this gives the offset in the fragment.
    shift: isize,
}

impl<'a> Lowering<'a> {
    pub(super) fn new(fragment: &'a Fragment<'a>, chains: Chains) -> Self {
        Self {
            fragment,
            chains,
            shift: 0,
        }
    }

    /// Parses `masked` with hcl-edit, and sets `shift` so that the spans of the result can be
    /// mapped back. `start` is the offset of `masked` in the fragment.
    pub(super) fn parse<Node>(
        &mut self,
        masked: &str,
        start: isize,
        parse: fn(&str) -> Result<Node, parser::Error>,
    ) -> Parsed<Node> {
        self.shift = start;
        parse(masked)
            .map_err(|error| RawError::from_hcl(&error, self.offset(error.location().offset())))
    }

    pub(super) fn body(&mut self, body: &structure::Body) -> Parsed<Body> {
        let items = || (0..body.len()).filter_map(|index| body.get(index));
        let block_count = items().filter(|item| item.is_block()).count();
        let mut blocks = Vec::with_capacity(block_count);
        let mut attributes = Vec::with_capacity(body.len() - block_count);
        for item in items() {
            match item {
                Structure::Attribute(attribute) => attributes.push(self.attribute(attribute)?),
                Structure::Block(block) => blocks.push(self.block(block)?),
            }
        }
        Ok(Body::new(attributes, blocks))
    }

    fn attribute(&mut self, attribute: &structure::Attribute) -> Parsed<Attribute> {
        Ok(Attribute {
            name: normalized(&attribute.key),
            span: self.span(attribute),
            value: self.expression(&attribute.value)?,
        })
    }

    fn block(&mut self, block: &structure::Block) -> Parsed<Block> {
        let mut header = self.span(&block.ident);
        if let Some(last) = block.labels.last() {
            header.end = self.span(last).end;
        }
        let labels = block.labels.iter().map(BlockLabel::as_str);
        Ok(Block {
            kind: normalized(&block.ident),
            labels: labels.map(normalized).collect(),
            header,
            body: self.body(&block.body)?,
        })
    }

    fn offset(&self, offset: usize) -> usize {
        offset.saturating_add_signed(self.shift)
    }

    /// Where `node` is in the fragment.
    fn range(&self, node: &impl Spanned) -> Range<usize> {
        let range = node.span().unwrap_or_default();
        self.offset(range.start)..self.offset(range.end)
    }

    /// Where `node` is in the file.
    fn span(&self, node: &impl Spanned) -> Span {
        self.fragment.span(self.range(node))
    }

    /// The original, unmasked text of `node`.
    fn original(&self, node: &impl Spanned) -> &'a str {
        self.fragment
            .text()
            .get(self.range(node))
            .unwrap_or_default()
    }
}
