//! A var file that a figure depends on is an environment, or an undecided check.

use super::{assert_errors, assert_silent, root_with_subnet};
use crate::linked::{Files, assert_undecided, cluster, nodes, roots};
use crate::support::{Project, rows};

fn aks() -> Files {
    let root = root_with_subnet() + "variable \"tags\" { default = {} }";
    Files::default().with("aks/main.tf", root)
}

#[test]
fn it_is_an_environment_wherever_it_lies() {
    for path in [
        "aks/prod.tfvars",
        "aks/env/prod.tfvars",
        "aks/env/eu/prod/values.tfvars",
        "prod.tfvars",
        "config/prod/aks.tfvars",
        "config/aks/prod.tfvars",
        "environments/prod/terraform.tfvars",
    ] {
        for values in [
            "nodes = 9",
            "nodes = 9\nold = 1\nolder = 2\noldest = 3",
            "nodes = 9\ntags = \"#{TAGS}#\"",
        ] {
            let report = aks().with(path, values).check();
            assert_eq!(nodes(&report), [Some(2), Some(9)], "{path}: {values}");
            assert_errors(&report, &["subnet-capacity"]);
        }
    }
}

#[test]
fn a_placeholder_in_a_figure_is_undecided() {
    let report = aks()
        .with("aks/prod.tfvars", "nodes = \"__NODES__\"")
        .check();
    assert_errors(&report, &[]);
    assert!(
        report
            .undecided
            .iter()
            .any(|it| it.rule == "subnet-capacity")
    );
}

#[test]
fn one_that_no_figure_depends_on_is_not_mentioned() {
    for values in ["old = 1", "tags = {}\nold = 1\nolder = 2"] {
        for path in ["aks/other.tfvars", "other.tfvars", "db/prod.tfvars"] {
            assert_silent(&aks().with(path, values).check());
        }
    }
}

#[test]
fn one_that_several_roots_share_is_an_environment_of_each() {
    let database = "variable \"sku\" {}\nvariable \"size\" {}\nvariable \"zone\" {}";
    let report = aks()
        .with("db/main.tf", database)
        .with("env/prod.tfvars", "nodes = 9\nsku = 1\nsize = 2\nzone = 3")
        .check();
    assert_errors(&report, &["subnet-capacity"]);
}

#[test]
fn the_file_of_a_root_that_declares_its_variables_stays_with_that_root() {
    let files = aks().with("db/main.tf", "variable \"nodes\" {}");
    for path in ["db/prod.tfvars", "config/db/prod.tfvars"] {
        assert_silent(&files.clone().with(path, "nodes = 9").check());
    }
}

#[test]
fn one_whose_path_names_a_root_goes_to_that_root_alone() {
    for (root, other, path) in [
        ("shop", "pay", "config/prod/shop.tfvars"),
        ("shop", "pay", "config/shop-prod.tfvars"),
        ("shop", "pay", "config/prod.shop.tfvars"),
        ("web-shop", "shop", "config/eu_web-shop_prod.tfvars"),
        ("prod/shop", "dev/shop", "config/shop-prod.tfvars"),
        (
            "apps/shop/infra",
            "apps/pay/infra",
            "config/shop/prod.tfvars",
        ),
    ] {
        let report = Files::default()
            .with(&format!("{root}/main.tf"), cluster("null"))
            .with(&format!("{other}/main.tf"), cluster("null"))
            .with(path, "nodes = 9")
            .check();
        let with_environment = report.runs.iter().filter(|run| run.environment.is_some());
        let takers: Vec<_> = with_environment.map(|run| &*run.root).collect();
        assert_eq!(takers, [root], "{path}");
        assert_silent(&report);
    }
}

#[test]
fn a_stray_figure_in_the_file_of_another_root_is_undecided() {
    let report = aks()
        .with("db/main.tf", "variable \"sku\" {}\nvariable \"size\" {}")
        .with("db/prod.tfvars", "sku = 1\nsize = 2\nnodes = 9")
        .check();
    assert_errors(&report, &[]);
    assert_undecided(&report, "it seems to belong to another root");
}

#[test]
fn one_that_explicit_environments_leave_out_is_undecided() {
    let config =
        "[[environments]]\nname = \"dev\"\nroot = \"aks\"\nvar-files = [\"aks/dev.tfvars\"]";
    let project = Project::with(&[
        ("akslint.toml", config),
        ("aks/main.tf", &root_with_subnet()),
        ("aks/dev.tfvars", "nodes = 3"),
        ("aks/prod.tfvars", "nodes = 9"),
    ]);
    let undecided = |project: &Project| rows(&project.check("").json(), "undecided", "resource");
    assert_eq!(undecided(&project), ["aks/prod.tfvars"]);
    project.write(
        "akslint.toml",
        format!("exclude = [\"prod.tfvars\"]\n{config}"),
    );
    assert_eq!(undecided(&project), [""; 0]);
}

#[test]
fn a_hidden_folder_is_searched_if_git_tracks_it() {
    let project = Project::with(&[
        ("aks/main.tf", &root_with_subnet()),
        (".pipelines/vars/prod.tfvars", "nodes = 9"),
        (".scratch/try.tfvars", "nodes = 50"),
    ]);
    project.git("init");
    project.git("add aks .pipelines");
    assert_eq!(
        rows(&project.check("").json(), "pools", "max_nodes"),
        ["2", "9"]
    );
    assert_eq!(project.check(".pipelines/vars/prod.tfvars").status, 1);
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_a_dangling_one_is_undecided() {
    use std::os::unix::fs::symlink;

    let check = |link: &str, target: &str| {
        let project = Project::with(&[
            ("aks/main.tf", &root_with_subnet()),
            ("db/main.tf", "variable \"nodes\" {}"),
            ("db/vars/prod.tfvars", "nodes = 9"),
        ]);
        symlink(target, project.path().join(link)).unwrap();
        project.check("").json()
    };
    for (link, target) in [
        ("aks/env", "../db/vars"),
        ("aks/prod.tfvars", "../db/vars/prod.tfvars"),
    ] {
        assert_eq!(
            rows(&check(link, target), "pools", "max_nodes"),
            ["2", "9"],
            "{link}"
        );
    }
    let dangling = check("aks/prod.tfvars", "../gone.tfvars");
    assert_eq!(
        rows(&dangling, "undecided", "resource"),
        ["aks/prod.tfvars"]
    );
}

#[test]
fn one_that_a_sparse_checkout_leaves_out_is_undecided() {
    let project = Project::with(&[
        ("aks/main.tf", &root_with_subnet()),
        ("config/prod.tfvars", "nodes = 9"),
    ]);
    for step in [
        "init",
        "add .",
        "commit -m first",
        "sparse-checkout set aks",
    ] {
        project.git(step);
    }
    let undecided = rows(&project.check("").json(), "undecided", "resource");
    assert_eq!(undecided, ["config/prod.tfvars"]);
}

#[test]
fn a_folder_that_is_called_by_the_repositorys_own_address_is_no_root() {
    let call = "module \"aks\" {\n source = \"git::https://example.com/org/infra.git//aks\"\n nodes = 3\n}";
    let project = Project::with(&[("aks/main.tf", &root_with_subnet()), ("live/main.tf", call)]);
    project.git("init");
    project.git("remote add origin https://example.com/org/infra.git");
    let report = akslint::Checker::in_directory(project.path())
        .check()
        .unwrap();
    assert_eq!(
        (roots(&report), nodes(&report)),
        (vec!["live"], vec![Some(3)])
    );
}
