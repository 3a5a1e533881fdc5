//! Turns a link into the id of a resource in the inventory.
//!
//! If no run creates the resource, a *placeholder* is added for it: an external resource whose
//! settings are unknown. Every link of a run with the same names gets the same placeholder, so
//! pools on one looked-up subnet are still added together.

use std::sync::Arc;

use akslint_model::text::listed;
use akslint_model::{
    Cause, Cluster, ClusterId, Fetchable, Help, Inventory, Network, NetworkId, NetworkProfile,
    Ranges, Resource, RunId, Setting, Subnet, SubnetId, Unknown,
};

use super::index::{LookupError, ResourceIndex};
use super::run_graph::RunGraph;
use crate::id::{AzureId, IdKind};
use crate::partial_text::{Hole, PartialText};
use crate::unlinked::{Link, Target};

const LINK_IT: &str = "If another repository creates it, link that one under [[repositories]] in \
    akslint.toml. Otherwise check a plan with --plan.";

/// The inventory, with an index of each kind of resource that can be linked to.
pub(super) struct Resolver<'r> {
    pub(super) inventory: &'r mut Inventory,
    pub(super) clusters: ResourceIndex<'r, ClusterId>,
    pub(super) networks: ResourceIndex<'r, NetworkId>,
    pub(super) subnets: ResourceIndex<'r, SubnetId>,
    /// The sources that may create a resource which is not found.
    unfetched: Arc<[Fetchable]>,
}

impl<'r> Resolver<'r> {
    pub(super) fn new(
        inventory: &'r mut Inventory,
        graph: &'r RunGraph,
        unfetched: Arc<[Fetchable]>,
    ) -> Self {
        Self {
            inventory,
            unfetched,
            clusters: ResourceIndex::new(graph),
            networks: ResourceIndex::new(graph),
            subnets: ResourceIndex::new(graph),
        }
    }

    /// The subnet that `target` means in `run`, if it is in the inventory already.
    pub(super) fn existing_subnet(&self, run: RunId, target: &Target) -> Option<SubnetId> {
        self.subnets.find(self.inventory, run, target).ok()
    }

    pub(super) fn subnet(&mut self, run: RunId, link: Link) -> Setting<SubnetId> {
        let found = link
            .value()
            .map(|target| self.subnets.find(self.inventory, run, target));
        resolve(
            link,
            found,
            self.unfetched.clone(),
            IdKind::Subnet,
            |id, resource, cause| {
                let mut subnet = Subnet::new(resource);
                subnet.name = name(&id.path.name, &subnet.resource);
                subnet.resource_group = id.group_at(&subnet.resource.location);
                subnet.prefixes = Setting::Unknown(Arc::clone(&cause));
                subnet.delegations = Setting::Unknown(cause);
                if let Some(network) = id.parent() {
                    let placeholder = related(IdKind::Network, &subnet.resource);
                    let target = Target::with_placeholder(network, placeholder);
                    subnet.network = self.network(run, Setting::known(target));
                }
                let added = self.inventory.add_subnet(subnet);
                self.subnets.add_placeholder(run, id, added);
                added
            },
        )
    }

    pub(super) fn network(&mut self, run: RunId, link: Link) -> Setting<NetworkId> {
        let found = link
            .value()
            .map(|target| self.networks.find(self.inventory, run, target));
        resolve(
            link,
            found,
            self.unfetched.clone(),
            IdKind::Network,
            |id, resource, cause| {
                let mut network = Network::new(resource);
                network.name = name(&id.path.name, &network.resource);
                network.address_space = Setting::Unknown(cause);
                let added = self.inventory.add_network(network);
                self.networks.add_placeholder(run, id, added);
                added
            },
        )
    }

    pub(super) fn cluster(&mut self, run: RunId, link: Link) -> Setting<ClusterId> {
        let found = link
            .value()
            .map(|target| self.clusters.find(self.inventory, run, target));
        resolve(
            link,
            found,
            self.unfetched.clone(),
            IdKind::Cluster,
            |id, resource, cause| {
                let mut cluster = Cluster::new(resource);
                cluster.name = name(&id.path.name, &cluster.resource);
                cluster.subscription = id.subscription().map(str::to_owned);
                cluster.resource_group = name(&id.group, &cluster.resource);
                cluster.region = Setting::Unknown(Arc::clone(&cause));
                cluster.tier = Setting::Unknown(Arc::clone(&cause));
                cluster.network = unknown_profile(&cause);
                let added = self.inventory.add_cluster(cluster);
                self.clusters.add_placeholder(run, id, added);
                added
            },
        )
    }
}

/// The id that was `found` for `link`. If it has names but was not found, `add_placeholder` is
/// given those names, the resource to show, and the reason why its settings are unknown.
fn resolve<Id>(
    link: Link,
    found: Option<Result<Id, LookupError>>,
    unfetched: Arc<[Fetchable]>,
    kind: IdKind,
    add_placeholder: impl FnOnce(AzureId, Resource, Arc<Unknown>) -> Id,
) -> Setting<Id> {
    let noun = kind.noun();
    match (link, found) {
        (Setting::Known(_, origin), Some(Ok(id))) => Setting::Known(id, origin),
        (
            Setting::Known(
                Target::Named {
                    id, placeholder, ..
                },
                origin,
            ),
            Some(Err(miss)),
        ) => {
            let address = &placeholder.address;
            let holes = id.holes();
            let reason = match miss {
                LookupError::Ambiguous => {
                    format!("more than one {noun} has the names of `{address}`")
                }
                LookupError::Absent if id.is_known() => format!("no root creates `{address}`"),
                LookupError::Absent => {
                    format!("{}, so `{address}` cannot be looked up", reasons(&holes))
                }
            };
            let cause = Unknown::new(reason, placeholder.location.clone());
            let fetch = format!("{}, or check a plan with --plan.", Fetchable::ADVICE);
            let is_absent = matches!(miss, LookupError::Absent);
            let help = match holes.first().and_then(|hole| hole.help.as_deref()) {
                Some(help) => help,
                None if is_absent && !unfetched.is_empty() => &fetch,
                None if is_absent && id.is_known() => LINK_IT,
                None => Help::CHECK_A_PLAN,
            };
            let wanted = if is_absent { unfetched } else { Arc::default() };
            let cause = cause.with_help(help).wanting(wanted).into();
            Setting::Known(add_placeholder(id, *placeholder, cause), origin)
        }
        (Setting::Known(Target::Opaque(_, cause), _) | Setting::Unknown(cause), _) => {
            Setting::Unknown(cause)
        }
        (Setting::Known(_, origin), _) => {
            let place = origin.receiver.as_ref().unwrap_or(&origin.location).clone();
            Setting::Unknown(Unknown::new(format!("this is not the id of a {noun}"), place).into())
        }
        (Setting::Unset, _) => Setting::Unset,
    }
}

/// Why the `holes` are unknown: "variables `a` and `b` have no value".
fn reasons(holes: &[&Hole]) -> String {
    let variable = |hole: &&Hole| match &hole.cause {
        Some(Cause::MissingVariable(name)) => Some(format!("`{name}`")),
        _ => None,
    };
    match holes.iter().map(variable).collect::<Option<Vec<_>>>() {
        Some(names) if names.len() > 1 => {
            format!("variables {} have no value", listed(names, "and"))
        }
        _ => listed(holes.iter().map(|hole| &hole.reason), "and"),
    }
}

/// The placeholder for a resource that is known only through `other`: `the network of var.subnet_id`.
pub(super) fn related(kind: IdKind, other: &Resource) -> Resource {
    let mut resource = other.clone();
    resource.address = format!("the {} of {}", kind.noun(), other.address);
    resource
}

fn name(text: &PartialText, resource: &Resource) -> Setting<String> {
    let location = &resource.location;
    let unknown = || Unknown::new("its name is not known", location.clone()).into();
    text.setting(location)
        .unwrap_or_else(|| Setting::Unknown(unknown()))
}

/// The ranges as written, if they are all known.
pub(super) fn known_ranges(ranges: &Ranges) -> Option<Vec<String>> {
    ranges
        .value()?
        .iter()
        .map(|range| range.value().cloned())
        .collect()
}

/// The network profile of a cluster that is declared elsewhere.
pub(super) fn unknown_profile(cause: &Arc<Unknown>) -> NetworkProfile {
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
