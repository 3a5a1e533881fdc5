//! JSON values as expressions.

use std::ops::Range;

use jsonc_parser::ast::{ObjectProp, Value};

use super::{COMMENT, Reader, range};
use crate::syntax::error::{ParseError, RawError};
use crate::syntax::fragment::Fragment;
use crate::syntax::literal::{self, normalized};
use crate::syntax::{Expr, ExprKind};

/// How the strings in a JSON value are parsed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StringMode {
    /// As literal text, in which `${` means nothing.
    Text,
    /// As templates: `"${var.x}"`.
    Templates,
    /// As expressions with no `${…}` around them, as in `"type": "list(string)"`.
    Expressions,
}

impl Reader<'_> {
    pub(super) fn expression(
        &self,
        value: &Value<'_>,
        mode: StringMode,
    ) -> Result<Expr, ParseError> {
        let kind = match value {
            Value::StringLit(string) => return self.string(&string.value, range(value), mode),
            Value::NullKeyword(_) => ExprKind::Null,
            Value::BooleanLit(boolean) => ExprKind::Bool(boolean.value),
            Value::NumberLit(number) => {
                let number = literal::number(number.value, range(value));
                ExprKind::Number(number.map_err(|error| self.locate_error(error))?)
            }
            Value::Array(array) => {
                let elements = array
                    .elements
                    .iter()
                    .map(|element| self.expression(element, mode));
                ExprKind::Tuple(elements.collect::<Result<_, _>>()?)
            }
            Value::Object(object) => {
                let items = object
                    .properties
                    .iter()
                    .map(|property| self.item(property, mode));
                ExprKind::Object(items.collect::<Result<_, _>>()?)
            }
        };
        let span = self.span(value);
        Ok(Expr { kind, span })
    }

    fn item(
        &self,
        property: &ObjectProp<'_>,
        mode: StringMode,
    ) -> Result<(Expr, Expr), ParseError> {
        let key = property.name.as_str();
        let (in_key, in_value) = match mode {
            // This object may really be a block, where `"//"` is a comment and need not be a valid
            // template.
            _ if key == COMMENT => (StringMode::Text, StringMode::Text),
            StringMode::Expressions => (StringMode::Text, mode),
            _ => (mode, mode),
        };
        Ok((
            self.string(key, range(&property.name), in_key)?,
            self.expression(&property.value, in_value)?,
        ))
    }

    /// Parses the decoded `text` of the JSON string at `extent`, which includes its quotes.
    fn string(
        &self,
        text: &str,
        extent: Range<usize>,
        mode: StringMode,
    ) -> Result<Expr, ParseError> {
        let written = &self.source.text()[extent.clone()];
        if let Some(at) = written.bytes().position(|byte| byte < b' ') {
            let message = r"a JSON string must close on its line, and write a tab as `\t`";
            return Err(
                self.locate_error(RawError::invalid(extent.start..extent.start + at, message))
            );
        }
        let fragment = || Fragment::within(self.source, text, anchors(written, text, extent.start));
        match mode {
            StringMode::Expressions => fragment().expression(),
            StringMode::Templates if text.contains("${") || text.contains("%{") => {
                fragment().template()
            }
            _ => Ok(Expr {
                kind: ExprKind::String(normalized(text)),
                span: Fragment::whole(self.source).span(extent.clone()),
            }),
        }
    }
}

/// Maps offsets in `decoded` to offsets in the file, for [`Fragment::within`]: one pair for the
/// start, and one after each escape. `written` is the string as it stands in the file, starting at
/// the offset `quote`.
fn anchors(written: &str, decoded: &str, quote: usize) -> Vec<(usize, usize)> {
    let mut anchors = vec![(0, quote + 1)];
    let mut read = 1;
    for (at, character) in decoded.char_indices() {
        let escape_length = match written.as_bytes().get(read..) {
            Some([b'\\', b'u', ..]) => r"\u0000".len() * character.len_utf16(),
            Some([b'\\', ..]) => r"\n".len(),
            _ => {
                read += character.len_utf8();
                continue;
            }
        };
        read += escape_length;
        anchors.push((at + character.len_utf8(), quote + read));
    }
    anchors
}
