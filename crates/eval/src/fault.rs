//! Evaluation errors, and the limits on evaluation.

use crate::Value;

/// The result of evaluating something.
pub type Eval<T = Value> = Result<T, Fault>;

/// An evaluation error. An unknown value is not an error: it is an ordinary [`Value`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// Terraform reports an error here, which `try` and `can` catch. The message quotes no value,
    /// because the value may be a secret.
    #[error("{0}")]
    Invalid(String),
    /// The input is too large to evaluate. `try` and `can` do not catch this.
    #[error(transparent)]
    Limit(#[from] Limit),
}

impl Fault {
    /// An error that Terraform reports too.
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(message.into())
    }

    /// Prefixes the message with the `part` of the call or value that is wrong, as in "argument 2:
    /// a number is required".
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

    // The costs of slower operations, in evaluation steps.
    pub(crate) const SORT_STEPS: usize = 8;
    /// The number of evaluation steps that one file access counts as.
    pub const FILE_ACCESS: usize = 100;
    pub(crate) const GLOB_STEPS: usize = 1_000;
    pub(crate) const INSTANCE_STEPS: usize = 100;
}
