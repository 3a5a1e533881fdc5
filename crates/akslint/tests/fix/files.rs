//! `akslint fix` on a disk.

use std::fs;

use akslint::Checker;
use akslint::model::Effect;

use super::{root, root_of};
use crate::support::Project;

fn project(values: &[u8]) -> Project {
    let project = Project::with(&[(
        "main.tf",
        &(root_of("var.nodes") + "variable \"nodes\" {}\n"),
    )]);
    project.write("prod.tfvars", values);
    project
}

fn read(project: &Project, path: &str) -> Vec<u8> {
    fs::read(project.path().join(path)).unwrap()
}

#[test]
fn only_allowed_effects_are_applied_and_a_second_run_changes_nothing() {
    let project = project(b"nodes = 12\n");
    let refused = project.run(&["fix"]);
    assert!(refused.status == 1 && refused.stdout.contains("`--allow shrink`"));
    assert_eq!(read(&project, "prod.tfvars"), b"nodes = 12\n");

    for summary in ["1 fix in 1 file", "Nothing to change"] {
        let outcome = project.run(&["fix", "--allow", "shrink"]);
        assert!(
            outcome.status == 0 && outcome.stdout.contains(summary),
            "{}",
            outcome.stdout
        );
        assert_eq!(read(&project, "prod.tfvars"), b"nodes = 8\n");
    }
}

#[test]
fn what_keeps_the_capacity_is_preferred() {
    let project = project(b"nodes = 12\n");
    assert_eq!(project.run(&["fix", "--allow=shrink,rebuild"]).status, 0);
    assert_eq!(read(&project, "prod.tfvars"), b"nodes = 12\n");
}

#[test]
fn two_faults_of_one_pool_are_both_fixed() {
    let project = Project::with(&[(
        "main.tf",
        &root(&[("max_count", "2"), ("max_pods", "9")]).replace("\"system\"", "\"Sys-tem\""),
    )]);
    assert_eq!(project.run(&["fix"]).status, 0);
}

#[test]
fn the_encoding_and_the_line_ends_are_kept() {
    let utf16 = |text: &str| {
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>()
    };
    for (old, new) in [
        (
            b"\xef\xbb\xbfnodes = 12\r\n".to_vec(),
            b"\xef\xbb\xbfnodes = 8\r\n".to_vec(),
        ),
        (
            b"# caf\xe9\nnodes = 12".to_vec(),
            b"# caf\xe9\nnodes = 8".to_vec(),
        ),
        (
            utf16("\u{feff}nodes = 12\r\n"),
            utf16("\u{feff}nodes = 8\r\n"),
        ),
    ] {
        let project = project(&old);
        assert_eq!(project.run(&["fix", "--allow=shrink"]).status, 0);
        assert_eq!(read(&project, "prod.tfvars"), new);
    }
}

#[test]
fn a_diff_writes_nothing_and_git_can_apply_it() {
    let project = project(b"# sizes\nnodes = 12");
    project.git("init");
    let outcome = project.run(&["fix", "--diff", "--allow=rebuild"]);
    assert_eq!((outcome.status, project.check("").status), (1, 1));
    project.write("fix.patch", outcome.stdout);
    project.git("apply fix.patch");
    assert_eq!(project.check("").status, 0);
}

#[test]
fn no_output_shows_the_secret_beside_an_edit() {
    let project = project(b"password = \"hunter2\"\nnodes = 12\n");
    for command in [
        "fix --diff --allow=shrink",
        "check --format=markdown",
        "check --format=sarif",
        "check --format=json",
        "fix --allow=shrink",
    ] {
        let outcome = project.run(&command.split(' ').collect::<Vec<_>>());
        assert!(
            !(outcome.stdout + &outcome.stderr).contains("hunter2"),
            "{command}"
        );
    }
}

#[test]
fn if_one_file_cannot_be_written_none_is() {
    let spoil: [fn(&Project); 2] = [
        |project| project.write("b/prod.tfvars", "nodes = 13\n"),
        |project| {
            let path = project.path().join("b/prod.tfvars");
            let mut permissions = fs::metadata(&path).unwrap().permissions();
            permissions.set_readonly(true);
            fs::set_permissions(path, permissions).unwrap();
        },
    ];
    for spoil in spoil {
        let main = root_of("var.nodes") + "variable \"nodes\" {}\n";
        let project = Project::with(&[
            ("a/main.tf", &main),
            ("a/prod.tfvars", "nodes = 12\n"),
            ("b/main.tf", &main.replace("\"rg\"", "\"b\"")),
            ("b/prod.tfvars", "nodes = 12\n"),
        ]);
        let checker = Checker::in_directory(project.path());
        let fix = checker.fix([Effect::Shrink]).unwrap();
        assert_eq!(fix.files.len(), 2);
        spoil(&project);
        assert!(
            checker
                .write(&fix)
                .unwrap_err()
                .to_string()
                .contains("b/prod.tfvars")
        );
        assert_eq!(read(&project, "a/prod.tfvars"), b"nodes = 12\n");
        assert_eq!(fs::read_dir(project.path().join("a")).unwrap().count(), 2);
    }
}

#[test]
fn a_download_is_never_touched() {
    let manifest = r#"{"Modules": [{"Key": "aks", "Source": "git::https://example.com/aks.git", "Dir": ".terraform/modules/aks"}]}"#;
    let project = Project::with(&[
        (
            "main.tf",
            "module \"aks\" {\n  source = \"git::https://example.com/aks.git\"\n}\n",
        ),
        (".terraform/modules/modules.json", manifest),
        (".terraform/modules/aks/main.tf", &root_of("12")),
    ]);
    let outcome = project.run(&["fix", "--allow=shrink,rebuild,recreate"]);
    assert!(
        outcome.status == 1 && outcome.stdout.contains("Nothing to change"),
        "{}",
        outcome.stdout
    );
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    for is_hard_linked in [false, true] {
        let project = project(b"nodes = 12\n");
        let [link, target, twin] =
            ["prod.tfvars", "values.txt", "twin.txt"].map(|name| project.path().join(name));
        fs::rename(&link, &target).unwrap();
        symlink("values.txt", &link).unwrap();
        fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
        if is_hard_linked {
            fs::hard_link(&target, &twin).unwrap();
        }
        assert_eq!(project.run(&["fix", "--allow=shrink"]).status, 0);
        assert!(link.is_symlink());
        assert_eq!(
            fs::metadata(&target).unwrap().permissions().mode() & 0o777,
            0o640
        );
        assert_eq!(
            fs::read(if is_hard_linked { twin } else { target }).unwrap(),
            b"nodes = 8\n"
        );
    }
}
