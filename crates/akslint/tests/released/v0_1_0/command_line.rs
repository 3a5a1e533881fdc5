//! Written against release 0.1.0 (commit 3dad76d). NEVER EDIT: if this fails, a user breaks too.
//!
//! Commands, flags, their values and exit statuses.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

use super::library::RULES;
use super::{commit_all, project};

fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = crate::akslint();
    command
        .current_dir(folder)
        .args(arguments.split_whitespace());
    command
}

fn run(folder: &Path, arguments: &str) -> Output {
    command(folder, arguments).output().unwrap()
}

fn status(folder: &Path, arguments: &str) -> i32 {
    run(folder, arguments).status.code().unwrap()
}

fn parse(output: Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("no JSON: {output:?}"))
}

pub(super) fn json(folder: &Path, arguments: &str) -> Value {
    parse(run(folder, &format!("{arguments} --format json")))
}

/// The severity of the first finding of `rule`, or `null`.
fn severity_of(report: &Value, rule: &str) -> Value {
    let mut findings = report["findings"].as_array().unwrap().iter();
    findings
        .find(|finding| finding["rule"] == rule)
        .map_or(Value::Null, |finding| finding["severity"].clone())
}

#[test]
fn check_and_capacity_take_the_same_inputs() {
    let (shop, plan) = (project("shop"), project("plan"));
    for name in ["check", "capacity"] {
        let with = |flags: &str| json(shop.path(), &format!("{name} {flags}"));
        let nodes = |report: Value| {
            let nodes = &report["clusters"][0]["max_nodes"];
            nodes.as_u64().or(nodes["value"].as_u64())
        };
        assert_eq!(nodes(with("infra --environment prod")), Some(10));
        assert_eq!(
            nodes(with("--var nodes=5 --var-file infra/env/prod.tfvars")),
            Some(10)
        );
        assert_eq!(
            nodes(with("--var-file infra/env/prod.tfvars --var nodes=5")),
            Some(5)
        );
        assert_eq!(with("--workspace blue")["clusters"][0]["name"], "shop-blue");
        assert_eq!(
            severity_of(&with("--quota usage.json"), "vcpu-quota"),
            "error"
        );
        assert_eq!(
            severity_of(&with("--quota westeurope=usage.json"), "vcpu-quota"),
            "error"
        );
        assert_eq!(
            severity_of(&with("--config lenient.toml"), "subnet-capacity"),
            "warning"
        );
        assert_eq!(
            severity_of(&with("--no-config"), "subnet-capacity"),
            "error"
        );

        let mut dense = command(shop.path(), &format!("{name} --format json"));
        assert_eq!(
            severity_of(
                &parse(dense.env("TF_VAR_max_pods", "300").output().unwrap()),
                "max-pods"
            ),
            "error"
        );

        assert_eq!(
            severity_of(
                &json(plan.path(), &format!("{name} --plan plan.json")),
                "max-pods"
            ),
            "error"
        );
        let mut piped = command(plan.path(), &format!("{name} --plan - --format json"));
        piped.stdin(fs::File::open(plan.path().join("plan.json")).unwrap());
        assert_eq!(
            severity_of(&parse(piped.output().unwrap()), "max-pods"),
            "error"
        );
    }
}

#[test]
fn the_exit_status_says_what_was_found() {
    let shop = project("shop");
    let only = |flags: &str| {
        status(
            shop.path(),
            &format!("check --select subnet-capacity,max-pods {flags}"),
        )
    };
    let levels = |flags: &str| {
        ["error", "warning", "undecided", "never"]
            .map(|level| only(&format!("{flags} --fail-on {level}")))
    };
    assert_eq!(levels(""), [1, 1, 1, 0]);
    assert_eq!(levels("--config lenient.toml"), [0, 1, 1, 0]);
    assert_eq!(levels("--var-file missing.tfvars"), [2; 4]);
    assert_eq!(only("--ignore subnet-capacity"), 0);
    assert_eq!(only("--environment dev"), 0);
    assert_eq!(status(shop.path(), ""), 1);
    assert_eq!(status(shop.path(), "infra"), 1);
    assert_eq!(status(shop.path(), "capacity"), 0);

    commit_all(shop.path());
    assert_eq!(only("--base HEAD"), 0);
    assert_eq!(only("--hook infra/main.tf"), 1);
    assert_eq!(only("--hook"), 0);

    fs::remove_dir_all(shop.path().join("infra/env")).unwrap();
    assert_eq!(levels(""), [0, 0, 1, 0]);
}

#[test]
fn every_format_and_option_of_the_output_is_taken() {
    let shop = project("shop");
    let stdout = |arguments: &str| String::from_utf8(run(shop.path(), arguments).stdout).unwrap();
    for format in [
        "human", "compact", "json", "sarif", "github", "azure", "gitlab", "junit", "markdown",
    ] {
        assert!(
            stdout(&format!(
                "check --format {format} --output {format}=report.txt"
            ))
            .contains("subnet-capacity")
        );
        assert!(
            fs::read_to_string(shop.path().join("report.txt"))
                .unwrap()
                .contains("subnet-capacity")
        );
    }
    for format in ["human", "json", "markdown", "html"] {
        assert!(stdout(&format!("capacity --format {format}")).contains("10.20.0.0/24"));
    }
    for name in ["check", "capacity", "size --nodes 3"] {
        let is_coloured = |when| stdout(&format!("{name} --color {when}")).contains('\x1b');
        assert_eq!(
            ["always", "auto", "never"].map(is_coloured),
            [true, false, false],
            "{name}"
        );
    }
    for flag in ["-v", "--verbose"] {
        assert!(stdout(&format!("check {flag}")).contains("notes/stray.tfvars"));
    }
    for flag in ["-q", "--quiet"] {
        let output = run(
            shop.path(),
            &format!("check --environment dev --workspace a --select max-pods {flag}"),
        );
        assert!(output.status.success() && output.stdout.is_empty());
    }
}

#[test]
fn size_takes_every_network_mode() {
    let shop = project("shop");
    let size = |flags: &str| {
        json(
            shop.path(),
            &format!("size --nodes 50 --max-pods 250 --max-surge 1 {flags}"),
        )
    };
    for network in [
        "kubenet",
        "node-subnet",
        "overlay",
        "pod-subnet",
        "static-block",
    ] {
        assert_eq!(size(&format!("--network {network}"))["network"], network);
    }
    let flat = size("--network node-subnet");
    assert_eq!(
        ["required", "prefix_length", "usable"].map(|key| flat[key].as_u64()),
        [12_801, 18, 16_379].map(Some)
    );
    assert!(size("").as_array().unwrap().contains(&flat));
    assert_eq!(
        status(
            shop.path(),
            "size --nodes 50 --max-surge 33% --format human"
        ),
        0
    );
}

#[test]
fn the_other_commands_answer() {
    let shop = project("shop");
    let others = ["explain", "--help", "-h", "--version", "-V"].map(str::to_owned);
    let rules = RULES.iter().map(|rule| format!("explain {rule}"));
    let shells =
        ["bash", "elvish", "fish", "powershell", "zsh"].map(|shell| format!("completions {shell}"));
    for arguments in others.into_iter().chain(rules).chain(shells) {
        let output = run(shop.path(), &arguments);
        assert!(
            output.status.success() && !output.stdout.is_empty(),
            "{arguments}"
        );
    }
}
