//! Written against release 0.1.0 (commit 3dad76d). NEVER EDIT: if this fails, a user breaks too.
//!
//! A program, a configuration and ignore comments, as a user of that release may have them. The
//! tests assert on meaning. They leave room for other wording, new rules, new undecided checks and
//! new JSON keys.

mod command_line;
mod ignore_comments;
mod json_keys;
mod library;
mod model_in_code;
mod signatures;
mod stored_config;

use std::path::Path;
use std::process::Command;

use akslint::{Report, Severity};
use tempfile::TempDir;

/// A scratch copy of `files/{name}`.
///
/// In `shop`, a node takes 31 of a subnet's 251 addresses, and an upgrade adds one node. The 3 nodes
/// of `dev` need 124 addresses, and the 10 of `prod` need 341.
fn project(name: &str) -> TempDir {
    crate::scratch_copy(&format!("v0_1_0/files/{name}"))
}

/// Makes `folder` a git repository with one commit.
fn commit_all(folder: &Path) {
    for arguments in ["init", "add --all", "commit --message base"] {
        let mut git = Command::new("git");
        git.current_dir(folder)
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        assert!(
            git.args(arguments.split(' '))
                .output()
                .unwrap()
                .status
                .success(),
            "git {arguments}"
        );
    }
}

/// The severity of the first finding of `rule`, if there is one.
fn severity_of(report: &Report, rule: &str) -> Option<Severity> {
    report
        .findings
        .iter()
        .find(|finding| finding.rule == rule)
        .map(|finding| finding.severity)
}
