//! Hostile input ends in a result, or in a refusal that names the limit.

use akslint::{Error, Report, Severity};

use crate::support::Project;

/// A cluster with `nodes` as its node count.
fn cluster(nodes: &str) -> String {
    format!(
        r#"resource "azurerm_kubernetes_cluster" "main" {{
          default_node_pool {{
            name       = "system"
            vm_size    = "Standard_D4s_v5"
            node_count = {nodes}
          }}
        }}
        "#
    )
}

/// A chain of `length` locals, and a cluster with `nodes`. Each local is `step`, in which `@` stands
/// for the local before it.
fn chain(first: &str, step: &str, length: usize, nodes: &str) -> String {
    let link = |n: usize| {
        format!(
            "l{} = {}\n",
            n + 1,
            step.replace('@', &format!("local.l{n}"))
        )
    };
    let links: String = (0..length).map(link).collect();
    let nodes = nodes.replace('@', &format!("local.l{length}"));
    format!("locals {{\nl0 = {first}\n{links}}}\n{}", cluster(&nodes))
}

fn check(main: &str) -> Result<Report, Error> {
    akslint::check_files([("main.tf", main)])
}

#[track_caller]
fn assert_refused(result: Result<Report, Error>, limit: &str) {
    let report = result.unwrap();
    let [finding] = &report.findings[..] else {
        panic!("{:#?}", report.findings);
    };
    assert_eq!(
        (&*finding.rule, finding.severity),
        ("syntax", Severity::Error)
    );
    assert!(finding.message.contains(limit), "{}", finding.message);
}

#[test]
fn deep_nesting_is_refused() {
    for (open, close) in [
        ("(", ")"),
        ("[", "]"),
        ("\"${", "}\""),
        ("-", ""),
        ("{a=", "}"),
    ] {
        let nested = format!("{}1{}", open.repeat(10_000), close.repeat(10_000));
        assert_refused(check(&cluster(&nested)), "64 levels of nesting");
    }
    assert_refused(check(&"a {\n".repeat(10_000)), "64 levels of nesting");
    let json = akslint::check_files([("main.tf.json", "[".repeat(10_000))]);
    assert_refused(json, "512 levels of nesting");
}

#[test]
fn a_long_chain_of_locals_is_followed_and_an_absurd_one_refused() {
    let report = check(&chain("0", "@ + 1", 900, "@")).unwrap();
    assert_eq!(report.pools[0].max_nodes, Some(900));
    assert_refused(check(&chain("0", "@ + 1", 3_000, "@")), "5000 nested");
}

#[test]
fn a_cycle_is_an_unknown() {
    let report = check(&chain("local.l2", "@", 2, "@")).unwrap();
    assert_eq!(report.pools[0].max_nodes, None);
    assert!(report.undecided[0].reason.contains("depends on itself"));
}

#[test]
fn a_module_that_calls_itself_is_refused() {
    let calls = "module \"a\" { source = \"./\" }\nmodule \"b\" { source = \"./\" }\n";
    assert_refused(
        check(&format!("{calls}{}", cluster("1"))),
        "32 nested modules",
    );
}

#[test]
fn values_that_double_are_refused() {
    for (first, step) in [
        ("\"aa\"", "\"${@}${@}\""),
        ("[1]", "[@, @]"),
        ("99", "@ * @"),
    ] {
        assert_refused(check(&chain(first, step, 100, "[@][0]")), "size of a value");
    }
}

#[test]
fn huge_products_numbers_and_counts_are_refused() {
    for (nodes, limit) in [
        (
            "setproduct(range(999), range(999), range(999))",
            "size of a value",
        ),
        ("format(\"%999999999d\", 1)", "size of a value"),
        ("1e999999999", "3 digits in an exponent"),
        (
            "[for n in range(999) : format(\"%9999999s\", n) == \"\"]",
            "evaluation steps",
        ),
        (
            "[for a in range(999) : [for b in range(999) : fileexists(b)]]",
            "evaluation steps",
        ),
    ] {
        assert_refused(check(&cluster(nodes)), limit);
    }
    let counted = cluster("1").replacen('{', "{\ncount = 1e12", 1);
    assert_refused(check(&counted), "100000 instances");
}

#[test]
fn var_files_cannot_multiply_a_costly_root() {
    let costly = cluster("var.a + length([for n in range(60) : format(\"%999999s\", n) == \"\"])");
    let main = (
        "main.tf".to_owned(),
        format!("variable \"a\" {{}}\n{costly}"),
    );
    let environments = (0..500).map(|n| (format!("{n}.tfvars"), "a = 1".to_owned()));
    assert_refused(
        akslint::check_files(environments.chain([main])),
        "the runs of this root together",
    );
}

#[test]
fn text_longer_than_any_name_is_unknown() {
    let main = cluster("3").replace("\"Standard_D4s_v5\"", "format(\"%99999s\", 1)");
    let report = check(&main).unwrap();
    assert_eq!(report.pools[0].vm_size, None);
    assert!(report.undecided[0].reason.contains("longer than Azure"));
}

#[test]
fn a_yaml_alias_bomb_is_refused() {
    let level = |n: usize| format!("a{0}: &a{0} [{1}]\n", n + 1, format!("*a{n},").repeat(9));
    let bomb = format!("a0: &a0 [x]\n{}", (0..30).map(level).collect::<String>());
    let main = cluster("yamldecode(file(\"bomb.yaml\"))");
    let result = akslint::check_files([("main.tf", main), ("bomb.yaml", bomb)]);
    assert_refused(result, "size of a value");
}

#[test]
fn a_huge_file_is_refused() {
    assert_refused(check(&"#".repeat(17 << 20)), "16 MiB for a file");
}

#[test]
fn a_binary_file_is_a_finding_and_the_rest_is_checked() {
    let files = [
        ("a.tf", vec![0xff, 0, 0x80, 1]),
        ("b.tf", cluster("2000").into_bytes()),
    ];
    let report = akslint::check_files(files).unwrap();
    let found = |rule, file| {
        report
            .findings
            .iter()
            .any(|it| it.rule == rule && it.location.path() == file)
    };
    assert!(found("syntax", "a.tf") && found("pool-node-limit", "b.tf"));
}

#[test]
fn a_very_long_line_is_quoted_in_part() {
    let main = cluster(&format!("/*{}*/ 2000", "é".repeat(100_000)));
    let outcome = Project::with(&[("main.tf", &main)]).run(&[]);
    assert_eq!(outcome.status, 1);
    assert!(outcome.stdout.contains("*/ 2000") && outcome.stdout.len() < 5_000);
}

#[cfg(unix)]
mod on_disk {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn symlink_loops_end() {
        let project = Project::with(&[("a/main.tf", &cluster("3"))]);
        symlink("..", project.path().join("a/up")).unwrap();
        symlink("loop.tf", project.path().join("a/loop.tf")).unwrap();
        let report = project.run(&["--format", "json"]).json();
        assert_eq!(report["pools"].as_array().unwrap().len(), 1);
        assert_eq!(report["undecided"][0]["resource"], "a/loop.tf");
    }

    #[test]
    fn nothing_outside_the_repository_is_read() {
        let project = Project::with(&[("count", "3"), ("module/main.tf", &cluster("3"))]);
        for (index, source) in ["file(\"../count\")", "file(\"link\")"].iter().enumerate() {
            project.write(
                format!("repository/{index}.tf"),
                cluster(source).replace("main", &format!("c{index}")),
            );
        }
        project.write(
            "repository/call.tf",
            "module \"aks\" { source = \"../module\" }",
        );
        let repository = project.path().join("repository");
        symlink("../count", repository.join("link")).unwrap();
        let report = akslint::Checker::in_directory(repository).check().unwrap();
        let nodes: Vec<_> = report.pools.iter().map(|pool| pool.max_nodes).collect();
        assert_eq!(nodes, [None, None]);
        assert!(
            report
                .undecided
                .iter()
                .all(|it| it.reason.contains("outside the repository"))
        );
    }

    /// The file is a socket, since permissions would not stop the tests when they run as root.
    #[test]
    fn an_unreadable_file_is_named() {
        let project = Project::with(&[("main.tf", &cluster("3"))]);
        std::os::unix::net::UnixListener::bind(project.path().join("odd.tf")).unwrap();
        let outcome = project.run(&[]);
        assert_eq!(outcome.status, 2);
        assert!(
            outcome
                .stderr
                .contains("cannot read odd.tf: it is not a regular file")
        );
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn little_address_space_means_fewer_threads() {
    let within = |mib: u32| {
        let mut shell = std::process::Command::new("sh");
        let script = format!("ulimit -v {} && exec \"$0\" --format compact", mib << 10);
        shell
            .args(["-c", &script, env!("CARGO_BIN_EXE_akslint")])
            .current_dir(crate::support::fixture("sample"))
            .env("RAYON_NUM_THREADS", "8");
        crate::support::Outcome::of(&mut shell)
    };
    // 1,200 MiB holds the allocator's default reserve, but no thread beside it.
    for mib in [500, 650, 1_200, 2_200, 3_200] {
        let outcome = within(mib);
        assert!(outcome.stdout.contains("subnet-capacity"), "{outcome:?}");
    }
    assert!(within(200).refusal().contains("too little address space"));
}
