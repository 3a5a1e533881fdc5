//! The flags that say what to read, which several commands share.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use akslint::Checker;
use akslint_model::sort::StableSort;
use clap::{ArgMatches, Args};

use crate::cache;

#[derive(Args)]
#[command(next_help_heading = "Inputs")]
pub(crate) struct Inputs {
    /// Folders to search, or files whose roots to check [default: .]
    #[arg(value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// Load this var file, in place of the discovered environments
    #[arg(long, value_name = "FILE")]
    var_file: Vec<PathBuf>,
    /// Set a variable
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    var: Vec<(String, String)>,
    /// Check only this environment: a configured name, a var file, or its short name
    #[arg(long, value_name = "NAME")]
    environment: Option<String>,
    /// The value of `terraform.workspace` [default: the selected one]
    #[arg(long, value_name = "NAME")]
    workspace: Option<String>,
    /// Take what is in Azure from a file of `akslint snapshot`, or from the output of `az`
    #[arg(long, value_name = "[REGION=]FILE")]
    azure: Vec<PathBuf>,
    /// Take vCPU quotas from the output of `az vm list-usage -o json`
    #[arg(long, value_name = "[REGION=]FILE")]
    quota: Vec<PathBuf>,
    /// Use this configuration [default: the nearest akslint.toml at or above PATH]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Use no configuration
    #[arg(long, conflicts_with = "config")]
    no_config: bool,
    /// Check a plan or state from `terraform show -json`; - reads standard input
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
}

enum Override {
    File(PathBuf),
    Variable(String, String),
}

impl Inputs {
    /// A checker with these inputs. A later `--var` or `--var-file` wins, and only `matches` still
    /// knows the order of the two among each other.
    pub(crate) fn checker(self, matches: &ArgMatches) -> Result<Checker, akslint::Error> {
        let mut checker = self.paths.into_iter().fold(ambient(), Checker::path);
        for given in self.azure {
            checker = match with_region(&given) {
                Some((region, file)) => checker.azure_in(region, file),
                None => checker.azure(given),
            };
        }
        for given in self.quota {
            checker = match with_region(&given) {
                Some((region, file)) => checker.quota_in(region, file),
                None => checker.quota(given),
            };
        }
        checker = self.config.into_iter().fold(checker, Checker::config);
        if self.no_config {
            checker = checker.no_config();
        }
        let positions = |flag| matches.indices_of(flag).into_iter().flatten();
        let files = self.var_file.into_iter().map(Override::File);
        let variables = self
            .var
            .into_iter()
            .map(|(name, value)| Override::Variable(name, value));
        let mut overrides: Vec<_> = positions("var_file").zip(files).collect();
        overrides.extend(positions("var").zip(variables));
        overrides.stable_sort_by_key(|(position, _)| *position);
        for (_, given) in overrides {
            checker = match given {
                Override::File(path) => checker.var_file(path),
                Override::Variable(name, value) => checker.var(&name, &value),
            };
        }
        checker = self
            .environment
            .into_iter()
            .fold(checker, Checker::environment);
        checker = self.workspace.into_iter().fold(checker, Checker::workspace);
        match self.plan {
            Some(path) if path.as_os_str() == "-" => checker.plan_from("stdin", io::stdin().lock()),
            plan => Ok(plan.into_iter().fold(checker, Checker::plan)),
        }
    }
}

/// A checker with what the environment variables and the clock say.
pub(crate) fn ambient() -> Checker {
    let mut checker = Checker::new();
    for (name, value) in std::env::vars_os() {
        let name = name.to_str().and_then(|name| name.strip_prefix("TF_VAR_"));
        if let Some(name) = name {
            checker = checker.ambient_var(name, &value.to_string_lossy());
        }
    }
    checker = std::env::var_os("TF_DATA_DIR")
        .into_iter()
        .fold(checker, Checker::data_dir);
    checker = cache::folder()
        .into_iter()
        .fold(checker, Checker::cache_dir);
    checker.now(SystemTime::now())
}

/// The parts of `REGION=FILE`. If a file called `a=b.json` exists, that wins.
fn with_region(given: &Path) -> Option<(&str, &str)> {
    let (region, file) = given.to_str()?.split_once('=')?;
    (!region.is_empty() && !given.exists()).then_some((region, file))
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, value)) if !name.trim().is_empty() => Ok((name.trim().into(), value.into())),
        _ => Err("write it as NAME=VALUE"),
    }
}
