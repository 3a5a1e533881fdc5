//! Why a text does not parse.

use std::ops::Range;

use akslint_model::Location;

/// How deep blocks, brackets and templates may nest. hcl-edit sets the same bound.
pub(super) const MAX_DEPTH: usize = 64;

/// Why a text does not parse.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{location}: {message}")]
pub struct ParseError {
    /// What is wrong. It quotes no source text, which may be a secret.
    pub message: String,
    /// Where.
    pub location: Location,
    /// Whether the text exceeds a size or nesting limit, which `message` names. It may be valid
    /// HCL.
    pub is_limit: bool,
}

/// The outcome of a step of parsing.
pub(super) type Parsed<T = ()> = Result<T, RawError>;

/// A [`ParseError`] with a byte range in the text being parsed, in place of a [`Location`].
#[derive(Debug)]
pub(super) struct RawError {
    pub(super) message: String,
    pub(super) range: Range<usize>,
    pub(super) is_limit: bool,
}

impl RawError {
    #[cold]
    pub(super) fn invalid(range: Range<usize>, message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            range,
            is_limit: false,
        }
    }

    /// The error for an exceeded limit. `limit` follows the words "the limit of" in the message.
    #[cold]
    pub(super) fn limit(range: Range<usize>, limit: &str) -> Self {
        let mut error = Self::invalid(range, format!("this passes the limit of {limit}"));
        error.is_limit = true;
        error
    }

    pub(super) fn too_deep(at: usize) -> Self {
        Self::limit(at..at + 1, &format!("{MAX_DEPTH} levels of nesting"))
    }

    pub(super) fn repeated_attribute(range: Range<usize>) -> Self {
        Self::invalid(range, "this argument is already set; remove one of the two")
    }

    /// Converts an error of hcl-edit. The scanner has already found every syntax error, so this
    /// should only see a duplicate attribute or one of hcl-edit's own limits.
    pub(super) fn from_hcl(error: &hcl::edit::parser::Error, at: usize) -> Self {
        // The error's `Display` quotes the line, and panics on a long one.
        match error.message() {
            message if message.contains("redefined") => Self::repeated_attribute(at..at + 1),
            message if message.contains("nesting depth") => Self::too_deep(at),
            message if message.contains("chained binary") => {
                Self::limit(at..at + 1, "128 levels of nested operators")
            }
            _ => Self::invalid(at..at + 1, "this is not valid HCL"),
        }
    }
}
