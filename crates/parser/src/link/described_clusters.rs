//! Fills in what the configuration says of a pool's cluster, or else asks for it.

use akslint_model::{Cluster, ClusterId, NetworkMode, NetworkPlugin, Pool, Setting, Unknown};

use super::advice::{Lack, asks};
use super::matching::Match;
use super::outward::{Holder, Outward, Sameness};
use super::{Linker, unknown_profile};
use crate::draft::{DraftPool, Link};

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
