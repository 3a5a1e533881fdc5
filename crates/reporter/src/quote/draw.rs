//! Draws excerpts with miette's graphical handler.

use std::fmt;

use akslint_model::Severity;
use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, SourceCode};

use super::source::Excerpts;
use crate::text::paint::Palette;

impl Excerpts {
    /// The boxes of source, with the primary label in the colour of `severity`.
    pub(crate) fn draw(&self, severity: Severity, palette: Palette) -> Result<String, fmt::Error> {
        let mut theme = if palette.colored {
            GraphicalTheme::unicode()
        } else {
            GraphicalTheme::unicode_nocolor()
        };
        let styles = &mut theme.styles;
        let highlight = |label: LabeledSpan| match severity {
            Severity::Error if label.primary() => styles.error,
            Severity::Warning if label.primary() => styles.warning,
            _ => styles.advice,
        };
        styles.highlights = self.labels().map(highlight).collect();

        let mut drawn = String::new();
        GraphicalReportHandler::new_themed(theme)
            .with_wrap_lines(false)
            .render_report(&mut drawn, &Boxes(self))?;
        Ok(drawn.trim_start_matches('\n').to_owned())
    }
}

/// A diagnostic with no message or help. The caller writes those, because miette would wrap them in
/// the middle of an address such as `10.240.0.0/16`.
#[derive(Debug)]
struct Boxes<'a>(&'a Excerpts);

impl fmt::Display for Boxes<'_> {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}

impl std::error::Error for Boxes<'_> {}

impl miette::Diagnostic for Boxes<'_> {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self.0)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.0.labels()))
    }
}
