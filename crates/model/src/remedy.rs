//! The ways to fix a finding, and what each does to a running cluster.

use std::fmt;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::sort::StableSort;
use crate::{Amendment, Location};

/// One way to fix a finding.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Remedy {
    /// The advice, with the value to use: "lower `max_count` to 8".
    pub message: String,
    /// What it does to a running cluster. If this is set, the remedy was tried: the finding went,
    /// and no error came. It is `None` for advice that cannot be tried, such as "ask Azure to raise
    /// the quota".
    pub effect: Option<Effect>,
    /// The same advice as edits, in the order of their places, which never overlap. Empty if
    /// akslint cannot write it.
    pub edits: Vec<Edit>,
    /// The same advice as changes to the model.
    #[doc(hidden)]
    #[serde(skip)]
    pub amendments: Vec<Amendment>,
    /// Whether the pools then hold fewer nodes or pods, whatever its effect.
    #[doc(hidden)]
    #[serde(skip)]
    pub lowers_capacity: bool,
    /// Whether its edits change other clusters or environments too.
    #[doc(hidden)]
    #[serde(skip)]
    pub is_shared: bool,
}

impl Remedy {
    /// A remedy with no edits.
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            effect: None,
            edits: Vec::new(),
            amendments: Vec::new(),
            lowers_capacity: false,
            is_shared: false,
        }
    }
}

/// What a remedy does to a running cluster, from the mildest to the most disruptive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Effect {
    /// It is made in place and keeps the declared capacity. Or Azure would have refused the old
    /// value, so nothing runs with it.
    Safe,
    /// It is made in place, but lowers the capacity.
    Shrink,
    /// It rotates, reimages or replaces pools.
    Rebuild,
    /// It is only for before the first apply: it would replace the cluster, resize a subnet that
    /// is in use, or rotate a pool that has no room to.
    Recreate,
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Safe => "safe",
            Self::Shrink => "shrink",
            Self::Rebuild => "rebuild",
            Self::Recreate => "recreate",
        })
    }
}

/// A replacement of some text in a file. It serialises as `{"file", "start", "end", "text"}`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Edit {
    /// The old text. It is empty for an insertion.
    pub location: Location,
    /// The new value, without quotes, where a literal is replaced. Otherwise it is [`Self::text`].
    pub value: String,
    /// The exact replacement, in the file's syntax and with its line ends.
    pub text: String,
}

impl Edit {
    /// Puts `value` at `location`, as it is.
    pub fn new(location: Location, value: impl Into<String>) -> Self {
        let value = value.into();
        Self {
            location,
            text: value.clone(),
            value,
        }
    }

    /// Whether the two cannot both be made. Two insertions at one place have no order, so they
    /// conflict too.
    #[doc(hidden)]
    pub fn conflicts_with(&self, other: &Self) -> bool {
        let (own, theirs) = (self.location.range(), other.location.range());
        self.location.path() == other.location.path()
            && (own.start == theirs.start || own.start < theirs.end && theirs.start < own.end)
    }

    /// The text of each file that `edits` change, with one of its edits to say which file it is.
    /// They must not conflict.
    #[doc(hidden)]
    pub fn apply_all(edits: &[Self]) -> Vec<(&Location, String)> {
        let mut sorted: Vec<_> = edits.iter().collect();
        sorted.stable_sort_by_key(|edit| &edit.location);
        let files = sorted.chunk_by(|a, b| a.location.path() == b.location.path());
        let edited = files.map(|edits| {
            let first = &edits[0].location;
            let (old, mut new, mut copied) = (first.file().text(), String::new(), 0);
            for edit in edits {
                let range = edit.location.range();
                new.extend([&old[copied..range.start.max(copied)], &edit.text]);
                copied = range.end.max(copied);
            }
            (first, new + &old[copied..])
        });
        edited.collect()
    }
}

impl Serialize for Edit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(serde::Serialize)]
        struct Position {
            line: usize,
            column: usize,
        }
        let place = &self.location;
        let [start, end] = [(place.line(), place.column()), place.end()]
            .map(|(line, column)| Position { line, column });
        let mut fields = serializer.serialize_struct("Edit", 4)?;
        fields.serialize_field("file", place.path())?;
        fields.serialize_field("start", &start)?;
        fields.serialize_field("end", &end)?;
        fields.serialize_field("text", &self.text)?;
        fields.end()
    }
}
