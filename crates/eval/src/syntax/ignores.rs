//! `akslint-ignore` comments, and what each covers.

use std::ops::Range;
use std::sync::Arc;

use akslint_model::sort::StableSort;
use akslint_model::{IgnoreComment, Location, SourceFile};

use super::scan::Layout;

const MARKER: &str = "akslint-ignore";

/// Whether `text` holds the marker, in any letter case.
pub(super) fn contains_marker(text: &str) -> bool {
    // `k` is the marker's rarest letter.
    memchr::memchr2_iter(b'k', b'K', text.as_bytes())
        .filter_map(|at| text.get(at.checked_sub(1)?..))
        .any(|rest| without_prefix(rest, MARKER).is_some())
}

/// The ignore comments of a file in native syntax.
pub(super) fn find(source: &Arc<SourceFile>, mut layout: Layout) -> Vec<IgnoreComment> {
    let text = source.text();
    layout.items.stable_sort_by_key(|item| item.start);
    let mut ignores = Vec::new();
    // Cache the last line's range. Many comments may apply to one line that holds many items, which
    // would otherwise take quadratic time.
    let mut last_covered = (0, 0..0);
    let are_adjacent =
        |a: &Range<usize>, b: &Range<usize>| text[a.end..b.start].trim_start().is_empty();
    for adjacent in layout.comments.chunk_by(are_adjacent) {
        let code_before = text[..adjacent[0].start].trim_end().len().checked_sub(1);
        let code_after = text.len() - text[adjacent[adjacent.len() - 1].end..].trim_start().len();
        for comment in adjacent {
            let covers = || {
                let own_line = source.line_of(comment.start);
                let follows_code = code_before.is_some_and(|at| source.line_of(at) == own_line);
                let line = if follows_code {
                    own_line
                } else {
                    source.line_of(code_after)
                };
                if last_covered.0 != line {
                    last_covered = (
                        line,
                        extend_over_items(source.line_range(line), &layout.items),
                    );
                }
                last_covered.1.clone()
            };
            let written = text[comment.clone()].trim_end();
            let range = comment.start..comment.start + written.len();
            ignores.extend(parse_comment(source, written, range, covers));
        }
    }
    ignores
}

/// Extends the range of `line` to the end of the `items` that start on it, so that a comment above
/// a block covers the whole block.
fn extend_over_items(line: Range<usize>, items: &[Range<usize>]) -> Range<usize> {
    let first = items.partition_point(|item| item.start < line.start);
    let on_line = items[first..]
        .iter()
        .take_while(|item| item.start < line.end);
    line.start..on_line.map(|item| item.end).fold(line.end, usize::max)
}

/// Parses `comment`, which is at `range`, if it is an ignore comment. `covers` gives the range that
/// it applies to, unless it is an `akslint-ignore-file`.
pub(super) fn parse_comment(
    source: &Arc<SourceFile>,
    comment: &str,
    range: Range<usize>,
    covers: impl FnOnce() -> Range<usize>,
) -> Option<IgnoreComment> {
    let words = comment.trim_start_matches(|character: char| {
        character.is_whitespace() || "#/*".contains(character)
    });
    let after_marker = without_prefix(words, MARKER)?;
    let after_file = without_prefix(after_marker, "-file");
    let rest = after_file.unwrap_or(after_marker);
    if rest.starts_with(|character: char| character.is_alphanumeric() || character == '-') {
        return None;
    }
    let covers = after_file.map_or_else(covers, |_| 0..source.text().len());
    Some(IgnoreComment::new(
        Location::new(source, range),
        rule_names(rest),
        Location::new(source, covers),
    ))
}

/// The names in `: rule-a, rule-b # reason`.
fn rule_names(text: &str) -> Vec<String> {
    let before_reason = text.split(['#', '/']).next().unwrap_or_default();
    before_reason
        .split(|character: char| character.is_whitespace() || ":,*".contains(character))
        .filter(|name| !name.is_empty())
        .map(str::to_lowercase)
        .collect()
}

fn without_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix).then_some(rest)
}
