//! Finds Terraform roots and environments, and reads them into the akslint model.
//!
//! Data flows one way: `discovery` makes runs of the files in [`Sources`], `run` evaluates each and
//! has `dialects` fill a draft, and `link` joins the drafts into one [`Inventory`]. This crate
//! knows no AKS limit, and is an implementation detail of `akslint`.

mod azure_id;
mod base;
mod cache;
mod descriptions;
mod dialects;
mod discovery;
mod draft;
mod effort;
mod error;
mod file_names;
mod file_notes;
mod folder;
mod lifecycle;
mod link;
mod modules;
mod node;
mod options;
mod plan;
mod producers;
mod reader;
mod remote;
mod remote_state;
mod repository;
mod run;
mod sources;
mod survey;
mod terragrunt;
mod toml_text;
mod unseen;

use std::io;
use std::path::Path;

use akslint_model::Inventory;

pub use base::parse_base;
pub use descriptions::{ClusterDescription, Descriptions, Names, Selector, SubnetDescription};
pub use discovery::{Environment, Excludes, top_of};
use discovery::{Project, Targets};
pub use error::Error;
pub use options::{Checkout, Options, Override, Variable};
pub use plan::{Plan, PlanInput};
use remote::Checkouts;
use repository::Repository;
pub use sources::{Disk, Entry, EntryKind, Memory, Sources};

/// Reads the roots that `options` selects, and those that share resources with them.
pub fn parse(sources: &dyn Sources, options: &Options) -> Result<Inventory, Error> {
    let targets = Targets::resolve(sources, options)?;
    if targets.is_empty() && options.plan.is_none() {
        return Ok(Inventory::default());
    }
    // A pool of our own, because the caller's threads may have too little stack.
    let threads = rayon::ThreadPoolBuilder::new().stack_size(akslint_eval::STACK_SIZE);
    let threads = threads
        .build()
        .map_err(|cause| Error::unreadable(".", io::Error::other(cause)))?;
    threads.install(|| {
        let repository = Repository::new(sources, targets.tops.clone());
        let repository =
            repository.with_checkouts(Checkouts::resolve(sources, &options.checkouts)?);
        let plan = options
            .plan
            .as_ref()
            .map(|it| it.load(sources))
            .transpose()?;
        survey::survey(
            &Project::discover(&repository, options, &targets)?,
            plan.as_deref(),
        )
    })
}

/// The nearest folder at or above `folder` that holds a `.git`.
pub fn git_top_level<'p>(sources: &dyn Sources, folder: &'p Path) -> Option<&'p Path> {
    let mut folders = folder.ancestors();
    folders.find(|folder| sources.resolve(&folder.join(".git")).is_ok())
}
