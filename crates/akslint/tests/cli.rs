//! Flags, exit statuses and behaviour on a terminal or a pipe.

use std::fs;
use std::io;

use akslint::Format;

use crate::support::{Outcome, Project, fixture};

const CLUSTER: &str = r#"
variable "pods" {
  type    = number
  default = 30
}

resource "azurerm_kubernetes_cluster" "main" {
  default_node_pool {
    name       = "system"
    vm_size    = "Standard_D4s_v5"
    node_count = 3
    max_pods   = var.pods
  }
}
"#;

/// A project with one error.
fn faulty() -> Project {
    Project::copy_of(&fixture("sample"))
}

fn clean() -> Project {
    Project::with(&[("main.tf", CLUSTER)])
}

fn run_with(project: &Project, variables: &[(&str, &str)], arguments: &str) -> Outcome {
    let (mut command, arguments) = (project.command(), arguments.split_whitespace());
    Outcome::of(command.envs(variables.iter().copied()).args(arguments))
}

fn run(project: &Project, arguments: &str) -> Outcome {
    run_with(project, &[], arguments)
}

fn read(project: &Project, file: &str) -> String {
    fs::read_to_string(project.path().join(file)).unwrap()
}

#[test]
fn bare_akslint_is_check() {
    let project = faulty();
    let (bare, check) = (run(&project, ""), run(&project, "check"));
    assert_eq!((bare.status, &bare.stdout), (1, &check.stdout));
    assert_eq!(bare.stderr, "");
}

#[test]
fn every_format_gives_the_same_status() {
    let (faulty, clean) = (faulty(), clean());
    for format in Format::ALL {
        let arguments = format!("--format {format}");
        let statuses = [&clean, &faulty].map(|project| run(project, &arguments).status);
        assert_eq!(statuses, [0, 1], "{format}");
    }
}

#[test]
fn fail_on_sets_the_lowest_level_that_fails() {
    let warned = Project::with(&[("main.tf", &CLUSTER.replace("D4s_v5", "Nothing"))]);
    let undecided = Project::with(&[("main.tf", &CLUSTER.replace("default = 30", ""))]);
    for (project, expected) in [
        (faulty(), [0, 1, 1, 1]),
        (warned, [0, 0, 1, 1]),
        (undecided, [0, 0, 0, 1]),
        (clean(), [0, 0, 0, 0]),
    ] {
        let status = |level| run(&project, &format!("--fail-on {level}")).status;
        let levels = ["never", "error", "warning", "undecided"];
        assert_eq!(levels.map(status), expected);
    }
}

#[test]
fn the_last_of_a_repeated_flag_wins() {
    let outcome = run(&clean(), "check -q --format github -q --format json");
    assert_eq!(outcome.json()["version"], 1);
}

#[test]
fn bad_input_exits_2_and_names_the_cause() {
    let project = clean();
    project.write("docs/README.md", "");
    for (arguments, cause) in [
        ("check gone", "cannot read gone"),
        ("check docs", "no Terraform in docs"),
        ("check --var-file gone.tfvars", "cannot read gone.tfvars"),
        ("check --formt json", "'--format'"),
        ("check --format xml", "possible values: human, compact"),
        ("check --var pods", "NAME=VALUE"),
        ("check --var nodes=1", "--var nodes: no selected root"),
        ("check --var pods=many", "--var pods does not suit"),
        ("check --environment qa", "no environment is called `qa`"),
        ("check --select max-pod", "did you mean `max-pods`?"),
        ("check --output sarif", "FORMAT=FILE"),
        ("check --output xml=a", "unknown format `xml`"),
        ("check --output json=-", "--format"),
        ("check --output json=a --output sarif=./a", "./a twice"),
        ("explain max-pod", "did you mean `max-pods`?"),
        ("completions cmd", "possible values: bash"),
        ("chekc", "did you mean `check`?"),
        ("--verbose check", "the command comes before the options"),
    ] {
        let outcome = run(&project, arguments);
        assert_eq!((outcome.status, &*outcome.stdout), (2, ""), "{arguments}");
        assert!(outcome.stderr.contains(cause), "{arguments}: {outcome:?}");
    }
}

#[test]
fn a_folder_named_like_a_command_is_a_path() {
    let project = Project::with(&[("checks/main.tf", CLUSTER)]);
    assert_eq!(run(&project, "checks").status, 0);
}

#[test]
fn variables_follow_terraforms_precedence() {
    let project = clean();
    let pods = |arguments: &str| {
        let arguments = format!("check --format json {arguments}");
        let report = run_with(&project, &[("TF_VAR_pods", "31")], &arguments).json();
        report["pools"][0]["max_pods"].as_u64().unwrap()
    };
    assert_eq!(pods(""), 31);
    project.write("terraform.tfvars", "pods = 32");
    assert_eq!(pods(""), 32);
    project.write("a.auto.tfvars", "pods = 33");
    assert_eq!(pods(""), 33);
    project.write("one.tfvars", "pods = 34");
    project.write("two.tfvars", "pods = 35");
    assert_eq!(pods("--var-file two.tfvars --var-file one.tfvars"), 34);
    assert_eq!(pods("--var pods=36 --var-file two.tfvars"), 35);
    assert_eq!(pods("--var-file two.tfvars --var pods=36"), 36);
    assert_eq!(
        pods("--var pods=36 --var-file one.tfvars --var pods=37"),
        37
    );
}

#[test]
fn files_get_what_stdout_would_without_colour_or_its_width() {
    let project = faulty();
    let flags = Format::ALL
        .iter()
        .map(|it| format!(" --output {it}={it}.out"));
    let arguments = format!("check --color always{}", flags.collect::<String>());
    project.write("json.out", "stale ".repeat(10_000));
    let outcome = run_with(&project, &[("COLUMNS", "50")], &arguments);
    assert!(outcome.status == 1 && outcome.stdout.contains('\x1b'));
    for format in Format::ALL {
        let printed = run(&project, &format!("--format {format}")).stdout;
        assert_eq!(read(&project, &format!("{format}.out")), printed);
    }
}

#[test]
fn an_unwritable_file_exits_2_after_the_report() {
    let outcome = run(&faulty(), "check --output sarif=gone/a.sarif");
    assert_eq!(outcome.status, 2);
    assert!(outcome.stdout.contains("error[subnet-capacity]"));
    assert!(outcome.stderr.contains("cannot write gone/a.sarif: "));
}

#[test]
fn quiet_prints_nothing_for_a_clean_check() {
    let project = clean();
    assert_eq!(run(&project, "--quiet --output human=a.txt").stdout, "");
    assert!(read(&project, "a.txt").contains("no problems"));
    assert_eq!(run(&project, "--quiet --format json").json()["version"], 1);
    assert!(run(&project, "--quiet --verbose").stdout.contains("run:"));
    assert!(run(&faulty(), "--quiet").stdout.contains("1 error"));
    project.write("main.tf", CLUSTER.replace("default = 30", ""));
    assert!(run(&project, "--quiet").stdout.contains("undecided"));
}

#[test]
fn colour_follows_the_flag_and_then_the_environment() {
    let project = faulty();
    let (force, forbid) = (("FORCE_COLOR", "1"), ("NO_COLOR", "1"));
    for (variables, arguments, is_coloured) in [
        (&[][..], "", false),
        (&[force], "", true),
        (&[("FORCE_COLOR", "0")], "", false),
        (&[force, forbid], "", false),
        (&[force, ("NO_COLOR", "")], "", true),
        (&[forbid], "--color always", true),
        (&[force], "--color never", false),
        (&[], "--color always --format json", false),
        (&[], "--help", false),
        (&[], "--color=always --help", true),
    ] {
        let stdout = run_with(&project, variables, arguments).stdout;
        let context = format!("{variables:?} {arguments}");
        assert_eq!(stdout.contains('\x1b'), is_coloured, "{context}");
    }
}

#[test]
fn text_fits_a_narrow_terminal() {
    let project = faulty();
    for (arguments, width) in [("check", 50), ("explain", 50), ("explain", 80)] {
        let stdout = run_with(&project, &[("COLUMNS", &width.to_string())], arguments).stdout;
        // The summary stays one line, for `tail -1`.
        let lines = stdout.lines().filter(|line| !line.starts_with("Checked"));
        let longest = lines.map(|line| line.chars().count()).max().unwrap();
        assert!((width - 10..=width).contains(&longest), "{stdout}");
    }
}

#[test]
fn a_closed_pipe_changes_neither_the_status_nor_the_files() {
    let project = faulty();
    for (arguments, status) in [
        ("check --output compact=a.txt", 1),
        ("explain", 0),
        ("completions bash", 0),
        ("--help", 0),
    ] {
        let (_, writer) = io::pipe().unwrap();
        let mut command = project.command();
        let outcome = Outcome::of(command.args(arguments.split(' ')).stdout(writer));
        assert_eq!((outcome.status, &*outcome.stderr), (status, ""));
    }
    assert!(read(&project, "a.txt").contains("1 error"));
}

#[test]
fn errors_quote_arguments_as_text() {
    let (project, text) = (clean(), "a\x1b[2J\x07\u{202e}\n::error::b##[group]");
    let flag = format!("--{text}");
    for arguments in [
        &[text][..],
        &[&flag],
        &["--format", text],
        &["--var", text],
        &["--output", text],
        &["--select", text],
        &["explain", text],
        &["help", text],
    ] {
        let Outcome { status, stderr, .. } = project.run(arguments);
        let escaped = r"a\u{1b}[2J\u{7}\u{202e}\n::error::b## [group]";
        assert!(status == 2 && stderr.contains(escaped), "{stderr}");
        assert!(!stderr.contains(['\x1b', '\x07', '\u{202e}']), "{stderr}");
    }
}

#[test]
fn help_gives_examples_and_exit_statuses() {
    for arguments in ["-h", "--help", "check --help", "help check"] {
        let Outcome { status, stdout, .. } = run(&clean(), arguments);
        assert!(status == 0 && stdout.contains("Examples:\n  akslint"));
        assert!(stdout.contains("Exit status:\n  0"), "{stdout}");
    }
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = run(&clean(), &format!("completions {shell}")).stdout;
        assert!(script.contains("var-file"), "{shell}");
    }
}
