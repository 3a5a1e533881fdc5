//! Spreads work over the caller's threads, if it has any.

use std::hash::Hash;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// With fewer resources than this, handing work to other threads costs more than it saves.
pub(crate) const MIN_RESOURCES: usize = 500;

/// `work` for each of `items`, in their order. Inside a rayon pool, it is done in parallel.
pub(crate) fn map<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Send + Sync) -> Vec<R> {
    if rayon::current_thread_index().is_some() {
        items.into_par_iter().with_max_len(1).map(work).collect()
    } else {
        items.into_iter().map(work).collect()
    }
}

/// The results of `one` and `other`. Inside a rayon pool, they may run in parallel.
pub(crate) fn join<A: Send, B: Send>(
    one: impl FnOnce() -> A + Send,
    other: impl FnOnce() -> B + Send,
) -> (A, B) {
    if rayon::current_thread_index().is_some() {
        rayon::join(one, other)
    } else {
        (one(), other())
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
