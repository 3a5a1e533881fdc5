//! Finds the merge base of HEAD and the revision that `--base` names.

use crate::fs::{Git, GitError};

const DEEPEN: &str = "run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, \
    or have the checkout do so: `fetch-depth: 0` in GitHub Actions, `fetchDepth: 0` in Azure \
    Pipelines, `GIT_DEPTH: 0` with --base $CI_MERGE_REQUEST_DIFF_BASE_SHA in GitLab";

/// Why there is no commit to compare with.
#[derive(Debug, thiserror::Error)]
pub(super) enum NoMergeBase {
    #[error(transparent)]
    Git(#[from] GitError),
    #[error("this branch has no commit yet, so there is nothing to compare; leave --base out")]
    NoCommit,
    #[error("no branch, tag or commit has that name, but {0} does; pass --base {0}")]
    OnlyRemote(String),
    #[error(
        "no branch, tag or commit has that name; check the spelling, or fetch it with \
         `git fetch origin BRANCH:refs/remotes/origin/BRANCH` and pass --base origin/BRANCH"
    )]
    Missing,
    #[error("this clone is shallow and lacks that revision; {DEEPEN}")]
    NotFetched,
    #[error("this clone is too shallow to tell where HEAD left it; {DEEPEN}")]
    TooShallow,
    #[error("HEAD shares no history with it; name the branch that this one will be merged into")]
    Unrelated,
}

/// The merge base of `reference` and HEAD. Comparing with it keeps the later commits of `reference`
/// from counting as changes.
pub(super) fn find(git: Git<'_>, reference: &str) -> Result<String, NoMergeBase> {
    // In a repository that git refuses to read, this fails with git's own advice.
    let is_shallow = git.text(&["rev-parse", "--is-shallow-repository"])? == "true";
    let Some(target) = commit(git, reference) else {
        let remote = format!("origin/{}", reference.trim_start_matches("refs/heads/"));
        return Err(match commit(git, &remote) {
            Some(_) => NoMergeBase::OnlyRemote(remote),
            None if commit(git, "HEAD").is_none() => NoMergeBase::NoCommit,
            None if is_shallow => NoMergeBase::NotFetched,
            None => NoMergeBase::Missing,
        });
    };
    // In the middle of a merge, the work tree already holds both sides.
    let merging = commit(git, "MERGE_HEAD");
    let mut arguments = vec!["merge-base", &target, "HEAD"];
    arguments.extend(merging.as_deref());
    match git.text(&arguments) {
        Ok(merge_base) => Ok(merge_base),
        Err(_) if is_parent_of_head(git, &target) => Ok(target),
        Err(_) if is_shallow => Err(NoMergeBase::TooShallow),
        Err(_) => Err(NoMergeBase::Unrelated),
    }
}

/// The id of the commit that `name` names.
fn commit(git: Git<'_>, name: &str) -> Option<String> {
    // Git would read `-x` as an option, and `^x` as the start of a range.
    if name.starts_with(['-', '^']) {
        return None;
    }
    let peeled = format!("{name}^{{commit}}");
    git.text(&["rev-parse", "--verify", "--quiet", &peeled])
        .ok()
}

/// A shallow clone hides HEAD's parents from `merge-base`, but the commit still names them.
fn is_parent_of_head(git: Git<'_>, id: &str) -> bool {
    let head = git
        .text(&["cat-file", "commit", "HEAD"])
        .unwrap_or_default();
    let mut headers = head.lines().take_while(|line| !line.is_empty());
    headers.any(|line| line.strip_prefix("parent ") == Some(id))
}
