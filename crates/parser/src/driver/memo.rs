//! What one pass over a repository has worked out, for the next pass to start from.

use std::sync::Arc;

use crate::cache::Cache;
use crate::discovery::{KnownRuns, Layout};
use crate::modules::LoadedModule;

/// It holds while the options and the files stay the same. Clones share what is added to them.
#[derive(Clone, Default)]
pub(super) struct Memo {
    pub(super) layout: Option<Layout>,
    pub(super) modules: Arc<Cache<LoadedModule>>,
    pub(super) runs: Arc<KnownRuns>,
}

impl From<Layout> for Memo {
    fn from(layout: Layout) -> Self {
        Self {
            layout: Some(layout),
            ..Self::default()
        }
    }
}
