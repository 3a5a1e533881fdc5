//! Showing once what several environments have in common.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::ops::Deref;

use akslint_model::{ClusterCapacity, NetworkMap, RegionVcpus, SubnetCapacity, Usage};

use crate::text::words::{plural, short_list};

/// An item that stands for several environments. Where their names for a thing differ, it has all.
pub(super) struct Merged<T> {
    item: T,
    root: String,
    pub(super) environments: Vec<Option<String>>,
}

/// Something that a report has once for each run.
pub(super) trait PerRun: Clone + Eq + Hash {
    fn run(&mut self) -> (&str, &mut Option<String>);

    /// The names that may differ between environments with the same figures.
    fn names(&mut self) -> Vec<&mut Option<String>>;

    /// The runs of its parts, which may come from other roots.
    fn parts(&mut self) -> Vec<(&str, &mut Option<String>)> {
        Vec::new()
    }
}

impl<T> Merged<T> {
    /// [`Self::place`] on one line.
    pub(super) fn scope(&self, resource: Option<&str>, style: fn(&str) -> String) -> String {
        self.place(resource, style).join(", ")
    }

    /// `resource`, the root and the environments, each name passed through `style`. It may be empty.
    pub(super) fn place(&self, resource: Option<&str>, style: fn(&str) -> String) -> Vec<String> {
        let mut parts = Vec::from_iter(resource.map(style));
        if self.root != "." {
            parts.push(format!("root {}", style(&self.root)));
        }
        let environments = self.environments.iter().flatten();
        let names: Vec<_> = environments.map(|name| style(name)).collect();
        if !names.is_empty() {
            let noun = plural(names.len(), "environment");
            parts.push(format!("{noun} {}", short_list(&names)));
            if names.len() < self.environments.len() {
                parts.push("and with no environment".to_owned());
            }
        }
        parts
    }
}

impl<T> Deref for Merged<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.item
    }
}

/// `item`, in which only the parts from other roots still name their environment.
fn localised<T: PerRun>(mut item: T) -> T {
    let home = item.run().0.to_owned();
    for (root, environment) in item.parts() {
        environment.take_if(|_| root == home);
    }
    item
}

/// `item` without what may differ between environments that are shown once.
pub(super) fn figures<T: PerRun>(item: T) -> T {
    let mut item = localised(item);
    *item.run().1 = None;
    item.names().into_iter().for_each(|name| *name = None);
    item
}

pub(super) fn merge<T: PerRun>(items: impl Iterator<Item = T>) -> Vec<Merged<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    // An item joins the first group that does not have its environment yet.
    let (mut positions, mut repeats) = (HashMap::new(), HashMap::new());
    for mut item in items.map(localised) {
        let figures = figures(item.clone());
        let seen = (figures.clone(), item.run().1.clone());
        let repeat = repeats.entry(seen).and_modify(|n| *n += 1).or_insert(0_u64);
        let at = *positions.entry((figures, *repeat)).or_insert(groups.len());
        match groups.get_mut(at) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups.into_iter().filter_map(combine).collect()
}

fn combine<T: PerRun>(mut group: Vec<T>) -> Option<Merged<T>> {
    let environments = group.iter_mut().map(|it| it.run().1.clone()).collect();
    let mut item = group.first()?.clone();
    let mut alternatives: Vec<_> = group.iter_mut().map(|it| it.names().into_iter()).collect();
    for name in item.names() {
        let mut seen = HashSet::new();
        let given = alternatives
            .iter_mut()
            .filter_map(|it| it.next()?.as_deref());
        let distinct: Vec<_> = given.filter(|&name| seen.insert(name)).collect();
        *name = match distinct.as_slice() {
            [] => None,
            [few @ .., _] if few.len() < 3 => Some(distinct.join(", ")),
            many => Some(format!("{}, …", many[..2].join(", "))),
        };
    }
    Some(Merged {
        root: item.run().0.to_owned(),
        environments,
        item,
    })
}

impl PerRun for ClusterCapacity {
    fn run(&mut self) -> (&str, &mut Option<String>) {
        (&self.root, &mut self.environment)
    }

    fn names(&mut self) -> Vec<&mut Option<String>> {
        let subnets = self.limits.iter_mut();
        let subnets = subnets.filter(|it| it.kind.is_subnet());
        let names = subnets.map(|it| &mut it.name);
        names.chain([&mut self.name]).collect()
    }

    fn parts(&mut self) -> Vec<(&str, &mut Option<String>)> {
        let pools = self
            .pools
            .iter_mut()
            .map(|it| (&*it.root, &mut it.environment));
        pools
            .chain(self.limits.iter_mut().flat_map(runs_of))
            .collect()
    }
}

impl PerRun for SubnetCapacity {
    fn run(&mut self) -> (&str, &mut Option<String>) {
        (&self.root, &mut self.environment)
    }

    fn names(&mut self) -> Vec<&mut Option<String>> {
        vec![&mut self.usage.name]
    }

    fn parts(&mut self) -> Vec<(&str, &mut Option<String>)> {
        runs_of(&mut self.usage).collect()
    }
}

fn runs_of(usage: &mut Usage) -> impl Iterator<Item = (&str, &mut Option<String>)> {
    let shares = usage.shares.iter_mut();
    shares.map(|it| (&*it.root, &mut it.environment))
}

impl PerRun for RegionVcpus {
    fn run(&mut self) -> (&str, &mut Option<String>) {
        (&self.root, &mut self.environment)
    }

    fn names(&mut self) -> Vec<&mut Option<String>> {
        Vec::new()
    }
}

impl PerRun for NetworkMap {
    fn run(&mut self) -> (&str, &mut Option<String>) {
        (&self.root, &mut self.environment)
    }

    fn names(&mut self) -> Vec<&mut Option<String>> {
        let names = self.ranges.iter_mut().map(|it| &mut it.name);
        names.chain([&mut self.name]).collect()
    }

    fn parts(&mut self) -> Vec<(&str, &mut Option<String>)> {
        let ranges = self.ranges.iter_mut();
        ranges.map(|it| (&*it.root, &mut it.environment)).collect()
    }
}
