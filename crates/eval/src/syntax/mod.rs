//! Reads HCL and its JSON form into a compact tree.

mod tree;

pub use tree::{
    Attribute, BinaryOperator, Block, Body, Call, Expr, ExprKind, File, ForExpr, ForHead, Span,
    Step, TemplatePart, UnaryOperator,
};
