//! Finds the resources of the `--base` revision that Azure would have refused to create. They are not
//! deployed, so a change that mends them replaces and rotates nothing.

use std::sync::OnceLock;

use akslint_model::{Finding, Inventory, Location, PoolId, Resource, Setting, SubnetId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Analysis, SubnetLoad};
use crate::change::{ByResource, Change, History};
use crate::engine::{self, ConfiguredRule, Rule, Subject};
use crate::rules::{BUILT_IN, SUBNET_CAPACITY};

/// Which state a change starts from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Start {
    /// A revision that was committed, and so was applied if Azure let it.
    Revision,
    /// The files as they are. They may hold an edit to a running cluster that is not applied yet, so
    /// only a fault that no such edit can bring shows that a resource is not deployed.
    WorkTree,
    /// What Azure has. A resource that it is not shown to have is as in [`Self::WorkTree`].
    Azure,
}

impl Start {
    /// Where the change that leads to `now` starts, if that is not a plan's state.
    pub(crate) fn of(now: &Inventory) -> Self {
        match (&now.extraction.base, &now.extraction.supposed) {
            (Some(_), _) => Self::Revision,
            (None, Some(_)) => Self::WorkTree,
            (None, None) => Self::Azure,
        }
    }
}

/// Judges changes that all start from one state. Without a plan, that state is taken to be
/// deployed, but for what Azure would have refused.
pub(crate) struct Refusals {
    start: Start,
    /// The errors of that state which tell of a refusal, once a change has needed them.
    errors: OnceLock<Vec<Finding>>,
}

impl Refusals {
    pub(crate) fn new(start: Start) -> Self {
        Self {
            start,
            errors: OnceLock::new(),
        }
    }

    /// The change from `before` to `after`. `before` must be the same each time.
    pub(crate) fn judge<'a>(
        &self,
        before: &'a Analysis<'a>,
        after: &Analysis<'_>,
        history: &History,
    ) -> Change<'a> {
        let between = |history: &History| Change {
            knows_only_twins: self.start == Start::Azure && history.planned.is_none(),
            ..Change::between(before, after, history)
        };
        let change = between(history);
        if history.planned.is_some() || !change.may_disrupt() {
            return change;
        }
        let mut history = history.clone();
        history.undeployed = mended(&change, self.errors_of(before), after, self.start);
        // A revision may have been applied since the files of `--azure` were taken.
        if self.start != Start::Revision {
            for resource in new_resources(before.inventory()) {
                history
                    .undeployed
                    .add(resource.run, &resource.address, None);
            }
        }
        if history.undeployed.is_empty() {
            return change;
        }
        between(&history)
    }

    fn errors_of(&self, before: &Analysis<'_>) -> &[Finding] {
        // The rules may use the thread pool, so no thread may wait for them in `get_or_init`.
        self.errors.get().unwrap_or_else(|| {
            let errors = refusal_errors(before, self.start);
            self.errors.get_or_init(|| errors)
        })
    }
}

/// The errors of `analysis` for which Azure would have refused a resource.
fn refusal_errors(analysis: &Analysis<'_>, start: Start) -> Vec<Finding> {
    let rules = BUILT_IN
        .iter()
        .filter(|rule| rule.is_refusal && (start == Start::Revision || !rule.can_come_later));
    let rules: Vec<_> = rules.map(|&rule| ConfiguredRule::as_built(rule)).collect();
    engine::run(&rules, analysis, None).into_errors()
}

/// The resources that `--azure` shows not to exist yet.
fn new_resources(inventory: &Inventory) -> impl Iterator<Item = &Resource> {
    let clusters = inventory.clusters.iter().map(|it| &it.resource);
    let pools = inventory.pools.iter().map(|it| &it.resource);
    let subnets = inventory.subnets.iter().map(|it| &it.resource);
    let networks = inventory.networks.iter().map(|it| &it.resource);
    let all = clusters.chain(pools).chain(subnets).chain(networks);
    all.filter(|resource| resource.is_new)
}

/// The resources before `change` that have one of the [`refusal_errors`] which `after` no longer
/// has. Each comes with the name of the rule.
///
/// A fault that stays, or that an ignore comment silences, does not count: it suggests that the
/// resource runs in spite of it.
fn mended(
    change: &Change<'_>,
    errors: &[Finding],
    after: &Analysis<'_>,
    start: Start,
) -> ByResource<Option<String>> {
    let (before, inventory) = (change.before, change.before.inventory());
    if errors.is_empty() {
        return ByResource::default();
    }
    let remaining = refusal_errors(after, start);
    let remaining: FxHashSet<_> = remaining
        .iter()
        .map(|error| (Subject::of_finding(error), &error.rule))
        .collect();
    let mut errors: Vec<_> = errors.iter().collect();
    errors.retain(|error| !remaining.contains(&(Subject::of_finding(error), &error.rule)));
    if start != Start::Revision && !errors.is_empty() {
        let later = ranges_of_later_subnets(before);
        errors.retain(|error| !error.related.iter().any(|it| later.contains(&&it.location)));
    }

    let (overflows, others): (Vec<_>, Vec<_>) = errors
        .into_iter()
        .partition(|error| error.rule == SUBNET_CAPACITY.info().name);
    let by_subject: FxHashMap<_, _> = others
        .iter()
        .map(|error| (Subject::of_finding(error), &error.rule))
        .collect();
    let own = |resource| by_subject.get(&Subject::of(inventory, resource)).copied();
    let of_subnets = bad_ranges(change, &others, &own);
    let mut of_pools: FxHashMap<_, _> = before
        .pools()
        .filter_map(|pool| {
            let mut subnets = pool
                .subnets()
                .into_iter()
                .filter_map(|(_, subnet)| subnet.value());
            let rule = own(&pool.pool.resource)
                .or_else(|| subnets.find_map(|id| of_subnets.get(id).copied()));
            Some((pool.id, rule?))
        })
        .collect();
    let overflows: FxHashMap<_, _> = overflows
        .iter()
        .map(|error| (Subject::of_finding(error), &error.rule))
        .collect();
    for load in before.subnets() {
        if let Some(&rule) =
            overflows.get(&Subject::in_run(inventory, load.run, &load.subnet.resource))
        {
            of_pools.extend(overflowing_pools(before, load).map(|id| (id, rule)));
        }
    }

    let mut refused = ByResource::default();
    let mut add = |resource: &Resource, rule: &String| {
        // What Azure shows was not refused.
        if resource.twin.is_none() {
            refused.add(resource.run, &resource.address, Some(rule.clone()));
        }
    };
    for cluster in before.clusters() {
        let default_pool = before
            .default_pool_of(cluster)
            .and_then(|pool| of_pools.get(&pool.id));
        if let Some(rule) = own(&cluster.cluster.resource).or(default_pool.copied()) {
            add(&cluster.cluster.resource, rule);
            before
                .pools_of(cluster)
                .for_each(|pool| add(&pool.pool.resource, rule));
        }
    }
    for (id, rule) in of_pools {
        add(&inventory[id].resource, rule);
    }
    for (id, rule) in of_subnets {
        add(&inventory[id].resource, rule);
    }
    refused
}

/// The places that give the ranges of the subnets which may be newer than a cluster: all but those
/// of default pools.
fn ranges_of_later_subnets<'a>(analysis: &Analysis<'a>) -> Vec<&'a Location> {
    let inventory = analysis.inventory();
    let default_pools = inventory.pools.iter().filter(|pool| pool.is_default);
    let links = default_pools.flat_map(|pool| [&pool.subnet, &pool.pod_subnet]);
    let first: FxHashSet<_> = links
        .filter_map(|link| Some(link.value()?.index()))
        .collect();
    let subnets = inventory.subnets.iter().enumerate();
    let later = subnets.filter(|(at, _)| !first.contains(at));
    let prefixes = later
        .filter_map(|(_, subnet)| subnet.prefixes.value())
        .flatten();
    prefixes
        .filter_map(|prefix| Some(&prefix.origin()?.location))
        .collect()
}

/// The subnets whose range was at fault and is changed now. Of two that overlap, either may be the
/// one that was refused, and the change tells which.
fn bad_ranges<'e, 'i>(
    change: &Change<'i>,
    errors: &[&'e Finding],
    own: &dyn Fn(&'i Resource) -> Option<&'e String>,
) -> FxHashMap<SubnetId, &'e String> {
    let inventory = change.before.inventory();
    let subnets: FxHashSet<_> = inventory
        .subnets
        .iter()
        .map(|it| Subject::of(inventory, &it.resource))
        .collect();
    let of_subnets = errors
        .iter()
        .filter(|error| subnets.contains(&Subject::of_finding(error)));
    let blamed: Vec<_> = of_subnets
        .flat_map(|error| error.related.iter().map(|it| (&it.location, &error.rule)))
        .collect();
    let changed = change.subnets.iter().filter(|outcome| outcome.is_edited());
    let refused = changed.filter_map(|outcome| {
        let subnet = &inventory[outcome.old?];
        let mut places = subnet.prefixes.value()?.iter().filter_map(Setting::origin);
        let shares_blame = || {
            places.find_map(|origin| {
                Some(
                    blamed
                        .iter()
                        .find(|(place, _)| **place == origin.location)?
                        .1,
                )
            })
        };
        Some((outcome.old?, own(&subnet.resource).or_else(shares_blame)?))
    });
    refused.collect()
}

/// The pools that Azure would not have created, for want of room in `load`. A default pool is created
/// before the others, so it counts only if it does not fit by itself.
fn overflowing_pools<'a>(
    before: &'a Analysis<'_>,
    load: &'a SubnetLoad<'_>,
) -> impl Iterator<Item = PoolId> {
    let fails = |shares| load.fails_azures_check(before, shares);
    let shares = if fails(&load.shares) {
        &*load.shares
    } else {
        &[]
    };
    let refused = shares.iter().filter(move |share| {
        !before.inventory()[share.pool].is_default || fails(std::slice::from_ref(share))
    });
    refused.map(|share| share.pool)
}
