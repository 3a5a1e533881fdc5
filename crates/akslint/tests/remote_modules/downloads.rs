//! Modules that `terraform init` has downloaded.

use super::*;

const DOWNLOAD: &str = ".terraform/modules/aks/main.tf";

fn with_download(main: &str, manifest: &str) -> Report {
    check(&[
        ("main.tf", main),
        (MANIFEST, manifest),
        (DOWNLOAD, POOL_MODULE),
    ])
}

fn of_aks(version: &str) -> String {
    let source = "registry.terraform.io/Azure/aks/azurerm";
    manifest(source, version, ".terraform/modules/aks")
}

#[test]
fn a_download_beats_the_stub() {
    let report = with_download(&aks(&["version = \"~> 9.0\""]), &of_aks("9.4.1"));
    assert_eq!(nodes(&report), [7]);
}

#[test]
fn a_value_chosen_inside_is_blamed_on_the_call() {
    let report = with_download(&aks(&[]), &of_aks("9.4.1"));
    let found = finding(&report, "max-pods");
    assert_eq!(path_and_line(&found.location), ("main.tf", 1));
    assert!(found.message.contains("`density`"), "{}", found.message);
    // The only literal is inside the download, so the edit adds an argument to the call.
    let [remedy] = &found.remedies[..] else {
        panic!("{:?}", found.remedies)
    };
    assert!(remedy.message.contains("250"), "{}", remedy.message);
    let edits = remedy
        .edits
        .iter()
        .map(|edit| (edit.location.path(), edit.text.trim()));
    assert_eq!(edits.collect::<Vec<_>>(), [("main.tf", "density = 250")]);
}

#[test]
fn a_stale_download_is_not_trusted() {
    let report = with_download(&aks(&["version = \"~> 10.0\""]), &of_aks("9.4.1"));
    assert_eq!(nodes(&report), [2]);

    let url = |tag| format!("git::https://example.com/aks.git?ref={tag}");
    let listed = manifest(&url("v1"), "", ".terraform/modules/aks");
    assert_eq!(
        nodes(&with_download(&call("aks", &url("v1"), &[]), &listed)),
        [7]
    );
    let report = with_download(&call("aks", &url("v2"), &[]), &listed);
    assert!(report.pools.is_empty());
    assert!(not_checked(&report).unwrap().reason.contains("has changed"));
}

#[test]
fn keys_follow_local_calls_and_dirs_hold_the_sub_directory() {
    let listed = r#"{"Modules": [{"Key": "env.aks", "Dir": ".terraform\\modules\\env.aks\\pool",
        "Source": "git::ssh://git@example.com/acme/all.git//pool"}]}"#;
    let inner = call("aks", "git@example.com:acme/all.git//pool", &["nodes = 4"]);
    let report = check(&[
        ("main.tf", &call("env", "./env", &["count = 2"])),
        ("env/main.tf", &inner),
        (MANIFEST, &format!("\u{feff}{listed}")),
        (
            ".terraform/modules/env.aks/pool/main.tf",
            &call("in", "../in", &["nodes = 5"]),
        ),
        (".terraform/modules/env.aks/in/main.tf", POOL_MODULE),
    ]);
    assert_eq!(nodes(&report), [5, 5]);
    assert_eq!(
        path_and_line(&finding(&report, "max-pods").location),
        ("env/main.tf", 1)
    );
}

#[test]
fn a_broken_manifest_is_a_warning() {
    for broken in ["{\"Modules\": [", "{\"Modules\": \"token\"}", "\u{0}"] {
        let report = with_download(&aks(&[]), broken);
        let found = finding(&report, "syntax");
        assert_eq!(
            (found.severity, found.location.path()),
            (Severity::Warning, MANIFEST)
        );
        assert!(!found.message.contains("token"));
        assert_eq!(nodes(&report), [2]);
    }
}

#[test]
fn a_download_that_is_gone_or_broken_is_reported() {
    let main = call("aks", "acme/aks/azurerm", &[]);
    let listed = manifest("acme/aks/azurerm", "1.0.0", ".terraform/modules/aks");
    let gone = check(&[("main.tf", &main), (MANIFEST, &listed)]);
    assert!(
        not_checked(&gone)
            .unwrap()
            .reason
            .contains("does not exist")
    );
    let broken = check(&[("main.tf", &main), (MANIFEST, &listed), (DOWNLOAD, "a = =")]);
    assert!(
        not_checked(&broken)
            .unwrap()
            .reason
            .contains("cannot be read")
    );
}

#[test]
fn an_unknown_among_filtered_properties_hides_no_other() {
    let module = r#"
        variable "prefix" {}
        locals {
          pool = { for k, v in { count = 6, vmSize = var.prefix, maxPods = null } : k => v if v != null }
          all  = { dnsPrefix = var.prefix, agentPoolProfiles = [merge(local.pool, { name = "a" })] }
          set  = { for k, v in local.all : k => v if v != null }
        }
        resource "azapi_resource" "this" {
          type = "Microsoft.ContainerService/managedClusters@2025-10-01"
          body = { properties = { for k, v in local.set : k => v if k != "other" } }
        }"#;
    let report = check(&[
        ("main.tf", &aks(&[])),
        (MANIFEST, &of_aks("9.4.1")),
        (DOWNLOAD, module),
    ]);
    let pool = &report.pools[0];
    assert_eq!((pool.max_nodes, pool.max_pods), (Some(6), Some(250)));
    assert_eq!(pool.vm_size, None);
}
