//! `akslint size`

use serde_json::{Value, json};

use crate::support::{Outcome, Project};

fn size(arguments: &str) -> Outcome {
    let arguments: Vec<_> = ["size"].into_iter().chain(arguments.split(' ')).collect();
    Project::with(&[]).run(&arguments)
}

fn json(arguments: &str) -> Value {
    let outcome = size(&format!("{arguments} --format json"));
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    outcome.json()
}

/// Each as `severity rule`.
fn broken_limits(arguments: &str) -> Vec<String> {
    let limits = json(arguments)["broken_limits"].take();
    let limits = limits.as_array().unwrap().iter();
    let mut limits: Vec<_> = limits
        .map(|it| format!("{} {}", it["severity"], it["rule"]).replace('"', ""))
        .collect();
    limits.sort();
    limits
}

#[test]
fn it_gives_the_documented_minimum() {
    for (request, expected) in [
        ("kubenet --nodes 50", [51, 26, 59]),
        ("kubenet --nodes 4999", [5_000, 19, 8_187]),
        (
            "node-subnet --nodes 50 --max-pods 250",
            [12_801, 18, 16_379],
        ),
        (
            "node-subnet --nodes 4999 --max-pods 250",
            [1_255_000, 11, 2_097_147],
        ),
    ] {
        let sizing = json(&format!("--max-surge 1 --network {request}"));
        let figures = ["required", "prefix_length", "usable"].map(|key| &sizing[key]);
        assert_eq!(json!(figures), json!(expected), "{request}");
    }
}

#[test]
fn with_no_mode_it_compares_four_on_their_own_defaults() {
    let sizings = json("--nodes 50");
    let row = |it: &Value| {
        let pods = ["pod_cidr", "pod_subnet"].map(|key| &it[key]["prefix_length"]);
        json!([
            it["network"],
            it["max_pods"],
            it["surge"],
            it["required"],
            pods
        ])
    };
    let rows: Vec<_> = sizings.as_array().unwrap().iter().map(row).collect();
    let expected = json!([
        ["kubenet", 110, 5, 55, [18, null]],
        ["node-subnet", 30, 5, 1_705, [null, null]],
        ["overlay", 250, 5, 55, [18, null]],
        ["pod-subnet", 110, 5, 55, [null, 19]],
    ]);
    assert_eq!(json!(rows), expected);
}

#[test]
fn one_node_past_the_room_needs_a_larger_range() {
    for network in [
        "kubenet",
        "node-subnet",
        "overlay",
        "pod-subnet",
        "static-block",
    ] {
        let at = |nodes| {
            json(&format!(
                "--network {network} --nodes {nodes} --max-surge 33%"
            ))
        };
        let lengths = |it: Value| {
            json!([&it, &it["pod_cidr"], &it["pod_subnet"]].map(|it| &it["prefix_length"]))
        };
        let most = 13 + at(13)["more_nodes"].as_u64().unwrap();
        assert_eq!(lengths(at(most)), lengths(at(13)), "{network}");
        assert_ne!(lengths(at(most + 1)), lengths(at(13)), "{network}");
    }
}

#[test]
fn it_names_the_limits_that_the_request_breaks() {
    let none: [&str; 0] = [];
    assert_eq!(broken_limits("--network overlay --nodes 50"), none);
    assert_eq!(
        broken_limits("--network overlay --nodes 3 --max-pods 251"),
        ["error max-pods"]
    );
    assert_eq!(
        broken_limits("--network kubenet --nodes 401"),
        ["error cluster-node-limit", "note pod-cidr-capacity"]
    );
    assert_eq!(
        broken_limits("--network node-subnet --nodes 1001"),
        ["error pool-node-limit", "note cluster-node-limit"]
    );
    assert_eq!(
        broken_limits("--network node-subnet --nodes 300 --max-pods 250"),
        ["warning vnet-address-limit"]
    );
}

#[test]
fn nonsense_exits_2_with_the_cause() {
    for (arguments, cause) in [
        ("--max-pods 30", "--nodes"),
        ("--nodes 0", "0 nodes"),
        ("--nodes -3", "a whole number"),
        ("--nodes 1.5", "a whole number"),
        ("--nodes 3 --max-pods 0", "max_pods of 0"),
        ("--nodes 3 --max-surge lots", "`lots` is not a max_surge"),
        ("--nodes 3 --max-surge -1", "`-1` is not a max_surge"),
        ("--nodes 3 --max-surge 101%", "`101%` is not a max_surge"),
        ("--nodes 3 --max-surge=", "`` is not a max_surge"),
        ("--nodes 3 --network calico", "node-subnet"),
        (
            "--nodes 5000000 --max-pods 250",
            "more than any subnet holds",
        ),
        (
            "--nodes 20000000 --network overlay",
            "more than any pod CIDR holds",
        ),
        ("--nodes 18446744073709551615", "more than any subnet holds"),
        ("--nodes 18446744073709551616", "more than any subnet holds"),
    ] {
        let outcome = size(arguments);
        assert_eq!((outcome.status, &*outcome.stdout), (2, ""), "{arguments}");
        assert!(outcome.stderr.contains(cause), "{}", outcome.stderr);
    }
}

#[test]
fn human() {
    insta::assert_snapshot!(size("--nodes 450 --max-pods 60").stdout);
}
