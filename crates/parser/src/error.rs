//! Why a check could not run.

use std::io;
use std::sync::Arc;

/// Why a check could not run. A file that does not parse is a finding, not an error.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder is missing or cannot be read.
    #[error("cannot read {path}: {cause}")]
    #[non_exhaustive]
    Unreadable {
        /// The file or folder.
        path: String,
        /// The operating system's error.
        cause: Arc<io::Error>,
    },
    /// A fixed file cannot be written. No file was changed.
    #[error("cannot write {path}: {cause}; no file was changed")]
    #[non_exhaustive]
    Unwritable {
        /// The file.
        path: String,
        /// The operating system's error, or that the file has changed meanwhile.
        cause: Arc<io::Error>,
    },
    /// A folder that was named holds no Terraform.
    #[error("no Terraform in {path}")]
    #[non_exhaustive]
    NoTerraform {
        /// The folder.
        path: String,
    },
    /// An option does not suit the files, such as a variable that no root declares.
    #[error("{message}")]
    #[non_exhaustive]
    Usage {
        /// Which option, and why.
        message: String,
    },
    /// An input such as the configuration or a plan is malformed.
    #[error("{place}: {message}")]
    #[non_exhaustive]
    Invalid {
        /// The file, with a line and column if there is one.
        place: String,
        /// What is wrong, and what to do about it.
        message: String,
    },
    /// A plan, or all roots together, pass one of the limits that guard against untrusted files.
    /// One root that passes a limit is a finding of the rule `syntax` instead.
    #[error("{place}: {message}")]
    #[non_exhaustive]
    Limit {
        /// The file, with a line and column if there is one.
        place: String,
        /// Which limit.
        message: String,
    },
    /// A limit of the operating system leaves no room for even one thread.
    #[error("cannot start a thread: {message}")]
    #[non_exhaustive]
    NoThread {
        /// Which limit, and how to raise it.
        message: String,
    },
}

#[doc(hidden)]
impl Error {
    pub fn unreadable(path: impl Into<String>, cause: io::Error) -> Self {
        let (path, cause) = (path.into(), Arc::new(cause));
        Self::Unreadable { path, cause }
    }

    pub fn unwritable(path: impl Into<String>, cause: io::Error) -> Self {
        let (path, cause) = (path.into(), Arc::new(cause));
        Self::Unwritable { path, cause }
    }

    pub fn usage(message: impl Into<String>) -> Self {
        let message = message.into();
        Self::Usage { message }
    }

    pub fn invalid(place: &dyn std::fmt::Display, message: impl Into<String>) -> Self {
        let (place, message) = (place.to_string(), message.into());
        Self::Invalid { place, message }
    }

    pub fn limit(place: &dyn std::fmt::Display, message: impl Into<String>) -> Self {
        let (place, message) = (place.to_string(), message.into());
        Self::Limit { place, message }
    }
}
