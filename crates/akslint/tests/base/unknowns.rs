//! A value that is not known is unchanged only if its expression is.

use super::*;

const INPUTS: Edit<'_> = (
    "#end",
    r#"variable "a" {}
    variable "b" {}
    resource "random_string" "suffix" { length = 4 }
    data "azurerm_ssh_public_key" "key" { name = "first" }
    locals {
      alias = var.a
      stem  = "${var.a}-${var.b}"
    }"#,
);

/// The verdicts when `dns_prefix` is first `old` and then `new`, and `other` edits are made too.
fn of_prefix(old: &str, new: &str, other: &[Edit<'_>]) -> Vec<String> {
    let [old, new] = [old, new].map(|value| format!("dns_prefix = {value}"));
    let edits = [&[(&*old, &*new)], other].concat();
    verdicts_after(&[INPUTS, ("dns_prefix          = \"main\"", &old)], &edits)
}

fn kinds(verdicts: &[String]) -> Vec<&str> {
    verdicts
        .iter()
        .map(|line| line.split(':').next().unwrap())
        .collect()
}

#[test]
fn another_expression_with_the_same_cause_is_undecided() {
    assert_eq!(
        of_prefix("lower(var.a)", "upper(var.a)", &[]),
        ["undecided: the expression of `dns_prefix` has changed, and variable `a` has no value"]
    );
    for (old, new) in [
        ("substr(var.a, 0, 4)", "substr(var.a, 0, 5)"),
        ("\"${var.a}${var.b}\"", "\"${var.a}-${var.b}\""),
        ("var.a ? \"x\" : \"y\"", "var.a ? \"y\" : \"x\""),
        ("var.a.one", "var.a.other"),
        ("var.a", "var.b"),
    ] {
        assert_eq!(kinds(&of_prefix(old, new, &[])), ["undecided"], "{new}");
    }
}

#[test]
fn a_change_behind_the_expression_counts() {
    for (value, edit) in [
        ("local.alias", ("alias = var.a", "alias = lower(var.a)")),
        ("random_string.suffix.result", ("length = 4", "length = 5")),
        (
            "data.azurerm_ssh_public_key.key.public_key",
            ("first", "second"),
        ),
    ] {
        assert_eq!(of_prefix(value, value, &[]), NOTHING);
        assert_eq!(
            kinds(&of_prefix(value, value, &[edit])),
            ["undecided"],
            "{value}"
        );
    }
}

#[test]
fn a_known_start_or_end_decides() {
    assert_eq!(
        kinds(&of_prefix("\"aks-${var.a}\"", "\"k8s-${var.a}\"", &[])),
        ["error"]
    );
    assert_eq!(
        kinds(&of_prefix("\"${var.a}-aks\"", "\"main\"", &[])),
        ["error"]
    );
}

#[test]
fn refactoring_changes_nothing() {
    for (old, new) in [
        ("var.a", "local.alias"),
        ("\"${var.a}-${var.b}-aks\"", "\"${local.stem}-aks\""),
        ("var.a", "\"${var.a}\""),
        ("lower(var.a)", "lower( (local.alias) ) # the same"),
        ("\"${var.a}-aks\"", "\"${local.alias}-${\"aks\"}\""),
    ] {
        assert_eq!(of_prefix(old, new, &[]), NOTHING, "{new}");
    }
}

#[test]
fn an_unknown_that_is_updated_in_place_is_no_doubt() {
    let old = [INPUTS, ("#cluster", "tags = { a = var.a }")];
    assert_eq!(verdicts_after(&old, &[("{ a = var.a }", "var.b")]), NOTHING);
}

#[test]
fn a_subnet_that_is_looked_up_in_another_group_is_another_subnet() {
    let lookup = r#"data "azurerm_subnet" "shared" {
      name                 = "nodes"
      virtual_network_name = "hub"
      resource_group_name  = "first"
    }"#;
    let old = [
        ("azurerm_subnet.nodes.id", "data.azurerm_subnet.shared.id"),
        ("#end", lookup),
    ];
    let lines = verdicts_after(&old, &[("\"first\"", "\"second\"")]);
    assert!(
        lines[0].starts_with("error: changing `vnet_subnet_id`"),
        "{lines:?}"
    );
    assert_eq!(verdicts_after(&old, &[("\"first\"", "\"FIRST\"")]), NOTHING);
}
