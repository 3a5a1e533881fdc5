//! What is fetched from git, and what a check then makes of it.

use super::*;
use crate::linked::NETWORK;

#[test]
fn a_check_asks_for_a_fetch_and_is_decided_by_it() {
    let world = calling("v1");
    assert_has(&world.run("check").stdout, "run `akslint fetch`");
    assert_has(
        &rows(&world.check(), "undecided", "help")[0],
        "Run `akslint fetch`",
    );
    assert!(!world.cache().exists());

    let printed = "fetched example.com/acme/modules@v1\nFetched 1 source\n";
    assert_eq!(world.fetch(), printed);
    assert_eq!(world.nodes(), ["3"]);
    assert_eq!(rows(&world.check(), "undecided", "reason"), [""; 0]);
    assert_eq!(fs::read_dir(world.project.path()).unwrap().count(), 1);
}

#[test]
fn each_call_gets_its_own_ref() {
    let world = calling("v1");
    let second = world.publish("acme/modules", "v2", &[("aks/main.tf", &cluster(4))]);
    let third = world.publish("acme/modules", "v3", &[("aks/main.tf", &cluster(5))]);
    world.publish("acme/modules", "v4", &[("aks/main.tf", &cluster(6))]);
    let sources = [
        aks_at("v1"),
        aks_at(&second),
        aks_at(&third[..8]),
        aks_at("main"),
        "git@example.com:acme/modules//aks".to_owned(),
    ];
    for (index, source) in sources.iter().enumerate() {
        let file = format!("root{index}/main.tf");
        world.project.write(file, call("aks", source, ""));
    }
    world.fetch();
    assert_eq!(world.nodes(), ["3", "3", "4", "5", "6", "6"]);
}

#[test]
fn modules_that_fetched_modules_call_are_fetched_too() {
    let world = calling("v1");
    let wrapper = "git::https://example.com/acme/wrapper//aks?ref=v1";
    world.project.write("main.tf", call("aks", wrapper, ""));
    let files = [
        ("aks/main.tf", &*call("this", "../inner", "")),
        ("inner/main.tf", &call("this", &aks_at("v1"), "nodes = 9")),
    ];
    world.publish("acme/wrapper", "v1", &files);
    assert_has(&world.fetch(), "Fetched 2 sources");
    assert_eq!(world.nodes(), ["9"]);
}

#[test]
fn only_what_bears_on_a_check_is_fetched() {
    let parts = |name| format!("git::https://example.com/acme/{name}?ref=v1");
    let main = crate::linked::cluster("module.base.subnet_id")
        + &call("base", &parts("base"), "")
        + &call("vault", &parts("vault"), "");
    let world = World::with(&[("main.tf", &main)]);
    world.publish("acme/base", "v1", &[("main.tf", NETWORK)]);
    assert_has(&world.fetch(), "Fetched 1 source");
    assert_eq!(
        rows(&world.check(), "subnets", "usable required"),
        ["251 93"]
    );
}

#[test]
fn a_terragrunt_source_is_fetched() {
    let world = calling("v1");
    fs::remove_file(world.project.path().join("main.tf")).unwrap();
    let unit = format!(
        "terraform {{ source = \"{}\" }}\ninputs = {{ nodes = 8 }}",
        aks_at("v1")
    );
    world.project.write("live/terragrunt.hcl", unit);
    world.fetch();
    assert_eq!(world.nodes(), ["8"]);
}

#[test]
fn the_source_of_a_unit_in_a_stack_is_fetched() {
    let stack = "unit \"aks\" {\npath = \"aks\"\nvalues = { nodes = 8 }\n\
        source = \"git::https://example.com/acme/modules//units/aks?ref=v2\"\n}";
    let unit = format!(
        "terraform {{ source = \"{}\" }}\ninputs = {{ nodes = values.nodes }}",
        aks_at("v1")
    );
    let world = calling("v1");
    fs::remove_file(world.project.path().join("main.tf")).unwrap();
    world.project.write("terragrunt.stack.hcl", stack);
    world.publish("acme/modules", "v2", &[("units/aks/terragrunt.hcl", &unit)]);
    assert_has(&world.fetch(), "Fetched 2 sources");
    assert_eq!(world.nodes(), ["8"]);
}

#[test]
fn a_finding_points_at_the_call_and_not_into_the_cache() {
    let world = calling("v1");
    let main = call(
        "aks",
        &aks_at("v1"),
        "subnet_id = module.network.subnet_id\nnodes = 9",
    ) + &call(
        "network",
        "git::https://example.com/acme/network?ref=v1",
        "",
    );
    world.project.write("main.tf", main);
    world.publish("acme/network", "v1", &[("main.tf", NETWORK)]);
    world.fetch();
    let outcome = world.run("check --format json --select subnet-capacity");
    assert_eq!(
        rows(&outcome.json(), "findings", "rule"),
        ["subnet-capacity"]
    );
    let mut files = outcome.stdout.lines().filter(|it| it.contains("\"file\""));
    assert!(
        files.all(|it| it.contains("\"main.tf\"")),
        "{}",
        outcome.stdout
    );
}

#[test]
fn a_source_that_fails_is_named_and_the_others_go_on() {
    let world = calling("v1");
    let gone = "git::https://example.com/acme/gone//aks";
    let more =
        call("a", gone, "") + &call("b", &aks_at("v9"), "") + &call("c", &aks_at("abc123"), "");
    world.project.write("more.tf", more);
    let outcome = world.run("fetch");
    assert_eq!(outcome.status, 1);
    assert_has(&outcome.stdout, "Fetched 1 source; 3 failed");
    for failure in [
        "cannot fetch example.com/acme/gone: git says: ",
        "cannot fetch example.com/acme/modules@v9: git says: fatal: couldn't find remote ref v9",
        "cannot fetch example.com/acme/modules@abc123: the repository has no such commit",
    ] {
        assert_has(&outcome.stderr, failure);
    }
    assert_eq!(world.nodes(), ["3"]);
}

#[test]
fn a_machine_without_git_is_told_so() {
    let world = calling("v1");
    let outcome = Outcome::of(world.command("fetch").env("PATH", world.home.path()));
    assert_has(&outcome.stderr, "cannot run git");
}

#[test]
fn base_fetches_the_ref_that_a_branch_has_left() {
    let world = calling("v1");
    world.publish("acme/modules", "v2", &[("aks/main.tf", &cluster(4))]);
    for step in ["init -b main", "add -A", "commit -m base"] {
        world.project.git(step);
    }
    world
        .project
        .write("main.tf", call("aks", &aks_at("v2"), ""));
    world.fetch();
    let compared = || world.run("check --base main --format json").json();
    assert_has(
        &rows(&compared(), "undecided", "help")[0],
        "`akslint fetch --base main`",
    );
    assert_has(&world.run("fetch --base main").stdout, "modules@v1");
    assert_eq!(rows(&compared(), "undecided", "reason"), [""; 0]);
}

/// A git hook has these variables.
#[test]
fn the_repository_of_the_user_is_left_alone() {
    let world = calling("v1");
    world.project.git("init");
    let own = world.project.path().join(".git");
    let mut fetch = world.command("fetch");
    fetch
        .env("GIT_DIR", &own)
        .env("GIT_WORK_TREE", world.project.path());
    assert_eq!(Outcome::of(&mut fetch).status, 0);
    assert_eq!(world.project.git("count-objects"), "0 objects, 0 kilobytes");
}

/// The GitHub action gives both commands the same flags.
#[test]
fn fetch_takes_every_flag_of_check() {
    let world = World::with(&[]);
    let help = world.run("check -h").stdout;
    let flags = regex::Regex::new(r"(?m)^ +(?:-\w, )?(--[a-z-]+)").unwrap();
    let flags: Vec<_> = flags
        .captures_iter(&help)
        .map(|it| it[1].to_owned())
        .collect();
    assert!(flags.len() > 10);
    for flag in flags {
        let stderr = world.run(&format!("fetch {flag}")).stderr;
        assert!(!stderr.contains("unexpected argument"), "{stderr}");
    }
}
