//! An attribute that changes, and what that does.

use std::fmt;
use std::sync::Arc;

use akslint_model::text::listed;
use akslint_model::{Address, Argument, Origin, OriginKind, Release, Setting, Unknown, Value};

/// How many characters of a value a message shows at most.
const MAX_SHOWN: usize = 48;

/// How a change is carried out, the mildest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effect {
    /// The resource is updated in place.
    Update,
    /// It is updated in place, and AKS then drains and reimages its nodes.
    Reimage,
    /// The pool is rebuilt by way of a temporary pool, named by `temporary_name_for_rotation`.
    Rotate,
    /// The plan shows an update, and the apply fails.
    Refuse,
    /// The resource is destroyed, and another is created.
    Replace,
}

/// An attribute or a block that changes, or may.
#[derive(Clone, Debug)]
pub(crate) struct Difference {
    /// Without indices, and relative to the block of the resource: `network_profile.pod_cidr`.
    pub(crate) path: String,
    /// Whether it is listed for a cluster but belongs to its default pool, whose block
    /// [`Self::path`] is then relative to.
    pub(crate) is_of_default_pool: bool,
    /// If there is a [`Self::doubt`], the worst effect that it may have.
    pub(crate) effect: Effect,
    /// Why it is not known whether it changes, or what that does.
    pub(crate) doubt: Option<Arc<Unknown>>,
    pub(crate) old: Argument,
    pub(crate) new: Argument,
    /// Whether the provider hides the attribute, as it does a password.
    pub(crate) is_secret: bool,
}

/// A newer release of azurerm, from which on a change no longer replaces a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Upgrade {
    pub(crate) to: Release,
    pub(crate) from: Release,
}

impl fmt::Display for Upgrade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "upgrade azurerm from {} to {} or later",
            self.from, self.to
        )
    }
}

impl Difference {
    /// Whether it is certain to have `effect`.
    pub(crate) fn has(&self, effect: Effect) -> bool {
        self.effect == effect && self.doubt.is_none()
    }

    /// Whether it is one of a pool's counts of nodes.
    pub(crate) fn is_of_count(&self) -> bool {
        matches!(&*self.path, "node_count" | "min_count" | "max_count")
    }

    /// The attribute's name, as the user wrote it.
    pub(crate) fn name(&self) -> &str {
        let origin = self.new.origin().or(self.old.origin());
        let written = origin.and_then(|origin| origin.attribute.as_deref());
        written
            .filter(|name| !name.is_empty())
            .unwrap_or(last_name(&self.path))
    }

    /// The path within the resource that it is listed for.
    pub(crate) fn full_path(&self) -> String {
        let block = if self.is_of_default_pool {
            "default_node_pool."
        } else {
            ""
        };
        format!("{block}{}", self.path)
    }

    /// Where the new value was chosen. In a list, that is the first member that is new. A secret
    /// has no place, so that its line is not quoted.
    pub(crate) fn origin(&self) -> Option<&Origin> {
        let old: Vec<_> = members(&self.old).iter().filter_map(text).collect();
        let mut new = members(&self.new).iter();
        let changed = new.find(|member| text(member).is_some_and(|text| !old.contains(&text)));
        changed
            .unwrap_or(&self.new)
            .origin()
            .filter(|_| !self.is_secret)
    }

    /// Whether the old value was written out, as opposed to being a default.
    pub(crate) fn was_set(&self) -> bool {
        (self.old.origin()).is_none_or(|origin| origin.choice != OriginKind::Implied)
    }

    /// The old and the new value as a message shows them; `None` for one that is unset.
    pub(crate) fn shown(&self) -> [Option<String>; 2] {
        [&self.old, &self.new].map(|side| {
            shown(side).map(|value| {
                if self.is_secret {
                    "a secret".to_owned()
                } else {
                    value
                }
            })
        })
    }

    /// Whether the old value, as [`Self::shown`] has it, can be written back.
    pub(crate) fn is_shown_in_full(&self) -> bool {
        !self.is_secret && text(&self.old).is_some_and(|text| text.chars().nth(MAX_SHOWN).is_none())
    }

    /// Whether the new value is a list that still has every member of the old.
    pub(crate) fn only_adds(&self) -> bool {
        let new: Vec<_> = members(&self.new).iter().filter_map(text).collect();
        let mut old = members(&self.old).iter();
        old.all(|old| text(old).is_some_and(|old| new.contains(&old)))
    }
}

pub(super) fn last_name(path: &str) -> &str {
    Address::new(path)
        .split_last()
        .map_or(path, |(_, last)| last.name)
}

/// The text of a string, a number or a bool, or of a list that has only one.
pub(super) fn text(argument: &Argument) -> Option<&str> {
    match members(argument) {
        [Setting::Known(Value::Primitive(text), _)] => Some(text),
        _ => None,
    }
}

/// The members of a list. Any other value that is set counts as a list of one.
pub(super) fn members(argument: &Argument) -> &[Argument] {
    match argument {
        Setting::Known(Value::List(members), _) => members,
        Setting::Unset => &[],
        other => std::slice::from_ref(other),
    }
}

fn shown(argument: &Argument) -> Option<String> {
    Some(match argument {
        Setting::Unset => return None,
        Setting::Unknown(_) => "an unknown value".to_owned(),
        Setting::Known(Value::Object(_), _) => "set".to_owned(),
        Setting::Known(Value::List(members), _) => match members.as_slice() {
            [_, _, _, _, ..] => format!("{} values", members.len()),
            few => listed(few.iter().filter_map(shown), "and"),
        },
        // Long values such as ids and keys tend to differ at their end.
        Setting::Known(Value::Primitive(text), _) => {
            let text = text.trim();
            match text.char_indices().rev().nth(MAX_SHOWN) {
                Some((start, cut)) => format!("…{}", &text[start + cut.len_utf8()..]),
                None => text.to_owned(),
            }
        }
    })
}
