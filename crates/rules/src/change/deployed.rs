//! Gives an earlier inventory the values that Azure has.
//!
//! Only a value that the Terraform writes can differ. Azure fills in whatever is left unset, and the
//! autoscaler moves the count of nodes, and neither is a change.

use std::hash::Hash;
use std::sync::Arc;

use akslint_model::azure::name_key;
use akslint_model::sort::distinct;
use akslint_model::{
    Cluster, Dialect, Inventory, OriginKind, Pool, Resource, Setting, Subnet, Unknown,
};
use rustc_hash::FxHashMap;

use crate::azurerm::Managed;

/// `now` without the pools that a deployed cluster certainly lacks.
pub(super) fn without_new_pools(now: &Inventory) -> Inventory {
    let mut earlier = now.clone();
    earlier.pools.retain(|pool| {
        let twin = (pool.cluster.value()).and_then(|&id| now[id].resource.twin.as_ref());
        let is_new = twin.is_some_and(|twin| twin.doubt.is_none())
            && pool.resource.twin.is_none()
            && pool.name.value().is_some();
        !is_new || pool.is_default
    });
    earlier
}

/// Sets in `earlier` what `azure` has for each value that `now` writes.
pub(super) fn overlay(earlier: &mut Inventory, now: &Inventory, azure: &Inventory) {
    for (old, new, twin) in pairs(earlier, now, |side| &side.clusters) {
        let old = &mut earlier.clusters[old];
        Overlay::of(&new.resource).cluster(old, new, &azure.clusters[twin]);
    }
    for (old, new, twin) in pairs(earlier, now, |side| &side.subnets) {
        let old = &mut earlier.subnets[old];
        Overlay::of(&new.resource).subnet(old, new, &azure.subnets[twin]);
    }
    let mut subnets = FxHashMap::default();
    for (id, subnet) in earlier.each_subnet() {
        subnets.entry(subnet.resource.twin_index()).or_insert(id);
    }
    for (old, new, twin) in pairs(earlier, now, |side| &side.pools) {
        let (old, twin) = (&mut earlier.pools[old], &azure.pools[twin]);
        let overlay = Overlay::of(&new.resource);
        overlay.pool(old, new, twin);
        for (old, new, twin) in [
            (&mut old.subnet, &new.subnet, &twin.subnet),
            (&mut old.pod_subnet, &new.pod_subnet, &twin.pod_subnet),
        ] {
            let deployed = twin.value().map(|twin| twin.index());
            let moves = new
                .value()
                .is_some_and(|&id| now[id].resource.twin_index() != deployed);
            if let Some(&id) = subnets
                .get(&deployed)
                .filter(|_| moves && deployed.is_some())
            {
                *old = overlay.value(&twin.clone().map(|_| id));
            }
        }
    }
}

/// Each resource of a `list` that `now` declares and Azure has: its position in `earlier`, its
/// current version, and the index of its twin.
fn pairs<'n, T: Managed>(
    earlier: &Inventory,
    now: &'n Inventory,
    list: fn(&Inventory) -> &Vec<T>,
) -> Vec<(usize, &'n T, usize)> {
    fn key<'i>(side: &'i Inventory, resource: &'i Resource) -> Option<(usize, impl Hash + Eq)> {
        let run = side[resource.run].key();
        Some((resource.twin_index()?, (run, &resource.address)))
    }
    let declared = list(now)
        .iter()
        .filter(|new| now.is_declared(new.resource()));
    let by_key: FxHashMap<_, _> = declared
        .filter_map(|new| Some((key(now, new.resource())?, new)))
        .collect();
    let pairs = list(earlier).iter().enumerate().filter_map(|(at, old)| {
        let key = key(earlier, old.resource())?;
        Some((at, *by_key.get(&key)?, key.0))
    });
    pairs.collect()
}

/// Takes Azure's values into the earlier version of one resource.
#[derive(Clone, Copy)]
struct Overlay<'r> {
    dialect: Dialect,
    /// Set if the twin may be another resource. A value that differs is then unknown.
    doubt: Option<&'r Arc<Unknown>>,
}

/// Calls [`Overlay::set`] for each field, with the function that tells whether two values are the
/// same.
macro_rules! set {
    ($overlay:ident [$old:ident $new:ident $twin:ident] $($is_same:expr => $($field:ident)+;)+) => {
        $($($overlay.set(&mut $old.$field, &$new.$field, &$twin.$field, $is_same);)+)+
    };
}

impl<'r> Overlay<'r> {
    fn of(resource: &'r Resource) -> Self {
        Self {
            dialect: resource.dialect,
            doubt: resource.twin.as_ref().and_then(|twin| twin.doubt.as_ref()),
        }
    }

    fn cluster(self, old: &mut Cluster, new: &Cluster, twin: &Cluster) {
        set! { self [old new twin]
            is_same_name => region node_resource_group;
            is_same_version => kubernetes_version;
        }
        let (old, new, twin) = (&mut old.network, &new.network, &twin.network);
        set! { self [old new twin]
            PartialEq::eq => plugin policy data_plane load_balancer_sku outbound_type dns_service_ip;
            // `pod_cidr` gives one range of a cluster that has two.
            |new, twin| is_within(new, twin) => pod_cidrs service_cidrs;
        }
        // To write the plugin and leave its mode out does say something: no Overlay.
        let is_overlay = |setting: &Setting<bool>| setting.value() == Some(&true);
        if is_written(&new.plugin)
            && twin.plugin.value().is_some()
            && new.overlay.unknown().is_none()
        {
            old.overlay = if is_overlay(&new.overlay) == is_overlay(&twin.overlay) {
                new.overlay.clone()
            } else {
                self.value(&twin.overlay)
            };
        }
    }

    fn pool(self, old: &mut Pool, new: &Pool, twin: &Pool) {
        if new.name_suffix == 0 && new.name.value().is_some() {
            self.set(&mut old.name, &new.name, &twin.name, is_same_name);
        }
        set! { self [old new twin]
            is_same_name => vm_size os_sku;
            is_same_version => kubernetes_version;
            PartialEq::eq => kind mode priority os_type os_disk_type;
            // Zero means the default.
            |new, twin| new == twin || *new == 0 => max_pods os_disk_size_gb;
        }
        self.size(old, new, twin);
        let (old, new, twin) = (&mut old.options, &new.options, &twin.options);
        set! { self [old new twin]
            |new, twin| distinct(new) == distinct(twin) => zones;
            PartialEq::eq => fips ultra_disks host_encryption;
            is_same_name => eviction_policy gpu_instance;
        }
    }

    /// A rotation needs room for the old pool at the size that it may have. An autoscaled twin has
    /// no count, so none is compared.
    fn size(self, old: &mut Pool, new: &Pool, twin: &Pool) {
        let autoscales = |pool: &Pool| pool.autoscaling.value() == Some(&true);
        if autoscales(new) == autoscales(twin) {
            old.autoscaling = new.autoscaling.clone();
            set! { self [old new twin] PartialEq::eq => node_count min_count max_count; }
        } else {
            old.autoscaling = self.value(&twin.autoscaling);
            old.node_count = self
                .value(&twin.node_count)
                .or_else(|| new.node_count.clone());
            old.min_count = self.value(&twin.min_count);
            old.max_count = self.value(&twin.max_count);
        }
    }

    fn subnet(self, old: &mut Subnet, new: &Subnet, twin: &Subnet) {
        set! { self [old new twin]
            |new, twin| is_within(new, twin) && is_within(twin, new) => prefixes;
        }
    }

    /// If `new` is written, makes `old` what the `twin` has. Where the two are the same it takes
    /// the spelling of `new`, so that no difference is left.
    fn set<T: Clone>(
        self,
        old: &mut Setting<T>,
        new: &Setting<T>,
        twin: &Setting<T>,
        is_same: impl Fn(&T, &T) -> bool,
    ) {
        if let Some(deployed) = twin.value().filter(|_| is_written(new)) {
            *old = match new.value() {
                Some(value) if is_same(value, deployed) => new.clone(),
                _ => self.value(twin),
            };
        }
    }

    fn value<T: Clone>(self, twin: &Setting<T>) -> Setting<T> {
        match self.doubt {
            Some(doubt) => Setting::Unknown(Arc::clone(doubt)),
            None => twin.adopted(self.dialect, OriginKind::Written),
        }
    }
}

/// Whether the Terraform gives `setting` a value, known or not.
fn is_written<T>(setting: &Setting<T>) -> bool {
    !setting.is_unset()
        && setting
            .origin()
            .is_none_or(|origin| origin.choice != OriginKind::Implied)
}

fn is_same_name(new: &impl AsRef<str>, twin: &impl AsRef<str>) -> bool {
    name_key(new.as_ref()) == name_key(twin.as_ref())
}

/// Whether they have the same minor version. AKS chooses and updates the patch.
fn is_same_version(new: &impl AsRef<str>, twin: &impl AsRef<str>) -> bool {
    let [new, twin] = [new.as_ref(), twin.as_ref()].map(|version| version.split('.').take(2));
    new.eq(twin)
}

/// Whether each of the `ranges` is among the `others`.
fn is_within(ranges: &[Setting<String>], others: &[Setting<String>]) -> bool {
    ranges.iter().all(|range| {
        let mut others = others.iter().filter_map(Setting::value);
        others.any(|other| {
            range
                .value()
                .is_some_and(|own| own.eq_ignore_ascii_case(other))
        })
    })
}
