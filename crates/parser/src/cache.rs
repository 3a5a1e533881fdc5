//! A thread-safe cache keyed by path.

use std::ffi::OsString;
use std::path::Path;
use std::sync::OnceLock;

use elsa::sync::FrozenMap;

/// Computes each path's result once. A reference to a result is valid as long as the cache lives.
pub(crate) struct Cache<T>(FrozenMap<OsString, Box<OnceLock<T>>>);

impl<T> Cache<T> {
    /// The result for `path`. Other threads that ask for `path` block until `compute` returns, so
    /// `compute` must not use the thread pool or ask for `path` itself.
    pub(crate) fn get(&self, path: &Path, compute: impl FnOnce() -> T) -> &T {
        let key = path.as_os_str();
        let slot = self.0.get(key);
        slot.unwrap_or_else(|| self.0.insert(key.to_owned(), Box::default()))
            .get_or_init(compute)
    }

    /// As [`Self::get`], but no thread waits for another, so `compute` may use the thread pool. If
    /// several threads compute a result, the first to finish counts.
    pub(crate) fn get_or_race(&self, path: &Path, compute: impl FnOnce() -> T) -> &T {
        self.peek(path).unwrap_or_else(|| {
            let result = compute();
            self.get(path, || result)
        })
    }

    /// The result for `path`, if it has been computed.
    pub(crate) fn peek(&self, path: &Path) -> Option<&T> {
        self.0.get(path.as_os_str())?.get()
    }

    /// Drops the result for `path`, so that it is computed again.
    pub(crate) fn forget(&mut self, path: &Path) {
        self.0.as_mut().remove(path.as_os_str());
    }

    /// Every result that has been computed, in any order.
    pub(crate) fn values(&self) -> impl Iterator<Item = &T> {
        let paths = self.0.keys_cloned().into_iter();
        paths.filter_map(|path| self.peek(path.as_ref()))
    }
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(FrozenMap::new())
    }
}
