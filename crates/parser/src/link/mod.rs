//! Joins the drafts of all runs into one inventory, turning references into ids.

mod advice;
mod described_clusters;
mod described_subnets;
mod directory;
mod looked_up;
mod matching;
mod outward;
mod wiring;

use std::sync::Arc;

use akslint_model::{
    Cluster, ClusterId, Inventory, Network, NetworkId, NetworkProfile, Peering, Resource, RunId,
    Setting, Subnet, SubnetId, SubnetUser, Unknown,
};
use rustc_hash::FxHashMap;

use crate::Descriptions;
use crate::azure_id::{AzureId, is_known};
use crate::draft::{Draft, Link, Target};
use directory::{Directory, Miss};
use matching::{Matcher, Scope};
use outward::{Holder, Sameness};

/// Adds `drafts` to `inventory`, which already lists their runs.
pub(crate) fn link(
    inventory: &mut Inventory,
    drafts: Vec<(RunId, Draft)>,
    descriptions: &Descriptions,
) {
    let wiring = wiring::Wiring::new(&drafts).into();
    let mut linker = Linker {
        descriptions,
        scopes: inventory
            .runs
            .iter()
            .map(|run| Scope::of(run, descriptions))
            .collect(),
        subnet_matcher: Matcher::new(descriptions.subnets.iter().map(|it| &it.selector)),
        cluster_matcher: Matcher::new(descriptions.clusters.iter().map(|it| &it.selector)),
        same_subnets: FxHashMap::default(),
        same_clusters: FxHashMap::default(),
        nameless_networks: FxHashMap::default(),
        inventory,
        clusters: Directory::new(&wiring),
        networks: Directory::new(&wiring),
        subnets: Directory::new(&wiring),
    };
    let mut pending: Vec<_> = drafts
        .into_iter()
        .map(|(run, draft)| linker.declare(run, draft))
        .collect();
    for pending in &mut pending {
        if let Some(found) = pending.rest.looked_up.take() {
            linker.adopt(pending.run, *found);
        }
    }
    for pending in pending {
        linker.connect(pending);
    }
    let unused = linker
        .subnet_matcher
        .unused()
        .chain(linker.cluster_matcher.unused());
    linker.inventory.extraction.unused_entries.extend(unused);
}

struct Linker<'i> {
    inventory: &'i mut Inventory,
    clusters: Directory<ClusterId>,
    networks: Directory<NetworkId>,
    subnets: Directory<SubnetId>,
    descriptions: &'i Descriptions,
    /// For each run.
    scopes: Vec<Scope>,
    subnet_matcher: Matcher<'i>,
    cluster_matcher: Matcher<'i>,
    same_subnets: FxHashMap<Sameness, SubnetId>,
    same_clusters: FxHashMap<Sameness, ClusterId>,
    nameless_networks: FxHashMap<ClusterId, NetworkId>,
}

/// What is left of a draft once everything that can be referred to has its id.
struct Pending {
    run: RunId,
    clusters: Vec<(ClusterId, Link, Vec<Link>)>,
    subnets: Vec<(SubnetId, Link)>,
    rest: Draft,
}

impl Linker<'_> {
    fn declare(&mut self, run: RunId, mut draft: Draft) -> Pending {
        for found in draft.networks.drain(..) {
            let address = found.network.resource.address.clone();
            let facts = ranges_of(&found.network.address_space);
            let id = self.inventory.add_network(found.network);
            self.networks.add(run, address, found.id, facts, id);
        }
        let clusters = draft.clusters.drain(..).map(|found| {
            let address = found.cluster.resource.address.clone();
            let id = self.inventory.add_cluster(found.cluster);
            self.clusters.add(run, address, found.id, None, id);
            (id, found.api_server_subnet, found.hosted_subnets)
        });
        let clusters = clusters.collect();
        let subnets = draft.subnets.drain(..).map(|found| {
            let address = found.subnet.resource.address.clone();
            let facts = ranges_of(&found.subnet.prefixes);
            let id = self.inventory.add_subnet(found.subnet);
            self.amend_subnet(id, found.id.as_ref());
            self.subnets.add(run, address, found.id, facts, id);
            (id, found.network)
        });
        let subnets = subnets.collect();
        Pending {
            run,
            clusters,
            subnets,
            rest: draft,
        }
    }

    fn connect(
        &mut self,
        Pending {
            run,
            clusters,
            subnets,
            rest,
        }: Pending,
    ) {
        for (id, network) in subnets {
            self.inventory[id].network = self.network(run, network);
        }
        for (id, api_server, hosted) in clusters {
            let resource = self.inventory[id].resource.clone();
            let holder = Holder {
                resource: &resource,
                attribute: "api_server_access_profile.subnet_id",
                cluster: Some(id),
            };
            self.inventory[id].api_server_subnet = self.held_subnet(api_server, holder);
            let hosted = hosted.into_iter().enumerate().map(|(index, link)| {
                let attribute = &format!("hosted_subnets[{index}]");
                self.held_subnet(
                    link,
                    Holder {
                        attribute,
                        ..holder
                    },
                )
            });
            self.inventory[id].hosted_subnets = hosted.collect();
        }
        let mut extra_pools = rest.pools.iter().filter(|it| !it.pool.is_default);
        let any_lacks_subnet = extra_pools.any(|it| it.subnet.is_unset());
        for found in rest.pools {
            let pool = self.pool(found, any_lacks_subnet);
            self.inventory.add_pool(pool);
        }
        for found in rest.peerings {
            let (local, remote) = (
                self.network(run, found.local),
                self.network(run, found.remote),
            );
            let mut peering = Peering::new(found.resource, local, remote);
            peering.complete = found.complete;
            self.inventory.peerings.push(peering);
        }
        for found in rest.users {
            if let Some(subnet) = self.shared_subnet(&found.subnet, &found.resource) {
                let user = SubnetUser::new(found.resource, subnet, found.addresses);
                self.inventory.subnet_users.push(user);
            }
        }
        self.inventory.extraction.gaps.extend(rest.gaps);
        self.inventory.extraction.moves.extend(rest.moves);
        self.inventory.extraction.mismatches.extend(rest.mismatches);
    }

    fn subnet(&mut self, run: RunId, link: Link) -> Setting<SubnetId> {
        let found = link
            .value()
            .map(|target| self.subnets.find(self.inventory, run, target));
        resolve(link, found, "subnet", |id, resource, cause| {
            let mut subnet = Subnet::new(resource.clone());
            subnet.name = name(&id.path.name, &resource);
            subnet.prefixes = Setting::Unknown(Arc::clone(&cause));
            subnet.delegations = Setting::Unknown(cause);
            if let Some(network) = id.parent() {
                let mut via = resource;
                via.address = format!("the network of {}", via.address);
                subnet.network =
                    self.network(run, Setting::known(Target::Named(network, via.into())));
            }
            let added = self.inventory.add_subnet(subnet);
            self.subnets.add_external(run, id, added);
            added
        })
    }

    fn network(&mut self, run: RunId, link: Link) -> Setting<NetworkId> {
        let found = link
            .value()
            .map(|target| self.networks.find(self.inventory, run, target));
        resolve(link, found, "network", |id, resource, cause| {
            let mut network = Network::new(resource);
            network.name = name(&id.path.name, &network.resource);
            network.address_space = Setting::Unknown(cause);
            let added = self.inventory.add_network(network);
            self.networks.add_external(run, id, added);
            added
        })
    }

    fn cluster(&mut self, run: RunId, link: Link) -> Setting<ClusterId> {
        let found = link
            .value()
            .map(|target| self.clusters.find(self.inventory, run, target));
        resolve(link, found, "cluster", |id, resource, cause| {
            let mut cluster = Cluster::new(resource);
            cluster.name = name(&id.path.name, &cluster.resource);
            cluster.resource_group = name(&id.group, &cluster.resource);
            cluster.region = Setting::Unknown(Arc::clone(&cause));
            cluster.tier = Setting::Unknown(Arc::clone(&cause));
            cluster.network = unknown_profile(&cause);
            let added = self.inventory.add_cluster(cluster);
            self.clusters.add_external(run, id, added);
            added
        })
    }
}

/// Turns `link` into what was `found` for it, or into a stand-in for a resource that is elsewhere.
fn resolve<Id>(
    link: Link,
    found: Option<Result<Id, Miss>>,
    noun: &str,
    stand_in: impl FnOnce(AzureId, Resource, Arc<Unknown>) -> Id,
) -> Setting<Id> {
    match (link, found) {
        (Setting::Known(_, origin), Some(Ok(id))) => Setting::Known(id, origin),
        (Setting::Known(Target::Named(id, via), origin), Some(Err(miss))) => {
            let reason = match miss {
                Miss::Ambiguous => {
                    format!("more than one {noun} has the names of `{}`", via.address)
                }
                Miss::Absent if id.is_known() => format!("no root creates `{}`", via.address),
                Miss::Absent => format!("the names of `{}` are not all known", via.address),
            };
            let cause =
                Unknown::new(reason, via.location.clone()).with_help("Check a plan with --plan.");
            Setting::Known(stand_in(id, *via, cause.into()), origin)
        }
        (Setting::Known(Target::Opaque(_, cause), _) | Setting::Unknown(cause), _) => {
            Setting::Unknown(cause)
        }
        (Setting::Known(_, origin), _) => {
            let place = origin
                .receiver
                .clone()
                .unwrap_or_else(|| origin.location.clone());
            Setting::Unknown(Unknown::new(format!("this is not the id of a {noun}"), place).into())
        }
        (Setting::Unset, _) => Setting::Unset,
    }
}

fn name(text: &str, resource: &Resource) -> Setting<String> {
    let location = resource.location.clone();
    if is_known(text) {
        Setting::Known(text.to_owned(), akslint_model::Origin::at(location).into())
    } else {
        Setting::Unknown(Unknown::new("its name is not known", location).into())
    }
}

/// The ranges as text, if they are all known.
fn ranges_of(ranges: &akslint_model::Ranges) -> Option<Vec<String>> {
    ranges
        .value()?
        .iter()
        .map(|range| range.value().cloned())
        .collect()
}

fn unknown_profile(cause: &Arc<Unknown>) -> NetworkProfile {
    fn unknown<T>(cause: &Arc<Unknown>) -> Setting<T> {
        Setting::Unknown(Arc::clone(cause))
    }
    let mut profile = NetworkProfile::default();
    profile.plugin = unknown(cause);
    profile.overlay = unknown(cause);
    profile.policy = unknown(cause);
    profile.data_plane = unknown(cause);
    profile.pod_cidrs = unknown(cause);
    profile.service_cidrs = unknown(cause);
    profile.dns_service_ip = unknown(cause);
    profile.load_balancer_sku = unknown(cause);
    profile.outbound_type = unknown(cause);
    profile.outbound_ports = unknown(cause);
    profile
}
