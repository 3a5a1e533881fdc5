//! Renders how much room is left, and how much to allocate.

mod sizes;
mod table;
