//! Finds Terraform roots and environments, and reads them into the akslint model.
//!
//! The modules below are the pipeline, and each imports only those above it. `driver` runs the
//! rest: start there. This crate knows no AKS limit, and is an implementation detail of `akslint`.

mod error;

mod cache;

mod parallel;

mod version;

// Reads and parses files, from a disk, from memory or from a git revision.
mod fs;

mod json_stream;

// Reads the files of `--azure`.
mod azure_file;

// The caller's options: paths, variables, and settings from `akslint.toml`.
mod options;

// Finds the module that a `source` names.
mod modules;

// Decides which resources and modules can affect a check, so that the rest is not evaluated.
mod relevance;

// Reads Terragrunt units, and works out those that stacks generate.
mod terragrunt;

// Finds the roots and their environments, and so the runs.
mod discovery;

// Finds the run behind a remote state or a Terragrunt `dependency`.
mod upstream;

// Reads the evaluated azurerm and azapi resources into the model.
mod providers;

// Reads a plan's JSON, and uses its values in place of the configuration's.
mod plan;

// Evaluates the runs, and links their resources into one inventory.
mod driver;

pub use azure_file::read_azure_file;
pub use driver::{
    BaseConfig, Candidates, LiveParser, Parser, Part, Reevaluator, parse_base, unfetched_at_base,
};
pub use error::Error;
pub use fs::{
    DirEntry, Disk, EntryKind, Label, Memory, Pack, Sources, Tracked, git_top_level,
    is_terraform_file, top_level_of,
};
pub use modules::{Package, Transport, Unfetchable, Url};
pub use options::{
    Checkout, Environment, Excludes, LinkedRepository, Options, Override, PathsMode, Variable,
};
pub use plan::{Plan, PlanInput};
