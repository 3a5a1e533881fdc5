//! Folders and var files that discovery could easily miss.

use crate::linked::{Files, cluster, nodes, roots};
use crate::support::{Project, rows};

const PROVIDER: &str = "provider \"azurerm\" {\n  features {}\n}\n";
const CALL: &str = "module \"under_test\" { source = \"../../infra\" }";

/// `env/prod` is git-ignored but committed, and has an error. `env/scratch` is only ignored.
fn with_ignored_folders(init: &str) -> Project {
    let long = format!("a/{}/b.tf", "x".repeat(200));
    let project = Project::with(&[
        (".gitignore", "env/\n"),
        (&long, ""),
        ("infra/main.tf", &cluster("null")),
        ("env/prod/terraform.tfvars", "nodes = 2000"),
        ("env/scratch/terraform.tfvars", "nodes = 3000"),
    ]);
    for arguments in [init, "add .", "add --force env/prod", "commit -m first"] {
        project.git(arguments);
    }
    project
}

#[test]
fn what_git_tracks_is_checked_in_an_ignored_folder() {
    for (init, then) in [
        ("init", "status"),
        ("init", "update-index --index-version 4"),
        ("init", "update-index --skip-worktree .gitignore"),
        ("init", "update-index --split-index"),
        ("init --object-format=sha256", "status"),
        ("init --separate-git-dir=.elsewhere", "status"),
    ] {
        let project = with_ignored_folders(init);
        project.git(then);
        let report = project.check("").json();
        assert_eq!(
            rows(&report, "pools", "max_nodes"),
            ["2", "2000"],
            "{init}, {then}"
        );
    }
}

#[test]
fn a_base_has_its_tracked_files_too() {
    let project = with_ignored_folders("init");
    assert_eq!(project.check("").status, 1);
    assert_eq!(project.check("--base HEAD").status, 0);
}

#[test]
fn a_broken_index_tracks_nothing() {
    let project = with_ignored_folders("init");
    let index = std::fs::read(project.path().join(".git/index")).unwrap();
    for length in [0, 11, 60, index.len() / 2] {
        project.write(".git/index", &index[..length]);
        assert_eq!(rows(&project.check("").json(), "pools", "max_nodes"), ["2"]);
    }
}

fn tested_root(provider: &str, var_file: &str) -> Files {
    Files::default()
        .with("infra/main.tf", cluster("null") + provider)
        .with(var_file, "nodes = 9")
        .with("test/fixture/main.tf", CALL)
}

#[test]
fn a_test_that_calls_a_root_does_not_hide_its_environments() {
    for (provider, var_file) in [
        (PROVIDER, "infra/prod.tfvars"),
        ("", "infra/prod.tfvars"),
        ("", "infra/env/prod.tfvars"),
        ("", "vars/infra/prod.tfvars"),
    ] {
        let report = tested_root(provider, var_file).check();
        assert_eq!(roots(&report), ["infra", "infra", "test/fixture"]);
        assert_eq!(nodes(&report), [Some(2), Some(9), Some(2)]);
    }
}

#[test]
fn a_module_with_only_an_example_var_file_is_no_root() {
    let files = tested_root(PROVIDER, "infra/example.tfvars");
    assert_eq!(roots(&files.check()), ["test/fixture"]);
}

#[test]
fn a_called_folder_is_run_with_a_var_file_of_its_own_that_is_named() {
    let checker = tested_root("", "infra/prod.tfvars").checker();
    let report = checker.var_file("infra/prod.tfvars").check().unwrap();
    assert!(nodes(&report).contains(&Some(9)));
}

#[test]
fn a_template_need_not_parse() {
    let files = Files::default().with("main.tf", cluster("null"));
    let rules = |path| {
        let report = files.clone().with(path, "nodes = <count>").check();
        report.findings.iter().any(|it| it.rule == "syntax")
    };
    assert!(rules("env/prod.tfvars"));
    assert!(!rules("docs/templates/prod.tfvars"));
}

#[test]
fn the_var_files_of_an_unfinished_root_do_not_go_to_its_sibling() {
    let files = Files::default()
        .with("envs/dev/main.tf", "")
        .with("envs/dev/terraform.tfvars", "nodes = 9")
        .with("envs/prod/main.tf", cluster("null"))
        .with("envs/prod/terraform.tfvars", "nodes = 3");
    assert_eq!(nodes(&files.check()), [Some(3)]);
}
