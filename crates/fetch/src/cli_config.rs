//! What the user has told Terraform or OpenTofu about registries: their tokens, and their addresses.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::Value;

use crate::error::Error;

/// The user's settings files, each as JSON. The first that has a setting wins.
pub(crate) struct CliConfig(Vec<Value>);

impl CliConfig {
    pub(crate) fn read() -> Result<Self, Error> {
        let read = |file: PathBuf| {
            let text = fs::read_to_string(&file).ok()?;
            let text = text.trim_start_matches('\u{feff}');
            let parsed = serde_json::from_str(text).or_else(|_| hcl::from_str(text));
            Some(parsed.map_err(|_| Error::BadSettings(file)))
        };
        let documents = files().into_iter().filter_map(read);
        documents.collect::<Result<_, _>>().map(Self)
    }

    /// The token for `host`: from `TF_TOKEN_host`, or else from a `credentials` block.
    pub(crate) fn token(&self, host: &str) -> Option<String> {
        let is_for_host = |name: &str| {
            let name = name.strip_prefix("TF_TOKEN_").unwrap_or_default();
            let name = name.replace("__", "-").replace('_', ".");
            name.eq_ignore_ascii_case(host)
        };
        let variable = env::vars_os().find(|(name, _)| name.to_str().is_some_and(is_for_host));
        let in_file = || {
            Some(
                self.block("credentials", host)?["token"]
                    .as_str()?
                    .to_owned(),
            )
        };
        (variable.and_then(|(_, token)| token.into_string().ok())).or_else(in_file)
    }

    /// The `services` of a `host` block, which take the place of those that `host` would announce.
    pub(crate) fn services(&self, host: &str) -> Option<&Value> {
        self.block("host", host)?.get("services")
    }

    fn block(&self, kind: &str, host: &str) -> Option<&Value> {
        let blocks = self.0.iter().filter_map(|file| file[kind].as_object());
        let mut blocks = blocks.flatten();
        let found = blocks.find(|(label, _)| label.eq_ignore_ascii_case(host));
        found.map(|(_, block)| block)
    }
}

/// The main file that the environment names, or else those in the home folder; then the files that
/// `terraform login` and the like have written.
fn files() -> Vec<PathBuf> {
    let variable = |name| {
        env::var_os(name)
            .filter(|it| !it.is_empty())
            .map(PathBuf::from)
    };
    let (home, names) = if cfg!(windows) {
        (
            variable("APPDATA"),
            ["terraform.rc", "tofu.rc", "terraform.d"],
        )
    } else {
        (env::home_dir(), [".terraformrc", ".tofurc", ".terraform.d"])
    };
    let [terraform, tofu, folder] = names.map(|name| Some(home.as_ref()?.join(name)));
    let xdg = variable("XDG_CONFIG_HOME").map(|folder| folder.join("opentofu"));
    let mut files: Vec<_> = match variable("TF_CLI_CONFIG_FILE") {
        Some(file) => vec![file],
        None => [terraform, tofu, xdg.as_ref().map(|it| it.join("tofurc"))]
            .into_iter()
            .flatten()
            .collect(),
    };
    files.extend(folder.iter().chain(&xdg).flat_map(|it| settings_in(it)));
    files
}

fn settings_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
    files.retain(|file| {
        let name = file.to_string_lossy();
        [".tfrc", ".tfrc.json"]
            .iter()
            .any(|end| name.ends_with(end))
    });
    files.sort_unstable();
    files
}
