//! Terragrunt's functions, includes, merges and stacks. The expected values are those of Terragrunt 1.0.
//!
//! `cargo test terragrunt_agrees -- --ignored` compares them with the `terragrunt` on the `PATH`.

use std::process::Command;

use akslint::Checker;
use serde_json::{Value, json};

use crate::linked::Files;
use crate::support::Outcome;

const UNIT: &str = "live/prod/aks";

/// Puts the input `probe`, as JSON, into the cluster's name, where a test can read it.
const MODULE: &str = r#"variable "probe" { type = any }
resource "azurerm_kubernetes_cluster" "this" { name = jsonencode(var.probe) }"#;

/// Takes the place of [`MODULE`] under Terragrunt. Text of several lines is printed unescaped.
const PRINTING_MODULE: &str = r#"variable "probe" { type = any }
output "printed" { value = "\n|${jsonencode(var.probe)}|" }"#;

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

fn features() -> Vec<(Files, Value)> {
    // `run --all` in Terragrunt 1.0 passes a default on as text.
    const FLAG: &str = "[tonumber(feature.f.value)]";
    let flag = |default| format!("feature \"f\" {{ default = {default} }}\n");
    let own = |text: String| unit(include("root", "") + &text + &probe(FLAG));
    vec![
        (
            own(String::new()).with("live/root.hcl", flag("1")),
            json!([1]),
        ),
        (own(flag("2")).with("live/root.hcl", flag("1")), json!([2])),
        (
            own(include("env", ""))
                .with("live/root.hcl", flag("1"))
                .with("live/env.hcl", flag("3")),
            json!([3]),
        ),
        (
            unit(include("root", "") + &flag("2")).with("live/root.hcl", probe(FLAG)),
            json!([2]),
        ),
    ]
}

fn block(kind: &str, source: &str, rest: &str) -> String {
    format!(
        "{kind} \"a\" {{\nsource = \"${{get_repo_root()}}/{source}\"\npath = \"x/{kind}\"\n{rest}\n}}\n"
    )
}

fn autoinclude(text: &str) -> String {
    format!("autoinclude {{\n{text}}}")
}

fn size_or_zero() -> String {
    probe("[try(values.size, 0)]")
}

/// A `stack` in `live`, and a `unit` in `catalog`.
fn in_stack(stack: String, unit: String) -> Files {
    Files::default()
        .with("catalog/main.tf", MODULE)
        .with("catalog/near.tfvars", "at = 1")
        .with("live/near.tfvars", "at = 2")
        .with("catalog/terragrunt.hcl", unit)
        .with("live/terragrunt.stack.hcl", stack)
}

fn direct(rest: &str, unit: String) -> Files {
    in_stack(block("unit", "catalog", rest), unit)
}

fn nested(outer: &str, inner: &str, unit: String) -> Files {
    in_stack(block("stack", "inner", outer), unit).with(
        "inner/terragrunt.stack.hcl",
        block("unit", "catalog", inner),
    )
}

fn stack_paths() -> Vec<(Files, Value)> {
    let paths = |own: &str| {
        let (top, up) = (
            format!("/{own}"),
            vec![".."; own.split('/').count()].join("/"),
        );
        json!([
            top,
            top,
            top,
            "/live/near.tfvars",
            ".",
            ".",
            up,
            own,
            "at = 1",
            1
        ])
    };
    vec![
        (
            direct("", probe(PATH_FUNCTIONS)),
            paths("live/.terragrunt-stack/x/unit"),
        ),
        (
            direct("no_dot_terragrunt_stack = true", probe(PATH_FUNCTIONS)),
            paths("live/x/unit"),
        ),
        (
            nested("", "", probe(PATH_FUNCTIONS)),
            paths("live/.terragrunt-stack/x/stack/.terragrunt-stack/x/unit"),
        ),
    ]
}

fn stack_values() -> Vec<(Files, Value)> {
    let given = |values: &str| direct(values, size_or_zero());
    let in_nested = |outer, inner| nested(outer, inner, size_or_zero());
    let parent = |file: &str, member: &str| {
        let path = format!("find_in_parent_folders(\"terragrunt.{file}.hcl\")");
        probe(&format!("[read_terragrunt_config({path}).{member}]"))
    };
    let (own, one) = ("catalog/terragrunt.values.hcl", "values = { size = 1 }");
    let including = "include \"more\" { path = \"more.hcl\" }\nlocals { a = 7 }";
    let included = block("unit", "catalog", "values = { size = local.a }");
    let with_local = block("unit", "catalog", "") + "locals { a = 6 }";
    let cases = [
        (given(""), 0),
        (given(one), 1),
        (given("").with(own, "size = max(1, 2)"), 2),
        (given("values = { a = 1 }").with(own, "size = 2"), 0),
        (
            direct(one, include("root", "")).with("root.hcl", size_or_zero()),
            0,
        ),
        (
            given("values = { size = values.a }").with("live/terragrunt.values.hcl", "a = 3"),
            3,
        ),
        (
            in_nested("values = { a = 2 }", "values = { size = values.a * 2 }"),
            4,
        ),
        (in_nested(one, ""), 0),
        (nested("values = { a = 5 }", "", parent("values", "a")), 5),
        (in_stack(with_local, parent("stack", "local.a")), 6),
        (
            in_stack(including.into(), size_or_zero()).with("live/more.hcl", included),
            7,
        ),
    ];
    cases.map(|(files, size)| (files, json!([size]))).into()
}

fn autoincludes() -> Vec<(Files, Value)> {
    let over_one = |text: &str| direct(&autoinclude(text), probe("[1]"));
    let with_local = block("unit", "catalog", &autoinclude(&probe("[local.a]")));
    vec![
        (over_one(&probe("[8]")), json!([8])),
        (over_one("inputs = { other = 2 }\n"), json!([1])),
        (
            in_stack(with_local + "locals { a = 9 }", "locals { a = 1 }".into()),
            json!([9]),
        ),
        (
            over_one(&probe("[trimprefix(unit.a.path, get_repo_root())]")),
            json!(["/live/.terragrunt-stack/x/unit"]),
        ),
        (
            direct("", probe("[1]")).with("catalog/terragrunt.autoinclude.hcl", probe("[10]")),
            json!([10]),
        ),
    ]
}

/// These go by the source code of Terragrunt 1.1, and are not compared: 1.0 differs.
fn since_1_1() -> Vec<(Files, Value)> {
    let injected = autoinclude(&block("unit", "catalog", "values = { size = 11 }"));
    let flag = |default| format!("feature \"f\" {{ default = {default} }}\n");
    let deep = include("root", "merge_strategy = \"deep\"") + &flag("{ b = [2] }");
    vec![
        (
            direct(
                &autoinclude(&probe("[basename(get_terragrunt_dir())]")),
                String::new(),
            ),
            json!(["live"]),
        ),
        (
            nested(&injected, "values = { size = 1 }", size_or_zero()),
            json!([11]),
        ),
        (
            unit(deep + &probe("feature.f.value"))
                .with("live/root.hcl", flag("{ a = 1, b = [1] }")),
            json!({"a": 1, "b": [1, 2]}),
        ),
    ]
}

/// The answers that `terragrunt render` gives.
fn rendered() -> impl Iterator<Item = (Files, Value)> {
    [paths(), merges(), references()].into_iter().flatten()
}

/// The answers that take a `terragrunt run --all`.
fn applied() -> impl Iterator<Item = (Files, Value)> {
    [features(), stack_paths(), stack_values(), autoincludes()]
        .into_iter()
        .flatten()
}

/// The folder that has the unit to check.
fn top_of(files: &Files) -> &'static str {
    let has_stack = files.0.iter().any(|(path, _)| path.ends_with(".stack.hcl"));
    if has_stack { "live" } else { UNIT }
}

#[test]
fn akslint_gives_the_recorded_answers() {
    for (files, expected) in rendered().chain(applied()).chain(since_1_1()) {
        let project = files.on_disk();
        let inventory = Checker::in_directory(project.path())
            .path(top_of(&files))
            .parse()
            .unwrap();
        let name = &inventory.clusters[0].name;
        let text = name
            .value()
            .unwrap_or_else(|| panic!("{name:?}, not {expected}"));
        assert_eq!(serde_json::from_str::<Value>(text).unwrap(), expected);
    }
}

fn terragrunt(files: &Files, arguments: &str) -> Outcome {
    let project = files.on_disk();
    project.git("init");
    let mut command = Command::new("terragrunt");
    command.current_dir(project.path().join(top_of(files)));
    let outcome = Outcome::of(command.args(arguments.split(' ')));
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    outcome
}

#[test]
#[ignore = "needs Terragrunt, Terraform and git"]
fn terragrunt_agrees() {
    for (files, expected) in rendered() {
        let outcome = terragrunt(&files, "render --json");
        assert_eq!(outcome.json()["inputs"]["probe"], expected);
    }
    for (mut files, expected) in applied() {
        for (_, text) in files.0.iter_mut().filter(|(_, text)| text == MODULE) {
            PRINTING_MODULE.clone_into(text);
        }
        let arguments = "run --all --non-interactive --experiment=stack-dependencies apply";
        let outcome = terragrunt(&files, arguments);
        let printed = outcome.stdout.split('|').nth(1).unwrap();
        assert_eq!(serde_json::from_str::<Value>(printed).unwrap(), expected);
    }
}
