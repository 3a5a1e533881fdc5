//! The members of an object or a map.

use std::collections::{BTreeMap, btree_map};
use std::ops::{Deref, DerefMut};

use super::{Text, Value};

/// The attributes of an object or the elements of a map, sorted by name as in Terraform.
///
/// A bare `BTreeMap` would compile its sort anew for every `collect`, and so slow the first build.
#[derive(Clone, Debug, Default)]
pub struct Members(BTreeMap<Text, Value>);

impl Members {
    /// No members.
    pub const fn new() -> Self {
        Self(BTreeMap::new())
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Their names.
    pub fn keys(&self) -> btree_map::Keys<'_, Text, Value> {
        self.0.keys()
    }

    /// Their values.
    pub fn values(&self) -> btree_map::Values<'_, Text, Value> {
        self.0.values()
    }

    fn sorted(members: Vec<(Text, Value)>) -> Self {
        Self(members.into_iter().collect())
    }
}

impl FromIterator<(Text, Value)> for Members {
    fn from_iter<I: IntoIterator<Item = (Text, Value)>>(members: I) -> Self {
        Self::sorted(members.into_iter().collect())
    }
}

impl<const N: usize> From<[(Text, Value); N]> for Members {
    fn from(members: [(Text, Value); N]) -> Self {
        Self::sorted(members.into())
    }
}

impl Deref for Members {
    type Target = BTreeMap<Text, Value>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Members {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl IntoIterator for Members {
    type Item = (Text, Value);
    type IntoIter = btree_map::IntoIter<Text, Value>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'m> IntoIterator for &'m Members {
    type Item = (&'m Text, &'m Value);
    type IntoIter = btree_map::Iter<'m, Text, Value>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}
