//! The syntax tree: only what evaluation needs, with byte spans into the original text.

use std::sync::Arc;

use akslint_model::sort::StableSort;
use akslint_model::{IgnoreComment, Location, SourceFile};

use crate::{Number, Text};

/// A byte range of the file that a node belongs to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

impl Span {
    /// This range of `file`.
    pub fn locate(self, file: &Arc<SourceFile>) -> Location {
        Location::new(file, self.start as usize..self.end as usize)
    }
}

/// A parsed file.
#[derive(Debug)]
pub struct File {
    /// Its name and text.
    pub source: Arc<SourceFile>,
    /// Its top level.
    pub body: Body,
    /// Its ignore comments.
    pub ignores: Vec<IgnoreComment>,
}

/// The contents of a file or block, in source order.
#[derive(Debug, Default)]
pub struct Body {
    /// The attributes, whose names are distinct.
    pub attributes: Box<[Attribute]>,
    /// The nested blocks.
    pub blocks: Box<[Block]>,
    /// Indexes into `attributes`, sorted by name for binary search. Empty if there are few enough
    /// attributes to search linearly.
    by_name: Box<[usize]>,
}

impl Body {
    /// A body of `attributes`, whose names are distinct, and `blocks`.
    pub fn new(attributes: Vec<Attribute>, blocks: Vec<Block>) -> Self {
        const FEW: usize = 32;
        let indexed = if attributes.len() > FEW {
            attributes.len()
        } else {
            0
        };
        let mut by_name: Box<[_]> = (0..indexed).collect();
        by_name.stable_sort_by_key(|&at| &attributes[at].name);
        let (attributes, blocks) = (attributes.into(), blocks.into());
        Self {
            attributes,
            blocks,
            by_name,
        }
    }

    /// The attribute called `name`.
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        if self.by_name.is_empty() {
            return self.attributes.iter().find(|found| &*found.name == name);
        }
        let found = self
            .by_name
            .binary_search_by_key(&name, |&at| &self.attributes[at].name);
        found
            .ok()
            .map(|index| &self.attributes[self.by_name[index]])
    }

    /// The blocks of one `kind`.
    pub fn blocks_of(&self, kind: &str) -> impl Iterator<Item = &Block> {
        self.blocks.iter().filter(move |block| &*block.kind == kind)
    }
}

/// `name = value`
#[derive(Debug)]
pub struct Attribute {
    /// The name.
    pub name: Text,
    /// From the name to the end of the value.
    pub span: Span,
    /// The value.
    pub value: Expr,
}

/// `kind "label" { body }`
#[derive(Debug)]
pub struct Block {
    /// The keyword.
    pub kind: Text,
    /// The labels.
    pub labels: Box<[Text]>,
    /// The keyword and the labels.
    pub header: Span,
    /// The contents.
    pub body: Body,
}

/// An expression.
#[derive(Debug)]
pub struct Expr {
    /// What it is.
    pub kind: ExprKind,
    /// Where it is.
    pub span: Span,
}

/// The forms of an expression. Parentheses and a lone `"${…}"` leave no node.
#[derive(Debug)]
pub enum ExprKind {
    /// `null`
    Null,
    /// `true` or `false`
    Bool(bool),
    /// A number.
    Number(Number),
    /// A string with no interpolation, or a bare object key; decoded and in NFC.
    String(Text),
    /// A string with interpolations or directives.
    Template(Box<[TemplatePart]>),
    /// `[a, b]`
    Tuple(Box<[Expr]>),
    /// `{ key = value }`. A key may repeat, and the last one wins.
    Object(Box<[(Expr, Expr)]>),
    /// A bare name.
    Variable(Text),
    /// An expression followed by at least one step, as in `var.pools["a"].name`.
    Traversal(Box<Expr>, Box<[Step]>),
    /// A function call.
    Call(Box<Call>),
    /// `-a` or `!a`
    Unary(UnaryOperator, Box<Expr>),
    /// `a + b` and the like.
    Binary(BinaryOperator, Box<[Expr; 2]>),
    /// The condition, the true result and the false result.
    Conditional(Box<[Expr; 3]>),
    /// `[for …]` or `{for …}`
    For(Box<ForExpr>),
}

/// One step of a traversal.
#[derive(Debug)]
pub enum Step {
    /// `.name`
    Attribute(Text),
    /// `[key]` or `.0`
    Index(Expr),
    /// `[*]` or `.*`, with the steps that apply to each member.
    Splat(Box<[Step]>),
}

/// A function call.
#[derive(Debug)]
pub struct Call {
    /// The name, with any namespace: `provider::time::rfc3339_parse`.
    pub name: Text,
    /// The arguments.
    pub arguments: Box<[Expr]>,
    /// Whether the last argument is followed by `...`.
    pub expands_last: bool,
}

/// `for key, value in collection`
#[derive(Debug)]
pub struct ForHead {
    /// The name of the key, if there is one.
    pub key: Option<Text>,
    /// The name of the value.
    pub value: Text,
    /// What is iterated.
    pub collection: Expr,
}

/// A `for` expression.
#[derive(Debug)]
pub struct ForExpr {
    /// What is iterated, and under which names.
    pub head: ForHead,
    /// The result's key, if the result is an object.
    pub key: Option<Expr>,
    /// The result's value.
    pub value: Expr,
    /// Whether values with one key are grouped, by `...`.
    pub groups: bool,
    /// The `if` clause.
    pub condition: Option<Expr>,
}

/// A piece of a template. Escapes, `~` markers and heredoc indents are already applied.
#[derive(Debug)]
pub enum TemplatePart {
    /// Literal text.
    Literal(Text),
    /// `${…}`
    Interpolation(Expr),
    /// `%{if …}`, with the parts for true and for false.
    If(Expr, Box<[TemplatePart]>, Box<[TemplatePart]>),
    /// `%{for …}`, with the parts to repeat.
    For(Box<ForHead>, Box<[TemplatePart]>),
}

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    /// `-`
    Negate,
    /// `!`
    Not,
}

/// An operator with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    /// `+`
    Add,
    /// `-`
    Subtract,
    /// `*`
    Multiply,
    /// `/`
    Divide,
    /// `%`
    Remainder,
    /// `==`
    Equal,
    /// `!=`
    NotEqual,
    /// `<`
    Less,
    /// `<=`
    LessOrEqual,
    /// `>`
    Greater,
    /// `>=`
    GreaterOrEqual,
    /// `&&`
    And,
    /// `||`
    Or,
}
