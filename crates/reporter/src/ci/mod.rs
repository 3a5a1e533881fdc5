//! What the formats for CI services share.

mod fingerprint;
mod top_level;

use akslint_model::{Finding, Report};

pub(crate) use self::fingerprint::Fingerprints;
pub(crate) use self::top_level::{Anchor, TopLevel};
use crate::describe::{advice, headline};
use crate::text::escape::inline;
use crate::text::words::count;

/// More related places than this are only counted, to stay within the services' size limits.
pub(crate) const MOST_RELATED: usize = 10;

/// All that `finding` says, as lines of plain text. Services show only the start of a long text, so
/// the remedies come before the related places.
pub(crate) fn full_text(finding: &Finding, top_level: &TopLevel) -> String {
    let place = top_level.place(&finding.location);
    let headline = headline(finding, &top_level.path(&finding.root));
    let mut lines = vec![format!("{place}: {headline}")];
    lines.extend(advice(finding).map(|line| format!("help: {line}")));
    lines.extend(finding.related.iter().take(MOST_RELATED).map(|related| {
        let place = top_level.place(&related.location);
        format!("{place}: {}", inline(&related.message))
    }));
    if let more @ 1.. = finding.related.len().saturating_sub(MOST_RELATED) {
        lines.push(format!("and {}", count(more, "more place")));
    }
    lines.join("\n")
}

/// A sentence that counts the undecided checks, if there are any.
pub(crate) fn undecided_notice(report: &Report) -> Option<String> {
    let checks = count(report.undecided.len(), "check");
    (!report.undecided.is_empty()).then(|| {
        format!("{checks} could not be decided; `akslint check --verbose` says what is missing")
    })
}
