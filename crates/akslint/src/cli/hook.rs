//! `--hook`: asks git about the commit what pre-commit does not tell a hook.

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::Command;
use std::{env, io};

/// The names that the default branch may have, the most reliable first.
const DEFAULT_BRANCHES: [&str; 5] = [
    "origin/HEAD",
    "origin/main",
    "origin/master",
    "main",
    "master",
];

/// Why git did not answer.
#[derive(Debug, thiserror::Error)]
pub(crate) enum HookError {
    #[error("--hook needs git, to find deleted files, but cannot run it: {0}")]
    CannotRun(#[from] io::Error),
    #[error(
        "--hook needs a git repository, to find deleted files, and this folder is in none; \
         leave --hook out"
    )]
    NoRepository,
    /// Git exited with an error, and this is its stderr on one line.
    #[error("--hook cannot find the deleted files; git says: {0}")]
    Failed(String),
}

/// The files that are staged for deletion, or that the commits being pushed delete. A file that
/// moved counts under its old name.
pub(crate) fn deleted_files() -> Result<Vec<PathBuf>, HookError> {
    let pushed = env::var("PRE_COMMIT_FROM_REF")
        .and_then(|from| env::var("PRE_COMMIT_TO_REF").map(|to| (from, to)));
    let listing = match pushed {
        // `from...to` fails if they share no history. Like pre-commit, fall back to `from..to`.
        Ok((from, to)) => deletions(&["--end-of-options", &format!("{from}...{to}")])
            .or_else(|_| deletions(&["--end-of-options", &format!("{from}..{to}")])),
        Err(_) => deletions(&["--cached"]),
    };
    // Without a repository that it will read, `git diff` blames its arguments. `rev-parse` gives
    // the real cause.
    let listing =
        listing.map_err(|error| git(&["rev-parse", "--git-dir"]).err().unwrap_or(error))?;
    let files = listing.split_terminator('\0').map(PathBuf::from);
    // After `git rm --cached` the file is still there to be read, so nothing has changed.
    Ok(files.filter(|file| !file.exists()).collect())
}

/// The revision to compare with, when `--base` is `given` and the hook is passed `files`. It is
/// `None` for the first commit.
///
/// `HEAD` stands for the state before the work that is checked. That is HEAD itself only until the
/// work is committed.
pub(crate) fn base(given: String, files: &[PathBuf]) -> Option<String> {
    let head = git(&["rev-parse", "--verify", "--quiet", "HEAD"]);
    if matches!(head, Err(HookError::Failed(stderr)) if stderr.is_empty()) {
        return None;
    }
    if !matches!(&*given, "HEAD" | "@") {
        return Some(given);
    }
    match variable("PRE_COMMIT_FROM_REF") {
        Some(from) => Some(from),
        None if is_committed(files) => start_of_branch(),
        None => Some(given),
    }
}

/// Whether pre-commit passes a file that is as HEAD has it, which is how `--all-files` shows.
fn is_committed(files: &[PathBuf]) -> bool {
    let files: Vec<_> = files
        .iter()
        .filter(|path| path.is_file())
        .filter_map(|path| path.to_str())
        .collect();
    // git sets this for the hooks of a commit that it is making.
    let is_committing = variable("GIT_INDEX_FILE").is_some();
    if files.is_empty() || is_committing || variable("PRE_COMMIT").is_none() {
        return false;
    }
    let list = |command: &[&str]| {
        git(&[&["--literal-pathspecs"], command, &["-z", "--"], &files].concat())
    };
    let (Ok(tracked), Ok(changed)) = (
        list(&["ls-files"]),
        list(&["diff", "HEAD", "--name-only", "--relative"]),
    ) else {
        return false;
    };
    let changed: HashSet<_> = changed.split_terminator('\0').collect();
    tracked
        .split_terminator('\0')
        .any(|file| !changed.contains(file))
}

/// The branch that HEAD is to be merged into. On that branch itself, it is the commit before HEAD.
fn start_of_branch() -> Option<String> {
    let branch = |name| {
        Some(format!(
            "origin/{}",
            variable(name)?.trim_start_matches("refs/heads/")
        ))
    };
    let of_pull_request = variable("CI_MERGE_REQUEST_DIFF_BASE_SHA")
        .or_else(|| branch("GITHUB_BASE_REF"))
        .or_else(|| branch("SYSTEM_PULLREQUEST_TARGETBRANCH"));
    let exists = |name: &&str| git(&["rev-parse", "--verify", "--quiet", name]).is_ok();
    let lacks_head = |name: &&str| git(&["merge-base", "--is-ancestor", "HEAD", name]).is_err();
    // A shallow clone hides the parent. The check then fails, and says how to fetch it.
    let is_shallow =
        || git(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|it| it.trim() == "true");
    of_pull_request.or_else(|| {
        let default = DEFAULT_BRANCHES.into_iter().find(exists).filter(lacks_head);
        let parent = || Some("HEAD^").filter(|parent| exists(parent) || is_shallow());
        default.or_else(parent).map(str::to_owned)
    })
}

/// GitHub Actions leaves a variable empty where it does not apply.
fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The deleted paths of `git diff RANGE`, separated by NULs.
fn deletions(range: &[&str]) -> Result<String, HookError> {
    let diff = ["diff", "--name-only", "--relative", "-z"];
    let only_deleted = ["--no-renames", "--diff-filter=D"];
    git(&[&diff[..], &only_deleted, range, &["--"]].concat())
}

/// Runs git, and returns its stdout. Git must inherit the hook's environment: during
/// `git commit --all`, `GIT_INDEX_FILE` names a temporary index.
fn git(arguments: &[&str]) -> Result<String, HookError> {
    let mut git = Command::new("git");
    let output = git.args(arguments).env("LC_ALL", "C").output()?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    if stderr.starts_with("fatal: not a git repository (or any") {
        return Err(HookError::NoRepository);
    }
    let words: Vec<_> = stderr.split_whitespace().collect();
    Err(HookError::Failed(words.join(" ")))
}
