//! The AKS limits, address arithmetic and rules of akslint.
//!
//! Data flows one way. [`limits`] holds AKS's numbers and [`arithmetic`] the sums on them. An
//! [`Analysis`] applies those to an inventory, once. Each rule reads the analysis and reports to
//! [`Findings`], and [`check`] turns what they say into a report.
//!
//! This crate is an implementation detail: use it through `akslint`.

pub mod analysis;
pub mod arithmetic;
mod capacity;
pub mod catalogue;
mod change;
mod config_lines;
mod engine;
pub mod limits;
#[cfg(test)]
mod properties;
mod rules;
mod settings;
pub mod sizing;
#[cfg(test)]
mod testing;
pub mod text;

pub use analysis::Analysis;
pub use capacity::capacity;
pub use catalogue::VmSize;
pub use engine::{Draft, Findings, Rule, check};
pub use limits::Limit;
pub use rules::rules;
pub use settings::{Configured, Level, Settings};
