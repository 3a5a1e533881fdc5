//! Seeded properties: the edits of the JSON report, applied to the text, do what they promise.

use std::collections::BTreeSet;

use akslint::model::Effect;
use akslint::{Checker, Format, Reporter};
use serde_json::Value;

use super::layouts::{Layout, layout};
use crate::support::{Project, rows};

fn report(files: &Layout) -> Value {
    let report = Checker::in_memory(files.clone()).check().unwrap();
    serde_json::from_str(&Reporter::new(Format::Json).render(&report)).unwrap()
}

fn list<'v>(value: &'v Value, key: &str) -> &'v [Value] {
    value[key].as_array().unwrap()
}

/// Applies the edits of `remedy` by their lines and columns, as another program would.
fn edited(files: &Layout, remedy: &Value) -> Layout {
    let mut files = files.clone();
    for edit in list(remedy, "edits").iter().rev() {
        let text = files.get_mut(edit["file"].as_str().unwrap()).unwrap();
        let [start, end] = ["start", "end"].map(|side| {
            let [line, column] = ["line", "column"]
                .map(|key| usize::try_from(edit[side][key].as_u64().unwrap()).unwrap() - 1);
            let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
            start
                + text[start..]
                    .chars()
                    .take(column)
                    .map(char::len_utf8)
                    .sum::<usize>()
        });
        text.replace_range(start..end, edit["text"].as_str().unwrap());
    }
    files
}

/// Each of `findings`, once for each of its environments.
fn subjects<'v>(findings: impl IntoIterator<Item = &'v Value>) -> BTreeSet<String> {
    let in_each = |finding: &'v Value| {
        let environments = list(finding, "environments").iter();
        environments.map(move |environment| {
            format!("{} {} {environment}", finding["rule"], finding["resource"])
        })
    };
    findings.into_iter().flat_map(in_each).collect()
}

fn errors(report: &Value) -> BTreeSet<String> {
    subjects(
        list(report, "findings")
            .iter()
            .filter(|finding| finding["severity"] == "error"),
    )
}

fn with_edits(finding: &Value) -> impl Iterator<Item = &Value> {
    list(finding, "remedies")
        .iter()
        .filter(|remedy| !list(remedy, "edits").is_empty())
}

#[test]
fn edits_make_their_finding_go_and_no_error_come() {
    let (mut subnet_errors, mut with_any, mut tried) = (0, 0, 0);
    for seed in 0..60 {
        let files = layout(seed);
        let before = report(&files);
        for finding in list(&before, "findings") {
            if finding["severity"] == "error"
                && finding["rule"].as_str().unwrap().starts_with("subnet-")
            {
                subnet_errors += 1;
                with_any += usize::from(with_edits(finding).next().is_some());
            }
            for remedy in with_edits(finding) {
                let after = report(&edited(&files, remedy));
                let context = format!("seed {seed}: {}: {remedy:#}", finding["message"]);
                assert!(
                    subjects([finding]).is_disjoint(&subjects(list(&after, "findings"))),
                    "{context}"
                );
                assert!(errors(&after).is_subset(&errors(&before)), "{context}");
                assert!(
                    rows(&after, "findings", "rule")
                        .iter()
                        .all(|rule| rule != "syntax"),
                    "{context}"
                );
                assert_eq!(list(&after, "undecided").len(), 0, "{context}");
                tried += 1;
            }
        }
    }
    assert!(
        tried > 200 && with_any * 100 >= subnet_errors * 80,
        "{tried} remedies; {with_any} of {subnet_errors} subnet errors have edits"
    );
}

#[test]
fn an_effect_is_what_a_check_of_the_change_finds() {
    let mut seen = BTreeSet::new();
    for seed in 100..112 {
        let (files, project) = (layout(seed), Project::with(&[]));
        let write = |files: &Layout| {
            for (path, text) in files {
                project.write(path, text);
            }
        };
        write(&files);
        for step in ["init", "add .", "commit -m first"] {
            project.git(step);
        }
        for remedy in list(&report(&files), "findings")
            .iter()
            .flat_map(with_edits)
        {
            write(&edited(&files, remedy));
            let outcome = project.check("--base HEAD");
            let actions = rows(&outcome.json(), "changes", "action");
            let drains = actions
                .iter()
                .any(|action| matches!(&**action, "rebuilt" | "reimaged" | "replaced"));
            let effect = remedy["effect"].as_str().unwrap();
            let context = format!("seed {seed}: {remedy:#} {actions:?}");
            // `--base` takes a committed cluster that Azure would refuse for one that is yet to be
            // made. Without it, that may be an edit of a running cluster.
            let is_new = actions.iter().any(|action| action == "created");
            let agrees = drains == (effect == "rebuild") || is_new && !drains;
            assert!(
                effect == "recreate" || outcome.status == 0 && agrees,
                "{context}"
            );
            seen.insert(effect.to_owned());
        }
    }
    assert_eq!(seen.len(), 4, "{seen:?}");
}

#[test]
fn a_fix_brings_no_error_and_a_second_changes_nothing() {
    let all = [Effect::Shrink, Effect::Rebuild, Effect::Recreate];
    for (seed, effects) in (200..216).zip((0..4).cycle()) {
        let (mut files, allowed) = (layout(seed), &all[..effects]);
        let fix = |files: &Layout| {
            Checker::in_memory(files.clone())
                .fix(allowed.iter().copied())
                .unwrap()
                .files
        };
        let before = errors(&report(&files));
        for [_, new] in fix(&files) {
            files.insert(new.path().to_owned(), new.text().to_owned());
        }
        assert!(errors(&report(&files)).is_subset(&before), "seed {seed}");
        assert_eq!(fix(&files).len(), 0, "seed {seed}");
    }
}
