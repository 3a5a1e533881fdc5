//! vCPU quotas, from `--quota` and from the configuration. The cluster needs 40 and 4 to surge.

use akslint::Checker;
use serde_json::json;

use crate::config::{OWN, cluster, errors_and_warnings, paste, pool, project};
use crate::saved_files::utf16;
use crate::support::{Project, rows};

const FAMILY: &str = "standardDSv5Family";
const NOTHING: [&str; 0] = [];

/// What `az` prints for `quotas`, each a name, its usage and its limit.
fn usage(quotas: &[(&str, u32, u32)]) -> String {
    let entries = [("virtualMachines", 0, 1)]
        .iter()
        .chain(quotas)
        .map(|(name, used, limit)| {
            json!({
                "currentValue": used.to_string(),
                "limit": limit.to_string(),
                "localName": "Some vCPUs",
                "name": { "localizedValue": "Some vCPUs", "value": name },
                "unit": "Count",
            })
        });
    format!("{:#}\n", entries.collect::<serde_json::Value>())
}

fn with(quotas: &[(&str, u32, u32)]) -> Project {
    Project::with(&[("main.tf", &cluster("")), ("usage.json", &usage(quotas))])
}

/// The severities of the findings, and then `undecided` for each such check.
fn verdicts(project: &Project, arguments: &str) -> Vec<String> {
    let report = project
        .check(&format!("--select vcpu-quota {arguments}"))
        .json();
    let undecided = rows(&report, "undecided", "rule").into_iter();
    let found = rows(&report, "findings", "severity").into_iter();
    found.chain(undecided.map(|_| "undecided".into())).collect()
}

#[test]
fn the_limit_decides_at_its_boundary() {
    for name in ["cores", FAMILY] {
        let of = |limit| verdicts(&with(&[(name, 0, limit)]), "--quota usage.json").concat();
        assert_eq!(
            [39, 40, 43, 44].map(of),
            ["error", "warning", "warning", ""]
        );
    }
    assert_eq!(
        verdicts(&with(&[("standardEv5Family", 0, 0)]), "--quota usage.json"),
        NOTHING
    );
}

#[test]
fn a_running_cluster_is_not_counted_twice() {
    let of =
        |used, limit| verdicts(&with(&[("cores", used, limit)]), "--quota usage.json").concat();
    assert_eq!(
        [of(40, 84), of(40, 50), of(47, 50)],
        ["", "undecided", "warning"]
    );
}

#[test]
fn spot_pools_draw_on_their_own_quota() {
    let project = with(&[("cores", 0, 44), ("lowPriorityCores", 0, 7)]);
    project.write("spot.tf", pool("spot", OWN, "priority = \"Spot\""));
    let report = project
        .check("--quota usage.json --select vcpu-quota")
        .json();
    assert_eq!(
        rows(&report, "findings", "message"),
        ["the pools need 8 vCPUs; the Spot quota is 7"]
    );
}

#[test]
fn the_finding_points_at_the_limit() {
    let report = with(&[("cores", 0, 10)]).check("--quota usage.json").json();
    assert!(
        rows(&report["findings"][0], "related", "message location")
            .contains(&"the quota usage.json:14".into())
    );
    let report = project(&cluster(""), "[[quotas]]\nvcpus = 10")
        .check("")
        .json();
    assert!(rows(&report["findings"][0], "related", "location").contains(&"akslint.toml:2".into()));
}

#[test]
fn every_form_of_the_file_gives_the_same() {
    let text = usage(&[("cores", 0, 39)]);
    let project = with(&[]);
    for bytes in [
        utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes),
        format!("\u{feff}{text}").into_bytes(),
        text.replace("\"39\"", "39")
            .replace("\"0\"", "0")
            .into_bytes(),
        format!("{{\"value\": {text}}}").into_bytes(),
        br#"[{"Name": {"Value": "Cores"}, "CurrentValue": 0, "Limit": 39.0}]"#.to_vec(),
        br#"[{"name": "Standard DSv5 Family", "limit": 39}]"#.to_vec(),
    ] {
        project.write("usage.json", bytes);
        assert_eq!(verdicts(&project, "--quota usage.json"), ["error"]);
    }
}

#[test]
fn any_other_file_is_refused() {
    let project = with(&[]);
    for (text, expected) in [
        ("", "usage.json: this holds no vCPU quota"),
        (&usage(&[]), "usage.json: this holds no vCPU quota"),
        (
            "Name   CurrentValue   Limit",
            "usage.json:1:1: this is not JSON",
        ),
        (
            r#"[{"name": "cores"}]"#,
            "usage.json:1:2: this entry has no `limit`",
        ),
        (
            r#"[{"name": "cores", "limit": "x"}]"#,
            "usage.json:1:29: this is not a number",
        ),
        ("[1]", "usage.json:1:2: this entry has no `name`"),
    ] {
        project.write("usage.json", text);
        let outcome = project.check("--quota usage.json");
        assert!(
            outcome.refusal().starts_with(expected),
            "{}",
            outcome.stderr
        );
    }
    assert!(
        project
            .check("--quota gone.json")
            .refusal()
            .starts_with("cannot read gone.json")
    );
}

#[test]
fn regions_are_apart_and_may_each_have_a_file() {
    let project = with(&[("cores", 0, 44)]);
    let second = cluster("")
        .replace("\"main\"", "\"north\"")
        .replace("West", "North");
    project.write("north.tf", second);
    project.write("a=b.json", usage(&[("cores", 0, 10)]));
    assert_eq!(
        verdicts(&project, "--quota usage.json --quota usage.json"),
        NOTHING
    );
    assert_eq!(verdicts(&project, "--quota a=b.json"), ["error", "error"]);
    assert_eq!(
        verdicts(&project, "--quota usage.json --quota NorthEurope=a=b.json"),
        ["error"]
    );
    assert_eq!(
        verdicts(&project, "--quota westeurope=usage.json"),
        ["undecided"]
    );
    let both = project.check("--quota usage.json --quota a=b.json");
    assert!(
        both.refusal()
            .ends_with("give each file its region with --quota REGION=FILE")
    );
}

#[test]
fn a_configured_quota_wins_unless_azure_allows_less() {
    let of = |keys: &str, limit, arguments| {
        let project = with(&[("cores", 0, limit)]);
        project.write("old.json", usage(&[("cores", 0, 10)]));
        project.write(
            "akslint.toml",
            format!("[[quotas]]\nregion = 'westeurope'\n{keys}"),
        );
        verdicts(&project, arguments).concat()
    };
    assert_eq!(of("vcpus = 40", 99, "--quota usage.json"), "warning");
    assert_eq!(of("vcpus = 99", 39, "--quota usage.json"), "error");
    assert_eq!(of("file = 'old.json'", 99, ""), "error");
    assert_eq!(of("file = 'old.json'\nvcpus = 44", 99, ""), "");
    assert_eq!(
        of("file = 'old.json'", 99, "--quota westeurope=usage.json"),
        ""
    );
}

#[test]
fn the_snippet_in_the_help_decides_the_check() {
    for (name, arguments) in [
        ("cores", "--quota usage.json"),
        (FAMILY, "--quota westeurope=usage.json"),
        ("cores", "--quota westeurop=usage.json"),
    ] {
        let project = with(&[(name, 40, 50)]);
        paste(&project, arguments, &[("<NUMBER>", "50")]);
        assert_eq!(verdicts(&project, arguments), NOTHING);
        assert_eq!(
            errors_and_warnings(&project.check(arguments).json()),
            NOTHING
        );
    }
}

#[test]
fn the_library_reads_a_quota_file_from_memory() {
    let files = [
        ("main.tf", cluster("")),
        ("usage.json", usage(&[("cores", 0, 39)])),
    ];
    let report = Checker::in_memory(files)
        .quota("usage.json")
        .check()
        .unwrap();
    assert_eq!(report.findings[0].rule, "vcpu-quota");
}
