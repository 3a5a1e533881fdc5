//! Verdicts on values that are unknown, but have bounds.

use std::collections::BTreeSet;

use akslint::{Report, Severity};
use fastrand::Rng;

/// A /24 holds 8 nodes of 31 addresses, so 7 nodes and their surge.
const ROOT: &str = r#"
resource "azurerm_subnet" "nodes" {
  name                 = "nodes"
  resource_group_name  = "rg"
  virtual_network_name = "net"
  address_prefixes     = [PREFIX]
}
resource "azurerm_kubernetes_cluster" "main" {
  default_node_pool {
    name           = "system"
    vm_size        = SIZE
    node_count     = NODES
    max_pods       = PODS
    vnet_subnet_id = azurerm_subnet.nodes.id
  }
  network_profile { network_plugin = "azure" }
}
variable "large" { type = bool }
variable "any" {}
variable "few" {
  type = number
  validation { condition = var.few >= 1 && 5 > var.few }
}
variable "names" {
  type = list(string)
  validation { condition = length(var.names) <= 2 }
}
variable "zones" { type = list(string) }
locals { counts = { a = 2, b = 4, c = 7 } }
"#;

const USUAL: [(&str, &str); 4] = [
    ("PREFIX", "\"10.1.0.0/24\""),
    ("SIZE", "\"Standard_D4s_v5\""),
    ("NODES", "3"),
    ("PODS", "30"),
];

fn check(values: &[(&str, &str)], extra: &str, var_file: &str) -> Report {
    let fill = |text: String, (name, value): &(&str, &str)| text.replace(name, value);
    let main = values
        .iter()
        .chain(&USUAL)
        .fold(ROOT.to_owned() + extra, fill);
    akslint::check_files([("main.tf", &*main), ("terraform.tfvars", var_file)]).unwrap()
}

/// A pool of one node that does not surge, with the lines of `repetition`.
fn pools(repetition: &str) -> String {
    format!(
        "resource \"azurerm_kubernetes_cluster_node_pool\" \"more\" {{\n{repetition}\nname = \"more\"\n\
         kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id\nvm_size = \"Standard_D4s_v5\"\n\
         priority = \"Spot\"\nnode_count = 1\nmax_pods = 30\n}}\n"
    )
}

/// The rules that have an error, and those that are undecided. The two subnet rules count as one.
fn verdicts(report: &Report) -> [BTreeSet<String>; 2] {
    let name = |rule: &str| rule.replace("headroom", "capacity");
    let errors = report
        .findings
        .iter()
        .filter(|it| it.severity == Severity::Error);
    [
        errors.map(|it| name(&it.rule)).collect(),
        report.undecided.iter().map(|it| name(&it.rule)).collect(),
    ]
}

fn verdict(report: &Report, rule: &str) -> &'static str {
    match verdicts(report).map(|rules| rules.contains(rule)) {
        [true, _] => "fails",
        [_, true] => "undecided",
        _ => "passes",
    }
}

#[test]
fn bounds_pass_through_expressions() {
    for (nodes, expected) in [
        ("(var.large ? 2 : 3) * 2 + 1", "passes"),
        ("(var.large ? 2 : 4) * 2", "undecided"),
        ("var.few + 3", "passes"),
        ("var.few + 4", "undecided"),
        ("var.few * 8", "fails"),
        ("ceil(var.few / 2)", "passes"),
        ("var.few > 9 ? 50 : 3", "passes"),
        ("min(var.any, 7)", "passes"),
        ("max(var.any, 8)", "fails"),
        ("max(var.any, 7)", "undecided"),
        ("try(min(var.any, 7), 50)", "undecided"),
        ("local.counts[var.any]", "passes"),
        ("local.counts[var.large ? \"a\" : \"b\"] + 3", "passes"),
        ("lookup(local.counts, var.any, 1)", "passes"),
        ("lookup(local.counts, var.any, 9)", "undecided"),
        ("length(var.names) + 5", "passes"),
        (
            "length([for count in local.counts : count if count > var.any])",
            "passes",
        ),
        ("tonumber(var.large ? \"2\" : \"3\")", "passes"),
        ("tostring(var.large ? 2 : 3) == \"2\" ? 50 : 3", "undecided"),
    ] {
        let report = check(&[("NODES", nodes)], "", "");
        assert_eq!(verdict(&report, "subnet-capacity"), expected, "{nodes}");
    }
}

#[test]
fn an_unknown_number_of_pools_has_bounds() {
    for (repetition, expected) in [
        ("count = var.large ? 1 : 0", "passes"),
        ("count = var.large ? 6 : 5", "fails"),
        ("count = var.any", "undecided"),
        ("for_each = toset(var.names)", "passes"),
        (
            "for_each = { for name, count in local.counts : name => count if var.large }",
            "passes",
        ),
        (
            "for_each = toset(var.zones)\nzones = [each.value]",
            "passes",
        ),
        (
            "count = length(var.zones)\nzones = [var.zones[count.index]]",
            "passes",
        ),
        (
            "count = var.any\nzones = [tostring(count.index + 1)]",
            "passes",
        ),
        ("for_each = var.any\nzones = [each.value.zone]", "undecided"),
        (
            "count = var.any\nzones = [count.index % 3 + 1]",
            "undecided",
        ),
    ] {
        let report = check(&[], &pools(repetition), "");
        assert_eq!(
            verdict(&report, "subnet-capacity"),
            expected,
            "{repetition}"
        );
    }
}

#[test]
fn instances_may_upgrade_one_at_a_time() {
    let extra = pools("count = var.large ? 4 : 3").replace("Spot", "Regular");
    assert_eq!(
        verdict(&check(&[], &extra, ""), "subnet-capacity"),
        "undecided"
    );
}

#[test]
fn each_of_a_few_texts_is_tried() {
    let sizes = |one, other| {
        let size = format!("var.large ? \"Standard_{one}\" : \"Standard_{other}\"");
        verdict(&check(&[("SIZE", &size)], "", ""), "vm-size-minimum")
    };
    assert_eq!(
        [
            sizes("D8s_v5", "D4s_v5"),
            sizes("D8s_v5", "B1s"),
            sizes("B1ms", "B1s")
        ],
        ["passes", "undecided", "fails"]
    );

    let prefixes = |nodes| {
        let prefix = "var.large ? \"10.1.0.0/23\" : \"10.1.0.0/24\"";
        check(&[("PREFIX", prefix), ("NODES", nodes)], "", "")
    };
    let reports = ["7", "12", "20"].map(prefixes);
    assert_eq!(
        reports.each_ref().map(|it| verdict(it, "subnet-capacity")),
        ["passes", "undecided", "fails"]
    );
    assert!(
        reports[2]
            .findings
            .iter()
            .any(|it| it.message.ends_with("10.1.0.0/23 has 507"))
    );
}

#[test]
fn a_verdict_that_hangs_on_one_number_gives_its_bound() {
    let reason = |name| {
        let report = check(&[(name, "var.any")], "", "");
        let check = report
            .undecided
            .iter()
            .find(|it| it.rule == "subnet-capacity");
        check.unwrap().reason.clone()
    };
    assert_eq!(
        reason("NODES"),
        "variable `any` has no value; it fits if `node_count` is at most 7"
    );
    assert!(reason("PODS").ends_with("it fits if `max_pods` is at most 61"));
}

#[test]
fn a_sensitive_value_has_no_bounds() {
    let report = check(&[("NODES", "sensitive(var.large ? 4242 : 4343)")], "", "");
    assert_eq!(verdict(&report, "subnet-capacity"), "undecided");
    let report = check(&[], &pools("count = sensitive(var.large ? 42 : 43)"), "");
    assert!(
        report
            .findings
            .iter()
            .all(|it| !it.message.contains("1,302"))
    );
}

/// A whole number that depends on `var.large`, `var.few` and `var.any`.
fn number(rng: &mut Rng, depth: u8) -> String {
    let [a, b] = [(); 2].map(|()| match depth {
        0 => rng.u8(..9).to_string(),
        _ => number(rng, depth - 1),
    });
    match rng.u8(..12) {
        0 => "var.few".to_owned(),
        1 => format!("(var.large ? {a} : {b})"),
        2 => format!("(var.few > {a} ? {b} : 2)"),
        3 => format!("(var.few == {a} ? 9 : {b})"),
        4 => format!("({a} + {b})"),
        5 => format!("({a} - {b})"),
        6 => format!("({a} * {b})"),
        7 => format!("ceil({a} / max({b}, 1))"),
        8 => format!("min(var.any, {a})"),
        9 => format!("max({a}, {b})"),
        10 => format!("[{a}, {b}, 1, 2, 3][var.few]"),
        _ => a,
    }
}

#[test]
fn no_verdict_contradicts_a_concrete_value() {
    let (mut rng, mut seen) = (Rng::with_seed(3), BTreeSet::new());
    for _ in 0..40 {
        let nodes = format!("max({}, 1)", number(&mut rng, 2));
        let pods = format!("max({}, 0) * 9", number(&mut rng, 0));
        let size = format!(
            "{} > 3 ? \"Standard_B1s\" : \"Standard_D4s_v5\"",
            number(&mut rng, 0)
        );
        let extra = pools(&format!("count = max({}, 0)", number(&mut rng, 0)));
        let values = [("NODES", &*nodes), ("PODS", &pods), ("SIZE", &size)];
        let report = check(&values, &extra, "");
        seen.insert(verdict(&report, "subnet-capacity"));
        let [errors, undecided] = verdicts(&report);
        for _ in 0..4 {
            let (large, few, any) = (rng.bool(), rng.u8(1..5), rng.i8(-2..12));
            let var_file = format!("large = {large}\nfew = {few}\nany = {any}");
            let [real, _] = verdicts(&check(&values, &extra, &var_file));
            let context = format!("{values:?} {extra} {var_file}: {errors:?}, {real:?}");
            assert!(
                errors.is_subset(&real) && (&real - &errors).is_subset(&undecided),
                "{context}"
            );
        }
    }
    assert_eq!(seen.len(), 3);
}
