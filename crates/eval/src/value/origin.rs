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
    details: Option<Arc<Details>>,
    marks: Marks,
}

/// The rarer parts of an origin, boxed to keep values small.
#[derive(Clone, Debug, Default)]
struct Details {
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

    /// The same choice in another form, as after a conversion: `kind` with this value's origin.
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

    /// This value as taken out of `container`, whose marks and module arguments it inherits.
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

    /// Records that this string is the JSON of `value`, whose ids and origins text cannot hold.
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

    /// The origin in the model's terms; at `fallback` if the value has no place of its own.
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
