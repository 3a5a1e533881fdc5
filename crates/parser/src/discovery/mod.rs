//! Finds the roots and environments of a repository, and the runs that the options select.
//!
//! Each type uses the ones before it, and computes its results on demand:
//!
//! 1. [`Project`]: the folders, modules and Terragrunt units.
//! 2. [`Roots`]: which folders are roots, and which roots use a module.
//! 3. [`VarFiles`]: which var files are environments of which roots.
//! 4. [`Runs`]: the runs of a root, each with the sources of its variables.
//! 5. [`Selector`]: the roots and runs that the paths and flags select.

mod deployments;
mod examples;
mod explicit_environments;
mod flags;
mod gitignores;
mod layout;
mod libraries;
mod listed_values;
mod named_paths;
mod naming;
mod probe;
mod project;
mod root_index;
mod roots;
mod runs;
mod selection;
mod tree;
mod var_file_groups;
mod var_files;
mod walk;

pub(crate) use explicit_environments::workspace_help;
pub(crate) use layout::{Layout, Outline};
pub(crate) use named_paths::NamedPaths;
pub(crate) use naming::{is_backend_config, is_example};
pub(crate) use probe::{FigureProbe, Input, Listing, MAX_RUNS};
pub(crate) use project::Project;
pub(crate) use roots::{Roots, backend_blocks};
pub(crate) use runs::{KnownRuns, RunSpec, Runs};
pub(crate) use selection::{SelectedRoots, Selector};
pub(crate) use var_files::{Assignment, Skipped, Unclaimed, VarFiles};
