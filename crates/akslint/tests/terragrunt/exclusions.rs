//! `exclude` blocks. The expected values are those of `terragrunt run --all apply` in Terragrunt 1.0.

use std::process::Command;

use crate::linked::{Files, NETWORK, cluster, findings, nodes, subnets};
use crate::support::Outcome;

const INCLUDE: &str = "include \"root\" { path = \"../root.hcl\" }\n";

fn exclude(condition: &str, actions: &str) -> String {
    format!("exclude {{\nif = {condition}\nactions = [{actions}]\n}}\n")
}

fn all(condition: &str) -> String {
    exclude(condition, r#""all""#)
}

fn flag(default: bool) -> String {
    format!("feature \"off\" {{ default = {default} }}\n")
}

/// The text of an included file and of a unit, and whether the unit is applied.
fn answers() -> Vec<(Files, bool)> {
    let own = |text: String| (String::new(), text);
    let both = |included: String, own: String| (included, format!("{INCLUDE}{own}"));
    let unmerged = "include \"root\" {\npath = \"../root.hcl\"\nmerge_strategy = \"no_merge\"\n}";
    let cases = [
        (own(all("true")), false),
        (own(all("false")), true),
        (own(exclude(r#""true""#, r#""APPLY""#)), false),
        (own(exclude("true", r#""all_except_output""#)), false),
        (own(exclude("true", r#""plan", "destroy""#)), true),
        (own(exclude("true", "")), true),
        (both(all("true"), String::new()), false),
        (both(all("true"), all("false")), true),
        (both(all("false"), all("true")), false),
        (both(all("true"), exclude("true", r#""destroy""#)), true),
        (both(all("false"), exclude("true", "")), false),
        (both(flag(true), all("feature.off.value")), false),
        (
            both(flag(true), flag(false) + &all("feature.off.value")),
            true,
        ),
        (
            both(flag(false) + &all("feature.off.value"), flag(true)),
            true,
        ),
        ((all("true"), unmerged.to_owned()), true),
    ];
    let files = |(included, own)| {
        Files::default()
            .with("root.hcl", included)
            .with("aks/terragrunt.hcl", own)
    };
    cases
        .map(|(texts, is_applied)| (files(texts), is_applied))
        .into()
}

#[test]
fn akslint_gives_the_recorded_answers() {
    for (files, is_applied) in answers() {
        let report = files.clone().with("aks/main.tf", cluster("null")).check();
        assert_eq!(!report.pools.is_empty(), is_applied, "{:?}", files.0);
    }
}

#[test]
#[ignore = "needs Terragrunt and Terraform"]
fn terragrunt_agrees() {
    for (files, is_applied) in answers() {
        let project = files
            .clone()
            .with("aks/main.tf", r#"output "a" { value = "was applied" }"#)
            .on_disk();
        let mut command = Command::new("terragrunt");
        command.args(["run", "--all", "--non-interactive", "apply"]);
        let outcome = Outcome::of(command.current_dir(project.path()));
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        assert_eq!(
            outcome.stdout.contains("was applied"),
            is_applied,
            "{:?}",
            files.0
        );
    }
}

#[test]
fn a_unit_that_may_be_excluded_is_undecided() {
    for condition in [r#"run_cmd("x") == "y""#, r#"get_env("OFF", "true")"#, "3"] {
        let report = Files::default()
            .with("aks/main.tf", cluster("null"))
            .with(
                "aks/terragrunt.hcl",
                all(condition) + "inputs = { nodes = 1200 }",
            )
            .check();
        assert_eq!(findings(&report), [""; 0], "{condition}");
        assert!(
            report
                .undecided
                .iter()
                .any(|it| it.rule == "pool-node-limit"),
            "{condition}"
        );
    }
    let other = Files::default().with("dns/main.tf", "");
    let report = other
        .with("dns/terragrunt.hcl", all(r#"run_cmd("x")"#))
        .check();
    assert!(report.undecided.is_empty());
}

#[test]
fn an_excluded_unit_takes_no_addresses_and_still_has_outputs() {
    let user = "terraform { source = \"../module\" }\ndependency \"net\" { config_path = \"../network\" }\n\
                inputs = { subnet_id = dependency.net.outputs.subnet_id }\n";
    let files = Files::default()
        .with("module/main.tf", cluster("var.subnet_id"))
        .with("network/main.tf", NETWORK)
        .with(
            "network/terragrunt.hcl",
            exclude("true", r#""all_except_output""#),
        )
        .with("on/terragrunt.hcl", user)
        .with("off/terragrunt.hcl", all("true") + user);
    for report in [files.check(), files.check_path("on")] {
        assert_eq!(nodes(&report), [Some(2)]);
        assert_eq!(subnets(&report), ["network 10.1.0.0/24 93"]);
    }
}
