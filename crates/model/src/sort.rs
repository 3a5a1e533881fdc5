//! A stable sort that is compiled once.
//!
//! The standard library's is compiled anew at every call, which slows the first build.

use std::cmp::Ordering;

/// Extends slices with sorts that keep the order of equal items.
pub trait StableSort<T> {
    /// As [`slice::sort_by`].
    fn stable_sort_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    /// As [`slice::sort`].
    fn stable_sort(&mut self)
    where
        T: Ord,
    {
        self.stable_sort_by(T::cmp);
    }

    /// As [`slice::sort_by_cached_key`].
    fn stable_sort_by_cached_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    /// As [`slice::sort_by_key`].
    fn stable_sort_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.stable_sort_by(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> StableSort<T> for [T] {
    fn stable_sort_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        for (a, b) in swaps(self.len(), &mut |a, b| compare(&self[a], &self[b])) {
            self.swap(a, b);
        }
    }

    fn stable_sort_by_cached_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys: Vec<_> = self.iter().map(key).collect();
        for (a, b) in swaps(keys.len(), &mut |a, b| keys[a].cmp(&keys[b])) {
            self.swap(a, b);
        }
    }
}

/// The distinct `items`, in order. Collecting them in a `BTreeSet` would compile another sort.
pub fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.stable_sort();
    items.dedup();
    items
}

/// The swaps that sort `count` items, which `compare` knows by their positions.
fn swaps(count: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let mut swaps = Vec::new();
    if (1..count).all(|at| compare(at - 1, at).is_le()) {
        return swaps;
    }
    let mut sources: Vec<_> = (0..count).collect();
    sources.sort_by(|&a, &b| compare(a, b));
    // Go round each cycle, and give each place the item that belongs there.
    for start in 0..count {
        let mut at = start;
        while sources[at] != start {
            let source = std::mem::replace(&mut sources[at], at);
            swaps.push((at, source));
            at = source;
        }
        sources[at] = at;
    }
    swaps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_short_list_is_sorted_as_the_standard_library_does() {
        for length in 0..=6 {
            for digits in 0..4_u32.pow(length) {
                let item = |at| (digits / 4_u32.pow(at) % 4, at);
                let mut own: Vec<_> = (0..length).map(item).collect();
                let (mut cached, mut expected) = (own.clone(), own.clone());
                cached.stable_sort_by_cached_key(|(key, _)| *key);
                own.stable_sort_by_key(|(key, _)| *key);
                expected.sort_by_key(|(key, _)| *key);
                assert_eq!([&own, &cached], [&expected; 2]);
            }
        }
    }
}
