//! What the provider does about an edit of one resource: update it in place, rotate it, replace it
//! or refuse.
//!
//! The facts are data, in `data/azurerm`, which `table` reads. An [`Edit`] holds the two versions of
//! a resource, and gives the [`Difference`]s between them.

mod arguments;
mod choices;
mod condition;
mod difference;
mod edit;
mod equality;
mod table;
mod walk;

pub(crate) use self::arguments::Managed;
pub(crate) use self::difference::{Difference, Effect, Upgrade};
pub(crate) use self::edit::Edit;
pub(crate) use self::equality::differs;
pub(crate) use self::table::load_table;
