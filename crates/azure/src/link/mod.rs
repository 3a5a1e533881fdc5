//! Joins the resources of all runs into one inventory, turning each link into an id.
//!
//! It takes two passes, since a link may lead into any run. The first declares every network,
//! cluster and subnet. The second resolves the links: [`Linker::link_pool`] is where a pool gets
//! its cluster and its subnet. Last, [`twins`] adds what `--azure` knows.

mod advice;
mod data_sources;
mod described_clusters;
mod described_subnets;
mod external_ref;
mod index;
mod matching;
mod resolver;
mod routing;
mod run_graph;
mod twins;
mod unread;

use std::collections::BTreeSet;

use akslint_model::{
    ClusterId, Dialect, Field, Inventory, Location, Peering, Pool, PoolId, RunId, SubnetId,
    SubnetUser,
};
use rustc_hash::FxHashSet;

use self::advice::Advisor;
use self::described_clusters::DescribedClusters;
use self::described_subnets::DescribedSubnets;
use self::external_ref::LinkSite;
use self::matching::RunScope;
use self::resolver::{Resolver, known_ranges};
use self::run_graph::RunGraph;
use self::twins::Names;
pub use self::twins::audit;
use crate::descriptions::Descriptions;
use crate::unlinked::{Link, UnlinkedPool, UnlinkedResources};

/// Adds the resources of `runs` to `inventory`, which already lists the runs themselves.
///
/// Returns the locations of the `descriptions` that applied to nothing.
pub fn link(
    inventory: &mut Inventory,
    runs: Vec<(RunId, UnlinkedResources)>,
    descriptions: &Descriptions,
) -> Vec<Location> {
    let total = |count: fn(&UnlinkedResources) -> usize| runs.iter().map(|it| count(&it.1)).sum();
    inventory.clusters.reserve(total(|it| it.clusters.len()));
    inventory.pools.reserve(total(|it| it.pools.len()));
    inventory.networks.reserve(total(|it| it.networks.len()));
    inventory.subnets.reserve(total(|it| it.subnets.len()));
    let graph = RunGraph::new(&runs);
    let scope = |run| RunScope::of(run, descriptions);
    let scopes: &Vec<_> = &inventory.runs.iter().map(scope).collect();
    let advisor = Advisor {
        descriptions,
        scopes,
    };
    let unfetched = runs.iter().flat_map(|(_, resources)| &resources.unfetched);
    let unfetched: BTreeSet<_> = unfetched.cloned().collect();
    let mut linker = Linker {
        resolver: Resolver::new(inventory, &graph, unfetched.into_iter().collect()),
        subnets: DescribedSubnets::new(advisor),
        clusters: DescribedClusters::new(advisor),
        without_subnet: FxHashSet::default(),
    };
    let declare = |(run, resources)| linker.declare(run, resources);
    let mut pending: Vec<_> = runs.into_iter().map(declare).collect();
    for pending in &mut pending {
        if let Some(found) = pending.rest.data_sources.take() {
            data_sources::add(&mut linker.resolver, pending.run, *found);
        }
    }
    let mut unread = Vec::new();
    let (mut routings, mut inline_tables) = (Vec::new(), Vec::new());
    for mut pending in pending {
        routings.push((pending.run, std::mem::take(&mut pending.rest.routing)));
        inline_tables.append(&mut pending.route_tables);
        unread.append(&mut pending.rest.unread);
        linker.resolve(pending);
    }
    routing::link(&mut linker.resolver, &graph, routings, inline_tables);
    unread::open_totals(&mut linker.resolver, &mut linker.subnets, unread);
    let used = (linker.subnets.matcher.used()).chain(linker.clusters.matcher.used());
    linker.resolver.inventory.extraction.used_entries = used.collect();
    let unused = linker.subnets.matcher.unused();
    let unused = unused.chain(linker.clusters.matcher.unused()).collect();
    if let Some(deployment) = &descriptions.deployment {
        let names = Names {
            clusters: linker.resolver.clusters.names,
            networks: linker.resolver.networks.names,
            subnets: linker.resolver.subnets.names,
            without_subnet: linker.without_subnet,
        };
        twins::join(
            inventory,
            &names,
            deployment,
            descriptions.departures.as_ref(),
        );
    }
    unused
}

struct Linker<'l> {
    resolver: Resolver<'l>,
    subnets: DescribedSubnets<'l>,
    clusters: DescribedClusters<'l>,
    /// The pools that name no subnet.
    without_subnet: FxHashSet<PoolId>,
}

/// The links of one run, which wait for the second pass.
struct PendingLinks {
    run: RunId,
    /// Each cluster with the links to its API server's subnet and to its hosted subnets.
    clusters: Vec<(ClusterId, Link, Vec<Link>)>,
    /// Each subnet with the link to its network.
    subnets: Vec<(SubnetId, Link)>,
    /// Each subnet with the link to its route table, if it names that itself.
    route_tables: Vec<(SubnetId, Link)>,
    /// Each cluster with the link to the subnet of its Application Gateway add-on.
    gateway_subnets: Vec<(ClusterId, Link)>,
    /// Everything but the networks, clusters and subnets.
    rest: UnlinkedResources,
}

impl Linker<'_> {
    /// The first pass: adds the resources that links can lead to.
    fn declare(&mut self, run: RunId, mut resources: UnlinkedResources) -> PendingLinks {
        let resolver = &mut self.resolver;
        for unlinked in resources.networks.drain(..) {
            let address = unlinked.network.resource.address.clone();
            let ranges = known_ranges(&unlinked.network.address_space);
            let id = resolver.inventory.add_network(unlinked.network);
            resolver.networks.add(run, address, unlinked.id, ranges, id);
        }
        let (mut route_tables, mut gateway_subnets) = (Vec::new(), Vec::new());
        let clusters = resources.clusters.drain(..).map(|unlinked| {
            let address = unlinked.cluster.resource.address.clone();
            let id = resolver.inventory.add_cluster(unlinked.cluster);
            resolver.clusters.add(run, address, unlinked.id, None, id);
            gateway_subnets.push((id, unlinked.gateway_subnet));
            (id, unlinked.api_server_subnet, unlinked.hosted_subnets)
        });
        let clusters = clusters.collect();
        let subnets = resources.subnets.drain(..).map(|mut unlinked| {
            let address = unlinked.subnet.resource.address.clone();
            let ranges = known_ranges(&unlinked.subnet.prefixes);
            self.subnets
                .complete(&mut unlinked.subnet, unlinked.id.as_ref());
            let id = resolver.inventory.add_subnet(unlinked.subnet);
            resolver.subnets.add(run, address, unlinked.id, ranges, id);
            route_tables.push((id, unlinked.route_table));
            (id, unlinked.network)
        });
        let subnets = subnets.collect();
        PendingLinks {
            run,
            clusters,
            subnets,
            route_tables,
            gateway_subnets,
            rest: resources,
        }
    }

    /// The second pass: resolves the links of one run.
    fn resolve(&mut self, pending: PendingLinks) {
        let (run, rest) = (pending.run, pending.rest);
        for (id, network) in pending.subnets {
            self.resolver.inventory[id].network = self.resolver.network(run, network);
        }
        for (id, api_server, hosted) in pending.clusters {
            self.link_cluster(id, api_server, hosted);
        }
        let mut extra_pools = rest
            .pools
            .iter()
            .filter(|unlinked| !unlinked.pool.is_default);
        let any_lacks_subnet = extra_pools.any(|unlinked| unlinked.subnet.is_unset());
        for unlinked in rest.pools {
            let lacks_subnet = unlinked.subnet.is_unset();
            let pool = self.link_pool(unlinked, any_lacks_subnet);
            let id = self.resolver.inventory.add_pool(pool);
            self.without_subnet.extend(lacks_subnet.then_some(id));
        }
        let resolver = &mut self.resolver;
        // It matters only if a pool uses it too, so it gets no placeholder of its own.
        for (id, link) in pending.gateway_subnets {
            let found = link
                .value()
                .and_then(|it| resolver.existing_subnet(run, it));
            if let Some(subnet) = found {
                resolver.inventory[id].gateway_subnet = link.map(|_| subnet);
            }
        }
        for unlinked in rest.peerings {
            let local = resolver.network(run, unlinked.local);
            let remote = resolver.network(run, unlinked.remote);
            let mut peering = Peering::new(unlinked.resource, local, remote);
            peering.complete = unlinked.complete;
            resolver.inventory.peerings.push(peering);
        }
        for unlinked in rest.users {
            if let Some(subnet) =
                self.subnets
                    .resolve_user(resolver, &unlinked.subnet, &unlinked.resource)
            {
                let mut user = SubnetUser::new(unlinked.resource, subnet, unlinked.addresses);
                (user.name, user.maybe_elsewhere) = (unlinked.name, unlinked.maybe_elsewhere);
                resolver.inventory.subnet_users.push(user);
            }
        }
        let extraction = &mut resolver.inventory.extraction;
        extraction.gaps.extend(rest.gaps);
        extraction.directives.extend(rest.directives);
        extraction.mismatches.extend(rest.mismatches);
    }

    fn link_cluster(&mut self, id: ClusterId, api_server: Link, hosted: Vec<Link>) {
        let resource = &self.resolver.inventory[id].resource.clone();
        let mut subnet = |link, attribute: &str| {
            let cluster = Some(id);
            let site = LinkSite {
                resource,
                attribute,
                cluster,
            };
            self.subnets.resolve(&mut self.resolver, link, site)
        };
        let api_server = subnet(api_server, "api_server_access_profile.subnet_id");
        let hosted = hosted.into_iter().enumerate();
        let hosted = hosted.map(|(index, link)| subnet(link, &format!("hosted_subnets[{index}]")));
        let hosted = hosted.collect();
        let cluster = &mut self.resolver.inventory[id];
        (cluster.api_server_subnet, cluster.hosted_subnets) = (api_server, hosted);
    }

    /// Resolves a pool's cluster, its node subnet and its pod subnet.
    ///
    /// A pool that names no subnet keeps [`Pool::subnet`] unset, and the rules give it that of its
    /// cluster's default pool. The exception is a cluster that only `akslint.toml` describes.
    fn link_pool(&mut self, unlinked: UnlinkedPool, any_lacks_subnet: bool) -> Pool {
        let (resolver, mut pool) = (&mut self.resolver, unlinked.pool);
        let mut site = LinkSite {
            resource: &pool.resource,
            attribute: "kubernetes_cluster_id",
            cluster: None,
        };
        let cluster = self
            .clusters
            .resolve(resolver, unlinked.cluster, site, any_lacks_subnet);
        if let Some(subnet) = cluster.entry.and_then(|entry| entry.subnet) {
            self.subnets.matcher.mark_used(subnet, pool.resource.run);
        }
        site.cluster = cluster.id.value().copied();
        let is_external = site
            .cluster
            .is_some_and(|id| resolver.inventory[id].resource.external);

        site.attribute = Field::NodeSubnet.name(Dialect::Azurerm);
        pool.subnet = match cluster
            .entry
            .filter(|_| is_external && unlinked.subnet.is_unset())
        {
            Some(entry) => self.subnets.resolve_default(resolver, entry, site),
            None => self.subnets.resolve(resolver, unlinked.subnet, site),
        };
        site.attribute = Field::PodSubnet.name(Dialect::Azurerm);
        pool.pod_subnet = self.subnets.resolve(resolver, unlinked.pod_subnet, site);
        pool.cluster = cluster.id;
        pool
    }
}
