//! Plans as people really save them, and what they pass by mistake.

use std::fs::File;

use super::{check, findings, recorded};
use crate::support::{Outcome, Project};

/// The outcome for `bytes` as a plan file. It asserts that standard input gives the same.
fn outcome(bytes: &[u8]) -> Outcome {
    let project = Project::with(&[]);
    project.write("plan.json", bytes);
    let from_file = project.run(&["--format=json", "--plan=plan.json"]);
    let stdin = File::open(project.path().join("plan.json")).unwrap();
    let piped = Outcome::of(
        project
            .command()
            .args(["--format=json", "--plan", "-"])
            .stdin(stdin),
    );
    let parts = |it: &Outcome| {
        (
            it.status,
            (it.stdout.clone() + &it.stderr).replace("stdin", "plan.json"),
        )
    };
    assert_eq!(parts(&piped), parts(&from_file));
    from_file
}

#[test]
fn every_encoding_gives_the_same_report() {
    let text = serde_json::to_string_pretty(&recorded("modules/plan.json")).unwrap();
    let clean = outcome(text.as_bytes());
    assert_eq!(clean.status, 1);
    for text in [
        format!("\u{feff}{text}"),
        format!("\r\n{}\r\n", text.replace('\n', "\r\n")),
    ] {
        let utf16 =
            |unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<_>>();
        for bytes in [
            text.clone().into_bytes(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
        ] {
            assert_eq!(outcome(&bytes).stdout, clean.stdout);
        }
    }
}

#[test]
fn bad_input_gets_its_cause_and_a_remedy() {
    let plan = recorded("secret/plan.json").to_string();
    let log = r#"{"@level":"info","@message":"Terraform 1.15.5","type":"version"}"#;
    let cases: [(&str, &str, &str); 14] = [
        (
            "PK\u{3}\u{4}\u{14}\0",
            "a binary plan",
            "terraform show -json",
        ),
        (log, "`terraform plan -json`", "terraform show -json"),
        (
            &format!("{log}\n{log}\n"),
            "`terraform plan -json`",
            "terraform show -json",
        ),
        (&plan[..plan.len() / 2], "cut short", "write the plan again"),
        ("", "is empty", "terraform show -json"),
        ("\u{feff} \r\n", "is empty", "terraform show -json"),
        (
            "Terraform will perform hunter2",
            "not a plan in JSON",
            "terraform show -json",
        ),
        (
            "[command]terraform-bin show\n{}",
            "setup-terraform",
            "terraform_wrapper: false",
        ),
        (
            &format!("{plan}\nhunter2"),
            "malformed at line 2",
            "nothing else",
        ),
        (
            r#"{"format_version":"1.0","valid":true}"#,
            "neither a plan nor a state",
            "terraform show -json",
        ),
        (
            r#"{"format_version":"1.0"}"#,
            "an empty state",
            "terraform show -json",
        ),
        (
            r#"{"version":4,"lineage":"x","resources":[]}"#,
            "a raw state",
            "terraform show -json",
        ),
        (
            r#"{"format_version":"2.0","resource_changes":{}}"#,
            "format version 2",
            "update akslint",
        ),
        (
            r#"{"format_version":"1.2","resource_changes":"hunter2"}"#,
            "not what a plan has",
            "terraform show -json",
        ),
    ];
    for (input, cause, cure) in cases {
        let Outcome { status, stderr, .. } = outcome(input.as_bytes());
        let says_all = ["plan.json", cause, cure]
            .iter()
            .all(|it| stderr.contains(it));
        assert!(
            status == 2 && says_all && !stderr.contains("hunter2"),
            "{cause}: {stderr}"
        );
    }
}

#[test]
fn a_missing_file_and_a_huge_one_are_refused() {
    let project = Project::with(&[("folder/file", "")]);
    let huge = File::create(project.path().join("huge.json")).unwrap();
    huge.set_len((512 << 20) + 1).unwrap();
    for (file, cause) in [
        ("huge.json", "512 MiB"),
        ("gone.json", "cannot read gone.json"),
        ("folder", "cannot read folder"),
    ] {
        let Outcome { status, stderr, .. } = project.run(&["--plan", file]);
        assert!(status == 2 && stderr.contains(cause), "{stderr}");
    }
}

#[test]
fn deep_nesting_spoils_only_what_it_is_in() {
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    let plan = recorded("modules/plan.json").to_string();
    let report = |old: &str, new: &str| {
        assert!(plan.contains(old));
        check(
            &Project::with(&[("plan.json", &plan.replace(old, new))]),
            "plan.json",
        )
    };
    let skipped = report(
        r#""planned_values":{"#,
        &format!(r#""planned_values":{{"deep":{deep},"#),
    );
    assert_eq!(findings(&skipped), ["subnet-capacity plan.json:1"]);
    let in_cluster = report(r#""dns_prefix":"aks""#, &format!(r#""dns_prefix":{deep}"#));
    assert_eq!(findings(&in_cluster), [""; 0]);
    assert_ne!(in_cluster["undecided"], serde_json::json!([]));

    let modules = r#"{"child_modules":["#.repeat(100_000);
    let state = format!(r#"{{"format_version":"1.0","values":{{"root_module":{modules}"#);
    assert_eq!(outcome(state.as_bytes()).status, 2);
}
