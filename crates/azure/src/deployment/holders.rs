//! Who uses a deployed subnet, besides the pools whose addresses the rules work out themselves.

use std::collections::BTreeMap;
use std::sync::Arc;

use akslint_model::azure::Topic;
use akslint_model::{
    Location, Origin, Resource, RunId, Setting, Subnet, SubnetId, SubnetUser, Unknown,
};
use rustc_hash::FxHashMap;

use super::TAKE_A_SNAPSHOT;
use crate::estate::{DeployedCluster, DeployedSubnet, Estate, Holder, NodeGroup};

/// The use of a subnet by anything but pools.
#[derive(Clone, Debug, Default)]
pub(crate) struct SubnetUse {
    /// The addresses that Azure lists, by what messages call their holders.
    pub(crate) listed: BTreeMap<&'static str, u64>,
    /// Those of them that a resource holds which Terraform could declare, by the digest of its name.
    pub(crate) by_name: BTreeMap<String, u64>,
    /// The nodes of the clusters that the files lack, until they are [settled](Self::settle).
    strays: Vec<StrayNodes>,
    /// Set if more may be in use.
    pub(crate) unlisted: Option<Arc<Unknown>>,
    /// Where the addresses are listed.
    pub(crate) location: Location,
}

/// Nodes that may be those of a declared pool, or else may grow.
#[derive(Clone, Debug)]
pub(crate) struct StrayNodes {
    pub(crate) group: NodeGroup,
    pub(crate) pool: Option<String>,
    addresses: u64,
    cause: Arc<Unknown>,
}

impl SubnetUse {
    /// The use of `deployed`, which was read as `subnet`. `clusters` has those of `estate` by their
    /// node resource groups.
    pub(super) fn of(
        estate: &Estate,
        clusters: &FxHashMap<&NodeGroup, &DeployedCluster>,
        deployed: &DeployedSubnet,
        subnet: &Subnet,
    ) -> Self {
        let (id, used, facts) = (&deployed.resource.id, &deployed.used, &estate.facts);
        let has_all_clusters = facts.lists_all(Topic::Clusters, id.subscription());
        let mut this = Self {
            location: used.location.clone(),
            ..Self::default()
        };
        for holding in &used.holdings {
            if let Holder::Nodes { group, pool } = &holding.holder {
                let Some(cluster) = clusters.get(group) else {
                    if has_all_clusters {
                        this.add(&holding.holder, holding.addresses);
                    } else {
                        let title = format!(
                            "the cluster whose nodes are in `{}` and use `{}`",
                            group.name,
                            id.name()
                        );
                        let cause = super::unread(facts, Topic::Clusters, Some(id.subscription()));
                        // The names settle nothing if the clusters were meant to be there.
                        this.unlisted = cause.clone().map(Arc::new);
                        let cause = cause.unwrap_or_else(|| super::lacking(&title, &used.location));
                        this.strays.push(StrayNodes {
                            group: group.clone(),
                            pool: pool.clone(),
                            addresses: holding.addresses,
                            cause: cause.into(),
                        });
                    }
                    continue;
                };
                let mut names = cluster.pools.iter().map(|own| &own.name);
                if pool
                    .as_ref()
                    .is_some_and(|pool| names.any(|own| own.eq_ignore_ascii_case(pool)))
                {
                    continue;
                }
            }
            this.add(&holding.holder, holding.addresses);
            this.by_name.extend(holding.resources.clone());
        }
        // Only clusters can use a subnet that is delegated to AKS, and their pools are counted.
        let is_for_aks = is_delegated_to_aks(subnet);
        if let Some(hidden) = used
            .hidden
            .clone()
            .filter(|_| !(is_for_aks && has_all_clusters))
        {
            let help = if is_for_aks {
                TAKE_A_SNAPSHOT
            } else {
                "Give the addresses that others take as `used-addresses` in akslint.toml."
            };
            this.unlisted = Some(hidden.with_help(help).into());
        }
        this
    }

    /// The use of a subnet of which nothing is known.
    pub(crate) fn unknown(cause: Arc<Unknown>) -> Self {
        Self {
            location: cause.location.clone(),
            unlisted: Some(cause),
            ..Self::default()
        }
    }

    /// This use with the nodes of the clusters that the files lack. Those that `are_declared` count
    /// as their pool does, and any others may grow. `None` means that it is not known.
    pub(crate) fn settle(&self, are_declared: impl Fn(&StrayNodes) -> Option<bool>) -> Self {
        let mut this = self.clone();
        for nodes in std::mem::take(&mut this.strays) {
            match are_declared(&nodes) {
                Some(true) => continue,
                Some(false) => this.add_to("nodes of other pools", nodes.addresses),
                None => {}
            }
            this.unlisted.get_or_insert(nodes.cause);
        }
        this
    }

    /// What is to be counted, given the `used-addresses` that are `stated` for the subnet.
    ///
    /// They count the same as Azure does. So they stand only where Azure cannot tell, and lists
    /// fewer. Otherwise they are unset.
    pub(crate) fn beside(&self, stated: &mut Setting<i64>) -> Self {
        let count = stated.value().and_then(|&it| u64::try_from(it).ok());
        let listed = self.listed.values().copied().fold(0, u64::saturating_add);
        if self.unlisted.is_some() && count >= Some(listed) {
            return Self::default();
        }
        *stated = Setting::Unset;
        let unlisted = self.unlisted.clone().filter(|_| count.is_none());
        Self {
            unlisted,
            ..self.clone()
        }
    }

    /// A user of `subnet` for each kind of holder, as resources of `run`.
    pub(crate) fn users(&self, run: RunId, subnet: SubnetId) -> impl Iterator<Item = SubnetUser> {
        let listed = self.listed.iter();
        let listed = listed.map(|(&title, &addresses)| (title, stated(addresses, &self.location)));
        let unlisted = self.unlisted.iter();
        let unlisted = unlisted.map(|cause| ("others", Setting::Unknown(Arc::clone(cause))));
        listed.chain(unlisted).map(move |(title, addresses)| {
            let mut resource = Resource::new(run, title);
            (resource.location, resource.external) = (self.location.clone(), true);
            SubnetUser::new(resource, subnet, addresses)
        })
    }

    fn add(&mut self, holder: &Holder, addresses: u64) {
        let title = match holder {
            Holder::Nodes { .. } => "nodes outside any pool",
            Holder::Services(_) => "internal load balancers",
            Holder::ApiServer(_) => "API servers",
            Holder::PrivateEndpoints => "private endpoints",
            Holder::LoadBalancers => "load balancers",
            Holder::ScaleSets => "scale sets",
            Holder::Interfaces => "network interfaces",
            Holder::Others => "other resources",
        };
        self.add_to(title, addresses);
    }

    fn add_to(&mut self, title: &'static str, addresses: u64) {
        let total = self.listed.entry(title).or_default();
        *total = total.saturating_add(addresses);
    }
}

/// All the addresses of `deployed` that are in use now.
pub(super) fn in_use(deployed: &DeployedSubnet) -> Setting<i64> {
    let used = &deployed.used;
    let total = used.total().try_into().unwrap_or(i64::MAX);
    match used.hidden.clone() {
        Some(hidden) => Setting::Unknown(
            hidden
                .with_values(Some(total..=i64::MAX), Vec::new())
                .into(),
        ),
        None => stated(used.total(), &used.location),
    }
}

fn stated(addresses: u64, place: &Location) -> Setting<i64> {
    let origin = Origin::at(place.clone());
    Setting::Known(addresses.try_into().unwrap_or(i64::MAX), origin.into())
}

fn is_delegated_to_aks(subnet: &Subnet) -> bool {
    let is_aks = |service: &Setting<String>| {
        let aks = Topic::Clusters.resource_type();
        service
            .value()
            .is_some_and(|name| name.eq_ignore_ascii_case(aks))
    };
    let services = subnet.delegations.value();
    services.is_some_and(|services| services.iter().all(is_aks))
}
