//! Where the table of azurerm ends, and advice that depends on it.

use super::*;

const TAGS: Edit<'_> = ("#cluster", "tags = { team = \"a\" }");

#[test]
fn an_attribute_that_the_table_lacks_is_undecided_if_it_changes() {
    let novel = ("#cluster", "warp_drive = 1");
    assert_eq!(verdicts_after(&[novel], &[TAGS]), NOTHING);
    assert_eq!(
        verdicts_after(&[novel], &[("warp_drive = 1", "warp_drive = 2")]),
        ["undecided: akslint does not know what azurerm does about a change of `warp_drive`"]
    );
}

#[test]
fn a_release_that_the_table_lacks_is_undecided_if_anything_changes() {
    for (constraint, release) in [("9.1.0", "9.1"), (">= 9.1", "9.1"), ("~> 2.99.0", "2.99")] {
        let old = [("#end", &*pinned(constraint))];
        assert_eq!(verdicts_after(&old, &[("#cluster", "")]), NOTHING);
        assert_eq!(
            verdicts_after(&old, &[TAGS]),
            [format!(
                "undecided: akslint does not know what azurerm {release} does about a change"
            )]
        );
    }
    assert_eq!(
        verdicts_after(&[("#end", &pinned(">= 3"))], &[TAGS]),
        NOTHING
    );
}

#[test]
fn what_the_provider_hides_is_not_shown() {
    let profile = "windows_profile {\n admin_username = \"a\"\n admin_password = \"hunter-one\"\n}";
    let project = change(
        &[("#cluster", profile), ("#end", &pinned("3.0.0"))],
        &[("hunter-one", "hunter-two"), NEW_SERVICES],
    );
    for format in ["human", "json", "markdown"] {
        let text = project
            .run(&["--base=main", "--verbose", "--format", format])
            .stdout;
        assert!(
            text.contains("replace") && !text.contains("hunter"),
            "{text}"
        );
    }
}

/// The help of `retired-feature`, for a cluster after `edit` and with azurerm at `release`.
fn advice(edit: Edit<'_>, release: &str) -> String {
    let project = Project::with(&[("main.tf", &config(&[edit, ("#end", &pinned(release))]))]);
    let report = project.check("--select=retired-feature").json();
    report["findings"][0]["help"].as_str().unwrap().to_owned()
}

#[test]
fn advice_to_move_names_the_release_that_does_it_in_place() {
    let policy = ("#profile", "network_policy = \"azure\"");
    for (edit, too_old, first) in [(KUBENET, "4.65", "4.66"), (policy, "4.57", "4.58")] {
        let warning = format!(
            "; first upgrade azurerm from {too_old} to {first} or later, or this replaces a running cluster"
        );
        let help = advice(edit, &format!("{too_old}.0"));
        assert!(help.contains(&warning), "{help}");
        let help = advice(edit, &format!("{first}.0"));
        assert!(!help.contains("replaces"), "{help}");
    }
    let help = advice(("#profile", "load_balancer_sku = \"basic\""), "4.74.0");
    assert!(help.contains("; this replaces a running cluster"), "{help}");
}

#[test]
fn overlay_with_a_first_pod_cidr_needs_a_newer_release_than_overlay_alone() {
    let help = |nodes: &str| {
        let edits = [
            ("node_count     = 3", nodes),
            ("10.64.0.0/24", "10.64.0.0/22"),
            ("#end", &pinned("4.60.0")),
        ];
        let report = Project::with(&[("main.tf", &config(&edits))])
            .check("--select=subnet-capacity")
            .json();
        let help = report["findings"][0]["help"].as_str().unwrap();
        help.lines()
            .find(|line| line.contains("overlay"))
            .unwrap()
            .to_owned()
    };
    assert!(!help("node_count = 100").contains("upgrade"));
    assert!(help("node_count = 300").contains("first upgrade azurerm from 4.60 to 4.66"));
}

/// azurerm 4.74 was seen to rotate the pool, although it cannot tell `false` from no value.
#[test]
fn a_first_member_of_an_empty_block_adds_that_block() {
    let empty = "linux_os_config {\n swap_file_size_mb = 100\n sysctl_config {\n#sysctl\n}\n}";
    let project = change(
        &[("#pool", empty), ("#end", &pinned("4.74.0"))],
        &[("#sysctl", "net_ipv4_tcp_tw_reuse = false")],
    );
    let report = project.check("--base=main").json();
    assert_eq!(report["findings"][0]["rule"], "pool-rotation");
}
