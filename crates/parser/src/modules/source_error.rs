//! Why the source of a module cannot be read.

use akslint_eval::Declaration;
use akslint_model::{Cause, Help, Location, SourceFault, Unknown};

use crate::fs::Unreachable;

/// What is wrong with a source, and what to do about it. [`Self::of_call`] and [`Self::of_unit`]
/// add the location.
pub(crate) struct SourceError {
    fault: SourceFault,
    help: Option<Help>,
}

impl SourceError {
    pub(crate) fn with_help(fault: SourceFault, help: impl Into<Help>) -> Self {
        let help = Some(help.into());
        Self { fault, help }
    }

    /// Why the outputs and resources of the `module` block `call` are unknown.
    pub(crate) fn of_call(self, call: &Declaration) -> Unknown {
        self.into_unknown(Some(call.label().to_owned()), call.header())
    }

    /// The same for a Terragrunt unit, whose `source` is at `location`.
    pub(crate) fn of_unit(self, location: Location) -> Unknown {
        self.into_unknown(None, location)
    }

    fn into_unknown(self, call: Option<String>, location: Location) -> Unknown {
        let Self { fault, help } = self;
        let unknown = Unknown::because(Cause::ModuleSource { call, fault }, location);
        help.into_iter().fold(unknown, Unknown::with_typed_help)
    }
}

impl From<SourceFault> for SourceError {
    fn from(fault: SourceFault) -> Self {
        Self { fault, help: None }
    }
}

impl From<Unreachable> for SourceFault {
    fn from(why: Unreachable) -> Self {
        match why {
            Unreachable::Missing => Self::Missing,
            Unreachable::Outside => Self::OutsideRepository,
        }
    }
}
