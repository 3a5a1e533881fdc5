//! Everything that a block sets, for comparison with another revision of it.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use crate::Setting;

/// The value of an attribute, or the nested blocks of one type.
pub type Argument = Setting<Value>;

/// The data of an [`Argument`]. A list of nested blocks is a list of objects.
#[derive(Clone, Debug)]
pub enum Value {
    /// A string, or a number or bool as Terraform converts it to one.
    Primitive(Arc<str>),
    /// A list, a set or a tuple.
    List(Vec<Argument>),
    /// A block, a map or an object.
    Object(Arguments),
}

/// The members of a block, a map or an object. None of them is unset.
#[derive(Clone, Default)]
pub struct Arguments {
    /// Sorted by name. Clones share them, since each comparison and trial copies its resources.
    members: Option<Arc<Vec<Member>>>,
}

type Member = (Arc<str>, Argument);

impl Arguments {
    /// No members.
    pub const EMPTY: &Self = &Self { members: None };

    /// The member called `name`.
    pub fn get(&self, name: &str) -> &Argument {
        let position = self.position(name);
        position.map_or(&Setting::Unset, |at| &self.members()[at].1)
    }

    /// Sets the member called `name`, or removes it if `argument` is unset.
    pub fn set(&mut self, name: &str, argument: Argument) {
        match self.position(name) {
            _ if argument.is_unset() => drop(self.take(name)),
            Ok(at) => self.members_mut()[at].1 = argument,
            Err(at) => self.members_mut().insert(at, (name.into(), argument)),
        }
    }

    /// Removes the member called `name`, and returns it.
    pub fn take(&mut self, name: &str) -> Argument {
        let position = self.position(name);
        position.map_or(Setting::Unset, |at| self.members_mut().remove(at).1)
    }

    /// Whether it has no member.
    pub fn is_empty(&self) -> bool {
        self.members().is_empty()
    }

    /// The names of the members, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.members().iter().map(|(name, _)| &**name)
    }

    pub(crate) fn members(&self) -> &[Member] {
        self.members.as_deref().map_or(&[], Vec::as_slice)
    }

    pub(crate) fn members_mut(&mut self) -> &mut Vec<Member> {
        Arc::make_mut(self.members.get_or_insert_default())
    }

    fn sorted(mut members: Vec<Member>) -> Self {
        if !members.is_sorted_by(|a, b| a.0 < b.0) {
            members = Vec::from_iter(BTreeMap::from_iter(members));
        }
        members.shrink_to_fit();
        Self {
            members: (!members.is_empty()).then(|| members.into()),
        }
    }

    fn position(&self, name: &str) -> Result<usize, usize> {
        self.members()
            .binary_search_by(|(own, _)| (**own).cmp(name))
    }
}

impl FromIterator<(Arc<str>, Argument)> for Arguments {
    /// Of several members with one name, the last that is set counts.
    fn from_iter<I: IntoIterator<Item = (Arc<str>, Argument)>>(members: I) -> Self {
        let set = members.into_iter().filter(|(_, member)| !member.is_unset());
        Self::sorted(set.collect())
    }
}

impl fmt::Debug for Arguments {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.names()).finish()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Primitive(text.into())
    }
}
