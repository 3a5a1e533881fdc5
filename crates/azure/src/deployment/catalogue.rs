//! Finds a deployed resource by its names.

use rustc_hash::FxHashMap;

use crate::id::{AzureId, IdPath};
use crate::partial_text::PartialText;

/// The deployed clusters, networks or subnets, by their names.
#[derive(Debug, Default)]
pub(crate) struct Catalogue(FxHashMap<IdPath, Namesakes>);

/// The resources that have one name, in any resource group.
#[derive(Debug, Default)]
struct Namesakes {
    all: Vec<Candidate>,
    /// Their positions in `all`. Azure's ids always name the group.
    by_group: FxHashMap<PartialText, Vec<usize>>,
}

/// A deployed resource that some names may mean.
#[derive(Debug)]
pub(crate) struct Candidate {
    pub(crate) names: AzureId,
    pub(crate) index: usize,
}

impl Catalogue {
    pub(super) fn add(&mut self, names: Option<AzureId>, index: usize) {
        if let Some(names) = names {
            let same_path = self.0.entry(names.path.clone()).or_default();
            let same_group = same_path.by_group.entry(names.group.clone()).or_default();
            same_group.push(same_path.all.len());
            same_path.all.push(Candidate { names, index });
        }
    }

    /// The resources that may have `names`. An unknown subscription or resource group matches any.
    pub(crate) fn candidates(&self, names: &AzureId) -> Vec<&Candidate> {
        let Some(Namesakes { all, by_group }) = self.0.get(&names.path) else {
            return Vec::new();
        };
        let mut found: Vec<_> = if names.group.is_known() {
            let same_group = by_group.get(&names.group).into_iter().flatten();
            same_group.map(|&at| &all[at]).collect()
        } else {
            all.iter().collect()
        };
        found.retain(|it| it.names.may_be(names));
        found
    }
}
