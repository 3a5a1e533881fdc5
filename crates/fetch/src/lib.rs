//! Downloads remote modules and linked repositories into the cache that checks read.
//!
//! This is the only crate that reaches the network: through the user's `git`, and over HTTP for
//! registries and archives. Nothing that it downloads is run, or unpacked to the disk. Start at
//! [`Fetcher::fetch`]. It is an implementation detail of the `akslint` command.

// Each module imports only those above it.

mod limits;

mod error;

// Runs git, within limits.
mod program;

// Locks and writes the files of the cache.
mod store;

// Packs a commit of a repository.
mod git;

// Packs a zip file or a tarball.
mod archive;

mod http;

// Terraform's own settings: tokens, and the addresses of registries.
mod cli_config;

// The module registry protocol.
mod registry;

mod fetcher;

pub use error::Error;
pub use fetcher::{Fetched, Fetcher};
