//! Written against release 0.1.0 (commit 3dad76d). NEVER EDIT: if this fails, a user breaks too.
//!
//! Each form of comment in `files/ignores` still silences what it did, and no more.

use std::fs;
use std::path::Path;

use akslint::Checker;

use super::project;

const MARKER: &str = "akslint-ignore";

/// The rule and resource of each error or undecided check that the comments are there to silence.
fn complaints(folder: &Path) -> Vec<(String, String)> {
    let report = Checker::in_directory(folder).check().unwrap();
    let findings = report
        .findings
        .into_iter()
        .map(|finding| (finding.rule, finding.resource));
    let undecided = report
        .undecided
        .into_iter()
        .filter(|check| check.resource.ends_with(".undecided"));
    let undecided = undecided
        .filter(|check| check.rule == "max-pods")
        .map(|check| (check.rule, check.resource));
    let rules = [
        "max-pods",
        "os-disk-size",
        "subnet-capacity",
        "unused-ignore",
        "syntax",
    ];
    findings
        .chain(undecided)
        .filter(|(rule, _)| rules.contains(&rule.as_str()))
        .collect()
}

#[test]
fn only_the_resources_without_a_comment_are_reported() {
    let complaints = complaints(project("ignores").path());
    assert!(
        complaints
            .iter()
            .all(|(_, resource)| resource.contains(".loud")),
        "{complaints:?}"
    );
    assert_eq!(complaints.len(), 4, "{complaints:?}");
}

#[test]
fn each_comment_takes_effect() {
    let folder = project("ignores");
    let before = complaints(folder.path());
    let mut tried = 0;
    for entry in walkdir::WalkDir::new(folder.path()) {
        let path = entry.unwrap().into_path();
        let Ok(text) = fs::read_to_string(&path) else {
            continue;
        };
        let lowercase = text.to_ascii_lowercase();
        for (start, _) in lowercase.match_indices(MARKER) {
            fs::write(&path, format!("{}no-{}", &text[..start], &text[start..])).unwrap();
            let mut new = complaints(folder.path());
            new.retain(|complaint| !before.contains(complaint));

            let comment = lowercase[start..].lines().next().unwrap();
            for rule in ["max-pods", "os-disk-size", "subnet-capacity"] {
                let is_back = new.iter().any(|(new_rule, _)| new_rule == rule);
                assert!(
                    is_back || !comment.contains(rule),
                    "{}: {comment}",
                    path.display()
                );
            }
            tried += 1;
        }
        fs::write(&path, text).unwrap();
    }
    assert_eq!(tried, 18);
}
