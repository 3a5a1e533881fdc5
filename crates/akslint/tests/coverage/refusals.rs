//! A root that passes a limit is refused by itself, and the others are still checked.

use super::{root_with_subnet, with_default};
use crate::support::{Project, rows};

const HUGE: &str = "generated/main.tf.json";

fn with_huge_file(nodes: u32) -> Project {
    let huge = format!("{{{}}}", " ".repeat(17 << 20));
    Project::with(&[
        ("aks/main.tf", &with_default(&root_with_subnet(), nodes)),
        (HUGE, &huge),
    ])
}

/// The `exclude` line that the first `syntax` finding offers.
fn offered_exclusion(project: &Project) -> String {
    let help = rows(&project.check("--select syntax").json(), "findings", "help").remove(0);
    help[help.find("exclude = ").unwrap()..].to_owned()
}

#[test]
fn the_other_roots_are_checked_and_the_offered_exclusion_works() {
    let project = with_huge_file(9);
    let findings = || rows(&project.check("").json(), "findings", "rule severity");
    assert_eq!(findings(), ["subnet-capacity error", "syntax error"]);
    project.write("akslint.toml", offered_exclusion(&project));
    assert_eq!(findings(), ["subnet-capacity error"]);
}

#[test]
fn a_root_that_is_too_costly_is_refused_once_for_all_its_environments() {
    let costly = root_with_subnet().replacen("{\n  name ", "{\n  count = 1e12\n  name ", 1);
    let project = Project::with(&[
        ("aks/main.tf", &root_with_subnet()),
        ("costly/main.tf", &costly),
        ("costly/dev.tfvars", "nodes = 1"),
        ("costly/prod.tfvars", "nodes = 3"),
    ]);
    let report = project.check("").json();
    assert_eq!(rows(&report, "findings", "rule root"), ["syntax costly"]);
    assert_eq!(rows(&report, "pools", "root"), ["aks"]);
    project.write("akslint.toml", offered_exclusion(&project));
    assert_eq!(project.check("").status, 0);
}

#[test]
fn the_commit_that_deletes_the_file_passes() {
    let project = with_huge_file(2);
    for step in ["init", "add .", "commit -m first"] {
        project.git(step);
    }
    assert_eq!(project.check("--base HEAD").status, 0);
    project.git(&format!("rm {HUGE}"));
    assert_eq!(project.check("--base HEAD").status, 0);
    assert_eq!(project.run(&["--hook", "--base=HEAD"]).status, 0);
}
