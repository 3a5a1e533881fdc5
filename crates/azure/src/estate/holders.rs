//! Who holds the addresses of a subnet.

use std::collections::{BTreeMap, BTreeSet};

use akslint_model::{Location, Unknown};
use serde::{Deserialize, Serialize};

use super::json::Json;
use super::resource_id::ResourceId;
use crate::node::Node;

/// The keys of a subnet that show a user which has addresses but no `ipConfigurations`.
const HIDING_KEYS: [&str; 5] = [
    "delegations",
    "applicationGatewayIPConfigurations",
    "serviceAssociationLinks",
    "resourceNavigationLinks",
    "ipConfigurationProfiles",
];

/// The subnets that Azure keeps for a service whose instances it does not list.
const SERVICE_SUBNETS: [&str; 5] = [
    "GatewaySubnet",
    "AzureFirewallSubnet",
    "AzureFirewallManagementSubnet",
    "AzureBastionSubnet",
    "RouteServerSubnet",
];

/// The IPv4 addresses of a subnet that are in use.
#[derive(Clone, Debug)]
pub struct AddressUse {
    /// Those that Azure lists, sorted by their holders.
    pub holdings: Vec<Holding>,
    /// Set if more may be in use than Azure lists, as in a delegated subnet.
    pub hidden: Option<Unknown>,
    /// Where the addresses are listed.
    pub location: Location,
}

/// The addresses that one [`Holder`] has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Holding {
    /// Who has them.
    #[serde(flatten)]
    pub holder: Holder,
    /// How many.
    pub addresses: u64,
    /// For [`Holder::Nodes`], how many nodes have them. Otherwise 0.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub nodes: u64,
    /// How many each resource has that Terraform could declare, by a digest of its name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub resources: BTreeMap<String, u64>,
}

/// Who holds addresses. The first three are recognised by the names that AKS gives them, and belong
/// to the cluster whose node resource group they are in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(tag = "holder", rename_all = "camelCase")]
pub enum Holder {
    /// Nodes, with the addresses that they set aside for pods.
    Nodes {
        /// Their resource group.
        #[serde(flatten)]
        group: NodeGroup,
        /// The name of their pool, in lower case. Auto-provisioned nodes have none.
        pool: Option<String>,
    },
    /// The internal load balancer of a cluster's Services.
    Services(NodeGroup),
    /// The API server of a cluster that is private, or integrated with the network.
    ApiServer(NodeGroup),
    /// Private endpoints.
    PrivateEndpoints,
    /// Any other load balancers.
    LoadBalancers,
    /// Any other scale sets.
    ScaleSets,
    /// Any other network interfaces.
    Interfaces,
    /// Anything else.
    Others,
}

/// A cluster's node resource group. Its names are in lower case.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NodeGroup {
    /// The id of its subscription.
    pub subscription: String,
    /// Its name.
    #[serde(rename = "nodeResourceGroup")]
    pub name: String,
}

impl AddressUse {
    /// Reads the body of the subnet `id`. It is `None` if a snapshot's counts are malformed.
    pub(super) fn read(id: &ResourceId, subnet: &Json) -> Option<Self> {
        let properties = subnet.get("properties");
        let list = properties.any_of(["addressHolders", "ipConfigurations"]);
        let holdings = if properties.has("addressHolders") {
            list.parsed()?
        } else {
            let mut holdings = count(&list, is_dual_stack(&properties));
            name_endpoints(&mut holdings, &properties.get("privateEndpoints"));
            holdings
        };
        let is_hiding = |key| properties.get(key).items().value().is_some();
        let is_named = |name: &str| id.name().eq_ignore_ascii_case(name);
        let is_hidden = HIDING_KEYS.into_iter().any(is_hiding)
            || SERVICE_SUBNETS.into_iter().any(is_named)
            || properties.get("hasUnlistedUsers").parsed() == Some(true);
        let place = subnet.get("id").location().clone();
        let mut used = Self {
            holdings,
            hidden: None,
            location: Some(list.location().clone())
                .filter(|_| list.is_set())
                .unwrap_or(place),
        };
        if is_hidden {
            used.hide(id);
        }
        Some(used)
    }

    /// How many addresses Azure lists.
    pub fn total(&self) -> u64 {
        let counts = self.holdings.iter().map(|holding| holding.addresses);
        counts.fold(0, u64::saturating_add)
    }

    /// Takes in Azure's own `total` for the subnet `id`, which is −1 if Azure does not know it.
    pub(super) fn confirm(&mut self, id: &ResourceId, total: i64) {
        match u64::try_from(total).map(|total| total.saturating_sub(self.total())) {
            Ok(0) => {}
            Ok(addresses) => self.holdings.push(Holding {
                holder: Holder::Others,
                addresses,
                nodes: 0,
                resources: BTreeMap::new(),
            }),
            Err(_) => self.hide(id),
        }
    }

    fn hide(&mut self, id: &ResourceId) {
        let name = id.name();
        let reason =
            format!("a service uses subnet `{name}`, and Azure does not list its addresses");
        self.hidden = Some(Unknown::new(reason, self.location.clone()));
    }
}

impl Holder {
    /// The holder of the entry `id` of `ipConfigurations`, and the machine if that is a node.
    fn of(id: &ResourceId) -> (Self, Option<String>) {
        let group = NodeGroup {
            subscription: id.subscription().to_owned(),
            name: id.group().to_owned(),
        };
        if let Some(set) = id.after("virtualmachinescalesets") {
            // The scale set of a Windows pool is `aksPOOL`.
            let windows = set.strip_prefix("aks").filter(|pool| {
                (1..=6).contains(&pool.len()) && pool.chars().all(|c| c.is_ascii_alphanumeric())
            });
            let Some(pool) = pool_in(set).or(windows).map(str::to_owned) else {
                return (Self::ScaleSets, None);
            };
            let machine = format!("{set}/{}", id.after("virtualmachines").unwrap_or_default());
            let pool = Some(pool);
            return (Self::Nodes { group, pool }, Some(machine));
        }
        let is_endpoint = |own: &str| own.starts_with("privateendpointipconfig");
        let holder = match (id.after("networkinterfaces"), id.after("loadbalancers")) {
            (Some(name), _) | (_, Some(name)) if name.starts_with("kube-apiserver") => {
                Self::ApiServer(group)
            }
            // An endpoint with a static address names its entry itself, but not its interface.
            (Some(name), _)
                if name.contains(".nic.")
                    || id.after("ipconfigurations").is_some_and(is_endpoint) =>
            {
                Self::PrivateEndpoints
            }
            (Some(name), _) if name.starts_with("aks-") => {
                let pool = pool_in(name).map(str::to_owned);
                return (Self::Nodes { group, pool }, Some(name.to_owned()));
            }
            (Some(_), _) => Self::Interfaces,
            (_, Some("kubernetes-internal")) => Self::Services(group),
            (_, Some(_)) => Self::LoadBalancers,
            _ => Self::Others,
        };
        (holder, None)
    }

    /// The name of the resource that has the entry `id`, if Terraform could declare that. The
    /// interface of a private endpoint is called `ENDPOINT.nic.GUID`.
    fn owner<'i>(&self, id: &'i ResourceId) -> Option<&'i str> {
        match self {
            Self::PrivateEndpoints => id.after("networkinterfaces")?.split(".nic.").next(),
            Self::Interfaces => id.after("networkinterfaces"),
            Self::LoadBalancers => id.after("loadbalancers"),
            Self::ScaleSets => id.after("virtualmachinescalesets"),
            _ => None,
        }
    }
}

/// Stands for `name`, in any letter case, so that a snapshot need not name others' resources. It is
/// 32 bits of FNV-1a, and part of the snapshot's format.
pub(crate) fn digest(name: &str) -> String {
    let bytes = name
        .bytes()
        .map(|byte| u32::from(byte.to_ascii_lowercase()));
    let hash = bytes.fold(0x811c_9dc5_u32, |hash, byte| {
        (hash ^ byte).wrapping_mul(0x0100_0193)
    });
    format!("{hash:08x}")
}

/// The pool in the name of a scale set or an interface: `aks-POOL-12345678-vmss`.
fn pool_in(name: &str) -> Option<&str> {
    let mut parts = name.strip_prefix("aks-")?.split('-');
    let (pool, digits, _) = (parts.next()?, parts.next()?, parts.next()?);
    digits.parse::<u64>().is_ok().then_some(pool)
}

fn is_dual_stack(subnet: &Json) -> bool {
    let prefixes = subnet.get("addressPrefixes").strings();
    prefixes.iter().any(|prefix| prefix.contains(':'))
}

/// Counts the `entries` of `ipConfigurations`. Only its name shows that one is of IPv6.
fn count(entries: &Json, is_dual_stack: bool) -> Vec<Holding> {
    let mut counts = BTreeMap::<_, (u64, BTreeSet<_>, BTreeMap<_, u64>)>::new();
    for (_, entry) in entries.members() {
        let id = entry.get("id").string();
        let id = id.as_deref().and_then(ResourceId::parse);
        let is_ipv6 = |id: &ResourceId| id.name().to_ascii_lowercase().contains("ipv6");
        if is_dual_stack && id.as_ref().is_some_and(is_ipv6) {
            continue;
        }
        let (holder, machine) = id.as_ref().map_or((Holder::Others, None), Holder::of);
        let owner = id.as_ref().and_then(|id| holder.owner(id)).map(digest);
        let (addresses, machines, resources) = counts.entry(holder).or_default();
        if let Some(owner) = owner {
            *resources.entry(owner).or_default() += 1;
        }
        *addresses += 1;
        machines.extend(machine);
    }
    let holdings = counts
        .into_iter()
        .map(|(holder, (addresses, machines, resources))| Holding {
            holder,
            addresses,
            nodes: machines.len() as u64,
            resources,
        });
    holdings.collect()
}

/// Adds the names of those `endpoints` whose interfaces are called something else.
fn name_endpoints(holdings: &mut [Holding], endpoints: &Json) {
    let mut holdings = holdings.iter_mut();
    if let Some(holding) = holdings.find(|it| it.holder == Holder::PrivateEndpoints) {
        let ids = endpoints
            .members()
            .filter_map(|(_, it)| it.get("id").string());
        for id in ids.filter_map(|id| ResourceId::parse(&id)) {
            holding.resources.entry(digest(id.name())).or_insert(1);
        }
    }
}

#[expect(
    clippy::trivially_copy_pass_by_ref,
    reason = "serde passes a reference"
)]
fn is_zero(count: &u64) -> bool {
    *count == 0
}
