//! How much room is left. Its serialised form is the JSON of `akslint capacity`.

mod count;
mod map;
mod usage;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

pub use self::count::Count;
pub use self::map::{Cidr, Collision, MappedRange, NetworkMap, RangeKind};
pub use self::usage::{Fit, LimitKind, PoolShare, Usage};
use crate::{NetworkMode, Report};

/// The use of each limit by the clusters, at full autoscale and during an upgrade.
///
/// Each list has its items once for each run. A name that is unknown or sensitive is `None`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Capacity {
    /// The version of the JSON format.
    pub version: u32,
    /// The clusters, and the pools that belong to none of them.
    pub clusters: Vec<ClusterCapacity>,
    /// The subnets that pools use.
    pub subnets: Vec<SubnetCapacity>,
    /// The vCPUs in each region.
    pub vcpus: Vec<RegionVcpus>,
    /// The virtual networks that concern AKS.
    pub networks: Vec<NetworkMap>,
    /// The check of the same inputs. Its findings, undecided checks, base and changes are serialised.
    #[serde(flatten, serialize_with = "verdicts")]
    pub report: Report,
}

impl Capacity {
    /// A capacity with empty lists, and `report`.
    pub fn new(report: Report) -> Self {
        Self {
            version: 1,
            clusters: Vec::new(),
            subnets: Vec::new(),
            vcpus: Vec::new(),
            networks: Vec::new(),
            report,
        }
    }
}

fn verdicts<S: Serializer>(report: &Report, serializer: S) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(Some(4))?;
    map.serialize_entry("findings", &report.findings)?;
    map.serialize_entry("undecided", &report.undecided)?;
    map.serialize_entry("base", &report.base)?;
    map.serialize_entry("changes", &report.changes)?;
    map.end()
}

/// The room in a cluster.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct ClusterCapacity {
    /// The root's folder.
    pub root: String,
    /// The environment; `None` for the plain run.
    pub environment: Option<String>,
    /// The cluster's address, if the pools say which cluster is theirs.
    pub resource: Option<String>,
    /// Whether this run only adds pools to a cluster that is declared elsewhere.
    pub elsewhere: bool,
    /// Its name in Azure.
    pub name: Option<String>,
    /// Its region, as written.
    pub region: Option<String>,
    /// The network mode of its default pool.
    pub network_mode: Option<NetworkMode>,
    /// Its nodes at full autoscale.
    pub max_nodes: Count,
    /// The pods that those nodes can hold.
    pub pod_ceiling: Count,
    /// The pods of the largest cluster that AKS allows.
    pub pod_limit: u64,
    /// Whether it fits all its limits.
    pub fit: Fit,
    /// The kind of the first of [`Self::limits`], if it is certain to be met first.
    pub first_limit: Option<LimitKind>,
    /// Its limits. The one with room for the fewest more nodes comes first.
    pub limits: Vec<Usage>,
    /// Its pools.
    pub pools: Vec<PoolCapacity>,
}

/// The room for one pool to grow.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct PoolCapacity {
    /// The folder of the root that declares it.
    pub root: String,
    /// The environment that declares it; `None` for the plain run.
    pub environment: Option<String>,
    /// The pool's address.
    pub resource: String,
    /// Its name in Azure.
    pub name: Option<String>,
    /// Its VM size, as written.
    pub vm_size: Option<String>,
    /// Its nodes at full autoscale.
    pub max_nodes: Count,
    /// The extra nodes of an upgrade at full autoscale.
    pub surge: Count,
    /// The most pods on one node, AKS's default included.
    pub max_pods: Count,
    /// The nodes that it can gain, while the other pools stay as they are, before any limit has no
    /// room for an upgrade.
    pub more_nodes: Count,
    /// The limit that sets [`Self::more_nodes`], if that is certain.
    pub first_limit: Option<LimitKind>,
}

/// The room in a subnet, with the pools of every cluster on it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct SubnetCapacity {
    /// The folder of the root that creates it.
    pub root: String,
    /// The environment; `None` for the plain run.
    pub environment: Option<String>,
    /// The use of its addresses.
    #[serde(flatten)]
    pub usage: Usage,
}

/// The vCPUs that the pools of one run take in one region.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct RegionVcpus {
    /// The root's folder.
    pub root: String,
    /// The environment; `None` for the plain run.
    pub environment: Option<String>,
    /// The region, as `az` names it. Each cluster whose region is unknown has an item of its own.
    pub region: Option<String>,
    /// The use of each quota: the families, then the region's total, then Spot.
    pub quotas: Vec<VcpuPeak>,
}

/// The vCPUs that count against one quota.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct VcpuPeak {
    /// The quota, named as in [`crate::Quota::name`].
    pub name: Option<String>,
    /// The vCPUs at full autoscale.
    pub steady: Count,
    /// The most vCPUs that any one pool adds while it upgrades.
    pub surge: Count,
    /// The two together: the quota to ask for.
    pub required: Count,
    /// The quota, if the user supplied it.
    pub limit: Option<u64>,
}
