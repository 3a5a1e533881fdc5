//! How long one download may take, and how large it may be.

use std::time::Duration;

use akslint_parser::Pack;

/// For one request, or one git command.
pub(crate) const TIME_LIMIT: Duration = Duration::from_mins(10);

/// A transfer is given up after this long without a byte.
pub(crate) const STALL_LIMIT: Duration = Duration::from_mins(1);

pub(crate) const MAX_BYTES: u64 = Pack::MAX_MIB << 20;

pub(crate) const MAX_FILE_BYTES: u64 = Pack::MAX_FILE_MIB << 20;
