//! The plain data of akslint: clusters, networks, source locations and findings.
//!
//! The parser fills an [`Inventory`], the rules turn it into a [`Report`], and the reporter renders
//! that. This crate is an implementation detail: use it through `akslint`.

// Each module imports only those above it.

pub mod paths;

pub mod text;

pub mod sort;

pub mod environment;

mod timestamp;

mod source;

mod address;

mod node_setting;

mod field;

mod quota;

pub mod azure;

mod config_snippet;

mod help;

mod fetchable;

mod unknown;

mod setting;

mod arguments;

mod ids;

mod resource;

mod lifecycle;

mod routing;

mod network;

mod cluster;

mod pool;

mod azure_enum;

mod amendment;

mod inventory;

mod remedy;

mod finding;

mod capacity;

mod what_if;

mod reference;

mod report;

mod fix;

mod capacity_report;

mod sizing;

mod allocation;

pub use address::{Address, Step};
pub use allocation::{Allocation, AvoidedRange, PlannedCluster, Shortfall};
pub use amendment::{Amendment, Handle, Literal, NewSubnet};
pub use arguments::{Argument, Arguments, Value};
pub use azure_enum::AzureEnum;
pub use capacity::{
    Cidr, ClusterCapacity, Collision, Count, Factor, Fit, LimitKind, MappedRange, NetworkMap,
    PoolCapacity, PoolShare, RangeKind, RegionVcpus, SubnetCapacity, Usage, VcpuPeak,
};
pub use capacity_report::Capacity;
pub use cluster::{
    ApiServerAccess, Cluster, DataPlane, ExistingGroup, LoadBalancerSku, NetworkMode,
    NetworkPlugin, NetworkPolicy, NetworkProfile, OutboundType, SupportPlan, Tier,
};
pub use config_snippet::{ClusterKey, ConfigSnippet, EntryTarget, VmSizeKey};
pub use fetchable::Fetchable;
pub use field::{Dialect, Field};
pub use finding::{Finding, Related, RuleInfo, Severity, Undecided};
pub use fix::Fix;
pub use help::Help;
pub use ids::{ClusterId, NetworkId, PoolId, RunId, SubnetId};
pub use inventory::{
    AppliedConfig, Base, Before, Directive, Directives, Extraction, Fetching, Gap, IgnoreComment,
    IgnoreUse, Inventory, Mismatch, Move, PublicInventory, Refused, Replacement, Slicer, Slot,
    Supposed, SyntaxError, TriggerValue, UnclaimedFile,
};
pub use lifecycle::{Azurerm, AzurermBlock, Lifecycle, Release, Trigger};
pub use network::{Network, Peering, Subnet, SubnetUser};
pub use node_setting::{NodeSection, NodeSetting};
pub use pool::{DiskType, OsType, PodAllocation, Pool, PoolKind, PoolMode, PoolOptions, Priority};
pub use quota::Quota;
pub use reference::{RuleGroup, TableInfo};
pub use remedy::{Edit, Effect, Remedy};
pub use report::{
    Action, ClusterSummary, Comparison, Footprint, PoolSummary, Report, ResourceChange,
    ResourceKind, SubnetChange, SubnetSummary, SubnetUse,
};
pub use resource::{Defaults, Guess, Resource, Run, Twin};
pub use routing::{ExternalKind, ExternalSpace, NextHop, RouteTable};
pub use setting::{Choice, Origin, OriginKind, Ranges, Setting};
pub use sizing::{BrokenLimit, RangeSize, Recommendation, Sizing};
pub use source::{FileKind, Location, SourceFile};
pub use timestamp::Timestamp;
pub use unknown::{Alternative, Cause, Outline, SourceFault, Unknown};
pub use what_if::{ClusterOutlook, QuotaOutlook, Rotation, WhatIf};
