//! The output of `akslint fix`: what it changes, as a list or as a diff.

use std::fmt::{self, Write};

use akslint_model::sort::StableSort;
use akslint_model::text::{counted, listed};
use akslint_model::{Effect, Fix, Severity, SourceFile};
use imara_diff::{Algorithm, Diff, InternedInput};

use crate::describe::finding::scope;
use crate::describe::location::display_location;
use crate::text::escape::{escape_hidden, inline, inline_owned};
use crate::text::page::Page;
use crate::text::paint::{Palette, Tone};
use crate::text::terminal::Terminal;

/// Words in a line that may hold a secret. Such a line is left out of a diff's context.
const SECRET_WORDS: [&str; 9] = [
    "cert",
    "connection",
    "credential",
    "key",
    "pass",
    "pw",
    "sas",
    "secret",
    "token",
];

/// Writes what a [`Fix`] changes. It never looks at the environment or the terminal.
#[derive(Clone, Copy, Debug, Default)]
pub struct FixReporter {
    terminal: Terminal,
}

impl FixReporter {
    /// A reporter without colour, 100 columns wide.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether [`Self::render`] uses ANSI colours.
    pub fn color(mut self, color: bool) -> Self {
        self.terminal.palette = Palette::new(color);
        self
    }

    /// The columns that [`Self::render`] fills, kept between 40 and 1,000.
    pub fn width(mut self, width: usize) -> Self {
        self.terminal.set_width(width);
        self
    }

    /// Each remedy that is applied, and then a summary that says how to fix more.
    pub fn render(&self, fix: &Fix) -> String {
        let mut page = Page::new(self.terminal);
        // Writing to a `String` cannot fail.
        write_changes(&mut page, fix).ok();
        page.finish()
    }

    /// The changes as a unified diff.
    pub fn diff(&self, fix: &Fix) -> String {
        let mut out = String::new();
        for [old, new] in &fix.files {
            write_diff(&mut out, old, new).ok();
        }
        out
    }
}

fn write_changes(page: &mut Page, fix: &Fix) -> fmt::Result {
    for (finding, remedy) in &fix.applied {
        let effect = remedy
            .effect
            .map(|effect| format!(" ({effect})"))
            .unwrap_or_default();
        let text = format!("{}{effect}", inline(&remedy.message));
        page.paragraph(
            (Tone::Advice, &format!("fix[{}]:", inline(&finding.rule))),
            (Tone::Strong, &text),
        )?;
        page.paragraph(
            (Tone::Faint, "    in:"),
            (Tone::Plain, &scope(finding, &finding.root, inline_owned)),
        )?;
        for edit in remedy
            .edits
            .iter()
            .filter(|edit| !edit.text.trim().is_empty())
        {
            page.paragraph(
                (Tone::Faint, "    at:"),
                (Tone::Plain, &display_location(&edit.location)),
            )?;
        }
        writeln!(page)?;
    }
    let left: Vec<_> = fix
        .after
        .findings
        .iter()
        .filter(|finding| finding.severity > Severity::Note)
        .collect();
    let mut summary = match fix.applied.len() as u64 {
        0 => "Nothing to change".to_owned(),
        fixes => format!(
            "{} in {}",
            counted(fixes, "fix"),
            counted(fix.files.len() as u64, "file")
        ),
    };
    if !left.is_empty() {
        write!(summary, "; {} left", counted(left.len() as u64, "finding"))?;
    }
    let remedies = left
        .iter()
        .flat_map(|finding| &finding.remedies)
        .filter(|remedy| !remedy.edits.is_empty());
    let mut effects: Vec<_> = remedies
        .filter_map(|remedy| remedy.effect)
        .filter(|&effect| effect > Effect::Safe)
        .collect();
    effects.stable_sort();
    effects.dedup();
    if !effects.is_empty() {
        let flags = effects.iter().map(|effect| format!("`--allow {effect}`"));
        write!(summary, "; {} would fix more", listed(flags, "or"))?;
    }
    writeln!(page, "{summary}")
}

fn write_diff(out: &mut String, old: &SourceFile, new: &SourceFile) -> fmt::Result {
    let [before, after] =
        [old, new].map(|file| file.text().split_inclusive('\n').collect::<Vec<_>>());
    let diff = Diff::compute(
        Algorithm::Histogram,
        &InternedInput::new(old.text(), new.text()),
    );
    let hunks = diff.hunks().map(|hunk| {
        [hunk.before, hunk.after].map(|lines| lines.start as usize..lines.end as usize)
    });
    let hunks: Vec<_> = hunks.collect();
    writeln!(out, "--- a/{0}\n+++ b/{0}", inline(old.path()))?;
    let may_show = |line: usize| before.get(line).is_some_and(|line| !may_be_secret(line));
    // Hunks whose lines of context would touch are written as one.
    for group in
        hunks.chunk_by(|a, b| b[0].start - a[0].end <= 2 && (a[0].end..b[0].start).all(may_show))
    {
        let (first, last) = (&group[0], &group[group.len() - 1]);
        let above = usize::from(first[0].start.checked_sub(1).is_some_and(may_show));
        let below = usize::from(may_show(last[0].end));
        let [removed, added] = [0, 1].map(|side| {
            let (start, end) = (first[side].start - above, last[side].end + below);
            format!("{},{}", start + usize::from(end > start), end - start)
        });
        writeln!(out, "@@ -{removed} +{added} @@")?;
        let mut shown = first[0].start - above;
        for [old, new] in group {
            write_lines(out, ' ', &before[shown..old.start])?;
            write_lines(out, '-', &before[old.clone()])?;
            write_lines(out, '+', &after[new.clone()])?;
            shown = old.end;
        }
        write_lines(out, ' ', &before[shown..shown + below])?;
    }
    Ok(())
}

fn write_lines(out: &mut String, sign: char, lines: &[&str]) -> fmt::Result {
    for line in lines {
        let text = line.trim_end_matches(['\r', '\n']);
        let parts: Vec<_> = text.split('\t').map(escape_hidden).collect();
        let end = if line.ends_with('\n') {
            &line[text.len()..]
        } else {
            "\n\\ No newline at end of file\n"
        };
        write!(out, "{sign}{}{end}", parts.join("\t"))?;
    }
    Ok(())
}

/// Whether `line` has a string that its name, or its look, suggests is a secret.
fn may_be_secret(line: &str) -> bool {
    let lower = line.to_ascii_lowercase();
    let is_random =
        |word: &str| word.len() >= 20 && word.contains(|letter: char| letter.is_ascii_digit());
    SECRET_WORDS.iter().any(|word| lower.contains(word)) && line.contains(['"', ':'])
        || line
            .split(|letter: char| !letter.is_ascii_alphanumeric())
            .any(is_random)
}
