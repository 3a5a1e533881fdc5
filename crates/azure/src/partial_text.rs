//! Names and ids of which parts may be unknown.

use std::fmt::Display;

/// Delimits the token of a hole. No name in Azure can contain it.
const HOLE: char = '\0';

/// Text with a hole for each part that is unknown: `"rg-${var.env}"` is `rg-` and a hole.
///
/// Two holes are equal if they have the same token. So a subnet and a data source that both use
/// `"rg-${var.env}"` are known to be in the same resource group, although its name is not known.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PartialText(String);

impl PartialText {
    /// Unknown text. `token` distinguishes it from other unknown text, and must not contain `/` or
    /// `@`.
    pub fn hole(token: impl Display) -> Self {
        Self(format!("{HOLE}{token}{HOLE}"))
    }

    /// The text, if it has no hole.
    pub fn known(&self) -> Option<&str> {
        (!self.0.contains(HOLE)).then_some(&self.0)
    }

    /// Whether it has no hole.
    pub fn is_known(&self) -> bool {
        self.known().is_some()
    }

    /// This text, directly followed by `more`.
    pub fn followed_by(mut self, more: &Self) -> Self {
        self.0.push_str(&more.0);
        self
    }

    /// The id of a child resource: this id, `/`, `collection`, `/` and `name`.
    pub fn child(self, collection: impl Into<Self>, name: &Self) -> Self {
        Self([&*self.0, &collection.into().0, &name.0].join("/"))
    }

    /// The text up to the first `separator`, or all of it.
    pub fn before(&self, separator: char) -> Self {
        self.0.split(separator).next().unwrap_or_default().into()
    }

    /// The parts between slashes that are not empty.
    pub fn segments(&self) -> impl Iterator<Item = Self> {
        let segments = self.0.split('/').filter(|segment| !segment.is_empty());
        segments.map(Self::from)
    }

    /// The same in lower case. Azure ignores the case of names.
    pub fn to_lowercase(&self) -> Self {
        Self(self.0.to_lowercase())
    }
}

impl From<&str> for PartialText {
    fn from(known: &str) -> Self {
        Self(known.to_owned())
    }
}

impl From<String> for PartialText {
    fn from(known: String) -> Self {
        Self(known)
    }
}

impl FromIterator<Self> for PartialText {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect())
    }
}

impl PartialEq<str> for PartialText {
    fn eq(&self, other: &str) -> bool {
        self.0 == other
    }
}
