//! Why an expression has no value.

use crate::Value;

/// The outcome of evaluating something.
pub type Eval<T = Value> = Result<T, Fault>;

/// Why an expression has no value. An unknown is a value, not a fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// Terraform reports an error here, which `try` and `can` catch. The message quotes no value,
    /// because the value may be a secret.
    #[error("{0}")]
    Invalid(String),
    /// The input is too large to evaluate. Nothing catches this.
    #[error(transparent)]
    Limit(#[from] Limit),
}

impl Fault {
    /// An error that Terraform reports too.
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(message.into())
    }

    /// Says which part of a call or a value the error is in.
    pub(crate) fn prefixed(self, part: std::fmt::Arguments<'_>) -> Self {
        match self {
            Self::Invalid(message) => Self::Invalid(format!("{part}: {message}")),
            limit @ Self::Limit(_) => limit,
        }
    }
}

/// A bound on untrusted input, set far above real use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    /// Too much work in one run.
    #[error("the limit of {} evaluation steps in a run", Self::MAX_STEPS)]
    Steps,
    /// One value is too large; see [`Value::weight`].
    #[error(
        "the limit on the size of a value ({} members, or 16 MiB of text)",
        Self::MAX_WEIGHT
    )]
    Size,
    /// Expressions, or the references between them, nest too deeply.
    #[error("the limit of {} nested expressions and references", Self::MAX_DEPTH)]
    Depth,
    /// Too many resource, block and module instances in one run.
    #[error("the limit of {} instances in a run", Self::MAX_INSTANCES)]
    Instances,
    /// Module calls nest too deeply.
    #[error("the limit of {} nested modules", Self::MAX_MODULES)]
    Modules,
}

impl Limit {
    pub(crate) const MAX_STEPS: usize = 10_000_000;
    pub(crate) const MAX_WEIGHT: usize = 1 << 20;
    pub(crate) const MAX_DEPTH: usize = 5_000;
    pub(crate) const MAX_INSTANCES: usize = 100_000;
    pub(crate) const MAX_MODULES: usize = 32;

    // What slower operations cost, in steps.
    pub(crate) const SORT_STEPS: usize = 8;
    /// The steps that a look at a file is worth.
    pub const FILE_ACCESS: usize = 100;
    pub(crate) const GLOB_STEPS: usize = 1_000;
    pub(crate) const INSTANCE_STEPS: usize = 100;
}
