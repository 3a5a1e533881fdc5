//! Written against release 0.1.0 (commit 3dad76d). NEVER EDIT: if this fails, a user breaks too.
//!
//! Each key of the JSON formats is still there, with its type.

use std::fs;

use serde_json::Value;

use super::command_line::json;
use super::{commit_all, project};

/// The path of an object, and its keys as `name:type`. `[]` stands for any item of an array.
type Keys = &'static [(&'static str, &'static str)];

/// Adds `path:type` to `found` for each value in `value`, which is at `path`.
fn collect(value: &Value, path: &str, found: &mut Vec<String>) {
    match value {
        Value::Object(object) => object
            .iter()
            .for_each(|(key, inner)| collect(inner, &join(path, key), found)),
        Value::Array(items) => items
            .iter()
            .for_each(|item| collect(item, &format!("{path}[]"), found)),
        Value::String(_) => found.push(format!("{path}:string")),
        Value::Number(_) => found.push(format!("{path}:number")),
        Value::Bool(_) => found.push(format!("{path}:boolean")),
        Value::Null => {}
    }
}

fn join(path: &str, key: &str) -> String {
    if path.is_empty() {
        key.to_owned()
    } else {
        format!("{path}.{key}")
    }
}

fn assert_has(document: &Value, keys: Keys) {
    let mut found = Vec::new();
    collect(document, "", &mut found);
    let wanted = keys
        .iter()
        .flat_map(|(path, keys)| keys.split_whitespace().map(|key| join(path, key)));
    let missing: Vec<_> = wanted.filter(|key| !found.contains(key)).collect();
    assert!(missing.is_empty(), "{missing:#?}");
}

#[test]
fn every_key_is_there() {
    let folder = project("every_json_key");
    assert_has(&json(folder.path(), "check"), CHECK);
    assert_has(&json(folder.path(), "capacity"), CAPACITY);
    assert_has(&json(folder.path(), "size --nodes 50 --max-pods 300"), SIZE);

    commit_all(folder.path());
    fs::write(folder.path().join("env/prod.tfvars"), "nodes = 3").unwrap();
    assert_has(&json(folder.path(), "check --base HEAD"), BASE);
}

const CHECK: Keys = &[
    ("", "version:number config:string"),
    (
        "runs[]",
        "root:string environment:string var_files[]:string",
    ),
    ("unclaimed_var_files[]", "file:string reason:string"),
    (
        "findings[]",
        "rule:string severity:string message:string help:string root:string
        environments[]:string resource:string",
    ),
    (
        "findings[].location",
        "file:string line:number column:number",
    ),
    ("findings[].related[]", "message:string"),
    (
        "findings[].related[].location",
        "file:string line:number column:number",
    ),
    (
        "undecided[]",
        "rule:string root:string environments[]:string resource:string reason:string
        help:string",
    ),
    (
        "undecided[].location",
        "file:string line:number column:number",
    ),
    (
        "clusters[]",
        "root:string environment:string resource:string name:string max_nodes:number",
    ),
    (
        "pools[]",
        "root:string environment:string resource:string cluster:string name:string
        vm_size:string vcpus:number network_mode:string max_nodes:number max_pods:number
        surge:number subnet:string subnet_prefixes[]:string managed_network:boolean",
    ),
    (
        "subnets[]",
        "root:string environment:string resource:string prefixes[]:string usable:number
        required:number",
    ),
];

const CAPACITY: Keys = &[
    ("", "version:number"),
    (
        "clusters[]",
        "root:string environment:string resource:string elsewhere:boolean name:string
        region:string network_mode:string pod_limit:number fit:string first_limit:string",
    ),
    ("clusters[].max_nodes", "value:number"),
    ("clusters[].pod_ceiling", "value:number"),
    (
        "clusters[].limits[]",
        "kind:string name:string resource:string prefixes[]:string fit:string
        smallest_prefix_length:number unknown:string",
    ),
    ("clusters[].limits[].usable", "value:number"),
    ("clusters[].limits[].steady", "value:number"),
    ("clusters[].limits[].surge", "value:number"),
    (
        "clusters[].limits[].required",
        "value:number at_least:number at_most:number
        sensitive:boolean",
    ),
    ("clusters[].limits[].free", "value:number"),
    ("clusters[].limits[].others", "value:number"),
    ("clusters[].limits[].more_nodes", "value:number"),
    (
        "clusters[].limits[].shares[]",
        "root:string environment:string resource:string name:string
        cluster:string",
    ),
    ("clusters[].limits[].shares[].per_node", "value:number"),
    ("clusters[].limits[].shares[].steady", "value:number"),
    ("clusters[].limits[].shares[].surge", "value:number"),
    ("clusters[].limits[].shares[].more_nodes", "value:number"),
    (
        "clusters[].pools[]",
        "root:string environment:string resource:string name:string
        vm_size:string first_limit:string",
    ),
    ("clusters[].pools[].max_nodes", "value:number"),
    ("clusters[].pools[].surge", "value:number"),
    ("clusters[].pools[].max_pods", "value:number"),
    ("clusters[].pools[].more_nodes", "value:number"),
    (
        "subnets[]",
        "root:string environment:string kind:string name:string resource:string
        prefixes[]:string fit:string smallest_prefix_length:number unknown:string",
    ),
    ("subnets[].usable", "value:number"),
    ("subnets[].steady", "value:number"),
    ("subnets[].surge", "value:number"),
    ("subnets[].required", "value:number"),
    ("subnets[].free", "value:number"),
    ("subnets[].others", "value:number"),
    ("subnets[].more_nodes", "value:number"),
    (
        "subnets[].shares[]",
        "root:string environment:string resource:string name:string
        cluster:string",
    ),
    ("subnets[].shares[].per_node", "value:number"),
    ("subnets[].shares[].steady", "value:number"),
    ("subnets[].shares[].surge", "value:number"),
    ("subnets[].shares[].more_nodes", "value:number"),
    ("vcpus[]", "root:string environment:string region:string"),
    ("vcpus[].quotas[]", "name:string limit:number"),
    ("vcpus[].quotas[].steady", "value:number"),
    ("vcpus[].quotas[].surge", "value:number"),
    ("vcpus[].quotas[].required", "value:number"),
    (
        "networks[]",
        "root:string environment:string resource:string name:string
        address_space[]:string free[]:string",
    ),
    (
        "networks[].ranges[]",
        "kind:string root:string environment:string resource:string
        name:string prefix:string subnet:number",
    ),
    ("networks[].collisions[]", "range:number with:number"),
    (
        "findings[]",
        "rule:string severity:string message:string help:string root:string
        environments[]:string resource:string",
    ),
    (
        "findings[].location",
        "file:string line:number column:number",
    ),
    ("findings[].related[]", "message:string"),
    (
        "findings[].related[].location",
        "file:string line:number column:number",
    ),
    (
        "undecided[]",
        "rule:string root:string environments[]:string resource:string reason:string
        help:string",
    ),
    (
        "undecided[].location",
        "file:string line:number column:number",
    ),
];

const SIZE: Keys = &[
    (
        "[]",
        "network:string nodes:number max_pods:number surge:number per_node:number
        required:number prefix_length:number usable:number free:number more_nodes:number",
    ),
    (
        "[].pod_cidr",
        "per_node:number required:number prefix_length:number usable:number
        free:number",
    ),
    (
        "[].broken_limits[]",
        "rule:string severity:string message:string",
    ),
    (
        "[].pod_subnet",
        "per_node:number required:number prefix_length:number usable:number
        free:number",
    ),
];

const BASE: Keys = &[
    ("base", "reference:string commit:string"),
    (
        "base.findings[]",
        "rule:string severity:string message:string help:string root:string
        environments[]:string resource:string",
    ),
    (
        "base.findings[].location",
        "file:string line:number column:number",
    ),
    ("base.findings[].related[]", "message:string"),
    (
        "base.findings[].related[].location",
        "file:string line:number column:number",
    ),
    (
        "base.undecided[]",
        "rule:string root:string environments[]:string resource:string
        reason:string help:string",
    ),
    (
        "base.undecided[].location",
        "file:string line:number column:number",
    ),
    (
        "base.subnets[]",
        "root:string environment:string resource:string",
    ),
    (
        "base.subnets[].before",
        "prefixes[]:string usable:number required:number",
    ),
    (
        "base.subnets[].after",
        "prefixes[]:string usable:number required:number",
    ),
];
