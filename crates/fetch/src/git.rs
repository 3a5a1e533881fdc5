//! Packs a commit of a repository, with the user's own git and its settings.
//!
//! Nothing is checked out, so no hook, filter or submodule comes into play.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use akslint_parser::{Pack, Url};

use crate::error::Error;
use crate::limits::{MAX_FILE_BYTES, STALL_LIMIT};
use crate::program;

/// Git hooks inherit these variables, which would point git at the user's own repository.
const REPOSITORY_VARIABLES: [&str; 7] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

const SETTINGS: [&str; 4] = [
    "core.hooksPath=/dev/null",
    "fetch.recurseSubmodules=false",
    "gc.auto=0",
    "maintenance.auto=false",
];

const SYMLINK_MODE: &str = "120000";

/// A remote repository, and an empty local one to fetch into.
pub(crate) struct Remote {
    url: String,
    local: PathBuf,
    may_prompt: bool,
}

/// A file or a symlink of a commit, as `git ls-tree --long` lists it.
struct Blob<'l> {
    mode: &'l str,
    id: &'l str,
    size: usize,
    path: &'l str,
}

impl Remote {
    /// The repository at `url`. Its other spelling, `as_written`, is used if an `insteadOf` of the
    /// user's matches only that.
    pub(crate) fn open(
        url: &Url,
        as_written: Option<&str>,
        scratch: &Path,
        may_prompt: bool,
    ) -> Result<Self, Error> {
        let mut remote = Self {
            url: url.with_secrets(),
            local: scratch.join("git"),
            may_prompt,
        };
        remote.text(&["init", "--quiet", "--bare", "--template="])?;
        let is_rewritten = |url: &str| {
            let used = remote.text(&["ls-remote", "--get-url", "--", url]);
            used.is_ok_and(|used| used != url)
        };
        if let Some(written) =
            as_written.filter(|it| is_rewritten(it) && !is_rewritten(&remote.url))
        {
            written.clone_into(&mut remote.url);
        }
        Ok(remote)
    }

    pub(crate) fn tags(&self) -> Result<Vec<String>, Error> {
        let listing = self.text(&["ls-remote", "--tags", "--refs", "--", &self.url])?;
        let tags = listing.lines().filter_map(|it| it.split_once("refs/tags/"));
        Ok(tags.map(|(_, name)| name.to_owned()).collect())
    }

    /// The files of `reference`, or of the default branch.
    pub(crate) fn pack(&self, reference: Option<&str>) -> Result<Pack, Error> {
        let reference = reference.unwrap_or("HEAD");
        let is_hex = reference.len() >= 4 && reference.bytes().all(|it| it.is_ascii_hexdigit());
        let fetch = |depth: &[&str], what: &[&str]| {
            let start = ["fetch", "--quiet", "--no-tags"];
            self.text(&[&start, depth, &["--", &self.url], what].concat())
        };
        let mut name = "FETCH_HEAD";
        match fetch(&["--depth=1"], &[reference]) {
            Err(Error::Git(why)) if why.contains("does not support shallow") && !is_hex => {
                fetch(&[], &[reference])?
            }
            // A server may not take a commit's id, and none takes a short one.
            Err(Error::Git(_)) if is_hex => {
                name = reference;
                let all = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];
                fetch(&[], &all)?
            }
            shallow => shallow?,
        };
        let commit = self.text(&["rev-parse", "--verify", &format!("{name}^{{commit}}")]);
        let commit = commit.map_err(|_| Error::NoSuchCommit)?;
        // Its line is `ID`, two tabs, and `tag 'NAME' of URL` or the like.
        let fetched = fs::read_to_string(self.local.join("FETCH_HEAD")).unwrap_or_default();
        let is_tag = name != reference && fetched.contains("\t\ttag '");
        let is_commit = is_hex && commit.starts_with(&reference.to_ascii_lowercase());

        let mut pack = self.files(&commit)?;
        pack.label.is_moving = !is_tag && !is_commit;
        pack.label.resolved = Some(commit);
        Ok(pack)
    }

    fn files(&self, commit: &str) -> Result<Pack, Error> {
        let listing = self.text(&["ls-tree", "-r", "-z", "--long", commit])?;
        let blobs = listing.split('\0').filter_map(Blob::parse);
        let (kept, too_large): (Vec<_>, Vec<_>) =
            blobs.partition(|blob| blob.size as u64 <= MAX_FILE_BYTES);
        let ids = kept.iter().flat_map(|blob| [blob.id, "\n"]);
        let mut batch = self.command();
        batch.args(["cat-file", "--batch=%(objectsize)"]);
        let output = program::run(&mut batch, ids.collect::<String>().into())?;

        let (mut pack, mut rest) = (Pack::default(), &*output);
        for blob in kept {
            // Each answer is the size on a line, the contents, and a newline.
            let answer = rest.strip_prefix(format!("{}\n", blob.size).as_bytes());
            let answer = answer.and_then(|answer| answer.split_at_checked(blob.size));
            let (contents, after) = answer.ok_or(Error::NoSuchCommit)?;
            rest = after.get(1..).unwrap_or_default();
            match blob.mode {
                SYMLINK_MODE => pack.add_link(blob.path, &String::from_utf8_lossy(contents)),
                _ => pack.add_file(blob.path, Some(contents)),
            }
        }
        for blob in too_large {
            pack.add_file(blob.path, None);
        }
        Ok(pack)
    }

    fn text(&self, arguments: &[&str]) -> Result<String, Error> {
        let output = program::run(self.command().args(arguments), Vec::new())?;
        Ok(String::from_utf8_lossy(&output).trim().to_owned())
    }

    fn command(&self) -> Command {
        let mut git = Command::new("git");
        for name in REPOSITORY_VARIABLES {
            git.env_remove(name);
        }
        git.env("GIT_DIR", &self.local).env("LC_ALL", "C");
        git.args(SETTINGS.into_iter().flat_map(|setting| ["-c", setting]));
        git.args(["-c", "http.lowSpeedLimit=1", "-c"]);
        git.arg(format!("http.lowSpeedTime={}", STALL_LIMIT.as_secs()));
        if !self.may_prompt {
            git.envs([("GIT_TERMINAL_PROMPT", "0"), ("GCM_INTERACTIVE", "never")]);
            // This makes ssh ask a program that declines. `BatchMode` could be set only by replacing
            // the user's own ssh command.
            if env::var_os("SSH_ASKPASS_REQUIRE").is_none_or(|value| value != "force") {
                git.envs([("SSH_ASKPASS_REQUIRE", "force"), ("SSH_ASKPASS", "false")]);
            }
        }
        git
    }
}

impl<'l> Blob<'l> {
    /// `None` for a submodule, which has no size.
    fn parse(line: &'l str) -> Option<Self> {
        let (details, path) = line.split_once('\t')?;
        let mut details = details.split_whitespace();
        Some(Self {
            mode: details.next()?,
            id: details.nth(1)?,
            size: details.next()?.parse().ok()?,
            path,
        })
    }
}
