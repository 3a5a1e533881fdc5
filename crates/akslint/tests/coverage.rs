//! Whatever could change an AKS figure is either evaluated or reported as undecided. Whatever could
//! not is never mentioned.

mod defaults;
mod examples;
mod listed_values;
mod missing_variables;
mod refusals;
mod subscriptions;
mod unread;
mod unrelated;
mod var_files;

use akslint::{Report, Severity};

use crate::linked::cluster;

/// `hub/nodes`, a /24. It holds seven nodes of [`cluster`] and one more that surges.
const SUBNET: &str = r#"
resource "azurerm_subnet" "nodes" {
  name                 = "nodes"
  virtual_network_name = "hub"
  resource_group_name  = "network"
  address_prefixes     = ["10.1.0.0/24"]
}
"#;

const LOOKUP: &str = r#"
data "azurerm_subnet" "nodes" {
  name                 = "nodes"
  virtual_network_name = "hub"
  resource_group_name  = "network"
}
"#;

/// A root with [`SUBNET`] and a cluster in it.
fn root_with_subnet() -> String {
    cluster("azurerm_subnet.nodes.id") + SUBNET
}

/// A root with a cluster in the subnet that [`LOOKUP`] finds.
fn root_with_lookup() -> String {
    cluster("data.azurerm_subnet.nodes.id") + LOOKUP
}

/// `root`, with `nodes` as the default of that variable.
fn with_default(root: &str, nodes: u32) -> String {
    root.replace("default = 2", &format!("default = {nodes}"))
}

/// [`root_with_subnet`], whose `nodes` has no default.
fn root_without_nodes() -> String {
    root_with_subnet().replace("default = 2", "")
}

/// The environment of each run; `-` for a plain run.
fn environments(report: &Report) -> Vec<&str> {
    let runs = report.runs.iter();
    runs.map(|run| run.environment.as_deref().unwrap_or("-"))
        .collect()
}

/// The environments of the findings of `severity`, sorted.
fn environments_with(report: &Report, severity: Severity) -> Vec<&str> {
    let found = report.findings.iter().filter(|it| it.severity == severity);
    let mut names: Vec<_> = found
        .flat_map(|it| &it.environments)
        .map(String::as_str)
        .collect();
    names.sort_unstable();
    names
}

/// The rules that have a finding of `severity`, each once.
fn rules(report: &Report, severity: Severity) -> Vec<&str> {
    let found = report.findings.iter().filter(|it| it.severity == severity);
    let mut rules: Vec<_> = found.map(|finding| &*finding.rule).collect();
    rules.sort_unstable();
    rules.dedup();
    rules
}

#[track_caller]
fn assert_errors(report: &Report, expected: &[&str]) {
    assert_eq!(
        rules(report, Severity::Error),
        expected,
        "{:#?}",
        report.findings
    );
}

/// Asserts that there is no error, no warning and no undecided check.
#[track_caller]
fn assert_silent(report: &Report) {
    assert_errors(report, &[]);
    assert_eq!(rules(report, Severity::Warning), [""; 0]);
    assert!(report.undecided.is_empty(), "{:#?}", report.undecided);
}
