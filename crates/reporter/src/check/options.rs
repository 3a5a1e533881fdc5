//! What the formats are told besides the report.

use akslint_model::{Finding, Report, Severity};

use crate::ci::TopLevel;
use crate::describe::undecided::UndecidedGroup;
use crate::text::terminal::Terminal;

#[derive(Clone, Debug, Default)]
pub(super) struct Options {
    pub(super) verbose: bool,
    pub(super) terminal: Terminal,
    pub(super) top_level: TopLevel,
}

impl Options {
    /// The findings to print, which include notes only if `verbose`. A format whose reader can
    /// filter by severity, such as SARIF, prints them all instead.
    pub(super) fn visible_findings<'a>(&self, report: &'a Report) -> Vec<&'a Finding> {
        let findings = report.findings.iter();
        findings
            .filter(|finding| self.verbose || finding.severity > Severity::Note)
            .collect()
    }

    /// The undecided checks to print one by one. The summary counts them all.
    pub(super) fn visible_undecided<'a>(&self, report: &'a Report) -> Vec<UndecidedGroup<'a>> {
        UndecidedGroup::visible(report, self.verbose)
    }
}
