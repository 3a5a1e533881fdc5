//! Every setting of an inventory, whatever its type.

use std::sync::Arc;

use akslint_model::{
    ClusterId, DataPlane, DiskType, Inventory, LoadBalancerSku, Location, NetworkId, NetworkPlugin,
    NetworkPolicy, OsType, OutboundType, PodAllocation, PoolKind, PoolMode, Priority, Ranges,
    Setting, SubnetId, Tier,
};

use crate::testing::unknown;

pub(super) trait Slot {
    fn location(&self) -> Option<&Location>;

    /// The value, if it is text.
    fn text(&self) -> Option<String>;

    /// Applies an edit.
    fn write(&mut self, text: &str);

    /// Makes it unknown.
    fn forget(&mut self);

    /// Makes it sensitive.
    fn hide(&mut self);
}

trait Value: Sized {
    fn parse(_text: &str) -> Option<Self> {
        None
    }

    fn text(&self) -> Option<String> {
        None
    }
}

impl Value for String {
    fn parse(text: &str) -> Option<Self> {
        Some(text.to_owned())
    }

    fn text(&self) -> Option<String> {
        Some(self.clone())
    }
}

impl Value for i64 {
    fn parse(text: &str) -> Option<Self> {
        text.parse().ok()
    }
}

/// The types, each with the values that a remedy may write.
macro_rules! values {
    ($($type:ty $(: $($text:literal => $variant:ident),+)?;)*) => {$(
        impl Value for $type {
            $(fn parse(text: &str) -> Option<Self> {
                [$(($text, Self::$variant)),+].into_iter().find(|it| it.0 == text).map(|it| it.1)
            })?
        }
    )*};
}

values! {
    bool; ClusterId; NetworkId; SubnetId; Tier; NetworkPlugin; DataPlane; PodAllocation; Vec<Setting<String>>;
    DiskType: "Managed" => Managed;
    LoadBalancerSku: "standard" => Standard;
    NetworkPolicy: "cilium" => Cilium;
    OsType: "Linux" => Linux;
    OutboundType: "loadBalancer" => LoadBalancer;
    PoolKind: "VirtualMachineScaleSets" => ScaleSet;
    PoolMode: "System" => System, "User" => User;
    Priority: "Regular" => Regular;
}

impl<T: Value> Slot for Setting<T> {
    fn location(&self) -> Option<&Location> {
        self.origin().map(|origin| &origin.location)
    }

    fn text(&self) -> Option<String> {
        self.value()?.text()
    }

    fn write(&mut self, text: &str) {
        if let Self::Known(value, _) = self {
            *value = T::parse(text).unwrap();
        }
    }

    fn forget(&mut self) {
        *self = unknown();
    }

    fn hide(&mut self) {
        if let Self::Known(_, origin) = self {
            Arc::make_mut(origin).sensitive = true;
        }
    }
}

/// Every setting. A list that is known gives its members.
pub(super) fn slots(inventory: &mut Inventory) -> Vec<&mut dyn Slot> {
    let mut slots: Vec<&mut dyn Slot> = Vec::new();
    let mut lists: Vec<&mut Ranges> = Vec::new();
    macro_rules! add {
        ($to:ident, $owner:expr, $($field:ident)*) => {{ $($to.push(&mut $owner.$field);)* }};
    }
    for it in &mut inventory.clusters {
        add!(slots, it, region tier kubernetes_version auto_provisioning api_server_subnet);
        add!(slots, it.network, plugin overlay policy data_plane dns_service_ip load_balancer_sku);
        add!(slots, it.network, outbound_type outbound_ports managed_outbound_ips own_outbound_ips nat_gateway_ips);
        add!(lists, it.network, pod_cidrs service_cidrs ip_versions);
    }
    for it in &mut inventory.pools {
        add!(slots, it, cluster name rotation_name mode kind priority os_type os_sku vm_size);
        add!(slots, it, node_count autoscaling min_count max_count max_pods max_surge max_unavailable);
        add!(slots, it, subnet pod_subnet pod_allocation os_disk_size_gb os_disk_type deallocates);
    }
    for it in &mut inventory.subnets {
        add!(slots, it, name network);
        add!(lists, it, prefixes delegations);
    }
    for it in &mut inventory.networks {
        add!(slots, it, name);
        add!(lists, it, address_space);
    }
    for it in &mut inventory.peerings {
        add!(slots, it, local remote complete);
    }
    for it in &mut inventory.subnet_users {
        add!(slots, it, addresses);
    }
    for list in lists {
        match list {
            Setting::Known(members, _) => {
                slots.extend(members.iter_mut().map(|it| it as &mut dyn Slot));
            }
            other => slots.push(other),
        }
    }
    slots
}
