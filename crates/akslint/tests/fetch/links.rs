//! Linked repositories.

use super::*;

const LINK: &str = "[[repositories]]\nurl = \"https://example.com/acme/network\"\n";

const NAMES: &str =
    "name = \"nodes\"\nresource_group_name = \"rg\"\nvirtual_network_name = \"vnet\"";

fn subnet(prefix: &str) -> String {
    format!(
        "resource \"azurerm_subnet\" \"nodes\" {{\n{NAMES}\naddress_prefixes = [\"{prefix}\"]\n}}\n"
    )
}

/// A cluster of `nodes` in that subnet, which it looks up.
fn tenant(name: &str, nodes: u32) -> String {
    let cluster = cluster(nodes).replace("= var.subnet_id", "= data.azurerm_subnet.nodes.id");
    let cluster = cluster.replace("\"aks\"", &format!("\"{name}\""));
    format!("{cluster}data \"azurerm_subnet\" \"nodes\" {{\n{NAMES}\n}}\n")
}

/// A cluster of 2 nodes, whose project links a repository with `files` and has fetched it.
fn linking(files: &[(&str, &str)]) -> World {
    let world = World::with(&[("main.tf", &tenant("own", 2)), ("akslint.toml", LINK)]);
    world.publish("acme/network", "v1", files);
    world.fetch();
    world
}

/// `usable` and `required` of each subnet.
fn usage(world: &World) -> Vec<String> {
    rows(&world.check(), "subnets", "usable required")
}

fn problems(world: &World) -> Vec<String> {
    let mut findings = rows(&world.check(), "findings", "severity rule location");
    findings.retain(|it| !it.starts_with("note"));
    findings
}

#[test]
fn a_check_asks_for_a_link_then_for_a_fetch_and_is_then_decided() {
    let world = World::with(&[("main.tf", &tenant("own", 2))]);
    world.publish("acme/network", "v1", &[("main.tf", &subnet("10.1.0.0/24"))]);
    assert_has(&world.run("check -v").stdout, "[[repositories]]");
    world.project.write("akslint.toml", LINK);
    let help = rows(&world.check(), "undecided", "help");
    assert!(!help.is_empty() && help.iter().all(|it| it.starts_with("Run `akslint fetch`")));
    world.fetch();
    assert_eq!(usage(&world), ["251 93"]);
    assert_eq!(rows(&world.check(), "runs", "root"), ["."]);
    let undecided = rows(&world.check(), "undecided", "rule");
    assert!(
        !undecided.iter().any(|rule| rule.starts_with("subnet-c")),
        "{undecided:?}"
    );
    assert_has(
        &world.run("check").stderr,
        "example.com/acme/network was fetched",
    );
}

#[test]
fn a_link_that_is_not_fetched_keeps_a_check_from_passing() {
    let files = [
        ("main.tf", &*(tenant("own", 2) + &subnet("10.1.0.0/24"))),
        ("akslint.toml", LINK),
    ];
    let undecided = rows(&World::with(&files).check(), "undecided", "location reason");
    let reason = "akslint.toml:2 the linked repository example.com/acme/network is not fetched";
    assert!(undecided.iter().any(|it| it == reason), "{undecided:?}");
}

#[test]
fn ref_chooses_the_revision() {
    let world = linking(&[("main.tf", &subnet("10.1.0.0/24"))]);
    world.publish("acme/network", "v2", &[("main.tf", &subnet("10.1.0.0/23"))]);
    world.fetch();
    assert_eq!(usage(&world), ["507 93"]);
    world
        .project
        .write("akslint.toml", format!("{LINK}ref = \"v1\""));
    world.fetch();
    assert_eq!(usage(&world), ["251 93"]);
}

#[test]
fn its_pools_and_other_users_count() {
    let card = format!(
        "data \"azurerm_subnet\" \"nodes\" {{\n{NAMES}\n}}\n\
         resource \"azurerm_network_interface\" \"vm\" {{\n\
         ip_configuration {{ subnet_id = data.azurerm_subnet.nodes.id }}\n}}"
    );
    let network = subnet("10.1.0.0/24");
    let world = linking(&[
        ("net/main.tf", &network),
        ("aks/main.tf", &tenant("other", 6)),
        ("vm/main.tf", &card),
    ]);
    assert_eq!(usage(&world), [format!("251 {}", (2 + 6 + 1) * 31 + 1)]);
    let problems = problems(&world);
    assert!(
        matches!(&*problems, [one] if one.starts_with("error subnet-headroom main.tf:")),
        "{problems:?}"
    );
}

#[test]
fn its_pools_count_in_a_subnet_of_the_user() {
    let world = linking(&[("main.tf", &tenant("other", 9))]);
    world.project.write("main.tf", subnet("10.1.0.0/24"));
    assert_eq!(problems(&world), ["error subnet-capacity main.tf:5"]);
}

#[test]
fn it_supplies_the_cluster_of_a_pool() {
    let world = linking(&[("main.tf", &(tenant("shared", 2) + &subnet("10.1.0.0/24")))]);
    let pool = r#"
        data "azurerm_kubernetes_cluster" "shared" {
          name                = "shared"
          resource_group_name = "rg"
        }
        resource "azurerm_kubernetes_cluster_node_pool" "team" {
          name                  = "team"
          kubernetes_cluster_id = data.azurerm_kubernetes_cluster.shared.id
          node_count            = 3
        }"#;
    world.project.write("main.tf", pool);
    assert_eq!(
        rows(&world.check(), "pools", "name network_mode"),
        ["team node-subnet"]
    );
    assert_eq!(usage(&world), [format!("251 {}", (2 + 3 + 1) * 31)]);
}

#[test]
fn its_own_faults_are_not_reported() {
    let faulty = tenant("other", 1).replace("Standard_D4s_v5", "Standard_B1s");
    let elsewhere = (tenant("third", 50) + &subnet("10.2.0.0/28")).replace("\"vnet\"", "\"far\"");
    let world = linking(&[
        (
            "net/main.tf",
            &(subnet("10.1.0.0/24") + "# akslint-ignore: no-such-rule\n"),
        ),
        ("aks/main.tf", &faulty),
        ("far/main.tf", &elsewhere),
        ("broken/main.tf", "a = ="),
        ("stray.tfvars", "unknown = 1"),
        ("akslint.toml", "not = toml ="),
    ]);
    assert_eq!(problems(&world), [""; 0]);
    assert_eq!(usage(&world), ["251 124"]);
    let printed = world.run("check -v").stdout;
    for theirs in ["broken", "stray", "far", "B1s"] {
        assert!(!printed.contains(theirs), "{printed}");
    }
}

#[test]
fn what_it_leaves_unknown_is_said_to_be_there() {
    let other = tenant("other", 2);
    for (theirs, reason) in [
        (
            other.replace("{ default = 2 }", "{}"),
            "variable `nodes` has no value",
        ),
        (other.clone() + "a = =", "cannot be read in full"),
        (
            other.replace("var.nodes", "module.size.nodes") + &call("size", "./gone", ""),
            "module `size`",
        ),
    ] {
        let world = linking(&[
            ("net/main.tf", &subnet("10.1.0.0/24")),
            ("aks/main.tf", &theirs),
        ]);
        let report = world
            .run("check --format json --select subnet-capacity")
            .json();
        let undecided = rows(&report, "undecided", "location help reason").concat();
        assert_has(
            &undecided,
            "akslint.toml:2 null in the linked example.com/acme/network/aks/main.tf, ",
        );
        assert_has(&undecided, reason);
    }
}

#[test]
fn a_change_is_judged_with_it_and_it_is_no_part_of_the_change() {
    let world = linking(&[
        ("net/main.tf", &subnet("10.1.0.0/24")),
        ("aks/main.tf", &tenant("other", 2)),
    ]);
    for step in ["init -b main", "add -A", "commit -m base"] {
        world.project.git(step);
    }
    let compared = || world.run("check --base main --format json").json();
    assert_eq!(rows(&compared(), "findings", "rule"), [""; 0]);
    assert_eq!(rows(&compared(), "changes", "resource"), [""; 0]);
    world.project.write("main.tf", tenant("own", 7));
    let findings = rows(&compared(), "findings", "rule location");
    assert!(
        findings.contains(&"subnet-capacity main.tf:2".to_owned()),
        "{findings:?}"
    );
}

#[test]
fn a_remedy_is_tried_on_the_text_with_its_roots() {
    let world = linking(&[("net/main.tf", &subnet("10.1.0.0/24"))]);
    world.project.write("main.tf", tenant("own", 9));
    let remedies = &world.check()["findings"][0]["remedies"];
    let edits = remedies.as_array().unwrap().iter();
    let files: Vec<_> = edits.flat_map(|it| rows(it, "edits", "file")).collect();
    assert!(!files.is_empty(), "{remedies}");
    assert!(files.iter().all(|file| file == "main.tf"), "{files:?}");
    assert_eq!(world.run("fix --allow shrink").status, 0);
    assert_eq!(problems(&world), [""; 0]);
}

#[test]
fn the_modules_that_it_calls_are_fetched() {
    let world = World::with(&[("main.tf", &tenant("own", 2)), ("akslint.toml", LINK)]);
    let network = call("subnet", "git::https://example.com/acme/parts?ref=v1", "");
    world.publish("acme/network", "v1", &[("main.tf", &network)]);
    world.publish("acme/parts", "v1", &[("main.tf", &subnet("10.1.0.0/24"))]);
    assert_has(&world.fetch(), "Fetched 2 sources");
    assert_eq!(usage(&world), ["251 93"]);
}

#[test]
fn a_link_to_the_repository_itself_counts_nothing_twice() {
    let own = tenant("own", 2) + &subnet("10.1.0.0/24");
    let world = linking(&[("main.tf", &own)]);
    world.project.write("main.tf", own);
    world.project.git("init");
    world
        .project
        .git("remote add origin git@example.com:acme/network.git");
    assert_eq!(usage(&world), ["251 93"]);
}

#[test]
fn a_bad_entry_is_refused_at_its_line() {
    for (entry, line, cause) in [
        (
            "url = \"../network\"",
            2,
            "not the URL of a whole git repository",
        ),
        (
            "url = \"file:///srv/network\"",
            2,
            "not the URL of a whole git repository",
        ),
        (
            "url = \"https://me:s3cret@example.com/a//b\"",
            2,
            "not the URL of a whole",
        ),
        (
            "url = \"https://example.com/a\"\nref = \"--all\"",
            3,
            "not the name of a branch",
        ),
    ] {
        let config = format!("[[repositories]]\n{entry}");
        let outcome =
            World::with(&[("main.tf", &cluster(2)), ("akslint.toml", &config)]).run("check");
        assert_has(outcome.refusal(), &format!("akslint.toml:{line}"));
        assert_has(outcome.refusal(), cause);
        assert!(!outcome.stderr.contains("s3cret"));
    }
}
