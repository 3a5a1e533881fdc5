//! `jsondecode` and `jsonencode`.

use std::fmt::Write;
use std::mem::discriminant;
use std::sync::Arc;

use akslint_model::SourceFile;
use jsonc_parser::ast::Value as Json;
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{CollectOptions, parse_to_ast};

use super::call::{Call, invalid};
use super::document::Document;
use super::signature::{ANY, Function, STRING, function};
use crate::syntax::STRICT_JSON;
use crate::value::{check_length, normalized};
use crate::{Eval, Fault, Kind, Limit, Members, Number, Shape, Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function(
        "jsondecode",
        &[STRING.allow_unknown()],
        ANY.nullable(),
        jsondecode,
    ),
    function(
        "jsonencode",
        &[ANY.nullable().allow_unknown().instance_as_object()],
        STRING,
        jsonencode,
    ),
];

/// Decodes a JSON file as `jsondecode` does. Each member is located where it is written in the
/// file.
pub fn decode_json(file: &Arc<SourceFile>) -> Eval {
    decode(Document {
        text: file.text(),
        file: Some(file),
    })
}

fn jsondecode(call: &Call<'_>) -> Eval {
    if let Some(value) = call[0].encoded() {
        call.context.spend(value.weight())?;
        return Ok(round_trip(value).taken_from(&call[0]));
    }
    if let Some(unknown) = call[0].as_unknown() {
        return Ok(unknown.derive(Type::Any, Shape::Anything));
    }
    call.context.spend(call[0].weight())?;
    match decode(Document::of(&call[0])) {
        // Terraform turns a lone surrogate such as `\ud800` into U+FFFD, but jsonc-parser rejects
        // it. So this error may not be one in Terraform.
        Err(Fault::Invalid(reason)) if call.text(0).to_ascii_lowercase().contains("\\ud") => {
            Ok(call.unknown_because(reason, Type::Any))
        }
        decoded => Ok(decoded?.taken_from(&call[0])),
    }
}

/// `jsondecode(jsonencode(value))`, keeping unknowns and origins. Lists and sets become tuples,
/// maps become objects, and nulls lose their type.
fn round_trip(value: &Value) -> Value {
    let members = || value.taken_members().map(|member| round_trip(&member));
    value.recast(match (value.kind(), value.as_mapping()) {
        (Kind::Null(_), _) => Value::null(),
        (Kind::Tuple(_) | Kind::List(_) | Kind::Set(_), _) => Value::tuple(members().collect()),
        (_, Some(named)) => Value::object(named.keys().cloned().zip(members()).collect()),
        _ => return value.clone(),
    })
}

fn decode(document: Document<'_>) -> Eval {
    let parse = |text| parse_to_ast(text, &CollectOptions::default(), &STRICT_JSON);
    let parsed = parse(document.text).or_else(|error| {
        // Terraform ignores trailing text if it starts with a closing bracket, as in `{"a": 1}}`.
        match document.text.split_at_checked(error.range().start) {
            Some((value, rest)) if rest.starts_with([']', '}']) => parse(value).map_err(|_| error),
            _ => Err(error),
        }
    });
    match parsed.map_err(|error| fault(&error))?.value {
        Some(json) => lower(&json, document),
        None => invalid("the JSON is empty"),
    }
}

fn fault(error: &ParseError) -> Fault {
    match error.kind() {
        ParseErrorKind::NestingDepthExceeded => Limit::Depth.into(),
        _ => Fault::invalid(format!(
            "the JSON is malformed on its line {}",
            error.line_display()
        )),
    }
}

fn lower(json: &Json<'_>, document: Document<'_>) -> Eval {
    let range = json.start()..json.end();
    let value = match json {
        Json::NullKeyword(_) => Value::null(),
        Json::BooleanLit(flag) => flag.value.into(),
        Json::NumberLit(number) => Number::try_parse(number.value)?.into(),
        Json::StringLit(_) if document.text[range.clone()].bytes().any(|byte| byte < b' ') => {
            return invalid("a JSON string holds a raw control character");
        }
        Json::StringLit(string) => Value::from(&*string.value),
        Json::Array(array) => {
            let members = array.elements.iter().map(|member| lower(member, document));
            Value::tuple(members.collect::<Eval<_>>()?)
        }
        Json::Object(object) => {
            let mut members = Members::new();
            for property in &object.properties {
                let member = lower(&property.value, document)?;
                let kind = discriminant(member.kind());
                let earlier = members.insert(normalized(property.name.as_str()).into(), member);
                if earlier.is_some_and(|earlier| {
                    !earlier.is_null() && discriminant(earlier.kind()) != kind
                }) {
                    return invalid("a JSON key is repeated with a value of another type");
                }
            }
            Value::object(members)
        }
    };
    Ok(document.locate(value, range))
}

fn jsonencode(call: &Call<'_>) -> Eval {
    let text = if call[0].is_wholly_known() {
        call.context.spend(call[0].weight())?;
        encode(&call[0])?.into()
    } else {
        call.unknown_from(&call[0], Type::String)
    };
    Ok(text.encoding(call[0].clone()))
}

/// The JSON of a wholly known value, byte for byte as Terraform writes it.
pub(super) fn encode(value: &Value) -> Eval<String> {
    let mut json = String::new();
    write_value(value, &mut json)?;
    Ok(json)
}

fn write_value(value: &Value, json: &mut String) -> Eval<()> {
    match value.kind() {
        Kind::Null(_) => json.push_str("null"),
        Kind::Bool(flag) => json.push_str(&flag.to_string()),
        Kind::Number(number) if number.is_infinite() => return invalid("JSON has no infinity"),
        Kind::Number(number) => json.push_str(&number.to_string()),
        Kind::String(text) => write_string(text, json),
        _ => {
            let mut names = value.as_mapping().map(Members::keys);
            let [open, close] = if names.is_some() {
                ['{', '}']
            } else {
                ['[', ']']
            };
            json.push(open);
            for (index, member) in value.members().enumerate() {
                json.extend((index > 0).then_some(','));
                if let Some(name) = names.as_mut().and_then(Iterator::next) {
                    write_string(name, json);
                    json.push(':');
                }
                write_value(member, json)?;
            }
            json.push(close);
        }
    }
    check_length(json.len())
}

fn write_string(text: &str, json: &mut String) {
    json.push('"');
    for character in text.chars() {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => json.extend(character.escape_default()),
            '\u{8}' => json.push_str("\\b"),
            '\u{c}' => json.push_str("\\f"),
            ..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                let _infallible = write!(json, "\\u{:04x}", u32::from(character));
            }
            _ => json.push(character),
        }
    }
    json.push('"');
}
