//! Where the cache is, what it keeps, and that it stays whole.

use std::process::Stdio;

use akslint::Checker;

use super::*;

#[test]
fn a_source_is_stored_once_and_a_pinned_one_is_fetched_once() {
    let world = calling("v1");
    let other = call(
        "aks",
        "git@example.com:acme/modules//aks?ref=v1&depth=1",
        "",
    );
    world.project.write("other/main.tf", other);
    world.fetch();
    assert_eq!(world.packs().len(), 1);
    fs::remove_dir_all(world.host.path().join("acme")).unwrap();
    assert_eq!(world.fetch(), "Nothing new to fetch\n");
    assert_eq!(world.nodes(), ["3", "3"]);
    assert_eq!(world.run("check").stderr, "");
}

#[test]
fn a_branch_is_renewed_by_a_fetch_and_by_nothing_else() {
    let world = calling("main");
    world.fetch();
    assert_has(&world.fetch(), "unchanged example.com/acme/modules@main");
    let commit = world.publish("acme/modules", "v2", &[("aks/main.tf", &cluster(4))]);
    assert_eq!(world.nodes(), ["3"]);
    assert_has(&world.fetch(), &format!("modules@main, now {commit:.12}"));
    assert_eq!(world.nodes(), ["4"]);
}

#[test]
fn the_age_of_a_copy_of_a_branch_is_told() {
    let world = calling("main");
    world.fetch();
    let pack = &world.packs()[0];
    let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let then = format!("\"fetched\":{}", now - 3 * 86_400 - 60);
    let time = regex::Regex::new(r#""fetched":\d+"#).unwrap();
    fs::write(
        pack,
        &*time.replace(&fs::read_to_string(pack).unwrap(), then),
    )
    .unwrap();
    for command in ["check", "capacity"] {
        assert_has(
            &world.run(command).stderr,
            "modules@main was fetched 3 days ago",
        );
    }

    fs::remove_dir_all(world.host.path().join("acme")).unwrap();
    assert_has(
        &world.run("fetch").stderr,
        "the copy that was fetched 3 days ago",
    );
    assert_eq!(world.nodes(), ["3"]);
}

#[test]
fn fetches_at_once_download_a_source_once() {
    let world = calling("v1");
    let start = |_| {
        world
            .command("fetch")
            .stdout(Stdio::piped())
            .spawn()
            .unwrap()
    };
    let fetches: Vec<_> = (0..4).map(start).collect();
    let downloads = fetches.into_iter().filter_map(|fetch| {
        let output = fetch.wait_with_output().unwrap();
        assert!(output.status.success());
        output.stdout.starts_with(b"fetched").then_some(())
    });
    assert_eq!(downloads.count(), 1);
    assert_eq!(world.nodes(), ["3"]);
}

#[test]
fn a_damaged_entry_counts_as_missing() {
    let world = calling("v1");
    world.fetch();
    let pack = &world.packs()[0];
    let bytes = fs::read(pack).unwrap();
    fs::write(pack, &bytes[..bytes.len() - 1]).unwrap();
    assert_eq!(
        rows(&world.check(), "undecided", "rule"),
        ["cluster-not-checked"]
    );
    world.fetch();
    assert_eq!(world.nodes(), ["3"]);
}

#[test]
#[cfg(target_os = "linux")]
fn by_default_it_is_in_the_cache_folder_of_the_platform() {
    let world = calling("v1");
    let mut fetch = world.command("fetch");
    Outcome::of(fetch.env_remove("AKSLINT_CACHE_DIR"));
    assert!(world.home.path().join(".cache/akslint/v1").exists());
    Outcome::of(fetch.env("XDG_CACHE_HOME", world.home.path().join("xdg")));
    assert!(world.home.path().join("xdg/akslint/v1").exists());
}

#[test]
fn a_cache_that_cannot_be_written_is_named() {
    let world = calling("v1");
    world.home.write("cache", "a file");
    assert_has(
        &world.run("fetch").stderr,
        "set AKSLINT_CACHE_DIR to another folder",
    );
}

#[test]
fn the_library_reads_only_the_cache_that_it_is_given() {
    let world = calling("v1");
    world.fetch();
    let checker = || Checker::new().path(world.project.path());
    assert!(checker().check().unwrap().pools.is_empty());
    let report = checker().cache_dir(world.cache()).check().unwrap();
    assert_eq!(report.pools[0].max_nodes, Some(3));
}
