//! The formats for a terminal, and the line that ends them.

use akslint_model::{Location, Report, Run, Undecided};
use akslint_reporter::{Diagnostic, Format, Reporter};
use insta::assert_snapshot;

use crate::sample::{clean, faulty, render};

#[cfg(feature = "terminal")]
#[test]
fn findings_span_files() {
    assert_snapshot!(render(Format::Human, &faulty()));
}

#[cfg(feature = "terminal")]
#[test]
fn verbose_adds_runs_notes_and_causes() {
    let mut report = faulty();
    report.findings.drain(..2);
    assert_snapshot!(Reporter::new(Format::Human).verbose(true).render(&report));
}

#[cfg(feature = "terminal")]
#[test]
fn narrow_terminal() {
    assert_snapshot!(Reporter::new(Format::Human).width(0).render(&faulty()));
}

#[cfg(not(feature = "terminal"))]
#[test]
fn without_the_terminal_feature_places_are_named() {
    let output = render(Format::Human, &faulty());
    assert!(output.contains("    at: live/prod.tfvars:2:13: 251 usable addresses\n"));
    assert!(output.contains("    at: modules/aks/main.tf:9:17: pool `system` needs 666\n"));
}

#[cfg(feature = "terminal")]
#[test]
fn after_a_thousand_findings_places_are_only_named() {
    let mut report = faulty();
    report.findings = vec![report.findings[0].clone(); 1_002];
    let output = render(Format::Human, &report);
    assert_eq!(output.matches("╭─[live/prod.tfvars:2:13]").count(), 1_000);
    assert_eq!(output.matches("at: live/prod.tfvars:2:13").count(), 2);
}

#[test]
fn compact() {
    assert_snapshot!(render(Format::Compact, &faulty()));
}

#[test]
fn colour_changes_nothing_else() {
    for &format in Format::ALL {
        let reporter = Reporter::new(format).verbose(true);
        let colored = reporter.clone().color(true).render(&faulty());
        let is_for_terminals = matches!(format, Format::Human | Format::Compact);
        assert_eq!(colored.contains('\x1b'), is_for_terminals, "{format}");

        let mut parts = colored.split('\x1b');
        let mut stripped = parts.next().unwrap().to_owned();
        stripped.extend(parts.map(|part| part.split_once('m').unwrap().1));
        assert_eq!(stripped, reporter.render(&faulty()), "{format}");
    }
}

#[test]
fn a_clean_run_is_one_line() {
    let line = "Checked 1 cluster, 1 pool and 1 subnet in 2 environments: no problems\n";
    assert_eq!(render(Format::Human, &clean()), line);
}

#[test]
fn understanding_nothing_is_not_a_pass() {
    let mut report = Report::default();
    report.runs.push(Run::new("."));
    let line = "Found no AKS cluster or pool in 1 root: nothing to check\n";
    assert_eq!(render(Format::Human, &report), line);

    let mut report = clean();
    let check = Undecided::new("max-pods", "unknown", Location::default());
    report.undecided.push(check);
    let end = ": no findings, 1 undecided check (see --verbose)\n";
    assert!(render(Format::Human, &report).ends_with(end));
}

#[test]
fn a_diagnostic_outlives_its_report() {
    let diagnostic = Diagnostic::from(&faulty().findings[0]);
    let boxed: Box<dyn miette::Diagnostic + Send + Sync> = Box::new(diagnostic);
    let mut narrated = String::new();
    let handler = miette::NarratableReportHandler::new();
    handler.render_report(&mut narrated, &*boxed).unwrap();
    assert_snapshot!(narrated);
}

#[test]
fn a_failed_write_is_returned() {
    let (reporter, mut full) = (Reporter::new(Format::Human), &mut [0; 8][..]);
    let error = reporter.write(&clean(), &mut full).unwrap_err();
    assert_eq!(error.kind(), std::io::ErrorKind::WriteZero);
}
