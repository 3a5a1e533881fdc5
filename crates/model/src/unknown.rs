//! Why a value is unknown, and how to supply it.

use std::borrow::Cow;
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::{Fetchable, Help, Location};

/// Why a value is unknown.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Unknown {
    /// A clause such as "variable `nodes` has no value".
    pub reason: String,
    /// How to supply the value. Lines after the first are text to add to a file.
    pub help: Option<String>,
    /// Where the value stops being known.
    pub location: Location,
    cause: Option<Box<Cause>>,
    pub(crate) typed_help: Option<Arc<Help>>,
    pub(crate) wanted: Option<Arc<[Fetchable]>>,
    outline: Option<Box<Outline>>,
    bounds: Option<Box<Bounds>>,
}

/// What is known of an unknown value, or of an unknown number of instances.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Bounds {
    range: Option<RangeInclusive<i64>>,
    choices: Vec<Alternative>,
    instances: Option<RangeInclusive<u64>>,
}

/// One of the few values that an unknown setting can have.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Alternative {
    /// The value, as text.
    pub text: String,
    /// Where it is written.
    pub location: Location,
}

/// The facts by which an unknown value is compared with that of another revision.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Outline {
    /// It is the same for two values that the same operations make from the same inputs.
    pub fingerprint: u64,
    /// Whether it is certainly a string that is not empty.
    pub is_set: bool,
    /// The text that it certainly starts with.
    pub prefix: String,
    /// The text that it certainly ends with.
    pub suffix: String,
}

/// The missing input that makes a value unknown. It displays as [`Unknown::reason`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// Nothing sets the variable of this name, and it has no default.
    MissingVariable(String),
    /// The provider computes this attribute of a resource: `azurerm_subnet.nodes.id`.
    ComputedAttribute(String),
    /// Terraform reads this attribute of a data source from Azure: `data.azurerm_subnet.nodes.id`.
    DataSourceAttribute(String),
    /// A plan lists this attribute as "known after apply".
    KnownAfterApply(String),
    /// The value is sensitive, and was taken out of the inventory that reports are written from.
    Sensitive,
    /// The source of a module call or of a Terragrunt unit cannot be read as Terraform would.
    ModuleSource {
        /// The name of the `module` block; `None` for a unit.
        call: Option<String>,
        /// What is wrong with it.
        fault: SourceFault,
    },
}

/// What is wrong with the source of a module.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SourceFault {
    /// It is a path that leads nowhere.
    Missing,
    /// It is a path that leads out of the repository.
    OutsideRepository,
    /// It is a folder without Terraform files.
    Empty,
    /// It is an expression of another type.
    NotAString,
    /// It is remote, and has not been downloaded.
    NotDownloaded,
    /// The download is of another source or version than the call now names.
    StaleDownload,
    /// The folder of the download has this fault.
    BadDownload(Box<Self>),
    /// The checkout that `akslint.toml` names for it, at this path, has no Terraform files.
    EmptyCheckout(String),
    /// One of its files does not parse.
    BrokenFile,
    /// The call needs this version or a later one, and akslint's stub ends before it.
    NewerThanStub(String),
    /// It is a tag or commit of the repository that is being checked, whose work tree was read.
    PinnedToOwnRepository,
}

impl Unknown {
    /// A value that is unknown from `location` on.
    pub fn new(reason: impl Into<String>, location: Location) -> Self {
        Self {
            reason: reason.into(),
            help: None,
            location,
            cause: None,
            typed_help: None,
            wanted: None,
            outline: None,
            bounds: None,
        }
    }

    /// Adds how to supply the value.
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        (self.help, self.typed_help) = (Some(help.into()), None);
        self
    }
}

#[doc(hidden)]
impl Unknown {
    /// A value that is unknown because of `cause`.
    pub fn because(cause: Cause, location: Location) -> Self {
        let unknown = Self::new(cause.to_string(), location);
        Self {
            cause: Some(cause.into()),
            ..unknown
        }
    }

    /// The missing input. It is `None` if the value is unknown for another reason, such as an error
    /// in an expression.
    pub fn cause(&self) -> Option<&Cause> {
        self.cause.as_deref()
    }

    /// Whether the value is withheld rather than missing.
    pub fn is_sensitive(&self) -> bool {
        self.cause() == Some(&Cause::Sensitive)
    }

    /// Adds the facts by which it is compared.
    pub fn with_outline(mut self, outline: Outline) -> Self {
        self.outline = Some(outline.into());
        self
    }

    /// The facts by which it is compared; `None` unless it was read for `--base` or `--plan`.
    pub fn outline(&self) -> Option<&Outline> {
        self.outline.as_deref()
    }

    /// Says that the setting is a number within `range`, and one of `choices` if there are any.
    pub fn with_values(
        mut self,
        range: Option<RangeInclusive<i64>>,
        choices: Vec<Alternative>,
    ) -> Self {
        self.bounds = Some(Box::new(Bounds {
            range,
            choices,
            instances: None,
        }));
        self
    }

    /// The bounds of a setting that is a number, if it has any.
    pub fn range(&self) -> Option<RangeInclusive<i64>> {
        self.bounds.as_ref()?.range.clone()
    }

    /// Every value that the setting can have, or none if those are not known.
    pub fn choices(&self) -> &[Alternative] {
        self.bounds.as_ref().map_or(&[], |bounds| &bounds.choices)
    }

    /// Says how many instances a resource has that is [uncertain](crate::Resource::uncertain) because of it.
    pub fn with_instances(mut self, instances: RangeInclusive<u64>) -> Self {
        let instances = Some(instances);
        self.bounds = Some(Box::new(Bounds {
            instances,
            ..Bounds::default()
        }));
        self
    }

    /// See [`Self::with_instances`].
    pub fn instances(&self) -> RangeInclusive<u64> {
        let bounded = self
            .bounds
            .as_ref()
            .and_then(|bounds| bounds.instances.clone());
        bounded.unwrap_or(0..=u64::MAX)
    }

    /// Whether both lack the same input. If neither has a [`Cause`], their reasons are compared.
    pub fn has_same_cause(&self, other: &Self) -> bool {
        self.cause == other.cause && (self.cause.is_some() || self.reason == other.reason)
    }

    /// As [`Self::with_help`], for help that has lines to paste.
    pub fn with_typed_help(mut self, help: Help) -> Self {
        (self.help, self.typed_help) = (Some(help.to_string()), Some(help.into()));
        self
    }

    /// Says that fetching `sources` may supply the value.
    pub fn wanting(mut self, sources: impl Into<Arc<[Fetchable]>>) -> Self {
        self.wanted = Some(sources.into());
        self
    }

    /// The sources that were given to [`Self::wanting`].
    pub fn wanted(&self) -> &[Fetchable] {
        self.wanted.as_deref().unwrap_or_default()
    }

    /// [`Self::help`] as data.
    pub fn typed_help(&self) -> Option<Cow<'_, Help>> {
        Some(Help::from_field(
            self.help.as_ref()?,
            self.typed_help.as_ref(),
        ))
    }
}

impl Cause {
    /// Whether the input is `reference` itself, such as `var.subnet_id`.
    pub fn is_about(&self, reference: &str) -> bool {
        match self {
            Self::MissingVariable(name) => reference.strip_prefix("var.") == Some(name),
            Self::ComputedAttribute(own)
            | Self::DataSourceAttribute(own)
            | Self::KnownAfterApply(own) => own == reference,
            Self::Sensitive | Self::ModuleSource { .. } => false,
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MissingVariable(name) => write!(f, "variable `{name}` has no value"),
            Self::ComputedAttribute(name) => write!(f, "`{name}` is decided by the provider"),
            Self::DataSourceAttribute(name) => write!(f, "`{name}` is read when Terraform plans"),
            Self::KnownAfterApply(name) => write!(f, "`{name}` is known only after apply"),
            Self::Sensitive => f.write_str("the value is sensitive"),
            Self::ModuleSource { call, fault } => match call {
                Some(call) => write!(f, "the source of module `{call}` {fault}"),
                None => write!(f, "the source of this unit {fault}"),
            },
        }
    }
}

/// The words that follow "the source of module `aks`".
impl fmt::Display for SourceFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => f.write_str("does not exist"),
            Self::OutsideRepository => f.write_str("lies outside the repository"),
            Self::Empty => f.write_str("holds no Terraform"),
            Self::NotAString => f.write_str("is not a string"),
            Self::NotDownloaded => f.write_str("is remote"),
            Self::StaleDownload => {
                f.write_str("or its version has changed since it was downloaded")
            }
            Self::BadDownload(fault) => write!(f, "is remote, and its download {fault}"),
            Self::EmptyCheckout(path) => {
                write!(f, "is not in its checkout: {path} holds no Terraform")
            }
            Self::BrokenFile => f.write_str("has a file that cannot be read"),
            Self::NewerThanStub(version) => write!(
                f,
                "is newer than akslint knows, and was read as the last version before {version}"
            ),
            Self::PinnedToOwnRepository => {
                f.write_str("is a fixed version of this repository, and was read as it is now")
            }
        }
    }
}
