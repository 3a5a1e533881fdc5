//! Scratch projects, and running the binary in them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// A folder outside any repository.
pub(crate) struct Project(TempDir);

/// The exit status and output of a program.
#[derive(Debug)]
pub(crate) struct Outcome {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

pub(crate) fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("fixtures")
        .join(path)
}

impl Project {
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let project = Self(TempDir::new().unwrap());
        for (path, contents) in files {
            project.write(path, contents);
        }
        project
    }

    pub(crate) fn copy_of(folder: &Path) -> Self {
        let project = Self::with(&[]);
        for entry in walkdir::WalkDir::new(folder)
            .into_iter()
            .map(Result::unwrap)
        {
            if !entry.path().is_dir() {
                let path = entry.path().strip_prefix(folder).unwrap();
                project.write(path, fs::read(entry.path()).unwrap());
            }
        }
        project
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// The binary, cut off from the variables of whoever runs the tests.
    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_akslint"));
        let path = std::env::var_os("PATH").unwrap_or_default();
        command
            .current_dir(self.path())
            .env_clear()
            .env("PATH", path);
        command
    }

    /// Runs git with `arguments`, which are separated by spaces.
    pub(crate) fn git(&self, arguments: &str) -> String {
        self.git_with(&arguments.split(' ').collect::<Vec<_>>())
    }

    /// Runs git with no settings but a committer.
    pub(crate) fn git_with(&self, arguments: &[&str]) -> String {
        let mut git = Command::new("git");
        git.current_dir(self.path())
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        let outcome = Outcome::of(git.args(arguments));
        assert_eq!(outcome.status, 0, "git {arguments:?}: {}", outcome.stderr);
        outcome.stdout.trim().to_owned()
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(self.command().args(arguments))
    }

    /// Runs `check` with JSON output and `arguments`, which are separated by spaces.
    pub(crate) fn check(&self, arguments: &str) -> Outcome {
        let check = ["check", "--format", "json"].into_iter();
        self.run(
            &check
                .chain(arguments.split_whitespace())
                .collect::<Vec<_>>(),
        )
    }
}

impl Outcome {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// The error message. It asserts exit status 2 and an empty stdout.
    pub(crate) fn refusal(&self) -> &str {
        assert_eq!((self.status, &*self.stdout), (2, ""), "{}", self.stderr);
        self.stderr.trim_start_matches("error: ").trim_end()
    }

    pub(crate) fn json(&self) -> Value {
        let json = serde_json::from_str(&self.stdout);
        json.unwrap_or_else(|_| panic!("no JSON, and exit {}: {}", self.status, self.stderr))
    }
}

/// The values of `keys` in each item of a report's `list`, separated by spaces.
pub(crate) fn rows(report: &Value, list: &str, keys: &str) -> Vec<String> {
    let row = |item: &Value| {
        let cells = keys.split(' ').map(|key| match &item[key] {
            Value::String(text) => text.clone(),
            location if key == "location" => file_and_line(location),
            other => other.to_string(),
        });
        cells.collect::<Vec<_>>().join(" ")
    };
    report[list].as_array().unwrap().iter().map(row).collect()
}

/// `main.tf:7`, from a location in the JSON report.
pub(crate) fn file_and_line(location: &Value) -> String {
    format!(
        "{}:{}",
        location["file"].as_str().unwrap(),
        location["line"]
    )
}
