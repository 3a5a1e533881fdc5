//! Sources come from pull requests.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use super::server::{Server, response};
use super::*;

fn write_script(project: &Project, path: &str, body: &str) -> PathBuf {
    project.write(path, format!("#!/bin/sh\n{body}\n"));
    let path = project.path().join(path);
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path
}

fn holds(folder: &Path, text: &str) -> bool {
    let mut entries = walkdir::WalkDir::new(folder)
        .into_iter()
        .map(Result::unwrap);
    entries.any(|entry| {
        let contents = fs::read(entry.path()).unwrap_or_default();
        format!("{entry:?}{}", String::from_utf8_lossy(&contents)).contains(text)
    })
}

#[test]
fn options_transports_and_local_folders_never_reach_git() {
    let world = calling("v1");
    let local = world.host.path().join("acme/modules");
    let marker = world.home.path().join("ran");
    write_script(&world.home, "bin/git", &format!(": > {}", marker.display()));
    for source in [
        format!("git::file://{}//aks", local.display()),
        format!("git::{}//aks", local.display()),
        "git::ext::true".to_owned(),
        "git::--upload-pack=true".to_owned(),
        "git::ssh://-oBatchMode=no/aks".to_owned(),
        aks_at("--upload-pack=true"),
    ] {
        world.project.write("main.tf", call("aks", &source, ""));
        assert!(
            !world.run("check -v").stdout.contains("akslint fetch"),
            "{source}"
        );
        let outcome = Outcome::of(
            world
                .command("fetch")
                .env("PATH", world.home.path().join("bin")),
        );
        assert_has(&outcome.stderr, "error: cannot fetch ");
        assert!(!marker.exists(), "{source}");
    }
}

#[test]
fn a_package_cannot_make_a_check_read_a_local_folder() {
    let world = calling("v1");
    world.home.write("aks/main.tf", cluster(77));
    let outside = world.home.path().join("aks");
    let climb = format!("../../../../../../..{}", outside.display());
    let modules = world.host.path().join("acme/modules");
    symlink(&outside, modules.join("absolute")).unwrap();
    symlink(&climb, modules.join("relative")).unwrap();
    symlink("aks", modules.join("alias")).unwrap();
    let reader = format!("nodes = length(file(\"{}/main.tf\"))", outside.display());
    let files = [
        ("caller/main.tf", &*call("aks", &climb, "")),
        ("reader/main.tf", &call("aks", "../aks", &reader)),
    ];
    world.publish("acme/modules", "v2", &files);
    for (folder, nodes) in [
        ("alias", &["3"][..]),
        ("absolute", &[]),
        ("relative", &[]),
        ("caller", &[]),
        (&climb, &[]),
        ("reader", &["null"]),
    ] {
        let source = format!("git::https://example.com/acme/modules//{folder}?ref=v2");
        world.project.write("main.tf", call("aks", &source, ""));
        world.fetch();
        assert_eq!(world.nodes(), nodes, "{folder}");
    }
    assert_eq!(world.packs().len(), 1);
}

#[test]
fn no_hook_or_filter_is_run() {
    let world = calling("v2");
    world.publish("acme/modules", "v2", &[(".gitattributes", "* filter=mark")]);
    let marker = world.home.path().join("ran");
    let touch = format!("touch {}", marker.display());
    for hook in ["post-checkout", "reference-transaction"] {
        write_script(&world.home, &format!("hooks/{hook}"), &touch);
    }
    let hooks = world.home.path().join("hooks");
    let settings = format!(
        "[core]\nhooksPath = {}\n[filter \"mark\"]\nsmudge = {touch}\n",
        hooks.display()
    );
    world.home.write(".config/git/config", settings);
    world.fetch();
    assert_eq!(world.nodes(), ["3"]);
    assert!(!marker.exists());
}

#[test]
fn credentials_are_neither_printed_nor_stored() {
    let world = calling("v1");
    let server = Server::start(|_| response(403, None, ""));
    let rewrite = format!(
        "[url \"file://{}/\"]\ninsteadOf = https://me:s3cret@example.com/\n",
        world.host.path().display()
    );
    world.home.write(".config/git/config", rewrite);
    let refusing = server.url.replace("//", "//me:s3cret@");
    let sources = [
        "git::https://me:s3cret@example.com/acme/modules//aks?ref=main&sshkey=s3cret".to_owned(),
        format!("git::{refusing}/aks"),
        format!("{refusing}/aks.zip?sig=s3cret"),
        format!("hg::{refusing}/aks"),
    ];
    let calls = sources
        .iter()
        .enumerate()
        .map(|(index, it)| call(&format!("aks_{index}"), it, ""));
    world.project.write("main.tf", calls.collect::<String>());
    let fetch = Outcome::of(
        world
            .command("fetch")
            .env("GIT_ALLOW_PROTOCOL", "file:http"),
    );
    assert_has(&fetch.stdout, "Fetched 1 source; 3 failed");
    for outcome in [
        fetch,
        world.run("check -v"),
        world.run("check --format json"),
    ] {
        assert!(!format!("{outcome:?}").contains("s3cret"), "{outcome:?}");
    }
    assert!(!holds(&world.cache(), "s3cret"));
}

#[test]
fn without_a_terminal_nothing_asks_for_a_password() {
    let server = Server::start(|_| response(401, Some("WWW-Authenticate: Basic realm=\"a\""), ""));
    let main = call("aks", &format!("git::{}/aks", server.url), "")
        + &call("other", "git::ssh://git@127.0.0.1/aks", "");
    let world = World::with(&[("main.tf", &main)]);
    let report = "echo \"askpass: $SSH_ASKPASS_REQUIRE $SSH_ASKPASS\" >&2; exit 1";
    let mut fetch = world.command("fetch");
    fetch.env("GIT_SSH_COMMAND", write_script(&world.home, "ssh", report));
    let outcome = Outcome::of(fetch.env("GIT_ALLOW_PROTOCOL", "http:ssh"));
    assert_has(&outcome.stderr, "terminal prompts disabled");
    assert_has(&outcome.stderr, "askpass: force false");
}
