//! The review summary: what a change does to each cluster and pool that it touches.

mod notes;

use akslint_model::sort::StableSort;
use akslint_model::{
    Action, ClusterId, Footprint, Inventory, PoolId, Resource, ResourceChange, ResourceKind,
};
use rustc_hash::FxHashMap;

use crate::analysis::{Analysis, ResolvedPool, Share, SubnetRole};
use crate::arithmetic::Amount;
use crate::azurerm::{Difference, Effect};
use crate::change::{Change, Outcome, Reason};

/// The clusters and pools that `change` touches, by run. Each cluster is followed by its pools.
pub(crate) fn changes(after: &Analysis<'_>, change: &Change<'_>) -> Vec<ResourceChange> {
    let review = Review::new(after, change);
    // Each pool that is touched, under the position of its cluster's outcome.
    let positions: FxHashMap<_, _> = (change.clusters.iter().enumerate())
        .map(|(position, outcome)| ((outcome.old, outcome.new), position))
        .collect();
    let mut pools = FxHashMap::<_, Vec<_>>::default();
    for outcome in change.pools.iter() {
        if let Some(row) = review.pool(outcome) {
            let cluster = review
                .cluster_of(outcome)
                .map(|it| positions[&(it.old, it.new)]);
            pools.entry(cluster).or_default().push(row);
        }
    }
    let mut groups = Vec::new();
    for (position, outcome) in change.clusters.iter().enumerate() {
        let own = pools.remove(&Some(position)).unwrap_or_default();
        let cluster = review.cluster(outcome, !own.is_empty());
        groups.push(cluster.into_iter().chain(own).collect::<Vec<_>>());
    }
    groups.extend(
        pools
            .remove(&None)
            .into_iter()
            .flatten()
            .map(|row| vec![row]),
    );
    groups.retain(|rows| !rows.is_empty());
    groups.stable_sort_by(|a, b| {
        (&a[0].root, &a[0].environment).cmp(&(&b[0].root, &b[0].environment))
    });
    groups.into_iter().flatten().collect()
}

/// `real`, with only the names, figures and notes that `shown` has too. That is the review of the
/// inventory without its sensitive values.
pub(crate) fn redacted(
    mut real: Vec<ResourceChange>,
    shown: &[ResourceChange],
) -> Vec<ResourceChange> {
    let key = |row: &ResourceChange| {
        (
            row.root.clone(),
            row.environment.clone(),
            row.resource.clone(),
            row.kind,
        )
    };
    let twins: FxHashMap<_, _> = shown.iter().map(|row| (key(row), row)).collect();
    let none = ResourceChange::default();
    for row in &mut real {
        let twin = twins.get(&key(row)).copied().unwrap_or(&none);
        row.name.take_if(|name| twin.name.as_ref() != Some(name));
        row.notes.retain(|note| twin.notes.contains(note));
        for (own, twin) in [(&mut row.before, twin.before), (&mut row.after, twin.after)] {
            own.nodes.take_if(|nodes| twin.nodes != Some(*nodes));
            own.vcpus.take_if(|vcpus| twin.vcpus != Some(*vcpus));
            own.addresses
                .take_if(|addresses| twin.addresses != Some(*addresses));
        }
    }
    real
}

struct Review<'a> {
    /// The earlier side and the current one.
    sides: [&'a Analysis<'a>; 2],
    change: &'a Change<'a>,
    /// The pools of each cluster, on each side.
    pools: [FxHashMap<ClusterId, &'a [PoolId]>; 2],
}

impl<'a> Review<'a> {
    fn new(after: &'a Analysis<'a>, change: &'a Change<'a>) -> Self {
        let sides = [change.before, after];
        let pools = sides.map(|side| {
            side.clusters()
                .iter()
                .map(|it| (it.id, &*it.pools))
                .collect()
        });
        Self {
            sides,
            change,
            pools,
        }
    }

    fn pool(&self, outcome: &Outcome<PoolId>) -> Option<ResourceChange> {
        let (inventory, pool) = self.latest(outcome)?;
        let mut row = Self::row(
            outcome,
            outcome.action?,
            inventory,
            &pool.resource,
            |side, id| vec![self.sides[side].pool(id)],
        );
        // The cluster's row says it for all its pools, unless there is more to say of this one.
        let is_undeployed = |reason: &Reason| matches!(reason, Reason::NeverDeployed(_));
        if is_undeployed(&outcome.reason)
            && outcome.differences.is_empty()
            && (self.cluster_of(outcome)).is_some_and(|cluster| is_undeployed(&cluster.reason))
        {
            row.notes.clear();
        }
        row.kind = ResourceKind::Pool;
        row.name = pool.name.value().cloned();
        row.cluster = pool
            .cluster
            .value()
            .map(|&id| inventory[id].resource.address.clone());
        is_shown(outcome, inventory, &pool.resource).then_some(row)
    }

    /// A cluster is listed if anything happens to it, or `has_pools` that are listed.
    fn cluster(&self, outcome: &Outcome<ClusterId>, has_pools: bool) -> Option<ResourceChange> {
        let (inventory, cluster) = self.latest(outcome)?;
        if !has_pools
            && (outcome.action.is_none() || !is_shown(outcome, inventory, &cluster.resource))
        {
            return None;
        }
        let pools = |side: usize, id| {
            let own = self.pools_of(side, Some(id));
            own.chain(self.unmanaged_pools(side, outcome)).collect()
        };
        let mut row = Self::row(
            outcome,
            outcome.action.unwrap_or_default(),
            inventory,
            &cluster.resource,
            pools,
        );
        if row.before.nodes != row.after.nodes {
            row.action = row.action.max(Action::Scaled);
        }
        row.name = cluster.name.value().cloned();
        if let Some(old) = outcome
            .old
            .filter(|_| outcome.is_edited() && row.action != Action::Replaced)
        {
            let before = self.sides[0];
            let pools: Vec<_> = self.pools_of(0, Some(old)).collect();
            row.notes.extend(notes::of_migration(
                &before.inventory()[old],
                &pools,
                outcome,
            ));
        }
        Some(row)
    }

    fn pools_of(
        &self,
        side: usize,
        cluster: Option<ClusterId>,
    ) -> impl Iterator<Item = &'a ResolvedPool<'a>> {
        let ids = cluster.and_then(|id| self.pools[side].get(&id).copied());
        let analysis = self.sides[side];
        ids.into_iter().flatten().map(move |&id| analysis.pool(id))
    }

    /// The pools that run in `cluster` on one side, though only the other side declares them.
    fn unmanaged_pools(
        &self,
        side: usize,
        cluster: &Outcome<ClusterId>,
    ) -> impl Iterator<Item = &'a ResolvedPool<'a>> {
        let other =
            [cluster.new, cluster.old][side].filter(|_| cluster.action != Some(Action::Replaced));
        let pools = &self.change.pools;
        self.pools_of(1 - side, other).filter(move |pool| {
            let (outcome, action) = match side {
                0 => (pools.of(pool.id), Action::Imported),
                _ => (pools.of_old(pool.id), Action::Forgotten),
            };
            outcome.is_some_and(|outcome| outcome.action == Some(action))
        })
    }

    /// `pools` gives the pools that make up the resource on one side.
    fn row<Id: Copy>(
        outcome: &Outcome<Id>,
        action: Action,
        inventory: &Inventory,
        resource: &Resource,
        pools: impl Fn(usize, Id) -> Vec<&'a ResolvedPool<'a>>,
    ) -> ResourceChange {
        let total = |side: usize, id: Option<Id>| {
            let pools = id.map(|id| pools(side, id)).unwrap_or_default();
            footprint(pools.iter().copied())
        };
        let mut row = ResourceChange::default();
        row.root.clone_from(&inventory[resource.run].root);
        row.environment
            .clone_from(&inventory[resource.run].environment);
        row.resource.clone_from(&resource.address);
        row.action = action;
        row.attributes = causes(outcome, action).map(Difference::full_path).collect();
        row.attributes.dedup();
        row.before = total(0, outcome.old.filter(|_| action != Action::Created));
        row.after = total(1, outcome.new);
        // What is imported or forgotten runs on as it is, and what cannot be read may too.
        match (action, outcome.old, outcome.new) {
            (Action::Imported, ..) => row.before = row.after,
            (Action::Forgotten, ..) => row.after = row.before,
            (Action::Undecided, None, _) => row.before = Footprint::default(),
            (Action::Undecided, _, None) => row.after = Footprint::default(),
            _ => {}
        }
        row.notes.extend(notes::of_reason(outcome));
        row
    }

    /// The current version of a resource, or else the earlier one.
    fn latest<Id: Copy, T>(&self, outcome: &Outcome<Id>) -> Option<(&'a Inventory, &'a T)>
    where
        Inventory: std::ops::Index<Id, Output = T>,
    {
        let inventory = self.sides[usize::from(outcome.new.is_some())].inventory();
        Some((inventory, &inventory[outcome.new.or(outcome.old)?]))
    }

    fn cluster_of(&self, pool: &Outcome<PoolId>) -> Option<&'a Outcome<ClusterId>> {
        let cluster = *self.latest(pool)?.1.cluster.value()?;
        match pool.new {
            Some(_) => self.change.clusters.of(cluster),
            None => self.change.clusters.of_old(cluster),
        }
    }
}

/// Whether the run of `resource` was asked for. One that is gone cannot be, and is always shown.
fn is_shown<Id>(outcome: &Outcome<Id>, inventory: &Inventory, resource: &Resource) -> bool {
    inventory[resource.run].selected
        || matches!((&outcome.new, &outcome.reason), (None, Reason::Run))
}

/// The differences that account for `action`.
fn causes<Id>(outcome: &Outcome<Id>, action: Action) -> impl Iterator<Item = &Difference> {
    outcome
        .differences
        .iter()
        .filter(move |difference| match action {
            Action::Updated | Action::Scaled => true,
            Action::Undecided => difference.doubt.is_some() && difference.effect > Effect::Reimage,
            Action::Reimaged => difference.has(Effect::Reimage),
            Action::Rebuilt => difference.has(Effect::Rotate),
            Action::Refused => difference.has(Effect::Refuse),
            Action::Replaced => difference.has(Effect::Replace),
            _ => false,
        })
}

fn footprint<'p>(pools: impl Iterator<Item = &'p ResolvedPool<'p>> + Clone) -> Footprint {
    let vcpus = pools.clone().map(|pool| {
        let vm = pool.vm.as_ref()?;
        Some(&pool.counted_nodes() * &u64::from(vm.value.vcpus).into())
    });
    let addresses = pools.clone().flat_map(|pool| {
        let pods = (!pool.pool.pod_subnet.is_unset()).then_some(SubnetRole::Pods);
        pods.into_iter()
            .chain([SubnetRole::Nodes])
            .map(|role| Share::new(pool, role).steady())
    });
    let mut footprint = Footprint::default();
    footprint.nodes = pools
        .map(ResolvedPool::counted_nodes)
        .sum::<Amount>()
        .exact();
    footprint.vcpus = vcpus.sum::<Option<Amount>>().and_then(|sum| sum.exact());
    footprint.addresses = addresses.sum::<Amount>().exact();
    footprint
}
