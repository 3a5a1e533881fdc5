//! Reports to render.

use std::sync::Arc;

use akslint_model::{
    ClusterSummary, FileKind, Finding, Location, NetworkMode, PoolSummary, Related, Report,
    RuleInfo, Run, Severity, SourceFile, SubnetSummary, UnclaimedFile, Undecided,
};
use akslint_reporter::{Format, Reporter};

const MODULE: &str = r#"resource "azurerm_subnet" "nodes" {
  name             = "nodes"
  address_prefixes = [var.cidr]
}

resource "azurerm_kubernetes_cluster" "this" {
  default_node_pool {
    vm_size   = "Standard_B2s"
    max_count = 4
    min_count = 1
    max_pods  = 110
  }
}
"#;
const ROOT: &str = r#"variable "gpu_nodes" {}

module "aks" {
  source = "../modules/aks"
  cidr   = var.node_cidr
}

module "edge" {
  source = "git::https://git.example/aks"
}
"#;
const VALUES: &str = "password  = \"hunter2\"\nnode_cidr = \"10.0.1.0/24\"\ntoken = \"hunter2\"\n";

pub(crate) const RULE: RuleInfo = RuleInfo::new(
    "subnet-capacity",
    Severity::Error,
    "A subnet is too small for its pools.",
)
.explained(
    "On Azure CNI every node reserves an address for itself and one for each pod\nthat it may run. \
     The pool stops growing when they run out.\n\n- Widen the subnet, which takes a new subnet when \
     pools already use the old\n  one.\n- Lower `max_pods`.\n\n```text\nnodes × (1 + max_pods)\n```",
)
.examples("max_pods = 110\n", "max_pods = 30\n")
.refused_with(&["InsufficientSubnetSize", "SubnetIsFull"])
.stated_in(&["https://learn.microsoft.com/azure/aks/concepts-network-ip-address-planning"]);

pub(crate) fn config(path: &str, text: &str) -> Arc<SourceFile> {
    SourceFile::new(path, FileKind::Configuration, text)
}

/// The first `needle` in `file`.
pub(crate) fn find(file: &Arc<SourceFile>, needle: &str) -> Location {
    let start = file.text().find(needle).unwrap();
    Location::new(file, start..start + needle.len())
}

/// An error at `location`.
pub(crate) fn error(location: Location) -> Finding {
    let mut finding = Finding::new("max-pods", Severity::Error, "too many pods", location);
    finding.label = "here".into();
    finding
}

pub(crate) fn report_of(findings: impl IntoIterator<Item = Finding>) -> Report {
    let mut report = Report::default();
    report.findings.extend(findings);
    report
}

pub(crate) fn render(format: Format, report: &Report) -> String {
    Reporter::new(format).render(report)
}

pub(crate) fn parse(json: &str) -> serde_json::Value {
    serde_json::from_str(json).unwrap()
}

/// One cluster in two environments, with nothing wrong.
pub(crate) fn clean() -> Report {
    let mut report = Report::default();
    report.rules.push(RULE);
    for environment in ["live/dev.tfvars", "live/prod.tfvars"].map(String::from) {
        let mut run = Run::new("live");
        run.var_files = vec!["live/terraform.tfvars".into(), environment.clone()];
        run.environment = Some(environment);

        let mut cluster = ClusterSummary::default();
        (cluster.root, cluster.environment) = (run.root.clone(), run.environment.clone());
        cluster.resource = "module.aks.azurerm_kubernetes_cluster.this".into();
        (cluster.name, cluster.max_nodes) = (Some("aks".into()), Some(4));

        let mut subnet = SubnetSummary::default();
        (subnet.root, subnet.environment) = (run.root.clone(), run.environment.clone());
        subnet.resource = "module.aks.azurerm_subnet.nodes".into();
        subnet.prefixes = Some(vec!["10.0.1.0/24".into()]);
        (subnet.usable, subnet.required) = (Some(251), Some(666));

        let mut pool = PoolSummary::default();
        (pool.root, pool.environment) = (run.root.clone(), run.environment.clone());
        pool.resource = format!("{}.default_node_pool", cluster.resource);
        pool.cluster = Some(cluster.resource.clone());
        pool.subnet = Some(subnet.resource.clone());
        (pool.name, pool.vm_size) = (Some("system".into()), Some("Standard_B2s".into()));
        (pool.vcpus, pool.network_mode) = (Some(2), Some(NetworkMode::NodeSubnet));
        (pool.max_nodes, pool.max_pods, pool.surge) = (Some(4), Some(110), Some(2));

        report.runs.push(run);
        report.clusters.push(cluster);
        report.subnets.push(subnet);
        report.pools.push(pool);
    }
    report
}

/// [`clean`], with a finding of each severity and undecided checks that lack two inputs.
pub(crate) fn faulty() -> Report {
    let mut report = clean();
    let (module, root) = (
        config("modules/aks/main.tf", MODULE),
        config("live/main.tf", ROOT),
    );
    let values = SourceFile::new("live/prod.tfvars", FileKind::Values, VALUES);

    let message = "subnet `nodes` is too small: (4 nodes + 2 surge) × (1 + 110 pods) = 666; \
                   10.0.1.0/24 has 251";
    let prefix = find(&values, r#""10.0.1.0/24""#);
    let mut subnet = Finding::new(RULE.name, Severity::Error, message, prefix);
    subnet.label = "251 usable addresses".into();
    subnet.help = "widen it to a /22, which has 1,019\nor lower `max_pods` to 40".into();
    subnet.resource.clone_from(&report.subnets[0].resource);
    subnet.environments = vec!["live/dev.tfvars".into(), "live/prod.tfvars".into()];
    subnet.related = vec![
        Related::new("pool `system` needs 666", find(&module, "4")),
        Related::new(
            "passed to the module",
            find(&root, "cidr   = var.node_cidr"),
        ),
        Related::new("110 pods on each node", find(&module, "110")),
        Related::new("used here", find(&module, "address_prefixes")),
    ];

    let (message, size) = (
        "B-series VMs are throttled",
        find(&module, r#""Standard_B2s""#),
    );
    let warning = Finding::new("system-pool", Severity::Warning, message, size);
    let (message, count) = (
        "the pool may shrink to one node",
        find(&module, "min_count = 1"),
    );
    let note = Finding::new("system-pool", Severity::Note, message, count);
    report.findings = vec![subnet, warning, note];
    for finding in &mut report.findings {
        finding.root = "live".into();
    }

    let variable = find(&root, r#"variable "gpu_nodes""#);
    for rule in ["pool-node-limit", "cluster-node-limit"] {
        let mut check = Undecided::new(rule, "variable `gpu_nodes` has no value", variable.clone());
        check.resource = "azurerm_kubernetes_cluster_node_pool.gpu".into();
        check.help = Some("set it in a var file:\ngpu_nodes = 3".into());
        report.undecided.push(check);
    }
    let call = find(&root, r#"module "edge""#);
    let mut check = Undecided::new("cluster-not-checked", "its source is remote", call);
    check.resource = "module.edge".into();
    report.undecided.push(check);
    for check in &mut report.undecided {
        check.root = "live".into();
    }
    let backend = UnclaimedFile::new("live/backend.tfvars", "it holds backend settings");
    report.unclaimed_var_files.push(backend);
    report
}
