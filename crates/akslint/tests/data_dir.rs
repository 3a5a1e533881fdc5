//! Terraform's data directory: `.terraform`, or the folder that `TF_DATA_DIR` names.

use serde_json::{Value, json};

use crate::linked::{Files, cluster, nodes};
use crate::support::{Outcome, Project, rows};

const CALL: &str = "module \"aks\" {\nsource = \"git::https://example.com/aks.git\"\n}";

/// Writes what `terraform init` leaves in `folder` of `project`, if `TF_DATA_DIR` is `given`.
fn init(project: &Project, folder: &str, given: &str) {
    let manifest = json!({"Modules": [
        {"Key": "aks", "Source": "git::https://example.com/aks.git", "Dir": format!("{given}/modules/aks")},
    ]});
    project.write(
        format!("{folder}/modules/modules.json"),
        manifest.to_string(),
    );
    let module = cluster("null").replace("default = 2", "default = 1200");
    project.write(format!("{folder}/modules/aks/main.tf"), &module);
    project.write(format!("{folder}/modules/aks/examples/a/main.tf"), &module);
}

fn check(project: &Project, data_dir: &str, arguments: &[&str]) -> Value {
    let mut command = project.command();
    command.env("TF_DATA_DIR", data_dir);
    Outcome::of(command.args(["check", "--format", "json"]).args(arguments)).json()
}

#[test]
fn downloads_are_read_from_it_and_are_no_roots() {
    for (given, folder) in [
        ("", "infra/.terraform"),
        (".data/prod", "infra/.data/prod"),
        ("./data/", "infra/data"),
        ("../data", "data"),
    ] {
        let project = Project::with(&[("infra/main.tf", CALL)]);
        init(
            &project,
            folder,
            if given.is_empty() {
                ".terraform"
            } else {
                given
            },
        );
        let report = check(&project, given, &[]);
        assert_eq!(rows(&report, "runs", "root"), ["infra"], "{given}");
        assert_eq!(
            rows(&report, "findings", "rule location"),
            ["pool-node-limit infra/main.tf:1"],
            "{given}"
        );
    }
}

#[test]
fn outside_the_repository_only_its_modules_are_read() {
    let outside = Project::with(&[("modules/aks/secret", "1")]);
    let given = outside.path().to_str().unwrap();
    init(&outside, ".", given);
    let project = Project::with(&[("main.tf", CALL)]);
    assert_eq!(
        rows(&check(&project, given, &[]), "findings", "location"),
        ["main.tf:1"]
    );

    for file in ["modules/aks/secret", "modules/modules.json"] {
        let count = format!("length(file({}))", json!(outside.path().join(file)));
        project.write(
            "main.tf",
            cluster("null").replace("= var.nodes", &format!("= {count}")),
        );
        assert_eq!(
            rows(&check(&project, given, &[]), "pools", "max_nodes"),
            ["null"]
        );
    }
}

#[test]
fn a_folder_of_the_same_name_with_no_manifest_is_still_checked() {
    let files = Files::default().with("data/modules/aks/main.tf", cluster("null"));
    assert_eq!(
        nodes(&files.checker().data_dir("data").check().unwrap()),
        [Some(2)]
    );
}

#[test]
fn a_base_has_the_same_downloads() {
    let project = Project::with(&[("main.tf", CALL)]);
    for command in ["init -q", "add .", "commit -qm base"] {
        project.git(command);
    }
    init(&project, "data", "data");
    let report = check(&project, "data", &["--base", "HEAD"]);
    assert_eq!(rows(&report, "pools", "max_nodes"), ["1200"]);
    assert_eq!(rows(&report, "findings", "rule"), [""; 0]);
}

#[test]
fn the_selected_workspace_is_checked_and_the_others_are_undecided() {
    let sizes = r#"= terraform.workspace == "prod" ? 3 : terraform.workspace == "dev" ? 2 : 1"#;
    let files = Files::default()
        .with("main.tf", cluster("null").replace("= var.nodes", sizes))
        .with(".terraform/environment", "dev")
        .with(".prod/environment", "prod\n")
        .with(".broken/environment", "not a name");
    for (data_dir, workspace, size) in [
        ("", "dev", 2),
        (".prod", "prod", 3),
        (".broken", "default", 1),
        (".none", "default", 1),
    ] {
        let report = files.checker().data_dir(data_dir).check().unwrap();
        assert_eq!(nodes(&report), [Some(size)]);
        let only = format!("only `{workspace}` was checked");
        assert!(report.undecided.iter().any(|it| it.reason.contains(&only)));
    }
    let chosen = files.checker().workspace("prod").check().unwrap();
    assert_eq!(nodes(&chosen), [Some(3)]);

    // The plain run, `dev` and `test`.
    let files = files
        .with("dev.tfvars", "nodes = 1")
        .with("test.tfvars", "nodes = 1");
    assert_eq!(nodes(&files.check()), [Some(2), Some(2), Some(1)]);
}
