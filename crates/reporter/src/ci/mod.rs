//! What the formats for CI services share.

mod fingerprint;
mod top_level;

use akslint_model::text::counted;
use akslint_model::{Finding, Related, Report};

pub(crate) use self::fingerprint::Fingerprints;
pub(crate) use self::top_level::{Anchor, TopLevel};
use crate::describe::finding::{headline, help_lines};
use crate::describe::undecided::UndecidedGroup;
use crate::text::escape::inline;

/// More related locations than this are only counted, to stay within the services' size limits.
const MAX_RELATED: usize = 10;

/// The related locations of `finding` to list, and a phrase such as `3 more places` for the rest.
pub(crate) fn capped_related(finding: &Finding) -> (&[Related], Option<String>) {
    let related = &finding.related;
    let (listed, rest) = related.split_at(related.len().min(MAX_RELATED));
    let more = (!rest.is_empty()).then(|| counted(rest.len() as u64, "more place"));
    (listed, more)
}

/// The location and headline of `group`, on one line.
pub(crate) fn undecided_text(group: &UndecidedGroup<'_>, top_level: &TopLevel) -> String {
    format!(
        "{}: {}",
        top_level.display_location(group.location),
        group.headline()
    )
}

/// All that `finding` says, as lines of plain text. Services show only the start of a long text, so
/// the remedies come before the related locations.
pub(crate) fn full_text(finding: &Finding, top_level: &TopLevel) -> String {
    let location = top_level.display_location(&finding.location);
    let headline = headline(finding, &top_level.path(&finding.root));
    let mut lines = vec![format!("{location}: {headline}")];
    lines.extend(help_lines(finding).map(|(kind, line)| format!("{kind}: {line}")));
    let (related, more) = capped_related(finding);
    lines.extend(related.iter().map(|related| {
        let location = top_level.display_location(&related.location);
        format!("{location}: {}", inline(&related.message))
    }));
    lines.extend(more.map(|more| format!("and {more}")));
    lines.join("\n")
}

/// A sentence that counts the undecided checks, if there are any.
pub(crate) fn undecided_notice(report: &Report) -> Option<String> {
    let checks = counted(report.undecided.len() as u64, "check");
    (!report.undecided.is_empty()).then(|| {
        format!("{checks} could not be decided; `akslint check --verbose` says what is missing")
    })
}
