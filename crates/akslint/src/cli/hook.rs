//! `--hook`: finds the files that a commit deletes, which pre-commit does not pass to a hook.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use crate::failure::Failure;

/// The files that are staged for deletion, or that the commits being pushed delete. A file that
/// moved counts under its old name.
pub(crate) fn deleted_files() -> Result<Vec<PathBuf>, Failure> {
    let pushed = env::var("PRE_COMMIT_FROM_REF")
        .and_then(|from| env::var("PRE_COMMIT_TO_REF").map(|to| (from, to)));
    let listing = match pushed {
        // `from...to` fails if they share no history. Like pre-commit, fall back to `from..to`.
        Ok((from, to)) => deletions(&["--end-of-options", &format!("{from}...{to}")])
            .or_else(|_| deletions(&["--end-of-options", &format!("{from}..{to}")])),
        Err(_) => deletions(&["--cached"]),
    }?;
    let files = listing.split_terminator('\0').map(PathBuf::from);
    // After `git rm --cached` the file is still there to be read, so nothing has changed.
    Ok(files.filter(|file| !file.exists()).collect())
}

/// The deleted paths of `git diff RANGE`, separated by NULs. Git must inherit the hook's environment:
/// during `git commit --all`, `GIT_INDEX_FILE` names a temporary index.
fn deletions(range: &[&str]) -> Result<String, Failure> {
    let mut git = Command::new("git");
    git.args(["diff", "--name-only", "--relative", "-z"])
        .args(["--no-renames", "--diff-filter=D"]);
    let output = git.args(range).arg("--").output();
    let output =
        output.map_err(|cause| Failure::HookNeedsGit(format!("cannot run git: {cause}")))?;
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        let first = stderr.lines().next().unwrap_or_default();
        return Err(Failure::HookNeedsGit(format!("git says: {first}")));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
