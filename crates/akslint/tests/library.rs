//! What only the library offers: rules of one's own, typed errors and the stages by themselves.

use akslint::model::Setting;
use akslint::{Checker, Error, Problem, RuleContext, RuleInfo, Severity};

use crate::support::fixture;

const BUDGET: RuleInfo = RuleInfo::new("budget", Severity::Warning, "A pool costs too much.");

fn budget(context: &mut RuleContext<'_>) {
    for (id, pool) in context.inventory().each_pool() {
        context.known(&pool.resource, &pool.node_count);
        let summary = context.figures(id);
        let vcpus = summary
            .max_nodes
            .zip(summary.vcpus)
            .map(|(nodes, each)| nodes * i64::from(each));
        if let Some(vcpus @ 17..) = vcpus {
            let problem = Problem::new(Severity::Warning, format!("{vcpus} vCPUs"));
            context.report(
                &pool.resource,
                problem.at(&pool.node_count, "").remedy("shrink it"),
            );
        }
    }
}

fn with_budget(nodes: &str, extra: (&str, &str)) -> Checker {
    let main = format!(
        r#"variable "nodes" {{}}
        resource "azurerm_kubernetes_cluster" "main" {{
          default_node_pool {{
            name       = "system"
            vm_size    = "Standard_D4s_v5"
            max_pods   = 30
            node_count = {nodes}
          }}
        }}"#
    );
    Checker::in_memory([("main.tf", &*main), extra]).rule(BUDGET, budget)
}

#[test]
fn a_rule_of_ones_own_points_at_the_line_to_edit() {
    let report = with_budget("var.nodes", ("prod.tfvars", "nodes = 5"))
        .check()
        .unwrap();
    let [finding] = &report.findings[..] else {
        panic!("{:?}", report.findings)
    };
    assert_eq!(
        (&*finding.rule, &*finding.message, &*finding.help),
        ("budget", "20 vCPUs", "shrink it")
    );
    assert_eq!(finding.location.to_string(), "prod.tfvars:1:9");
}

#[test]
fn a_rule_of_ones_own_is_selected_ignored_and_undecided_like_any_other() {
    let none = ("README", "");
    let findings = |checker: Checker| checker.check().unwrap().findings.len();
    assert_eq!(findings(with_budget("5", none).select("budget")), 1);
    assert_eq!(findings(with_budget("5", none).ignore("budget")), 0);
    assert_eq!(findings(with_budget("5 # akslint-ignore: budget", none)), 0);
    let report = with_budget("var.nodes", none)
        .select("budget")
        .check()
        .unwrap();
    assert_eq!(report.undecided[0].rule, "budget");
}

#[test]
fn a_parsed_model_can_be_changed_and_checked_again() {
    let checker = Checker::in_directory(fixture("sample")).environment("prod");
    let mut inventory = checker.parse().unwrap();
    let errors = |inventory: &_| {
        checker
            .check_inventory(inventory)
            .unwrap()
            .count(Severity::Error)
    };
    assert_eq!(errors(&inventory), 1);
    inventory.pools[0].max_count = Setting::known(8);
    assert_eq!(errors(&inventory), 0);
}

#[test]
fn errors_are_typed() {
    let sample = || Checker::in_directory(fixture("sample"));
    let error = |checker: Checker| checker.check().unwrap_err();
    assert!(
        matches!(error(sample().path("gone")), Error::Unreadable { path, .. } if path == "gone")
    );
    assert!(matches!(
        error(sample().var("nobody", "1")),
        Error::Usage { .. }
    ));
    assert!(matches!(
        error(Checker::in_memory([("a.txt", "")])),
        Error::NoTerraform { .. }
    ));
}
