//! One line for each finding, in the `file:line:column:` form that editors follow.

use std::fmt::{self, Write};

use akslint_model::Report;

use crate::Reporter;
use crate::cause::Cause;
use crate::describe::{headline, place};
use crate::summary::summary;
use crate::text::escape::{defuse_commands, inline};
use crate::text::paint::Tone;

pub(crate) fn render(report: &Report, options: &Reporter) -> Result<String, fmt::Error> {
    let (mut out, palette) = (String::new(), options.palette);
    for finding in options.shown(report) {
        let title = format!("{}[{}]", finding.severity, inline(&finding.rule));
        let title = palette.paint(finding.severity.into(), title);
        let text = headline(finding, &finding.root);
        writeln!(out, "{}: {title}: {text}", place(&finding.location))?;
    }
    for cause in Cause::shown(report, options.verbose) {
        let (title, text) = (palette.paint(Tone::Advice, cause.title()), cause.headline());
        writeln!(out, "{}: {title}: {text}", place(cause.location))?;
    }
    writeln!(out, "{}", summary(report, options.verbose, palette))?;
    Ok(defuse_commands(&out))
}
