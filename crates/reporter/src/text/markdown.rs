//! Puts users' text into Markdown, where it must not format, link or mention anything.

use super::escape::{defuse_commands, inline};

/// A GitHub comment holds 65,536 characters. The rest is for a last line, and for text that the
/// user's pipeline adds.
const MAX_COMMENT_BYTES: usize = 60_000;

/// Appends `section` to `comment`, or returns `false` if a pull request comment has no room for it.
pub(crate) fn push_if_it_fits(comment: &mut String, section: &str) -> bool {
    let section = defuse_commands(section);
    let fits = comment.len() + section.len() <= MAX_COMMENT_BYTES;
    if fits {
        comment.push_str(&section);
    }
    fits
}

/// A message as Markdown. Pairs of backticks still make code, and all other markup is escaped.
pub(crate) fn prose(text: &str) -> String {
    let text = inline(text.trim());
    let parts: Vec<_> = text.split('`').collect();
    let unpaired = parts.len() % 2 == 0 || text.contains("``");
    // GitHub and GitLab link `@name` and `#1` even after a backslash, but not inside code.
    if unpaired || parts.iter().step_by(2).any(|part| would_link(part)) {
        return code(&text);
    }
    let mut result = String::with_capacity(text.len());
    for (index, part) in parts.into_iter().enumerate() {
        result += &match index {
            0 => without_list_marker(escape(part, is_markup)),
            _ if index % 2 == 0 => escape(part, is_markup),
            _ => code(part),
        };
    }
    result
}

/// `text` as code.
pub(crate) fn code(text: &str) -> String {
    let text = inline(text);
    // A pipe would end a table's cell, and not every renderer leaves tags in backticks alone.
    if text.is_empty() || text.contains(['`', '<', '|']) {
        let escaped = escape(&text, |c| c.is_ascii_punctuation());
        // No escape stops an email address from being linked, but a tag in its middle does.
        format!("<code>{}</code>", escaped.replace('@', "@</code><code>"))
    } else {
        format!("`{text}`")
    }
}

fn would_link(text: &str) -> bool {
    let mut after_sigils = text.split(['#', '!']).skip(1);
    let lowercase = text.to_ascii_lowercase();
    after_sigils.any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        || ["@", "://", "www."]
            .iter()
            .any(|sign| lowercase.contains(sign))
}

fn is_markup(c: char) -> bool {
    r"\*_[]#|~$".contains(c)
}

fn escape(text: &str, is_special: impl Fn(char) -> bool) -> String {
    let mut result = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '<' => result.push_str("&lt;"),
            '>' => result.push_str("&gt;"),
            '&' => result.push_str("&amp;"),
            c if is_special(c) => result.extend(['\\', c]),
            c => result.push(c),
        }
    }
    result
}

/// Escapes what would start a list, a rule, a heading's underline or a GitLab quick action.
fn without_list_marker(mut text: String) -> String {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let numbered = matches!(rest.split(' ').next(), Some("." | ")"));
    if numbered || text.starts_with(['-', '+', '=', '/']) {
        text.insert(text.len() - rest.len(), '\\');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_spans_survive() {
        let text = prose("set `max_count` to *9* <b> [a](b) in 10.0.0.0/24");
        let escaped = r"set `max_count` to \*9\* &lt;b&gt; \[a\](b) in 10.0.0.0/24";
        assert_eq!(text, escaped);
    }

    #[test]
    fn links_and_mentions_become_code() {
        for text in [
            "ask @all",
            "see https://a.example",
            "WWW.a.example",
            "fixes #1",
        ] {
            assert_eq!(prose(text), format!("`{text}`"));
        }
    }

    #[test]
    fn an_address_in_a_code_tag_is_split() {
        assert_eq!(code("<a@b"), r"<code>&lt;a\@</code><code>b</code>");
    }

    #[test]
    fn a_stray_backtick_opens_nothing() {
        assert_eq!(prose("a `<i>"), r"<code>a \`&lt;i&gt;</code>");
        assert_eq!(prose("`a``b`"), r"<code>\`a\`\`b\`</code>");
    }

    #[test]
    fn the_start_of_a_line_opens_nothing() {
        let lines = ["1. a", "2)", "- a", "/merge", "    a", "10.0.0.0/8"].map(prose);
        assert_eq!(
            lines,
            [r"1\. a", r"2\)", r"\- a", r"\/merge", "a", "10.0.0.0/8"]
        );
    }
}
