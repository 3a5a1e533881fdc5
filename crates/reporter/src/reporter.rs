//! The options of the output, and the choice of a format's writer.

use std::{fmt, io};

use akslint_model::{Finding, Report, Severity};

use crate::Format;
use crate::ci::TopLevel;
use crate::formats::{azure, compact, github, gitlab, human, json, junit, markdown, sarif};
use crate::text::paint::Palette;

pub(crate) const DEFAULT_WIDTH: usize = 100;
/// Below this a quoted line and its label have no room.
pub(crate) const MIN_WIDTH: usize = 40;
/// Keeps quoted lines far from column 65,535, beyond which miette panics.
const MAX_WIDTH: usize = 1_000;

/// Writes reports in one [`Format`]. It never looks at the environment or the terminal.
#[derive(Clone, Debug)]
pub struct Reporter {
    pub(crate) format: Format,
    pub(crate) verbose: bool,
    pub(crate) palette: Palette,
    pub(crate) width: usize,
    pub(crate) top_level: TopLevel,
}

impl Reporter {
    /// A reporter without colour, 100 columns wide, for a check that ran at the git top level.
    pub fn new(format: Format) -> Self {
        Self {
            format,
            verbose: false,
            palette: Palette::new(false),
            width: DEFAULT_WIDTH,
            top_level: TopLevel::default(),
        }
    }

    /// Whether to show notes, the detail of undecided checks, and what was discovered.
    pub fn verbose(mut self, verbose: bool) -> Self {
        self.verbose = verbose;
        self
    }

    /// Whether [`Format::Human`] and [`Format::Compact`] use ANSI colours.
    pub fn color(mut self, color: bool) -> Self {
        self.palette = Palette::new(color);
        self
    }

    /// The columns that [`Format::Human`] fills, kept between 40 and 1,000.
    pub fn width(mut self, width: usize) -> Self {
        self.width = width.clamp(MIN_WIDTH, MAX_WIDTH);
        self
    }

    /// The directory that the check ran in, relative to the git top level and with `/` separators.
    ///
    /// A report's paths start from that directory, while SARIF and the CI formats need them from the
    /// top level.
    pub fn directory(mut self, prefix: impl Into<String>) -> Self {
        self.top_level = TopLevel::above(prefix.into());
        self
    }

    /// Writes `report` to `out`, in one piece.
    pub fn write(&self, report: &Report, out: &mut dyn io::Write) -> io::Result<()> {
        let text = self.try_render(report).map_err(io::Error::other)?;
        out.write_all(text.as_bytes())
    }

    /// The text of `report`, which ends with a newline.
    pub fn render(&self, report: &Report) -> String {
        // Only a writer can fail, and a `String` does not.
        self.try_render(report).unwrap_or_default()
    }

    fn try_render(&self, report: &Report) -> Result<String, fmt::Error> {
        match self.format {
            Format::Human => human::render(report, self),
            Format::Compact => compact::render(report, self),
            Format::Json => json::render(report),
            Format::Sarif => sarif::render(report, self),
            Format::Github => github::render(report, self),
            Format::Azure => azure::render(report, self),
            Format::Gitlab => gitlab::render(report, self),
            Format::Junit => junit::render(report, self),
            Format::Markdown => markdown::render(report, self),
        }
    }

    /// The findings for a reader who cannot filter them: notes only on request.
    pub(crate) fn shown<'a>(&self, report: &'a Report) -> Vec<&'a Finding> {
        let findings = report.findings.iter();
        findings
            .filter(|finding| self.verbose || finding.severity > Severity::Note)
            .collect()
    }
}
