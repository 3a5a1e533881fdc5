//! Which runs read the outputs of which.

use akslint_model::RunId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::discovery::{RunKey, RunSpec};
use crate::draft::Draft;

pub(super) struct Wiring {
    runs: FxHashMap<RunKey, RunId>,
    reads: FxHashSet<(RunId, RunId)>,
}

impl Wiring {
    pub(super) fn new(drafts: &[(RunId, Draft)]) -> Self {
        let keys = drafts.iter().map(|(run, draft)| (draft.key.clone(), *run));
        let runs: FxHashMap<_, _> = keys.collect();
        let reads = drafts.iter().flat_map(|(reader, draft)| {
            let producers = draft.reads.iter().filter_map(|key| runs.get(key));
            producers.map(|producer| (*reader, *producer))
        });
        let reads = reads.collect();
        Self { runs, reads }
    }

    pub(super) fn run(&self, spec: &RunSpec) -> Option<RunId> {
        self.runs.get(&spec.key()).copied()
    }

    pub(super) fn reads(&self, reader: RunId, producer: RunId) -> bool {
        self.reads.contains(&(reader, producer))
    }
}
