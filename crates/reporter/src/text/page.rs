//! Terminal text under construction.

use std::fmt::{self, Write};

use super::escape::defuse_commands;
use super::layout::{columns, wrap};
use super::paint::Tone;
use super::terminal::Terminal;

/// The widest `lead` under whose end the later lines of a paragraph start. After a wider one they
/// are indented by two columns.
const MAX_HANGING_INDENT: usize = 12;

/// Wrapped and coloured lines. The caller must have [escaped](super::escape::inline) its text.
pub(crate) struct Page {
    text: String,
    terminal: Terminal,
}

impl Page {
    pub(crate) fn new(terminal: Terminal) -> Self {
        let text = String::new();
        Self { text, terminal }
    }

    pub(crate) fn width(&self) -> usize {
        self.terminal.width()
    }

    /// Writes `text` in the colour of `tone`, and does not end the line.
    pub(crate) fn paint(&mut self, tone: Tone, text: &str) -> fmt::Result {
        write!(self.text, "{}", self.terminal.palette.paint(tone, text))
    }

    /// Writes `text` as one line in the colour of `tone`, without wrapping it.
    pub(crate) fn line(&mut self, tone: Tone, text: &str) -> fmt::Result {
        self.paint(tone, text)?;
        writeln!(self)
    }

    /// Writes a `lead` such as `help:` and then `text`, wrapped to the page.
    pub(crate) fn paragraph(&mut self, lead: (Tone, &str), text: (Tone, &str)) -> fmt::Result {
        let ((lead_tone, lead), (tone, text)) = (lead, text);
        let palette = self.terminal.palette;
        let lead_width = columns(lead) + 1;
        let indent = if lead_width <= MAX_HANGING_INDENT {
            lead_width
        } else {
            2
        };

        self.paint(lead_tone, lead)?;
        let (room, mut rest) = (self.width().saturating_sub(lead_width), text.trim());
        let first = wrap(rest, room)[0];
        if !first.is_empty() && (indent == lead_width || columns(first) <= room) {
            write!(self, " {}", palette.paint(tone, first))?;
            rest = rest[first.len()..].trim_start();
        }
        if !rest.is_empty() {
            for line in wrap(rest, self.width() - indent) {
                write!(self, "\n{:indent$}{}", "", palette.paint(tone, line))?;
            }
        }
        writeln!(self)
    }

    /// The text, safe to print into a CI log.
    pub(crate) fn finish(self) -> String {
        defuse_commands(&self.text)
    }
}

impl Write for Page {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.text.write_str(text)
    }
}
