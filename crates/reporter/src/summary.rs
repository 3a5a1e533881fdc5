//! The line that ends a run.

use std::collections::HashSet;
use std::hash::Hash;

use akslint_model::{Report, Severity};

use crate::comparison::left_out;
use crate::text::paint::{Palette, Tone};
use crate::text::words::{count, list};

/// What was checked and what came of it. It holds none of the user's text.
///
/// Unless `verbose`, it says how to see what was left out.
pub(crate) fn summary(report: &Report, verbose: bool, palette: Palette) -> String {
    let new = if report.base.is_some() { "new " } else { "" };
    let mut outcomes = Vec::new();
    for severity in [Severity::Error, Severity::Warning, Severity::Note] {
        let number = report.count(severity);
        if number > 0 {
            outcomes.push((severity.into(), count(number, &format!("{new}{severity}"))));
        }
    }
    let (undecided, checked) = (report.undecided.len(), checked(report));
    if undecided > 0 {
        if outcomes.is_empty() {
            outcomes.push((Tone::Plain, format!("no {new}findings")));
        }
        outcomes.push((
            Tone::Advice,
            count(undecided, &format!("{new}undecided check")),
        ));
    }
    if outcomes.is_empty() {
        outcomes.push(match checked {
            Some(_) => (Tone::Good, format!("no {new}problems")),
            None => (Tone::Warning, "nothing to check".to_owned()),
        });
    }

    let outcomes: Vec<_> = outcomes
        .into_iter()
        .map(|(tone, text)| palette.paint(tone, text).to_string())
        .collect();
    let checked = checked.unwrap_or_else(|| match distinct(report.runs.iter().map(|r| &r.root)) {
        0 => "Found no AKS cluster or pool".to_owned(),
        roots => format!("Found no AKS cluster or pool in {}", count(roots, "root")),
    });
    let has_more = !verbose && undecided + report.count(Severity::Note) > 0;
    let hint = if has_more { " (see --verbose)" } else { "" };
    let old = left_out(report).map_or(String::new(), |counts| format!("; {counts}"));
    format!("{checked}: {}{hint}{old}", outcomes.join(", "))
}

/// [`summary`] without colour.
pub(crate) fn plain_summary(report: &Report, verbose: bool) -> String {
    summary(report, verbose, Palette::new(false))
}

/// Counts a resource once, however many environments it is in.
fn checked(report: &Report) -> Option<String> {
    let (clusters, pools, subnets) = (&report.clusters, &report.pools, &report.subnets);
    if clusters.is_empty() && pools.is_empty() {
        return None;
    }
    let resources = [
        (
            distinct(clusters.iter().map(|c| (&c.root, &c.resource))),
            "cluster",
        ),
        (
            distinct(pools.iter().map(|p| (&p.root, &p.resource))),
            "pool",
        ),
        (
            distinct(subnets.iter().map(|s| (&s.root, &s.resource))),
            "subnet",
        ),
    ];
    let resources = list(&resources.map(|(number, noun)| count(number, noun)));

    let runs: HashSet<_> = (clusters.iter().map(|c| (&c.root, &c.environment)))
        .chain(pools.iter().map(|p| (&p.root, &p.environment)))
        .collect();
    let roots = distinct(runs.iter().map(|(root, _)| root));
    let environments = count(runs.len(), "environment");
    let extent = match (roots, runs.len() > roots) {
        (1, false) => String::new(),
        (1, true) => format!(" in {environments}"),
        (_, false) => format!(" in {}", count(roots, "root")),
        (_, true) => format!(" in {environments} of {}", count(roots, "root")),
    };
    Some(format!("Checked {resources}{extent}"))
}

fn distinct(items: impl Iterator<Item = impl Hash + Eq>) -> usize {
    items.collect::<HashSet<_>>().len()
}
