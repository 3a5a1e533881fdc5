//! The formats for CI services.

use akslint_model::{FileKind, Finding, Location, Related, Severity, SourceFile};
use akslint_reporter::{Format, Reporter};
use insta::assert_snapshot;
use serde_json::Value;

use crate::sample::{clean, config, error, faulty, find, parse, render, report_of};

const FORMATS: [Format; 6] = [
    Format::Sarif,
    Format::Github,
    Format::Azure,
    Format::Gitlab,
    Format::Junit,
    Format::Markdown,
];

fn sarif_results(findings: impl IntoIterator<Item = Finding>) -> Vec<Value> {
    let mut log = parse(&render(Format::Sarif, &report_of(findings)));
    serde_json::from_value(log["runs"][0]["results"].take()).unwrap()
}

fn uri(result: &Value) -> &Value {
    &result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
}

#[test]
fn paths_start_from_the_top_level() {
    for format in FORMATS {
        let output = Reporter::new(format).directory("infra").render(&faulty());
        let version = format!("\"{}\"", env!("CARGO_PKG_VERSION"));
        assert_snapshot!(format.name(), output.replace(&version, "\"[version]\""));
    }
}

#[test]
fn undecided_checks_never_vanish() {
    let mut report = faulty();
    report.findings.clear();
    report.undecided.truncate(2);
    for format in FORMATS {
        let output = render(format, &report);
        let counts = ["2 undecided checks", "2 checks could not be decided"];
        assert!(
            counts.iter().any(|count| output.contains(count)),
            "{output}"
        );
    }
}

#[test]
fn a_clean_report_is_a_valid_one() {
    assert_eq!(render(Format::Gitlab, &clean()), "[]\n");
    assert_eq!(sarif_results([]), [] as [Value; 0]);
    assert!(render(Format::Junit, &clean()).contains(r#"tests="1" failures="0""#));
}

#[test]
fn uris_are_encoded() {
    let results = sarif_results([error(Location::opaque("a b/é#:%.json"))]);
    assert_eq!(uri(&results[0]), "a%20b/%C3%A9%23%3A%25.json");
}

#[test]
fn a_finding_at_a_flag_is_pinned_to_a_file_or_its_root() {
    let flag = SourceFile::new("--var n", FileKind::Argument, "300");
    let mut alone = error(find(&flag, "300"));
    alone.root = "live".into();
    let mut with_file = alone.clone();
    let receiver = find(&config("live/a.tf", "\nn = var.n"), "n =");
    with_file.related.push(Related::new("used here", receiver));
    let report = report_of([alone, with_file]);

    let results = sarif_results(report.findings.clone());
    assert_eq!([uri(&results[0]), uri(&results[1])], ["live", "live/a.tf"]);
    let issues = parse(&render(Format::Gitlab, &report));
    assert_eq!(issues[0]["location"]["path"], "live");
    assert_eq!(issues[1]["location"]["lines"]["begin"], 2);
    let github = "::error title=akslint max-pods::--var n: too many pods";
    assert!(render(Format::Github, &report).starts_with(github));
    let azure = "##vso[task.logissue type=error;code=max-pods;]--var n: too many pods";
    assert!(render(Format::Azure, &report).starts_with(azure));
}

#[test]
fn fingerprints_survive_edits_and_tell_findings_apart() {
    let fingerprints = |directory: &str, root: &str, text: &str| {
        let mut finding = error(find(&config(&format!("{root}/a.tf"), text), "n"));
        (finding.root, finding.message) = (root.into(), text.into());
        let report = report_of([finding.clone(), finding]);
        let issues = parse(
            &Reporter::new(Format::Gitlab)
                .directory(directory)
                .render(&report),
        );
        [0, 1].map(|index| issues[index]["fingerprint"].clone())
    };
    let before = fingerprints("", "live", "n = 300");
    assert_ne!(before[0], before[1]);
    assert_eq!(before, fingerprints("live", ".", "\n\nn = 400"));
    assert_ne!(before, fingerprints("", "test", "n = 300"));
}

#[test]
fn junit_names_are_unique() {
    let report = report_of(vec![error(Location::default()); 2]);
    assert!(render(Format::Junit, &report).contains(r#"name="max-pods (2)""#));
}

/// `number` warnings and then an error.
fn flood(number: usize) -> Vec<Finding> {
    let warning = Finding::new("w", Severity::Warning, "w", Location::default());
    let mut findings = vec![warning; number];
    findings.push(error(Location::default()));
    findings
}

#[test]
fn sarif_keeps_the_worst_25000_results() {
    let output = render(Format::Sarif, &report_of(flood(25_000)));
    assert_eq!(output.matches("\"ruleId\"").count(), 25_000);
    assert!(output.contains("too many pods"));
    assert!(output.contains("1 finding of the lowest severity left out"));
}

#[test]
fn sarif_keeps_100_locations() {
    let mut finding = error(Location::opaque("a"));
    finding.related = vec![Related::new("pool", Location::opaque("b")); 2_000];
    let related = &sarif_results([finding])[0]["relatedLocations"];
    assert_eq!(related.as_array().unwrap().len(), 99);
}

#[test]
fn markdown_fits_a_comment_and_starts_with_errors() {
    let output = render(Format::Markdown, &report_of(flood(5_000)));
    assert!(output.len() < 65_536 && output.contains("too many pods"));
    let left = 5_001 - output.matches("\n### ").count();
    assert!(output.contains(&format!(
        "{},{:03} more did not fit",
        left / 1_000,
        left % 1_000
    )));
}
