//! Helpers for parsing the small languages that functions take: formats, patterns and durations.

/// Moves `rest` past `expected`, if that comes next.
pub(super) fn take(rest: &mut &str, expected: char) -> bool {
    rest.strip_prefix(expected)
        .map(|after| *rest = after)
        .is_some()
}

/// Moves `rest` past its first character, and returns that.
pub(super) fn take_any(rest: &mut &str) -> Option<char> {
    rest.chars().next().filter(|&first| take(rest, first))
}

/// Moves `rest` past the characters that pass `test`, and returns them.
pub(super) fn take_while<'a>(rest: &mut &'a str, test: impl Fn(char) -> bool) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_at(
        rest.find(|character| !test(character))
            .unwrap_or(rest.len()),
    );
    taken
}

/// Moves `rest` past the closing `quote`, and returns the text before it. A doubled quote is an
/// escaped one.
pub(super) fn take_quoted(rest: &mut &str, quote: char) -> Option<String> {
    let mut text = String::new();
    loop {
        let piece;
        (piece, *rest) = rest.split_once(quote)?;
        text.push_str(piece);
        if !take(rest, quote) {
            return Some(text);
        }
        text.push(quote);
    }
}
