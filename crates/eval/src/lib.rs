//! A demand-driven evaluator of the Terraform language, with unknowns and origins.
//!
//! It knows nothing of Azure and does no I/O. This crate is an implementation detail of `akslint`.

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
pub use host::{ConstantsOnly, EvalHost, Inputs, ModuleCall, Names, Root};
pub use module::{Declaration, Module};
pub use value::{
    Collection, Field, InstanceId, Kind, Marks, Members, Number, Part, Shape, Text, Type, Unknown,
    Value,
};

/// The stack that a thread needs to parse and evaluate up to the limits. Only what is used of it
/// takes memory.
pub const STACK_SIZE: usize = 256 << 20;
