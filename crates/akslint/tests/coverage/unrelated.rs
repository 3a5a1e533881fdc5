//! A seeded property: adding something unrelated never hides an error, and never makes one.

use akslint::{Report, Severity};
use fastrand::Rng;

use super::{SUBNET, root_with_lookup, root_with_subnet, rules, with_default};
use crate::linked::Files;

const DATABASE: &str = r#"
variable "sku" { default = "S0" }
variable "nodes" { default = 40 }
resource "azurerm_cosmosdb_account" "this" { name = "${var.sku}${var.nodes}" }
"#;

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// A repository with one AKS root, and that root's folder. It fits unless `nodes` is above 7.
fn repository(rng: &mut Rng, nodes: u32) -> (Files, &'static str) {
    let root = pick(rng, &["", "aks/", "infra/azure/aks/"]);
    let (mut files, mut main) = (Files::default(), root_with_subnet());
    if rng.bool() {
        (files, main) = (files.with("net/main.tf", SUBNET), root_with_lookup());
    }
    let var_file = match rng.u8(..5) {
        0 => {
            return (
                files.with(&format!("{root}main.tf"), with_default(&main, nodes)),
                root,
            );
        }
        1 => format!("{root}terraform.tfvars"),
        2 => format!("{root}prod.tfvars"),
        3 => format!("{root}env/prod.tfvars"),
        _ => "config/prod.tfvars".to_owned(),
    };
    let files = files.with(&format!("{root}main.tf"), main);
    (files.with(&var_file, format!("nodes = {nodes}")), root)
}

/// A path from `folder` to `root`, as a module's `source`.
fn source(folder: &str, root: &str) -> String {
    "../".repeat(folder.matches('/').count()) + root
}

fn add_unrelated(rng: &mut Rng, files: Files, root: &str) -> Files {
    let place = pick(rng, &["", root, "teams/a/"]);
    match rng.u8(..5) {
        0 => files.with(&format!("{place}db/main.tf"), DATABASE),
        1 => {
            let values = pick(rng, &["sku = \"S1\"", "nodes = 99", "sku = 1\nnodes = 99"]);
            let files = files.with(&format!("{place}db/main.tf"), DATABASE);
            files.with(&format!("{place}db/prod.tfvars"), values)
        }
        2 => {
            let folder = format!("{place}{}", pick(rng, &["examples/a/", "test/fixture/"]));
            let call = format!(
                "module \"a\" {{\nsource = \"{}\"\nnodes = 1\n}}",
                source(&folder, root)
            );
            files.with(&format!("{folder}main.tf"), call)
        }
        3 => {
            let name = pick(
                rng,
                &["other.tfvars", "env/other.tfvars", "vars/other.tfvars"],
            );
            files.with(
                &format!("{place}{name}"),
                pick(rng, &["colour = 1", "sku = 1", ""]),
            )
        }
        // Too deep is refused as too large is, and is quicker to make.
        _ => files.with(&format!("{place}generated/main.tf.json"), "[".repeat(1000)),
    }
}

fn aks_errors(report: &Report) -> Vec<&str> {
    let mut errors = rules(report, Severity::Error);
    errors.retain(|&rule| rule != "syntax");
    errors
}

#[test]
fn it_neither_hides_an_error_nor_makes_one() {
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let nodes = pick(rng, &[3, 7, 9]);
        let (mut files, root) = repository(rng, nodes);
        let expected = &["subnet-capacity"][..usize::from(nodes > 7)];
        assert_eq!(aks_errors(&files.check()), expected, "seed {seed}");
        for _ in 0..rng.usize(1..4) {
            files = add_unrelated(rng, files, root);
        }
        let report = files.check();
        // Once only an example calls a root with no var file, nobody seems to deploy its defaults.
        let is_lowered = nodes > 7
            && !files
                .0
                .iter()
                .any(|(_, text)| *text == format!("nodes = {nodes}"))
            && rules(&report, Severity::Warning).contains(&"subnet-capacity");
        let paths: Vec<_> = files.0.iter().map(|(path, _)| path).collect();
        assert!(
            is_lowered || aks_errors(&report) == expected,
            "seed {seed}: {paths:?} {:#?}",
            report.findings
        );
    }
}
