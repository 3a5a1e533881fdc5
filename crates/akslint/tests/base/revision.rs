//! Which commit is read, and how.

use super::*;

const CAPACITY: &[&str] = &["subnet-capacity"];

/// A configuration whose size is the variable `nodes`.
fn sized() -> String {
    config(&[
        ("node_count     = 3", "node_count = var.nodes"),
        ("#end", "variable \"nodes\" {}"),
    ])
}

fn faulty() -> Project {
    repository(&[("main.tf", &sized()), ("terraform.tfvars", "nodes = 20")])
}

fn clone_of(origin: &Project, flags: &[&str]) -> Project {
    let clone = Project::with(&[]);
    let url = format!("file://{}", origin.path().display());
    clone.git_with(&[&["clone", "--quiet"], flags, &[&url, "."]].concat());
    clone
}

#[track_caller]
fn assert_refused(outcome: &Outcome, phrases: &[&str]) {
    assert_eq!(
        (outcome.status, &*outcome.stdout),
        (2, ""),
        "{}",
        outcome.stderr
    );
    for phrase in phrases {
        assert!(
            outcome.stderr.contains(phrase),
            "no {phrase} in {}",
            outcome.stderr
        );
    }
}

#[test]
fn what_the_base_gained_since_the_fork_is_no_change() {
    let project = faulty();
    project.git("branch topic");
    project.write("terraform.tfvars", "nodes = 3");
    commit(&project);
    project.git("switch --quiet topic");
    assert_new_and_old(&compare(&project, &[]), &[], CAPACITY);
}

#[test]
fn what_a_merge_in_progress_brings_from_the_base_is_no_change() {
    let project = faulty();
    project.git("branch topic");
    project.write("terraform.tfvars", "nodes = 25");
    commit(&project);
    project.git("switch --quiet topic");
    project.git("merge --quiet --no-ff --no-commit main");
    assert_new_and_old(&compare(&project, &[]), &[], CAPACITY);
}

#[test]
fn the_work_tree_and_the_index_are_left_alone() {
    let project = faulty();
    project.write("terraform.tfvars", "nodes = 25");
    project.git_with(&["config", "core.fsmonitor", "touch ran #"]);
    project.git_with(&["config", "filter.mark.clean", "touch ran; cat"]);
    project.git_with(&["config", "filter.mark.smudge", "touch ran; cat"]);
    project.write(".gitattributes", "* filter=mark");
    let snapshot = || {
        let entries = walkdir::WalkDir::new(project.path())
            .sort_by_file_name()
            .into_iter();
        let paths = entries.map(|entry| entry.unwrap().into_path());
        paths
            .map(|path| (fs::read(&path).ok(), path))
            .collect::<Vec<_>>()
    };
    let before = snapshot();
    assert_new_and_old(&compare(&project, &[]), CAPACITY, &[]);
    assert!(snapshot() == before);
}

#[test]
fn it_runs_from_a_folder_with_an_odd_name() {
    let folder = if cfg!(unix) {
        "é \"q\"\t*\n-x"
    } else {
        "é q"
    };
    let call = "module \"aks\" {\n source = \"../m\"\n nodes = 20\n}";
    let project = repository(&[("m/main.tf", &sized()), (&format!("{folder}/a b.tf"), call)]);
    let mut command = project.command();
    command.current_dir(project.path().join(folder));
    // Git sets this for a hook, relative to the top level.
    command
        .env("GIT_DIR", ".git")
        .args(["--base", "main", "--format", "json"]);
    assert_new_and_old(&Outcome::of(&mut command), &[], CAPACITY);
}

#[cfg(unix)]
#[test]
fn symlinks_lead_where_they_led() {
    let link = |project: &Project, target: &str, path: &str| {
        fs::remove_file(project.path().join(path)).ok();
        std::os::unix::fs::symlink(target, project.path().join(path)).unwrap();
    };
    let project = repository(&[
        ("live/main.tf", &sized()),
        ("sizes/small/nodes", "nodes = 20"),
        ("sizes/large/nodes", "nodes = 25"),
    ]);
    link(&project, "sizes/small", "size");
    link(&project, "../size/nodes", "live/terraform.tfvars");
    link(&project, "loop", "live/loop");
    commit(&project);
    assert_new_and_old(&compare(&project, &[]), &[], CAPACITY);
    link(&project, "sizes/large", "size");
    assert_new_and_old(&compare(&project, &[]), CAPACITY, &[]);
}

#[test]
fn untracked_inputs_are_the_same_on_both_sides() {
    let project = repository(&[("main.tf", &sized()), (".gitignore", "terraform.tfvars")]);
    project.write("terraform.tfvars", "nodes = 20");
    assert_new_and_old(&compare(&project, &[]), &[], CAPACITY);

    project.write("made/by[1].tfvars", "nodes = 25");
    assert_new_and_old(
        &compare(&project, &["--var-file", "made/by[1].tfvars"]),
        &[],
        CAPACITY,
    );

    let elsewhere = Project::with(&[("ci.tfvars", "nodes = 25")]);
    let file = elsewhere.path().join("ci.tfvars");
    let flags = ["--var-file", file.to_str().unwrap(), "--environment", "ci"];
    assert_new_and_old(&compare(&project, &flags), &[], CAPACITY);
}

#[test]
fn a_tracked_var_file_that_a_flag_names_has_its_history() {
    let project = repository(&[("main.tf", &sized()), ("prod.tfvars", "nodes = 20")]);
    project.write("prod.tfvars", "nodes = 25");
    assert_new_and_old(
        &compare(&project, &["--var-file", "prod.tfvars"]),
        CAPACITY,
        &[],
    );
}

#[test]
fn downloaded_modules_serve_both_sides() {
    let call = "module \"aks\" {\n source = \"acme/aks/azurerm\"\n nodes = 20\n}";
    let project = repository(&[("main.tf", call)]);
    project.write(".terraform/modules/aks/main.tf", sized());
    project.write(
        ".terraform/modules/modules.json",
        r#"{"Modules": [{"Key": "aks", "Source": "registry.terraform.io/acme/aks/azurerm",
            "Version": "1.0.0", "Dir": ".terraform/modules/aks"}]}"#,
    );
    assert_new_and_old(&compare(&project, &[]), &[], CAPACITY);
}

#[test]
fn a_submodule_is_read_at_its_recorded_commit() {
    let module = repository(&[("main.tf", &sized())]);
    let call = "module \"aks\" {\n source = \"./m\"\n nodes = 20\n}";
    let project = repository(&[("main.tf", call)]);
    project.git_with(&["clone", "--quiet", module.path().to_str().unwrap(), "m"]);
    commit(&project);
    assert_new_and_old(&compare(&project, &[]), &[], CAPACITY);
    project.write(
        "m/main.tf",
        edited(&sized(), &[("var.nodes", "var.nodes + 1")]),
    );
    assert_new_and_old(&compare(&project, &[]), CAPACITY, &[]);
}

#[test]
fn a_name_that_is_no_commit_is_refused() {
    let project = faulty();
    for name in [
        "mian",
        "--output=x",
        "-h",
        "^main",
        "main..main",
        "main:main.tf",
    ] {
        let outcome = project.run(&[&format!("--base={name}")]);
        assert_refused(&outcome, &[name, "no branch, tag or commit has that name"]);
    }
    assert_refused(&project.run(&["--base", ""]), &["--base is empty"]);
}

#[test]
fn a_branch_that_only_the_remote_has_is_suggested() {
    let origin = faulty();
    origin.git("switch --quiet --create topic");
    assert_refused(
        &compare(&clone_of(&origin, &[]), &[]),
        &["pass --base origin/main"],
    );
}

#[test]
fn a_shallow_clone_is_told_how_to_get_the_history() {
    let origin = faulty();
    origin.git("switch --quiet --create topic");
    commit(&origin);
    commit(&origin);
    let clone = clone_of(&origin, &["--depth=1"]);
    let check = || clone.run(&["--base", "origin/main", "--format", "json"]);
    let cures = [
        "git fetch --unshallow",
        "fetch-depth: 0",
        "fetchDepth: 0",
        "GIT_DEPTH: 0",
    ];
    assert_refused(&check(), &cures);

    let branches = "+refs/heads/*:refs/remotes/origin/*";
    clone.git_with(&["fetch", "--quiet", "--depth=1", "origin", branches]);
    assert_refused(&check(), &[&cures[..], &["too shallow"]].concat());

    clone.git_with(&["fetch", "--quiet", "--unshallow", "origin", branches]);
    assert_new_and_old(&check(), &[], CAPACITY);
}

#[test]
fn a_shallow_clone_needs_only_the_parent_of_a_merge_commit() {
    let origin = faulty();
    origin.git("switch --quiet --create merged");
    commit(&origin);
    let clone = clone_of(&origin, &["--depth=1"]);
    clone.git("fetch --quiet --depth=1 origin main:main");
    assert_new_and_old(&compare(&clone, &[]), &[], CAPACITY);
}

#[test]
fn a_partial_clone_fetches_nothing() {
    let origin = faulty();
    origin.git("config uploadpack.allowFilter true");
    origin.write("terraform.tfvars", "nodes = 15");
    commit(&origin);
    let clone = clone_of(&origin, &["--filter=blob:none"]);
    let check = || clone.run(&["--base", "HEAD~1", "--format", "json"]);
    assert_refused(
        &check(),
        &["terraform.tfvars", "git fetch --refetch --no-filter"],
    );
    clone.git("fetch --quiet --refetch --no-filter");
    assert_new_and_old(&check(), &[], CAPACITY);
}

#[test]
fn unrelated_histories_are_refused() {
    let project = faulty();
    project.git("checkout --quiet --orphan other");
    project.write("README.md", "");
    commit(&project);
    assert_refused(&compare(&project, &[]), &["shares no history"]);
}

#[test]
fn git_and_a_repository_are_needed() {
    let plain = Project::with(&[("main.tf", &config(&[]))]);
    assert_refused(&compare(&plain, &[]), &["is in no git repository"]);

    let project = faulty();
    let mut command = project.command();
    command.env("PATH", plain.path()).args(["--base", "main"]);
    assert_refused(&Outcome::of(&mut command), &["git is not installed"]);

    let both = [".", plain.path().to_str().unwrap()];
    assert_refused(
        &compare(&project, &both),
        &["not all in one git repository"],
    );
}
