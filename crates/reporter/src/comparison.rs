//! What a comparison with an earlier revision adds to a report.

use akslint_model::{Report, Severity, SubnetChange, SubnetUse};

use crate::text::table::{Content, Table};
use crate::text::words::{count, grouped, list};

pub(crate) const SUBNETS_TITLE: &str = "Subnets that this change affects";

/// What is left out because the base had it too: `2 errors and 1 warning already in the base`.
pub(crate) fn left_out(report: &Report) -> Option<String> {
    let base = report.base.as_ref()?;
    let findings = [Severity::Error, Severity::Warning, Severity::Note].map(|severity| {
        let findings = base.findings.iter().filter(|it| it.severity == severity);
        (findings.count(), severity.to_string())
    });
    let undecided = (base.undecided.len(), "undecided check".to_owned());
    let counts = findings
        .into_iter()
        .chain([undecided])
        .filter(|(number, _)| *number > 0);
    let counts: Vec<_> = counts.map(|(number, noun)| count(number, &noun)).collect();
    (!counts.is_empty()).then(|| format!("{} already in the base", list(&counts)))
}

/// [`left_out`] as a sentence, for a format with no summary.
pub(crate) fn left_out_notice(report: &Report) -> Option<String> {
    left_out(report).map(|counts| format!("Not shown: {counts}"))
}

/// How the use of `subnets` changes. `root` gives a root's folder from the reader's directory.
pub(crate) fn subnet_table(subnets: &[SubnetChange], root: impl Fn(&str) -> String) -> Table {
    let root = |it: &SubnetChange| {
        Some(root(&it.root))
            .filter(|it| it != ".")
            .unwrap_or_default()
    };
    let environment = |it: &SubnetChange| it.environment.clone().unwrap_or_default();
    Table::of(subnets)
        .with("Subnet", Content::Name, |it| it.resource.clone())
        .with("Root", Content::Name, root)
        .with("Environment", Content::Name, environment)
        .with("Range", Content::Words, ranges)
        .with("Needed before", Content::Figure, |it| {
            needed(it.before.as_ref())
        })
        .with("Needed now", Content::Figure, |it| {
            needed(it.after.as_ref())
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
            .map_or("?".to_owned(), |it| it.join(", "))
    };
    let mut sides: Vec<_> = sides.map(text).collect();
    sides.dedup();
    sides.join(" → ")
}

/// `124 of 251`, with `?` for a figure that is not known.
fn needed(side: Option<&SubnetUse>) -> String {
    let figure = |figure: Option<u64>| figure.map_or("?".to_owned(), grouped);
    side.map_or("unused".to_owned(), |it| {
        format!("{} of {}", figure(it.required), figure(it.usable))
    })
}
