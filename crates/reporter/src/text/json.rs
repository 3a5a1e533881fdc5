//! JSON that is safe to print into a terminal or a CI log.

use std::fmt::{self, Write};

use serde::Serialize;

use crate::text::escape::is_hidden;

/// `value`, indented. A parser gets back exactly the strings that it holds.
pub(crate) fn render(value: &impl Serialize) -> Result<String, fmt::Error> {
    let json = serde_json::to_string_pretty(value).map_err(|_| fmt::Error)?;
    // Escape `<`, hidden characters, and the second `#` of `##vso[`. They can occur only inside
    // strings, where `\u0023` means the same as `#`. No line can start with `::`, since serde_json
    // has escaped the line breaks in strings.
    let mut safe = String::with_capacity(json.len() + 1);
    let mut copied = 0;
    let candidates = json.match_indices(|c| c == '#' || c == '<' || (c > '~' && is_hidden(c)));
    for (at, candidate) in candidates {
        if candidate == "#" && !json[..at].ends_with('#') {
            continue;
        }
        safe.push_str(&json[copied..at]);
        for unit in candidate.encode_utf16() {
            write!(safe, "\\u{unit:04x}")?;
        }
        copied = at + candidate.len();
    }
    safe.extend([&json[copied..], "\n"]);
    Ok(safe)
}
