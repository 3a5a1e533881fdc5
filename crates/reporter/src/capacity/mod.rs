//! Renders how much room is left, and how much to allocate.

mod sizes;
pub(crate) mod table;
