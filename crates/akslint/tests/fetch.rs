//! `akslint fetch`, and the checks that read its cache. No test leaves this machine: git is pointed
//! at local repositories, and the registry is on loopback.

#[cfg(unix)]
mod action;
mod cache;
mod git;
mod links;
mod registry;
mod server;
mod terragrunt_cache;
#[cfg(unix)]
mod untrusted;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::support::{Outcome, Project, rows};

/// A user's project, the git host `example.com`, and a home folder with the cache.
struct World {
    project: Project,
    host: Project,
    home: Project,
}

impl World {
    fn with(files: &[(&str, &str)]) -> Self {
        let host = Project::with(&[]);
        let folder = host.path().display().to_string().replace('\\', "/");
        let settings = format!(
            "[url \"file://{folder}/\"]\ninsteadOf = https://example.com/\n\
             insteadOf = git@example.com:\ninsteadOf = https://github.com/\n"
        );
        Self {
            project: Project::with(files),
            host,
            home: Project::with(&[(".gitconfig", &settings)]),
        }
    }

    /// Commits `files` to the branch `main` of the host's `repository`, and tags the commit. Returns
    /// its id.
    fn publish(&self, repository: &str, tag: &str, files: &[(&str, &str)]) -> String {
        for (path, contents) in files {
            self.host.write(format!("{repository}/{path}"), contents);
        }
        let git = |arguments: &str| self.host.git(&format!("-C {repository} {arguments}"));
        git("init -b main");
        git("add -A");
        git(&format!("commit -m {tag}"));
        git(&format!("tag {tag}"));
        git("rev-parse HEAD")
    }

    fn cache(&self) -> PathBuf {
        self.home.path().join("cache")
    }

    /// The files of the cache that hold packages.
    fn packs(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.cache().join("v1")).into_iter().flatten();
        let paths = entries.map(|entry| entry.unwrap().path());
        paths
            .filter(|it| it.extension().is_some_and(|it| it == "pack"))
            .collect()
    }

    /// The binary, with `arguments` that are separated by spaces.
    fn command(&self, arguments: &str) -> Command {
        let mut command = self.project.command();
        self.isolate(command.args(arguments.split(' ')));
        command
    }

    fn isolate(&self, command: &mut Command) {
        command
            .env("HOME", self.home.path())
            .env("TF_CLI_CONFIG_FILE", self.home.path().join("terraformrc"))
            .env("AKSLINT_CACHE_DIR", self.cache())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_ALLOW_PROTOCOL", "file");
    }

    fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// What a fetch prints. It must succeed.
    #[track_caller]
    fn fetch(&self) -> String {
        let outcome = self.run("fetch");
        assert_eq!((outcome.status, &*outcome.stderr), (0, ""));
        outcome.stdout
    }

    fn check(&self) -> Value {
        self.run("check --format json").json()
    }

    /// The size of each pool that a check finds.
    fn nodes(&self) -> Vec<String> {
        rows(&self.check(), "pools", "max_nodes")
    }
}

/// A module with a cluster that has `nodes` unless it is told otherwise. Each takes 31 addresses.
fn cluster(nodes: u32) -> String {
    crate::linked::cluster("var.subnet_id").replace("default = 2", &format!("default = {nodes}"))
}

/// A call with its header on line 1, its source on line 2, and `rest` from line 3.
fn call(name: &str, source: &str, rest: &str) -> String {
    format!("module \"{name}\" {{\nsource = \"{source}\"\n{rest}\n}}\n")
}

/// The source of the module `aks` in `acme/modules`, at `reference`.
fn aks_at(reference: &str) -> String {
    format!("git::https://example.com/acme/modules//aks?ref={reference}")
}

/// A project that calls that module at `reference`. At `v1`, its cluster has 3 nodes.
fn calling(reference: &str) -> World {
    let world = World::with(&[("main.tf", &call("aks", &aks_at(reference), ""))]);
    world.publish("acme/modules", "v1", &[("aks/main.tf", &cluster(3))]);
    world
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
