//! Terminal text under construction.

use std::fmt::{self, Write};

use super::escape::defuse_commands;
use super::layout::{columns, wrap};
use super::paint::{Palette, Tone};

/// The most that the later lines of a paragraph are indented to stand under its first.
const DEEPEST_HANG: usize = 12;

/// Wrapped and coloured lines. What is written to it must already be [visible](super::escape::visible).
pub(crate) struct Page {
    text: String,
    palette: Palette,
    width: usize,
}

impl Page {
    pub(crate) fn new(palette: Palette, width: usize) -> Self {
        Self {
            text: String::new(),
            palette,
            width,
        }
    }

    /// Writes `lead` and then `text`, wrapped to the page.
    pub(crate) fn paragraph(&mut self, lead: (Tone, &str), text: (Tone, &str)) -> fmt::Result {
        let ((lead_tone, lead), (tone, text)) = (lead, text);
        let palette = self.palette;
        let taken = columns(lead) + 1;
        let hang = if taken <= DEEPEST_HANG { taken } else { 2 };

        write!(self, "{}", palette.paint(lead_tone, lead))?;
        let (room, mut rest) = (self.width.saturating_sub(taken), text.trim());
        let first = wrap(rest, room)[0];
        if !first.is_empty() && (hang == taken || columns(first) <= room) {
            write!(self, " {}", palette.paint(tone, first))?;
            rest = rest[first.len()..].trim_start();
        }
        if !rest.is_empty() {
            for line in wrap(rest, self.width - hang) {
                write!(self, "\n{:hang$}{}", "", palette.paint(tone, line))?;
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
