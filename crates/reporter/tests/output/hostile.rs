//! Users' text stays text in every format.

use akslint_model::{
    FileKind, Related, Report, Run, Severity, SourceFile, UnclaimedFile, Undecided,
};
use akslint_reporter::{Format, Reporter};

use crate::sample::{error, faulty, find, parse, render, report_of};

const ATTACKS: [&str; 7] = [
    "::stop-commands::x",
    "x\n::stop-commands::x\r ::stop-commands::x",
    "a a a a a a a a a a a a a a a a a a a a a a a a a a a a a a a a a ::stop-commands::x",
    "##vso[task.complete] ##[group] #\u{200b}#vso[task.complete]",
    "\x1b]8;;x\x07\u{9b}2J\u{202e}\u{2028}\0\u{ffff}",
    "<img src=x> `<img src=x>` ]]></failure> \"'&",
    "%0A::stop-commands::x;type=x],file=x",
];

/// A report with `text` wherever a user's text can stand.
fn report_with(text: &str) -> Report {
    let file = SourceFile::new(text, FileKind::Configuration, format!("{text}\n{text}"));
    let location = find(&file, text);
    let mut finding = error(location.clone());
    for field in [
        &mut finding.rule,
        &mut finding.message,
        &mut finding.help,
        &mut finding.label,
        &mut finding.root,
        &mut finding.resource,
    ] {
        *field = text.into();
    }
    finding.environments.push(text.into());
    let flag = SourceFile::new(text, FileKind::Argument, text);
    finding.related.push(Related::new(text, find(&flag, text)));
    finding.related.push(Related::new(text, location.clone()));

    let mut check = Undecided::new(text, text, location);
    (check.resource, check.root) = (text.into(), text.into());
    check.help = Some(format!("{text}\n{text}"));

    let mut report = report_of([finding]);
    report.undecided.push(check);
    report.runs.push(Run::new(text));
    report
        .unclaimed_var_files
        .push(UnclaimedFile::new(text, text));
    report
}

/// `line` without the command that `format` itself starts it with.
fn payload(format: Format, line: &str) -> &str {
    let own: &[_] = match format {
        Format::Github => &["::error title=", "::notice title="],
        Format::Azure => &["##vso[task.logissue "],
        _ => &[],
    };
    let mut payloads = own.iter().filter_map(|command| line.strip_prefix(command));
    payloads.next().unwrap_or(line)
}

#[test]
fn nothing_reaches_a_terminal_or_a_runner() {
    for report in ATTACKS.map(report_with) {
        for &format in Format::ALL {
            let output = Reporter::new(format)
                .verbose(true)
                .width(40)
                .render(&report);
            assert!(output.ends_with('\n'), "{format}");
            for line in output.split('\n').map(|line| payload(format, line)) {
                let is_hidden = |c: char| c.is_control() || "\u{202e}\u{2028}\u{200b}".contains(c);
                assert!(!line.contains(is_hidden), "{format}: {line:?}");
                assert!(!line.trim_start().starts_with("::"), "{format}: {line}");
                assert!(
                    !line.contains("##vso[") && !line.contains("##["),
                    "{format}: {line}"
                );
            }
        }
    }
}

#[test]
fn no_tag_reaches_a_page() {
    for format in [
        Format::Markdown,
        Format::Junit,
        Format::Sarif,
        Format::Gitlab,
    ] {
        let output = Reporter::new(format)
            .verbose(true)
            .render(&report_with(ATTACKS[5]));
        assert!(!output.contains("<img"), "{format}: {output}");
    }
}

#[test]
fn json_loses_nothing() {
    for attack in ATTACKS {
        let report = parse(&render(Format::Json, &report_with(attack)));
        assert_eq!(report["findings"][0]["message"], attack);
    }
}

#[test]
fn properties_of_commands_cannot_be_added() {
    let report = report_with(ATTACKS[6]);
    let github = ",file=%250A%3A%3Astop-commands%3A%3Ax;type=x]%2Cfile=x,line=1,";
    assert!(render(Format::Github, &report).contains(github));
    let azure = ";sourcepath=%AZP250A::stop-commands::x%3Btype=x%5D,file=x;linenumber=1;";
    assert!(render(Format::Azure, &report).contains(azure));
}

#[test]
fn sarif_messages_hold_no_link_or_placeholder() {
    let log = parse(&render(Format::Sarif, &report_with("[a](b) {0}")));
    let text = log["runs"][0]["results"][0]["message"]["text"]
        .as_str()
        .unwrap();
    assert!(
        text.starts_with("[a] (b) {{0}}") && !text.contains("](b)"),
        "{text}"
    );
}

#[test]
fn junit_output_attaches_no_file() {
    let mut report = report_with("[[ATTACHMENT|notes.txt]]");
    report.findings[0].severity = Severity::Note;
    let xml = render(Format::Junit, &report);
    let (_, rest) = xml.split_once("<system-out>").unwrap();
    let (output, _) = rest.split_once("</system-out>").unwrap();
    assert!(output.contains("[[ATTACHMENT |") && !output.contains("[[ATTACHMENT|"));
}

#[test]
fn a_var_files_other_lines_appear_in_no_format() {
    for &format in Format::ALL {
        let output = Reporter::new(format).verbose(true).render(&faulty());
        assert!(!output.contains("hunter2"), "{format}");
    }
}

#[test]
fn huge_names_are_cut_outside_json() {
    let report = report_with(&"é".repeat(100_000));
    for format in [
        Format::Human,
        Format::Compact,
        Format::Github,
        Format::Markdown,
    ] {
        assert!(render(format, &report).len() < 60_000, "{format}");
    }
}
