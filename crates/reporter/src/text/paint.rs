//! ANSI colours.

use std::fmt;

use akslint_model::Severity;

/// What a piece of text is, which decides its colour.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Tone {
    Plain,
    Strong,
    Faint,
    Good,
    Advice,
    Warning,
    Error,
}

impl From<Severity> for Tone {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Error => Self::Error,
            Severity::Warning => Self::Warning,
            _ => Self::Advice,
        }
    }
}

/// Colours text, or leaves it as it is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Palette {
    pub(crate) colored: bool,
}

impl Palette {
    pub(crate) fn new(colored: bool) -> Self {
        Self { colored }
    }

    pub(crate) fn paint(self, tone: Tone, text: impl fmt::Display) -> impl fmt::Display {
        let code = match tone {
            Tone::Plain => None,
            Tone::Strong => Some("1"),
            Tone::Faint => Some("2"),
            Tone::Good => Some("1;32"),
            Tone::Advice => Some("1;36"),
            Tone::Warning => Some("1;33"),
            Tone::Error => Some("1;31"),
        };
        fmt::from_fn(move |f| match code {
            Some(code) if self.colored => write!(f, "\x1b[{code}m{text}\x1b[0m"),
            _ => write!(f, "{text}"),
        })
    }
}
