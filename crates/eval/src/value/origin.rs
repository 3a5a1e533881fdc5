//! Where a value was chosen, what it passed through, and the marks that follow it.

use std::ops::BitOr;
use std::sync::Arc;

use akslint_model::{self as model, Location, OriginKind, SourceFile};

use super::{Kind, Value};

/// How many inputs of a computed value are worth showing.
const MAX_INPUTS: usize = 3;

/// Properties that spread from a value to everything that depends on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks(u8);

impl Marks {
    /// No mark.
    pub const NONE: Self = Self(0);
    /// Terraform would hide the value.
    pub const SENSITIVE: Self = Self(1);
    /// The value depends on `terraform.workspace`.
    pub const WORKSPACE: Self = Self(2);
    /// The value depends on the default of an environment variable, which may well be set.
    pub const ENVIRONMENT: Self = Self(4);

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
    trail: Option<Arc<Trail>>,
    marks: Marks,
}

/// The rarer parts of an origin, boxed to keep values small.
#[derive(Clone, Debug, Default)]
struct Trail {
    computed: bool,
    inputs: Vec<Location>,
    arguments: Vec<Location>,
    encodes: Option<Value>,
}

impl Value {
    /// The whole text of `file` as a string, located in that file.
    pub(crate) fn contents_of(file: &Arc<SourceFile>) -> Self {
        Self::from(file.text()).written_at(Location::new(file, 0..file.text().len()))
    }

    /// Where the value was written or computed; `None` if it is fresh from a function.
    pub fn location(&self) -> Option<&Location> {
        self.origin.location.as_ref()
    }

    /// The marks on the value itself.
    pub fn marks(&self) -> Marks {
        self.origin.marks
    }

    /// Records that the value is written out at `location`.
    pub fn written_at(mut self, location: Location) -> Self {
        self.origin.location = Some(location);
        self
    }

    /// Records that the expression at `location` computes the value from `inputs`.
    pub fn computed_at<'a>(
        mut self,
        location: Location,
        inputs: impl IntoIterator<Item = &'a Self>,
    ) -> Self {
        let mut written: Vec<Location> = Vec::new();
        for input in inputs {
            self.origin.marks = self.origin.marks | input.deep_marks();
            let places = match input.origin.trail.as_deref() {
                Some(trail) if trail.computed => &trail.inputs,
                _ => input.origin.location.as_slice(),
            };
            for place in places {
                let is_news = !location.contains(place) && !written.contains(place);
                if is_news && written.len() < MAX_INPUTS {
                    written.push(place.clone());
                }
            }
        }
        self.origin.location = Some(location);
        let trail = self.trail_mut();
        trail.computed = true;
        trail.inputs = written;
        self
    }

    /// The same choice in another form, as after a conversion: `kind` with this value's origin.
    pub fn recast(&self, kind: impl Into<Self>) -> Self {
        let mut recast = Self {
            kind: kind.into().kind,
            origin: self.origin.clone(),
        };
        if self.encoded().is_some() {
            recast.trail_mut().encodes = None;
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
        self.trail_mut().arguments.push(argument);
        self
    }

    /// This value as taken out of `container`, whose marks and module arguments it inherits.
    pub fn taken_from(mut self, container: &Self) -> Self {
        let outer = container.origin.trail.as_deref();
        if let Some(outer) = outer.filter(|outer| !outer.arguments.is_empty()) {
            let arguments = &mut self.trail_mut().arguments;
            for argument in &outer.arguments {
                if !arguments.contains(argument) {
                    arguments.push(argument.clone());
                }
            }
        }
        if let (None, Some(location)) = (self.location(), container.location()) {
            self.origin.location = Some(location.clone());
            let trail = self.trail_mut();
            trail.computed = true;
            trail.inputs = outer.map(|outer| outer.inputs.clone()).unwrap_or_default();
        }
        self.marked(container.marks())
    }

    /// The members of this collection, each [taken from](Self::taken_from) it.
    pub(crate) fn taken_members(&self) -> impl Iterator<Item = Self> {
        self.members().map(|member| member.clone().taken_from(self))
    }

    /// Records that this string is the JSON of `value`, whose ids and origins text cannot hold.
    pub fn encoding(mut self, value: Self) -> Self {
        self.trail_mut().encodes = Some(value);
        self
    }

    /// The value that `jsonencode` made this string from.
    pub fn encoded(&self) -> Option<&Self> {
        let is_text = matches!(self.kind, Kind::String(_) | Kind::Unknown(_));
        self.origin
            .trail
            .as_ref()?
            .encodes
            .as_ref()
            .filter(|_| is_text)
    }

    /// The origin in the model's terms; at `fallback` if the value has no place of its own.
    pub fn origin(&self, fallback: &Location) -> model::Origin {
        let mut origin = model::Origin::at(self.location().unwrap_or(fallback).clone());
        origin.sensitive = self.marks().has(Marks::SENSITIVE);
        let trail = self.origin.trail.as_deref();
        if self.location().is_none() || trail.is_some_and(|trail| trail.computed) {
            origin.choice = OriginKind::Computed;
        }
        if let Some(trail) = trail {
            origin.inputs.clone_from(&trail.inputs);
            origin.arguments.clone_from(&trail.arguments);
        }
        origin
    }

    fn trail_mut(&mut self) -> &mut Trail {
        Arc::make_mut(self.origin.trail.get_or_insert_default())
    }
}
