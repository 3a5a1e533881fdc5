//! Reads and writes the settings of any resource by their [`Field`], which is how an [`Amendment`] is
//! applied to the model.

use std::sync::Arc;

use super::Inventory;
use crate::{
    Alternative, Amendment, AzureEnum, Cluster, Field, Literal, Location, Network, NewSubnet,
    Origin, OriginKind, Pool, Ranges, Resource, Setting, Subnet, Unknown,
};

/// One value of a resource. A list has a slot for each member.
#[derive(Clone, Debug)]
pub struct Slot<'i> {
    /// The cluster, pool, subnet or network.
    pub resource: &'i Resource,
    /// Its field.
    pub field: Field,
    /// The value.
    pub setting: Setting<Literal>,
}

/// Calls `$visit` with the resource, the field and the setting, for each field that a remedy may
/// set in a resource for which `$is_wanted` holds. It borrows mutably if `mut` is given.
macro_rules! each_setting {
    ($inventory:ident, $is_wanted:ident, $visit:ident $(, $mut:tt)?) => {
        each_setting!(@ $inventory.clusters, $is_wanted, $visit, [$($mut)?],
            Tier: tier, KubernetesVersion: kubernetes_version, SupportPlan: support_plan,
            NetworkPlugin: network.plugin,
            NetworkPluginMode: network.overlay, NetworkPolicy: network.policy,
            DataPlane: network.data_plane, PodCidr: network.pod_cidrs,
            ServiceCidr: network.service_cidrs, DnsServiceIp: network.dns_service_ip,
            IpVersions: network.ip_versions, LoadBalancerSku: network.load_balancer_sku,
            OutboundType: network.outbound_type, OutboundPorts: network.outbound_ports,
            ManagedOutboundIps: network.managed_outbound_ips,
            NatGatewayIps: network.nat_gateway_ips, NodeResourceGroup: node_resource_group,
            AuthorizedRanges: access.authorized_ranges, GatewayCidr: gateway_cidr);
        each_setting!(@ $inventory.pools, $is_wanted, $visit, [$($mut)?],
            Name: name, RotationName: rotation_name, PoolVersion: kubernetes_version,
            PoolMode: mode, PoolKind: kind,
            Priority: priority, OsType: os_type, OsSku: os_sku, VmSize: vm_size,
            NodeCount: node_count, Autoscaling: autoscaling, MinCount: min_count,
            MaxCount: max_count, MaxPods: max_pods, MaxSurge: max_surge,
            MaxUnavailable: max_unavailable, OsDiskSize: os_disk_size_gb, OsDiskType: os_disk_type,
            Zones: options.zones, Taints: options.taints, Fips: options.fips,
            UltraDisks: options.ultra_disks, HostEncryption: options.host_encryption,
            EvictionPolicy: options.eviction_policy, SpotPrice: options.spot_price,
            GpuInstance: options.gpu_instance, WorkloadRuntime: options.workload_runtime;
            Node: options.node_settings);
        each_setting!(@ $inventory.subnets, $is_wanted, $visit, [$($mut)?], AddressPrefixes: prefixes);
        each_setting!(@ $inventory.networks, $is_wanted, $visit, [$($mut)?], AddressSpace: address_space);
    };
    // After `;` comes a map, of which only the settings that are there are visited.
    (@ $list:expr, $is_wanted:ident, $visit:ident, $mut:tt, $($field:ident: $($path:ident).+),*
        $(; $keyed:ident: $($map:ident).+)?) => {
        for item in each_setting!(& $mut $list) {
            if $is_wanted(&item.resource) {
                $($visit(&item.resource, Field::$field, each_setting!(& $mut item.$($path).+));)*
                $(for (key, setting) in each_setting!(& $mut item.$($map).+) {
                    $visit(&item.resource, Field::$keyed(*key), setting);
                })?
            }
        }
    };
    (& [$($mut:tt)?] $place:expr) => { & $($mut)? $place };
}

/// Some of the resources of an inventory.
pub(super) struct Selection<'i> {
    pub(super) clusters: Vec<&'i Cluster>,
    pub(super) pools: Vec<&'i Pool>,
    pub(super) subnets: Vec<&'i Subnet>,
    pub(super) networks: Vec<&'i Network>,
}

impl<'i> Selection<'i> {
    /// The slots of each resource for which `is_wanted` holds, resource by resource.
    pub(super) fn slots(&self, is_wanted: &dyn Fn(&Resource) -> bool) -> Vec<Slot<'i>> {
        let mut slots = Vec::new();
        self.each_slot(is_wanted, &mut |slot| slots.push(slot));
        slots
    }

    fn each_slot(&self, is_wanted: &dyn Fn(&Resource) -> bool, found: &mut dyn FnMut(Slot<'i>)) {
        let mut visit = |resource: &'i Resource, field, setting: &dyn AnySetting| {
            setting.read(&mut |setting| {
                found(Slot {
                    resource,
                    field,
                    setting,
                });
            });
        };
        each_setting!(self, is_wanted, visit);
    }
}

impl Amendment {
    /// Of the `slots` of its resource, the one that an [`Amendment::Set`] changes, or the last one
    /// of the list that it appends to.
    #[doc(hidden)]
    pub fn slot_among<'s, 'i>(&self, slots: &'s [Slot<'i>]) -> Option<&'s Slot<'i>> {
        let Self::Set { field, member, .. } = self else {
            return None;
        };
        let is_member = |slot: &Slot<'_>| {
            member.is_none()
                || slot.setting.origin().map(|origin| &origin.location) == member.as_ref()
        };
        (slots.iter()).rfind(|slot| slot.field == *field && is_member(slot))
    }
}

impl Inventory {
    /// The slots of each resource for which `is_wanted` holds, resource by resource.
    #[doc(hidden)]
    pub fn slots(&self, is_wanted: impl Fn(&Resource) -> bool) -> Vec<Slot<'_>> {
        self.everything().slots(&is_wanted)
    }

    /// Calls `found` with every slot, resource by resource.
    #[doc(hidden)]
    pub fn each_slot<'i>(&'i self, mut found: impl FnMut(Slot<'i>)) {
        self.everything().each_slot(&|_| true, &mut found);
    }

    /// The slot that `amendment` changes. See [`Amendment::slot_among`].
    #[doc(hidden)]
    pub fn slot_of(&self, amendment: &Amendment) -> Option<Slot<'_>> {
        let handle = amendment.handles().next()?;
        amendment
            .slot_among(&self.slots(|it| handle.is(it)))
            .cloned()
    }

    fn everything(&self) -> Selection<'_> {
        Selection {
            clusters: self.clusters.iter().collect(),
            pools: self.pools.iter().collect(),
            subnets: self.subnets.iter().collect(),
            networks: self.networks.iter().collect(),
        }
    }

    /// Applies `amendment`, and says whether that changed anything.
    #[doc(hidden)]
    pub fn apply(&mut self, amendment: &Amendment) -> bool {
        let mut is_applied = false;
        match amendment {
            Amendment::Set {
                resource,
                field: wanted,
                member,
                value,
            } => {
                let is_wanted = |other: &Resource| resource.is(other);
                let mut visit = |resource: &Resource, field, setting: &mut dyn AnySetting| {
                    if field == *wanted {
                        is_applied |=
                            setting.set(member.as_ref(), value, new_origin(resource, field));
                    }
                };
                each_setting!(self, is_wanted, visit, mut);
            }
            Amendment::AddSubnet(new) => is_applied = self.add_subnet_beside(new).is_some(),
        }
        is_applied
    }

    /// Replaces the literal at `place` with `value`, in every setting that has it.
    #[doc(hidden)]
    pub fn rewrite(&mut self, place: &Location, value: &Literal) {
        let is_wanted = |_: &Resource| true;
        let visit = |_: &Resource, _, setting: &mut dyn AnySetting| setting.rewrite(place, value);
        each_setting!(self, is_wanted, visit, mut);
    }

    /// Gives `choice` to the setting that is `unknown`.
    #[doc(hidden)]
    pub fn choose(&mut self, unknown: &Arc<Unknown>, choice: &Alternative) {
        let is_wanted = |_: &Resource| true;
        let visit = |resource: &Resource, field, setting: &mut dyn AnySetting| {
            setting.choose(unknown, choice, &|| Origin {
                location: choice.location.clone(),
                ..new_origin(resource, field)
            });
        };
        each_setting!(self, is_wanted, visit, mut);
    }

    fn add_subnet_beside(&mut self, new: &NewSubnet) -> Option<()> {
        let old = self
            .subnets
            .iter()
            .find(|old| new.beside.is(&old.resource))?;
        let mut subnet = old.clone();
        subnet.resource.address = format!("{}_{}", old.resource.address, new.suffix);
        subnet.name = subnet.name.map(|name| format!("{name}-{}", new.suffix));
        (subnet.used_addresses, subnet.resource.twin) = (Setting::Unset, None);
        (subnet.prefixes, subnet.pool_addresses) = match &new.range {
            Some(range) => (Setting::known(vec![Setting::known(range)]), Setting::Unset),
            None => (Setting::Unset, Setting::known(new.addresses)),
        };
        let id = self.add_subnet(subnet);
        for (handle, field) in &new.pools {
            let pool = self
                .pools
                .iter_mut()
                .find(|pool| handle.is(&pool.resource))?;
            let link = Setting::Known(id, new_origin(&pool.resource, *field).into());
            match field {
                Field::PodSubnet => pool.pod_subnet = link,
                _ => pool.subnet = link,
            }
        }
        Some(())
    }
}

/// The origin of a value that `resource` did not have before.
fn new_origin(resource: &Resource, field: Field) -> Origin {
    let mut origin = Origin::at(resource.location.clone());
    (origin.field, origin.dialect) = (Some(field), resource.dialect);
    origin
}

/// A [`Setting`] of any type.
trait AnySetting {
    /// Calls `found` with its value, or with each member of a list.
    fn read(&self, found: &mut dyn FnMut(Setting<Literal>));

    /// Does what [`Amendment::Set`] says. It keeps its origin if it has one, and else gets `origin`.
    fn set(&mut self, member: Option<&Location>, value: &Literal, origin: Origin) -> bool;

    /// Sets whichever of its values is the literal at `place`.
    fn rewrite(&mut self, place: &Location, value: &Literal);

    /// Gives `choice` to whichever of its values is `unknown`.
    fn choose(&mut self, unknown: &Arc<Unknown>, choice: &Alternative, origin: &dyn Fn() -> Origin);
}

impl<T: Scalar> AnySetting for Setting<T> {
    fn read(&self, found: &mut dyn FnMut(Setting<Literal>)) {
        found(self.clone().map(T::into_literal));
    }

    fn set(&mut self, _: Option<&Location>, value: &Literal, origin: Origin) -> bool {
        *self = match (T::from_literal(value), &*self) {
            _ if *value == Literal::Null => Self::Unset,
            (None, _) => return false,
            (Some(value), Self::Known(_, own)) if own.choice != OriginKind::Implied => {
                Self::Known(value, own.clone())
            }
            (Some(value), _) => Self::Known(value, origin.into()),
        };
        true
    }

    fn rewrite(&mut self, place: &Location, value: &Literal) {
        let is_there = |own: &Origin| own.choice == OriginKind::Written && own.location == *place;
        if self.origin().is_some_and(is_there) {
            self.set(None, value, Origin::default());
        }
    }

    fn choose(
        &mut self,
        unknown: &Arc<Unknown>,
        choice: &Alternative,
        origin: &dyn Fn() -> Origin,
    ) {
        if self.unknown().is_some_and(|own| Arc::ptr_eq(own, unknown)) {
            self.set(None, &choice.text.as_str().into(), origin());
        }
    }
}

impl AnySetting for Ranges {
    fn read(&self, found: &mut dyn FnMut(Setting<Literal>)) {
        match self {
            Self::Known(members, _) => members.iter().for_each(|member| member.read(found)),
            Self::Unset => found(Setting::Unset),
            Self::Unknown(cause) => found(Setting::Unknown(cause.clone())),
        }
    }

    fn set(&mut self, member: Option<&Location>, value: &Literal, origin: Origin) -> bool {
        let added = Setting::Known(value.to_string(), origin.clone().into());
        match (&mut *self, member) {
            _ if *value == Literal::Null => *self = Self::Unset,
            (Self::Known(members, _), Some(place)) => {
                let is_there = |own: &&mut Setting<String>| {
                    own.origin().is_some_and(|own| own.location == *place)
                };
                let found = members.iter_mut().find(is_there);
                return found.is_some_and(|own| own.set(None, value, origin));
            }
            (Self::Known(members, _), None) => members.push(added),
            (Self::Unset, _) => *self = Self::Known(vec![added], origin.into()),
            (Self::Unknown(_), _) => return false,
        }
        true
    }

    fn rewrite(&mut self, place: &Location, value: &Literal) {
        let Self::Known(members, _) = self else {
            return;
        };
        for member in &mut *members {
            member.rewrite(place, value);
        }
        members.retain(|member| !member.is_unset());
        if members.is_empty() {
            *self = Self::Unset;
        }
    }

    fn choose(
        &mut self,
        unknown: &Arc<Unknown>,
        choice: &Alternative,
        origin: &dyn Fn() -> Origin,
    ) {
        if let Self::Known(members, _) = self {
            for member in members {
                member.choose(unknown, choice, origin);
            }
        }
    }
}

/// The type of a value that is set as a whole.
trait Scalar: Clone {
    fn into_literal(self) -> Literal;

    fn from_literal(literal: &Literal) -> Option<Self>;
}

impl Scalar for String {
    fn into_literal(self) -> Literal {
        self.into()
    }

    fn from_literal(literal: &Literal) -> Option<Self> {
        Some(literal.to_string())
    }
}

impl Scalar for Vec<String> {
    fn into_literal(self) -> Literal {
        Literal::List(self)
    }

    fn from_literal(literal: &Literal) -> Option<Self> {
        match literal {
            Literal::List(members) => Some(members.clone()),
            _ => None,
        }
    }
}

impl Scalar for i64 {
    fn into_literal(self) -> Literal {
        self.into()
    }

    fn from_literal(literal: &Literal) -> Option<Self> {
        literal.to_string().parse().ok()
    }
}

impl Scalar for bool {
    fn into_literal(self) -> Literal {
        self.into()
    }

    fn from_literal(literal: &Literal) -> Option<Self> {
        // The model holds `network_plugin_mode = "overlay"` as a flag.
        let text = literal.to_string();
        text.parse().ok().or((text == "overlay").then_some(true))
    }
}

impl<T: AzureEnum> Scalar for T {
    fn into_literal(self) -> Literal {
        self.azure_name().into()
    }

    fn from_literal(literal: &Literal) -> Option<Self> {
        let text = literal.to_string();
        let found = T::NAMES
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(&text));
        found.map(|(_, value)| *value)
    }
}
