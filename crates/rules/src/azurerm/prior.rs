//! The inventory before a change, with each resource renamed to its current address so that the two
//! can be compared.

use akslint_model::{Address, Inventory, Resource, RunId, Setting};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Key;

type Addresses = FxHashMap<(RunId, String), String>;

/// The resources at the `--base` revision, or in the prior state of a plan.
#[derive(Debug, Default)]
pub(crate) struct PriorState {
    pub(crate) inventory: Inventory,
    /// For each of its runs, the current run with the same root and environment.
    runs: Vec<Option<RunId>>,
    /// By current address, the old address of each resource that has no `moved` block and was
    /// matched by its name in Azure.
    unmoved: Addresses,
}

impl PriorState {
    pub(crate) fn new(prior: &Inventory, now: &Inventory) -> Self {
        let runs = now
            .each_run()
            .map(|(id, run)| ((&run.root, &run.environment), id));
        let runs: FxHashMap<_, _> = runs.collect();
        let current = prior.runs.iter();
        let current = current.map(|run| runs.get(&(&run.root, &run.environment)).copied());
        let mut this = Self {
            inventory: prior.clone(),
            runs: current.collect(),
            unmoved: Addresses::default(),
        };
        this.inventory.quotas.clone_from(&now.quotas);
        for (run, current) in this.inventory.runs.iter_mut().zip(&this.runs) {
            run.selected = current.is_some_and(|current| now[current].selected);
        }
        this.rename(&this.moves(now));
        let matches_by_name = this.matches_by_name(now);
        this.rename(&matches_by_name);
        let reversed = matches_by_name
            .into_iter()
            .map(|((run, old), new)| ((run, new), old));
        this.unmoved = reversed.collect();
        this
    }

    /// The key of the current resource that corresponds to the prior `resource`.
    pub(super) fn key<'r>(&self, resource: &'r Resource) -> Option<Key<'r>> {
        Some((self.runs[resource.run.index()]?, &resource.address))
    }

    /// The address that the current `resource` had, if it changed without a `moved` block.
    pub(super) fn unmoved(&self, resource: &Resource) -> Option<&str> {
        let old = self.unmoved.get(&(resource.run, resource.address.clone()));
        old.map(String::as_str)
    }

    /// The moves that Terraform would make. It skips a `moved` block whose `to` address is in the
    /// state already.
    fn moves(&self, now: &Inventory) -> Addresses {
        let keys = resources(&self.inventory).filter_map(|resource| self.key(resource));
        let taken: FxHashSet<_> = keys.collect();
        let moves = now.extraction.moves.iter().rev();
        let moves = moves.filter(|moved| !taken.contains(&(moved.run, moved.to.as_str())));
        moves
            .map(|moved| ((moved.run, moved.from.clone()), moved.to.clone()))
            .collect()
    }

    /// For each prior resource whose address is gone, the address of a new resource with the same
    /// name in Azure.
    fn matches_by_name(&self, now: &Inventory) -> Addresses {
        let key = |resource| self.key(resource);
        let had: FxHashSet<_> = resources(&self.inventory).filter_map(key).collect();
        let has: FxHashSet<_> = resources(now)
            .map(|resource| (resource.run, &*resource.address))
            .collect();
        let new =
            named(now).filter(|(resource, _)| !had.contains(&(resource.run, &resource.address)));
        let mut new: FxHashMap<_, _> = new
            .map(|(resource, names)| ((resource.run, names), resource))
            .collect();
        let pairs = named(&self.inventory).filter_map(|(old, names)| {
            let (run, address) = key(old).filter(|key| !has.contains(key))?;
            let successor = new.remove(&(run, names))?;
            Some(((run, address.to_owned()), successor.address.clone()))
        });
        pairs.collect()
    }

    /// Applies `addresses` to every resource. A nested block, such as
    /// `azurerm_kubernetes_cluster.main.default_node_pool`, moves with the resource around it.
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
fn named(inventory: &Inventory) -> impl Iterator<Item = (&Resource, AzureName)> {
    let clusters = inventory.clusters.iter();
    let clusters = clusters.map(|cluster| {
        (
            &cluster.resource,
            "cluster",
            Some(&cluster.resource_group),
            &cluster.name,
        )
    });
    let networks = inventory.networks.iter();
    let networks = networks.map(|network| (&network.resource, "network", None, &network.name));
    let pools = inventory.pools.iter().map(|pool| {
        let cluster = pool.cluster.value().map(|&id| &inventory[id].name);
        (&pool.resource, "pool", cluster, &pool.name)
    });
    let subnets = inventory.subnets.iter().map(|subnet| {
        let network = subnet.network.value().map(|&id| &inventory[id].name);
        (&subnet.resource, "subnet", network, &subnet.name)
    });
    let all = clusters.chain(networks).chain(pools).chain(subnets);
    let certain = all.filter(|(resource, ..)| resource.uncertain.is_none());
    certain.filter_map(|(resource, kind, parent, name)| {
        let parent = parent
            .and_then(Setting::value)
            .map(|name| name.to_lowercase());
        Some((resource, (kind, parent, name.value()?.to_lowercase())))
    })
}

/// A resource's kind, its parent's name and its own name, in lower case: `("subnet", Some("hub"),
/// "nodes")`.
type AzureName = (&'static str, Option<String>, String);

macro_rules! every_resource {
    ($inventory:expr, $iter:ident, $($borrow:tt)+) => {
        ($inventory.clusters.$iter().map(|cluster| $($borrow)+ cluster.resource))
            .chain($inventory.pools.$iter().map(|pool| $($borrow)+ pool.resource))
            .chain($inventory.networks.$iter().map(|network| $($borrow)+ network.resource))
            .chain($inventory.subnets.$iter().map(|subnet| $($borrow)+ subnet.resource))
            .chain($inventory.peerings.$iter().map(|peering| $($borrow)+ peering.resource))
            .chain($inventory.subnet_users.$iter().map(|user| $($borrow)+ user.resource))
            .chain($inventory.extraction.gaps.$iter().map(|gap| $($borrow)+ gap.resource))
    };
}

fn resources(inventory: &Inventory) -> impl Iterator<Item = &Resource> {
    every_resource!(inventory, iter, &)
}

fn resources_mut(inventory: &mut Inventory) -> impl Iterator<Item = &mut Resource> {
    every_resource!(inventory, iter_mut, &mut)
}
