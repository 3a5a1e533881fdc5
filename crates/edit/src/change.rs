//! One candidate change of the text. Those that add to one block are written together.

use akslint_model::sort::StableSort;
use akslint_model::{Edit, Literal, Location};

use crate::insert::{self, Entry};
use crate::replace;
use crate::syntax::Syntax;
use crate::tree::{Container, is_literal};

#[derive(Clone)]
pub(crate) enum Change<'f> {
    Edit(Edit),
    Add(Parent<'f>, Entry),
}

/// What an attribute is added to.
#[derive(Clone)]
pub(crate) enum Parent<'f> {
    Parsed(Container<'f>),
    /// In a data file, whatever has a member with the value at this place.
    Of(Location),
}

impl<'f> Change<'f> {
    pub(crate) fn replace(old: &Location, value: &Literal) -> Option<Self> {
        replace::literal(old, value).map(Self::Edit)
    }

    /// Sets `path` in `parent`. It is `None` if an expression is there already.
    pub(crate) fn set(parent: Parent<'f>, path: &[&str], value: &Literal) -> Option<Self> {
        let source = match (&parent, path) {
            (Parent::Parsed(container), [name, rest @ ..]) => {
                let source = &container.file().source;
                if let Some(child) = container.child(name).filter(|_| !rest.is_empty()) {
                    return Self::set(Parent::Parsed(child), rest, value);
                }
                if let Some(old) = container.get(name) {
                    (is_literal(old) && rest.is_empty()).then_some(())?;
                    return Self::replace(&old.span.locate(source), value);
                }
                source
            }
            (Parent::Of(sibling), _) => sibling.file(),
            (_, []) => return None,
        };
        let entry = Entry {
            path: path.iter().map(|&name| name.to_owned()).collect(),
            value: Syntax::of(source)?.write(value)?,
        };
        Some(Self::Add(parent, entry))
    }
}

impl Parent<'_> {
    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Parsed(own), Self::Parsed(other)) => own.key() == other.key(),
            (Self::Of(own), Self::Of(other)) => own == other,
            _ => false,
        }
    }
}

/// The edits that make all of `changes`, in the order of their places. It is `None` if two of them
/// want different things in one place.
pub(crate) fn edits<'c, 'f: 'c>(
    changes: impl Iterator<Item = &'c Change<'f>>,
) -> Option<Vec<Edit>> {
    let (mut edits, mut additions) = (Vec::new(), Vec::<(&Parent<'_>, Vec<Entry>)>::new());
    for change in changes {
        match change {
            Change::Edit(edit) if edits.contains(edit) => {}
            Change::Edit(edit) => edits.push(edit.clone()),
            Change::Add(parent, entry) => match additions
                .iter_mut()
                .find(|(other, _)| parent.is(other))
            {
                None => additions.push((parent, vec![entry.clone()])),
                Some((_, entries)) => match entries.iter().find(|other| other.path == entry.path) {
                    Some(other) => (other == entry).then_some(())?,
                    None => entries.push(entry.clone()),
                },
            },
        }
    }
    for (parent, entries) in additions {
        match parent {
            Parent::Parsed(container) => edits.extend(insert::into(*container, &entries)?),
            Parent::Of(sibling) => edits.push(insert::beside(sibling, &entries)?),
        }
    }
    edits.extend(replace::realign_comments(&edits));
    edits.stable_sort_by(|a, b| a.location.cmp(&b.location));
    let has_conflict = edits
        .windows(2)
        .any(|pair| pair[0].conflicts_with(&pair[1]));
    (!has_conflict).then_some(edits)
}
