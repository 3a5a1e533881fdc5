//! Cuts a line of values down to one value and its key, since the rest may be secret.

use std::borrow::Cow;

/// It bounds how much of a very long line is scanned.
const MAX_KEY_BYTES: usize = 200;

/// What may be shown before, of and after `value`, which starts at byte `start` of `line`.
///
/// For the `3` in `p = { pw = "x", n = 3 }` that is `p = { … n = `, `3` and ` }`.
pub(super) fn isolate<'a>(
    line: &'a str,
    start: usize,
    value: &'a str,
) -> (Cow<'a, str>, &'a str, &'a str) {
    let value = without_members(value);
    let after = line.get(start + value.len()..).unwrap_or_default();
    let is_bare = after.len() <= MAX_KEY_BYTES && after.chars().all(is_punctuation);
    let after = if is_bare { after } else { " …" };
    (keys(&line[..start]), value, after)
}

/// Whether a line of code has a string, a number of four digits or more, or the word `sensitive`.
pub(super) fn may_have_secret(line: &str) -> bool {
    let is_long_number = |word: &str| word.len() > 3 && word.starts_with(char::is_numeric);
    let mut words = line.split(|c: char| !c.is_alphanumeric() && c != '_');
    line.contains('"') || words.any(|word| word == "sensitive" || is_long_number(word))
}

/// Whether a line of code may set more than one value, as an object on one line does.
pub(super) fn may_have_other_values(line: &str) -> bool {
    let is_member = |text: &str| {
        let (key, value) = text.split_at(key_length(text));
        key.contains(['=', ':']) && !value.starts_with(['=', '>'])
    };
    line.split(',').skip(1).any(is_member)
}

/// `value` without the members of any object in it: `{ pw = "x" }` gives `{`.
pub(super) fn without_members(value: &str) -> &str {
    let value = match value.trim_end().split_once('\n') {
        // A YAML mapping has no brace, and starts with its first member.
        Some((first_line, _)) => &first_line[..key_length(first_line)],
        None => value,
    };
    let end = value.find('{').map_or(value.len(), |brace| brace + 1);
    value[..end].trim_end()
}

/// The key that opens the line and the key just before the value, with `…` for what lies between.
fn keys(before: &str) -> Cow<'_, str> {
    let first = key_length(&before[..before.floor_char_boundary(MAX_KEY_BYTES)]);
    let (opening, rest) = before.split_at(first);
    if rest.is_empty() {
        return before.into();
    }
    let near = &rest[rest.ceil_char_boundary(rest.len().saturating_sub(MAX_KEY_BYTES))..];
    let member = near.rfind([',', '{']).map_or(near, |at| &near[at + 1..]);
    let is_key = key_length(member) == member.len();
    if is_key && member.len() == rest.len() {
        return before.into();
    }
    let key = if is_key { member.trim_start() } else { "" };
    format!("{opening}… {key}").into()
}

/// The bytes of the `key = ` or `"key": ` that `text` starts with, and of the brackets around it.
fn key_length(text: &str) -> usize {
    let start = text.trim_start_matches(|c| is_punctuation(c) || c == '-');
    let is_name = |c: char| c.is_alphanumeric() || "_-.\"".contains(c);
    let after_name = start.trim_start_matches(is_name);
    let quotes = start[..start.len() - after_name.len()].matches('"').count();
    // A separator inside a string, as in `"user:password"`, ends no key.
    let rest = match after_name.trim_start().strip_prefix(['=', ':']) {
        Some(value) if quotes.is_multiple_of(2) => value.trim_start_matches(is_punctuation),
        _ => start,
    };
    text.len() - rest.len()
}

fn is_punctuation(c: char) -> bool {
    c.is_whitespace() || "[]{},".contains(c)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The line as shown when the value between `«` and `»` is marked.
    fn isolated(line: &str) -> String {
        let range = line.find('«').unwrap()..line.find('»').unwrap() - '«'.len_utf8();
        let line = line.replace(['«', '»'], "");
        let first_line = line.lines().next().unwrap();
        let (before, value, after) = isolate(first_line, range.start, &line[range]);
        format!("{before}{value}{after}")
    }

    #[test]
    fn a_line_with_one_value_is_whole() {
        for line in [
            "  max_pods = «300»",
            r#"cidrs = [«"10.0.0.0/24"»]"#,
            r#"  "nodes": «3»,"#,
            "  - size: «big»",
            "pool = { nodes = «3» }",
            r#"    «"10.0.0.0/24"»,"#,
        ] {
            assert_eq!(isolated(line), line.replace(['«', '»'], ""));
        }
    }

    #[test]
    fn lines_that_may_hold_secrets_are_recognised() {
        for (line, secret, others) in [
            ("pin = sensitive(12)", true, false),
            ("pin = 1234", true, false),
            ("max_pods = 110", false, false),
            ("size = var.d4s_v5", false, false),
            (r#"p = { pw = "x", n = 3 }"#, true, true),
            (r#"{"pw": "x", "n": 3}"#, true, true),
            ("n = max(a, b == c ? d : e)", false, false),
            ("m = { for k, v in var.m : k => v }", false, false),
        ] {
            assert_eq!(
                (may_have_secret(line), may_have_other_values(line)),
                (secret, others),
                "{line}"
            );
        }
    }

    #[test]
    fn neighbours_are_left_out() {
        for (line, expected) in [
            (r#"{"pw":"x","n":«3»,"key":"x"}"#, r#"{"pw":… "n":3 …"#),
            (r#"p = { pw = "x", n = «3» }"#, "p = { … n = 3 }"),
            (r#"l = ["x", «"b"», "x"]"#, r#"l = [… "b" …"#),
            (r#"["user:x", «"b"»]"#, r#"[… "b"]"#),
            ("n = «3» # password: x", "n = 3 …"),
            (r#"n = true ? "x" : «3»"#, "n = … 3"),
            (r#"p = «{ pw = "x" }»"#, "p = { …"),
            ("p = «{\n  pw = 1\n}»", "p = {"),
            ("- «pw: x\n  n: 3»", "- pw: …"),
        ] {
            assert_eq!(isolated(line), expected);
        }
    }
}
