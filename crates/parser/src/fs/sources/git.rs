//! Runs git read-only: it fetches nothing, prompts for nothing and starts no other program.

use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

/// Git hooks inherit these variables, which would point git at another repository than `-C` does.
const REPOSITORY_VARIABLES: [&str; 4] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
];

/// The repository whose top level is this folder.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Git<'t>(pub(crate) &'t Path);

#[derive(Debug, thiserror::Error)]
pub(crate) enum GitError {
    #[error("git is not installed, or not on the PATH; install it, or leave --base out")]
    NotInstalled,
    #[error("cannot run git: {0}")]
    CannotRun(io::Error),
    /// Git exited with an error, and this is its stderr.
    #[error("git failed: {0}")]
    Failed(String),
}

impl From<io::Error> for GitError {
    fn from(cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::NotFound => Self::NotInstalled,
            _ => Self::CannotRun(cause),
        }
    }
}

impl Git<'_> {
    /// Runs git, and returns its stdout.
    pub(crate) fn output(
        self,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> Result<Vec<u8>, GitError> {
        let output = self.command().args(arguments).output()?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let stderr = String::from_utf8_lossy(&output.stderr);
        let words: Vec<_> = stderr.split_whitespace().collect();
        Err(GitError::Failed(words.join(" ")))
    }

    /// Runs git, and returns its stdout as trimmed text.
    pub(crate) fn text(self, arguments: &[&str]) -> Result<String, GitError> {
        let output = self.output(arguments)?;
        Ok(String::from_utf8_lossy(&output).trim().to_owned())
    }

    pub(crate) fn blobs(self) -> Result<Blobs, GitError> {
        let mut command = self.command();
        command.args(["cat-file", "--batch"]).stderr(Stdio::null());
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        Ok(Blobs {
            pipes: pipes.map(|(requests, answers)| (requests, BufReader::new(answers))),
            child,
        })
    }

    /// The absolute form of a path that git printed, unless it leads out of the repository.
    pub(crate) fn path(self, printed: &[u8]) -> Option<PathBuf> {
        let path = path_from(printed);
        let is_plain = |step| matches!(step, Component::Normal(_));
        let is_inside = !printed.is_empty() && path.components().all(is_plain);
        is_inside.then(|| self.0.iter().chain(&path).collect())
    }

    fn command(self) -> Command {
        let mut command = Command::new("git");
        command.arg("-C").arg(self.0);
        command.args(["--literal-pathspecs", "-c", "core.fsmonitor=false"]);
        for name in REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        command.envs([
            ("GIT_NO_LAZY_FETCH", "1"),
            // Git before 2.44 ignores `GIT_NO_LAZY_FETCH`, so also allow no protocol.
            ("GIT_ALLOW_PROTOCOL", "none"),
            ("GIT_TERMINAL_PROMPT", "0"),
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("LC_ALL", "C"),
        ]);
        command
    }
}

/// A running `git cat-file --batch`.
#[derive(Debug)]
pub(crate) struct Blobs {
    child: Child,
    pipes: Option<(ChildStdin, BufReader<ChildStdout>)>,
}

impl Blobs {
    /// The bytes of the blob `id`, or [`io::ErrorKind::FileTooLarge`] if there are more than `limit`.
    pub(crate) fn read(&mut self, id: &str, limit: u64) -> io::Result<Vec<u8>> {
        let (requests, answers) = self.pipes.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        requests.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        answers.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2);
        let size: u64 = size
            .and_then(|size| size.parse().ok())
            .ok_or(io::ErrorKind::NotFound)?;

        // A newline follows the contents.
        let mut answer = answers.take(size.saturating_add(1));
        if size > limit {
            io::copy(&mut answer, &mut io::sink())?;
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let mut bytes = Vec::new();
        answer.read_to_end(&mut bytes)?;
        if answer.limit() > 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        bytes.pop();
        Ok(bytes)
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        // Closing its stdin makes git exit.
        self.pipes = None;
        self.child.wait().ok();
    }
}

/// Converts a path that git printed. Git prints raw bytes on Unix, and UTF-8 on Windows.
pub(crate) fn path_from(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}
