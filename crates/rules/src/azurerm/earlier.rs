//! An earlier inventory under today's addresses, so that the two can be compared.

use akslint_model::{Address, Inventory, Resource, RunId, Setting};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Key;

type Addresses = FxHashMap<(RunId, String), String>;

#[derive(Debug, Default)]
pub(crate) struct Earlier {
    pub(crate) inventory: Inventory,
    /// Today's run for each of its runs.
    runs: Vec<Option<RunId>>,
    /// The old address of each resource that was recognised by its names alone.
    unmoved: Addresses,
}

impl Earlier {
    pub(crate) fn new(earlier: &Inventory, now: &Inventory) -> Self {
        let runs = now
            .each_run()
            .map(|(id, run)| ((&run.root, &run.environment), id));
        let runs: FxHashMap<_, _> = runs.collect();
        let today = earlier.runs.iter();
        let today = today.map(|run| runs.get(&(&run.root, &run.environment)).copied());
        let mut this = Self {
            inventory: earlier.clone(),
            runs: today.collect(),
            unmoved: Addresses::default(),
        };
        this.inventory.quotas.clone_from(&now.quotas);
        for (run, today) in this.inventory.runs.iter_mut().zip(&this.runs) {
            run.selected = today.is_some_and(|today| now[today].selected);
        }
        this.rename(&this.moves(now));
        let namesakes = this.namesakes(now);
        this.rename(&namesakes);
        let reversed = namesakes
            .into_iter()
            .map(|((run, old), new)| ((run, new), old));
        this.unmoved = reversed.collect();
        this
    }

    /// What today's self of one of its resources goes by.
    pub(super) fn key<'r>(&self, resource: &'r Resource) -> Option<Key<'r>> {
        Some((self.runs[resource.run.index()]?, &resource.address))
    }

    /// The address that today's `resource` had, if no move leads from there to it.
    pub(super) fn unmoved(&self, resource: &Resource) -> Option<&str> {
        let old = self.unmoved.get(&(resource.run, resource.address.clone()));
        old.map(String::as_str)
    }

    /// The moves that Terraform would make: it leaves an address alone that is taken already.
    fn moves(&self, now: &Inventory) -> Addresses {
        let keys = resources(&self.inventory).filter_map(|resource| self.key(resource));
        let taken: FxHashSet<_> = keys.collect();
        let moves = now.extraction.moves.iter().rev();
        let moves = moves.filter(|it| !taken.contains(&(it.run, it.to.as_str())));
        moves
            .map(|it| ((it.run, it.from.clone()), it.to.clone()))
            .collect()
    }

    /// Today's address for each resource whose own is gone, going by their names in Azure.
    fn namesakes(&self, now: &Inventory) -> Addresses {
        let key = |resource| self.key(resource);
        let had: FxHashSet<_> = resources(&self.inventory).filter_map(key).collect();
        let has: FxHashSet<_> = resources(now).map(|it| (it.run, &*it.address)).collect();
        let new = named(now).filter(|(it, _)| !had.contains(&(it.run, &it.address)));
        let mut new: FxHashMap<_, _> = new.map(|(it, names)| ((it.run, names), it)).collect();
        let pairs = named(&self.inventory).filter_map(|(old, names)| {
            let (run, address) = key(old).filter(|key| !has.contains(key))?;
            let successor = new.remove(&(run, names))?;
            Some(((run, address.to_owned()), successor.address.clone()))
        });
        pairs.collect()
    }

    /// Gives each resource its new address, or else the new one of the nearest block around it.
    fn rename(&mut self, addresses: &Addresses) {
        if addresses.is_empty() {
            return;
        }
        let addresses = addresses
            .iter()
            .map(|((run, old), new)| ((*run, old.as_str()), new));
        let addresses: FxHashMap<_, _> = addresses.collect();
        for resource in resources_mut(&mut self.inventory) {
            let Some(run) = self.runs[resource.run.index()] else {
                continue;
            };
            let address = resource.typed_address();
            let renamed = address.ancestors().find_map(|outer| {
                let new = addresses.get(&(run, outer.as_str()))?;
                address.moved(outer, Address::new(new))
            });
            if let Some(renamed) = renamed {
                resource.address = renamed;
            }
        }
    }
}

/// Each resource that surely exists and has a known name, with its kind and its names.
fn named(inventory: &Inventory) -> impl Iterator<Item = (&Resource, Names)> {
    let clusters = inventory.clusters.iter();
    let clusters = clusters.map(|it| (&it.resource, "cluster", Some(&it.resource_group), &it.name));
    let networks = inventory.networks.iter();
    let networks = networks.map(|it| (&it.resource, "network", None, &it.name));
    let pools = inventory.pools.iter().map(|it| {
        let cluster = it.cluster.value().map(|&id| &inventory[id].name);
        (&it.resource, "pool", cluster, &it.name)
    });
    let subnets = inventory.subnets.iter().map(|it| {
        let network = it.network.value().map(|&id| &inventory[id].name);
        (&it.resource, "subnet", network, &it.name)
    });
    let all = clusters.chain(networks).chain(pools).chain(subnets);
    let certain = all.filter(|(resource, ..)| resource.uncertain.is_none());
    certain.filter_map(|(resource, kind, parent, name)| {
        let parent = parent.and_then(Setting::value).map(|it| it.to_lowercase());
        Some((resource, (kind, parent, name.value()?.to_lowercase())))
    })
}

/// A resource's kind, the name of what holds it, and its own.
type Names = (&'static str, Option<String>, String);

macro_rules! every_resource {
    ($inventory:expr, $iter:ident, $($borrow:tt)+) => {
        ($inventory.clusters.$iter().map(|it| $($borrow)+ it.resource))
            .chain($inventory.pools.$iter().map(|it| $($borrow)+ it.resource))
            .chain($inventory.networks.$iter().map(|it| $($borrow)+ it.resource))
            .chain($inventory.subnets.$iter().map(|it| $($borrow)+ it.resource))
            .chain($inventory.peerings.$iter().map(|it| $($borrow)+ it.resource))
            .chain($inventory.subnet_users.$iter().map(|it| $($borrow)+ it.resource))
            .chain($inventory.extraction.gaps.$iter().map(|it| $($borrow)+ it.resource))
    };
}

fn resources(inventory: &Inventory) -> impl Iterator<Item = &Resource> {
    every_resource!(inventory, iter, &)
}

fn resources_mut(inventory: &mut Inventory) -> impl Iterator<Item = &mut Resource> {
    every_resource!(inventory, iter_mut, &mut)
}
