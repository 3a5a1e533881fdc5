//! One `[[environments]]` entry for all the var files that a glob matches.

use super::{cluster, project};
use crate::support::{Project, rows};

fn with_entry(entry: &str) -> Project {
    let pods = "max_pods = var.pods + (var.stage == \"prod\" ? 100 : 0) + var.extra";
    let variables =
        "variable \"pods\" {}\nvariable \"stage\" {}\nvariable \"extra\" { default = 0 }";
    let project = project(
        &(cluster(pods) + variables),
        &format!("[[environments]]\n{entry}"),
    );
    for (path, values) in [
        ("env/dev.tfvars", "pods = 30"),
        ("env/prod.tfvars", "pods = 40"),
        ("env/.old.tfvars", "pods = 50"),
        ("more/dev/aks.tfvars", "extra = 1"),
        ("more/prod/aks.tfvars", "extra = 2"),
    ] {
        project.write(path, values);
    }
    project
}

fn pods(entry: &str) -> Vec<String> {
    let report = with_entry(entry).run(&["check", "--format=json"]).json();
    rows(&report, "pools", "environment max_pods")
}

#[test]
fn each_file_is_an_environment_and_its_stem_a_variable() {
    let entry = "var-files = [\"env/*.tfvars\"]\nvariables = { stage = \"{stem}\" }";
    assert_eq!(pods(entry), ["dev 30", "prod 140"]);
}

#[test]
fn the_stem_of_a_folder_may_name_the_environment_and_other_files() {
    let entry = "name = \"aks-{stem}\"\nvar-files = [\"env/{stem}.tfvars\", \"more/*/aks.tfvars\"]\n\
        variables.stage = \"{stem}\"";
    assert_eq!(pods(entry), ["aks-dev 31", "aks-prod 142"]);
}

#[test]
fn a_mistake_is_refused() {
    for (entry, message) in [
        (
            r#"var-files = ["env/*.json"]"#,
            "`env/*.json` matches no file",
        ),
        (r#"var-files = ["gone/*"]"#, "`gone/` does not exist"),
        (r#"var-files = ["../*"]"#, "lies outside the repository"),
        (r#"var-files = ["**/*.tfvars"]"#, "`**` is not supported"),
        (
            r#"var-files = ["env/*", "more/*/*"]"#,
            "only one var file may be a glob",
        ),
        (
            r#"var-files = ["env/*", "{stem}.tfvars"]"#,
            "`dev.tfvars` does not exist",
        ),
        (r#"var-files = ["more/*/*"]"#, "`aks` is taken"),
        (r#"var-files = ["env/dev.tfvars"]"#, "missing key `name`"),
    ] {
        let outcome = with_entry(entry).run(&["check"]);
        assert!(outcome.refusal().contains(message), "{entry}: {outcome:?}");
    }
}
