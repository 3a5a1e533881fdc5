//! Text helpers that know nothing about reports.

pub(crate) mod escape;
pub(crate) mod json;
pub(crate) mod layout;
pub(crate) mod lists;
pub(crate) mod markdown;
pub(crate) mod page;
pub(crate) mod paint;
pub(crate) mod table;
pub(crate) mod terminal;
