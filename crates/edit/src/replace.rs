//! Replaces a literal, and keeps the comments after it aligned as `terraform fmt` wants them.

use std::collections::BTreeMap;
use std::sync::Arc;

use akslint_model::{Edit, Literal, Location, SourceFile};

use crate::syntax::Syntax;

/// The edit that writes `value` in place of the literal at `old`.
pub(crate) fn literal(old: &Location, value: &Literal) -> Option<Edit> {
    let mut edit = Edit::new(old.clone(), value.to_string());
    edit.text = Syntax::of(old.file())?.rewrite(old, value)?;
    Some(edit)
}

/// The edits of whitespace that realign the comments beside `edits`. `terraform fmt` lines up the
/// comments at the ends of consecutive lines, one space after the longest of those lines.
pub(crate) fn realign_comments(edits: &[Edit]) -> Vec<Edit> {
    let mut growth = BTreeMap::new();
    let on_one_line = edits.iter().filter(|edit| !edit.text.contains('\n'));
    for Edit { location, text, .. } in on_one_line {
        if Syntax::of(location.file()) == Some(Syntax::Hcl) {
            let (added, removed, _) =
                growth
                    .entry((location.path(), location.line()))
                    .or_insert((0, 0, location.file()));
            *added += text.chars().count();
            *removed += location.text().chars().count();
        }
    }
    let mut spacing = Vec::new();
    for (&(path, line), &(.., file)) in &growth {
        let gap_of = |line| Gap::on(file, line);
        let before = (1..line).rev().map_while(gap_of);
        let gaps: Vec<_> = before.chain((line..).map_while(gap_of)).collect();
        let column = |width: &dyn Fn(&Gap) -> usize| gaps.iter().map(width).max().unwrap_or(0) + 1;
        let old_column = column(&|gap| gap.code_width);
        let is_aligned = |gap: &Gap| gap.code_width + gap.location.text().len() == old_column;
        if gap_of(line).is_none() || !gaps.iter().all(is_aligned) {
            continue;
        }
        let new_width = |gap: &Gap| match growth.get(&(path, gap.location.line())) {
            Some((added, removed, _)) => (gap.code_width + added).saturating_sub(*removed),
            None => gap.code_width,
        };
        let new_column = column(&new_width);
        for gap in &gaps {
            let edit = Edit::new(
                gap.location.clone(),
                " ".repeat(new_column - new_width(gap)),
            );
            if edit.text != gap.location.text() && !spacing.contains(&edit) {
                spacing.push(edit);
            }
        }
    }
    spacing
}

/// The spaces between a line's code and the comment that ends it.
struct Gap {
    location: Location,
    code_width: usize,
}

impl Gap {
    fn on(file: &Arc<SourceFile>, line: usize) -> Option<Self> {
        let range = file.line_range(line);
        let text = &file.text()[range.clone()];
        let (mut in_string, mut is_escaped) = (false, false);
        let (comment, _) = text.char_indices().find(|&(at, letter)| {
            in_string ^= letter == '"' && !is_escaped;
            is_escaped = letter == '\\' && !is_escaped;
            !in_string && (letter == '#' || text[at..].starts_with("//"))
        })?;
        let code = Some(text[..comment].trim_end()).filter(|code| !code.is_empty())?;
        Some(Self {
            location: Location::new(file, range.start + code.len()..range.start + comment),
            code_width: code.chars().count(),
        })
    }
}

#[cfg(test)]
mod tests {
    use akslint_model::FileKind;

    use super::*;

    fn with_1000_as_8(text: &str) -> String {
        let file = SourceFile::new("a.tfvars", FileKind::Values, text);
        let at = text.find("1000").unwrap();
        let mut edits =
            vec![literal(&Location::new(&file, at..at + 4), &Literal::Number(8)).unwrap()];
        edits.extend(realign_comments(&edits));
        Edit::apply_all(&edits).remove(0).1
    }

    #[test]
    fn aligned_comments_stay_aligned() {
        assert_eq!(
            with_1000_as_8("a = \"#\"  # x\nb = 1000 // y\n\nc = 1 # z\n"),
            "a = \"#\" # x\nb = 8   // y\n\nc = 1 # z\n"
        );
    }

    #[test]
    fn other_comments_are_left_alone() {
        assert_eq!(
            with_1000_as_8("a = 1 # x\nb = 1000    # y"),
            "a = 1 # x\nb = 8    # y"
        );
    }
}
