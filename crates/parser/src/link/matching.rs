//! Finds the description that applies to a subnet or cluster.

use std::path::PathBuf;

use akslint_model::{Location, Run, paths};
use rustc_hash::FxHashMap;

use crate::azure_id::AzureId;
use crate::descriptions::{Descriptions, Selector};
use crate::discovery::is_called;

/// A run, as the configuration names it.
pub(super) struct Scope {
    pub(super) root: PathBuf,
    /// Its name, or the way to its var file from the configuration.
    pub(super) environment: Option<String>,
}

/// The selectors of one kind of description.
pub(super) struct Matcher<'d> {
    selectors: Vec<&'d Selector>,
    by_reference: FxHashMap<String, Vec<usize>>,
    by_name: FxHashMap<&'d str, Vec<usize>>,
    used: Vec<bool>,
}

/// The description that applies.
#[derive(Clone, Copy)]
pub(super) struct Match {
    pub(super) index: usize,
    /// Whether it stands for one resource of a run, where a bare name may fit many.
    pub(super) is_by_reference: bool,
}

impl Scope {
    pub(super) fn of(run: &Run, descriptions: &Descriptions) -> Self {
        let absolute = |path| paths::resolve(&descriptions.directory, path);
        let environment = run.environment.as_ref().map(|name| {
            if run.var_files.contains(name) {
                paths::relative(&descriptions.folder, &absolute(name))
            } else {
                name.clone()
            }
        });
        let root = absolute(&run.root);
        Self { root, environment }
    }

    fn admits(&self, selector: &Selector) -> bool {
        let is_own =
            |name: &String| (self.environment.as_ref()).is_some_and(|it| is_called(it, name));
        selector.root.as_ref().is_none_or(|it| *it == self.root)
            && selector.environment.as_ref().is_none_or(is_own)
    }
}

impl<'d> Matcher<'d> {
    pub(super) fn new(selectors: impl Iterator<Item = &'d Selector>) -> Self {
        let selectors: Vec<_> = selectors.collect();
        let mut by_reference = FxHashMap::<_, Vec<_>>::default();
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (index, selector) in selectors.iter().enumerate() {
            for reference in &selector.references {
                by_reference
                    .entry(plain(reference))
                    .or_default()
                    .push(index);
            }
            if let Some(names) = &selector.names {
                by_name.entry(&*names.name).or_default().push(index);
            }
        }
        Self {
            used: vec![false; selectors.len()],
            selectors,
            by_reference,
            by_name,
        }
    }

    /// The narrowest description of what has these `references` and `names`; of equals, the last.
    pub(super) fn find(
        &mut self,
        scope: &Scope,
        references: &[&str],
        names: Option<&AzureId>,
    ) -> Option<Match> {
        if self.selectors.is_empty() {
            return None;
        }
        let referred = references
            .iter()
            .filter_map(|it| self.by_reference.get(&plain(it)));
        let referred = referred.flatten().map(|&index| (index, usize::MAX));
        let namesakes = names.and_then(|id| self.by_name.get(&*id.path.name));
        let fitting = namesakes.into_iter().flatten().filter_map(|&index| {
            Some((
                index,
                self.selectors[index].names.as_ref()?.shared_with(names?)?,
            ))
        });
        let (index, closeness) = referred
            .chain(fitting)
            .filter(|&(index, _)| scope.admits(self.selectors[index]))
            .max_by_key(|&(index, closeness)| {
                let it = self.selectors[index];
                (
                    it.environment.is_some(),
                    it.root.is_some(),
                    closeness,
                    index,
                )
            })?;
        self.mark_used(index);
        Some(Match {
            index,
            is_by_reference: closeness == usize::MAX,
        })
    }

    pub(super) fn mark_used(&mut self, index: usize) {
        self.used[index] = true;
    }

    /// The descriptions that never applied.
    pub(super) fn unused(&self) -> impl Iterator<Item = Location> {
        let selectors = self.selectors.iter().zip(&self.used);
        selectors
            .filter(|(_, used)| !**used)
            .map(|(it, _)| it.location.clone())
    }
}

impl Descriptions {
    /// Whether a description goes by `reference` or by a member of it.
    pub(crate) fn rest_on(&self, reference: &str) -> bool {
        let subnets = self.subnets.iter().map(|it| &it.selector);
        let selectors = subnets.chain(self.clusters.iter().map(|it| &it.selector));
        selectors.flat_map(|it| &it.references).any(|own| {
            let (own, reference) = (plain(own), plain(reference));
            let rest = own.strip_prefix(&reference);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        })
    }
}

/// One spelling for `a.b["c"].id`, `${a.b.c}` and the like.
fn plain(reference: &str) -> String {
    let steps = reference.split(|c: char| c.is_whitespace() || ".[]\"'${}".contains(c));
    let steps: Vec<_> = steps.filter(|step| !step.is_empty()).collect();
    let joined = steps.join(".").to_lowercase();
    let joined = joined.replace(".default_node_pool.0.", ".default_node_pool.");
    joined.strip_suffix(".id").unwrap_or(&joined).to_owned()
}
