//! Azure's names for the model's choices, which every dialect shares.

use akslint_model::{
    DataPlane, DiskType, LoadBalancerSku, NetworkPlugin, NetworkPolicy, OsType, OutboundType,
    PodAllocation, PoolKind, PoolMode, Priority, Tier,
};

type Names<T> = &'static [(&'static str, T)];

pub(super) const TIERS: Names<Tier> = &[
    ("Free", Tier::Free),
    ("Standard", Tier::Standard),
    ("Paid", Tier::Standard),
    ("Premium", Tier::Premium),
];
pub(super) const AUTO_PROVISIONING: Names<bool> = &[("Auto", true), ("Manual", false)];
pub(super) const PLUGINS: Names<NetworkPlugin> = &[
    ("azure", NetworkPlugin::Azure),
    ("kubenet", NetworkPlugin::Kubenet),
    ("none", NetworkPlugin::None),
];
pub(super) const OVERLAY: Names<bool> = &[("overlay", true)];
pub(super) const POLICIES: Names<NetworkPolicy> = &[
    ("azure", NetworkPolicy::Azure),
    ("calico", NetworkPolicy::Calico),
    ("cilium", NetworkPolicy::Cilium),
    ("none", NetworkPolicy::None),
];
pub(super) const DATA_PLANES: Names<DataPlane> =
    &[("azure", DataPlane::Azure), ("cilium", DataPlane::Cilium)];
pub(super) const LOAD_BALANCERS: Names<LoadBalancerSku> = &[
    ("basic", LoadBalancerSku::Basic),
    ("standard", LoadBalancerSku::Standard),
];
pub(super) const OUTBOUND_TYPES: Names<OutboundType> = &[
    ("loadBalancer", OutboundType::LoadBalancer),
    ("userDefinedRouting", OutboundType::UserDefinedRouting),
    ("managedNATGateway", OutboundType::ManagedNatGateway),
    ("managedNATGatewayV2", OutboundType::ManagedNatGateway),
    (
        "userAssignedNATGateway",
        OutboundType::UserAssignedNatGateway,
    ),
    ("none", OutboundType::None),
    ("block", OutboundType::None),
];
pub(super) const POOL_MODES: Names<PoolMode> = &[
    ("System", PoolMode::System),
    ("User", PoolMode::User),
    ("Gateway", PoolMode::User),
];
pub(super) const POOL_KINDS: Names<PoolKind> = &[
    ("VirtualMachineScaleSets", PoolKind::ScaleSet),
    ("AvailabilitySet", PoolKind::AvailabilitySet),
    ("VirtualMachines", PoolKind::VirtualMachines),
];
pub(super) const PRIORITIES: Names<Priority> =
    &[("Regular", Priority::Regular), ("Spot", Priority::Spot)];
pub(super) const OS_TYPES: Names<OsType> =
    &[("Linux", OsType::Linux), ("Windows", OsType::Windows)];
pub(super) const DISK_TYPES: Names<DiskType> = &[
    ("Managed", DiskType::Managed),
    ("Ephemeral", DiskType::Ephemeral),
];
pub(super) const DEALLOCATES: Names<bool> = &[("Deallocate", true), ("Delete", false)];
pub(super) const POD_ALLOCATIONS: Names<PodAllocation> = &[
    ("DynamicIndividual", PodAllocation::Dynamic),
    ("StaticBlock", PodAllocation::StaticBlock),
];
