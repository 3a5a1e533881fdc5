//! Which values a remedy changes, and whose they are.

use std::collections::{BTreeMap, BTreeSet};

use akslint_model::text::{counted, listed};
use akslint_model::{Defaults, Dialect, Field, Inventory, Resource, Run, Setting, SubnetId};

/// A resource's field, by names that hold in every inventory.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    root: String,
    environment: Option<String>,
    address: String,
    field: &'static str,
}

/// A field's values, each of which is `None` if unknown. An unset field has none.
type Values = Vec<Option<String>>;

/// The fields that differ between two inventories of the same runs, with their new values.
#[derive(Debug)]
pub(super) struct Footprint(BTreeMap<Key, Values>);

impl Footprint {
    /// It is `None` if a resource goes or a value becomes unknown, which no remedy may cause.
    pub(super) fn between(before: &Inventory, after: &Inventory) -> Option<Self> {
        let counts =
            |side: &Inventory| (side.clusters.len(), side.pools.len(), side.networks.len());
        (counts(before) == counts(after) && before.subnets.len() <= after.subnets.len())
            .then_some(())?;
        let (mut old, mut changed) = (values(before), BTreeMap::new());
        for (at @ (run, address, field), new) in values(after) {
            let old = old.remove(&at);
            if old.as_ref() != Some(&new) {
                (old.is_none() || !new.contains(&None)).then_some(())?;
                let Run {
                    root, environment, ..
                } = after.runs[run].clone();
                let address = address.to_owned();
                changed.insert(
                    Key {
                        root,
                        environment,
                        address,
                        field,
                    },
                    new,
                );
            }
        }
        old.is_empty().then_some(Self(changed))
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
        let runs: BTreeMap<_, _> = after.runs.iter().map(|run| (run.key(), run)).collect();
        let own_runs: BTreeSet<_> = intended.0.keys().map(Key::run).collect();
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

/// Every field of `inventory`, by its run's position, its resource's address and its name.
fn values(inventory: &Inventory) -> BTreeMap<(usize, &str, &'static str), Values> {
    fn key(resource: &Resource, field: Field) -> (usize, &str, &'static str) {
        (
            resource.run.index(),
            &resource.address,
            field.name(Dialect::Azurerm),
        )
    }
    let mut all = BTreeMap::<_, Values>::new();
    for slot in inventory.slots(|_| true) {
        let own = all.entry(key(slot.resource, slot.field)).or_default();
        own.extend(
            (!slot.setting.is_unset()).then(|| slot.setting.value().map(ToString::to_string)),
        );
    }
    for pool in &inventory.pools {
        for (field, link) in [
            (Field::NodeSubnet, &pool.subnet),
            (Field::PodSubnet, &pool.pod_subnet),
        ] {
            let address = link
                .value()
                .map(|&id| inventory[id].resource.address.clone());
            all.insert(
                key(&pool.resource, field),
                Vec::from_iter((!link.is_unset()).then_some(address)),
            );
        }
    }
    all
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
