//! The rules' descriptions.

use akslint_model::{RuleInfo, Severity};
use akslint_reporter::{explanation, rule_list, rule_reference};
use insta::assert_snapshot;

use crate::sample::RULE;

const BARE: RuleInfo = RuleInfo::new("bare", Severity::Warning, "It says a | b.");

#[test]
fn list() {
    assert_snapshot!(rule_list(&[RULE, BARE], 200));
}

#[test]
fn one_rule() {
    assert_snapshot!(explanation(&RULE, 80));
    assert_eq!(explanation(&BARE, 80), "bare (warning)\n\nIt says a | b.\n");
}

#[test]
fn reference() {
    assert_snapshot!(rule_reference(&[RULE, BARE]));
}
