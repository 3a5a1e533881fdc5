//! What is said of required variables that have no value.

use super::{LOOKUP, assert_errors, environments, root_without_nodes};
use crate::linked::{Files, assert_undecided, cluster};

#[test]
fn a_lookup_names_the_variable_that_it_lacks() {
    let variables = "variable \"Hub\" {}\nvariable \"subscription\" {}\n";
    let id = "\"/subscriptions/${var.subscription}/resourceGroups/g/providers/Microsoft.Network/\
        virtualNetworks/${var.Hub}/subnets/a\"";
    let lookup = LOOKUP.replace("\"hub\"", "\"vnet-${var.Hub}\"");
    for root in [
        cluster("data.azurerm_subnet.nodes.id") + &lookup,
        cluster(id),
    ] {
        let report = Files::default().with("main.tf", root + variables).check();
        assert_undecided(&report, "variable `Hub` has no value, so `");
        assert!(
            report
                .undecided
                .iter()
                .all(|it| !it.reason.contains("subscription"))
        );
    }
}

#[test]
fn a_lookup_that_lacks_several_variables_names_each_once() {
    let lookup = LOOKUP.replace("\"hub\"", "\"${var.a}-${var.b}-${var.a}\"");
    let root =
        cluster("data.azurerm_subnet.nodes.id") + &lookup + "variable \"a\" {}\nvariable \"b\" {}";
    let report = Files::default().with("main.tf", root).check();
    assert_undecided(
        &report,
        "variables `a` and `b` have no value, so `data.azurerm_subnet.nodes`",
    );
}

#[test]
fn a_module_that_nothing_calls_is_one_undecided_check() {
    let module = root_without_nodes().replace("Standard_D4s_v5", "Standard_DS1_v2")
        + "variable \"tags\" {}\n";
    let published = format!("{module}terraform {{\nrequired_providers {{}}\n}}");
    for (path, text) in [("modules/aks/main.tf", &*module), ("main.tf", &published)] {
        let report = Files::default().with(path, text).check();
        let reasons: Vec<_> = report.undecided.iter().map(|it| &it.reason).collect();
        assert_eq!(
            reasons,
            ["nothing calls this module, so `nodes` has no value"]
        );
        assert_errors(&report, &["vm-size-minimum"]);
    }
    let library = |text: &str| Files::default().with("modules/aks/main.tf", text);
    let ignored = library(&format!(
        "# akslint-ignore-file: cluster-not-checked\n{module}"
    ));
    let off = library(&module).with("akslint.toml", "rules.cluster-not-checked = \"off\"");
    assert!(ignored.check().undecided.is_empty() && off.check().undecided.is_empty());

    let root = published + "\nprovider \"azurerm\" {}";
    let report = Files::default().with("modules/aks/main.tf", root).check();
    assert_undecided(&report, "variable `nodes` has no value");
}

#[test]
fn var_files_that_are_complete_only_together_are_one_run() {
    let root =
        root_without_nodes().replace("\"10.1.0.0/24\"", "var.range") + "variable \"range\" {}";
    let files = Files::default()
        .with("main.tf", root)
        .with("aks.tfvars", "nodes = 9")
        .with("network.tfvars", "range = \"10.1.0.0/24\"");
    for report in [files.check(), files.check_path("network.tfvars")] {
        assert_eq!(environments(&report), ["aks.tfvars + network.tfvars"]);
        assert_errors(&report, &["subnet-capacity"]);
    }
}
