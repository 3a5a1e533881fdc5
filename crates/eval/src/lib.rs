//! An evaluator of the Terraform language that computes only the values that are asked for.
//!
//! [`syntax`] parses files, a [`Module`] indexes the files of one folder, and an [`Evaluator`]
//! turns their expressions into [`Value`]s. Values follow cty, Terraform's value library, with two
//! additions:
//!
//! - An [`Unknown`] records why it is unknown, such as a variable that nothing sets.
//! - Every value has an *origin*: the place where it was written or computed. In
//!   `max_count = var.nodes`, that is the `12` of `nodes = 12` in the var file.
//!
//! The crate knows no provider and does no I/O: modules, files and provider behaviour come from an
//! [`EvalHost`]. It is an implementation detail of `akslint`.

mod call_context;
mod evaluator;
mod fault;
mod functions;
mod host;
mod module;
mod operators;
pub mod syntax;
mod value;

pub use call_context::FileRead;
pub use evaluator::{Argument, Evaluator, Expansion, Instance, Memo};
pub use fault::{Eval, Fault, Limit};
pub use functions::decode_json;
pub use host::{
    ConstantsOnly, EvalHost, ExternalScope, Inputs, ModuleCall, Operation, Root, Workspace,
};
pub use module::{Declaration, Module};
pub use value::{
    AttributeType, Collection, InstanceId, Interval, Kind, Marks, Members, Number, Part, Shape,
    Text, Type, Unknown, Value,
};

/// The stack size, in bytes, that a thread needs to parse and evaluate input that nests as deeply
/// as [`Limit`] allows. Only the pages that are touched take memory.
pub const STACK_SIZE: usize = 256 << 20;
