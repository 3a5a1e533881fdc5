//! Finds the twin in Azure of each resource that a root declares or looks up.

use std::collections::BTreeSet;
use std::sync::Arc;

use akslint_model::azure::Topic;
use akslint_model::sort::distinct;
use akslint_model::{
    Defaults, Help, Inventory, Location, Pool, PoolMode, Ranges, Resource, RunId, Setting, Subnet,
    SubnetId, Twin, Unknown,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::super::resolver::known_ranges;
use super::Names;
use crate::deployment::{self, Candidate, Catalogue, Deployment};
use crate::id::AzureId;

/// The subnets that may be in use although they have no twin, each with the reason.
pub(super) type Unfound = FxHashMap<SubnetId, Arc<Unknown>>;

/// Sets [`Resource::twin`] throughout `inventory`.
pub(super) fn all(inventory: &mut Inventory, names: &Names, deployment: &Deployment) -> Unfound {
    let azure = &*deployment.inventory;
    let finder = Finder::new(inventory, names, deployment);
    let mut unfound = Unfound::default();
    for (id, names) in &names.subnets {
        let subnet = &mut inventory[*id];
        let ranges = |index: usize| are_same(&subnet.prefixes, &azure.subnets[index].prefixes);
        match finder.find(&deployment.subnets, &subnet.resource, names, ranges) {
            Ok(found) => pair(
                &mut subnet.resource,
                names,
                &azure.subnets[found.index].resource,
            ),
            Err(miss) => {
                if let Some(cause) = miss.of_subnet(deployment, &subnet.resource, names) {
                    miss.explain_range(subnet, names, &cause);
                    unfound.insert(*id, cause);
                }
            }
        }
    }
    for (id, names) in &names.networks {
        let network = &mut inventory[*id];
        let ranges =
            |index: usize| are_same(&network.address_space, &azure.networks[index].address_space);
        if let Ok(found) = finder.find(&deployment.networks, &network.resource, names, ranges) {
            pair(
                &mut network.resource,
                names,
                &azure.networks[found.index].resource,
            );
        }
    }
    for (id, names) in &names.clusters {
        let cluster = &mut inventory[*id];
        let cause = match finder.find(&deployment.clusters, &cluster.resource, names, |_| false) {
            Ok(found) => {
                pair(
                    &mut cluster.resource,
                    names,
                    &azure.clusters[found.index].resource,
                );
                continue;
            }
            Err(Miss::Several) => Some(ambiguity(&cluster.resource)),
            Err(Miss::Absent) => deployment.unread(Topic::Clusters, names.subscription()),
        };
        // Azure may have pools in it that no root declares.
        cluster.unread_pools = cluster.unread_pools.take().or(cause.map(Arc::new));
    }
    settle_rivals(inventory, azure);
    pools(inventory, deployment);
    by_links(inventory, names, azure);
    unfound
}

/// Why names lead to no deployed resource.
#[derive(Clone, Copy)]
enum Miss {
    Absent,
    Several,
}

impl Miss {
    /// Why the use of the subnet `resource` is unknown; `None` if the subnet is simply new.
    fn of_subnet(
        self,
        deployment: &Deployment,
        resource: &Resource,
        names: &AzureId,
    ) -> Option<Arc<Unknown>> {
        let (title, place) = (format!("`{}`", resource.address), &resource.location);
        let cause = match (
            self,
            deployment.unread(Topic::Networks, names.subscription()),
        ) {
            (Self::Several, _) => ambiguity(resource),
            (_, Some(unread)) => unread,
            _ if !deployment.has_resources() => return None,
            _ if !names.is_known() => {
                let reason =
                    format!("{title} cannot be found in Azure, as its names are not known");
                let help = names.holes().iter().find_map(|hole| hole.help.clone());
                let help = help.as_deref().unwrap_or(Help::CHECK_A_PLAN);
                Unknown::new(reason, place.clone()).with_help(help)
            }
            _ if resource.external => deployment::lacking(&title, place),
            _ => return None,
        };
        Some(cause.into())
    }

    /// Says why Azure does not give the range of a `subnet` that is looked up, either.
    fn explain_range(self, subnet: &mut Subnet, names: &AzureId, cause: &Arc<Unknown>) {
        let is_looked_up = subnet.resource.external && names.is_known();
        match (self, &mut subnet.prefixes) {
            (Self::Several, Setting::Unknown(own)) if is_looked_up => *own = Arc::clone(cause),
            (Self::Absent, Setting::Unknown(own)) if is_looked_up => {
                let reason = format!("{}, and {}", own.reason, cause.reason);
                Arc::make_mut(own).reason = reason;
            }
            _ => {}
        }
    }
}

fn ambiguity(resource: &Resource) -> Unknown {
    let reason = format!(
        "more than one resource in Azure may be `{}`",
        resource.address
    );
    Unknown::new(reason, resource.location.clone())
        .with_help("Set the provider's `subscription_id`, or give the files of one subscription.")
}

/// Tells apart deployed resources that have the same names in several subscriptions.
struct Finder<'n> {
    /// For each run, the subscriptions that it is known to use.
    subscriptions: FxHashMap<RunId, BTreeSet<&'n str>>,
}

impl<'n> Finder<'n> {
    fn new(inventory: &Inventory, names: &'n Names, deployment: &'n Deployment) -> Self {
        let mut subscriptions = FxHashMap::<_, BTreeSet<_>>::default();
        for (id, names) in &names.subnets {
            let subnet = &inventory[*id];
            let mut found = deployment.subnets.candidates(names);
            let subnets = &deployment.inventory.subnets;
            prefer(&mut found, |it| {
                are_same(&subnet.prefixes, &subnets[it.index].prefixes)
            });
            if let [only] = found[..] {
                let own = subscriptions.entry(subnet.resource.run).or_default();
                own.extend(only.names.subscription());
            }
        }
        Self { subscriptions }
    }

    /// The one resource of `catalogue` that `resource` can be. `has_same_ranges` is given its index.
    fn find<'c>(
        &self,
        catalogue: &'c Catalogue,
        resource: &Resource,
        names: &AzureId,
        has_same_ranges: impl Fn(usize) -> bool,
    ) -> Result<&'c Candidate, Miss> {
        let mut found = catalogue.candidates(names);
        prefer(&mut found, |it| has_same_ranges(it.index));
        let used = self.subscriptions.get(&resource.run);
        prefer(&mut found, |it| {
            let own = it.names.subscription();
            used.zip(own).is_some_and(|(used, own)| used.contains(own))
        });
        match found[..] {
            [] => Err(Miss::Absent),
            [only] => Ok(only),
            _ => Err(Miss::Several),
        }
    }
}

/// Makes `deployed` the twin of `resource`, whose names are `names`.
fn pair(resource: &mut Resource, names: &AzureId, deployed: &Resource) {
    resource.twin.clone_from(&deployed.twin);
    if !names.is_known() {
        let reason = format!("the resource group of `{}` is not known", resource.address);
        doubt(
            resource,
            &Unknown::new(reason, resource.location.clone()).into(),
        );
    }
}

fn doubt(resource: &mut Resource, cause: &Arc<Unknown>) {
    if let Some(twin) = &mut resource.twin {
        Arc::make_mut(twin).doubt = Some(Arc::clone(cause));
    }
}

/// Keeps only the `candidates` that are preferred, unless none is.
fn prefer(candidates: &mut Vec<&Candidate>, is_preferred: impl Fn(&Candidate) -> bool) {
    if candidates.iter().any(|it| is_preferred(it)) {
        candidates.retain(|it| is_preferred(it));
    }
}

fn are_same(one: &Ranges, other: &Ranges) -> bool {
    let [one, other] = [one, other].map(|ranges| Some(distinct(known_ranges(ranges)?)));
    one.is_some() && one == other
}

/// Several runs may declare the same names, each for a subscription of its own. Only one of them is
/// what Azure has: one that somebody deploys, and whose ranges agree. If that leaves several, their
/// twins are in doubt.
fn settle_rivals(inventory: &mut Inventory, azure: &Inventory) {
    let mut claims = FxHashMap::<_, Vec<_>>::default();
    let mut claim = |topic, resource: &Resource, agrees: bool| {
        if let Some(twin) = resource.twin_index().filter(|_| !resource.external) {
            let run = &inventory[resource.run];
            let is_deployed = run.defaults == Defaults::Deployed && run.guess.is_none();
            let rivals = claims.entry((topic as u8, twin)).or_default();
            rivals.push(((is_deployed, agrees), resource.run));
        }
    };
    for cluster in &inventory.clusters {
        claim(Topic::Clusters, &cluster.resource, true);
    }
    for subnet in &inventory.subnets {
        let twin = subnet
            .resource
            .twin_index()
            .map(|index| &azure.subnets[index]);
        let agrees = twin.is_some_and(|twin| are_same(&subnet.prefixes, &twin.prefixes));
        claim(Topic::Networks, &subnet.resource, agrees);
    }
    let losers = claims.values().flat_map(|rivals| {
        let best = rivals.iter().map(|(rank, _)| *rank).max();
        let worse = rivals.iter().filter(move |(rank, _)| Some(*rank) < best);
        worse.map(|(_, run)| *run)
    });
    let losers: FxHashSet<_> = losers.collect();
    let tied = claims.values().flat_map(|rivals| {
        let runs = rivals.iter().map(|(_, run)| *run);
        let runs = distinct(runs.filter(|run| !losers.contains(run)));
        Some(runs).filter(|runs| runs.len() > 1).unwrap_or_default()
    });
    let tied: FxHashSet<_> = tied.collect();

    let clusters = inventory.clusters.iter_mut().map(|it| &mut it.resource);
    let networks = inventory.networks.iter_mut().map(|it| &mut it.resource);
    let subnets = inventory.subnets.iter_mut().map(|it| &mut it.resource);
    for resource in clusters
        .chain(networks)
        .chain(subnets)
        .filter(|it| !it.external)
    {
        if losers.contains(&resource.run) {
            resource.twin = None;
        } else if tied.contains(&resource.run) {
            doubt(resource, &rivalry(&resource.location));
        }
    }
}

fn rivalry(place: &Location) -> Arc<Unknown> {
    let reason = "several runs declare what Azure has under this name";
    let help = "Set the provider's `subscription_id`, or check one run with --environment.";
    Unknown::new(reason, place.clone()).with_help(help).into()
}

/// Finds the twins of the pools, among those of their clusters' twins.
fn pools(inventory: &mut Inventory, deployment: &Deployment) {
    let mut claimed = FxHashSet::default();
    // As in azurerm, a default pool whose name is not deployed is the first system pool that is left.
    for by_name in [true, false] {
        for pool in inventory
            .pools
            .iter_mut()
            .filter(|pool| pool.resource.twin.is_none())
        {
            let cluster = pool
                .cluster
                .value()
                .map(|id| &inventory.clusters[id.index()]);
            let Some(cluster) = cluster.and_then(|cluster| cluster.resource.twin.as_ref()) else {
                continue;
            };
            let deployed = deployment.pools_of[cluster.index].iter();
            let mut deployed = deployed.map(|&index| &deployment.inventory.pools[index]);
            let twin = deployed.find(|twin| {
                if by_name {
                    has_name_of(pool, twin) == Some(true)
                } else {
                    let is_left = !claimed.contains(&twin.resource.twin_index());
                    pool.is_default && twin.mode.value() == Some(&PoolMode::System) && is_left
                }
            });
            let Some(twin) = twin.and_then(|twin| twin.resource.twin.as_deref()) else {
                continue;
            };
            claimed.extend(by_name.then_some(Some(twin.index)));
            let doubt = cluster.doubt.clone();
            pool.resource.twin = Some(
                Twin {
                    doubt,
                    ..twin.clone()
                }
                .into(),
            );
        }
    }
}

/// Whether the `declared` pool has the name of the `deployed` one, if its own is known.
pub(super) fn has_name_of(declared: &Pool, deployed: &Pool) -> Option<bool> {
    let (own, other) = (declared.name.value()?, deployed.name.value()?);
    let stem = other.get(..own.len()).unwrap_or_default();
    Some(own.eq_ignore_ascii_case(stem) && other.len() == own.len() + declared.name_suffix)
}

/// A subnet whose names are unknown is taken to be the one in which its deployed pool runs, and
/// likewise a network the one that holds its deployed subnet.
fn by_links(inventory: &mut Inventory, names: &Names, azure: &Inventory) {
    let subnets = names.subnets.iter().filter(|(_, names)| names.is_known());
    let settled: FxHashSet<_> = subnets.map(|(id, _)| id).collect();
    for pool in &inventory.pools {
        let Some(twin) = pool.resource.twin_index().map(|index| &azure.pools[index]) else {
            continue;
        };
        for (own, deployed) in [
            (&pool.subnet, &twin.subnet),
            (&pool.pod_subnet, &twin.pod_subnet),
        ] {
            if let (Setting::Known(own, _), Setting::Known(deployed, _)) = (own, deployed) {
                let (subnet, deployed) = (&mut inventory.subnets[own.index()], &azure[*deployed]);
                if !settled.contains(own) && may_be_called(&subnet.name, &deployed.name) {
                    adopt(&mut subnet.resource, &deployed.resource);
                }
            }
        }
    }
    let networks = names.networks.iter().filter(|(_, names)| names.is_known());
    let settled: FxHashSet<_> = networks.map(|(id, _)| id).collect();
    for subnet in &inventory.subnets {
        let twin = subnet.resource.twin_index();
        let deployed = twin.and_then(|index| azure.subnets[index].network.value());
        let own = subnet.network.value().filter(|own| !settled.contains(own));
        if let Some((own, &deployed)) = own.zip(deployed) {
            adopt(
                &mut inventory.networks[own.index()].resource,
                &azure[deployed].resource,
            );
        }
    }
}

fn may_be_called(own: &Setting<String>, deployed: &Setting<String>) -> bool {
    let names = own.value().zip(deployed.value());
    names.is_none_or(|(own, deployed)| own.eq_ignore_ascii_case(deployed))
}

fn adopt(resource: &mut Resource, deployed: &Resource) {
    resource.twin = resource.twin.take().or_else(|| deployed.twin.clone());
}
