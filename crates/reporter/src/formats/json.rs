//! JSON that is safe to print into a terminal or a CI log.

use std::fmt::{self, Write};

use serde::Serialize;

use crate::text::escape::is_hidden;

/// `value`, indented. A parser gets back exactly the strings that it holds.
pub(crate) fn render(value: &impl Serialize) -> Result<String, fmt::Error> {
    let json = serde_json::to_string_pretty(value).map_err(|_| fmt::Error)?;
    // These characters occur only inside strings, where `\u` escapes mean the same. No line starts
    // with `::`, since serde_json has escaped the line breaks.
    let mut safe = String::with_capacity(json.len() + 1);
    let mut copied = 0;
    let suspects = json.match_indices(|c| c == '#' || c == '<' || (c > '~' && is_hidden(c)));
    for (at, suspect) in suspects {
        if suspect == "#" && !json[..at].ends_with('#') {
            continue;
        }
        safe.push_str(&json[copied..at]);
        for unit in suspect.encode_utf16() {
            write!(safe, "\\u{unit:04x}")?;
        }
        copied = at + suspect.len();
    }
    safe.extend([&json[copied..], "\n"]);
    Ok(safe)
}
