//! `terraform_remote_state`: which root, in which environment, a data source reads.

use crate::linked::{Files, NETWORK, assert_undecided, cluster, findings, subnets};

const STORE: &str = "storage_account_name = \"state\"\ncontainer_name = \"all\"\n";
const LINKED: [&str; 1] = ["net 10.1.0.0/24 93"];

fn key(name: &str) -> String {
    format!("{STORE}key = \"{name}\"\n")
}

fn backend(kind: &str, settings: &str) -> String {
    format!("terraform {{\nbackend \"{kind}\" {{\n{settings}\n}}\n}}")
}

/// A cluster in the subnet of a remote state, whose block also has `more`.
fn reader(kind: &str, config: &str, more: &str) -> String {
    let subnet = "data.terraform_remote_state.net.outputs.subnet_id";
    format!(
        "variable \"stage\" {{ default = \"\" }}\ndata \"terraform_remote_state\" \"net\" {{\nbackend = \"{kind}\"\nconfig = {{\n{config}\n}}\n{more}\n}}\n{}",
        cluster(subnet)
    )
}

fn pair(backend: String, reader: String) -> Files {
    Files::default()
        .with("net/main.tf", NETWORK)
        .with("net/backend.tf", backend)
        .with("aks/main.tf", reader)
}

fn azure(written: &str, read: &str) -> Files {
    pair(backend("azurerm", written), reader("azurerm", read, ""))
}

/// Both roots in `dev` and `prod`, whose subnets differ.
fn in_two_environments(files: Files) -> Files {
    files
        .with("net/env/dev/terraform.tfvars", r#"prefix = "10.1.1.0/24""#)
        .with("net/env/prod/terraform.tfvars", r#"prefix = "10.1.2.0/23""#)
        .with("aks/dev.tfvars", "stage = \"dev\"\nnodes = 3")
        .with("aks/prod.tfvars", "stage = \"prod\"\nnodes = 5")
}

const LINKED_PER_ENVIRONMENT: [&str; 2] = ["net 10.1.1.0/24 124", "net 10.1.2.0/23 186"];

#[test]
fn each_backend_is_matched_by_its_settings() {
    let cloud = "terraform {\ncloud {\norganization = \"o\"\nworkspaces { name = \"net\" }\n}\n}";
    let named = "organization = \"o\"\nworkspaces = { name = \"net\" }";
    let (s3, gcs) = (
        "bucket = \"b\"\nkey = \"net\"",
        "bucket = \"b\"\nprefix = \"net\"",
    );
    for (written, kind, read) in [
        (backend("azurerm", &key("net")), "azurerm", &*key("net")),
        (backend("s3", s3), "s3", s3),
        (
            backend("gcs", gcs),
            "gcs",
            "bucket = \"b\"\nprefix = \"net/\"",
        ),
        (
            String::new(),
            "local",
            r#"path = "${path.module}/../net/terraform.tfstate""#,
        ),
        (
            backend("local", r#"path = "../states/net""#),
            "local",
            r#"path = "../states/net""#,
        ),
        (cloud.to_owned(), "remote", named),
        (
            backend(
                "remote",
                "organization = \"o\"\nworkspaces { prefix = \"n\" }",
            ),
            "remote",
            named,
        ),
    ] {
        let report = pair(written, reader(kind, read, "")).check();
        assert_eq!(subnets(&report), LINKED, "{read}");
    }
}

#[test]
fn another_state_is_not_taken_for_it() {
    for (written, read) in [
        (key("net"), key("Net")),
        (key("net"), key("net").replace("all", "other")),
        (key("net"), key("net").replace("\"state", "\"other")),
        (String::new(), key("net")),
        (
            r#"key = "terraform.tfstate""#.to_owned(),
            key("terraform.tfstate"),
        ),
    ] {
        let report = azure(&written, &read).check();
        assert_eq!(subnets(&report), [""; 0], "{read}");
        assert_undecided(&report, "no root is known to write the state");
    }
}

#[test]
fn an_ambiguous_match_is_unknown() {
    let twin = |files: Files, settings: &str| {
        files
            .with("twin/main.tf", NETWORK)
            .with("twin/backend.tf", backend("azurerm", settings))
            .check()
    };
    let report = twin(azure(&key("net"), &key("net")), &key("net"));
    assert_undecided(&report, "more than one root may write");
    assert_eq!(subnets(&report), [""; 0]);

    let partial = r#"key = "net""#;
    assert_eq!(subnets(&azure(partial, &key("net")).check()), LINKED);
    assert_eq!(
        subnets(&twin(azure(&key("net"), &key("net")), partial)),
        LINKED
    );
    assert_undecided(
        &twin(azure(partial, &key("net")), partial),
        "more than one root may write",
    );
}

#[test]
fn an_unknown_key_is_the_reason() {
    let files =
        azure(&key("net"), &key("${var.key}")).with("aks/variables.tf", "variable \"key\" {}");
    assert_undecided(&files.check(), "variable `key` has no value");
    assert_eq!(
        subnets(&files.checker().var("key", "net").check().unwrap()),
        LINKED
    );
}

#[test]
fn pools_of_several_roots_add_up_whichever_is_named() {
    let big = reader("azurerm", &key("net"), "").replace("default = 2", "default = 6");
    let files = azure(&key("net"), &key("net")).with("other/main.tf", big);
    for named in [".", "aks", "net"] {
        let report = files.check_path(named);
        assert_eq!(subnets(&report), ["net 10.1.0.0/24 279"], "{named}");
        assert_eq!(report.findings[0].rule, "subnet-headroom", "{named}");
    }
}

#[test]
fn backend_files_complete_a_partial_backend() {
    for (dev, prod) in [
        ("net/env/dev/backend.tfvars", "net/env/prod/backend.tfvars"),
        ("net/dev.azurerm.tfbackend", "net/prod.azurerm.tfbackend"),
        ("net/backends/dev.hcl", "net/backends/prod.conf"),
        ("backend-config/net-dev.hcl", "backend-config/prod/net.hcl"),
    ] {
        let files =
            in_two_environments(azure("", &key(r#"${var.stage == "dev" ? "one" : "two"}"#)));
        let files = files
            .with(dev, key("one"))
            .with(prod, key("two"))
            .with("aks/terraform.tfvars", r#"stage = "dev""#);
        assert_eq!(subnets(&files.check()), LINKED_PER_ENVIRONMENT, "{dev}");
    }
}

#[test]
fn a_shared_file_may_name_the_store_and_leave_the_key_to_the_root() {
    let files = azure(r#"key = "net""#, &key("net"));
    let own = files.clone().with("backends/all.hcl", STORE);
    assert_eq!(subnets(&own.check()), LINKED);
    let other = files.with("backends/all.hcl", STORE.replace("all", "other"));
    assert_undecided(&other.check(), "no root is known to write");
}

#[test]
fn the_state_of_one_environment_is_not_that_of_another() {
    let report = azure("", &key("prod"))
        .with(
            "net/main.tf",
            NETWORK.replace(r#"default = "10.1.0.0/24""#, ""),
        )
        .with("net/dev.tfvars", r#"prefix = "10.1.1.0/24""#)
        .with("net/dev.tfbackend", key("dev"))
        .with("net/prod.tfbackend", key("prod"))
        .check();
    assert_undecided(&report, "which environment of net writes");
}

#[test]
fn with_one_backend_environments_of_one_name_match() {
    let files = in_two_environments(azure(&key("net"), &key("net")));
    assert_eq!(
        subnets(&files.check()),
        [&LINKED[..], &LINKED_PER_ENVIRONMENT].concat()
    );
    let prod = files
        .checker()
        .path("aks")
        .environment("prod")
        .check()
        .unwrap();
    assert_eq!(subnets(&prod), LINKED_PER_ENVIRONMENT[1..]);
    let named = files
        .checker()
        .path("aks")
        .var_file("aks/prod.tfvars")
        .check()
        .unwrap();
    assert_eq!(subnets(&named), LINKED_PER_ENVIRONMENT[1..]);
    assert_undecided(
        &files.with("aks/test.tfvars", "nodes = 3").check(),
        "which environment of net writes",
    );
}

#[test]
fn flags_reach_the_root_that_is_read() {
    let files = azure(&key("net"), &key("net"));
    let report = files
        .checker()
        .var("prefix", "10.1.4.0/22")
        .check()
        .unwrap();
    assert_eq!(subnets(&report), ["net 10.1.4.0/22 93"]);
}

#[test]
fn a_workspace_picks_the_environment_or_is_evaluated() {
    let by_workspace = NETWORK.replace(
        "[var.prefix]",
        r#"[terraform.workspace == "prod" ? "10.1.8.0/21" : var.prefix]"#,
    );
    for (name, more) in [("net", r#"workspace = "prod""#), ("netenv:prod", "")] {
        let files = pair(
            backend("azurerm", &key("net")),
            reader("azurerm", &key(name), more),
        );
        assert_eq!(subnets(&files.check()), LINKED);
        let with_file = files
            .clone()
            .with("net/prod.tfvars", r#"prefix = "10.1.2.0/23""#);
        assert_eq!(subnets(&with_file.check()), ["net 10.1.2.0/23 93"]);
        let evaluated = files.with("net/main.tf", &by_workspace).check();
        assert_eq!(subnets(&evaluated), ["net 10.1.8.0/21 93"]);
    }
}

#[test]
fn terragrunt_supplies_the_backend() {
    let config = key("${path_relative_to_include()}.tfstate");
    let generated = format!("contents = <<EOF\n{}\nEOF", backend("azurerm", &config));
    for root in [
        format!("remote_state {{\nbackend = \"azurerm\"\nconfig = {{\n{config}}}\n}}"),
        format!("generate \"backend\" {{\npath = \"backend.tf\"\n{generated}\n}}"),
    ] {
        let report = azure("", &key("net.tfstate"))
            .with("root.hcl", root)
            .with(
                "net/terragrunt.hcl",
                r#"include { path = find_in_parent_folders("root.hcl") }"#,
            )
            .check();
        assert_eq!(subnets(&report), LINKED);
    }
}

#[test]
fn defaults_fill_in_only_what_is_no_output() {
    let defaults = r#"defaults = { subnet_id = "x", nodes = 3 }"#;
    let text = reader("azurerm", &key("net"), defaults);
    let text = text.replace("var.nodes", "data.terraform_remote_state.net.outputs.nodes");
    let report = pair(backend("azurerm", &key("net")), text).check();
    assert_eq!(subnets(&report), ["net 10.1.0.0/24 124"]);
}

#[test]
fn the_syntax_of_terraform_0_11_is_read() {
    let text = reader("azurerm", &key("net"), "")
        .replace("config =", "config")
        .replace(".outputs", "");
    assert_eq!(
        subnets(&pair(backend("azurerm", &key("net")), text).check()),
        LINKED
    );
}

#[test]
fn roots_may_read_each_other() {
    let back = format!(
        "data \"terraform_remote_state\" \"aks\" {{\nbackend = \"azurerm\"\nconfig = {{\n{}}}\n}}\noutput \"nodes\" {{ value = data.terraform_remote_state.aks.outputs.nodes }}",
        key("aks")
    );
    let text = reader("azurerm", &key("net"), "")
        .replace("var.nodes", "data.terraform_remote_state.net.outputs.nodes");
    let with_output = |value: &str| {
        pair(
            backend("azurerm", &key("net")),
            format!("{text}output \"nodes\" {{ value = {value} }}"),
        )
        .with("aks/backend.tf", backend("azurerm", &key("aks")))
        .with("net/back.tf", &back)
        .check()
    };
    assert_eq!(subnets(&with_output("2")), LINKED);
    let circular = with_output("data.terraform_remote_state.net.outputs.nodes");
    assert_undecided(&circular, "depends on itself");
}

#[test]
fn a_peering_finds_the_network_of_another_root() {
    let hub = r#"
resource "azurerm_virtual_network" "hub" {
  name                = "hub"
  resource_group_name = "rg"
  address_space       = ["10.1.128.0/17"]
}
resource "azurerm_virtual_network_peering" "out" {
  resource_group_name       = "rg"
  virtual_network_name      = "hub"
  remote_virtual_network_id = data.terraform_remote_state.net.outputs.network_id
}"#;
    let report = azure(&key("net"), &key("net"))
        .with("aks/hub.tf", hub)
        .check_path("aks");
    assert!(
        findings(&report)[0].starts_with("peering-overlap"),
        "{:?}",
        findings(&report)
    );
}
