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
    pub(crate) members: BTreeMap<Arc<str>, Argument>,
}

impl Arguments {
    /// No members.
    pub const EMPTY: &Self = &Self {
        members: BTreeMap::new(),
    };

    /// The member called `name`.
    pub fn get(&self, name: &str) -> &Argument {
        self.members.get(name).unwrap_or(&Setting::Unset)
    }

    /// Sets the member called `name`, or removes it if `argument` is unset.
    pub fn set(&mut self, name: &str, argument: Argument) {
        if argument.is_unset() {
            self.members.remove(name);
        } else {
            self.members.insert(name.into(), argument);
        }
    }

    /// Removes the member called `name`, and returns it.
    pub fn take(&mut self, name: &str) -> Argument {
        self.members.remove(name).unwrap_or_default()
    }

    /// The names of the members, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.members.keys().map(|name| &**name)
    }
}

impl FromIterator<(Arc<str>, Argument)> for Arguments {
    fn from_iter<I: IntoIterator<Item = (Arc<str>, Argument)>>(members: I) -> Self {
        let set = members.into_iter().filter(|(_, member)| !member.is_unset());
        Self {
            members: set.collect(),
        }
    }
}

/// Leaves the values out: they may be passwords.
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
