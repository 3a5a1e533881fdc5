//! What is quoted, and what never is.

use akslint_model::{FileKind, Finding, Location, Related, SourceFile};
use akslint_reporter::{Diagnostic, Format, Reporter};
use insta::assert_snapshot;
use miette::{Diagnostic as _, GraphicalReportHandler, GraphicalTheme};
use unicode_width::UnicodeWidthStr;

use crate::sample::{config, error, faulty, find, render, report_of};

/// The lines between the message and the summary.
fn quoted(finding: Finding) -> String {
    let output = Reporter::new(Format::Human)
        .width(60)
        .render(&report_of([finding]));
    let lines = output.lines().skip(1).take_while(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join("\n")
}

#[test]
fn a_label_beyond_column_65535_gets_a_window() {
    let text = format!(
        "a = [{}300, {}]",
        "1, ".repeat(30_000),
        "2, ".repeat(30_000)
    );
    assert_snapshot!(quoted(error(find(&config("a.tf", &text), "300"))));
}

#[test]
fn columns_count_characters() {
    let file = config("a.tf", "x = 1\r\n\té日本 = 300\r\n");
    assert_snapshot!(quoted(error(find(&file, "300"))));
}

#[test]
fn control_characters_in_source_are_escaped() {
    let file = config("a\x1b.tf", "/*\x1b[2J\u{202e}*/ a = 300 #\x07");
    assert_snapshot!(quoted(error(find(&file, "300"))));
}

#[test]
fn the_end_of_a_file_keeps_its_label() {
    for (text, place) in [("a = [", "1:6"), ("a = [\r\n", "2:1"), ("", "1:1")] {
        let output = quoted(error(Location::new(&config("a.tf", text), 99..99)));
        assert!(output.contains(&format!("[a.tf:{place}]")), "{output}");
        assert!(output.contains("╰── here"), "{output}");
    }
}

#[test]
fn a_block_is_quoted_by_its_first_line() {
    let block = "pool {\n  a = 1\n  b = 2\n}";
    assert_snapshot!(quoted(error(find(&config("a.tf", block), block))));
}

#[test]
fn locations_on_one_line_share_it() {
    let file = config("a.tf", "max_pods = 300");
    let mut finding = error(find(&file, "300"));
    finding.related = vec![
        Related::new("the attribute", find(&file, "max_pods = 300")),
        Related::new("again", find(&file, "300")),
    ];
    assert_snapshot!(quoted(finding));
}

#[test]
fn miette_gets_only_the_quoted_lines_of_a_large_file() {
    let text = format!("{}max_pods = 300\n", "a = 1\n".repeat(100_000));
    let diagnostic = Diagnostic::from(&error(find(&config("a.tf", &text), "300")));
    let label = diagnostic.labels().unwrap().next().unwrap();
    let source = diagnostic.source_code().unwrap();
    let contents = source.read_span(label.inner(), 1_000, 1_000).unwrap();
    assert_eq!(contents.data(), b"a = 1\nmax_pods = 300");
    assert_eq!(contents.line(), 99_999);
}

#[test]
fn a_callers_handler_draws_every_file() {
    let mut drawn = String::new();
    GraphicalReportHandler::new_themed(GraphicalTheme::unicode_nocolor())
        .with_context_lines(5)
        .render_report(&mut drawn, &Diagnostic::from(&faulty().findings[0]))
        .unwrap();
    for place in [
        "live/prod.tfvars:2:13",
        "live/main.tf:5:3",
        "modules/aks/main.tf:9:17",
    ] {
        assert!(drawn.contains(place), "{drawn}");
    }
    assert!(!drawn.contains("hunter2"), "{drawn}");
}

#[test]
fn one_line_json_shows_no_neighbour() {
    let text = r#"{"password":"hunter2","pool":{"key":"hunter2","max_pods":300},"z":"hunter2"}"#;
    let file = SourceFile::new("a.tfvars.json", FileKind::Values, text);
    let mut finding = error(find(&file, "300"));
    let pool = find(&file, r#"{"key":"hunter2","max_pods":300}"#);
    finding.related.push(Related::new("the pool", pool));
    assert_snapshot!(quoted(finding));
}

#[test]
fn a_neighbouring_string_in_configuration_is_left_out() {
    let file = config("a.tf", "secret = \"hunter2\"\nmax_pods = 300\nnodes = 3\n");
    let output = quoted(error(find(&file, "300")));
    assert!(
        !output.contains("hunter2") && output.contains("nodes = 3"),
        "{output}"
    );
}

#[test]
fn a_syntax_error_in_a_var_file_is_only_named() {
    let file = SourceFile::new("a.tfvars", FileKind::Values, "password = \"hunter2\n");
    let mut finding = error(find(&file, "hunter2"));
    finding.rule = "syntax".into();
    assert_eq!(quoted(finding), "    at: a.tfvars:1:13: here");
}

#[test]
fn a_sensitive_finding_quotes_nothing() {
    let mut finding = error(find(&config("a.tf", "max_pods = 300"), "300"));
    let flag = SourceFile::new("--var n", FileKind::Argument, "300");
    finding
        .related
        .push(Related::new("set", find(&flag, "300")));
    finding.sensitive = true;
    assert_eq!(
        quoted(finding),
        "    at: a.tf:1:12: here\n    at: --var n: set"
    );
}

#[test]
fn an_argument_shows_itself_and_a_plan_its_name() {
    let flag = SourceFile::new("--var pool", FileKind::Argument, r#"{pw="hunter2",n=300}"#);
    let plan = SourceFile::new("plan.json", FileKind::Opaque, "hunter2");
    let mut finding = error(find(&flag, "300"));
    finding
        .related
        .push(Related::new("planned", find(&plan, "hunter2")));
    assert_eq!(
        quoted(finding),
        "    at: --var pool (`300`): here\n    at: plan.json: planned"
    );
}

#[test]
fn a_hundred_locations_stay_readable() {
    let file = config("a.tf", &"n = 1\n".repeat(101));
    let line = |index: usize| Location::new(&file, index * 6..index * 6 + 1);
    let mut finding = error(line(0));
    finding.related = (1..=100).map(|i| Related::new("pool", line(i))).collect();
    let output = render(Format::Human, &report_of([finding]));
    assert!(output.contains("at: 61 more places"), "{output}");
    assert_eq!(output.matches(" pool\n").count(), 39);
}

#[test]
fn any_span_of_any_text_fits_the_terminal() {
    let pieces = [
        "a", " ", "\t", "\n", "\r\n", "\r", "é", "日", "\u{301}", "\x1b", "= ", "{", "\"",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let piece = |random: &mut fastrand::Rng| {
            pieces[random.usize(..pieces.len())].repeat(random.usize(1..12))
        };
        let text: String = (0..random.usize(..40))
            .map(|_| piece(&mut random))
            .collect();
        let kind = [FileKind::Configuration, FileKind::Values][random.usize(..2)];
        let (file, width) = (SourceFile::new("a.tf", kind, &*text), random.usize(40..120));
        let mut span = || {
            let start = random.usize(..text.len() + 2);
            Location::new(&file, start..start + random.usize(..80))
        };
        let mut finding = error(span());
        let label = "a label of quite a few short words";
        finding.related = (0..3).map(|_| Related::new(label, span())).collect();

        let output = Reporter::new(Format::Human)
            .width(width)
            .render(&report_of([finding]));
        assert!(output.contains("here"), "{text:?}\n{output}");
        let mut lines = output.lines().rev().skip(1);
        assert!(
            lines.all(|line| line.width() <= width),
            "{width} {text:?}\n{output}"
        );
    }
}
