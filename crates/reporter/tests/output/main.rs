//! Renders reports that are built in code.

#![allow(clippy::unwrap_used, clippy::panic, reason = "these are test helpers")]

mod ci;
mod explain;
mod hostile;
mod human;
mod json;
#[cfg(feature = "terminal")]
mod quoting;
mod sample;
