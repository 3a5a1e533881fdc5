//! Terraform's built-in functions. Each family has a file with a `FUNCTIONS` table; `signature`
//! explains the rows.

#![expect(
    clippy::unnecessary_wraps,
    reason = "every function in the tables has the same type"
)]

mod call;
mod conversion;
mod csv;
mod dates;
mod document;
mod encodings;
mod files;
mod format;
mod hashes;
mod json;
mod mappings;
mod network;
mod numeric;
mod pattern;
mod regex;
mod scan;
mod selection;
mod sequences;
mod sets;
mod signature;
mod strings;
mod timestamp;
mod yaml;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use self::call::Call;
pub use self::json::decode_json;
use self::signature::Function;
use crate::call_context::CallContext;
use crate::{Eval, Marks, Shape, Type, Unknown, Value};

const TABLES: &[&[Function]] = &[
    conversion::FUNCTIONS,
    csv::FUNCTIONS,
    dates::FUNCTIONS,
    encodings::FUNCTIONS,
    files::FUNCTIONS,
    format::FUNCTIONS,
    hashes::FUNCTIONS,
    json::FUNCTIONS,
    mappings::FUNCTIONS,
    network::FUNCTIONS,
    numeric::FUNCTIONS,
    regex::FUNCTIONS,
    selection::FUNCTIONS,
    sequences::FUNCTIONS,
    sets::FUNCTIONS,
    strings::FUNCTIONS,
    yaml::FUNCTIONS,
];

/// Functions whose result differs from run to run, or from machine to machine.
const IMPURE: &[&str] = &["bcrypt", "pathexpand", "plantimestamp", "timestamp", "uuid"];

static BY_NAME: LazyLock<FxHashMap<&str, &Function>> = LazyLock::new(|| {
    let functions = TABLES.iter().copied().flatten();
    functions
        .map(|function| (function.name, function))
        .collect()
});

/// Calls the function `name`. One that cannot be evaluated here gives an unknown.
pub(crate) fn call(name: &str, arguments: &[Value], context: &dyn CallContext) -> Eval {
    let name = name.strip_prefix("core::").unwrap_or(name);
    if let Some(function) = BY_NAME.get(name) {
        let result = function.apply(arguments, context);
        return result.map_err(|fault| fault.prefixed(format_args!("`{name}`")));
    }
    let (reason, ty, shape) = if IMPURE.contains(&name) {
        (
            "gives its result only when Terraform runs",
            Type::String,
            Shape::NotNull,
        )
    } else if name.starts_with("provider::") {
        (
            "is a function that only its provider can run",
            Type::Any,
            Shape::Anything,
        )
    } else {
        (
            "is not a function that akslint evaluates",
            Type::Any,
            Shape::Anything,
        )
    };
    let marks = arguments
        .iter()
        .map(Value::deep_marks)
        .fold(Marks::NONE, |total, marks| total | marks);
    let unknown = Unknown::at(format!("`{name}` {reason}"), context.location());
    Ok(unknown
        .derive(ty, shape)
        .marked(marks)
        .written_at(context.location()))
}
