//! What pre-commit does not tell a hook: the files that a commit deletes.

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
        // Like pre-commit, compare the two ends if they share no history.
        Ok((from, to)) => deletions(&["--end-of-options", &format!("{from}...{to}")])
            .or_else(|_| deletions(&["--end-of-options", &format!("{from}..{to}")])),
        Err(_) => deletions(&["--cached"]),
    }?;
    let files = listing.split_terminator('\0').map(PathBuf::from);
    // After `git rm --cached` the file is still there to be read, so nothing has changed.
    Ok(files.filter(|file| !file.exists()).collect())
}

/// Git keeps the hook's environment, which names the index that `git commit --all` has built.
fn deletions(range: &[&str]) -> Result<String, Failure> {
    let mut git = Command::new("git");
    git.args(["diff", "--name-only", "--relative", "-z"])
        .args(["--no-renames", "--diff-filter=D"]);
    let output = git.args(range).arg("--").output();
    let output = output.map_err(|cause| Failure::NoCommit(format!("cannot run git: {cause}")))?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        let first = complaint.lines().next().unwrap_or_default();
        return Err(Failure::NoCommit(format!("git says: {first}")));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
