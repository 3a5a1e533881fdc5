//! Written against release 0.1.0 (commit 3dad76d). NEVER EDIT: if this fails, a user breaks too.
//!
//! Every name, field, variant, method and trait that the reference showed, with its type. It is
//! enough that this compiles.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::io;
use std::net::IpAddr;
use std::ops::{Index, IndexMut, Range};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{borrow::Cow, sync::Arc};

use akslint::model::{
    BrokenLimit, Capacity, Choice, Cidr, Cluster, ClusterCapacity, ClusterId, ClusterSummary,
    Collision, Comparison, Count, DataPlane, DiskType, Edit, FileKind, Finding, Fit, Inventory,
    LimitKind, LoadBalancerSku, Location, MappedRange, Network, NetworkId, NetworkMap, NetworkMode,
    NetworkPlugin, NetworkPolicy, NetworkProfile, Origin, OsType, OutboundType, Peering,
    PodAllocation, Pool, PoolCapacity, PoolId, PoolKind, PoolMode, PoolShare, PoolSummary, Priority,
    Quota, RangeKind, RangeSize, Ranges, RegionVcpus, Related, Remedy, Report, Resource, RuleInfo,
    Run, RunId, Setting, Severity, Sizing, SourceFile, Subnet, SubnetCapacity, SubnetChange,
    SubnetId, SubnetSummary, SubnetUse, SubnetUser, Tier, UnclaimedFile, Undecided, Unknown, Usage,
    VcpuPeak,
};
use akslint::{
    Error, CapacityFormat, CapacityReporter, Diagnostic, Format, Reporter, UnknownFormat, Checker,
    Problem, RuleContext, Sizer, Threshold,
};
use serde::Serialize;

/// Two paths name one type.
macro_rules! same {
    ($($one:ty = $other:ty;)*) => { $(const _: fn($one) -> $other = |value| value;)* };
}

same! {
    akslint::Capacity = Capacity;
    akslint::Finding = Finding;
    akslint::Location = Location;
    akslint::Related = Related;
    akslint::Report = Report;
    akslint::RuleInfo = RuleInfo;
    akslint::Severity = Severity;
    akslint::Undecided = Undecided;
    Ranges = Setting<Vec<Setting<String>>>;
}

/// Each field can be read and written, and has this type.
macro_rules! fields {
    ($($owner:ty { $($field:ident: $type:ty,)* })*) => {
        $($(const _: fn(&mut $owner) -> *mut $type = |value| &raw mut value.$field;)*)*
    };
}

fields! {
    BrokenLimit {
        rule: String, severity: Severity, message: String,
    }
    Capacity {
        version: u32, clusters: Vec<ClusterCapacity>, subnets: Vec<SubnetCapacity>,
        vcpus: Vec<RegionVcpus>, networks: Vec<NetworkMap>, report: Report,
    }
    Cidr {
        address: IpAddr, length: u8,
    }
    Cluster {
        resource: Resource, name: Setting<String>, resource_group: Setting<String>,
        region: Setting<String>, tier: Setting<Tier>, kubernetes_version: Setting<String>,
        auto_provisioning: Setting<bool>, network: NetworkProfile,
        api_server_subnet: Setting<SubnetId>, hosted_subnets: Vec<Setting<SubnetId>>,
    }
    ClusterCapacity {
        root: String, environment: Option<String>, resource: Option<String>, elsewhere: bool,
        name: Option<String>, region: Option<String>, network_mode: Option<NetworkMode>,
        max_nodes: Count, pod_ceiling: Count, pod_limit: u64, fit: Fit,
        first_limit: Option<LimitKind>, limits: Vec<Usage>, pools: Vec<PoolCapacity>,
    }
    ClusterSummary {
        root: String, environment: Option<String>, resource: String, name: Option<String>,
        max_nodes: Option<u64>,
    }
    Collision {
        range: usize, with: Option<usize>,
    }
    Comparison {
        reference: String, commit: String, findings: Vec<Finding>, undecided: Vec<Undecided>,
        subnets: Vec<SubnetChange>,
    }
    Edit {
        location: Location, value: String,
    }
    Finding {
        rule: String, severity: Severity, message: String, help: String, root: String,
        environments: Vec<String>, resource: String, location: Location, label: String,
        related: Vec<Related>, remedies: Vec<Remedy>, sensitive: bool,
    }
    Inventory {
        runs: Vec<Run>, clusters: Vec<Cluster>, pools: Vec<Pool>, networks: Vec<Network>,
        subnets: Vec<Subnet>, peerings: Vec<Peering>, subnet_users: Vec<SubnetUser>,
        quotas: Vec<Quota>,
    }
    MappedRange {
        kind: RangeKind, root: String, environment: Option<String>, resource: String,
        name: Option<String>, prefix: Option<Cidr>, subnet: Option<usize>,
    }
    Network {
        resource: Resource, name: Setting<String>, address_space: Ranges,
    }
    NetworkMap {
        root: String, environment: Option<String>, resource: String, name: Option<String>,
        address_space: Vec<Cidr>, ranges: Vec<MappedRange>, free: Option<Vec<Cidr>>,
        collisions: Vec<Collision>,
    }
    NetworkProfile {
        plugin: Setting<NetworkPlugin>, overlay: Setting<bool>, policy: Setting<NetworkPolicy>,
        data_plane: Setting<DataPlane>, pod_cidrs: Ranges, service_cidrs: Ranges,
        dns_service_ip: Setting<String>, ip_versions: Setting<Vec<Setting<String>>>,
        load_balancer_sku: Setting<LoadBalancerSku>, outbound_type: Setting<OutboundType>,
        outbound_ports: Setting<i64>, managed_outbound_ips: Setting<i64>,
        own_outbound_ips: Setting<i64>, nat_gateway_ips: Setting<i64>,
    }
    Origin {
        location: Location, choice: Choice, inputs: Vec<Location>, arguments: Vec<Location>,
        attribute: Option<Cow<'static, str>>, provider_attribute: Option<&'static str>,
        receiver: Option<Location>, sensitive: bool,
    }
    Peering {
        resource: Resource, local: Setting<NetworkId>, remote: Setting<NetworkId>,
        complete: Setting<bool>,
    }
    Pool {
        resource: Resource, cluster: Setting<ClusterId>, is_default: bool, name: Setting<String>,
        name_suffix: usize, rotation_name: Setting<String>, mode: Setting<PoolMode>,
        kind: Setting<PoolKind>, priority: Setting<Priority>, os_type: Setting<OsType>,
        os_sku: Setting<String>, vm_size: Setting<String>, node_count: Setting<i64>,
        autoscaling: Setting<bool>, min_count: Setting<i64>, max_count: Setting<i64>,
        max_pods: Setting<i64>, max_surge: Setting<String>, max_unavailable: Setting<String>,
        subnet: Setting<SubnetId>, pod_subnet: Setting<SubnetId>,
        pod_allocation: Setting<PodAllocation>, os_disk_size_gb: Setting<i64>,
        os_disk_type: Setting<DiskType>, deallocates: Setting<bool>,
    }
    PoolCapacity {
        root: String, environment: Option<String>, resource: String, name: Option<String>,
        vm_size: Option<String>, max_nodes: Count, surge: Count, max_pods: Count, more_nodes: Count,
        first_limit: Option<LimitKind>,
    }
    PoolShare {
        root: String, environment: Option<String>, resource: String, name: Option<String>,
        cluster: Option<String>, per_node: Count, steady: Count, surge: Count, more_nodes: Count,
    }
    PoolSummary {
        root: String, environment: Option<String>, resource: String, cluster: Option<String>,
        name: Option<String>, vm_size: Option<String>, vcpus: Option<u32>,
        network_mode: Option<NetworkMode>, max_nodes: Option<i64>, max_pods: Option<i64>,
        surge: Option<i64>, subnet: Option<String>, subnet_prefixes: Option<Vec<String>>,
        managed_network: bool,
    }
    Quota {
        name: String, region: Option<String>, limit: u64, used: u64, location: Location,
    }
    RangeSize {
        per_node: u64, required: u64, prefix_length: u8, usable: u64, free: u64,
    }
    RegionVcpus {
        root: String, environment: Option<String>, region: Option<String>, quotas: Vec<VcpuPeak>,
    }
    Related {
        message: String, location: Location,
    }
    Remedy {
        message: String, edits: Vec<Edit>,
    }
    Report {
        version: u32, config: Option<String>, runs: Vec<Run>,
        unclaimed_var_files: Vec<UnclaimedFile>, findings: Vec<Finding>, undecided: Vec<Undecided>,
        clusters: Vec<ClusterSummary>, pools: Vec<PoolSummary>, subnets: Vec<SubnetSummary>,
        base: Option<Comparison>, rules: Vec<RuleInfo>,
    }
    Resource {
        run: RunId, address: String, location: Location, calls: Vec<Location>,
        uncertain: Option<Arc<Unknown>>, external: bool, inputs: Vec<(&'static str, String)>,
    }
    RuleInfo {
        name: &'static str, severity: Severity, summary: &'static str, explanation: &'static str,
        failing: &'static str, passing: &'static str, azure_codes: &'static [&'static str],
        sources: &'static [&'static str],
    }
    Run {
        root: String, environment: Option<String>, var_files: Vec<String>, selected: bool,
    }
    Sizing {
        network: NetworkMode, nodes: u64, max_pods: u64, surge: u64, subnet: RangeSize,
        pod_cidr: Option<RangeSize>, pod_subnet: Option<RangeSize>, more_nodes: u64,
        broken_limits: Vec<BrokenLimit>,
    }
    Subnet {
        resource: Resource, name: Setting<String>, network: Setting<NetworkId>, prefixes: Ranges,
        pool_addresses: Setting<i64>, delegations: Setting<Vec<Setting<String>>>,
        used_addresses: Setting<i64>,
    }
    SubnetCapacity {
        root: String, environment: Option<String>, usage: Usage,
    }
    SubnetChange {
        root: String, environment: Option<String>, resource: String, before: Option<SubnetUse>,
        after: Option<SubnetUse>,
    }
    SubnetSummary {
        root: String, environment: Option<String>, resource: String, prefixes: Option<Vec<String>>,
        usable: Option<u64>, required: Option<u64>,
    }
    SubnetUse {
        prefixes: Option<Vec<String>>, usable: Option<u64>, required: Option<u64>,
    }
    SubnetUser {
        resource: Resource, subnet: SubnetId, addresses: Setting<i64>,
    }
    UnclaimedFile {
        file: String, reason: String,
    }
    Undecided {
        rule: String, root: String, environments: Vec<String>, resource: String, reason: String,
        help: Option<String>, location: Location,
    }
    Unknown {
        reason: String, help: Option<String>, location: Location,
    }
    Usage {
        kind: LimitKind, name: Option<String>, resource: Option<String>, prefixes: Vec<Cidr>,
        fit: Fit, usable: Count, steady: Count, surge: Count, required: Count, free: Count,
        others: Count, more_nodes: Count, smallest_prefix_length: Option<u8>,
        unknown: Option<String>, shares: Vec<PoolShare>,
    }
    VcpuPeak {
        name: Option<String>, steady: Count, surge: Count, required: Count, limit: Option<u64>,
    }
}

/// Each variant exists, and holds no data.
macro_rules! variants {
    ($($owner:ident { $($variant:ident),* })*) => { $($(const _: $owner = $owner::$variant;)*)* };
}

variants! {
    Choice { Written, Computed, Implied }
    DataPlane { Azure, Cilium }
    DiskType { Managed, Ephemeral }
    FileKind { Configuration, Values, Argument, Opaque }
    Fit { Fits, Unknown, NoRoomToUpgrade, Exceeded }
    LimitKind {
        Subnet, PodSubnet, FullPodSubnet, PodCidr, OutboundPorts, Quota, ClusterNodes, PoolNodes
    }
    LoadBalancerSku { Basic, Standard }
    NetworkMode { Kubenet, NodeSubnet, Overlay, PodSubnet, StaticBlock, None }
    NetworkPlugin { Azure, Kubenet, None }
    NetworkPolicy { Azure, Calico, Cilium, None }
    OsType { Linux, Windows }
    OutboundType {
        LoadBalancer, UserDefinedRouting, ManagedNatGateway, UserAssignedNatGateway, None
    }
    PodAllocation { Dynamic, StaticBlock }
    PoolKind { ScaleSet, AvailabilitySet, VirtualMachines }
    PoolMode { System, User }
    Priority { Regular, Spot }
    RangeKind { Subnet, Peer, PodCidr, ServiceCidr }
    Severity { Note, Warning, Error }
    Tier { Free, Standard, Premium }
    CapacityFormat { Human, Json, Markdown, Html }
    Format { Human, Compact, Json, Sarif, Github, Azure, Gitlab, Junit, Markdown }
    Threshold { Error, Warning, Undecided, Never }
}

/// `Setting` is the one enum that a user may match with no wildcard.
fn rebuild_setting<T>(setting: Setting<T>) -> Setting<T> {
    match setting {
        Setting::Known(value, origin) => Setting::Known(value, Arc::<Origin>::clone(&origin)),
        Setting::Unset => Setting::Unset,
        Setting::Unknown(unknown) => Setting::Unknown(Arc::<Unknown>::clone(&unknown)),
    }
}

fn counts(at_least: u64, at_most: Option<u64>) -> [Count; 3] {
    [Count::Exact(at_least), Count::Partial { at_least, at_most }, Count::Hidden]
}

fn parts_of_error(error: Error) -> (Vec<String>, Option<Arc<io::Error>>) {
    match error {
        Error::Unreadable { path, cause, .. } => (vec![path], Some(cause)),
        Error::NoTerraform { path, .. } => (vec![path], None),
        Error::Usage { message, .. } => (vec![message], None),
        Error::Invalid { place, message, .. } => (vec![place, message], None),
        Error::Limit { place, message, .. } => (vec![place, message], None),
        _ => (Vec::new(), None),
    }
}

/// Each of the types implements the traits.
macro_rules! implement {
    ($([$($type:ty),*]: [$($bounds:tt)*];)*) => {$(
        const _: fn() = || {
            fn check<T: Debug + Send + Sync + Unpin + $($bounds)*>() {}
            $(check::<$type>();)*
        };
    )*};
}

trait Unwinds: UnwindSafe + RefUnwindSafe {}
impl<T: UnwindSafe + RefUnwindSafe> Unwinds for T {}

implement! {
    [BrokenLimit, Run, Sizing, UnclaimedFile]: [Clone + Eq + Serialize + Unwinds];
    [Capacity, Finding, Undecided]: [Clone + Serialize + Unwinds];
    [Choice, Threshold]: [Copy + Default + Eq + Unwinds];
    [Cidr, Severity]: [Copy + Display + Hash + Ord + Serialize + Unwinds];
    [
        Cluster, Network, Peering, Pool, Quota, Resource, Subnet, SubnetUser, CapacityReporter,
        Reporter, Problem, Sizer
    ]: [Clone + Unwinds];
    [
        ClusterCapacity, MappedRange, NetworkMap, PoolCapacity, PoolShare, RegionVcpus,
        SubnetCapacity, Usage, VcpuPeak
    ]: [Clone + Default + Eq + Hash + Serialize + Unwinds];
    [ClusterId, NetworkId, PoolId, RunId, SubnetId]: [Copy + Hash + Ord + Unwinds];
    [
        ClusterSummary, PoolSummary, SubnetChange, SubnetSummary, SubnetUse
    ]: [Clone + Default + Eq + Serialize + Unwinds];
    [Collision, Fit, LimitKind, RangeKind]: [Copy + Default + Hash + Ord + Serialize + Unwinds];
    [Comparison, Report]: [Clone + Default + Serialize + Unwinds];
    [Count]: [Copy + Default + Eq + Hash + Serialize + Unwinds];
    [
        DataPlane, DiskType, FileKind, LoadBalancerSku, NetworkPlugin, NetworkPolicy, OsType,
        OutboundType, PodAllocation, PoolKind, PoolMode, Priority, RuleInfo, Tier
    ]: [Copy + Eq + Unwinds];
    [Edit, Remedy]: [Clone + Eq + Unwinds];
    [Inventory, NetworkProfile, Origin, Setting<String>]: [Clone + Default + Unwinds];
    [Location]: [Clone + Default + Display + Hash + Ord + Serialize + Unwinds];
    [NetworkMode]: [Copy + Display + Eq + Hash + Serialize + Unwinds];
    [RangeSize]: [Copy + Default + Eq + Serialize + Unwinds];
    [Related]: [Clone + Eq + Hash + Serialize + Unwinds];
    [SourceFile]: [Unwinds];
    [Unknown]: [Clone + Eq + Hash + Unwinds];
    [Error]: [Clone + Display + std::error::Error];
    [CapacityFormat]: [Copy + Default + Eq + Hash + Unwinds];
    [Diagnostic]: [Clone + miette::Diagnostic + Display + std::error::Error + Unwinds];
    [Format]: [Copy + Default + Display + Eq + Hash + Unwinds];
    [UnknownFormat]: [Clone + Display + Eq + std::error::Error + Unwinds];
    [Checker]: [Clone + Default];
    [RuleContext<'static>]: [Sized];
    [Diagnostic]: [for<'a> From<&'a Finding>];
    [Format]: [FromStr<Err = UnknownFormat>];
    [SubnetUse]: [for<'a> From<&'a SubnetSummary>];
    [Inventory]: [Index<RunId, Output = Run> + IndexMut<RunId>];
    [Inventory]: [Index<ClusterId, Output = Cluster> + IndexMut<ClusterId>];
    [Inventory]: [Index<PoolId, Output = Pool> + IndexMut<PoolId>];
    [Inventory]: [Index<NetworkId, Output = Network> + IndexMut<NetworkId>];
    [Inventory]: [Index<SubnetId, Output = Subnet> + IndexMut<SubnetId>];
}

// Each function below has the signature of the release, and calls the method of the same name.

mod capacity {
    use super::*;
    fn new(report: Report) -> Capacity { Capacity::new(report) }
}

mod cidr {
    use super::*;
    fn new(address: IpAddr, length: u8) -> Cidr { Cidr::new(address, length) }
}

mod cluster {
    use super::*;
    fn new(resource: Resource) -> Cluster { Cluster::new(resource) }
}

mod cluster_id {
    use super::*;
    fn index(this: ClusterId) -> usize { this.index() }
}

mod collision {
    use super::*;
    fn new(range: usize, with: Option<usize>) -> Collision { Collision::new(range, with) }
}

mod count {
    use super::*;
    const UNKNOWN: Count = Count::UNKNOWN;
    fn value(this: Count) -> Option<u64> { this.value() }
    fn at_least(this: Count) -> u64 { this.at_least() }
    fn at_most(this: Count) -> Option<u64> { this.at_most() }
}

mod edit {
    use super::*;
    fn new(location: Location, value: impl Into<String>) -> Edit { Edit::new(location, value) }
}

mod finding {
    use super::*;
    fn new(rule: impl Into<String>, severity: Severity, message: impl Into<String>, location: Location) -> Finding {
        Finding::new(rule, severity, message, location)
    }
}

mod inventory {
    use super::*;
    fn add_run(this: &mut Inventory, item: Run) -> RunId { this.add_run(item) }
    fn each_run(this: &Inventory) -> impl Iterator<Item = (RunId, &Run)> { this.each_run() }
    fn add_cluster(this: &mut Inventory, item: Cluster) -> ClusterId { this.add_cluster(item) }
    fn each_cluster(this: &Inventory) -> impl Iterator<Item = (ClusterId, &Cluster)> {
        this.each_cluster()
    }
    fn add_pool(this: &mut Inventory, item: Pool) -> PoolId { this.add_pool(item) }
    fn each_pool(this: &Inventory) -> impl Iterator<Item = (PoolId, &Pool)> { this.each_pool() }
    fn add_network(this: &mut Inventory, item: Network) -> NetworkId { this.add_network(item) }
    fn each_network(this: &Inventory) -> impl Iterator<Item = (NetworkId, &Network)> {
        this.each_network()
    }
    fn add_subnet(this: &mut Inventory, item: Subnet) -> SubnetId { this.add_subnet(item) }
    fn each_subnet(this: &Inventory) -> impl Iterator<Item = (SubnetId, &Subnet)> {
        this.each_subnet()
    }
}

mod limit_kind {
    use super::*;
    fn is_subnet(this: LimitKind) -> bool { this.is_subnet() }
}

mod location {
    use super::*;
    fn new(file: &Arc<SourceFile>, range: Range<usize>) -> Location { Location::new(file, range) }
    fn opaque(path: impl Into<String>) -> Location { Location::opaque(path) }
    fn file(this: &Location) -> &Arc<SourceFile> { this.file() }
    fn path(this: &Location) -> &str { this.path() }
    fn range(this: &Location) -> Range<usize> { this.range() }
    fn text(this: &Location) -> &str { this.text() }
    fn line(this: &Location) -> usize { this.line() }
    fn column(this: &Location) -> usize { this.column() }
    fn end(this: &Location) -> (usize, usize) { this.end() }
    fn contains(this: &Location, other: &Location) -> bool { this.contains(other) }
}

mod network {
    use super::*;
    fn new(resource: Resource) -> Network { Network::new(resource) }
}

mod network_id {
    use super::*;
    fn index(this: NetworkId) -> usize { this.index() }
}

mod network_mode {
    use super::*;
    fn name(this: NetworkMode) -> &'static str { this.name() }
}

mod origin {
    use super::*;
    fn at(location: Location) -> Origin { Origin::at(location) }
}

mod peering {
    use super::*;
    fn new(resource: Resource, local: Setting<NetworkId>, remote: Setting<NetworkId>) -> Peering {
        Peering::new(resource, local, remote)
    }
}

mod pool {
    use super::*;
    fn new(resource: Resource, cluster: Setting<ClusterId>) -> Pool { Pool::new(resource, cluster) }
}

mod pool_id {
    use super::*;
    fn index(this: PoolId) -> usize { this.index() }
}

mod quota {
    use super::*;
    const REGIONAL: &str = Quota::REGIONAL;
    const SPOT: &str = Quota::SPOT;
    fn new(name: impl Into<String>, limit: u64, location: Location) -> Quota {
        Quota::new(name, limit, location)
    }
}

mod related {
    use super::*;
    fn new(message: impl Into<String>, location: Location) -> Related {
        Related::new(message, location)
    }
}

mod remedy {
    use super::*;
    fn new(message: impl Into<String>) -> Remedy { Remedy::new(message) }
}

mod report {
    use super::*;
    fn count(this: &Report, severity: Severity) -> usize { this.count(severity) }
}

mod resource {
    use super::*;
    fn input_for<'a>(this: &'a Resource, attribute: &'a str) -> &'a str {
        this.input_for(attribute)
    }
    fn new(run: RunId, address: impl Into<String>) -> Resource { Resource::new(run, address) }
}

mod rule_info {
    use super::*;
    const fn new(name: &'static str, severity: Severity, summary: &'static str) -> RuleInfo {
        RuleInfo::new(name, severity, summary)
    }
    const fn explained(this: RuleInfo, explanation: &'static str) -> RuleInfo {
        this.explained(explanation)
    }
    const fn examples(this: RuleInfo, failing: &'static str, passing: &'static str) -> RuleInfo {
        this.examples(failing, passing)
    }
    const fn refused_with(this: RuleInfo, codes: &'static [&'static str]) -> RuleInfo {
        this.refused_with(codes)
    }
    const fn stated_in(this: RuleInfo, sources: &'static [&'static str]) -> RuleInfo {
        this.stated_in(sources)
    }
}

mod run {
    use super::*;
    fn new(root: impl Into<String>) -> Run { Run::new(root) }
}

mod run_id {
    use super::*;
    fn index(this: RunId) -> usize { this.index() }
}

mod setting {
    use super::*;
    fn known<T>(value: impl Into<T>) -> Setting<T> { Setting::known(value) }
    fn value<T>(this: &Setting<T>) -> Option<&T> { this.value() }
    fn origin<T>(this: &Setting<T>) -> Option<&Origin> { this.origin() }
    fn unknown<T>(this: &Setting<T>) -> Option<&Arc<Unknown>> { this.unknown() }
    fn is_unset<T>(this: &Setting<T>) -> bool { this.is_unset() }
    fn map<T, U>(this: Setting<T>, convert: impl FnOnce(T) -> U) -> Setting<U> { this.map(convert) }
    fn or_else<T>(this: Setting<T>, fallback: impl FnOnce() -> Setting<T>) -> Setting<T> {
        this.or_else(fallback)
    }
}

mod source_file {
    use super::*;
    fn new(path: impl Into<String>, kind: FileKind, text: impl Into<String>) -> Arc<SourceFile> {
        SourceFile::new(path, kind, text)
    }
    fn path(this: &SourceFile) -> &str { this.path() }
    fn kind(this: &SourceFile) -> FileKind { this.kind() }
    fn text(this: &SourceFile) -> &str { this.text() }
    fn line_of(this: &SourceFile, offset: usize) -> usize { this.line_of(offset) }
    fn line_range(this: &SourceFile, line: usize) -> Range<usize> { this.line_range(line) }
}

mod subnet {
    use super::*;
    fn new(resource: Resource) -> Subnet { Subnet::new(resource) }
}

mod subnet_id {
    use super::*;
    fn index(this: SubnetId) -> usize { this.index() }
}

mod subnet_user {
    use super::*;
    fn new(resource: Resource, subnet: SubnetId, addresses: Setting<i64>) -> SubnetUser {
        SubnetUser::new(resource, subnet, addresses)
    }
}

mod unclaimed_file {
    use super::*;
    fn new(file: impl Into<String>, reason: impl Into<String>) -> UnclaimedFile {
        UnclaimedFile::new(file, reason)
    }
}

mod undecided {
    use super::*;
    fn new(rule: impl Into<String>, reason: impl Into<String>, location: Location) -> Undecided {
        Undecided::new(rule, reason, location)
    }
}

mod unknown {
    use super::*;
    fn new(reason: impl Into<String>, location: Location) -> Unknown {
        Unknown::new(reason, location)
    }
    fn with_help(this: Unknown, help: impl Into<String>) -> Unknown { this.with_help(help) }
}

mod capacity_reporter {
    use super::*;
    fn new(format: CapacityFormat) -> CapacityReporter { CapacityReporter::new(format) }
    fn color(this: CapacityReporter, color: bool) -> CapacityReporter { this.color(color) }
    fn width(this: CapacityReporter, width: usize) -> CapacityReporter { this.width(width) }
    fn render(this: &CapacityReporter, capacity: &Capacity) -> String { this.render(capacity) }
}

mod format {
    use super::*;
    const ALL: &'static [Format] = Format::ALL;
    const fn name(this: Format) -> &'static str { this.name() }
}

mod reporter {
    use super::*;
    fn new(format: Format) -> Reporter { Reporter::new(format) }
    fn verbose(this: Reporter, verbose: bool) -> Reporter { this.verbose(verbose) }
    fn color(this: Reporter, color: bool) -> Reporter { this.color(color) }
    fn width(this: Reporter, width: usize) -> Reporter { this.width(width) }
    fn directory(this: Reporter, prefix: impl Into<String>) -> Reporter { this.directory(prefix) }
    fn write(this: &Reporter, report: &Report, out: &mut dyn io::Write) -> io::Result<()> {
        this.write(report, out)
    }
    fn render(this: &Reporter, report: &Report) -> String { this.render(report) }
}

mod functions {
    use super::*;
    fn rules() -> impl Iterator<Item = &'static RuleInfo> { akslint::rules() }
    fn rule(name: &str) -> Result<&'static RuleInfo, Error> { akslint::rule(name) }
    fn check(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Result<Report, Error> {
        akslint::check(paths)
    }
    fn check_files(files: impl IntoIterator<Item = (impl AsRef<Path>, impl Into<Vec<u8>>)>) -> Result<Report, Error> {
        akslint::check_files(files)
    }
}

mod checker {
    use super::*;
    fn new() -> Checker { Checker::new() }
    fn in_directory(directory: impl Into<PathBuf>) -> Checker { Checker::in_directory(directory) }
    fn in_memory(files: impl IntoIterator<Item = (impl AsRef<Path>, impl Into<Vec<u8>>)>) -> Checker {
        Checker::in_memory(files)
    }
    fn path(this: Checker, path: impl Into<PathBuf>) -> Checker { this.path(path) }
    fn changes(this: Checker, files: impl IntoIterator<Item = impl Into<PathBuf>>) -> Checker {
        this.changes(files)
    }
    fn var_file(this: Checker, path: impl Into<PathBuf>) -> Checker { this.var_file(path) }
    fn var(this: Checker, name: &str, value: &str) -> Checker { this.var(name, value) }
    fn ambient_var(this: Checker, name: &str, value: &str) -> Checker {
        this.ambient_var(name, value)
    }
    fn environment(this: Checker, name: impl Into<String>) -> Checker { this.environment(name) }
    fn workspace(this: Checker, name: impl Into<String>) -> Checker { this.workspace(name) }
    fn config(this: Checker, path: impl Into<PathBuf>) -> Checker { this.config(path) }
    fn no_config(this: Checker) -> Checker { this.no_config() }
    fn quota(this: Checker, path: impl Into<PathBuf>) -> Checker { this.quota(path) }
    fn quota_in(this: Checker, region: impl Into<String>, path: impl Into<PathBuf>) -> Checker {
        this.quota_in(region, path)
    }
    fn base(this: Checker, reference: impl Into<String>) -> Checker { this.base(reference) }
    fn plan(this: Checker, path: impl Into<PathBuf>) -> Checker { this.plan(path) }
    fn plan_from(this: Checker, name: &str, json: impl io::Read) -> Result<Checker, Error> {
        this.plan_from(name, json)
    }
    fn select(this: Checker, rule: impl Into<String>) -> Checker { this.select(rule) }
    fn ignore(this: Checker, rule: impl Into<String>) -> Checker { this.ignore(rule) }
    fn rule(this: Checker, info: RuleInfo, check: impl Fn(&mut RuleContext<'_>) + Send + Sync + 'static) -> Checker {
        this.rule(info, check)
    }
    fn check(this: &Checker) -> Result<Report, Error> { this.check() }
    fn capacity(this: &Checker) -> Result<Capacity, Error> { this.capacity() }
    fn parse(this: &Checker) -> Result<Inventory, Error> { this.parse() }
    fn check_inventory(this: &Checker, inventory: &Inventory) -> Result<Report, Error> {
        this.check_inventory(inventory)
    }
    fn git_prefix(this: &Checker) -> Result<String, Error> { this.git_prefix() }
}

mod problem {
    use super::*;
    fn new(severity: Severity, message: impl Into<String>) -> Problem {
        Problem::new(severity, message)
    }
    fn at<T>(this: Problem, setting: &Setting<T>, label: impl Into<String>) -> Problem {
        this.at(setting, label)
    }
    fn also<T>(this: Problem, setting: &Setting<T>, label: impl Into<String>) -> Problem {
        this.also(setting, label)
    }
    fn remedy(this: Problem, message: impl Into<String>) -> Problem { this.remedy(message) }
}

mod rule_context {
    use super::*;
    fn inventory<'a>(this: &RuleContext<'a>) -> &'a Inventory { this.inventory() }
    fn figures<'a>(this: &RuleContext<'a>, pool: PoolId) -> PoolSummary { this.figures(pool) }
    fn known<'a, 's, T>(this: &mut RuleContext<'a>, resource: &Resource, setting: &'s Setting<T>) -> Option<&'s T> {
        this.known(resource, setting)
    }
    fn report<'a>(this: &mut RuleContext<'a>, resource: &Resource, problem: Problem) {
        this.report(resource, problem)
    }
}

mod sizer {
    use super::*;
    fn new(nodes: u64) -> Sizer { Sizer::new(nodes) }
    fn max_pods(this: Sizer, pods: u64) -> Sizer { this.max_pods(pods) }
    fn max_surge(this: Sizer, surge: impl Into<String>) -> Sizer { this.max_surge(surge) }
    fn size(this: &Sizer, network: NetworkMode) -> Result<Sizing, Error> { this.size(network) }
}

mod threshold {
    use super::*;
    fn is_reached_by(this: Threshold, report: &Report) -> bool { this.is_reached_by(report) }
}
