//! Where git keeps its own files for a work tree. `gitrepository-layout(5)` describes them.

use std::path::{Path, PathBuf};

use super::Sources;
use super::git::path_from;

const MAX_PATH_BYTES: u64 = 4096;
const MAX_CONFIG_BYTES: u64 = 16 << 20;

/// The folder that holds the index. In a linked work tree or a submodule, `.git` is a file that
/// names it.
pub(super) fn git_folder(sources: &(impl Sources + ?Sized), top: &Path) -> PathBuf {
    let own = top.join(".git");
    let text = sources.read(&own, MAX_PATH_BYTES).unwrap_or_default();
    let named = text.strip_prefix(b"gitdir:");
    named.map_or(own, |folder| top.join(path_from(folder.trim_ascii())))
}

/// The text of the repository's `config`, which linked work trees share with the main one. It is
/// empty if there is none.
pub(crate) fn git_config(sources: &dyn Sources, top: &Path) -> String {
    let mut folder = git_folder(sources, top);
    if let Ok(common) = sources.read(&folder.join("commondir"), MAX_PATH_BYTES) {
        folder.push(path_from(common.trim_ascii()));
    }
    let config = sources.read(&folder.join("config"), MAX_CONFIG_BYTES);
    String::from_utf8_lossy(&config.unwrap_or_default()).into_owned()
}
