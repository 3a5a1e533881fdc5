//! `.terragrunt-cache`. The names of its folders here are those that Terragrunt 1.0.6 gave.

use super::*;

const SOURCE: &str = "git::https://github.com/acme/mods.git//aks?ref=v1.0.0";

fn unit(source: &str) -> String {
    format!("terraform {{ source = \"{source}\" }}\n")
}

/// A unit with `source`, and a cached copy in `folder` whose query has the hash `version`.
fn cached(source: &str, folder: &str, version: &str) -> World {
    let copy = format!("live/.terragrunt-cache/4lTzfaVgKbWiGTmqjz0SRjmX0NE/{folder}");
    World::with(&[
        ("live/terragrunt.hcl", &unit(source)),
        (&format!("{copy}/.terragrunt-source-version"), version),
        (&format!("{copy}/aks/main.tf"), &cluster(5)),
    ])
}

#[test]
fn a_copy_is_found_for_each_spelling_of_a_source() {
    let (https, ssh) = ("KOy628ep7AwDWpT1YnLuuy6oXG8", "K3b6wWFS_qK8uxAs2Gyky6X5aDs");
    for (source, folder, version) in [
        (SOURCE, https, "0HJELeKZvPl8o-_CCnQT4zRYMhU"),
        (
            "github.com/acme/mods//aks",
            https,
            "2jmj7l5rSw0yVb_vlWAYkK_YBwk",
        ),
        (
            "git@github.com:acme/mods.git//aks?ref=v1.0.0&depth=1",
            ssh,
            "Vfuk8jd-_n0TzC2mdluyb98yyng",
        ),
        (
            "gitlab.com/acme/mods//aks?ref=v1.0.0",
            "-uF4tUNjOj_Wn9I633NCvJ2Vugs",
            "0HJELeKZvPl8o-_CCnQT4zRYMhU",
        ),
    ] {
        let world = cached(source, folder, version);
        assert_eq!(world.nodes(), ["5"], "{source}");
        assert_eq!(world.fetch(), "Nothing new to fetch\n");
    }
}

#[test]
fn a_copy_of_another_ref_or_repository_is_not_used() {
    for source in [
        SOURCE.replace("v1.0.0", "v2.0.0"),
        SOURCE.replace("mods", "other"),
    ] {
        let world = cached(
            &source,
            "KOy628ep7AwDWpT1YnLuuy6oXG8",
            "0HJELeKZvPl8o-_CCnQT4zRYMhU",
        );
        assert_eq!(
            rows(&world.check(), "undecided", "rule"),
            ["cluster-not-checked"]
        );
    }
}

#[test]
fn what_terraform_has_downloaded_into_a_copy_is_used() {
    let modules = "live/.terragrunt-cache/a/b/platform/.terraform/modules";
    let entry =
        serde_json::json!({"Key": "aks", "Source": SOURCE, "Dir": ".terraform/modules/aks/aks"});
    let world = World::with(&[
        ("live/terragrunt.hcl", &unit("../modules//platform")),
        ("modules/platform/main.tf", &call("aks", SOURCE, "")),
        (
            &format!("{modules}/modules.json"),
            &format!("{{\"Modules\": [{entry}]}}"),
        ),
        (&format!("{modules}/aks/aks/main.tf"), &cluster(5)),
    ]);
    assert_eq!(world.nodes(), ["5"]);
}

#[test]
#[ignore = "needs Terragrunt, Terraform and git"]
fn terragrunt_agrees() {
    let world = World::with(&[("live/terragrunt.hcl", &unit(SOURCE))]);
    world.publish("acme/mods.git", "v1.0.0", &[("aks/main.tf", &cluster(5))]);
    let mut terragrunt = Command::new("terragrunt");
    world.isolate(terragrunt.current_dir(world.project.path().join("live")));
    let outcome = Outcome::of(terragrunt.args(["run", "--no-auto-init", "--", "get"]));
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    assert_eq!(world.nodes(), ["5"]);
}
