//! Names and ids of which parts may be unknown.

use std::cmp::Ordering;
use std::fmt::{self, Display};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use akslint_model::{Cause, Location, Origin, Setting, Unknown};

/// Delimits the token of a hole. No name in Azure can contain it.
const HOLE: char = '\0';

/// Text with a hole for each part that is unknown: `"rg-${var.env}"` is `rg-` and a hole.
///
/// Two holes are equal if they have the same token. So a subnet and a data source that both use
/// `"rg-${var.env}"` are known to be in the same resource group, although its name is not known.
///
/// Each part between slashes remembers whether it is sensitive, so that a secret subscription in an
/// id does not hide the subnet's name. That plays no part in comparisons.
#[derive(Clone, Default)]
pub struct PartialText {
    text: String,
    /// The positions of the sensitive parts, among those between slashes.
    sensitive: Box<[usize]>,
    /// Its holes, and perhaps others of a longer text that it was cut from.
    holes: Box<[Arc<Hole>]>,
}

/// Why a part of a text is unknown.
pub(crate) struct Hole {
    /// Its token, with the delimiters.
    text: String,
    /// As in [`Unknown`].
    pub(crate) reason: String,
    pub(crate) help: Option<String>,
    pub(crate) cause: Option<Cause>,
}

impl PartialText {
    /// Unknown text. `token` distinguishes it from other unknown text, and must not contain `/` or
    /// `@`.
    pub fn hole(token: impl Display) -> Self {
        format!("{HOLE}{token}{HOLE}").into()
    }

    /// As [`Self::hole`], for text that is unknown because of `cause`.
    pub fn hole_because(token: impl Display, cause: &Unknown) -> Self {
        let mut hole = Self::hole(token);
        hole.holes = Box::new([Arc::new(Hole {
            text: hole.text.clone(),
            reason: cause.reason.clone(),
            help: cause.help.clone(),
            cause: cause.cause().cloned(),
        })]);
        hole
    }

    /// Those of its holes that have a cause.
    pub(crate) fn holes(&self) -> impl Iterator<Item = &Hole> {
        let holes = self.holes.iter().map(|hole| &**hole);
        holes.filter(|hole| self.text.contains(&hole.text))
    }

    /// Marks all of it as sensitive, if `is_sensitive`.
    pub fn sensitive_if(mut self, is_sensitive: bool) -> Self {
        if is_sensitive {
            self.sensitive = (0..=self.slashes()).collect();
        }
        self
    }

    /// The text, if it has no hole and is not sensitive.
    pub fn printable(&self) -> Option<&str> {
        self.expose().filter(|_| self.sensitive.is_empty())
    }

    /// The text, if it has no hole, as a setting that is written at `location`.
    pub(crate) fn setting(&self, location: &Location) -> Option<Setting<String>> {
        let mut origin = Origin::at(location.clone());
        origin.sensitive = !self.sensitive.is_empty();
        Some(Setting::Known(self.expose()?.to_owned(), origin.into()))
    }

    /// The text, if it has no hole. It may be sensitive: compare it, but never put it in a report.
    pub fn expose(&self) -> Option<&str> {
        self.is_known().then_some(&self.text)
    }

    /// Whether it has no hole.
    pub fn is_known(&self) -> bool {
        !self.text.contains(HOLE)
    }

    /// This text, directly followed by `more`.
    pub fn followed_by(mut self, more: &Self) -> Self {
        if !more.sensitive.is_empty() {
            let shift = self.slashes();
            let shifted = more.sensitive.iter().map(|part| part + shift);
            self.sensitive = self.sensitive.iter().copied().chain(shifted).collect();
        }
        self.text.push_str(&more.text);
        if !more.holes.is_empty() {
            self.holes = [&*self.holes, &more.holes].concat().into();
        }
        self
    }

    /// The id of a child resource: this id, `/`, `collection`, `/` and `name`.
    pub fn child(self, collection: impl Into<Self>, name: &Self) -> Self {
        let append = |mut id: Self, part| {
            id.text.push('/');
            id.followed_by(part)
        };
        [&collection.into(), name].into_iter().fold(self, append)
    }

    /// The text up to the first `separator`, or all of it.
    pub fn before(&self, separator: char) -> Self {
        self.with_text(self.text.split(separator).next().unwrap_or_default().into())
    }

    /// The parts between slashes that are not empty.
    pub fn segments(&self) -> impl Iterator<Item = Self> {
        let parts = self.text.split('/').enumerate();
        let parts = parts.filter(|(_, part)| !part.is_empty());
        parts.map(|(index, part)| {
            let mut part = Self::from(part).sensitive_if(self.sensitive.contains(&index));
            part.holes.clone_from(&self.holes);
            part
        })
    }

    /// The same in lower case. Azure ignores the case of names.
    pub fn to_lowercase(&self) -> Self {
        self.with_text(self.text.to_lowercase())
    }

    fn with_text(&self, text: String) -> Self {
        let (sensitive, holes) = (self.sensitive.clone(), self.holes.clone());
        Self {
            text,
            sensitive,
            holes,
        }
    }

    fn slashes(&self) -> usize {
        self.text.matches('/').count()
    }
}

impl From<&str> for PartialText {
    fn from(known: &str) -> Self {
        known.to_owned().into()
    }
}

impl From<String> for PartialText {
    fn from(text: String) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }
}

impl FromIterator<Self> for PartialText {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        let parts = parts.into_iter();
        parts.fold(Self::default(), |text, part| text.followed_by(&part))
    }
}

impl PartialEq for PartialText {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for PartialText {}

impl PartialEq<str> for PartialText {
    fn eq(&self, other: &str) -> bool {
        self.text == other
    }
}

impl PartialOrd for PartialText {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for PartialText {
    fn cmp(&self, other: &Self) -> Ordering {
        self.text.cmp(&other.text)
    }
}

impl Hash for PartialText {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

impl fmt::Debug for PartialText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_public = self.sensitive.is_empty();
        fmt::Debug::fmt(
            if is_public {
                &*self.text
            } else {
                "(sensitive)"
            },
            f,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_sensitive_parts_of_an_id_are_hidden() {
        let secret = PartialText::from("X").sensitive_if(true);
        let id = PartialText::default()
            .child("a", &secret)
            .child("b/c", &"D".into());
        let parts: Vec<_> = id.to_lowercase().segments().collect();
        let shown: Vec<_> = parts.iter().map(PartialText::printable).collect();
        assert_eq!(shown, [Some("a"), None, Some("b"), Some("c"), Some("d")]);
        assert_eq!(id, PartialText::from("/a/X/b/c/D"));
    }
}
