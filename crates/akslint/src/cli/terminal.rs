//! What stdout can show, and writing to it.

use std::env;
use std::io::{self, IsTerminal, Write};

use clap::ValueEnum;

use crate::failure::Failure;

/// The width if stdout is a pipe or a file.
const DEFAULT_WIDTH: usize = 100;

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Color {
    Auto,
    Always,
    Never,
}

impl Color {
    pub(crate) fn is_on(self) -> bool {
        let value = |name| env::var_os(name).filter(|value| !value.is_empty());
        // A Windows console shows escape sequences as text until it is told not to.
        let takes_escapes = anstyle_query::windows::enable_ansi_colors().unwrap_or(true);
        match self {
            Self::Always => true,
            Self::Never => false,
            Self::Auto if value("NO_COLOR").is_some() => false,
            Self::Auto => match value("FORCE_COLOR") {
                Some(level) => level != "0",
                None => takes_escapes && is_interactive(&io::stdout()),
            },
        }
    }
}

/// Whether `stream` is a terminal that can do more than print lines.
pub(crate) fn is_interactive(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && env::var_os("TERM").is_none_or(|name| name != "dumb")
}

/// `COLUMNS`, else the terminal's width.
pub(crate) fn width() -> usize {
    let stated = env::var("COLUMNS").ok().and_then(|text| text.parse().ok());
    let measured =
        || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
    stated
        .filter(|&columns| columns > 0)
        .or_else(measured)
        .unwrap_or(DEFAULT_WIDTH)
}

/// Writes to stdout. A closed pipe, as in `akslint | head`, is not an error.
pub(crate) fn print(text: &str) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::Unwritable("to stdout".to_owned(), cause))
        }
        _ => Ok(()),
    }
}

/// Writes to stderr, which leaves stdout to a format that a program reads.
pub(crate) fn print_aside(text: &str) {
    io::stderr().write_all(text.as_bytes()).ok();
}
