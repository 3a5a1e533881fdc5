//! Applies remedies in memory, round by round, until none is left to apply.

mod choice;
mod overlay;
mod write;

use std::collections::HashSet;

use akslint_model::{Edit, Effect, Finding, Fix, Remedy, Report, Severity};
use akslint_parser::Sources;

use self::overlay::Overlay;
pub(crate) use self::write::write;
use crate::Error;

/// Works out the fix of `sources`, which `check` checks, in at most `max_rounds` rounds.
pub(crate) fn work_out(
    sources: &dyn Sources,
    allowed: &[Effect],
    max_rounds: usize,
    check: impl Fn(&dyn Sources) -> Result<Report, Error>,
) -> Result<Fix, Error> {
    let (mut fix, mut files) = (Fix::default(), Overlay::new(sources));
    fix.before = check(sources)?;
    fix.after = fix.before.clone();
    // The remedy of one warning could undo that of another for ever, so none is applied twice.
    let mut tried: HashSet<Vec<String>> = HashSet::new();
    for _ in 0..max_rounds {
        let mut chosen = choice::together(&fix.after, allowed, |remedy| {
            !tried.contains(&identity(remedy))
        });
        if chosen.is_empty() {
            break;
        }
        let (edited, report) = loop {
            let edits = chosen.iter().flat_map(|(_, remedy)| &remedy.edits);
            let edited = files.with(&edits.cloned().collect::<Vec<Edit>>())?;
            let report = check(&edited)?;
            if chosen.len() == 1 || errors(&report).is_subset(&errors(&fix.after)) {
                break (edited, report);
            }
            chosen.truncate(chosen.len() / 2);
        };
        tried.extend(chosen.iter().map(|(_, remedy)| identity(remedy)));
        let applied = chosen
            .into_iter()
            .map(|(finding, remedy)| (finding.clone(), remedy.clone()));
        fix.applied.extend(applied);
        (files, fix.after) = (edited, report);
    }
    fix.files = files.changed_files();
    Ok(fix)
}

fn identity(remedy: &Remedy) -> Vec<String> {
    let edits = remedy.edits.iter();
    edits
        .flat_map(|edit| {
            [
                edit.location.to_string(),
                edit.location.text().into(),
                edit.text.clone(),
            ]
        })
        .collect()
}

/// Each error of `report`, in each of its environments.
fn errors(report: &Report) -> HashSet<[&str; 4]> {
    fn in_each(finding: &Finding) -> impl Iterator<Item = [&str; 4]> {
        let environments = finding.environments.iter().map(String::as_str).chain([""]);
        environments
            .map(|environment| [&finding.rule, &finding.root, &finding.resource, environment])
    }
    let findings = report.findings.iter();
    findings
        .filter(|finding| finding.severity == Severity::Error)
        .flat_map(in_each)
        .collect()
}
