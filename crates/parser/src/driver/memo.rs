//! What one pass over a repository has worked out, for the next pass to start from.

use std::sync::OnceLock;

use crate::cache::Cache;
use crate::discovery::{KnownRuns, Layout};
use crate::fs::Targets;
use crate::modules::LoadedModule;
use crate::providers::lifecycle::AzurermReleases;

/// It holds while the options and the files stay the same.
#[derive(Default)]
pub(super) struct Memo {
    pub(super) layout: OnceLock<Layout>,
    pub(super) targets: Targets,
    pub(super) modules: Cache<LoadedModule>,
    pub(super) runs: KnownRuns,
    pub(super) releases: AzurermReleases,
}

impl From<Layout> for Memo {
    fn from(layout: Layout) -> Self {
        Self {
            layout: layout.into(),
            ..Self::default()
        }
    }
}
