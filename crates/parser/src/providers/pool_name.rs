//! Pool names with a random suffix, which lets Terraform create a new pool before it destroys the
//! old one.

use std::sync::LazyLock;

use akslint_azure::Node;
use akslint_eval::{Part, Value};
use akslint_model::Setting;
use regex::Regex;

use super::node::ValueNode;

/// Matches the suffix of a template such as `"${var.name}${substr(md5(uuid()), 0, 4)}"`.
static RANDOM_SUFFIX: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#"\$\{substr\((?:md5|sha[0-9]+|uuid)\(.*\), *0, *([0-9]+)\)\}"$"#).ok()
});

/// The name without its random suffix, and the length of the suffix.
pub(super) fn read(name: &ValueNode<'_, '_>) -> (Setting<String>, usize) {
    match name.value().and_then(split) {
        Some((stem, length)) => (name.with(Some(stem)).label(), length),
        None => (name.label(), 0),
    }
}

/// The known start of `name`, and how many characters follow it.
fn split(name: &Value) -> Option<(Value, usize)> {
    let [Part::Known(stem), Part::Hole(_)] = name.as_unknown()?.parts() else {
        return None;
    };
    let end = RANDOM_SUFFIX.as_ref()?.captures(name.location()?.text())?;
    Some((name.recast(Value::from(&**stem)), end[1].parse().ok()?))
}
