//! The hook with `--base=HEAD` fails for a fault that is committed already, as it would have when
//! the fault was staged. `scripts/try-installs` does the same with pre-commit itself.

use super::*;

const OVERFLOW: Edit<'_> = ("node_count     = 3", "node_count = 9");

/// The hook, as pre-commit runs it with `variables`.
fn hook(project: &Project, variables: &[(&str, &str)]) -> Outcome {
    let mut command = project.command();
    command
        .env("PRE_COMMIT", "1")
        .envs(variables.iter().copied());
    Outcome::of(command.args(["check", "--quiet", "--hook", "--base=HEAD", "main.tf"]))
}

/// A branch whose first commit adds a fault, and whose second is harmless.
fn faulty_branch() -> Project {
    let project = change(&[], &[OVERFLOW]);
    project.git("switch --quiet --create topic");
    commit(&project);
    commit(&project);
    project
}

#[test]
fn all_files_are_compared_with_the_default_branch() {
    let project = faulty_branch();
    assert_eq!(hook(&project, &[("GITHUB_BASE_REF", "")]).status, 1);
    project.git("update-ref refs/remotes/origin/main HEAD^");
    assert_eq!(hook(&project, &[]).status, 0);
}

#[test]
fn the_start_that_pre_commit_or_the_pipeline_names_counts() {
    let project = faulty_branch();
    project.git("update-ref refs/remotes/origin/release main");
    project.git("branch --force main HEAD^");
    assert_eq!(hook(&project, &[]).status, 0);
    for variable in [
        ("PRE_COMMIT_FROM_REF", "HEAD~2"),
        ("GITHUB_BASE_REF", "release"),
        ("SYSTEM_PULLREQUEST_TARGETBRANCH", "refs/heads/release"),
        ("CI_MERGE_REQUEST_DIFF_BASE_SHA", "HEAD~2"),
    ] {
        assert_eq!(hook(&project, &[variable]).status, 1, "{variable:?}");
    }
}

#[test]
fn on_the_default_branch_the_last_commit_is_checked() {
    let project = change(&[], &[OVERFLOW]);
    commit(&project);
    assert_eq!(hook(&project, &[]).status, 1);
    commit(&project);
    assert_eq!(hook(&project, &[]).status, 0);
    assert_eq!(
        hook(&repository(&[("main.tf", &config(&[OVERFLOW]))]), &[]).status,
        1
    );
}

#[test]
fn work_that_is_not_committed_is_compared_with_head() {
    let project = faulty_branch();
    assert_eq!(
        hook(&project, &[("GIT_INDEX_FILE", ".git/index")]).status,
        0
    );
    project.write("main.tf", config(&[OVERFLOW, ("#pool", "")]));
    assert_eq!(hook(&project, &[]).status, 0);
}

#[test]
fn a_shallow_clone_is_refused() {
    let (origin, clone) = (faulty_branch(), Project::with(&[]));
    let url = format!("file://{}", origin.path().display());
    clone.git_with(&["clone", "--quiet", "--depth=1", &url, "."]);
    assert!(hook(&clone, &[]).refusal().contains("fetch-depth: 0"));
}
