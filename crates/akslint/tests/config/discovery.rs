//! `exclude` and `[[environments]]`.

use super::{cluster, config_lines};
use crate::support::{Project, rows};

fn variable_cluster() -> String {
    cluster("max_pods = var.pods") + "variable \"pods\" { default = 30 }\n"
}

fn runs(project: &Project, arguments: &str) -> Vec<String> {
    rows(&project.check(arguments).json(), "runs", "root environment")
}

fn with_examples(patterns: &str) -> Project {
    Project::with(&[
        ("akslint.toml", &format!("exclude = [{patterns}]")),
        ("aks/main.tf", &variable_cluster()),
        ("aks/old.tfvars", "pods = 5"),
        ("demos/a/main.tf", &cluster("")),
        ("demos/b/main.tf", &cluster("")),
    ])
}

#[test]
fn excluded_roots_and_var_files_are_not_run() {
    for demos in [
        "demos",
        "demos/",
        "./demos",
        "/demos",
        "demos/**",
        "demos/*",
        r"demos\*",
        "**/demos/**/*.tf",
        "{a,b}",
    ] {
        let project = with_examples(&format!("'{demos}', 'old.*'"));
        assert_eq!(runs(&project, ""), ["aks null"], "{demos}");
    }
    let project = with_examples("'aks', 'demos/*', '!demos/b'");
    assert_eq!(runs(&project, ""), ["demos/b null"]);
}

#[test]
fn naming_an_excluded_folder_checks_it_and_naming_a_file_does_not() {
    for pattern in ["'demos'", "'demos/**'"] {
        let project = with_examples(pattern);
        assert_eq!(runs(&project, "demos"), ["demos/a null", "demos/b null"]);
        assert_eq!(runs(&project, "demos/a"), ["demos/a null"]);
        assert_eq!(runs(&project, "demos/a/main.tf"), [""; 0]);
    }
}

#[test]
fn an_excluded_module_is_still_read_by_its_caller() {
    let project = Project::with(&[
        ("akslint.toml", "exclude = ['vendor']"),
        ("main.tf", "module \"aks\" { source = \"./vendor/aks\" }"),
        ("vendor/aks/main.tf", &cluster("max_pods = 251")),
    ]);
    assert_eq!(project.check("").status, 1);
}

fn with_environments() -> Project {
    let config = r#"
[[environments]]
name = "dev"
root = "aks"
var-files = ["values/common.tfvars"]

[[environments]]
name = "prod"
root = "aks"
var-files = ["values/common.tfvars", "values/prod.json"]

[[environments]]
name = "dense"
root = "aks"
var-files = ["values/prod.json"]
variables = { pods = 251 }
"#;
    Project::with(&[
        ("akslint.toml", config),
        ("aks/main.tf", &variable_cluster()),
        ("aks/terraform.tfvars", "pods = 35"),
        ("aks/stale.tfvars", "pods = 5"),
        ("values/common.tfvars", "pods = 40"),
        ("values/prod.json", r#"{"pods": 50}"#),
        ("other/main.tf", &cluster("")),
    ])
}

#[test]
fn environments_replace_those_discovered_and_follow_precedence() {
    let project = with_environments();
    project.write("aks/extra.vars", "pods = 70");
    let pods = |arguments| {
        rows(
            &project.check(arguments).json(),
            "pools",
            "environment max_pods",
        )
    };
    assert_eq!(pods(""), ["dev 40", "prod 50", "dense 251", "null 30"]);
    assert_eq!(pods("--environment PROD"), ["prod 50"]);
    assert_eq!(pods("--environment dense --var pods=60"), ["dense 60"]);
    assert_eq!(
        pods("--environment dense --var-file aks/extra.vars"),
        ["dense 70"]
    );
    assert_eq!(
        pods("aks --var-file aks/stale.tfvars"),
        ["aks/stale.tfvars 5"]
    );
    assert_eq!(pods("values/prod.json"), ["dev 40", "prod 50", "dense 251"]);
    assert!(
        project
            .check("--environment test")
            .refusal()
            .ends_with("there are dense, dev, prod")
    );

    let report = project.check("").json();
    assert_eq!(config_lines(&report, "max-pods"), [16]);
    assert_eq!(
        rows(&report, "unclaimed_var_files", "file reason"),
        ["aks/stale.tfvars its root has explicit environments, and none loads it"]
    );
}

#[test]
fn a_hidden_or_called_folder_is_a_root_once_it_has_an_environment() {
    let project = Project::with(&[
        (
            "akslint.toml",
            "environments = [{ name = 'a', root = '.ci/aks' }, { name = 'b', root = 'aks' }]",
        ),
        (
            ".ci/aks/main.tf",
            "module \"aks\" { source = \"../../aks\" }",
        ),
        ("aks/main.tf", &cluster("")),
    ]);
    assert_eq!(runs(&project, ""), [".ci/aks a", "aks b"]);
}

#[test]
fn nested_variables_and_the_workspace_reach_the_pool() {
    let config = "[[environments]]\nname = 'a'\nworkspace = 'live'\n[environments.variables.pods]\ntest = [3e1]\nlive = [\n0xfb,\n]";
    let terraform = cluster("max_pods = var.pods[terraform.workspace][0]")
        + "variable \"pods\" { type = map(list(number)) }";
    let project = super::project(&terraform, config);
    assert_eq!(config_lines(&project.check("").json(), "max-pods"), [7]);
    assert_eq!(
        rows(
            &project.check("--workspace test").json(),
            "pools",
            "max_pods"
        ),
        ["30"]
    );
}
