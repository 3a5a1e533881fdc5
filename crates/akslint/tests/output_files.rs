//! `--output` never replaces an input.

use std::fs;

use crate::config::cluster;
use crate::support::{Outcome, Project};

fn project() -> Project {
    let terraform = cluster("max_pods = jsondecode(file(\"data/pods.json\"))");
    Project::with(&[
        ("app/main.tf", &terraform),
        ("app/data/pods.json", "30"),
        ("app/terraform.tfvars", ""),
        ("other/main.tf", ""),
        ("other/root.hcl", ""),
        ("akslint.toml", ""),
        ("chosen.toml", ""),
        (
            "usage.json",
            include_str!("released/v0_1_0/files/shop/usage.json"),
        ),
        (
            "plan.json",
            include_str!("released/v0_1_0/files/plan/plan.json"),
        ),
    ])
}

/// Asserts that `--output json=FILE` is refused beside `arguments`, and that `file` is untouched.
fn assert_refused(project: &Project, arguments: &str, file: &str) {
    let contents = || fs::read(project.path().join(file)).ok();
    let before = contents();
    let outcome = project.check(&format!(
        "{arguments} --output sarif=first.sarif --output json={file}"
    ));
    assert!(outcome.refusal().contains("is an input"), "{outcome:?}");
    assert_eq!(contents(), before, "{file}");
    assert!(!project.path().join("first.sarif").exists());
}

#[test]
fn a_file_that_was_read_is_refused() {
    let project = project();
    assert_refused(&project, "", "app/data/pods.json");
    assert_refused(&project, "", "other/../app/./data/pods.json");
    assert_refused(&project, "--config chosen.toml", "chosen.toml");
    assert_refused(&project, "--quota usage.json", "usage.json");
    assert_refused(&project, "--plan plan.json", "plan.json");
}

#[test]
fn terraform_is_refused_even_if_it_was_not_read() {
    let project = project();
    for file in [
        "app/main.tf",
        "app/terraform.tfvars",
        "app/new.tf.json",
        "other/main.tf",
        "other/root.hcl",
        "akslint.toml",
    ] {
        assert_refused(&project, "app --no-config", file);
    }
}

#[cfg(unix)]
#[test]
fn a_link_to_an_input_is_refused() {
    let project = project();
    let path = |name| project.path().join(name);
    fs::hard_link(path("app/data/pods.json"), path("hard")).unwrap();
    std::os::unix::fs::symlink("other/main.tf", path("soft")).unwrap();
    std::os::unix::fs::symlink("app/data", path("folder")).unwrap();
    for file in ["hard", "soft", "folder/pods.json"] {
        assert_refused(&project, "app", file);
    }
}

#[test]
fn a_plan_on_standard_input_is_refused() {
    let project = project();
    let mut command = project.command();
    command.stdin(fs::File::open(project.path().join("plan.json")).unwrap());
    let outcome = Outcome::of(command.args(["--plan=-", "--output=json=plan.json"]));
    assert!(outcome.refusal().contains("is an input"));
}

#[test]
fn an_earlier_report_is_replaced() {
    let project = project();
    for file in ["app/report.json", "app/prod.tfvars.sarif", "plan.json"] {
        project.write(file, "yesterday");
        for _ in 0..2 {
            let outcome = project.check(&format!("--output json={file}"));
            let written = fs::read_to_string(project.path().join(file)).unwrap();
            assert_eq!((outcome.status, written), (0, outcome.stdout));
        }
    }
}
