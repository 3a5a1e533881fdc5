//! What a comparison with an earlier revision adds to a report.

use akslint_model::text::{Grouped, counted, listed};
use akslint_model::{Report, Severity, SubnetChange, SubnetUse};

use crate::text::table::{Content, Table};

pub(crate) const SUBNETS_TITLE: &str = "Subnets that this change affects";

/// Counts what `--base` left out of the report: `2 errors and 1 warning already in the base`.
pub(crate) fn already_in_base(report: &Report) -> Option<String> {
    let base = report.base.as_ref()?;
    let findings = [Severity::Error, Severity::Warning, Severity::Note].map(|severity| {
        let findings = base
            .findings
            .iter()
            .filter(|finding| finding.severity == severity);
        (findings.count(), severity.to_string())
    });
    let undecided = (base.undecided.len(), "undecided check".to_owned());
    let counts = findings
        .into_iter()
        .chain([undecided])
        .filter(|(number, _)| *number > 0);
    let counts: Vec<_> = counts
        .map(|(number, noun)| counted(number as u64, &noun))
        .collect();
    (!counts.is_empty()).then(|| format!("{} already in the base", listed(&counts, "and")))
}

/// [`already_in_base`] as a sentence, for a format with no summary.
pub(crate) fn already_in_base_notice(report: &Report) -> Option<String> {
    already_in_base(report).map(|counts| format!("Not shown: {counts}"))
}

/// The addresses needed in `subnets` before and after. `root_path` writes a root's folder as the
/// format writes paths.
pub(crate) fn subnet_table(subnets: &[SubnetChange], root_path: impl Fn(&str) -> String) -> Table {
    let root = |change: &SubnetChange| {
        Some(root_path(&change.root))
            .filter(|path| path != ".")
            .unwrap_or_default()
    };
    let environment = |change: &SubnetChange| change.environment.clone().unwrap_or_default();
    Table::of(subnets)
        .with("Subnet", Content::Name, |change| change.resource.clone())
        .with("Root", Content::Name, root)
        .with("Environment", Content::Name, environment)
        .with("Range", Content::Prose, ranges)
        .with("Needed before", Content::Number, |change| {
            needed(change.before.as_ref())
        })
        .with("Needed now", Content::Number, |change| {
            needed(change.after.as_ref())
        })
        .finish()
}

/// The subnets that `report` shows a change in.
pub(crate) fn changed_subnets(report: &Report) -> &[SubnetChange] {
    report.base.as_ref().map_or(&[], |base| &base.subnets)
}

fn ranges(change: &SubnetChange) -> String {
    let sides = change.before.iter().chain(&change.after);
    let text = |side: &SubnetUse| {
        side.prefixes
            .as_ref()
            .map_or("?".to_owned(), |prefixes| prefixes.join(", "))
    };
    let mut sides: Vec<_> = sides.map(text).collect();
    sides.dedup();
    sides.join(" → ")
}

/// `124 of 251`, with `?` for a number that is not known.
fn needed(side: Option<&SubnetUse>) -> String {
    let text =
        |number: Option<u64>| number.map_or("?".to_owned(), |number| Grouped(number).to_string());
    side.map_or("unused".to_owned(), |side| {
        format!("{} of {}", text(side.required), text(side.usable))
    })
}
