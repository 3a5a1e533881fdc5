//! Which runs read the outputs of which.

use akslint_model::RunId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::unlinked::{RunKey, UnlinkedResources};

pub(super) struct RunGraph {
    runs: FxHashMap<RunKey, RunId>,
    /// Each run with each of its upstream runs.
    edges: FxHashSet<(RunId, RunId)>,
    examples: FxHashSet<RunId>,
}

impl RunGraph {
    pub(super) fn new(all: &[(RunId, UnlinkedResources)]) -> Self {
        let keys = all
            .iter()
            .map(|(run, resources)| (resources.key.clone(), *run));
        let runs: FxHashMap<_, _> = keys.collect();
        let edges = all.iter().flat_map(|(run, resources)| {
            let upstream = resources.upstream.iter().filter_map(|key| runs.get(key));
            upstream.map(|upstream| (*run, *upstream))
        });
        let edges = edges.collect();
        let examples = all.iter().filter(|(_, resources)| resources.is_example);
        Self {
            runs,
            edges,
            examples: examples.map(|(run, _)| *run).collect(),
        }
    }

    pub(super) fn run(&self, key: &RunKey) -> Option<RunId> {
        self.runs.get(key).copied()
    }

    /// Whether `run` can look up by name what `other` creates.
    pub(super) fn can_see(&self, run: RunId, other: RunId) -> bool {
        self.examples.contains(&run) == self.examples.contains(&other) || self.reads(run, other)
    }

    /// Whether `run` reads the outputs of `upstream`.
    pub(super) fn reads(&self, run: RunId, upstream: RunId) -> bool {
        self.edges.contains(&(run, upstream))
    }
}
