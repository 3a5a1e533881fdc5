//! The arguments of a resource, under azurerm's names.
//!
//! The model's own fields are laid over the arguments that were read. So a field that was changed in
//! code counts, and a resource of azapi can be compared by the same names.

use std::borrow::Cow;
use std::collections::BTreeMap;

use akslint_model::{
    Argument, Arguments, AzureEnum, Cluster, Dialect, Field, Network, NetworkPolicy, NodeSetting,
    Origin, Pool, Ranges, Resource, Setting, Subnet, Value,
};

use super::difference::{members, text};
use super::equality::differs;
use super::table::TABLE;
use crate::arithmetic::Verdict;

type NodeSettings = BTreeMap<NodeSetting, Setting<String>>;

/// A resource whose changes are judged.
pub(crate) trait Managed {
    fn resource(&self) -> &Resource;

    fn lifecycle(&self) -> &akslint_model::Lifecycle;

    /// The paths of the model's fields, with their values. Links to other resources are left out.
    fn fields(&self) -> Vec<(&'static str, Argument)>;

    /// Its kubelet and Linux settings.
    fn node_settings(&self) -> Option<&NodeSettings> {
        None
    }

    /// Its fields and its node settings. What an `azapi_update_resource` sets is left out, since
    /// azurerm does not set that.
    fn own_fields(&self) -> Fields {
        let settings = self.node_settings().into_iter().flatten();
        let settings = settings.map(|(&setting, value)| {
            let field = Field::Node(setting);
            let path = [
                field.parents(Dialect::Azurerm),
                &[field.name(Dialect::Azurerm)],
            ];
            (Cow::Owned(path.concat().join(".")), plain(value))
        });
        let fields = self.fields().into_iter();
        let fields = fields.map(|(path, field)| (path.into(), field));
        let is_own = |origin: &Origin| origin.dialect == self.resource().dialect;
        let all = fields.chain(settings);
        Fields(
            all.filter(|(_, it)| it.origin().is_none_or(is_own))
                .collect(),
        )
    }
}

/// The paths of a resource's fields, with their values.
pub(crate) struct Fields(Vec<(Cow<'static, str>, Argument)>);

impl Fields {
    /// These, laid over `arguments`.
    pub(super) fn over(self, mut arguments: Arguments) -> Arguments {
        let is_empty = arguments.is_empty();
        for (path, field) in self.0 {
            if !(is_empty && field.is_unset()) {
                set(&mut arguments, &path, field);
            }
        }
        arguments
    }

    /// Whether `other` has the same fields with the same values.
    pub(super) fn are_same_as(&self, other: &Self) -> bool {
        let is_same = |old: &Argument, new: &Argument| match (text(old), text(new)) {
            _ if old.is_unset() || new.is_unset() => old.is_unset() && new.is_unset(),
            (None, None) => differs(old, new) == Verdict::No,
            (old, new) => old == new,
        };
        let mut pairs = self.0.iter().zip(&other.0);
        self.0.len() == other.0.len()
            && pairs.all(|(old, new)| old.0 == new.0 && is_same(&old.1, &new.1))
    }
}

macro_rules! managed {
    ($ty:ty, |$own:ident| $fields:expr $(, $method:item)?) => {
        impl Managed for $ty {
            fn resource(&self) -> &Resource {
                &self.resource
            }

            fn lifecycle(&self) -> &akslint_model::Lifecycle {
                &self.lifecycle
            }

            fn fields(&self) -> Vec<(&'static str, Argument)> {
                let $own = self;
                $fields
            }

            $($method)?
        }
    };
}

managed!(Cluster, |cluster| {
    let network = &cluster.network;
    let mode = match &network.overlay {
        Setting::Known(false, _) => Setting::Unset,
        other => other.clone().map(|_| "overlay".into()),
    };
    // azurerm has no `"none"`: a cluster without a policy leaves `network_policy` empty.
    let policy = match &network.policy {
        Setting::Known(NetworkPolicy::None, _) => Setting::Unset,
        other => variant(other),
    };
    vec![
        ("name", plain(&cluster.name)),
        ("resource_group_name", plain(&cluster.resource_group)),
        ("location", plain(&cluster.region)),
        ("node_resource_group", plain(&cluster.node_resource_group)),
        ("kubernetes_version", plain(&cluster.kubernetes_version)),
        ("network_profile.network_plugin", variant(&network.plugin)),
        ("network_profile.network_plugin_mode", mode),
        ("network_profile.network_policy", policy),
        (
            "network_profile.network_data_plane",
            variant(&network.data_plane),
        ),
        ("network_profile.pod_cidr", list(&network.pod_cidrs)),
        ("network_profile.service_cidr", list(&network.service_cidrs)),
        (
            "network_profile.dns_service_ip",
            plain(&network.dns_service_ip),
        ),
        ("network_profile.ip_versions", list(&network.ip_versions)),
        (
            "network_profile.load_balancer_sku",
            variant(&network.load_balancer_sku),
        ),
        (
            "network_profile.outbound_type",
            variant(&network.outbound_type),
        ),
    ]
});

managed!(
    Pool,
    |pool| vec![
        ("name", plain(&pool.name)),
        ("orchestrator_version", plain(&pool.kubernetes_version)),
        ("type", variant(&pool.kind)),
        ("mode", variant(&pool.mode)),
        ("priority", variant(&pool.priority)),
        ("os_type", variant(&pool.os_type)),
        ("os_sku", plain(&pool.os_sku)),
        ("vm_size", plain(&pool.vm_size)),
        ("node_count", plain(&pool.node_count)),
        ("auto_scaling_enabled", plain(&pool.autoscaling)),
        ("min_count", plain(&pool.min_count)),
        ("max_count", plain(&pool.max_count)),
        ("max_pods", plain(&pool.max_pods)),
        ("os_disk_size_gb", plain(&pool.os_disk_size_gb)),
        ("os_disk_type", variant(&pool.os_disk_type)),
        ("upgrade_settings.max_surge", plain(&pool.max_surge)),
        ("zones", whole_list(&pool.options.zones)),
        ("node_taints", list(&pool.options.taints)),
        ("fips_enabled", plain(&pool.options.fips)),
        ("ultra_ssd_enabled", plain(&pool.options.ultra_disks)),
        (
            "host_encryption_enabled",
            plain(&pool.options.host_encryption)
        ),
        ("eviction_policy", plain(&pool.options.eviction_policy)),
        ("spot_max_price", plain(&pool.options.spot_price)),
        ("gpu_instance", plain(&pool.options.gpu_instance)),
        ("workload_runtime", plain(&pool.options.workload_runtime)),
    ],
    fn node_settings(&self) -> Option<&NodeSettings> {
        Some(&self.options.node_settings)
    }
);

managed!(Subnet, |subnet| vec![
    ("name", plain(&subnet.name)),
    ("address_prefixes", list(&subnet.prefixes)),
]);

managed!(Network, |network| vec![
    ("name", plain(&network.name)),
    ("address_space", list(&network.address_space)),
]);

/// Sets the argument at `path` to `field`, under the name that it is written with. An argument that
/// is unknown stays so: the field then has a part of it, or what `akslint.toml` says of it.
fn set(arguments: &mut Arguments, path: &str, field: Argument) {
    let Some((block, rest)) = path.split_once('.') else {
        let mut names = TABLE.names(path);
        if names
            .clone()
            .any(|name| arguments.get(name).unknown().is_some())
        {
            return;
        }
        for name in names.clone() {
            arguments.take(name);
        }
        let origin = field
            .origin()
            .filter(|origin| origin.dialect == Dialect::Azurerm);
        let written = origin.and_then(|origin| origin.provider_attribute);
        let name = names.find(|name| Some(*name) == written);
        return arguments.set(name.unwrap_or(path), field);
    };
    let (mut inner, origin) = match arguments.take(block) {
        Setting::Known(Value::Object(inner), origin) => (inner, origin),
        other => match members(&other) {
            [Setting::Known(Value::Object(inner), origin)] => (inner.clone(), origin.clone()),
            [] if !field.is_unset() => Default::default(),
            _ => return arguments.set(block, other),
        },
    };
    set(&mut inner, rest, field);
    arguments.set(block, Setting::Known(Value::Object(inner), origin));
}

fn plain<T: ToString>(setting: &Setting<T>) -> Argument {
    match setting {
        Setting::Known(value, origin) => {
            Setting::Known((*value.to_string()).into(), origin.clone())
        }
        Setting::Unknown(unknown) => Setting::Unknown(unknown.clone()),
        Setting::Unset => Setting::Unset,
    }
}

fn variant(setting: &Setting<impl AzureEnum>) -> Argument {
    setting.clone().map(|value| value.azure_name().into())
}

fn list(setting: &Ranges) -> Argument {
    setting
        .clone()
        .map(|members| Value::List(members.iter().map(plain).collect()))
}

fn whole_list(setting: &Setting<Vec<String>>) -> Argument {
    let member = |text: &String| setting.clone().map(|_| text.as_str().into());
    setting
        .clone()
        .map(|members| Value::List(members.iter().map(member).collect()))
}
