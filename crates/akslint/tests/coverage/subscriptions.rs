//! Resources of different known subscriptions are never matched or added.

use super::{SUBNET, assert_errors, root_with_lookup, with_default};
use crate::linked::{Files, cluster, subnets};
use crate::support::{Project, rows};

const A: &str = "aaaaaaaa-0000-0000-0000-000000000000";
const B: &str = "bbbbbbbb-0000-0000-0000-000000000000";

fn provider(subscription: &str) -> String {
    format!("provider \"azurerm\" {{\nsubscription_id = \"{subscription}\"\nfeatures {{}}\n}}\n")
}

fn aliased(subscription: &str) -> String {
    provider(subscription).replace("features", "alias = \"other\"\nfeatures")
}

/// A subnet in subscription A, and the root `aks`.
fn with_root(aks: &str) -> Files {
    Files::default()
        .with("net/main.tf", provider(A) + SUBNET)
        .with("aks/main.tf", with_default(aks, 9))
}

#[test]
fn a_lookup_finds_a_subnet_unless_the_subscriptions_are_known_to_differ() {
    let overflows = |provider: String| {
        !subnets(&with_root(&(provider + &root_with_lookup())).check()).is_empty()
    };
    let providers = [
        provider(A),
        provider(&A.to_uppercase()),
        String::new(),
        provider(B),
    ];
    assert_eq!(providers.map(overflows), [true, true, true, false]);
}

#[test]
fn an_id_names_its_subscription() {
    let path =
        "resourceGroups/network/providers/Microsoft.Network/virtualNetworks/hub/subnets/nodes";
    let by_id = |subscription| {
        with_root(&cluster(&format!(
            "\"/subscriptions/{subscription}/{path}\""
        )))
        .check()
    };
    assert_errors(&by_id(A), &["subnet-capacity"]);
    assert_errors(&by_id(B), &[]);
}

#[test]
fn an_alias_is_followed_into_a_module() {
    let check = |default, other| {
        let call = "module \"aks\" {\nsource = \"../modules/aks\"\nproviders = { azurerm = azurerm.other }\n}";
        with_root(&(provider(default) + &aliased(other) + call))
            .with("modules/aks/main.tf", with_default(&root_with_lookup(), 9))
            .check()
    };
    assert_errors(&check(B, A), &["subnet-capacity"]);
    assert_errors(&check(A, B), &[]);
}

#[test]
fn the_same_names_in_two_subscriptions_are_not_ambiguous() {
    let report = with_root(&(provider(B) + &root_with_lookup()))
        .with(
            "other-net/main.tf",
            provider(B) + &SUBNET.replace("/24", "/22"),
        )
        .check();
    assert_eq!(subnets(&report), ["other-net 10.1.0.0/22 310"]);
    assert!(
        report
            .undecided
            .iter()
            .all(|it| it.rule != "subnet-capacity")
    );
}

#[test]
fn each_subscription_has_its_own_quota() {
    let findings = |other| {
        let first = cluster("null").replace("sku_tier ", "location = \"westeurope\"\nsku_tier ");
        let second = first[first.find("resource ").unwrap()..first.find("output ").unwrap()]
            .replace("\"this\" {", "\"second\" {\nprovider = azurerm.other");
        let main = provider(A) + &aliased(other) + &first + &second;
        let project = Project::with(&[
            ("main.tf", &main),
            ("akslint.toml", "[[quotas]]\nvcpus = 12"),
        ]);
        rows(
            &project.check("--select vcpu-quota").json(),
            "findings",
            "rule",
        )
    };
    assert_eq!((findings(A).len(), findings(B).len()), (1, 0));
}
