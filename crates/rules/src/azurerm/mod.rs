//! What the azurerm provider does about a change to an existing cluster, pool or subnet: update it
//! in place, rotate it, or replace it (`ForceNew`).
//!
//! [`PriorState`] holds the resources before the change, and [`Change`] pairs them with the current
//! ones. `cluster.rs`, `pool.rs` and `subnet.rs` list the attributes to compare, with the provider
//! releases in which their behaviour changed.

mod attribute;
mod cluster;
mod pool;
mod prior;
mod subnet;

use akslint_model::{
    Address, Cluster, Inventory, Lifecycle, PoolId, Replacement, Resource, RunId, Subnet, SubnetId,
};
use rustc_hash::FxHashMap;

pub(crate) use self::attribute::{Difference, Differences, Effect};
pub(crate) use self::cluster::cluster_action;
pub(crate) use self::pool::pool_action;
pub(crate) use self::prior::PriorState;
pub(crate) use self::subnet::{is_same_subnet, subnet_action};
use crate::analysis::{Analysis, ResolvedPool};
use crate::tuning::Tuning;

/// Identifies a resource by its current run and address.
type Key<'a> = (RunId, &'a str);

/// The current resources, paired with those before a change.
#[derive(Debug)]
pub(crate) struct Change<'a> {
    now: &'a Inventory,
    prior: &'a PriorState,
    pub(crate) before: Analysis<'a>,
    clusters: FxHashMap<Key<'a>, &'a Cluster>,
    pools: FxHashMap<Key<'a>, PoolId>,
    subnets: FxHashMap<Key<'a>, SubnetId>,
    /// The resources that a plan replaces. With a plan, this overrules what the attributes suggest.
    planned: Option<FxHashMap<Key<'a>, &'a Replacement>>,
}

/// Why Terraform destroys a resource and creates it again.
#[derive(Debug)]
pub(crate) enum Replaced<'a> {
    /// It had this address, and no `moved` block leads from there to the new one.
    Unmoved(&'a str),
    /// These attributes change.
    By(Vec<Difference>),
    /// A plan says so, because of these attributes if any.
    Planned(&'a [String]),
}

/// What Terraform does to an existing resource.
#[derive(Debug)]
pub(crate) struct ChangeAction<'a> {
    pub(crate) replaced: Option<Replaced<'a>>,
    /// The differences that do not replace it, and the attributes that could not be compared.
    pub(crate) other_changes: Differences,
}

impl<'a> Change<'a> {
    pub(crate) fn new(
        now: &'a Inventory,
        prior: &'a PriorState,
        planned: Option<&'a [Replacement]>,
        tuning: &'a Tuning,
    ) -> Self {
        let inventory = &prior.inventory;
        let key = |resource: &'a Resource| prior.key(resource).filter(|_| !resource.external);
        let clusters = inventory.clusters.iter();
        let (pools, subnets) = (inventory.each_pool(), inventory.each_subnet());
        let by_key = |replacement: &'a Replacement| {
            ((replacement.run, replacement.address.as_str()), replacement)
        };
        Self {
            now,
            prior,
            before: Analysis::new(inventory, tuning),
            clusters: (clusters.filter_map(|cluster| Some((key(&cluster.resource)?, cluster))))
                .collect(),
            pools: (pools.filter_map(|(id, pool)| Some((key(&pool.resource)?, id)))).collect(),
            subnets: (subnets.filter_map(|(id, subnet)| Some((key(&subnet.resource)?, id))))
                .collect(),
            planned: planned.map(|replacements| replacements.iter().map(by_key).collect()),
        }
    }

    /// Whether a plan says what is replaced.
    pub(crate) fn is_planned(&self) -> bool {
        self.planned.is_some()
    }

    /// `pool` before the change, unless it is new.
    pub(crate) fn pool_before(&self, pool: &ResolvedPool<'_>) -> Option<&ResolvedPool<'a>> {
        let id = find(&self.pools, &pool.pool.resource)?;
        Some(self.before.pool(id))
    }

    /// The id of `subnet` in the prior inventory, unless it is new.
    pub(crate) fn subnet_before(&self, subnet: &Subnet) -> Option<SubnetId> {
        find(&self.subnets, &subnet.resource)
    }

    fn action(
        &self,
        resource: &Resource,
        sides: [&Lifecycle; 2],
        mut other_changes: Differences,
    ) -> ChangeAction<'a> {
        // A new address replaces a resource only if azurerm manages both sides: a switch to or from
        // azapi is done by import. And a module stub lacks the real module's `moved` blocks, so if
        // the block's own name changed inside a stub, the module may well have moved it.
        let needs_move = |old: &&str| {
            let last_step = |address| Address::new(address).split_last().map(|(_, last)| last);
            let is_same_block = last_step(old) == last_step(&resource.address);
            let can_see_moves = is_same_block || sides.iter().all(|side| !side.is_stub);
            can_see_moves && sides.iter().all(|side| side.azurerm.is_some())
        };
        let known = other_changes.take(Effect::Replace);
        let replaced = if let Some(address) = self.prior.unmoved(resource).filter(needs_move) {
            Some(Replaced::Unmoved(address))
        } else if let Some(planned) = &self.planned {
            other_changes
                .unknowns
                .retain(|(effect, _)| *effect != Effect::Replace);
            find(planned, resource)
                .map(|replacement| planned_replacement(&replacement.attributes, known))
        } else {
            (!known.is_empty()).then_some(Replaced::By(known))
        };
        ChangeAction {
            replaced,
            other_changes,
        }
    }
}

/// Explains a planned replacement by those of the `known` differences that the plan names in
/// `blamed`, since they have old and new values. If there are none, it gives the plan's attribute
/// names alone.
fn planned_replacement(blamed: &[String], mut known: Vec<Difference>) -> Replaced<'_> {
    known.retain(|difference| {
        let block = if difference.is_of_default_pool {
            "default_node_pool."
        } else {
            ""
        };
        let mut endings = blamed
            .iter()
            .filter_map(|path| path.strip_prefix(block)?.strip_prefix(difference.path));
        // A plan may blame `service_cidrs` for what the model calls `service_cidr`.
        endings.any(|ending| matches!(ending, "" | "s"))
    });
    if known.is_empty() {
        Replaced::Planned(blamed)
    } else {
        Replaced::By(known)
    }
}

fn find<T: Copy>(map: &FxHashMap<Key<'_>, T>, resource: &Resource) -> Option<T> {
    let found = map.get(&(resource.run, resource.address.as_str()));
    found.copied().filter(|_| !resource.external)
}
