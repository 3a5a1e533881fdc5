//! Renders akslint reports for terminals and CI services.
//!
//! Reports hold text from strangers' pull requests and are printed into CI logs, so every format
//! escapes what it is given. This crate is an implementation detail: use it through `akslint`.

mod capacity;
mod cause;
mod ci;
mod comparison;
mod describe;
mod diagnostic;
mod explain;
mod format;
mod formats;
mod quote;
mod reporter;
mod summary;
mod text;

pub use capacity::{CapacityFormat, CapacityReporter};
pub use diagnostic::Diagnostic;
pub use explain::{explanation, rule_list, rule_reference};
pub use format::{Format, UnknownFormat};
pub use reporter::Reporter;
pub use text::escape::printable;
