//! Which configuration applies, and how far its paths reach.

use akslint::Checker;
use serde_json::Value;

use super::{cluster, errors_and_warnings};
use crate::support::{Outcome, Project, rows};

const OFF: &str = "rules.max-pods = 'off'";

fn faulty() -> String {
    cluster("max_pods = 251")
}

fn config_in(project: &Project, folder: &str, arguments: &[&str]) -> Value {
    let mut command = project.command();
    command.current_dir(project.path().join(folder));
    Outcome::of(command.args(["--format", "json"]).args(arguments)).json()["config"].take()
}

#[test]
fn the_nearest_config_above_the_path_applies() {
    let project = Project::with(&[
        ("akslint.toml", ""),
        ("a/akslint.toml", OFF),
        ("a/root/main.tf", &faulty()),
        ("b/main.tf", &faulty()),
    ]);
    assert_eq!(
        config_in(&project, ".", &["a/root/main.tf"]),
        "a/akslint.toml"
    );
    assert_eq!(config_in(&project, "a/root", &[]), "../akslint.toml");
    assert_eq!(config_in(&project, "a", &["../b"]), "../akslint.toml");
    assert_eq!(
        config_in(&project, ".", &["a", "--config", "akslint.toml"]),
        "akslint.toml"
    );
    assert_eq!(config_in(&project, ".", &["a", "--no-config"]), Value::Null);
    assert_eq!(
        [project.check("a").status, project.check("b").status],
        [0, 1]
    );
    assert!(
        project
            .run(&["a", "--verbose"])
            .stdout
            .starts_with("config: a/akslint.toml\n")
    );
}

#[test]
fn the_search_stops_at_the_git_top_level() {
    let project = Project::with(&[
        ("akslint.toml", OFF),
        ("repo/.git", ""),
        ("repo/main.tf", &faulty()),
    ]);
    assert_eq!(config_in(&project, "repo", &[]), Value::Null);
}

#[test]
fn roots_that_share_a_config_get_it_whatever_path_selects_them() {
    let project = Project::with(&[
        (
            "live/akslint.toml",
            &format!("{OFF}\n[[environments]]\nname = 'prod'"),
        ),
        (
            "live/main.tf",
            "module \"aks\" { source = \"../modules/aks\" }",
        ),
        ("modules/aks/main.tf", &faulty()),
        ("dns/main.tf", "resource \"azurerm_dns_zone\" \"main\" {}"),
        ("README.md", ""),
    ]);
    for arguments in [
        "",
        "modules/aks/main.tf",
        "README.md live",
        "live/akslint.toml",
        "--environment prod",
    ] {
        let report = project.check(arguments).json();
        assert_eq!(report["config"], "live/akslint.toml", "{arguments}");
        assert_eq!(rows(&report, "pools", "root environment"), ["live prod"]);
        assert_eq!(errors_and_warnings(&report), [""; 0]);
    }
    let checker = Checker::in_directory(project.path());
    let staged = checker.check_inventory(&checker.parse().unwrap()).unwrap();
    assert_eq!(staged.config.as_deref(), Some("live/akslint.toml"));
}

#[test]
fn roots_with_different_configs_are_refused() {
    let project = Project::with(&[
        ("a/akslint.toml", OFF),
        ("a/main.tf", &faulty()),
        ("b/main.tf", &faulty()),
    ]);
    let assert_refused = |text: &str| {
        for arguments in ["", "a b", "b a"] {
            let outcome = project.check(arguments);
            assert!(outcome.refusal().contains(text), "{}", outcome.stderr);
            assert!(outcome.refusal().contains("`a` has a/akslint.toml"));
        }
    };
    assert_refused("`b` has no akslint.toml");
    project.write("akslint.toml", "");
    assert_refused("`b` has akslint.toml");
    assert_eq!(project.check("--config a/akslint.toml").status, 0);
    project.write("akslint.toml", "exclude = ['a']");
    assert_eq!(rows(&project.check("").json(), "runs", "root"), ["b"]);
}

#[test]
fn files_in_memory_have_a_config_too() {
    let config = "[[environments]]\nname = 'big'\nroot = '../aks'\nvariables.pods = 251";
    let terraform = cluster("max_pods = var.pods") + "variable \"pods\" { default = 30 }";
    let location = |checker: Checker| {
        let findings = checker.select("max-pods").check().unwrap().findings;
        findings.first().map(|it| it.location.to_string())
    };
    let named = Checker::in_memory([("ci/lint.toml", config), ("aks/main.tf", &terraform)]);
    assert_eq!(location(named.clone()), None);
    assert_eq!(
        location(named.config("ci/lint.toml")).unwrap(),
        "ci/lint.toml:4:18"
    );
    let found = Checker::in_memory([("aks/akslint.toml", config), ("aks/main.tf", &terraform)]);
    assert_eq!(location(found.clone()).unwrap(), "aks/akslint.toml:4:18");
    assert_eq!(location(found.no_config()), None);
}

fn beside_a_secret(config: &str) -> Project {
    Project::with(&[
        ("repo/.git/config", "hunter2"),
        ("repo/akslint.toml", config),
        (
            "repo/main.tf",
            "module \"aks\" { source = \"example/aks/azurerm\" }",
        ),
        ("outside/main.tf", &faulty()),
        ("outside/secret", "hunter2 = true"),
    ])
}

fn assert_kept_inside(project: &Project) {
    for arguments in ["repo", "repo --config repo/akslint.toml"] {
        let outcome = project.check(arguments);
        assert!(
            outcome.refusal().contains("outside the repository"),
            "{}",
            outcome.stderr
        );
        assert!(!outcome.stderr.contains("hunter2"));
    }
}

#[test]
fn paths_stay_in_the_repository() {
    for config in [
        "modules.'example/aks/azurerm' = '../outside'",
        "environments = [{ name = 'a', root = '../outside' }]",
        "environments = [{ name = 'a', var-files = ['../outside/secret'] }]",
        "environments = [{ name = 'a', var-files = ['../outside/missing'] }]",
        "environments = [{ name = 'a', var-files = ['.git/config'] }]",
        "quotas = [{ file = '../outside/secret' }]",
    ] {
        assert_kept_inside(&beside_a_secret(config));
    }
}

#[cfg(unix)]
#[test]
fn symlinks_do_not_lead_out() {
    use std::os::unix::fs::symlink;

    for file in ["secret", "missing"] {
        let project = beside_a_secret(&format!("quotas = [{{ file = 'link/{file}' }}]"));
        symlink("../outside", project.path().join("repo/link")).unwrap();
        assert_kept_inside(&project);
    }
    let project = beside_a_secret("");
    let config = project.path().join("repo/akslint.toml");
    std::fs::remove_file(&config).unwrap();
    symlink("../outside/secret", config).unwrap();
    assert_kept_inside(&project);
}

#[test]
fn a_config_outside_the_repository_may_read_outside() {
    let project = beside_a_secret("");
    project.write("mine.toml", "modules.'example/aks/azurerm' = 'outside'");
    let report = project
        .check("repo --config mine.toml --select max-pods")
        .json();
    assert_eq!(rows(&report, "findings", "location"), ["outside/main.tf:8"]);
}
