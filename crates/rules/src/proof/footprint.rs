//! Which values a remedy changes, and whose they are.

use std::collections::{BTreeMap, BTreeSet};

use akslint_model::text::{counted, listed};
use akslint_model::{
    Defaults, Dialect, Field, Inventory, Literal, Resource, Setting, Slot, SubnetId,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// A resource's field, by names that hold in every inventory.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    root: String,
    environment: Option<String>,
    address: String,
    field: &'static str,
}

/// The values of a field, or of a list's members. Each is `None` if unknown. An unset field has none.
type Members = Vec<Option<Literal>>;

/// The [`Members`] of each field of a resource, in one list.
type Fields = Vec<(Field, Option<Literal>)>;

/// Every value of an inventory that is not unset, by its run's position and its resource's address.
pub(super) struct Values<'i> {
    inventory: &'i Inventory,
    resources: FxHashMap<(usize, &'i str), Fields>,
}

/// The fields that differ between two inventories of the same runs, with their new values.
#[derive(Debug)]
pub(super) struct Footprint(BTreeMap<Key, Members>);

impl<'i> Values<'i> {
    pub(super) fn of(inventory: &'i Inventory) -> Self {
        let links = inventory.pools.iter().flat_map(|pool| {
            let links = [
                (Field::NodeSubnet, &pool.subnet),
                (Field::PodSubnet, &pool.pod_subnet),
            ];
            links.map(|(field, link)| Slot {
                resource: &pool.resource,
                field,
                setting: (link.clone()).map(|id| inventory[id].resource.address.clone().into()),
            })
        });
        let (mut resources, mut last) = (FxHashMap::<_, Fields>::default(), None);
        let mut add = |slot: Slot<'i>| {
            let value = match slot.setting {
                Setting::Known(value, _) => Some((slot.field, Some(value))),
                Setting::Unknown(_) => Some((slot.field, None)),
                Setting::Unset => None,
            };
            // Most slots are unset. Those matter only if they are all that a resource has.
            let is_first = last
                .replace(slot.resource)
                .is_none_or(|it| !std::ptr::eq(it, slot.resource));
            if is_first || value.is_some() {
                let key = (slot.resource.run.index(), &*slot.resource.address);
                resources.entry(key).or_default().extend(value);
            }
        };
        inventory.each_slot(&mut add);
        links.for_each(add);
        Self {
            inventory,
            resources,
        }
    }
}

impl Footprint {
    /// It is `None` if a resource goes or a value becomes unknown, which no remedy may cause.
    pub(super) fn between(before: &Values<'_>, after: &Values<'_>) -> Option<Self> {
        let counts = |Values {
                          inventory: side, ..
                      }: &Values<'_>| {
            (side.clusters.len(), side.pools.len(), side.networks.len())
        };
        let stays = |key| after.resources.contains_key(key);
        (counts(before) == counts(after) && before.resources.keys().all(stays)).then_some(())?;
        let mut changed = BTreeMap::new();
        for (at @ &(run, address), new) in &after.resources {
            let old = before.resources.get(at);
            if old == Some(new) {
                continue;
            }
            let members = |all: &Fields, field| -> Members {
                let own = all.iter().filter(|(other, _)| *other == field);
                own.map(|(_, value)| value.clone()).collect()
            };
            for &(field, _) in old.into_iter().flatten().chain(new) {
                let (old, new) = (old.map(|old| members(old, field)), members(new, field));
                if old.as_ref() != Some(&new) {
                    (old.is_none() || !new.contains(&None)).then_some(())?;
                    let run = &after.inventory.runs[run];
                    let key = Key {
                        root: run.root.clone(),
                        environment: run.environment.clone(),
                        address: address.to_owned(),
                        field: field.name(Dialect::Azurerm),
                    };
                    changed.insert(key, new);
                }
            }
        }
        Some(Self(changed))
    }

    /// The addresses of the resources that it changes.
    pub(super) fn addresses(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(|key| &*key.address)
    }

    /// Whether it makes every change of `intended`.
    pub(super) fn includes(&self, intended: &Self) -> bool {
        intended
            .0
            .iter()
            .all(|(key, values)| self.0.get(key) == Some(values))
    }

    /// What it changes in `after` beyond `intended`, if anything: `2 other environments`.
    pub(super) fn beyond(&self, intended: &Self, after: &Inventory) -> Option<String> {
        let runs: FxHashMap<_, _> = after.runs.iter().map(|run| (run.key(), run)).collect();
        let own_runs: FxHashSet<_> = intended.0.keys().map(Key::run).collect();
        let own_clusters: BTreeSet<_> = intended
            .0
            .keys()
            .flat_map(|key| clusters_of(key, after))
            .collect();
        let (mut environments, mut clusters, mut others) = (BTreeSet::new(), BTreeSet::new(), 0);
        for key in self.0.keys().filter(|key| !intended.0.contains_key(key)) {
            if !own_runs.contains(&key.run()) {
                if runs
                    .get(&key.run())
                    .is_some_and(|run| run.defaults != Defaults::Deployed)
                {
                    continue;
                }
                if own_runs.iter().any(|(root, _)| *root == key.root) {
                    environments.insert(key.run());
                    continue;
                }
            }
            let theirs = &clusters_of(key, after) - &own_clusters;
            others += u64::from(theirs.is_empty());
            clusters.extend(theirs);
        }
        let counts = [
            (environments.len() as u64, "other environment"),
            (clusters.len() as u64, "other cluster"),
            (others, "other value"),
        ];
        let counts = counts.into_iter().filter(|(count, _)| *count > 0);
        Some(listed(
            counts.map(|(count, noun)| counted(count, noun)),
            "and",
        ))
        .filter(|text| !text.is_empty())
    }
}

impl Key {
    fn run(&self) -> (&str, Option<&str>) {
        (&self.root, self.environment.as_deref())
    }
}

/// The positions of the clusters that the resource of `key` is, is part of, or holds.
fn clusters_of(key: &Key, inventory: &Inventory) -> BTreeSet<usize> {
    let is_it = |resource: &Resource| {
        resource.address == key.address && inventory[resource.run].key() == key.run()
    };
    let is_around = |link: &Setting<SubnetId>| {
        link.value()
            .map(|&id| &inventory[id])
            .is_some_and(|subnet| {
                is_it(&subnet.resource)
                    || subnet
                        .network
                        .value()
                        .is_some_and(|&id| is_it(&inventory[id].resource))
            })
    };
    let clusters = inventory.pools.iter().filter_map(|pool| {
        let cluster = *pool.cluster.value()?;
        let is_affected = is_it(&pool.resource)
            || is_it(&inventory[cluster].resource)
            || is_around(&pool.subnet)
            || is_around(&pool.pod_subnet);
        is_affected.then_some(cluster.index())
    });
    clusters.collect()
}
