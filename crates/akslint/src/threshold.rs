//! When a report counts as a failure.

use crate::{Report, Severity};

/// The lowest level that makes a check fail, as `--fail-on` sets it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Threshold {
    /// An error.
    #[default]
    Error,
    /// An error or a warning.
    Warning,
    /// An error, a warning or an undecided check.
    Undecided,
    /// Nothing.
    Never,
}

impl Threshold {
    /// Whether `report` holds anything at or above this threshold.
    pub fn is_reached_by(self, report: &Report) -> bool {
        let has = |least| {
            report
                .findings
                .iter()
                .any(|finding| finding.severity >= least)
        };
        match self {
            Self::Error => has(Severity::Error),
            Self::Warning => has(Severity::Warning),
            Self::Undecided => has(Severity::Warning) || !report.undecided.is_empty(),
            Self::Never => false,
        }
    }
}
