//! One line for each finding, in the `file:line:column:` form that editors follow.

use std::fmt::{self, Write};

use akslint_model::Report;

use super::options::Options;
use crate::describe::finding::{headline, title};
use crate::describe::location::display_location;
use crate::describe::summary::ending;
use crate::text::escape::defuse_commands;
use crate::text::paint::Tone;

pub(super) fn render(report: &Report, options: &Options) -> Result<String, fmt::Error> {
    let (mut out, palette) = (String::new(), options.terminal.palette);
    for finding in options.visible_findings(report) {
        let title = palette.paint(finding.severity.into(), title(finding));
        let location = display_location(&finding.location);
        let text = headline(finding, &finding.root);
        writeln!(out, "{location}: {title}: {text}")?;
    }
    for group in options.visible_undecided(report) {
        let (title, text) = (palette.paint(Tone::Advice, group.title()), group.headline());
        writeln!(out, "{}: {title}: {text}", display_location(group.location))?;
    }
    writeln!(out, "{}", ending(report, options.verbose, palette))?;
    Ok(defuse_commands(&out))
}
