//! Every setting of an inventory, whatever its type.

use std::sync::Arc;

use akslint_model::{
    ClusterId, DataPlane, DiskType, Inventory, LoadBalancerSku, NetworkId, NetworkPlugin,
    NetworkPolicy, OsType, OutboundType, PodAllocation, PoolKind, PoolMode, Priority, Ranges,
    Setting, SubnetId, Tier,
};

use crate::testing::unknown;

pub(super) trait Slot {
    /// The value, if it is text or a number.
    fn text(&self) -> Option<String>;

    /// Gives it another value, if it is text or a number.
    fn write(&mut self, text: &str);

    /// Makes it unknown.
    fn make_unknown(&mut self);

    /// Makes it sensitive.
    fn make_sensitive(&mut self);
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

    fn text(&self) -> Option<String> {
        Some(self.to_string())
    }
}

/// The types that are neither text nor a number.
macro_rules! values {
    ($($type:ty),*) => {$(impl Value for $type {})*};
}

values! {
    bool, ClusterId, NetworkId, SubnetId, Tier, NetworkPlugin, DataPlane, PodAllocation, Vec<Setting<String>>,
    DiskType, LoadBalancerSku, NetworkPolicy, OsType, OutboundType, PoolKind, PoolMode, Priority
}

impl<T: Value> Slot for Setting<T> {
    fn text(&self) -> Option<String> {
        self.value()?.text()
    }

    fn write(&mut self, text: &str) {
        if let Self::Known(value, _) = self {
            *value = T::parse(text).unwrap();
        }
    }

    fn make_unknown(&mut self) {
        *self = unknown();
    }

    fn make_sensitive(&mut self) {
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
    for cluster in &mut inventory.clusters {
        add!(slots, cluster, region tier kubernetes_version auto_provisioning api_server_subnet);
        add!(slots, cluster.network, plugin overlay policy data_plane dns_service_ip load_balancer_sku);
        add!(slots, cluster.network, outbound_type outbound_ports managed_outbound_ips own_outbound_ips nat_gateway_ips);
        add!(lists, cluster.network, pod_cidrs service_cidrs ip_versions);
    }
    for pool in &mut inventory.pools {
        add!(slots, pool, cluster name rotation_name mode kind priority os_type os_sku vm_size);
        add!(slots, pool, node_count autoscaling min_count max_count max_pods max_surge max_unavailable);
        add!(slots, pool, subnet pod_subnet pod_allocation os_disk_size_gb os_disk_type deallocates);
    }
    for subnet in &mut inventory.subnets {
        add!(slots, subnet, name network);
        add!(lists, subnet, prefixes delegations);
    }
    for network in &mut inventory.networks {
        add!(slots, network, name);
        add!(lists, network, address_space);
    }
    for peering in &mut inventory.peerings {
        add!(slots, peering, local remote complete);
    }
    for user in &mut inventory.subnet_users {
        add!(slots, user, addresses);
    }
    for list in lists {
        match list {
            Setting::Known(members, _) => {
                slots.extend(members.iter_mut().map(|member| member as &mut dyn Slot));
            }
            other => slots.push(other),
        }
    }
    slots
}
