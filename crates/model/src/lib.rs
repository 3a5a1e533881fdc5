//! The plain data of akslint: clusters, networks, source locations and findings.
//!
//! The parser fills an [`Inventory`], the rules turn it into a [`Report`], and the reporter renders
//! that. This crate is an implementation detail: use it through `akslint`.

mod capacity;
mod change;
mod cluster;
mod comparison;
mod finding;
mod inventory;
mod network;
mod pool;
mod quota;
mod report;
mod setting;
mod sizing;
mod source;

pub use capacity::{
    Capacity, Cidr, ClusterCapacity, Collision, Count, Fit, LimitKind, MappedRange, NetworkMap,
    PoolCapacity, PoolShare, RangeKind, RegionVcpus, SubnetCapacity, Usage, VcpuPeak,
};
pub use change::{Base, Before, Lifecycle, Move, Release, Replacement};
pub use cluster::{
    Cluster, DataPlane, LoadBalancerSku, NetworkMode, NetworkPlugin, NetworkPolicy, NetworkProfile,
    OutboundType, Tier,
};
pub use comparison::{Comparison, SubnetChange, SubnetUse};
pub use finding::{Edit, Finding, Related, Remedy, RuleInfo, Severity, Undecided};
pub use inventory::{
    ClusterId, Gap, IgnoreComment, Inventory, Mismatch, NetworkId, PoolId, Resource, Run, RunId,
    SubnetId, SyntaxError, UnclaimedFile,
};
pub use network::{Network, Peering, Ranges, Subnet, SubnetUser};
pub use pool::{DiskType, OsType, PodAllocation, Pool, PoolKind, PoolMode, Priority};
pub use quota::Quota;
pub use report::{ClusterSummary, PoolSummary, Report, SubnetSummary};
pub use setting::{Choice, Origin, Setting, Unknown};
pub use sizing::{BrokenLimit, RangeSize, Sizing};
pub use source::{FileKind, Location, SourceFile};
