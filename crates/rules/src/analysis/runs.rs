//! Which users of a shared thing exist at the same time.
//!
//! The environments of one root are alternatives, so they are never added together.

use std::collections::BTreeMap;
use std::sync::Arc;

use akslint_model::{Inventory, RunId, Unknown};

use crate::arithmetic::Demand;

/// Users of one subnet, cluster or quota that exist together.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scene<T> {
    /// The run that it is reported under.
    pub run: RunId,
    /// The users in that run, and those in the worst environment of each other root.
    pub members: Vec<T>,
    /// Set if an environment that was left out may be worse still.
    pub doubt: Option<Arc<Unknown>>,
}

/// A user of a shared thing.
pub trait Weight {
    /// The run that declares it.
    fn run(&self) -> RunId;

    /// Adds what it takes to `demand`.
    fn add_to(&self, demand: &mut Demand);
}

/// The users in one run.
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

    /// The root of `run`, named by its first run, and `run` itself.
    pub(crate) fn deployment(&self, run: RunId) -> (RunId, RunId) {
        (self.roots[run.index()], run)
    }

    /// Arranges `users` into one scene for each environment of the root that owns what they share.
    ///
    /// If no run is the `owner`, the first selected root that uses it stands in.
    pub(crate) fn scenes<T: Weight + Clone>(
        &self,
        owner: Option<RunId>,
        users: Vec<T>,
    ) -> Vec<Scene<T>> {
        let inventory = self.inventory;
        let runs = || users.iter().map(Weight::run);
        let stand_in = || runs().min_by_key(|&run| (!inventory[run].selected, run));
        let Some(home) = owner.or_else(stand_in) else {
            return Vec::new();
        };
        if runs().all(|run| run == home) {
            return vec![Scene {
                run: home,
                members: users,
                doubt: None,
            }];
        }

        let mut roots = by_root(inventory, users);
        let at_home = roots.remove(inventory[home].root.as_str());
        let at_home = at_home.unwrap_or_else(|| vec![Group::new(home)]);
        for groups in roots.values_mut() {
            if groups.iter().any(|group| inventory[group.run].selected) {
                groups.retain(|group| inventory[group.run].selected);
            }
        }
        let foreign: Vec<_> = roots.into_values().collect();
        let scene = |own: Group<T>| {
            let worst = worst(&foreign, own.demand.largest_surge.least());
            let mut rivals = foreign.iter().zip(&worst).flat_map(|(groups, chosen)| {
                let others = groups.iter().filter(|group| group.run != chosen.run);
                others.filter_map(|group| group.demand.all_at_once().doubt().cloned())
            });
            let doubt = rivals.next();
            let mut members = own.members;
            members.extend(worst.iter().flat_map(|group| group.members.iter().cloned()));
            let run = own.run;
            Scene {
                run,
                members,
                doubt,
            }
        };
        at_home.into_iter().map(scene).collect()
    }

    /// The one of [`Self::scenes`] that is reported under `run`, with `run` as the owner.
    pub(super) fn scene_of<T: Weight + Clone>(
        &self,
        run: RunId,
        users: Vec<T>,
    ) -> Option<Scene<T>> {
        let mut scenes = self.scenes(Some(run), users).into_iter();
        scenes.find(|scene| scene.run == run)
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
        self.demand.steady.least()
    }

    fn required(&self) -> u64 {
        self.demand.required().least()
    }
}

fn by_root<T: Weight>(inventory: &Inventory, users: Vec<T>) -> BTreeMap<&str, Vec<Group<T>>> {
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

/// The environment of each root that makes the required total largest.
///
/// Only one pool surges at a time. So each root gives its largest steady demand, except for one
/// whose surge may make a smaller environment count for more.
fn worst<T>(roots: &[Vec<Group<T>>], own_surge: u64) -> Vec<&Group<T>> {
    let largest = |measure: fn(&Group<T>) -> u64| {
        let roots = roots.iter();
        roots.filter_map(move |groups| groups.iter().rev().max_by_key(|group| measure(group)))
    };
    let mut chosen: Vec<_> = largest(Group::steady).collect();
    let surging = largest(Group::required).enumerate();
    let gains = surging.map(|(at, group)| (group.required() - chosen[at].steady(), at, group));
    if let Some((gain, at, group)) = gains.max_by_key(|&(gain, ..)| gain)
        && gain > own_surge
    {
        chosen[at] = group;
    }
    chosen
}
