//! Adds attributes to a block or an object, without moving any of its lines.

use akslint_model::{Edit, Literal, Location};

use crate::syntax::{Syntax, indent_at, line_end};
use crate::tree::{Container, after_trivia, braces, range};

const INDENT: &str = "  ";

/// An attribute to add.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Entry {
    /// The blocks or objects to create around it, and then its name.
    pub(crate) path: Vec<String>,
    /// Its value, as it is to be written.
    pub(crate) value: String,
}

/// The edits that add `entries` to `container`.
pub(crate) fn into(container: Container<'_>, entries: &[Entry]) -> Option<Vec<Edit>> {
    let (source, items): (_, Vec<_>) = (&container.file().source, container.items().collect());
    let (text, last) = (source.text(), items.last());
    let edit = |range, new: String| {
        Edit::new(
            Location::new(source, range),
            new.replace('\n', line_end(text)),
        )
    };
    if Syntax::of(source)? == Syntax::Json {
        return Some(vec![beside(&last?.value.span.locate(source), entries)?]);
    }
    let is_body = container.body().is_some();
    let (open, close) = match container {
        Container::File(_) => (0, text.len()),
        Container::Block(_, block) => braces(text, block),
        Container::Object(_, span, _) => (range(span).start, range(span).end - 1),
    };
    let is_file = matches!(container, Container::File(_));
    let outer = indent_at(source, open);
    let inner = if is_file {
        String::new()
    } else {
        format!("{outer}{INDENT}")
    };
    let indented = |lines: Vec<String>, indent: &str| -> String {
        let line = |line: String| {
            if line.is_empty() {
                "\n".to_owned()
            } else {
                format!("\n{indent}{line}")
            }
        };
        lines.into_iter().map(line).collect()
    };

    if !is_file && source.line_of(open) == source.line_of(close) {
        return Some(match last {
            None => vec![edit(
                open + 1..close,
                format!("{}\n{outer}", indented(lines(entries, 0, is_body), &inner)),
            )],
            Some(last) if is_body => {
                // A block on one line can have only one attribute.
                let added = indented(lines(entries, 0, true), &inner);
                vec![
                    edit(open + 1..last.start, format!("\n{inner}")),
                    edit(
                        range(last.value.span).end..close,
                        format!("\n{added}\n{outer}"),
                    ),
                ]
            }
            Some(last) => {
                let end = range(last.value.span).end;
                vec![edit(
                    end..end,
                    format!(", {}", inline(entries, 0, " = ", "")),
                )]
            }
        });
    }
    let Some(last) = last else {
        let end = source
            .line_range(source.line_of(if is_file { close } else { open }))
            .end;
        let gap = if container.body().is_some_and(|body| !body.blocks.is_empty()) {
            "\n"
        } else {
            ""
        };
        return Some(vec![edit(
            end..end,
            indented(lines(entries, 0, is_body), &inner) + gap,
        )]);
    };
    let value = range(last.value.span);
    let end = source.line_range(source.line_of(value.end - 1)).end;
    let rest = text.get(value.end..end).unwrap_or_default().trim();
    let has_comma = rest.starts_with(',');
    let rest = rest.trim_start_matches(',');
    if after_trivia(rest, 0) < rest.len() || rest.contains("/*") {
        return None;
    }
    // `terraform fmt` aligns the `=` of consecutive lines. A longer name would move them all, so it
    // goes after a blank line.
    let name = &text[last.start..value.start];
    let width = name
        .find('=')
        .filter(|_| !text[last.start..value.end].contains('\n'));
    let width = width.and_then(|at| name[..at].chars().count().checked_sub(1));
    let fits = |width: &usize| {
        entries
            .iter()
            .all(|entry| entry.path.len() > 1 || entry.path[0].len() <= *width)
    };
    let width = width.filter(fits);
    let mut added = lines(entries, width.unwrap_or(0), is_body);
    if width.is_none() || entries.iter().all(|entry| entry.path.len() > 1) {
        added.insert(0, String::new());
    }
    if has_comma {
        added
            .iter_mut()
            .filter(|line| !line.is_empty() && !line.ends_with('{'))
            .for_each(|line| line.push(','));
    }
    Some(vec![edit(
        end..end,
        indented(added, indent_at(source, last.start)),
    )])
}

/// `entries` as lines of HCL, with names padded to at least `width`. What they create around them
/// is written as blocks if `as_blocks`, and else as objects.
fn lines(entries: &[Entry], width: usize, as_blocks: bool) -> Vec<String> {
    let (own, nested) = by_name(entries, 0);
    let width = own
        .iter()
        .map(|entry| entry.path[0].len())
        .fold(width, usize::max);
    let mut all: Vec<_> = own
        .iter()
        .map(|entry| format!("{:width$} = {}", entry.path[0], entry.value))
        .collect();
    for (name, inner) in nested {
        all.extend((!all.is_empty()).then(String::new));
        all.push(format!("{name} {}{{", if as_blocks { "" } else { "= " }));
        let inner: Vec<_> = inner
            .into_iter()
            .map(|entry| Entry {
                path: entry.path[1..].to_vec(),
                ..entry
            })
            .collect();
        let indented = |line: String| {
            if line.is_empty() {
                line
            } else {
                format!("{INDENT}{line}")
            }
        };
        all.extend(lines(&inner, 0, as_blocks).into_iter().map(indented));
        all.push("}".to_owned());
    }
    all
}

/// `entries`, from `depth` on in their paths, on one line: `a = 1, b = { c = 2 }`.
fn inline(entries: &[Entry], depth: usize, equals: &str, quote: &str) -> String {
    let (own, nested) = by_name(entries, depth);
    let own = own
        .into_iter()
        .map(|entry| (&*entry.path[depth], entry.value.clone()));
    let nested = nested.into_iter().map(|(name, inner)| {
        (
            name,
            format!("{{ {} }}", inline(&inner, depth + 1, equals, quote)),
        )
    });
    let members = own
        .chain(nested)
        .map(|(name, value)| format!("{quote}{name}{quote}{equals}{value}"));
    members.collect::<Vec<_>>().join(", ")
}

/// The entries whose paths end at `depth`, and the others by their name at that depth.
fn by_name(entries: &[Entry], depth: usize) -> (Vec<&Entry>, Vec<(&str, Vec<Entry>)>) {
    let (own, deeper): (Vec<_>, Vec<_>) = entries
        .iter()
        .partition(|entry| entry.path.len() == depth + 1);
    let mut nested: Vec<(&str, Vec<Entry>)> = Vec::new();
    for entry in deeper {
        match nested
            .iter_mut()
            .find(|(name, _)| *name == entry.path[depth])
        {
            Some((_, inner)) => inner.push(entry.clone()),
            None => nested.push((&entry.path[depth], vec![entry.clone()])),
        }
    }
    (own, nested)
}

/// The edit that adds `entries` to the JSON object, YAML mapping or TOML table that has a member
/// whose value is at `sibling`.
pub(crate) fn beside(sibling: &Location, entries: &[Entry]) -> Option<Edit> {
    let (source, value) = (sibling.file(), sibling.range());
    let (text, line) = (source.text(), source.line_range(sibling.line()));
    let syntax = Syntax::of(source)?;
    let (equals, quote) = match syntax {
        Syntax::Json => (": ", "\""),
        Syntax::Yaml => (": ", ""),
        Syntax::Toml => (" = ", ""),
        _ => return None,
    };
    let before = &text[line.start..value.start];
    // In YAML, `- name: a` starts a mapping whose other keys line up with `name`.
    let indent = before[..before.find(|letter: char| !letter.is_whitespace() && letter != '-')?]
        .replace('-', " ");
    let each_on_a_line = |comma| -> String {
        let line = |entry| {
            format!(
                "{comma}{}{indent}{}",
                line_end(text),
                inline(std::slice::from_ref(entry), 0, equals, quote)
            )
        };
        entries.iter().map(line).collect()
    };
    let (at, added) = match syntax {
        _ if before.contains(['{', ',']) => (
            value.end,
            format!(", {}", inline(entries, 0, equals, quote)),
        ),
        Syntax::Json => (value.end, each_on_a_line(",")),
        _ => (source.line_range(sibling.end().0).end, each_on_a_line("")),
    };
    Some(Edit::new(Location::new(source, at..at), added))
}

/// The edit that adds `value` to a list, after its `member`.
pub(crate) fn after_member(member: &Location, value: &Literal) -> Option<Edit> {
    let (source, old) = (member.file(), member.range());
    let (text, line) = (source.text(), source.line_range(member.line()));
    let (syntax, before) = (Syntax::of(source)?, &text[line.start..old.start]);
    let new = syntax.rewrite(member, value)?;
    let (at, added) = match before.trim() {
        "-" if syntax == Syntax::Yaml => (line.end, format!("{}{before}{new}", line_end(text))),
        "" if text[old.end..].starts_with(',') && syntax == Syntax::Hcl => {
            (line.end, format!("{}{before}{new},", line_end(text)))
        }
        "" if syntax != Syntax::Hcl => (old.end, format!(",{}{before}{new}", line_end(text))),
        start if start.is_empty() || start.ends_with(['[', ',']) => (old.end, format!(", {new}")),
        _ => return None,
    };
    Some(Edit::new(Location::new(source, at..at), added))
}

#[cfg(test)]
mod tests {
    use akslint_eval::syntax::parse_file;
    use akslint_model::{FileKind, SourceFile};

    use super::*;

    fn entries(paths: &str) -> Vec<Entry> {
        let entry = |path: &str| Entry {
            path: path.split('.').map(str::to_owned).collect(),
            value: "1".into(),
        };
        paths.split(' ').map(entry).collect()
    }

    #[test]
    fn attributes_are_added_as_terraform_fmt_would_lay_them_out() {
        for (old, paths, new) in [
            (
                "b {\n  long = 0 # c\n}",
                "a",
                "b {\n  long = 0 # c\n  a    = 1\n}",
            ),
            (
                "b {\n  a = 0\n}",
                "long x",
                "b {\n  a = 0\n\n  long = 1\n  x    = 1\n}",
            ),
            (
                "b {\r\n  a = 0\r\n}",
                "u.s",
                "b {\r\n  a = 0\r\n\r\n  u {\r\n    s = 1\r\n  }\r\n}",
            ),
            ("b { a = 0 }", "x", "b {\n  a = 0\n\n  x = 1\n}"),
            ("b {}", "x", "b {\n  x = 1\n}"),
            (
                "o = { a = 0 }",
                "x u.s",
                "o = { a = 0, x = 1, u = { s = 1 } }",
            ),
            ("o = {\n  a = 0,\n}", "x", "o = {\n  a = 0,\n  x = 1,\n}"),
            ("a = [\n  0\n]", "x", "a = [\n  0\n]\n\nx = 1"),
        ] {
            let file = parse_file(SourceFile::new("a.tf", FileKind::Configuration, old)).unwrap();
            let innermost = Container::File(&file).descendants().last().unwrap();
            let edits = into(innermost, &entries(paths)).unwrap();
            assert_eq!(Edit::apply_all(&edits)[0].1, new);
        }
    }

    #[test]
    fn members_are_added_beside_another_in_data_files() {
        for (path, old, new) in [
            (
                "a.json",
                "{\n  \"a\": 0\n}",
                "{\n  \"a\": 0,\n  \"x\": 1\n}",
            ),
            ("a.json", "{\"a\": 0}", "{\"a\": 0, \"x\": 1}"),
            (
                "a.yaml",
                "p:\n  - a: 0 # c\n",
                "p:\n  - a: 0 # c\n    x: 1\n",
            ),
            ("a.yaml", "p: {a: 0}", "p: {a: 0, x: 1}"),
            ("a.toml", "v = { a = 0 }", "v = { a = 0, x = 1 }"),
            ("a.toml", "[v]\na = 0\n", "[v]\na = 0\nx = 1\n"),
        ] {
            let (file, at) = (
                SourceFile::new(path, FileKind::Values, old),
                old.find('0').unwrap(),
            );
            let edit = beside(&Location::new(&file, at..at + 1), &entries("x")).unwrap();
            assert_eq!(Edit::apply_all(&[edit])[0].1, new);
        }
    }
}
