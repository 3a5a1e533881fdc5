//! Registry modules, and archives on the web.

use std::process::Stdio;
use std::sync::mpsc;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::server::{Request, Server, response};
use super::*;

const PRIVATE: &str = "registry.example.com";
const PUBLIC: &str = "registry.terraform.io";

/// A tarball whose module, in `folder`, has `nodes`.
fn tarball(folder: &str, nodes: u32) -> Vec<u8> {
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    let (text, mut header) = (cluster(nodes), tar::Header::new_gnu());
    header.set_size(text.len() as u64);
    let path = format!("{folder}/main.tf");
    tar.append_data(&mut header, path, text.as_bytes()).unwrap();
    tar.into_inner().unwrap().finish().unwrap()
}

/// Each module has the releases 9.1.0, 9.2.0 and 10.0.0, in which its pool has 1, 2 and 3 nodes. Each
/// release says in another way where its files are.
fn registry(request: &Request) -> Vec<u8> {
    let get = |source: &str| response(204, Some(&format!("X-Terraform-Get: {source}")), "");
    let versions = ["9.1.0", "10.0.0", "9.2.0"].map(|it| serde_json::json!({"version": it}));
    let listing = serde_json::json!({"modules": [{"versions": versions}]});
    match request.path.splitn(6, '/').last().unwrap() {
        "versions" => response(200, None, listing.to_string()),
        "9.1.0/download" => get("./files.tar.gz"),
        "9.1.0/files.tar.gz" => response(200, None, tarball(".", 1)),
        "9.2.0/download" => response(200, None, r#"{"location": "/files//*?archive=tgz"}"#),
        "files" => response(200, None, tarball("aks-0a1b2c", 2)),
        "10.0.0/download" => get(&aks_at("v1")),
        _ => response(404, None, ""),
    }
}

/// A project that calls `module` of `host` at `version`. Terraform's settings, which also hold
/// `more`, say that the registry of that host is at `url`.
fn using(url: &str, host: &str, module: &str, version: &str, more: &str) -> World {
    let world = calling("v1");
    let version = format!("version = \"{version}\"");
    world.project.write(
        "main.tf",
        call("aks", &format!("{host}/{module}"), &version),
    );
    let settings =
        format!("host \"{host}\" {{\nservices = {{ \"modules.v1\" = \"{url}/v1/\" }}\n}}");
    world
        .home
        .write("terraformrc", format!("{settings}\n{more}"));
    world
}

fn private(server: &Server, version: &str, more: &str) -> World {
    using(&server.url, PRIVATE, "acme/aks/azurerm", version, more)
}

#[test]
fn the_newest_release_that_the_call_allows_is_fetched() {
    let server = Server::start(registry);
    for (version, nodes) in [("9.1.0", "1"), ("~> 9.0", "2"), (">= 9", "3")] {
        let world = private(&server, version, "");
        world.fetch();
        assert_eq!(world.nodes(), [nodes]);
    }
}

#[test]
fn a_release_is_downloaded_once_and_only_by_fetch() {
    let server = Server::start(registry);
    let world = private(&server, "~> 9.1.0", "");
    let exact = call(
        "aks",
        &format!("{PRIVATE}/acme/aks/azurerm"),
        "version = \"9.1.0\"",
    );
    world.project.write("other/main.tf", exact);
    world.check();
    assert!(server.requests().is_empty());
    world.fetch();
    assert_has(
        &world.fetch(),
        "unchanged registry.example.com/acme/aks/azurerm@~>9.1.0, now 9.1.0",
    );
    let requests = server.requests();
    assert_eq!(
        requests
            .iter()
            .filter(|it| it.path.contains("files"))
            .count(),
        1
    );
    assert_eq!(world.nodes(), ["1", "1"]);
    world.run("capacity");
    assert_eq!(server.requests().len(), requests.len());
}

#[test]
fn a_token_goes_to_the_registry_and_nowhere_else() {
    let server = Server::start(|request| match request.authorization.as_deref() {
        Some("Bearer s3cret") => registry(request),
        None if request.path.contains("files") => registry(request),
        _ => response(401, None, ""),
    });
    let credentials = |token| format!("credentials \"{PRIVATE}\" {{ token = \"{token}\" }}");
    let world = private(&server, "9.1.0", &credentials("s3cret"));
    world.fetch();
    assert_eq!(server.requests().last().unwrap().authorization, None);
    assert!(
        !fs::read_to_string(&world.packs()[0])
            .unwrap()
            .contains("s3cret")
    );

    let anonymous = private(&server, "9.1.0", "").run("fetch");
    assert_has(&anonymous.stderr, "run `terraform login`");
    let world = private(&server, "9.1.0", &credentials("expired"));
    assert_has(&world.run("fetch").stderr, "refuses the credentials");
    let mut fetch = world.command("fetch");
    let outcome = Outcome::of(fetch.env("TF_TOKEN_registry_example_com", "s3cret"));
    assert_eq!((outcome.status, world.nodes()), (0, vec!["1".to_owned()]));
}

#[test]
fn each_failure_of_a_registry_has_its_cause() {
    let fixed = |status, body: &'static str| Server::start(move |_| response(status, None, body));
    for (server, cause) in [
        (
            Server::start(registry),
            "none of its 3 releases has such a version",
        ),
        (fixed(404, ""), "has no such module"),
        (fixed(503, ""), "answers with status 503"),
        (
            fixed(200, "<html>"),
            "does not answer as a module registry does",
        ),
        (Server::start(|_| Vec::new()), "cannot reach 127.0.0.1"),
    ] {
        let outcome = private(&server, "4.0.0", "").run("fetch");
        assert_has(
            &outcome.stderr,
            "cannot fetch registry.example.com/acme/aks/azurerm@4.0.0: ",
        );
        assert_has(&outcome.stderr, cause);
    }
}

#[test]
fn a_registry_cannot_point_at_a_local_folder() {
    let server = Server::start(|request| match request.path.rsplit('/').next() {
        Some("download") => response(204, Some("X-Terraform-Get: git::file:///srv/aks"), ""),
        _ => registry(request),
    });
    let outcome = private(&server, "9.1.0", "").run("fetch");
    assert_has(
        &outcome.stderr,
        "its server points at a source that is refused",
    );
}

#[test]
fn what_is_fetched_is_read_ahead_of_a_stub() {
    let server = Server::start(registry);
    let world = using(&server.url, PUBLIC, "Azure/aks/azurerm", "9.1.0", "");
    assert_eq!(world.fetch(), "Nothing new to fetch\n");
    assert_eq!(world.nodes(), ["2"]);

    // The stub lacks this output.
    let pool = "resource \"azurerm_kubernetes_cluster_node_pool\" \"user\" {\nname = \"user\"\n\
        node_count = 7\nkubernetes_cluster_id = module.aks.cluster_id\n}";
    world.project.write("pool.tf", pool);
    assert_has(&world.fetch(), "fetched azure/aks/azurerm@9.1.0");
    assert_eq!(world.nodes(), ["7", "1"]);
}

#[test]
fn the_tags_on_github_stand_in_for_the_public_registry_if_that_is_out_of_reach() {
    let silent = Server::start(|_| Vec::new());
    let world = using(&silent.url, PUBLIC, "acme/aks/azurerm", "~> 1.0", "");
    for (tag, nodes) in [("v1.0.0", 4), ("v1.1.0", 5), ("v2.0.0", 6)] {
        world.publish(
            "acme/terraform-azurerm-aks",
            tag,
            &[("main.tf", &cluster(nodes))],
        );
    }
    assert_has(&world.fetch(), "now 1.1.0");
    assert_eq!(world.nodes(), ["5"]);
}

#[test]
fn an_archive_is_fetched_with_the_credentials_in_its_url() {
    let server =
        Server::start(
            |request| match (&*request.path, request.authorization.as_deref()) {
                ("/aks?terraform-get=1", _) => response(
                    200,
                    None,
                    r#"<meta name="terraform-get" content="./aks.tgz//aks" />"#,
                ),
                // `me:p@ss`
                ("/aks.tgz", Some("Basic bWU6cEBzcw==")) => response(200, None, tarball("aks", 4)),
                _ => response(401, None, ""),
            },
        );
    let source = server.url.replace("//", "//me:p%40ss@") + "/aks";
    let world = World::with(&[("main.tf", &call("aks", &source, ""))]);
    assert!(!world.fetch().contains("me:"));
    assert_eq!(world.nodes(), ["4"]);
}

#[test]
fn a_fetch_that_is_killed_leaves_no_entry() {
    let ((started, has_started), (kill, is_killed)) = (mpsc::channel(), mpsc::channel::<()>());
    let server = Server::start(move |_| {
        started.send(()).ok();
        is_killed.recv().ok();
        response(200, None, tarball(".", 4))
    });
    let source = format!("{}/aks-1.0.tgz", server.url);
    let world = World::with(&[("main.tf", &call("aks", &source, ""))]);
    let mut fetch = world
        .command("fetch")
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    has_started.recv().unwrap();
    fetch.kill().unwrap();
    fetch.wait().unwrap();
    drop(kill);
    assert!(world.packs().is_empty());
    world.fetch();
    assert_eq!(world.nodes(), ["4"]);
}
