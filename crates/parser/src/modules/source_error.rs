//! Why the source of a module cannot be read.

use akslint_eval::Declaration;
use akslint_model::{Cause, ConfigSnippet, Fetchable, Help, Location, SourceFault, Unknown};

use super::package::Package;
use super::remote_source::RemoteSource;
use crate::fs::Unreachable;

/// What is wrong with a source, and what to do about it. [`Self::of_call`] and [`Self::of_unit`]
/// add the location.
pub(crate) struct SourceError {
    fault: SourceFault,
    help: Option<Help>,
    /// The source, if `akslint fetch` should try it.
    wanted: Option<Box<Fetchable>>,
}

impl SourceError {
    pub(crate) fn with_help(fault: SourceFault, help: impl Into<Help>) -> Self {
        let help = Some(help.into());
        Self {
            help,
            ..fault.into()
        }
    }

    /// For a remote `source` of which nothing could be read. `command` is another that downloads it.
    pub(crate) fn unfetched(fault: SourceFault, source: &Fetchable, command: Option<&str>) -> Self {
        let address = RemoteSource::parse(&source.source);
        let snippet = ConfigSnippet::Checkout {
            source: address.to_string(),
            folder: format!(".checkouts/{}", address.name()),
        };
        let start = run(source, command).map_or("Name".into(), |run| format!("{run}, or name"));
        let advice = format!("{start} a checkout of it in akslint.toml:");
        Self {
            fault,
            help: Some(Help::new(advice, snippet)),
            wanted: Some(source.clone().into()),
        }
    }

    /// As [`Self::unfetched`], if something else was read in the place of `source`.
    pub(crate) fn inexact(fault: SourceFault, source: &Fetchable, command: Option<&str>) -> Self {
        Self {
            fault,
            help: run(source, command).map(|run| Help::from(&*format!("{run}."))),
            wanted: Some(source.clone().into()),
        }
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
        self.described(|fault| Unknown::because(Cause::ModuleSource { call, fault }, location))
    }

    /// The unknown that `describe` makes of the fault, with the help.
    pub(crate) fn described(self, describe: impl FnOnce(SourceFault) -> Unknown) -> Unknown {
        let wanted = self.wanted.map(|source| *source);
        let unknown = describe(self.fault).wanting(wanted.as_slice());
        self.help
            .into_iter()
            .fold(unknown, Unknown::with_typed_help)
    }
}

/// The advice to run `akslint fetch`, if that can fetch `source`, or else `command`.
fn run(source: &Fetchable, command: Option<&str>) -> Option<String> {
    match (Package::of(source).is_ok(), command) {
        (true, Some(command)) => Some(format!("{} or `{command}`", Fetchable::ADVICE)),
        (true, None) => Some(Fetchable::ADVICE.to_owned()),
        (false, command) => Some(format!("Run `{}`", command?)),
    }
}

impl From<SourceFault> for SourceError {
    fn from(fault: SourceFault) -> Self {
        Self {
            fault,
            help: None,
            wanted: None,
        }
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
