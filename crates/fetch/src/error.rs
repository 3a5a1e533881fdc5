//! Why a source could not be fetched.

use std::io;
use std::path::PathBuf;
use std::sync::LazyLock;

use akslint_parser::{Pack, Unfetchable};
use regex::Regex;

use crate::limits::TIME_LIMIT;

const MAX_MESSAGE_CHARS: usize = 400;

/// Why a source could not be fetched. No message holds credentials.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The server sends akslint on to a source that it refuses.
    #[error("its server points at a source that is refused: {0}")]
    RefusedLocation(Unfetchable),
    /// Git cannot be started.
    #[error("cannot run git, which must be on the PATH: {0}")]
    NoGit(io::Error),
    /// Git has failed, and this is what it printed.
    #[error("git says: {0}")]
    Git(String),
    /// Git was stopped.
    #[error("git has not finished in {} s", TIME_LIMIT.as_secs())]
    TimedOut,
    /// This server gives no answer, for this cause.
    #[error("cannot reach {0}: {1}")]
    Unreachable(String, String),
    /// A server's answer is not the one that the protocol prescribes.
    #[error("{host} {what}")]
    Answer {
        /// The server.
        host: String,
        /// The rest of the sentence.
        what: String,
    },
    /// The `ref` is a commit that the repository lacks.
    #[error("the repository has no such commit")]
    NoSuchCommit,
    /// No release suits the version constraint.
    #[error("none of its {0} releases has such a version")]
    NoSuchVersion(usize),
    /// The download cannot be unpacked.
    #[error("its archive cannot be read: {0}")]
    BadArchive(io::Error),
    /// It passes the limit on a package.
    #[error("it passes the limit of {} MiB for a package", Pack::MAX_MIB)]
    TooLarge,
    /// One of Terraform's settings files does not parse. It is not quoted, since it holds tokens.
    #[error("{} is malformed", .0.display())]
    BadSettings(PathBuf),
    /// The cache cannot be written.
    #[error("cannot write to {}: {}; set AKSLINT_CACHE_DIR to another folder", .0.display(), .1)]
    Unwritable(PathBuf, io::Error),
}

impl Error {
    /// An error that says `what` the server `host` does.
    pub(crate) fn answer(host: &str, what: &str) -> Self {
        let (host, what) = (host.to_owned(), what.to_owned());
        Self::Answer { host, what }
    }
}

/// A `message` of git or of the HTTP client, on one short line, without the credentials and the query
/// of any URL. The user's `insteadOf` may have put a token there that akslint has never seen.
pub(crate) fn printable(message: &str) -> String {
    static SECRETS: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?-u:(://)(?u:[^ ]*)@|\?(?u:[^ ']+))").ok());
    let line = message.split_whitespace().collect::<Vec<_>>().join(" ");
    let line = SECRETS.as_ref().map(|it| it.replace_all(&line, "$1"));
    let line = line.unwrap_or_default();
    line.chars().take(MAX_MESSAGE_CHARS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_lose_their_credentials() {
        let message = "fatal: cannot read\n'https://me@x:pw@example.com/a?sig=pw': 403";
        let shown = "fatal: cannot read 'https://example.com/a': 403";
        assert_eq!(printable(message), shown);
    }
}
