//! Spreads work over the threads of the pool that it is called in.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

/// `work` for each of `items`, in their order.
pub(crate) fn map<'t, T: Sync, R: Send>(
    items: &'t [T],
    work: impl Fn(&'t T) -> R + Sync,
) -> impl Iterator<Item = R> {
    let results: Vec<_> = items.iter().map(|_| Mutex::new(None)).collect();
    for_each_index(items.len(), &|at| {
        let result = work(&items[at]);
        *results[at].lock().unwrap_or_else(PoisonError::into_inner) = Some(result);
    });
    (results.into_iter()).filter_map(|result| result.into_inner().ok().flatten())
}

/// Does `work` for each of `items`.
pub(crate) fn for_each<T: Sync>(items: &[T], work: impl Fn(&T) + Sync) {
    for_each_index(items.len(), &|at| work(&items[at]));
}

/// This is not generic, so that rayon's machinery is compiled once and not for every caller.
fn for_each_index(count: usize, work: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().for_each(work);
}
