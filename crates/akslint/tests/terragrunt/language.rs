//! Terragrunt's functions, includes and merges. The expected values are those of Terragrunt 1.0.
//!
//! `cargo test terragrunt_agrees -- --ignored` compares them with the `terragrunt` on the `PATH`.

use std::process::Command;

use akslint::Checker;
use serde_json::{Value, json};

use crate::linked::Files;

const UNIT: &str = "live/prod/aks";

/// Puts the input `probe`, as JSON, into the cluster's name, where a test can read it.
const MODULE: &str = r#"variable "probe" { type = any }
resource "azurerm_kubernetes_cluster" "this" { name = jsonencode(var.probe) }"#;

const PATH_FUNCTIONS: &str = r#"[
  trimprefix(get_terragrunt_dir(), get_repo_root()),
  trimprefix(get_original_terragrunt_dir(), get_repo_root()),
  trimprefix(get_parent_terragrunt_dir(), get_repo_root()),
  trimprefix(find_in_parent_folders("near.tfvars", "none"), get_repo_root()),
  path_relative_to_include(), path_relative_from_include(),
  get_path_to_repo_root(), get_path_from_repo_root(),
  file("near.tfvars"), jsondecode(read_tfvars_file("near.tfvars")).at,
]"#;

const INCLUDED_INPUTS: &str = r#"inputs = { probe = {
  kept = 1, zero = 5, off = true, gone = 3, list = [1], same = [1], map = { a = 1, b = [1] }, kind = "x"
} }"#;

const OWN_INPUTS: &str = "inputs = { probe = {
  zero = 0, off = false, gone = null, list = [2], same = [], map = { b = [2], c = 3 }, kind = { a = 1 }
} }";

fn include(name: &str, settings: &str) -> String {
    format!(
        "include \"{name}\" {{\npath = find_in_parent_folders(\"{name}.hcl\")\n{settings}\n}}\n"
    )
}

fn probe(expression: &str) -> String {
    format!("inputs = {{ probe = {expression} }}\n")
}

fn unit(text: impl Into<String>) -> Files {
    let mut files = Files::default().with(&format!("{UNIT}/main.tf"), MODULE);
    for folder in ["live", "common", UNIT] {
        files = files.with(
            &format!("{folder}/near.tfvars"),
            format!("at = {}", folder.len()),
        );
    }
    files.with(&format!("{UNIT}/terragrunt.hcl"), text)
}

fn paths() -> Vec<(Files, Value)> {
    let (own, near) = ("/live/prod/aks", "/live/near.tfvars");
    vec![
        (
            unit(probe(PATH_FUNCTIONS)),
            json!([
                own, own, own, near, ".", ".", "../../..", UNIT, "at = 13", 13
            ]),
        ),
        (
            unit(include("root", "") + &probe(PATH_FUNCTIONS)).with("live/root.hcl", ""),
            json!([
                own, own, "/live", near, "prod/aks", "../..", "../../..", UNIT, "at = 13", 13
            ]),
        ),
        (
            unit(include("root", "")).with("live/root.hcl", probe(PATH_FUNCTIONS)),
            json!([
                own, own, "/live", near, "prod/aks", "../..", "../../..", UNIT, "at = 4", 13
            ]),
        ),
        (
            unit(r#"inputs = read_terragrunt_config("../../../common/read.hcl").inputs"#)
                .with("common/read.hcl", probe(PATH_FUNCTIONS)),
            json!([
                "/common", own, "/common", "none", ".", ".", "..", "common", "at = 6", 6
            ]),
        ),
        (
            unit(
                include("root", "")
                    + &include("env", "")
                    + &probe(
                        r#"[path_relative_to_include("root"), path_relative_from_include("env")]"#,
                    ),
            )
            .with("live/root.hcl", "")
            .with("live/prod/env.hcl", ""),
            json!(["prod/aks", ".."]),
        ),
    ]
}

fn merges() -> Vec<(Files, Value)> {
    let (deep, no_merge) = (
        r#"merge_strategy = "deep""#,
        r#"merge_strategy = "no_merge""#,
    );
    let three = |first, second| {
        unit(include("a", first) + &include("b", second) + &probe("[3]"))
            .with("live/a.hcl", probe("[1]"))
            .with("live/b.hcl", probe("[2]"))
    };
    let two = |second| {
        unit(include("a", "") + &include("b", second))
            .with("live/a.hcl", probe("[1]"))
            .with("live/b.hcl", probe("[2]"))
    };
    vec![
        (
            unit(include("root", deep) + OWN_INPUTS).with("live/root.hcl", INCLUDED_INPUTS),
            json!({"kept": 1, "zero": 0, "off": false, "gone": null, "list": [1, 2], "same": [1],
                   "map": {"a": 1, "b": [1, 2], "c": 3}, "kind": {"a": 1}}),
        ),
        (three("", ""), json!([3])),
        (three(deep, deep), json!([1, 2, 3])),
        (three(deep, ""), json!([1, 3])),
        (three("", deep), json!([2, 3])),
        (two(""), json!([2])),
        (two(no_merge), json!([1])),
    ]
}

fn references() -> Vec<(Files, Value)> {
    let root =
        "locals {\nb = local.a + 1\na = 1\n}\ninputs = { c = 3 }\nterraform { source = \".\" }";
    let with_root = |text: String| unit(text).with("live/root.hcl", root);
    let bare = "include {\npath = \"../../root.hcl\"\nexpose = true\n}\n";
    vec![
        (
            with_root(include("root", "expose = true") + &probe("[include.root.locals, include.root.inputs.c, include.root.terraform.source]")),
            json!([{"a": 1, "b": 2}, 3, "."]),
        ),
        (
            with_root(format!("{bare}locals {{ a = include.locals.b * 2 }}\n{}", probe("[local.a]"))),
            json!([4]),
        ),
        (
            with_root(probe(r#"[read_terragrunt_config("../other").inputs, read_terragrunt_config("../other").locals]"#))
                .with("live/prod/other/terragrunt.hcl", format!("{bare}inputs = {{ d = 5 }}\nlocals {{ e = 6 }}")),
            json!([{"c": 3, "d": 5}, {"e": 6}]),
        ),
        (
            unit(probe(r#"[read_terragrunt_config("none.hcl", { a = 1 }), try(find_in_parent_folders("none.hcl"), 2), try(read_terragrunt_config("none.hcl"), 3), get_env("AKSLINT_UNSET", 4)]"#)),
            json!([{"a": 1}, 2, 3, "4"]),
        ),
        (
            unit(probe("[values.size, feature.f.value]") + "feature \"f\" { default = 4 }").with(&format!("{UNIT}/terragrunt.values.hcl"), "size = 3"),
            json!([3, 4]),
        ),
        (
            unit("").with("live/root.hcl", probe("[1]")).with(
                &format!("{UNIT}/terragrunt.hcl.json"),
                r#"{"include": {"path": "../../root.hcl", "merge_strategy": "deep"},
                    "locals": {"a": 2}, "inputs": {"probe": ["${local.a}"]}}"#,
            ),
            json!([1, 2]),
        ),
    ]
}

fn answers() -> impl Iterator<Item = (Files, Value)> {
    [paths(), merges(), references()].into_iter().flatten()
}

#[test]
fn akslint_gives_the_recorded_answers() {
    for (files, expected) in answers() {
        let project = files.on_disk();
        let inventory = Checker::in_directory(project.path())
            .path(UNIT)
            .parse()
            .unwrap();
        let name = &inventory.clusters[0].name;
        let text = name
            .value()
            .unwrap_or_else(|| panic!("{name:?}, not {expected}"));
        assert_eq!(serde_json::from_str::<Value>(text).unwrap(), expected);
    }
}

#[test]
#[ignore = "needs Terragrunt and git"]
fn terragrunt_agrees() {
    for (files, expected) in answers() {
        let project = files.on_disk();
        let run = |program, arguments: &[&str], folder| {
            let mut command = Command::new(program);
            let output = command
                .args(arguments)
                .current_dir(project.path().join(folder))
                .output()
                .unwrap();
            assert!(
                output.status.success(),
                "{}",
                String::from_utf8_lossy(&output.stderr)
            );
            output.stdout
        };
        run("git", &["init"], ".");
        let rendered = run("terragrunt", &["render", "--json"], UNIT);
        let rendered: Value = serde_json::from_slice(&rendered).unwrap();
        assert_eq!(rendered["inputs"]["probe"], expected);
    }
}
