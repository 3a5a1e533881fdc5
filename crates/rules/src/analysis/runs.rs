//! Which resources exist at the same time.
//!
//! The environments of one root, such as `dev.tfvars` and `prod.tfvars`, are alternatives, so their
//! pools are never added together. Pools of different roots are, if they share a subnet or a
//! cluster.

use std::collections::BTreeMap;
use std::sync::Arc;

use akslint_model::{Inventory, RunId, Unknown};

use crate::arithmetic::Demand;

/// Consumers of one subnet, cluster or network that can be deployed at the same time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scenario<T> {
    /// The run that it is reported under.
    pub run: RunId,
    /// The consumers in that run, and from each other root those of the environment that takes the
    /// most.
    pub members: Vec<T>,
    /// Set if an environment that was left out has an unknown demand, and so may take more.
    pub unknown_cause: Option<Arc<Unknown>>,
}

/// Something that takes a share of a subnet, a cluster or a network: a pool, for example.
pub trait Consumer {
    /// The run that declares it.
    fn run(&self) -> RunId;

    /// Adds what it takes to `demand`.
    fn add_to(&self, demand: &mut Demand);
}

/// The consumers in one run.
struct Group<T> {
    run: RunId,
    members: Vec<T>,
    demand: Demand,
}

/// The runs of an inventory. A run is one root in one environment.
#[derive(Debug)]
pub(crate) struct Runs<'a> {
    inventory: &'a Inventory,
    /// For each run, the first run of its root, which serves as the root's id.
    roots: Vec<RunId>,
}

impl<'a> Runs<'a> {
    pub(super) fn new(inventory: &'a Inventory) -> Self {
        let mut firsts = BTreeMap::new();
        let runs = inventory.each_run();
        let roots = runs
            .map(|(id, run)| *firsts.entry(&run.root).or_insert(id))
            .collect();
        Self { inventory, roots }
    }

    /// The names of the root and the environment of `run`, for a row of a report.
    pub(crate) fn root_and_environment(&self, run: RunId) -> (String, Option<String>) {
        let run = &self.inventory[run];
        (run.root.clone(), run.environment.clone())
    }

    /// Whether the user asked to check any of `runs`.
    pub(crate) fn any_selected(&self, runs: impl IntoIterator<Item = RunId>) -> bool {
        runs.into_iter().any(|run| self.inventory[run].selected)
    }

    /// The first of `runs` that is selected, or else the first.
    pub(super) fn prefer_selected(&self, runs: impl IntoIterator<Item = RunId>) -> Option<RunId> {
        runs.into_iter()
            .min_by_key(|&run| !self.inventory[run].selected)
    }

    /// Whether resources of the two runs can exist together.
    pub(crate) fn coexist(&self, a: RunId, b: RunId) -> bool {
        a == b || self.roots[a.index()] != self.roots[b.index()]
    }

    /// The root of `run`, identified by its first run, and `run` itself. It is the key that
    /// `RangeIndex::conflicts` takes.
    pub(crate) fn root_and_run(&self, run: RunId) -> (RunId, RunId) {
        (self.roots[run.index()], run)
    }

    /// Arranges `users` into one scenario for each environment of the root of `owner`, the run that
    /// declares what they share.
    ///
    /// If there is no `owner`, as for a subnet from a data source, the first selected run among
    /// `users` takes its place.
    pub(crate) fn scenarios<T: Consumer + Clone>(
        &self,
        owner: Option<RunId>,
        users: Vec<T>,
    ) -> Vec<Scenario<T>> {
        let inventory = self.inventory;
        let runs = || users.iter().map(Consumer::run);
        let first_user = || runs().min_by_key(|&run| (!inventory[run].selected, run));
        let Some(owner_run) = owner.or_else(first_user) else {
            return Vec::new();
        };
        if runs().all(|run| run == owner_run) {
            return vec![Scenario {
                run: owner_run,
                members: users,
                unknown_cause: None,
            }];
        }

        let mut roots = by_root(inventory, users);
        let own_root = roots.remove(inventory[owner_run].root.as_str());
        let own_root = own_root.unwrap_or_else(|| vec![Group::new(owner_run)]);
        for groups in roots.values_mut() {
            if groups.iter().any(|group| inventory[group.run].selected) {
                groups.retain(|group| inventory[group.run].selected);
            }
        }
        let other_roots: Vec<_> = roots.into_values().collect();
        let scenario = |own: Group<T>| {
            let worst_environments =
                worst_environments(&other_roots, own.demand.largest_surge.lower_bound());
            let mut unknown_causes =
                other_roots
                    .iter()
                    .zip(&worst_environments)
                    .flat_map(|(groups, chosen)| {
                        let others = groups.iter().filter(|group| group.run != chosen.run);
                        others
                            .filter_map(|group| group.demand.all_at_once().unknown_cause().cloned())
                    });
            let unknown_cause = unknown_causes.next();
            let mut members = own.members;
            members.extend(
                worst_environments
                    .iter()
                    .flat_map(|group| group.members.iter().cloned()),
            );
            let run = own.run;
            Scenario {
                run,
                members,
                unknown_cause,
            }
        };
        own_root.into_iter().map(scenario).collect()
    }

    /// The one of [`Self::scenarios`] that is reported under `run`, with `run` as the owner.
    pub(super) fn scenario_of<T: Consumer + Clone>(
        &self,
        run: RunId,
        users: Vec<T>,
    ) -> Option<Scenario<T>> {
        let mut scenarios = self.scenarios(Some(run), users).into_iter();
        scenarios.find(|scenario| scenario.run == run)
    }
}

impl<T> Group<T> {
    fn new(run: RunId) -> Self {
        Self {
            run,
            members: Vec::new(),
            demand: Demand::default(),
        }
    }

    fn steady(&self) -> u64 {
        self.demand.steady.lower_bound()
    }

    fn required(&self) -> u64 {
        self.demand.required().lower_bound()
    }
}

fn by_root<T: Consumer>(inventory: &Inventory, users: Vec<T>) -> BTreeMap<&str, Vec<Group<T>>> {
    let mut runs = BTreeMap::new();
    for user in users {
        let run = user.run();
        let group = runs.entry(run).or_insert_with(|| Group::new(run));
        user.add_to(&mut group.demand);
        group.members.push(user);
    }
    let mut roots: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for (run, group) in runs {
        roots.entry(&inventory[run].root).or_default().push(group);
    }
    roots
}

/// For each root, the environment that makes the required total largest.
///
/// The total is every steady demand plus the one largest surge. So each root gives the environment
/// with its largest steady demand, except that one root may give a smaller environment whose surge
/// more than makes up the difference. That counts only if it gains more than `own_surge`, the
/// largest surge in the owner's run.
fn worst_environments<T>(roots: &[Vec<Group<T>>], own_surge: u64) -> Vec<&Group<T>> {
    let largest = |measure: fn(&Group<T>) -> u64| {
        let roots = roots.iter();
        roots.filter_map(move |groups| groups.iter().rev().max_by_key(|group| measure(group)))
    };
    let mut chosen: Vec<_> = largest(Group::steady).collect();
    let surging = largest(Group::required).enumerate();
    let gains =
        surging.map(|(index, group)| (group.required() - chosen[index].steady(), index, group));
    if let Some((gain, index, group)) = gains.max_by_key(|&(gain, ..)| gain)
        && gain > own_surge
    {
        chosen[index] = group;
    }
    chosen
}
