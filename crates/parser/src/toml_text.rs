//! Values as advice writes them for `akslint.toml`.

use toml_writer::{ToTomlValue, TomlStringBuilder};

/// `text` as a TOML string on one line.
pub(crate) fn quoted(text: &str) -> String {
    let builder = TomlStringBuilder::new(text);
    let plain = builder.as_basic_pretty().or_else(|| builder.as_literal());
    plain.unwrap_or_else(|| builder.as_basic()).to_toml_value()
}
