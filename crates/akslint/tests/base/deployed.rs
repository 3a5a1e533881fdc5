//! What is taken to be running, and what Terraform itself does about it.

use super::*;

const RENAMED: Edit<'_> = ("_cluster\" \"main\"", "_cluster\" \"aks\"");
const REMOVED: Edit<'_> = (
    "#end",
    "removed {\n from = azurerm_kubernetes_cluster.main\n lifecycle { destroy = false }\n}",
);
const IMPORT: Edit<'_> = (
    "#end",
    "import {\n to = azurerm_kubernetes_cluster.aks\n id = \"/a\"\n}",
);

#[test]
fn removed_and_import_together_are_a_move() {
    assert_eq!(verdicts_after(&[], &[RENAMED, REMOVED, IMPORT]), NOTHING);
    let lines = verdicts_after(&[], &[RENAMED, REMOVED, IMPORT, NEW_SERVICES]);
    assert!(
        lines[0].starts_with("error: changing `service_cidr`"),
        "{lines:?}"
    );
    let lines = verdicts_after(&[], &[RENAMED, REMOVED]);
    assert!(
        lines[0].ends_with("creating it again fails because it exists"),
        "{lines:?}"
    );
    for edits in [
        &[RENAMED, IMPORT][..],
        &[
            RENAMED,
            REMOVED,
            IMPORT,
            ("destroy = false", "destroy = true"),
        ],
    ] {
        let lines = verdicts_after(&[], edits);
        assert!(
            lines[0].ends_with("its new address replaces it"),
            "{lines:?}"
        );
    }
}

#[test]
fn a_cluster_can_be_forgotten_or_imported() {
    let project = repository(&[("main.tf", &config(&[]))]);
    project.write("main.tf", format!("{NETWORK}{}", REMOVED.1));
    assert_eq!(actions(&project), ["main forgotten", "system forgotten"]);
    commit(&project);
    project.write("main.tf", config(&[RENAMED, IMPORT]));
    assert_eq!(actions(&project), ["main imported", "system imported"]);
}

#[test]
fn replace_triggered_by_is_followed() {
    let with = |entry: &str, edit: Edit<'_>| {
        let lifecycle = format!("lifecycle {{\n replace_triggered_by = [{entry}]\n}}");
        let keeper = "variable \"v\" {}\nresource \"terraform_data\" \"keeper\" { input = 1 }";
        verdicts_after(&[("#cluster", &lifecycle), ("#end", keeper)], &[edit])
    };
    let bumped = ("input = 1", "input = 2");
    let fired =
        ["error: `terraform_data.keeper` changes, and `replace_triggered_by` replaces the cluster"];
    assert_eq!(with("terraform_data.keeper", bumped), fired);
    assert_eq!(with("terraform_data.keeper.input", bumped), fired);
    assert_eq!(with("terraform_data.keeper", ("#pool", "")), NOTHING);
    assert_eq!(with("azurerm_subnet.nodes", bumped), NOTHING);
    let lines = with("terraform_data.keeper", ("input = 1", "input = var.v"));
    assert!(lines[0].starts_with("undecided"), "{lines:?}");
}

#[test]
fn mending_what_azure_refused_replaces_and_rotates_nothing() {
    for (fault, cure) in [
        (
            ("10.64.0.0/24", "10.64.0.0/28"),
            ("10.64.0.0/28", "10.64.0.0/24"),
        ),
        (("10.1.0.10", "10.2.0.10"), ("10.2.0.10", "10.1.0.10")),
        (("= 30", "= 300"), ("= 300", "= 30")),
        (
            ("\"system\"", "\"System-1\""),
            ("\"System-1\"", "\"system\""),
        ),
    ] {
        let project = change(&[fault], &[cure]);
        assert_eq!(verdicts(&project), NOTHING, "{fault:?}");
        assert_eq!(actions(&project), ["main created", "system created"]);
    }
}

#[test]
fn a_fault_that_stays_or_that_azure_accepts_proves_nothing() {
    let wider = ("10.64.0.0/24", "10.64.0.0/22");
    // Azure creates a pool that overflows only at its `max_count`.
    let growing = (
        "#pool",
        "auto_scaling_enabled = true\nmin_count = 1\nmax_count = 20",
    );
    let lines = verdicts_after(&[growing], &[wider]);
    assert!(
        lines[0].starts_with("error") && lines[0].contains("resizes"),
        "{lines:?}"
    );
    let lines = verdicts_after(&[("10.1.0.10", "10.2.0.10")], &[NEW_SERVICES]);
    assert!(lines[0].ends_with("replaces the cluster"), "{lines:?}");
}

#[test]
fn each_side_has_its_own_deployment_but_todays_rules() {
    let main = config(&[
        ("\"10.1.0.0/16\"", "var.range"),
        ("#end", "variable \"range\" {}"),
    ]);
    let with = |range: &str, rules: &str| {
        format!(
            "{rules}\n[[environments]]\nname = \"prod\"\nvariables = {{ range = \"{range}\" }}\n"
        )
    };
    let off = "[rules]\nnetwork-change = \"off\"";
    let project = repository(&[
        ("main.tf", &main),
        ("akslint.toml", &with("10.1.0.0/16", off)),
    ]);
    project.write("akslint.toml", with("10.1.0.0/20", ""));
    assert_new_and_old(&compare(&project, &[]), &["network-change"], &[]);
    project.write("akslint.toml", with("10.1.0.0/20", off));
    assert_new_and_old(&compare(&project, &[]), &[], &[]);
}

#[test]
fn the_temporary_pool_counts_against_quotas_node_limits_and_ports() {
    let quota = |vcpus| {
        let project = change(&[ROTATION_NAME], &[LARGER]);
        project.write("akslint.toml", format!("[[quotas]]\nvcpus = {vcpus}"));
        verdicts(&project)
    };
    assert_eq!(quota(48), NOTHING);
    assert!(quota(47)[0].ends_with("24 (temporary) + 24 (final) = 48; it has 47 vCPUs"));

    let roomy = [
        ROTATION_NAME,
        KUBENET,
        ("10.64.0.0/24", "10.64.0.0/20"),
        ("#profile", "pod_cidr = \"10.128.0.0/12\""),
    ];
    let nodes = |count| {
        verdicts_after(
            &[&roomy[..], &[("node_count     = 3", count)]].concat(),
            &[LARGER],
        )
    };
    assert_eq!(nodes("node_count = 200"), NOTHING);
    assert!(nodes("node_count = 201")[0].contains("the node limit of kubenet has no room"));

    let ports = |each| {
        let profile = format!("load_balancer_profile {{\n outbound_ports_allocated = {each}\n}}");
        verdicts_after(&[ROTATION_NAME, ("#profile", &profile)], &[LARGER])
    };
    assert_eq!(ports(10_000), NOTHING);
    assert!(ports(12_000)[0].ends_with("= 72,000; it has 64,000 outbound ports"));
}
