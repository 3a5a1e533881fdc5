//! Which resources exist at the same time.
//!
//! The environments of one root, such as `dev.tfvars` and `prod.tfvars`, are alternatives, so their
//! pools are never added together. Pools of different roots are, if they share a subnet or a
//! cluster.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::Hash;
use std::sync::Arc;

use akslint_model::sort::StableSort;
use akslint_model::{Inventory, Pool, RunId, Unknown};
use rustc_hash::{FxHashMap, FxHashSet};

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

impl<T> Scenario<T> {
    /// The consumers of `run` by themselves.
    pub(super) fn of_one_run(run: RunId, members: Vec<T>) -> Self {
        Self {
            run,
            members,
            unknown_cause: None,
        }
    }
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
    /// For each pool in Azure, by its twin's index, the runs that declare it.
    claims: FxHashMap<usize, Vec<RunId>>,
}

impl<'a> Runs<'a> {
    pub(super) fn new(inventory: &'a Inventory) -> Self {
        let mut firsts = BTreeMap::new();
        let runs = inventory.each_run();
        let roots = runs
            .map(|(id, run)| *firsts.entry(&run.root).or_insert(id))
            .collect();
        let mut claims = FxHashMap::<_, Vec<_>>::default();
        for resource in inventory.pools.iter().map(|pool| &pool.resource) {
            if let Some(twin) = resource.twin_index().filter(|_| !resource.external) {
                claims.entry(twin).or_default().push(resource.run);
            }
        }
        Self {
            inventory,
            roots,
            claims,
        }
    }

    /// Leaves in `scenario` one of each pool that was taken from Azure, and none of those that the
    /// Terraform speaks for. `pool_of` gives a member's pool, and what it uses the resource for.
    ///
    /// A pool that only another environment declares stays. Environments are alternatives, but Azure
    /// shows that both are deployed.
    pub(super) fn count_once<'p, T: Consumer, Role: Eq + Hash>(
        &self,
        mut scenario: Scenario<T>,
        pool_of: impl Fn(&T) -> Option<(&'p Pool, Role)>,
    ) -> Scenario<T> {
        let runs = scenario.members.iter().map(Consumer::run);
        let runs: FxHashSet<_> = runs.chain([scenario.run]).collect();
        let speaks = |claimant: &RunId| runs.iter().all(|&run| self.coexist(*claimant, run));
        let mut seen = FxHashSet::default();
        scenario.members.retain(|member| {
            let taken = pool_of(member).filter(|(pool, _)| pool.resource.external);
            let taken = taken.and_then(|(pool, role)| Some((pool.resource.twin_index()?, role)));
            taken.is_none_or(|(twin, role)| {
                let mut claimants = self.claims.get(&twin).into_iter().flatten();
                !claimants.any(speaks) && seen.insert((twin, role))
            })
        });
        scenario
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
            return vec![Scenario::of_one_run(owner_run, users)];
        }

        let mut roots = by_root(inventory, users);
        let own_root = roots.remove(inventory[owner_run].root.as_str());
        let own_root = own_root.unwrap_or_else(|| vec![Group::new(owner_run)]);
        for groups in roots.values_mut() {
            self.keep_selected(groups);
        }
        let other_roots: Vec<_> = roots.into_values().collect();
        let scenario = |own: Group<T>| {
            let worst_environments =
                worst_environments(&other_roots, own.demand.largest_surge.lower_bound());
            let mut choices = other_roots.iter().zip(&worst_environments);
            let unknown_cause = choices.find_map(|(groups, chosen)| unknown_beside(groups, chosen));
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

    /// For each run of `users`, what the other roots take in its [`Self::scenario_of`], as `measure`
    /// counts it. It takes linear time, where a scenario for each run would take quadratic time.
    pub(super) fn neighbours<T: Consumer>(
        &self,
        users: Vec<T>,
        measure: impl Fn(&T, &mut Demand),
    ) -> FxHashMap<RunId, Demand> {
        let mut roots: Vec<_> = by_root(self.inventory, users).into_values().collect();
        let mut own_surges = Vec::new();
        for (root, groups) in roots.iter_mut().enumerate() {
            let surge = |group: &Group<T>| group.demand.largest_surge.lower_bound();
            own_surges.extend(groups.iter().map(|group| (root, group.run, surge(group))));
            self.keep_selected(groups);
        }
        let demand_of = |root: usize, chosen: &Group<T>| {
            let mut demand = Demand::default();
            for member in &chosen.members {
                measure(member, &mut demand);
            }
            let left_out = unknown_beside(&roots[root], chosen);
            demand.steady = demand.steady.or_more(left_out.as_ref());
            demand
        };
        // A run is reckoned with the best swap outside its own root, so two are enough.
        let (steadiest, mut swaps) = choices(&roots);
        swaps.stable_sort_by_key(|swap| Reverse((swap.gain, swap.root)));
        let sums_with = |swap: Option<&Swap<'_, T>>| {
            let chosen = steadiest
                .iter()
                .enumerate()
                .map(|(root, &group)| match swap {
                    Some(swap) if swap.root == root => demand_of(root, swap.group),
                    _ => demand_of(root, group),
                });
            sums_without_each(&chosen.collect::<Vec<_>>())
        };
        let unswapped = sums_with(None);
        let swaps = swaps.iter().take(2);
        let swapped: Vec<_> = swaps.map(|swap| (swap, sums_with(Some(swap)))).collect();
        let neighbours = own_surges.into_iter().map(|(root, run, own_surge)| {
            let sums = match swapped.iter().find(|(swap, _)| swap.root != root) {
                Some((swap, sums)) if swap.gain > own_surge => sums,
                _ => &unswapped,
            };
            (run, sums[root].clone())
        });
        neighbours.collect()
    }

    /// Of the environments of another root, only the selected ones count, if any is.
    fn keep_selected<T>(&self, groups: &mut Vec<Group<T>>) {
        let is_selected = |group: &Group<T>| self.inventory[group.run].selected;
        if groups.iter().any(is_selected) {
            groups.retain(is_selected);
        }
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
    let (mut chosen, swaps) = choices(roots);
    if let Some(swap) = swaps.into_iter().max_by_key(|swap| swap.gain)
        && swap.gain > own_surge
    {
        chosen[swap.root] = swap.group;
    }
    chosen
}

/// The environment of a root that takes the most during an upgrade.
struct Swap<'g, T> {
    /// The root's index.
    root: usize,
    group: &'g Group<T>,
    /// How much more that is than the root's largest steady demand.
    gain: u64,
}

/// For each root, the environment with the largest steady demand, and the one to swap it for.
fn choices<T>(roots: &[Vec<Group<T>>]) -> (Vec<&Group<T>>, Vec<Swap<'_, T>>) {
    let largest = |measure: fn(&Group<T>) -> u64| {
        let roots = roots.iter();
        roots.filter_map(move |groups| groups.iter().rev().max_by_key(|group| measure(group)))
    };
    let steadiest: Vec<_> = largest(Group::steady).collect();
    let swaps = largest(Group::required).enumerate().map(|(root, group)| {
        let gain = group.required() - steadiest[root].steady();
        Swap { root, group, gain }
    });
    let swaps = swaps.collect();
    (steadiest, swaps)
}

/// The cause, if one of a root's `groups` other than the `chosen` one has an unknown demand.
fn unknown_beside<T>(groups: &[Group<T>], chosen: &Group<T>) -> Option<Arc<Unknown>> {
    let mut others = groups.iter().filter(|group| group.run != chosen.run);
    others.find_map(|group| group.demand.all_at_once().unknown_cause().cloned())
}

/// For each of `demands`, the sum of all the others.
fn sums_without_each(demands: &[Demand]) -> Vec<Demand> {
    let (mut before, mut after) = (Demand::default(), Demand::default());
    let mut sums = Vec::with_capacity(demands.len());
    for demand in demands {
        sums.push(before.clone());
        before = before.plus(demand);
    }
    for (sum, demand) in sums.iter_mut().zip(demands).rev() {
        *sum = sum.plus(&after);
        after = demand.plus(&after);
    }
    sums
}

#[cfg(test)]
mod tests {
    use akslint_model::Run;

    use super::*;
    use crate::arithmetic::Amount;
    use crate::testing::unknown_cause;

    /// A pool, by its run, nodes and surge.
    impl Consumer for (RunId, Amount, u64) {
        fn run(&self) -> RunId {
            self.0
        }

        fn add_to(&self, demand: &mut Demand) {
            demand.add_pool(&self.1, &self.2.into(), &1.into());
        }
    }

    #[test]
    fn the_neighbours_of_a_run_are_the_rest_of_its_scenario() {
        for seed in 0..300 {
            let (mut rng, mut inventory) = (fastrand::Rng::with_seed(seed), Inventory::default());
            let mut pools = Vec::new();
            for _ in 0..rng.u32(1..12) {
                let mut run = Run::new(rng.char('a'..='d'));
                run.selected = rng.u8(..4) > 0;
                let run = inventory.add_run(run);
                for _ in 0..rng.u32(1..3) {
                    let cause = (rng.u8(..20) == 0).then(unknown_cause);
                    let nodes = Amount::from(rng.u64(..6)).or_more(cause.as_ref());
                    pools.push((run, nodes, rng.u64(..6)));
                }
            }
            let runs = Runs::new(&inventory);
            let neighbours = runs.neighbours(pools.clone(), Consumer::add_to);
            for (run, _) in inventory.each_run() {
                let scenario = runs.scenario_of(run, pools.clone()).unwrap();
                let mut expected = Demand::default();
                for pool in scenario.members.iter().filter(|pool| pool.run() != run) {
                    pool.add_to(&mut expected);
                }
                expected.steady = expected.steady.or_more(scenario.unknown_cause.as_ref());
                assert_eq!(neighbours[&run], expected, "seed {seed}");
            }
        }
    }
}
