//! A value's origin (where it was written or computed, and which module arguments it passed
//! through) and its marks.

use std::ops::BitOr;
use std::sync::Arc;

use akslint_model::{self as model, Location, OriginKind, SourceFile};

use super::{Kind, Value};

/// How many input locations a computed value records, for a finding to show.
const MAX_INPUTS: usize = 3;

/// Flags that spread from a value to everything computed from it, like cty's marks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks(u8);

impl Marks {
    /// No mark.
    pub const NONE: Self = Self(0);
    /// The value is sensitive or ephemeral, and must never be printed.
    pub const SENSITIVE: Self = Self(1);
    /// The value depends on `terraform.workspace`, which the user has not chosen.
    pub const WORKSPACE: Self = Self(2);
    /// The value depends on the default in Terragrunt's `get_env("NAME", default)`. A real run may
    /// set `NAME` and get another value.
    pub const ENVIRONMENT: Self = Self(4);
    /// The value depends on an input that the caller marked, to find out what depends on it.
    pub const TRACED: Self = Self(8);

    /// Whether `mark` is among these.
    pub fn has(self, mark: Self) -> bool {
        self.0 & mark.0 != 0
    }

    pub(crate) fn without(self, marks: Self) -> Self {
        Self(self.0 & !marks.0)
    }
}

impl BitOr for Marks {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Origin {
    location: Option<Location>,
    details: Option<Arc<Details>>,
    marks: Marks,
}

/// The parts of an origin that most values lack. They are behind a pointer to keep [`Value`] small.
#[derive(Clone, Debug, Default)]
struct Details {
    /// Whether `location` is an expression that computes the value, and not a literal.
    computed: bool,
    /// Where the operands of a computed value are written: for `var.a + 1`, the value of `a`.
    inputs: Vec<Location>,
    /// The module arguments that the value was passed through, outermost call first.
    arguments: Vec<Location>,
    /// For the result of `jsonencode(value)`, that `value`.
    encodes: Option<Value>,
}

impl Value {
    /// The whole text of `file` as a string, located in that file.
    pub(crate) fn contents_of(file: &Arc<SourceFile>) -> Self {
        Self::from(file.text()).written_at(Location::new(file, 0..file.text().len()))
    }

    /// Where the value was written or computed. `None` for a new value that has not been located
    /// yet, such as a member of the list that `split` returns.
    pub fn location(&self) -> Option<&Location> {
        self.origin.location.as_ref()
    }

    /// The marks on the value itself, without those of its members. See [`Self::deep_marks`].
    pub fn marks(&self) -> Marks {
        self.origin.marks
    }

    /// Records that the value is a literal at `location`.
    pub fn written_at(mut self, location: Location) -> Self {
        self.origin.location = Some(location);
        self
    }

    /// Records that the expression at `location` computes the value from `inputs`, and adds their
    /// marks to it.
    pub fn computed_at<'a>(
        mut self,
        location: Location,
        inputs: impl IntoIterator<Item = &'a Self>,
    ) -> Self {
        let mut input_locations: Vec<Location> = Vec::new();
        for input in inputs {
            self.origin.marks = self.origin.marks | input.deep_marks();
            let candidates = match input.origin.details.as_deref() {
                Some(details) if details.computed => &details.inputs,
                _ => input.origin.location.as_slice(),
            };
            for candidate in candidates {
                let is_new = !location.contains(candidate) && !input_locations.contains(candidate);
                if is_new && input_locations.len() < MAX_INPUTS {
                    input_locations.push(candidate.clone());
                }
            }
        }
        self.origin.location = Some(location);
        let details = self.details_mut();
        details.computed = true;
        details.inputs = input_locations;
        self
    }

    /// Returns the data of `kind` with the origin and marks of `self`. Use it when a value only
    /// changes form: `tonumber("3")` should still point at the `"3"`.
    pub fn recast(&self, kind: impl Into<Self>) -> Self {
        let mut recast = Self {
            kind: kind.into().kind,
            origin: self.origin.clone(),
        };
        if self.encoded().is_some() {
            recast.details_mut().encodes = None;
        }
        recast
    }

    /// Adds `marks`.
    pub fn marked(mut self, marks: Marks) -> Self {
        self.origin.marks = self.origin.marks | marks;
        self
    }

    /// Removes `marks` from the value itself.
    pub fn unmarked(mut self, marks: Marks) -> Self {
        self.origin.marks = self.origin.marks.without(marks);
        self
    }

    /// Records that the value was handed to a module by the argument at `argument`.
    pub fn passed_through(mut self, argument: Location) -> Self {
        self.details_mut().arguments.push(argument);
        self
    }

    /// Records that the value was read out of `container`, as by `var.pools["a"]`. It inherits the
    /// container's marks and module arguments, and its location too if it has none.
    pub fn taken_from(mut self, container: &Self) -> Self {
        let outer = container.origin.details.as_deref();
        if let Some(outer) = outer.filter(|outer| !outer.arguments.is_empty()) {
            let arguments = &mut self.details_mut().arguments;
            for argument in &outer.arguments {
                if !arguments.contains(argument) {
                    arguments.push(argument.clone());
                }
            }
        }
        if let (None, Some(location)) = (self.location(), container.location()) {
            self.origin.location = Some(location.clone());
            let details = self.details_mut();
            details.computed = true;
            details.inputs = outer.map(|outer| outer.inputs.clone()).unwrap_or_default();
        }
        self.marked(container.marks())
    }

    /// The members of this collection, each [taken from](Self::taken_from) it.
    pub(crate) fn taken_members(&self) -> impl Iterator<Item = Self> {
        self.members().map(|member| member.clone().taken_from(self))
    }

    /// Records that this string is `jsonencode(value)`. JSON text would lose the unknowns and
    /// origins inside `value`, so [`Self::encoded`] gives the original back.
    pub fn encoding(mut self, value: Self) -> Self {
        self.details_mut().encodes = Some(value);
        self
    }

    /// The value that `jsonencode` made this string from.
    pub fn encoded(&self) -> Option<&Self> {
        let is_text = matches!(self.kind, Kind::String(_) | Kind::Unknown(_));
        self.origin
            .details
            .as_ref()?
            .encodes
            .as_ref()
            .filter(|_| is_text)
    }

    /// Converts the origin to a [`model::Origin`], located at `fallback` if the value has no
    /// location.
    pub fn origin(&self, fallback: &Location) -> model::Origin {
        let mut origin = model::Origin::at(self.location().unwrap_or(fallback).clone());
        origin.sensitive = self.marks().has(Marks::SENSITIVE);
        let details = self.origin.details.as_deref();
        if self.location().is_none() || details.is_some_and(|details| details.computed) {
            origin.choice = OriginKind::Computed;
        }
        if let Some(details) = details {
            origin.inputs.clone_from(&details.inputs);
            origin.arguments.clone_from(&details.arguments);
        }
        origin
    }

    fn details_mut(&mut self) -> &mut Details {
        Arc::make_mut(self.origin.details.get_or_insert_default())
    }
}
