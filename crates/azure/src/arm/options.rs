//! A pool's [`PoolOptions`], which azurerm and ARM write alike but for their names.

use std::sync::Arc;

use akslint_model::{Dialect, Field, NodeSetting, PoolOptions, Setting};

use super::apply;
use crate::node::Node;
use crate::unlinked::Target;

/// Lays what the pool `body`, which is written in `dialect`, sets over `options`.
pub fn apply_options<N: Node>(body: &N, dialect: Dialect, options: &mut PoolOptions) {
    let at = |field: Field| match field.parents(dialect) {
        [] => member(body, field, dialect),
        _ => member(&parent_of(body, field, dialect), field, dialect),
    };
    let name = |azurerm, arm| {
        if dialect == Dialect::Azurerm {
            azurerm
        } else {
            arm
        }
    };
    apply(&mut options.zones, whole(labels(&at(Field::Zones))));
    let group = body.get(name(
        "proximity_placement_group_id",
        "proximityPlacementGroupID",
    ));
    apply(&mut options.is_colocated, names_a_resource(&group));
    let entries = body.get(name("node_labels", "nodeLabels")).entries();
    let label = |(key, value): (String, N)| (key, value.label());
    apply(
        &mut options.labels,
        entries.map(|entries| entries.into_iter().map(label).collect()),
    );
    apply(&mut options.taints, labels(&at(Field::Taints)));
    apply(&mut options.fips, at(Field::Fips).flag());
    if dialect == Dialect::Arm {
        let flags =
            ["enableSecureBoot", "enableVTPM"].map(|it| body.get("securityProfile").get(it));
        let mut flags = flags.iter().map(Node::flag);
        let on = flags.find(|flag| flag.value() == Some(&true));
        apply(&mut options.trusted_launch, on.unwrap_or_default());
    }
    apply(&mut options.ultra_disks, at(Field::UltraDisks).flag());
    apply(
        &mut options.host_encryption,
        at(Field::HostEncryption).flag(),
    );
    apply(
        &mut options.eviction_policy,
        at(Field::EvictionPolicy).label(),
    );
    apply(&mut options.spot_price, at(Field::SpotPrice).label());
    apply(&mut options.gpu_instance, at(Field::GpuInstance).label());
    apply(
        &mut options.workload_runtime,
        at(Field::WorkloadRuntime).label(),
    );

    let kubelet = body.get(name("kubelet_config", "kubeletConfig"));
    let linux = body.get(name("linux_os_config", "linuxOSConfig"));
    let fails_on_swap = match dialect {
        // The provider sends `failSwapOn = false` with any `kubelet_config`.
        Dialect::Azurerm => kubelet.items().map(|_| false),
        Dialect::Arm => kubelet.get("failSwapOn").flag(),
    };
    apply(&mut options.fails_on_swap, fails_on_swap);
    let sysctls = kubelet.get(name("allowed_unsafe_sysctls", "allowedUnsafeSysctls"));
    apply(&mut options.unsafe_sysctls, labels(&sysctls));
    apply(&mut options.has_linux_config, linux.items().map(|_| true));
    if kubelet.is_set() || linux.is_set() {
        let parents = |own: &NodeSetting| Field::Node(*own).parents(dialect);
        for siblings in NodeSetting::ALL.chunk_by(|a, b| parents(a) == parents(b)) {
            let parent = parent_of(body, Field::Node(siblings[0]), dialect);
            let settings = (siblings.iter()).map(|&own| (own, node_setting(&parent, own, dialect)));
            (options.node_settings).extend(settings.filter(|(_, value)| !value.is_unset()));
        }
    }
}

/// The part of `body` that holds `field`.
fn parent_of<N: Node>(body: &N, field: Field, dialect: Dialect) -> N {
    let parents = field.parents(dialect).iter();
    parents.fold(body.clone(), |outer, name| outer.get(name))
}

/// The member of `parent` that holds `field`, under today's name or else under azurerm's former one.
fn member<N: Node>(parent: &N, field: Field, dialect: Dialect) -> N {
    let former = match (field, dialect) {
        (_, Dialect::Arm) => None,
        (Field::Zones, _) => Some("availability_zones"),
        (Field::HostEncryption, _) => Some("enable_host_encryption"),
        (Field::Node(NodeSetting::LogFiles), _) => Some("container_log_max_line"),
        (Field::Node(NodeSetting::HugePages), _) => Some("transparent_huge_page_enabled"),
        _ => None,
    };
    match (parent.field(field), former) {
        (node, Some(former)) if !node.is_set() => parent.get(former),
        (node, _) => node,
    }
}

fn node_setting(parent: &impl Node, setting: NodeSetting, dialect: Dialect) -> Setting<String> {
    let node = member(parent, Field::Node(setting), dialect);
    // ARM has both ports in one string: `32000 60000`.
    let port = |index| {
        let word = |range: String| range.split_whitespace().nth(index).map(str::to_owned);
        node.label().map(|range| word(range).unwrap_or_default())
    };
    match (setting, dialect) {
        (NodeSetting::FirstPort, Dialect::Arm) => port(0),
        (NodeSetting::LastPort, Dialect::Arm) => port(1),
        _ if !setting.is_number() => node.label(),
        _ => match node.number() {
            // The provider does not send 0, and a plan shows it for each number that is left out.
            Setting::Known(0, _) if dialect == Dialect::Azurerm => Setting::Unset,
            number => number.map(|number| number.to_string()),
        },
    }
}

/// A list of strings, on which no arithmetic depends.
fn labels(list: &impl Node) -> Setting<Vec<Setting<String>>> {
    list.items()
        .map(|items| items.iter().map(Node::label).collect())
}

/// `list` as one value, which is unknown or sensitive if any member is.
fn whole(list: Setting<Vec<Setting<String>>>) -> Setting<Vec<String>> {
    let Setting::Known(members, mut origin) = list else {
        return list.map(|_| Vec::new());
    };
    if let Some(cause) = members.iter().find_map(Setting::unknown) {
        return Setting::Unknown(Arc::clone(cause));
    }
    if members.iter().any(|member| member.printable().is_none()) {
        Arc::make_mut(&mut origin).sensitive = true;
    }
    let values = members.iter().filter_map(Setting::value);
    Setting::Known(values.cloned().collect(), origin)
}

/// Whether `id` is that of a resource. An id of which nothing is known may turn out to be `null`.
fn names_a_resource(id: &impl Node) -> Setting<bool> {
    match id.link() {
        Setting::Known(Target::Opaque(_, cause), _) => Setting::Unknown(cause),
        link => link.map(|_| true),
    }
}
