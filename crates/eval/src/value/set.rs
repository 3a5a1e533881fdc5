//! Sets: which members are the same, and the order that Terraform visits them in.

use std::fmt::Write;
use std::sync::Arc;

use akslint_model::sort::StableSort;
use rustc_hash::FxHashSet;

use super::{Kind, Number, Part, Shape, Type, Unknown, Value, equals, sequence};

/// The largest collection that [`Value::has_distinct_members`] checks, since it is quadratic.
const MAX_PAIRWISE: usize = 256;

impl Value {
    /// A set of members that already have the type `element`. Unknown members are kept.
    pub fn set(element: Type, mut members: Vec<Self>) -> Self {
        let mut seen = FxHashSet::default();
        members.retain(|member| seen.insert(member.equality_key()));
        members.stable_sort_by_cached_key(SortKey::of);
        Kind::Set(sequence(element, members)).into()
    }

    /// If this is a set whose iteration order depends on an unknown, returns its first member that
    /// is not wholly known. `toset(["a", var.unknown])` is such a set.
    pub(crate) fn unorderable_member(&self) -> Option<&Self> {
        let Kind::Set(items) = self.kind() else {
            return None;
        };
        let blocker = items
            .members
            .iter()
            .find(|member| !member.is_wholly_known())?;
        let keys: Vec<SortKey> = items.members.iter().map(SortKey::of).collect();
        let is_order_known = keys.windows(2).all(|pair| match pair {
            [SortKey::HashText(first), SortKey::HashText(second)] => !second.starts_with(first),
            [_, last] => !keys.contains(&SortKey::Unknown) && *last == SortKey::Null,
            _ => true,
        });
        (!is_order_known).then_some(blocker)
    }

    /// Whether its members certainly all differ, whatever their unknowns turn out to be.
    pub(crate) fn has_distinct_members(&self) -> bool {
        let members = self.as_sequence().unwrap_or_default();
        let differs = |index: usize| {
            members[..index]
                .iter()
                .all(|other| equals(&members[index], other) == Some(false))
        };
        members.len() <= MAX_PAIRWISE && (0..members.len()).all(differs)
    }

    /// A key for removing duplicates. Two values of one type have the same key only if they are
    /// certainly equal.
    pub(crate) fn equality_key(&self) -> String {
        let mut key = String::new();
        self.write_equality_key(&mut key);
        key
    }

    fn write_equality_key(&self, key: &mut String) {
        let _infallible = match self.kind() {
            Kind::Null(_) => write!(key, "~"),
            Kind::Bool(flag) => write!(key, "{flag}"),
            Kind::Number(number) => write!(key, "{number}"),
            Kind::String(text) => write!(key, "s{}:{text}", text.len()),
            Kind::Instance(instance) => write!(key, "{instance:?}"),
            Kind::Unknown(unknown) => write_unknown_key(unknown, key),
            _ => {
                key.push('[');
                for name in self
                    .as_mapping()
                    .into_iter()
                    .flat_map(|members| members.keys())
                {
                    let _infallible = write!(key, "k{}:{name}", name.len());
                }
                for member in self.members() {
                    member.write_equality_key(key);
                    key.push(';');
                }
                write!(key, "]")
            }
        };
    }
}

fn write_unknown_key(unknown: &Arc<Unknown>, key: &mut String) -> std::fmt::Result {
    let Shape::Text(parts) = &unknown.shape else {
        return write!(key, "?{:p}", *unknown);
    };
    parts.iter().try_for_each(|part| match part {
        Part::Known(text) => write!(key, "t{}:{text}", text.len()),
        Part::Hole(hole) => write!(key, "h{:p}", *hole),
    })
}

/// The key by which Terraform orders the members of a set.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum SortKey {
    Bool(bool),
    Number(Number),
    String(Arc<str>),
    /// cty orders collections by the text that it hashes them by. This is that text, up to the
    /// first unknown.
    HashText(String),
    Unknown,
    Null,
}

impl SortKey {
    fn of(value: &Value) -> Self {
        match value.kind() {
            Kind::Null(_) => Self::Null,
            Kind::Bool(flag) => Self::Bool(*flag),
            Kind::Number(number) => Self::Number(number.clone()),
            Kind::String(text) => Self::String(text.clone()),
            Kind::Instance(_) | Kind::Unknown(_) => Self::Unknown,
            _ => {
                let mut text = String::new();
                write_hash_text(value, &mut text);
                Self::HashText(text)
            }
        }
    }
}

/// Appends the text that cty hashes `value` by. Stops and returns `None` at the first unknown.
fn write_hash_text(value: &Value, text: &mut String) -> Option<()> {
    match value.kind() {
        Kind::Instance(_) | Kind::Unknown(_) => return None,
        Kind::Set(_) if !value.is_wholly_known() => return None,
        Kind::Null(_) => text.push('~'),
        Kind::Bool(flag) => text.push(if *flag { 'T' } else { 'F' }),
        Kind::Number(number) => {
            text.extend(number.is_negative().then_some('-'));
            text.push_str(&number.exact_digits().general(Some(10)));
        }
        Kind::String(string) => write_quoted(string, text),
        Kind::Map(items) => {
            text.push('{');
            for (name, member) in &items.members {
                write_quoted(name, text);
                text.push(':');
                write_hash_text(member, text)?;
                text.push(';');
            }
            text.push('}');
        }
        kind => {
            let is_uniform = matches!(kind, Kind::List(_) | Kind::Set(_));
            text.push(if is_uniform { '[' } else { '<' });
            for member in value.members() {
                write_hash_text(member, text)?;
                text.push(';');
            }
            text.push(if is_uniform { ']' } else { '>' });
        }
    }
    Some(())
}

fn write_quoted(string: &str, text: &mut String) {
    text.push('"');
    for character in string.chars() {
        match character {
            '"' | '\\' => text.extend(['\\', character]),
            _ if character.is_control() => text.extend(character.escape_default()),
            _ => text.push(character),
        }
    }
    text.push('"');
}
