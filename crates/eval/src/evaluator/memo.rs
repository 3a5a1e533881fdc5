//! A cache of evaluated values that also detects reference cycles.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::{Eval, Text};

/// Results by name. A name maps to `None` while its result is being computed.
#[derive(Debug)]
pub struct Memo<T>(RefCell<FxHashMap<Text, Option<T>>>);

impl<T: Clone> Memo<T> {
    /// Returns the cached result for `name`, calling `compute` the first time. Returns `None` for a
    /// cycle: that is, if `compute` itself asks for `name`. Errors are not cached.
    pub fn get(&self, name: &str, compute: impl FnOnce() -> Eval<T>) -> Eval<Option<T>> {
        if let Some(found) = self.0.borrow().get(name) {
            return Ok(found.clone());
        }
        let name = Text::from(name);
        self.0.borrow_mut().insert(name.clone(), None);
        let result = compute();
        let mut results = self.0.borrow_mut();
        match &result {
            Ok(value) => results.insert(name, Some(value.clone())),
            Err(_) => results.remove(&name),
        };
        result.map(Some)
    }
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}
