//! What stdout can show, and writing to it.

use std::env;
use std::io::{self, IsTerminal, Write};

use clap::ValueEnum;

use crate::failure::Failure;

/// For a pipe or a file.
const DEFAULT_WIDTH: usize = 100;

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Color {
    Auto,
    Always,
    Never,
}

impl Color {
    pub(crate) fn is_on(self) -> bool {
        let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
        let is_dumb = || env::var_os("TERM").is_some_and(|name| name == "dumb");
        match self {
            Self::Always => true,
            Self::Never => false,
            Self::Auto if is_set("NO_COLOR") => false,
            Self::Auto => is_set("FORCE_COLOR") || io::stdout().is_terminal() && !is_dumb(),
        }
    }
}

/// `COLUMNS`, else the terminal's width.
pub(crate) fn width() -> usize {
    let stated = env::var("COLUMNS").ok().and_then(|it| it.parse().ok());
    let measured =
        || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
    stated.or_else(measured).unwrap_or(DEFAULT_WIDTH)
}

/// Writes to stdout. A reader that has seen enough, such as `head`, is no failure.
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
