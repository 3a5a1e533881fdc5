//! `--hook`: asks git about the commit what pre-commit does not tell a hook.

use std::path::PathBuf;
use std::process::Command;
use std::{env, io};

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

/// Whether the current branch has no commit yet.
pub(crate) fn is_first_commit() -> bool {
    let head = git(&["rev-parse", "--verify", "--quiet", "HEAD"]);
    matches!(head, Err(HookError::Failed(stderr)) if stderr.is_empty())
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
