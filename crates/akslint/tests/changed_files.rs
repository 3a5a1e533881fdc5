//! Given the files that a commit changes, each root that they affect is checked once.

use std::fs;

use akslint::{Checker, Report};

use crate::cases::cases;
use crate::support::{Outcome, Project};

const MODULE: &str = r#"
variable "pods" { default = 30 }
variable "subnet" { default = null }

resource "azurerm_kubernetes_cluster" "main" {
  default_node_pool {
    name           = "system"
    vm_size        = "Standard_D4s_v5"
    node_count     = 3
    max_pods       = var.pods
    vnet_subnet_id = var.subnet
  }
  network_profile { network_plugin = "azure" }
}
"#;

const NETWORK: &str = r#"
resource "azurerm_subnet" "nodes" {
  name                 = "nodes"
  virtual_network_name = "hub"
  resource_group_name  = "network"
  address_prefixes     = [yamldecode(file("../data/ranges.yaml")).nodes]
}
"#;

const LOOKUP: &str = r#"
data "azurerm_subnet" "nodes" {
  name                 = "nodes"
  virtual_network_name = "hub"
  resource_group_name  = "network"
}
"#;

/// A root that calls the module with `argument`.
fn root(argument: &str) -> String {
    format!("module \"aks\" {{\n  source = \"../modules/aks\"\n  {argument}\n}}\n")
}

/// A repository in which everything fits.
fn monorepo() -> Project {
    Project::with(&[
        ("README.md", ""),
        ("modules/aks/main.tf", MODULE),
        ("network/main.tf", NETWORK),
        ("data/ranges.yaml", "nodes: 10.1.0.0/24"),
        ("data/pods.json", "30"),
        ("data/unread.yaml", "a: 1"),
        (
            "shop/main.tf",
            &root("subnet = data.azurerm_subnet.nodes.id"),
        ),
        ("shop/lookup.tf", LOOKUP),
        (
            "reader/main.tf",
            &root(r#"pods = file("../data/pods.json")"#),
        ),
        (
            "lister/main.tf",
            &root(r#"pods = 30 * length(fileset("teams", "*"))"#),
        ),
        ("lister/teams/a.yaml", ""),
        ("tuned/main.tf", &root("pods = var.pods")),
        ("tuned/variables.tf", r#"variable "pods" { default = 300 }"#),
        ("tuned/terraform.tfvars", "pods = 30"),
        ("tuned/env/prod.tfvars", "pods = 40"),
        ("storage/main.tf", r#"resource "aws_s3_bucket" "logs" {}"#),
    ])
}

fn check(project: &Project, files: &[&str]) -> Report {
    let checker = Checker::in_directory(project.path());
    checker.changes(files).check().unwrap()
}

/// The root of each run.
fn runs(project: &Project, files: &[&str]) -> Vec<String> {
    let runs = check(project, files).runs.into_iter();
    runs.map(|run| run.root).collect()
}

fn rules(project: &Project, files: &[&str]) -> Vec<String> {
    let findings = check(project, files).findings.into_iter();
    findings.map(|finding| finding.rule.clone()).collect()
}

fn remove(project: &Project, file: &str) {
    fs::remove_file(project.path().join(file)).unwrap();
}

fn committed(project: Project) -> Project {
    for arguments in ["init", "add .", "commit -m first"] {
        project.git(arguments);
    }
    project
}

fn hook(project: &Project, arguments: &[&str]) -> Outcome {
    project.run(&[&["check", "--quiet", "--hook"], arguments].concat())
}

#[test]
fn a_file_selects_the_roots_that_use_it() {
    let project = monorepo();
    for (file, roots) in [
        ("shop/lookup.tf", &["shop"][..]),
        ("tuned/terraform.tfvars", &["tuned", "tuned"]),
        ("tuned/env/prod.tfvars", &["tuned", "tuned"]),
        ("data/pods.json", &["reader"]),
        ("data/ranges.yaml", &["network"]),
        ("lister/teams/a.yaml", &["lister"]),
        ("data/unread.yaml", &[]),
        ("README.md", &[]),
    ] {
        assert_eq!(runs(&project, &[file]), roots, "{file}");
    }
    assert_eq!(runs(&project, &[]), [""; 0]);
}

#[test]
fn the_callers_of_a_module_are_checked_once() {
    let files = [
        "shop/main.tf",
        "modules/aks/main.tf",
        "./shop/main.tf",
        "data/pods.json",
    ];
    let callers = ["lister", "reader", "shop", "tuned", "tuned"];
    assert_eq!(runs(&monorepo(), &files), callers);
}

#[test]
fn a_call_by_the_repositorys_own_address_counts() {
    let project = committed(monorepo());
    let address = "https://github.com/acme/infra.git";
    project.git(&format!("remote add origin {address}"));
    let call = root("pods = 300").replace("../", &format!("git::{address}//"));
    project.write("far/main.tf", call);
    assert_eq!(rules(&project, &["modules/aks/main.tf"]), ["max-pods"]);
}

#[test]
fn a_network_is_checked_against_its_users() {
    let project = monorepo();
    project.write("data/ranges.yaml", "nodes: 10.1.0.0/27");
    for file in ["network/main.tf", "data/ranges.yaml", "shop/main.tf"] {
        assert_eq!(rules(&project, &[file]), ["subnet-capacity"], "{file}");
    }
    assert_eq!(rules(&project, &["reader/main.tf"]), [""; 0]);
}

#[test]
fn a_var_file_that_is_read_as_data_selects_its_readers() {
    let project = monorepo();
    let argument = r#"pods = jsondecode(file("../data/all.tfvars.json")).most"#;
    project.write("reader/main.tf", root(argument));
    project.write("data/all.tfvars.json", r#"{"most": 300}"#);
    assert_eq!(rules(&project, &["data/all.tfvars.json"]), ["max-pods"]);
}

#[test]
fn a_deleted_file_selects_the_roots_that_used_it() {
    for (file, roots) in [
        ("shop/lookup.tf", &["shop"][..]),
        ("tuned/terraform.tfvars", &["tuned", "tuned"]),
        ("data/pods.json", &["reader"]),
        ("lister/teams/a.yaml", &["lister"]),
        ("storage/main.tf", &[]),
    ] {
        let project = monorepo();
        remove(&project, file);
        assert_eq!(runs(&project, &[file]), roots, "{file}");
    }
    assert_eq!(runs(&monorepo(), &["no/such/folder/main.tf"]), [""; 0]);
}

#[test]
fn a_configuration_selects_everything_below_it() {
    let project = monorepo();
    let everything = runs(&project, &["."]);
    assert_eq!(everything.len(), 7);
    assert_eq!(runs(&project, &["akslint.toml"]), everything);

    project.write("akslint.toml", r#"quotas = [{ file = "data/usage.json" }]"#);
    let usage = r#"[{"name": {"value": "cores"}, "limit": 500, "currentValue": 0}]"#;
    project.write("data/usage.json", usage);
    assert_eq!(runs(&project, &["akslint.toml"]), everything);
    assert_eq!(runs(&project, &["data/usage.json"]), everything);

    project.write("tuned/akslint.toml", "");
    assert_eq!(runs(&project, &["tuned/akslint.toml"]), ["tuned", "tuned"]);
    project.write("data/akslint.toml", "");
    assert_eq!(runs(&project, &["data/akslint.toml"]), [""; 0]);
}

#[test]
fn terragrunt_units_are_selected_by_what_they_read() {
    let unit = r#"
        include "root" { path = find_in_parent_folders("root.hcl") }
        terraform { source = "../../../modules/aks" }
        locals { env = read_terragrunt_config(find_in_parent_folders("env.hcl")).locals }
        inputs = { pods = local.env.pods }"#;
    let project = Project::with(&[
        ("modules/aks/main.tf", MODULE),
        ("live/root.hcl", ""),
        ("live/env.hcl", "locals { pods = 300 }"),
        (
            "live/dev/env.hcl",
            r#"locals { pods = yamldecode(file("pods.yaml")) }"#,
        ),
        ("live/dev/pods.yaml", "30"),
        ("live/dev/aks/terragrunt.hcl", unit),
        ("live/prod/env.hcl", "locals { pods = 30 }"),
        ("live/prod/aks/terragrunt.hcl", unit),
    ]);
    let (dev, prod) = ("live/dev/aks", "live/prod/aks");
    for (file, roots) in [
        ("modules/aks/main.tf", &[dev, prod][..]),
        ("live/root.hcl", &[dev, prod]),
        ("live/env.hcl", &[]),
        ("live/dev/pods.yaml", &[dev]),
        ("live/prod/env.hcl", &[prod]),
        ("live/prod/aks/terragrunt.hcl", &[prod]),
    ] {
        assert_eq!(runs(&project, &[file]), roots, "{file}");
    }
    remove(&project, "live/prod/env.hcl");
    assert_eq!(rules(&project, &["live/prod/env.hcl"]), ["max-pods"]);
}

#[cfg(unix)]
#[test]
fn a_symlink_selects_its_own_root() {
    let project = monorepo();
    let link = |to, at| std::os::unix::fs::symlink(to, project.path().join(at)).unwrap();
    link("../shop/lookup.tf", "reader/lookup.tf");
    link("nothing", "data/dangling.json");
    assert_eq!(runs(&project, &["reader/lookup.tf"]), ["reader"]);
    assert_eq!(runs(&project, &["shop/lookup.tf"]), ["reader", "shop"]);
    assert_eq!(runs(&project, &["data/dangling.json"]), [""; 0]);
}

/// Whichever of a finding's files is the one that changed, the finding is not missed.
#[test]
fn every_file_of_a_finding_leads_to_it() {
    let mut tried = 0;
    for case in cases("").iter().filter(|it| it.arguments(&[]).is_empty()) {
        let project = Project::copy_of(&case.folder);
        let whole = Checker::in_directory(project.path()).check().unwrap();
        for finding in &whole.findings {
            let related = finding.related.iter().map(|related| &related.location);
            let locations = related.chain([&finding.location]);
            let mut files: Vec<_> = locations.map(|location| location.file().path()).collect();
            files.sort_unstable();
            files.dedup();
            for file in files {
                let found = rules(&project, &[file]).contains(&finding.rule.clone());
                assert!(found, "{}: {file} misses {}", case.name(), finding.rule);
                tried += 1;
            }
        }
    }
    assert!(tried > 50, "{tried}");
}

#[test]
fn the_hook_is_silent_about_what_a_commit_leaves_alone() {
    let project = monorepo();
    project.write("data/pods.json", "300");
    project.write("broken/main.tf", "a = = file(");
    let project = committed(project);
    for files in [&[][..], &["storage/main.tf", "data/unread.yaml"]] {
        let outcome = hook(&project, files);
        assert_eq!(
            (outcome.status, outcome.stdout + &outcome.stderr),
            (0, String::new())
        );
    }
    assert_eq!(hook(&project, &["data/pods.json"]).status, 1);
}

/// A file that does not parse may hold a cluster, and Terraform will refuse it in any case.
#[test]
fn a_syntax_error_stops_the_commit_in_any_root() {
    let project = committed(monorepo());
    project.write("storage/main.tf", "resource {{");
    let outcome = hook(&project, &["storage/main.tf"]);
    assert!(outcome.status == 1 && outcome.stdout.contains("error[syntax]"));
    assert_eq!(
        hook(&project, &["--ignore=syntax", "storage/main.tf"]).status,
        0
    );
}

/// As [`monorepo`], but `tuned` is deployed on its default once `terraform.tfvars` goes.
fn without_environments() -> Project {
    let project = monorepo();
    fs::remove_dir_all(project.path().join("tuned/env")).unwrap();
    project
}

#[test]
fn the_hook_asks_git_what_is_deleted_or_moved() {
    for change in [
        "rm tuned/terraform.tfvars",
        "mv tuned/terraform.tfvars old.txt",
    ] {
        let project = committed(without_environments());
        project.git(change);
        assert!(hook(&project, &[]).stdout.contains("error[max-pods]"));

        project.git("commit -m second");
        assert_eq!(hook(&project, &[]).status, 0);
        let mut push = project.command();
        push.envs([
            ("PRE_COMMIT_FROM_REF", "HEAD~"),
            ("PRE_COMMIT_TO_REF", "HEAD"),
        ]);
        assert_eq!(Outcome::of(push.arg("--hook")).status, 1);
    }
}

#[test]
fn the_hooks_flags_need_not_suit_the_roots_that_changed() {
    let project = committed(monorepo());
    for (flag, status) in [
        ("--environment=prod", 0),
        ("--var=pods=300", 0),
        ("--var-file=tuned/env/prod.tfvars", 0),
        ("--environment=prud", 2),
        ("--var=puds=300", 2),
    ] {
        assert_eq!(
            hook(&project, &[flag, "shop/main.tf"]).status,
            status,
            "{flag}"
        );
    }
    assert_eq!(
        hook(&project, &["--var=pods=300", "tuned/main.tf"]).status,
        1
    );
}

#[test]
fn with_a_base_only_new_findings_stop_a_commit() {
    let project = without_environments();
    project.write("data/pods.json", "300");
    let project = committed(project);
    let status = |files: &[&str]| hook(&project, &[&["--base=HEAD"], files].concat()).status;
    assert_eq!((status(&[]), status(&["modules/aks/main.tf"])), (0, 0));
    project.git("rm tuned/terraform.tfvars");
    assert_eq!(status(&[]), 1);
}

#[test]
fn the_hook_needs_a_repository() {
    let outcome = hook(&monorepo(), &[]);
    assert!(outcome.refusal().contains("this folder is in none"));
}

#[test]
fn the_hook_passes_on_why_git_refuses_a_repository() {
    let project = committed(monorepo());
    let mut command = project.command();
    command.env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    command.env("GIT_CONFIG_NOSYSTEM", "1");
    let outcome = Outcome::of(command.arg("--hook"));
    assert!(outcome.refusal().contains("--add safe.directory"));
}

#[test]
fn with_a_base_the_first_commit_is_checked_whole() {
    let project = Project::with(&[("README.md", "")]);
    project.git("init");
    assert_eq!(hook(&project, &["--base=HEAD"]).status, 0);

    let project = monorepo();
    project.git("init");
    project.git("add .");
    assert_eq!(hook(&project, &["--base=HEAD", "shop/main.tf"]).status, 0);
    project.write("data/pods.json", "300");
    for files in [&[][..], &["data/pods.json"]] {
        let outcome = hook(&project, &[&["--base=HEAD"], files].concat());
        assert!(outcome.status == 1 && outcome.stdout.contains("error[max-pods]"));
    }
    let without_hook = project.run(&["--base=HEAD"]);
    assert!(without_hook.refusal().contains("has no commit yet"));
}
