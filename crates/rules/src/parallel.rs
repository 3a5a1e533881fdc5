//! Spreads work over the caller's threads, if it has any.

use std::hash::Hash;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// With fewer resources than this, handing work to other threads costs more than it saves.
pub(crate) const MIN_RESOURCES: usize = 500;

type Task<'t> = Box<dyn FnOnce() + Send + 't>;

/// `work` for each of `items`, in their order.
pub(crate) fn map<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let mut results: Vec<_> = items.iter().map(|_| None).collect();
    let pairs = items.into_iter().zip(&mut results);
    for_each(pairs, |(item, result)| *result = Some(work(item)));
    results.into_iter().flatten().collect()
}

/// Does `work` for each of `items`.
pub(crate) fn for_each<T: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) + Sync) {
    let task = |item| Box::new(|| work(item)) as Task<'_>;
    run(items.into_iter().map(task).collect());
}

/// Does `one` and `other`.
pub(crate) fn join(one: impl FnOnce() + Send, other: impl FnOnce() + Send) {
    run(vec![Box::new(one), Box::new(other)]);
}

/// Inside a rayon pool, the `tasks` run in parallel. This is not generic, so that rayon's machinery
/// is compiled once and not for every caller.
fn run(tasks: Vec<Task<'_>>) {
    if rayon::current_thread_index().is_some() {
        (tasks.into_par_iter().with_max_len(1)).for_each(|task| task());
    } else {
        for task in tasks {
            task();
        }
    }
}

/// The items that have each key, in the order of the keys' first appearance.
pub(crate) fn grouped<K: Clone + Eq + Hash, T>(
    items: impl IntoIterator<Item = (K, T)>,
) -> Vec<(K, Vec<T>)> {
    let (mut groups, mut positions) = (Vec::new(), FxHashMap::default());
    for (key, item) in items {
        let position = *positions.entry(key.clone()).or_insert_with(|| {
            groups.push((key, Vec::new()));
            groups.len() - 1
        });
        groups[position].1.push(item);
    }
    groups
}
