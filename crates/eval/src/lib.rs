//! A demand-driven evaluator of the Terraform language, with unknowns and origins.
//!
//! It knows nothing of Azure and does no I/O. This crate is an implementation detail of `akslint`.

mod fault;
mod functions;
mod host;
mod operators;
pub mod syntax;
mod value;

pub use fault::{Eval, Fault, Limit};
pub use functions::decode_json;
pub use host::FileRead;
pub use value::{
    Collection, Field, InstanceId, Kind, Marks, Members, Number, Part, Shape, Text, Type, Unknown,
    Value,
};
