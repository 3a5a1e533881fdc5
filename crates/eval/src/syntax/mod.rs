//! Parses HCL, in native syntax or JSON, into a compact tree.
//!
//! Native syntax takes three steps:
//!
//! 1. `scan` finds any syntax error, and masks whatever hcl-edit would reject, misread or be slow
//!    on. A mask has the length of the text that it replaces, so offsets do not change.
//! 2. hcl-edit parses the masked text.
//! 3. `lower` turns hcl-edit's tree into this module's. It reads names, strings and numbers from
//!    the original text.

mod decode;
mod error;
mod fragment;
mod ignores;
mod json;
mod literal;
mod lower;
mod scan;
mod tree;

use std::sync::Arc;

use akslint_model::{Location, SourceFile};

pub use decode::{DecodeError, decode};
pub use error::ParseError;
use fragment::Fragment;
pub(crate) use json::STRICT_JSON;
pub use json::{parse_json_configuration, parse_json_terragrunt, parse_json_values};
pub use tree::{
    Attribute, BinaryOperator, Block, Body, Call, Expr, ExprKind, File, ForExpr, ForHead, Span,
    Step, TemplatePart, UnaryOperator,
};

/// Parses a file in native syntax: `.tf`, `.tofu`, `.tfvars` or `terragrunt.hcl`.
pub fn parse_file(source: Arc<SourceFile>) -> Result<File, ParseError> {
    refuse_bare_carriage_returns(&source)?;
    let mut layout = ignores::contains_marker(source.text()).then(scan::Layout::default);
    let body = Fragment::whole(&source).body(layout.as_mut())?;
    let ignores = layout.map(|layout| ignores::find(&source, layout));
    Ok(File {
        body,
        ignores: ignores.unwrap_or_default(),
        source,
    })
}

/// Rejects a file whose only line breaks are CRs. Terraform reads it as one line, so a comment at
/// its top would silently hide everything in it.
fn refuse_bare_carriage_returns(source: &Arc<SourceFile>) -> Result<(), ParseError> {
    let text = source.text().trim_end();
    let Some(at) = (!text.contains('\n')).then(|| text.find('\r')).flatten() else {
        return Ok(());
    };
    Err(ParseError {
        message: "a line break of CR alone is not allowed; save the file with LF or CRLF".into(),
        location: Location::new(source, at..at + 1),
        is_limit: false,
    })
}

/// Parses the whole text as one expression, as for `--var`.
pub fn parse_expression(source: &Arc<SourceFile>) -> Result<Expr, ParseError> {
    Fragment::whole(source).expression()
}

/// Parses the whole text as a template, as for `templatefile`. A lone `${…}` gives its expression.
pub fn parse_template(source: &Arc<SourceFile>) -> Result<Expr, ParseError> {
    Fragment::whole(source).template()
}
