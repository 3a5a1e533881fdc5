//! Reads `.tf.json` and `.tfvars.json` into the same tree as native syntax.

mod blocks;
mod schema;
mod values;

use std::ops::Range;
use std::sync::Arc;

use akslint_model::{IgnoreComment, SourceFile};
use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, ParseOptions};

use self::schema::Schema;
use super::error::{ParseError, RawError};
use super::fragment::Fragment;
use super::{File, Span, ignores};

/// The key that marks a comment in HCL's JSON syntax: `"//": "a comment"`.
const COMMENT: &str = "//";

pub(crate) const STRICT_JSON: ParseOptions = ParseOptions {
    allow_comments: false,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// Parses a `.tf.json` file.
///
/// In JSON, a nested block and an object attribute look the same, and only the provider's schema
/// tells them apart. So a nested object is read as an attribute, unless Terraform itself defines a
/// block of that name, its key is repeated, or it holds a `dynamic` block.
pub fn parse_json_configuration(source: Arc<SourceFile>) -> Result<File, ParseError> {
    parse(source, Schema::Configuration)
}

/// Parses a `terragrunt.hcl.json` file. `include`, whose label is optional, stays an attribute.
pub fn parse_json_terragrunt(source: Arc<SourceFile>) -> Result<File, ParseError> {
    parse(source, Schema::Terragrunt)
}

/// Parses a `.tfvars.json` file: one attribute for each key, with no templates.
pub fn parse_json_values(source: Arc<SourceFile>) -> Result<File, ParseError> {
    parse(source, Schema::Literals)
}

fn parse(source: Arc<SourceFile>, schema: Schema) -> Result<File, ParseError> {
    let reader = Reader { source: &source };
    let root = reader.root()?;
    let body = reader.body(&reader.properties(&root)?, schema, 0)?;
    let mut ignores = Vec::new();
    if ignores::contains_marker(source.text()) {
        reader.find_ignores(&root, 0, &mut ignores);
    }
    Ok(File {
        source,
        body,
        ignores,
    })
}

/// Converts the JSON of one file into the syntax tree.
struct Reader<'a> {
    source: &'a Arc<SourceFile>,
}

impl<'a> Reader<'a> {
    fn root(&self) -> Result<Value<'a>, ParseError> {
        let parsed = jsonc_parser::parse_to_ast(
            self.source.text(),
            &CollectOptions::default(),
            &STRICT_JSON,
        );
        let error = match parsed.map(|parsed| parsed.value) {
            Ok(Some(root)) => return Ok(root),
            Ok(None) => RawError::invalid(0..0, "the file is empty; JSON needs at least `{}`"),
            Err(error) => match error.kind() {
                ParseErrorKind::NestingDepthExceeded => {
                    RawError::limit(range(&error.range()), "512 levels of nesting")
                }
                // jsonc-parser's message would quote the string, which may be a secret.
                ParseErrorKind::String(_) => RawError::invalid(
                    range(&error.range()),
                    "this JSON string has a bad escape or no closing `\"`",
                ),
                kind => {
                    let cause = kind.to_string().to_lowercase();
                    RawError::invalid(range(&error.range()), format!("this is not JSON: {cause}"))
                }
            },
        };
        Err(self.locate_error(error))
    }

    /// Collects the ignore comments in `value`, at any depth. A comment directly inside `value`
    /// covers the range from `start`, where its key begins, to the end of `value`.
    fn find_ignores(&self, value: &Value<'_>, start: usize, found: &mut Vec<IgnoreComment>) {
        match value {
            Value::Object(object) => {
                for property in &object.properties {
                    if let (COMMENT, Value::StringLit(text)) =
                        (property.name.as_str(), &property.value)
                    {
                        let covers = || start..value.end();
                        found.extend(ignores::parse_comment(
                            self.source,
                            &text.value,
                            range(property),
                            covers,
                        ));
                    }
                    self.find_ignores(&property.value, property.start(), found);
                }
            }
            Value::Array(array) => {
                for element in &array.elements {
                    self.find_ignores(element, element.start(), found);
                }
            }
            _ => {}
        }
    }

    fn span(&self, node: &impl Ranged) -> Span {
        Fragment::whole(self.source).span(range(node))
    }

    fn locate_error(&self, error: RawError) -> ParseError {
        Fragment::whole(self.source).locate_error(error)
    }
}

fn range(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}
