//! The report of `akslint check`. Each format has a module with a `render` function.

mod azure;
mod compact;
mod format;
mod github;
mod gitlab;
mod human;
mod junit;
mod markdown;
mod options;
mod sarif;

use std::{fmt, io};

use akslint_model::Report;

pub use self::format::{Format, UnknownFormat};
use self::options::Options;
use crate::ci::TopLevel;
use crate::text::json;
use crate::text::paint::Palette;

/// Writes reports in one [`Format`]. It never looks at the environment or the terminal.
#[derive(Clone, Debug)]
pub struct Reporter {
    format: Format,
    options: Options,
}

impl Reporter {
    /// A reporter without colour, 100 columns wide, for a check that ran at the git top level.
    pub fn new(format: Format) -> Self {
        let options = Options::default();
        Self { format, options }
    }

    /// Whether to show notes, the detail of undecided checks, and what was discovered.
    pub fn verbose(mut self, verbose: bool) -> Self {
        self.options.verbose = verbose;
        self
    }

    /// Whether [`Format::Human`] and [`Format::Compact`] use ANSI colours.
    pub fn color(mut self, color: bool) -> Self {
        self.options.terminal.palette = Palette::new(color);
        self
    }

    /// The columns that [`Format::Human`] fills, kept between 40 and 1,000.
    pub fn width(mut self, width: usize) -> Self {
        self.options.terminal.set_width(width);
        self
    }

    /// The directory that the check ran in, relative to the git top level and with `/` separators.
    ///
    /// A report's paths start from that directory, while SARIF and the CI formats need them from the
    /// top level.
    pub fn directory(mut self, prefix: impl Into<String>) -> Self {
        self.options.top_level = TopLevel::new(prefix.into());
        self
    }

    /// Writes `report` to `out`, in one piece.
    pub fn write(&self, report: &Report, out: &mut dyn io::Write) -> io::Result<()> {
        let text = self.try_render(report).map_err(io::Error::other)?;
        out.write_all(text.as_bytes())
    }

    /// The text of `report`, which ends with a newline.
    pub fn render(&self, report: &Report) -> String {
        // Writing to a `String` cannot fail.
        self.try_render(report).unwrap_or_default()
    }

    fn try_render(&self, report: &Report) -> Result<String, fmt::Error> {
        match self.format {
            Format::Human => human::render(report, &self.options),
            Format::Compact => compact::render(report, &self.options),
            Format::Json => json::render(report),
            Format::Sarif => sarif::render(report, &self.options),
            Format::Github => github::render(report, &self.options),
            Format::Azure => azure::render(report, &self.options),
            Format::Gitlab => gitlab::render(report, &self.options),
            Format::Junit => junit::render(report, &self.options),
            Format::Markdown => markdown::render(report, &self.options),
        }
    }
}
