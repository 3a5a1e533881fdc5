//! Fills in what the configuration says of a subnet, or else asks for it.

use std::sync::Arc;

use akslint_model::{
    ClusterId, Network, NetworkId, Origin, Resource, Setting, Subnet, SubnetId, Unknown,
};

use super::advice::{Handle, Lack, asks};
use super::matching::Match;
use super::outward::{Holder, Outward, Sameness};
use super::{Linker, ranges_of};
use crate::azure_id::AzureId;
use crate::draft::Link;

impl Linker<'_> {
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
    pub(super) fn default_subnet(&mut self, index: usize, holder: Holder<'_>) -> Setting<SubnetId> {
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
        if ranges_of(&subnet.prefixes).is_none() && !description.prefixes.is_unset() {
            subnet.prefixes.clone_from(&description.prefixes);
        }
        if subnet.used_addresses.is_unset() {
            subnet.used_addresses = description.used_addresses.clone();
        }
    }
}
