//! Finds the pool, the cluster or the subnet that a what-if names.
//!
//! A name may stand for one resource in each environment of one root. Any other name that fits
//! several resources is ambiguous.

use akslint_model::sort::distinct;
use akslint_model::text::{counted, listed};
use akslint_model::{
    Cluster, ClusterId, Inventory, Pool, PoolId, Resource, RunId, Setting, SubnetId,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many choices an error lists at most.
const MAX_LISTED: usize = 40;

/// The resources of one kind that can be named.
pub(super) struct Names<'i, Id> {
    inventory: &'i Inventory,
    noun: &'static str,
    candidates: Vec<Candidate<Id>>,
    /// For each spelling in lower case, the positions of the candidates that have it.
    index: FxHashMap<String, Vec<usize>>,
}

struct Candidate<Id> {
    id: Id,
    run: RunId,
    /// The ways to name it, the one to suggest first.
    spellings: Vec<String>,
}

/// Whether a what-if reaches `pool`: the user asked to check it, or its cluster.
pub(super) fn is_in_reach(inventory: &Inventory, pool: &Pool) -> bool {
    let cluster = pool.cluster.value().map(|&id| &inventory[id].resource);
    is_checked(inventory, &pool.resource)
        || !pool.resource.external
            && inventory[pool.resource.run].linked_at.is_none()
            && cluster.is_some_and(|cluster| is_checked(inventory, cluster))
}

fn is_checked(inventory: &Inventory, resource: &Resource) -> bool {
    inventory[resource.run].selected && !resource.external
}

/// The name in Azure, unless it is unknown or sensitive, and then the address.
fn own_names(resource: &Resource, name: &Setting<String>) -> Vec<String> {
    let names = name.printable().into_iter().chain([&resource.address]);
    names.cloned().collect()
}

/// Each of `inner` after each of `outer`: `shop/apps`.
fn qualified(outer: &[String], inner: &[String]) -> Vec<String> {
    let each = |inner| outer.iter().map(move |outer| format!("{outer}/{inner}"));
    inner.iter().flat_map(each).collect()
}

fn cluster_names(cluster: &Cluster) -> Vec<String> {
    own_names(&cluster.resource, &cluster.name)
}

impl<'i> Names<'i, PoolId> {
    pub(super) fn of_pools(inventory: &'i Inventory) -> Self {
        let pools = inventory.each_pool();
        let pools = pools.filter(|(_, pool)| is_in_reach(inventory, pool));
        let candidates = pools.map(|(id, pool)| {
            let cluster = pool.cluster.value().map(|&id| &inventory[id]);
            let own = own_names(&pool.resource, &pool.name);
            let mut spellings = qualified(&cluster.map(cluster_names).unwrap_or_default(), &own);
            // A cluster's address makes a long name, so it is suggested only where it is needed.
            let has_name = cluster.is_some_and(|it| it.name.printable().is_some());
            let position = usize::from(has_name && pool.name.printable().is_some());
            spellings.splice(position..position, own);
            (id, pool.resource.run, spellings)
        });
        Self::new(inventory, "pool", candidates)
    }
}

impl<'i> Names<'i, ClusterId> {
    /// The clusters that are checked, and those that a checked run adds pools to. The latter are
    /// found with that run.
    pub(super) fn of_clusters(inventory: &'i Inventory) -> Self {
        let is_own = |id: ClusterId| is_checked(inventory, &inventory[id].resource);
        let declared = inventory.each_cluster().filter(|&(id, _)| is_own(id));
        let declared = declared.map(|(id, cluster)| (cluster.resource.run, id));
        let pools = inventory.pools.iter();
        let joined = pools
            .filter(|pool| is_checked(inventory, &pool.resource))
            .filter_map(|pool| Some((pool.resource.run, *pool.cluster.value()?)))
            .filter(|&(_, id)| !is_own(id));
        let candidates = distinct(declared.chain(joined)).into_iter();
        let candidates = candidates.map(|(run, id)| (id, run, cluster_names(&inventory[id])));
        Self::new(inventory, "cluster", candidates)
    }
}

impl<'i> Names<'i, SubnetId> {
    /// The subnets that a pool of `run` can use, if its cluster is on the subnet `beside`. AKS
    /// keeps a cluster in one network.
    pub(super) fn of_subnets(
        inventory: &'i Inventory,
        run: RunId,
        beside: Option<SubnetId>,
    ) -> Self {
        let network = beside.and_then(|id| inventory[id].network.value());
        let subnets = inventory.each_subnet().filter(|(_, subnet)| match network {
            Some(_) => subnet.network.value() == network,
            None => subnet.resource.run == run,
        });
        let candidates = subnets.map(|(id, subnet)| {
            let mut spellings = own_names(&subnet.resource, &subnet.name);
            spellings.push(format!("{}.id", subnet.resource.address));
            let prefixes = subnet.prefixes.printable().into_iter().flatten();
            spellings.extend(prefixes.filter_map(Setting::printable).cloned());
            (id, run, spellings)
        });
        Self::new(inventory, "subnet of the cluster's network", candidates)
    }
}

impl<'i, Id: Copy> Names<'i, Id> {
    fn new(
        inventory: &'i Inventory,
        noun: &'static str,
        candidates: impl Iterator<Item = (Id, RunId, Vec<String>)>,
    ) -> Self {
        let candidates = candidates.map(|(id, run, mut spellings)| {
            spellings.extend(qualified(
                std::slice::from_ref(&inventory[run].root),
                &spellings,
            ));
            Candidate { id, run, spellings }
        });
        let candidates: Vec<_> = candidates.collect();
        let mut index = FxHashMap::<_, Vec<_>>::default();
        for (position, candidate) in candidates.iter().enumerate() {
            for spelling in &candidate.spellings {
                let positions = index.entry(spelling.to_lowercase()).or_default();
                if positions.last() != Some(&position) {
                    positions.push(position);
                }
            }
        }
        Self {
            inventory,
            noun,
            candidates,
            index,
        }
    }

    /// What `name` stands for, with its run.
    pub(super) fn find(&self, name: &str) -> Result<Vec<(RunId, Id)>, String> {
        let noun = self.noun;
        match self.index.get(&name.to_lowercase()) {
            Some(found) if self.is_one(found) => Ok(self.ids(found)),
            Some(found) => Err(format!(
                "`{name}` fits more than one {noun}; {}",
                self.choices(found)
            )),
            None => Err(format!(
                "no {noun} is called `{name}`; {}",
                self.choices(&self.all())
            )),
        }
    }

    /// The one resource that there is, with its run. `how` says how to choose among several.
    pub(super) fn only(&self, how: &str) -> Result<Vec<(RunId, Id)>, String> {
        let (noun, all) = (self.noun, self.all());
        match all[..] {
            [] => Err(format!("there is no {noun}")),
            _ if self.is_one(&all) => Ok(self.ids(&all)),
            _ => Err(format!(
                "there is more than one {noun}, so give {how}; {}",
                self.choices(&all)
            )),
        }
    }

    fn all(&self) -> Vec<usize> {
        (0..self.candidates.len()).collect()
    }

    fn ids(&self, positions: &[usize]) -> Vec<(RunId, Id)> {
        let found = positions.iter().map(|&position| &self.candidates[position]);
        found.map(|it| (it.run, it.id)).collect()
    }

    /// Whether the candidates at `positions` are all in one root, and no two in one run.
    fn is_one(&self, positions: &[usize]) -> bool {
        let run = |position: usize| self.candidates[position].run;
        let root = |position| &self.inventory[run(position)].root;
        let mut seen = FxHashSet::default();
        (positions.iter()).all(|&at| root(at) == root(positions[0]) && seen.insert(run(at)))
    }

    /// Lists a name that is not ambiguous for each of the candidates at `positions`.
    fn choices(&self, positions: &[usize]) -> String {
        let is_clear = |spelling: &&String| self.is_one(&self.index[&spelling.to_lowercase()]);
        let names = positions.iter();
        let names = names.filter_map(|&at| self.candidates[at].spellings.iter().find(is_clear));
        let mut seen = FxHashSet::default();
        let names: Vec<_> = names.filter(|&name| seen.insert(name)).collect();
        let (shown, rest) = names.split_at(names.len().min(MAX_LISTED));
        let rest =
            (!rest.is_empty()).then(|| format!("one of {}", counted(rest.len() as u64, "other")));
        let shown = shown.iter().map(|name| format!("`{name}`"));
        match listed(shown.chain(rest), "or") {
            none if none.is_empty() => "there is none to choose".to_owned(),
            choices => format!("choose {choices}"),
        }
    }
}
