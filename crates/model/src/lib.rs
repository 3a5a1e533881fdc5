//! The plain data of akslint: clusters, networks, source locations and findings.
//!
//! The parser fills an [`Inventory`], the rules turn it into a [`Report`], and the reporter renders
//! that. This crate is an implementation detail: use it through `akslint`.

mod address;
mod azure_enum;
mod capacity;
mod change;
mod cluster;
mod comparison;
mod config_snippet;
pub mod environment;
mod extraction;
mod field;
mod finding;
mod help;
mod inventory;
mod network;
pub mod paths;
mod pool;
mod quota;
mod report;
mod setting;
mod sizing;
mod source;
pub mod text;
mod unknown;

pub use address::{Address, Step};
pub use azure_enum::AzureEnum;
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
pub use config_snippet::{ClusterKey, ConfigSnippet, EntryTarget, VmSizeKey};
pub use extraction::{
    AppliedConfig, Extraction, Gap, IgnoreComment, Mismatch, SyntaxError, UnclaimedFile,
};
pub use field::{Dialect, Field};
pub use finding::{Edit, Finding, Related, Remedy, RuleInfo, Severity, Undecided};
pub use help::Help;
pub use inventory::{ClusterId, Inventory, NetworkId, PoolId, Resource, Run, RunId, SubnetId};
pub use network::{Network, Peering, Ranges, Subnet, SubnetUser};
pub use pool::{DiskType, OsType, PodAllocation, Pool, PoolKind, PoolMode, Priority};
pub use quota::Quota;
pub use report::{ClusterSummary, PoolSummary, Report, SubnetSummary};
pub use setting::{Choice, Origin, OriginKind, Setting};
pub use sizing::{BrokenLimit, RangeSize, Sizing};
pub use source::{FileKind, Location, SourceFile};
pub use unknown::{Cause, SourceFault, Unknown};
