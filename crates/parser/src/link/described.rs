//! Links to subnets and clusters that may be defined elsewhere: fills in what the configuration
//! says of them, or else asks for it.

use std::sync::Arc;

use akslint_model::{
    Cluster, ClusterId, Network, NetworkId, NetworkMode, NetworkPlugin, Origin, Pool, Ranges,
    Resource, RunId, Setting, Subnet, SubnetId, Unknown,
};

use super::advice::{Handle, Lack, asks};
use super::matching::Match;
use super::{Linker, ranges_of, unknown_profile};
use crate::azure_id::{AzureId, IdPath};
use crate::descriptions::Selector;
use crate::draft::{DraftPool, Link, Target};

/// The attribute that holds a link.
#[derive(Clone, Copy)]
pub(super) struct Holder<'a> {
    pub(super) resource: &'a Resource,
    /// As azurerm spells it.
    pub(super) attribute: &'a str,
    pub(super) cluster: Option<ClusterId>,
}

/// A ground on which two links to described resources lead to the same one.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Sameness {
    /// One description lists both references.
    Description(RunId, usize),
    /// One description fits both, and they have the same names.
    Names(usize, String, IdPath),
    /// A cluster's subnets cannot overlap.
    Ranges(RunId, ClusterId, Vec<String>),
}

/// A link to something that its run may not create.
struct Outward {
    /// Its own reference first, if it has one, and then the attribute that holds it.
    references: Vec<String>,
    names: Option<AzureId>,
    /// What stands in for it, if nothing creates it.
    resource: Resource,
    /// Why its id is unknown, if it is.
    cause: Option<Arc<Unknown>>,
    origin: Arc<Origin>,
}

impl Outward {
    fn of(link: &Link, holder: Holder<'_>) -> Option<Self> {
        let Setting::Known(target, origin) = link else {
            return None;
        };
        let attribute = || format!("{}.{}", holder.resource.address, holder.attribute);
        let (own, names, resource, cause) = match target {
            Target::Declared(_) | Target::Foreign(..) => return None,
            Target::Named(id, via) => {
                // The stand-in for an id that is written out has a phrase for an address.
                let is_block = via
                    .address
                    .split(' ')
                    .next()
                    .is_some_and(|it| it.contains('.'));
                let own = is_block.then(|| via.address.clone());
                (own, Some(id.clone()), (**via).clone(), None)
            }
            Target::Opaque(reference, cause) => {
                let address = reference.clone().unwrap_or_else(attribute);
                let mut resource = Resource::new(holder.resource.run, address);
                resource.location = (origin.receiver.clone()).unwrap_or(origin.location.clone());
                resource.calls.clone_from(&holder.resource.calls);
                resource.external = true;
                (reference.clone(), None, resource, Some(Arc::clone(cause)))
            }
        };
        Some(Self {
            references: own.into_iter().chain([attribute()]).collect(),
            names,
            resource,
            cause,
            origin: Arc::clone(origin),
        })
    }

    fn references(&self) -> Vec<&str> {
        self.references.iter().map(String::as_str).collect()
    }

    fn handle(&self) -> Handle {
        let is_written_out = self.references.len() == 1 && !self.origin.sensitive;
        match &self.names {
            Some(id) if is_written_out && id.is_known() => Handle::Names(id.clone()),
            _ => Handle::Reference(self.references[0].clone()),
        }
    }

    /// Why its id is unknown, in words that tell it from others with the same cause.
    fn own_cause(&self) -> Option<Unknown> {
        let mut cause = self.cause.as_deref()?.clone();
        let reference = &self.references[0];
        let subject = reference.strip_prefix("var.").unwrap_or(reference);
        if !cause.reason.contains(&format!("`{subject}`")) {
            cause.reason = format!("{}, so `{reference}` is not known", cause.reason);
        }
        Some(cause)
    }

    /// Takes the names that `selector` gives, if they are complete.
    fn named_by(mut self, selector: &Selector) -> Self {
        let given = selector.names.as_ref().and_then(|names| names.id.clone());
        self.names = given.or(self.names);
        self
    }

    fn target(&self) -> Option<Target> {
        Some(Target::Named(
            self.names.clone()?,
            self.resource.clone().into(),
        ))
    }

    fn sameness(&self, found: Match) -> Vec<Sameness> {
        let known = self.names.iter().filter(|id| id.is_known());
        let names = known.map(|id| Sameness::Names(found.index, id.group.clone(), id.path.clone()));
        let listed = Sameness::Description(self.resource.run, found.index);
        names
            .chain(found.is_by_reference.then_some(listed))
            .collect()
    }
}

impl Linker<'_> {
    /// Links a pool to its cluster and its subnets.
    pub(super) fn pool(&mut self, found: DraftPool, any_lacks_subnet: bool) -> Pool {
        let mut pool = found.pool;
        let mut holder = Holder {
            resource: &pool.resource,
            attribute: "kubernetes_cluster_id",
            cluster: None,
        };
        let (cluster, description) = self.held_cluster(found.cluster, holder, any_lacks_subnet);
        (holder.attribute, holder.cluster) = ("vnet_subnet_id", cluster.value().copied());
        pool.subnet = match description.filter(|_| found.subnet.is_unset()) {
            Some(index) => self.default_subnet(index, holder),
            None => self.held_subnet(found.subnet, holder),
        };
        holder.attribute = "pod_subnet_id";
        pool.pod_subnet = self.held_subnet(found.pod_subnet, holder);
        pool.cluster = cluster;
        pool
    }

    pub(super) fn held_subnet(&mut self, link: Link, holder: Holder<'_>) -> Setting<SubnetId> {
        let run = holder.resource.run;
        let Some(outward) = Outward::of(&link, holder) else {
            return self.subnet(run, link);
        };
        let (handle, origin) = (outward.handle(), Arc::clone(&outward.origin));
        let scope = &self.scopes[run.index()];
        let found =
            (self.subnet_matcher).find(scope, &outward.references(), outward.names.as_ref());
        let subnet = match (found, outward.own_cause()) {
            (Some(found), _) => self.described_subnet(found, outward, holder),
            (None, Some(cause)) => Setting::Unknown(self.ask_for_subnet(run, &handle, &cause)),
            (None, None) => self.subnet(run, link),
        };
        let Some(&id) = subnet.value() else {
            return subnet;
        };
        self.ask_for_range(id, &handle);
        Setting::Known(id, origin)
    }

    /// The subnet of something other than a pool, if any pool may be on it.
    pub(super) fn shared_subnet(&mut self, link: &Link, resource: &Resource) -> Option<SubnetId> {
        let holder = Holder {
            resource,
            attribute: "subnet_id",
            cluster: None,
        };
        let scope = &self.scopes[resource.run.index()];
        if let Some(it) = Outward::of(link, holder)
            && let Some(found) =
                self.subnet_matcher
                    .find(scope, &it.references(), it.names.as_ref())
        {
            return self.described_subnet(found, it, holder).value().copied();
        }
        self.subnets
            .find(self.inventory, resource.run, link.value()?)
            .ok()
    }

    /// Adds what the configuration says to a subnet that a run creates.
    pub(super) fn amend_subnet(&mut self, id: SubnetId, names: Option<&AzureId>) {
        let resource = &self.inventory[id].resource;
        let scope = &self.scopes[resource.run.index()];
        let handle = Handle::Reference(resource.address.clone());
        if let Some(found) = self.subnet_matcher.find(scope, &[&resource.address], names) {
            self.fill_subnet(id, found.index);
        }
        self.ask_for_range(id, &handle);
    }

    /// Asks for the range of a subnet, if it is unknown and nothing says how to supply it.
    fn ask_for_range(&mut self, id: SubnetId, handle: &Handle) {
        let subnet = &self.inventory[id];
        let is_bare = |cause: &&Arc<Unknown>| {
            cause.help.is_none() || subnet.resource.external && !asks(cause)
        };
        if let Some(cause) = subnet.prefixes.unknown().filter(is_bare) {
            let cause = self.ask_for_subnet(subnet.resource.run, handle, cause);
            self.inventory[id].prefixes = Setting::Unknown(cause);
        }
    }

    /// The subnet of a pool that names none, on the cluster whose description is at `index`.
    fn default_subnet(&mut self, index: usize, holder: Holder<'_>) -> Setting<SubnetId> {
        let description = &self.descriptions.clusters[index];
        let place = &description.selector.location;
        let (Some(index), Some(cluster)) = (description.subnet, holder.cluster) else {
            return Setting::Unknown(Lack::Subnet.at(place));
        };
        let mut resource = self.inventory[cluster].resource.clone();
        resource.address = format!("the subnet of {}", resource.address);
        let outward = Outward {
            references: Vec::new(),
            names: None,
            resource,
            cause: None,
            origin: Origin::at(place.clone()).into(),
        };
        let is_by_reference = true;
        self.described_subnet(
            Match {
                index,
                is_by_reference,
            },
            outward,
            holder,
        )
    }

    fn described_subnet(
        &mut self,
        found: Match,
        link: Outward,
        holder: Holder<'_>,
    ) -> Setting<SubnetId> {
        let run = holder.resource.run;
        let description = &self.descriptions.subnets[found.index];
        let link = link.named_by(&description.selector);
        let mut grounds = link.sameness(found);
        let ranges = holder.cluster.zip(ranges_of(&description.prefixes));
        grounds.extend(ranges.map(|(cluster, ranges)| Sameness::Ranges(run, cluster, ranges)));

        let target = link.target();
        let listed = target
            .as_ref()
            .and_then(|it| self.subnets.find(self.inventory, run, it).ok());
        let earlier = || {
            grounds
                .iter()
                .find_map(|it| self.same_subnets.get(it).copied())
        };
        let subnet = match (listed.or_else(earlier), target) {
            (Some(id), _) => Setting::Known(id, link.origin),
            (None, Some(target)) => self.subnet(run, Setting::Known(target, link.origin)),
            (None, None) => {
                let place = description.selector.location.clone();
                let cause = Arc::new(Unknown::new("the subnet is defined elsewhere", place));
                let mut network = Network::new(link.resource.clone());
                network.resource.address = format!("the network of {}", link.resource.address);
                network.address_space = Setting::Unknown(Arc::clone(&cause));
                let mut subnet = Subnet::new(link.resource);
                subnet.network = Setting::known(self.network_around(holder.cluster, network));
                subnet.prefixes = Setting::Unknown(Arc::clone(&cause));
                subnet.delegations = Setting::Unknown(cause);
                Setting::Known(self.inventory.add_subnet(subnet), link.origin)
            }
        };
        if let Some(&id) = subnet.value() {
            self.same_subnets
                .extend(grounds.into_iter().map(|it| (it, id)));
            self.fill_subnet(id, found.index);
        }
        subnet
    }

    /// The one network of the nameless subnets of `cluster`, for which `fresh` may stand in.
    fn network_around(&mut self, cluster: Option<ClusterId>, fresh: Network) -> NetworkId {
        let Some(cluster) = cluster else {
            return self.inventory.add_network(fresh);
        };
        let entry = self.nameless_networks.entry(cluster);
        *entry.or_insert_with(|| self.inventory.add_network(fresh))
    }

    fn fill_subnet(&mut self, id: SubnetId, index: usize) {
        let description = &self.descriptions.subnets[index];
        let subnet = &mut self.inventory[id];
        fill(&mut subnet.prefixes, &description.prefixes);
        if subnet.used_addresses.is_unset() {
            subnet.used_addresses = description.used_addresses.clone();
        }
        if let Some(&network) = subnet.network.value() {
            let network = &mut self.inventory[network];
            if network.resource.external && network.address_space.unknown().is_some() {
                let place = &description.selector.location;
                network.address_space = Setting::Unknown(Lack::AddressSpace.at(place));
            }
            fill(&mut network.address_space, &description.address_space);
        }
    }

    /// The cluster that `link` names, and the position of its description if it is a stand-in.
    fn held_cluster(
        &mut self,
        link: Link,
        holder: Holder<'_>,
        needs_subnet: bool,
    ) -> (Setting<ClusterId>, Option<usize>) {
        let run = holder.resource.run;
        let Some(outward) = Outward::of(&link, holder) else {
            return (self.cluster(run, link), None);
        };
        let scope = &self.scopes[run.index()];
        let found =
            (self.cluster_matcher).find(scope, &outward.references(), outward.names.as_ref());
        if let Some(found) = found {
            return self.described_cluster(found, outward);
        }
        let ask = |linker: &Self, cause: &Unknown| {
            linker.ask_for_cluster(run, &outward.handle(), cause, needs_subnet)
        };
        if let Some(cause) = outward.own_cause() {
            return (Setting::Unknown(ask(self, &cause)), None);
        }
        let cluster = self.cluster(run, link);
        if let Some(&id) = cluster.value()
            && self.inventory[id].resource.external
            && let Some(cause) = self.inventory[id].network.plugin.unknown()
            && !asks(cause)
        {
            let cause = ask(self, cause);
            self.inventory[id].network = unknown_profile(&cause);
            self.inventory[id].region = Setting::Unknown(cause);
        }
        (cluster, None)
    }

    fn described_cluster(
        &mut self,
        found: Match,
        link: Outward,
    ) -> (Setting<ClusterId>, Option<usize>) {
        let run = link.resource.run;
        let description = &self.descriptions.clusters[found.index];
        let place = &description.selector.location;
        if let Some(subnet) = description.subnet {
            self.subnet_matcher.mark_used(subnet);
        }
        let link = link.named_by(&description.selector);
        let listed = Sameness::Description(run, found.index);
        let earlier = self
            .same_clusters
            .get(&listed)
            .filter(|_| found.is_by_reference);
        let setting = match (earlier, link.target()) {
            (Some(&id), _) => Setting::Known(id, link.origin),
            (None, Some(target)) => self.cluster(run, Setting::Known(target, link.origin)),
            (None, None) => {
                let cause = Unknown::new("the cluster is defined elsewhere", place.clone()).into();
                let mut cluster = Cluster::new(link.resource);
                cluster.network = unknown_profile(&cause);
                cluster.tier = Setting::Unknown(cause);
                Setting::Known(self.inventory.add_cluster(cluster), link.origin)
            }
        };
        let Some(&id) = setting
            .value()
            .filter(|&&id| self.inventory[id].resource.external)
        else {
            return (setting, None);
        };
        if found.is_by_reference {
            self.same_clusters.insert(listed, id);
        }
        let cluster = &mut self.inventory[id];
        let region = description.region.clone();
        cluster.region = region.or_else(|| Setting::Unknown(Lack::Region.at(place)));
        let mode = description.network_mode.clone();
        let mode = mode.or_else(|| Setting::Unknown(Lack::NetworkMode.at(place)));
        cluster.network.overlay = mode.clone().map(|mode| mode == NetworkMode::Overlay);
        cluster.network.plugin = mode.map(|mode| match mode {
            NetworkMode::Kubenet => NetworkPlugin::Kubenet,
            NetworkMode::None => NetworkPlugin::None,
            _ => NetworkPlugin::Azure,
        });
        (setting, Some(found.index))
    }
}

/// Puts `stated` in place of `ranges`, unless those are all known.
fn fill(ranges: &mut Ranges, stated: &Ranges) {
    if ranges_of(ranges).is_none() && !stated.is_unset() {
        ranges.clone_from(stated);
    }
}
